//! The journal: every change with its inverse, kept for a few days in `~/.shortcuts-mcp/journal`
//! and shared by all servers and commands.

mod entry;
mod index;
mod loose;
mod segments;

use std::collections::{HashSet, VecDeque};
use std::fs::{self, File};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

pub use self::entry::{Call, Ending, Entry, FORMAT_VERSION, Item, Reversal, State, digest};
pub use self::index::Sieve;
use self::loose::Loose;
use self::segments::DAY;
use crate::store::files::{self, AtPath};
use crate::store::{Store, StoreError};
use crate::task::blocking;

const LOCK: &str = "journal.lock";
/// With less free space than this, an inverse such as a long note's might not fit.
const NEEDED_BYTES: u64 = 8 << 20;
const MEMORY_BYTES: usize = 32 << 20;
/// Stands for the fingerprint of a loose entry that no later call should take for its own attempt.
const SETTLED: &str = "settled";

pub struct Journal {
    store: Arc<Store>,
    /// With 0, nothing is read from the disk or written to it.
    days: u32,
    hiding: Option<String>,
    memory: Mutex<Memory>,
}

/// The entries that are not on disk, the oldest first.
#[derive(Default)]
struct Memory {
    held: VecDeque<Held>,
    bytes: usize,
}

struct Held {
    entry: Entry,
    fingerprint: String,
    bytes: usize,
}

/// A change that has started. If this is dropped, its ending stays unknown.
pub struct Attempt {
    pub entry: Entry,
    /// A digest of the action and its arguments, by which the same call is known again.
    fingerprint: String,
    file: Option<Result<Loose, StoreError>>,
}

impl Attempt {
    /// Whether the journal could not be written, so that the change's inverse may be lost too.
    pub fn is_unsaved(&self) -> bool {
        matches!(self.file, Some(Err(_)))
    }

    /// Leaves no trace, for a call that changed nothing.
    pub fn withdraw(self) {
        self.file.into_iter().flatten().for_each(Loose::remove);
    }
}

impl Journal {
    /// Touches no file. `hiding` is a digest of the settings that hide things, if any is set.
    pub fn new(store: Arc<Store>, days: u32, hiding: Option<String>) -> Arc<Self> {
        Arc::new(Self {
            store,
            days,
            hiding,
            memory: Mutex::default(),
        })
    }

    pub fn days(&self) -> u32 {
        self.days
    }

    pub fn hiding(&self) -> Option<&str> {
        self.hiding.as_deref()
    }

    fn folder(&self) -> PathBuf {
        self.store.folder().join("journal")
    }

    fn loose_folder(&self) -> PathBuf {
        self.folder().join("loose")
    }

    /// Whether an entry is likely to be saved. This writes nothing, so a preview can ask too.
    pub fn has_room(&self) -> bool {
        let folder = self.loose_folder();
        let is_usable = |folder: &std::path::Path| {
            let space = rustix::fs::statvfs(folder);
            folder.is_dir()
                && rustix::fs::access(folder, rustix::fs::Access::WRITE_OK).is_ok()
                && space.is_ok_and(|it| it.f_bavail.saturating_mul(it.f_frsize) >= NEEDED_BYTES)
        };
        self.days == 0 || (folder.ancestors().find(|it| it.exists())).is_some_and(is_usable)
    }

    /// Records that a change is about to start.
    pub fn begin(&self, entry: Entry, fingerprint: String) -> Attempt {
        let write = || Loose::write(&self.loose_folder(), &fingerprint, &entry);
        Attempt {
            file: (self.days > 0).then(write),
            entry,
            fingerprint,
        }
    }

    /// Records how a change ended. `is_in_doubt` says that some of it may have happened unseen.
    /// After an error the entry is in memory, so this server can still undo it.
    pub async fn finish(
        self: &Arc<Self>,
        attempt: Attempt,
        is_in_doubt: bool,
    ) -> crate::error::Result<()> {
        if self.days == 0 {
            self.hold(attempt, is_in_doubt);
            return Ok(());
        }
        // Appending takes less time than waking another thread, so one is used only to wait.
        if let Some(lock) = self.store.try_lock(LOCK).transpose() {
            return Ok(self.save(lock, attempt, is_in_doubt)?);
        }
        let journal = Arc::clone(self);
        let save = move || journal.save(journal.store.lock(LOCK), attempt, is_in_doubt);
        Ok(blocking(save).await??)
    }

    fn save(
        &self,
        lock: Result<File, StoreError>,
        mut attempt: Attempt,
        is_in_doubt: bool,
    ) -> Result<(), StoreError> {
        attempt.entry.time = Timestamp::now();
        let entry = &attempt.entry;
        let saved = lock
            .and_then(|_lock| segments::append(&self.folder(), self.days, entry))
            .or_else(|_| Loose::write(&self.loose_folder(), SETTLED, entry).map(drop));
        match saved {
            Err(_) => self.hold(attempt, is_in_doubt),
            // The loose file stays, so that the same call finds it by its name.
            Ok(()) if is_in_doubt => {}
            Ok(()) => attempt.withdraw(),
        }
        saved
    }

