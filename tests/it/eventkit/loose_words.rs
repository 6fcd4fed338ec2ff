//! Times and titles that leave something open.

use jiff::tz::{Offset, TimeZone};
use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use super::{each, routes};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_time_that_has_passed_today_is_the_next_one_unless_today_is_named() {
    // A zone in which it is now about noon. POSIX counts its offsets westwards.
    let hours = 12 - TimeZone::UTC.to_datetime(Timestamp::now()).hour();
    let today = Offset::constant(hours).to_datetime(Timestamp::now()).date();
    let mac = Mac::sample().variable("TZ", &format!("Etc/GMT{:+}", -hours));
    let mut client = mac.connect();
    let weekday = today.strftime("%A");
    for (text, days) in [
        ("9am".to_owned(), 1),
        (format!("{weekday} 9am"), 7),
        ("today 9am".to_owned(), 0),
        (format!("{weekday} 9pm"), 0),
    ] {
        let day = today
            .saturating_add(jiff::Span::new().days(days))
            .to_string();
        let event = client.action("calendar.create", json!({"title": "T", "start": text}));
        assert_has(&event.json()["start"].to_string(), &day);
        let reminder = client.action("reminders.create", json!({"title": "T", "due": text}));
        assert_has(&reminder.json()["results"][0]["due"].to_string(), &day);
    }
}

#[test]
fn a_small_hour_must_be_clear_and_an_end_may_be_after_midnight() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut change = |start, end| {
        client.action(
            "calendar.update",
            json!({"id": "Dentist", "start": start, "end": end}),
        )
    };
    assert_has(&change("4:30", "").fails(BadInput), "4:30am or 4:30pm");
    assert_has(
        &change("night before thursday", "").fails(BadInput),
        "\"night before",
    );
    for (start, wanted) in [
        ("04:30", "T04:30"),
        ("4:30 am", "T04:30"),
        ("4:30 pm", "T16:30"),
    ] {
        assert_has(&change(start, "").json()["start"].to_string(), wanted);
    }
    let late = change("2031-03-07 21:00", "1:00").json();
    assert_eq!(late["end"], "2031-03-08T01:00:00+00:00");
    let mut add = |due| client.action("reminders.create", json!({"title": "T", "due": due}));
    assert_has(&add("tomorrow at 5:00").fails(BadInput), "5:00pm");
    assert_has(&add("2031-03-07 5:00").ok(), "T05:00");
}

#[test]
fn a_title_stands_for_its_series_or_gets_the_next_three() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        let error = client
            .action("calendar.get", json!({"id": "Yoga"}))
            .fails(BadInput);
        let starts: Vec<_> = error.split('@').skip(1).map(|rest| &rest[..16]).collect();
        let now = Timestamp::now().strftime("%Y%m%dT%H%M").to_string();
        assert!(starts.len() == 3 && starts[0] >= now.as_str(), "{error}");
        let change = json!({"id": "Yoga", "scope": "series", "location": "Hall"});
        assert_eq!(
            client.action("calendar.update", change).json()["location"],
            "Hall"
        );
    }
}

#[test]
fn a_deleted_occurrence_comes_back_without_its_series() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    let found = client
        .action("calendar.search", json!({"query": "standup"}))
        .json();
    for (index, scope, has_rule) in [(1, "this", false), (2, "following", true)] {
        let doomed = json!({"ids": found["events"][index]["id"], "scope": scope});
        let done = client.action("calendar.delete", doomed).json();
        let deleted = &done["results"][0]["deleted"];
        assert_eq!(deleted["title"], "Stand-up");
        assert_eq!(deleted["repeat"].is_string(), has_rule);
    }
}

#[test]
fn a_daily_series_does_not_bury_other_matches() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        let review =
            json!({"title": "Stand-up review", "start": "in 200 days", "calendar": "Work"});
        client.action("calendar.create", review).ok();
        let reply = client.action("calendar.search", json!({"query": "standup"}));
        let titles = each(&reply.json()["events"], "title");
        let series = "Stand-up";
        assert_eq!(
            titles,
            json!([series, series, series, series, "Stand-up review"])
        );
        let time = |field: &Value| field.as_str().expect("a time").parse::<Timestamp>();
        let ends = [0, 1].map(|index| time(&reply.json()["events"][index]["end"]).expect("ISO"));
        assert!(ends[0] < Timestamp::now() && Timestamp::now() - 1.minute() < ends[1]);

        let code = "return (await calendar.search({query: 'standup'})).total";
        let all = client.call("run_workflow", json!({"code": code})).json();
        let left_out = all.as_u64().expect("a count") - 5;
        let partial = reply.json()["partial"].to_string();
        assert_has(&partial, &format!("leaves out {left_out}."));
        assert_eq!(reply.json().get("total"), None);
        let week = json!({"query": "standup", "start": "next week"});
        assert_eq!(client.action("calendar.search", week).json()["total"], 7);
    }
}

