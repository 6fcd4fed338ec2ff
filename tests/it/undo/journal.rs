//! What the journal stores and shows, and that it survives two servers, kills, damage and a full
//! disk. Saved workflows are the items, as they need no app.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use rustix::process::Signal;
use serde_json::{Value, json};

use super::{changes, save, saved};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually};

fn files(mac: &Mac) -> Vec<PathBuf> {
    let folders = ["journal", "journal/loose"].map(|it| fs::read_dir(mac.store(it)));
    let paths = (folders.into_iter().flatten().flatten()).map(|it| it.expect("a file").path());
    paths.filter(|path| path.is_file()).collect()
}

fn stored(mac: &Mac) -> String {
    let read = |path: &PathBuf| fs::read_to_string(path).expect("text");
    files(mac).iter().map(read).collect()
}

fn summaries(mac: &Mac, arguments: Value) -> Vec<String> {
    let summary = |change: &Value| change["summary"].as_str().expect("text").to_owned();
    changes(mac, arguments).iter().map(summary).collect()
}

#[test]
fn sends_deletes_scripts_and_runs_are_listed_without_their_text() {
    let mac = Mac::sample().set("ALLOW", "script");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let mut client = mac.connect();
    let calls = [
        ("shortcuts.run", json!({"name": "Echo", "input": "zqx"})),
        (
            "shortcuts.chain",
            json!({"steps": ["Echo", "Uppercase"], "input": "zqx"}),
        ),
        (
            "mail.send",
            json!({"to": ["ines@example.com"], "subject": "zqx", "text": "zqx"}),
        ),
        (
            "messages.send",
            json!({"to": "+12025550143", "text": "zqx"}),
        ),
        ("script.run", json!({"language": "jxa", "code": "'zqx'"})),
        ("terminal.run", json!({"command": "echo zqx"})),
        ("reminders.delete", json!({"ids": ["Send the invoice"]})),
    ];
    for (action, arguments) in &calls {
        client.action(action, arguments.clone()).ok();
    }
    client.action("system.notify", json!({"text": "zqx"})).ok();
    let listed = changes(&mac, json!({}));
    let actions = Vec::from_iter(listed.iter().rev().map(|it| it["action"].clone()));
    assert_eq!(actions, calls.map(|(action, _)| json!(action)));
    assert!(listed.iter().all(|change| change["can_undo"] == false));
    assert_has(&json!(listed).to_string(), "To: ines@example.com");
    assert_lacks(&stored(&mac), "zqx");
    for path in files(&mac) {
        let mode = fs::metadata(&path).expect("a file").permissions().mode();
        assert_eq!(mode & 0o077, 0, "{path:?}");
    }
}

#[test]
fn a_search_matches_as_in_every_app_and_pages_without_gaps() {
    let mac = Mac::sample().set("ALLOW", "write");
    let mut client = mac.connect();
    let names = [
        "Sam’s stand-up",
        "Crème brûlée",
        "Straße 12",
        "ann@example.com",
    ];
    for name in names {
        client
            .action("reminders.create", json!({"title": name}))
            .ok();
    }
    for (query, count) in [
        ("sam's STANDUP", 1),
        ("creme", 1),
        ("strasse", 1),
        ("cr*me", 1),
        ("\"creme brulee\"", 1),
        ("\"brulee creme\"", 0),
        ("nn@example.com", 0),
        (r#"["creme", "standup"]"#, 2),
        ("reminders", 4),
        ("*", 4),
    ] {
        assert_eq!(
            changes(&mac, json!({"query": query})).len(),
            count,
            "{query}"
        );
    }
    let all = changes(&mac, json!({}));
    let first = client.action("changes.search", json!({"limit": 3})).json();
    save(&mut client, "between", "1");
    let rest = changes(&mac, json!({"cursor": first["next_cursor"]}));
    assert_eq!(
        (&first["changes"], &rest[..]),
        (&json!(all[..3]), &all[3..])
    );
    assert_eq!(changes(&mac, json!({"since": "today"})).len(), 5);
    assert_eq!(changes(&mac, json!({"until": "1 hour ago"})).len(), 0);
}

#[test]
fn hidden_things_and_denied_apps_are_neither_listed_nor_undone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let create = |list| json!({"title": format!("In {list}"), "list": list});
    let secret = client
        .action("reminders.create", create("Projects"))
        .change();
    client.action("reminders.create", create("Groceries")).ok();
    client.run("Echo").ok();
    for (setting, value, count) in [
        ("--hide", "Projects", 2),
        ("--deny", "app:Reminders", 1),
        ("--deny", "reminders.*", 1),
    ] {
        let listed = mac.cli(&["changes", "--json", setting, value]).json();
        assert_eq!(
            listed["changes"].as_array().map(Vec::len),
            Some(count),
            "{value}"
        );
        assert_lacks(&listed.to_string(), "Projects");
        let refusal = mac.cli(&["undo", &secret, setting, value]).failed_with(1);
        assert_has(&refusal, "There is no change");
    }
    assert_lacks(&mac.cli(&["changes", "--shortcuts", "Shrink"]).ok(), "Echo");
    assert_has(&mac.cli(&["changes"]).ok(), "Echo");
}

