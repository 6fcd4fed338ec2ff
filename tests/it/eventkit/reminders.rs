use serde_json::{Value, json};

use super::{REMINDERS, each, edit_state, item, routes, with_access};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

fn titles(client: &mut Client, search: Value) -> Value {
    each(
        &client.call("reminders_search", search).json()["reminders"],
        "title",
    )
}

fn create(client: &mut Client, reminder: Value) -> Value {
    client
        .call(
            "reminders_create",
            json!({"reminders": reminder, "list": "Groceries"}),
        )
        .json()["results"][0]
        .take()
}

#[test]
fn a_due_date_without_a_time_stays_a_plain_local_date() {
    for zone in ["America/New_York", "Australia/Sydney"] {
        for (mac, _) in routes() {
            let mac = mac.variable("TZ", zone);
            let mut client = mac.connect();
            let tomorrow = jiff::Timestamp::now()
                .in_tz(zone)
                .expect("zone")
                .date()
                .tomorrow()
                .expect("day")
                .to_string();
            assert_eq!(
                create(&mut client, json!({"title": "Bins", "due": "tomorrow"}))["due"],
                tomorrow
            );
            create(&mut client, json!({"title": "Post", "due": "today"}));
            let timed = create(
                &mut client,
                json!({"title": "Vote", "due": "2031-09-04 09:00"}),
            );
            assert!(
                timed["due"]
                    .as_str()
                    .expect("due")
                    .starts_with("2031-09-04T09:00:00"),
                "{timed}"
            );
            assert_eq!(
                (&timed["weekday"], &timed["alarms"][0]),
                (&json!("Thursday"), &timed["due"])
            );
            assert_eq!(
                titles(&mut client, json!({"lists": "Groceries", "start": "today"})),
                json!(["Post"])
            );
            assert_eq!(
                titles(&mut client, json!({"lists": "Groceries", "overdue": true})),
                json!([])
            );
            assert_eq!(
                titles(
                    &mut client,
                    json!({"lists": "Groceries", "start": "tomorrow"})
                ),
                json!(["Bins"])
            );
        }
    }
}

#[test]
fn filters_agree_on_both_routes() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        for (search, wanted) in [
            (
                json!({"end": "today"}),
                json!(["Renew passport", "Water the plants"]),
            ),
            (json!({"flagged": true}), json!(["Renew passport"])),
            (json!({"query": "drawer RENEW"}), json!(["Renew passport"])),
            (json!({"since": "3 days ago"}), json!(["Post the parcel"])),
            (json!({"until": "3 days ago"}), json!([])),
        ] {
            assert_eq!(titles(&mut client, search.clone()), wanted, "{search}");
        }
        let mut search = json!({"status": "all", "query": "the p", "lists": ["Reminders", "Groceries"], "limit": 2});
        search["cursor"] =
            client.call("reminders_search", search.clone()).json()["next_cursor"].take();
        assert_eq!(
            titles(&mut client, search),
            json!(["Call the plumber", "Post the parcel"])
        );
    }
}

