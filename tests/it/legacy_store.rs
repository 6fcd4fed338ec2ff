//! Stores that the TypeScript server wrote.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::support::{Mac, assert_has, assert_lacks, outside_data};

const ID: &str = "11111111-2222-4333-8444-555555555555";

fn upgraded(cache: &str) -> Mac {
    let mac =
        Mac::described(json!({"dialog": "Allow", "shortcuts": [{"name": "New Name", "id": ID}]}));
    let run = |name: &str| json!({"duration": 40, "input": "kept", "output": "x", "shortcut": name, "success": true, "timestamp": "2025-08-07T06:00:00.000Z"});
    let day = json!([run("Old (name)"), run("Gone")]).to_string();
    mac.write(".shortcuts-mcp/executions/2025-08-07.json", &day);
    mac.write(".shortcuts-mcp/executions/recents.json", &day);
    mac.write(
        ".shortcuts-mcp/statistics.json",
        r#"{"per-shortcut":{"Gone":{"count":99}}}"#,
    );
    mac.write(
        ".shortcuts-mcp/user-profile.json",
        r#"{"annotations":{"Old (name)":{"purposes":["water the plants"]}}}"#,
    );
    mac.write(".shortcuts-mcp/shortcuts-cache.txt", cache);
    mac
}

#[test]
fn either_form_of_its_cache_lets_purposes_and_runs_follow_a_rename() {
    let as_json =
        json!({"shortcuts": {"Old (name)": {"id": ID}}, "timestamp": "2026-01-01T00:00:00.000Z"})
            .to_string();
    for cache in [
        as_json,
        format!("Last Updated: <<<2025-08-07T06:00:00.000Z>>>\n\nOld (name) ({ID})\n"),
    ] {
        let mac = upgraded(&cache);
        let mut client = mac.connect();
        client
            .call(
                "run_shortcut",
                json!({"name": "New Name", "purpose": "mist the ferns"}),
            )
            .ok();
        assert_eq!(
            client.resource("shortcuts://available"),
            json!({"New Name": {"id": ID, "purposes": ["water the plants", "mist the ferns"]}})
        );
        let statistics = client.resource("statistics://generated");
        assert_eq!(
            (
                &statistics["executions"]["total"],
                &statistics["per-shortcut"]["New Name"]["count"]
            ),
            (&json!(3), &json!(2))
        );
    }
}

#[test]
fn forgetting_reaches_its_files_and_keeps_the_other_runs_whole() {
    let mac = upgraded("");
    assert_eq!(
        mac.connect()
            .usage(json!({"action": "forget", "shortcut": "gone"}))
            .json()["forgotten"],
        1
    );
    for file in ["executions/2025-08-07.json", "executions/recents.json"] {
        let left = fs::read_to_string(mac.store(file)).expect("file");
        assert_lacks(&left, "Gone");
        assert_has(&left, "\"input\":\"kept\"");
    }
    assert!(!mac.store("statistics.json").exists());
}

#[test]
#[ignore = "needs ../shared"]
fn a_store_from_two_real_releases_opens_whole() {
    let store = outside_data("legacy-store");
    let mac = Mac::sample();
    assert!(
        Command::new("cp")
            .arg("-R")
            .arg(&store)
            .arg(mac.home(".shortcuts-mcp"))
            .status()
            .expect("cp")
            .success()
    );
    assert!(
        Command::new("chmod")
            .args(["-R", "u+w"])
            .arg(mac.store(""))
            .status()
            .expect("chmod")
            .success()
    );
    let mut client = mac.connect();
    let statistics = client.resource("statistics://generated");
    assert_eq!(
        statistics["executions"],
        json!({"total": 70, "successes": 60, "failures": 10, "unknown": 0})
    );
    for (name, runs, failures) in [
        ("Get Weather", 21, 3),
        ("Say \"Hello\"", 6, 0),
        ("Café Résumé", 3, 1),
        ("Old Backup", 2, 0),
        ("Get Wether", 1, 1),
    ] {
        let record = &statistics["per-shortcut"][name];
        assert_eq!(
            (&record["count"], &record["failures"]),
            (&json!(runs), &json!(failures)),
            "{name}"
        );
    }
    assert_lacks(&client.usage(json!({"limit": 100})).0.to_string(), "Lisbon");

    client
        .call("run_shortcut", json!({"name": "Echo", "purpose": "test"}))
        .ok();
    let mut expected: serde_json::Value =
        serde_json::from_slice(&fs::read(store.join("user-profile.json")).expect("profile"))
            .expect("JSON");
    expected["annotations"]["Echo"] = json!({"purposes": ["test"]});
    expected["preferences"]["favorite-shortcuts"] =
        json!(["Morning Routine", "Get Weather", "🎵 Play Focus Mix"]);
    assert_eq!(client.resource("context://user/profile"), expected);
}

#[test]
fn half_an_emoji_in_its_files_loses_nothing_else() {
    let mac = upgraded("");
    let profile = r#"{"annotations":{"New Name":{"purposes":["water \ud83d","feed the cat"]}}}"#;
    mac.write(".shortcuts-mcp/user-profile.json", profile);
    let found = mac.cli(&["call", "shortcuts.list", r#"{"query": ["cat", "\udc00"]}"#]);
    assert_has(&found.ok(), "feed the cat");
}
