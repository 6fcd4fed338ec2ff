//! Finder and files.

mod changing;
mod dragging;
mod looking;
mod names;
mod places;
mod reading;
mod trashing;

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const APP: &str = "com.apple.finder";

fn names(result: &Value) -> Vec<&str> {
    let items = result["items"].as_array().expect("items").iter();
    items
        .filter_map(|item| item["path"].as_str()?.rsplit('/').next())
        .collect()
}

fn select(mac: &Mac, paths: &[PathBuf]) {
    mac.edit_content(APP, |finder| finder["$selection"] = json!(paths));
}

fn link(mac: &Mac, at: &str, to: &str) {
    std::os::unix::fs::symlink(mac.home(to), mac.home(at)).expect("link");
}

fn count(mac: &Mac, folder: &str) -> usize {
    fs::read_dir(mac.home(folder)).map_or(0, Iterator::count)
}

/// Runs shell `commands` in the home folder whenever `program` starts, as a user at work might.
pub fn meanwhile(mac: &Mac, program: &str, commands: &str) {
    let (usual, aside) = (
        mac.root().join("usr/bin").join(program),
        mac.root().join(format!("{program}.real")),
    );
    fs::rename(&usual, &aside).expect("rename");
    let script =
        format!("#!/bin/bash\nPATH=/bin:/usr/bin\n{commands}\nexec -a \"$0\" {aside:?} \"$@\"\n");
    fs::write(&usual, script).expect("script");
    fs::set_permissions(usual, fs::Permissions::from_mode(0o755)).expect("mode");
}

#[test]
fn the_tools_stay_within_their_share_of_the_list() {
    let (count, bytes) = Mac::sample().connect().tools_share("finder_");
    assert!(count == 2 && bytes <= 1_200, "{count}: {bytes}");
}

#[test]
fn no_action_reaches_a_closed_path_or_a_denied_finder() {
    let mac = Mac::sample();
    let secrets = [
        mac.write(".ssh/key", "secret"),
        mac.write("Library/Keys/key", "secret"),
    ];
    link(&mac, "Desktop/door", ".ssh");
    let calls = |path: &str, folder: &str| {
        let notes = "~/Documents/notes.txt";
        [
            ("read", json!({"path": path})),
            ("details", json!({"path": path})),
            ("open", json!({"path": path})),
            ("reveal", json!({"path": path})),
            ("rename", json!({"path": path, "name": "seen"})),
            ("trash", json!({"paths": [path]})),
            ("copy", json!({"paths": [path], "folder": "~/Desktop"})),
            ("move", json!({"paths": [path], "folder": "~/Desktop"})),
            ("copy", json!({"paths": [notes], "folder": folder})),
            ("move", json!({"paths": [notes], "folder": folder})),
            ("list", json!({"folder": folder})),
            ("search", json!({"folder": folder, "query": "secret"})),
            (
                "create_folder",
                json!({"path": format!("{folder}/new/deep")}),
            ),
        ]
    };
    let mut client = mac.connect();
    for folder in [
        "~/.ssh",
        "~/Library/Keys",
        "~/Desktop/door",
        "~/Desktop/../.ssh",
        "~/.absent",
        "~/Desktop/door/absent",
    ] {
        for (action, arguments) in calls(&format!("{folder}/key"), folder) {
            assert_has(
                &client
                    .action(&format!("finder.{action}"), arguments)
                    .fails(Refused),
                "SHORTCUTS_MCP_FOLDERS",
            );
        }
    }
    assert!(secrets.iter().all(|secret| secret.exists()));
    let mac = mac.set("DENY", "app:Finder");
    for (action, arguments) in calls("~/Documents/notes.txt", "~/Desktop") {
        let ran = mac.cli(&["call", &format!("finder.{action}"), &arguments.to_string()]);
        assert_has(&ran.failed_with(1), "SHORTCUTS_MCP_DENY");
    }
    assert_eq!(mac.events(), "");
}

#[test]
fn an_opened_app_does_not_inherit_an_editors_electron_switch() {
    let mac = Mac::sample().variable("ELECTRON_RUN_AS_NODE", "1");
    meanwhile(&mac, "open", r#"env > "$HOME/inherited""#);
    let notes = json!({"path": "~/Documents/notes.txt"});
    mac.connect().action("finder.open", notes).ok();
    let inherited = fs::read_to_string(mac.home("inherited")).expect("environment");
    assert_has(&inherited, "HOME=");
    assert_lacks(&inherited, "ELECTRON_RUN_AS_NODE");
}
