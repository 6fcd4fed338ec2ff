//! What else takes up an event's time.

use super::event::Event;
use super::routes;
use super::routes::Found;
use crate::apps::eventkit::{Route, Store, Words};
use crate::error::Result;
use crate::text::quoted;

const SHOWN: usize = 10;
/// Apple events take about 8 s to look through this many, and the caller only asked to save.
const MAX_EVENTS_SCANNED: usize = 1000;

pub async fn of(store: &mut Store, saved: &Event) -> Result<Found> {
    if !store.may_search() {
        let note = "Not checked for conflicts, as the user's settings restrict calendar.search.";
        return Ok(Found {
            events: Vec::new(),
            notes: vec![note.to_owned()],
        });
    }
    let (checked, skipped) = affordable(store, &saved.calendar).await?;
    let range = saved.start..saved.end;
    let mut found = routes::between(store, &checked, &range, &Words::new("")).await?;
    // Another occurrence of its own series is a conflict too.
    found.events.retain(|event| {
        (&event.id, event.start) != (&saved.id, saved.start) && event.blocks_time(store)
    });
    found.events.truncate(SHOWN);
    if found.events.is_empty() {
        found.notes.clear();
    }
    if !skipped.is_empty() {
        let labels: Vec<_> = skipped.iter().map(|id| quoted(store.label(id))).collect();
        found.notes.push(format!(
            "Not checked for conflicts, as that is slow without the Calendars permission (EventKit): {}. calendar.search can check them.",
            labels.join(", ")
        ));
    }
    Ok(found)
}

/// The calendars to check, and the rest. The event's `own` comes first, and then the smallest.
async fn affordable(store: &mut Store, own: &str) -> Result<(Vec<String>, Vec<String>)> {
    if store.route() == Route::EventKit {
        return Ok((store.ids(), Vec::new()));
    }
    let mut sizes = Vec::new();
    for id in store.ids() {
        let events = store.container(&id)?.path.to("events");
        sizes.push((id != own, store.app().await?.count(events).await?, id));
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
