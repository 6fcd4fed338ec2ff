//! A day or an instant, and the user's local days.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use super::given;
use crate::error::{Error, Result};
use crate::text::dates;
use crate::text::dates::{Facing, Period};
use crate::text::quoted;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    Day(Date),
    At(Timestamp),
}

impl Moment {
    /// A time or a part of the day alone is on `day`, and midnight ends it.
    pub fn parse(text: &str, day: Date) -> Result<Self> {
        if dates::is_midnight(text) {
            return Ok(Self::At(start_of_next(day)));
        }
        if let Some(time) = dates::time_of_day(text) {
            return Ok(Self::At(instant(day.to_datetime(time))));
        }
        if dates::is_part_of_any_day(text) {
            let dated = format!("{day} {text}");
            return Self::parse(&dated, day).map_err(|error| {
                Error::new(
                    error.kind,
                    error.message.replacen(&format!("{day} "), "", 1),
                )
            });
        }
        let now = ZonedDateTime::now();
        let Period { start, end } = dates::parse_everyday(text, &now, Facing::Future)?;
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
            // Neither route keeps less than a second, and nobody means this second's in `in an hour`.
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

    /// When a new item is. A time alone, or on a weekday, is the next such time.
    pub fn of_new(text: &str) -> Result<Self> {
        let named = Self::parse(text, today())?.with_clear_hour(text)?;
        if dates::time_of_day(text).is_some() && named.has_passed() {
            return Self::parse(text, today().saturating_add(1.day()));
        }
        named.on_coming_weekday(text)
    }

    /// A week on, if `text` named today by its weekday and this time has passed.
    pub fn on_coming_weekday(self, text: &str) -> Result<Self> {
        match dates::weekday_from(text, today().saturating_add(1.day())) {
            Some(next) if self.day() == today() && self.has_passed() => Self::parse(&next, today()),
            _ => Ok(self),
        }
    }

    /// The present minute has not.
    fn has_passed(self) -> bool {
        matches!(self, Self::At(time) if time.duration_until(Timestamp::now()).as_mins() >= 1)
    }

    /// `4:30` mostly means the afternoon. After a date in figures, it is on the 24-hour clock.
    pub fn with_clear_hour(self, text: &str) -> Result<Self> {
        let lower = text.to_lowercase();
        let words = || {
            lower
                .split([' ', ','])
                .map(|word| word.trim_end_matches('.'))
        };
        let is_bare = |word: &&str| matches!(word.as_bytes(), [b'1'..=b'6', b':', _, b'0'..=b'9']);
        let settles = |word: &str| {
            ["am", "a.m", "morning"].contains(&word)
                || word.replace('/', "-").parse::<Date>().is_ok()
        };
        match words().find(is_bare) {
            Some(time) if local(self.start()).hour() <= 6 && !words().any(settles) => {
                Err(Error::bad_input(format!(
                    "{} could be {time}am or {time}pm. Write one of those.",
                    quoted(text)
                )))
            }
            _ => Ok(self),
        }
    }

    /// What `text` changes this into. A shift such as `+1h` counts from here, and a time alone keeps the day.
    pub fn changed(self, text: &str) -> Result<Self> {
        if dates::is_midnight(text) && self == Self::At(start_of(self.day())) {
            return Ok(self);
        }
        let Some(shift) = dates::shift(text) else {
            require_clear_year(text, self.day())?;
            return Self::parse(text, self.day());
        };
        let shifted = self
            .start()
            .to_zoned_datetime(TimeZone::system())
            .checked_add(shift);
        let time =
            shifted.map_err(|_| Error::bad_input(format!("{} is too far.", quoted(text))))?;
        match self {
            Self::At(_) => Ok(Self::At(time.timestamp())),
            Self::Day(_) if time.time() == local(self.start()).time() => Ok(Self::Day(time.date())),
            Self::Day(_) => Err(Error::bad_input(format!(
                "It has no time of day to shift by {}. Give a time, or whole days.",
                quoted(text)
            ))),
        }
    }

    /// On `day`, at the same time of day as `other`.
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

    /// For a person to read: `Sun 3 Jan 2027, 11:00`.
    pub fn worded(self) -> String {
        let format = if matches!(self, Self::Day(_)) {
            "%a %-d %b %Y"
        } else {
            "%a %-d %b %Y, %H:%M"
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
            Self::At(time) => formatter.write_str(&dates::local_iso(
                &time.to_zoned_datetime(TimeZone::system()),
            )),
        }
    }
}

/// For an item far ahead or in the past, the next `june 12` may not be the one near its own day.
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

pub fn local(time: Timestamp) -> DateTime {
    TimeZone::system().to_datetime(time)
}

/// A time that the clocks skip moves on by the gap, and one that they repeat is the first.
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

pub fn today() -> Date {
    ZonedDateTime::now().date()
}

pub fn now_described() -> String {
    dates::describe_now(&ZonedDateTime::now())
}

/// None for an argument that was left out.
fn period(text: &str) -> Result<Option<std::ops::Range<Timestamp>>> {
    let period = given(text)
        .map(|text| dates::parse_everyday(text, &ZonedDateTime::now(), Facing::Future))
        .transpose()?;
    Ok(period.map(|period| period.start.timestamp()..period.end.timestamp()))
}

/// A weekday, or a date with no year, as an end follows the start: on a Saturday, "monday to sunday" does not end tomorrow.
pub fn end_after(text: &str, start: Date) -> String {
    let dated = dates::month_day_from(text, start).map(|(_, text)| text);
    dated
        .or_else(|| dates::weekday_from(text, start.max(today())))
        .unwrap_or_else(|| text.to_owned())
}

/// A coming range's `start` and `end`, each as a period of its own.
pub fn periods(start: &str, end: &str) -> Result<[Option<std::ops::Range<Timestamp>>; 2]> {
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

pub fn ordered(range: std::ops::Range<Timestamp>) -> Result<std::ops::Range<Timestamp>> {
    if range.end < range.start {
        return Err(Error::bad_input(format!(
            "The end, {}, is before the start, {}.",
            Moment::At(range.end),
            Moment::At(range.start)
        )));
    }
    Ok(range)
}
