//! `reminders.update`, which makes the same change to each of many reminders.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::apple_events::read_flag;
use super::details::{Clearable, Details};
use super::edit::{self, Change, Saved, Saver, Via};
use super::reminder::Reminder;
use super::stored::Ends;
use super::target::{self, Ids};
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::alarm::{self, Alarm};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::kit::{Batch, Dated, Edit, dated};
use crate::error::Result;
use crate::policy::Effect::Write;
use crate::text::given;

// Without these notes, a caller would try to reopen a repeating reminder, which changes nothing.
const MOVED_ON: &str = "A repeating reminder stays open, and moves on to its next date. To undo \
                        that, pass the `due` in `previous`.";
const STILL_OPEN: &str = "A repeating reminder stays open when it is completed, and moves on to \
                          its next date. To undo that, set `due` back.";

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Complete, edit, flag or move reminders. Returns the old values.";
    Action::new("reminders.update", Write, description, service, plan)
        .tool("reminders_update")
        .keywords(
            "mark done tick check cross off finished reopen uncomplete snooze postpone reschedule \
             rename priority important to-do todo task",
        )
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    which: Ids,
    completed: Option<bool>,
    #[serde(flatten)]
    details: Details,
    /// Moves them there.
    #[serde(default)]
    list: String,
    /// Replaces those that are not at a place.
    #[serde(default)]
    alarms: Vec<String>,
    /// With `due` as a day, clearing due drops the time.
    #[serde(default)]
    clear: Vec<Clearable>,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Batch<Saved>>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let list = match given(&input.list) {
        Some(name) => Some(backend.destination(name).await?),
        None => None,
    };
    let mut found = target::find_all(&mut backend, &input.which.ids).await?;
    if input.details.flagged.is_some() {
        for reminder in found.iter_mut().flatten() {
            read_flag(&mut backend, reminder).await?;
        }
    }
    let cannot_reopen = input.completed == Some(false)
        && input.details.is_blank()
        && (found.iter().flatten()).any(|own| own.rule.is_some() && !own.completed);
    let clears_alarms = input.clear.contains(&Clearable::Alarms);
    let ends = Ends::read(&backend).await;
    let change = |before: Result<Reminder>| {
        let before = before?;
        let mut after = input.details.applied(&before, &input.clear)?;
        replace_alarms(&mut after, &input.alarms, clears_alarms)?;
        after.completed = input.completed.unwrap_or(after.completed);
        after.list = list.clone().unwrap_or(after.list);
        ends.require_kept(&backend, &before, &after)?;
        Change::new(&backend, Some(before), after)
    };
    let changes = found.into_iter().map(change).collect();
    // Completing a repeating reminder twice would skip a date.
    let edit = Edit::new(input.which.ids, changes)?.without_repeats(|it| it.after.id.clone());
    let plan = edit::plan(&backend, "Change", edit.changes(), Via::Update);
    Ok(plan.commit(async move {
        let open = |context| Saver::open(&service, context, Via::Update);
        let output = edit.apply(&context, open).await?;
        let has_moved = output.value.done().any(|saved| saved.moved_to_next_date);
        let note = (has_moved.then_some(MOVED_ON)).or(cannot_reopen.then_some(STILL_OPEN));
        Ok(output.map(dated).with_notes(note))
    }))
}

/// Replaces the alarms with those in `texts`, unless `texts` is empty and `clears` is false. Alarms
/// at a place stay, as they could not be put back.
fn replace_alarms(reminder: &mut Reminder, texts: &[String], clears: bool) -> Result<()> {
    let day = reminder.due.map_or_else(moment::today, Moment::day);
    let mut alarms = Vec::new();
    for text in texts.iter().filter_map(|text| given(text)) {
        let alarm = Alarm::parse_among(text, day, &reminder.alarms)?;
        // An alarm that the app itself gave the reminder may stay, although we could not add it.
        if !reminder.alarms.contains(&alarm) {
            reminder.time_of_new(&alarm)?;
        }
        alarms.push(alarm);
    }
    if clears || !alarms.is_empty() {
        reminder.alarms.retain(|alarm| alarm.place.is_some());
        (reminder.alarms).extend(alarms.into_iter().filter(|alarm| alarm.place.is_none()));
        alarm::sort(&mut reminder.alarms);
    }
    Ok(())
}
