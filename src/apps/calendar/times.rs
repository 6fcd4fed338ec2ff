//! Works out an event's start and end from a caller's words and from what they were before.

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ToSpan};

use super::event::Event;
use crate::apps::eventkit::Backend;
use crate::apps::eventkit::moment::{self, Moment, local};
use crate::error::{Error, Result};
use crate::text::dates::{Gap, Point, When};
use crate::text::given;

const DEFAULT_LENGTH: SignedDuration = SignedDuration::from_hours(1);
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// An end time before the start means the next morning, unless the event would then be this long.
const MAX_OVERNIGHT: SignedDuration = SignedDuration::from_hours(12);

enum End {
    /// The event keeps its length.
    Kept,
    At(Moment),
    Said(When),
}

/// Sets `event`'s times from the arguments. `was` is the event before the change, whose length is
/// kept if no end is given, and whose time of day is kept if the start is only a day. Returns the
/// time zone that the start names, if any.
pub fn set(
    event: &mut Event,
    (start, end): (&str, &str),
    all_day: Option<bool>,
    was: Option<&Event>,
) -> Result<Option<TimeZone>> {
    let parse = |text| given(text).map(When::parse).transpose();
    let (start, end) = (parse(start)?, parse(end)?);
    // With a new start, `+1h` as the end can only be a length.
    let shifts_end = end.as_ref().is_some_and(|end| end.shift().is_some())
        && start.as_ref().is_none_or(|start| start.shift().is_some());
    let written = match (&start, was) {
        (Some(when), Some(was)) => Some(was.starts().changed(when)?),
        (Some(when), None) => Some(moment::of_new(when)?),
        (None, _) => None,
    };
    let zone = start.as_ref().zip(written.as_ref());
    let zone = zone.and_then(|(when, point)| moment::named_zone(when, point));
    let end = match (end, was, &written) {
        (Some(end), Some(was), _) if shifts_end => End::At(was.ends().changed(&end)?.into()),
        (Some(end), _, Some(Point::At(start))) => End::Said(end.after(start, &TimeZone::system())),
        (Some(end), ..) => End::Said(end),
        (None, ..) => End::Kept,
    };
    let start = (written.map(Moment::from).or(was.map(Event::starts)))
        .ok_or_else(|| Error::bad_input("Give `start`."))?;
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
        Moment::Day(first) => moment::last_second_of(last_day(first, end, was)?),
        Moment::At(start) => end_time(start, end, timed)?,
    };
    moment::ordered(event.start..event.end)?;
    Ok(zone.filter(|_| !event.all_day))
}

/// Makes a series that begins at `start` keep its time of day in `zone`.
pub fn repeat_in(
    event: &mut Event,
    zone: Option<TimeZone>,
    start: Timestamp,
    backend: &Backend,
) -> Result<()> {
    if let Some(zone) = zone.filter(|_| event.rule.is_some())
        && moment::drift_apart(&zone, &event.time_zone(), start)
    {
        backend.require_eventkit("Repeating an event in another time zone")?;
        event.zone = zone.iana_name().map(str::to_owned);
    }
    Ok(())
}

/// Gives `after` the times of `moved`, as many days away as `first` is from `named`. The caller's
/// times are for the named occurrence, but a series is changed through its first.
pub fn carry_over(moved: &Event, named: &Event, first: &Event, after: &mut Event) {
    let times = |event: &Event| (event.starts(), event.ends());
    if times(moved) == times(named) && after.zone == first.zone {
        return;
    }
    after.all_day = moved.all_day;
    let days = (named.first_time().date()).duration_until(first.first_time().date());
    let zone = after.time_zone();
    let shift = |time| {
        let there = zone.to_timestamp(zone.to_datetime(time).saturating_add(days));
        there.ok().filter(|_| !days.is_zero()).unwrap_or(time)
    };
    (after.start, after.end) = (shift(moved.start), shift(moved.end));
}

fn last_day(first: Date, end: End, was: Option<&Event>) -> Result<Date> {
    let end = match end {
        End::Kept => Moment::Day(was.map_or(first, |was| {
            first.saturating_add(was.first_day().duration_until(was.last_day()))
        })),
        End::At(end) => end,
        End::Said(end) => match end.length() {
            Some(length) => {
                let day_after = first.saturating_add(length);
                Moment::Day(day_after.saturating_sub(1.day()).max(first))
            }
            None => moment::read(&end, first, first)?.into(),
        },
    };
    match end {
        Moment::Day(last) => Ok(last),
        Moment::At(_) => Err(Error::bad_input(
            "`start` is a whole day, but `end` has a time. Give both a time, or neither.",
        )),
    }
}

fn end_time(start: Timestamp, end: End, was: Option<&Event>) -> Result<Timestamp> {
    let too_long = |_| Error::bad_input("That event would be too long.");
    let kept_length = was.map_or(DEFAULT_LENGTH, |was| was.start.duration_until(was.end));
    let kept_end = start.checked_add(kept_length).map_err(too_long)?;
    let end = match end {
        End::Kept => return Ok(kept_end),
        End::At(end) => end,
        End::Said(end) => {
            if let Some(length) = end.length() {
                let end = moment::zoned(start).checked_add(length);
                return Ok(end.map_err(too_long)?.timestamp());
            }
            // An end time with no date must not cut an event of several days down to its first day.
            let near = local(if kept_length > DAY { kept_end } else { start }).date();
            let on = |day| moment::read(&end, day, local(start).date()).map(Moment::from);
            match on(near)? {
                same_day if same_day.start() < start && end.gap() == Some(Gap::Day) => {
                    let next_day = on(near.saturating_add(1.day()))?;
                    let is_overnight = start.duration_until(next_day.start()) < MAX_OVERNIGHT;
                    if is_overnight { next_day } else { same_day }
                }
                other => other,
            }
        }
    };
    match end {
        Moment::At(end) => Ok(end),
        Moment::Day(_) => Err(Error::bad_input(
            "`start` has a time, but `end` is a whole day. Give both a time, or neither.",
        )),
    }
}
