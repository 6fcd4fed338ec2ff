//! Names as a caller types them, and text that others wrote.

use serde_json::json;

use super::{FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const MARK: &str = "Others may have written";

#[test]
fn a_straight_quote_finds_an_object_whose_name_has_a_curly_one() {
    let mac = trusting();
    let mut client = mac.connect();
    let (curly, straight) = ("shelves['Ana’s']", "shelves[\"Ana's\"]");
    let rename = json!({"path": "shelves['Empty']", "properties": {"name": "Ana’s"}});
    client.card("set", rename).ok();
    let name = client.card("get", json!({"path": format!("{straight}.name")}));
    assert_eq!(name.json()["value"], "Ana’s");
    let books = format!("{straight}.books");
    for to in [straight, &books] {
        let target = format!("{FICTION}[1]");
        let call = json!({"command": "move", "target": target, "parameters": {"to": to}});
        client.card("command", call).ok();
    }
    client
        .card("create", json!({"class": "book", "path": straight}))
        .ok();
    client
        .card("delete", json!({"path": format!("{books}[-1]")}))
        .ok();
    assert_eq!(
        client.names(json!({"path": books})),
        ["The Salt Road", "Winter Orchard"]
    );

    // Once both exist, each name means its own.
    let rename = json!({"path": "shelves['Fiction']", "properties": {"name": "Ana's"}});
    client.card("set", rename).ok();
    let set = client.card(
        "set",
        json!({"path": straight, "properties": {"name": "Mine"}}),
    );
    assert_eq!(set.json()["ref"], "shelves[id='S1']");
    client.card("get", json!({"path": curly})).ok();
    client
        .card("get", json!({"path": "shelves['Anna']"}))
        .fails(NotFound);
}

#[test]
fn apps_are_found_as_everything_else_is() {
    let mac = Mac::sample();
    let apps = mac.root().join("Applications");
    std::fs::rename(apps.join("Library Card.app"), apps.join("Zoë’s Card.app")).expect("rename");
    let mut client = mac.connect();
    for app in ["Zoë's Card", "zoe's card"] {
        let overview = client.action("apps.describe", json!({"app": app, "term": "*"}));
        assert_eq!(overview.json()["app"], "Zoë’s Card");
    }
    let mut total =
        |query| client.action("apps.list", json!({"query": query})).json()["total"].clone();
    assert_eq!(total(json!("*")), total(json!("")));
    assert_eq!(total(json!("card zoe's")), 1);
    assert_eq!(total(json!(["zoes", "reminders"])), 2);
}

#[test]
fn every_result_with_an_apps_data_is_marked_and_has_no_invisible_characters() {
    let mac = trusting();
    let mut client = mac.connect();
    let (book, hidden) = (format!("{FICTION}[1]"), json!({"name": "Ti\u{200b}des"}));
    for (verb, arguments) in [
        (
            "create",
            json!({"class": "book", "path": FICTION, "properties": hidden}),
        ),
        ("set", json!({"path": book, "properties": hidden})),
        ("get", json!({"path": FICTION})),
        ("get", json!({"path": format!("{book}.name")})),
        (
            "command",
            json!({"command": "search", "parameters": {"for": "moss"}}),
        ),
        ("delete", json!({"path": book})),
    ] {
        let reply = client.card(verb, arguments).ok();
        assert_has(&reply, MARK);
        assert_lacks(&reply, "\u{200b}");
    }
    assert_lacks(&client.card("describe", json!({})).ok(), MARK);
}

#[test]
#[ignore = "needs ../shared"]
fn a_name_that_only_looks_like_a_hidden_folders_is_refused_too() {
    let mac = Mac::with_real_dictionaries().set("ALLOW", "unknown");
    for name in ["Líbrary", "\u{200b}.ssh"] {
        let call = json!({"app": "Finder", "path": format!("home.folders['{name}']")});
        assert_has(
            &mac.connect().action("apps.delete", call).fails(Refused),
            "hidden place",
        );
    }
}
