//! Every action under every fault: the answer is true, and the next call works.
//!
//! `FAULTS=killed,quits` strikes every step of every call with those, each time on a new server.
//! `FAULTS_ONLY=mail.send` narrows a family's test to the ids with that prefix, and
//! `FAULTS_LOG=FILE` appends every answer to a file.

mod rig;
mod snapshot;
mod verdict;

use std::env;
use std::fs;
use std::io::Write;
use std::sync::Mutex;

use rustix::process::Signal;
use serde_json::{Value, json};

use self::rig::{Answer, Fault, Rig, Step};
use crate::support::ErrorKind::*;
use crate::support::calls::Examples;
use crate::support::{Mac, assert_has, eventually, family_of, test_each_family};

/// How many Macs share a family's actions. They mostly wait, so one would leave the cores idle.
const MACS: usize = 3;

test_each_family!(sweep_family);

fn sweep_family(family: &str) {
    let examples = Examples::read().expect("examples");
    let only = env::var("FAULTS_ONLY").unwrap_or_default();
    let is_chosen = |id: &&String| family_of(id) == family && id.starts_with(&only);
    let actions = examples.calls.keys().filter(is_chosen);
    let (queue, cases) = (Mutex::new(actions), Mutex::new(Vec::new()));
    let next = || queue.lock().expect("queue").next();
    std::thread::scope(|scope| {
        for _ in 0..MACS {
            scope.spawn(|| {
                let mut rig = None;
                while let Some(action) = next() {
                    let rig = rig.get_or_insert_with(|| Rig::new(&examples));
                    rig.turn_to(action, &examples);
                    let tried = sweep(rig, action);
                    cases.lock().expect("cases").extend(tried);
                }
            });
        }
    });
    let cases = cases.into_inner().expect("cases");
    assert!(!cases.is_empty(), "no fault was tried");
    let lines = |cases: Vec<&Value>| cases.iter().map(|case| format!("{case}\n")).collect();
    if let Some(file) = env::var_os("FAULTS_LOG") {
        let all: String = lines(cases.iter().collect());
        let log = fs::File::options().create(true).append(true).open(file);
        log.and_then(|mut log| log.write_all(all.as_bytes()))
            .expect("log");
    }
    let wrong = cases.iter().filter(|case| case["wrong"].is_string());
    let wrong: String = lines(wrong.collect());
    assert!(wrong.is_empty(), "\n{wrong}");
}

fn sweep(rig: &mut Rig, action: &str) -> Vec<Value> {
    let cold = rig.call(&Fault::None);
    if cold.is_error {
        let wrong = "it fails with no fault";
        return vec![
            json!({"action": action, "fault": "None", "wrong": wrong, "answer": cold.text}),
        ];
    }
    let warm = rig.call(&Fault::None);
    let (on_warm, mut on_new) = match env::var("FAULTS") {
        Ok(damages) => (Vec::new(), every_strike(&cold.steps, damages.leak())),
        // Later calls leave out what the first has cached.
        Err(_) if cold.steps.len() > warm.steps.len() => {
            let first = |with| Fault::Strike(0, with);
            let on_new = vec![first("killed"), first("not_json")];
            (chosen_strikes(&warm.steps, action.len()), on_new)
        }
        Err(_) => (chosen_strikes(&warm.steps, action.len()), Vec::new()),
    };
    let (lasting, unnoticed_if_warm): (Vec<_>, Vec<_>) = withdrawals(&cold)
        .into_iter()
        .partition(|fault| !matches!(fault, Fault::NoProgram(_) | Fault::NoDiskAccess));
    on_new.extend(unnoticed_if_warm);
    let mut cases = Vec::new();
    for fault in on_warm.iter().chain(&lasting).chain(&on_new) {
        if on_new.contains(fault) {
            rig.restart();
        }
        let answer = rig.call(fault);
        let next = rig.call(&Fault::None);
        let wrong = verdict::of(action, fault, &answer, [&cold, &warm]).or_else(|| {
            let works = verdict::is_like(&next, [&cold, &warm]);
            (!works).then(|| format!("the next call gave: {}", next.text))
        });
        cases.push(json!({
            "action": action,
            "fault": format!("{fault:?}"),
            "wrong": wrong,
            "is_error": answer.is_error,
            "changed": answer.changed(),
            "step": answer.struck().map(|step| &step.output),
            "answer": answer.text.chars().take(900).collect::<String>(),
        }));
    }
    cases
}

/// Each permission, app and program that a healthy call used.
fn withdrawals(healthy: &Answer) -> Vec<Fault> {
    let mut faults = Vec::new();
    for step in &healthy.steps {
        let found = match (&step.app, &step.program) {
            (Some(app), _) => vec![Fault::Denied(app.clone()), Fault::NoApp(app.clone())],
            (_, program) => program.iter().cloned().map(Fault::NoProgram).collect(),
        };
        if !found.iter().any(|fault| faults.contains(fault)) {
            faults.extend(found);
        }
    }
    if healthy.used_eventkit {
        faults.extend([Fault::NoEventKit, Fault::NoEventKitOrAutomation]);
    }
    if healthy.may_use_databases {
        faults.push(Fault::NoDiskAccess);
    }
    faults
}

