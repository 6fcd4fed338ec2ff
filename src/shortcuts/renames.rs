//! Follows a shortcut that was renamed before its id was on record: after an Add that no call saw,
//! or on macOS 12, which has no ids. All that marks it then is that it is new to the library.

use foldhash::HashSet;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::deed::Deed;
use super::listing::{Listing, Shortcut};
use super::origin::{Origin, Record};
use crate::policy::Effect;
use crate::store::{Store, StoreError};
use crate::text::{fingerprint, quoted};

/// After this, a sheet that has brought nothing counts as closed.
const SHEET_SECONDS: i64 = 24 * 3600;
/// Stands for the steps of a shortcut that only may be ours.
const DOUBTFUL: u64 = 0;

/// What was in the library at one moment.
#[derive(Clone, Serialize, Deserialize)]
pub struct Snapshot {
    at: i64,
    keys: HashSet<u32>,
}

impl Snapshot {
    pub fn of(listing: &Listing) -> Self {
        Self {
            at: Timestamp::now().as_second(),
            keys: listing.all().map(|one| hashed(one.key())).collect(),
        }
    }

    /// By name too, as ids may have come with an upgrade since.
    fn holds(&self, shortcut: &Shortcut) -> bool {
        self.keys.contains(&hashed(shortcut.key())) || self.keys.contains(&hashed(&shortcut.name))
    }
}

fn hashed(key: &str) -> u32 {
    fingerprint(key.as_bytes()) as u32
}

/// Where a name that we offered is not in the library, its record passes to the first shortcuts that
/// are seen to be new. Only to those, or a closed sheet would bind all that the user builds later.
pub fn follow(store: &Store, listing: &Listing) -> Result<(), StoreError> {
    let records: Vec<Record> = store.created()?;
    let is_on_record = |shortcut: &Shortcut| {
        records.iter().any(|record| match record.id {
            Some(_) => record.id == shortcut.id,
            None => shortcut.was_added_as(&record.name),
        })
    };
    for (at, record) in records.iter().enumerate() {
        let is_outdated = || records[at + 1..].iter().any(|later| later.repeats(record));
        let Some(before) = record.library.as_ref().filter(|_| !is_outdated()) else {
            continue;
        };
        let note = |name: &str, origin, found: Option<&Shortcut>| {
            let id = found.and_then(|found| found.id.clone());
            let record = Record {
                name: name.to_owned(),
                library: (found.is_some() && id.is_none()).then(|| Snapshot::of(listing)),
                id,
                origin,
                uuid_start: None,
            };
            record.save(store)
        };
        let is_new = |one: &&Shortcut| !before.holds(one) && !is_on_record(one);
        let new: Vec<_> = listing.all().filter(is_new).collect();
        let found = listing.added_as(&record.name);
        let is_news = match found {
            Some(found) => found.id.is_some(),
            None => Timestamp::now().as_second() - before.at > SHEET_SECONDS,
        };
        for heir in new.iter().filter(|_| found.is_none()) {
            note(&heir.name, inherited(record, heir), Some(heir))?;
        }
        if is_news || !new.is_empty() {
            note(&record.name, record.origin.clone(), found)?;
        }
    }
    Ok(())
}

fn inherited(record: &Record, heir: &Shortcut) -> Origin {
    let mut deeds = match &record.origin {
        Origin::Steps { fingerprint, .. } if *fingerprint == DOUBTFUL => {
            return record.origin.clone();
        }
        Origin::Steps { deeds, .. } => deeds.clone(),
        // Refusing it outright would stop a shortcut that may well be the user's.
        Origin::Wrapper => vec![Deed::unrecorded(&record.name, Effect::Send)],
    };
    for deed in &mut deeds {
        deed.summary += &format!(
            " (this may be {}, renamed; if the user built it, a duplicate of it is free of this)",
            quoted(&record.name)
        );
    }
    // If it is the user's, it can still send its input anywhere.
    deeds.push(Deed::running(heir, true));
    Origin::Steps {
        fingerprint: DOUBTFUL,
        deeds,
    }
}
