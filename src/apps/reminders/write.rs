//! `reminders.create`, `reminders.update` and `reminders.delete`, each for many at once.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::edit::{Clearable, Edit};
use super::reminder::{Reminder, Whole};
use super::routes;
use super::routes::Change;
use super::search::Ids;
use super::{following, saving};
use crate::action::{Context, Planned};
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Route, Schedule, Store, dated, given, require_few};
use crate::apps::kit::legacy::{Batch, batch};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::counted;

const STILL_OPEN: &str = "A repeating reminder stays open when it is completed, and moves on to its next date. To undo that, set `due` back.";

#[derive(Deserialize, JsonSchema)]
pub struct Create {
    #[serde(flatten)]
    one: Edit,
    #[serde(default)]
    list: String,
    /// To add several instead.
    reminders: Option<Vec<Edit>>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Update {
    #[serde(flatten)]
    which: Ids,
    completed: Option<bool>,
    #[serde(flatten)]
    edit: Edit,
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

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: Whole,
}

pub async fn create(schedule: Arc<Schedule>, input: Create, context: Context) -> Result<Planned> {
    let edits = match input.reminders {
        Some(several) if input.one.is_blank() => several,
        Some(several) if !several.is_empty() => {
            return Err(Error::bad_input(
                "Give one reminder's fields or `reminders`, not both. Only `list` is shared, so put the other fields in each reminder.",
            ));
        }
        _ => vec![input.one],
    };
    require_few(edits.len())?;
    let mut store = schedule.open(&context).await?;
    let blank = Reminder {
        list: store.destination(&input.list).await?,
        ..Reminder::default()
    };
    let change = |edit: &Edit| {
        given(&edit.title).ok_or_else(|| Error::bad_input("Give each reminder a `title`."))?;
        let mut after = edit.applied(&blank, &[])?;
        // Only a flag that is set is worth an Apple event.
        after.flagged.take_if(|flagged| !*flagged);
        Change {
            before: None,
            after,
        }
        .checked(&store)
    };
    let changes = edits.iter().map(change).collect();
    let titles = edits.into_iter().map(|edit| edit.title).collect();
    saving_all(schedule, &store, "Add", titles, changes, None, context)
}

pub async fn update(schedule: Arc<Schedule>, input: Update, context: Context) -> Result<Planned> {
    let mut store = schedule.open_to_plan(&context).await?;
    let list = match given(&input.list) {
        Some(name) => Some(store.destination(name).await?),
        None => None,
    };
    let mut found = routes::lookup(&mut store, &input.which.ids).await?;
    if input.edit.flagged.is_some() {
        for reminder in found.iter_mut().flatten() {
            routes::read_flag(&mut store, reminder).await?;
        }
    }
    let is_repeating = |reminder: &Reminder| reminder.rule.is_some() && !reminder.completed;
    let cannot_reopen = input.completed == Some(false)
        && input.edit.is_blank()
        && found.iter().flatten().any(is_repeating);
    let change = |before: Reminder| {
        let mut after = input.edit.applied(&before, &input.clear)?;
        following::replace_alarms(
            &mut after,
            &input.alarms,
            input.clear.contains(&Clearable::Alarms),
        )?;
        after.completed = input.completed.unwrap_or(after.completed);
        after.list = list.clone().unwrap_or(after.list);
        Change {
            before: Some(before),
            after,
        }
        .checked(&store)
    };
    let changes = found
        .into_iter()
        .map(|reminder| reminder.and_then(change))
        .collect();
    saving_all(
        schedule,
        &store,
        "Change",
        input.which.ids,
        changes,
        cannot_reopen.then_some(STILL_OPEN),
        context,
    )
}

/// `names` are what the caller called them.
fn saving_all(
    schedule: Arc<Schedule>,
    store: &Store,
    verb: &str,
    names: Vec<String>,
    changes: Vec<Result<Change>>,
    note: Option<&'static str>,
    context: Context,
) -> Result<Planned> {
    batch::require_any(&names, &changes)?;
    Ok(
        saving::draft(store, verb, &changes, turning).committing(async move {
            let saved = saving::commit(&schedule, changes, turning, &context).await?;
            let advice = saved.iter().flatten().find_map(saving::Saved::advice);
            let advice = advice.or(note.map(str::to_owned));
            Ok(dated(Batch::of(&names, saved)?).with_notes(advice))
        }),
    )
}

fn turning(store: &Store, from: &Reminder, into: &Reminder) -> Fields {
    let mut arguments = change::old_values(&into.whole(store), &from.whole(store));
    let mut also_clear = Vec::new();
    // The day alone would keep the time.
    if let (Some(Moment::At(_)), Some(Moment::Day(_))) = (from.due, into.due) {
        also_clear.push(json!("due"));
    }
    match following::alarms_to_name(from, into) {
        Some(alarms) if !alarms.is_empty() => {
            arguments.insert("alarms".to_owned(), json!(alarms));
        }
        // Apple events cannot remove one, and the rest should still go back.
        Some(_) if store.route() == Route::EventKit => also_clear.push(json!("alarms")),
        _ => {}
    }
    if !also_clear.is_empty()
        && let Value::Array(clear) = arguments.entry("clear").or_insert(json!([]))
    {
        clear.extend(also_clear);
    }
    arguments
}

pub async fn delete(schedule: Arc<Schedule>, input: Ids, context: Context) -> Result<Planned> {
    let mut store = schedule.open_to_plan(&context).await?;
    let found = routes::lookup(&mut store, &input.ids).await?;
    let doomed: Vec<_> = found
        .into_iter()
        .map(|own| own.and_then(|own| store.writable(&own.list).map(|_| own)))
        .collect();
    batch::require_any(&input.ids, &doomed)?;
    let targets: Vec<_> = doomed
        .iter()
        .flatten()
        .map(|own| ("Reminder", own.headline(&store)))
        .collect();
    let summary = format!(
        "Delete {}, with any subtasks",
        counted(targets.len(), "reminder")
    );
    let mut plan = Planned::legacy(Effect::Delete, summary, async move {
        let mut store = schedule.open(&context).await?;
        let doomed = routes::if_unchanged(&mut store, doomed, |own| Some(own)).await?;
        let removed = routes::remove(&mut store, doomed).await;
        let shown = |own: Reminder| Deleted {
            deleted: own.whole(&store),
        };
        let outcomes = removed.into_iter().map(|own| own.map(shown)).collect();
        Batch::of(&input.ids, outcomes).map(dated)
    });
    (plan.items_changed, plan.targets, plan.reads_content) = (targets.len(), targets, true);
    Ok(plan)
}
