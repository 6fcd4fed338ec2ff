//! The journal, and undoing changes with it.

mod any_app;
mod calendar;
mod calls;
mod contacts;
mod finder;
mod journal;
mod mail;
mod music;
mod notes;
mod numbers;
mod reminders;
mod round_trip;
mod safari;
mod schedule;
mod sequences;
mod steps;
mod sweep;
mod system;

use std::fs;

use serde_json::{Value, json};

use crate::support::{Client, Mac};

fn changes(mac: &Mac, arguments: Value) -> Vec<Value> {
    let listed = mac.cli(&["call", "changes.search", &arguments.to_string()]);
    serde_json::from_value(listed.json()["changes"].take()).expect("a list")
}

/// Saves a workflow, which is the simplest item to change, and returns the change's id.
fn save(client: &mut Client, name: &str, code: &str) -> String {
    let workflow = json!({"name": name, "description": "A test.", "code": code, "replace": true});
    client.action("workflows.save", workflow).change()
}

/// Returns each saved workflow's code by its name.
fn saved(mac: &Mac) -> Value {
    let mut all = json!({});
    for file in fs::read_dir(mac.store("workflows")).into_iter().flatten() {
        let path = file.expect("a file").path();
        let stored: Value = serde_json::from_slice(&fs::read(&path).expect("text")).expect("JSON");
        let name = path.file_stem().and_then(|it| it.to_str()).expect("a name");
        all[name] = stored["code"].clone();
    }
    all
}