#[test]
fn forgetting_asks_and_then_leaves_nothing_in_the_files() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    save(&mut client, "old", "'first'");
    save(&mut client, "old", "'second'");
    client.action("changes.forget", json!({})).fails(Refused);
    assert_has(&stored(&mac), "first");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));

    // A time that is given counts whole seconds, so the next entry must be in a later one.
    let until = changes(&mac, json!({}))[0]["time"].take();
    let last: jiff::Timestamp = until.as_str().expect("a time").parse().expect("a time");
    let until = last + Duration::from_secs(1);
    eventually("time passes", || {
        jiff::Timestamp::now() > until + Duration::from_secs(1)
    });
    save(&mut client, "new", "1");
    client
        .action("changes.forget", json!({"until": until.to_string()}))
        .ok();
    assert_lacks(&stored(&mac), "first");
    assert_eq!(
        summaries(&mac, json!({"query": "workflow"})),
        ["Save the workflow \"new\""]
    );
    mac.cli(&["changes", "--forget"]).ok();
    assert_eq!(files(&mac), [] as [PathBuf; 0]);
    client.call("undo", json!({})).fails(NotFound);
}

#[test]
fn forgetting_a_shortcuts_runs_takes_them_out_of_the_journal_too() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    client.run("Get Weather").ok();
    client.run("Echo").ok();
    client
        .usage(json!({"action": "forget", "shortcut": "Get Weather"}))
        .ok();
    assert_lacks(&stored(&mac).to_lowercase(), "weather");
    assert_eq!(changes(&mac, json!({})).len(), 1);
}

#[test]
fn entries_expire_by_the_days_of_the_server_that_wrote_them() {
    for (days, is_kept) in [("7", false), ("30", true)] {
        let mac = Mac::sample();
        mac.cli(&[
            "call",
            "workflows.save",
            r#"{"name":"a","description":"A.","code":"1"}"#,
            "--journal-days",
            days,
        ])
        .ok();
        for path in files(&mac) {
            let file = File::options().append(true).open(path).expect("a file");
            let then = SystemTime::now() - Duration::from_secs(8 * 24 * 60 * 60);
            file.set_modified(then).expect("a time");
        }
        mac.cli(&["list"]).ok();
        assert_eq!(!files(&mac).is_empty(), is_kept, "{days}");
    }
}

#[test]
fn the_oldest_entries_go_once_the_journal_passes_its_size() {
    let mac = Mac::sample();
    let large = File::create(mac.write(".shortcuts-mcp/journal/1-7.jsonl", "")).expect("a file");
    large.set_len(255 << 20).expect("a length");
    save(&mut mac.connect(), "a", "1");
    assert!(!mac.store("journal/1-7.jsonl").exists());
    assert_eq!(changes(&mac, json!({})).len(), 1);
}

#[test]
fn with_no_days_nothing_is_stored_and_the_same_server_can_still_undo() {
    let mac = Mac::sample().set("JOURNAL_DAYS", "0");
    let mut client = mac.connect();
    save(&mut client, "a", "1");
    mac.connect().call("undo", json!({})).fails(NotFound);
    client.call("undo", json!({})).ok();
    assert_eq!(saved(&mac), json!({}));
    assert!(!mac.store("journal").exists());
}

