//! Dates and times as people write them, in the user's time zone.

mod everyday;
mod terms;

use jiff::civil::{Date, DateTime, Time};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

pub use self::everyday::{is_part_of_any_day, month_day_from, shift, usual_time};
use self::terms::{clock, span, weekday, words};
use crate::error::{Error, Result};
use crate::text::quoted;

/// The time from `start` up to `end`. They are equal for a moment such as `2 hours ago`.
#[derive(Debug, PartialEq)]
pub struct Period {
    pub start: ZonedDateTime,
    pub end: ZonedDateTime,
}

/// Which way a bare weekday or length of time points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Past,
    Future,
}

/// A search's `since` and `until`. Either may be blank, and a day counts whole.
pub struct PastRange {
    since: Option<jiff::Timestamp>,
    until: Option<jiff::Timestamp>,
}

impl PastRange {
    pub fn parse(since: &str, until: &str, now: &ZonedDateTime) -> Result<Self> {
        let period = |text: &str| {
            (!text.trim().is_empty())
                .then(|| parse_everyday(text, now, Direction::Past))
                .transpose()
        };
        let since = period(since)?.map(|period| period.start);
        // An `until` with no year is the first such date after `since`. With no `since`, it may be
        // up to a month ahead.
        let earliest = since
            .as_ref()
            .map_or(now.date().saturating_sub(11.months()), ZonedDateTime::date);
        let until = if is_midnight(until) { "today" } else { until };
        let dated = month_day_from(until, earliest).map(|(_, text)| text);
        let since = since.map(|start| start.timestamp());
        let until = period(dated.as_deref().unwrap_or(until))?.map(|period| period.end.timestamp());
        if since
            .zip(until)
            .is_some_and(|(since, until)| since >= until)
        {
            return Err(Error::bad_input(
                "`since` is after `until`, or the same moment.",
            ));
        }
        Ok(Self { since, until })
    }

    pub fn bounds(&self) -> (Option<jiff::Timestamp>, Option<jiff::Timestamp>) {
        (self.since, self.until)
    }

    pub fn is_bounded(&self) -> bool {
        self.since.or(self.until).is_some()
    }

    /// Whether `time` is in the range. An item with no date is in it only if it has no bounds.
    pub fn contains(&self, time: Option<jiff::Timestamp>) -> bool {
        time.map_or(!self.is_bounded(), |at| {
            self.since.is_none_or(|since| at >= since) && self.until.is_none_or(|until| at < until)
        })
    }
}

/// Formats a time as ISO 8601 with the local offset, to the second.
pub fn local_iso(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// Formats a time with its weekday, for results about dates, as a model does not know the day.
pub fn describe_now(now: &ZonedDateTime) -> String {
    format!("{} {}", now.strftime("%A"), local_iso(now))
}

pub fn parse(text: &str, now: &ZonedDateTime, facing: Direction) -> Result<Period> {
    let reader = Reader { now, facing };
    let lower = text.to_lowercase();
    let words = words(&lower);
    let period = reader.iso(text.trim()).or_else(|| reader.phrase(&words));
    period.ok_or_else(|| {
        if words.contains(&"midnight") {
            return Error::bad_input(format!(
                "{} could be the start of that day or its end. Write a day with 0:00 or 23:59.",
                quoted(text)
            ));
        }
        let problem = if text.contains('/') {
            "could be read in two ways"
        } else {
            "is not a date that we can read"
        };
        let examples = match facing {
            Direction::Past => "yesterday, friday 15:00, this week or 3 days ago",
            Direction::Future => "tomorrow, friday 15:00 or in 2 hours",
        };
        let today = now.date();
        Error::bad_input(format!(
            "{} {problem}. Write it like {today}, {today} 9:00, {examples}.",
            quoted(text)
        ))
    })
}

/// Does what [`parse`] does, but also takes forms that leave the year or the hour open. Use it for
/// a search, or where the result shows how the date was understood.
pub fn parse_everyday(text: &str, now: &ZonedDateTime, facing: Direction) -> Result<Period> {
    parse(text, now, facing).or_else(|error| {
        let reader = Reader { now, facing };
        reader.everyday(&words(&text.to_lowercase())).ok_or(error)
    })
}

/// Formats a time as [`local_iso`] does, in the Mac's time zone.
pub fn shown(time: jiff::Timestamp) -> String {
    local_iso(&time.to_zoned_datetime(jiff::tz::TimeZone::system()))
}

/// Parses a time of day alone, such as `9:30` or `5 pm`.
pub fn time_of_day(text: &str) -> Option<Time> {
    clock(&words(&text.to_lowercase()).concat())
}

/// Whether the text is just `midnight`, which does not say of which day.
pub fn is_midnight(text: &str) -> bool {
    words(&text.to_lowercase()) == ["midnight"]
}

/// Parses a length of time alone, such as `45 min` or `an hour`.
pub fn length(text: &str) -> Option<Span> {
    span(&text.to_lowercase().split_whitespace().collect::<Vec<_>>())
}

/// Rewrites the weekday that starts `text` as the first such date from `day` on.
pub fn weekday_from(text: &str, day: Date) -> Option<String> {
    let lower = text.to_lowercase();
    let words = words(&lower);
    let (name, rest) = words.split_first()?;
    let date = day.yesterday().ok()?.nth_weekday(1, weekday(name)?).ok()?;
    Some(format!("{date} {}", rest.join(" ")).trim().to_owned())
}

struct Reader<'a> {
    now: &'a ZonedDateTime,
    facing: Direction,
}

