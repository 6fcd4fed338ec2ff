//! Purposes, the profile, the history and statistics.

use std::os::unix::fs::PermissionsExt;

use jiff::{Timestamp, ToSpan};
use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const PROFILE: &str = "context://user/profile";

fn write_history(mac: &Mac, runs: impl IntoIterator<Item = (Timestamp, &'static str, u32, bool)>) {
    let line = |(timestamp, shortcut, duration, success)| {
        format!(
            "{}\n",
            json!({"timestamp": timestamp, "shortcut": shortcut, "duration": duration, "success": success})
        )
    };
    mac.write(
        ".shortcuts-mcp/history.jsonl",
        runs.into_iter().map(line).collect::<String>(),
    );
}

#[test]
fn the_newest_eight_purposes_are_kept_without_repeats() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let purposes: Vec<_> = (1..=10).map(|number| format!("goal {number}")).collect();
    for purpose in purposes
        .iter()
        .map(String::as_str)
        .chain(["  GOAL   10 ", " "])
    {
        client
            .call("run_shortcut", json!({"name": "echo", "purpose": purpose}))
            .ok();
    }
    client
        .call(
            "run_shortcut",
            json!({"name": "Check Server", "purpose": "fails"}),
        )
        .fails(Failed);
    assert_eq!(
        client.resource(PROFILE),
        json!({"annotations": {"Echo": {"purposes": purposes[2..]}}})
    );
    drop(client);
    for path in ["", "history.jsonl", "user-profile.json"] {
        assert_eq!(
            mac.store(path)
                .metadata()
                .expect("stored")
                .permissions()
                .mode()
                & 0o077,
            0,
            "{path}"
        );
    }
}

#[test]
fn purposes_favourites_and_runs_follow_a_rename_even_a_swap() {
    let mac = Mac::with_shortcuts(json!([{"name": "A"}, {"name": "B"}]));
    mac.cli(&["run", "A", "--purpose", "first"]).ok();
    mac.cli(&["run", "B", "--purpose", "second"]).ok();
    mac.cli(&[
        "call",
        "shortcuts.usage",
        r#"{"action":"update","data":{"preferences":{"favorite-shortcuts":["A"]}}}"#,
    ])
    .ok();
    mac.edit(|mac| {
        mac["shortcuts"][0]["name"] = json!("B");
        mac["shortcuts"][1]["name"] = json!("A");
    });
    let expected = |first: Value| json!({"annotations": {"A": {"purposes": ["second"]}, "B": {"purposes": first}}, "preferences": {"favorite-shortcuts": ["B"]}});
    let mut client = mac.connect();
    assert_eq!(client.resource(PROFILE), expected(json!(["first"])));
    client
        .call("run_shortcut", json!({"name": "B", "purpose": "second"}))
        .ok();
    assert_eq!(
        client.resource(PROFILE),
        expected(json!(["first", "second"]))
    );
    assert_eq!(
        client.resource("statistics://generated")["per-shortcut"]["B"]["count"],
        2
    );
}

#[test]
fn shortcuts_that_share_a_name_keep_their_own_purposes() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let twins = client
        .call("list_shortcuts", json!({"query": "untitled"}))
        .json();
    client
        .call(
            "run_shortcut",
            json!({"name": twins["shortcuts"][1]["id"], "purpose": "feed the cat"}),
        )
        .ok();
    let found = client
        .call("list_shortcuts", json!({"query": "feed the cat"}))
        .json();
    assert_eq!(
        (&found["total"], &found["shortcuts"][0]["id"]),
        (&json!(1), &twins["shortcuts"][1]["id"])
    );
}

