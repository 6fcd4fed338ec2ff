//! Follows a shortcut that was renamed before its id was on record: after an Add that no call saw,
//! or on macOS 12, which has no ids. All that marks it then is that it is new to the library.

use jiff::Timestamp;

use super::record::{Origin, Record, Snapshot};
use super::step_record::StepRecord;
use crate::policy::Effect;
use crate::shortcuts::library::{Library, Shortcut};
use crate::store::{Store, StoreError};
use crate::text::quoted;

/// An Add Shortcut sheet that has added nothing after this long counts as closed.
const SHEET_SECONDS: i64 = 24 * 3600;
/// This fingerprint marks a shortcut that is either one of ours under a new name or the user's own.
const UNCERTAIN_FINGERPRINT: u64 = 0;

/// If a name that we offered is not in the library, its record passes to the first shortcuts that are
/// seen to be new. Later ones are left alone, or a closed sheet would bind all that the user builds.
pub fn follow(store: &Store, library: &Library) -> Result<(), StoreError> {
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
        let save = |name: &str, origin, found: Option<&Shortcut>| {
            let id = found.and_then(|found| found.id.clone());
            let record = Record {
                name: name.to_owned(),
                library: (found.is_some() && id.is_none()).then(|| Snapshot::of(library)),
                id,
                origin,
                uuid_start: None,
                wraps: record.wraps,
            };
            record.save(store)
        };
        let is_new = |one: &&Shortcut| !before.holds(one) && !is_on_record(one);
        let new: Vec<_> = library.all().filter(is_new).collect();
        let found = library.added_as(&record.name);
        let is_settled = match found {
            Some(found) => found.id.is_some(),
            None => Timestamp::now().as_second() - before.at > SHEET_SECONDS,
        };
        for candidate in new.iter().filter(|_| found.is_none()) {
            save(
                &candidate.name,
                inherited(record, candidate),
                Some(candidate),
            )?;
        }
        if is_settled || !new.is_empty() {
            save(&record.name, record.origin.clone(), found)?;
        }
    }
    Ok(())
}

fn inherited(record: &Record, candidate: &Shortcut) -> Origin {
    let mut steps = match &record.origin {
        Origin::Steps { fingerprint, .. } if *fingerprint == UNCERTAIN_FINGERPRINT => {
            return record.origin.clone();
        }
        Origin::Steps { steps, .. } => steps.clone(),
        // Refusing it outright would stop a shortcut that may well be the user's.
        Origin::Wrapper => vec![StepRecord::unrecorded(&record.name, Effect::Send)],
    };
    for step in &mut steps {
        step.summary += &format!(
            " (this may be {}, renamed; if the user built it, a duplicate of it is free of this)",
            quoted(&record.name)
        );
    }
    // If it is the user's, it can still send its input anywhere.
    steps.push(StepRecord::run_of(candidate, true));
    Origin::Steps {
        fingerprint: UNCERTAIN_FINGERPRINT,
        steps,
    }
}
