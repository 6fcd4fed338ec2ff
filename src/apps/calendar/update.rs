//! `calendar.update`, which edits or moves an event or a series.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{Change, Details, Saved, add_link};
use super::event::Scope;
use super::losses::Losses;
use super::target::Target;
use super::times;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::{Service, change};
use crate::apps::kit::Dated;
use crate::error::{Error, Result};
use crate::policy::Effect::Write;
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

#[derive(PartialEq, Deserialize, JsonSchema)]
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
    change::set_text(&mut after.title, &input.title);
    let recipients = before.invitees();
    let host = input.details.apply(&mut after)?;
    let mut is_past = false;
    if given(&input.start).or(given(&input.end)).is_some() || input.all_day.is_some() {
        let (named, texts) = (&target.named, (&*input.start, &*input.end));
        let mut moved = named.clone();
        let zone = times::set(&mut moved, texts, input.all_day, Some(named))?;
        if target.includes_later() || !before.repeats() {
            times::repeat_in(&mut after, zone, moved.start, &backend)?;
        }
        times::carry_over(&moved, named, before, &mut after);
        // A series is often changed through an occurrence that is over.
        is_past = moved.starts() != named.starts()
            && moved.starts().has_passed()
            && !(target.includes_later() && named.starts().has_passed());
    }
    if given(&input.calendar).is_some_and(|name| name != backend.label(&before.calendar)) {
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
    let clears_unread = before.has_unreadable_rule && input.clear.contains(&Clearable::Repeat);
    if (changes_rule || clears_unread) && after.rule.is_none() {
        backend.require_eventkit("Stopping an event's repeats")?;
    }
    if let Some(rule) = &before.rule
        && !changes_rule
        && target.includes_later()
    {
        let (from, to) = (before.first_time(), after.first_time());
        after.rule = Some(rule.moved(&from, &to, after.all_day)?);
    }
    if let Some(rule) = &after.rule
        && (changes_rule || (target.includes_later() && after.first_day() != before.first_day()))
    {
        rule.require_start(&after.first_time())?;
    }
    let losses = Losses::of(&mut backend, &target, &after, &input.start).await?;
    let change = Change {
        is_past,
        is_lossy: !losses.can_be_restored(),
        ..Change::new(Some(target), after)
    };
    let mut plan = change.plan(&backend, recipients);
    add_link(&mut plan, host);
    losses.add_to(&mut plan);
    change.commit(plan, &mut backend, service, context).await
}
