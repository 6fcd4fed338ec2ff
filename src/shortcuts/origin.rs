//! What the store records about each shortcut that this server made.

use std::sync::Arc;

use foldhash::HashSet;
use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::Shortcuts;
use super::deed::{Deed, StepRules};
use super::listing::Shortcut;
use super::renames::Snapshot;
use crate::error::Result;
use crate::store::{Store, StoreError};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It runs one intent, for that intent's action alone.
    Wrapper,
    Steps {
        fingerprint: u64,
        deeds: Vec<Deed>,
    },
}

/// One is written before the sheet opens, as the user may click Add long after the call has ended,
/// and another once the id is known.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub id: Option<String>,
    pub origin: Origin,
    /// How the UUID of each of its steps starts.
    pub uuid_start: Option<String>,
    /// While only its name identifies it.
    pub library: Option<Snapshot>,
}

impl Record {
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.name == earlier.name && self.origin == earlier.origin
    }

    /// Drops the snapshots that this makes needless, which every listing would go on reading.
    pub fn save(&self, store: &Store) -> std::result::Result<(), StoreError> {
        store.add_created(self, |earlier| {
            self.repeats(earlier) && earlier.library.take().is_some()
        })
    }
}

/// What still marks a wrapper once the user has renamed it. A broken store must not stop a listing.
pub(super) async fn wrapper_ids(store: &Arc<Store>) -> HashSet<String> {
    let records = store.off_thread(Store::created::<Record>).await;
    let all = records.unwrap_or_default().into_iter();
    all.filter(|record| record.origin == Origin::Wrapper)
        .filter_map(|record| record.id)
        .collect()
}

/// Several, if sheets for different steps had its name: nothing tells which of them was added.
pub(super) fn recorded(
    store: &Store,
    shortcut: &Shortcut,
) -> std::result::Result<Vec<Origin>, StoreError> {
    let records: Vec<Record> = store.created()?;
    let mut origins = Vec::new();
    for (at, record) in records.iter().enumerate() {
        let settles = |later: &Record| later.id.is_some() && later.repeats(record);
        let is_about_it = match (&record.id, &shortcut.id) {
            (Some(recorded), Some(id)) => recorded == id,
            (_, None) => shortcut.was_added_as(&record.name),
            (None, Some(_)) => {
                shortcut.was_added_as(&record.name) && !records[at..].iter().any(settles)
            }
        };
        if !is_about_it || origins.contains(&record.origin) {
            continue;
        }
        origins.push(record.origin.clone());
        if record.id.is_none() && shortcut.id.is_some() {
            // From now on the record survives a rename.
            let settled = Record {
                id: shortcut.id.clone(),
                library: None,
                ..record.clone()
            };
            settled.save(store)?;
        }
    }
    Ok(origins)
}

/// The origins of the shortcuts whose steps it holds. A copy has a new id, but its steps keep theirs.
pub(super) fn copied(
    store: &Store,
    shortcut: &Shortcut,
    rules: &dyn StepRules,
) -> std::result::Result<Vec<Origin>, StoreError> {
    let (mut origins, mut steps) = (Vec::new(), None);
    for record in store.created::<Record>()? {
        let Some(start) = record.uuid_start else {
            continue;
        };
        let steps = steps.get_or_insert_with(|| rules.stored_steps(shortcut));
        if memmem::find(steps, start.as_bytes()).is_some() && !origins.contains(&record.origin) {
            origins.push(record.origin);
        }
    }
    Ok(origins)
}

impl Shortcuts {
    pub(super) async fn origins(&self, shortcut: &Shortcut) -> Result<Vec<Origin>> {
        let shortcut = shortcut.clone();
        self.store
            .off_thread(move |store| recorded(store, &shortcut))
            .await
    }

    /// Whether it is known to hold just the steps that have this fingerprint.
    pub async fn holds_steps(&self, shortcut: &Shortcut, wanted: u64) -> Result<bool> {
        let origins = self.origins(shortcut).await?;
        let is_it = |origin: &Origin| matches!(origin, Origin::Steps { fingerprint, .. } if *fingerprint == wanted);
        Ok(!origins.is_empty() && origins.iter().all(is_it))
    }
}
