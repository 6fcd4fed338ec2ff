//! `reminders.restore`, with which an undo writes reminders' old values, or makes them again.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::apple_events::read_flag;
use super::edit::{self, Change, Saved, Saver, Via};
use super::inverse::{self, RESTORE};
use super::reminder::Reminder;
use super::routes;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::{Backend, Service, values};
use crate::apps::kit::{Batch, Edit, per_item};
use crate::error::{Error, Result};
use crate::policy::Effect::Write;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Give reminders their old values, or make them again.";
    Action::new(RESTORE, Write, description, service, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    reminders: Vec<Item>,
}

#[derive(Deserialize, JsonSchema)]
struct Item {
    id: Option<String>,
    values: Value,
    /// The alarms at a place whose coordinates are known.
    #[serde(default)]
    places: Value,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Batch<Saved>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let ids = Vec::from_iter(input.reminders.iter().flat_map(|it| it.id.clone()));
    let lists = backend.container_ids();
    let found = routes::with_ids(&mut backend, &lists, &ids).await?;
    let mut changes = Vec::new();
    for item in &input.reminders {
        changes.push(per_item(
            change(&mut backend, &found, item, &context).await,
        )?);
    }
    let names = input.reminders.iter().map(|it| it.id.clone());
    let edit = Edit::new(names.map(Option::unwrap_or_default).collect(), changes)?;
    let mut plan = edit::plan(&backend, "Restore", edit.changes(), Via::Update);
    for item in &input.reminders {
        let mut keys = item.values.as_object().into_iter().flat_map(|it| it.keys());
        plan.acts_as(match item.id {
            None => "reminders.create",
            Some(_) if keys.all(|key| key == "alarms") => "reminders.alarms",
            Some(_) => "reminders.update",
        });
    }
    Ok(plan.commit(async move {
        let open = |context| Saver::open(&service, context, Via::Update);
        edit.apply(&context, open).await
    }))
}

async fn change(
    backend: &mut Backend,
    found: &[Reminder],
    item: &Item,
    context: &Context,
) -> Result<Change> {
    let mut before = None;
    if let Some(id) = &item.id {
        let gone = || backend.with_group_note(Error::not_found("It is no longer there."));
        let mut own = routes::pick(found, id).ok_or_else(gone)?;
        if item.values.get("flagged").is_some() {
            read_flag(backend, &mut own).await?;
        }
        let state = values::with_former_home(backend, inverse::state(&own), &item.values);
        context.check_untouched(id, || state)?;
        before = Some(own);
    }
    let present = before.clone().unwrap_or_default();
    let mut after: Reminder = values::applied(backend, &present, &item.values)?;
    after.is_restored = true;
    if item.values.get("rule").is_none() {
        after.rule.clone_from(&present.rule);
    }
    let places: Vec<Alarm> = serde_json::from_value(item.places.clone()).unwrap_or_default();
    for alarm in &mut after.alarms {
        let known = places.iter().find(|place| place.is_read_as(alarm));
        if let Some(known) = known.filter(|_| !present.alarms.contains(alarm)) {
            alarm.clone_from(known);
        }
    }
    let mut change = Change::new(backend, before, after)?;
    change.places = places;
    Ok(change)
}
