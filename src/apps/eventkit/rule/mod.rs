//! A recurrence rule, as iCalendar's RRULE text and as EventKit's parts.

mod expand;

use std::fmt;
use std::num::NonZero;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::moment::{self, Moment, last_second_of};
use crate::error::{Error, Result};
use crate::text::dates::{self, Direction, When};
use crate::text::{fold, quoted};

/// The RRULE frequencies, numbered from 0 as in EventKit.
const FREQUENCIES: [&str; 4] = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"];
const UNITS: [&str; 4] = ["day", "week", "month", "year"];
/// The RRULE weekdays, numbered from 1 as in EventKit.
const WEEKDAYS: [&str; 7] = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

const UNTIL: &str = "%Y%m%dT%H%M%SZ";

const DAILY: usize = 0;
const WEEKLY: usize = 1;
const MONTHLY: usize = 2;
const YEARLY: usize = 3;
const MONDAY: i8 = 2;
/// An end that is further away than this is as good as none.
const MAX_YEARS: i16 = 100;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Rule {
    frequency: usize,
    interval: u16,
    count: Option<u32>,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    until: Option<Timestamp>,
    /// Each weekday with its number in the month or year, as in "the 2nd Tuesday", or 0 for every
    /// one.
    weekdays: Vec<(i8, i16)>,
    month_days: Vec<i16>,
    months: Vec<i16>,
    weeks: Vec<i16>,
    year_days: Vec<i16>,
    positions: Vec<i16>,
    /// The first day of the week, or 0 if unset. EventKit reports this day, but cannot set it.
    #[serde(skip_serializing)]
    week_start: i8,
}

impl Rule {
    /// Reads an RRULE. Gives `None` if it is malformed or repeats within a day, which neither app
    /// offers.
    pub fn from_text(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_uppercase();
        let mut rule = Self {
            frequency: usize::MAX,
            interval: 1,
            ..Self::default()
        };
        for part in text.trim_start_matches("RRULE:").split_terminator(';') {
            let (key, value) = part.trim().split_once('=')?;
            let values = || value.split(',');
            let numbers = |max| -> Option<Vec<_>> { values().map(|it| nonzero(it, max)).collect() };
            match key {
                "FREQ" => rule.frequency = FREQUENCIES.iter().position(|name| *name == value)?,
                "INTERVAL" => rule.interval = value.parse::<NonZero<u16>>().ok()?.get(),
                "COUNT" => rule.count = Some(value.parse::<NonZero<u32>>().ok()?.get()),
                "UNTIL" => rule.until = Some(until(value)?),
                "WKST" => rule.week_start = weekday(value)?,
                "BYDAY" => rule.weekdays = values().map(numbered_weekday).collect::<Option<_>>()?,
                "BYMONTHDAY" => rule.month_days = numbers(31)?,
                "BYMONTH" if !value.contains('-') => rule.months = numbers(12)?,
                "BYWEEKNO" => rule.weeks = numbers(53)?,
                "BYYEARDAY" => rule.year_days = numbers(366)?,
                "BYSETPOS" => rule.positions = numbers(366)?,
                _ => return None,
            }
        }
        (rule.frequency <= YEARLY).then(|| rule.sorted())
    }

    /// Reads the rule for an item that begins on `first` and has `present` so far. The text in
    /// which a result shows `present` keeps it, even if it is a rule that no call could set.
    pub fn replacing(present: Option<&Self>, text: &str, first: Date) -> Result<Self> {
        let shown = Self::from_text(text).map(|rule| rule.to_string());
        if let Some(present) = present.filter(|rule| Some(rule.to_string()) == shown) {
            return Ok(present.clone());
        }
        let folded = fold(text);
        let Some((words, end)) = folded.split_once(" until ") else {
            return Self::parse(text);
        };
        let rule = Self::parse(words.trim_end_matches(','))?;
        let until = match Moment::from(moment::read(&When::parse(end)?, first, first)?) {
            Moment::Day(day) => last_second_of(day),
            Moment::At(time) => time,
        };
        Self::parse(&format!("{rule};UNTIL={}", until.strftime(UNTIL)))
    }

