use serde_json::json;

use super::{APP, edit_content};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn an_edit_touches_only_what_it_names_and_returns_what_undoes_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let before = client.action("contacts.get", json!({"id": "ines"})).json();
    let edit = json!({
        "id": "ines", "first_name": "", "nickname": "Nes \"$(id)\" \\", "clear": ["birthday", "note"],
        "remove": ["020 7946 0958", "harbour road"], "emails": [{"label": "Home", "value": "INES@acme.example"}],
        "urls": [{"value": "https://ines.example"}],
    });
    let mut edited = client.action("contacts.update", edit).json();
    let card = &edited;
    assert_eq!(
        (&card["first_name"], &card["phones"]),
        (&before["first_name"], &json!([before["phones"][0]]))
    );
    assert_eq!(
        card["emails"],
        json!([{"label": "home", "value": "ines@acme.example"}])
    );
    assert!(
        ["birthday", "notes", "addresses"]
            .iter()
            .all(|key| card.get(key).is_none())
    );
    edit_content(&mac, |content| {
        assert_eq!(content["people"][1]["emails"][0]["label"], "_$!<Home>!$_");
        assert_eq!(content["unsaved"], false);
    });
    edited["previous"]["id"] = before["id"].clone();
    client
        .action("contacts.update", edited["previous"].take())
        .ok();
    assert_eq!(
        client.action("contacts.get", json!({"id": "ines"})).json(),
        before
    );
}

#[test]
fn a_number_can_be_respelt_and_a_longer_one_is_not_its_twin() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let edit = json!({"id": "Sam Lee", "remove": ["2025550143"], "phones": [{"value": "+12025550143"}, {"value": "+442025550143"}]});
    let card = client.action("contacts.update", edit).json();
    assert_eq!(card["phones"].as_array().map(Vec::len), Some(2), "{card}");
}

#[test]
fn a_birthday_keeps_its_day_in_every_time_zone() {
    for zone in ["Pacific/Kiritimati", "America/Los_Angeles"] {
        let mac = Mac::sample().variable("TZ", zone);
        let mut client = mac.connect();
        for birthday in ["--02-29", "1985-12-31"] {
            let made = client.action(
                "contacts.create",
                json!({"first_name": "Bo", "birthday": birthday}),
            );
            assert_eq!(made.json()["birthday"], birthday);
            assert_eq!(made.ok().contains("also called"), birthday != "--02-29");
        }
    }
}

#[test]
fn a_bad_request_changes_nothing() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    for (action, arguments, expected, kind) in [
        ("create", json!({"notes": "x"}), "first_name", BadInput),
        (
            "create",
            json!({"first_name": "A", "birthday": "--02-30"}),
            "not a birthday",
            BadInput,
        ),
        (
            "create",
            json!({"first_name": "A", "emails": [{"value": "a@b.example, c@d.example"}]}),
            "not one email",
            BadInput,
        ),
        (
            "update",
            json!({"id": "Sam", "notes": "x"}),
            "Sam Okafor",
            BadInput,
        ),
        (
            "update",
            json!({"id": "Marg", "notes": "x"}),
            "No contact",
            NotFound,
        ),
        (
            "update",
            json!({"id": "Mom", "notes": ""}),
            "`clear`",
            BadInput,
        ),
        (
            "update",
            json!({"id": "Mom", "notes": "x", "remove": ["555"]}),
            "1-312-555-0177",
            NotFound,
        ),
        (
            "delete",
            json!({"ids": ["Sam", "Nobody"]}),
            "Sam Okafor",
            BadInput,
        ),
        (
            "update_group",
            json!({"id": "Work", "name": "family"}),
            "already",
            BadInput,
        ),
        (
            "update_group",
            json!({"id": "Work", "add": ["Mom"], "remove": ["Margaret"]}),
            "both",
            BadInput,
        ),
    ] {
        assert_has(
            &client
                .action(&format!("contacts.{action}"), arguments)
                .fails(kind),
            expected,
        );
    }
    assert_lacks(&mac.events(), " save");
}

#[test]
fn the_users_pending_edits_are_saved_only_with_consent() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    edit_content(&mac, |content| content["unsaved"] = json!(true));
    let edit = json!({"id": "Mom", "notes": "x"});
    assert_has(
        &client.action("contacts.update", edit.clone()).fails(Failed),
        "unsaved edits",
    );
    client.action("contacts.save", json!({})).fails(Refused);
    assert_lacks(&mac.events(), " save");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    client.action("contacts.save", json!({})).ok();
    client.action("contacts.update", edit).ok();
}

