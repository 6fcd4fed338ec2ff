//! Finds the events that overlap an event that was just saved.

use super::event::{Event, EventSummary};
use super::routes;
use crate::apps::eventkit::{Backend, Route};
use crate::error::Result;
use crate::text::quoted;

const MAX_SHOWN: usize = 10;
/// The most events to check by Apple events. This many take about 8 s, and the caller only asked to
/// save.
const MAX_EVENTS_SCANNED: usize = 1000;

/// Returns the events that conflict with `saved`, and each reason why there may be more or fewer.
pub async fn find(
    backend: &mut Backend,
    saved: &Event,
) -> Result<(Vec<EventSummary>, Vec<String>)> {
    if !backend.allows_lookup() {
        let note = "Not checked for conflicts, as the user's settings restrict calendar.search.";
        return Ok((Vec::new(), vec![note.to_owned()]));
    }
    let (checked, skipped) = affordable(backend, &saved.calendar).await?;
    let mut found = routes::between(backend, &checked, &(saved.start..saved.end), None).await?;
    // Another occurrence of the saved event's own series is a conflict too.
    let is_conflict =
        |own: &Event| (&own.id, own.start) != (&saved.id, saved.start) && own.blocks_time(backend);
    found.events.retain(is_conflict);
    let mut notes = found.doubts(backend);
    if !found.events.is_empty() {
        notes.extend(backend.route_note(routes::LIMITS));
    }
    if found.events.len() > MAX_SHOWN {
        notes.push(format!("These are the first of {}.", found.events.len()));
    }
    let conflicts = found.events.iter().take(MAX_SHOWN);
    let conflicts = Vec::from_iter(conflicts.map(|own| own.brief(backend)));
    if !skipped.is_empty() {
        let labels = Vec::from_iter(skipped.iter().map(|id| quoted(backend.label(id))));
        notes.push(format!(
            "Not checked for conflicts, as that is slow without the Calendars permission \
             (EventKit): {}. calendar.search can check them.",
            labels.join(", ")
        ));
    }
    Ok((conflicts, notes))
}

/// Splits the calendars into those to check and those to skip. The event's `own` calendar is
/// considered first, and then the others from the smallest up.
async fn affordable(backend: &mut Backend, own: &str) -> Result<(Vec<String>, Vec<String>)> {
    if backend.route() == Route::EventKit {
        return Ok((backend.container_ids(), Vec::new()));
    }
    let mut sizes = Vec::new();
    for id in backend.container_ids() {
        let events = backend.container(&id)?.path.to("events");
        sizes.push((id != own, backend.session().await?.count(events).await?, id));
    }
    sizes.sort();
    let (mut left, mut checked, mut skipped) = (MAX_EVENTS_SCANNED, Vec::new(), Vec::new());
    for (_, size, id) in sizes {
        if size <= left {
            left -= size;
            checked.push(id);
        } else {
            skipped.push(id);
        }
    }
    Ok((checked, skipped))
}
