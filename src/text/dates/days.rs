//! The day or days that a date names, and which ones they are once today is known.

use jiff::civil::{Date, Weekday};
use jiff::{Span, ToSpan, ZonedDateTime};

use super::terms::{Reading, digits, month, ordinal, span, weekday};

/// The longest wait from one 29 February to the next.
const MONTHS_TRIED: usize = 8 * 12 + 1;
const NO_SUCH_DAY: &str = "names a day that does not exist";

/// Which way a bare weekday, a date with no year or a length of time points.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Direction {
    Past,
    Future,
}

/// What fills in whatever a date leaves out.
#[derive(Debug, Clone, Copy)]
pub struct Frame<'a> {
    pub now: &'a ZonedDateTime,
    pub facing: Direction,
    /// The day from which a weekday or a date with no year is looked for. It counts itself.
    pub from: Date,
    /// The day of a time that has no date.
    pub day: Date,
}

impl<'a> Frame<'a> {
    pub fn new(now: &'a ZonedDateTime, facing: Direction) -> Self {
        Self {
            now,
            facing,
            from: now.date(),
            day: now.date(),
        }
    }

    pub fn counting_from(self, from: Date) -> Self {
        Self { from, ..self }
    }

    pub fn on(self, day: Date) -> Self {
        Self { day, ..self }
    }

    fn step(&self) -> i32 {
        match self.facing {
            Direction::Past => -1,
            Direction::Future => 1,
        }
    }
}

/// What a date leaves for its [`Frame`] to decide.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Gap {
    /// As in `9:00`.
    Day,
    /// As in `friday`.
    Week,
    /// As in `the 27th`.
    Month,
    /// As in `january 15`.
    Year,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Unit {
    Week,
    Weekend,
    Month,
    Year,
}

#[derive(Debug, Clone)]
pub enum Days {
    Unsaid,
    Today,
    Date(Date),
    /// A date whose year has two digits, with that year put in this century.
    ShortYear(Date),
    Weekday(Weekday),
    /// The first such weekday after today (1) or before it (-1).
    NextWeekday(Weekday, i32),
    MonthDay(Option<i8>, i8),
    Month(i8),
    /// The month or the year that starts on this day.
    Whole(Unit, Date),
    /// This (0), the last (-1) or the next (1) week, weekend, month or year.
    Relative(Unit, i32),
    /// A day of a week or a month, counted from 1, or its last day as -1.
    Within(Box<Days>, i8),
    Shifted(Box<Days>, Span),
    /// A day that must be this weekday.
    Checked(Box<Days>, Weekday),
}

/// Parses `this`, `last` or `next`.
fn which(word: &str) -> Option<i32> {
    let place = ["last", "this", "next"].iter().position(|it| *it == word)?;
    Some(place as i32 - 1)
}

fn year(word: &str) -> Option<i16> {
    digits(word, 4, 4).filter(|year| *year >= 1000)
}

fn date(year: i16, month: i16, day: i16) -> Option<Date> {
    Date::new(year, month as i8, day as i8).ok()
}

pub fn is_whole_days(length: &Span) -> bool {
    let time = length.years(0).months(0).weeks(0).days(0);
    time.is_zero()
}

impl Days {
    /// Returns `None` for words that are no date, and an error for a date that is unclear or wrong.
    pub fn parse(words: &[&str]) -> Reading<Option<Self>> {
        let shifted = |days, length| Some(Self::Shifted(Box::new(days), length));
        let whole_days = |words| span(words).filter(is_whole_days);
        let joint = (words.iter()).position(|word| ["from", "after", "before"].contains(word));
        if let Some(at) = joint {
            let base = Self::parse(&words[at + 1..])?.filter(|it| !matches!(it, Self::Unsaid));
            let sign = if words[at] == "before" { -1 } else { 1 };
            let both = base.zip(whole_days(&words[..at]));
            return Ok(both.and_then(|(base, length)| shifted(base, length * sign)));
        }
        Ok(match *words {
            [] => Some(Self::Unsaid),
            ["today" | "now"] => Some(Self::Today),
            ["tomorrow"] => shifted(Self::Today, 1.day()),
            ["yesterday"] => shifted(Self::Today, -1.day()),
            ["in", ref length @ ..] => whole_days(length).and_then(|it| shifted(Self::Today, it)),
            [ref length @ .., "ago"] => whole_days(length).and_then(|it| shifted(Self::Today, -it)),
            ["start" | "beginning", ref period @ ..] | ["first", "day", ref period @ ..] => {
                Self::several(period).map(|it| Self::Within(Box::new(it), 1))
            }
            // A week ends on Friday for some and on Sunday for others.
            ["end", ref period @ ..] | ["last", "day", ref period @ ..] => Self::several(period)
                .filter(|it| !matches!(it, Self::Relative(Unit::Week, _)))
                .map(|it| Self::Within(Box::new(it), -1)),
            _ => match words.iter().position(|word| weekday(word).is_some()) {
                Some(at) => Self::with_weekday(words, at)?,
                None => Self::dated(words)?.or(Self::several(words).filter(|it| {
                    // `week` alone is a length.
                    words.len() > 1
                        || !matches!(it, Self::Relative(unit, _) if *unit != Unit::Weekend)
                })),
            },
        })
    }

