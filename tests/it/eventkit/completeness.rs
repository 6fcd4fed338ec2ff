//! An answer is right and whole, or says where it is not.

use serde_json::{Value, json};

use super::calendar::{events, series};
use super::{REMINDERS, each, edit_state, routes, with_access, with_events, without_store};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

fn march() -> Value {
    json!({"start": "2031-03-01", "end": "2031-03-31"})
}

/// Gives a Mac without EventKit a series of four, with the second deleted and the third moved.
fn with_exceptions(mac: Mac) -> Mac {
    let mac = with_events(mac, series("FREQ=WEEKLY;COUNT=4")).set("ALLOW", "delete");
    let mut client = mac.connect();
    client
        .action("calendar.delete", json!({"ids": "S@20310313T070000Z"}))
        .ok();
    let change = json!({"id": "S@20310320T070000Z", "start": "2031-03-21 10:00"});
    client.action("calendar.update", change).ok();
    with_access(mac, "denied").set("ALLOW", "")
}

#[track_caller]
fn assert_partial(result: &Value, why: &str) {
    assert_has(&result["partial"].to_string(), why);
    assert_eq!(result.get("total"), None);
}

#[test]
fn without_eventkit_the_database_gives_deleted_and_moved_occurrences() {
    let mac = with_exceptions(Mac::sample());
    let mut client = mac.connect();
    let found = client.action("calendar.search", march()).json();
    let starts = ["06T07", "21T10", "27T07"].map(|time| format!("2031-03-{time}:00:00+00:00"));
    assert_eq!(each(&found["events"], "start"), json!(starts));
    assert_eq!(
        each(&found["events"], "unconfirmed"),
        json!([null, null, null])
    );
    assert_eq!((&found["total"], found.get("partial")), (&json!(3), None));
    client
        .action("calendar.get", json!({"id": "S@20310313T070000Z"}))
        .fails(NotFound);
}

#[test]
fn without_the_database_too_each_worked_out_occurrence_is_marked() {
    let mac = with_exceptions(without_store("full"));
    let mut client = mac.connect();
    let found = client.action("calendar.search", march()).json();
    assert_eq!(
        each(&found["events"], "unconfirmed"),
        json!([true, true, true, null, true])
    );
    assert_partial(&found, "unconfirmed");
    let free = json!({"start": "2031-03-13", "hours": "6:00-12:00"});
    assert_partial(&client.action("calendar.free", free).json(), "Swim");
    let single = client.action("calendar.search", json!({"start": "2031-03-21"}));
    assert_eq!(single.json()["total"], 1);
    let count = format!("(await calendar.search({})).events.length", march());
    let counted = client.action("workflows.run", json!({"code": count}));
    assert_has(&counted.fails_with_one_of(&[Failed, BadInput]), "partial");
}

#[test]
fn moving_a_series_asks_if_it_has_exceptions_or_may_have() {
    for mac in [
        with_access(with_exceptions(Mac::sample()), "full"),
        with_exceptions(Mac::sample()),
        with_exceptions(without_store("full")),
    ] {
        let mut client = mac.connect();
        let change = json!({"id": "S", "scope": "series", "start": "8:00"});
        client.action("calendar.update", change).fails(Refused);
        assert_has(&json!(mac.log("dialogs")).to_string(), "May undo");
        let rename = json!({"id": "S", "scope": "series", "title": "Dive"});
        client.action("calendar.update", rename).ok();
    }
}

#[test]
fn a_search_that_leaves_events_out_has_no_total() {
    let found = Mac::sample()
        .connect()
        .action("calendar.search", json!({"query": "stand-up"}));
    assert_partial(&found.json(), "leaves out");
    let mac = with_events(with_access(Mac::sample(), "denied"), series("FREQ=HOURLY"));
    let mut client = mac.connect();
    assert_partial(&client.action("calendar.search", march()).json(), "Swim");
    let clear = json!({"id": "S", "scope": "series", "clear": "repeat"});
    client.action("calendar.update", clear).fails(Permission);
}

#[test]
fn reminders_have_a_total_only_if_no_list_is_missing() {
    let search = |mac: &Mac, search| mac.connect().action("reminders.search", search).json();
    let mac = with_access(Mac::sample(), "denied");
    assert_eq!(search(&mac, json!({}))["total"], 6);
    edit_state(&mac, REMINDERS, |all| {
        all["accounts"][0]["lists"][1]["grouped"] = json!(true)
    });
    assert_partial(&search(&mac, json!({})), "are missing");
    assert_partial(
        &mac.connect().action("reminders.lists", json!({})).json(),
        "are missing",
    );
    assert_eq!(search(&mac, json!({"lists": "Projects"}))["total"], 1);
    assert_eq!(search(&with_access(mac, "full"), json!({}))["total"], 6);
    assert_partial(
        &search(&without_store("denied"), json!({})),
        "may be missing",
    );
}

#[test]
fn a_search_finds_an_event_by_who_attends() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        for (query, wanted) in [
            ("Inés", json!(["Budget review"])),
            ("gomez budget", json!(["Budget review"])),
            ("ines@example.org", json!(["Budget review"])),
            ("nes@example.org", json!([])),
            ("example", json!([])),
        ] {
            let search = json!({"query": query, "calendars": "Work"});
            let found = client.action("calendar.search", search).json();
            assert_eq!(each(&found["events"], "title"), wanted, "{query}");
        }
    }
}

#[test]
fn a_search_from_a_day_with_no_year_takes_the_nearest() {
    let (mac, today) = (
        Mac::sample(),
        jiff::Timestamp::now().in_tz("UTC").expect("UTC").date(),
    );
    let mut client = mac.connect();
    for days in [-2, 2] {
        let day = today.saturating_add(jiff::Span::new().days(days));
        let found = events(&mut client, &day.strftime("%B %-d").to_string(), "");
        assert_has(&each(&found, "start").to_string(), &format!("{day}T09:30"));
    }
}

#[test]
fn an_item_that_is_given_a_time_in_the_past_says_so() {
    for (mac, _) in routes() {
        // Apple events cannot undo some of this.
        let mac = mac.set("ALLOW", "delete");
        let mut client = mac.connect();
        let id = client
            .action("calendar.get", json!({"id": "Dentist"}))
            .json()["id"]
            .take();
        for (time, is_past) in [
            ("52 weeks ago", true),
            ("yesterday", true),
            ("in 3 days", false),
        ] {
            for (action, arguments) in [
                (
                    "calendar.create",
                    json!({"title": "T", "calendar": "Home", "start": time}),
                ),
                ("calendar.duplicate", json!({"id": id, "start": time})),
                ("calendar.update", json!({"id": id, "start": time})),
                ("reminders.create", json!({"title": "T", "due": time})),
                ("reminders.update", json!({"ids": "Milk", "due": time})),
            ] {
                let reply = client.action(action, arguments).ok();
                assert_eq!(reply.contains(r#""in_the_past":true"#), is_past, "{reply}");
                assert_eq!(reply.contains("is in the past"), is_past, "{reply}");
            }
        }
    }
}