#[test]
fn deleting_asks_and_an_ignored_change_is_an_error() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let both = json!({"ids": ["Soren", "Sam Lee"]});
    client
        .action("contacts.delete", both.clone())
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "Sam Lee, 202.555.0143");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let results = client.action("contacts.delete", both).json()["results"].take();
    assert_has(&results[0]["error"].to_string(), "did not delete");
    assert_eq!(results[1]["deleted"]["last_name"], "Lee");
    for (action, arguments, expected) in [
        (
            "contacts.delete",
            json!({"ids": ["Soren"]}),
            "did not delete",
        ),
        (
            "contacts.update",
            json!({"id": "Soren", "notes": "x"}),
            "did not keep",
        ),
        (
            "contacts.update",
            json!({"id": "Soren", "remove": ["02079460011"]}),
            "did not keep",
        ),
        (
            "contacts.update_group",
            json!({"id": "Work", "add": ["Soren"]}),
            "did not make this change",
        ),
    ] {
        assert_has(&client.action(action, arguments).fails(Failed), expected);
    }
    edit_content(&mac, |content| content["$saveFails"] = json!(true));
    assert_has(
        &client
            .action("contacts.create_group", json!({"name": "New"}))
            .fails(OutcomeUnknown),
        "still has unsaved",
    );
}

#[test]
fn a_write_that_hangs_is_unknown_and_gives_the_old_values() {
    let mac = Mac::sample().set("APP_TIMEOUT", "2");
    mac.edit_app(APP, json!({"hang": "writes"}));
    let error = mac
        .connect()
        .action("contacts.update", json!({"id": "ines", "notes": "x"}))
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not");
    assert_has(&error, "Lisbon");
    assert_eq!(mac.events().matches(" set ").count(), 1);
}

#[test]
fn one_number_can_have_two_labels_and_keeps_them() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let phones = json!([{"label": "home", "value": "202 555 0166"}, {"label": "work", "value": "202 555 0166"}]);
    let made = client.action(
        "contacts.create",
        json!({"first_name": "Bo", "phones": phones}),
    );
    assert_eq!(made.json()["phones"], phones);
    let again = client.action(
        "contacts.update",
        json!({"id": "Bo", "phones": [phones[1]]}),
    );
    assert_eq!(again.json()["unchanged"], true);
}

#[test]
fn a_fax_is_not_called_whatever_its_label() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    let fax =
        json!({"first_name": "Bo", "phones": [{"label": "Fax (office)", "value": "202 555 0166"}]});
    client.action("contacts.create", fax).ok();
    assert_has(
        &client
            .action("calls.start", json!({"to": "Bo"}))
            .fails(BadInput),
        "exactly one",
    );
}

#[test]
fn a_new_number_beside_an_old_one_points_to_remove() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut update = |arguments| client.action("contacts.update", arguments).ok();
    let phones = |number| json!([{"value": number}]);
    let first = json!({"id": "Sam Okafor", "phones": phones("202 555 0111")});
    assert_lacks(&update(first), "`remove`");
    let second = json!({"id": "Sam Okafor", "phones": phones("202 555 0112")});
    assert_has(&update(second), "keeps what it had in `phones`");
    let replacing =
        json!({"id": "Sam Okafor", "phones": phones("202 555 0113"), "remove": ["202 555 0111"]});
    assert_lacks(&update(replacing), "`remove`");
}

#[test]
fn a_relation_gets_the_label_that_contacts_translates() {
    let mac = Mac::sample();
    let edit = json!({"id": "me", "related": [{"label": "Mother", "value": "Margaret"}]});
    let card = mac.connect().action("contacts.update", edit).json();
    assert_eq!(card["related"][0]["label"], "mother");
    let stored = &mac.content(APP)["people"][0]["related names"][0];
    assert_eq!(stored["label"], "_$!<Mother>!$_");
}

