//! The shared pieces: each on its own, in this process, and then as a sweep over every action that
//! is built on it.

mod agreement;
mod cursors;
mod decisions;
mod edits;
mod matcher;
mod sweeps;
mod variants;
