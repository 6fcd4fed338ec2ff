//! Numbers.

mod appending;
mod files;
mod peer_tools;
mod reading;
mod sharing;
mod structure;
mod totals;
mod types;
mod writing;
mod writing_back;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

pub const APP: &str = "com.apple.iWork.Numbers";
const CREATOR_STUDIO: &str = "com.apple.Numbers";

/// The sample Mac, with some of the faults at the top of Numbers' content.
fn with_faults(faults: Value) -> Mac {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| merge(content, faults));
    mac
}

fn merge(into: &mut Value, fields: Value) {
    for (key, value) in fields.as_object().expect("fields") {
        into[key] = value.clone();
    }
}

fn guests_in(content: &mut Value) -> &mut Value {
    &mut content["documents"][0]["sheets"][1]["tables"][0]
}

/// The sample table Guests, as Numbers keeps it.
pub fn guests(mac: &Mac) -> Value {
    guests_in(&mut mac.content(APP)).take()
}

pub fn edit_guests(mac: &Mac, fields: Value) {
    mac.edit_content(APP, |content| merge(guests_in(content), fields));
}

/// Makes Guests a table of one header and these cells, all with one look, beside a column of names.
fn fill_guests(mac: &Mac, cells: Value, look: Value) {
    let (mut rows, mut looks) = (vec![json!(["Name", "Value"])], vec![json!([null, null])]);
    for cell in cells.as_array().expect("cells") {
        rows.push(json!(["Guest", cell]));
        looks.push(json!([null, look]));
    }
    edit_guests(mac, json!({"$rows": rows, "$looks": looks}));
}

pub fn on_guests(client: &mut Client, verb: &str, mut arguments: Value) -> crate::support::Reply {
    arguments["table"] = json!("Guests");
    client.action(&format!("numbers.{verb}"), arguments)
}

#[test]
fn the_tools_stay_within_their_share_of_the_list() {
    let (count, bytes) = Mac::sample().connect().tools_share("numbers_");
    assert!(count == 2 && bytes <= 1_500, "{count}: {bytes}");
}

#[test]
fn the_release_that_is_running_is_used_or_else_the_newest() {
    let mac = Mac::sample();
    let bundle = |folder: &str, name: &str| mac.root().join(folder).join(format!("{name}.app"));
    let name = "Numbers Creator Studio";
    std::fs::rename(
        bundle("Library/Uninstalled", name),
        bundle("Applications", name),
    )
    .expect("install");
    mac.edit_content(CREATOR_STUDIO, |content| {
        content["documents"][0]["name"] = json!("Newer")
    });
    let front = || mac.cli(&["call", "numbers.list"]).json()["documents"][0]["name"].take();
    assert_eq!(front(), "Newer");
    mac.user("quit", CREATOR_STUDIO);
    mac.user("launch", APP);
    assert_eq!(front(), "Budget.numbers");

    std::fs::remove_dir_all(bundle("Applications", "Numbers")).expect("uninstall");
    assert_eq!(front(), "Newer");
    std::fs::remove_dir_all(bundle("Applications", name)).expect("uninstall");
    assert_has(
        &mac.cli(&["call", "numbers.list"]).failed_with(1),
        "App Store",
    );
}

#[test]
fn a_denied_app_or_read_closes_the_changes_too() {
    for rule in ["app:Numbers", "app:com.apple.Numbers", "numbers.read"] {
        let mac = Mac::sample().set("DENY", rule);
        let mut client = mac.connect();
        let (_, events) = mac.cost_of(|| {
            assert_has(
                &on_guests(&mut client, "read", json!({})).fails(Refused),
                rule,
            );
            assert_has(
                &on_guests(&mut client, "write", json!({"range": "A2", "values": [1]}))
                    .fails(Refused),
                rule,
            );
        });
        assert_eq!(events, 0);
    }
}
