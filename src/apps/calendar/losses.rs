//! Finds the occurrences that a change to a series would drop, so that the user can be asked.

use std::collections::HashSet;

use jiff::civil::Date;
use jiff::{SignedDuration, Timestamp};

use super::event::Event;
use super::exceptions::Exceptions;
use super::routes;
use super::target::Target;
use crate::apps::eventkit::Backend;
use crate::apps::eventkit::moment::{Moment, start_of_next, years_after};
use crate::error::{Error, Result};
use crate::policy::{Effect, Plan};
use crate::text::counted;
use crate::text::dates::When;

/// How far ahead two rules are compared.
const YEARS_COMPARED: i16 = 10;
const UNKNOWN_EXCEPTIONS: &str = "Any changes to single occurrences, which cannot be read.";

#[derive(Default)]
pub struct Losses {
    /// The occurrences that a move jumps over.
    passed: Option<String>,
    /// The occurrences that the new rule lacks.
    cut: Option<String>,
    exceptions: Option<String>,
}

impl Losses {
    /// `start` is the caller's text for the new start.
    pub async fn of(
        backend: &mut Backend,
        target: &Target,
        after: &Event,
        start: &str,
    ) -> Result<Self> {
        let before = &target.first;
        if !target.includes_later() || before.fields() == after.fields() {
            return Ok(Self::default());
        }
        let passed = passed(backend, target, after, start).await?;
        // A rule's count runs from the series' own first occurrence.
        let series = target.earlier_part(backend).await?;
        let series = series.as_ref().unwrap_or(before);
        let cut = cut(series, before, after);
        let is_moved = (before.start, before.all_day) != (after.start, after.all_day);
        let is_parted = series.start < before.start || before.calendar != after.calendar;
        let mut exceptions = None;
        if before.unconfirmed && (is_moved || cut.is_some()) {
            exceptions = Some(UNKNOWN_EXCEPTIONS.to_owned());
        } else if is_moved || is_parted || cut.is_some() {
            let found = Exceptions::read(backend, series, before.start).await?;
            let (mut edited, deleted) = (found.edited, found.deleted);
            // One that was changed back can follow its series, but not into another or another calendar.
            let left_behind = found.restored.iter().filter(|_| is_parted);
            edited.extend(left_behind.map(Event::first_day));
            // A rule that only ends sooner leaves the exceptions before its end alone.
            let from = cut.filter(|_| !is_moved && !is_parted && after.rule.is_some());
            let is_hit = |day: &&Date| from.is_none_or(|(first, _)| **day >= first);
            let returning = if is_moved { deleted } else { 0 };
            exceptions = describe(edited.iter().filter(is_hit).count(), returning);
        }
        let cut = cut.map(|(first, count)| {
            let first = Moment::Day(first).worded();
            match count {
                Some(count) => format!("{}, the first on {first}", counted(count, "occurrence")),
                None => format!("Occurrences from {first} on"),
            }
        });
        Ok(Self {
            passed,
            cut,
            exceptions,
        })
    }

    /// Whether setting the old start and rule again brings back all that is lost.
    pub fn can_be_restored(&self) -> bool {
        self.exceptions.is_none()
    }

    pub fn add_to(&self, plan: &mut Plan) {
        for (label, loss) in [
            ("Drops", &self.passed),
            ("Drops", &self.cut),
            ("May undo", &self.exceptions),
        ] {
            if let Some(loss) = loss {
                plan.add_target(label, loss).add_effect(Effect::Delete);
            }
        }
    }
}

fn describe(edited: usize, deleted: usize) -> Option<String> {
    let parts = [("changes to", edited), ("deletion of", deleted)].into_iter();
    let parts = parts.filter(|(_, count)| *count > 0);
    let part = |(what, count)| format!("The {what} {}.", counted(count, "single occurrence"));
    Some(Vec::from_iter(parts.map(part)).join(" ")).filter(|text| !text.is_empty())
}

/// Returns the first day that `after` no longer has, and how many it lacks unless they never end.
fn cut(series: &Event, before: &Event, after: &Event) -> Option<(Date, Option<usize>)> {
    if before.has_unreadable_rule {
        return (after.rule.is_some()).then_some((before.first_day(), None));
    }
    let horizon = years_after(before.start.max(Timestamp::now()), YEARS_COMPARED);
    let moved_by = before.start.duration_until(after.start);
    let days = |series: &Event, from, to| {
        let (zone, starts) = (
            series.time_zone(),
            series.starts_between(from, to).into_iter(),
        );
        Vec::from_iter(starts.map(|start| zone.to_datetime(start).date()))
    };
    let old = days(series, before.start, horizon);
    let new_horizon = horizon.checked_add(moved_by + SignedDuration::from_hours(48));
    let new = days(after, after.start, new_horizon.unwrap_or(horizon));
    let is_endless = |event: &Event| event.rule.as_ref().is_some_and(|rule| rule.is_endless());
    let (first, count) = if old.first() == new.first() {
        let new: HashSet<_> = new.into_iter().collect();
        let mut lost = old.iter().filter(|day| !new.contains(day));
        (lost.next()?, 1 + lost.count())
    } else if is_endless(after) {
        // The series moves, so only the numbers can be compared, and the horizon may cut off one.
        (old.first()?, old.len().checked_sub(new.len() + 2)? + 2)
    } else {
        (old.get(new.len())?, old.len() - new.len())
    };
    Some((*first, (!is_endless(before)).then_some(count)))
}

/// Describes the occurrences that would be lost if `start` moves a series up to or past its next
/// occurrence. Usually the caller has named the wrong occurrence, so such a move is refused unless
/// the date has its year.
async fn passed(
    backend: &mut Backend,
    target: &Target,
    after: &Event,
    start: &str,
) -> Result<Option<String>> {
    let (named, days) = (&target.named, [&target.first, after].map(Event::first_day));
    let moved_by = days[0].duration_until(days[1]);
    if !moved_by.is_positive() {
        return Ok(None);
    }
    let day = named.first_day().saturating_add(moved_by);
    let range = start_of_next(named.first_day())..start_of_next(day);
    let calendar = std::slice::from_ref(&named.calendar);
    let found =
        routes::between(backend, calendar, &range, routes::with_title(&named.title)).await?;
    let is_passed = |event: &&Event| event.id == named.id && range.contains(&event.start);
    let Some(last) = found.events.iter().rfind(is_passed) else {
        return Ok(None);
    };
    let [from, to] = days.map(|day| Moment::Day(day).worded());
    let dropped = format!("The occurrences from {from} until before {to}");
    if When::parse(start).is_ok_and(|start| start.has_year()) {
        return Ok(Some(dropped));
    }
    Err(Error::bad_input(format!(
        "{dropped} would be dropped, so nothing was changed. To change it from a later day on, give \
         that occurrence's id, such as {}, with `scope` following. To drop them, write the date \
         with its year.",
        last.public_id()
    )))
}
