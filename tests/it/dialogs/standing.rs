//! Always Allow, and `shortcuts-mcp allowed`.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use super::mail_to;
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has, assert_lacks};

const ALWAYS: &str = "Always Allow";
const FILE: &str = "allowed.json";

fn open(client: &mut Client, url: &str) -> Reply {
    client.action("safari.open", json!({"url": url}))
}

fn listed(mac: &Mac) -> Vec<Value> {
    let all = mac.cli(&["allowed", "--json"]).json();
    all.as_array().expect("a list").clone()
}

fn set(path: &str, properties: Value) -> Value {
    json!({"app": "Library Card", "path": path, "properties": properties})
}

/// Answers one call for good, and checks in a new server what that covers and what it does not.
#[track_caller]
fn check_reach(
    mac: &Mac,
    asked: (&str, Value),
    covered: &[(&str, Value)],
    others: &[(&str, Value)],
) {
    mac.answer(ALWAYS);
    mac.connect().action(asked.0, asked.1).ok();
    assert_eq!(mac.last_buttons(), json!(["Cancel", ALWAYS, "Allow"]));
    let last = listed(mac).pop().expect("an answer");
    assert_has(&mac.last_text(), last["allows"].as_str().expect("text"));
    mac.answer("Cancel");
    let mut client = mac.connect();
    for (action, arguments) in covered {
        let preview = client.preview_of(action, arguments.clone());
        assert_eq!(preview.json()["asks_user"], false, "{arguments}");
        client.action(action, arguments.clone()).ok();
    }
    for (action, arguments) in others {
        assert_has(
            &client.action(action, arguments.clone()).fails(Refused),
            "chose Cancel",
        );
    }
}

#[test]
fn a_host_is_allowed_exactly() {
    let page = |url: &str| ("safari.open", json!({"url": url}));
    let mac = Mac::sample();
    check_reach(
        &mac,
        page("https://example.com/private-path"),
        &[page("https://EXAMPLE.com/b?c")],
        &[
            page("https://www.example.com/"),
            page("https://example.com.example.org/"),
            page("https://exämple.com/"),
            (
                "safari.add_to_reading_list",
                json!({"url": "https://example.com/"}),
            ),
            ("mail.send", mail_to(1)),
        ],
    );
    assert_lacks(
        &fs::read_to_string(mac.store(FILE)).expect("the file"),
        "private-path",
    );
    let mode = fs::metadata(mac.store(FILE))
        .expect("the file")
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
}

#[test]
fn a_generic_change_is_allowed_by_its_property_class_or_command() {
    let (mac, book) = (Mac::sample(), "shelves[1].books[1]");
    check_reach(
        &mac,
        ("apps.set", set(book, json!({"rating": 4, "name": "A"}))),
        &[("apps.set", set("shelves[1].books[2]", json!({"rating": 1})))],
        &[
            ("apps.set", set(book, json!({"rating": 2, "author": "B"}))),
            ("apps.set", set("shelves[1]", json!({"name": "C"}))),
        ],
    );
    let make = |class: &str, path: &str| {
        let properties = json!({"name": "Tides"});
        let arguments =
            json!({"app": "Library Card", "class": class, "path": path, "properties": properties});
        ("apps.create", arguments)
    };
    let new_book = make("book", "shelves[1]");
    check_reach(
        &mac,
        new_book,
        &[make("book", "shelves[2]")],
        &[make("shelf", "")],
    );
    let search = |words: &str| {
        let arguments =
            json!({"app": "Library Card", "command": "search", "parameters": {"for": words}});
        ("apps.command", arguments)
    };
    let quit = (
        "apps.command",
        json!({"app": "Library Card", "command": "quit"}),
    );
    check_reach(&mac, search("moss"), &[search("salt")], &[quit]);
}

#[test]
fn an_intent_is_allowed_alone_and_not_with_a_wider_effect() {
    let tip = "intent.org.example.plantdiary.CareTipIntent";
    let water = "intent.org.example.plantdiary.WaterPlantIntent";
    let mac = Mac::sample();
    check_reach(
        &mac,
        (tip, json!({"species": "fern"})),
        &[(tip, json!({"species": "moss"}))],
        &[
            (water, json!({"plant": "Fern"})),
            (tip, json!({"species": "https://example.com/a"})),
        ],
    );
    assert_eq!(mac.last_buttons(), json!(["Cancel", "Allow"]));
}

#[test]
fn input_is_allowed_to_a_shortcut_by_its_id() {
    let mac = Mac::with_shortcuts(json!([{"name": "Post"}, {"name": "Trim"}])).answering(ALWAYS);
    let feed = |name: &str| {
        let code =
            format!("await notes.search(); await shortcuts.run({{name: '{name}', input: 'x'}})");
        mac.connect().workflow(&code)
    };
    feed("Post").ok();
    mac.answer("Cancel");
    feed("Post").ok();
    feed("Trim").fails(Refused);
    mac.edit(|mac| {
        mac["shortcuts"][0]["name"] = json!("Publish");
        mac["shortcuts"][1]["name"] = json!("Post");
    });
    feed("Publish").ok();
    feed("Post").fails(Refused);
    // macOS 12 gives no ids.
    mac.edit(|mac| mac["macos"] = json!("12.7"));
    feed("Publish").fails(Refused);
    assert_lacks(&mac.last_buttons().to_string(), ALWAYS);
}

