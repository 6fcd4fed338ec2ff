//! Reads and writes events. Each function has the same meaning on both routes.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::apple_events::{self, PEOPLE};
use super::event::{Event, Scope};
use super::stored::Stored;
use crate::apps::eventkit::columns::{Stage, scan};
use crate::apps::eventkit::{Backend, Route, change};
use crate::apps::kit::Query;
use crate::error::{ErrorKind, Result};
use crate::macos::apple_events::Op;
use crate::task::blocking;
use crate::text::counted;

/// EventKit silently cuts a range at four years, so a longer one is fetched in pieces.
const MAX_FETCH: SignedDuration = SignedDuration::from_hours(1400 * 24);

/// The most by which a series' own time zone can move it.
const MAX_ZONE_GAP: SignedDuration = SignedDuration::from_hours(26);

pub const LIMITS: &str = "which events are declined or marked free is unknown.";
pub const UNCONFIRMED: &str = "an occurrence that is marked `unconfirmed` was worked out from its \
                           series' rule, and may have been deleted or moved.";

#[derive(Default)]
pub struct Found {
    /// The events, sorted by start. They have no alarms, and may lack their notes and attendees.
    pub events: Vec<Event>,
    /// A sentence for each reason why events may be missing.
    pub omissions: Vec<String>,
}

impl Found {
    /// Returns each reason why these events may be too few or too many.
    pub fn doubts(&self, backend: &Backend) -> Vec<String> {
        let has_guess = self.events.iter().any(|own| own.unconfirmed);
        let guess = backend.route_note(UNCONFIRMED).filter(|_| has_guess);
        self.omissions.iter().cloned().chain(guess).collect()
    }
}

/// Returns a stage that keeps the events that match `query`, or `None` for an empty query.
pub fn with_words(query: &Query) -> Option<Stage<Event>> {
    let (query, has_words) = (query.clone(), !query.is_empty());
    let matches = move |own: &Event| own.matches(&query);
    let terms = [&["summary", "location", "description"][..], &PEOPLE].concat();
    has_words.then(|| Stage::new(&terms, matches))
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
    let mut found = match backend.route() {
        Route::AppleEvents => by_apple_events(backend, calendars, range, filter).await?,
        Route::EventKit => by_eventkit(backend, calendars, range, filter).await?,
    };
    found.events.sort_by(Event::in_order);
    Ok(found)
}

async fn by_apple_events(
    backend: &mut Backend,
    calendars: &[String],
    range: &Range<Timestamp>,
    filter: Option<Stage<Event>>,
) -> Result<Found> {
    let (stored, mut omissions) = (Stored::read(backend).await, Vec::new());
    // A series' zone is not known until its id is read.
    let (start, mut wide) = (range.start, range.clone());
    if !stored.is_empty() {
        wide.start = start.checked_sub(MAX_ZONE_GAP).unwrap_or(start);
        wide.end = range.end.checked_add(MAX_ZONE_GAP).unwrap_or(range.end);
    }
    let span = range.clone();
    let may_reach = move |own: &Event| own.repeats() || own.end >= start;
    let occurs = move |own: &Event| {
        let range = if own.repeats() { &wide } else { &span };
        own.has_unreadable_rule || !own.occurrences(range).is_empty()
    };
    let mut stages = Vec::from_iter(filter.clone());
    stages.push(Stage::new(&["end date", "recurrence"], may_reach));
    stages.push(Stage::new(&["start date"], occurs));
    let read = match scan(backend, calendars, &stages).await {
        Err(error) if error.kind == ErrorKind::Failed && stages[0].reads(PEOPLE[0]) => {
            omissions
                .push("Calendar did not give the attendees, so they were not searched.".into());
            stages[0] = stages[0].clone().without(&PEOPLE);
            scan(backend, calendars, &stages).await?
        }
        read => read?,
    };
    let read = Vec::from_iter(
        read.into_iter()
            .map(|own| stored.complete(own.normalised())),
    );
    for event in &read {
        let is_absent = |edited: &Event| {
            edited.overlaps(range)
                && filter.iter().all(|stage| (stage.keeps)(edited))
                && read.iter().all(|own| own.id != edited.id)
        };
        let mut edited = stored
            .exceptions(&event.id)
            .iter()
            .flat_map(|it| &it.edited);
        let missing = match event.has_unreadable_rule {
            true => "The repeats of",
            false if edited.any(is_absent) => "The moved occurrences of",
            false => continue,
        };
        let event = event.headline(backend);
        omissions.push(format!(
            "{missing} {event} could not be worked out, and are missing."
        ));
    }
    let range = range.clone();
    let expand =
        move || Vec::from_iter(read.iter().flat_map(|own| stored.occurrences(own, &range)));
    let events = blocking(expand).await?;
    Ok(Found { events, omissions })
}

async fn by_eventkit(
    backend: &mut Backend,
    calendars: &[String],
    range: &Range<Timestamp>,
    filter: Option<Stage<Event>>,
) -> Result<Found> {
    let (mut found, mut start) = (Found::default(), range.start);
    let people = filter.as_ref().is_some_and(|stage| stage.reads(PEOPLE[0]));
    // An empty list of calendars is never sent, since EventKit would search all of them.
    while start < range.end && !calendars.is_empty() {
        let end = (start.checked_add(MAX_FETCH)).map_or(range.end, |end| end.min(range.end));
        let (from, to) = (start.as_second() - 1, end.as_second() + 1);
        let details = json!({"start": from, "end": to, "calendars": calendars, "people": people});
        let (range, calendars, filter) = (range.clone(), calendars.to_vec(), filter.clone());
        let keep = move |event: Event| {
            Some(event.normalised()).filter(|own| {
                // An event that crosses into this piece was already found in the previous piece.
                let is_new = own.start < end && (start == range.start || own.start >= start);
                is_new
                    && own.overlaps(&range)
                    && (calendars.contains(&own.calendar) || own.calendar.is_empty())
                    && filter.iter().all(|stage| (stage.keeps)(own))
            })
        };
        let piece = backend.fetch_many("events", details, keep).await?;
        found.events.extend(piece);
        start = end;
    }
    let strays = found.events.extract_if(.., |own| own.calendar.is_empty());
    // Such an event might be in a hidden calendar, of which not even the count may be told.
    if let count @ 1.. = strays.count()
        && !backend.hides_any()
    {
        let events = counted(count, "event");
        (found.omissions).push(format!(
            "This leaves out {events} that macOS places in no calendar."
        ));
    }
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
        let stored = Stored::read(backend).await;
        first.and_then(|first| {
            let first = stored.complete(first.normalised());
            let Some(start) = start else {
                return Some(first);
            };
            let second = start..start.checked_add(SignedDuration::from_secs(1)).ok()?;
            (stored.occurrences(&first, &second).into_iter()).find(|own| own.start == start)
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
    if after.zone.as_ref() != before.and_then(|own| own.zone.as_ref()) {
        // An event has a zone only once it is no longer all-day.
        let kind = fields.keys().position(|key| key == "all_day");
        fields.shift_insert(
            kind.map_or(0, |at| at + 1),
            "zone".to_owned(),
            json!(after.zone),
        );
    }
    if before.is_none() || fields.contains_key("all_day") || fields.contains_key("zone") {
        // Switching the zone, or to or from all-day, moves the times, even those that should stay.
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
