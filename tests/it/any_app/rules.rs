//! The policy over generic calls.

use serde_json::{Value, json};

use super::{CARD, FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

/// `read`, `unknown` and so on, with `?` if it would ask; or the refusal.
fn verdict(client: &mut Client, action: &str, arguments: Value) -> String {
    let reply = client.call(
        "run_action",
        json!({"action": action, "arguments": arguments, "preview": true}),
    );
    if reply.0["isError"] == true {
        return reply.fails(Refused);
    }
    let preview = reply.json();
    format!(
        "{}{}",
        preview["effect"].as_str().expect("effect"),
        if preview["asks_user"] == true {
            "?"
        } else {
            ""
        }
    )
}

#[test]
fn a_change_asks_and_names_the_object() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_has(
        &client
            .card("delete", json!({"path": "shelves[1].books[2]"}))
            .fails(Refused),
        "chose Cancel",
    );
    let dialog = &mac.log("dialogs")[0];
    assert_has(
        dialog["text"].as_str().expect("text"),
        "book \"Winter Orchard\" in shelf \"Fiction\" (shelves[id='S1'].books[id=102])",
    );
    assert_eq!(dialog["buttons"], json!(["Cancel", "Allow"]));
    assert_eq!(client.names(json!({"path": FICTION})).len(), 4);
}

#[test]
fn whatever_runs_code_is_a_script_however_it_is_allowed() {
    let mac = Mac::sample().set("ALLOW", "unknown,apps.*,apps.command,app:Library Card");
    let mut client = mac.connect();
    assert_has(
        &client
            .card("command", json!({"command": "do script", "target": "x"}))
            .fails(Refused),
        "add `script`",
    );
    let mut link = |url: &str| {
        client.card(
            "set",
            json!({"path": format!("{FICTION}[1]"), "properties": {"web URL": url}}),
        )
    };
    assert_has(
        &link(" Java\nScript: alert(1)").fails(Refused),
        "add `script`",
    );
    assert_has(
        &link("shortcuts://run-shortcut?name=x").fails(Refused),
        "shortcuts.run",
    );
    assert_has(
        &link("file:///etc/../root/.ssh/id_rsa").fails(Refused),
        "hidden",
    );
    assert_has(
        &link(&format!("{}javascript:1", " ".repeat(5000))).fails(Refused),
        "add `script`",
    );
    let decoy = mac.write("Documents/go.command#a", "");
    link(&format!("file://{}", decoy.display())).fails(Refused);
    link("https://example.org").ok();
    link("localhost:3000/a").ok();
    client
        .card(
            "set",
            json!({"path": "notes[1]", "properties": {"name": "JavaScript: Workflow:2027"}}),
        )
        .ok();
    assert_eq!(
        trusting()
            .set("ALLOW", "script")
            .connect()
            .card("command", json!({"command": "do script", "target": "[1]"}))
            .json()["result"],
        "[1]"
    );
}

#[test]
fn a_script_is_refused_while_anything_is_out_of_bounds() {
    for (setting, value) in [
        ("DENY", "app:Shortcuts"),
        ("DENY", "shortcut:Pay*"),
        ("SHORTCUTS", "Echo"),
    ] {
        let mac = Mac::sample().set("ALLOW", "script").set(setting, value);
        assert_has(
            &mac.connect()
                .card("command", json!({"command": "do script", "target": "x"}))
                .fails(Refused),
            "a script could get around",
        );
    }
}

#[test]
fn denying_an_effect_covers_generic_calls_that_may_have_it() {
    let mac = trusting().set("DENY", "delete,send");
    let mut client = mac.connect();
    assert_has(
        &client
            .card("delete", json!({"path": "notes[1]"}))
            .fails(Refused),
        "remove `delete`",
    );
    assert_has(&client.card("set", json!({"path": format!("{FICTION}[1]"), "properties": {"web URL": "https://example.org/?secret"}})).fails(Refused), "remove `send`");
    client
        .card(
            "set",
            json!({"path": "notes[1]", "properties": {"text": "Note: fine"}}),
        )
        .ok();
}

#[test]
fn a_denied_app_and_shortcuts_are_out_of_reach() {
    let mac = trusting().set("DENY", &format!("app:{CARD}"));
    let mut client = mac.connect();
    for verb in ["describe", "get"] {
        assert_has(
            &client.card(verb, json!({})).fails(Refused),
            "SHORTCUTS_MCP_DENY",
        );
    }
    assert_lacks(&client.action("apps.list", json!({})).ok(), "Library");
    assert_lacks(
        &client
            .call("find_actions", json!({"query": "lend a book"}))
            .ok(),
        "Library",
    );
    // The search lists the user's shortcuts.
    let searched = mac.events();
    assert!(
        searched
            .lines()
            .all(|line| line.contains("shortcuts [\"list\""))
    );
    for app in [
        "Shortcuts",
        "Shortcuts Events",
        "com.apple.shortcuts.events",
    ] {
        assert_has(
            &client
                .action(
                    "apps.command",
                    json!({"app": app, "command": "run", "target": "shortcuts[1]"}),
                )
                .fails(Refused),
            "its own actions",
        );
    }
    assert_eq!(mac.events(), searched);
    assert_has(
        &Mac::sample()
            .set("DENY", "app:Libary Card")
            .cli(&[])
            .failed_with(2),
        "Did you mean Library Card",
    );
}

