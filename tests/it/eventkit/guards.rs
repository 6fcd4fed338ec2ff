//! Permissions, faults, the policy, hiding, and what a read costs.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{CALENDAR, REMINDERS, each, edit_state, routes, state, state_file, with_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn an_undecided_permission_is_asked_for_once() {
    for (status, version) in [
        ("undecided", "15.5"),
        ("undecided", "13.6"),
        ("undecided", "26.1"),
        ("no_prompt", "15.5"),
    ] {
        let mac = with_access(Mac::sample(), status).set("APP_TIMEOUT", "3");
        mac.edit(|mac| mac["macos"] = json!(version));
        let mut client = mac.connect();
        assert_has(
            &client.call("doctor", json!({})).ok(),
            "not asked yet; Apple events stand in",
        );
        assert!(mac.log("prompts").is_empty());
        let found = client.call("calendar_search", json!({})).ok();
        assert_has(&found, "Dentist");
        assert_eq!(
            found.contains("without the Calendars permission"),
            status == "no_prompt"
        );
        // A second request would now get a prompt.
        let mac = with_access(mac, "undecided");
        client.call("calendar_search", json!({})).ok();
        assert_eq!(mac.log("prompts").len(), usize::from(status == "undecided"));
        client
            .call("doctor", json!({"request": ["Reminders"]}))
            .ok();
        assert_has(&json!(mac.log("prompts")).to_string(), "EventKit reminders");
    }
}

#[test]
fn a_failure_is_never_an_empty_list() {
    let mac = with_access(Mac::sample(), "denied");
    let mut client = mac.connect();
    for (app, tool, column) in [
        (CALENDAR, "calendar_search", "recurrence"),
        (REMINDERS, "reminders_search", "due date"),
    ] {
        for (fault, wanted, kind) in [
            (json!({"automation": "denied"}), "Automation", Permission),
            (json!({"times_out": [column]}), "in time", Unavailable),
        ] {
            mac.edit_app(app, fault);
            assert_has(&client.call(tool, json!({})).fails(kind), wanted);
        }
    }
    mac.edit_app(CALENDAR, json!({"churn": 1000}));
    assert_has(
        &client.call("calendar_search", json!({})).fails(Failed),
        "kept changing",
    );
    let mac = with_access(mac, "full");
    mac.edit_app("EventKit", json!({"times_out": ["reminders"]}));
    assert_has(
        &client.call("reminders_search", json!({})).fails(Failed),
        "could not fetch",
    );
}

#[test]
fn an_ignored_or_interrupted_write_says_so_and_is_not_repeated() {
    for (mac, has_eventkit) in routes() {
        edit_state(&mac, CALENDAR, |content| {
            content["calendars"][0]["events"][0]["locked"] = json!(true)
        });
        let mac = mac.set("ALLOW", "delete").set("APP_TIMEOUT", "3");
        let mut client = mac.connect();
        assert_has(
            &client
                .action("calendar.update", json!({"id": "Dentist", "location": "X"}))
                .fails(OutcomeUnknown),
            "not kept: location",
        );
        assert_has(
            &client
                .action("calendar.delete", json!({"ids": "Dentist"}))
                .fails(Failed),
            "still there",
        );
        let (app, fault) = if has_eventkit {
            ("EventKit", "crash")
        } else {
            (REMINDERS, "hang")
        };
        mac.edit_app(app, json!({fault: "writes"}));
        let error = client
            .call(
                "reminders_create",
                json!({"reminders": [{"title": "First"}, {"title": "Second"}]}),
            )
            .fails(OutcomeUnknown);
        assert_has(&error, "may or may not");
        assert_has(&error, "Not tried");
        let stored = state(&mac, REMINDERS).to_string();
        assert_eq!(
            (
                stored.matches("First").count(),
                stored.matches("Second").count()
            ),
            (1, 0)
        );
    }
}

#[test]
fn a_change_that_others_would_see_asks_first() {
    for (mac, _) in routes() {
        let before = state(&mac, CALENDAR);
        let mut client = mac.connect();
        for (action, arguments, shown) in [
            (
                "calendar.update",
                json!({"id": "Budget review", "start": "13:00"}),
                "To: ines@example.org",
            ),
            (
                "calendar.update",
                json!({"id": "Budget review", "start": "2031-03-05 13:00"}),
                "Wed 5 Mar 2031, 13:00-14:00, in Work",
            ),
            (
                "calendar.update",
                json!({"id": "Budget review", "notes": "Bring the figures"}),
                "Notes: Bring the figures",
            ),
            (
                "calendar.attendees",
                json!({"id": "Dentist", "add": "bo@example.org"}),
                "To: bo@example.org",
            ),
            (
                "calendar.update",
                json!({"id": "Budget review", "url": "https://example.org/a"}),
                "To: example.org",
            ),
            (
                "calendar.delete",
                json!({"ids": "Dentist"}),
                "cannot be undone",
            ),
            (
                "reminders.delete_list",
                json!({"id": "Groceries"}),
                "everything in it",
            ),
        ] {
            assert_has(&client.action(action, arguments).fails(Refused), "Cancel");
            assert_has(
                &mac.log("dialogs").last().expect("a dialog")["text"].to_string(),
                shown,
            );
        }
        assert_eq!(state(&mac, CALENDAR), before);
        let mac = mac.set("ALLOW", "send").set("DENY", "delete");
        assert_has(
            &mac.connect()
                .action("calendar.delete", json!({"ids": "Budget review"}))
                .fails(Refused),
            "Refused",
        );
    }
}

