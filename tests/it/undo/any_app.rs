//! Undoing `apps.set` and `apps.create`. Their effect is `unknown`, so the sweep passes over them.

use serde_json::{Value, json};

use super::round_trip::{RoundTrip, without_volatile};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const CARD: &str = "org.example.librarycard";

fn library(mac: &Mac) -> Value {
    let content = mac.content(CARD);
    without_volatile(json!([content["shelves"], content["notes"]]))
}

fn on(path: &str, properties: Value) -> Value {
    json!({"app": "Library Card", "path": path, "properties": properties})
}

fn making(class: &str, path: &str) -> Value {
    let mut arguments = on(path, json!({"name": "Tides"}));
    arguments["class"] = json!(class);
    arguments
}

#[test]
fn old_values_come_back_and_a_new_object_goes() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    mac.edit_content(CARD, |content| {
        content["shelves"][0]["books"][1]["name"] = json!("Ti\u{ad}des");
    });
    let trip = RoundTrip::new(&mac, || library(&mac));
    let values = json!({"name": "Waves", "rating": 1.5, "tags": ["new"], "format": "audio book"});
    trip.check("apps.set", &on("shelves[1].books[2]", values));
    trip.check("apps.set", &on("notes[1]", json!({"name": "Renamed"})));
    trip.check("apps.create", &making("book", "shelves[1]"));
    trip.check("apps.create", &making("shelf", ""));
}

#[test]
fn a_later_change_of_the_same_property_or_to_a_new_object_stays() {
    let mac = Mac::sample().set("ALLOW", "unknown");
    let (before, mut client) = (library(&mac), mac.connect());
    let shelf = client.action("apps.create", making("shelf", ""));
    let book = client.action("apps.create", making("book", "shelves['Tides']"));
    let mut set = |properties| {
        let arguments = on("shelves['Tides'].books[1]", properties);
        client.action("apps.set", arguments).change()
    };
    let (author, rating) = (set(json!({"author": "Bo"})), set(json!({"rating": 2})));
    set(json!({"rating": 3}));
    for id in [shelf.change(), book.change(), rating] {
        let undone = client.call("undo", json!({"id": id}));
        assert_has(&undone.fails(Failed), "changed since");
    }
    client.call("undo", json!({"id": author})).ok();
    client.call("undo", json!({"since": "1 hour ago"})).ok();
    assert_eq!(library(&mac), before);
}

#[test]
fn removing_our_own_object_asks_nothing() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let before = library(&mac);
    let book = making("book", "shelves[1]");
    mac.connect().action("apps.create", book).ok();
    mac.connect().call("undo", json!({})).ok();
    assert_eq!((library(&mac), mac.log("dialogs").len()), (before, 1));
}

#[test]
fn an_object_that_an_unconfirmed_call_made_is_not_made_again() {
    let mac = Mac::sample().set("ALLOW", "unknown,delete");
    let (before, mut client) = (library(&mac), mac.connect());
    mac.edit_app(CARD, json!({"crash": "writes"}));
    let book = making("book", "shelves[1]");
    client
        .action("apps.create", book.clone())
        .fails(OutcomeUnknown);
    mac.edit_app(CARD, json!({}));
    let again = client.action("apps.create", book);
    assert_has(&again.ok(), "earlier attempt");
    client.call("undo", json!({"id": again.change()})).ok();
    assert_eq!(library(&mac), before);
}