#[test]
fn notes_are_added_to_or_replaced_with_a_word_of_it() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut update = |arguments| client.action("contacts.update", arguments);
    let append = json!({"id": "ines", "append_notes": "Vegetarian"});
    let appended = update(append.clone());
    assert_lacks(&appended.ok(), "replaced");
    assert_eq!(
        appended.json()["notes"],
        "Met at the Lisbon fair.\nVegetarian"
    );
    assert_eq!(
        appended.json()["previous"],
        json!({"notes": "Met at the Lisbon fair."})
    );
    assert_eq!(update(append).json()["unchanged"], true);
    let first = update(json!({"id": "Mom", "append_notes": "Tulips"}));
    assert_eq!(first.json()["notes"], "Tulips");
    let replaced = update(json!({"id": "ines", "notes": "Vegan"}));
    assert_has(&replaced.ok(), "replaced the card's notes");
    let both = update(json!({"id": "ines", "notes": "A", "append_notes": "B"}));
    assert_has(&both.fails(BadInput), "do not also replace");
}

#[test]
fn a_name_that_fits_several_cards_fails_only_its_own_item() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    for (action, arguments) in [
        (
            "contacts.update_group",
            json!({"id": "Work", "add": ["Mom", "Sam", "me"]}),
        ),
        ("contacts.delete", json!({"ids": ["Mom", "Sam", "ines"]})),
    ] {
        let saves = mac.events().matches(" save").count();
        let result = client.action(action, arguments).json();
        assert_eq!(result["failed"], 1, "{result}");
        assert_eq!(result["results"][0]["name"], "Margaret Morgan");
        assert_eq!(result["results"][1]["item"], "Sam");
        let expected = if action == "contacts.delete" { 2 } else { 1 };
        assert_eq!(mac.events().matches(" save").count() - saves, expected);
    }
    assert_eq!(
        client.action("contacts.search", json!({})).json()["total"],
        5
    );
}

#[test]
fn two_servers_that_append_to_one_card_lose_nothing_even_with_dialogs() {
    for asked in ["", "contacts.update"] {
        let mac = Mac::sample().set("ASK", asked);
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        let mut clients = [mac.connect(), mac.connect()];
        let start = |line: usize| {
            let arguments = json!({"id": "ines", "append_notes": format!("Line {line}")});
            let call = json!({"action": "contacts.update", "arguments": arguments});
            clients[line % 2].start_call("run_action", call)
        };
        for (line, call) in Vec::from_iter((0..6).map(start)).into_iter().enumerate() {
            clients[line % 2].reply(call).ok();
        }
        let card = clients[0]
            .action("contacts.get", json!({"id": "ines"}))
            .json();
        let notes = card["notes"].as_str().expect("notes");
        assert_eq!(notes.lines().count(), 7, "{notes}");
    }
}

#[test]
fn undoing_a_removal_keeps_the_label_of_the_same_number_that_stayed() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let phones = json!([{"label": "home", "value": "202 555 0166"}, {"label": "work", "value": "202 555 0166"}]);
    client
        .action(
            "contacts.create",
            json!({"first_name": "Bo", "phones": phones}),
        )
        .ok();
    let removal = json!({"id": "Bo", "remove": ["work 202 555 0166"]});
    let mut undo = client.action("contacts.update", removal).json()["previous"].take();
    undo["id"] = json!("Bo");
    assert_eq!(
        client.action("contacts.update", undo).json()["phones"],
        phones
    );
}

#[test]
fn a_birthday_is_read_as_people_write_it_unless_it_is_unclear() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut set = |text| {
        client.action(
            "contacts.update",
            json!({"id": "Sam Lee", "birthday": text}),
        )
    };
    for text in ["3/4/1985", "5/15/85", "the 27th", "friday"] {
        set(text).fails(BadInput);
    }
    for (text, wanted) in [("Feb 29", "--02-29"), ("15.05.1985", "1985-05-15")] {
        assert_eq!(set(text).json()["birthday"], wanted);
    }
    for (query, is_found) in [
        ("May 15, 1985", true),
        ("May 1985", true),
        ("May 15, 1986", false),
    ] {
        let found = client.action(
            "contacts.search",
            json!({"query": query, "field": "birthday"}),
        );
        assert_eq!(found.ok().contains("Sam Lee"), is_found, "{query}");
    }
    let by_phone = json!({"query": "Sam", "field": "phone"});
    assert_has(
        &client.action("contacts.search", by_phone).fails(BadInput),
        "no digits",
    );
}
