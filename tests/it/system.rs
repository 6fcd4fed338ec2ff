//! Settings, sound, notifications and speech.

mod apps;
mod clipboard;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const SETTINGS: &str = "com.apple.systempreferences";
const EVENTS: &str = "com.apple.systemevents";
const AWKWARD: &str = "-v \"quince\" \\ $(a)\n\té 🎵";

/// For `desktop` and `pasteboard`, which have no file until they are used.
fn put_state(mac: &Mac, name: &str, state: Value) {
    std::fs::write(
        mac.root().join(format!("state/{name}.json")),
        state.to_string(),
    )
    .expect("state");
}

#[test]
fn a_pane_is_found_by_everyday_names_on_either_system() {
    for (macos, privacy) in [
        ("15.5", "Privacy & Security"),
        ("12.7", "Security & Privacy"),
    ] {
        let mac = Mac::described(json!({"macos": macos}));
        let arguments = r#"{"pane": "privacy", "section": "camera"}"#;
        let shown = mac.cli(&["call", "system.open_settings", arguments]).json();
        assert_eq!(
            (&shown["pane"], &shown["section"]),
            (&json!(privacy), &json!("Privacy_Camera"))
        );
        assert_eq!(mac.content(SETTINGS)["$anchor"], "Privacy_Camera");
        let status = mac.user("status", SETTINGS);
        assert_eq!(
            (&status["running"], &status["hidden"]),
            (&json!(true), &json!(false))
        );
    }
    let mac = Mac::sample();
    mac.edit_content(SETTINGS, |all| all["panes"][3]["name"] = json!("Ton"));
    let mut client = mac.connect();
    let mut open = |pane| client.action("system.open_settings", json!({"pane": pane}));
    for (wanted, name) in [
        ("wifi", "Wi\u{2011}Fi"),
        ("sound", "Ton"),
        ("Privacy and Security", "Privacy & Security"),
    ] {
        assert_eq!(open(wanted).json()["pane"], name);
    }
    assert_has(&open("screen").fails(BadInput), "Screen");
    assert_has(&open("toaster").fails(NotFound), "Bluetooth, Network");
    mac.edit_content(SETTINGS, |all| all["$stuck"] = json!(true));
    assert_has(
        &open("Network").fails(OutcomeUnknown),
        "could not be confirmed",
    );
}

#[test]
fn dark_mode_is_read_back_and_returns_what_it_was() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut mode = |arguments| client.action("system.dark_mode", arguments);
    assert_eq!(mode(json!({})).json(), json!({"mode": "light"}));
    let cost = mac.cost_of(|| {
        assert_eq!(
            mode(json!({"mode": "dark"})).json(),
            json!({"mode": "dark", "previous": {"mode": "light"}})
        )
    });
    assert_eq!(cost, (0, 3));
    assert_eq!(mode(json!({"mode": "dark"})).json()["unchanged"], true);
    mac.edit_content(EVENTS, |all| {
        all["appearance preferences"]["$readOnly"] = json!(true)
    });
    assert_has(
        &mode(json!({"mode": "light"})).fails(OutcomeUnknown),
        "could not be confirmed",
    );
    mac.edit_app(EVENTS, json!({"automation": "denied"}));
    assert_has(&mode(json!({})).fails(Permission), "Automation");
}

#[test]
fn the_volume_is_what_the_device_took() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut volume = |arguments| client.action("system.volume", arguments);
    for (arguments, result) in [
        (json!({}), json!({"level": 50, "muted": false})),
        (
            json!({"level": 30}),
            json!({"level": 31, "muted": false, "previous": {"level": 50, "muted": false}}),
        ),
        (
            json!({"by": 90, "muted": true}),
            json!({"level": 100, "muted": true, "previous": {"level": 31, "muted": false}}),
        ),
        (
            json!({"by": -25}),
            json!({"level": 75, "muted": true, "previous": {"level": 100, "muted": true}}),
        ),
        (
            json!({"muted": false}),
            json!({"level": 75, "muted": false, "previous": {"level": 75, "muted": true}}),
        ),
        (
            json!({"level": 75}),
            json!({"level": 75, "muted": false, "unchanged": true}),
        ),
    ] {
        assert_eq!(volume(arguments).json(), result);
    }
    assert_has(&volume(json!({"level": 30})).ok(), "nearest level");
    assert_has(&volume(json!({"level": 101})).fails(BadInput), "100");
    assert_has(
        &volume(json!({"level": 5, "by": 5})).fails(BadInput),
        "not both",
    );
    put_state(&mac, "desktop", json!({"fixedSound": true}));
    assert_has(
        &volume(json!({"muted": true})).fails(Failed),
        "did not take",
    );
    put_state(
        &mac,
        "desktop",
        json!({"sound": {"outputVolume": null, "outputMuted": null}}),
    );
    assert_has(&volume(json!({})).fails(Failed), "no volume control");
}

#[test]
fn looking_is_allowed_where_changing_is_not() {
    let mac = Mac::sample().set("DENY", "write,app:System Preferences");
    let mut client = mac.connect();
    for (action, change) in [
        ("system.volume", json!({"level": 0})),
        ("system.dark_mode", json!({"mode": "dark"})),
    ] {
        client.action(action, json!({})).ok();
        assert_has(
            &client.action(action, change).fails(Refused),
            "remove `write`",
        );
    }
    for (action, arguments) in [
        ("system.open_settings", json!({"pane": "Sound"})),
        ("system.open_app", json!({"app": "System Settings"})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(Refused),
            "remove `app:System Preferences`",
        );
    }
}

#[test]
fn dark_mode_keeps_to_the_rules_for_system_events() {
    let mac = Mac::sample().set("DENY", "app:System Events");
    assert_has(
        &mac.connect()
            .action("system.dark_mode", json!({}))
            .fails(Refused),
        "remove `app:System Events`",
    );
    assert_eq!(mac.events(), "");
}

#[test]
fn announcements_stay_text_and_off_the_command_line() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let notification = json!({"title": "-quince", "text": AWKWARD});
    client.action("system.notify", notification.clone()).ok();
    assert_eq!(
        mac.content("desktop")["notifications"],
        json!([notification])
    );
    for text in [AWKWARD, "[[[volm 0]]"] {
        client.action("system.speak", json!({"text": text})).ok();
    }
    assert_eq!(
        mac.log("spoken"),
        [json!({"text": AWKWARD}), json!({"text": "[ [ [ volm 0]]"})]
    );
    assert_lacks(&mac.events(), "quince");
    for action in ["system.notify", "system.speak"] {
        for text in [" ".to_owned(), "a".repeat(20_000)] {
            assert_has(
                &client.action(action, json!({"text": text})).fails(BadInput),
                "`text`",
            );
        }
    }
}

#[test]
fn the_automatic_appearance_is_told_and_put_back() {
    let mac = Mac::sample();
    put_state(&mac, "desktop", json!({"autoAppearance": true}));
    let mut client = mac.connect();
    let mut set = |arguments| client.action("system.dark_mode", arguments).json();
    let before = json!({"mode": "light", "auto": true});
    assert_eq!(set(json!({})), before);
    let changed = set(json!({"mode": "dark", "auto": false}));
    assert_eq!(changed, json!({"mode": "dark", "previous": before}));
    assert_eq!(
        set(before.clone())["previous"],
        json!({"mode": "dark", "auto": false})
    );
    assert_eq!(set(json!({})), before);
}
