use serde_json::json;

use super::{FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::assert_has;

#[test]
fn an_object_makes_a_round_trip_with_awkward_text() {
    let mac = trusting().variable("TZ", "America/New_York");
    let mut client = mac.connect();
    let name = "\"); Application('Finder').quit(); // \\ \n🎵 \u{2028}'";
    let properties = json!({"name": name, "writer": 42, "due date": "2027-07-01 9:00", "tags": "one", "cover file": "~/Desktop/photo.png", "format": "audio book"});
    let made = client.card(
        "create",
        json!({"class": "book", "path": "shelves['Empty']", "properties": properties}),
    );
    assert_eq!(made.texts().len(), 1, "{}", made.0);
    let book = made.json();
    assert_eq!(
        (&book["name"], &book["author"], &book["tags"]),
        (&json!(name), &json!("42"), &json!(["one"]))
    );
    assert_eq!(book["due date"], "2027-07-01T09:00:00-04:00");

    let changed = client
        .card(
            "set",
            json!({"path": book["ref"], "properties": {"name": "Plain", "finished": "true"}}),
        )
        .json();
    assert_eq!(
        changed,
        json!({"ref": book["ref"], "previous": {"finished": false, "name": name}, "properties": {"finished": true, "name": "Plain"}})
    );
    assert_eq!(
        mac.connect()
            .names(json!({"path": "shelves['Empty'].books"})),
        ["Plain"]
    );
    assert_has(
        &client
            .card("delete", json!({"path": "shelves[3].books[-1]"}))
            .ok(),
        "Plain",
    );
    assert!(
        client
            .names(json!({"path": "shelves['Empty'].books"}))
            .is_empty()
    );
}

#[test]
fn a_change_that_the_app_ignores_is_an_error() {
    let mac = trusting();
    let mut client = mac.connect();
    let locked = "shelves['Science'].books['Rare Earths']";
    assert_has(
        &client
            .card("set", json!({"path": locked, "properties": {"rating": 1}}))
            .fails(Failed),
        "ignored the change to `rating`",
    );
    assert_has(
        &client.card("delete", json!({"path": locked})).fails(Failed),
        "as many objects as before",
    );
    assert_has(
        &client
            .card(
                "command",
                json!({"command": "move", "target": locked, "parameters": {"to": "shelves[1]"}}),
            )
            .fails(OutcomeUnknown),
        "has not grown",
    );
}

#[test]
fn a_move_goes_only_into_a_container() {
    let mac = trusting();
    let mut client = mac.connect();
    let mut send = |command, to: &str| {
        client.card("command", json!({"command": command, "target": format!("{FICTION}[1]"), "parameters": {"to": to}}))
    };
    for command in ["move", "duplicate"] {
        assert_has(
            &send(command, &format!("{FICTION}[2]")).fails(BadInput),
            "would replace it",
        );
    }
    assert_has(&send("move", "notes").fails(BadInput), "not a container");
    send("duplicate", "shelves['Empty'].books").ok();
    send("move", "shelves['Empty']").ok();
    assert_eq!(
        client.names(json!({"path": "shelves['Empty'].books"})),
        ["The Salt Road"; 2]
    );
    assert_eq!(client.names(json!({"path": FICTION})).len(), 3);
}

#[test]
fn commands_take_and_return_objects_and_never_overwrite_a_file() {
    let mac = trusting();
    let mut client = mac.connect();
    let found = client
        .card(
            "command",
            json!({"command": "search", "parameters": {"for": "moss"}}),
        )
        .json();
    let lent = client.card("command", json!({"command": "lend", "target": found["result"][0], "parameters": {"to": "Bo", "until": "2027-05-01"}})).json();
    assert_eq!(
        client
            .card("get", json!({"path": lent["result"]["ref"]}))
            .json()["due date"],
        "2027-05-01T00:00:00+00:00"
    );

    let mut export = |to: &str| {
        client.card("command", json!({"command": "export", "target": "current shelf", "parameters": {"to": to, "as": "Plain Text"}}))
    };
    export("~/Desktop/books.txt").ok();
    assert_has(
        &std::fs::read_to_string(mac.home("Desktop/books.txt")).expect("written"),
        "Winter Orchard by Tomas Reed",
    );
    assert_has(
        &export("~/Documents/notes.txt").fails(Refused),
        "already exists",
    );
    assert_has(
        &export("~/Documents/notes").fails(Refused),
        "already exists",
    );
    assert_has(
        &export("~/Library/x.txt").fails(Refused),
        "SHORTCUTS_MCP_FOLDERS",
    );
    assert_has(&export("~/.zshrc").fails(Refused), "hidden");
}

#[test]
fn a_repeated_name_changes_nothing_and_a_rename_is_followed() {
    let mac = trusting();
    let mut client = mac.connect();
    assert_has(
        &client
            .card("delete", json!({"path": "notes['Ideas']"}))
            .fails(BadInput),
        "2 of `notes`",
    );
    let renamed = client
        .card(
            "set",
            json!({"path": "notes['To read']", "properties": {"name": "Read", "text": "Done."}}),
        )
        .json();
    assert_eq!(
        (&renamed["ref"], &renamed["properties"]["text"]),
        (&json!("notes['Read']"), &json!("Done."))
    );
    let made = client
        .card(
            "create",
            json!({"class": "note", "path": "notes", "properties": {"name": "Fresh"}}),
        )
        .json();
    assert_eq!(
        client.card("get", json!({"path": made["ref"]})).json()["name"],
        "Fresh"
    );
}
