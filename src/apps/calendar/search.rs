//! `calendar.search` and `calendar.get`.

use std::ops::Range;
use std::sync::Arc;

use jiff::{SignedDuration, Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shown::Brief;
use super::{routes, target, thinning};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::{Moment, instant, local, start_of};
use crate::apps::eventkit::{Schedule, Words, dated, given, nearest_titles};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::policy::Effect;

const DEFAULT_LIMIT: usize = 50;
const LONGEST_RANGE: SignedDuration = SignedDuration::from_hours(30 * 366 * 24);

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Search {
    /// Words in the title, location or notes. Without dates, looks a month back and a year ahead.
    query: String,
    /// Like 2027-03-05, today, friday 15:00 or next week. Alone, just that day or period.
    start: String,
    /// A day is included.
    end: String,
    calendars: Vec<String>,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Get {
    /// Or its title.
    id: String,
}

/// The start of a result, which says how the dates were understood.
#[derive(Serialize, JsonSchema)]
pub struct Heading {
    now: String,
    start: String,
    end: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Events {
    #[serde(flatten)]
    heading: Heading,
    total: usize,
    events: Vec<Brief>,
    next_cursor: Option<String>,
}

pub fn range(start: &str, end: &str, has_query: bool) -> Result<Range<Timestamp>> {
    let today = moment::today();
    let (earliest, reach) = if has_query {
        (today.saturating_sub(1.month()), 13.months())
    } else {
        (today, 7.days())
    };
    let from = |start| start..instant(local(start).saturating_add(reach));
    let range = moment::ordered(match moment::periods(start, end)? {
        [None, None] => from(start_of(earliest)),
        [Some(start), None] if start.is_empty() => from(start.start),
        [Some(start), None] => start,
        [None, Some(end)] => start_of(earliest)..end.end,
        [Some(start), Some(end)] => start.start..end.end,
    })?;
    if range.start.duration_until(range.end) > LONGEST_RANGE {
        return Err(Error::bad_input("Search at most 30 years at a time."));
    }
    // A single moment asks what is going on then.
    let least = range
        .start
        .checked_add(SignedDuration::from_secs(1))
        .unwrap_or(range.end);
    Ok(range.start..range.end.max(least))
}

pub fn heading(range: &Range<Timestamp>) -> Heading {
    Heading {
        now: moment::now_described(),
        start: Moment::At(range.start).to_string(),
        end: Moment::At(range.end).to_string(),
    }
}

pub async fn search(schedule: Arc<Schedule>, input: Search, context: Context) -> Result<Planned> {
    let words = Words::new(&input.query);
    let range = range(&input.start, &input.end, !words.is_empty())?;
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(DEFAULT_LIMIT),
        &context,
    )?;
    let plan = Planned::legacy(Effect::Read, "Search the calendar", async move {
        let mut store = schedule.open(&context).await?;
        let calendars = store.select(&input.calendars)?;
        let mut found = routes::between(&mut store, &calendars, &range, &words).await?;
        if found.events.is_empty() && !words.is_empty() {
            let titles = routes::titles(&mut store, &calendars, &range).await?;
            found.notes.extend(nearest_titles(&input.query, titles));
        }
        if !words.is_empty() && given(&input.start).or(given(&input.end)).is_none() {
            let note = thinning::keep_nearest(&mut found.events, &context);
            found.notes.extend(note);
        }
        let (heading, total) = (heading(&range), found.events.len());
        let (events, next_cursor) = page
            .beside(&heading)
            .take(found.events.iter(), |event| event.brief(&store));
        let result = Events {
            heading,
            total,
            events,
            next_cursor,
        };
        Ok(Output::of(&result)
            .with_notes(found.notes)
            .written_by_others())
    });
    Ok(target::reaching(plan, Vec::new()))
}

pub async fn get(schedule: Arc<Schedule>, input: Get, context: Context) -> Result<Planned> {
    let plan = Planned::legacy(Effect::Read, "Read a calendar event", async move {
        let mut store = schedule.open(&context).await?;
        let (event, _) = target::lookup(&mut store, &input.id).await?;
        let limits = store.limits(routes::LIMITS).filter(|_| event.repeats());
        Ok(dated(event.whole(&store))
            .with_notes(limits)
            .written_by_others())
    });
    Ok(target::reaching(plan, Vec::new()))
}
