//! The same hours of every day, such as `9:00-17:30` or `9am to 5pm Europe/Paris`.

use std::fmt;
use std::ops::Range;

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};

use super::terms::{Clock, words};
use super::zone::Zone;
use crate::error::{Error, Result};
use crate::text::{fold_look_alikes, quoted};

pub struct Hours {
    text: String,
    from: Time,
    /// Midnight is the end of the day.
    to: Time,
    zone: Zone,
}

impl Hours {
    pub fn parse(text: &str) -> Result<Self> {
        let lower = fold_look_alikes(text);
        let read = || {
            let (from, to) = lower.split_once(" to ").or(lower.split_once(['-', '–']))?;
            let (from, mut to) = (words(from), words(to));
            let zone = Zone::take(&mut to).ok()?;
            let time = |text: String| match &*text {
                "midnight" => Some(Time::midnight()),
                _ => Some(
                    Clock::parse(&text)
                        .or(Clock::parse(&format!("{text}:00")))?
                        .time,
                ),
            };
            let (from, to) = (time(from.concat())?, time(to.concat())?);
            let text = text.to_owned();
            (from < to || to == Time::midnight()).then_some(Self {
                text,
                from,
                to,
                zone,
            })
        };
        read().ok_or_else(|| {
            Error::bad_input(format!(
                "`hours` must be like 9:00-17:30 or 9:00-17:30 Europe/Paris, and within one day, \
                 not {}.",
                quoted(text)
            ))
        })
    }

    /// Returns these hours of `day`. `home` is the user's zone.
    pub fn on(&self, day: Date, home: &TimeZone) -> Result<Range<Timestamp>> {
        let last = day.saturating_add(i8::from(self.to == Time::midnight()).days());
        let place = |local| match self.zone.place(local, home) {
            Ok(time) => Ok(time.timestamp()),
            Err(problem) => Err(Error::bad_input(format!(
                "{} {problem}.",
                quoted(&self.text)
            ))),
        };
        Ok(place(day.to_datetime(self.from))?..place(last.to_datetime(self.to))?)
    }
}

/// Words the hours so that [`Hours::parse`] can read them again.
impl fmt::Display for Hours {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let from = self.from.strftime("%-H:%M");
        match self.to {
            _ if self.zone.is_given() => formatter.write_str(self.text.trim()),
            to if to == Time::midnight() => write!(formatter, "{from}-24:00"),
            to => write!(formatter, "{from}-{}", to.strftime("%-H:%M")),
        }
    }
}
