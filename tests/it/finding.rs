//! Listing and ranking shortcuts.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

fn names(client: &mut Client, arguments: Value) -> Vec<String> {
    let listed = client.call("list_shortcuts", arguments).json();
    listed["shortcuts"]
        .as_array()
        .expect("list")
        .iter()
        .map(|row| row["name"].as_str().expect("name").to_owned())
        .collect()
}

#[test]
fn the_list_is_sorted_regardless_of_case_and_accents() {
    let mac = Mac::with_shortcuts(
        json!([{"name": "zebra"}, {"name": "Étude"}, {"name": "apple"}, {"name": "Fig"}]),
    );
    assert_eq!(
        names(&mut mac.connect(), json!({})),
        ["apple", "Étude", "Fig", "zebra"]
    );
}

#[test]
fn search_forgives_typos_word_forms_and_accents_and_uses_purposes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert!(names(&mut client, json!({"query": "resize photos"})).is_empty());
    client
        .call(
            "run_shortcut",
            json!({"name": "Shrink", "purpose": "resize a photo"}),
        )
        .ok();
    let cases = [
        ("resize photos", "Shrink"),
        ("resizing my phtoo", "Shrink"),
        ("what's the wether", "Get Weather"),
        ("groceries", "Grocery List"),
        ("buro", "Büro An"),
        ("counting words", "Word Count"),
        ("batt", "Battery Status"),
        ("turn the lights off at home", "Lights Off"),
    ];
    for (query, best) in cases {
        assert_eq!(
            names(&mut client, json!({"query": query}))[0],
            best,
            "{query}"
        );
    }
    assert_eq!(names(&mut client, json!({"query": "home"})).len(), 2);
}

#[test]
fn use_and_favourites_break_ties_but_never_beat_the_exact_name() {
    let mac = Mac::with_shortcuts(
        json!([{"name": "Timer A"}, {"name": "Timer B"}, {"name": "Timer C"}, {"name": "Timer"}]),
    );
    let mut client = mac.connect();
    client.run("Timer B").ok();
    client.usage(json!({"action": "update", "data": {"preferences": {"favorite-shortcuts": ["timer c"]}}})).ok();
    assert_eq!(
        names(&mut client, json!({"query": "timer"})),
        ["Timer", "Timer C", "Timer B", "Timer A"]
    );
}

#[test]
fn names_without_spaces_and_emoji_are_found() {
    let mac = Mac::with_shortcuts(
        json!([{"name": "今日の天気"}, {"name": "ResizeImages"}, {"name": "🎵 Mix"}]),
    );
    let mut client = mac.connect();
    for (query, only) in [
        ("天気", "今日の天気"),
        ("image", "ResizeImages"),
        ("🎵", "🎵 Mix"),
    ] {
        assert_eq!(names(&mut client, json!({"query": query})), [only]);
    }
}

#[test]
fn pages_hold_every_shortcut_once_and_fit_the_profile() {
    let mac = Mac::large().set("TOOLS", "compact");
    let mut client = mac.connect();
    let (mut ids, mut cursor) = (std::collections::HashSet::new(), Value::Null);
    loop {
        let reply = client.call("list_shortcuts", json!({"cursor": cursor, "limit": "500"}));
        assert!(reply.ok().chars().count() <= 3000);
        let mut page = reply.json();
        assert!(
            page["shortcuts"]
                .as_array()
                .expect("list")
                .iter()
                .all(|row| ids.insert(format!("{} {}", row["name"], row["id"])))
        );
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            break;
        }
    }
    assert_eq!(ids.len(), 2000);
    assert_has(
        &client
            .call("list_shortcuts", json!({"cursor": "next"}))
            .fails(BadInput),
        "not a cursor",
    );
}

#[test]
fn an_unknown_folder_is_an_error_that_offers_the_nearest() {
    assert_has(
        &Mac::sample()
            .connect()
            .call("list_shortcuts", json!({"folder": "Wrok"}))
            .fails(NotFound),
        "\"Work\"",
    );
}

#[test]
fn a_listing_that_fails_is_never_an_empty_list() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["unreadable"] = json!(true));
    assert_has(
        &mac.connect()
            .call("list_shortcuts", json!({}))
            .fails(Failed),
        "could not list",
    );
}

#[test]
fn a_name_with_a_line_break_is_one_shortcut() {
    let mac = Mac::with_shortcuts(json!([{"name": "Two\nLines"}, {"name": "Weather Now"}]));
    let mut client = mac.connect();
    assert_eq!(names(&mut client, json!({})), ["Two\nLines", "Weather Now"]);
    assert_has(&client.run("WeatherNow").fails(NotFound), "\"Weather Now\"");
}

