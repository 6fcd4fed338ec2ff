//! Changes that reach other people because of the calendar or list that they are in.

use serde_json::{Value, json};

use super::{CALENDAR, REMINDERS, each, edit_state, routes, state, without_store};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

/// Shares the calendar Home and the list Groceries.
fn shared(mac: Mac) -> Mac {
    edit_state(&mac, CALENDAR, |all| {
        all["calendars"][0]["shared"] = json!(true)
    });
    edit_state(&mac, REMINDERS, |all| {
        all["accounts"][0]["lists"][1]["shared"] = json!(true)
    });
    mac
}

fn last_dialog(mac: &Mac) -> String {
    let dialogs = mac.log("dialogs");
    dialogs.last().expect("a dialog")["text"]
        .as_str()
        .expect("text")
        .to_owned()
}

fn changes() -> Vec<(&'static str, Value)> {
    vec![
        (
            "calendar.create",
            json!({"title": "T", "start": "tomorrow", "calendar": "Home"}),
        ),
        (
            "calendar.update",
            json!({"id": "Dentist", "notes": "Private"}),
        ),
        (
            "calendar.duplicate",
            json!({"id": "Focus time", "calendar": "Home"}),
        ),
        ("calendar.alarms", json!({"id": "Dentist", "add": "5m"})),
        ("calendar.delete", json!({"ids": "Dentist"})),
        (
            "calendar.edit_calendar",
            json!({"id": "Home", "name": "Private"}),
        ),
        (
            "reminders.create",
            json!({"title": "T", "list": "Groceries"}),
        ),
        (
            "reminders.update",
            json!({"ids": "Milk", "completed": true}),
        ),
        (
            "reminders.update",
            json!({"ids": "Milk", "list": "Reminders"}),
        ),
        (
            "reminders.update",
            json!({"ids": "Renew passport", "list": "Groceries"}),
        ),
        (
            "reminders.alarms",
            json!({"id": "Milk", "add": "2031-03-05 9:00"}),
        ),
        ("reminders.delete", json!({"ids": "Milk"})),
        (
            "reminders.edit_list",
            json!({"id": "Groceries", "name": "Private"}),
        ),
        ("reminders.delete_list", json!({"id": "Groceries"})),
    ]
}

#[test]
fn every_change_in_a_shared_calendar_or_list_asks() {
    // EventKit alone knows it on the last Mac, and the database alone on the second.
    for mac in routes().map(|(mac, _)| mac).chain([without_store("full")]) {
        let mac = shared(mac).set("ALLOW", "delete");
        let before = [CALENDAR, REMINDERS].map(|app| state(&mac, app));
        for (action, arguments) in changes() {
            mac.connect().action(action, arguments).fails(Refused);
            assert_has(&last_dialog(&mac), "To: everyone who shares");
        }
        assert_eq!(mac.log("dialogs").len(), changes().len());
        assert_eq!([CALENDAR, REMINDERS].map(|app| state(&mac, app)), before);
        let mut client = mac.connect();
        let lists = client.action("reminders.lists", json!({})).json();
        assert_eq!(each(&lists["lists"], "shared"), json!([null, true, null]));
        let own = json!({"ids": "Renew passport", "completed": true});
        client.action("reminders.update", own).ok();
    }
}

#[test]
fn a_move_that_takes_notes_to_others_shows_them() {
    let mac = shared(Mac::sample());
    for (action, arguments, recipient, notes) in [
        (
            "reminders.update",
            json!({"ids": "Renew passport", "list": "Groceries"}),
            "shares \"Groceries\"",
            "in the drawer",
        ),
        (
            "reminders.update",
            json!({"ids": "Renew passport", "list": "Projects"}),
            "account \"Exchange\"",
            "in the drawer",
        ),
        (
            "calendar.update",
            json!({"id": "Dentist", "calendar": "Work"}),
            "account \"Exchange\"",
            "insurance card",
        ),
        (
            "calendar.duplicate",
            json!({"id": "Dentist", "calendar": "Work"}),
            "account \"Exchange\"",
            "insurance card",
        ),
    ] {
        mac.connect().action(action, arguments).fails(Refused);
        assert_has(&last_dialog(&mac), recipient);
        assert_has(&last_dialog(&mac), notes);
    }
}

#[test]
fn a_move_that_eventkit_refuses_is_made_by_the_app() {
    for has_subtasks in [false, true] {
        let mac = if has_subtasks {
            Mac::sample()
        } else {
            shared(Mac::sample())
        }
        .set("ALLOW", "send");
        edit_state(&mac, REMINDERS, |all| {
            all["accounts"][0]["lists"][0]["reminders"][0]["hasSubtasks"] = json!(has_subtasks);
        });
        let mut client = mac.connect();
        let change = json!({"ids": "Renew passport", "list": "Groceries", "title": "Passport"});
        let mut moved = client.action("reminders.update", change).json()["results"][0].take();
        let read = client
            .action("reminders.get", json!({"ids": moved["id"]}))
            .json();
        assert_eq!(
            ["title", "list", "notes", "flagged"].map(|key| read["results"][0][key].clone()),
            [
                json!("Passport"),
                json!("Groceries"),
                json!("Photos are in the drawer"),
                json!(true)
            ]
        );
        let mut back = moved["previous"].take();
        back["ids"] = moved["id"].take();
        client.action("reminders.update", back).ok();
        let found = client
            .action("reminders.search", json!({"query": "passport"}))
            .json();
        assert_eq!(each(&found["reminders"], "list"), json!(["Reminders"]));
    }
}