    /// Parses words of which the one `at` this place is a weekday.
    fn with_weekday(words: &[&str], at: usize) -> Reading<Option<Self>> {
        let Some(name) = weekday(words[at]) else {
            return Ok(None);
        };
        let (which, before) = match words[..at].split_last() {
            Some((word, before)) if which(word).is_some() => (which(word), before),
            _ => (None, &words[..at]),
        };
        Ok(
            match (Self::parse(&[before, &words[at + 1..]].concat())?, which) {
                (Some(Self::Unsaid), None | Some(0)) => Some(Self::Weekday(name)),
                (Some(Self::Unsaid), Some(step)) => Some(Self::NextWeekday(name, step)),
                (Some(week @ Self::Relative(Unit::Week, _)), None) => {
                    Some(Self::Within(Box::new(week), name.to_monday_one_offset()))
                }
                // `2nd friday` is no day of the month.
                (Some(_), _)
                    if before.last().is_some_and(|it| ordinal(it).is_some()) && at == 1 =>
                {
                    None
                }
                (days, _) => days.map(|days| Self::Checked(Box::new(days), name)),
            },
        )
    }

    /// Parses a week, a weekend, a month or a year.
    fn several(words: &[&str]) -> Option<Self> {
        let unit = |word| match word {
            "week" => Some(Unit::Week),
            "weekend" => Some(Unit::Weekend),
            "month" => Some(Unit::Month),
            "year" => Some(Unit::Year),
            _ => None,
        };
        let whole_month = |year, month| Some(Self::Whole(Unit::Month, date(year, month, 1)?));
        match *words {
            [word] => (unit(word).map(|unit| Self::Relative(unit, 0)))
                .or(month(word).map(Self::Month))
                .or_else(|| Some(Self::Whole(Unit::Year, date(year(word)?, 1, 1)?)))
                .or_else(|| {
                    let (first, second) = word.split_once('-')?;
                    whole_month(year(first)?, digits(second, 2, 2)?)
                }),
            [first, second] => (which(first).zip(unit(second)))
                .map(|(count, unit)| Self::Relative(unit, count))
                .or_else(|| whole_month(year(second)?, month(first)?.into())),
            _ => None,
        }
    }

    /// Parses a day of a month, in figures or with the month's name.
    fn dated(words: &[&str]) -> Reading<Option<Self>> {
        let day = |word| ordinal(word).or(digits(word, 1, 2).map(|day| day as i8));
        let month_day = |a, b| month(a).zip(day(b)).or(month(b).zip(day(a)));
        let found = match *words {
            [word] if ordinal(word).is_some() => {
                return Ok(ordinal(word).map(|day| Self::MonthDay(None, day)));
            }
            [word] => return Self::in_figures(word),
            [number, step, "month"] => {
                let month = which(step).map(|count| Box::new(Self::Relative(Unit::Month, count)));
                return Ok(
                    (month.zip(ordinal(number))).map(|(month, day)| Self::Within(month, day))
                );
            }
            [a, b] => month_day(a, b).map(|it| (None, it)),
            [a, b, c] if year(a).is_some() => month_day(b, c).map(|it| (year(a), it)),
            [a, b, c] if year(c).is_some() => month_day(a, b).map(|it| (year(c), it)),
            _ => None,
        };
        let Some((year, (month, day))) = found else {
            return Ok(None);
        };
        let date = Date::new(year.unwrap_or(2000), month, day).map_err(|_| NO_SUCH_DAY)?;
        Ok(Some(match year {
            Some(_) => Self::Date(date),
            None => Self::MonthDay(Some(month), day),
        }))
    }

    /// Parses `2027-01-15`, `1/15/2027` and the like, if only one order of the numbers is a date.
    fn in_figures(word: &str) -> Reading<Option<Self>> {
        let parts: Vec<&str> = match word.chars().find(|c| "-/.".contains(*c)) {
            Some(separator) => word.split(separator).collect(),
            None if word.len() == 8 && word.is_ascii() => vec![&word[..4], &word[4..6], &word[6..]],
            None => return Ok(None),
        };
        let short: Option<Vec<i16>> = (parts.iter())
            .filter(|part| year(part).is_none())
            .map(|part| digits(part, 1, 2))
            .collect();
        let ends = [parts[0], parts[parts.len() - 1]].map(year);
        let mut readings = match (parts.len(), ends, short.as_deref()) {
            (3, [Some(year), _], Some(&[month, day])) => vec![date(year, month, day)],
            (3, [_, Some(year)], Some(&[a, b])) => vec![date(year, a, b), date(year, b, a)],
            (3, _, Some(&[a, b, c])) if parts[2].len() == 2 => {
                let year_first = date(2000 + a, b, c).filter(|_| parts[0].len() == 2);
                vec![date(2000 + c, a, b), date(2000 + c, b, a), year_first]
            }
            (2, _, Some(&[a, b])) if word.contains('/') => vec![date(2000, a, b), date(2000, b, a)],
            _ => return Ok(None),
        };
        readings.retain(Option::is_some);
        readings.dedup();
        match readings[..] {
            [Some(day)] if parts.len() == 2 => {
                Ok(Some(Self::MonthDay(Some(day.month()), day.day())))
            }
            [Some(day)] if ends == [None, None] => Ok(Some(Self::ShortYear(day))),
            [Some(day)] => Ok(Some(Self::Date(day))),
            [] => Err(NO_SUCH_DAY.to_owned()),
            _ => {
                Err("could be read in two ways. Name the month, or write year-month-day".to_owned())
            }
        }
    }

