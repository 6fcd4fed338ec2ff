//! Where there is nothing to decide, nobody is asked or kept waiting.

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const LINK: &str = "https://meet.example.org/abc";

#[test]
fn a_link_asks_only_if_others_would_get_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let event = json!({"title": "Call", "start": "tomorrow 9:00", "url": LINK});
    assert_eq!(client.action("calendar.create", event).json()["url"], LINK);
    client
        .action("calendar.update", json!({"id": "Dentist", "url": LINK}))
        .ok();
    assert_eq!(mac.dialogs(), 0);
    let clearing = client.preview_of(
        "calendar.update",
        json!({"id": "Dentist", "clear": "notes"}),
    );
    assert_has(&clearing.json()["details"].to_string(), "Notes: none");
    let meeting = json!({"id": "Budget review", "url": LINK});
    client.action("calendar.update", meeting).fails(Refused);
    assert_has(&mac.last_text(), "To: ines@example.org");
    assert_has(&mac.last_text(), "To: meet.example.org");
}

#[test]
fn a_rule_against_a_host_still_binds_a_link_to_it() {
    let mac = Mac::sample().set("DENY", "to:*.example.org");
    let mut client = mac.connect();
    let link = |url: &str| json!({"id": "Dentist", "url": url});
    assert_has(
        &client.action("calendar.update", link(LINK)).fails(Refused),
        "to:*.example.org",
    );
    client
        .action("calendar.update", link("https://example.com/a"))
        .ok();
}

#[test]
fn a_dialog_about_a_look_up_holds_up_no_other_change_to_the_app() {
    let mac = Mac::sample()
        .answering("wait")
        .set("ASK", "calendar.search");
    let mut client = mac.connect();
    let asking = client.start_action(
        "calendar.update",
        json!({"id": "Dentist", "title": "Teeth"}),
    );
    mac.await_dialogs(1);
    let event = json!({"title": "Call", "start": "tomorrow"});
    client.action("calendar.create", event.clone()).json();
    mac.connect().action("calendar.create", event).json();
    mac.answer("Allow");
    assert_eq!(client.reply(asking).json()["title"], "Teeth");
}
