//! Running, opening and quitting apps.

use serde_json::{Value, json};

use super::put_state;
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has, assert_lacks};

const CALCULATOR: &str = "com.apple.calculator";
const NOTES: &str = "com.apple.Notes";

fn install(mac: &Mac, bundle: &str, id: &str) {
    let plist = format!(
        "<?xml version=\"1.0\"?><plist><dict><key>CFBundleIdentifier</key><string>{id}</string></dict></plist>"
    );
    mac.write(&format!("{bundle}/Contents/Info.plist"), plist);
}

fn open(client: &mut Client, app: &str) -> Reply {
    client.action("system.open_app", json!({"app": app}))
}

fn quit(client: &mut Client, app: &str) -> Reply {
    client.action("system.quit_app", json!({"app": app}))
}

fn is_running(mac: &Mac, id: &str) -> bool {
    mac.user("status", id)["running"] == Value::Bool(true)
}

#[test]
fn an_app_is_opened_listed_and_quit_without_an_apple_event() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let (_, events) = mac.cost_of(|| {
        let notes = json!({"name": "Notes", "id": NOTES});
        assert_eq!(
            client
                .action(
                    "system.open_app",
                    json!({"app": "notes.app", "background": true})
                )
                .json(),
            notes
        );
        let calculator = json!({"name": "Calculator", "id": CALCULATOR, "frontmost": true});
        assert_eq!(open(&mut client, CALCULATOR).json(), calculator);
        let listed = client.action("system.running_apps", json!({})).json();
        assert_eq!(listed["apps"][0], calculator);
        assert!(listed["apps"].as_array().expect("apps").contains(&notes));
        assert_eq!(open(&mut client, "Notes").json()["frontmost"], true);
        assert_eq!(quit(&mut client, "Notes").json(), notes);
        assert_eq!(quit(&mut client, "Notes").json()["unchanged"], true);
    });
    assert_eq!(
        (events, is_running(&mac, NOTES), mac.log("dialogs").len()),
        (0, false, 0)
    );
    assert_has(
        &open(&mut client, "Calculater").fails(NotFound),
        r#"The nearest: "Calculator""#,
    );
}

#[test]
fn an_app_that_the_user_asked_for_outlives_the_server() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.action("notes.folders", json!({})).ok();
    client
        .action(
            "system.open_app",
            json!({"app": "Notes", "background": true}),
        )
        .ok();
    drop(client);
    assert!(is_running(&mac, NOTES));
}

#[test]
fn a_denied_app_is_out_of_reach_by_any_of_its_names() {
    let mac = Mac::sample()
        .set("DENY", "app:Calculator,app:Shortcuts")
        .set("ASK", "app:Notes");
    put_state(
        &mac,
        "desktop",
        json!({"translated": {CALCULATOR: "Rechner"}}),
    );
    mac.user("show", CALCULATOR);
    let mut client = mac.connect();
    assert_lacks(
        &client.action("system.running_apps", json!({})).ok(),
        CALCULATOR,
    );
    for name in [
        "Calculator",
        "Rechner",
        CALCULATOR,
        "Shortcuts",
        "Shortcuts Events",
    ] {
        assert_has(
            &open(&mut client, name).fails(Refused),
            "SHORTCUTS_MCP_DENY",
        );
        assert_has(
            &quit(&mut client, name).fails(Refused),
            "SHORTCUTS_MCP_DENY",
        );
    }
    assert_has(&open(&mut client, "Notes").fails(Refused), "chose Cancel");
    assert!(is_running(&mac, CALCULATOR) && !is_running(&mac, NOTES));
}

#[test]
fn opening_is_no_way_to_run_any_program() {
    let mac = Mac::sample();
    install(&mac, "Downloads/Loose.app", "org.example.loose");
    install(&mac, "Applications/Moved.app", "org.example.moved");
    install(&mac, "Applications/Docked.app", "com.apple.shortcuts.1234");
    install(&mac, "Applications/Applet.app", "org.example.applet");
    mac.write(
        "Applications/Applet.app/Contents/Resources/Scripts/main.scpt",
        "",
    );
    let mut client = mac.connect();
    let loose = mac.home("Downloads/Loose.app");
    for name in [
        &loose.to_string_lossy(),
        "Loose",
        "org.example.loose",
        "../Downloads/Loose",
        "/bin/sh",
        "-a",
    ] {
        assert_has(&open(&mut client, name).fails(NotFound), "No installed app");
    }
    for name in ["Applet", "Docked"] {
        assert_has(&open(&mut client, name).fails(Refused), "add `script`");
    }
    assert_has(&open(&mut client, "Moved").fails(Refused), "chose Cancel");
    assert_has(
        &mac.log("dialogs")[0].to_string(),
        "Users/me/Applications/Moved.app",
    );
    assert_lacks(&mac.events(), "ms open");

    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    for _ in 0..2 {
        open(&mut client, "Moved").ok();
    }
    assert_eq!(
        mac.log("dialogs").len(),
        2,
        "bringing it forward asks nothing"
    );
}

#[test]
fn quitting_is_never_forced_and_asks_where_work_may_be_lost() {
    let mac = Mac::sample();
    let others = [
        "com.apple.Terminal",
        "org.example.librarycard",
        "com.apple.systemevents",
    ];
    for app in others.iter().chain([&NOTES]) {
        mac.user("launch", app);
    }
    put_state(&mac, "desktop", json!({"unsaved": [NOTES]}));
    let mut client = mac.connect();
    assert_has(
        &quit(&mut client, "Notes").fails(OutcomeUnknown),
        "unsaved work",
    );
    let cancelled = (Refused, "chose Cancel");
    let expected = [cancelled, cancelled, (BadInput, "not in the Dock")];
    for (app, (kind, refusal)) in others.iter().zip(expected) {
        assert_has(&quit(&mut client, app).fails(kind), refusal);
        assert!(is_running(&mac, app));
    }
    assert_has(&mac.log("dialogs")[0].to_string(), "cannot be undone");
    assert!(is_running(&mac, NOTES));
}
