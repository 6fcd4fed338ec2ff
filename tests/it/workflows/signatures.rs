//! The TypeScript that describes the actions.

use serde_json::json;

use crate::support::{Mac, assert_has};

#[test]
fn find_actions_gives_a_signature_or_on_request_the_schemas() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let brief = client
        .call(
            "find_actions",
            json!({"query": "workflows.search", "limit": 1}),
        )
        .json();
    assert_eq!(
        brief["actions"][0]["signature"],
        "workflows.search({/** Words that each must have. */ query?: string, limit?: number, cursor?: string}): \
         Promise<{total: number, workflows: {id: string, description: string}[], next_cursor?: string}>"
    );
    let full = client
        .call(
            "find_actions",
            json!({"query": "workflows.search", "json_schema": true}),
        )
        .json();
    assert_eq!(
        full["actions"][0]["input_schema"]["properties"]["query"]["type"],
        "string"
    );
}

#[test]
fn a_description_cannot_end_its_comment() {
    let mac = Mac::sample();
    let saved = json!({"name": "odd", "description": "a */ b", "code": "1"});
    mac.connect().action("workflows.save", saved).ok();
    let types = mac.cli(&["actions", "--types"]).ok();
    assert_has(
        &types,
        "/** a *\\/ b */\n    odd: (input?: {}) => Promise<any>;",
    );
    assert_has(&types, "declare const mail: typeof mac.mail;");
}

#[test]
fn every_action_names_its_result_unless_the_user_decides_it() {
    let actions = Mac::sample().cli(&["actions", "--json"]).json();
    let untyped = actions
        .as_array()
        .expect("actions")
        .iter()
        .filter(|action| action["output_schema"].is_null());
    let ids: Vec<_> = untyped.map(|action| &action["id"]).collect();
    assert_eq!(
        ids,
        [
            "shortcuts.run",
            "shortcuts.chain",
            "script.run",
            "script.tell",
            "workflows.run"
        ]
    );
}

/// Getting every page depends on it.
#[test]
fn every_paged_action_can_be_looped_over() {
    let types = Mac::sample().cli(&["actions", "--types"]).ok();
    let is_paged =
        |line: &&str| line.contains("limit?: number") && line.contains("cursor?: string");
    let paged: Vec<_> = types.lines().filter(is_paged).collect();
    assert!(paged.len() > 15);
    // One has sections, each with its own pages, and the other counts lines of one text.
    let has_one_list = |line: &&&str| !line.trim().starts_with("usage:") && !line.contains("lines");
    for line in paged.iter().filter(has_one_list) {
        assert_has(line, ") => Listing<");
        assert_has(line, "next_cursor?: string");
    }
}
