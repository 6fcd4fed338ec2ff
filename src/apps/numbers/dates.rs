//! Reads and writes a cell's date, which is a local time with no time zone.

use jiff::Timestamp;
use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;

use crate::error::Result;
use crate::text::dates;
use crate::text::dates::Direction;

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

pub fn parse(text: &str) -> Result<DateTime> {
    let now = Timestamp::now().to_zoned_datetime(TimeZone::system());
    let start = dates::parse(text, &now, Direction::Past)?.start.datetime();
    Ok(start
        .date()
        .at(start.hour(), start.minute(), start.second(), 0))
}

/// Reads a date in the form that a read gives, and returns `None` for any other text.
pub fn parse_iso(text: &str) -> Option<DateTime> {
    text.get(..10)?.parse::<Date>().ok()?;
    parse(text).ok()
}
