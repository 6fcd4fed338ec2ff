//! A whole store as release 0.4.0 wrote it on the sample Mac. `imported.json` is the simulator's
//! record of the shortcuts that were added then.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::ErrorKind::Refused;
use crate::support::{Mac, assert_has};

const DIARY: &str = "intent.org.example.plantdiary";

fn fixture(name: &str) -> String {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/store-0.4.0");
    fs::read_to_string(folder.join(name)).expect("a fixture")
}

fn upgraded() -> Mac {
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    for name in [
        "history.jsonl",
        "user-profile.json",
        "created.jsonl",
        "workflows/answer.json",
    ] {
        mac.write(&format!(".shortcuts-mcp/{name}"), fixture(name));
    }
    fs::write(
        mac.root().join("state/imported.json"),
        fixture("imported.json"),
    )
    .expect("state");
    mac
}

/// The steps of the shortcut `Report [send]` in the fixture.
fn report_steps() -> Value {
    json!([
        {"do": "find_reminders", "query": "milk"},
        {"do": "open_url", "url": "https://example.org/a?b=c"},
        {"do": format!("{DIARY}.WaterPlantIntent"), "plant": "Monstera"},
        {"do": "run_shortcut", "name": "Echo", "input": "hi"},
    ])
}

#[test]
fn its_history_profile_and_workflow_open() {
    let mac = upgraded();
    let mut client = mac.connect();
    let history = client.usage(json!({"resources": ["history"]})).json()["history"].take();
    assert_eq!(
        (&history["total"], &history["runs"][0]["shortcut"]),
        (&json!(1), &json!("Get Weather"))
    );
    assert_eq!(
        client.resource("context://user/profile"),
        json!({
            "annotations": {"Get Weather": {"purposes": ["check the sky"]}},
            "preferences": {"favorite-shortcuts": ["Shrink"]},
        })
    );
    assert_eq!(client.action("workflow.answer", json!({})).json(), 42);
}

#[test]
fn its_created_shortcut_is_bound_by_the_rules_for_its_own_steps_and_no_others() {
    let preview = |denied: &str| {
        let call =
            json!({"action": "shortcuts.run", "arguments": {"name": "Report"}, "preview": true});
        upgraded()
            .set("DENY", denied)
            .connect()
            .call("run_action", call)
    };
    for rule in [
        "to:example.org",
        "app:Reminders",
        "safari.open",
        "shortcut:Echo",
        "intent.*",
    ] {
        assert_has(&preview(rule).fails(Refused), rule);
    }
    // Without its record, a rule about any app would refuse it.
    assert_eq!(preview("app:Music").json()["asks_user"], true);
}

#[test]
fn its_wrappers_and_its_created_shortcut_need_no_new_click() {
    let mac = upgraded();
    let mut client = mac.connect();
    client
        .action(&format!("{DIARY}.PlantEntity"), json!({}))
        .ok();
    let compost = json!({"entities": ["Fern"]});
    client
        .action(&format!("{DIARY}.CompostPlantsIntent"), compost)
        .ok();
    let again = json!({"name": "Report", "steps": report_steps()});
    assert_eq!(
        client.action("shortcuts.create", again).json()["existed"],
        true
    );
    assert_eq!(mac.log("imports").len(), 0);
}

#[test]
fn the_same_steps_are_recorded_as_they_were_then() {
    let origin_in = |lines: &str| {
        let last = lines.lines().last().expect("a record");
        serde_json::from_str::<Value>(last).expect("JSON")["origin"].take()
    };
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let create = json!({"name": "Report", "steps": report_steps()});
    mac.connect().action("shortcuts.create", create).ok();
    let written = fs::read_to_string(mac.store("created.jsonl")).expect("records");
    assert_eq!(origin_in(&written), origin_in(&fixture("created.jsonl")));
}
