//! The stretch of time that a search looks at, from its `start` and `end`.

use std::ops::Range;

use jiff::{SignedDuration, Timestamp, ToSpan};
use schemars::JsonSchema;
use serde::Serialize;

use crate::apps::eventkit::moment::{self, Moment, instant, local, start_of};
use crate::error::{Error, Result};
use crate::text::dates::Outlook;

const MAX_RANGE: SignedDuration = SignedDuration::from_hours(30 * 366 * 24);

/// The start of a result, which says how the dates were understood.
#[derive(Serialize, JsonSchema)]
pub struct Heading {
    now: String,
    start: String,
    end: String,
}

/// Reads the range to search. With no dates it is the next week, or, for a search by words, from a
/// month back to a year ahead.
pub fn parse(
    start: &str,
    end: &str,
    has_query: bool,
    outlook: Outlook,
) -> Result<Range<Timestamp>> {
    let today = moment::today();
    let (earliest, reach) = if has_query {
        (today.saturating_sub(1.month()), 13.months())
    } else {
        (today, 7.days())
    };
    let from = |start| start..instant(local(start).saturating_add(reach));
    let range = moment::ordered(match moment::periods(start, end, outlook)? {
        [None, None] => from(start_of(earliest)),
        [Some(start), None] if start.is_empty() => from(start.start),
        [Some(start), None] => start,
        [None, Some(end)] => start_of(earliest)..end.end,
        [Some(start), Some(end)] => start.start..end.end,
    })?;
    if range.start.duration_until(range.end) > MAX_RANGE {
        return Err(Error::bad_input("Search at most 30 years at a time."));
    }
    // The range lasts at least a second, so that a single moment finds what is going on then.
    let second = SignedDuration::from_secs(1);
    let least = range.start.checked_add(second).unwrap_or(range.end);
    Ok(range.start..range.end.max(least))
}

pub fn heading(range: &Range<Timestamp>) -> Heading {
    Heading {
        now: moment::now_described(),
        start: Moment::At(range.start).to_string(),
        end: Moment::At(range.end).to_string(),
    }
}
