//! A date as it was written, and the period or the single time that it means.

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan, ZonedDateTime};

use super::days::{Days, Direction, Frame, Gap};
use super::terms::{Clock, Part, Reading, span, words};
use super::zone::Zone;
use crate::error::{Error, Result};
use crate::text::{fold_look_alikes, quoted};

const MAX_BYTES: usize = 200;
const UNREADABLE: &str = "is not a date that we can read. Write it like 2027-03-05, 2027-03-05 \
                          9:00, friday 3pm Europe/Paris, in 2 hours or 3 days ago";

/// The time from `start` up to `end`, in the user's zone. They are equal for a moment such as
/// `2 hours ago`.
#[derive(Debug, Clone, PartialEq)]
pub struct Period {
    pub start: ZonedDateTime,
    pub end: ZonedDateTime,
}

/// One whole day, or one time in the zone in which it was written.
#[derive(Debug, Clone, PartialEq)]
pub enum Point {
    Day(Date),
    At(ZonedDateTime),
}

/// All that a date's text says, and nothing that depends on the present.
#[derive(Debug, Clone)]
pub struct When {
    text: String,
    form: Form,
    zone: Zone,
}

#[derive(Debug, Clone)]
enum Form {
    /// `in 2 hours`, `3 days ago` or `now`.
    FromNow(Span),
    /// `last 7 days` or `next 2 hours`.
    Reach(Span),
    /// `45 min`.
    Length(Span),
    /// `+1h` or `2 days earlier`.
    Shift(Span),
    /// `midnight` alone, which does not say of which day.
    Midnight,
    Days(Days),
    Part(Days, Part),
    Time(Days, Clock),
}

impl Form {
    fn parse(words: &[&str]) -> Reading<Self> {
        if let Some(form) = Self::counted(words) {
            return Ok(form);
        }
        if words.contains(&"midnight") {
            let end = Clock::parse("24:00");
            return match (words, end) {
                (["midnight"], _) => Ok(Self::Midnight),
                (["midnight", "tonight"] | ["tonight", "midnight"], Some(end)) => {
                    Ok(Self::Time(Days::Today, end))
                }
                _ => Err(
                    "could be the start of that day or its end. Write a day with 0:00 or 23:59"
                        .to_owned(),
                ),
            };
        }
        let mut words = words.to_vec();
        let part = take_part(&mut words);
        let found = match (take_clock(&mut words), part) {
            (Some(text), _) => Self::timed(&words, &text, part)?,
            (None, None) if words.is_empty() => None,
            (None, None) => Days::parse(&words)?.map(Self::Days),
            (None, Some(part)) => match (Days::parse(&words)?, &words[..]) {
                (Some(days), _) => Some(Self::Part(days, part)),
                // Beside a part of the day, a number alone is an hour.
                (None, [days @ .., hour]) if part.clock(hour).is_some() => {
                    Self::timed(days, hour, Some(part))?
                }
                (None, [hour, days @ ..]) => Self::timed(days, hour, Some(part))?,
                _ => None,
            },
        };
        found.ok_or_else(|| UNREADABLE.to_owned())
    }

    /// Parses the forms that are made of a length of time.
    fn counted(words: &[&str]) -> Option<Self> {
        match words {
            ["now"] | ["right", "now"] => Some(Self::FromNow(Span::new())),
            ["in", length @ ..] | [length @ .., "from", "now"] => span(length).map(Self::FromNow),
            [length @ .., "ago"] => span(length).map(|it| Self::FromNow(-it)),
            ["last" | "next", "week" | "month" | "year"] => None,
            ["last" | "past", length @ ..] => span(length).map(|it| Self::Reach(-it)),
            ["next", length @ ..] => span(length).map(Self::Reach),
            [length @ .., "later"] => span(length).map(Self::Shift),
            [length @ .., "earlier"] => span(length).map(|it| Self::Shift(-it)),
            [first, rest @ ..] if first.starts_with(['+', '-']) => {
                let unsigned = Some(&first[1..]).filter(|it| !it.is_empty());
                let length = span(&[unsigned.as_slice(), rest].concat())?;
                Some(Self::Shift(
                    length * if first.starts_with('-') { -1 } else { 1 },
                ))
            }
            _ => span(words).map(Self::Length),
        }
    }

    fn timed(days: &[&str], clock: &str, part: Option<Part>) -> Reading<Option<Self>> {
        let clock = part.map_or_else(|| Clock::parse(clock), |part| part.clock(clock));
        // After a date that starts with its year, the hour is on the 24-hour clock.
        let starts_with_year = |word: &&str| word.find(['-', '/', '.']) == Some(4);
        let is_settled = part.is_some() || days.iter().any(starts_with_year);
        let form = |(days, mut clock): (Days, Clock)| {
            clock.is_bare &= !is_settled;
            Self::Time(days, clock)
        };
        Ok(Days::parse(days)?.zip(clock).map(form))
    }
}

