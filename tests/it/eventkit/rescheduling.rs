//! What goes along with a reminder that gets another due date or list.

use serde_json::{Value, json};

use super::{REMINDERS, edit_state, routes, state};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

const NINE: &str = "2031-03-05T09:00:00+00:00";
const TEN: &str = "2031-03-05T10:00:00+00:00";
const MILK: &str = "/accounts/0/lists/1/reminders/0";

fn set_milk(mac: &Mac, mut milk: Value) {
    edit_state(mac, REMINDERS, |content| {
        let stored = content.pointer_mut(MILK).expect("Milk");
        (milk["id"], milk["name"]) = (stored["id"].take(), json!("Milk"));
        *stored = milk;
    });
}

fn update(client: &mut Client, mut change: Value) -> Value {
    change["ids"] = json!("Milk");
    client.call("reminders_update", change).json()["results"][0].take()
}

#[test]
fn undoing_a_due_date_brings_back_exactly_the_old_alarms() {
    let (early, timely) = (json!({"date": NINE}), json!({"date": TEN}));
    let apples_own = json!({"due": TEN, "alarms": [{"seconds": 0}]});
    for (milk, change, alarms) in [
        (
            json!({"due": TEN, "alarms": [early, timely]}),
            json!({"due": "9:00"}),
            json!([NINE]),
        ),
        (
            json!({"due": TEN, "alarms": [early]}),
            json!({"due": "9:00"}),
            json!([NINE]),
        ),
        (
            json!({"alarms": [early]}),
            json!({"due": NINE}),
            json!([NINE]),
        ),
        (json!({"due": TEN}), json!({"due": "9:00"}), json!([NINE])),
        (
            json!({"due": TEN, "alarms": [timely]}),
            json!({"alarms": "9:00"}),
            json!([NINE]),
        ),
        (
            apples_own.clone(),
            json!({"due": "9:00"}),
            json!(["0m before"]),
        ),
        (
            apples_own,
            json!({"due": "2031-03-05", "clear": "due"}),
            Value::Null,
        ),
    ] {
        let mac = Mac::sample();
        set_milk(&mac, milk.clone());
        let mut client = mac.connect();
        let before = client
            .action("reminders.get", json!({"ids": "Milk"}))
            .json();
        let mut done = update(&mut client, change);
        assert_eq!(done["alarms"], alarms, "{milk}");
        let undone = update(&mut client, done["previous"].take());
        for key in ["due", "alarms"] {
            assert_eq!(undone[key], before["results"][0][key], "{milk}");
        }
    }
}

#[test]
fn an_early_alarm_comes_back_on_both_routes_and_is_what_the_app_shows() {
    for (mac, _) in routes() {
        set_milk(&mac, json!({"due": TEN, "alarms": [{"date": NINE}]}));
        let mut client = mac.connect();
        let mut done = update(&mut client, json!({"due": "9:00"}));
        assert_eq!(done.get("app_shows_alarm"), None);
        let undone = update(&mut client, done["previous"].take());
        assert_eq!(undone["alarms"], json!([NINE]));
        assert_eq!([&undone["due"], &undone["app_shows_alarm"]], [TEN, NINE]);
    }
}

#[test]
fn a_start_follows_the_due_date_unless_it_is_an_earlier_one_of_its_own() {
    let own = "2031-03-01T08:00:00.000Z";
    for (start, change, wanted) in [
        (
            TEN,
            json!({"due": "9:00"}),
            json!("2031-03-05T09:00:00.000Z"),
        ),
        (
            TEN,
            json!({"due": "+1d"}),
            json!("2031-03-06T10:00:00.000Z"),
        ),
        (TEN, json!({"clear": "due"}), Value::Null),
        (own, json!({"due": "9:00"}), json!(own)),
        (
            own,
            json!({"due": "2031-02-03"}),
            json!("2031-02-03T10:00:00.000Z"),
        ),
    ] {
        let mac = Mac::sample();
        set_milk(&mac, json!({"start": start, "due": TEN}));
        update(&mut mac.connect(), change);
        let content = state(&mac, REMINDERS);
        let groceries = content["accounts"][0]["lists"][1]["reminders"].as_array();
        let milk = groceries
            .into_iter()
            .flatten()
            .find(|own| own["name"] == "Milk");
        assert_eq!(milk.expect("Milk")["start"], wanted);
    }
}

#[test]
fn a_move_out_of_a_shared_list_gives_the_new_id() {
    for (mac, _) in routes() {
        let mac = mac.set("ALLOW", "send");
        edit_state(&mac, REMINDERS, |content| {
            content["accounts"][0]["lists"][1]["shared"] = json!(true);
        });
        let old_id = state(&mac, REMINDERS).pointer(MILK).expect("Milk")["id"].to_string();
        let mut client = mac.connect();
        let reply = client.call(
            "reminders_update",
            json!({"ids": "Milk", "list": "Projects"}),
        );
        let id = reply.json()["results"][0]["id"].take();
        assert!(!old_id.contains(id.as_str().expect("an id")));
        let found = client.action("reminders.get", json!({"ids": id})).json();
        assert_eq!(found["results"][0]["list"], "Projects");
    }
}

#[test]
fn a_list_in_a_group_is_seen_or_said_to_be_missing() {
    for (mac, has_eventkit) in routes() {
        edit_state(&mac, REMINDERS, |content| {
            content["accounts"][0]["lists"][1]["grouped"] = json!(true);
        });
        let mut client = mac.connect();
        for (action, arguments, is_named) in [
            ("reminders.lists", json!({}), false),
            ("reminders.search", json!({}), false),
            ("reminders.search", json!({"lists": "Groceries"}), true),
            ("reminders.get", json!({"ids": "Milk"}), true),
        ] {
            let reply = client.action(action, arguments);
            match (has_eventkit, is_named) {
                (true, _) => assert_has(&reply.ok(), "Groceries"),
                (false, true) => assert_has(&reply.fails(NotFound), "inside a group"),
                (false, false) => assert_has(&reply.ok(), "inside a group"),
            }
        }
    }
}
