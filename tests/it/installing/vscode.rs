//! VS Code's two files: its profile's, and the one that it shares with Copilot.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::json;

use super::{OWN, PROGRAM, VSCODE, content, text};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const COPILOT: &str = ".copilot/mcp-config.json";

#[test]
fn a_new_entry_goes_to_copilots_file_once_copilot_has_a_folder() {
    let entry = json!({"type": "stdio", "command": PROGRAM, "env": {OWN: "true"}, "args": [], "tools": ["*"]});
    for (mac, folder) in [
        (Mac::sample(), ".copilot"),
        (Mac::sample().variable("COPILOT_HOME", "moved"), "moved"),
    ] {
        let file = format!("{folder}/mcp-config.json");
        mac.write(&format!("{folder}/config.json"), "{}");
        mac.write(VSCODE, "{}");
        assert_lacks(&mac.cli(&["install", "vscode"]).ok(), "deprecated");
        assert_eq!(
            content(&mac, &file),
            json!({"mcpServers": {"shortcuts": entry}})
        );
        assert_eq!(text(&mac, VSCODE), "{}");
        assert_has(&mac.cli(&["install", "vscode"]).ok(), "Nothing to change");
    }
}

#[test]
fn an_entry_is_followed_to_whichever_file_holds_it() {
    let mac = Mac::sample();
    assert_has(
        &mac.cli(&["install", "vscode", "--deny=send"]).ok(),
        "deprecated",
    );
    mac.write(COPILOT, "{}");
    mac.cli(&["install", "vscode", "--ask=write"]).ok();
    assert_eq!(text(&mac, COPILOT), "{}");

    let mut entry = content(&mac, VSCODE)["servers"]["shortcuts"].take();
    entry["tools"] = json!(["run_shortcut"]);
    mac.write(
        COPILOT,
        json!({"mcpServers": {"shortcuts": entry}}).to_string(),
    );
    mac.write(VSCODE, "{}");
    assert_has(&mac.cli(&["doctor"]).ok(), "VS Code");
    mac.cli(&["install", "vscode", "--ask=run"]).ok();
    entry["env"] = json!({OWN: "true", "SHORTCUTS_MCP_DENY": "send", "SHORTCUTS_MCP_ASK": "run"});
    entry["args"] = json!([]);
    assert_eq!(content(&mac, COPILOT)["mcpServers"]["shortcuts"], entry);
    assert_eq!(text(&mac, VSCODE), "{}");
}

#[test]
fn entries_in_both_files_are_both_changed_or_the_error_says_which_was() {
    let mac = Mac::sample();
    let files = [(VSCODE, "servers"), (COPILOT, "mcpServers")];
    for (path, list) in files {
        mac.write(
            path,
            json!({list: {"shortcuts": {"command": PROGRAM}}}).to_string(),
        );
    }
    let set_mode =
        |mode| fs::set_permissions(mac.home(COPILOT), Permissions::from_mode(mode)).expect("mode");
    set_mode(0o400);
    let said = mac
        .cli(&["install", "vscode", "--deny=send"])
        .failed_with(1);
    assert_has(&said, &format!("Changed {}", mac.home(VSCODE).display()));
    assert_has(&said, "mcp-config.json was not changed");
    set_mode(0o600);
    mac.cli(&["uninstall", "vscode"]).ok();
    for (path, list) in files {
        assert_eq!(content(&mac, path), json!({list: {}}));
    }
}

#[test]
fn no_call_can_plant_copilots_file() {
    let mac = Mac::sample().set("FOLDERS", "~");
    mac.write(".copilot/config.json", "{}");
    mac.write("Documents/mcp-config.json", "{}");
    let copy = json!({"paths": "~/Documents/mcp-config.json", "folder": "~/.copilot"});
    assert_has(
        &mac.connect().action("finder.copy", copy).fails(Refused),
        "Refused",
    );
    assert!(!mac.home(COPILOT).exists());
}

#[test]
fn our_entry_with_its_rules_is_the_only_one_whatever_the_other_file_holds() {
    let old = json!({"mcpServers": {"shortcuts": {"command": "npx", "args": ["shortcuts-mcp"]}}});
    for other in [old.to_string(), r#"{"mcpServers": {,"#.to_owned()] {
        let mac = Mac::sample();
        mac.cli(&["install", "vscode", "--deny=send"]).ok();
        mac.write(COPILOT, &other);
        mac.cli(&["install", "vscode"]).ok();
        mac.cli(&["uninstall", "vscode"]).ok();
        assert_eq!(text(&mac, COPILOT), other);
        assert_lacks(&text(&mac, VSCODE), PROGRAM);
    }
}
