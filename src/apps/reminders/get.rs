//! `reminders.get`, which reads reminders with their notes, flags and alarms.

use std::sync::Arc;

use super::apple_events::read_flag;
use super::reminder::ReminderDetails;
use super::target::{self, Ids};
use super::{APP, routes};
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::kit::{Batch, Dated, dated};
use crate::error::Result;
use crate::policy::Effect::Read;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Read reminders whole: notes, flag and alarms. Apple gives no access to tags \
                       or subtasks.";
    Action::new("reminders.get", Read, description, service, plan)
        .keywords("to-do todo task details")
}

async fn plan(
    service: Arc<Service>,
    input: Ids,
    context: Context,
) -> Result<Planned<Dated<Batch<ReminderDetails>>>> {
    Ok(APP.read_plan("Read reminders").commit(async move {
        let mut backend = service.open(&context).await?;
        let mut found = target::find_all(&mut backend, &input.ids).await?;
        let mut notes = Vec::from_iter(backend.route_note(routes::LIMITS));
        for reminder in found.iter_mut().flatten() {
            if let Err(error) = read_flag(&mut backend, reminder).await {
                notes.push(format!("Flags are unknown: {error}"));
                break;
            }
        }
        let outcomes = found.into_iter().map(|own| Ok(own?.whole(&backend)));
        let output = Batch::output(&input.ids, outcomes.collect())?;
        Ok(output.map(dated).with_notes(notes))
    }))
}