impl Reader<'_> {
    fn iso(&self, text: &str) -> Option<Period> {
        if let Ok(instant) = text.parse::<Timestamp>() {
            return Some(moment(
                instant.to_zoned_datetime(self.now.time_zone().clone()),
            ));
        }
        let local = text
            .parse::<DateTime>()
            .ok()
            .filter(|_| text.contains(['T', 't']))?;
        self.at(local).map(moment)
    }

    fn phrase(&self, words: &[&str]) -> Option<Period> {
        match words {
            ["now"] => Some(moment(self.now.clone())),
            ["midnight"] if self.facing == Direction::Past => {
                self.at(self.now.date().into()).map(moment)
            }
            ["midnight"] | ["tonight", "midnight"] => {
                self.at(self.now.date().tomorrow().ok()?.into()).map(moment)
            }
            [.., "midnight"] => None,
            [
                which @ ("this" | "last" | "next"),
                unit @ ("week" | "month" | "year"),
            ] => self.calendar_period(which, unit),
            ["in", length @ ..] => self.now.checked_add(span(length)?).ok().map(moment),
            [length @ .., "ago"] => self.now.checked_sub(span(length)?).ok().map(moment),
            ["last" | "past", length @ ..] if span(length).is_some() => self.reach(-span(length)?),
            ["next", length @ ..] if span(length).is_some() => self.reach(span(length)?),
            _ => self.day_and_time(words).or_else(|| {
                let length = span(words)?;
                self.reach(if self.facing == Direction::Past {
                    -length
                } else {
                    length
                })
            }),
        }
    }

    /// Returns this, the last or the next week, month or year. Weeks start on Monday.
    fn calendar_period(&self, which: &str, unit: &str) -> Option<Period> {
        let today = self.now.date();
        let (first, length) = match unit {
            "week" => (
                today
                    .checked_sub(today.weekday().to_monday_zero_offset().days())
                    .ok()?,
                1.week(),
            ),
            "month" => (today.first_of_month(), 1.month()),
            _ => (today.first_of_year(), 1.year()),
        };
        let first = match which {
            "last" => first.checked_sub(length).ok()?,
            "next" => first.checked_add(length).ok()?,
            _ => first,
        };
        self.days(first, length)
    }

    fn day_and_time(&self, words: &[&str]) -> Option<Period> {
        if let Some(day) = self.day(words) {
            return self.days(day, 1.day());
        }
        (0..words.len().min(4)).find_map(|split| {
            let (day, time) = words.split_at(split);
            let day = if day.is_empty() {
                self.now.date()
            } else {
                self.day(day)?
            };
            self.at(day.to_datetime(clock(&time.concat())?)).map(moment)
        })
    }

    fn day(&self, words: &[&str]) -> Option<Date> {
        let today = self.now.date();
        match words {
            ["today"] => Some(today),
            ["yesterday"] => today.yesterday().ok(),
            ["tomorrow"] => today.tomorrow().ok(),
            ["day", "after", "tomorrow"] => today.checked_add(2.days()).ok(),
            ["day", "before", "yesterday"] => today.checked_sub(2.days()).ok(),
            ["last", name] => today.nth_weekday(-1, weekday(name)?).ok(),
            ["next", name] => today.nth_weekday(1, weekday(name)?).ok(),
            [name] if weekday(name) == Some(today.weekday()) => Some(today),
            [name] if weekday(name).is_some() => today
                .nth_weekday(
                    if self.facing == Direction::Past {
                        -1
                    } else {
                        1
                    },
                    weekday(name)?,
                )
                .ok(),
            // These forms have the year in full, and leave no doubt about which number is the
            // month.
            _ => [
                "%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%B %d %Y", "%d %b %Y", "%b %d %Y",
            ]
            .iter()
            .find_map(|format| Date::strptime(format, words.join(" ")).ok())
            .filter(|day| day.year() >= 1000),
        }
    }

    fn days(&self, first: Date, length: Span) -> Option<Period> {
        let after = first.checked_add(length).ok()?;
        Some(Period {
            start: self.at(first.into())?,
            end: self.at(after.into())?,
        })
    }

    /// The time between now and `length` from now.
    fn reach(&self, length: Span) -> Option<Period> {
        let other = self.now.checked_add(length).ok()?;
        Some(Period {
            start: other.clone().min(self.now.clone()),
            end: other.max(self.now.clone()),
        })
    }

    fn at(&self, local: DateTime) -> Option<ZonedDateTime> {
        local.to_zoned_datetime(self.now.time_zone().clone()).ok()
    }
}

fn moment(time: ZonedDateTime) -> Period {
    Period {
        start: time.clone(),
        end: time,
    }
}
