//! Undoing changes to events, series and calendars.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use super::schedule::*;
use crate::support::{Mac, assert_has};

const APP: &str = "com.apple.iCal";
const UPDATE: &str = "calendar.update";
const THIRD: &str = "S@20310308T070000Z";

fn trip(mac: &Mac) -> RoundTrip<'_> {
    let ignored = ["uid", "calendarIdentifier", "created"];
    RoundTrip::new(mac, move || plain(mac.content(APP), &ignored))
}

/// Sees the occurrences that the simulator expands, since one that is changed stays detached.
fn occurrences(mac: &Mac) -> RoundTrip<'_> {
    RoundTrip::new(mac, || {
        let march = json!({"start": "2031-03-01", "end": "2031-03-31", "calendars": ["Home"]});
        let found = mac.connect().action("calendar.search", march).json();
        plain(found["events"].clone(), &["id", "repeat"])
    })
}

/// Leaves only a daily series in Home, whose fifth occurrence is deleted if it `has_gap`.
fn with_series(mac: Mac, has_gap: bool) -> Mac {
    let gaps = Vec::from_iter(has_gap.then_some("2031-03-10T07:00:00.000Z"));
    let series = json!({
        "uid": "S", "summary": "Swim", "start": "2031-03-06T07:00:00Z", "end": "2031-03-06T08:00:00Z",
        "recurrence": "FREQ=DAILY;INTERVAL=1;COUNT=6", "excluded": gaps,
    });
    mac.edit_content(APP, |all| all["calendars"][0]["events"] = json!([series]));
    mac
}

#[test]
fn each_kind_of_change_to_an_event_goes_back_on_both_routes_with_no_dialog() {
    for has_eventkit in [true, false] {
        let mac = on_route(has_eventkit);
        mac.edit_content(APP, |all| {
            all["calendars"][0]["events"][0]["url"] = json!("message:1")
        });
        let trip = trip(&mac);
        let new = json!({"title": "Tea", "start": "in 3 days 16:00", "calendar": "Home", "alarms": ["5m"]});
        for (action, arguments) in [
            ("calendar.create", new),
            ("calendar.duplicate", json!({"id": "Trip to Porto"})),
            (
                UPDATE,
                json!({"id": "Dentist", "title": "T", "start": "+1d", "clear": ["notes", "url"]}),
            ),
            (UPDATE, json!({"id": "Dentist", "all_day": true})),
            (
                "calendar.alarms",
                json!({"id": "Dentist", "remove": "all", "add": "5m", "sound": "Glass"}),
            ),
            (
                "calendar.edit_calendar",
                json!({"id": "Home", "name": "House", "color": "#000000"}),
            ),
        ] {
            trip.check(action, &arguments);
        }
        assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
    }
}

#[test]
fn a_series_goes_back_whole_with_its_rule_and_its_deleted_occurrences() {
    let mac = with_series(Mac::sample(), true);
    let trip = trip(&mac);
    let weekly =
        json!({"title": "Run", "start": "2031-03-03 9:00 Europe/Paris", "repeat": "weekly"});
    for (action, arguments) in [
        ("calendar.create", weekly),
        (
            UPDATE,
            json!({"id": "S", "scope": "series", "repeat": "daily", "title": "Dive"}),
        ),
        (
            UPDATE,
            json!({"id": THIRD, "scope": "following", "title": "Dive"}),
        ),
        (
            "calendar.alarms",
            json!({"id": THIRD, "scope": "following", "add": "5m"}),
        ),
        (UPDATE, json!({"id": "Focus time", "repeat": "weekly"})),
    ] {
        trip.check(action, &arguments);
    }
    assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
}

#[test]
fn a_series_that_moved_or_lost_occurrences_goes_back() {
    let mac = with_series(Mac::sample(), false).set("ALLOW", "delete,send");
    let trip = trip(&mac);
    for change in [
        json!({"id": THIRD, "scope": "series", "start": "9:00 Europe/Paris"}),
        json!({"id": THIRD, "scope": "following", "start": "9:00", "calendar": "Work"}),
        json!({"id": THIRD, "scope": "following", "repeat": "weekly"}),
        json!({"id": THIRD, "scope": "following", "clear": "repeat"}),
        json!({"id": "S", "scope": "series", "clear": "repeat"}),
    ] {
        trip.check(UPDATE, &change);
    }
    let mac = with_series(on_route(false), false);
    self::trip(&mac).check(
        UPDATE,
        &json!({"id": "S", "scope": "series", "start": "9:00"}),
    );
}

