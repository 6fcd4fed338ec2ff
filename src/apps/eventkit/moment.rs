//! The time of an event or a reminder, which is a whole day or an instant. This module reads it
//! from a caller's words, and converts between instants and the user's local days.

use std::ops::Range;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::error::{Error, Result};
use crate::text::dates::{self, Direction, Period};
use crate::text::{given, quoted};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    Day(Date),
    At(Timestamp),
}

impl Moment {
    /// Reads a day or a time. Text with no date, such as `9am` or `evening`, is taken to be on
    /// `day`, and `midnight` means the end of that day.
    pub fn parse(text: &str, day: Date) -> Result<Self> {
        if dates::is_midnight(text) {
            return Ok(Self::At(start_of_next(day)));
        }
        if let Some(time) = dates::time_of_day(text) {
            return Ok(Self::At(instant(day.to_datetime(time))));
        }
        if dates::is_part_of_any_day(text) {
            return Self::parse(&format!("{day} {text}"), day).map_err(|mut error| {
                // The error should quote only what the caller wrote.
                error.message = error.message.replacen(&format!("{day} "), "", 1);
                error
            });
        }
        let now = ZonedDateTime::now();
        let Period { start, end } = dates::parse_everyday(text, &now, Direction::Future)?;
        if let Some(time) = dates::usual_time(text) {
            let usual = instant(start.date().to_datetime(time));
            if start.date() == now.date() && usual < now.timestamp() {
                return Err(Error::bad_input(format!(
                    "{} has begun or is over. Give a time.",
                    quoted(text)
                )));
            }
            Ok(Self::At(usual))
        } else if start == end || start == now {
            // Neither route keeps fractions of a second. A time counted from now, such as `in an
            // hour`, is rounded down to the minute as well.
            let is_from_now =
                (end.second(), end.subsec_nanosecond()) == (now.second(), now.subsec_nanosecond());
            let second =
                end.timestamp().as_second() - if is_from_now { end.second().into() } else { 0 };
            Ok(Self::At(Timestamp::from_second(second).unwrap_or_default()))
        } else if start.date().tomorrow().ok() == Some(end.date()) {
            Ok(Self::Day(start.date()))
        } else {
            Err(Error::bad_input(format!(
                "{} is several days. Give one day, with a time if it has one.",
                quoted(text)
            )))
        }
    }

    /// Reads the time of a new item. A time with no date, or with a weekday, means the next such
    /// time.
    pub fn of_new(text: &str) -> Result<Self> {
        let named = Self::parse(text, today())?.with_clear_hour(text)?;
        if dates::time_of_day(text).is_some() && named.has_passed() {
            return Self::parse(text, today().saturating_add(1.day()));
        }
        named.on_coming_weekday(text)
    }

    /// Moves on by a week if `text` named today by its weekday and the time has passed.
    pub fn on_coming_weekday(self, text: &str) -> Result<Self> {
        match dates::weekday_from(text, today().saturating_add(1.day())) {
            Some(next) if self.day() == today() && self.has_passed() => Self::parse(&next, today()),
            _ => Ok(self),
        }
    }

    /// A time within the present minute does not count as having passed.
    fn has_passed(self) -> bool {
        matches!(self, Self::At(time) if time.duration_until(Timestamp::now()).as_mins() >= 1)
    }

    /// Refuses an early hour such as `4:30`, by which people mostly mean the afternoon. After a
    /// date in figures, the hour is read on the 24-hour clock.
    pub fn with_clear_hour(self, text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let words = lower.split([' ', ',']).map(|it| it.trim_end_matches('.'));
        let words = Vec::from_iter(words);
        let is_bare = |word: &&str| matches!(word.as_bytes(), [b'1'..=b'6', b':', _, b'0'..=b'9']);
        let settles = |word: &&str| {
            ["am", "a.m", "morning"].contains(word)
                || word.replace('/', "-").parse::<Date>().is_ok()
        };
        match words.iter().copied().find(is_bare) {
            Some(time) if local(self.start()).hour() <= 6 && !words.iter().any(settles) => {
                Err(Error::bad_input(format!(
                    "{} could be {time}am or {time}pm. Write one of those.",
                    quoted(text)
                )))
            }
            _ => Ok(self),
        }
    }

    /// Returns the moment that `text` means relative to this one: `+1h` shifts it, and a time with
    /// no date keeps its day.
    pub fn changed(self, text: &str) -> Result<Self> {
        if dates::is_midnight(text) && self == Self::At(start_of(self.day())) {
            return Ok(self);
        }
        let Some(shift) = dates::shift(text) else {
            require_clear_year(text, self.day())?;
            return Self::parse(text, self.day());
        };
        let too_far = |_| Error::bad_input(format!("{} is too far.", quoted(text)));
        let time = zoned(self.start()).checked_add(shift).map_err(too_far)?;
        match self {
            Self::At(_) => Ok(Self::At(time.timestamp())),
            Self::Day(_) if time.time() == local(self.start()).time() => Ok(Self::Day(time.date())),
            Self::Day(_) => Err(Error::bad_input(format!(
                "It has no time of day to shift by {}. Give a time, or whole days.",
                quoted(text)
            ))),
        }
    }

