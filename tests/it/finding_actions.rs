//! What a model gets from `find_actions`, and the slips in `run_action` that cost it no call.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

fn find(client: &mut Client, query: &str) -> Value {
    client.call("find_actions", json!({"query": query})).json()
}

fn ids(found: &Value) -> Vec<&str> {
    let actions = found["actions"].as_array().expect("actions");
    actions.iter().filter_map(|it| it["id"].as_str()).collect()
}

#[test]
fn the_users_own_shortcuts_are_offered_when_they_fit() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (request, name) in [
        ("turn off the lights", "Lights Off"),
        ("what's the weather", "Get Weather"),
        ("shrink these photos", "Shrink"),
    ] {
        assert_eq!(find(&mut client, request)["shortcuts"], json!([name]));
    }
    for request in ["start a new note", "send a mail", "get my contacts"] {
        assert!(
            find(&mut client, request)["shortcuts"].is_null(),
            "{request}"
        );
    }
}

#[test]
fn a_search_never_shows_or_asks_about_shortcuts_that_the_rules_cover() {
    for (setting, value) in [
        ("DENY", "shortcuts.list"),
        ("DENY", "app:Shortcuts"),
        ("ASK", "shortcuts.*"),
        ("ASK", "app:Shortcuts"),
        ("SHORTCUTS", "Echo"),
    ] {
        let mac = Mac::sample().set(setting, value);
        let found = find(&mut mac.connect(), "turn off the lights");
        assert!(found["shortcuts"].is_null(), "{setting}={value}");
        assert!(mac.log("dialogs").is_empty(), "{setting}={value}");
    }
}

#[test]
fn an_action_that_needs_an_id_comes_with_its_search() {
    let mac = Mac::sample();
    let found = find(&mut mac.connect(), "move meeting");
    assert_eq!(ids(&found)[0], "calendar.update");
    assert!(ids(&found).contains(&"calendar.search"), "{found}");
    let found = find(&mut mac.connect(), "add to party guest list");
    assert_has(&found.to_string(), "\"numbers.list\"");
    let mac = Mac::sample().set("DENY", "calendar.search");
    assert_lacks(
        &find(&mut mac.connect(), "move meeting").to_string(),
        "\"calendar.search\"",
    );
}

#[test]
fn an_intent_is_found_by_half_of_the_words() {
    let found = find(&mut Mac::sample().connect(), "water my fern");
    assert!(
        ids(&found)
            .iter()
            .any(|id| id.ends_with("WaterPlantIntent")),
        "{found}"
    );
}

#[test]
fn compact_gives_a_results_type_only_for_an_id() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let mut client = mac.connect();
    let by_words = find(&mut client, "add calendar event");
    assert_eq!(ids(&by_words)[0], "calendar.create");
    assert_lacks(&by_words.to_string(), "Promise<");
    let by_id = find(&mut client, "music.now_playing");
    assert_eq!(ids(&by_id), ["music.now_playing"]);
    assert_has(&by_id.to_string(), "music.now_playing(): Promise<{");
}

#[test]
fn a_compact_page_of_ids_and_times_is_shorter_than_one_of_words() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let page = mac.connect().action("calendar.search", json!({})).json();
    let text = page["events"].to_string();
    let digits = text.bytes().filter(u8::is_ascii_digit).count();
    assert!(text.len() + 2 * digits <= 2500, "{text}");
    assert!(page["next_cursor"].is_string());
}

#[test]
fn arguments_may_stand_beside_the_action() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut run = |call| client.call("run_action", call);
    let echo = "shortcuts.run";
    assert_eq!(
        run(json!({"action": echo, "name": "Echo", "input": "a"})).ok(),
        "a"
    );
    assert_eq!(
        run(json!({"action": echo, "args": {"name": "Echo"}, "input": "b"})).ok(),
        "b"
    );
    let twice = run(json!({"action": echo, "arguments": {"name": "Echo"}, "name": "Shrink"}));
    assert_has(&twice.fails(BadInput), "`name` is given twice");
    let mistyped = run(json!({"action": echo, "name": "Echo", "preveiw": true}));
    assert_has(
        &mistyped.fails(BadInput),
        "There is no argument \"preveiw\"",
    );
    assert_eq!(mac.log("runs").len(), 2);
}

#[test]
fn an_action_called_as_a_tool_gets_the_call_to_make() {
    let call = json!({"name": "music.play", "arguments": {}});
    let refusal = Mac::sample().connect().protocol_error("tools/call", call);
    assert_has(&refusal, r#"run_action with {"action":"music.play""#);
}

#[test]
fn a_named_app_gets_the_first_places_and_the_ways_to_change_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let found = find(&mut client, "log the monstera in Plant Diary");
    for place in 0..2 {
        assert_has(&found["actions"][place]["id"].to_string(), "plantdiary");
    }
    let found = find(&mut client, "mark Winter Orchard finished in Library Card");
    assert_eq!(found["actions"][0]["id"], "apps.get");
    assert_has(&found["also"].to_string(), "apps.set");
}

#[test]
fn a_guessed_id_argument_or_path_leads_to_the_real_one() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    let mut client = mac.connect();
    for app in ["mail", "notes", "finder"] {
        let error = client
            .action(&format!("{app}.delete"), json!({}))
            .fails(NotFound);
        assert_has(&error, &format!("{app}.trash"));
    }
    let listed = client.action("finder.list", json!({"path": "Desktop"}));
    assert_has(&listed.ok(), "photo.png");
    let books = client.action("apps.get", json!({"app": "Library Card", "path": "books"}));
    assert_has(&books.fails(BadInput), "shelves['NAME'].books");
    let songs = client.action("music.play", json!({"playlist": "runing"}));
    assert_has(&songs.fails(NotFound), "Running");
    let book =
        json!({"app": "Library Card", "ref": "shelves[1].books[1]", "properties": {"rating": 4}});
    assert_eq!(
        client.action("apps.set", book).json()["properties"]["rating"],
        4
    );
}

#[test]
fn each_part_of_a_request_gets_its_action() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (request, wanted) in [
        ("find songs by an artist, take a note", "notes.create"),
        ("delete the grocery list note", "notes.search"),
        ("find a free hour, create an event", "calendar.create"),
        ("find a free hour, create an event", "calendar.free"),
        ("Plant Diary log watering", "WaterPlantIntent"),
    ] {
        let found = find(&mut client, request);
        let is_there = ids(&found).iter().any(|id| id.ends_with(wanted));
        assert!(is_there, "{request}: {:?}", ids(&found));
    }
}

#[test]
fn names_and_dates_are_not_clauses() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for request in [
        "delete the email from Sam Smith and Lee Jones",
        "move the meeting with Sam Smith to Friday, March 5",
    ] {
        let found = find(&mut client, request);
        assert_lacks(&ids(&found).join(" "), "numbers.");
    }
}

#[test]
fn a_request_that_is_a_shortcuts_name_is_not_padded() {
    let mac = Mac::sample();
    let found = find(&mut mac.connect(), "battery");
    assert_eq!(found["shortcuts"], json!(["Battery Status"]));
    assert_eq!(ids(&found).len(), 1);
}

#[test]
fn a_guessed_argument_works_or_gets_the_values() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let event = json!({"title": "Tax", "start": "2031-03-05 14:00", "alert": "15m"});
    let made = client.action("calendar.create", event).json();
    assert_eq!(made["alarms"], json!(["15m before"]));
    let guess = client.action("system.dark_mode", json!({"enabled": true}));
    assert_has(&guess.fails(BadInput), "\"dark\"");
}
