use serde_json::{Value, json};

use super::{CALENDAR, each, edit_state, item, routes, with_access, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

pub fn events(client: &mut Client, start: &str, end: &str) -> Value {
    client
        .call("calendar_search", json!({"start": start, "end": end}))
        .json()["events"]
        .take()
}

pub fn series(rule: &str) -> Value {
    json!([{"uid": "S", "summary": "Swim", "start": "2031-03-06T07:00:00", "end": "2031-03-06T08:00:00", "recurrence": rule}])
}

#[test]
fn a_weekly_event_from_last_year_is_in_next_week() {
    let found: Vec<_> = routes()
        .map(|(mac, has_eventkit)| {
            let reply = mac.connect().call(
                "calendar_search",
                json!({"start": "next week", "calendars": "Home", "query": "yoga"}),
            );
            assert_eq!(
                reply.ok().contains("without the Calendars permission"),
                !has_eventkit
            );
            assert_eq!(each(&reply.json()["events"], "title"), json!(["Yoga"]));
            mac.connect()
                .call("calendar_search", json!({"end": "in 20 days", "limit": 99}))
                .json()["events"]
                .take()
        })
        .collect();
    assert_eq!(found[0], found[1]);
}

#[test]
fn days_are_local_also_when_the_clocks_change() {
    for (mac, _) in routes() {
        // Apple events cannot undo some of this.
        let mac = mac.set("ALLOW", "delete");
        let mac = with_events(mac, json!([])).variable("TZ", "America/Los_Angeles");
        let mut client = mac.connect();
        let mut create = |event: Value| client.call("calendar_create", event).json();
        let made = create(
            json!({"title": "Dinner", "start": "2031-03-05 18:00", "calendar": "Home", "repeat": "FREQ=WEEKLY;COUNT=2"}),
        );
        assert_eq!(
            (&made["weekday"], &made["end"]),
            (&json!("Wednesday"), &json!("2031-03-05T19:00:00-08:00"))
        );
        create(
            json!({"title": "Short day", "start": "2031-03-02", "calendar": "Home", "repeat": "weekly"}),
        );
        create(
            json!({"title": "Away", "start": "2031-03-01", "end": "2031-03-04", "calendar": "Home"}),
        );
        assert_eq!(
            each(&events(&mut client, "2031-03-05", ""), "start"),
            json!(["2031-03-05T18:00:00-08:00"])
        );
        assert_eq!(
            each(&events(&mut client, "2031-03-04", ""), "end"),
            json!(["2031-03-04"])
        );
        assert_eq!(
            each(&events(&mut client, "2031-03-09", ""), "end"),
            json!(["2031-03-09"])
        );
        assert_eq!(
            each(&events(&mut client, "2031-03-10", "2031-03-15"), "start"),
            json!(["2031-03-12T18:00:00-07:00"])
        );
    }
}

#[test]
fn an_edit_keeps_text_whole_and_can_be_undone() {
    let text = "one \"two\" \\n\n\tthrée 🎵 '); delete";
    for (mac, _) in routes() {
        let mut client = mac.connect();
        let made = client.call("calendar_create", json!({"title": text, "notes": text, "start": "2031-03-05 9:00", "end": "30m", "calendar": "work", "alarms": ["10", "1 day"]})).json();
        let (made, id) = (&made, &made["id"]);
        assert_eq!(
            (&made["title"], &made["notes"], &made["alarms"]),
            (
                &json!(text),
                &json!(text),
                &json!(["24h before", "10m before"])
            )
        );
        let mut update = |mut change: Value| {
            change["id"] = id.clone();
            client.action("calendar.update", change).json()
        };
        let mut was = update(
            json!({"all_day": true, "start": "2031-04-01", "location": "Pier", "clear": ["notes"]}),
        )["previous"]
            .take();
        assert_eq!(was["all_day"], false);
        assert_eq!(item(update(was.take())), item(made.clone()));
    }
}

#[test]
fn free_time_and_conflicts_count_only_what_blocks() {
    let event = |title: &str, from: &str, to: &str| json!({"uid": title, "summary": title, "start": format!("2031-03-07T{from}:00"), "end": format!("2031-03-07T{to}:00")});
    let mut all = json!([
        event("A", "08:00", "10:00"),
        event("B", "09:00", "09:30"),
        event("Off", "11:00", "12:00"),
        event("Free", "13:00", "14:00"),
        event("C", "16:00", "16:45"),
        event("Day", "00:00", "23:59")
    ]);
    (
        all[2]["status"],
        all[3]["availability"],
        all[5]["allday event"],
    ) = (json!("cancelled"), json!("free"), json!(true));
    for (mac, has_eventkit) in routes() {
        let mac = with_events(mac, all.clone());
        let mut client = mac.connect();
        let found = client
            .action(
                "calendar.free",
                json!({"start": "2031-03-07", "end": "2031-03-10"}),
            )
            .json();
        assert_eq!(
            each(&found["free"], "minutes"),
            if has_eventkit {
                json!([360, 480])
            } else {
                json!([180, 120, 480])
            }
        );
        assert_has(&found["all_day_not_counted"].to_string(), "Day");
        assert_eq!(
            each(
                &client
                    .action(
                        "calendar.free",
                        json!({"start": "2031-03-08", "hours": "10-12"})
                    )
                    .json()["free"],
                "minutes"
            ),
            json!([120])
        );
        let made = client.call("calendar_create", json!({"title": "New", "start": "2031-03-07 9:30", "end": "16:00", "calendar": "Work"})).json();
        assert_eq!(
            each(&made["conflicts"], "title"),
            if has_eventkit {
                json!(["A"])
            } else {
                json!(["A", "Free"])
            }
        );
    }
}

#[test]
fn a_long_range_loses_and_repeats_nothing() {
    let long = json!({"uid": "L", "summary": "Lease", "start": "2031-01-01T00:00:00", "end": "2039-01-01T00:00:00"});
    for (mac, _) in routes() {
        let mac = with_events(mac, json!([series("FREQ=YEARLY")[0], long]));
        assert_eq!(
            mac.connect()
                .call(
                    "calendar_search",
                    json!({"start": "2031-01-01", "end": "2040-12-31"})
                )
                .json()["total"],
            11
        );
    }
}

#[test]
fn what_is_unclear_is_an_error_that_says_what_to_do() {
    let mac = Mac::sample();
    edit_state(&mac, CALENDAR, |content| {
        content["calendars"][1]["name"] = json!("Home")
    });
    let mut client = mac.connect();
    for (change, wanted) in [
        (json!({"calendar": "Home"}), "Exchange/Home"),
        (json!({"calendar": "Holidays"}), "read-only"),
        (json!({"start": "03/04/2031"}), "two ways"),
        (json!({"start": "next week"}), "several days"),
        (json!({"end": "8:00"}), "before the start"),
        (json!({"end": "2031-03-09"}), "whole day"),
        (json!({"repeat": "weekdays"}), "Start on Monday 2031-03-10"),
        (json!({"repeat": "FREQ=HOURLY"}), "no rule"),
        (json!({"alarms": ["soon"]}), "no alarm"),
        (json!({"url": "shortcuts://run-shortcut"}), "http"),
    ] {
        let mut event = json!({"title": "T", "start": "2031-03-08 9:00"});
        event
            .as_object_mut()
            .expect("object")
            .extend(change.as_object().expect("object").clone());
        assert_has(
            &client.call("calendar_create", event).fails(BadInput),
            wanted,
        );
    }
    assert_has(
        &client
            .action("calendar.get", json!({"id": "yoga"}))
            .fails(BadInput),
        "@",
    );
    assert_eq!(
        client
            .action("calendar.get", json!({"id": "dentist"}))
            .json()["calendar"],
        "iCloud/Home"
    );
    let mac = with_access(mac, "write_only");
    edit_state(&mac, CALENDAR, |content| {
        content["calendars"][0]["events"][1]["recurrence"] = json!("FREQ=HOURLY")
    });
    assert_has(
        &client
            .call(
                "calendar_create",
                json!({"title": "T", "start": "today", "calendar": "Home"}),
            )
            .fails(Permission),
        "Telling apart",
    );
    let found = client
        .call("calendar_search", json!({"calendars": ["Home"]}))
        .ok();
    ["Dentist", "Budget review", "could not be worked out"]
        .iter()
        .for_each(|part| assert_has(&found, part));
}

#[test]
fn an_end_time_alone_keeps_the_last_of_several_days() {
    let fair = json!([{"uid": "F", "summary": "Fair", "start": "2031-03-05T09:00:00", "end": "2031-03-07T17:00:00"}]);
    for (mac, _) in routes() {
        let mac = with_events(mac, fair.clone());
        let change = json!({"id": "F", "end": "15:00"});
        let changed = mac.connect().action("calendar.update", change).json();
        assert_eq!(changed["end"], "2031-03-07T15:00:00+00:00");
    }
}

#[test]
fn an_occurrence_can_conflict_with_its_own_series() {
    let mac = with_events(Mac::sample(), series("FREQ=DAILY"));
    let change = json!({"id": "S@20310307T070000Z", "start": "2031-03-08 7:30"});
    let moved = mac.connect().action("calendar.update", change).json();
    assert_eq!(
        each(&moved["conflicts"], "id"),
        json!(["S@20310308T070000Z"])
    );
}

#[test]
fn a_weekday_as_an_end_follows_the_start() {
    let mac = with_events(Mac::sample(), json!([]));
    let mut client = mac.connect();
    for (start, end, wanted) in [
        ("2031-03-07", "Monday", "2031-03-10"),
        ("2031-03-07 9:00", "fri 10:00", "2031-03-07T10:00:00+00:00"),
    ] {
        let event = json!({"title": "T", "start": start, "end": end});
        assert_eq!(client.call("calendar_create", event).json()["end"], wanted);
    }
    assert_eq!(
        each(&events(&mut client, "2031-03-03", "sunday"), "title"),
        json!(["T", "T"])
    );
    for tool in ["calendar_search", "reminders_search"] {
        let range = json!({"start": "2031-03-03", "end": "2031-03-02"});
        assert_has(
            &client.call(tool, range).fails(BadInput),
            "before the start",
        );
    }
}

#[test]
fn a_title_is_looked_up_among_titles_alone() {
    let mac = with_access(Mac::sample(), "denied");
    mac.connect()
        .action("calendar.get", json!({"id": "Dentist"}))
        .ok();
    assert_has(&mac.events(), "events.summary");
    assert_lacks(&mac.events(), "events.description");
}
