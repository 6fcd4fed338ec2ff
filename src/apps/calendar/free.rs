//! `calendar.free`: the gaps between events, within working hours.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::{Date, Weekday};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::Event;
use super::range::{self, Heading};
use super::{APP, routes};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::moment::{self, Moment, local};
use crate::apps::kit::{Listed, Listing, Paging};
use crate::error::{Error, Result};
use crate::policy::Effect::Read;
use crate::text::dates::{Hours, Outlook};
use crate::text::{choices, given, quoted, shorten};

const DEFAULT_LIMIT: usize = 30;
const DEFAULT_MINUTES: u32 = 30;
const MAX_ALL_DAY_SHOWN: usize = 10;
const HIDDEN: &str = "Any calendar that the user's settings hide is not counted.";

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Find free time in the calendar, within working hours.";
    Action::new("calendar.free", Read, description, service, plan).keywords(
        "available availability busy gap slot opening spare squeeze fit hour meeting when",
    )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Like tomorrow or next week. Alone, just that day or period. By default, the next 7 days.
    start: String,
    /// A day is included.
    end: String,
    /// The shortest gap. Default 30.
    #[schemars(range(min = 1))]
    minutes: Option<u32>,
    /// Default 9:00-17:00.
    hours: String,
    /// Include Saturdays and Sundays. By default, only if there is no other day.
    weekends: Option<bool>,
    calendars: Vec<String>,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
pub struct Free {
    #[serde(flatten)]
    heading: Heading,
    /// The part of each day that was looked at.
    hours: String,
    /// Whether Saturdays and Sundays were.
    weekends: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    all_day_not_counted: Vec<String>,
    #[serde(flatten)]
    listing: Listing<Slot>,
}

#[derive(Serialize, JsonSchema)]
struct Slot {
    weekday: String,
    start: String,
    end: String,
    minutes: i64,
}

impl Listed for Slot {
    const KEY: &'static str = "free";
    const MAY_BE_INCOMPLETE: bool = true;
    const IS_READ_WHOLE: bool = true;
}

async fn plan(service: Arc<Service>, input: Input, context: Context) -> Result<Planned<Free>> {
    let range = range::parse(&input.start, &input.end, false, Outlook::Ahead)?;
    if range.end <= Timestamp::now() {
        let (end, now) = (Moment::At(range.end), moment::now_described());
        return Err(Error::bad_input(format!(
            "That range ended at {end}, and it is now {now}. Free time is only in the future."
        )));
    }
    let hours = Hours::parse(given(&input.hours).unwrap_or("9:00-17:00"))?;
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let plan = APP.read_plan("Find free time in the calendar");
    Ok(plan.commit(async move {
        let mut backend = service.open(&context).await?;
        let calendars = backend.select(&input.calendars)?;
        let mut found = routes::between(&mut backend, &calendars, &range, None).await?;
        let weekends = (input.weekends).unwrap_or_else(|| days(&range).all(is_weekend));
        let mut windows = windows(&range, &hours, weekends)?;
        windows.retain(|window| !window.is_empty());
        let is_in_hours = |own: &Event| {
            let next = windows.partition_point(|window| window.end <= own.start);
            windows.get(next).is_some_and(|window| own.overlaps(window))
        };
        found.events.retain(|own| own.all_day || is_in_hours(own));
        let mut doubts = found.omissions.clone();
        let guesses = found
            .events
            .iter()
            .filter(|own| own.unconfirmed && !own.all_day);
        let mut titles = Vec::from_iter(guesses.map(|own| quoted(&own.title)));
        titles.sort();
        titles.dedup();
        doubts.extend((!titles.is_empty()).then(|| {
            let titles = choices(titles.iter());
            format!("These are unconfirmed, and may have been deleted or moved: {titles}.")
        }));
        // Any event might be one that the user declined, and any all-day one might be marked busy.
        let is_in_doubt = |own: &Event| is_in_hours(own) && backend.writable(&own.calendar).is_ok();
        let has_events = found.events.iter().any(is_in_doubt);
        doubts.extend(backend.route_note(routes::LIMITS).filter(|_| has_events));
        let events = found.events.iter();
        let (busy, others): (Vec<_>, Vec<_>) = events.partition(|own| own.blocks_time(&backend));
        let mut busy = Vec::from_iter(busy.iter().map(|own| own.start..own.end));
        busy.retain(|time| !time.is_empty());
        let minutes = |slot: &Range<Timestamp>| slot.start.duration_until(slot.end).as_mins();
        let shortest = i64::from(input.minutes.unwrap_or(DEFAULT_MINUTES));
        let gaps = windows
            .iter()
            .flat_map(|window| gaps(window.clone(), &busy));
        let slots = Vec::from_iter(gaps.filter(|slot| minutes(slot) >= shortest));

        let all_day = others.into_iter().filter(|own| own.all_day);
        let all_day = Vec::from_iter(all_day.take(MAX_ALL_DAY_SHOWN).map(describe_all_day));
        let heading = range::heading(&range);
        let render = |slot: &Range<Timestamp>| Slot {
            weekday: Moment::At(slot.start).weekday(),
            start: Moment::At(slot.start).to_string(),
            end: Moment::At(slot.end).to_string(),
            minutes: minutes(slot),
        };
        // A gap is identified by its end, since the start of the current gap moves with the clock.
        let listing = (page.beside(&(&heading, &all_day))).list(&slots, |it| it.end, render)?;
        let free = Free {
            heading,
            hours: hours.to_string(),
            weekends,
            all_day_not_counted: all_day,
            listing: listing.partial(doubts),
        };
        Ok(Output::new(free).with_notes(backend.hides_any().then_some(HIDDEN)))
    }))
}

