//! Calendar: events with their occurrences expanded, free time, and calendars.

mod alarms;
mod apple_events;
mod attendees;
mod calendars;
mod conflicts;
mod create;
mod delete;
mod edit;
mod event;
mod exceptions;
mod free;
mod get;
mod inverse;
mod losses;
mod probe;
mod range;
mod rejoin;
mod restore;
mod routes;
mod search;
mod show;
mod stored;
mod target;
mod times;
mod twin;
mod update;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::{Entity, Service};
use crate::apps::kit::{AppDescriptor, BundleSwitch, DataPermission, Mac};

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "calendar.search",
    can_hide: true,
    probes: probe::probes,
    data_permission: Some(DataPermission::EventKit("Calendars")),
    bundle_switch: Some(BundleSwitch {
        position: 10,
        title: "Calendar",
        rule: "app:Calendar",
        ability: "read your calendars, find free time, and add and change events",
    }),
    ..AppDescriptor::new("Calendar", &["com.apple.iCal"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let service = &Service::new(mac, &APP, Entity::Events);
    vec![
        search::action(service),
        get::action(service),
        free::action(service),
        create::action(service),
        update::action(service),
        create::duplicate_action(service),
        delete::action(service),
        alarms::action(service),
        attendees::action(service),
        calendars::list_action(service),
        calendars::edit_action(service),
        calendars::delete_action(service),
        show::action(service),
        restore::action(service),
        rejoin::action(service),
    ]
}
