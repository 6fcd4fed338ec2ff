//! Signing, the sheet and the user's Add.

use serde_json::{Value, json};

use super::{create, user, willing};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually};

fn greeting() -> Value {
    json!([{"do": "output", "text": "Hello {{input}}"}])
}

fn call(timeout_seconds: u32) -> Value {
    let arguments =
        json!({"name": "Greet", "steps": greeting(), "timeout_seconds": timeout_seconds});
    json!({"action": "shortcuts.create", "arguments": arguments})
}

fn unanswering() -> Mac {
    Mac::described(json!({"import": {"ignored": true}}))
}

#[test]
fn a_shortcut_is_added_once_and_only_the_first_use_speaks_of_apple() {
    let mac = Mac::described(json!({"import": {"decomposes": true}, "signing": {"noise": true}}));
    let mut client = mac.connect();
    let first = create(&mut client, "Grüße", greeting());
    assert_has(&first.ok(), "Apple may receive a copy");
    assert_eq!(first.json()["id"], mac.log("imports")[0]["id"]);
    assert_eq!(mac.log("signed")[0]["mode"], "people-who-know-me");

    let again = create(&mut client, "Grüße [read]", greeting()).json();
    assert_eq!(
        (&again["existed"], &again["id"]),
        (&json!(true), &first.json()["id"])
    );
    let other = json!([{"do": "output", "text": "Bye"}]);
    assert_has(
        &create(&mut client, "grüße", other.clone()).fails(BadInput),
        "already a shortcut",
    );
    assert_eq!(mac.log("imports").len(), 1);

    assert_lacks(&create(&mut client, "Part", other).ok(), "Apple");
    assert_eq!(mac.temporary_files(), 0);
    let stored = std::fs::read_to_string(mac.store("created.jsonl")).expect("the record");
    assert_lacks(&stored, "Hello");

    user(&mac, &["remove", "Part [read]"]);
    let replaced = create(&mut client, "Part", greeting());
    assert_eq!(replaced.texts().len(), 1, "{}", replaced.ok());
}

#[test]
fn each_failure_to_sign_says_what_to_do_and_leaves_no_file() {
    for (signing, advice, attempts, kind) in [
        (
            json!({"no_icloud": true}),
            "Ask the user to sign in",
            1,
            Permission,
        ),
        (
            json!({"no_icloud": true, "noise": true}),
            "macOS said: In order to",
            1,
            Permission,
        ),
        (json!({"sandboxed": true}), "sandboxed", 1, Failed),
        (
            json!({"fails_first": 9}),
            "try again in a minute",
            4,
            Failed,
        ),
    ] {
        let mac = Mac::described(json!({"signing": signing}));
        assert_has(
            &create(&mut mac.connect(), "Greet", greeting()).fails(kind),
            advice,
        );
        assert_eq!(
            (mac.log("signed").len(), mac.log("imports").len()),
            (attempts, 0)
        );
        assert_eq!(mac.temporary_files(), 0);
    }
    let mac = Mac::described(json!({"signing": {"fails_first": 1}}));
    create(&mut mac.connect(), "Greet", greeting()).ok();
}

#[test]
fn a_sheet_that_is_ignored_or_refused_is_an_error() {
    let unsupported = Mac::described(json!({"actions": {"*": {"unsupported": true}}}));
    for mac in [unanswering(), unsupported] {
        let error = mac.connect().call("run_action", call(1)).fails(Refused);
        assert_has(&error, "has to click Add Shortcut");
        assert_has(&error, "features not supported");
        assert_has(&error, "Apple may receive a copy");
        assert_eq!(mac.temporary_files(), 0);
    }
}

#[test]
fn a_sheet_that_gets_no_add_ends_a_workflow_whatever_the_code_does() {
    let offer = "const offer = (name, timeout_seconds) => shortcuts.create({name, timeout_seconds, steps: [{do: 'stop'}]});";
    for (code, sheets) in [
        (
            "for (const name of 'ab') await offer(name, 1).catch(() => {})",
            1,
        ),
        (
            "await Promise.allSettled([offer('a', 2), offer('b', 3600)]); await offer('c', 1)",
            2,
        ),
    ] {
        let mac = unanswering();
        let error = mac
            .connect()
            .workflow(&format!("{offer} {code}"))
            .fails(Refused);
        assert_has(&error, "has to click Add Shortcut");
        assert!((1..=sheets).contains(&mac.log("imports").len()), "{code}");
        eventually("the files are deleted", || mac.temporary_files() == 0);
    }
}

