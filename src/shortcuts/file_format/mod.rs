//! Builds the workflow inside a `.shortcut` file, in the form that the Shortcuts editor saves.
//!
//! Shortcuts drops a value that is wrapped the wrong way, and says nothing. So the wrappings are
//! written once, here, and callers choose among [`Reference`]s and [`Argument`]s.

mod app_steps;
mod matching;
pub mod model;
mod values;
mod workflow;

pub use app_steps::{Argument, Signer, find_parameters};
pub use values::{Class, Field, Piece, Reference, dictionary, duration, list, text};
pub use workflow::{Block, Comparison, Condition, Workflow};
