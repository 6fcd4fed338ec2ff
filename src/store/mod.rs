//! `~/.shortcuts-mcp`: the history, the profile, the created shortcuts and the saved workflows, as JSON.
//!
//! Clients often start two servers at once, so every write takes a lock. This file owns the folder
//! and those locks, and each kind of file has a module that adds its methods to [`Store`].

mod allowed;
mod created;
pub mod files;
mod history;
mod legacy;
mod profile;
mod run_record;
pub mod statistics;
mod workflows;

use std::fs::{self, File, Permissions, TryLockError};
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Serialize;

use self::files::{AtPath, LineFile};
pub use self::files::{StoreError, read_bounded};
pub use self::history::{Filter, FilterSummary, History, PastRun, RecentUse};
use self::profile::file::CachedProfile;
pub use self::profile::file::NewPurpose;
pub use self::profile::{Profile, ProfileChange};
use crate::error;
use crate::task::blocking;

const LOCK_WAIT: Duration = Duration::from_secs(10);

/// A schema uses this in place of a type whose keys would make the signature too long for a small
/// model.
pub type AnyObject = serde_json::Map<String, serde_json::Value>;

/// The current library implements this, to say which shortcut a stored name means now.
pub trait Names {
    /// Returns the current name and id of a shortcut, which is found by its id or else by its name.
    fn current(&self, name: &str, id: Option<&str>) -> Option<(&str, Option<&str>)>;

    /// Returns true if the assistant may know of the shortcut. Pass the name that [`Self::current`]
    /// gave, if any.
    fn is_visible(&self, name: &str) -> bool;
}

pub struct Store {
    folder: PathBuf,
    made_private: AtomicBool,
    cached_profile: Mutex<Option<CachedProfile>>,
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

    /// Does the work on another thread. The store waits on locks and disks,
    /// which must not hold up other calls.
    pub async fn off_thread<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce(&Self) -> Result<T, StoreError> + Send + 'static,
    ) -> error::Result<T> {
        let store = Arc::clone(self);
        Ok(blocking(move || work(&store)).await??)
    }

    /// Opens the empty file that is locked during each change to this app, so that changes take
    /// turns.
    pub fn app_lock_file(&self, bundle_id: &str) -> Result<File, StoreError> {
        self.open_to_append(&format!("{bundle_id}.lock"))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    fn open_to_append(&self, name: &str) -> Result<File, StoreError> {
        let path = self.folder.join(name);
        let open = || files::open_to_append(&path);
        if self.made_private.load(Ordering::Relaxed)
            && let Ok(file) = open()
        {
            return Ok(file);
        }
        files::create_private_folder(&self.folder)?;
        // The TypeScript server left the folder open to other users.
        fs::set_permissions(&self.folder, Permissions::from_mode(0o700)).at(&self.folder)?;
        self.made_private.store(true, Ordering::Relaxed);
        open().at(&path)
    }

    fn append_line(
        &self,
        name: &str,
        lock: &str,
        record: &impl Serialize,
    ) -> Result<(), StoreError> {
        self.append_holding(&self.lock(lock)?, name, record)
    }

    fn append_holding(
        &self,
        _lock: &File,
        name: &str,
        record: &impl Serialize,
    ) -> Result<(), StoreError> {
        let path = self.folder.join(name);
        let line = serde_json::to_vec(record).map_err(io::Error::from);
        LineFile::open(&path)?.append(line.at(&path)?)
    }

    /// Works like [`Self::lock`], but returns None instead of waiting.
    pub fn try_lock(&self, name: &str) -> Result<Option<File>, StoreError> {
        let file = self.open_to_append(name)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(cause) => Err(io::Error::from(cause)).at(&self.folder.join(name)),
        }
    }

    /// The lock is held until the file is dropped. It is not the data's own file, since replacing
    /// that gives it a new inode.
    pub fn lock(&self, name: &str) -> Result<File, StoreError> {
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
