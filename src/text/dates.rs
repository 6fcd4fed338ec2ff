//! Dates and times as people write them. A text is parsed once, into a [`When`], and has one
//! meaning or is refused. Times are in the user's zone unless the text names another.

mod days;
mod hours;
mod range;
mod terms;
mod when;
mod zone;

use jiff::{Span, ZonedDateTime};

pub use self::days::{Direction, Frame, Gap};
pub use self::hours::Hours;
pub use self::range::{Outlook, PastRange, range};
pub use self::when::{Period, Point, When};
use crate::error::{Error, Result};
use crate::text::quoted;

/// Reads a date that is to be kept as data, such as a cell's or a birthday. Nothing is guessed, so
/// a date with no year and a part of a day are refused.
pub fn parse(text: &str, now: &ZonedDateTime, facing: Direction) -> Result<Period> {
    let when = When::parse(text)?;
    if when.is_vague() {
        return Err(Error::bad_input(format!(
            "{} leaves the year or the hour open. Write it like {today} or {today} 9:00.",
            quoted(text),
            today = now.date()
        )));
    }
    when.period(&Frame::new(now, facing))
}

/// Does what [`parse`] does, but also takes forms that leave the year or the hour open.
pub fn parse_everyday(text: &str, now: &ZonedDateTime, facing: Direction) -> Result<Period> {
    When::parse(text)?.period(&Frame::new(now, facing))
}

/// Reads one time to give to an app, in the zone of `now`. A day alone means its start.
pub fn instant(text: &str, now: &ZonedDateTime) -> Result<ZonedDateTime> {
    let (when, frame) = (When::parse(text)?, Frame::new(now, Direction::Future));
    match when.with_clear_hour()?.point(&frame)? {
        Point::Day(_) => Ok(when.period(&frame)?.start),
        Point::At(time) => Ok(time.with_time_zone(now.time_zone().clone())),
    }
}

/// Parses a length of time alone, such as `45 min` or `an hour`.
pub fn length(text: &str) -> Option<Span> {
    terms::span(&Vec::from_iter(text.to_lowercase().split_whitespace()))
}

/// Formats a time as ISO 8601 with the local offset, to the second.
pub fn local_iso(time: &ZonedDateTime) -> String {
    time.strftime("%Y-%m-%dT%H:%M:%S%:z").to_string()
}

/// Formats a time with its weekday, for results about dates, as a model does not know the day.
pub fn describe_now(now: &ZonedDateTime) -> String {
    format!("{} {}", now.strftime("%A"), local_iso(now))
}

/// Formats a time as [`local_iso`] does, in the Mac's time zone.
pub fn shown(time: jiff::Timestamp) -> String {
    local_iso(&time.to_zoned_datetime(jiff::tz::TimeZone::system()))
}
