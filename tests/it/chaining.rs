use serde_json::json;

use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn text_lists_and_files_pass_along() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_eq!(
        client
            .call(
                "chain_shortcuts",
                json!({"steps": ["echo", {"name": "Uppercase"}], "input": "hi"})
            )
            .ok(),
        "HI"
    );
    assert_eq!(
        client
            .call(
                "chain_shortcuts",
                json!({"steps": ["Grocery List", "Uppercase"]})
            )
            .json(),
        json!(["MILK", "SOUP, ETC.", "RICE"])
    );
    assert_eq!(
        client
            .call(
                "chain_shortcuts",
                json!({"steps": ["Battery Status", "Echo"]})
            )
            .json()["level"],
        82
    );
    assert_eq!(
        client
            .call("chain_shortcuts", json!({"steps": ["Shrink", "Echo"]}))
            .images()
            .len(),
        1
    );
    assert_has(
        &client
            .call("chain_shortcuts", json!({"steps": ["Lights Off", "Echo"]}))
            .ok(),
        "got no input",
    );
    assert_eq!(mac.history().len(), 10);
    assert_eq!(mac.temporary_files(), 0);
}

#[test]
fn an_empty_text_keeps_its_place_in_a_list() {
    let mac = Mac::with_shortcuts(
        json!([{"name": "A", "does": {"returns": ["x", "", "y"]}}, {"name": "B", "does": "echo"}]),
    );
    assert_eq!(
        mac.connect()
            .call("chain_shortcuts", json!({"steps": ["A", "B"]}))
            .json(),
        json!(["x", "", "y"])
    );
}

#[test]
fn every_step_is_resolved_before_any_starts() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let error = client
        .call(
            "chain_shortcuts",
            json!({"steps": ["Echo", "Uppercas", "Untitled"]}),
        )
        .fails(NotFound);
    assert_has(&error, "Step 2: No shortcut");
    assert_has(&error, "Step 3: \"Untitled\" fits more than one");
    assert_has(
        &client
            .call("chain_shortcuts", json!({"steps": []}))
            .fails(BadInput),
        "1 to 20",
    );
    assert!(mac.log("runs").is_empty());
}

#[test]
fn a_failure_reports_what_had_already_run() {
    let mac = Mac::sample();
    let error = mac
        .connect()
        .call(
            "chain_shortcuts",
            json!({"steps": ["Uppercase", "Check Server", "Echo"], "input": "hi"}),
        )
        .fails(Failed);
    for part in [
        "step 2 of 3",
        "hostname",
        "Already ran (1 step): \"Uppercase\"",
        "[\"HI\"]",
        "Not started: \"Echo\"",
    ] {
        assert_has(&error, part);
    }
    assert_eq!(mac.log("runs").len(), 2);
}
