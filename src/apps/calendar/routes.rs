//! Reads and writes events. Each function has the same meaning on both routes.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::apple_events;
use super::event::{Event, Scope};
use crate::apps::eventkit::columns::{Stage, scan};
use crate::apps::eventkit::{Backend, Route, change};
use crate::apps::kit::Query;
use crate::error::Result;
use crate::macos::apple_events::Op;
use crate::task::blocking;

/// EventKit silently cuts a range at four years, so a longer one is fetched in pieces.
const MAX_FETCH: SignedDuration = SignedDuration::from_hours(1400 * 24);

pub const LIMITS: &str = "repeats are worked out by this server in the Mac's time zone, so an \
                          occurrence that was cancelled or moved on its own may still show at its \
                          usual time. Which events are declined or marked free is unknown.";

#[derive(Default)]
pub struct Found {
    /// The events, sorted by start. They have no alarms, and may lack their notes and attendees.
    pub events: Vec<Event>,
    /// A sentence for each series whose occurrences are missing.
    pub omissions: Vec<String>,
}

/// Returns a stage that keeps the events whose title, location or notes match `query`, or `None`
/// for an empty query.
pub fn with_words(query: &Query) -> Option<Stage<Event>> {
    let (query, has_words) = (query.clone(), !query.is_empty());
    let matches = move |own: &Event| query.matches(&[&own.title, &own.location, &own.notes]);
    has_words.then(|| Stage::new(&["summary", "location", "description"], matches))
}

/// Returns a stage that keeps the events whose titles hold `title`, which costs Apple events just
/// one column.
pub fn with_title(title: &str) -> Option<Stage<Event>> {
    let phrase = Query::phrase(title);
    let matches = move |own: &Event| phrase.matches(&[&own.title]);
    (!title.is_empty()).then(|| Stage::new(&["summary"], matches))
}

/// Returns the occurrences in `calendars` that overlap `range` and pass `filter`.
pub async fn between(
    backend: &mut Backend,
    calendars: &[String],
    range: &Range<Timestamp>,
    filter: Option<Stage<Event>>,
) -> Result<Found> {
    let mut found = Found::default();
    if backend.route() == Route::AppleEvents {
        let (start, span) = (range.start, range.clone());
        let may_reach = move |own: &Event| own.repeats() || own.end >= start;
        let occurs =
            move |own: &Event| own.has_unreadable_rule || !own.occurrences(&span).is_empty();
        let mut stages = Vec::from_iter(filter);
        stages.push(Stage::new(&["end date", "recurrence"], may_reach));
        stages.push(Stage::new(&["start date"], occurs));
        let stored = scan(backend, calendars, &stages).await?.into_iter();
        let (stored, range) = (Vec::from_iter(stored.map(Event::normalised)), range.clone());
        for event in stored.iter().filter(|own| own.has_unreadable_rule) {
            let event = event.headline(backend);
            let omission =
                format!("The repeats of {event} could not be worked out, and are missing.");
            found.omissions.push(omission);
        }
        let expand = move || Vec::from_iter(stored.iter().flat_map(|own| own.occurrences(&range)));
        found.events = blocking(expand).await?;
    } else if !calendars.is_empty() {
        // An empty list of calendars is never sent, since EventKit would search all of them.
        let mut start = range.start;
        while start < range.end {
            let end = (start.checked_add(MAX_FETCH)).map_or(range.end, |end| end.min(range.end));
            let (from, to) = (start.as_second() - 1, end.as_second() + 1);
            let details = json!({"start": from, "end": to, "calendars": calendars});
            let (range, calendars, filter) = (range.clone(), calendars.to_vec(), filter.clone());
            let keep = move |event: Event| {
                Some(event.normalised()).filter(|own| {
                    // An event that crosses into this piece was already found in the previous
                    // piece.
                    let is_new = own.start < end && (start == range.start || own.start >= start);
                    is_new
                        && own.overlaps(&range)
                        && calendars.contains(&own.calendar)
                        && filter.iter().all(|stage| (stage.keeps)(own))
                })
            };
            let piece = backend.fetch_many("events", details, keep).await?;
            found.events.extend(piece);
            start = end;
        }
    }
    found.events.sort_by(Event::in_order);
    Ok(found)
}

/// Returns the key that tells `eventkit.js` which occurrence is meant.
fn key(id: &str, start: Option<Timestamp>) -> Value {
    json!({"id": id, "start": start.map(Timestamp::as_second)})
}

/// Reads one event whole. Without `start`, a series gives its first occurrence.
pub async fn find(
    backend: &mut Backend,
    calendars: &[String],
    id: &str,
    start: Option<Timestamp>,
) -> Result<Option<Event>> {
    let found: Option<Event> = if backend.route() == Route::EventKit {
        let details = json!({"key": key(id, start), "calendars": calendars});
        backend.fetch("event", details).await?
    } else {
        let first = apple_events::find(backend, calendars, id).await?;
        first.and_then(|first| {
            let Some(start) = start else {
                return Some(first);
            };
            let second = start..start.checked_add(SignedDuration::from_secs(1)).ok()?;
            (first.occurrences(&second).into_iter()).find(|own| own.start == start)
        })
    };
    Ok(found.map(Event::normalised))
}

/// Returns the start that identifies an occurrence. A whole series goes by its id alone, as its
/// first occurrence may have been changed or deleted.
fn start_for(event: &Event, scope: Scope) -> Option<Timestamp> {
    (scope != Scope::Series).then_some(event.start)
}

pub async fn find_again(
    backend: &mut Backend,
    event: &Event,
    scope: Scope,
) -> Result<Option<Event>> {
    let calendars = std::slice::from_ref(&event.calendar);
    find(backend, calendars, &event.id, start_for(event, scope)).await
}

/// Writes what differs in `after`, creating the event if there is no `before`, and returns the
/// event's id. Apple events change a whole series whatever the `scope`.
pub async fn save(
    backend: &mut Backend,
    before: Option<&Event>,
    after: &Event,
    scope: Scope,
) -> Result<String> {
    backend.writable(&after.calendar)?;
    let wanted = after.fields();
    let mut fields = change::difference(&before.cloned().unwrap_or_default().fields(), &wanted);
    if before.is_none() || fields.contains_key("all_day") {
        // Switching to or from all-day moves the times, even those that should stay.
        fields.extend(["start", "end"].map(|key| (key.to_owned(), wanted[key].clone())));
    }
    if backend.route() == Route::AppleEvents {
        return apple_events::save(backend, before, after, &fields).await;
    }
    let key = before.map(|before| key(&before.id, start_for(before, scope)));
    let details = json!({"key": key, "fields": fields, "future": scope != Scope::This});
    backend.execute("saveEvent", details).await
}

pub async fn remove(backend: &mut Backend, event: &Event, scope: Scope) -> Result<()> {
    if backend.route() == Route::AppleEvents {
        let delete = Op::delete(apple_events::path_of(backend, event).await?);
        return backend.session().await?.one(delete).await.map(drop);
    }
    let key = key(&event.id, start_for(event, scope));
    let details = json!({"key": key, "future": scope != Scope::This});
    backend.execute("removeEvent", details).await
}
