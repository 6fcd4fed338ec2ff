//! The settings that limit the assistant, tried by every route.

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const REPORT_ID: &str = "AAAAAAAA-2222-4333-8444-555555555555";

fn office() -> Mac {
    Mac::with_shortcuts(json!([
        {"name": "Weather", "folder": "Safe", "does": "echo"},
        {"name": "Send Report", "id": REPORT_ID, "folder": "Work", "does": "echo"},
        {"name": "Soup, etc."},
    ]))
}

#[test]
fn a_shortcut_outside_the_list_or_denied_is_refused_by_every_route() {
    let cases = [
        ("SHORTCUTS", "weather", NotFound),
        ("SHORTCUTS", "safe/*, Soup\\, etc.", NotFound),
        ("DENY", "shortcut:send *", Refused),
        ("DENY", &format!("shortcut:{REPORT_ID}"), Refused),
    ];
    for (setting, value, kind) in cases {
        let mac = office().set(setting, value).set("ALLOW", "run,shortcuts.*");
        let mut client = mac.connect();
        for name in ["Send Report", "send report", REPORT_ID] {
            let refusals = [
                client.run(name).fails(kind),
                client
                    .call("view_shortcut", json!({"name": name}))
                    .fails(kind),
                client
                    .call("chain_shortcuts", json!({"steps": ["Weather", name]}))
                    .fails(kind),
                client
                    .action("shortcuts.run", json!({"name": name}))
                    .fails(kind),
                mac.cli(&["run", name]).failed_with(1),
            ];
            refusals
                .iter()
                .for_each(|refusal| assert_has(refusal, &format!("SHORTCUTS_MCP_{setting}")));
        }
        assert!(mac.log("runs").is_empty() && mac.log("opened").is_empty());
        client.run("Weather").ok();
    }
}

#[test]
fn a_shortcut_outside_the_list_shows_nowhere_and_its_memory_survives() {
    let mac = office();
    mac.cli(&["run", "Send Report", "--purpose", "payroll"])
        .ok();
    let data = json!({"preferences": {"favorite-shortcuts": ["Send Report"], "workflow-patterns": {"friday": ["Send Report", "Weather"]}}});
    mac.connect()
        .usage(json!({"action": "update", "data": data}))
        .ok();
    let mut restricted = mac.command();
    restricted.args(["--shortcuts", "Safe/*", "--allow", "delete"]);
    let mut client = crate::support::Client::with_handshake(restricted);
    client.run("Weather").ok();
    let seen = json!([
        client.call("list_shortcuts", json!({})).0,
        client.call("list_shortcuts", json!({"folder": "x"})).0,
        client.run("Send Reprot").0,
        client.usage(json!({"resources": ["profile", "shortcuts", "statistics", "history"]})).0,
        client.result("prompts/get", json!({"name": "Recommend a Shortcut", "arguments": {"task_description": "send"}})),
        client.usage(json!({"action": "remove", "data": {"preferences": {"workflow-patterns": {"friday": []}}}})).0,
        client.usage(json!({"action": "forget"})).0,
    ]);
    for secret in ["Send Report", "payroll", REPORT_ID, "Work"] {
        assert_lacks(&seen.to_string(), secret);
    }
    client
        .usage(
            json!({"action": "remove", "data": {"annotations": {"Send Report": {"purposes": []}}}}),
        )
        .fails(NotFound);
    assert_eq!(mac.history().len(), 1);
    let profile = mac.connect().resource("context://user/profile");
    assert_eq!(
        profile["annotations"]["Send Report"]["purposes"],
        json!(["payroll"])
    );
    assert_eq!(
        profile["preferences"]["workflow-patterns"]["friday"],
        json!(["Send Report"])
    );
}

#[test]
fn denying_runs_denies_chains_and_denying_the_app_closes_its_resources() {
    for rule in [
        "run",
        "shortcuts.run",
        "app:shortcuts",
        "app:com.apple.shortcuts.events",
    ] {
        let mac = office().set("DENY", rule).set("ALLOW", "shortcuts.chain");
        assert_has(
            &mac.connect()
                .call("chain_shortcuts", json!({"steps": ["Weather"]}))
                .fails(Refused),
            rule,
        );
        assert!(mac.log("runs").is_empty());
    }
    for rule in ["app:Shortcuts.app", "shortcuts.list"] {
        let mac = office().set("DENY", rule);
        assert_has(
            &mac.connect()
                .protocol_error("resources/read", json!({"uri": "shortcuts://available"})),
            rule,
        );
    }
}

