//! What the tests of Calendar and Reminders share.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

pub fn on_route(has_eventkit: bool) -> Mac {
    let (mac, status) = (Mac::sample(), if has_eventkit { "full" } else { "denied" });
    mac.edit(|mac| mac["eventkit"] = json!({"events": status, "reminders": status}));
    mac
}

/// Evens out the ways in which the simulator can store one thing, and drops the `ignored` keys. The
/// Mac's zone must be UTC.
pub fn plain(value: Value, ignored: &[&str]) -> Value {
    match value {
        Value::String(text) => {
            let time = text.parse().or_else(|_| format!("{text}Z").parse());
            time.map_or(json!(text), |time: Timestamp| json!(time.as_second()))
        }
        Value::Array(items) => {
            let mut items = Vec::from_iter(items.into_iter().map(|it| plain(it, ignored)));
            items.sort_by_key(Value::to_string);
            items.into()
        }
        Value::Object(mut fields) => {
            fields.sort_keys();
            let blanks = [Value::Null, json!(""), json!([]), json!(false), json!(0)];
            let fields = fields
                .into_iter()
                .map(|(key, it)| (key, plain(it, ignored)));
            let is_kept = |(key, it): &(String, Value)| {
                !key.starts_with("$s") && !ignored.contains(&key.as_str()) && !blanks.contains(it)
            };
            Value::Object(fields.filter(is_kept).collect())
        }
        other => other,
    }
}

/// Undoes everything, which must all go back. Returns the undo's id.
#[track_caller]
pub fn undo_all(mac: &Mac) -> String {
    undo(mac, json!({"since": "1 hour ago"}))
}

#[track_caller]
pub fn undo(mac: &Mac, arguments: Value) -> String {
    let reply = mac.connect().call("undo", arguments);
    assert!(reply.json()["failed"].is_null(), "{}", reply.0);
    reply.change()
}

#[track_caller]
pub fn assert_changed_since(client: &mut Client, id: &str) {
    let refusal = client.call("undo", json!({"id": id})).fails(Failed);
    assert_has(&refusal, "changed since");
}

/// Asserts that a call is a `delete` for the reason given, and so waits for the user.
#[track_caller]
pub fn assert_asks(mac: &Mac, action: &str, arguments: &Value, reason: &str) {
    let preview = mac.cli(&["call", action, &arguments.to_string(), "--preview"]);
    let preview = preview.json();
    assert_eq!(preview["asks_user"], true, "{preview}");
    // A preview names only the strongest effect.
    assert!(
        preview["effect"] == "delete" || preview["effect"] == "send",
        "{preview}"
    );
    assert_has(&preview.to_string(), reason);
}

/// Makes a call whose first write works but is not confirmed, and then makes it again. Returns the
/// text of the second reply.
pub fn twice(mac: Mac, faulty: &str, action: &str, arguments: &Value) -> (Mac, String) {
    let fault = if faulty == "EventKit" {
        "crash"
    } else {
        "hang"
    };
    let mac = mac.set("APP_TIMEOUT", "6");
    mac.edit_app(faulty, json!({fault: "writes"}));
    (mac.connect().action(action, arguments.clone())).fails(OutcomeUnknown);
    mac.edit_app(faulty, json!({fault: null}));
    let reply = mac.connect().action(action, arguments.clone()).ok();
    (mac, reply)
}

pub fn listed_hiding(mac: &Mac, hidden: &str) -> usize {
    let listed = mac.cli(&["changes", "--json", "--hide", hidden]).json();
    listed["changes"].as_array().expect("a list").len()
}
