//! `calendar.search`, which finds events by their words and dates.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::{Event, EventSummary};
use super::range::{self, Heading};
use super::{APP, routes};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::{Route, Service};
use crate::apps::kit::{Listing, Paging, Query, nearest_titles};
use crate::error::Result;
use crate::policy::Effect::Read;
use crate::task::blocking;
use crate::text::dates::Outlook;
use crate::text::given;

const DEFAULT_LIMIT: usize = 50;
/// How many coming occurrences of one series a search without dates shows.
const MAX_COMING: usize = 3;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Find calendar events by text or dates, like today or tomorrow. By default, \
                       the next 7 days. Gaps are in calendar.free.";
    Action::new("calendar.search", Read, description, service, plan)
        .tool("calendar_search")
        .keywords(
            "agenda schedule meetings appointments today tomorrow week weekend upcoming next \
             planned plans happening when birthdays",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// In the title, location, notes or attendees. Without dates, looks a month back and a year ahead.
    query: Query,
    /// Like 2027-03-05, today, friday 15:00 or next week. Alone, just that day or period.
    start: String,
    /// A day is included.
    end: String,
    calendars: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Events {
    #[serde(flatten)]
    heading: Heading,
    #[serde(flatten)]
    listing: Listing<EventSummary>,
}

async fn plan(service: Arc<Service>, input: Input, context: Context) -> Result<Planned<Events>> {
    let has_words = !input.query.is_empty();
    // With no start, the range runs from about today to its end.
    let outlook = given(&input.start).map_or(Outlook::Ahead, |_| Outlook::Nearest);
    let range = range::parse(&input.start, &input.end, has_words, outlook)?;
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("Search the calendar").commit(async move {
        let mut backend = service.open(&context).await?;
        let calendars = backend.select(&input.calendars)?;
        let words = routes::with_words(&input.query);
        let mut found = routes::between(&mut backend, &calendars, &range, words).await?;
        let mut others = routes::Found::default();
        // Apple events would take too long over a second search just for suggestions.
        if found.events.is_empty() && has_words && backend.route() == Route::EventKit {
            others = routes::between(&mut backend, &calendars, &range, None).await?;
        }
        blocking(move || {
            if has_words && given(&input.start).or(given(&input.end)).is_none() {
                let omission = keep_nearest_occurrences(&mut found.events, &context);
                found.omissions.extend(omission);
            }
            let heading = range::heading(&range);
            let listing = (page.beside(&heading))
                .list(&found.events, Event::public_id, |own| own.brief(&backend))?
                .partial(found.doubts(&backend));
            let titles = others.events.iter().map(|own| &*own.title);
            Ok(Output::new(Events { heading, listing })
                .with_notes(backend.route_note(routes::LIMITS))
                .with_notes(nearest_titles(&input.query, titles)))
        })
        .await?
    }))
}

/// Drops most occurrences of each series, which would bury the other matches, and says how many.
/// `events` are in order of their starts.
fn keep_nearest_occurrences(events: &mut Vec<Event>, context: &Context) -> Option<String> {
    let (now, total) = (Timestamp::now(), events.len());
    let (past, coming): (Vec<_>, Vec<_>) = events.drain(..).partition(|event| event.end < now);
    *events = first_of_each_series(past.into_iter().rev(), context.max_items(1));
    events.extend(first_of_each_series(coming, context.max_items(MAX_COMING)));
    events.sort_by(Event::in_order);
    let left_out = total - events.len();
    (left_out > 0).then(|| {
        format!(
            "A series shows only its most recent time and its next {MAX_COMING}, which leaves out \
             {left_out}. Give `start` and `end` to see them all."
        )
    })
}

/// Keeps `max` occurrences of each series, and every occurrence that was changed on its own.
fn first_of_each_series(events: impl IntoIterator<Item = Event>, max: usize) -> Vec<Event> {
    let mut seen = HashMap::new();
    let is_kept = |event: &Event| {
        if event.detached || !event.repeats() {
            return true;
        }
        let series = (event.calendar.clone(), event.id.clone());
        *seen.entry(series).and_modify(|n| *n += 1).or_insert(1) <= max
    };
    events.into_iter().filter(is_kept).collect()
}
