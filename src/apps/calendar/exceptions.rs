//! The occurrences of a series that were changed or deleted on their own.

use std::collections::HashSet;

use jiff::civil::Date;
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::event::{Event, Scope};
use super::routes;
use super::stored::Stored;
use crate::apps::eventkit::moment::{local, start_of, start_of_next, years_after};
use crate::apps::eventkit::{Backend, Route};
use crate::error::Result;

/// How far back and ahead of today a series' exceptions are looked for.
const YEARS_SEARCHED: i16 = 2;

#[derive(Default)]
pub struct Exceptions {
    /// The days of the occurrences that were changed on their own.
    pub edited: Vec<Date>,
    /// The occurrences that were changed and then changed back. EventKit cannot return those to
    /// their series, so [`carry`] keeps them in step with it.
    pub restored: Vec<Event>,
    /// The starts that the rule gives, but on whose day the series has no occurrence of its own.
    pub gaps: Vec<Timestamp>,
    /// How many coming occurrences were deleted.
    pub deleted: usize,
}

fn day(time: Timestamp) -> Date {
    local(time).date()
}

impl Exceptions {
    /// Reads the exceptions from `from` on. `series` is the series' first occurrence.
    pub async fn read(backend: &mut Backend, series: &Event, from: Timestamp) -> Result<Self> {
        let (now, mut found) = (Timestamp::now(), Self::default());
        if series.rule.is_none() {
            return Ok(found);
        }
        if backend.route() == Route::AppleEvents {
            for own in Stored::read(backend).await.exceptions(&series.id) {
                found.gaps.push(own.usual_start);
                match own.edited {
                    Some(_) => found.edited.push(day(own.usual_start)),
                    None => found.deleted += usize::from(own.usual_start >= now),
                }
            }
            found.gaps.sort_unstable();
            return Ok(found);
        }
        let range =
            from.max(years_after(now, -YEARS_SEARCHED))..years_after(from.max(now), YEARS_SEARCHED);
        let calendar = std::slice::from_ref(&series.calendar);
        let events = routes::between(backend, calendar, &range, None).await?;
        let mut present = HashSet::new();
        for own in events.events {
            // EventKit does not promise that a changed occurrence has its series' id.
            if own.detached && (own.id == series.id || own.title == series.title) {
                match if_restored(backend, series, &own).await? {
                    Some(whole) => {
                        present.insert(day(own.start));
                        found.restored.push(whole);
                    }
                    None => found.edited.push(day(own.start)),
                }
            } else if own.id == series.id {
                present.insert(day(own.start));
            }
        }
        let last = range.end.checked_sub(48.hours()).unwrap_or(range.end);
        found.gaps = series.starts_between(range.start, last);
        found.gaps.retain(|start| !present.contains(&day(*start)));
        // Each changed occurrence has left a gap too.
        let gaps = found.gaps.iter().filter(|start| **start >= now).count();
        let edited = found.edited.iter().filter(|own| **own >= day(now)).count();
        found.deleted = gaps.saturating_sub(edited);
        Ok(found)
    }

    /// Returns what an undo compares, which is null if there are none.
    pub fn state(&self) -> Value {
        match self.edited.is_empty() && self.gaps.is_empty() {
            true => Value::Null,
            false => json!([self.edited, self.gaps]),
        }
    }
}

/// Returns the occurrence that the series' rule gives on a day.
fn usual_on(series: &Event, day: Date) -> Option<Event> {
    let range = start_of(day)..start_of_next(day);
    let mut all = series.occurrences(&range).into_iter();
    all.find(|own| own.rule.is_some() && range.contains(&own.start))
}

/// Returns what a detached occurrence would be like if it had the values of `usual`.
fn as_usual(own: &Event, usual: Event) -> Event {
    Event {
        id: own.id.clone(),
        rule: own.rule.clone(),
        zone: own.zone.clone(),
        ..usual
    }
}

/// Reads a detached occurrence whole, if it does not differ from its series.
async fn if_restored(backend: &mut Backend, series: &Event, own: &Event) -> Result<Option<Event>> {
    let usual = usual_on(series, own.first_day());
    let Some(usual) = usual.filter(|it| (it.start, &it.title) == (own.start, &own.title)) else {
        return Ok(None);
    };
    let whole = routes::find_again(backend, own, Scope::This).await?;
    Ok(whole.filter(|own| {
        own.invitees() == usual.invitees() && own.fields() == as_usual(own, usual).fields()
    }))
}

/// Gives the `restored` occurrences of a series the change from `before` to `after` that the series
/// has just had. Each is read again first, as Calendar may have changed or dropped it by itself.
pub async fn carry(
    backend: &mut Backend,
    restored: &[Event],
    before: &Event,
    after: &Event,
) -> Result<()> {
    let moved_by = before.first_day().duration_until(after.first_day());
    for own in restored {
        let Some(own) = routes::find_again(backend, own, Scope::This).await? else {
            continue;
        };
        if !own.detached {
            continue;
        }
        let day = own.first_day();
        let usual = usual_on(after, day).or_else(|| usual_on(after, day.saturating_add(moved_by)));
        let Some(usual) = usual else {
            routes::remove(backend, &own, Scope::This).await?;
            continue;
        };
        // A series that has moved may have an occurrence of its own there again.
        let double = routes::find_again(backend, &usual, Scope::This).await?;
        if let Some(double) = double.filter(|it| !it.detached) {
            routes::remove(backend, &double, Scope::This).await?;
        }
        let wanted = as_usual(&own, usual);
        if wanted.fields() != own.fields() {
            routes::save(backend, Some(&own), &wanted, Scope::This).await?;
        }
    }
    Ok(())
}
