//! Asks `shortcuts list` for the library, and keeps the answer for a few seconds.

use std::collections::HashSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use futures_util::{StreamExt, TryStreamExt, stream};
use tokio::sync::Mutex;

use super::entry::Entry;
use super::listing::{Folders, Listing, Shortcut};
use super::origin::wrapper_ids;
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::macos::{Finished, System};
use crate::store::Store;

const FRESH_FOR: Duration = Duration::from_secs(5);
const DEADLINE: Duration = Duration::from_secs(30);
pub const FOLDERS_AT_ONCE: usize = 8;
const IDS_FLAG: &str = "--show-identifiers";
const FOLDERS_FLAG: &str = "--folders";
const EXIT_UNKNOWN_OPTION: i32 = 64;

pub struct Library {
    system: Arc<System>,
    store: Arc<Store>,
    scope: Scope,
    /// False once this turns out to be macOS 12.
    has_ids: AtomicBool,
    /// Locked while listing, so that a burst of calls starts one process.
    cached: Mutex<Option<Cached>>,
    cached_folders: Mutex<Option<CachedFolders>>,
}

struct Cached {
    listing: Arc<Listing>,
    asked_at: Instant,
}

/// No listing prints a shortcut's folder, and the Apple event that would needs a permission. So
/// each folder costs a process, and only those that a call needs are read.
struct CachedFolders {
    asked_at: Instant,
    all: Vec<Entry>,
    read: HashSet<usize>,
    members: Arc<Folders>,
}

impl Library {
    pub fn new(system: Arc<System>, store: Arc<Store>, scope: Scope) -> Self {
        Self {
            system,
            store,
            scope,
            has_ids: AtomicBool::new(true),
            cached: Mutex::default(),
            cached_folders: Mutex::default(),
        }
    }

    pub fn is_restricted(&self) -> bool {
        !self.scope.is_everything()
    }

    pub async fn listing(&self) -> Result<Arc<Listing>> {
        self.listing_if(is_recent).await
    }

    pub async fn listing_now(&self) -> Result<Arc<Listing>> {
        let called_at = Instant::now();
        self.listing_if(|asked_at| asked_at >= called_at).await
    }

    /// Looks in the kept listing, and on a miss in a new one: the user may just have made it.
    pub async fn find<T>(&self, look: impl Fn(&Listing) -> Result<T>) -> Result<(T, Arc<Listing>)> {
        let called_at = Instant::now();
        let listing = self.listing().await?;
        if let Ok(found) = look(&listing) {
            return Ok((found, listing));
        }
        let listing = self.listing_if(|asked_at| asked_at >= called_at).await?;
        Ok((look(&listing)?, listing))
    }

    /// `choose` picks, from the folders' names, those whose shortcuts must be in the answer.
    pub async fn folders(
        &self,
        choose: impl FnOnce(&[&str]) -> Vec<usize>,
    ) -> Result<Arc<Folders>> {
        self.folders_if(is_recent, choose).await
    }

    pub async fn resolve(&self, name: &str) -> Result<(Shortcut, Arc<Listing>)> {
        self.find(|listing| listing.resolve(name).cloned()).await
    }

    pub async fn discard_listing(&self) {
        self.cached.lock().await.take();
        self.cached_folders.lock().await.take();
    }

    async fn listing_if(&self, is_fresh: impl Fn(Instant) -> bool) -> Result<Arc<Listing>> {
        let mut cached = self.cached.lock().await;
        if let Some(cached) = cached.as_ref().filter(|cached| is_fresh(cached.asked_at)) {
            return Ok(Arc::clone(&cached.listing));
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
        let (entries, wrappers) = tokio::join!(self.list(None), wrapper_ids(&self.store));
        let listing = Arc::new(Listing::new(
            entries?,
            &folders,
            self.scope.clone(),
            &wrappers,
        ));
        *cached = Some(Cached {
            listing: Arc::clone(&listing),
            asked_at,
        });
        Ok(listing)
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
                // As a name, `none` asks for the shortcuts outside any folder.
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
            Ok::<Vec<_>, Error>(
                entries
                    .iter()
                    .map(|entry| (entry.key().to_owned(), folder.name.clone()))
                    .collect(),
            )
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
        let failure = |finished: Finished| {
            Error::failed(format!(
                "macOS could not list the shortcuts: {}",
                finished.complaint()
            ))
        };
        if self.has_ids.load(Ordering::Relaxed) {
            let finished = list().arg(IDS_FLAG).run(DEADLINE).await?;
            if finished.status.success() {
                let entries = Entry::all_with_ids(&finished.stdout);
                // Only a shortcut's line is known to end with an id.
                let is_cut = option != Some(FOLDERS_FLAG)
                    && entries.last().is_some_and(|last| last.id.is_none());
                if is_cut {
                    return Err(Error::failed(
                        "macOS could not list the shortcuts: its answer was cut short or garbled. Try again.",
                    ));
                }
                return Ok(entries);
            }
            // Only macOS 12 may go on without ids: rules that name a shortcut by id depend on them.
            if finished.status.code() != Some(EXIT_UNKNOWN_OPTION)
                && !finished.stderr.contains(IDS_FLAG)
            {
                return Err(failure(finished));
            }
            self.has_ids.store(false, Ordering::Relaxed);
        }
        let finished = list().run(DEADLINE).await?;
        if !finished.status.success() {
            return Err(failure(finished));
        }
        Ok(Entry::all_without_ids(&finished.stdout))
    }
}

fn is_recent(asked_at: Instant) -> bool {
    asked_at.elapsed() < FRESH_FOR
}
