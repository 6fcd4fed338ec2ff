//! `script.run`, `script.tell` and `script.check`.

use std::fs;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks, eventually};

fn trusting() -> Mac {
    Mac::sample().set("ALLOW", "script")
}

fn javascript(code: &str) -> Value {
    json!({"code": code, "language": "JXA"})
}

#[track_caller]
fn result(client: &mut Client, arguments: Value) -> Value {
    client.action("script.run", arguments).json()["result"].take()
}

#[test]
fn scripts_are_denied_until_allowed_and_while_an_app_is_denied() {
    let calls = [
        ("script.run", json!({"code": "1"})),
        ("script.check", json!({"code": "1"})),
        (
            "script.tell",
            json!({"app": "Library Card", "command": "1"}),
        ),
    ];
    for (mac, remedy) in [
        (Mac::sample(), "add `script`"),
        (
            trusting().set("DENY", "app:Calculator"),
            "remove `app:Calculator`",
        ),
    ] {
        let mut client = mac.connect();
        for (action, arguments) in &calls {
            assert_has(
                &client.action(action, arguments.clone()).fails(Refused),
                remedy,
            );
        }
        assert_eq!(mac.events(), "");
    }
}

#[test]
fn applescript_takes_arguments_and_returns_json() {
    let mac = trusting();
    let photo = mac.home("Desktop/photo.png");
    let code = "on run argv\n-- private words\n{said:item 1 of argv, more:{1, true, missing value}, \
                picture:(POSIX file (item 2 of argv)) as alias}\nend run";
    let arguments = json!({"code": code, "arguments": ["-e \"é\"", photo]});
    assert_eq!(
        result(&mut mac.connect(), arguments),
        json!({"said": "-e \"é\"", "more": [1, true, null], "picture": {"file": photo}})
    );
    assert_lacks(&mac.events(), "private words");
    assert_lacks(&mac.events(), "photo.png");
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn javascript_returns_its_last_value_or_that_of_run() {
    let mac = trusting();
    let mut client = mac.connect();
    for (code, expected) in [
        (
            "#!/usr/bin/osascript\nconst code = 1; code + 1 // sum",
            json!(2),
        ),
        (
            "function run(argv) { return { argv } }",
            json!({"argv": ["private"]}),
        ),
        (
            "'use strict'; function run(argv) { return argv.length }",
            json!(1),
        ),
        ("let nothing", json!(null)),
        (
            "[Path('/a'), new Date(0), 2n, '💡'.slice(1)]",
            json!([{"file": "/a"}, "1970-01-01T00:00:00.000Z", "2", "\u{fffd}"]),
        ),
        (
            "Application('Library Card').shelves",
            json!("Application(\"Library Card\").shelves"),
        ),
    ] {
        let mut arguments = javascript(code);
        arguments["arguments"] = json!(["private"]);
        assert_eq!(result(&mut client, arguments), expected, "{code}");
    }
    let logged = client.action("script.run", javascript("console.log('hi'); 1"));
    assert_eq!(logged.json(), json!({"result": 1, "log": "hi"}));
    assert_lacks(&mac.events(), "\"private\"");
}

#[test]
fn errors_give_the_line_and_the_number() {
    let mac = trusting();
    let mut client = mac.connect();
    for (arguments, wanted, kind) in [
        (
            json!({"code": "\"éé💡\"\r\n2\rerror \"No (1)\" number 7"}),
            "stopped at line 3: No (1) (7)",
            Failed,
        ),
        (
            json!({"code": "1\nretrun x"}),
            "did not run, as it has an error at line 2",
            BadInput,
        ),
        (
            json!({"code": "error \"Slow\" number -1712"}),
            "outcome is unknown",
            OutcomeUnknown,
        ),
        (
            json!({"code": "on run argv\nerror (item 1 of argv)\nend run", "arguments": ["a\nb"]}),
            "stopped at line 2",
            Failed,
        ),
        (
            json!({"code": "error \"No\" number -1743"}),
            "Automation",
            Permission,
        ),
        (
            javascript("1\nthrow new Error('No')"),
            "stopped at line 2: Error: No (-2700)",
            Failed,
        ),
        (
            javascript("1\n2\nlet = = 3"),
            "did not run, as it has an error at line 3",
            BadInput,
        ),
        (javascript("JSON.parse('{')"), "stays done", Failed),
        (json!({"code": "1", "path": "/a"}), "exactly one", BadInput),
        (
            json!({"code": "1", "arguments": ["\0"]}),
            "no NUL",
            BadInput,
        ),
    ] {
        assert_has(&client.action("script.run", arguments).fails(kind), wanted);
    }
}

#[test]
fn files_obey_the_file_rules_and_choose_their_language() {
    let mac = trusting();
    let mut client = mac.connect();
    // The simulator's compiled form is the source.
    for (name, code) in [
        ("a.applescript", "\u{feff}{1}"),
        ("a.JS", "[1]"),
        ("a.scpt", "{1}"),
    ] {
        let file = mac.write(name, code);
        assert_eq!(result(&mut client, json!({"path": file})), json!([1]));
    }
    assert_has(&mac.events(), ".scpt\"");
    let hidden = json!({"path": mac.write(".a.applescript", "1")});
    assert_has(
        &client.action("script.run", hidden).fails(Refused),
        "hidden",
    );
}

#[test]
fn what_the_user_was_shown_is_what_runs() {
    let mac = Mac::sample().set("ASK", "script");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let file = mac.write("a.applescript", "-- harmless\n\"shown\"");
    // The dialog cannot end while its log is locked.
    let log = fs::File::open(mac.root().join("dialogs.jsonl")).expect("log");
    log.lock().expect("lock");
    let mut client = mac.connect();
    let call = client.start_call(
        "run_action",
        json!({"action": "script.run", "arguments": {"path": file}}),
    );
    eventually("the dialog", || mac.events().contains("display dialog"));
    fs::write(&file, "\"swapped\"").expect("write");
    drop(log);
    assert_eq!(client.reply(call).json()["result"], "shown");
    assert_has(
        mac.log("dialogs")[0]["text"].as_str().expect("text"),
        "Code: -- harmless ⏎ \"shown\"",
    );
}

#[test]
fn a_timeout_or_a_cancel_leaves_the_outcome_unknown() {
    let mac = trusting().set("JOB_AFTER", "1");
    let mut client = mac.connect();
    let mut slow = javascript("delay(60)");
    let job = client.action("script.run", slow.clone()).job();
    let cancelled = client.call("get_job", json!({"job": job, "cancel": true}));
    assert_has(
        &cancelled.texts().concat(),
        "cancelled. The outcome is unknown",
    );
    slow["timeout_seconds"] = json!(1);
    let late = mac.cli(&["call", "script.run", &slow.to_string()]);
    assert_has(&late.failed_with(1), "after 1 s. The outcome is unknown");
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn tell_finds_the_app_and_counts_lines_from_the_command() {
    let mac = trusting();
    let mut client = mac.connect();
    let mut tell =
        |app, command| client.action("script.tell", json!({"app": app, "command": command}));
    assert_eq!(
        tell("shortcuts events", "run shortcut \"Echo\" with input \"a\"").json()["result"],
        json!(["a"])
    );
    assert_has(
        &tell("library card", "1\nerror \"No\"").fails(Failed),
        "at line 2",
    );
    assert_has(
        &tell("Library Card\" to 1 --", "1").fails(NotFound),
        "No installed app",
    );
}

#[test]
fn check_finds_the_first_mistake_and_runs_nothing() {
    let mac = trusting();
    let mut client = mac.connect();
    let good = json!({"code": "tell application \"Shortcuts Events\" to run shortcut \"Echo\""});
    assert_eq!(
        client.action("script.check", good).json(),
        json!({"valid": true})
    );
    assert_eq!(mac.log("runs").len(), 0);
    for (arguments, number) in [
        (json!({"code": "1\nretrun x"}), -2741),
        (javascript("1\nlet = = 3"), -2700),
    ] {
        let error = &client.action("script.check", arguments).json()["error"];
        assert_eq!(
            (&error["line"], &error["number"]),
            (&json!(2), &json!(number))
        );
    }
}

#[test]
fn a_result_counts_as_content_that_was_read() {
    let mac = trusting();
    let mut client = mac.connect();
    result(&mut client, json!({"code": "1"}));
    let run = client.call("run_shortcut", json!({"name": "Echo", "input": "a"}));
    assert_has(&run.fails(Refused), "Cancel");
}