#[test]
fn a_batch_has_a_result_for_each_item() {
    for (mac, _) in routes() {
        edit_state(&mac, REMINDERS, |content| {
            content["accounts"][0]["lists"][1]["reminders"][1]["locked"] = json!(true)
        });
        let mac = mac.set("ALLOW", "delete");
        let mut client = mac.connect();
        let ids = [
            "Milk",
            "Nothing",
            "Crème fraîche",
            "Water the plants",
            "milk",
        ];
        let done = client
            .call("reminders_update", json!({"ids": ids, "completed": true}))
            .json();
        assert_eq!(
            (&done["failed"], &done["results"][0]["previous"]),
            (&json!(3), &json!({"completed": false})),
            "{done}"
        );
        for (index, wanted) in [
            (1, "No reminder"),
            (2, "not kept: completed"),
            (3, r#""moved_to_next_date":true"#),
            (4, "twice"),
        ] {
            assert_has(&done["results"][index].to_string(), wanted);
        }
        assert_has(
            &client
                .action(
                    "reminders.delete",
                    json!({"ids": ["Nothing", "Crème fraîche"]}),
                )
                .fails(NotFound),
            "Every item failed",
        );
    }
}

#[test]
fn what_only_eventkit_can_do_is_refused_without_it() {
    let place = json!({"name": "Shop", "latitude": 41.1, "longitude": -8.6, "leaving": true});
    for (mac, has_eventkit) in routes() {
        let mut client = mac.connect();
        for (action, arguments, wanted) in [
            (
                "reminders.create",
                json!({"reminders": {"title": "Rent", "due": "2031-03-31", "repeat": "FREQ=MONTHLY;BYMONTHDAY=-1"}}),
                r#""repeat":"FREQ=MONTHLY;BYMONTHDAY=-1""#,
            ),
            (
                "reminders.alarms",
                json!({"id": "Milk", "place": place}),
                r#""alarms":["leaving Shop"]"#,
            ),
            (
                "reminders.update",
                json!({"ids": "Call the plumber", "clear": "due"}),
                r#""list":"Reminders","previous":{"due""#,
            ),
        ] {
            let reply = client.action(action, arguments);
            if has_eventkit {
                assert_has(&reply.ok(), wanted)
            } else {
                assert_has(&reply.fails(Permission), "Reminders permission")
            }
        }
    }
}

#[test]
fn ids_work_across_routes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let reminder = create(&mut client, json!({"title": "Tea", "flagged": true}));
    let event = client
        .call(
            "calendar_create",
            json!({"title": "Tea", "start": "2031-03-05 16:00", "repeat": "daily"}),
        )
        .json();
    let _mac = with_access(mac, "restricted");
    assert_eq!(
        client
            .action("reminders.get", json!({"ids": reminder["id"]}))
            .json()["results"][0],
        reminder
    );
    let found = client.action("calendar.get", json!({"id": event["id"]}));
    assert_eq!(item(found.json()), item(event));
}

#[test]
fn a_new_day_keeps_the_time_and_a_new_time_the_day() {
    for (mac, has_eventkit) in routes() {
        // Apple events cannot undo some of this.
        let mac = mac.set("ALLOW", "delete");
        let mut client = mac.connect();
        create(&mut client, json!({"title": "Vote", "due": "2031-09-04"}));
        let mut update = |mut change: Value| {
            change["ids"] = json!("Vote");
            client.call("reminders_update", change).json()["results"][0].take()
        };
        let timed = update(json!({"due": "15:00"}));
        assert_eq!(timed["due"], "2031-09-04T15:00:00+00:00");
        let later = update(json!({"due": "2031-09-06"}));
        assert_eq!(later["due"], "2031-09-06T15:00:00+00:00");
        assert_eq!(later["alarms"], json!([later["due"]]));
        if has_eventkit {
            let undone = update(timed["previous"].clone());
            assert_eq!(undone["due"], "2031-09-04");
            assert_eq!(undone.get("alarms"), None);
        }
    }
}

#[test]
fn one_reminder_needs_no_list_around_it_and_no_field_is_dropped() {
    for (mac, _) in routes() {
        let mut client = mac.connect();
        let mut add = |arguments| client.call("reminders_create", arguments);
        let one = add(json!({"title": "Zinc 1", "due": "2031-09-04", "list": "Groceries"})).json();
        assert_eq!(
            ["title", "due", "list"].map(|key| each(&one["results"], key)),
            [
                json!(["Zinc 1"]),
                json!(["2031-09-04"]),
                json!(["Groceries"])
            ]
        );
        add(json!({"title": "Zinc 2", "reminders": []})).ok();
        let several = json!([{"title": "Zinc 3"}]);
        add(json!({"title": "", "flagged": false, "priority": "none", "reminders": several})).ok();
        assert_has(
            &add(json!({"due": "today", "reminders": several})).fails(BadInput),
            "not both",
        );
        assert_has(&add(json!({})).fails(BadInput), "`title`");
        assert_eq!(
            titles(&mut client, json!({"query": "zinc"})),
            json!(["Zinc 1", "Zinc 2", "Zinc 3"])
        );
    }
}
