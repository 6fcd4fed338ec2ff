//! Undoing the opening and closing of Safari's tabs.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const APP: &str = "com.apple.Safari";

fn browsing() -> Mac {
    let mac = Mac::sample().set("ALLOW", "safari.open");
    mac.user("launch", APP);
    mac
}

/// Each window's addresses, from left to right.
fn addresses(mac: &Mac) -> Vec<Vec<String>> {
    let of_window = |window: &Value| {
        let tabs = window["tabs"].as_array()?.iter();
        Some(Vec::from_iter(tabs.map(|tab| {
            tab["URL"].as_str().unwrap_or_default().to_owned()
        })))
    };
    let content = mac.content(APP);
    content["windows"]
        .as_array()
        .expect("windows")
        .iter()
        .filter_map(of_window)
        .collect()
}

/// Which tabs share a window, in no particular order.
fn windows(mac: &Mac) -> Value {
    let mut windows = addresses(mac);
    windows.iter_mut().for_each(|urls| urls.sort());
    windows.sort();
    json!(windows)
}

fn add_tab(mac: &Mac, url: &str) {
    mac.edit_content(APP, |content| {
        let tabs = content["windows"][0]["tabs"].as_array_mut().expect("tabs");
        tabs.push(json!({"URL": url, "name": "Added", "source": "", "text": ""}));
    });
}

#[test]
fn opened_and_closed_tabs_and_windows_are_undone_unasked() {
    let mac = browsing();
    let trip = RoundTrip::new(&mac, || windows(&mac));
    trip.check("safari.open", &json!({"url": "https://news.example/"}));
    trip.check(
        "safari.open",
        &json!({"url": "example.org", "new_window": true}),
    );
    trip.check(
        "safari.close",
        &json!({"ids": ["Timetable", "Morning News"]}),
    );
    trip.check("safari.close", &json!({"ids": ["Guide", "Start Page"]}));
    assert_eq!(mac.log("dialogs").len(), 0);
}

#[test]
fn tabs_come_back_in_their_order_within_the_budget() {
    let mac = browsing();
    for page in ["a", "b", "a", "c", "a"] {
        add_tab(&mac, &format!("https://{page}.example/"));
    }
    let (before, mut client) = (addresses(&mac), mac.connect());
    let tabs = client.action("safari.tabs", json!({})).json()["tabs"].take();
    let ids = json!({"ids": ([3, 1, 7, 2, 5, 4, 6].map(|at| &tabs[at]["id"]))});
    let made = mac.cost_of(|| drop(client.action("safari.close", ids).ok()));
    let undone = mac.cost_of(|| drop(client.call("undo", json!({})).ok()));
    assert!(undone.1 <= 2 * made.1, "{undone:?} to undo {made:?}");
    assert_eq!(addresses(&mac), before);
    assert_eq!(mac.content(APP)["windows"][0]["$current"], 1);
}

#[test]
fn a_tab_that_the_user_has_reopened_or_sent_elsewhere_is_left() {
    let mac = browsing();
    let (before, mut client) = (windows(&mac), mac.connect());
    client
        .action(
            "safari.close",
            json!({"ids": ["Morning News", "Timetable"]}),
        )
        .ok();
    add_tab(&mac, "https://news.example/");
    assert_eq!(client.call("undo", json!({})).json()["failed"], 1);
    assert_eq!(windows(&mac), before);
    client
        .action("safari.open", json!({"url": "example.org"}))
        .ok();
    mac.edit_content(APP, |it| {
        it["windows"][0]["tabs"][3]["URL"] = json!("https://b.example/")
    });
    client.call("undo", json!({})).fails(NotFound);
    assert_eq!(addresses(&mac)[0].len(), 4);
}

#[test]
fn a_tab_that_was_opened_and_closed_is_undone_in_turn() {
    let mac = browsing();
    let (before, mut client) = (addresses(&mac), mac.connect());
    client
        .action(
            "safari.open",
            json!({"url": "example.org", "new_window": true}),
        )
        .ok();
    client
        .action("safari.close", json!({"ids": ["selected"]}))
        .ok();
    let undone = client.call("undo", json!({"since": "1 hour ago"})).json();
    assert_eq!(undone["results"].as_array().map(Vec::len), Some(2));
    assert_eq!((&undone["failed"], addresses(&mac)), (&Value::Null, before));
}

#[test]
fn closing_what_cannot_be_reopened_asks() {
    let mac = browsing();
    add_tab(&mac, "data:text/plain,notes");
    mac.connect()
        .action("safari.close", json!({"ids": ["Added"]}))
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "cannot be reopened");
}

#[test]
fn a_page_whose_opening_was_unknown_is_not_opened_twice() {
    let mac = browsing();
    let (before, page) = (addresses(&mac), json!({"url": "example.org"}));
    mac.edit_app(APP, json!({"crash": "writes"}));
    mac.connect()
        .action("safari.open", page.clone())
        .fails(OutcomeUnknown);
    mac.edit_app(APP, json!({}));
    let mut client = mac.connect();
    assert_has(&client.action("safari.open", page).ok(), "earlier attempt");
    client.call("undo", json!({})).ok();
    assert_eq!(addresses(&mac), before);
}
