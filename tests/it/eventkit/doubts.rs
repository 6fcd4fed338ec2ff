//! Ways in which EventKit on a real Mac may differ from the usual model.

use std::time::Duration;

use serde_json::{Value, json};

use super::{CALENDAR, each, edit_state, with_access, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

fn doubting(doubt: &str) -> Mac {
    let mac = Mac::sample();
    mac.edit(|mac| mac["doubts"] = json!([doubt]));
    mac
}

fn edit_events(mac: &Mac, key: &str, value: Value) {
    edit_state(mac, CALENDAR, |content| {
        for calendar in content["calendars"].as_array_mut().expect("calendars") {
            for event in calendar["events"].as_array_mut().expect("events") {
                event[key] = value.clone();
            }
        }
    });
}

#[test]
fn the_bridges_oddities_change_no_result() {
    let results = |mac: Mac| {
        let mut client = mac.connect();
        let event = json!({"title": "Gym", "start": "2031-03-03 18:00", "calendar": "Home", "alarms": ["10m"], "repeat": "FREQ=YEARLY;BYMONTH=3;BYDAY=MO"});
        let made = client.call("calendar_create", event).json();
        let work = client
            .call("calendar_search", json!({"calendars": ["Work"]}))
            .json();
        let reminders = client.call("reminders_search", json!({})).json();
        json!([
            made["repeat"],
            made["alarms"],
            each(&work["events"], "title"),
            each(&reminders["reminders"], "title")
        ])
    };
    let usual = results(Mac::sample());
    assert_has(&usual.to_string(), "BYMONTH=3");
    for doubt in ["unset_is_undefined", "bridged_arrays_drop_objects"] {
        assert_eq!(results(doubting(doubt)), usual, "{doubt}");
    }
}

#[test]
fn an_event_in_no_calendar_is_left_out_and_sinks_no_search() {
    let mac = Mac::sample();
    let event = |id: &str, is_orphan: bool| json!({"uid": id, "summary": id, "start": "2031-03-03T10:00:00Z", "end": "2031-03-03T11:00:00Z", "$withoutCalendar": is_orphan});
    let mac = with_events(mac, json!([event("Orphan", true), event("Kept", false)]));
    let found = mac.connect().call(
        "calendar_search",
        json!({"start": "2031-03-02", "end": "2031-03-04"}),
    );
    assert_eq!(each(&found.json()["events"], "title"), json!(["Kept"]));
}

#[test]
fn apple_events_stand_in_when_eventkit_withholds_its_data() {
    let mac = doubting("eventkit_withholds_data");
    let mut client = mac.connect();
    let found = client.call("calendar_search", json!({})).ok();
    assert_has(&found, "Dentist");
    assert_has(&found, "without the Calendars permission");
    mac.edit_app(CALENDAR, json!({"automation": "denied"}));
    assert_has(
        &client.call("calendar_search", json!({})).fails(Permission),
        "EventKit",
    );
}

#[test]
fn a_grant_that_an_apple_event_brought_is_used_at_once() {
    let mac = with_access(Mac::sample(), "by_apple_event").set("APP_TIMEOUT", "2");
    mac.edit(|mac| mac["macos"] = json!("26.0"));
    let found = mac.connect().call("calendar_search", json!({})).ok();
    assert_has(&found, "Dentist");
    assert_lacks(&found, "without the Calendars permission");
}

#[test]
fn a_store_that_goes_stale_is_replaced() {
    let mac = doubting("event_store_goes_stale");
    let mut client = mac.connect();
    assert_has(&client.call("calendar_search", json!({})).ok(), "Dentist");
    edit_events(&mac, "summary", json!("Renamed"));
    std::thread::sleep(Duration::from_millis(1100));
    assert_has(&client.call("calendar_search", json!({})).ok(), "Renamed");
}

#[test]
fn a_change_by_apple_events_is_read_back_from_a_new_store_however_often() {
    let mac = doubting("event_store_goes_stale").set("ALLOW", "send");
    let mut client = mac.connect();
    let event = json!({"title": "Tea", "start": "2031-03-10 16:00", "calendar": "Home"});
    let id = client.call("calendar_create", event).json()["id"].take();
    // A process gets no data from more than ten stores.
    for guest in 0..11 {
        let address = format!("guest{guest}@example.org");
        client
            .action("calendar.attendees", json!({"id": id, "add": [address]}))
            .ok();
        let read = client.action("calendar.get", json!({"id": id})).ok();
        assert_has(&read, &address);
        assert_lacks(&read, "without the Calendars permission");
    }
}
