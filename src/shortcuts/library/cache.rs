//! Asks `shortcuts list` for the library, and keeps the answer for a few seconds.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::Mutex;

use super::entry::Entry;
use super::scope::Scope;
use super::{Folders, Library, Matching, Shortcut};
use crate::error::{Error, Result};
use crate::macos::System;
use crate::store::Store;

const FRESH_FOR: Duration = Duration::from_secs(5);
const TIMEOUT: Duration = Duration::from_secs(30);
pub const FOLDERS_AT_ONCE: usize = 8;
const IDS_FLAG: &str = "--show-identifiers";
const FOLDERS_FLAG: &str = "--folders";
const EXIT_UNKNOWN_OPTION: i32 = 64;
const CANNOT_LIST: &str = "macOS could not list the shortcuts";

pub struct LibraryCache {
    system: Arc<System>,
    store: Arc<Store>,
    scope: Scope,
    /// This becomes false once the system turns out to be macOS 12.
    has_ids: AtomicBool,
    /// It stays locked while macOS is asked, so that a burst of calls starts one process. The
    /// instant is when it was asked.
    cached: Mutex<Option<(Arc<Library>, Instant)>>,
    cached_folders: Mutex<Option<CachedFolders>>,
}

/// No listing prints a shortcut's folder, and the Apple event that would needs a permission. So
/// each folder costs a process, and only those that a call needs are read.
struct CachedFolders {
    asked_at: Instant,
    all: Vec<Entry>,
    read: HashSet<usize>,
    members: Arc<Folders>,
}

impl LibraryCache {
    pub fn new(system: &Arc<System>, store: &Arc<Store>, only: &[String]) -> Self {
        Self {
            system: Arc::clone(system),
            store: Arc::clone(store),
            scope: Scope::new(only),
            has_ids: AtomicBool::new(true),
            cached: Mutex::default(),
            cached_folders: Mutex::default(),
        }
    }

    pub fn is_restricted(&self) -> bool {
        !self.scope.is_everything()
    }

    pub async fn get(&self) -> Result<Arc<Library>> {
        self.get_if(is_recent).await
    }

    pub async fn get_fresh(&self) -> Result<Arc<Library>> {
        let called_at = Instant::now();
        self.get_if(|asked_at| asked_at >= called_at).await
    }

    /// Looks for an exact name in the kept library. On a miss it asks macOS again, since the user
    /// may just have made the shortcut, and only then accepts a look-alike.
    pub async fn find<T>(
        &self,
        look: impl Fn(&Library, Matching) -> Result<T>,
    ) -> Result<(T, Arc<Library>)> {
        let called_at = Instant::now();
        let library = self.get().await?;
        if let Ok(found) = look(&library, Matching::Exact) {
            return Ok((found, library));
        }
        let library = self.get_if(|asked_at| asked_at >= called_at).await?;
        Ok((look(&library, Matching::OrLookAlike)?, library))
    }

    /// `choose` picks, from the folders' names, those whose shortcuts must be in the answer.
    pub async fn folders(
        &self,
        choose: impl FnOnce(&[&str]) -> Vec<usize>,
    ) -> Result<Arc<Folders>> {
        self.folders_if(is_recent, choose).await
    }

    pub async fn resolve(&self, name: &str) -> Result<(Shortcut, Arc<Library>)> {
        self.find(|library, matching| library.resolve(name, matching).cloned())
            .await
    }

    pub async fn discard(&self) {
        self.cached.lock().await.take();
        self.cached_folders.lock().await.take();
    }

