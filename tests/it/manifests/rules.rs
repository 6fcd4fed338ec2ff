//! The policy, for commands.

use std::fs;

use serde_json::{Value, json};

use super::{mac_with, trying};
use crate::support::{Mac, assert_has};

fn with_text(script: &str) -> Mac {
    trying(script, json!([{"name": "x", "required": false}]))
}

fn install(mac: &Mac, name: &str, bundle_id: &str) {
    let contents = mac.root().join(format!("Applications/{name}.app/Contents"));
    fs::create_dir_all(&contents).expect("bundle");
    let info = format!(
        "<plist><dict><key>CFBundleIdentifier</key><string>{bundle_id}</string></dict></plist>"
    );
    fs::write(contents.join("Info.plist"), info).expect("plist");
}

#[test]
fn what_runs_code_or_cannot_be_told_is_a_script() {
    let scripts = [
        "do shell script \"echo ${x} ${HOME}\"",
        "do shell (* a *) ¬\n script ${x}",
        "run script ${x}",
        "tell application \"System Events\" to keystroke \"a\"",
        "tell application \"${x}\" to quit",
        "tell app (\"Mes\" & \"sages\") to quit",
        "tell application \"/Applications/Mail.app\" to quit",
        "tell application \"Shortcuts Events\" to count shortcuts",
        "tell application id \"com.apple.Terminal\" to get contents of window 1",
        "use framework \"Foundation\"\n1",
        "«event sysoexec» ${x}",
        "open location \"short\" & ${x}",
        "read POSIX file \"/Users/me/${x}\"",
    ];
    let unknown = [
        "-- do shell script\n\"do shell script ${x}\"",
        "set AppleScript's text item delimiters to ${x}",
        "use scripting additions\non run\nset the_command to 1\nend run",
        "tell application \"Library Card\" to get name of shelf \"${x}\"",
    ];
    let command = |(index, script)| json!({"id": format!("card.c{index}"), "script": script, "parameters": [{"name": "x"}]});
    let mut commands: Vec<Value> = scripts
        .iter()
        .chain(&unknown)
        .enumerate()
        .map(command)
        .collect();
    commands.push(json!({"id": "card.marked", "script": "1", "dangerous": true}));
    let mac = mac_with(json!(commands));
    let listed = mac.cli(&["actions", "--json"]).json();
    for command in commands {
        let mut actions = listed.as_array().expect("actions").iter();
        let action = actions.find(|action| action["id"] == command["id"]);
        let is_unknown = unknown.iter().any(|script| command["script"] == *script);
        let expected = if is_unknown { "unknown" } else { "script" };
        assert_eq!(
            action.map(|action| &action["effect"]),
            Some(&json!(expected)),
            "{command}"
        );
    }
    assert_has(
        &mac.cli(&["call", "card.marked"]).failed_with(1),
        "add `script`",
    );
    let allowed = mac.set("ALLOW", "card.marked");
    assert_eq!(allowed.cli(&["call", "card.marked"]).json()["result"], 1);
}

#[test]
fn the_rules_for_apps_bind_every_app_that_the_script_names() {
    for (script, x, setting, wanted) in [
        (
            "tell app id \"com.apple.calculator\" to quit",
            "",
            ("DENY", "app:Calculator"),
            "remove `app:Calculator`",
        ),
        (
            "tell application \"Chat\" to get chats",
            "",
            ("DENY", ""),
            "add `messages.*`",
        ),
        (
            "tell application \"Jot\" to get notes",
            "",
            ("HIDE", "Diary"),
            "SHORTCUTS_MCP_HIDE",
        ),
        (
            "tell application \"Jot\" to delete note 1",
            "",
            ("DENY", "delete"),
            "remove `delete`",
        ),
        (
            "tell application \"Jot\" to send note 1",
            "",
            ("DENY", "send"),
            "remove `send`",
        ),
        (
            "tell application \"Jot\" to purge note 1",
            "",
            ("DENY", "delete"),
            "remove `delete`",
        ),
        (
            "tell application \"Jot\" to get notes",
            "",
            ("DENY", "notes.search"),
            "remove `notes.search`",
        ),
        (
            "tell application \"Post\" to send message 1",
            "",
            ("DENY", "mail.send"),
            "remove `mail.send`",
        ),
        (
            "tell application \"Old Chat\" to get chats",
            "",
            ("DENY", ""),
            "add `messages.*`",
        ),
        (
            "tell application \"Absent\" to quit",
            "",
            ("DENY", ""),
            "No installed app",
        ),
        (
            "open location \"${x}\"",
            "shortcuts://run-shortcut?name=Echo",
            ("DENY", ""),
            "add `script`",
        ),
        (
            "open location \"short${x}\"",
            "cuts://x",
            ("DENY", ""),
            "add `script`",
        ),
        (
            "set p to ${x}\nread p",
            "/Users/me/.ssh/id",
            ("DENY", ""),
            "hidden place",
        ),
        (
            "POSIX file ${x}",
            "~/a.command",
            ("DENY", ""),
            "add `script`",
        ),
    ] {
        let mac = with_text(script).set(setting.0, setting.1);
        install(&mac, "Chat", "com.apple.MobileSMS");
        install(&mac, "Jot", "com.apple.Notes");
        install(&mac, "Post", "com.apple.mail");
        install(&mac, "Old Chat", "com.apple.iChat");
        let ran = mac.cli(&["call", "card.try", &json!({"x": x}).to_string()]);
        assert_has(&ran.failed_with(1), wanted);
        assert_eq!(mac.events(), "", "{script}");
    }
}
