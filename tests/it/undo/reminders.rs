//! Undoing changes to reminders and their lists.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use super::schedule::*;
use crate::support::{Mac, assert_has};

const APP: &str = "com.apple.reminders";
const UPDATE: &str = "reminders.update";

fn trip(mac: &Mac) -> RoundTrip<'_> {
    RoundTrip::new(mac, || plain(mac.content(APP), &["id", "created"]))
}

fn edit_milk(mac: &Mac, fields: Value) {
    mac.edit_content(APP, |all| {
        for (key, value) in fields.as_object().expect("fields") {
            all["accounts"][0]["lists"][1]["reminders"][0][key] = value.clone();
        }
    });
}

#[test]
fn each_kind_of_change_goes_back_on_both_routes_with_no_dialog() {
    for has_eventkit in [true, false] {
        let mac = on_route(has_eventkit);
        edit_milk(&mac, json!({"priority": 3}));
        let trip = trip(&mac);
        let two =
            json!([{"title": "A", "flagged": true}, {"title": "B", "due": "2031-03-03 9:00"}]);
        for (action, arguments) in [
            ("reminders.create", json!({"reminders": two})),
            (
                UPDATE,
                json!({"ids": ["Milk", "Renew passport"], "priority": "low", "notes": "N", "flagged": true, "list": "Groceries"}),
            ),
            (
                UPDATE,
                json!({"ids": ["Milk", "Water the plants"], "completed": true}),
            ),
            (
                UPDATE,
                json!({"ids": "Post the parcel", "completed": false}),
            ),
            (UPDATE, json!({"ids": "Call the plumber", "due": "+1d"})),
            (
                "reminders.edit_list",
                json!({"name": "Trip", "account": "Exchange"}),
            ),
            (
                "reminders.edit_list",
                json!({"id": "Groceries", "name": "Food", "color": "#010203"}),
            ),
        ] {
            trip.check(action, &arguments);
        }
        assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
    }
}

#[test]
fn what_no_argument_can_say_comes_back() {
    let mac = Mac::sample();
    let milk = json!({
        "start": "2031-03-03T00:00:00", "due": "2031-03-06T07:00:00Z", "zone": "Europe/Paris",
        "alarms": [{"seconds": 0}], "recurrence": "FREQ=WEEKLY;INTERVAL=1;BYDAY=FR",
    });
    edit_milk(&mac, milk);
    let trip = trip(&mac);
    for mut change in [
        json!({"due": "2031-03-01"}),
        json!({"clear": ["due", "repeat"]}),
        json!({"completed": true}),
    ] {
        change["ids"] = json!("Milk");
        trip.check(UPDATE, &change);
    }
    let place = json!({"name": "Shop", "latitude": 1, "longitude": 2});
    trip.check("reminders.alarms", &json!({"id": "Milk", "place": place}));
    assert_eq!(mac.log("dialogs"), [] as [Value; 0]);
}

#[test]
fn what_cannot_come_back_asks() {
    let mac = on_route(false);
    let due = json!({"ids": "Milk", "due": "2031-03-03"});
    assert_asks(&mac, UPDATE, &due, "cannot be undone");
    let mac = on_route(true);
    edit_milk(
        &mac,
        json!({"alarms": [{"seconds": 0, "email": "me@example.com"}]}),
    );
    assert_asks(
        &mac,
        UPDATE,
        &json!({"ids": "Milk", "clear": "alarms"}),
        "(email)",
    );
}

#[test]
fn a_later_edit_stays_and_the_rest_go_back() {
    for has_eventkit in [true, false] {
        let mac = on_route(has_eventkit);
        let mut client = mac.connect();
        let both = json!({"ids": ["Milk", "Crème fraîche"], "notes": "Ours"});
        let change = client.action(UPDATE, both).change();
        client
            .action(UPDATE, json!({"ids": "Crème fraîche", "priority": "high"}))
            .ok();
        client
            .action(UPDATE, json!({"ids": "Milk", "notes": "Later"}))
            .ok();
        assert_eq!(
            client.call("undo", json!({"id": change})).json()["failed"],
            1
        );
        let read = client.action("reminders.get", json!({"ids": ["Milk", "Crème fraîche"]}));
        let read = read.json()["results"].take();
        assert_eq!(
            json!([read[0]["notes"], read[1]["notes"], read[1]["priority"]]),
            json!(["Later", null, "high"])
        );

        let made = client.action(
            "reminders.create",
            json!({"title": "New", "list": "Projects"}),
        );
        for key in ["flagged", "hasSubtasks", "completed"] {
            let set = |value: bool| {
                mac.edit_content(APP, |all| {
                    all["accounts"][1]["lists"][0]["reminders"][1][key] = json!(value);
                });
            };
            set(true);
            assert_changed_since(&mut mac.connect(), &made.change());
            set(false);
        }
        let list = client
            .action("reminders.edit_list", json!({"name": "Trip"}))
            .change();
        client
            .action("reminders.create", json!({"title": "Pack", "list": "Trip"}))
            .ok();
        assert_changed_since(&mut client, &list);
    }
}

