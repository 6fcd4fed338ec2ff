//! What the tests of several apps do around an undo.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, Reply, assert_has};

/// Makes a change in a new process, and returns its id.
#[track_caller]
pub fn change(mac: &Mac, action: &str, arguments: Value) -> String {
    mac.connect().action(action, arguments).change()
}

pub fn undo(mac: &Mac, id: &str) -> Reply {
    mac.connect().call("undo", json!({"id": id}))
}

/// Undoes every item of a change, and returns the id of the undo.
#[track_caller]
pub fn undo_whole(mac: &Mac, id: &str) -> String {
    whole(&undo(mac, id))
}

#[track_caller]
pub fn undo_everything(mac: &Mac) -> String {
    whole(&mac.connect().call("undo", json!({"since": "1 hour ago"})))
}

#[track_caller]
fn whole(reply: &Reply) -> String {
    assert!(reply.json()["failed"].is_null(), "{}", reply.0);
    reply.change()
}

/// Checks that a later edit stops the undo, which then leaves the app alone.
#[track_caller]
pub fn assert_stopped(mac: &Mac, app: &str, id: &str) {
    let before = mac.content(app);
    assert_has(&undo(mac, id).fails(Failed), "changed since");
    assert_eq!(mac.content(app), before);
}

/// Makes a call whose first write takes effect and is never answered.
#[track_caller]
pub fn cut_off(mac: &Mac, app: &str, action: &str, arguments: &Value) {
    mac.edit_app(app, json!({"crash": "writes"}));
    let reply = mac.connect().action(action, arguments.clone());
    reply.fails(OutcomeUnknown);
    mac.edit_app(app, json!({}));
}

/// Repeats a call that was cut off, which must find that work. Returns the id of the change.
#[track_caller]
pub fn repeat(mac: &Mac, action: &str, arguments: &Value) -> String {
    let reply = mac.connect().action(action, arguments.clone());
    assert_has(&reply.ok(), "had worked");
    reply.change()
}

#[track_caller]
pub fn assert_cheap_to_undo(mac: &Mac, action: &str, arguments: Value) {
    let mut id = String::new();
    let (_, making) = mac.cost_of(|| id = change(mac, action, arguments));
    let (_, undoing) = mac.cost_of(|| drop(undo_whole(mac, &id)));
    assert!(undoing <= 2 * making, "{action}: {making}, then {undoing}");
}
