//! The store's folder, its locks and its safe writes. Clients often start two servers at once.

use std::fs::{self, DirBuilder, File, OpenOptions, Permissions, TryLockError};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use super::profile_file::CachedProfile;
use crate::error;
use crate::task::blocking;

/// Nearly two million runs.
const MAX_FILE_MB: u64 = 256;
const LOCK_WAIT: Duration = Duration::from_secs(10);

pub struct Store {
    folder: PathBuf,
    made_private: AtomicBool,
    pub(super) cached_profile: Mutex<Option<CachedProfile>>,
}

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct StoreError {
    path: PathBuf,
    cause: io::Error,
}

impl From<StoreError> for error::Error {
    fn from(cause: StoreError) -> Self {
        Self::failed(format!("The usage store failed at {cause}."))
    }
}

pub(super) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError {
            path: path.to_owned(),
            cause,
        })
    }
}

impl Store {
    /// Touches nothing: the folder is made on the first write.
    pub fn new(home: &Path) -> Self {
        Self {
            folder: home.join(".shortcuts-mcp"),
            made_private: AtomicBool::new(false),
            cached_profile: Mutex::default(),
        }
    }

    /// The store waits on locks and disks, which must not hold up other calls.
    pub async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, StoreError> + Send + 'static,
    ) -> error::Result<T> {
        let store = Arc::clone(self);
        Ok(blocking(move || work(&store)).await??)
    }

    /// An empty file, by whose lock changes to one app take turns.
    pub fn app_lock_file(&self, bundle_id: &str) -> Result<File, StoreError> {
        self.open_to_append(&format!("{bundle_id}.lock"))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub(super) fn open_to_append(&self, name: &str) -> Result<File, StoreError> {
        let path = self.folder.join(name);
        let open = || {
            OpenOptions::new()
                .read(true)
                .append(true)
                .create(true)
                .mode(0o600)
                .open(&path)
        };
        if self.made_private.load(Ordering::Relaxed)
            && let Ok(file) = open()
        {
            return Ok(file);
        }
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)
            .at(&self.folder)?;
        // The TypeScript server left the folder open to other users.
        fs::set_permissions(&self.folder, Permissions::from_mode(0o700)).at(&self.folder)?;
        self.made_private.store(true, Ordering::Relaxed);
        open().at(&path)
    }

    pub(super) fn append_line(
        &self,
        name: &str,
        lock: &str,
        record: &impl Serialize,
    ) -> Result<(), StoreError> {
        self.append_holding(&self.lock(lock)?, name, record)
    }

    pub(super) fn append_holding(
        &self,
        _lock: &File,
        name: &str,
        record: &impl Serialize,
    ) -> Result<(), StoreError> {
        let mut file = self.open_to_append(name)?;
        let mut append = || {
            // A full disk can leave half a line, which must not swallow this one.
            let mut last = [b'\n'];
            file.read_at(&mut last, file.metadata()?.len().saturating_sub(1))?;
            let mut line = if last == [b'\n'] {
                Vec::new()
            } else {
                vec![b'\n']
            };
            serde_json::to_writer(&mut line, record)?;
            line.push(b'\n');
            // One write, so that a kill leaves the whole line or none of it.
            file.write_all(&line)
        };
        append().at(&self.folder.join(name))
    }

    /// As [`Self::lock`], but none if that would have to wait.
    pub(super) fn try_lock(&self, name: &str) -> Result<Option<File>, StoreError> {
        let file = self.open_to_append(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(cause) => Err(io::Error::from(cause)).at(&self.folder.join(name)),
        }
    }

    /// Held until the file is dropped. It is a file of its own, as a rename replaces the data's inode.
    pub(super) fn lock(&self, name: &str) -> Result<File, StoreError> {
        let file = self.open_to_append(name)?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(file),
                Err(TryLockError::WouldBlock) if started.elapsed() < LOCK_WAIT => {
                    std::thread::sleep(Duration::from_millis(1));
                }
                Err(cause) => return Err(io::Error::from(cause)).at(&self.folder.join(name)),
            }
        }
    }
}

/// A reader sees the old file or the new one. The caller holds the file's lock, so the spare name
/// can be fixed, and what a `kill -9` leaves there is overwritten by the next write.
pub(super) fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    // People keep such files in a dotfiles folder, behind a link.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let spare = path.with_added_extension("new");
    let write = || {
        let mut file = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(&spare)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&spare, path)
    };
    write()
        .inspect_err(|_| drop(fs::remove_file(&spare)))
        .at(path)
}

/// A file that does not exist reads as empty.
pub(super) fn read(path: &Path) -> Result<Vec<u8>, StoreError> {
    read_if_there(path).map(Option::unwrap_or_default)
}

pub(super) fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    let read = || {
        let file = File::open(path)?;
        let length = file.metadata()?.len();
        if length > MAX_FILE_MB << 20 {
            return Err(io::Error::other(format!("it is over {MAX_FILE_MB} MB")));
        }
        let mut bytes = Vec::with_capacity(length as usize);
        file.take(length).read_to_end(&mut bytes).map(|_| bytes)
    };
    or_absent(read()).at(path)
}

pub(super) fn or_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Some editors put a byte-order mark first.
pub(super) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
