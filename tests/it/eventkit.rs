//! Calendar and Reminders, through EventKit and through Apple events.

mod calendar;
mod completeness;
mod doubts;
mod everyday;
mod guards;
mod hiding;
mod kit;
mod loose_words;
mod peer_tools;
mod recurrence;
mod reminders;
mod rescheduling;
mod series;
mod series_ends;
mod sharing;
mod undoing;
mod writing_back;

use serde_json::{Value, json};

use crate::support::Mac;

const CALENDAR: &str = "com.apple.iCal";
const REMINDERS: &str = "com.apple.reminders";

fn with_access(mac: Mac, status: &str) -> Mac {
    mac.edit(|mac| mac["eventkit"] = json!({"events": status, "reminders": status}));
    mac
}

/// The sample Mac on each route, and whether it has EventKit.
fn routes() -> impl Iterator<Item = (Mac, bool)> {
    ["full", "denied"]
        .into_iter()
        .map(|status| (with_access(Mac::sample(), status), status == "full"))
}

/// The sample Mac without Full Disk Access, so that the apps' databases cannot be read.
fn without_store(status: &str) -> Mac {
    with_access(Mac::described(json!({"full_disk_access": false})), status)
}

/// One field of each item in a list.
fn each(list: &Value, key: &str) -> Value {
    list.as_array()
        .unwrap_or_else(|| panic!("no list: {list}"))
        .iter()
        .map(|item| item[key].clone())
        .collect()
}

/// A result's item alone.
fn item(mut result: Value) -> Value {
    let fields = result.as_object_mut().expect("an object");
    fields.retain(|key, _| {
        !["now", "previous", "conflicts", "conflicts_in_doubt"].contains(&key.as_str())
    });
    result
}

fn state_file(mac: &Mac, app: &str) -> std::path::PathBuf {
    mac.root().join(format!("state/{app}.json"))
}

fn state(mac: &Mac, app: &str) -> Value {
    serde_json::from_slice(&std::fs::read(state_file(mac, app)).expect("state")).expect("JSON")
}

fn edit_state(mac: &Mac, app: &str, change: impl FnOnce(&mut Value)) {
    let (mut content, spare) = (state(mac, app), mac.root().join("state.new"));
    change(&mut content);
    std::fs::write(&spare, content.to_string())
        .and_then(|()| std::fs::rename(spare, state_file(mac, app)))
        .expect("state");
}

/// With only these events, all in Home.
fn with_events(mac: Mac, events: Value) -> Mac {
    edit_state(&mac, CALENDAR, |content| {
        for calendar in content["calendars"].as_array_mut().expect("calendars") {
            calendar["events"] = json!([]);
        }
        content["calendars"][0]["events"] = events;
    });
    mac
}
