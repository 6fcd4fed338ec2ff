//! What the store records about each shortcut that this server made, and finding it again.

use foldhash::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::step_record::StepRecord;
use crate::policy::Effect;
use crate::shortcuts::library::{Library, Shortcut};
use crate::store::{Store, StoreError};
use crate::text::fingerprint;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// It runs one intent, for that intent's action alone.
    Wrapper,
    /// `shortcuts.create` made it.
    Steps {
        fingerprint: u64,
        #[serde(rename = "deeds")]
        steps: Vec<StepRecord>,
    },
}

/// A record is one line of `created.jsonl`. One is written before the Add Shortcut sheet opens, as
/// the user may click Add long after the call has ended, and another once the id is known.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub struct Record {
    pub name: String,
    pub id: Option<String>,
    pub origin: Origin,
    /// The UUID of each of its steps starts with this.
    pub uuid_start: Option<String>,
    /// The effect of the intent that a wrapper runs.
    pub wraps: Option<Effect>,
    /// The earlier state of the library is kept until the id is known, so that a rename can be
    /// followed.
    pub library: Option<Snapshot>,
}

/// Records which shortcuts were in the library at one moment, as hashes of their keys.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    pub at: i64,
    keys: HashSet<u32>,
}

impl Snapshot {
    pub fn of(library: &Library) -> Self {
        Self {
            at: Timestamp::now().as_second(),
            keys: library.all().map(|one| hashed(one.key())).collect(),
        }
    }

    /// It checks the name too, since an upgrade from macOS 12 may have brought ids in the meantime.
    pub fn holds(&self, shortcut: &Shortcut) -> bool {
        self.keys.contains(&hashed(shortcut.key())) || self.keys.contains(&hashed(&shortcut.name))
    }
}

pub fn hashed(key: &str) -> u32 {
    fingerprint(key.as_bytes()) as u32
}

impl Record {
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.name == earlier.name && self.origin == earlier.origin
    }

    /// Appends the record, and drops the earlier snapshots that it makes needless, as every listing
    /// reads them.
    pub fn save(&self, store: &Store) -> Result<(), StoreError> {
        store.add_created(self, |earlier| {
            self.repeats(earlier) && earlier.library.take().is_some()
        })
    }
}

/// Returns the origins on record for this shortcut. There are several if different steps were
/// offered under its name, since nothing tells which of them the user added.
pub fn recorded(store: &Store, shortcut: &Shortcut) -> Result<Vec<Origin>, StoreError> {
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