#[test]
fn an_update_merges_and_a_removal_can_be_undone() {
    let mac = Mac::sample();
    let unknown = json!({"theme": {"size": 1.1}, "context": {"mood": "calm"}, "annotations": {"Echo": {"purposes": ["a"], "colour": "red"}}});
    mac.write(".shortcuts-mcp/user-profile.json", unknown.to_string());
    let mut client = mac.connect();
    let data = json!({"annotations": {"echo": {"purposes": ["b"]}}, "preferences": {"favorite-shortcuts": ["Echo", "Shrink"], "workflow-patterns": {"twice": ["Echo", "Echo"]}}});
    client.usage(json!({"action": "update", "data": data})).ok();
    let updated = client
        .usage(json!({"action": "update", "data": data.to_string()}))
        .json();
    assert_eq!(updated["preferences"], data["preferences"]);
    assert_eq!(
        updated["annotations"]["Echo"],
        json!({"purposes": ["a", "b"], "colour": "red"})
    );
    assert_eq!(
        (&updated["theme"], &updated["context"]),
        (&unknown["theme"], &unknown["context"])
    );

    let unwanted = json!({"annotations": {"Echo": {"purposes": ["B"]}}, "preferences": {"favorite-shortcuts": ["shrink"]}});
    let reply =
        client.usage(json!({"action": "remove", "data": unwanted, "resources": ["profile"]}));
    assert_eq!(
        reply.embedded(PROFILE)["preferences"]["favorite-shortcuts"],
        json!(["Echo"])
    );
    assert_eq!(
        reply.embedded(PROFILE)["annotations"]["Echo"]["purposes"],
        json!(["a"])
    );
    assert_has(
        &client
            .usage(json!({"action": "remove", "data": unwanted}))
            .ok(),
        "nothing was removed",
    );
    assert_eq!(
        client
            .usage(json!({"action": "update", "data": reply.json()["removed"]}))
            .json(),
        updated
    );
    assert_has(
        &client.usage(json!({"data": data})).fails(BadInput),
        "not saved",
    );
}

#[test]
fn one_call_says_what_was_used_this_week_and_what_failed() {
    let mac = Mac::sample();
    write_history(
        &mac,
        [(Timestamp::now() - (24 * 30).hours(), "Shrink", 5, false)],
    );
    let mut client = mac.connect();
    for name in ["Echo", "Check Server", "Echo"] {
        client.run(name);
    }
    let week = &client.usage(json!({"since": "last 7 days"})).json()["history"];
    assert_eq!(
        week["most_used"],
        json!([{"name": "Echo", "runs": 2, "failures": 0}, {"name": "Check Server", "runs": 1, "failures": 1}])
    );
    let failed = &client.usage(json!({"failed": true, "limit": 1})).json()["history"];
    assert_eq!(
        (&failed["total"], &failed["runs"][0]["shortcut"]),
        (&json!(2), &json!("Check Server"))
    );
    let older = client
        .usage(json!({"failed": true, "cursor": failed["next_cursor"]}))
        .json();
    assert_eq!(older["history"]["runs"][0]["shortcut"], "Shrink");
    assert_has(&client.usage(json!({"shortcut": "Ecko"})).ok(), "\"Echo\"");
}

#[test]
fn days_are_local_days() {
    let mac = Mac::sample().variable("TZ", "America/Los_Angeles");
    let at = |text: &str| (text.parse().expect("time"), "Echo", 1, true);
    write_history(
        &mac,
        [
            "2026-03-05T07:59:59Z",
            "2026-03-05T08:00:00Z",
            "2026-03-06T02:00:00Z",
            "2026-03-06T08:00:00Z",
        ]
        .map(at),
    );
    let day = mac
        .connect()
        .usage(json!({"since": "2026-03-05", "until": "2026-03-05"}))
        .json();
    let times: Vec<_> = day["history"]["runs"]
        .as_array()
        .expect("runs")
        .iter()
        .map(|run| &run["time"])
        .collect();
    assert_eq!(
        times,
        ["2026-03-05T18:00:00-08:00", "2026-03-05T00:00:00-08:00"]
    );
}

