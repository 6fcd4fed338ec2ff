//! A recurrence rule, as iCalendar's RRULE text and as EventKit's parts.

mod expand;

use std::fmt;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use serde::{Deserialize, Serialize};

use super::moment::{instant, local};
use crate::error::{Error, Result};
use crate::text::{fold, quoted};

/// Numbered from 0, as in EventKit.
const FREQUENCIES: [&str; 4] = ["DAILY", "WEEKLY", "MONTHLY", "YEARLY"];
const UNITS: [&str; 4] = ["day", "week", "month", "year"];
/// Numbered from 1, as in EventKit.
const WEEKDAYS: [&str; 7] = ["SU", "MO", "TU", "WE", "TH", "FR", "SA"];

const DAILY: usize = 0;
const WEEKLY: usize = 1;
const MONTHLY: usize = 2;
const YEARLY: usize = 3;
const MONDAY: i8 = 2;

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
    /// The first day of the week, or 0 if unset. EventKit reports it, but cannot be given one.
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
            let numbers = |max| {
                value
                    .split(',')
                    .map(|number| nonzero(number, max))
                    .collect::<Option<Vec<_>>>()
            };
            match key {
                "FREQ" => rule.frequency = FREQUENCIES.iter().position(|name| *name == value)?,
                "INTERVAL" => {
                    rule.interval = value.parse().ok().filter(|interval| *interval > 0)?
                }
                "COUNT" => rule.count = Some(value.parse().ok().filter(|count| *count > 0)?),
                "UNTIL" => rule.until = Some(until(value)?),
                "WKST" => rule.week_start = weekday(value)?,
                "BYDAY" => {
                    rule.weekdays = value
                        .split(',')
                        .map(numbered_weekday)
                        .collect::<Option<_>>()?
                }
                "BYMONTHDAY" => rule.month_days = numbers(31)?,
                "BYMONTH" => {
                    rule.months =
                        numbers(12).filter(|months| months.iter().all(|month| *month > 0))?
                }
                "BYWEEKNO" => rule.weeks = numbers(53)?,
                "BYYEARDAY" => rule.year_days = numbers(366)?,
                "BYSETPOS" => rule.positions = numbers(366)?,
                _ => return None,
            }
        }
        (rule.frequency <= YEARLY).then(|| rule.sorted())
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
                 yearly, every 2 weeks, or an RRULE such as FREQ=WEEKLY;BYDAY=MO,TH;COUNT=10.",
                quoted(text)
            ))
        })
    }

    /// Whether EventKit takes this combination of parts. It drops or throws on any other.
    pub fn suits_eventkit(&self) -> bool {
        let only =
            |allowed: &[usize], is_unused: bool| is_unused || allowed.contains(&self.frequency);
        let lists = [&self.month_days, &self.months, &self.weeks, &self.year_days];
        let has_a_set = !self.weekdays.is_empty() || lists.iter().any(|list| !list.is_empty());
        only(
            &[WEEKLY, MONTHLY, YEARLY],
            self.weekdays.is_empty() && self.positions.is_empty(),
        ) && only(
            &[MONTHLY, YEARLY],
            self.weekdays.iter().all(|(_, nth)| *nth == 0),
        ) && only(&[MONTHLY], self.month_days.is_empty())
            && only(
                &[YEARLY],
                self.months.is_empty() && self.weeks.is_empty() && self.year_days.is_empty(),
            )
            && (self.count.is_none() || self.until.is_none())
            && !self.depends_on_week_start()
            && only(
                &[YEARLY],
                self.weekdays.iter().all(|(_, nth)| nth.abs() <= 5),
            )
            && (self.positions.is_empty() || has_a_set)
    }

    fn depends_on_week_start(&self) -> bool {
        let skips_weeks = self.frequency == WEEKLY && self.interval > 1 && self.weekdays.len() > 1;
        ![0, MONDAY].contains(&self.week_start) && (skips_weeks || !self.weeks.is_empty())
    }

    /// Sorts its lists, so that rules that mean the same compare as equal.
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
    pub fn require_start(&self, start: Timestamp) -> Result<()> {
        let day = local(start).date();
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
        let interval = (self.interval > 1).then(|| self.interval.to_string());
        let week_start = self.depends_on_week_start().then(|| name(self.week_start));
        let until = self.until.map(|until| until.strftime("%Y%m%dT%H%M%SZ"));
        let parts = [
            ("INTERVAL", interval),
            ("BYMONTH", Some(numbers(&self.months))),
            ("BYWEEKNO", Some(numbers(&self.weeks))),
            ("BYYEARDAY", Some(numbers(&self.year_days))),
            ("BYMONTHDAY", Some(numbers(&self.month_days))),
            ("BYDAY", Some(weekdays)),
            ("BYSETPOS", Some(numbers(&self.positions))),
            ("WKST", week_start.map(str::to_owned)),
            ("COUNT", self.count.map(|count| count.to_string())),
            ("UNTIL", until.map(|until| until.to_string())),
        ];
        let frequency = FREQUENCIES[self.frequency.min(YEARLY)];
        write!(formatter, "FREQ={frequency}")?;
        let mut parts = parts
            .into_iter()
            .filter_map(|(key, value)| Some((key, value.filter(|value| !value.is_empty())?)));
        parts.try_for_each(|(key, value)| write!(formatter, ";{key}={value}"))
    }
}

fn nonzero(text: &str, max: i16) -> Option<i16> {
    text.parse()
        .ok()
        .filter(|number| *number != 0 && (-max..=max).contains(number))
}

fn weekday(name: &str) -> Option<i8> {
    WEEKDAYS
        .iter()
        .position(|own| *own == name)
        .map(|index| index as i8 + 1)
}

fn numbered_weekday(text: &str) -> Option<(i8, i16)> {
    let (nth, name) = text.split_at_checked(text.len().checked_sub(2)?)?;
    Some((
        weekday(name)?,
        if nth.is_empty() { 0 } else { nonzero(nth, 53)? },
    ))
}

/// Reads an `UNTIL`. A date with no time includes the whole of that day.
fn until(text: &str) -> Option<Timestamp> {
    match text.parse() {
        Ok(time) => Some(time),
        Err(_) if text.contains('T') => text.parse::<DateTime>().ok().map(instant),
        Err(_) => text
            .parse::<Date>()
            .ok()
            .map(|day| instant(day.at(23, 59, 59, 0))),
    }
}
