//! `calendar.get`, which reads one event with all its details.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::event::EventDetails;
use super::{APP, routes, target};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::Service;
use crate::apps::kit::{Dated, dated};
use crate::error::Result;
use crate::policy::Effect::Read;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Read one calendar event whole: notes, URL, alarms and attendees.";
    Action::new("calendar.get", Read, description, service, plan)
        .keywords("meeting appointment details who is coming invited accepted declined guests link")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    id: String,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<EventDetails>>> {
    Ok(APP.read_plan("Read a calendar event").commit(async move {
        let mut backend = service.open(&context).await?;
        let event = target::find(&mut backend, &input.id).await?;
        let note = (backend.route_note(routes::UNCONFIRMED)).filter(|_| event.unconfirmed);
        Ok(Output::new(dated(event.whole(&backend))).with_notes(note))
    }))
}