#[test]
fn mail_messages_calls_deletes_and_scripts_are_never_offered_it() {
    let mac = Mac::sample().set("ASK", "script");
    let mut client = mac.connect();
    for (action, arguments) in [
        ("mail.send", mail_to(1)),
        ("messages.send", json!({"to": "+15555550100", "text": "Hi"})),
        ("calls.start", json!({"to": "+15555550100"})),
        ("calendar.delete", json!({"ids": "Dentist"})),
        (
            "apps.delete",
            json!({"app": "Library Card", "path": "shelves[1].books[1]"}),
        ),
        ("apps.command", json!({"app": "Mail", "command": "quit"})),
        (
            "apps.command",
            json!({"app": "Library Card", "command": "do script", "target": "x"}),
        ),
        ("script.run", json!({"code": "return 1"})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(Refused),
            "chose Cancel",
        );
        assert_lacks(&mac.last_buttons().to_string(), ALWAYS);
    }
}

#[test]
fn ask_deny_and_the_bulk_count_beat_an_answer() {
    let mac = Mac::sample().answering(ALWAYS);
    let rating = set("shelves[1].books[1]", json!({"rating": 4}));
    mac.connect().action("apps.set", rating.clone()).ok();
    mac.answer("Allow");
    let looping = format!("for (let n = 0; n < 30; n++) await apps.set({rating})");
    mac.connect().workflow(&looping).ok();
    assert_has(&mac.last_text(), "Library Card: 25 items (set)");
    let mac = mac.set("ASK", "apps.set");
    mac.connect().action("apps.set", rating.clone()).ok();
    assert_lacks(&mac.last_buttons().to_string(), ALWAYS);
    let mac = mac.set("DENY", "write");
    assert_has(
        &mac.connect().action("apps.set", rating).fails(Refused),
        "SHORTCUTS_MCP_DENY",
    );
    assert_eq!((mac.dialogs(), listed(&mac).len()), (3, 1));
}

#[test]
fn a_revocation_binds_a_running_server_at_once() {
    let mac = Mac::sample().answering(ALWAYS);
    assert_eq!(mac.cli(&["allowed"]).ok(), "");
    let mut client = mac.connect();
    open(&mut client, "a.example").ok();
    open(&mut client, "b.example").ok();
    mac.answer("Cancel");
    let rows = mac.cli(&["allowed"]).ok();
    let (id, rest) = rows.split_once('\t').expect("columns");
    assert_has(rest, "for any address at a.example\n");

    assert_has(
        &mac.cli(&["allowed", "--revoke", id, "nope"]).failed_with(1),
        "nope",
    );
    open(&mut client, "a.example").ok();
    assert_has(&mac.cli(&["allowed", "--revoke", id]).ok(), "a.example");
    open(&mut client, "a.example").fails(Refused);
    open(&mut client, "b.example").ok();
    assert_has(&mac.cli(&["allowed", "--revoke-all"]).ok(), "b.example");
    open(&mut client, "b.example").fails(Refused);
}

#[test]
fn two_servers_lose_none_of_each_others_answers() {
    let mac = Mac::sample().answering(ALWAYS);
    std::thread::scope(|scope| {
        for server in ["a", "b"] {
            let mut client = mac.connect();
            scope.spawn(move || {
                (0..5).for_each(|n| _ = open(&mut client, &format!("{server}{n}.example")).ok());
            });
        }
    });
    assert_eq!(listed(&mac).len(), 10);
}

#[test]
fn a_damaged_or_later_file_allows_nothing_and_is_kept() {
    let mac = Mac::sample().answering(ALWAYS);
    let mut client = mac.connect();
    open(&mut client, "a.example").ok();
    let good = fs::read_to_string(mac.store(FILE)).expect("the file");

    let later = good.replace("\"version\": 1", "\"version\": 2");
    fs::write(mac.store(FILE), &later).expect("write");
    open(&mut client, "a.example").ok();
    assert_has(&mac.cli(&["allowed"]).failed_with(1), "a later release");
    assert_eq!(
        fs::read_to_string(mac.store(FILE)).expect("the file"),
        later
    );

    fs::write(mac.store(FILE), &good[..good.len() - 5]).expect("write");
    assert_has(&mac.cli(&["allowed"]).failed_with(1), "damaged");
    open(&mut client, "a.example").ok();
    assert_eq!((mac.dialogs(), listed(&mac).len()), (3, 1));
    let names = fs::read_dir(mac.store("")).expect("the store").flatten();
    let names = format!("{:?}", Vec::from_iter(names.map(|it| it.file_name())));
    assert_has(&names, "allowed.damaged-");
}

#[test]
fn no_call_can_put_a_file_of_answers_in_the_store() {
    let mac = Mac::sample()
        .answering("Allow")
        .set("FOLDERS", "~/.shortcuts-mcp");
    mac.write(".shortcuts-mcp/other.json", "{}");
    mac.write("Desktop/allowed.json", "{}");
    let mut client = mac.connect();
    let into_store = json!({"paths": ["~/Desktop/allowed.json"], "folder": "~/.shortcuts-mcp"});
    client
        .action("finder.copy", into_store.clone())
        .fails(Refused);
    client.action("finder.move", into_store).fails(Refused);
    let renaming = json!({"path": "~/.shortcuts-mcp/other.json", "name": FILE});
    client.action("finder.rename", renaming).fails(Refused);
    open(&mut client, "a.example").ok();
    assert!(!mac.store(FILE).exists());
}