#[test]
fn statistics_are_exact_and_feed_the_prompt() {
    let mac = Mac::sample();
    let now = Timestamp::now();
    // Runs in this hour and the next, so that the clock may turn during the test.
    let ago = |run: u32| now - (24 * i64::from(run % 10 + 1) - i64::from(run / 51)).hours();
    write_history(
        &mac,
        (1..=100).map(|run| (ago(run), "Get Weather", run * 10, run % 4 != 0)),
    );
    let mut client = mac.connect();
    let statistics = client.resource("statistics://generated");
    assert_eq!(
        statistics["executions"],
        json!({"total": 100, "successes": 75, "failures": 25, "unknown": 0})
    );
    assert_eq!(
        statistics["timing"],
        json!({"average": 505, "min": 10, "median": 505, "p95": 950, "max": 1000})
    );
    assert_eq!(
        statistics["per-shortcut"]["Get Weather"]["success-rate"],
        0.75
    );
    assert_eq!(statistics["usual-at-this-hour"], json!({"Get Weather": 50}));
    let week = |name: &str| statistics["trend"][name]["runs"].as_u64().expect("count");
    assert_eq!(week("last-7-days") + week("previous-7-days"), 100);
    assert!((55..=70).contains(&week("last-7-days")));

    let prompt = client.result("prompts/get", json!({"name": "Recommend a Shortcut", "arguments": {"task_description": "weather", "context": "Oslo"}}));
    let text = prompt["messages"][0]["content"]["text"]
        .as_str()
        .expect("text");
    for part in [
        "Task: weather",
        "Context: Oslo",
        "\"success-rate\":0.75",
        "{\"Get Weather\":50}",
    ] {
        assert_has(text, part);
    }
}

#[test]
fn forgetting_asks_first_and_erases_only_what_matches() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.run("Echo");
    client.run("Shrink");
    let forget = json!({"action": "forget", "shortcut": "echo"});
    assert_has(&client.usage(forget.clone()).fails(Refused), "chose Cancel");
    assert_eq!(mac.history().len(), 2);
    let dialog = &mac.log("dialogs")[0];
    assert_eq!(
        (&dialog["buttons"], &dialog["default"]),
        (&json!(["Cancel", "Allow"]), &json!("Cancel"))
    );
    assert_has(
        dialog["text"].as_str().expect("text"),
        "Erase 1 run from the history of shortcuts?\nShortcut: Echo",
    );

    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    assert_has(
        &client
            .usage(json!({"action": "forget", "limit": 1}))
            .fails(BadInput),
        "no `limit`",
    );
    assert_eq!(client.usage(forget.clone()).json(), json!({"forgotten": 1}));
    assert_eq!(client.usage(forget).json(), json!({"forgotten": 0}));
    assert_eq!(mac.history().len(), 1);
    assert_lacks(&json!(mac.history()).to_string(), "Echo");
}

#[test]
fn figures_state_their_filter_and_never_show_a_false_zero() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client.run("Echo").ok();
    mac.edit(|mac| mac["automation"] = json!("denied"));
    client.run("Echo").fails(Permission);
    let reply = client.usage(
        json!({"resources": ["statistics", "history"], "since": "3 days ago", "failed": false}),
    );
    assert_eq!(reply.json()["history"]["failures"], 1);
    let statistics = reply.embedded("statistics://generated");
    assert!(
        statistics["only"]["since"].is_string() && statistics["trend"]["previous-7-days"].is_null()
    );
    assert_eq!(
        statistics["trend"]["runs-by-day"]
            .as_object()
            .expect("days")
            .len(),
        3
    );
    // macOS refused the second run, which is no fault of the shortcut's.
    assert_eq!(statistics["per-shortcut"]["Echo"]["success-rate"], 1.0);
}

#[test]
fn a_failure_to_report_an_edit_does_not_read_as_if_nothing_was_saved() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let data = json!({"preferences": {"favorite-shortcuts": ["Echo"]}});
    let update = json!({"action": "update", "data": data, "resources": ["history"], "cursor": "5"});
    let reply = client.call("shortcuts_usage", update);
    reply.fails(crate::support::ErrorKind::OutcomeUnknown);
    let listed = client.call("list_shortcuts", json!({"query": "Echo"}));
    assert_eq!(listed.json()["shortcuts"][0]["favorite"], true);
}
