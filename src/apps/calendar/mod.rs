//! Calendar: events with their occurrences expanded, free time, and calendars.

mod alarms;
mod attendees;
mod conflicts;
mod create;
mod delete;
mod event;
mod free;
mod probe;
mod routes;
mod scan;
mod scripted;
mod search;
mod show;
mod shown;
mod skipping;
mod target;
mod thinning;
mod times;
mod update;

use std::sync::Arc;

use crate::action::Action;
use crate::apps::eventkit::{Dated, Entity, Schedule, containers};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::policy::Effect::{Delete, Read, Send, Write};

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "calendar.search",
    can_hide: true,
    probes: probe::probes,
    data_permission: Some(crate::apps::kit::DataPermission::EventKit("Calendars")),
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 10,
        title: "Calendar",
        rule: "app:Calendar",
        ability: "read your calendars, find free time, and add and change events",
    }),
    ..AppDescriptor::new("Calendar", &["com.apple.iCal"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let state = &Schedule::new(mac, Entity::Events);
    state.own([
        Action::new("calendar.search", Read, "Find calendar events by text or dates, like today or tomorrow. By default, the next 7 days. Gaps are in calendar.free.", state, search::search)
            .returns::<search::Events>()
            .tool("calendar_search")
            .keywords("agenda schedule meetings appointments today tomorrow week weekend upcoming next planned plans happening when birthdays"),
        Action::new("calendar.get", Read, "Read one calendar event whole: notes, URL, alarms and attendees.", state, search::get)
            .returns::<Dated<shown::Whole>>()
            .keywords("meeting appointment details who is coming invited accepted declined guests link"),
        Action::new("calendar.free", Read, "Find free time in the calendar, within working hours.", state, free::plan)
            .returns::<free::Free>()
            .keywords("available availability busy gap slot opening spare squeeze fit hour meeting when"),
        Action::new("calendar.create", Write, "Add a calendar event. Reports conflicts.", state, create::create)
            .returns::<Dated<update::Saved>>()
            .tool("calendar_create")
            .keywords("new schedule book put block pencil meeting appointment lunch dinner recurring weekly vacation"),
        Action::new("calendar.update", Write, "Edit or move a calendar event. Returns the old values.", state, update::plan)
            .returns::<Dated<update::Saved>>()
            .tool("calendar_update")
            .keywords("reschedule postpone push back earlier later rename change shift extend meeting appointment"),
        Action::new("calendar.duplicate", Write, "Copy a calendar event, without its attendees or repeats.", state, create::duplicate)
            .returns::<Dated<update::Saved>>()
            .keywords("clone same again another meeting appointment"),
        Action::new("calendar.delete", Delete, "Delete calendar events: one occurrence, the following ones or a series.", state, delete::plan)
            .returns::<Dated<Batch<delete::Deleted>>>()
            .keywords("cancel remove call off clear skip meeting appointment"),
        Action::new("calendar.alarms", Write, "Add or remove a calendar event's alarms.", state, alarms::plan)
            .returns::<Dated<update::Saved>>()
            .keywords("alert notification notify warn minutes before sound meeting appointment"),
        Action::new("calendar.attendees", Send, "Invite people to a calendar event, or remove them.", state, attendees::plan)
            .returns::<attendees::Invited>()
            .keywords("invitation invitee guest participant uninvite meeting"),
        Action::new("calendar.calendars", Read, "List the calendars, with their accounts and colours.", state, containers::list)
            .returns::<containers::Calendars>()
            .keywords("which icloud exchange google subscribed"),
        Action::new("calendar.edit_calendar", Write, "Create, rename or recolour a calendar.", state, containers::edit)
            .returns::<containers::Saved>()
            .keywords("new separate color"),
        Action::new("calendar.delete_calendar", Delete, "Delete a whole calendar and its events.", state, containers::delete)
            .returns::<containers::Deleted>()
            .keywords("remove entire"),
        Action::new("calendar.show", Read, "Show a date or an event in the Calendar app, switch its view, or reload it.", state, show::plan)
            .returns::<Dated<show::Showing>>()
            .keywords("open go to day week month refresh sync"),
    ])
}