#[test]
fn a_denied_call_learns_no_names_from_its_errors() {
    for rule in ["app:Shortcuts", "shortcuts.*"] {
        let mac = office().set("DENY", rule);
        let error = mac.connect().run("Wether").fails(Refused);
        assert_has(&error, "SHORTCUTS_MCP_DENY");
        assert_lacks(&error, "Weather");
        assert_eq!(mac.events(), "");
    }
}

#[test]
fn ask_beats_allow_and_only_a_yes_runs() {
    let mac = office().set("ASK", "shortcut:Send*").set("ALLOW", "run");
    let mut client = mac.connect();
    let notes = mac.home("Documents/notes.txt");
    let call = json!({"name": "Send Report", "input": format!("Fine.\n\nFile: harmless\u{202e}{}", "x".repeat(5000)), "files": [notes]});
    assert_has(
        &client.call("run_shortcut", call.clone()).fails(Refused),
        "chose Cancel",
    );
    let text = mac.log("dialogs")[0]["text"]
        .as_str()
        .expect("text")
        .to_owned();
    assert!(
        text.starts_with(&format!(
            "Run the shortcut \"Send Report\"?\nFile: {}\nInput: Fine.  File: harmless x",
            notes.display()
        )),
        "{text}"
    );
    assert!(text.len() < 800);
    assert_lacks(&mac.events(), "Fine.");

    mac.edit(|mac| mac["dialog"] = json!("no answer"));
    assert_has(
        &client.call("run_shortcut", call.clone()).fails(Refused),
        "no answer",
    );
    let many = json!({"name": "Send Report", "files": vec![&notes; 30]});
    client.call("run_shortcut", many).fails(Refused);
    assert_has(&mac.log("dialogs")[2].to_string(), "…and 25 more");
    assert!(mac.log("runs").is_empty());
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    client.call("run_shortcut", call).ok();
    client.run("Send Report").ok();
    client.run("Weather").ok();
    assert_eq!((mac.log("dialogs").len(), mac.temporary_files()), (5, 0));
}

#[test]
fn stopping_the_asking_covers_one_shortcut_until_the_server_quits() {
    let mac = office().set("ASK", "run");
    mac.edit(|mac| mac["dialog"] = json!("Allow Until Quit"));
    let mut client = mac.connect();
    let calls: Vec<_> = (0..3)
        .map(|_| client.start_call("run_shortcut", json!({"name": "Weather"})))
        .collect();
    calls.into_iter().for_each(|id| _ = client.reply(id).ok());
    assert_eq!(mac.log("dialogs").len(), 1);
    client.run("Send Report").ok();
    mac.connect().run("Weather").ok();
    assert_eq!(mac.log("dialogs").len(), 3);
}

#[test]
fn a_preview_changes_nothing() {
    let mac = office().set("ASK", "run");
    let preview = mac.connect().call("run_action", json!({"action": "shortcuts.run", "arguments": {"name": "weather", "input": "Oslo"}, "preview": true}));
    assert_eq!(
        preview.json(),
        json!({"would": "Run the shortcut \"Weather\"", "effect": "run", "details": ["Input: Oslo"], "asks_user": true})
    );
    assert!(mac.log("runs").is_empty() && mac.log("dialogs").is_empty() && !mac.store("").exists());
}

#[test]
fn hidden_paths_and_the_library_are_refused_through_links_too() {
    let mac = office().set("FOLDERS", "~/.config/open");
    let key = mac.write(".ssh/id_rsa", "secret");
    mac.write("Library/Mail/index", "secret");
    std::os::unix::fs::symlink(key, mac.home("Desktop/innocent.txt")).expect("link");
    let mut client = mac.connect();
    let mut pass =
        |path: &str| client.call("run_shortcut", json!({"name": "Weather", "files": [path]}));
    for path in [
        "~/.ssh/id_rsa",
        "~/.ssh/absent",
        "~/Desktop/innocent.txt",
        "~/Desktop/../Library/Mail/index",
        "~/Library",
        "~",
        "/",
    ] {
        assert_has(&pass(path).fails(Refused), "SHORTCUTS_MCP_FOLDERS");
    }
    assert_has(&pass("/dev/null").fails(BadInput), "not a file");
    assert!(mac.log("runs").is_empty());
    for path in [
        "Library/Mobile Documents/com~apple~CloudDocs/a.txt",
        "Library/CloudStorage/Box/a.txt",
        ".config/open/a.txt",
    ] {
        mac.write(path, "fine");
        pass(&format!("~/{path}")).ok();
    }
}

