//! `calendar.update`, which edits or moves an event or a series.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{Change, Details, Saved};
use super::event::{Event, Scope};
use super::target::Target;
use super::{routes, times};
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::moment::{Moment, start_of_next};
use crate::apps::eventkit::{Backend, Service};
use crate::apps::kit::Dated;
use crate::error::{Error, Result};
use crate::policy::Effect::{Delete, Write};
use crate::text::dates::When;
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Edit or move a calendar event. Returns the old values.";
    Action::new("calendar.update", Write, description, service, plan)
        .tool("calendar_update")
        .keywords(
            "reschedule postpone push back earlier later rename change shift extend meeting \
             appointment",
        )
}

#[serde_with::apply(String => #[serde(default)], Vec => #[serde(default)])]
#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    #[serde_with(skip_apply)]
    id: String,
    /// Which occurrences, if it repeats. Default this.
    scope: Option<Scope>,
    title: String,
    /// Keeps the length. A day alone keeps the time, and a time the day. +1h shifts.
    start: String,
    /// A time, a length like 30m, or an all-day event's last day.
    end: String,
    all_day: Option<bool>,
    /// Moves it there.
    calendar: String,
    #[serde(flatten)]
    details: Details,
    /// Fields to empty.
    clear: Vec<Clearable>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Clearable {
    Location,
    Notes,
    Url,
    Repeat,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let target = Target::resolve(&mut backend, &input.id, input.scope).await?;
    let (before, mut after) = (&target.first, target.first.clone());
    for field in &input.clear {
        match field {
            Clearable::Location => after.location.clear(),
            Clearable::Notes => after.notes.clear(),
            Clearable::Url => after.url.clear(),
            Clearable::Repeat => after.rule = None,
        }
    }
    if let Some(title) = given(&input.title) {
        after.title = title.to_owned();
    }
    let mut recipients = before.invitees();
    recipients.extend(input.details.apply(&mut after)?);
    if given(&input.start).or(given(&input.end)).is_some() || input.all_day.is_some() {
        let (named, texts) = (&target.named, (&*input.start, &*input.end));
        times::set(&mut after, texts, input.all_day, Some(named))?;
        // The caller's times are for the named occurrence, but a series is changed through its
        // first occurrence.
        times::move_by_days(&mut after, named.first_day(), before.first_day());
    }
    if given(&input.calendar).is_some() {
        after.calendar = backend.destination(&input.calendar).await?;
    }

    let moves = after.calendar != before.calendar;
    let changes_rule = after.fields()["rule"] != before.fields()["rule"];
    if (moves || changes_rule) && before.repeats() && !target.includes_later() {
        return Err(Error::bad_input(
            "One occurrence cannot have its own calendar or repeats. Give `scope` following or \
             series.",
        ));
    }
    if moves {
        backend.require_eventkit("Moving an event to another calendar")?;
    }
    if changes_rule && after.rule.is_none() {
        backend.require_eventkit("Stopping an event's repeats")?;
    }
    if let Some(rule) = &after.rule
        && (changes_rule || (target.includes_later() && after.first_day() != before.first_day()))
    {
        rule.require_start(after.start)?;
    }
    let dropped = dropped_occurrences(&mut backend, &target, &after, &input.start).await?;
    let change = Change::new(Some(target), after);
    let mut plan = change.plan(&backend, recipients);
    if let Some(dropped) = dropped {
        plan.add_target("Drops", dropped).add_effect(Delete);
    }
    Ok(change.into_commit(&plan, &backend, service, context))
}

/// Describes the occurrences that would be lost if `start` moves a series up to or past its next
/// occurrence. Usually the caller has named the wrong occurrence, so such a move is refused unless
/// the date has its year.
async fn dropped_occurrences(
    backend: &mut Backend,
    target: &Target,
    after: &Event,
    start: &str,
) -> Result<Option<String>> {
    let (named, days) = (&target.named, [&target.first, after].map(Event::first_day));
    let moved_by = days[0].duration_until(days[1]);
    if !target.includes_later() || !moved_by.is_positive() {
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
