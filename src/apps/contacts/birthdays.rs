//! The days of the year that a search for birthdays means.

use std::collections::HashSet;

use jiff::civil::Date;
use jiff::{ToSpan, ZonedDateTime};

use super::card::{NO_YEAR, day_text};
use crate::error::{Error, Result};
use crate::text::dates::{self, Direction, Frame, When};
use crate::text::{Name, quoted};

pub enum Birthdays {
    /// Months and days, in any year.
    On(HashSet<(i8, i8)>),
    /// The start of a birth date: `1985`, `1985-05` or `1985-05-15`.
    Born(String),
}

impl Birthdays {
    /// Text that names no days is an error, since it would look as if nobody were born then.
    pub fn parse(text: &str, now: &ZonedDateTime) -> Result<Self> {
        let text = text.trim();
        let padding = "0000-01-01".get(text.len()..).filter(|_| text.len() >= 4);
        if padding.is_some_and(|rest| format!("{text}{rest}").parse::<Date>().is_ok()) {
            return Ok(Self::Born(text.to_owned()));
        }
        let when = When::parse(text).ok();
        let frame = Frame::new(now, Direction::Past);
        if let Some(period) = when
            .filter(When::has_year)
            .map(|it| it.period(&frame))
            .transpose()?
            && period.end.year() <= now.year()
        {
            let is_one_day = period.start.date().tomorrow().ok() == Some(period.end.date());
            let form = if is_one_day { "%F" } else { "%Y-%m" };
            return Ok(Self::Born(period.start.strftime(form).to_string()));
        }
        let year_from = |first: Date| first.series(1.day()).take(366);
        let wanted = Name::words(text);
        let is_named = |day: &Date| {
            let (month, number) = (day.strftime("%B").to_string().to_lowercase(), day.day());
            let is_month = |word: &str| word.len() >= 3 && month.starts_with(word);
            let is_day =
                |word: &str| word.trim_end_matches(char::is_alphabetic).parse() == Ok(number);
            match &wanted[..] {
                [only] => is_month(only),
                [one, other] if is_month(one) => is_day(other),
                [one, other] if is_month(other) => is_day(one),
                _ => day_text(*day) == format!("--{}", text.trim_start_matches('-')),
            }
        };
        let mut days: Vec<_> = year_from(Date::constant(NO_YEAR, 1, 1))
            .filter(is_named)
            .collect();
        if days.is_empty() {
            let period = dates::parse_everyday(text, now, Direction::Future).map_err(|_| {
                Error::bad_input(format!(
                    "{} names no birthdays. Write it like march, march 9, 03-09, 1985, today or \
                     next 30 days. One person's is in contacts.get.",
                    quoted(text)
                ))
            })?;
            let first = period.start.date();
            let is_within =
                |day: &Date| *day == first || day.at(0, 0, 0, 0) < period.end.datetime();
            days.extend(year_from(first).take_while(is_within));
        }
        Ok(Self::On(
            days.iter().map(|day| (day.month(), day.day())).collect(),
        ))
    }

    pub fn include(&self, birthday: Date) -> bool {
        match self {
            Self::On(days) => days.contains(&(birthday.month(), birthday.day())),
            Self::Born(start) => day_text(birthday).starts_with(start),
        }
    }
}