#[test]
fn a_search_reads_only_the_folders_that_it_needs() {
    let shortcuts = (0..30).map(|number| json!({"name": format!("S{number}"), "folder": if number == 7 { "Garden".to_owned() } else { format!("F{number}") }}));
    let mac = Mac::with_shortcuts(shortcuts.collect());
    for arguments in [json!({"query": "gardening"}), json!({"folder": "garden"})] {
        assert_eq!(
            mac.cost_of(|| assert_eq!(names(&mut mac.connect(), arguments), ["S7"])),
            (3, 0)
        );
    }
}

#[test]
fn a_miss_in_a_small_library_names_them_all() {
    let mac = Mac::with_shortcuts(json!([{"name": "Shrink"}, {"name": "Echo"}]));
    let reply = mac
        .connect()
        .call("list_shortcuts", json!({"query": "photos"}));
    assert_has(&reply.ok(), r#"There are only: "Shrink", "Echo"."#);
    assert_has(&reply.ok(), "find_actions");
}

#[test]
fn a_small_model_gets_only_the_ids_that_it_needs_and_a_short_signature() {
    let twins = json!([{"name": "A"}, {"name": "B"}, {"name": "B"}]);
    let mac = Mac::with_shortcuts(twins).set("TOOLS", "compact");
    let mut client = mac.connect();
    let listed = client.call("list_shortcuts", json!({})).json();
    let has_id = [0, 1, 2].map(|at| listed["shortcuts"][at]["id"].is_string());
    assert_eq!(has_id, [false, true, true]);
    assert!(mac.cli(&["call", "shortcuts.list"]).json()["shortcuts"][0]["id"].is_string());
    let found = client
        .call("find_actions", json!({"query": "shortcuts.usage"}))
        .json();
    let signature = found["actions"][0]["signature"].as_str().expect("text");
    assert!(signature.len() < 1800, "{}: {signature}", signature.len());
}

#[test]
fn a_listing_that_is_cut_short_is_no_library() {
    use std::os::unix::fs::PermissionsExt;

    let mac = Mac::sample();
    let program = mac.root().join("usr/bin/shortcuts");
    std::fs::remove_file(&program).expect("the simulator's");
    std::fs::write(&program, "#!/bin/sh\nprintf 'Echo (5E030E8A-90'").expect("a stand-in");
    std::fs::set_permissions(&program, PermissionsExt::from_mode(0o755)).expect("its mode");
    let said = mac.cli(&["call", "shortcuts.list"]).failed_with(1);
    assert_has(&said, "cut short");
}

#[test]
fn a_query_may_be_a_star_or_a_list_and_a_folder_a_look_alike() {
    let mac = Mac::with_shortcuts(json!([
        {"name": "Tea timer"}, {"name": "Timer"}, {"name": "Weather", "folder": "Ana’s"},
    ]));
    let mut client = mac.connect();
    assert_eq!(names(&mut client, json!({"query": "*"})).len(), 3);
    assert_eq!(
        names(&mut client, json!({"query": ["timer", "wether"]})),
        ["Timer", "Weather", "Tea timer"]
    );
    assert_eq!(names(&mut client, json!({"folder": "ana's"})), ["Weather"]);
    let long = "timer ".repeat(5000);
    client
        .call("list_shortcuts", json!({"query": long}))
        .fails(BadInput);
    let prompt = json!({"name": "Recommend a Shortcut", "arguments": {"task_description": long}});
    assert_has(
        &client.result("prompts/get", prompt).to_string(),
        "Tea timer",
    );
}

#[test]
fn a_cursor_neither_skips_nor_repeats_when_the_list_changes() {
    let mac = Mac::with_shortcuts(json!([{"name": "A"}, {"name": "B"}, {"name": "C"}]));
    let mut client = mac.connect();
    for name in ["A", "B", "C"] {
        client.run(name).ok();
    }
    let newest = client
        .usage(json!({"resources": ["history"], "limit": 2}))
        .json();
    client.run("B").ok();
    let cursor = &newest["history"]["next_cursor"];
    let rest = client
        .usage(json!({"resources": ["history"], "cursor": cursor}))
        .json();
    let runs = rest["history"]["runs"].as_array().expect("runs");
    assert_eq!(
        Vec::from_iter(runs.iter().map(|run| &run["shortcut"])),
        ["B", "A"]
    );

    let first = client.call("list_shortcuts", json!({"limit": 2})).json();
    mac.edit(|mac| {
        _ = mac["shortcuts"]
            .as_array_mut()
            .expect("shortcuts")
            .remove(0)
    });
    assert_eq!(
        names(&mut mac.connect(), json!({"cursor": first["next_cursor"]})),
        ["C"]
    );
}
