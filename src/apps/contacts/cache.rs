//! Everyone's names, numbers and addresses, kept for a while so that a search of Mail or Messages
//! sends no Apple event. Nothing that changes a card or sends to a person relies on this cache.

use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::owners::{CardHandles, Owners, owners_in};
use super::people;
use crate::error::Result;
use crate::macos::apple_events::{Session, Table};
use crate::task::blocking;
use crate::text::{Name, handle};

pub const KEPT_FOR: Duration = Duration::from_secs(5 * 60);
const HANDLES: [&str; 2] = ["phones.value", "emails.value"];

pub static CARDS: Expiring<Arc<Cards>> = Expiring::new(KEPT_FOR);

/// A value that is forgotten some time after it was set.
pub struct Expiring<T> {
    lifetime: Duration,
    value: Mutex<Option<(Instant, T)>>,
}

pub struct Cards {
    cards: Vec<CardHandles>,
    /// The handles under the [`Name::key`] of each name and nickname, and of each relation that has
    /// been resolved. It is None if the nicknames were not read, which saves an event.
    by_name: Option<Mutex<HashMap<String, Vec<String>>>>,
    /// The last answer of [`Self::owners`], since Messages asks about the same handles each time.
    owners: Mutex<Arc<Owners>>,
}

impl<T: Clone> Expiring<T> {
    pub const fn new(lifetime: Duration) -> Self {
        Self {
            lifetime,
            value: Mutex::new(None),
        }
    }

    pub fn get(&self) -> Option<T> {
        let (since, value) = self.value.lock().clone()?;
        (since.elapsed() < self.lifetime).then_some(value)
    }

    pub fn set(&self, value: T) {
        *self.value.lock() = Some((Instant::now(), value));
    }

    pub fn clear(&self) {
        *self.value.lock() = None;
    }
}

impl Cards {
    /// Returns the cached cards, if any. `by_name` says that [`Self::handles_of`] will be used.
    pub fn cached(by_name: bool) -> Option<Arc<Self>> {
        CARDS.get().filter(|it| !by_name || it.by_name.is_some())
    }

    /// Reads Contacts, unless another call did so while this one waited for its session.
    pub async fn read(session: &mut Session, by_name: bool) -> Result<Arc<Self>> {
        if let Some(cards) = Self::cached(by_name) {
            return Ok(cards);
        }
        let mut wanted = [&["name"][..], &HANDLES].concat();
        wanted.extend(by_name.then_some("nickname"));
        let table = session.columns(&people(), &["id"], &wanted).await?;
        let index = move || Self {
            by_name: by_name.then(|| Mutex::new(index_by_name(&table))),
            owners: Mutex::default(),
            cards: CardHandles::all_in(&table, &HANDLES),
        };
        let cards = Arc::new(blocking(index).await?);
        CARDS.set(Arc::clone(&cards));
        Ok(cards)
    }

    /// Returns the handles under this whole name or nickname, or None if no card has it.
    pub fn handles_of(&self, name: &str) -> Option<Vec<String>> {
        self.by_name.as_ref()?.lock().get(&Name::key(name)).cloned()
    }

    pub fn add_relation(&self, relation: &str, handles: Vec<String>) {
        if let Some(by_name) = &self.by_name {
            by_name.lock().insert(Name::key(relation), handles);
        }
    }

    pub async fn owners(self: Arc<Self>, handles: &[&str]) -> Result<Arc<Owners>> {
        let last = Arc::clone(&self.owners.lock());
        if handles.iter().all(|handle| last.contains_key(*handle)) {
            return Ok(last);
        }
        let handles = Vec::from_iter(handles.iter().map(|handle| (*handle).to_owned()));
        blocking(move || {
            let owners = Arc::new(owners_in(&self.cards, &handles));
            *self.owners.lock() = Arc::clone(&owners);
            owners
        })
        .await
    }
}

fn index_by_name(table: &Table) -> HashMap<String, Vec<String>> {
    let mut index: HashMap<_, Vec<_>> = HashMap::default();
    for row in table.rows() {
        for name in [row.text("name"), row.text("nickname")] {
            if !name.is_empty() {
                let cells = HANDLES.iter().flat_map(|column| row.get(column).items());
                let handles = cells
                    .filter_map(|cell| cell.text())
                    .map(handle::plain_number);
                index.entry(Name::key(name)).or_default().extend(handles);
            }
        }
    }
    index
}