fn describe_all_day(event: &Event) -> String {
    let title = shorten(&event.title, 80);
    match (event.first_day(), event.last_day()) {
        (first, last) if first == last => format!("{first}: {title}"),
        (first, last) => format!("{first} to {last}: {title}"),
    }
}

fn is_weekend(day: Date) -> bool {
    matches!(day.weekday(), Weekday::Saturday | Weekday::Sunday)
}

fn days(range: &Range<Timestamp>) -> impl Iterator<Item = Date> {
    local(range.start)
        .date()
        .series(1.day())
        .take_while(move |day| moment::start_of(*day) < range.end)
}

/// Each day's working hours, as far as they are in the range and still to come.
fn windows(
    range: &Range<Timestamp>,
    hours: &Hours,
    weekends: bool,
) -> Result<Vec<Range<Timestamp>>> {
    let next_minute =
        Timestamp::from_second((Timestamp::now().as_second() / 60 + 1) * 60).unwrap_or_default();
    // In another zone, the hours of the day before or after the range may reach into it.
    let [first, last] = [range.start, range.end].map(|time| local(time).date());
    let days = first.saturating_sub(1.day()).series(1.day());
    let days = days.take_while(|day| *day <= last.saturating_add(1.day()));
    let window = |day: Date| {
        let whole = hours.on(day, &TimeZone::system())?;
        Ok(whole.start.max(range.start).max(next_minute)..whole.end.min(range.end))
    };
    let days = days.filter(|day| weekends || !is_weekend(*day));
    days.map(window).collect()
}

/// Returns the parts of `window` that are not `busy`. `busy` must be sorted by start.
fn gaps(window: Range<Timestamp>, busy: &[Range<Timestamp>]) -> Vec<Range<Timestamp>> {
    let (mut gaps, mut from) = (Vec::new(), window.start);
    let overlaps = |time: &&Range<_>| time.end > window.start && time.start < window.end;
    for time in busy.iter().filter(overlaps) {
        gaps.push(from..time.start);
        from = from.max(time.end);
    }
    gaps.push(from..window.end);
    gaps
}
