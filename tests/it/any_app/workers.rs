//! Workers and the life of apps.

use rustix::process::{Signal, kill_process};
use serde_json::json;

use super::{CARD, FICTION, trusting};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, eventually};

#[test]
fn a_closed_app_is_started_hidden_and_quit_again() {
    for signal in [None, Some(Signal::TERM)] {
        let mac = Mac::sample();
        let mut client = mac.connect();
        client.card("get", json!({"path": "shelves"})).ok();
        assert_eq!(mac.user("status", CARD)["hidden"], true);
        match signal {
            Some(signal) => client.signal(signal),
            None => client.close_stdin(),
        }
        client.exit_status();
        assert_eq!(mac.user("status", CARD)["running"], false);
    }
}

#[test]
fn an_app_that_the_user_has_or_that_may_be_at_work_is_left_running() {
    let read = json!({"path": "shelves"});
    let (theirs, shown, busy) = (trusting(), trusting(), trusting());
    theirs.user("launch", CARD);
    theirs.connect().card("get", read.clone()).ok();
    let mut client = shown.connect();
    client.card("get", read).ok();
    shown.user("show", CARD);
    drop(client);
    busy.connect().card("create", json!({"class": "note"})).ok();
    for mac in [theirs, shown, busy] {
        assert_eq!(mac.user("status", CARD)["running"], true);
    }
}

#[test]
fn each_fault_gives_a_true_error_and_the_next_call_works() {
    let mac = trusting().set("APP_TIMEOUT", "2");
    let mut client = mac.connect();
    let (read, write) = (
        json!({"path": FICTION}),
        json!({"path": format!("{FICTION}[1]"), "properties": {"rating": 1}}),
    );
    // The write that hangs is made, and to set the same value again would send nothing.
    let mut other_write = write.clone();
    other_write["properties"]["rating"] = json!(2);
    let cases = [
        (
            json!({"automation": "denied", "language": "ja"}),
            "get",
            &read,
            "Privacy & Security > Automation",
            Permission,
        ),
        (
            json!({"automation": "unanswered"}),
            "get",
            &read,
            "permission prompt",
            Unavailable,
        ),
        (
            json!({"hang": "all"}),
            "get",
            &read,
            "did not answer in 2 s",
            Unavailable,
        ),
        (
            json!({"hang": "writes"}),
            "set",
            &write,
            "may or may not have been made",
            OutcomeUnknown,
        ),
        (
            json!({"crash": "writes"}),
            "set",
            &other_write,
            "may or may not have been made",
            OutcomeUnknown,
        ),
    ];
    client.card("get", read.clone()).ok();
    for (fault, verb, arguments, message, kind) in cases {
        mac.edit_app(CARD, fault);
        assert_has(&client.card(verb, arguments.clone()).fails(kind), message);
        mac.edit_app(CARD, json!({"noise": true}));
        assert_eq!(client.names(read.clone()).len(), 4);
    }
    assert_eq!(
        mac.events()
            .lines()
            .filter(|line| line.starts_with("event") && line.contains(" set "))
            .count(),
        2,
        "a write was retried"
    );
    mac.user("quit", CARD);
    assert_eq!(client.names(read).len(), 4);
}

#[test]
#[ignore = "needs ../shared"]
fn a_hung_app_delays_no_other_and_waiting_is_not_timed() {
    let mac = Mac::with_real_dictionaries();
    let mac = mac.set("JOB_AFTER", "1").set("APP_TIMEOUT", "30");
    let mut client = mac.connect();
    client.card("get", json!({"path": "shelves"}));
    eventually("the app answers", || {
        !client
            .card("get", json!({"path": "shelves"}))
            .ok()
            .contains("job-")
    });
    mac.edit_app(CARD, json!({"hang": "all"}));
    let hung = client.card("get", json!({"path": "shelves"})).job();
    let queued = client.card("get", json!({"path": "notes"})).job();
    eventually("the other app answers", || {
        client
            .action("apps.get", json!({"app": "Photos", "path": "albums"}))
            .ok()
            .contains("items")
    });
    mac.edit_app(CARD, json!({}));
    assert_has(
        &client
            .call("get_job", json!({"job": hung, "cancel": true}))
            .fails(Cancelled),
        "Stopped waiting",
    );
    eventually("the queued call ends", || {
        client
            .call("get_job", json!({"job": queued}))
            .ok()
            .contains("To read")
    });
}

#[test]
fn an_old_worker_is_replaced() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.card("get", json!({"path": "shelves[1].name"})).ok();
    let (processes, events) = mac.cost_of(|| {
        (0..600).for_each(|_| _ = client.card("get", json!({"path": "shelves[1].name"})).ok())
    });
    assert_eq!((processes, events), (1, 600));
}

#[test]
fn a_worker_that_is_killed_as_it_is_reused_costs_no_read_and_repeats_no_write() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut on_a_dying_worker = |action: &str, arguments| {
        client.action("system.volume", json!({})).ok();
        let [worker] = client.children()[..] else {
            panic!("not one child")
        };
        kill_process(worker, Signal::STOP).expect("stop");
        let call = json!({"action": action, "arguments": arguments});
        let call = client.start_call("run_action", call);
        client.action("workflows.search", json!({})).ok();
        kill_process(worker, Signal::KILL).expect("kill");
        client.reply(call)
    };
    assert_has(&on_a_dying_worker("system.volume", json!({})).ok(), "muted");
    let (processes, _) = mac.cost_of(|| {
        let notified = on_a_dying_worker("system.notify", json!({"text": "Done"}));
        assert_has(
            &notified.fails(OutcomeUnknown),
            "may or may not have been made",
        );
    });
    assert_eq!(processes, 0);
}
