//! Moving a series to a later day drops the occurrences before it. Mostly the caller meant to change
//! it from that day on, and gave the wrong occurrence.

use jiff::civil::Date;

use super::event::Event;
use super::routes;
use super::target::Target;
use crate::apps::eventkit::moment::{Moment, start_of_next};
use crate::apps::eventkit::{Store, Words};
use crate::error::{Error, Result};

/// What would be dropped, if `start` takes the series up to or past its next occurrence.
pub async fn check(
    store: &mut Store,
    target: &Target,
    after: &Event,
    start: &str,
) -> Result<Option<String>> {
    let (named, moved_by) = (
        &target.named,
        target.first.first_day().duration_until(after.first_day()),
    );
    if !target.has_future() || !moved_by.is_positive() {
        return Ok(None);
    }
    let day = named.first_day().saturating_add(moved_by);
    let range = start_of_next(named.first_day())..start_of_next(day);
    let calendar = std::slice::from_ref(&named.calendar);
    let found = routes::between(store, calendar, &range, &Words::of_title(&named.title)).await?;
    let is_passed = |event: &&Event| event.id == named.id && range.contains(&event.start);
    let Some(last) = found.events.iter().rfind(is_passed) else {
        return Ok(None);
    };
    let [from, to] =
        [target.first.first_day(), after.first_day()].map(|day| Moment::Day(day).worded());
    let dropped = format!("The occurrences from {from} until before {to}");
    if start
        .trim()
        .get(..10)
        .is_some_and(|date| date.parse::<Date>().is_ok())
    {
        return Ok(Some(dropped));
    }
    Err(Error::bad_input(format!(
        "{dropped} would be dropped, so nothing was changed. To change it from a later day on, give that occurrence's id, such as {}, with `scope` following. To drop them, write the date in figures.",
        last.public_id()
    )))
}