#[test]
fn reads_take_few_apple_events_however_much_there_is() {
    let mac = Mac::large();
    let mut client = mac.connect();
    let searches = [
        ("calendar_search", "events", json!({}), 5 * 15),
        (
            "calendar_search",
            "events",
            json!({"calendars": "Home", "start": "60 days ago", "end": "today"}),
            15,
        ),
        (
            "reminders_search",
            "reminders",
            json!({"query": "task"}),
            15,
        ),
    ];
    let mut found = Vec::new();
    for (tool, key, search, _) in &searches {
        assert_eq!(
            mac.cost_of(|| found.push(each(&client.call(tool, search.clone()).json()[key], "id")))
                .1,
            0
        );
    }
    let mac = with_access(mac, "denied");
    for ((tool, key, search, most), wanted) in searches.into_iter().zip(found) {
        let (_, events) =
            mac.cost_of(|| assert_eq!(each(&client.call(tool, search).json()[key], "id"), wanted));
        assert!(events <= most, "{tool}: {events}");
    }
}

#[test]
fn the_tools_keep_their_budget() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut tools = client.tools();
    tools.retain(|tool| {
        ["calendar_", "reminders_"]
            .iter()
            .any(|app| tool["name"].as_str().expect("name").starts_with(app))
    });
    assert!(
        tools.len() <= 6 && json!(tools).to_string().len() <= 5_500,
        "{}",
        json!(tools).to_string().len()
    );
}

#[test]
fn an_organizer_who_is_no_attendee_still_sees_a_change() {
    let mac = Mac::sample().set("ALLOW", "delete");
    edit_state(&mac, CALENDAR, |content| {
        let event = &mut content["calendars"][0]["events"][0];
        event["attendees"] = json!([{"email": "me@example.com", "me": true}]);
        event["organizer"] = json!({"email": "desk@example.org"});
    });
    let mut client = mac.connect();
    let event = client.action("calendar.get", json!({"id": "Dentist"}));
    assert_eq!(event.json()["organizer"]["email"], "desk@example.org");
    let reply = client.action("calendar.delete", json!({"ids": "Dentist"}));
    assert_has(&reply.fails(Refused), "Cancel");
    assert_has(
        &json!(mac.log("dialogs")).to_string(),
        "To: desk@example.org",
    );
}

#[test]
fn a_slow_look_for_conflicts_is_cut_short_and_says_where() {
    let mac = with_access(Mac::large(), "denied");
    let event = json!({"title": "T", "start": "in 2 days", "calendar": "Home"});
    let reply = mac.connect().call("calendar_create", event).ok();
    assert_has(&reply, "Not checked for conflicts");
    let skipped = reply.split("Not checked").last().expect("a note");
    ["Archive", "Work"]
        .iter()
        .for_each(|name| assert_has(skipped, name));
    assert_lacks(skipped, "Home");
}

#[test]
fn titles_beside_a_result_lose_their_invisible_text() {
    let mac = Mac::sample();
    edit_state(&mac, CALENDAR, |content| {
        for index in [0, 2] {
            content["calendars"][0]["events"][index]["summary"] = json!("Vis\u{e0041}it");
        }
    });
    let mut client = mac.connect();
    let event = json!({"title": "T", "start": "now", "end": "4 days"});
    assert_has(&client.call("calendar_create", event).ok(), "Visit");
    let free = client.action("calendar.free", json!({"end": "in 20 days"}));
    assert_has(&free.ok(), "Visit");
}

#[test]
fn a_reminder_that_changes_while_the_dialog_is_up_is_left_alone() {
    let ids = ["Milk", "Crème fraîche"];
    let calls = [
        ("reminders.delete", json!({"ids": ids})),
        ("reminders.update", json!({"ids": ids, "title": "Soy"})),
    ];
    for ((mac, _), (action, arguments)) in calls
        .iter()
        .flat_map(|call| routes().map(move |route| (route, call)))
    {
        let mac = mac.set("ASK", "write");
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        // The dialog is the only AppleScript here, and the user edits Milk before answering it.
        let program = mac.root().join("usr/bin/osascript");
        let script = format!(
            "#!/bin/bash\n[[ $* == *JavaScript* ]] || perl -pi -e s/Milk/Oats/ '{}'\nexec -a \"$0\" '{}' \"$@\"\n",
            state_file(&mac, REMINDERS).display(),
            fs::read_link(&program).expect("a link").display()
        );
        fs::remove_file(&program)
            .and_then(|()| fs::write(&program, script))
            .and_then(|()| fs::set_permissions(&program, PermissionsExt::from_mode(0o755)))
            .expect("a script");
        let done = mac.connect().action(action, arguments.clone()).json();
        assert_eq!(done["failed"], 1, "{done}");
        assert_has(&done["results"][0].to_string(), "in the meantime");
        assert_has(&state(&mac, REMINDERS).to_string(), "Oats");
    }
}
