//! Reads and writes a cell's date, which is a local time with no time zone.

use jiff::Timestamp;
use jiff::civil::{DateTime, Time};
use jiff::tz::TimeZone;

use crate::error::Result;
use crate::text::dates::{Direction, Frame, Point, When};

/// The two local times that a cell's date may mean. Numbers converts a date with today's offset,
/// not that date's own, so across a change of the clocks it arrives an hour out. That rule is only
/// inferred, so both readings are kept.
pub struct Readings {
    by_todays_offset: DateTime,
    by_own_offset: DateTime,
}

impl Readings {
    pub fn of(instant: Timestamp, zone: &TimeZone, now: Timestamp) -> Self {
        Self {
            by_todays_offset: zone.to_offset(now).to_datetime(instant),
            by_own_offset: zone.to_datetime(instant),
        }
    }

    pub fn differ(&self) -> bool {
        self.by_todays_offset != self.by_own_offset
    }

    /// Returns the reading that agrees with `shown`, the cell's text, which may be in any language
    /// and order.
    pub fn choose(&self, shown: &str) -> DateTime {
        if self.differ() && fits(self.by_own_offset, shown) && !fits(self.by_todays_offset, shown) {
            self.by_own_offset
        } else {
            self.by_todays_offset
        }
    }
}

fn fits(reading: DateTime, shown: &str) -> bool {
    let numbers = |text: &str| -> Vec<i8> {
        let digits = text.split(|c: char| !c.is_ascii_digit());
        digits.filter_map(|digits| digits.parse().ok()).collect()
    };
    match shown.split_once(':') {
        Some((before, after)) => {
            numbers(before)
                .last()
                .is_some_and(|hour| hour % 12 == reading.hour() % 12)
                && numbers(after).first() == Some(&reading.minute())
        }
        None => reading.time() == Time::midnight() && numbers(shown).contains(&reading.day()),
    }
}

/// Formats a date as `2027-01-05`, followed by `separator` and the time unless that is midnight.
pub fn iso(date: DateTime, separator: char) -> String {
    if date.time() == Time::midnight() {
        date.date().to_string()
    } else {
        format!("{}{separator}{}", date.date(), date.strftime("%H:%M:%S"))
    }
}

/// Reads one day or time. A time with a zone becomes the Mac's local time.
pub fn parse(text: &str) -> Result<DateTime> {
    if let Some(date) = parse_iso(text) {
        return Ok(date);
    }
    let (when, zone) = (When::parse(text)?, TimeZone::system());
    if when.is_vague() || when.length().is_some() {
        return Err(
            when.refusal("is not one whole date. Write it like 2027-01-05 or 2027-01-05 9:00")
        );
    }
    let now = Timestamp::now().to_zoned_datetime(zone.clone());
    Ok(match when.point(&Frame::new(&now, Direction::Past))? {
        Point::Day(day) => day.into(),
        Point::At(time) => {
            let time = zone.to_datetime(time.timestamp());
            time.date().at(time.hour(), time.minute(), time.second(), 0)
        }
    })
}

/// Reads a date in the form that a read gives, and returns `None` for any other text. A cell has no
/// zone, so it can hold a time that the clocks skip or repeat.
pub fn parse_iso(text: &str) -> Option<DateTime> {
    text.parse().ok().filter(|date| iso(*date, 'T') == text)
}
