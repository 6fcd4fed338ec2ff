//! `calendar.restore`, with which an undo writes an event's old values, or makes it again.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::edit::{Change, Saved};
use super::event::{Event, Scope};
use super::exceptions::Exceptions;
use super::inverse::{self, EXCEPTIONS, RESTORE};
use super::target::Target;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::change::fields;
use crate::apps::eventkit::{Backend, Service, values};
use crate::apps::kit::Dated;
use crate::error::{Error, Result};
use crate::policy::Effect::Write;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Give a calendar event its old values, or make it again.";
    Action::new(RESTORE, Write, description, service, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    id: Option<String>,
    scope: Option<Scope>,
    values: Value,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let Some(id) = &input.id else {
        let after: Event = values::applied(&backend, &Event::default(), &input.values)?;
        let change = Change::new(None, after);
        let mut plan = change.plan(&backend, Vec::new());
        plan.acts_as("calendar.create");
        return change.commit(plan, &mut backend, service, context).await;
    };
    let target = Target::resolve(&mut backend, id, input.scope).await?;
    // The id of a part that was split off leads to an occurrence once the split is undone.
    if target.scope == Scope::Series && target.first.id != *id {
        return Err(Error::not_found("It is no longer a series of its own."));
    }
    let state = state_of(&mut backend, &target, &input.values).await?;
    let state = values::with_former_home(&backend, fields(state), &input.values);
    context.check_untouched(id, || state)?;
    let before = &target.first;
    let mut after: Event = values::applied(&backend, before, &input.values)?;
    let old = fields(input.values);
    if !old.contains_key("rule") {
        after.rule.clone_from(&before.rule);
    }
    let (zone, calendar) = (after.zone != before.zone, after.calendar != before.calendar);
    if zone || calendar || (before.rule.is_some() && after.rule.is_none()) {
        backend.require_eventkit("Undoing this")?;
    }
    // An alarm is the user's own, so no invitee sees it.
    let (action, recipients) = match old.keys().all(|key| key == "alarms") {
        true => ("calendar.alarms", Vec::new()),
        false => ("calendar.update", before.invitees()),
    };
    let change = Change::new(Some(target), after);
    let mut plan = change.plan(&backend, recipients);
    plan.acts_as(action)
        .add_recipients(change.adds_email_alarm().then(|| "your own address".into()));
    change.commit(plan, &mut backend, service, context).await
}

/// Returns the target's state, with its exceptions if writing `old` could disturb them.
async fn state_of(backend: &mut Backend, target: &Target, old: &Value) -> Result<Value> {
    let (event, old) = (&target.first, fields(old.clone()));
    if !target.includes_later() || !inverse::moves_occurrences(&old) {
        return Ok(inverse::state(event, &Exceptions::default()).into());
    }
    let earlier = target.earlier_part(backend).await?;
    let exceptions = Exceptions::read(backend, earlier.as_ref().unwrap_or(event), event.start);
    let exceptions = exceptions.await?;
    let mut state = inverse::state(event, &exceptions);
    // A detached occurrence can follow its series neither into a new one nor to another calendar.
    if !exceptions.restored.is_empty() && (earlier.is_some() || old.contains_key(values::HOME)) {
        state.insert(EXCEPTIONS.to_owned(), json!("detached"));
    }
    Ok(state.into())
}
