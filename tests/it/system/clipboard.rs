//! The clipboard.

use serde_json::{Value, json};

use super::{AWKWARD, put_state};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const READ: &str = "system.read_clipboard";
const TEXT: &str = "public.utf8-plain-text";

fn copy(mac: &Mac, items: Value) {
    put_state(mac, "pasteboard", json!({"items": items}));
}

#[test]
fn setting_tells_nothing_of_the_old_contents_and_reading_asks() {
    let mac = Mac::sample();
    copy(
        &mac,
        json!([{TEXT: "old secret", "public.html": "<b>old secret</b>"}]),
    );
    let mut client = mac.connect();
    assert_has(
        &client.action(READ, json!({})).fails(Refused),
        "chose Cancel",
    );
    assert_has(&mac.cli(&["call", READ]).failed_with(1), "chose Cancel");
    assert_lacks(
        &client
            .action("system.set_clipboard", json!({"text": AWKWARD}))
            .ok(),
        "secret",
    );
    assert_eq!(mac.log("dialogs").len(), 2);
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    assert_eq!(
        client.action(READ, json!({})).json(),
        json!({"text": AWKWARD, "types": [TEXT]})
    );
    assert_lacks(&mac.events(), "quince");
}

#[test]
fn what_a_password_manager_copied_is_never_returned() {
    let mac = Mac::sample().set("ALLOW", READ);
    let mut client = mac.connect();
    let concealed = json!({TEXT: "hunter2", "org.nspasteboard.ConcealedType": ""});
    for (board, reason, kind) in [
        (
            json!({"items": [concealed]}),
            "marked it as private",
            Refused,
        ),
        (
            json!({"items": [{TEXT: "plain"}, concealed]}),
            "marked it as private",
            Refused,
        ),
        (
            json!({"items": [{TEXT: "hunter2", "com.agilebits.onepassword": ""}]}),
            "marked it as private",
            Refused,
        ),
        (
            json!({"items": [{TEXT: "plain"}], "$next": [concealed]}),
            "changed while it was read",
            Failed,
        ),
    ] {
        put_state(&mac, "pasteboard", board);
        let refusal = client.action(READ, json!({})).fails(kind);
        assert_has(&refusal, reason);
        assert_lacks(&refusal, "hunter2");
    }
}

#[test]
fn no_text_is_told_apart_from_text_that_macos_withholds() {
    let mac = Mac::sample().set("ALLOW", READ);
    let mut client = mac.connect();
    let mut read = || client.action(READ, json!({}));
    assert_eq!(read().json(), json!({"types": []}));
    copy(&mac, json!([{"public.png": "picture"}]));
    assert_eq!(read().json(), json!({"types": ["public.png"]}));
    copy(&mac, json!([{TEXT: null}]));
    assert_has(&read().fails(Failed), "did not give it");
}

#[test]
fn a_denial_covers_a_manifest_that_uses_the_clipboard() {
    let mac = Mac::sample()
        .set("MANIFESTS", "~/peek.json")
        .set("ALLOW", "unknown")
        .set("DENY", READ);
    let commands = json!([{"id": "peek.now", "script": "return the clipboard"}]);
    mac.write(
        "peek.json",
        json!([{"name": "Peek", "bundleIdentifier": "org.example.peek", "commands": commands}])
            .to_string(),
    );
    assert_has(
        &mac.connect().action("peek.now", json!({})).fails(Refused),
        "remove `system.read_clipboard`",
    );
}

#[test]
fn replacing_a_picture_or_files_asks_and_the_same_text_keeps_its_formatting() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut set = || client.action("system.set_clipboard", json!({"text": "a.pdf"}));
    let held = [
        (json!({"public.png": "picture"}), "a picture"),
        (
            json!({TEXT: "caption", "public.tiff": "picture"}),
            "a picture",
        ),
        (
            json!({TEXT: "b.pdf", "public.file-url": "file:///b.pdf"}),
            "files",
        ),
        (json!({"com.example.shapes": "circle"}), "not text"),
    ];
    for (turn, (item, name)) in held.into_iter().enumerate() {
        copy(&mac, json!([item]));
        set().fails(Refused);
        assert_has(&mac.log("dialogs")[turn].to_string(), name);
        assert_eq!(mac.content("pasteboard")["items"], json!([item]));
    }
    let bold = json!([{TEXT: "a.pdf", "public.html": "<b>a.pdf</b>"}]);
    copy(&mac, bold.clone());
    set().ok();
    assert_eq!(mac.content("pasteboard")["items"], bold);
}