    /// Reads a caller's words or RRULE, and refuses a rule that a route would not keep as it is.
    pub fn parse(text: &str) -> Result<Self> {
        let folded = fold(text);
        let every = |count: &str, unit: &str| {
            let frequency = UNITS
                .iter()
                .position(|name| *name == unit.trim_end_matches('s'))?;
            Self::from_text(&format!("FREQ={};INTERVAL={count}", FREQUENCIES[frequency]))
        };
        let rule = match folded.split_whitespace().collect::<Vec<_>>()[..] {
            ["weekdays"] | ["every", "weekday"] => {
                Self::from_text("FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR")
            }
            ["every", unit] => every("1", unit),
            ["every", count, unit] => every(count, unit),
            _ => Self::from_text(text).or_else(|| Self::from_text(&format!("FREQ={text}"))),
        };
        rule.filter(Self::suits_eventkit).ok_or_else(|| {
            Error::bad_input(format!(
                "{} is no rule that Apple's apps keep. Write daily, weekdays, weekly, monthly, \
                 yearly, every 2 weeks, weekly until 2027-06-30, or an RRULE such as \
                 FREQ=WEEKLY;BYDAY=MO,TH;COUNT=10.",
                quoted(text)
            ))
        })
    }

    /// Returns whether EventKit accepts this combination of parts. It drops or throws on any other.
    pub fn suits_eventkit(&self) -> bool {
        let has_year_parts =
            !(self.months.is_empty() && self.weeks.is_empty() && self.year_days.is_empty());
        let (has_weekdays, has_month_days) =
            (!self.weekdays.is_empty(), !self.month_days.is_empty());
        let has_a_set = has_year_parts || has_weekdays || has_month_days;
        let weeks_within = |max| self.weekdays.iter().all(|(_, nth)| nth.abs() <= max);
        let suits_frequency = match self.frequency {
            DAILY => !has_a_set,
            WEEKLY => !has_year_parts && !has_month_days && weeks_within(0),
            MONTHLY => !has_year_parts && weeks_within(5),
            _ => !has_month_days,
        };
        suits_frequency
            && (self.count.is_none() || self.until.is_none())
            && (self.positions.is_empty() || has_a_set)
            && !self.depends_on_week_start()
    }

    pub fn is_endless(&self) -> bool {
        self.count.is_none() && self.until.is_none()
    }

    /// Returns the rule for a series whose first start moves from `from` to `to`. Its end moves
    /// too, if it would otherwise have more or fewer occurrences.
    pub fn moved(&self, from: &ZonedDateTime, to: &ZonedDateTime, all_day: bool) -> Result<Self> {
        let horizon = to.saturating_add(MAX_YEARS.years()).timestamp();
        let is_near = |until: &Timestamp| *until < horizon && self.count.is_none();
        let is_moved = from != to || from.time_zone() != to.time_zone();
        let Some(until) = self.until.filter(is_near).filter(|_| is_moved) else {
            return Ok(self.clone());
        };
        let count = |first: &ZonedDateTime| {
            let last = until.max(first.timestamp());
            self.starts(first, first.timestamp(), last).len()
        };
        let wanted = count(from);
        if count(to) == wanted && to.timestamp() <= until {
            return Ok(self.clone());
        }
        if !self.suits_eventkit() {
            return Err(Error::bad_input(format!(
                "The move would change how often it occurs, and the end of {self} can be moved \
                 only in the app."
            )));
        }
        let counted = Self {
            count: Some(wanted as u32),
            until: None,
            ..self.clone()
        };
        let last = counted.starts(to, to.timestamp(), horizon).pop();
        let end = |last| match all_day {
            true => last_second_of(Moment::At(last).day()),
            false => last,
        };
        Ok(Self {
            until: last.map(end).or(self.until),
            ..self.clone()
        })
    }

    /// Whether a series that begins at `first` has an occurrence at `time`.
    pub fn reaches(&self, first: &ZonedDateTime, time: Timestamp) -> bool {
        !self.starts(first, time, time).is_empty()
    }

