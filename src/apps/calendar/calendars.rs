//! The actions on calendars themselves, whose planners Reminders shares.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use crate::action::Action;
use crate::apps::eventkit::Service;
use crate::apps::eventkit::container_actions::{Shown, delete, edit, list};
use crate::apps::kit::Listed;
use crate::policy::Effect::{Delete, Read, Write};

pub fn list_action(service: &Arc<Service>) -> Action {
    let description = "List the calendars, with their accounts and colours.";
    let id = "calendar.calendars";
    Action::new(id, Read, description, service, list::<Calendar>)
        .keywords("which icloud exchange google subscribed")
}

pub fn edit_action(service: &Arc<Service>) -> Action {
    let description = "Create, rename or recolour a calendar.";
    Action::new("calendar.edit_calendar", Write, description, service, edit)
        .keywords("new separate color")
}

pub fn delete_action(service: &Arc<Service>) -> Action {
    let id = "calendar.delete_calendar";
    let description = "Delete a whole calendar and its events.";
    Action::new(id, Delete, description, service, delete).keywords("remove entire")
}

#[derive(Serialize, JsonSchema)]
#[serde(transparent)]
struct Calendar(Shown);

impl Listed for Calendar {
    const KEY: &'static str = "calendars";
}

impl From<Shown> for Calendar {
    fn from(shown: Shown) -> Self {
        Self(shown)
    }
}
