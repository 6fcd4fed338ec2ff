//! Undoing changes to Contacts.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use super::steps::*;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const APP: &str = "com.apple.AddressBook";

/// The cards and groups as Contacts keeps them, without ids, dates of change, or what is empty.
fn view(mac: &Mac) -> Value {
    let content = mac.content(APP);
    let mut view = json!([content["people"], content["groups"], content["unsaved"]]);
    for group in view[1].as_array_mut().expect("groups") {
        let members = group["$members"].as_array_mut().expect("members");
        members.sort_by_key(Value::to_string);
    }
    let empty = [json!(null), json!(""), json!([])];
    let mut pending = vec![&mut view];
    while let Some(value) = pending.pop() {
        match value {
            Value::Array(items) => pending.extend(items),
            Value::Object(fields) => {
                let passing = ["id", "creation date", "modification date"];
                fields.retain(|key, it| !passing.contains(&key.as_str()) && !empty.contains(it));
                pending.extend(fields.values_mut());
            }
            _ => {}
        }
    }
    view
}

fn robin() -> Value {
    json!({"prefix": "Dr", "first_name": "Robin", "phones": [{"value": "202 555 0188"}]})
}

#[test]
fn an_edit_is_undone_to_exactly_what_the_card_had() {
    let mac = Mac::sample().variable("TZ", "UTC");
    mac.edit_content(APP, |content| {
        let email = |id, value| json!({"id": id, "label": "_$!<Home>!$_", "value": value});
        content["people"][0]["emails"] = json!([
            email("E1", "none"),
            email("E2", "a@b.example"),
            email("E3", "a@b.example"),
            {"id": "E4", "value": "bare@b.example"},
        ]);
        content["people"][1]["addresses"][0]["country code"] = json!("us");
        content["people"][1]["nickname"] = json!(" Nes ");
    });
    let trip = RoundTrip::new(&mac, || view(&mac));
    for arguments in [
        json!({"id": "me", "remove": ["none", "a@b.example"]}),
        json!({"id": "me", "emails": [{"label": "work", "value": "bare@b.example"}], "birthday": "1985-05-15"}),
        json!({"id": "selected", "remove": ["415 555 0132", "Harbour Road"], "urls": [{"value": "https://acme.example"}]}),
        json!({"id": "selected", "clear": ["birthday", "nickname"], "is_company": true, "append_notes": "Owes lunch"}),
    ] {
        trip.check("contacts.update", &arguments);
    }
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn new_cards_and_changes_to_groups_are_undone_unasked() {
    let mac = Mac::sample();
    let trip = RoundTrip::new(&mac, || view(&mac));
    let regroup =
        json!({"id": "Family", "name": "Kin", "add": ["Sam Lee", "Sam Okafor"], "remove": ["Mom"]});
    trip.check("contacts.create", &robin());
    trip.check("contacts.create_group", &json!({"name": "Choir"}));
    trip.check("contacts.update_group", &regroup);
    assert_cheap_to_undo(&mac, "contacts.update_group", regroup);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_later_change_is_reported_and_the_rest_go_ahead() {
    let mac = Mac::sample();
    let made = change(&mac, "contacts.create", robin());
    let edited = change(
        &mac,
        "contacts.update",
        json!({"id": "Robin", "job_title": "Pilot"}),
    );
    assert_stopped(&mac, APP, &made);
    mac.edit_content(APP, |it| it["people"][7]["job title"] = json!("Captain"));
    assert_stopped(&mac, APP, &edited);
    mac.edit_content(APP, |it| it["people"][7]["job title"] = json!("Pilot"));
    mac.edit_content(APP, |it| it["people"][7]["nickname"] = json!("Rob"));
    undo_whole(&mac, &edited);
    assert_eq!(mac.content(APP)["people"][7]["nickname"], "Rob");
    mac.edit_content(APP, |content| {
        content["people"][7]["nickname"] = json!(null);
        content["people"][7]["$photo"] = json!(true);
    });
    assert_stopped(&mac, APP, &made);

    let group = change(&mac, "contacts.create_group", json!({"name": "Choir"}));
    let joined = json!({"id": "Choir", "add": ["Sam Lee", "Mom"]});
    let joined = change(&mac, "contacts.update_group", joined);
    assert_stopped(&mac, APP, &group);
    change(
        &mac,
        "contacts.update_group",
        json!({"id": "Choir", "remove": ["Mom"]}),
    );
    assert_eq!(undo(&mac, &joined).json()["failed"], 1);
    assert_eq!(mac.content(APP)["groups"][2]["$members"], json!([]));
    let renamed = change(
        &mac,
        "contacts.update_group",
        json!({"id": "Choir", "name": "Band"}),
    );
    mac.edit_content(APP, |it| it["groups"][2]["name"] = json!("Trio"));
    assert_stopped(&mac, APP, &renamed);
    assert_stopped(&mac, APP, &group);
}

#[test]
fn several_changes_to_one_card_are_undone_in_turn_and_redone() {
    let mac = Mac::sample();
    let before = view(&mac);
    for (action, arguments) in [
        ("contacts.create", robin()),
        (
            "contacts.update",
            json!({"id": "Robin", "phones": [{"value": "202 555 0189"}]}),
        ),
        (
            "contacts.update",
            json!({"id": "Robin", "remove": ["202 555 0188"], "notes": "New"}),
        ),
        ("contacts.create_group", json!({"name": "Choir"})),
        (
            "contacts.update_group",
            json!({"id": "Choir", "name": "Band", "add": ["Mom"]}),
        ),
    ] {
        change(&mac, action, arguments);
    }
    let after = view(&mac);
    let undone = undo_everything(&mac);
    assert_eq!(view(&mac), before);
    undo_whole(&mac, &undone);
    assert_eq!(view(&mac), after);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_call_that_was_cut_off_is_completed_and_makes_no_twin() {
    let mac = Mac::sample().set("ALLOW", "contacts.save");
    let before = view(&mac);
    for (action, arguments) in [
        ("contacts.create", robin()),
        (
            "contacts.update",
            json!({"id": "selected", "append_notes": "One\nTwo"}),
        ),
        ("contacts.create_group", json!({"name": "Choir"})),
    ] {
        let id = change(&mac, action, arguments.clone());
        let once = view(&mac);
        undo_whole(&mac, &id);
        cut_off(&mac, APP, action, &arguments);
        let unsaved = mac.connect().action(action, arguments.clone());
        assert_has(&unsaved.fails(Failed), "unsaved edits");
        mac.connect().action("contacts.save", json!({})).ok();
        let id = repeat(&mac, action, &arguments);
        assert_eq!(view(&mac), once, "{action}");
        undo_whole(&mac, &id);
        assert_eq!(view(&mac), before, "{action}");
    }
}
