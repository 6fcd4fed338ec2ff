//! `previous` undoes a change, and a change with nothing to do says so.

use serde_json::{Value, json};

use super::{item, routes, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac};

/// Makes a change and undoes it. Gives the result of that.
fn undone(client: &mut Client, action: &str, change: Value) -> Value {
    let mut done = client.action(action, change).json();
    let mut previous = done["previous"].take();
    assert!(previous.is_object(), "{done}");
    previous["id"] = done["id"].take();
    item(client.action(action, previous).json())
}

#[test]
fn alarms_attendees_and_names_go_back() {
    for (mac, _) in routes() {
        let mac = mac.set("ALLOW", "send");
        let mut client = mac.connect();
        let add = ["1h (sound Glass)", "1h (email)"];
        let before = client.action("calendar.alarms", json!({"id": "Dentist", "add": add}));
        let before = item(before.json());
        assert_eq!(
            before["alarms"],
            json!(["1h before", "1h before (sound Glass)", "1h before (email)"])
        );
        for change in [
            json!({"id": "Dentist", "remove": "all", "add": "5m"}),
            json!({"id": "Dentist", "remove": "1h before"}),
        ] {
            assert_eq!(undone(&mut client, "calendar.alarms", change), before);
        }
        let invite = json!({"id": "Budget review", "add": "bo@example.org"});
        let people = undone(&mut client, "calendar.attendees", invite)["attendees"].take();
        assert_eq!(people.as_array().map(Vec::len), Some(2), "{people}");
        let rename = json!({"id": "Groceries", "name": "Food", "color": "#000000"});
        let list = undone(&mut client, "reminders.edit_list", rename);
        assert_eq!([&list["id"], &list["color"]], ["Groceries", "#34C759"]);
    }
    let mac = Mac::sample();
    let alarm = json!({"id": "Milk", "add": "2031-03-05 9:00"});
    let milk = undone(&mut mac.connect(), "reminders.alarms", alarm);
    assert_eq!((&milk["title"], milk.get("alarms")), (&json!("Milk"), None));
}

#[test]
fn a_change_goes_back_in_any_scope() {
    for scope in ["this", "following", "series"] {
        let swim = json!([{"uid": "S", "summary": "Swim", "start": "2031-03-06T07:00:00", "end": "2031-03-06T08:00:00", "recurrence": "FREQ=DAILY"}]);
        let mac = with_events(Mac::sample(), swim);
        let mut client = mac.connect();
        let change =
            json!({"id": "S@20310308T070000Z", "scope": scope, "title": "Dive", "start": "9:00"});
        undone(&mut client, "calendar.update", change);
        let week = json!({"start": "2031-03-06", "end": "2031-03-12", "query": "swim"});
        let found = client.action("calendar.search", week).ok();
        assert_eq!(found.matches("T07:00:00").count(), 7, "{scope}: {found}");
    }
}

#[test]
fn what_is_already_so_is_no_error_and_asks_nobody() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (action, arguments, key) in [
        (
            "calendar.update",
            json!({"id": "Budget review", "location": "Room 4"}),
            "unchanged",
        ),
        (
            "calendar.alarms",
            json!({"id": "Dentist", "add": "1h"}),
            "unchanged",
        ),
        (
            "calendar.attendees",
            json!({"id": "Budget review", "add": "ines@example.org"}),
            "unchanged",
        ),
        (
            "calendar.edit_calendar",
            json!({"id": "Home", "name": "Home"}),
            "unchanged",
        ),
        ("calendar.edit_calendar", json!({"name": "home"}), "existed"),
        (
            "contacts.create_group",
            json!({"name": "family"}),
            "existed",
        ),
        (
            "contacts.update_group",
            json!({"id": "Family", "name": "Family", "add": "Mom"}),
            "unchanged",
        ),
        ("contacts.save", json!({}), "unchanged"),
    ] {
        let result = client.action(action, arguments).json();
        assert_eq!(
            (&result[key], result.get("previous")),
            (&json!(true), None),
            "{action}: {result}"
        );
    }
    assert!(mac.log("dialogs").is_empty());
    let page = client
        .action("calendar.calendars", json!({"limit": 1}))
        .json();
    assert_eq!(page["total"], 4);
    let rest = client.action("calendar.calendars", json!({"cursor": page["next_cursor"]}));
    assert_eq!(rest.json()["calendars"].as_array().map(Vec::len), Some(3));
}

#[test]
fn a_new_start_with_the_same_end_goes_back() {
    let mac = Mac::sample();
    let change = json!({"id": "Dentist", "start": "14:00", "end": "15:45"});
    let event = undone(&mut mac.connect(), "calendar.update", change);
    let times = ["start", "end"].map(|key| &event[key].as_str().expect(key)[11..16]);
    assert_eq!(times, ["15:00", "15:45"]);
}

#[test]
fn an_alarm_at_a_place_cannot_come_back_and_so_removing_it_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let place = json!({"name": "Shop", "latitude": 1, "longitude": 2});
    client
        .action("reminders.alarms", json!({"id": "Milk", "place": place}))
        .ok();
    let remove = json!({"id": "Milk", "remove": "all"});
    client
        .action("reminders.alarms", remove.clone())
        .fails(Refused);
    assert!(
        mac.log("dialogs")[0]["text"]
            .to_string()
            .contains("arriving at Shop")
    );
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let removed = client.action("reminders.alarms", remove).json();
    assert!(
        removed["previous"].is_null() && removed["unchanged"].is_null(),
        "{removed}"
    );
}
