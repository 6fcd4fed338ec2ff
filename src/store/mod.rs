//! What the server remembers about shortcuts, as JSON in `~/.shortcuts-mcp`.

mod created;
mod forget;
mod history;
mod legacy;
mod profile;
mod profile_file;
mod recent;
pub mod statistics;
mod store;
mod workflows;

pub use history::{Filter, History, Only, Run};
pub use profile::{Profile, ProfileChange};
pub use profile_file::NewPurpose;
pub use recent::Use;
pub use store::{Store, StoreError};

/// Stands in a schema for a part whose keys would make the signature too long for a small model.
pub type Unspelled = serde_json::Map<String, serde_json::Value>;

/// Today's library, which decides what a remembered name means now.
pub trait Names {
    /// The current name and id of a shortcut, found by its id or else by its name.
    fn current(&self, name: &str, id: Option<&str>) -> Option<(&str, Option<&str>)>;

    /// Whether the assistant may know of it. Takes a name as [`Self::current`] gave it, if it did.
    fn is_visible(&self, name: &str) -> bool;
}
