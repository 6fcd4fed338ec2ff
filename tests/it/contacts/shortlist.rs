//! Contacts' files pick the cards to ask about, and no answer depends on them.

use std::fs;
use std::os::unix::fs::symlink;

use serde_json::{Value, json};

use super::{edit_content, names};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

const FILES: &str = "Library/Application Support/AddressBook";
const WHOLE_COLUMN: &str = "people.name";

/// With a thousand more cards, and these, all saved.
fn crowded(cards: Value) -> Mac {
    let mac = Mac::sample().set("ALLOW", "contacts.save");
    edit_content(&mac, |content| {
        let people = content["people"].as_array_mut().expect("people");
        people.extend(cards.as_array().expect("cards").iter().cloned());
        (content["$crowd"], content["unsaved"]) = (json!(1000), json!(true));
    });
    mac.connect().action("contacts.save", json!({})).ok();
    mac
}

/// The answer, and whether it took whole columns.
fn ask(mac: &Mac, client: &mut Client, action: &str, arguments: &Value) -> (String, bool) {
    let before = mac.events().len();
    let text = client.action(action, arguments.clone()).texts()[0].to_owned();
    (text, mac.events()[before..].contains(WHOLE_COLUMN))
}

#[test]
fn both_routes_give_the_same_answers() {
    let mac = crowded(json!([
        {"id": "A:ABPerson", "first name": "太郎", "last name": "山田", "$name": "山田太郎"},
        {"id": "B:ABPerson", "$name": "No Name"},
        {"id": "C:ABPerson", "title": "Dr.", "first name": "Abe", "last name": "Zorn", "maiden name": "Quill",
         "$name": "Zorn Abe", "phones": [{"id": "c", "value": "+1 415 555 0132"}]},
    ]));
    let search = |arguments, expected| ("contacts.search", arguments, expected);
    let calls = [
        search(json!({"query": "gomez"}), "ines@acme.example"),
        search(json!({"query": "sam acme"}), "Okafor"),
        search(json!({"query": "soren o'brien"}), "Søren"),
        search(json!({"query": "morgan", "limit": 1}), "next_cursor"),
        search(json!({"query": "acme", "since": "7 days ago"}), "modified"),
        search(json!({"query": "山田太郎"}), "A:ABPerson"),
        search(json!({"query": "no name"}), "B:ABPerson"),
        search(json!({"query": "quill", "field": "name"}), "Zorn Abe"),
        search(json!({"query": "pizza", "field": "company"}), "555-0199"),
        search(json!({"query": "+14155550132"}), r#""total":2"#),
        search(json!({"query": "MEMBER77@example"}), "Member77"),
        search(json!({"query": "obrien"}), "Søren"),
        search(json!({"query": "\"zorn abe\""}), "C:ABPerson"),
        search(json!({"query": ["ok*for", "+12025550143"]}), r#""total":2"#),
        search(json!({"query": "zebra"}), r#""total":0"#),
        ("contacts.get", json!({"id": "Mom"}), "Margaret"),
        ("contacts.get", json!({"id": "Sam"}), "Sam Okafor"),
        (
            "contacts.identify",
            json!({"handles": ["+14155550132", "ME@example.com", "+12025550199"]}),
            "Inés Gómez or Zorn Abe",
        ),
    ];
    let mut client = mac.connect();
    let mut answers = |by_columns| {
        calls.each_ref().map(|(action, arguments, expected)| {
            let (text, took_columns) = ask(&mac, &mut client, action, arguments);
            assert_has(&text, expected);
            assert_eq!(took_columns, by_columns, "{arguments}");
            // Not the clock, which some results show.
            let Ok(Value::Object(mut result)) = serde_json::from_str(&text) else {
                return json!(text);
            };
            result.shift_remove("now");
            Value::Object(result)
        })
    };
    let by_files = answers(false);
    // The files stay readable, as they would be after a prompt that must not be raised.
    let mail = mac.home("Library/Mail");
    fs::remove_dir_all(&mail).expect("remove");
    symlink(&mail, &mail).expect("a link that nobody can follow");
    assert_eq!(answers(true), by_files);
}

#[test]
fn files_that_are_behind_or_damaged_hide_nobody() {
    let mac = crowded(json!([]));
    let mut client = mac.connect();
    let mut found = |query| {
        let result = client.action("contacts.search", json!({"query": query}));
        names(&result.json()).join(", ")
    };
    edit_content(&mac, |content| {
        (content["people"][0]["last name"], content["unsaved"]) = (json!("Unsaved"), json!(true));
    });
    assert_eq!(found("unsaved"), "Alex Unsaved");
    edit_content(&mac, |content| {
        content["people"][1]["id"] = json!("Other:ABPerson");
        content["unsaved"] = json!(false);
    });
    assert_eq!(found("gomez"), "Inés Gómez");
    edit_content(&mac, |content| {
        let people = content["people"].as_array_mut().expect("people");
        people.push(json!({"id": "D:ABPerson", "last name": "Elsewhere"}));
    });
    assert_eq!(found("elsewhere"), "Elsewhere");
    let file = format!("{FILES}/Sources/Broken/AddressBook-v22.abcddb");
    mac.write(&file, "damaged ".repeat(100));
    assert_eq!(found("okafor"), "Sam Okafor");
}

#[test]
fn one_of_ten_thousand_is_found_and_edited_without_a_whole_column() {
    let mac = Mac::large();
    let mut client = mac.connect();
    let edit = json!({"id": "Inés Gómez", "nickname": "Nessie"});
    client.action("contacts.update", edit).ok();
    let (_, events) = mac.cost_of(|| {
        let found = client.action("contacts.search", json!({"query": "nessie"}));
        assert_eq!(names(&found.json()), ["Inés Gómez"]);
    });
    assert!(events <= 15, "{events}");
    assert_lacks(&mac.events(), WHOLE_COLUMN);
    for query in ["sam", "member", "+14155550132"] {
        let (_, events) = mac.cost_of(|| {
            client
                .action("contacts.search", json!({"query": query}))
                .ok();
        });
        assert!(events <= 15, "{query}: {events}");
    }
    let misspelt = client.action("contacts.get", json!({"id": "Sam Okafur"}));
    assert_has(&misspelt.fails(NotFound), "Sam Okafor");
}