    fn hold(&self, mut attempt: Attempt, is_in_doubt: bool) {
        attempt.entry.time = Timestamp::now();
        let bytes = serde_json::to_vec(&attempt.entry).map_or(0, |line| line.len());
        let mut memory = self.memory.lock();
        while memory.bytes + bytes > MEMORY_BYTES
            && let Some(oldest) = memory.held.pop_front()
        {
            memory.bytes -= oldest.bytes;
        }
        memory.bytes += bytes;
        memory.held.push_back(Held {
            entry: attempt.entry,
            fingerprint: if is_in_doubt {
                attempt.fingerprint
            } else {
                SETTLED.into()
            },
            bytes,
        });
    }

    /// Returns when the same call first ended in doubt, if it has in the last day and has not
    /// succeeded since.
    pub fn doubtful_attempt(&self, fingerprint: &str) -> Option<Timestamp> {
        let memory = self.memory.lock();
        let held = (memory.held.iter()).filter(|held| held.fingerprint == fingerprint);
        let loose = self.loose(fingerprint).unwrap_or_default();
        let loose = loose.iter().filter_map(|(_, entry)| entry.as_ref());
        let starts = held
            .map(|held| &held.entry)
            .chain(loose)
            .map(|it| it.started);
        starts.filter(|start| *start > Timestamp::now() - DAY).min()
    }

    /// Notes that the same call has now succeeded, so that the next one is meant as another.
    pub fn settle(&self, fingerprint: &str) {
        for held in &mut self.memory.lock().held {
            if held.fingerprint == fingerprint {
                held.fingerprint = SETTLED.into();
            }
        }
        for (path, entry) in self.loose(fingerprint).unwrap_or_default() {
            let id = entry.map(|entry| entry.id).unwrap_or_default();
            let settled = path.with_file_name(format!("{SETTLED}-{id}.json"));
            // At worst, the next such call looks once more for this one.
            let _ = fs::rename(&path, settled);
        }
    }

    fn loose(&self, prefix: &str) -> Result<Vec<(PathBuf, Option<Entry>)>, StoreError> {
        match self.days {
            0 => Ok(Vec::new()),
            _ => loose::list(&self.loose_folder(), prefix),
        }
    }

    /// Gives `visit` the entries, the newest first, until it breaks. With a sieve, entries that
    /// cannot match may be left out. This blocks.
    pub fn scan(
        &self,
        sieve: Option<&Sieve>,
        mut visit: impl FnMut(Entry) -> ControlFlow<()>,
    ) -> Result<(), StoreError> {
        let loose = self.loose("")?.into_iter().filter_map(|(_, entry)| entry);
        let mut others = Vec::from_iter(loose);
        others.extend(self.memory.lock().held.iter().map(|it| it.entry.clone()));
        others.sort_by_key(|entry| entry.time);
        let doubles = HashSet::<String>::from_iter(others.iter().map(|it| it.id.clone()));
        let mut seen = HashSet::new();
        let oldest = (self.days > 0).then(|| Timestamp::now() - DAY * self.days);
        // A change's real entry is newer than the one written before it started, so it comes first.
        let mut visit = |entry: Entry| match oldest {
            Some(oldest) if entry.time < oldest => ControlFlow::Break(()),
            _ if doubles.contains(&entry.id) && !seen.insert(entry.id.clone()) => {
                ControlFlow::Continue(())
            }
            _ => visit(entry),
        };
        let segments = match self.days {
            0 => Vec::new(),
            _ => segments::list(&self.folder())?,
        };
        for segment in segments.iter().rev() {
            let mut merge = |entry: Entry| {
                while let Some(other) = others.pop_if(|other| other.time > entry.time) {
                    visit(other)?;
                }
                visit(entry)
            };
            if segment.scan(sieve, &mut merge)?.is_break() {
                return Ok(());
            }
        }
        let _ = others.into_iter().rev().try_for_each(visit);
        Ok(())
    }

    /// Erases the chosen entries, on the disk too if this server keeps none there. This blocks.
    pub fn erase(&self, is_erased: &dyn Fn(&Entry) -> bool) -> Result<(), StoreError> {
        let mut memory = self.memory.lock();
        memory.held.retain(|held| !is_erased(&held.entry));
        memory.bytes = memory.held.iter().map(|held| held.bytes).sum();
        drop(memory);
        if !self.folder().try_exists().at(&self.folder())? {
            return Ok(());
        }
        let _lock = self.store.lock(LOCK)?;
        for (path, entry) in loose::list(&self.loose_folder(), "")? {
            if entry.is_none_or(|entry| is_erased(&entry)) {
                files::remove_if_there(&path)?;
            }
        }
        let segments = segments::list(&self.folder())?;
        segments
            .iter()
            .try_for_each(|segment| segment.erase(is_erased))
    }

    /// Removes what has expired, unless another process is writing.
    pub fn prune(&self) -> Result<(), StoreError> {
        if !self.folder().is_dir() {
            return Ok(());
        }
        let Some(_lock) = self.store.try_lock(LOCK)? else {
            return Ok(());
        };
        for name in files::names_in(&self.loose_folder())? {
            let path = self.loose_folder().join(name);
            if self.days > 0 && segments::is_older(&path, DAY * self.days) {
                files::remove_if_there(&path)?;
            }
        }
        segments::prune(&self.folder())
    }
}
