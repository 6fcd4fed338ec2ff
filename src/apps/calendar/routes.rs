//! Reading and writing events. Each function has the same meaning on both routes.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::event::Event;
use super::target::{Scope, Target};
use super::{scan, scripted};
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::ignored;
use crate::apps::eventkit::{Route, Store, Words};
use crate::error::{Error, Result};

/// EventKit silently cuts a range at four years.
const LONGEST_FETCH: SignedDuration = SignedDuration::from_hours(1400 * 24);

pub const LIMITS: &str = "repeats are worked out by this server in the Mac's time zone, so an occurrence that was cancelled or moved on its own may still show at its usual time. Which events are declined or marked free is unknown.";

pub struct Found {
    /// In order of their starts. They have no alarms, and may have no notes or attendees.
    pub events: Vec<Event>,
    pub notes: Vec<String>,
}

pub async fn between(
    store: &mut Store,
    calendars: &[String],
    range: &Range<Timestamp>,
    words: &Words,
) -> Result<Found> {
    let mut notes = Vec::from_iter(store.limits(LIMITS));
    let mut events = Vec::new();
    if store.route() == Route::AppleEvents {
        let stored = scan::matching(store, calendars, range, words).await?;
        let strange = stored
            .iter()
            .filter(|event| event.has_strange_rule)
            .map(|event| event.headline(store));
        notes.extend(strange.map(|event| {
            format!("The repeats of {event} could not be worked out, and are missing.")
        }));
        events.extend(stored.iter().flat_map(|event| event.occurrences(range)));
    } else if !calendars.is_empty() {
        // To EventKit, no calendars would mean all of them.
        let mut start = range.start;
        while start < range.end {
            let end = start
                .checked_add(LONGEST_FETCH)
                .map_or(range.end, |end| end.min(range.end));
            let details = json!({"start": start.as_second() - 1, "end": end.as_second() + 1, "calendars": calendars});
            let piece: Vec<Event> = store.fetch("events", details).await?;
            // One that crosses into this piece was already in the last.
            let is_new =
                |event: &Event| event.start < end && (start == range.start || event.start >= start);
            let piece = piece.into_iter().map(Event::normalised).filter(is_new);
            events.extend(piece.filter(|event| {
                event.overlaps(range)
                    && event.mentions(words)
                    && calendars.contains(&event.calendar)
            }));
            start = end;
        }
    }
    events.sort_by(Event::in_order);
    Ok(Found { events, notes })
}

/// To suggest when nothing matched. Apple events would take too long over it, and give none.
pub async fn titles(
    store: &mut Store,
    calendars: &[String],
    range: &Range<Timestamp>,
) -> Result<Vec<String>> {
    if store.route() == Route::AppleEvents {
        return Ok(Vec::new());
    }
    let found = between(store, calendars, range, &Words::new("")).await?;
    Ok(found.events.into_iter().map(|event| event.title).collect())
}

fn key(id: &str, start: Option<Timestamp>) -> Value {
    json!({"id": id, "start": start.map(Timestamp::as_second)})
}

/// Whole. Without `start`, a series gives its first occurrence.
pub async fn find(
    store: &mut Store,
    calendars: &[String],
    id: &str,
    start: Option<Timestamp>,
) -> Result<Option<Event>> {
    let found: Option<Event> = match store.route() {
        Route::EventKit => {
            store
                .fetch(
                    "event",
                    json!({"key": key(id, start), "calendars": calendars}),
                )
                .await?
        }
        Route::AppleEvents => scripted::find(store, calendars, id)
            .await?
            .and_then(|first| match start {
                None => Some(first),
                Some(start) => {
                    let second = start..start.checked_add(SignedDuration::from_secs(1)).ok()?;
                    first
                        .occurrences(&second)
                        .into_iter()
                        .find(|occurrence| occurrence.start == start)
                }
            }),
    };
    Ok(found.map(Event::normalised))
}

/// A whole series goes by its id alone, as its first occurrence may have been changed or deleted.
fn start_for(event: &Event, scope: Scope) -> Option<Timestamp> {
    (scope != Scope::Series).then_some(event.start)
}

pub async fn find_again(store: &mut Store, event: &Event, scope: Scope) -> Result<Option<Event>> {
    find(
        store,
        std::slice::from_ref(&event.calendar),
        &event.id,
        start_for(event, scope),
    )
    .await
}

/// A dialog can stand between a plan and its commit, and the user agreed to what it showed.
pub async fn require_unchanged(store: &mut Store, target: &Target) -> Result<()> {
    if find_again(store, &target.first, target.scope)
        .await?
        .as_ref()
        == Some(&target.first)
    {
        return Ok(());
    }
    Err(Error::failed(
        "The event changed in the meantime, so nothing was done. Look it up again.",
    ))
}

/// Creates or changes an event, and gives it as it was read back. Apple events change a whole
/// series whatever the `scope`.
pub async fn save(
    store: &mut Store,
    before: Option<&Event>,
    after: &Event,
    scope: Scope,
) -> Result<Event> {
    store.writable(&after.calendar)?;
    let was = before.cloned().unwrap_or_default().fields();
    let mut fields = change::difference(&was, &after.fields());
    if before.is_none() || fields.contains_key("all_day") {
        // A change of kind moves the times, even those that should stay.
        fields.extend(
            after
                .fields()
                .into_iter()
                .filter(|(key, _)| key == "start" || key == "end"),
        );
    }
    let id: String = match store.route() {
        Route::EventKit => {
            let key = before.map(|before| key(&before.id, start_for(before, scope)));
            store
                .commit(
                    "saveEvent",
                    json!({"key": key, "fields": fields, "future": scope != Scope::This}),
                )
                .await?
        }
        Route::AppleEvents => scripted::save(store, before, after, &fields).await?,
    };
    let saved = find_again(
        store,
        &Event {
            id: id.clone(),
            ..after.clone()
        },
        scope,
    )
    .await
    .map_err(Error::unconfirmed)?;
    let saved =
        saved.ok_or_else(|| ignored(&format!("the event {id} at that time, in that calendar")))?;
    change::verify(&was, &after.fields(), &saved.fields())?;
    Ok(saved)
}

pub async fn remove(store: &mut Store, event: &Event, scope: Scope) -> Result<()> {
    match store.route() {
        Route::EventKit => {
            store
                .commit::<()>(
                    "removeEvent",
                    json!({"key": key(&event.id, start_for(event, scope)), "future": scope != Scope::This}),
                )
                .await?
        }
        Route::AppleEvents => scripted::remove(store, event).await?,
    }
    find_again(store, event, scope)
        .await
        .map_err(Error::unconfirmed)?
        .map_or(Ok(()), |_| Err(ignored("deletion")))
}
