//! Dates and changes as people say them, and the rules that EventKit keeps to.

use serde_json::json;

use super::{CALENDAR, edit_state, routes, with_access, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_shift_counts_from_the_item_and_not_from_now() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        let talk = json!({"title": "Talk", "start": "2031-03-05 morning", "calendar": "Home"});
        let id = client.action("calendar.create", talk).json()["id"].take();
        for (start, end, wanted) in [
            ("+1 hour", "", ["05T10:00", "05T11:00"]),
            ("", "30 min later", ["05T10:00", "05T11:30"]),
            ("a day earlier", "", ["04T10:00", "04T11:30"]),
            ("-15m", "-30m", ["04T09:45", "04T11:00"]),
            ("13:00", "+2h", ["04T13:00", "04T15:00"]),
        ] {
            let change = json!({"id": id, "start": start, "end": end});
            let moved = client.action("calendar.update", change).json();
            let times = ["start", "end"].map(|key| &moved[key].as_str().expect(key)[8..16]);
            assert_eq!(times, wanted, "{start}, {end}");
        }
        let vote = json!({"title": "Vote", "due": "2031-09-04"});
        client.action("reminders.create", vote).ok();
        let mut postpone =
            |due| client.action("reminders.update", json!({"ids": "Vote", "due": due}));
        assert_has(&postpone("+1h").fails(BadInput), "no time of day");
        assert_has(&postpone("+1 day").ok(), r#""due":"2031-09-05""#);
        let soon = json!({"title": "Soon", "start": "in 2 hours", "calendar": "Home"});
        let soon = client.action("calendar.create", soon).json();
        assert_has(&soon["start"].to_string(), ":00+");
    }
}

#[test]
fn a_query_matches_whatever_the_quotation_marks() {
    for (mac, _) in routes() {
        let found = mac
            .connect()
            .action("calendar.search", json!({"query": "founders’ day"}));
        assert_eq!(found.json()["total"], 1);
    }
}

#[test]
fn what_eventkit_would_drop_or_refuse_is_explained() {
    let swim = json!([{"uid": "S", "summary": "Swim", "start": "2031-03-06T07:00:00", "end": "2031-03-06T08:00:00", "recurrence": "FREQ=WEEKLY;INTERVAL=2"}]);
    let mac = with_events(Mac::sample(), swim).set("ALLOW", "send");
    let mut client = mac.connect();
    let mut repeat = |rule| {
        client.action(
            "calendar.update",
            json!({"id": "S", "scope": "series", "repeat": rule}),
        )
    };
    assert_eq!(repeat("every 2 weeks").json()["unchanged"], true);
    for rule in ["FREQ=MONTHLY;BYSETPOS=1", "FREQ=MONTHLY;BYDAY=1TH,9TH"] {
        assert_has(&repeat(rule).fails(BadInput), "no rule");
    }
    edit_state(&mac, CALENDAR, |content| {
        content["calendars"][0]["events"][0]["organizer"] = json!({"email": "pool@example.org"})
    });
    let change = json!({"id": "S", "scope": "series", "calendar": "Work"});
    assert_has(
        &client.action("calendar.update", change).fails(Failed),
        "invitation",
    );
}

#[test]
fn too_many_items_are_refused() {
    let mac = Mac::sample();
    let (mut client, ids) = (mac.connect(), vec!["Milk"; 501]);
    for (action, arguments) in [
        ("calendar.delete", json!({"ids": ids})),
        ("reminders.get", json!({"ids": ids})),
        ("reminders.update", json!({"ids": ids})),
        ("reminders.delete", json!({"ids": ids})),
        (
            "reminders.create",
            json!({"reminders": vec![json!({"title": "T"}); 501]}),
        ),
        ("contacts.update_group", json!({"id": "Work", "add": ids})),
        ("calls.start", json!({"to": ids.join(" ")})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(BadInput),
            "at most 500",
        );
    }
}

#[test]
fn with_neither_permission_the_error_names_both() {
    let mac = with_access(Mac::sample(), "denied");
    mac.edit_app(CALENDAR, json!({"automation": "denied"}));
    let error = mac
        .connect()
        .action("calendar.search", json!({}))
        .fails(Permission);
    assert_has(&error, "Automation");
    assert_has(&error, "Privacy & Security > Calendars");
}

