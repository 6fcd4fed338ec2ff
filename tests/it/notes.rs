//! Notes.

mod database;
mod editing;
mod filing;
mod meaning;
mod reading;

use serde_json::{Value, json};

use crate::support::Mac;

const APP: &str = "com.apple.Notes";
const STORE: &str = "Library/Group Containers/group.com.apple.notes/NoteStore.sqlite";

fn id(key: u32) -> String {
    format!("x-coredata://5E1F0C3A-0000-4000-A000-000000000001/ICNote/p{key}")
}

fn with_disk_access(granted: bool) -> Mac {
    Mac::described(json!({"full_disk_access": granted}))
}

/// The sample note whose id ends in `key`, as Notes keeps it. Null once it is gone for good.
fn stored(mac: &Mac, key: u32) -> Value {
    let content = mac.content(APP);
    let mut notes = content["notes"].as_array().expect("notes").iter();
    notes
        .find(|note| note["id"] == id(key))
        .cloned()
        .unwrap_or_default()
}

/// Gives note 100 this body, as if the user had typed it.
fn set_body(mac: &Mac, body: &str) {
    mac.edit_content(APP, |content| content["notes"][0]["body"] = json!(body));
    // A scripted change is what brings the simulated database up to date.
    let mut client = mac.connect();
    for folder in ["Recipes", "iCloud/Notes"] {
        let arguments = json!({"ids": [id(100)], "folder": folder});
        client.action("notes.move", arguments).ok();
    }
}

fn titles(result: &Value) -> Vec<&str> {
    let notes = result["notes"].as_array().expect("notes");
    notes
        .iter()
        .filter_map(|note| note["title"].as_str())
        .collect()
}

#[test]
fn the_tools_stay_within_their_share_of_the_list() {
    let (count, bytes) = Mac::sample().connect().tools_share("notes_");
    assert!(count == 3 && bytes <= 1_900, "{count}: {bytes}");
}