#[test]
fn a_join_deletes_again_what_the_account_has_forgotten() {
    let mac = with_series(Mac::sample(), true);
    let before = trip(&mac).view();
    let split = json!({"id": THIRD, "scope": "following", "title": "Dive"});
    mac.connect().action(UPDATE, split).ok();
    mac.edit_content(APP, |all| {
        all["calendars"][0]["events"][0]["excluded"] = json!([])
    });
    undo(&mac, json!({}));
    assert_eq!(trip(&mac).view(), before);
}

#[test]
fn an_occurrence_that_went_back_follows_its_series_again() {
    let mac = with_series(Mac::sample(), false);
    let (trip, mut client) = (occurrences(&mac), mac.connect());
    let before = trip.view();
    let moved = "S@20310308T090000Z";
    let renamed = json!({"id": moved, "location": "Lake"});
    client
        .action(
            UPDATE,
            json!({"id": "S", "scope": "series", "start": "9:00", "title": "Dive"}),
        )
        .ok();
    let renamed = client.action(UPDATE, renamed).change();
    client
        .action(UPDATE, json!({"id": moved, "start": "11:00"}))
        .ok();
    // The earlier change is found under the id that the move has given the occurrence.
    let undone = undo(&mac, json!({"id": renamed}));
    undo(&mac, json!({"id": undone}));
    let after = trip.view();
    let undone = undo_all(&mac);
    assert_eq!(trip.view(), before);
    undo(&mac, json!({"id": undone}));
    assert_eq!(trip.view(), after);
    undo_all(&mac);
    trip.check(
        UPDATE,
        &json!({"id": THIRD, "title": "Row", "start": "+1d"}),
    );
    client
        .action(
            UPDATE,
            json!({"id": "S", "scope": "series", "title": "Run", "start": "10:00"}),
        )
        .ok();
    let view = trip.view();
    let events = view.as_array().expect("events");
    assert!(
        events.len() == 6 && events.iter().all(|it| it["title"] == "Run"),
        "{view}"
    );
    assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
}

#[test]
fn a_run_of_changes_goes_back_and_forth_through_new_ids() {
    let mac = with_series(Mac::sample(), false);
    let (trip, mut client) = (trip(&mac), mac.connect());
    let before = trip.view();
    for (action, arguments) in [
        (
            "calendar.edit_calendar",
            json!({"name": "Club", "account": "iCloud"}),
        ),
        (
            "calendar.create",
            json!({"title": "Tea", "start": "in 3 days 16:00", "calendar": "Home"}),
        ),
        (UPDATE, json!({"id": "Tea", "calendar": "Club"})),
        (UPDATE, json!({"id": "Tea", "repeat": "weekly"})),
        (
            UPDATE,
            json!({"id": "S", "scope": "series", "location": "Pool"}),
        ),
    ] {
        client.action(action, arguments).change();
    }
    let split = client.action(
        UPDATE,
        json!({"id": THIRD, "scope": "following", "title": "Dive"}),
    );
    let later = json!({"id": split.json()["id"], "scope": "series", "start": "9:00"});
    client.action(UPDATE, later).ok();
    let after = trip.view();
    let undone = undo_all(&mac);
    assert_eq!(trip.view(), before);
    undo(&mac, json!({"id": undone}));
    assert_eq!(trip.view(), after);
    assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
}

#[test]
fn a_later_change_is_never_overwritten() {
    let mac = with_series(Mac::sample(), false).set("ALLOW", "delete");
    let mut client = mac.connect();
    let moved = client
        .action(UPDATE, json!({"id": "Focus time", "start": "+1h"}))
        .change();
    let placed = client
        .action(UPDATE, json!({"id": "Focus time", "location": "Hall"}))
        .change();
    mac.edit_content(APP, |all| {
        all["calendars"][1]["events"][2]["location"] = json!("Mine")
    });
    assert_changed_since(&mut client, &placed);
    undo(&mac, json!({"id": moved}));
    let event = client
        .action("calendar.get", json!({"id": "Focus time"}))
        .json();
    assert_eq!(event["location"], "Mine");
    assert_has(&event["start"].to_string(), "T14:00");

    let calendar = client
        .action("calendar.edit_calendar", json!({"name": "Club"}))
        .change();
    let new =
        json!({"title": "Run", "start": "2041-03-08 9:00", "repeat": "daily", "calendar": "Club"});
    for (action, arguments) in [
        ("calendar.create", new),
        (
            UPDATE,
            json!({"id": "S", "scope": "series", "start": "9:00"}),
        ),
        (
            UPDATE,
            json!({"id": "S@20310308T090000Z", "scope": "following", "title": "Dive"}),
        ),
    ] {
        let made = client.action(action, arguments);
        let first = json!({"id": made.json()["id"], "location": "Lake"});
        client.action(UPDATE, first).ok();
        assert_changed_since(&mut client, &made.change());
    }
    assert_changed_since(&mut client, &calendar);
}