#[test]
fn after_a_generic_read_input_to_a_shortcut_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.card("get", json!({"path": "notes"})).ok();
    client.run("Get Weather").ok();
    assert_has(
        &client
            .call("run_shortcut", json!({"name": "Echo", "input": "notes"}))
            .fails(Refused),
        "chose Cancel",
    );
}

#[test]
#[ignore = "needs ../shared"]
fn apples_own_apps_get_their_stricter_defaults() {
    let mac = Mac::with_real_dictionaries();
    let program = mac.write("Desktop/run.command", "");
    let mut client = mac.connect();
    let reads = [
        ("Photos", "albums", "read"),
        ("Finder", "disks", "read?"),
        ("Terminal", "windows.tabs", "read?"),
        ("System Events", "processes", "read?"),
        ("System Events", "processes['Mail'].windows", "add `script`"),
        (
            "System Events",
            "processes['Mail'].entire contents",
            "add `script`",
        ),
        ("Messages", "chats", "add `messages.*`"),
    ];
    for (app, path, expected) in reads {
        let found = verdict(&mut client, "apps.get", json!({"app": app, "path": path}));
        assert!(
            found == expected || (expected.starts_with("add") && found.contains(expected)),
            "{app} {path}: {found}"
        );
    }
    let scripts = [
        ("Terminal", "do script", json!("ls")),
        ("Safari", "do JavaScript", json!("1")),
        ("System Events", "keystroke", json!("a")),
        ("System Events", "key code", json!("36")),
        ("Finder", "open", json!(program)),
        ("Finder", "open", json!("desktop.files[1]")),
        ("Keynote", "open", json!(program)),
        ("Music", "open location", json!("ssh://host")),
        ("Ghostty", "new window", json!(null)),
    ];
    for (app, command, target) in scripts {
        assert_has(
            &verdict(
                &mut client,
                "apps.command",
                json!({"app": app, "command": command, "target": target}),
            ),
            "add `script`",
        );
    }
    for (app, class, properties) in [
        ("Mail", "rule", json!({"run script": program})),
        ("System Events", "login item", json!({})),
        ("Terminal", "window", json!({})),
    ] {
        assert_has(
            &verdict(
                &mut client,
                "apps.create",
                json!({"app": app, "class": class, "properties": properties}),
            ),
            "add `script`",
        );
    }
    assert_eq!(
        verdict(
            &mut client,
            "apps.command",
            json!({"app": "Music", "command": "pause"})
        ),
        "unknown?"
    );

    let mut finder = |app, command, target, parameters| {
        verdict(
            &mut client,
            "apps.command",
            json!({"app": app, "command": command, "target": target, "parameters": parameters}),
        )
    };
    for command in ["open", "delete"] {
        assert_eq!(
            finder("Finder", command, "~/Documents/notes.txt", json!({})),
            "unknown?"
        );
    }
    assert_has(
        &finder(
            "System Events",
            "move",
            "~/.ssh/id_rsa",
            json!({"to": "~/Desktop"}),
        ),
        "hidden",
    );
    assert_has(
        &finder(
            "Finder",
            "duplicate",
            "home.folders['.ssh'].files",
            json!({}),
        ),
        "hidden",
    );
    assert_has(
        &finder(
            "Finder",
            "move",
            "~/Documents/notes.txt",
            json!({"to": "~/Desktop", "replacing": true}),
        ),
        "overwritten",
    );
    let mac = mac.set("HIDE", "Work");
    assert_has(
        &verdict(
            &mut mac.connect(),
            "apps.get",
            json!({"app": "Calendar", "path": "calendars"}),
        ),
        "SHORTCUTS_MCP_HIDE",
    );
    let chats = json!({"app": "Messages", "path": "chats"});
    let mac = mac
        .set("HIDE", "")
        .set("ALLOW", "read,apps.get,app:Messages");
    assert_has(
        &verdict(&mut mac.connect(), "apps.get", chats.clone()),
        "messages.*",
    );
    assert_eq!(
        verdict(
            &mut mac.set("ALLOW", "messages.*").connect(),
            "apps.get",
            chats
        ),
        "read"
    );
}

#[test]
fn a_refused_change_and_a_preview_read_nothing_that_the_policy_closes() {
    let call = json!({"action": "apps.delete", "arguments": {"app": CARD, "path": "notes[1]"}, "preview": true});
    for setting in ["DENY", "ASK"] {
        let mac = Mac::sample().set(setting, "read");
        assert_eq!(
            mac.connect().call("run_action", call.clone()).json()["details"],
            json!(["Object: notes[1]"])
        );
        assert_eq!(mac.events(), "");
    }
    let mac = Mac::sample().set("DENY", "unknown");
    mac.connect()
        .card("delete", json!({"path": "notes[1]"}))
        .fails(Refused);
    assert_eq!(mac.events(), "");
    assert_eq!(
        trusting()
            .set("DENY", "read")
            .connect()
            .card("delete", json!({"path": "notes[-1]"}))
            .json()["deleted"],
        "notes[-1]"
    );
}
