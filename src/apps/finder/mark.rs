//! What tells an undo that the item at a path, or in the Trash, is the one that a call put there.

use std::fs::Metadata;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::UNIX_EPOCH;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::documents::reader::name_of;
use crate::policy::files::shown;

const IN_TRASH: &str = "trash:";

/// An inode will not do, since an app that saves a document gives it a new one, and so does a move
/// to another disk. The former keeps the creation date, and the latter the size and the last edit's.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    created: String,
    content: String,
}

impl Mark {
    pub fn of(meta: &Metadata) -> Self {
        let created = meta.created().ok();
        let created = created.and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        let bytes = if meta.is_file() { meta.len() } else { 0 };
        Self {
            created: match created {
                Some(time) => time.as_nanos().to_string(),
                None => format!("inode {}", meta.ino()),
            },
            content: format!("{bytes} {} {}", meta.mtime(), meta.mtime_nsec()),
        }
    }

    /// Returns what an undo compares of the item at `path`, whose mark is `now`.
    pub fn state(&self, now: &Self, path: &Path) -> Value {
        json!({
            "is_same": self.created == now.created || self.content == now.content,
            "name": name_of(path),
            "folder": path.parent().map(shown),
        })
    }
}

/// Returns a new id for the item that Finder shows under this name in the Trash. Its old path may
/// pass to another item, and so may this name once the Trash is emptied.
pub fn id_in_trash(name: &str) -> String {
    format!("{IN_TRASH}{}:{name}", fastrand::u32(..))
}

pub fn name_in_trash(id: &str) -> Option<&str> {
    Some(id.strip_prefix(IN_TRASH)?.split_once(':')?.1)
}