/// Takes a part of the day out of `words`, and leaves a word for its day where it implies one.
fn take_part(words: &mut Vec<&str>) -> Option<Part> {
    let (at, part) =
        (words.iter().enumerate()).find_map(|(at, it)| Some((at, Part::parse(it)?)))?;
    match (at.checked_sub(1).map(|it| words[it]), words[at]) {
        (_, "tonight") => words[at] = "today",
        (Some("this"), _) => drop(words.splice(at - 1..=at, ["today"])),
        (Some("last"), "night") => drop(words.splice(at - 1..=at, ["yesterday"])),
        (Some("in"), _) => drop(words.drain(at - 1..=at)),
        _ => drop(words.remove(at)),
    }
    Some(part)
}

/// Takes a time of day, of one word or two, out of `words`.
fn take_clock(words: &mut Vec<&str>) -> Option<String> {
    let is_ending = |word: &&str| ["am", "pm", "a.m", "p.m", "noon"].contains(word);
    let pairs = (1..words.len()).filter(|at| is_ending(&words[*at]));
    let pairs = pairs.filter(|at| words[*at] != "noon" || words[..*at] == ["12"]);
    let mut places = (pairs.map(|at| at - 1..at + 1)).chain((0..words.len()).map(|at| at..at + 1));
    let place = places.find(|place| Clock::parse(&words[place.clone()].concat()).is_some())?;
    Some(words.drain(place).collect())
}

impl When {
    pub fn parse(text: &str) -> Result<Self> {
        let read = || {
            if text.len() > MAX_BYTES {
                return Err(UNREADABLE.to_owned());
            }
            let lower = fold_look_alikes(text).replace('−', "-");
            let mut words = words(&lower);
            let zone = Zone::take(&mut words)?;
            Ok(Self {
                text: text.to_owned(),
                form: Form::parse(&words)?,
                zone,
            })
        };
        read().map_err(|problem| refusal(text, &problem))
    }

    /// Does what [`Self::parse`] does, but returns `None` for words that are no date to us.
    pub fn recognise(text: &str) -> Result<Option<Self>> {
        match Self::parse(text) {
            Err(error) if error.message.contains(UNREADABLE) => Ok(None),
            parsed => parsed.map(Some),
        }
    }

    /// Returns the error that quotes the text, and goes on with `problem`.
    pub fn refusal(&self, problem: &str) -> Error {
        refusal(&self.text, problem)
    }

    fn days(&self) -> Option<&Days> {
        match &self.form {
            Form::Days(days) | Form::Part(days, _) | Form::Time(days, _) => Some(days),
            _ => None,
        }
    }

    pub fn gap(&self) -> Option<Gap> {
        (self.days().and_then(Days::gap)).or(self.is_midnight().then_some(Gap::Day))
    }

    /// Whether the year was written out.
    pub fn has_year(&self) -> bool {
        matches!(
            self.days().map(Days::base),
            Some(Days::Date(_) | Days::Whole(..))
        )
    }

    pub fn has_zone(&self) -> bool {
        self.zone.is_given()
    }

    /// Whether the year or the hour has to be guessed.
    pub fn is_vague(&self) -> bool {
        matches!(self.gap(), Some(Gap::Month | Gap::Year))
            || matches!(self.form, Form::Part(..))
            || matches!(
                self.days().map(Days::base),
                Some(Days::ShortYear(_) | Days::Whole(..))
            )
    }

    pub fn is_midnight(&self) -> bool {
        matches!(self.form, Form::Midnight)
    }

    /// Whether it has a time on the clock, such as `9:00`.
    pub fn has_clock(&self) -> bool {
        matches!(self.form, Form::Time(..) | Form::Midnight)
    }

    /// The length that it is, if it is like `45 min` or `+2h`.
    pub fn length(&self) -> Option<Span> {
        match self.form {
            Form::Length(length) | Form::Shift(length) if !length.is_negative() => Some(length),
            _ => None,
        }
    }

    /// The shift that it is, if it is like `-30m` or `an hour later`.
    pub fn shift(&self) -> Option<Span> {
        match self.form {
            Form::Shift(length) => Some(length),
            _ => None,
        }
    }

    /// Refuses an early hour such as `4:30`, by which people mostly mean the afternoon.
    pub fn with_clear_hour(&self) -> Result<&Self> {
        match &self.form {
            Form::Time(_, clock) if clock.is_bare && (1..=6).contains(&clock.time.hour()) => {
                let time = clock.time.strftime("%-H:%M").to_string();
                Err(self.refusal(&format!(
                    "could be {time}am or {time}pm. Write one of those"
                )))
            }
            _ => Ok(self),
        }
    }

    /// Returns this as the end of something that starts at `start`. A time with no zone of its own
    /// is in the start's, so that `15:00 Europe/Paris` to `16:00` is one hour.
    pub fn after(&self, start: &ZonedDateTime, home: &TimeZone) -> Self {
        let is_abroad = start.offset() != home.to_offset(start.timestamp());
        let is_plain = self.has_clock() && !self.zone.is_given();
        let mut end = self.clone();
        if is_abroad && is_plain {
            end.zone = Zone::of(start.time_zone());
        }
        end
    }