    /// Returns the days that these are counted from, or the days themselves.
    pub fn base(&self) -> &Self {
        match self {
            Self::Within(days, _) | Self::Shifted(days, _) | Self::Checked(days, _) => days.base(),
            _ => self,
        }
    }

    pub fn gap(&self) -> Option<Gap> {
        match self.base() {
            Self::Unsaid => Some(Gap::Day),
            Self::Weekday(_) => Some(Gap::Week),
            Self::MonthDay(None, _) => Some(Gap::Month),
            Self::MonthDay(..) | Self::Month(_) => Some(Gap::Year),
            _ => None,
        }
    }

    /// Returns the same days without the check of their weekday.
    pub fn unchecked(&self) -> &Self {
        match self {
            Self::Checked(days, _) => days,
            _ => self,
        }
    }

    /// Returns the first day, and the day after the last.
    pub fn resolve(&self, frame: &Frame) -> Reading<(Date, Date)> {
        let (today, step) = (frame.now.date(), frame.step());
        let add = |day: Date, length: Span| day.checked_add(length).map_err(|_| "is too far away");
        let nth =
            |day: Date, step, name| day.nth_weekday(step, name).map_err(|_| "is too far away");
        let is_ahead = |day: &Date| *day == frame.from || (*day > frame.from) == (step > 0);
        let mut months = (frame.from.first_of_month().series(step.months())).take(MONTHS_TRIED);
        let (first, length) = match *self {
            Self::Unsaid => (frame.day, 1.day()),
            Self::Today => (today, 1.day()),
            Self::Date(day) => (day, 1.day()),
            Self::ShortYear(day) if day.year() > today.year() + 20 => {
                (add(day, -100.years())?, 1.day())
            }
            Self::ShortYear(day) => (day, 1.day()),
            Self::Weekday(name) if frame.from.weekday() == name => (frame.from, 1.day()),
            Self::Weekday(name) => (nth(frame.from, step, name)?, 1.day()),
            Self::NextWeekday(name, step) => (nth(today, step, name)?, 1.day()),
            Self::MonthDay(month, day) => {
                let found = months
                    .filter(|first| month.is_none_or(|month| first.month() == month))
                    .filter_map(|first| Date::new(first.year(), first.month(), day).ok())
                    .find(is_ahead);
                (found.ok_or(NO_SUCH_DAY)?, 1.day())
            }
            Self::Month(month) => {
                let first = months.find(|first| first.month() == month);
                (first.ok_or(NO_SUCH_DAY)?, 1.month())
            }
            Self::Whole(Unit::Month, first) => (first, 1.month()),
            Self::Whole(_, first) => (first, 1.year()),
            Self::Relative(unit, count) => {
                // Weeks start on Monday.
                let into_week = i32::from(today.weekday().to_monday_zero_offset());
                let monday = add(today, (count * 7 - into_week).days())?;
                match unit {
                    Unit::Week => (monday, 1.week()),
                    Unit::Weekend if count == 0 && step < 0 && into_week < 5 => {
                        (add(monday, -2.days())?, 2.days())
                    }
                    Unit::Weekend => (add(monday, 5.days())?, 2.days()),
                    Unit::Month => (add(today.first_of_month(), count.months())?, 1.month()),
                    Unit::Year => (add(today.first_of_year(), count.years())?, 1.year()),
                }
            }
            Self::Within(ref days, place) => {
                let (first, after) = days.resolve(frame)?;
                let day = match place {
                    -1 => add(after, -1.day())?,
                    _ => add(first, (place - 1).days())?,
                };
                (
                    Some(day).filter(|day| *day < after).ok_or(NO_SUCH_DAY)?,
                    1.day(),
                )
            }
            Self::Shifted(ref days, length) => (add(days.one(frame)?, length)?, 1.day()),
            Self::Checked(ref days, name) => {
                let day = days.one(frame)?;
                if day.weekday() != name {
                    let day = day.strftime("%F is a %A");
                    return Err(format!("contradicts itself, as {day}"));
                }
                (day, 1.day())
            }
        };
        Ok((first, add(first, length)?))
    }

    /// Returns the one day that is meant, and refuses several.
    pub fn one(&self, frame: &Frame) -> Reading<Date> {
        match self.resolve(frame)? {
            (first, after) if first.tomorrow().ok() == Some(after) => Ok(first),
            _ => Err("is several days. Give one day, with a time if it has one".to_owned()),
        }
    }
}
