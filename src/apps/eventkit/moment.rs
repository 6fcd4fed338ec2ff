//! The time of an event or a reminder, which is a whole day or an instant. This module reads it
//! from a caller's words, and converts between instants and the user's local days.

use std::ops::Range;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan, ZonedDateTime};

use crate::error::{Error, Result};
use crate::text::dates::{self, Direction, Frame, Gap, Outlook, Period, Point, When};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Moment {
    Day(Date),
    At(Timestamp),
}

impl From<Point> for Moment {
    fn from(point: Point) -> Self {
        match point {
            Point::Day(day) => Self::Day(day),
            // Neither route keeps fractions of a second.
            Point::At(time) => {
                Self::At(Timestamp::from_second(time.timestamp().as_second()).unwrap_or_default())
            }
        }
    }
}

/// Reads a day or a time. A time with no date, such as `9am` or `evening`, is on `day`, and a
/// weekday or a date with no year is the first from `from` on.
pub fn read(when: &When, day: Date, from: Date) -> Result<Point> {
    let now = ZonedDateTime::now();
    when.point(&(Frame::new(&now, Direction::Future).on(day)).counting_from(from))
}

/// Reads the time of a new item. A time with no date, or with a weekday, means the next such time.
pub fn of_new(when: &When) -> Result<Point> {
    let (today, tomorrow) = (today(), today().saturating_add(1.day()));
    let named = read(when.with_clear_hour()?, today, today)?;
    match when.gap() {
        Some(Gap::Day | Gap::Week) if Moment::from(named.clone()).has_passed() => {
            read(when, tomorrow, tomorrow)
        }
        _ => Ok(named),
    }
}

pub fn years_after(time: Timestamp, years: i16) -> Timestamp {
    instant(local(time).saturating_add(years.years()))
}

impl Moment {
    /// A time within the present minute does not count as having passed, and neither does today.
    pub fn has_passed(self) -> bool {
        match self {
            Self::Day(day) => day < today(),
            Self::At(time) => time.duration_until(Timestamp::now()).as_mins() >= 1,
        }
    }

    /// Returns what `when` means relative to this moment: `+1h` shifts it, and a time with no date
    /// keeps its day.
    pub fn changed(self, when: &When) -> Result<Point> {
        let own = zoned(self.start());
        if when.is_midnight() && self == Self::At(start_of(self.day())) {
            return Ok(Point::At(own));
        }
        let Some(shift) = when.shift() else {
            require_clear_day(when, self.day())?;
            return read(when.with_clear_hour()?, self.day(), today());
        };
        let time = own.checked_add(shift);
        let time = time.map_err(|_| when.refusal("is too far"))?;
        match self {
            Self::At(_) => Ok(Point::At(time)),
            Self::Day(_) if time.time() == own.time() => Ok(Point::Day(time.date())),
            Self::Day(_) => {
                Err(when
                    .refusal("cannot shift what has no time of day. Give a time, or whole days"))
            }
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

/// Refuses a date such as `june 12` or `the 27th` when the next such day is not the one nearest to
/// the item's own day.
fn require_clear_day(when: &When, own: Date) -> Result<()> {
    let now = ZonedDateTime::now();
    let (earliest, missing) = match (when.gap(), own < now.date()) {
        (Some(Gap::Year), true) => (own.saturating_sub(1.month()), "year"),
        (Some(Gap::Year), false) => (own.saturating_sub(6.months()).max(now.date()), "year"),
        (Some(Gap::Month), true) => (own, "month"),
        (Some(Gap::Month), false) => (own.first_of_month().max(now.date()), "month"),
        _ => return Ok(()),
    };
    let ahead = Frame::new(&now, Direction::Future);
    match [ahead, ahead.counting_from(earliest)].map(|frame| when.first_day(&frame)) {
        [Some(next), Some(near)] if next != near => {
            Err(when.refusal(&format!("could be {near} or {next}. Give the {missing}")))
        }
        _ => Ok(()),
    }
}

/// Returns the zone of a place, if `when` names one. An offset or UTC only says which instant.
pub fn named_zone(when: &When, point: &Point) -> Option<TimeZone> {
    let Point::At(time) = point else {
        return None;
    };
    let is_place = time.time_zone().iana_name()?.contains('/');
    (when.has_zone() && is_place).then(|| time.time_zone().clone())
}

/// Finds a zone by Apple's name for it, in which a fixed offset is like `GMT+0800`.
pub fn zone_called(name: &str) -> Option<TimeZone> {
    TimeZone::get(name).ok().or_else(|| {
        let midnight = format!("1970-01-01T00:00{}", name.strip_prefix("GMT")?);
        let seconds = -midnight.parse::<Timestamp>().ok()?.as_second();
        Some(Offset::from_seconds(seconds as i32).ok()?.to_time_zone())
    })
}

/// Whether something that repeats from `start` would fall on other days or times in these zones.
pub fn drift_apart(one: &TimeZone, other: &TimeZone, start: Timestamp) -> bool {
    let gap = |time| one.to_offset(time).duration_until(other.to_offset(time));
    let mut weeks = start.series((7 * 24).hours()).take(53);
    one.to_datetime(start).date() != other.to_datetime(start).date()
        || weeks.any(|time| gap(time) != gap(start))
}

/// Returns the note for an item that was given a time in the past, which is mostly a wrong year.
pub fn past_note(time: Moment) -> String {
    let today = Moment::Day(today()).worded();
    format!(
        "{} is in the past: today is {today}. If that was not meant, change it.",
        time.worded()
    )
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

/// Reads the `start` and `end` of a search, each as a period of its own.
pub fn periods(start: &str, end: &str, outlook: Outlook) -> Result<[Option<Range<Timestamp>>; 2]> {
    let instants = |period: Period| period.start.timestamp()..period.end.timestamp();
    let periods = dates::range(start, end, &ZonedDateTime::now(), outlook)?;
    let [start, end] = periods.map(|period| period.map(instants));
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