#[test]
fn a_run_of_changes_goes_back_and_forth_through_new_ids() {
    for has_eventkit in [true, false] {
        let mac = on_route(has_eventkit).set("ALLOW", "send");
        mac.edit_content(APP, |all| {
            all["accounts"][0]["lists"][0]["shared"] = json!(true)
        });
        let (trip, mut client) = (trip(&mac), mac.connect());
        let before = trip.view();
        for (action, arguments) in [
            (
                "reminders.edit_list",
                json!({"name": "Trip", "account": "iCloud"}),
            ),
            ("reminders.create", json!({"title": "Pack", "list": "Trip"})),
            (UPDATE, json!({"ids": ["Pack", "Milk"], "notes": "One"})),
            (
                UPDATE,
                json!({"ids": ["Pack", "Milk"], "list": "Reminders"}),
            ),
            (
                UPDATE,
                json!({"ids": ["Pack", "Milk"], "notes": "Two", "completed": true}),
            ),
            (
                "reminders.edit_list",
                json!({"id": "Trip", "name": "Porto"}),
            ),
        ] {
            client.action(action, arguments).change();
        }
        let after = trip.view();
        let undone = undo_all(&mac);
        assert_eq!(trip.view(), before);
        undo(&mac, json!({"id": undone}));
        assert_eq!(trip.view(), after);
    }
}

#[test]
fn undoing_a_batch_costs_at_most_twice_as_much() {
    let mac = on_route(false);
    let mut client = mac.connect();
    let titles = Vec::from_iter((0..20).map(|number| format!("Errand {number}")));
    let mut costs = Vec::new();
    for (action, arguments) in [
        ("reminders.create", json!({"reminders": titles})),
        (UPDATE, json!({"ids": titles, "completed": true})),
    ] {
        // Each call is a new process, so that the two batches do not add up to a dialog.
        costs.push(
            mac.cost_of(|| drop(mac.connect().action(action, arguments).ok()))
                .1,
        );
    }
    for cost in costs.into_iter().rev() {
        let (_, undoing) = mac.cost_of(|| drop(undo(&mac, json!({}))));
        assert!(undoing <= 2 * cost, "{undoing} for {cost}");
    }
    let left = client.action(
        "reminders.search",
        json!({"query": "Errand", "status": "all"}),
    );
    assert_eq!(left.json()["reminders"], json!([]));
}

#[test]
fn a_repeated_call_makes_no_twin_and_takes_none_of_the_users() {
    for (has_eventkit, faulty) in [(true, "EventKit"), (false, APP)] {
        let two =
            json!({"list": "Groceries", "reminders": [{"title": "Eggs", "flagged": true}, "Milk"]});
        let list = json!({"name": "Eggs", "color": "#010203"});
        for (action, arguments, milks) in [
            ("reminders.create", two, 2),
            ("reminders.edit_list", list, 1),
        ] {
            let mac = on_route(has_eventkit);
            let before = trip(&mac).view();
            let (mac, reply) = twice(mac, faulty, action, &arguments);
            assert_has(&reply, "not made again");
            let stored = mac.content(APP).to_string();
            assert_eq!(
                ["Eggs", "Milk"].map(|it| stored.matches(it).count()),
                [1, milks]
            );
            undo(&mac, json!({}));
            assert_eq!(trip(&mac).view(), before);
        }
    }
}

#[test]
fn a_change_is_hidden_with_either_of_its_lists() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client
        .action(UPDATE, json!({"ids": "Milk", "list": "Reminders"}))
        .ok();
    client
        .action(
            "reminders.edit_list",
            json!({"id": "Projects", "name": "Work"}),
        )
        .ok();
    let counts = [
        "Groceries",
        "iCloud/Reminders",
        "Projects",
        "*/Work",
        "Other",
    ];
    assert_eq!(counts.map(|it| listed_hiding(&mac, it)), [1, 1, 1, 1, 2]);
}
