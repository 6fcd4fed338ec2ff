//! Works out an event's start and end from a caller's words and from what they were before.

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::event::Event;
use crate::apps::eventkit::moment::{self, Moment, instant, local};
use crate::error::{Error, Result};
use crate::text::{dates, given};

const DEFAULT_LENGTH: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// An end time before the start means the next morning, unless the event would then be this long.
const MAX_OVERNIGHT: SignedDuration = SignedDuration::from_hours(12);

/// Sets `event`'s times from the arguments. `was` is the event before the change, whose length is
/// kept if no end is given, and whose time of day is kept if the start is only a day.
pub fn set(
    event: &mut Event,
    (start, end): (&str, &str),
    all_day: Option<bool>,
    was: Option<&Event>,
) -> Result<()> {
    // With a new start, `+1h` as the end can only be a length.
    let shifts_end =
        dates::shift(end).is_some() && given(start).is_none_or(|text| dates::shift(text).is_some());
    let end = &match was {
        Some(was) if shifts_end => was.ends().changed(end)?.to_string(),
        _ => end.to_owned(),
    };
    let start = match (given(start), was) {
        (Some(text), Some(was)) => was.starts().changed(text)?.with_clear_hour(text)?,
        (Some(text), None) => Moment::of_new(text)?,
        (None, Some(was)) => was.starts(),
        (None, None) => return Err(Error::bad_input("Give `start`.")),
    };
    let timed = was.filter(|was| !was.all_day);
    let start = match (start, all_day, timed) {
        (_, Some(true), _) => Moment::Day(start.day()),
        (Moment::Day(day), _, Some(was)) => Moment::at_time_of(day, was.start),
        (Moment::Day(_), Some(false), None) => {
            return Err(Error::bad_input("Give `start` a time of day."));
        }
        _ => start,
    };
    event.all_day = matches!(start, Moment::Day(_));
    event.start = start.start();
    event.end = match start {
        Moment::Day(first) => moment::last_second_of(last_day(first, given(end), was)?),
        Moment::At(start) => end_time(start, given(end), timed)?,
    };
    moment::ordered(event.start..event.end).map(drop)
}

/// Moves `event` by as many days as lie between `from` and `to`, and keeps its times of day.
pub fn move_by_days(event: &mut Event, from: Date, to: Date) {
    let shift = |time| instant(local(time).saturating_add(from.duration_until(to)));
    if from != to {
        (event.start, event.end) = (shift(event.start), shift(event.end));
    }
}

fn last_day(first: Date, end: Option<&str>, was: Option<&Event>) -> Result<Date> {
    let Some(end) = end else {
        return Ok(was.map_or(first, |was| {
            first.saturating_add(was.first_day().duration_until(was.last_day()))
        }));
    };
    if let Some(length) = dates::length(end) {
        let day_after = first.saturating_add(length);
        return Ok(day_after.saturating_sub(1.day()).max(first));
    }
    match Moment::parse(&moment::end_after(end, first), first)? {
        Moment::Day(last) => Ok(last),
        Moment::At(_) => Err(Error::bad_input(
            "`start` is a whole day, but `end` has a time. Give both a time, or neither.",
        )),
    }
}

fn end_time(start: Timestamp, end: Option<&str>, was: Option<&Event>) -> Result<Timestamp> {
    let too_long = |_| Error::bad_input("That event would be too long.");
    let kept_length = was.map_or(DEFAULT_LENGTH, |was| was.start.duration_until(was.end));
    let kept_end = start.checked_add(kept_length).map_err(too_long)?;
    let Some(end) = end else {
        return Ok(kept_end);
    };
    if let Some(length) = dates::length(end) {
        let end = moment::zoned(start).checked_add(length);
        return Ok(end.map_err(too_long)?.timestamp());
    }
    // An end time with no date must not cut an event of several days down to its first day.
    let near = if kept_length > DAY { kept_end } else { start };
    let end = moment::end_after(end, local(start).date());
    match Moment::parse(&end, local(near).date())? {
        Moment::At(time) if time < start && dates::time_of_day(&end).is_some() => {
            let next_day = instant(local(time).saturating_add(DAY));
            let is_overnight = start.duration_until(next_day) < MAX_OVERNIGHT;
            Ok(if is_overnight { next_day } else { time })
        }
        Moment::At(end) => Ok(end),
        Moment::Day(_) => Err(Error::bad_input(
            "`start` has a time, but `end` is a whole day. Give both a time, or neither.",
        )),
    }
}
