//! Reminders and their lists. Apple offers no route to tags, sections or subtasks.

mod alarms;
mod apple_events;
mod create;
mod delete;
mod details;
mod edit;
mod get;
mod inverse;
mod lists;
mod probe;
mod reminder;
mod restore;
mod routes;
mod search;
mod show;
mod stored;
mod target;
mod twin;
mod update;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::{Entity, Service};
use crate::apps::kit::{AppDescriptor, BundleSwitch, DataPermission, Mac};

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "reminders.search",
    can_hide: true,
    probes: probe::probes,
    data_permission: Some(DataPermission::EventKit("Reminders")),
    bundle_switch: Some(BundleSwitch {
        position: 20,
        title: "Reminders",
        rule: "app:Reminders",
        ability: "find, add, complete and change your reminders",
    }),
    ..AppDescriptor::new("Reminders", &["com.apple.reminders"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let service = &Service::new(mac, &APP, Entity::Reminders);
    vec![
        search::action(service),
        get::action(service),
        create::action(service),
        update::action(service),
        alarms::action(service),
        delete::action(service),
        lists::list_action(service),
        lists::edit_action(service),
        lists::delete_action(service),
        show::action(service),
        restore::action(service),
    ]
}
