//! What the user's settings keep out of reach.

use serde_json::json;

use super::{CALENDAR, REMINDERS, edit_state, routes, state};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn what_is_hidden_is_out_of_reach_on_both_routes() {
    for (mac, _) in routes() {
        let event = state(&mac, CALENDAR)["calendars"][1]["events"][1]["uid"].take();
        let reminder =
            state(&mac, REMINDERS)["accounts"][1]["lists"][0]["reminders"][0]["id"].take();
        let mac = mac
            .set("HIDE", "Exchange/Work,Exchange/Projects")
            .set("ALLOW", "delete,send");
        let mut client = mac.connect();
        for action in [
            "calendar.search",
            "calendar.free",
            "calendar.calendars",
            "reminders.search",
            "reminders.lists",
        ] {
            let shown = client.action(action, json!({})).ok();
            ["Budget", "Stand-up", "Work", "invoice", "Projects"]
                .iter()
                .for_each(|secret| assert_lacks(&shown, secret));
        }
        for (action, arguments) in [
            ("calendar.get", json!({"id": event})),
            ("calendar.show", json!({"id": event})),
            ("calendar.delete", json!({"ids": event})),
            ("calendar.search", json!({"calendars": "Work"})),
            (
                "calendar.edit_calendar",
                json!({"id": "Work", "name": "Open"}),
            ),
            ("reminders.get", json!({"ids": reminder})),
            ("reminders.get", json!({"ids": event})),
            (
                "reminders.update",
                json!({"ids": reminder, "list": "Groceries"}),
            ),
        ] {
            assert!(
                client
                    .action(action, arguments)
                    .fails(NotFound)
                    .starts_with("No "),
                "{action}"
            );
        }
        assert_has(
            &client
                .action("apps.get", json!({"app": "Calendar", "path": "calendars"}))
                .fails(Refused),
            "HIDE",
        );
    }
    for (mac, has_eventkit) in routes() {
        let mac = mac.set("HIDE", "Exchange");
        let mut client = mac.connect();
        assert_lacks(&client.call("reminders_search", json!({})).ok(), "invoice");
        let reply = client.call("calendar_search", json!({}));
        if has_eventkit {
            assert_lacks(&reply.ok(), "Budget")
        } else {
            assert_has(&reply.fails(Permission), "Account/Name")
        }
    }
}

#[test]
fn a_hidden_account_is_not_shown_because_a_calendar_has_its_name() {
    for (mac, has_eventkit) in routes() {
        edit_state(&mac, CALENDAR, |content| {
            content["calendars"][0]["name"] = json!("Exchange")
        });
        let mac = mac.set("HIDE", "Exchange");
        let reply = mac.connect().call("calendar_search", json!({}));
        if has_eventkit {
            assert_lacks(&reply.ok(), "Budget")
        } else {
            assert_has(&reply.fails(Permission), "*/Name")
        }
        let mac = mac.set("HIDE", "*/Exchange,*/Journal,*/Groceries");
        let mut client = mac.connect();
        let events = client.call("calendar_search", json!({})).ok();
        assert_has(&events, "Budget");
        assert_lacks(&events, "Dentist");
        let reminders = client.call("reminders_search", json!({})).ok();
        assert_has(&reminders, "invoice");
        assert_lacks(&reminders, "Milk");
    }
}

#[test]
fn a_change_shows_nothing_that_a_search_may_not() {
    let mac = Mac::sample().set("DENY", "calendar.search,reminders.search");
    let mut client = mac.connect();
    for (action, arguments) in [
        ("calendar.update", json!({"id": "yoga", "title": "X"})),
        ("calendar.duplicate", json!({"id": "Dentist"})),
        ("calendar.alarms", json!({"id": "Dentist", "remove": "9m"})),
        (
            "calendar.attendees",
            json!({"id": "Budget review", "remove": "a@b.example"}),
        ),
        ("calendar.delete", json!({"ids": "yoga"})),
        ("reminders.update", json!({"ids": "Milk"})),
        ("reminders.alarms", json!({"id": "Milk", "remove": "9m"})),
        ("reminders.delete", json!({"ids": "Milk"})),
        ("reminders.show", json!({"id": "Mil"})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(Refused),
            "SHORTCUTS_MCP_DENY",
        );
    }
    let event = json!({"title": "T", "start": "now", "end": "4 days"});
    let made = client.action("calendar.create", event).ok();
    assert_has(&made, "Not checked for conflicts");
    assert_lacks(&made, "Dentist");
}
