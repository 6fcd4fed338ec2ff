//! The two dates of a search, each of which helps to settle what the other leaves out.

use jiff::{SignedDuration, Timestamp, ToSpan, ZonedDateTime};

use super::days::{Direction, Frame, Gap};
use super::when::{Period, When};
use crate::error::{Error, Result};
use crate::text::given;

/// An end time before the start means the next day, unless that would be this long after it.
const MAX_OVERNIGHT: SignedDuration = SignedDuration::from_hours(12);

/// Which day a date with no year or no month means, in a range that is not only in the past.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outlook {
    Nearest,
    /// The next one, unless one was only just now.
    Ahead,
}

fn parse(text: &str) -> Result<Option<When>> {
    given(text).map(When::parse).transpose()
}

fn moment(time: ZonedDateTime) -> Period {
    Period {
        start: time.clone(),
        end: time,
    }
}

/// Reads the `start` and `end` of a range of events or due dates, each as a period of its own.
pub fn range(
    start: &str,
    end: &str,
    now: &ZonedDateTime,
    outlook: Outlook,
) -> Result<[Option<Period>; 2]> {
    let (start, end) = (parse(start)?, parse(end)?);
    let ahead = Frame::new(now, Direction::Future);
    let Some(start) = start else {
        let end = end.map(|end| end.period(&nearest(&end, None, ahead, outlook)));
        return Ok([None, end.transpose()?]);
    };
    let frame = nearest(&start, end.as_ref(), ahead, outlook);
    let end = end.map(|end| end_of(&end, &start, &frame)).transpose()?;
    Ok([Some(start.period(&frame)?), end])
}

impl When {
    /// Returns the period, with a date that has no year taken as the nearest such day. A shift is
    /// the moment that far from now.
    pub fn nearest_period(&self, now: &ZonedDateTime) -> Result<Period> {
        let ahead = Frame::new(now, Direction::Future);
        let period = self.period(&nearest(self, None, ahead, Outlook::Nearest))?;
        Ok(match self.shift() {
            Some(shift) if shift.is_negative() => moment(period.start),
            Some(_) => moment(period.end),
            None => period,
        })
    }
}

/// Returns the frame in which `start` means the last such day or the next, whichever puts the range
/// nearer to today. So "january 1" to "december 31" is this year, all year.
fn nearest<'a>(start: &When, end: Option<&When>, ahead: Frame<'a>, outlook: Outlook) -> Frame<'a> {
    let (today, back) = (ahead.from, Frame::new(ahead.now, Direction::Past));
    let just_now = match start.gap() {
        None | Some(Gap::Day) => return ahead,
        Some(Gap::Week) => 0,
        Some(Gap::Month) => 3,
        Some(Gap::Year) => 31,
    };
    let year_from = end.filter(|end| end.has_year() && start.gap() == Some(Gap::Year));
    if let Some(end) = year_from.and_then(|end| end.period(&ahead).ok()) {
        return back.counting_from(end.end.saturating_sub(1.second()).date());
    }
    // How many days the range is from today, or `None` if it would end before it starts.
    let distance = |frame: &Frame| {
        let first = start.first_day(frame)?;
        let last = match end.map(|end| end_of(end, start, frame)) {
            Some(Ok(end)) => end.end.saturating_sub(1.second()).date(),
            _ => start.period(frame).map_or(first, |it| {
                (it.end.saturating_sub(1.second()).date()).max(first)
            }),
        };
        let days = today.duration_until(first).max(last.duration_until(today));
        (first <= last).then_some(days.as_hours().max(0) / 24)
    };
    match (distance(&back), distance(&ahead)) {
        (Some(_), None) => back,
        // A weekday is the coming one, unless the range would then end before it starts.
        _ if start.gap() == Some(Gap::Week) => ahead,
        (Some(ago), Some(wait))
            if ago < wait && (outlook == Outlook::Nearest || ago <= just_now) =>
        {
            back
        }
        _ => ahead,
    }
}

