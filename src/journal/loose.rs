//! Entries that have a file of their own. Each change writes one before it starts, with an unknown
//! ending, and removes it once its real entry is in a segment. So whatever stops the server in
//! between, the change is still listed.

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

use super::entry::Entry;
use crate::store::files::{self, AtPath, StoreError};

/// A file named `FINGERPRINT-ID.json`. It is locked while its change is under way, and the system
/// lifts that lock if the server is killed.
pub(super) struct Loose {
    path: PathBuf,
    _lock: File,
}

impl Loose {
    pub fn write(folder: &Path, fingerprint: &str, entry: &Entry) -> Result<Self, StoreError> {
        let path = folder.join(format!("{fingerprint}-{}.json", entry.id));
        let mut options = OpenOptions::new();
        options.write(true).create_new(true).mode(0o600);
        let mut file = options.open(&path).or_else(|_| {
            files::create_private_folder(folder)?;
            options.open(&path).at(&path)
        })?;
        let mut write = || -> io::Result<()> {
            file.lock()?;
            file.write_all(&serde_json::to_vec(entry)?)
        };
        write()
            .inspect_err(|_| drop(fs::remove_file(&path)))
            .at(&path)?;
        Ok(Self { path, _lock: file })
    }

    pub fn remove(self) {
        // A file that stays only repeats the real entry, which a reader prefers.
        let _ = fs::remove_file(&self.path);
    }
}

/// Returns the files whose names start with `prefix`, apart from those of changes under way. A file
/// that is damaged has no entry.
pub(super) fn list(
    folder: &Path,
    prefix: &str,
) -> Result<Vec<(PathBuf, Option<Entry>)>, StoreError> {
    let read = |name: String| {
        let path = folder.join(name);
        File::open(&path).ok()?.try_lock_shared().ok()?;
        let entry = Entry::parse(&files::read(&path).ok()?);
        Some((path, entry))
    };
    let mut names = files::names_in(folder)?;
    names.retain(|name| name.starts_with(prefix));
    Ok(names.into_iter().filter_map(read).collect())
}
