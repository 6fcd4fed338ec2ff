//! The actions on calendars themselves, whose planners Reminders shares.

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::container_actions::{delete, edit, list};
use crate::apps::eventkit::{Entity, Service};
use crate::policy::Effect::{Delete, Read, Write};

pub fn list_action(service: &Arc<Service>) -> Action {
    let description = "List the calendars, with their accounts and colours.";
    let id = "calendar.calendars";
    let plan = list::<{ Entity::Events as usize }>;
    Action::new(id, Read, description, service, plan)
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
