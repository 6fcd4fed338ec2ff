//! A series keeps its occurrences and its time zone, or the user is asked.

use serde_json::{Value, json};

use super::calendar::{events, series};
use super::{CALENDAR, REMINDERS, each, edit_state, item, routes, with_access, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

const FOUR_WEEKS: &str = "FREQ=WEEKLY;UNTIL=20310327T070000Z";

fn starts(client: &mut Client) -> Vec<Value> {
    let starts = each(&events(client, "2031-02-01", "2031-06-01"), "start");
    starts.as_array().expect("a list").clone()
}

/// Completes the reminder Swim until it stays completed, and returns each date that it had.
fn due_dates(client: &mut Client) -> Vec<Value> {
    let mut reminder = client
        .action("reminders.get", json!({"ids": "Swim"}))
        .json();
    let mut dates = Vec::new();
    while reminder["results"][0]["completed"] != true {
        dates.push(reminder["results"][0]["due"].take());
        assert!(dates.len() < 20, "{dates:?}");
        let complete = json!({"ids": "Swim", "completed": true});
        reminder = client.action("reminders.update", complete).json();
    }
    dates
}

fn with_reminder(mac: Mac, rule: &str) -> Mac {
    edit_state(&mac, REMINDERS, |all| {
        let own = &mut all["accounts"][0]["lists"][1]["reminders"][0];
        *own = json!({"id": own["id"], "name": "Swim", "due": "2031-03-06T07:00:00Z", "recurrence": rule});
    });
    mac
}

#[test]
fn a_moved_series_has_as_many_occurrences_and_goes_back() {
    for (mac, has_eventkit) in routes() {
        for (id, mut change) in [
            ("S", json!({"start": "7:10"})),
            ("S", json!({"start": "-10m"})),
            ("S", json!({"start": "+1d"})),
            ("S", json!({"start": "-1d"})),
            ("S", json!({"start": "7:10", "repeat": FOUR_WEEKS})),
            ("S", json!({"all_day": true})),
            ("S@20310327T070000Z", json!({"start": "23:00"})),
            (
                "S@20310313T070000Z",
                json!({"start": "7:10", "scope": "following"}),
            ),
        ] {
            if change.get("scope").is_none() {
                change["scope"] = json!("series");
            } else if !has_eventkit {
                continue;
            }
            edit_state(&mac, CALENDAR, |all| {
                all["calendars"]
                    .as_array_mut()
                    .expect("calendars")
                    .truncate(1);
                all["calendars"][0]["events"] = series(FOUR_WEEKS);
            });
            let mut client = mac.connect();
            let before = starts(&mut client);
            change["id"] = json!(id);
            let mut done = client.action("calendar.update", change.clone()).json();
            let after = starts(&mut client);
            assert!(after.len() == 4 && after != before, "{change}: {after:?}");
            let mut back = done["previous"].take();
            back["id"] = done["id"].take();
            client.action("calendar.update", back).ok();
            assert_eq!(starts(&mut client), before, "{change}");
        }
    }
}

#[test]
fn a_moved_reminder_has_as_many_dates_or_is_refused() {
    for due in ["7:10", "-10m", "2031-03-07"] {
        let mac = with_reminder(Mac::sample(), FOUR_WEEKS);
        let mut client = mac.connect();
        client
            .action("reminders.update", json!({"ids": "Swim", "due": due}))
            .ok();
        assert_eq!(due_dates(&mut client).len(), 4, "{due}");
    }
    let mac = with_reminder(with_access(Mac::sample(), "denied"), FOUR_WEEKS);
    // The move gives it its first alarm, which Apple events cannot take away.
    let mac = mac.set("ALLOW", "delete");
    let mut client = mac.connect();
    let mut update = |due| client.action("reminders.update", json!({"ids": "Swim", "due": due}));
    for due in ["7:10", "2031-03-07"] {
        assert_has(
            &update(due).fails(Permission),
            "end of a reminder's repeats",
        );
    }
    update("-10m").ok();
    assert_eq!(due_dates(&mut client).len(), 4);
}

#[test]
fn a_rule_that_drops_occurrences_is_a_deletion() {
    let mac = with_events(Mac::sample(), series(FOUR_WEEKS));
    let update = |mut change: Value| {
        (change["id"], change["scope"]) = (json!("S"), json!("series"));
        mac.connect().action("calendar.update", change)
    };
    for (change, shown) in [
        (
            json!({"clear": ["repeat"]}),
            "3 occurrences, the first on Thu 13 Mar 2031",
        ),
        (
            json!({"repeat": "FREQ=WEEKLY;COUNT=3"}),
            "1 occurrence, the first on Thu 27 Mar",
        ),
        (
            json!({"repeat": "weekly until 2031-03-14"}),
            "2 occurrences",
        ),
        (json!({"repeat": "every 2 weeks"}), "2 occurrences"),
    ] {
        update(change).fails(Refused);
        let dialog = mac.log("dialogs").pop().expect("a dialog");
        assert_has(&dialog.to_string(), shown);
    }
    assert_eq!(starts(&mut mac.connect()).len(), 4);
    update(json!({"repeat": "FREQ=WEEKLY;COUNT=6"})).ok();
    let mac = with_reminder(Mac::sample(), "FREQ=WEEKLY;INTERVAL=2;BYDAY=TH,SU;WKST=SU");
    // No undo could set this rule again, since EventKit cannot say on which day a week starts.
    let clear = json!({"ids": "Swim", "clear": "repeat"});
    mac.connect()
        .action("reminders.update", clear)
        .fails(Refused);
}

#[test]
fn what_repeats_in_a_named_zone_follows_its_clocks() {
    let mac = with_events(Mac::sample_in_zone("America/New_York"), json!([]));
    let mut client = mac.connect();
    let (start, repeat) = (
        "2031-03-03 15:00 Europe/Paris",
        "FREQ=WEEKLY;INTERVAL=2;COUNT=3",
    );
    // New York's clocks go forward three weeks before those of Paris.
    let wanted = ["03T09:00:00-05", "17T10:00:00-04", "31T09:00:00-04"]
        .map(|time| json!(format!("2031-03-{time}:00")));
    let event = json!({"title": "Swim", "calendar": "Home", "start": start, "repeat": repeat});
    let made = client.action("calendar.create", event.clone()).json();
    assert_eq!(made["time_zone"], "Europe/Paris");
    assert_eq!(starts(&mut client), wanted);

    let reminder = json!({"title": "Swim", "due": start, "repeat": "FREQ=WEEKLY;INTERVAL=2;UNTIL=20310331T130000Z"});
    let made = client.action("reminders.create", reminder).json()["results"][0].take();
    assert_eq!(made["time_zone"], "Europe/Paris");
    let change = json!({"ids": "Swim", "due": "2031-03-03 9:00 America/New_York"});
    let mut local = client.action("reminders.update", change).json()["results"][0].take();
    assert_eq!(local.get("time_zone"), None);
    local["previous"]["ids"] = json!("Swim");
    let mut back = client
        .action("reminders.update", local["previous"].take())
        .json();
    assert_eq!(item(back["results"][0].take()), made);
    assert_eq!(due_dates(&mut client), wanted);

    let _mac = with_access(mac, "denied");
    assert_eq!(starts(&mut client), wanted);
    client.action("calendar.create", event).fails(Permission);
}
