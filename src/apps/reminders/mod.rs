//! Reminders and their lists. Apple offers no route to tags, sections or subtasks.

mod alarms;
mod edit;
mod following;
mod probe;
mod reminder;
mod routes;
mod saving;
mod scripted;
mod search;
mod write;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::{Dated, Entity, Schedule, containers};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::policy::Effect::{Delete, Read, Write};

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "reminders.search",
    can_hide: true,
    probes: probe::probes,
    data_permission: Some(crate::apps::kit::DataPermission::EventKit("Reminders")),
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 20,
        title: "Reminders",
        rule: "app:Reminders",
        ability: "find, add, complete and change your reminders",
    }),
    ..AppDescriptor::new("Reminders", &["com.apple.reminders"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let state = &Schedule::new(mac, Entity::Reminders);
    state.own([
        Action::new("reminders.search", Read, "Find reminders. By default, all open ones. Notes and flags are in reminders.get.", state, search::search)
            .returns::<search::Reminders>()
            .tool("reminders_search")
            .keywords("to-do todo tasks due today tomorrow upcoming overdue late outstanding left need shopping grocery list chores errands finished"),
        Action::new("reminders.get", Read, "Read reminders whole: notes, flag and alarms. Apple gives no access to tags or subtasks.", state, search::get)
            .returns::<Dated<Batch<reminder::Whole>>>()
            .keywords("to-do todo task details"),
        Action::new("reminders.create", Write, "Add a reminder, or several. Tags and subtasks are not possible.", state, write::create)
            .returns::<Dated<Batch<saving::Saved>>>()
            .tool("reminders_create")
            .keywords("remind me remember don't forget new to-do todo task put buy shopping grocery list"),
        Action::new("reminders.update", Write, "Complete, edit, flag or move reminders. Returns the old values.", state, write::update)
            .returns::<Dated<Batch<saving::Saved>>>()
            .tool("reminders_update")
            .keywords("mark done tick check cross off finished reopen uncomplete snooze postpone reschedule rename priority important to-do todo task"),
        Action::new("reminders.alarms", Write, "Add or remove a reminder's alarms, by time or by place.", state, alarms::plan)
            .returns::<Dated<saving::Saved>>()
            .keywords("remind me when I arrive leave get home location geofence alert notification"),
        Action::new("reminders.delete", Delete, "Delete reminders.", state, write::delete)
            .returns::<Dated<Batch<write::Deleted>>>()
            .keywords("remove clear get rid to-do todo task"),
        Action::new("reminders.lists", Read, "List the reminder lists, with their accounts and colours.", state, containers::list)
            .returns::<containers::Lists>()
            .keywords("which to-do todo icloud exchange"),
        Action::new("reminders.edit_list", Write, "Create, rename or recolour a reminder list.", state, containers::edit)
            .returns::<containers::Saved>()
            .keywords("new start to-do todo packing checklist color"),
        Action::new("reminders.delete_list", Delete, "Delete a whole list and its reminders.", state, containers::delete)
            .returns::<containers::Deleted>()
            .keywords("remove entire to-do todo"),
        Action::new("reminders.show", Read, "Show a reminder or a list in the Reminders app.", state, search::show)
            .returns::<search::Showing>()
            .keywords("open reveal screen"),
    ])
}
