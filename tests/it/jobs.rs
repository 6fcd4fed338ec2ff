//! Long runs, cancelling, and shutting down.

use rustix::process::{Pid, Signal, test_kill_process};
use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, eventually};

fn mac_with_wait(milliseconds: u64) -> Mac {
    Mac::with_shortcuts(
        json!([{"name": "Slow", "wait_ms": milliseconds, "does": "echo"}, {"name": "Next"}]),
    )
}

fn start_slow(mac: &Mac, client: &mut Client) -> u64 {
    let id = client.start_call("run_shortcut", json!({"name": "Slow", "input": "private"}));
    eventually("the run starts", || !mac.log("runs").is_empty());
    id
}

/// The run is far from over, so its `osascript` can only have been killed.
fn assert_nothing_left(mac: &Mac) {
    let pid = mac.log("runs")[0]["pid"]
        .as_i64()
        .and_then(|pid| Pid::from_raw(pid as i32))
        .expect("pid");
    let is_zombie = || {
        std::fs::read_to_string(format!("/proc/{pid}/stat")).is_ok_and(|stat| stat.contains(") Z "))
    };
    eventually("the child is gone", || {
        test_kill_process(pid).is_err() || is_zombie()
    });
    eventually("the run is in the history", || !mac.history().is_empty());
    assert!(mac.log("finished").is_empty());
    assert_eq!(mac.history()[0]["error"], "outcome_unknown");
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn a_long_run_becomes_a_job_and_reports_progress() {
    let mac = mac_with_wait(1600).set("JOB_AFTER", "1");
    let mut client = mac.connect();
    let call = json!({"name": "run_shortcut", "arguments": {"name": "Slow", "input": "late"}, "_meta": {"progressToken": "t"}});
    let id = client.send("tools/call", call);
    let job = client.reply(id).job();
    assert!(
        client
            .unread
            .iter()
            .any(|notice| notice["params"]["progressToken"] == "t"
                && notice["params"]["message"].is_string())
    );
    eventually("the job ends", || {
        client.call("get_job", json!({"job": job})).ok() == "late"
    });
    assert_eq!(
        client
            .call("get_job", json!({"job": job, "cancel": true}))
            .ok(),
        "late"
    );
    assert_eq!(mac.log("runs").len(), 1);
    assert_has(
        &client
            .call("get_job", json!({"job": "job-0"}))
            .fails(NotFound),
        "check before you repeat",
    );
}

#[test]
fn cancelling_a_chain_says_that_it_may_still_run_and_starts_no_more() {
    let mac = mac_with_wait(20_000).set("JOB_AFTER", "1");
    let mut client = mac.connect();
    let job = client
        .call(
            "chain_shortcuts",
            json!({"steps": ["Slow", "Next"], "input": "x"}),
        )
        .job();
    eventually("the run starts", || !mac.log("runs").is_empty());
    let error = client
        .call("get_job", json!({"job": job, "cancel": "true"}))
        .fails(OutcomeUnknown);
    assert_has(&error, "may still be running");
    assert_has(&error, "Not started: \"Next\"");
    assert_nothing_left(&mac);
}

#[test]
fn a_timeout_ends_the_wait_by_either_runner() {
    for runner in ["events", "cli"] {
        let mac = mac_with_wait(20_000).set("RUNNER", runner);
        let mut client = mac.connect();
        assert_has(
            &client
                .call(
                    "run_shortcut",
                    json!({"name": "Slow", "timeout_seconds": 1}),
                )
                .fails(OutcomeUnknown),
            "may still be running",
        );
        assert_nothing_left(&mac);
    }
}

#[test]
fn a_cancel_notice_leaves_nothing_behind() {
    let mac = mac_with_wait(20_000);
    let mut client = mac.connect();
    let id = start_slow(&mac, &mut client);
    client.notify("notifications/cancelled", json!({"requestId": id}));
    assert_nothing_left(&mac);
    client.run("Next").ok();
}

#[test]
fn eof_and_signals_leave_nothing_behind() {
    for signal in [
        None,
        Some(Signal::TERM),
        Some(Signal::INT),
        Some(Signal::HUP),
    ] {
        let mac = mac_with_wait(20_000);
        let mut client = mac.connect();
        start_slow(&mac, &mut client);
        match signal {
            Some(signal) => client.signal(signal),
            None => client.close_stdin(),
        }
        assert!(client.exit_status().success());
        assert_nothing_left(&mac);
    }
}

#[test]
fn eof_ends_a_job_and_a_dialog_that_nobody_waits_for() {
    let mac = mac_with_wait(20_000)
        .set("JOB_AFTER", "1")
        .set("ASK", "shortcut:Next");
    mac.edit(|mac| mac["dialog"] = json!("hang"));
    let mut client = mac.connect();
    let slow = start_slow(&mac, &mut client);
    assert_has(&client.run("Next").ok(), "dialog");
    client.reply(slow).job();
    client.close_stdin();
    assert!(client.exit_status().success());
    assert_nothing_left(&mac);
    assert_eq!(mac.log("runs").len(), 1);
}

#[test]
fn runs_past_eight_wait_their_turn() {
    let mac = mac_with_wait(20_000).set("JOB_AFTER", "1");
    let mut client = mac.connect();
    let calls: Vec<_> = (0..10)
        .map(|_| client.start_call("run_shortcut", json!({"name": "Slow"})))
        .collect();
    let replies: Vec<_> = calls.into_iter().map(|id| client.reply(id)).collect();
    eventually("eight start", || mac.log("runs").len() == 8);
    let (waiting, running): (Vec<_>, Vec<_>) = replies
        .iter()
        .partition(|reply| reply.ok().contains("waiting for other runs"));
    assert_eq!(waiting.len(), 2);
    assert_has(
        &client
            .call("get_job", json!({"job": waiting[0].job(), "cancel": true}))
            .fails(Cancelled),
        "Nothing was done",
    );
    client
        .call("get_job", json!({"job": running[0].job(), "cancel": true}))
        .fails(OutcomeUnknown);
    eventually("the ninth starts", || mac.log("runs").len() == 9);
}

#[test]
fn a_runaway_client_is_refused_until_its_calls_have_ended() {
    let mac = Mac::sample().set("JOB_AFTER", "1");
    mac.edit_app("com.apple.Notes", json!({"hang": "all"}));
    let mut client = mac.connect();
    let folders = json!({"action": "notes.folders"});
    let calls: Vec<_> = (0..200)
        .map(|_| client.start_call("run_action", folders.clone()))
        .collect();
    let jobs: Vec<_> = calls.iter().map(|id| client.reply(*id).job()).collect();
    assert_has(
        &client.run("Echo").fails(Unavailable),
        "200 calls are unfinished",
    );
    let stop = json!({"job": jobs[199], "cancel": true});
    client.call("get_job", stop).fails(Cancelled);
    client.run("Echo").ok();
}
