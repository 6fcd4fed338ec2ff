//! Undoing changes to the volume, the appearance, the clipboard and the running apps.

use std::fs;

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const SET: &str = "system.set_clipboard";
const TEXT: &str = "public.utf8-plain-text";

fn put_on_clipboard(mac: &Mac, board: Value) {
    fs::write(mac.root().join("state/pasteboard.json"), board.to_string()).expect("state");
}

fn copy(mac: &Mac, items: Value) {
    put_on_clipboard(mac, json!({"items": items}));
}

fn clipboard(mac: &Mac) -> Value {
    mac.content("pasteboard")["items"].take()
}

fn journal(mac: &Mac) -> String {
    let files = fs::read_dir(mac.store("journal")).expect("the journal");
    files
        .filter_map(|file| fs::read_to_string(file.ok()?.path()).ok())
        .collect()
}

#[test]
fn each_setting_and_a_quit_are_undone() {
    let mac = Mac::sample();
    mac.user("launch", "com.apple.Notes");
    let reads = json!([
        ["system.volume", {}],
        ["system.dark_mode", {}],
        ["system.running_apps", {}]
    ]);
    let trip = RoundTrip::reading(&mac, reads);
    trip.check("system.volume", &json!({"by": -10, "muted": true}));
    trip.check("system.dark_mode", &json!({"auto": true}));
    trip.check("system.quit_app", &json!({"app": "Notes"}));
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn a_later_level_is_kept_until_it_is_undone_too() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let before = client.action("system.volume", json!({})).json();
    let first = client
        .action("system.volume", json!({"level": 10}))
        .change();
    client.action("system.volume", json!({"level": 90})).ok();
    assert_has(
        &client.call("undo", json!({"id": first})).fails(Failed),
        "changed since",
    );
    client.call("undo", json!({"since": "1 hour ago"})).ok();
    assert_eq!(client.action("system.volume", json!({})).json(), before);
}

#[test]
fn the_clipboard_comes_back_in_all_its_forms_and_no_result_shows_it() {
    let mac = Mac::sample();
    let rich = json!([{TEXT: "quince é", "public.html": "<b>quince</b>", "org.example.mark": ""}, {TEXT: "2"}]);
    for items in [json!([]), rich.clone()] {
        copy(&mac, items);
        RoundTrip::new(&mac, || clipboard(&mac)).check(SET, &json!({"text": "new"}));
    }
    let mut client = mac.connect();
    let shown = [
        client.action(SET, json!({"text": "one"})).ok(),
        client.action(SET, json!({"text": "two"})).ok(),
        client.action("changes.search", json!({})).ok(),
        mac.cli(&["call", "changes.undo", "--preview"]).ok(),
        client.call("undo", json!({"since": "1 hour ago"})).ok(),
    ];
    assert_eq!(clipboard(&mac), rich);
    // The second is how the text starts in base64.
    for secret in ["quince", "cXVpbmNl"] {
        assert_lacks(&shown.concat(), secret);
        let found = client
            .action("changes.search", json!({"query": secret}))
            .json();
        assert_eq!(found["changes"], json!([]));
    }
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn a_password_is_never_stored_and_a_later_copy_is_kept() {
    let mac = Mac::sample();
    let concealed = json!([{TEXT: "hunter2", "org.nspasteboard.ConcealedType": ""}]);
    let mut client = mac.connect();
    copy(&mac, concealed.clone());
    client.action(SET, json!({"text": "new"})).ok();
    assert_has(&client.call("undo", json!({})).ok(), "not kept");
    assert_eq!(clipboard(&mac), json!([]));
    client.action(SET, json!({"text": "newer"})).ok();
    for later in [concealed.clone(), json!([{TEXT: "mine"}])] {
        copy(&mac, later.clone());
        assert_has(
            &client.call("undo", json!({})).fails(Failed),
            "changed since",
        );
        assert_eq!(clipboard(&mac), later);
    }
    put_on_clipboard(
        &mac,
        json!({"items": [{TEXT: "plain"}], "$next": concealed}),
    );
    assert_has(
        &client.action(SET, json!({"text": "new"})).fails(Failed),
        "changed meanwhile",
    );
    for secret in ["hunter2", "aHVudGVy"] {
        assert_lacks(&journal(&mac), secret);
    }
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn replacing_text_that_cannot_be_kept_asks() {
    let mac = Mac::sample();
    let large = json!("a".repeat(1_000_001));
    for (text, why) in [
        (large, "more than can be kept"),
        (Value::Null, "does not let"),
    ] {
        copy(&mac, json!([{TEXT: text}]));
        mac.connect()
            .action(SET, json!({"text": "new"}))
            .fails(Refused);
        assert_has(
            &mac.log("dialogs").pop().expect("a dialog").to_string(),
            why,
        );
    }
}