#[test]
fn calls_in_two_servers_share_one_sheet() {
    let mac = unanswering();
    let (mut one, mut other) = (mac.connect(), mac.connect());
    let first = one.start_call("run_action", call(40));
    let second = one.start_call("run_action", call(40));
    eventually("a sheet opens", || mac.log("imports").len() == 1);
    assert_has(
        &other.call("run_action", call(1)).fails(Refused),
        "was not added",
    );
    let third = other.start_call("run_action", call(40));
    user(&mac, &["add"]);
    for reply in [one.reply(first), one.reply(second), other.reply(third)] {
        assert_eq!(reply.json()["id"], mac.log("imports")[0]["id"]);
    }
    assert_eq!(mac.log("imports").len(), 1);
}

#[test]
fn a_call_does_not_wait_for_a_sheet_that_another_failed_to_raise() {
    let mac = Mac::described(json!({"signing": {"no_icloud": true, "wait_ms": 1000}}));
    let mut client = mac.connect();
    let calls = [(); 2].map(|()| client.start_call("run_action", call(40)));
    // Either call may be the one that tries to sign.
    let errors = calls
        .map(|id| client.reply(id).fails_with_one_of(&[Permission, Refused]))
        .concat();
    assert_has(&errors, "Ask the user to sign in");
    assert_lacks(&errors, "was not added in 40 s");
}

#[test]
fn the_wait_reports_progress_and_a_cancel_or_an_exit_deletes_the_signed_file() {
    let mac = unanswering();
    let mut client = mac.connect();
    let params =
        json!({"name": "run_action", "arguments": call(40), "_meta": {"progressToken": "t"}});
    let id = client.send("tools/call", params);
    eventually("progress speaks of the click", || {
        client.tools();
        json!(client.unread)
            .to_string()
            .contains("click Add Shortcut")
    });
    assert_eq!(mac.temporary_files(), 1);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    eventually("the file is deleted", || mac.temporary_files() == 0);

    client.start_call("run_action", call(40));
    eventually("a second sheet opens", || mac.log("imports").len() == 2);
    client.close_stdin();
    client.exit_status();
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn the_doctor_raises_a_sheet_only_when_asked() {
    let mac = Mac::sample();
    assert_has(
        &mac.cli(&["doctor", "--self-test"]).stdout,
        "--create-shortcut",
    );
    assert_eq!(mac.log("signed").len(), 0);
    let report = mac.cli(&["doctor", "--create-shortcut"]).stdout;
    assert_has(&report, "it was signed, added and run");
}

#[test]
fn a_created_shortcut_answers_to_its_title_while_that_means_no_other() {
    let mac = willing();
    let mut client = mac.connect();
    let say = json!([{"do": "output", "text": "ours"}]);
    for title in ["Hi", "Echo"] {
        create(&mut client, title, say.clone()).ok();
    }
    assert_eq!(client.run(" hi ").ok(), "ours");
    let chain = json!({"steps": ["Hi", "Uppercase"]});
    assert_eq!(client.call("chain_shortcuts", chain).ok(), "OURS");
    let echo = json!({"name": "Echo", "input": "the user's"});
    assert_eq!(client.call("run_shortcut", echo).ok(), "the user's");
    let forget = json!({"action": "forget", "shortcut": "Hi"});
    assert_eq!(
        client.call("shortcuts_usage", forget).json()["forgotten"],
        0
    );

    create(&mut client, "Hi", json!([{"do": "speak", "text": "a"}])).ok();
    let error = client.run("Hi").fails(BadInput);
    assert_has(&error, "\"Hi [read]\"");
    assert_has(&error, "\"Hi [write]\"");
}

#[test]
fn the_record_keeps_no_copy_of_the_library_once_the_id_is_known() {
    let mac = willing();
    mac.write(".shortcuts-mcp/created.jsonl", "{damaged");
    let steps = json!([{"do": "speak", "text": "a"}]);
    create(&mut mac.connect(), "Talk", steps).ok();
    let record = std::fs::read_to_string(mac.store("created.jsonl")).expect("the record");
    assert!(record.starts_with("{damaged\n"), "{record}");
    assert_eq!(record.lines().count(), 3);
    assert!(!record.contains("library"), "{record}");
}
