//! The journal, and undoing changes with it.

mod round_trip;
mod sweep;
