//! Changing one occurrence, the following ones, or a series.

use serde_json::{Value, json};

use super::calendar::{events, series};
use super::{each, routes, with_events};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn deleting_the_following_occurrences_keeps_the_past_or_is_refused() {
    for (mac, has_eventkit) in routes() {
        let mac = with_events(mac, series("FREQ=WEEKLY"))
            .set("ALLOW", "delete")
            .variable("TZ", "Australia/Sydney");
        let mut client = mac.connect();
        let id = events(&mut client, "2031-03-13", "")[0]["id"].take();
        assert_eq!(id, "S@20310312T200000Z");
        let reply = client.action(
            "calendar.delete",
            json!({"ids": [id], "scope": "following"}),
        );
        let left = each(&events(&mut client, "2031-03-01", "2031-03-21"), "start");
        if has_eventkit {
            reply.ok();
            assert_eq!(left, json!(["2031-03-06T07:00:00+11:00"]));
        } else {
            assert_has(&reply.fails(Permission), "Calendars permission");
            assert_has(
                &client
                    .action("calendar.delete", json!({"ids": ["S"], "scope": "series"}))
                    .fails(Permission),
                "Calendars permission",
            );
            assert_eq!(left.as_array().expect("list").len(), 3);
        }
    }
}

#[test]
fn a_change_reaches_one_occurrence_the_following_or_the_series() {
    let mac = with_events(Mac::sample(), series("FREQ=DAILY;COUNT=5")).set("ALLOW", "delete");
    let mut client = mac.connect();
    let mut update = |change: Value| client.action("calendar.update", change);
    assert_has(
        &update(json!({"id": "S", "title": "Run"})).fails(BadInput),
        "whole series",
    );
    assert_eq!(
        update(json!({"id": "S@20310308T070000Z", "title": "Dive"})).json()["previous"]["title"],
        "Swim"
    );
    update(json!({"id": "S@20310309T070000Z", "title": "Row", "scope": "following"})).ok();
    assert_has(
        &update(json!({"id": "S@20310307T070000Z", "calendar": "Work"})).fails(BadInput),
        "One occurrence cannot",
    );
    assert_has(
        &update(json!({"id": "S@20310308T070000Z", "title": "X", "scope": "series"}))
            .fails(BadInput),
        "on its own",
    );
    client
        .action("calendar.delete", json!({"ids": ["S@20310306T070000Z"]}))
        .ok();
    assert_eq!(
        each(&events(&mut client, "2031-03-01", "2031-03-31"), "title"),
        json!(["Swim", "Dive", "Row", "Row"])
    );
}

#[test]
fn a_series_is_still_whole_after_its_first_occurrence_has_changed() {
    let mac = with_events(Mac::sample(), series("FREQ=DAILY;COUNT=3")).set("ALLOW", "delete");
    let mut client = mac.connect();
    client
        .action(
            "calendar.update",
            json!({"id": "S@20310306T070000Z", "title": "Dive"}),
        )
        .ok();
    client
        .action(
            "calendar.update",
            json!({"id": "S@20310308T070000Z", "title": "Row", "scope": "series"}),
        )
        .ok();
    assert_eq!(
        each(&events(&mut client, "2031-03-01", "2031-03-31"), "title"),
        json!(["Dive", "Row", "Row"])
    );
    client
        .action(
            "calendar.delete",
            json!({"ids": "S@20310308T070000Z", "scope": "series"}),
        )
        .ok();
    assert_eq!(events(&mut client, "2031-03-01", "2031-03-31"), json!([]));
}

#[test]
fn a_series_moves_as_a_whole_from_any_occurrence() {
    for (mac, has_eventkit) in routes() {
        let mac = with_events(mac, series("FREQ=WEEKLY;BYDAY=TH;COUNT=3"));
        let mut client = mac.connect();
        let id = "S@20310320T070000Z";
        if !has_eventkit {
            assert_has(
                &client
                    .action("calendar.update", json!({"id": id, "title": "Dive"}))
                    .fails(Permission),
                "Calendars permission",
            );
        }
        assert_has(
            &client
                .action(
                    "calendar.update",
                    json!({"id": id, "scope": "series", "start": "2031-03-21"}),
                )
                .fails(BadInput),
            "does not fall on Friday",
        );
        client
            .action(
                "calendar.update",
                json!({"id": id, "scope": "series", "start": "10:00"}),
            )
            .ok();
        let ends = json!([
            "2031-03-06T11:00:00+00:00",
            "2031-03-13T11:00:00+00:00",
            "2031-03-20T11:00:00+00:00"
        ]);
        assert_eq!(
            each(&events(&mut client, "2031-03-01", "2031-03-31"), "end"),
            ends
        );
    }
}
