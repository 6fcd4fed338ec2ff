//! Which changes an undo takes, in what order, and under which rules.

use serde_json::{Value, json};

use super::{changes, save, saved};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has, eventually};

const SAVE: &str = "const save = (name, code) => \
    workflows.save({name, code, description: 'A test.', replace: true});";

fn undo(client: &mut Client, id: &str) -> Reply {
    client.call("undo", json!({"id": id}))
}

fn workflow(code: &str, atomic: bool) -> Value {
    json!({"code": format!("{SAVE}\n{code}"), "atomic": atomic})
}

#[test]
fn each_undo_goes_one_call_further_back_and_can_itself_be_undone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    save(&mut client, "a", "1");
    let second = save(&mut client, "a", "2");
    let reply = client.call(
        "run_workflow",
        workflow("await save('a', '3'); await save('b', '1')", false),
    );
    assert_has(&reply.ok(), "call changes.undo with {\"id\":");
    client.call("undo", json!({})).ok();
    assert_eq!(saved(&mac), json!({"a": "2"}));
    let undone = client.call("undo", json!({})).change();
    assert_eq!(saved(&mac), json!({"a": "1"}));
    assert_has(
        &undo(&mut client, &second).fails(NotFound),
        "undone already",
    );
    let listed = |id: &str| {
        changes(&mac, json!({}))
            .into_iter()
            .find(|it| it["id"] == id)
    };
    assert_eq!(listed(&second).expect("the change")["undone"], 1);

    undo(&mut client, &undone).ok();
    assert_eq!(saved(&mac), json!({"a": "2"}));
    assert_eq!(listed(&second).expect("the change")["can_undo"], true);
    client.call("undo", json!({"since": "1 hour ago"})).ok();
    assert_eq!(saved(&mac), json!({}));
    client
        .call("undo", json!({"since": "1 hour ago"}))
        .fails(NotFound);
    client.call("undo", json!({})).fails(NotFound);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_later_change_is_reported_and_the_rest_go_ahead() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let code = "for (const name of 'abc') await save(name, '1')";
    client.call("run_workflow", workflow(code, false)).ok();
    let id = changes(&mac, json!({}))[0]["part_of"].take();
    save(&mut client, "a", "'ours'");
    let by_hand = json!({"version": 1, "description": "Mine.", "code": "'theirs'"});
    mac.write(".shortcuts-mcp/workflows/b.json", by_hand.to_string());
    let ran = mac.cli(&["undo", id.as_str().expect("an id")]);
    assert_eq!(ran.code, Some(1));
    assert_has(
        &ran.stdout,
        "Undone: workflow.c\nNot undone: workflow.b: It has been changed since",
    );
    assert_eq!(saved(&mac), json!({"a": "'ours'", "b": "'theirs'"}));
}

#[test]
fn the_rest_of_a_call_that_is_partly_undone_comes_before_any_earlier_call() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    save(&mut client, "earlier", "1");
    let code = "await changes.undo({id: (await save('a', '1')).change}); await save('b', '1')";
    client.call("run_workflow", workflow(code, false)).ok();
    client.call("undo", json!({})).ok();
    assert_eq!(saved(&mac), json!({"earlier": "1"}));
}

#[test]
fn a_last_call_that_is_final_does_not_let_an_earlier_one_be_undone_by_accident() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let id = save(&mut client, "a", "1");
    client.run("Echo").ok();
    let error = client.call("undo", json!({})).fails(Failed);
    assert_has(&error, "Echo");
    assert_has(&error, &id);
    assert_eq!(saved(&mac), json!({"a": "1"}));
    let result = client.call("undo", json!({"since": "today"})).json();
    assert_eq!((&result["failed"], saved(&mac)), (&json!(1), json!({})));
    client
        .call("undo", json!({"id": id, "since": "today"}))
        .fails(BadInput);
    undo(&mut client, "nothing").fails(NotFound);
}

#[test]
fn an_undo_passes_the_gate_and_asks_at_most_once() {
    let mac = Mac::sample();
    let code = "for (const name of 'abc') await save(name, '1')";
    mac.connect()
        .call("run_workflow", workflow(code, false))
        .ok();
    for rule in ["write", "changes.undo", "workflows.delete"] {
        assert_has(&mac.cli(&["undo", "--deny", rule]).failed_with(1), rule);
        let preview = mac.cli(&["undo", "--preview", "--ask", rule]).json();
        assert_eq!(preview["asks_user"], true, "{rule}");
        assert_has(&mac.cli(&["undo", "--ask", rule]).failed_with(1), "Cancel");
    }
    assert_eq!(mac.cli(&["undo", "--preview"]).json()["asks_user"], false);
    assert_eq!(saved(&mac), json!({"a": "1", "b": "1", "c": "1"}));
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    mac.cli(&["undo", "--ask", "write"]).ok();
    assert_eq!((mac.log("dialogs").len(), saved(&mac)), (4, json!({})));
}

