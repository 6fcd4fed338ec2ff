//! The kit's promises where an app has a way of its own to match, name or page.

use std::fs;

use serde_json::{Value, json};

use crate::support::ErrorKind::{BadInput, Refused};
use crate::support::{Client, Mac, assert_lacks};

fn column(page: &Value, list: &str, field: &str) -> Vec<Value> {
    let items = page[list].as_array().expect("a list");
    items.iter().map(|item| item[field].clone()).collect()
}

fn next_page(client: &mut Client, action: &str, mut arguments: Value, page: &Value) -> Value {
    arguments["cursor"] = page["next_cursor"].clone();
    client.action(action, arguments).json()
}

#[test]
fn me_in_mail_is_the_user_and_not_two_letters() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let accounts = client.action("mail.accounts", json!({})).json();
    let addresses = column(&accounts, "accounts", "addresses");
    let own = Value::from_iter(
        addresses
            .iter()
            .flat_map(Value::as_array)
            .flatten()
            .cloned(),
    );
    for field in ["from", "to"] {
        let mut ids = |value: &Value| {
            let found = client.action("mail.search", json!({field: value})).json();
            column(&found, "messages", "id")
        };
        let mine = ids(&json!("Me"));
        assert!(!mine.is_empty());
        assert_eq!(mine, ids(&own));
    }
}

#[test]
fn an_apostrophe_in_an_address_makes_it_another_but_a_quote_does_not() {
    let query = shortcuts_mcp::text::Query::parse("ann@example.com").expect("a query");
    assert!(!query.matches(&["o'ann@example.com"]));
    assert!(query.matches(&["write to 'ann@example.com'"]));
}

#[test]
fn a_ranked_search_finds_a_hyphenated_word_typed_as_one() {
    let mac = Mac::with_shortcuts(json!([{"name": "Sam’s stand-up"}, {"name": "Other"}]));
    let found = mac
        .connect()
        .action("shortcuts.list", json!({"query": "standup"}));
    assert_eq!(found.json()["total"], 1);
}

#[test]
fn contains_matches_as_a_search_does_and_takes_a_list() {
    let mac = Mac::sample();
    mac.edit_content("org.example.librarycard", |content| {
        let note = |name| json!({"name": name, "text": ""});
        content["notes"] = Value::from_iter(["Sam’s stand-up", "Tides", "Other"].map(note));
    });
    let mut client = mac.connect();
    let mut get = |name| {
        let call = json!({"app": "Library Card", "path": "notes", "filter": {"name": name}});
        client.action("apps.get", call)
    };
    assert_eq!(get(json!({"contains": "standup"})).json()["total"], 1);
    assert_eq!(
        get(json!({"contains": ["sam's", "tide"]})).json()["total"],
        2
    );
    get(json!({"starts_with": ["Sam"]})).fails(BadInput);
}

#[test]
fn a_renamed_file_does_not_come_again_on_the_next_page() {
    let mac = Mac::sample();
    for name in ["a", "b", "c", "d"] {
        mac.write(&format!("Pages/{name}"), "");
    }
    let (mut client, list) = (mac.connect(), json!({"folder": "~/Pages", "limit": 2}));
    let first = client.action("finder.list", list.clone()).json();
    for name in ["a", "b"] {
        let [old, new] = [name, &format!("b-{name}")].map(|it| mac.home("Pages").join(it));
        fs::rename(old, new).expect("rename");
    }
    let second = next_page(&mut client, "finder.list", list, &first);
    let rest = ["Pages/c", "Pages/d"].map(|path| json!(mac.home(path)));
    assert_eq!(column(&second, "items", "path"), rest);
}

#[test]
fn closing_a_page_of_tabs_at_one_address_hides_none_of_the_rest() {
    let mac = Mac::sample().set("ALLOW", "safari.*");
    let mut client = mac.connect();
    for _ in 0..4 {
        client
            .action("safari.open", json!({"url": "https://twin.example/"}))
            .ok();
    }
    let list = json!({"query": "twin.example", "limit": 2});
    let first = client.action("safari.tabs", list.clone()).json();
    client
        .action("safari.close", json!({"ids": column(&first, "tabs", "id")}))
        .ok();
    let second = next_page(&mut client, "safari.tabs", list, &first);
    assert_eq!(column(&second, "tabs", "id").len(), 2);
}

#[test]
fn one_bad_handle_does_not_keep_the_others_from_being_identified() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut identify = |handles| client.action("contacts.identify", json!({"handles": handles}));
    let found = identify(json!(["Bank", "+14155550132"])).json();
    assert!(found["results"][0]["error"].is_string());
    assert!(found["results"][1]["name"].is_string());
    identify(json!(["Bank"])).fails(BadInput);
}

#[test]
fn a_rule_about_sending_binds_an_intent_whose_text_is_a_web_address() {
    let mac = Mac::sample().set("DENY", "to:bad.example");
    let mut client = mac.connect();
    let mut preview = |species| {
        let action = "intent.org.example.plantdiary.CareTipIntent";
        let call = json!({"action": action, "arguments": {"species": species}, "preview": true});
        client.call("run_action", call)
    };
    assert_lacks(&preview("fern").ok(), "bad.example");
    preview("https://bad.example:8443/x").fails(Refused);
}
