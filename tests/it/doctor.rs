mod app_probes;

use serde_json::{Value, json};

use crate::support::{Mac, assert_has, assert_lacks};

const CARD: &str = "org.example.librarycard";

fn check(report: &Value, name: &str) -> Value {
    let found = report["checks"]
        .as_array()
        .expect("checks")
        .iter()
        .find(|check| check["check"] == name);
    found
        .unwrap_or_else(|| panic!("no {name} in {report}"))
        .clone()
}

#[test]
fn by_default_it_changes_nothing_and_raises_no_prompt() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["automation"] = json!("undecided"));
    let report = mac.connect().call("doctor", json!({})).json();
    assert_eq!(
        (
            &report["problems"],
            &check(&report, "permission: Shortcuts Events")["detail"]
        ),
        (&json!(0), &json!("not asked yet"))
    );
    assert_lacks(&report.to_string(), "FaceTime");
    assert_has(&check(&report, "macOS").to_string(), "15.5");
    assert!(
        mac.log("prompts").is_empty() && mac.log("opened").is_empty() && !mac.store("").exists()
    );
    assert_lacks(&mac.events(), "\nevent");
}

#[test]
fn each_problem_comes_with_its_fix() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["automation"] = json!("denied"));
    mac.write(".shortcuts-mcp/user-profile.json", "{");
    std::fs::remove_file(mac.root().join("usr/bin/sips")).expect("remove");
    let ran = mac.cli(&["doctor"]);
    assert_eq!(ran.code, Some(1));
    for part in [
        "not in /usr/bin: sips",
        "damage in user-profile.json",
        "switch on Shortcuts Events",
        "3 problems",
    ] {
        assert_has(&ran.stdout, part);
    }
    assert_has(
        &Mac::sample()
            .set("SYSROOT", "/nowhere")
            .cli(&["doctor"])
            .stdout,
        "this is not a Mac",
    );
}

#[test]
fn on_request_it_brings_up_prompts_and_the_full_disk_access_pane() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["automation"] = json!("undecided"));
    mac.edit_app(CARD, json!({"automation": "undecided"}));
    let report = mac
        .cli(&[
            "doctor",
            "--request",
            "Shortcuts,Library Card",
            "--full-disk-access",
            "--json",
        ])
        .json();
    assert_eq!(mac.log("prompts").len(), 2);
    assert_eq!(
        check(&report, "permission: Library Card")["detail"],
        "granted"
    );
    assert_eq!(mac.user("status", CARD)["running"], false);
    let opened = mac.log("opened");
    assert_has(&opened[0].to_string(), "Privacy_AllFiles");
    // On a Mac, the file to add is whichever program ran the tests.
    let revealed = opened[1]["revealed"].to_string();
    let (_, file) = revealed
        .trim_end_matches(['"', ']'])
        .rsplit_once('/')
        .expect("a path");
    let fix = check(&report, "permission: Full Disk Access")["fix"].to_string();
    assert_has(&fix, &format!("/{file}"));
}

#[test]
fn the_self_test_passes_by_either_runner_and_its_report_is_impersonal() {
    for runner in ["events", "cli"] {
        let mac = Mac::sample()
            .set("RUNNER", runner)
            .set("ASK", "shortcut:Payroll,to:mum@example.org")
            .set("FOLDERS", "~/.diary");
        let report = mac
            .cli(&[
                "doctor",
                "--self-test",
                "--shortcut",
                "Grocery List",
                "--echo-shortcut",
                "Echo",
            ])
            .ok();
        for part in [
            "compile bridge.js: compiles",
            "scripts: mistakes have their lines",
            "manifest templates: properties, numbers, dates",
            "it returned a list of text",
            "two files as input: it came back",
            "ask: 2 by name",
            "0 problems",
        ] {
            assert_has(&report, part);
        }
        for private in [
            "Grocery",
            "Milk",
            "Payroll",
            "mum",
            "diary",
            "Users/me",
            "Library Card",
        ] {
            assert_lacks(&report, private);
        }
        assert_eq!(mac.temporary_files(), 0);
    }
}

#[test]
fn the_self_test_notices_a_wrong_assumption_and_keeps_to_the_policy() {
    let mac = Mac::sample().set("DENY", "shortcut:Send*");
    std::fs::remove_file(mac.root().join("Volumes/Macintosh HD")).expect("remove");
    let ran = mac.cli(&[
        "doctor",
        "--shortcut",
        "Send Report",
        "--echo-shortcut",
        "Uppercase",
    ]);
    assert_eq!(ran.code, Some(1));
    for part in [
        "an alias does not lead back",
        "the policy or the user refused it",
        "other text came back",
    ] {
        assert_has(&ran.stdout, part);
    }
    assert_lacks(&json!(mac.log("runs")).to_string(), "Send Report");
}

#[test]
fn it_names_the_clients_that_have_the_server_and_puts_closed_apps_on_one_line() {
    let mac = Mac::sample();
    let doctor = || mac.cli(&["doctor", "--json"]).json();
    assert_eq!(check(&doctor(), "clients")["status"], "note");
    for client in ["codex", "cursor"] {
        mac.cli(&["install", client]).ok();
    }
    let report = doctor();
    assert_eq!(check(&report, "clients")["detail"], "Cursor, Codex");
    let closed = check(&report, "permission: closed apps").to_string();
    assert_has(&closed, "Mail, Messages");
    assert_has(&closed, "in the same way, with `request`");
    assert_lacks(&closed, "shortcuts-mcp doctor");
}

#[test]
fn a_permission_query_that_hangs_gives_unknown() {
    let mac = Mac::sample().set("APP_TIMEOUT", "2");
    mac.edit(|mac| mac["permission_query_hangs"] = json!(true));
    let report = mac.cli(&["doctor", "--json"]).json();
    for app in ["Shortcuts Events", "Mail"] {
        let found = check(&report, &format!("permission: {app}"));
        assert_eq!(found["detail"], "unknown; macOS did not answer");
    }
}

#[test]
fn it_reports_each_clients_rules_apart_from_its_own() {
    let mac = Mac::sample();
    mac.cli(&[
        "install",
        "cursor",
        "--allow",
        "messages.*,to:ann@example.com",
    ])
    .ok();
    let entry = json!({"command": "shortcuts-mcp", "args": ["--deny", "send", "--hide=Work,Home"],
        "env": {"SHORTCUTS_MCP_DENY": "delete"}});
    mac.write(
        ".lmstudio/mcp.json",
        json!({"mcpServers": {"mine": entry}}).to_string(),
    );
    let report = mac.cli(&["doctor", "--json", "--ask", "write"]).json();
    for (name, rules) in [
        ("policy in Cursor", "allow: messages.*, 1 by name"),
        ("policy in LM Studio", "deny: send; hide: 2"),
        ("policy", "in this process, ask: write"),
    ] {
        assert_eq!(check(&report, name)["detail"], rules);
    }
}
