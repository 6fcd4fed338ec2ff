//! Reads and writes reminders. Each function has the same meaning on both routes.

use serde_json::json;

use super::apple_events::{self, path_of};
use super::reminder::{Reminder, to_components};
use crate::apps::eventkit::columns::{Stage, scan};
use crate::apps::eventkit::{Backend, Route, change};
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;

pub const LIMITS: &str = "lists inside a group may be missing, repeats and alarms at a place are \
                          unknown, and a reminder due at midnight shows as having no time.";

/// Returns the reminders in `lists` that pass every stage. `only_open` lets EventKit leave out the
/// completed ones, but on the other route only a stage can drop them.
pub async fn matching(
    backend: &mut Backend,
    lists: &[String],
    only_open: bool,
    stages: &[Stage<Reminder>],
) -> Result<Vec<Reminder>> {
    // EventKit would take an empty list to mean every list.
    if lists.is_empty() {
        return Ok(Vec::new());
    }
    if backend.route() == Route::AppleEvents {
        return scan(backend, lists, stages).await;
    }
    let details = json!({"calendars": lists, "open": only_open});
    let (lists, stages) = (lists.to_vec(), stages.to_vec());
    let filter = move |own: Reminder| {
        let passes = lists.contains(&own.list) && stages.iter().all(|stage| (stage.keeps)(&own));
        passes.then_some(own)
    };
    backend.fetch_many("reminders", details, filter).await
}

/// Reads in full each of `ids` that is in `lists`. EventKit gives reminders without their flags.
pub async fn with_ids(
    backend: &mut Backend,
    lists: &[String],
    ids: &[String],
) -> Result<Vec<Reminder>> {
    let found = match backend.route() {
        _ if ids.is_empty() => Vec::new(),
        Route::AppleEvents => apple_events::with_ids(backend, lists, ids).await?,
        Route::EventKit => {
            let details = json!({"calendars": lists, "ids": ids});
            let found: Vec<Option<Reminder>> = backend.fetch("remindersWithIds", details).await?;
            found.into_iter().flatten().collect()
        }
    };
    Ok(found.into_iter().map(Reminder::normalised).collect())
}

/// Returns the reminder in `found` that has this id, ignoring case.
pub fn pick(found: &[Reminder], id: &str) -> Option<Reminder> {
    let mut found = found.iter();
    found.find(|own| own.id.eq_ignore_ascii_case(id)).cloned()
}

/// Writes what differs in `after`, creating the reminder if there is no `before`, and returns the
/// reminder's id.
pub async fn save(
    backend: &mut Backend,
    before: Option<&Reminder>,
    after: &Reminder,
) -> Result<String> {
    backend.writable(&after.list)?;
    let was = before.cloned().unwrap_or_default();
    let mut fields = change::difference(&was.fields(), &after.fields());
    if backend.route() == Route::AppleEvents {
        return apple_events::save(backend, before, after, &fields).await;
    }
    let flag = fields.shift_remove("flagged");
    if was.starts != after.starts {
        // The start comes first, as whichever date is set last decides whether there is a time.
        let starts = json!(after.starts.map(to_components));
        fields.shift_insert(0, "starts".to_owned(), starts);
    }
    let id: String = match before.map(|own| &own.id) {
        Some(id) if fields.is_empty() => id.clone(),
        id => {
            let details = json!({"id": id, "fields": fields});
            backend.execute("saveReminder", details).await?
        }
    };
    if let Some(flag) = flag {
        let set = Op::set(path_of(&id), "flagged", flag == true);
        backend.session().await?.one(set).await.map_err(|cause| {
            let message = format!("It is saved as {id}, except for its flag: {cause}");
            Error::new(cause.kind, message)
        })?;
    }
    Ok(id)
}

pub async fn remove(backend: &mut Backend, id: &str) -> Result<()> {
    if backend.route() == Route::EventKit {
        return backend.execute("removeReminder", json!({"id": id})).await;
    }
    let delete = Op::delete(path_of(id));
    backend.session().await?.one(delete).await.map(drop)
}