#[test]
fn what_a_date_leaves_out_comes_from_the_item_or_the_range() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let trip = json!({"title": "Trip", "start": "2041-12-28", "end": "december 31"});
    assert_eq!(
        client.action("calendar.create", trip).json()["end"],
        "2041-12-31"
    );
    let talk = json!({"title": "Talk", "start": "2041-06-10 10:00"});
    let id = client.action("calendar.create", talk).json()["id"].take();
    let mut move_to = |start| client.action("calendar.update", json!({"id": id, "start": start}));
    assert_has(&move_to("evening").ok(), r#""start":"2041-06-10T19:00"#);
    assert_has(
        &move_to("morning at 8").ok(),
        r#""start":"2041-06-10T08:00"#,
    );
    assert_has(
        &move_to("june 12").fails(BadInput),
        "could be 2041-06-12 or",
    );

    let now = jiff::Timestamp::now()
        .to_zoned_datetime(jiff::tz::TimeZone::UTC)
        .date();
    let [first, last] = [-3, 3].map(|days| now.saturating_add(jiff::Span::new().days(days)));
    let [from, to] = [first, last].map(|day| day.strftime("%B %-d").to_string());
    let range = client
        .action("calendar.search", json!({"start": from, "end": to}))
        .json();
    assert_has(&range["start"].to_string(), &first.to_string());
    for search in [json!({"since": from, "until": to}), json!({"until": to})] {
        assert_has(&client.action("mail.search", search).ok(), "Re: Lunch");
    }
}

#[test]
fn showing_an_event_obeys_the_rules_for_searching() {
    let mac = Mac::sample().set("DENY", "calendar.search");
    let mut client = mac.connect();
    let refusal = client
        .action("calendar.show", json!({"id": "Stand-up"}))
        .fails(Refused);
    assert_has(&refusal, "SHORTCUTS_MCP_DENY");
    client
        .action("calendar.show", json!({"date": "tomorrow"}))
        .ok();
}

#[test]
fn a_title_finds_an_open_reminder_without_the_done_ones_and_then_a_done_one() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut set = |completed| {
        let fetches = || {
            mac.events()
                .lines()
                .filter(|line| line.starts_with("framework") && line.ends_with(" reminders"))
                .count()
        };
        let before = fetches();
        let change = json!({"ids": "Milk", "completed": completed});
        client.action("reminders.update", change).ok();
        fetches() - before
    };
    assert_eq!([set(true), set(false)], [1, 2]);
}

#[test]
fn free_time_says_which_hours_and_days_it_looked_at() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (arguments, hours, weekends) in [
        (json!({}), "9:00-17:00", false),
        (
            json!({"start": "2031-03-08", "hours": "7:30pm-24"}),
            "19:30-24:00",
            true,
        ),
    ] {
        let free = client.action("calendar.free", arguments).json();
        assert_eq!(
            (&free["hours"], &free["weekends"]),
            (&json!(hours), &json!(weekends))
        );
    }
}

#[test]
fn an_attendee_whose_address_eventkit_withholds_goes_by_the_one_in_the_app() {
    let mac = Mac::sample().set("ALLOW", "send,delete");
    edit_state(&mac, CALENDAR, |content| {
        content["calendars"][1]["events"][1]["attendees"][0]["principal"] =
            json!("/aMTM3/principal/");
    });
    let mut client = mac.connect();
    let event = client.action("calendar.get", json!({"id": "Budget review"}));
    assert_lacks(&event.ok(), "principal");
    let mut change = |key: &str, who: &str| {
        client.action(
            "calendar.attendees",
            json!({"id": "Budget review", key: who}),
        )
    };
    for absent in ["/aMTM3/principal/", "bo@example.org"] {
        assert_has(&change("remove", absent).fails(NotFound), absent);
    }
    assert_eq!(change("add", "ines@example.org").json()["unchanged"], true);
    assert_lacks(
        &change("remove", "ines@example.org").json()["attendees"].to_string(),
        "ines@",
    );
}
