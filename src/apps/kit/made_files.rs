//! The inverse of making a file or folder, for every action that makes one.

use std::fs::{self, DirEntry};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::action::{Inverse, State};
use crate::documents::reader::name_of;
use crate::policy::files::shown;

pub const DISCARD: &str = "finder.discard";

/// Returns the inverse that moves a new file or folder to the Trash, unless it has been edited,
/// moved or added to by then. This blocks.
pub fn made_file(path: &Path) -> Inverse {
    let (Ok(real), Ok(state)) = (path.canonicalize(), file_state(path)) else {
        return Inverse::Irreversible;
    };
    let id = shown(&real);
    Inverse::call(DISCARD, json!({"paths": [id]}))
        .of(id, name_of(&real), State::of(&state))
        .batched("paths")
}

/// Describes where an item is, and the size and date of each file in it. A folder's own date is
/// left out, since adding an item and undoing that changes it. This blocks.
pub fn file_state(path: &Path) -> io::Result<Value> {
    let (mut items, mut pending) = (Vec::new(), vec![path.canonicalize()?]);
    while let Some(next) = pending.pop() {
        let meta = next.symlink_metadata()?;
        let stamp = meta
            .is_file()
            .then(|| (meta.len(), meta.mtime(), meta.mtime_nsec()));
        items.push((next.to_string_lossy().into_owned(), stamp));
        if meta.is_dir() {
            for entry in fs::read_dir(&next)? {
                let entry = entry?;
                pending.extend((!is_finders_own(&entry)).then(|| entry.path()));
            }
        }
    }
    items.sort();
    Ok(json!(items))
}

/// Whether an item got its present name at or after `time`, as one that a doubtful attempt made
/// did. This blocks.
pub fn has_appeared_since(path: &Path, time: Timestamp) -> bool {
    // A disk's clock can be a tick behind the system's.
    const TICK_MS: i64 = 10;
    let changed = |meta: fs::Metadata| meta.ctime() * 1000 + meta.ctime_nsec() / 1_000_000;
    (path.symlink_metadata()).is_ok_and(|meta| changed(meta) + TICK_MS >= time.as_millisecond())
}

/// Whether this is a file in which Finder keeps its view or another file's attributes.
pub fn is_finders_own(entry: &DirEntry) -> bool {
    let name = entry.file_name();
    (name == ".DS_Store" || name == ".localized" || name.as_encoded_bytes().starts_with(b"._"))
        && entry.file_type().is_ok_and(|kind| kind.is_file())
}
