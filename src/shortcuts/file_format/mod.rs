//! Builds the contents of a `.shortcut` file, in the form that the Shortcuts editor saves.
//!
//! Shortcuts drops a value that is wrapped the wrong way, and says nothing. So the wrappings are
//! written once, here, and callers deal in [`Reference`]s and [`Piece`]s.

mod file;
mod values;

pub use self::file::{Block, Comparison, Condition, ShortcutFile};
pub use self::values::{
    Class, Field, Piece, Reference, dictionary, duration, list, serialized, text,
};