    /// Returns the moment on `day` that has the same time of day as `other`.
    pub fn at_time_of(day: Date, other: Timestamp) -> Self {
        Self::At(instant(day.to_datetime(local(other).time())))
    }

    pub fn start(self) -> Timestamp {
        match self {
            Self::Day(day) => start_of(day),
            Self::At(time) => time,
        }
    }

    pub fn day(self) -> Date {
        match self {
            Self::Day(day) => day,
            Self::At(time) => local(time).date(),
        }
    }

    /// Formats the moment for a person, as in `Sun 3 Jan 2027, 11:00`.
    pub fn worded(self) -> String {
        let format = match self {
            Self::Day(_) => "%a %-d %b %Y",
            Self::At(_) => "%a %-d %b %Y, %H:%M",
        };
        local(self.start()).strftime(format).to_string()
    }

    pub fn weekday(self) -> String {
        self.day().strftime("%A").to_string()
    }
}

impl std::fmt::Display for Moment {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Day(day) => day.fmt(formatter),
            Self::At(time) => formatter.write_str(&dates::local_iso(&zoned(*time))),
        }
    }
}

/// Refuses a date with no year, such as `june 12`, when the next such day is not the one nearest to
/// the item's own day.
fn require_clear_year(text: &str, own: Date) -> Result<()> {
    let earliest = match own < today() {
        true => own.saturating_sub(1.month()),
        false => own.saturating_sub(6.months()).max(today()),
    };
    match [today(), earliest].map(|from| dates::month_day_from(text, from)) {
        [Some((next, _)), Some((near, _))] if next != near => Err(Error::bad_input(format!(
            "{} could be {near} or {next}. Give the year.",
            quoted(text)
        ))),
        _ => Ok(()),
    }
}

pub fn zoned(time: Timestamp) -> ZonedDateTime {
    time.to_zoned_datetime(TimeZone::system())
}

pub fn local(time: Timestamp) -> DateTime {
    TimeZone::system().to_datetime(time)
}

/// Converts a local time to an instant. A time that the clocks skip moves forward by the gap, and a
/// time that they repeat is taken the first time round.
pub fn instant(local: DateTime) -> Timestamp {
    let beyond = if local.year() < 0 {
        Timestamp::MIN
    } else {
        Timestamp::MAX
    };
    TimeZone::system().to_timestamp(local).unwrap_or(beyond)
}

pub fn start_of(day: Date) -> Timestamp {
    instant(day.to_datetime(Time::midnight()))
}

pub fn start_of_next(day: Date) -> Timestamp {
    day.tomorrow().map_or(Timestamp::MAX, start_of)
}

/// Returns the last second of `day`, which is when an all-day event ends.
pub fn last_second_of(day: Date) -> Timestamp {
    Timestamp::from_second(start_of_next(day).as_second() - 1).unwrap_or_default()
}

pub fn today() -> Date {
    ZonedDateTime::now().date()
}

pub fn now_described() -> String {
    dates::describe_now(&ZonedDateTime::now())
}

/// Reads an argument as a period, or returns `None` if the argument was left out.
fn period(text: &str) -> Result<Option<Range<Timestamp>>> {
    let period = given(text)
        .map(|text| dates::parse_everyday(text, &ZonedDateTime::now(), Direction::Future))
        .transpose()?;
    Ok(period.map(|period| period.start.timestamp()..period.end.timestamp()))
}

/// Rewrites an end that is a weekday, or a date with no year, as the first such day from `start`
/// on. So on a Saturday, "monday to sunday" does not end tomorrow.
pub fn end_after(text: &str, start: Date) -> String {
    let dated = dates::month_day_from(text, start).map(|(_, text)| text);
    dated
        .or_else(|| dates::weekday_from(text, start.max(today())))
        .unwrap_or_else(|| text.to_owned())
}

/// Reads the `start` and `end` of a range that looks ahead, each as a period of its own.
pub fn periods(start: &str, end: &str) -> Result<[Option<Range<Timestamp>>; 2]> {
    // "january 1" to "january 31" is this January, even once it has begun.
    let dated = dates::month_day_from(end, today()).and_then(|(last, _)| {
        dates::month_day_from(start, last.saturating_sub(1.year()).saturating_add(1.day()))
    });
    let start = period(dated.as_ref().map_or(start, |(_, text)| text))?;
    let first = start
        .as_ref()
        .map_or_else(today, |start| local(start.start).date());
    let end = period(&end_after(end, first))?;
    // A day that ends just as the range starts would leave it empty.
    if let (Some(start), Some(end)) = (&start, &end)
        && !end.is_empty()
        && end.end == start.start
    {
        ordered(start.start..end.start)?;
    }
    Ok([start, end])
}

pub fn ordered(range: Range<Timestamp>) -> Result<Range<Timestamp>> {
    if range.end < range.start {
        return Err(Error::bad_input(format!(
            "The end, {}, is before the start, {}.",
            Moment::At(range.end),
            Moment::At(range.start)
        )));
    }
    Ok(range)
}
