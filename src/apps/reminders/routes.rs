//! Reads and writes reminders. Each function has the same meaning on both routes.

use serde_json::json;

use super::apple_events::{self, path_of, read_flag};
use super::reminder::{Reminder, to_components};
use crate::apps::eventkit::columns::{Stage, scan};
use crate::apps::eventkit::{Backend, Route, change};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::Op;

pub const LIMITS: &str = "repeats and alarms at a place are unknown, and a reminder due at midnight \
                          shows as having no time.";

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
    if backend.route() == Route::AppleEvents {
        let was = before.cloned().unwrap_or_default();
        let fields = change::difference(&was.fields(), &after.fields());
        return apple_events::save(backend, before, after, &fields).await;
    }
    match (save_by_eventkit(backend, before, after).await, before) {
        // EventKit refuses to move a reminder that has subtasks, or into or out of a shared list.
        (Err(refusal), Some(before))
            if refusal.kind == ErrorKind::Failed && before.list != after.list =>
        {
            move_by_apple_events(backend, before, after, refusal).await
        }
        (saved, _) => saved,
    }
}

/// Has the app move the reminder, and then writes whatever else differs. The app may make a copy,
/// so that includes anything which the copy lacks.
async fn move_by_apple_events(
    backend: &mut Backend,
    before: &Reminder,
    after: &Reminder,
    refusal: Error,
) -> Result<String> {
    let (lists, ids) = ([before.list.clone()], [before.id.clone()]);
    // If it has left its list, what failed was not the move.
    let mut before = with_ids(backend, &lists, &ids)
        .await?
        .pop()
        .ok_or(refusal)?;
    read_flag(backend, &mut before).await.map_err(|cause| {
        let message = format!("Only the Reminders app can make this move. {cause}");
        Error::new(cause.kind, message)
    })?;
    let id = apple_events::move_to(backend, &before, &after.list, Vec::new()).await?;
    let finish = async {
        let (lists, ids) = ([after.list.clone()], [id.clone()]);
        let Some(mut moved) = with_ids(backend, &lists, &ids).await?.pop() else {
            return Ok(id);
        };
        read_flag(backend, &mut moved).await?;
        let mut wanted = after.clone();
        wanted.flagged = after.flagged.or(before.flagged);
        // An alarm at a place cannot be written without its coordinates.
        (wanted.alarms).retain(|alarm| alarm.place.is_none() || moved.alarms.contains(alarm));
        save_by_eventkit(backend, Some(&moved), &wanted).await
    };
    finish.await.map_err(Error::unconfirmed)
}

async fn save_by_eventkit(
    backend: &mut Backend,
    before: Option<&Reminder>,
    after: &Reminder,
) -> Result<String> {
    let was = before.cloned().unwrap_or_default();
    let mut fields = change::difference(&was.fields(), &after.fields());
    let flag = fields.shift_remove("flagged");
    let components = |date: Option<_>| {
        json!(
            date.map(|date| match (after.is_restored, after.zone.as_deref()) {
                (true, None) =>
                    json!({"parts": to_components(date, None)["parts"], "floats": true}),
                (true, zone) => to_components(date, zone),
                (false, _) => to_components(date, after.foreign_zone()),
            })
        )
    };
    let has_new_zone = fields.shift_remove("zone").is_some();
    // The zone is a part of the due date, which has to be there before a rule is.
    if has_new_zone || fields.contains_key("due") || was.starts != after.starts {
        fields.shift_insert(0, "due".to_owned(), components(after.due));
    }
    if was.starts != after.starts {
        // The start comes first, as whichever date is set last decides whether there is a time.
        fields.shift_insert(0, "starts".to_owned(), components(after.starts));
    }
    if let Some(time) = after.completed_earlier(&was) {
        fields.insert("completed_at".to_owned(), json!(time.as_second()));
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