#[test]
fn an_invitation_is_taken_back_unless_it_was_answered() {
    for has_eventkit in [true, false] {
        let mac = on_route(has_eventkit).set("ALLOW", "send");
        let invite = json!({"id": "Budget review", "add": "bo@example.org"});
        trip(&mac).check("calendar.attendees", &invite);
        trip(&mac).check(
            "calendar.alarms",
            &json!({"id": "Dentist", "add": "1h (email)"}),
        );
        let mut client = mac.connect();
        let change = client.action("calendar.attendees", invite).change();
        mac.edit_content(APP, |all| {
            let attendees = &mut all["calendars"][1]["events"][1]["attendees"];
            attendees[2]["participation status"] = json!("accepted");
        });
        assert_changed_since(&mut mac.connect(), &change);
        let remove = json!({"id": "Budget review", "remove": "bo@example.org"});
        assert_asks(&mac, "calendar.attendees", &remove, "their answer");
    }
}

#[test]
fn what_cannot_come_back_asks() {
    let mac = on_route(false);
    let weekly =
        json!({"title": "T", "start": "2031-03-03", "repeat": "weekly", "calendar": "Home"});
    for (action, arguments) in [
        ("calendar.create", weekly),
        (UPDATE, json!({"id": "Dentist", "repeat": "weekly"})),
        ("calendar.edit_calendar", json!({"name": "Club"})),
    ] {
        assert_asks(&mac, action, &arguments, "cannot be undone");
    }
    let mac = with_series(Mac::sample(), false);
    mac.edit_content(APP, |all| {
        let series = &mut all["calendars"][0]["events"][0];
        series["mail alarms"] = json!([{"trigger interval": -60}]);
        series["recurrence"] = json!("FREQ=WEEKLY;INTERVAL=2;BYDAY=TH,SA;WKST=SU");
    });
    let split = json!({"id": THIRD, "scope": "following", "title": "Dive"});
    assert_asks(&mac, UPDATE, &split, "WKST=SU");
    assert_asks(
        &mac,
        "calendar.alarms",
        &json!({"id": THIRD, "remove": "all"}),
        "(email)",
    );
    let mac = on_route(false);
    mac.edit_content(APP, |all| all["calendars"][1]["color"] = Value::Null);
    let color = json!({"id": "Work", "color": "#000000"});
    assert_asks(&mac, "calendar.edit_calendar", &color, "cannot be put back");
}

#[test]
fn a_repeated_call_makes_no_twin_and_takes_none_of_the_users() {
    for (has_eventkit, faulty) in [(true, "EventKit"), (false, APP)] {
        let new =
            json!({"title": "Tea", "start": "in 2 hours", "calendar": "Home", "alarms": ["7m"]});
        for (action, arguments, title, count) in [
            ("calendar.create", new, "Tea", 1),
            (
                "calendar.duplicate",
                json!({"id": "E0E0E0E0-0000-4000-A000-000000000007"}),
                "Focus time",
                2,
            ),
        ] {
            let mac = on_route(has_eventkit);
            let before = trip(&mac).view();
            let (mac, reply) = twice(mac, faulty, action, &arguments);
            assert_has(&reply, "not made again");
            assert_eq!(reply.contains("7m before"), title == "Tea", "{reply}");
            assert_eq!(mac.content(APP).to_string().matches(title).count(), count);
            undo(&mac, json!({}));
            assert_eq!(trip(&mac).view(), before);
        }
    }
}

#[test]
fn a_change_is_hidden_with_its_calendar_or_its_account() {
    let mac = Mac::sample().set("ALLOW", "send,delete");
    let mut client = mac.connect();
    client
        .action(
            "calendar.duplicate",
            json!({"id": "Dentist", "calendar": "Work"}),
        )
        .ok();
    client
        .action("calendar.delete", json!({"ids": "Focus time"}))
        .ok();
    let counts = ["Home", "Exchange", "Holidays"].map(|it| listed_hiding(&mac, it));
    assert_eq!(counts, [1, 0, 2]);
    // Apple events do not give the account, so the change may be in any.
    let mac = on_route(false);
    mac.connect()
        .action(UPDATE, json!({"id": "Dentist", "location": "Hall"}))
        .ok();
    assert_eq!(listed_hiding(&mac, "iCloud"), 0);
}
