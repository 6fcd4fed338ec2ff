//! Running shortcuts on a Mac where Shortcuts Events, or one form of `shortcuts run`, does not work.

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually};

fn refusing(answer: &str) -> Mac {
    let mac = Mac::sample();
    mac.edit(|mac| (mac["automation"], mac["dialog"]) = (json!("denied"), json!(answer)));
    mac
}

/// With a user who would allow `shortcuts run`.
fn doubting(doubt: &str) -> Mac {
    let mac = Mac::sample();
    mac.edit(|mac| (mac["doubts"], mac["dialog"]) = (json!([doubt]), json!("Allow")));
    mac
}

fn routes(mac: &Mac) -> Vec<Value> {
    mac.log("runs")
        .iter()
        .map(|run| run["route"].clone())
        .collect()
}

#[test]
fn allow_runs_it_once_with_its_input_and_lasts_until_the_server_quits() {
    for mac in [refusing("Allow"), doubting("events_unreachable")] {
        let mut client = mac.connect();
        let shout = json!({"name": "Uppercase", "input": "hi"});
        for _ in 0..2 {
            assert_eq!(client.call("run_shortcut", shout.clone()).ok(), "HI");
        }
        assert_eq!(routes(&mac), ["cli", "cli"]);
        let dialogs = mac.log("dialogs");
        assert_eq!(dialogs.len(), 1);
        assert_eq!(dialogs[0]["buttons"], json!(["Cancel", "Allow"]));
        assert_has(&dialogs[0]["text"].to_string(), "Stop and Output");
        let history = mac.history();
        assert_eq!(history.len(), 2);
        assert!(history.iter().all(|run| run["error"].is_null()));

        mac.connect().call("run_shortcut", shout).ok();
        assert_eq!(mac.log("dialogs").len(), 2);
    }
}

#[test]
fn cancel_lasts_and_a_later_grant_still_works() {
    let mac = refusing("Cancel");
    let mut client = mac.connect();
    for _ in 0..2 {
        let error = client.run("Get Weather").fails(Permission);
        assert_has(&error, "-1743");
        assert_has(&error, "chose Cancel");
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
    }
    mac.edit(|mac| mac["automation"] = json!("granted"));
    client.run("Get Weather").ok();
    assert_eq!(routes(&mac), ["events"]);
    assert_eq!(mac.log("dialogs").len(), 1);
}

#[test]
fn a_dialog_that_gives_up_is_no_answer() {
    let mac = refusing("no answer");
    let mut client = mac.connect();
    assert_has(
        &client.run("Get Weather").fails(Permission),
        "got no answer",
    );
    assert!(routes(&mac).is_empty());
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    client.run("Get Weather").ok();
    assert_eq!(mac.log("dialogs").len(), 2);
}

#[test]
fn runs_that_fail_together_share_one_dialog() {
    for (answer, runs) in [("Allow", 12), ("Cancel", 0), ("no answer", 0)] {
        let mac = refusing(answer);
        let mut client = mac.connect();
        let run = json!({"name": "Get Weather"});
        let calls: Vec<_> = (0..12)
            .map(|_| client.start_call("run_shortcut", run.clone()))
            .collect();
        calls.into_iter().for_each(|id| _ = client.reply(id));
        assert_eq!(
            (mac.log("dialogs").len(), routes(&mac).len()),
            (1, runs),
            "{answer}"
        );
    }
}

#[test]
fn a_wait_at_the_dialog_is_not_the_runs_and_a_cancelled_call_is_no_answer() {
    let mac = refusing("hang");
    let mut client = mac.connect();
    let run = json!({"name": "Get Weather", "timeout_seconds": 1});
    let first = client.start_call("run_shortcut", run.clone());
    eventually("the dialog shows", || mac.log("dialogs").len() == 1);
    let second = client.start_call("run_shortcut", run);
    std::thread::sleep(std::time::Duration::from_millis(1500));
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    client.notify("notifications/cancelled", json!({"requestId": first}));
    client.reply(second).ok();
    assert_eq!(routes(&mac), ["cli"]);
    eventually("both are recorded", || mac.history().len() == 2);
    assert_lacks(&json!(mac.history()).to_string(), "outcome_unknown");
}

#[test]
fn chains_workflows_and_the_command_line_get_the_offer() {
    let mac = refusing("Allow");
    let chain = json!({"steps": ["Echo", "Uppercase"], "input": "hi"});
    assert_eq!(mac.connect().call("chain_shortcuts", chain).ok(), "HI");
    let code = "return await shortcuts.run({name: 'Uppercase', input: 'hi'})";
    assert_has(
        &mac.connect()
            .call("run_workflow", json!({"code": code}))
            .ok(),
        "HI",
    );
    assert_eq!(mac.cli(&["run", "Uppercase", "--input", "hi"]).ok(), "HI\n");
    assert_eq!((mac.log("dialogs").len(), routes(&mac).len()), (3, 4));
}

#[test]
fn a_workflow_cannot_show_the_dialog_again_and_again() {
    let mac = refusing("no answer");
    let code = "for (let i = 0; i < 3; i++) try { await shortcuts.run({name: 'Echo'}) } catch {}";
    mac.connect()
        .call("run_workflow", json!({"code": code}))
        .fails(Permission);
    assert_eq!(mac.log("dialogs").len(), 1);
}

