//! Every argument that takes a time takes a zone. The schemas say which arguments those are.

use serde_json::{Value, json};

use crate::support::ErrorKind::{BadInput, NotFound, Refused};
use crate::support::{Mac, assert_has};

const NAMES: [&str; 8] = [
    "since", "until", "start", "end", "due", "date", "hours", "birthday",
];
/// Each of these is 9:00 in New York.
const ZONED: [&str; 4] = [
    "2031-01-15T15:00:00[Europe/Paris]",
    "2031-01-15 15:00 +01:00",
    "Wed, 15 Jan 2031 23:00:00 +0900",
    "1/15/2031 6am PST",
];
const SHOWN: &str = "2031-01-15T09:00:00-05:00";

/// Returns each action with the names of its arguments that take a time.
fn timed_arguments(mac: &Mac) -> Vec<(String, Vec<String>)> {
    let mut found = Vec::new();
    for action in mac
        .cli(&["actions", "--json"])
        .json()
        .as_array()
        .expect("actions")
    {
        let (id, mut names) = (action["id"].as_str().expect("an id"), Vec::new());
        let arguments = action["input_schema"]["properties"].as_object();
        for (name, schema) in arguments.into_iter().flatten() {
            let words = schema["description"].as_str().unwrap_or_default();
            // A cell of Numbers has no zone, and its forms are tested with that app.
            let shows_a_time =
                !id.starts_with("numbers.") && (words.contains("2027-") || words.contains("9:00"));
            if NAMES.contains(&&**name) {
                names.push(name.clone());
            } else {
                assert!(
                    !shows_a_time,
                    "{id} has a time in `{name}`, which is not swept"
                );
            }
        }
        found.push((id.to_owned(), names));
    }
    found
}

/// Returns the arguments that an action needs besides its times.
fn others(action: &str, id: &Value) -> Value {
    match action {
        "calendar.create" => json!({"title": "T", "start": "2031-01-15 8:00"}),
        "calendar.update" | "calendar.duplicate" => json!({"id": id, "start": "2031-01-15 8:00"}),
        "calendar.search" | "calendar.free" => json!({"start": "2031-01-15 8:00"}),
        "reminders.create" => json!({"title": "T"}),
        "reminders.update" => json!({"ids": "Milk"}),
        "finder.search" => json!({"folder": "~/Documents"}),
        "shortcuts.usage" => json!({"action": "read"}),
        _ => json!({}),
    }
}

#[test]
fn every_argument_that_takes_a_time_takes_its_zone() {
    let mac = Mac::sample_in_zone("America/New_York").set("ALLOW", "messages.*");
    let (mut client, mut swept) = (mac.connect(), 0);
    let id = client
        .action("calendar.get", json!({"id": "Dentist"}))
        .json()["id"]
        .take();
    for (action, names) in timed_arguments(&mac) {
        let mut call = |times: &[(&str, &str)]| {
            let mut arguments = others(&action, &id);
            for (name, time) in times {
                arguments[name] = json!(time);
            }
            client.action(&action, arguments)
        };
        for (name, time) in names
            .iter()
            .flat_map(|name| ZONED.map(|time| (&**name, time)))
        {
            swept += 1;
            match (name, &*action) {
                (_, "changes.undo") => assert_has(&call(&[(name, time)]).fails(NotFound), SHOWN),
                (_, "changes.forget") => {
                    call(&[(name, time)]).fails(Refused);
                    let dialog = mac.log("dialogs").pop().expect("a dialog");
                    assert_has(&dialog.to_string(), SHOWN);
                }
                // A range that shows no bounds is in order only if the zone was heeded.
                ("since", _) | ("start", "reminders.search") => {
                    let last = if name == "since" { "until" } else { "end" };
                    call(&[(name, time), (last, "2031-01-15T14:01:00Z")]).ok();
                    call(&[(name, time), (last, "2031-01-15T13:59:00Z")]).fails(BadInput);
                }
                ("until", _) | ("end", "reminders.search") => {
                    let first = if name == "until" { "since" } else { "start" };
                    call(&[(first, "2031-01-15T13:59:00Z"), (name, time)]).ok();
                    call(&[(first, "2031-01-15T14:01:00Z"), (name, time)]).fails(BadInput);
                }
                ("date", _) => {
                    let shown = call(&[(name, "2031-01-16 8:00 Asia/Tokyo")]).json();
                    assert_eq!(shown["date"], "2031-01-15");
                }
                ("hours", _) => {
                    let hours = "15:00-16:00 Europe/Paris";
                    let free = call(&[("start", "2031-01-15"), (name, hours)]).json();
                    assert_eq!(free["free"][0]["start"], SHOWN);
                }
                // A birthday is a day, which no zone may move.
                ("birthday", "contacts.create") => {
                    assert_has(&call(&[(name, time)]).fails(BadInput), "not a birthday")
                }
                ("birthday", _) => {
                    assert_has(
                        &call(&[("id", "me"), (name, time)]).fails(BadInput),
                        "not a birthday",
                    );
                }
                _ => assert_has(
                    &call(&[(name, time)]).ok(),
                    &format!(r#""{name}":"{SHOWN}""#),
                ),
            }
        }
    }
    assert!(swept >= 30 * ZONED.len(), "only {swept}");
}

#[test]
fn a_time_inside_another_argument_takes_its_zone_too() {
    let mac = Mac::sample_in_zone("America/New_York");
    let mut client = mac.connect();
    for time in ZONED {
        let event = json!({"title": "T", "start": "2031-01-20 9:00", "alarms": [time]});
        for (action, arguments) in [
            ("calendar.create", event),
            (
                "calendar.alarms",
                json!({"id": "Dentist", "remove": "all", "add": time}),
            ),
            (
                "reminders.create",
                json!({"reminders": [{"title": "T", "due": time}]}),
            ),
            ("reminders.update", json!({"ids": "Milk", "alarms": [time]})),
            (
                "reminders.alarms",
                json!({"id": "Call the plumber", "remove": "all", "add": time}),
            ),
        ] {
            assert_has(&client.action(action, arguments).ok(), SHOWN);
        }
        let repeat = format!("daily until {time}");
        let event = json!({"title": "T", "start": "2031-01-10 9:00", "repeat": repeat});
        assert_has(
            &client.action("calendar.create", event).ok(),
            "UNTIL=20310115T140000Z",
        );
    }
}