#[test]
fn reopening_a_repeating_reminder_says_how() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let bins = json!({"title": "Bins", "due": "2031-03-05", "repeat": "weekly"});
    client.action("reminders.create", bins).ok();
    let mut tick = |id, completed| {
        let change = json!({"ids": id, "completed": completed});
        client.action("reminders.update", change).ok()
    };
    tick("Bins", true);
    assert_has(&tick("Bins", false), "set `due` back");
    assert_lacks(&tick("Renew passport", false), "`due`");
}

#[test]
fn a_misspelt_title_gets_the_nearest() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let (event, reminder) = ("dentsit", "renew pasport");
    for (action, query, wanted) in [
        ("calendar.search", event, "Dentist"),
        ("reminders.search", reminder, "Renew passport"),
    ] {
        let reply = client.action(action, json!({"query": query}));
        assert_eq!(reply.json()["total"], 0);
        assert_has(&reply.ok(), wanted);
    }
    assert_has(
        &client
            .action("calendar.get", json!({"id": event}))
            .fails(NotFound),
        "Dentist",
    );
    assert_has(
        &client
            .action("reminders.get", json!({"ids": reminder}))
            .fails(NotFound),
        "Renew passport",
    );
    assert_lacks(
        &client
            .action("reminders.search", json!({"query": "-"}))
            .ok(),
        "Milk",
    );
}

#[test]
fn titles_alone_are_reminders_and_a_week_is_counted_in_days() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let added = client.action("reminders.create", json!({"reminders": ["Cream", "Eggs"]}));
    assert_eq!(added.json()["results"][1]["title"], "Eggs");
    let done = client.action(
        "reminders.update",
        json!({"ids": "Water the plants", "completed": true}),
    );
    assert_has(&done.ok(), "pass the `due` in `previous`");
    let alarm = client.action("calendar.alarms", json!({"id": "Dentist", "add": "1 week"}));
    assert_eq!(alarm.json()["previous"]["remove"], json!(["7d before"]));
    let alarm = client.action(
        "calendar.alarms",
        json!({"id": "Dentist", "remove": "7d before"}),
    );
    assert_eq!(alarm.json()["alarms"], json!(["1h before"]));
}

#[test]
fn an_alarm_decades_away_is_refused() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for alarm in ["-703008360h", "20270105", "3661d after"] {
        let added = client.action("calendar.alarms", json!({"id": "Dentist", "add": alarm}));
        assert_has(&added.fails(BadInput), "over 10 years");
    }
}

#[test]
fn a_series_never_jumps_past_its_occurrences_unasked() {
    let series = |uid, rule| json!({"uid": uid, "summary": uid, "start": "2031-03-06T07:00:00", "end": "2031-03-06T08:00:00", "recurrence": rule});
    let both = json!([series("D", "FREQ=DAILY"), series("W", "FREQ=WEEKLY")]);
    let mac = super::with_events(Mac::sample(), both);
    let mut client = mac.connect();
    let mut update = |uid, start| {
        let id = format!("{uid}@20310313T070000Z");
        client.action(
            "calendar.update",
            json!({"id": id, "scope": "following", "start": start}),
        )
    };
    assert_has(&update("D", "+2d").fails(BadInput), "D@20310315T070000Z");
    assert_has(&update("D", "2031-03-15 10:00").fails(Refused), "Cancel");
    assert_has(
        &mac.log("dialogs")[0].to_string(),
        "Drops: The occurrences from Thu 13 Mar",
    );
    update("W", "+2d").ok();
    update("D", "10:00").ok();
}

#[test]
fn small_words_and_midnight_do_not_move_an_item_to_another_day() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let event = json!({"title": "Sprint 1-2", "start": "2031-03-06 9:00", "alarms": ["midnight"]});
    let made = client.action("calendar.create", event).json();
    assert_has(&made["alarms"].to_string(), "2031-03-06T00:00");
    for (start, wanted) in [
        ("at 4 p.m.", "03-06T16"),
        ("at midnight", "03-07T00"),
        ("midnight", "03-07T00"),
    ] {
        let moved = client.action("calendar.update", json!({"id": made["id"], "start": start}));
        assert_has(&moved.json()["start"].to_string(), wanted);
    }
    let search = json!({"query": "12", "start": "2031-03-07"});
    assert_lacks(&client.action("calendar.search", search).ok(), "Sprint");
    let due = json!({"title": "T", "due": "tomorrow at 4:30."});
    assert_has(
        &client.action("reminders.create", due).fails(BadInput),
        "4:30pm",
    );
    let alarm = json!({"ids": ["Milk"], "alarms": ["15m"]});
    assert_has(
        &client.action("reminders.update", alarm).fails(BadInput),
        "no due date",
    );
    let overdue = json!({"overdue": true, "end": "tomorrow"});
    assert_has(
        &client.action("reminders.search", overdue).ok(),
        "`end` alone",
    );
    let files = json!({"folder": "~/Documents", "since": "yesterday", "until": "midnight"});
    assert_has(&client.action("finder.search", files).ok(), "notes.txt");
}