#[test]
fn an_intent_needs_neither_shortcuts_events_nor_the_offer() {
    let mac = refusing("Cancel").set("ALLOW", "intent.*");
    let intent = "intent.org.example.plantdiary.CareTipIntent";
    mac.connect()
        .action(intent, json!({"species": "fern"}))
        .ok();
    assert_eq!(routes(&mac), ["cli"]);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_runner_that_the_user_chose_is_kept() {
    let mac = refusing("Allow").set("RUNNER", "events");
    assert_has(
        &mac.connect().run("Get Weather").fails(Permission),
        "nothing ran",
    );
    assert!(mac.log("dialogs").is_empty() && routes(&mac).is_empty());
}

#[test]
fn a_shortcut_that_may_have_run_is_never_offered_again() {
    let numbers = [
        -1743, -1744, -600, -609, -1708, -1712, -1728, -1753, -2741, -10004,
    ];
    let failing = numbers.map(
        |number| json!({"name": format!("Fails {number}"), "does": {"fails": {"number": number}}}),
    );
    let mac = Mac::described(json!({"dialog": "Allow", "shortcuts": failing}));
    let mut client = mac.connect();
    for number in numbers {
        let kind = match number {
            -1753 => Failed,
            _ => OutcomeUnknown,
        };
        let error = client.run(&format!("Fails {number}")).fails(kind);
        assert_lacks(&error, "nothing ran");
    }
    mac.edit(|mac| mac["automation"] = json!("unanswered"));
    assert_has(
        &client.run("Fails -600").fails(OutcomeUnknown),
        "outcome is unknown",
    );
    assert_eq!(routes(&mac), ["events"; 10]);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn where_shortcuts_events_may_be_at_fault_the_reply_names_a_runner_that_works() {
    for (doubt, run, fails, wanted) in [
        (
            "events_drop_objects",
            json!({"name": "Battery Status"}),
            false,
            "82",
        ),
        (
            "events_await_consent",
            json!({"name": "Uppercase", "input": "hi"}),
            true,
            "HI",
        ),
        (
            "events_take_only_text",
            json!({"name": "Word Count", "input": "a b", "files": ["~/Desktop/photo.png"]}),
            true,
            "2",
        ),
    ] {
        let mac = doubting(doubt);
        let reply = mac.connect().call("run_shortcut", run.clone());
        assert_has(
            &if fails {
                reply.fails(OutcomeUnknown)
            } else {
                reply.ok()
            },
            "SHORTCUTS_MCP_RUNNER=cli",
        );
        assert!(!routes(&mac).contains(&json!("cli")), "{doubt}");
        let mac = mac.set("RUNNER", "cli");
        assert_has(&mac.connect().call("run_shortcut", run).ok(), wanted);
    }
    assert_lacks(
        &Mac::sample().connect().run("Check Server").fails(Failed),
        "RUNNER",
    );
}

#[test]
fn after_a_folder_loses_a_result_the_next_run_asks_for_text() {
    for (doubt, wanted) in [
        ("folder_drops_one_result", "may have dropped it"),
        ("folder_refuses_one_result", "probably ran"),
    ] {
        let mac = doubting(doubt).set("RUNNER", "cli");
        let mut client = mac.connect();
        let mut echo = |arguments: Value| client.call("run_shortcut", arguments);
        let one = json!({"name": "Echo", "input": "hi"});
        assert_has(&echo(one.clone()).texts().concat(), wanted);
        assert_eq!(routes(&mac).len(), 1);
        assert_eq!(echo(one).texts()[0], "hi");
        let file = mac.write("Desktop/second.txt", "two");
        let two = echo(json!({"name": "Echo", "input": "one", "files": [file]}));
        assert_eq!(two.json(), json!(["one", "two"]));
    }
}

#[test]
fn once_a_folder_has_taken_one_result_no_run_asks_for_text() {
    let mac = Mac::sample().set("RUNNER", "cli");
    let mut client = mac.connect();
    client.run("Echo").ok();
    client.run("Get Weather").ok();
    let picture = json!({"name": "Echo", "files": ["~/Desktop/photo.png"]});
    assert_eq!(client.call("run_shortcut", picture).images().len(), 1);
}

#[test]
fn an_intent_that_fails_as_if_its_wrapper_had_gone_is_not_run_again() {
    let mac = Mac::sample().set("ALLOW", "intent.*");
    let intent = "org.example.plantdiary.CareTipIntent";
    mac.edit(|mac| mac["actions"] = json!({intent: {"fails": "Couldn’t find shortcut"}}));
    mac.connect()
        .action(&format!("intent.{intent}"), json!({"species": "fern"}))
        .fails(OutcomeUnknown);
    assert_eq!(routes(&mac), ["cli"]);
}

#[test]
fn a_run_that_waits_its_turn_in_shortcuts_events_keeps_its_whole_timeout() {
    let slow = json!([{"name": "Slow", "does": "echo", "wait_ms": 1500}]);
    let mac = Mac::described(json!({"shortcuts": slow, "doubts": ["events_run_in_turn"]}));
    let mut client = mac.connect();
    let run = json!({"name": "Slow", "input": "done", "timeout_seconds": 7});
    let first = client.start_call("run_shortcut", run.clone());
    eventually("the first run", || mac.log("runs").len() == 1);
    let others = [(); 7].map(|()| client.start_call("run_shortcut", run.clone()));
    for call in others.into_iter().chain([first]) {
        assert_eq!(client.reply(call).texts()[0], "done");
    }
}

#[test]
fn a_run_beside_a_longer_one_still_times_out() {
    let mac = Mac::with_shortcuts(json!([{"name": "Stuck", "does": "echo", "wait_ms": 600_000}]));
    let mut client = mac.connect();
    let run = |seconds| json!({"name": "Stuck", "timeout_seconds": seconds});
    client.start_call("run_shortcut", run(500));
    eventually("the first run", || mac.log("runs").len() == 1);
    let error = client.call("run_shortcut", run(1)).fails(OutcomeUnknown);
    assert_has(&error, "no result in 1 s");
}