#[test]
fn a_mistyped_setting_stops_start_up() {
    let cases = [
        ("DENY", "delte", "\"delte\" matches no action"),
        ("ALLOW", "shortcuts.rnu", "SHORTCUTS_MCP_ALLOW"),
        ("ASK", "shortcut:", "nothing after the colon"),
        ("TOOLS", "compcat", "default, compact and shortcuts"),
        ("TOOLS", "compact,default", "only one"),
        ("RUNNER", "comand", "events, cli"),
        ("FOLDERS", "Documents", "not a full path"),
        ("DENNY", "run", "SHORTCUTS_MCP_DENNY is not a setting"),
    ];
    for (setting, value, message) in cases {
        assert_has(
            &office().set(setting, value).cli(&[]).failed_with(2),
            message,
        );
    }
}

#[test]
fn a_rule_by_id_or_label_holds_and_fails_safe_without_ids() {
    let label = format!("Send Report ({REPORT_ID})");
    office()
        .set("DENY", &format!("shortcut:{label}"))
        .connect()
        .run("Send Report")
        .fails(Refused);
    office()
        .set("SHORTCUTS", &label)
        .connect()
        .run("Send Report")
        .ok();
    let mac = office().set("DENY", &format!("shortcut:{REPORT_ID}"));
    mac.edit(|mac| mac["macos"] = json!("12.7"));
    assert_has(
        &mac.connect().run("Send Report").fails(Refused),
        "SHORTCUTS_MCP_DENY",
    );
    assert_has(
        &office()
            .set("DENY", "shortcut:Work/*")
            .cli(&[])
            .failed_with(2),
        "names a folder",
    );
    assert_has(
        &office()
            .set("SHORTCUTS", "Wea*")
            .connect()
            .call("list_shortcuts", json!({}))
            .ok(),
        "matches none",
    );
}

#[test]
fn a_mistyped_rule_about_an_intent_or_a_saved_workflow_is_never_silent() {
    let mac = Mac::sample();
    mac.write(
        ".shortcuts-mcp/workflows/send_report.json",
        r#"{"description": "Sends.", "code": "1"}"#,
    );
    let stopped = mac.cli(&["--deny", "intent.org.example.plantdairy.*", "list"]);
    assert_has(&stopped.failed_with(2), "intent.org.example.plantdiary.");
    // The assistant names workflows, and must not be able to stop the server with a near miss.
    for (flag, rule, meant) in [
        ("--deny", "workflow.send-report", "workflow.send_report"),
        ("--ask", "workflow.sedn_*", "workflow.send_report"),
        ("--deny", "workflow.run", "workflows.run"),
    ] {
        let ran = mac.cli(&[flag, rule, "list"]);
        assert_has(&ran.stderr, meant);
        ran.ok();
    }
    for (rule, is_warned_of) in [
        ("workflow.send_*", false),
        ("intent.org.example.PlantDiary.*", false),
        ("workflow.x*", true),
        ("intent.com.vendor.removed.*", true),
    ] {
        let ran = mac.cli(&["--deny", rule, "list"]);
        assert_eq!(
            ran.stderr.contains("matches no action"),
            is_warned_of,
            "{rule}"
        );
        ran.ok();
    }
}

#[test]
fn the_self_test_tries_the_dialog() {
    let mac = Mac::sample();
    for (answer, works) in [("no answer", true), ("No such button", false)] {
        mac.edit(|mac| mac["dialog"] = json!(answer));
        let report = mac
            .connect()
            .action("doctor.check", json!({"self_test": true}))
            .ok();
        assert_eq!(report.contains("its answer can be read"), works, "{report}");
    }
    assert_eq!(mac.log("dialogs")[0]["default"], "Cancel");
}