#[test]
fn undoing_much_asks_unless_the_user_approved_that_very_work() {
    let mac = Mac::sample();
    let code = "for (let n = 0; n < 30; n++) await save(`w${n}`, '1')";
    let run = json!(workflow(code, false)).to_string();
    mac.cli(&["call", "workflows.run", &run, "--allow", "write"])
        .ok();
    assert_has(&mac.cli(&["undo"]).failed_with(1), "Cancel");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    mac.cli(&["undo"]).ok();
    assert_eq!((mac.log("dialogs").len(), saved(&mac)), (2, json!({})));
    mac.cli(&["call", "workflows.run", &run]).ok();
    mac.cli(&["undo"]).ok();
    assert_eq!((mac.log("dialogs").len(), saved(&mac)), (3, json!({})));
}

#[test]
fn the_call_that_a_cancel_suggests_undoes_what_led_up_to_it() {
    let mac = Mac::sample();
    save(&mut mac.connect(), "earlier", "1");
    let mut client = mac.connect();
    (0..25).for_each(|number| drop(save(&mut client, &format!("w{number}"), "1")));
    let one_more = json!({"name": "more", "description": "A test.", "code": "1"});
    let refusal = client.action("workflows.save", one_more).fails(Refused);
    let (_, suggested) = refusal.split_once("call undo ").expect("a call");
    let arguments = serde_json::from_str(suggested.trim_end_matches('.')).expect("JSON");
    client.call("undo", arguments).ok();
    assert_eq!(
        (mac.log("dialogs").len(), saved(&mac)),
        (1, json!({"earlier": "1"}))
    );
}

#[test]
fn an_atomic_workflow_that_fails_undoes_its_changes_and_says_what_it_could_not() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    save(&mut client, "a", "1");
    let changing = "await save('a', '2'); await save('b', '1');";
    let failing = |more: &str| workflow(&format!("{changing} {more}; throw new Error('no')"), true);
    let error = client.call("run_workflow", failing("")).fails(Failed);
    assert_has(&error, "all its changes were undone");
    let error = client.call(
        "run_workflow",
        failing("await shortcuts.run({name: 'Echo'})"),
    );
    assert_has(
        &error.fails(Failed),
        "apart from:\n- Run the shortcut \"Echo\"",
    );
    // The user cancels the dialog for so many changes, and is not asked again.
    let bulk = "for (let n = 0; n < 30; n++) await save(`w${n}`, '1')";
    client.call("run_workflow", failing(bulk)).fails(Refused);
    assert_eq!(
        (mac.log("dialogs").len(), saved(&mac)),
        (1, json!({"a": "1"}))
    );

    let inner =
        "workflows.run({atomic: true, code: \"await workflows.delete({id: 'a'}); null.x\"})";
    let outer = format!("await save('b', '1'); try {{ await {inner} }} catch {{}}");
    mac.connect()
        .call("run_workflow", workflow(&outer, true))
        .ok();
    assert_eq!(saved(&mac), json!({"a": "1", "b": "1"}));
    let run = workflow(changing, true).to_string();
    mac.cli(&["call", "workflows.run", &run, "--deny", "changes.*"])
        .failed_with(1);
    assert_eq!(saved(&mac), json!({"a": "1", "b": "1"}));
}

#[test]
fn an_atomic_workflow_that_is_cancelled_or_times_out_undoes_its_changes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut run = workflow("await save('a', '1'); await sleep(60000)", true);
    let call = client.start_call("run_workflow", run.clone());
    eventually("it is saved", || changes(&mac, json!({})).len() == 1);
    client.notify("notifications/cancelled", json!({"requestId": call}));
    eventually("it is undone", || changes(&mac, json!({})).len() == 2);
    run["timeout_seconds"] = json!(1);
    client.call("run_workflow", run).fails(Failed);
    assert_eq!(saved(&mac), json!({}));
}

#[test]
fn a_change_to_the_profile_is_undone() {
    let mac = Mac::sample();
    let view = || mac.connect().resource("context://user/profile");
    let data = json!({"preferences": {"favorite-shortcuts": ["Shrink"]}});
    mac.connect()
        .usage(json!({"action": "update", "data": data}))
        .ok();
    let trip = super::round_trip::RoundTrip::new(&mac, view);
    trip.check(
        "shortcuts.usage",
        &json!({"action": "remove", "data": data}),
    );
    let data = json!({"preferences": {"workflow-patterns": {"morning": ["Echo", "Shrink"]}}});
    trip.check(
        "shortcuts.usage",
        &json!({"action": "update", "data": data}),
    );
}