    async fn get_if(&self, is_fresh: impl Fn(Instant) -> bool) -> Result<Arc<Library>> {
        let mut cached = self.cached.lock().await;
        if let Some((library, _)) = cached.as_ref().filter(|(_, asked_at)| is_fresh(*asked_at)) {
            return Ok(Arc::clone(library));
        }
        let asked_at = Instant::now();
        let allowed = |names: &[&str]| {
            (0..names.len())
                .filter(|&index| self.scope.has_folder(names[index]))
                .collect()
        };
        let folders = if self.scope.needs_folders() {
            self.folders_if(|then| then >= asked_at, allowed).await?
        } else {
            Arc::default()
        };
        let (entries, wrappers) =
            tokio::join!(self.list(None), self.store.off_thread(Store::wrapper_ids));
        // A broken store must not stop a listing.
        let wrappers = wrappers.unwrap_or_default();
        let library = Library::new(entries?, &folders, self.scope.clone(), &wrappers);
        Ok(Arc::clone(&cached.insert((Arc::new(library), asked_at)).0))
    }

    async fn folders_if(
        &self,
        is_fresh: impl Fn(Instant) -> bool,
        choose: impl FnOnce(&[&str]) -> Vec<usize>,
    ) -> Result<Arc<Folders>> {
        let mut slot = self.cached_folders.lock().await;
        let mut cached = match slot.take().filter(|cached| is_fresh(cached.asked_at)) {
            Some(cached) => cached,
            None => {
                let asked_at = Instant::now();
                let mut all = self.list(Some(FOLDERS_FLAG)).await?;
                // `--folder-name=none` lists the shortcuts outside any folder, not those in one called none.
                all.retain(|folder| folder.id.is_some() || folder.name != "none");
                CachedFolders {
                    asked_at,
                    all,
                    read: HashSet::new(),
                    members: Arc::default(),
                }
            }
        };
        let chosen = choose(&Vec::from_iter(
            cached.all.iter().map(|folder| &*folder.name),
        ));
        let unread: Vec<_> = chosen
            .into_iter()
            .filter(|index| cached.read.insert(*index))
            .map(|index| cached.all[index].clone())
            .collect();
        let members = |folder: Entry| async move {
            let entries = self
                .list(Some(&format!("--folder-name={}", folder.key())))
                .await?;
            let pair = |entry: &Entry| (entry.key().to_owned(), folder.name.clone());
            Ok::<_, Error>(Vec::from_iter(entries.iter().map(pair)))
        };
        let pairs = stream::iter(unread)
            .map(members)
            .buffered(FOLDERS_AT_ONCE)
            .try_concat()
            .await?;
        if !pairs.is_empty() {
            Arc::make_mut(&mut cached.members).extend(pairs);
        }
        Ok(Arc::clone(&slot.insert(cached).members))
    }

    async fn list(&self, option: Option<&str>) -> Result<Vec<Entry>> {
        let list = || self.system.program("shortcuts").arg("list").args(option);
        if self.has_ids.load(Ordering::Relaxed) {
            let finished = list().arg(IDS_FLAG).run(TIMEOUT).await?;
            // Only macOS 12 may go on without ids: rules that name a shortcut by id depend on them.
            let rejects_flag = finished.status.code() == Some(EXIT_UNKNOWN_OPTION)
                || finished.stderr.contains(IDS_FLAG);
            if finished.status.success() || !rejects_flag {
                let entries = Entry::all_with_ids(&finished.require_success(CANNOT_LIST)?.stdout);
                // Only a shortcut's line is known to end with an id.
                let is_cut = option != Some(FOLDERS_FLAG)
                    && entries.last().is_some_and(|last| last.id.is_none());
                if is_cut {
                    return Err(Error::failed(format!(
                        "{CANNOT_LIST}: its answer was cut short or garbled. Try again."
                    )));
                }
                return Ok(entries);
            }
            self.has_ids.store(false, Ordering::Relaxed);
        }
        let finished = list().run(TIMEOUT).await?.require_success(CANNOT_LIST)?;
        Ok(Entry::all_without_ids(&finished.stdout))
    }
}

fn is_recent(asked_at: Instant) -> bool {
    asked_at.elapsed() < FRESH_FOR
}
