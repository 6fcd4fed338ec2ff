//! `calendar.free`: the gaps between events, within working hours.

use std::ops::Range;
use std::sync::Arc;

use jiff::civil::{Date, Time, Weekday};
use jiff::{Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{routes, search, target};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::{Moment, instant, local};
use crate::apps::eventkit::{Schedule, Words, given};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::dates;
use crate::text::{quoted, shorten};

const DEFAULT_LIMIT: usize = 30;
const DEFAULT_MINUTES: u32 = 30;
const ALL_DAY_SHOWN: usize = 10;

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
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Free {
    #[serde(flatten)]
    heading: search::Heading,
    /// The part of each day that was looked at.
    hours: String,
    /// Whether Saturdays and Sundays were.
    weekends: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    all_day_not_counted: Vec<String>,
    total: usize,
    free: Vec<Slot>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Slot {
    weekday: String,
    start: String,
    end: String,
    minutes: i64,
}

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    let range = search::range(&input.start, &input.end, false)?;
    let hours = hours(given(&input.hours).unwrap_or("9:00-17:00"))?;
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(DEFAULT_LIMIT),
        &context,
    )?;
    let plan = Planned::legacy(Effect::Read, "Find free time in the calendar", async move {
        let mut store = schedule.open(&context).await?;
        let calendars = store.select(&input.calendars)?;
        let found = routes::between(&mut store, &calendars, &range, &Words::new("")).await?;
        let (busy, others): (Vec<_>, Vec<_>) = found
            .events
            .iter()
            .partition(|event| event.blocks_time(&store));
        let busy: Vec<_> = busy
            .iter()
            .map(|event| event.start..event.end)
            .filter(|time| !time.is_empty())
            .collect();
        let minutes = |slot: &Range<Timestamp>| slot.start.duration_until(slot.end).as_mins();
        let shortest = i64::from(input.minutes.unwrap_or(DEFAULT_MINUTES));
        let weekends = input
            .weekends
            .unwrap_or_else(|| days(&range).all(is_weekend));
        let gaps = windows(&range, hours, weekends)
            .into_iter()
            .flat_map(|window| gaps(window, &busy));
        let slots: Vec<_> = gaps.filter(|slot| minutes(slot) >= shortest).collect();

        let all_day = others
            .iter()
            .filter(|event| event.all_day)
            .take(ALL_DAY_SHOWN);
        let all_day: Vec<_> = all_day
            .map(|event| {
                let (first, last, title) = (
                    event.first_day(),
                    event.last_day(),
                    shorten(&event.title, 80),
                );
                if first == last {
                    format!("{first}: {title}")
                } else {
                    format!("{first} to {last}: {title}")
                }
            })
            .collect();
        let mut result = Free {
            heading: search::heading(&range),
            hours: worded(hours),
            weekends,
            all_day_not_counted: all_day,
            total: slots.len(),
            free: Vec::new(),
            next_cursor: None,
        };
        (result.free, result.next_cursor) = page.beside(&result).take(slots.iter(), |slot| Slot {
            weekday: Moment::At(slot.start).weekday(),
            start: Moment::At(slot.start).to_string(),
            end: Moment::At(slot.end).to_string(),
            minutes: minutes(slot),
        });
        let hidden = store
            .hides_any()
            .then(|| "Any calendar that the user's settings hide is not counted.".to_owned());
        let output = Output::of(&result)
            .with_notes(found.notes)
            .with_notes(hidden);
        Ok(if result.all_day_not_counted.is_empty() {
            output
        } else {
            output.written_by_others()
        })
    });
    Ok(target::reaching(plan, Vec::new()))
}

fn hours(text: &str) -> Result<(Time, Time)> {
    let time = |text: &str| match text.trim() {
        "24" | "24:00" => Some(Time::midnight()),
        text => dates::time_of_day(text).or_else(|| dates::time_of_day(&format!("{text}:00"))),
    };
    let hours = text
        .split_once(['-', '–'])
        .and_then(|(from, to)| time(from).zip(time(to)));
    let hours = hours.filter(|(from, to)| from < to || *to == Time::midnight());
    hours.ok_or_else(|| {
        Error::bad_input(format!(
            "`hours` must be like 9:00-17:30 and within one day, not {}.",
            quoted(text)
        ))
    })
}

/// As [`hours`] takes them.
fn worded((from, to): (Time, Time)) -> String {
    let last_hour = if to == Time::midnight() {
        24
    } else {
        to.hour()
    };
    format!("{}-{last_hour}:{:02}", from.strftime("%-H:%M"), to.minute())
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
    (from, to): (Time, Time),
    weekends: bool,
) -> Vec<Range<Timestamp>> {
    let next_minute =
        Timestamp::from_second((Timestamp::now().as_second() / 60 + 1) * 60).unwrap_or_default();
    let window = |day: Date| {
        let end = if to == Time::midnight() {
            moment::start_of_next(day)
        } else {
            instant(day.to_datetime(to))
        };
        instant(day.to_datetime(from))
            .max(range.start)
            .max(next_minute)..end.min(range.end)
    };
    days(range)
        .filter(|day| weekends || !is_weekend(*day))
        .map(window)
        .collect()
}

/// `busy` is in order of its starts.
fn gaps(window: Range<Timestamp>, busy: &[Range<Timestamp>]) -> Vec<Range<Timestamp>> {
    let (mut gaps, mut from) = (Vec::new(), window.start);
    for time in busy
        .iter()
        .filter(|time| time.end > window.start && time.start < window.end)
    {
        gaps.push(from..time.start);
        from = from.max(time.end);
    }
    gaps.push(from..window.end);
    gaps
}
