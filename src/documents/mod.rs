//! Gets text and pictures out of files, for Finder, for attachments and for shortcuts' results.

pub mod images;
pub mod reader;