#[test]
fn two_servers_and_a_kill_lose_no_answered_change() {
    let mac = Mac::sample().set("ALLOW", "write");
    let mut clients = [mac.connect(), mac.connect()];
    let mut calls = [Vec::new(), Vec::new()];
    for number in 0..60 {
        let data = json!({"context": {"focus-areas": [format!("area {number}")]}});
        let update = json!({"action": "update", "data": data});
        calls[number % 2].push(clients[number % 2].start_call("shortcuts_usage", update));
    }
    let [steady, killed] = &mut clients;
    let mut answers = vec![killed.response(calls[1][10])];
    killed.signal(Signal::KILL);
    killed.exit_status();
    answers.append(&mut killed.unread);
    answers.extend(calls[0].iter().map(|id| steady.response(*id)));
    let listed = json!(changes(&mac, json!({"limit": 100}))).to_string();
    for mut answer in answers {
        assert_has(
            &listed,
            &crate::support::Reply(answer["result"].take()).change(),
        );
    }
}

#[test]
fn a_kill_between_a_change_and_its_record_leaves_it_listed_as_unknown() {
    let mac = Mac::with_shortcuts(json!([{"name": "Slow", "wait_ms": 3000}]));
    let mut client = mac.connect();
    client.start_call("run_shortcut", json!({"name": "Slow"}));
    eventually("it starts", || mac.log("runs").len() == 1);
    assert_eq!(changes(&mac, json!({})).len(), 0);
    client.signal(Signal::KILL);
    client.exit_status();
    assert_eq!(
        changes(&mac, json!({"query": "slow"}))[0]["outcome"],
        "unknown"
    );
}

#[test]
fn a_torn_line_or_a_lost_index_costs_no_other_entry() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    save(&mut client, "before", "1");
    for path in files(&mac) {
        let mut file = File::options().append(true).open(path).expect("a file");
        file.write_all(b"{\"version\":1,\"id\":\"\xff")
            .expect("write");
    }
    save(&mut client, "after", "1");
    let query = || json!({"query": "save"});
    assert_eq!(changes(&mac, query()).len(), 2);
    fs::remove_file(mac.store("journal/1-7.index")).expect("the index");
    assert_eq!(changes(&mac, query()).len(), 2);
    client.call("undo", json!({"since": "1 hour ago"})).ok();
    assert_eq!(saved(&mac), json!({}));
}

#[test]
fn a_change_whose_inverse_cannot_be_saved_asks_first() {
    let mac = Mac::sample();
    mac.write(".shortcuts-mcp/journal", "not a folder");
    let mut client = mac.connect();
    let arguments = json!({"name": "a", "description": "A.", "code": "1"});
    let preview = json!({"action": "workflows.save", "arguments": arguments, "preview": true});
    assert_eq!(client.call("run_action", preview).json()["asks_user"], true);
    client
        .action("workflows.save", arguments.clone())
        .fails(Refused);
    assert_has(
        &mac.log("dialogs")[0]["text"].to_string(),
        "cannot be saved",
    );
    client.action("system.notify", json!({"text": "Hi"})).ok();
    client.run("Echo").ok();

    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let reply = client.action("workflows.save", arguments);
    assert_has(&reply.ok(), "only until the server quits");
    fs::remove_file(mac.store("journal")).expect("the file");
    client.call("undo", json!({"id": reply.change()})).ok();
    assert_eq!(saved(&mac), json!({}));
}

#[test]
#[cfg(target_os = "linux")]
fn an_entry_that_its_segment_cannot_take_is_kept_in_a_file_of_its_own() {
    let mac = Mac::sample();
    save(&mut mac.connect(), "a", "1");
    let index = mac.store("journal/1-7.index");
    fs::remove_file(&index).expect("the index");
    std::os::unix::fs::symlink("/dev/full", &index).expect("a full disk");
    save(&mut mac.connect(), "a", "2");
    fs::remove_file(&index).expect("the link");
    mac.cli(&["undo"]).ok();
    assert_eq!(saved(&mac), json!({"a": "1"}));
}

#[test]
fn the_dialog_for_a_send_says_that_the_same_one_may_have_gone() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    for (text, is_lost, is_warned) in [
        ("Noon", true, false),
        ("One", false, false),
        ("Noon", false, true),
        ("Noon", false, false),
    ] {
        mac.edit_content("com.apple.mail", |it| it["$sendTimesOut"] = json!(is_lost));
        let mail = json!({"to": "bo@example.com", "text": text});
        let reply = mac.connect().action("mail.send", mail);
        assert_eq!(reply.0["isError"], is_lost, "{}", reply.0);
        let dialog = mac.log("dialogs").pop().expect("a dialog")["text"].to_string();
        assert_eq!(dialog.contains("may have gone"), is_warned, "{dialog}");
    }
    assert_eq!(changes(&mac, json!({}))[3]["outcome"], "unknown");
}