const TO_EVENTS: [&str; 2] = ["times_out", "quits"];
const TO_OUTPUT: [&str; 2] = ["killed", "wrong_types"];
const GARBLINGS: [&str; 4] = ["not_json", "truncated", "invalid_utf8", "huge"];

/// The first step, the first change, and the last step, which is often the read-back.
fn chosen_strikes(steps: &[Step], turn: usize) -> Vec<Fault> {
    let mut faults = Vec::new();
    for (is_event, damages) in [(true, TO_EVENTS), (false, TO_OUTPUT)] {
        let fits = |at: &usize| steps[*at].app.is_some() == is_event && !steps[*at].is_closing();
        let places: Vec<_> = (0..steps.len()).filter(fits).collect();
        let change = places.iter().find(|at| steps[**at].changed);
        let mut chosen: Vec<_> = places.first().into_iter().chain(change).collect();
        chosen.extend(places.last());
        chosen.dedup();
        for at in chosen {
            faults.extend(damages.map(|with| Fault::Strike(*at, with)));
        }
        if let Some(at) = change.or(places.last()).filter(|_| !is_event) {
            // A worker's reader makes one error of them all, so actions take them in turn.
            let garblings = match steps[*at].is_reply() {
                true => &GARBLINGS[turn % GARBLINGS.len()..][..1],
                false => &GARBLINGS,
            };
            if steps[*at].changed && steps.get(at + 1).is_some_and(Step::is_closing) {
                faults.push(Fault::Strike(at + 1, "hangs"));
            }
            let damages = garblings.iter().chain(&["hangs"]);
            faults.extend(damages.map(|with| Fault::Strike(*at, with)));
        }
    }
    faults
}

fn every_strike(steps: &[Step], damages: &'static str) -> Vec<Fault> {
    let strikes = steps.iter().enumerate().flat_map(|(at, step)| {
        let fits = move |with: &&str| match step.is_closing() {
            // A hang there is a cancel between two requests.
            true => *with == "hangs",
            false => TO_EVENTS.contains(with) == step.app.is_some(),
        };
        let fitting = damages.split(',').filter(fits);
        fitting.map(move |with| Fault::Strike(at, with))
    });
    strikes.collect()
}

#[test]
fn a_dialog_that_breaks_is_never_a_yes() {
    let mac = Mac::sample().set("ASK", "system.speak");
    let mut client = mac.connect();
    for (with, kind) in [
        ("killed", Unavailable),
        ("not_json", Unavailable),
        ("truncated", Unavailable),
        ("wrong_types", Refused),
        ("huge", Unavailable),
    ] {
        fs::write(mac.root().join("steps.jsonl"), "").expect("steps");
        mac.edit(|mac| {
            mac["dialog"] = json!("Allow");
            mac["strike"] = json!({"at": 0, "with": with});
        });
        client
            .action("system.speak", json!({"text": "Hi"}))
            .fails(kind);
    }
    assert_eq!((mac.log("dialogs").len(), mac.log("spoken").len()), (5, 0));
}

#[test]
fn what_a_killed_server_left_goes_with_the_next_temporary_file() {
    let mac = Mac::with_shortcuts(json!([
        {"name": "Slow", "wait_ms": 20_000},
        {"name": "Echo", "does": "echo"},
    ]));
    let mut killed = mac.connect();
    killed.start_call("run_shortcut", json!({"name": "Slow", "input": "private"}));
    eventually("it runs", || !mac.log("runs").is_empty());
    killed.signal(Signal::KILL);
    killed.exit_status();
    assert_eq!(mac.temporary_files(), 1);
    let strangers = mac.root().join("tmp/shortcuts-mcp-4999999-backup.zip");
    fs::write(&strangers, "").expect("file");
    let echo = mac.cli(&["call", "shortcuts.run", r#"{"name":"Echo","input":"hi"}"#]);
    assert_has(&echo.ok(), "hi");
    assert_eq!((mac.temporary_files(), strangers.exists()), (1, true));
}

#[test]
fn a_change_that_was_answered_stands_though_the_worker_dies_straight_after() {
    let mac = Mac::sample();
    mac.edit(|mac| mac["strike"] = json!({"at": 1, "with": "killed"}));
    let notify = json!({"title": "Laundry", "text": "It is done."});
    mac.connect().action("system.notify", notify).ok();
    let steps = mac.log("steps");
    assert!(steps[0]["changed"] == true && steps[1]["struck"] == true);
}