    /// Returns the first day that the words name, whether or not it is the weekday that they give.
    pub fn first_day(&self, frame: &Frame) -> Option<Date> {
        Some(self.days()?.unchecked().resolve(frame).ok()?.0)
    }

    pub fn period(&self, frame: &Frame) -> Result<Period> {
        let [start, end] = self.bounds(frame)?;
        let home = |time: ZonedDateTime| time.with_time_zone(frame.now.time_zone().clone());
        Ok(Period {
            start: home(start),
            end: home(end),
        })
    }

    /// Returns the period's start and end, in the zone in which it was written.
    pub(super) fn bounds(&self, frame: &Frame) -> Result<[ZonedDateTime; 2]> {
        let place = |local: DateTime| self.zone.place(local, frame.now.time_zone());
        let read = || match &self.form {
            Form::Reach(_) | Form::Length(_) | Form::Shift(_) => {
                let mut ends = [frame.now.clone(), self.time(frame, place)?];
                ends.sort();
                Ok(ends)
            }
            Form::Days(days) => {
                let (first, after) = days.resolve(frame)?;
                Ok([place(first.into())?, place(after.into())?])
            }
            Form::Part(days, part) => {
                let start = days.one(frame)?.at(part.first_hour, 0, 0, 0);
                Ok([
                    place(start)?,
                    place(start.saturating_add(part.hours.hours()))?,
                ])
            }
            _ => self.time(frame, place).map(|time| [time.clone(), time]),
        };
        read().map_err(|problem: String| self.refusal(&problem))
    }

    /// Returns the one day or time that is meant. A part of a day means its usual hour, and a
    /// length means that long from now.
    pub fn point(&self, frame: &Frame) -> Result<Point> {
        let (now, home) = (frame.now, frame.now.time_zone());
        let read = || {
            if let Form::Days(days) = &self.form {
                let day = days.one(frame)?;
                let [there, here] =
                    [&self.zone, &Zone::default()].map(|it| it.place(day.into(), home));
                return match there?.timestamp() == here?.timestamp() {
                    true => Ok(Point::Day(day)),
                    false => Err("has a time zone but no time. Give a time, or no zone".to_owned()),
                };
            }
            let time = self.time(frame, |local| self.zone.place_exactly(local, home))?;
            match self.form {
                Form::Reach(_) => Err("is a period. Give one day or time".to_owned()),
                Form::Part(..) if time.date() == now.date() && time < *now => {
                    Err("has begun or is over. Give a time".to_owned())
                }
                // The seconds of the present moment are no part of `in an hour`.
                Form::FromNow(length) | Form::Length(length) | Form::Shift(length)
                    if length.get_seconds() == 0 =>
                {
                    let seconds = time
                        .second()
                        .seconds()
                        .nanoseconds(time.subsec_nanosecond());
                    Ok(Point::At(time.saturating_sub(seconds)))
                }
                _ => Ok(Point::At(time)),
            }
        };
        read().map_err(|problem: String| self.refusal(&problem))
    }

    /// Returns the single time that is meant. `place` finds when the clocks show a local time.
    fn time(
        &self,
        frame: &Frame,
        place: impl Fn(DateTime) -> Reading<ZonedDateTime>,
    ) -> Reading<ZonedDateTime> {
        let from_now =
            |length| (frame.now.checked_add(length)).map_err(|_| "is too far away".into());
        let is_past = frame.facing == Direction::Past;
        let (days, clock) = match self.form {
            Form::Length(length) if is_past => return from_now(-length),
            Form::FromNow(it) | Form::Reach(it) | Form::Length(it) | Form::Shift(it) => {
                return from_now(it);
            }
            Form::Midnight => {
                let mut clock = Clock::at(Time::midnight());
                clock.ends_day = !is_past;
                (&Days::Unsaid, clock)
            }
            Form::Days(ref days) => (days, Clock::at(Time::midnight())),
            Form::Part(ref days, part) => {
                (days, Clock::at(Time::constant(part.usual_hour, 0, 0, 0)))
            }
            Form::Time(ref days, clock) => (days, clock),
        };
        let day = days
            .one(frame)?
            .saturating_add(i8::from(clock.ends_day).days());
        let mut local = day.to_datetime(clock.time);
        // A time alone in another zone stays on the user's own day, whatever the date is there.
        if matches!(days, Days::Unsaid) && self.zone.is_given() {
            let home = frame.now.time_zone();
            let here = home.to_datetime(self.zone.place(local, home)?.timestamp());
            local = local.saturating_add(here.date().duration_until(day));
        }
        place(local)
    }
}

fn refusal(text: &str, problem: &str) -> Error {
    Error::bad_input(format!("{} {problem}.", quoted(text)))
}