    fn depends_on_week_start(&self) -> bool {
        let skips_weeks = self.frequency == WEEKLY && self.interval > 1 && self.weekdays.len() > 1;
        ![0, MONDAY].contains(&self.week_start) && (skips_weeks || !self.weeks.is_empty())
    }

    /// Sorts the rule's lists, so that rules that mean the same compare as equal.
    pub fn sorted(mut self) -> Self {
        self.weekdays.sort_unstable();
        for list in [
            &mut self.month_days,
            &mut self.months,
            &mut self.weeks,
            &mut self.year_days,
            &mut self.positions,
        ] {
            list.sort_unstable();
        }
        self
    }

    /// Refuses a start that does not fall on the rule, as it would be a stray first occurrence.
    pub fn require_start(&self, start: &ZonedDateTime) -> Result<()> {
        let (day, start) = (start.date(), start.timestamp());
        let first = self
            .days(day, day)
            .next()
            .filter(|_| self.until.is_none_or(|until| start <= until));
        match first {
            Some(first) if first == day => Ok(()),
            Some(first) => Err(Error::bad_input(format!(
                "{self} does not fall on {}. Start on {}, or give another `repeat`.",
                day.strftime("%A %F"),
                first.strftime("%A %F")
            ))),
            None => Err(Error::bad_input(format!(
                "{self} has no occurrence from {day} on."
            ))),
        }
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |day: i8| WEEKDAYS[(day - 1).rem_euclid(7) as usize];
        let numbers = |list: &[i16]| Vec::from_iter(list.iter().map(i16::to_string)).join(",");
        let weekday = |&(day, nth): &(i8, i16)| match nth {
            0 => name(day).to_owned(),
            _ => format!("{nth}{}", name(day)),
        };
        let weekdays = Vec::from_iter(self.weekdays.iter().map(weekday)).join(",");
        let interval = Some(self.interval).filter(|interval| *interval > 1);
        let week_start = self.depends_on_week_start().then(|| name(self.week_start));
        let until = self.until.map(|until| until.strftime(UNTIL));
        let parts = [
            ("INTERVAL", or_empty(interval)),
            ("BYMONTH", numbers(&self.months)),
            ("BYWEEKNO", numbers(&self.weeks)),
            ("BYYEARDAY", numbers(&self.year_days)),
            ("BYMONTHDAY", numbers(&self.month_days)),
            ("BYDAY", weekdays),
            ("BYSETPOS", numbers(&self.positions)),
            ("WKST", or_empty(week_start)),
            ("COUNT", or_empty(self.count)),
            ("UNTIL", or_empty(until)),
        ];
        let frequency = FREQUENCIES[self.frequency.min(YEARLY)];
        write!(formatter, "FREQ={frequency}")?;
        for (key, value) in parts.iter().filter(|(_, value)| !value.is_empty()) {
            write!(formatter, ";{key}={value}")?;
        }
        Ok(())
    }
}

fn or_empty(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn nonzero(text: &str, max: i16) -> Option<i16> {
    let number = text.parse().ok()?;
    (number != 0 && (-max..=max).contains(&number)).then_some(number)
}

fn weekday(name: &str) -> Option<i8> {
    Some(WEEKDAYS.iter().position(|own| *own == name)? as i8 + 1)
}

fn numbered_weekday(text: &str) -> Option<(i8, i16)> {
    let (nth, name) = text.split_at_checked(text.len().checked_sub(2)?)?;
    let nth = if nth.is_empty() { 0 } else { nonzero(nth, 53)? };
    Some((weekday(name)?, nth))
}

/// Reads an `UNTIL`. A date with no time includes the whole of that day.
fn until(text: &str) -> Option<Timestamp> {
    let now = moment::zoned(Timestamp::now());
    let period = dates::parse(text, &now, Direction::Future).ok()?;
    let last = period.end.saturating_sub(1.second()).max(period.start);
    Some(last.timestamp())
}
