//! Every example of a `write` action is made by every route, undone by a later process, and redone.

use std::path::Path;

use serde_json::{Value, json};

use super::round_trip::{RoundTrip, Route};
use crate::support::calls::{ALLOW, Examples};
use crate::support::{Mac, family_of, test_each_family};

/// The `write` actions that leave nothing to undo, such as showing a window.
const PASSING: &[&str] = &[
    "calendar.show",
    "reminders.show",
    "notes.show",
    "music.play",
    "safari.switch",
    "system.open_settings",
    "system.notify",
    "system.speak",
    "system.open_app",
    "finder.open",
    "finder.reveal",
    "mail.check",
    "numbers.open",
];

/// What this offers is added by the user's own click, and only the user can delete a shortcut.
const ADDED_BY_THE_USER: &str = "shortcuts.create";

test_each_family!(undo_each_change);

/// The reads that show all that the family's examples can change.
fn views(family: &str) -> Value {
    let all = 1000;
    match family {
        "calendar" => {
            json!([["calendar.search", {"start": "today", "end": "next month", "limit": all}], ["calendar.get", {"id": "Budget review"}], ["calendar.get", {"id": "E0E0E0E0-0000-4000-A000-000000000007"}], ["calendar.calendars", {}]])
        }
        "contacts" => {
            json!([["contacts.search", {"query": "*", "limit": all}], ["contacts.get", {"id": "Sam Okafor"}], ["contacts.groups", {}]])
        }
        "finder" => {
            json!([["finder.list", {"folder": "~/Documents"}], ["finder.list", {"folder": "~/Desktop"}]])
        }
        "mail" => {
            json!([["mail.search", {"limit": all}], ["finder.list", {"folder": "~/Documents"}]])
        }
        "music" => {
            json!([["music.playlists", {}], ["music.search", {"playlist": "Running"}], ["music.now_playing", {}]])
        }
        "notes" => {
            json!([["notes.search", {"limit": all}], ["notes.get", {"id": "Ideas"}], ["notes.folders", {"query": "Travel"}]])
        }
        "numbers" => {
            json!([["numbers.list", {}], ["numbers.read", {"table": "Expenses"}], ["numbers.read", {"sheet": "Party"}], ["apps.get", {"app": "Numbers", "path": "documents[1].sheets[2].tables[1].cells", "properties": ["font name"]}], ["finder.list", {"folder": "~/Desktop"}]])
        }
        "reminders" => {
            json!([["reminders.search", {"status": "all", "limit": all}], ["reminders.get", {"ids": ["Call the plumber"]}], ["reminders.lists", {}]])
        }
        // A reopened tab comes last in its window, so each is read alone.
        "safari" => ["news", "food", "trains", "docs"]
            .map(|query| json!(["safari.tabs", {"query": query}]))
            .into_iter()
            .collect(),
        "system" => json!([
            ["system.volume", {}],
            ["system.dark_mode", {}],
            ["system.read_clipboard", {}],
            ["system.running_apps", {}]
        ]),
        "workflows" => json!([["workflows.search", {}]]),
        _ => json!([]),
    }
}

fn undo_each_change(family: &str) {
    let examples = Examples::read().expect("examples");
    let listed = Mac::sample().cli(&["actions", "--json"]).json();
    let is_write = |id: &str| {
        let mut actions = listed.as_array().into_iter().flatten();
        actions.any(|action| action["id"] == id && action["effect"] == "write")
    };
    let own = examples
        .calls
        .iter()
        .filter(|(id, _)| family_of(id) == family);
    for (id, arguments) in own.filter(|(id, _)| is_write(id) && *id != "changes.undo") {
        for route in Route::ALL {
            let mac = Mac::sample().set("ALLOW", ALLOW);
            let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
            examples.prepare(&macsim, mac.root()).expect("the Mac");
            let mut client = mac.connect();
            let look_up =
                &mut |id: &str, input: &Value| Ok(client.action(id, input.clone()).whole_json());
            let arguments = examples.filled(arguments, look_up).expect("ids");
            let preview = mac
                .cli(&["call", id, &arguments.to_string(), "--preview"])
                .json();
            // An example that only reads, or that asks as a `delete` does, promises no undo.
            if preview["effect"] == "read" || preview["effect"] == "delete" {
                break;
            }
            if PASSING.contains(&id.as_str()) || id == ADDED_BY_THE_USER {
                let reply = client.action(id, arguments).ok();
                let is_listed = reply.contains("\"change\"");
                assert_eq!(is_listed, id == ADDED_BY_THE_USER, "{id}: {reply}");
                break;
            }
            drop(client);
            let trip = RoundTrip::reading(&mac, views(family));
            trip.check_by(route, id, &arguments);
        }
    }
}
