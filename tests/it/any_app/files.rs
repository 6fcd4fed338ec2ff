//! The files that a generic call is given, and Finder's objects.

use serde_json::json;

use super::trusting;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const NOTES: &str = "~/Documents/notes.txt";

#[test]
fn a_command_that_may_overwrite_a_file_asks_as_a_delete() {
    let mac = trusting();
    let notes = mac.home("Documents/notes.txt");
    let (before, mut client) = (std::fs::read(&notes).expect("notes"), mac.connect());
    let calls = [
        json!({"command": "stamp", "target": NOTES}),
        json!({"command": "stamp", "parameters": {"path": notes}}),
        json!({"command": "export", "target": "current shelf", "parameters": {"to": "~/Documents"}}),
    ];
    for (count, arguments) in calls.into_iter().enumerate() {
        assert_has(
            &client.card("command", arguments).fails(Refused),
            "chose Cancel",
        );
        assert_has(&mac.log("dialogs")[count].to_string(), "May replace");
    }
    let mut stamp = |parameters| {
        client.card(
            "command",
            json!({"command": "stamp", "parameters": parameters}),
        )
    };
    assert_has(
        &stamp(json!({"output": NOTES})).fails(Refused),
        "already exists",
    );
    assert_has(&stamp(json!({"path": "~/.zshrc"})).fails(Refused), "hidden");
    stamp(json!({"output": "~/Documents/new.txt"})).ok();
    assert!(mac.home("Documents/new.txt").is_file());
    client
        .card(
            "command",
            json!({"command": "search", "parameters": {"for": NOTES}}),
        )
        .ok();
    assert_eq!(std::fs::read(notes).expect("notes"), before);
}

#[test]
fn finders_objects_obey_the_file_rules() {
    let mac = Mac::sample().set("ALLOW", "unknown,delete");
    mac.write("bin/tool", "");
    mac.write("Public/a.txt", "");
    let mut client = mac.connect();
    let mut finder = |verb: &str, mut arguments: serde_json::Value| {
        arguments["app"] = json!("Finder");
        client.action(&format!("apps.{verb}"), arguments)
    };
    let by_disk = "disks[1].folders['Users'].folders['me'].folders['Desktop']";
    for (path, reason) in [
        ("home.folders['Documents']", "standard folders"),
        (by_disk, "standard folders"),
        ("home.folders[1]", "standard folders"),
        ("home.folders['bin'].items[1]", "programs"),
        (
            "startup disk.folders['Applications'].items[1]",
            "own folders",
        ),
    ] {
        assert_has(
            &finder("delete", json!({"path": path})).fails(Refused),
            reason,
        );
        let renaming = json!({"path": path, "properties": {"name": "Old"}});
        assert_has(&finder("set", renaming).fails(Refused), reason);
        let moving =
            json!({"command": "move", "target": path, "parameters": {"to": "~/Downloads"}});
        assert_has(&finder("command", moving).fails(Refused), reason);
    }
    mac.edit_content("com.apple.finder", |it| {
        it["$selection"] = json!([mac.home("Desktop")])
    });
    for target in ["selection", "home.folders"] {
        let moving =
            json!({"command": "move", "target": target, "parameters": {"to": "~/Downloads"}});
        assert_has(
            &finder("command", moving).fails(Refused),
            "standard folders",
        );
    }
    let notes = "home.folders['Documents'].items['notes.txt']";
    for (to, reason) in [
        ("home.folders['Public']", "chose Cancel"),
        (&by_disk.replace("Desktop", "Public"), "full path"),
    ] {
        let moving = json!({"command": "move", "target": notes, "parameters": {"to": to}});
        assert_has(&finder("command", moving).fails(Refused), reason);
    }
    finder("delete", json!({"path": notes})).ok();
    assert!(mac.home(".Trash/notes.txt").exists());
}