/// Reads `end` as the first such time from `start` on. `frame` is the start's.
fn end_of(end: &When, start: &When, frame: &Frame) -> Result<Period> {
    let (now, [begins, _]) = (frame.now, start.bounds(frame)?);
    let home = |time: ZonedDateTime| time.with_time_zone(now.time_zone().clone());
    if let Some(length) = end.length() {
        let time = begins.checked_add(length);
        return Ok(moment(home(
            time.map_err(|_| end.refusal("is too far away"))?,
        )));
    }
    let first = home(begins.clone()).date();
    // On a Saturday, "yesterday to friday" does not end yesterday.
    let from = match end.gap() {
        Some(Gap::Week) => first.max(now.date()),
        _ => first,
    };
    let frame = Frame::new(now, Direction::Future).counting_from(from);
    // A time that a program gave in UTC says nothing of the zone in which `today 9:00` is meant.
    let end = match end.has_year() || end.gap() == Some(Gap::Day) {
        true => end.after(&begins, now.time_zone()),
        false => end.clone(),
    };
    let period = end.period(&frame.on(first))?;
    if end.gap() == Some(Gap::Day) && period.end < begins {
        let next = end.period(&frame.on(first.saturating_add(1.day())))?;
        if begins.duration_until(&next.end) < MAX_OVERNIGHT {
            return Ok(next);
        }
    }
    Ok(period)
}

/// A search's `since` and `until`. Either may be blank, and a day counts whole.
pub struct PastRange {
    since: Option<Timestamp>,
    until: Option<Timestamp>,
}

impl PastRange {
    pub fn parse(since: &str, until: &str, now: &ZonedDateTime) -> Result<Self> {
        let (since, until) = (parse(since)?, parse(until)?);
        let back = Frame::new(now, Direction::Past);
        let until = until.map(|until| last_moment(&until, since.as_ref(), back));
        let since = since.map(|since| since.period(&back)).transpose()?;
        let (since, until) = (since.map(|it| it.start.timestamp()), until.transpose()?);
        if (since.zip(until)).is_some_and(|(since, until)| since >= until) {
            return Err(Error::bad_input(
                "`since` is after `until`, or the same moment.",
            ));
        }
        Ok(Self { since, until })
    }

    pub fn bounds(&self) -> (Option<Timestamp>, Option<Timestamp>) {
        (self.since, self.until)
    }

    pub fn is_bounded(&self) -> bool {
        self.since.or(self.until).is_some()
    }

    /// Whether `time` is in the range. An item with no date is in it only if it has no bounds.
    pub fn contains(&self, time: Option<Timestamp>) -> bool {
        time.map_or(!self.is_bounded(), |at| {
            self.since.is_none_or(|since| at >= since) && self.until.is_none_or(|until| at < until)
        })
    }
}

fn last_moment(until: &When, since: Option<&When>, back: Frame) -> Result<Timestamp> {
    let ahead = Frame::new(back.now, Direction::Future);
    let period = match (until.gap(), since) {
        // `30 days` ends that long ago, as it would otherwise leave nothing out.
        _ if until.length().or(until.shift()).is_some() => moment(until.period(&back)?.start),
        (Some(Gap::Day), Some(since)) if since.has_clock() => end_of(until, since, &back)?,
        (Some(Gap::Day), _) if until.is_midnight() => until.period(&ahead)?,
        (Some(Gap::Week), Some(since)) => match until.period(&back)? {
            last if last.end > since.period(&back)?.start => last,
            _ => until.period(&ahead)?,
        },
        (Some(Gap::Month | Gap::Year) | None, Some(since)) => match until.gap() {
            None if !until.has_year() => until.period(&back)?,
            _ => end_of(until, since, &back)?,
        },
        // With no `since`, a date with no year may be up to a month ahead.
        (Some(Gap::Year), None) => {
            until.period(&ahead.counting_from(back.from.saturating_sub(11.months())))?
        }
        _ => until.period(&back)?,
    };
    Ok(period.end.timestamp())
}
