//! `reminders.lists`, `reminders.edit_list` and `reminders.delete_list`, whose planners Calendar
//! shares.

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::container_actions::{delete, edit, list};
use crate::apps::eventkit::{Entity, Service};
use crate::policy::Effect::{Delete, Read, Write};

pub fn list_action(service: &Arc<Service>) -> Action {
    let description = "List the reminder lists, with their accounts and colours.";
    let plan = list::<{ Entity::Reminders as usize }>;
    Action::new("reminders.lists", Read, description, service, plan)
        .keywords("which to-do todo icloud exchange")
}

pub fn edit_action(service: &Arc<Service>) -> Action {
    let description = "Create, rename or recolour a reminder list.";
    Action::new("reminders.edit_list", Write, description, service, edit)
        .keywords("new start to-do todo packing checklist color")
}

pub fn delete_action(service: &Arc<Service>) -> Action {
    let id = "reminders.delete_list";
    let description = "Delete a whole list and its reminders.";
    Action::new(id, Delete, description, service, delete).keywords("remove entire to-do todo")
}
