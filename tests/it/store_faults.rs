//! The store under two servers, kills, damage and a full disk.

use std::fs;

use rustix::process::Signal;
use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has};

fn numbered_shortcuts(count: usize) -> Mac {
    Mac::with_shortcuts(
        (0..count)
            .map(|number| json!({"name": format!("S{number}")}))
            .collect(),
    )
}

fn start_runs(client: &mut Client, numbers: std::ops::Range<usize>) -> Vec<u64> {
    numbers
        .map(|number| {
            client.start_call(
                "run_shortcut",
                json!({"name": format!("S{number}"), "purpose": "test"}),
            )
        })
        .collect()
}

#[test]
fn two_servers_with_200_runs_at_once_lose_nothing() {
    let mac = numbered_shortcuts(200);
    let (mut first, mut second) = (mac.connect(), mac.connect());
    let calls = [
        start_runs(&mut first, 0..100),
        start_runs(&mut second, 100..200),
    ];
    for (client, calls) in [&mut first, &mut second].into_iter().zip(calls) {
        calls.into_iter().for_each(|id| _ = client.reply(id).ok());
    }
    assert_eq!(mac.history().len(), 200);
    assert_eq!(
        first.resource("context://user/profile")["annotations"]
            .as_object()
            .expect("purposes")
            .len(),
        200
    );
}

#[test]
fn after_kill_9_every_answered_run_is_there_and_the_profile_is_whole() {
    let mac = numbered_shortcuts(200);
    for round in 0..5 {
        let mut client = mac.connect();
        let calls = start_runs(&mut client, round * 40..(round + 1) * 40);
        let awaited = client.response(calls[3 + round * 5]);
        client.signal(Signal::KILL);
        client.exit_status();

        let profile = mac.connect().resource("context://user/profile");
        assert!(profile["warnings"].is_null());
        let history = mac.history();
        for answer in client.unread.iter().chain([&awaited]) {
            let name = format!(
                "S{}",
                round * 40
                    + calls
                        .iter()
                        .position(|id| answer["id"] == *id)
                        .expect("a call")
            );
            assert!(history.iter().any(|run| run["shortcut"] == name), "{name}");
            assert_eq!(profile["annotations"][&name]["purposes"], json!(["test"]));
        }
    }
}

#[test]
fn damaged_files_are_kept_and_reported_and_stop_no_run() {
    let mac = Mac::sample();
    let good =
        r#"{"timestamp":"2026-01-01T00:00:00Z","shortcut":"Echo","duration":1,"success":true}"#;
    mac.write(
        ".shortcuts-mcp/user-profile.json",
        "{\"annotations\": {\"precious",
    );
    mac.write(
        ".shortcuts-mcp/history.jsonl",
        format!("{good}\n{{\"timestamp\":\"20"),
    );
    mac.write(".shortcuts-mcp/executions/2026-01-02.json", "[{\"dur");
    mac.write(
        ".shortcuts-mcp/executions/2026-01-03.json",
        format!("[{good}, 7]"),
    );
    let mut client = mac.connect();
    assert_has(
        &client.call("list_shortcuts", json!({})).ok(),
        "user-profile.json is damaged",
    );
    for uri in ["context://user/profile", "statistics://generated"] {
        assert_has(&client.resource(uri)["warnings"].to_string(), "damaged");
    }
    assert_has(
        &client
            .call(
                "run_shortcut",
                json!({"name": "Echo", "input": "x", "purpose": "go on"}),
            )
            .ok(),
        "user-profile.damaged-",
    );
    let kept = fs::read_dir(mac.store(""))
        .expect("store")
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().contains("damaged"));
    assert_has(
        &fs::read_to_string(kept.expect("kept").path()).expect("read"),
        "precious",
    );

    let report = client.usage(json!({"resources": "history"}));
    assert_eq!(report.json()["history"]["total"], 3);
    for file in [
        "history.jsonl has 1 damaged record",
        "2026-01-02.json",
        "2026-01-03.json has 1",
    ] {
        assert_has(&report.ok(), file);
    }
}

#[test]
fn a_profile_saved_by_an_editor_reads_the_same() {
    let mac = Mac::sample();
    let real = mac.write("dotfiles/profile.json", "\u{feff}{\r\n \"context\": null,\r\n \"preferences\": {\"favorite-shortcuts\": \"echo\"}\r\n}\r\n");
    fs::create_dir(mac.store(""))
        .and_then(|()| std::os::unix::fs::symlink(&real, mac.store("user-profile.json")))
        .expect("link");
    let mut client = mac.connect();
    assert_eq!(
        client.resource("context://user/profile"),
        json!({"preferences": {"favorite-shortcuts": ["Echo"]}})
    );
    client
        .call("run_shortcut", json!({"name": "Echo", "purpose": "linked"}))
        .ok();
    drop(client);
    assert_has(&fs::read_to_string(real).expect("read"), "linked");
    assert!(!mac.store("new-purposes.jsonl").exists());
}

#[test]
fn a_store_that_cannot_be_written_stops_no_run() {
    let mac = Mac::sample();
    mac.write(".shortcuts-mcp", "a file where the folder should be");
    let mut client = mac.connect();
    let reply = client.call(
        "run_shortcut",
        json!({"name": "Echo", "input": "still here", "purpose": "x"}),
    );
    assert_eq!(reply.texts()[0], "still here");
    assert_has(&reply.ok(), "not in the history");
    assert_has(&reply.ok(), "purpose was not saved");
    assert_eq!(
        client
            .call("list_shortcuts", json!({"query": "echo"}))
            .json()["total"],
        1
    );
    client.usage(json!({})).fails(Failed);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_stops_no_run_and_spares_the_profile() {
    let mac = Mac::sample();
    let profile = mac.write(".shortcuts-mcp/user-profile.json", "{\"kept\":true}");
    for name in ["history.jsonl", "user-profile.json.new"] {
        std::os::unix::fs::symlink("/dev/full", mac.store(name)).expect("link");
    }
    let reply = mac.connect().call(
        "run_shortcut",
        json!({"name": "Echo", "input": "still here", "purpose": "x"}),
    );
    assert_eq!(reply.texts()[0], "still here");
    assert_has(&reply.ok(), "No space left");
    assert_eq!(
        mac.connect().resource("shortcuts://available")["Echo"]["purposes"],
        json!(["x"])
    );
    assert_eq!(
        fs::read_to_string(profile).expect("profile"),
        "{\"kept\":true}"
    );
}

#[test]
fn an_endless_line_or_a_huge_file_is_reported_and_not_read_whole() {
    let mac = Mac::sample();
    let grow = |name: &str, bytes| {
        let path = mac.write(&format!(".shortcuts-mcp/{name}"), "");
        let file = std::fs::File::options().write(true).open(path);
        file.and_then(|file| file.set_len(bytes)).expect("a file");
    };
    grow("history.jsonl", 1 << 20);
    grow("user-profile.json", 3 << 30);
    let mut client = mac.connect();
    client.run("Echo").ok();
    let history = client.call("shortcuts_usage", json!({"resources": ["history"]}));
    assert_has(&history.ok(), "1 damaged record");
    assert_has(&history.ok(), "\"total\":1");
    let profile = client.call("shortcuts_usage", json!({"resources": ["profile"]}));
    assert_has(&profile.fails(Failed), "over 256 MB");
}
