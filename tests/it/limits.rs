//! Input far past the limits of docs/limits.md, given to a server that has little memory and time.

use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

const CAP_MB: usize = 256;
const APP: &str = "Applications/Library Card.app/Contents";

/// Only Linux enforces the cap on memory.
fn capped(mac: &Mac) -> Client {
    let server = mac.command();
    let variables = server.get_envs();
    let caps = format!("ulimit -t 20; ulimit -d {}", CAP_MB << 10);
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", &format!("{caps}; exec \"$0\"")])
        .arg(server.get_program())
        .env_clear()
        .envs(variables.filter_map(|(name, value)| Some((name, value?))))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    Client::with_handshake(shell)
}

/// It takes no room on the disk.
fn write_zeros(mac: &Mac, path: &str) {
    let file = File::create(mac.write(path, "")).expect("a file");
    file.set_len(3 << 30).expect("a length");
}

/// A binary plist in which each of 40 arrays holds the next one twice.
fn doubling_plist() -> Vec<u8> {
    let arrays = (2..42).map(|next| vec![0xa2, next, next]);
    let objects = [vec![0xd1, 42, 1]].into_iter().chain(arrays);
    let (mut bytes, mut offsets) = (b"bplist00".to_vec(), Vec::new());
    for object in objects.chain([vec![0x09], b"\x51a".to_vec()]) {
        offsets.push(bytes.len() as u8);
        bytes.extend(object);
    }
    let trailer = [0x0101, offsets.len(), 0, bytes.len()].map(|field| (field as u64).to_be_bytes());
    [bytes, offsets, trailer.concat()].concat()
}

#[test]
fn a_line_longer_than_the_memory_is_refused() {
    let mac = Mac::sample();
    let mut client = capped(&mac);
    let start = r#"{"jsonrpc":"2.0","id":900,"method":"ping","params":{"a":""#;
    client.write_line(&[start, &"a".repeat(CAP_MB << 20), "\"}}"].concat());
    assert_has(&client.response(900)["error"].to_string(), "40 MB");
    assert_eq!(client.result("ping", json!({})), json!({}));
}

#[test]
fn a_batch_of_requests_runs_none_of_them() {
    let mac = Mac::sample();
    let mut client = capped(&mac);
    let run = json!({"name": "run_shortcut", "arguments": {"name": "Echo"}});
    let call = json!({"jsonrpc": "2.0", "id": 900, "method": "tools/call", "params": run});
    client.write_line(&json!(vec![call; 5_000]).to_string());
    client.run("Get Weather").ok();
    assert_eq!(mac.log("runs").len(), 1);
    assert_eq!(client.unread.len(), 1);
    assert_has(&client.unread[0]["error"].to_string(), "Invalid request");
}

#[test]
fn a_property_list_that_multiplies_or_nests_costs_only_itself() {
    let deep = format!("<plist>{}", "<dict><key>a</key>".repeat(50_000));
    for plist in [doubling_plist(), deep.into_bytes()] {
        let mac = Mac::sample();
        fs::write(mac.root().join(APP).join("Info.plist"), &plist).expect("a file");
        mac.write("Library/Safari/Bookmarks.plist", &plist);
        let mut client = capped(&mac);
        let apps = client.action("apps.list", json!({})).ok();
        assert_has(&apps, "Calendar");
        assert_lacks(&apps, "Library Card");
        let saved = client
            .action("safari.reading_list", json!({}))
            .fails(Failed);
        assert_has(&saved, "bookmarks file");
    }
}

#[test]
fn a_list_of_intents_that_nests_without_end_is_named() {
    let mac = Mac::sample();
    let folder = mac.root().join(APP).join("Resources/Metadata.appintents");
    fs::create_dir_all(&folder).expect("a folder");
    fs::write(folder.join("extract.actionsdata"), "[".repeat(100_000)).expect("a file");
    let found = capped(&mac).action("intents.search", json!({"query": "book"}));
    assert_has(&found.ok(), "Library Card's intents cannot be read");
}

#[test]
fn a_file_larger_than_the_memory_is_not_read() {
    let mac = Mac::sample();
    write_zeros(&mac, "Documents/huge.txt");
    write_zeros(&mac, ".shortcuts-mcp/workflows/huge.json");
    let mut client = capped(&mac);
    let text = client.action("finder.read", json!({"path": "~/Documents/huge.txt"}));
    assert_has(&text.fails(Failed), "over 64 MB");
    let saved = client.action("workflows.search", json!({})).ok();
    assert_has(&saved, "256 MB");
}

#[test]
fn store_files_that_nest_without_end_count_as_damaged() {
    let mac = Mac::sample();
    let files = [
        "history.jsonl",
        "user-profile.json",
        "executions/2026-01-05.json",
    ];
    for name in files {
        mac.write(
            &format!(".shortcuts-mcp/{name}"),
            "{\"a\":".repeat(100_000) + "\n",
        );
    }
    let mut client = capped(&mac);
    let read = client
        .usage(json!({"action": "read", "resources": ["profile", "history"]}))
        .ok();
    for name in files {
        assert_has(&read, name);
    }
    client.run("Get Weather").ok();
}

#[test]
fn a_shortcut_that_prints_without_end_is_stopped() {
    let endless = json!({"repeat": {"text": "abcdefghij", "times": 14_000_000}});
    let mac = Mac::with_shortcuts(json!([{"name": "Flood", "does": {"returns": [endless]}}]));
    assert_has(&mac.connect().run("Flood").fails(OutcomeUnknown), "128 MB");
}
