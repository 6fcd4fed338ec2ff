//! Whether `find_actions` understands everyday requests. Each line of the two files is an action and
//! a request, written and labelled by a model. Search was tuned on `tuning.tsv`; `held_out.tsv`
//! was written afterwards, without sight of it, and must never be tuned on.

use std::io::Write;

use serde_json::json;

use crate::support::Mac;

const TUNING: &str = include_str!("requests/tuning.tsv");
const HELD_OUT: &str = include_str!("requests/held_out.tsv");

fn check(mac: &Mac, name: &str, requests: &str) {
    let mut client = mac.connect();
    let mut misses = Vec::new();
    for line in requests.lines() {
        let (wanted, request) = line.split_once('\t').expect("an action and a request");
        let found = client
            .call("find_actions", json!({"query": request, "limit": 3}))
            .json();
        let ids: Vec<_> = found["actions"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|action| action["id"].as_str())
            .collect();
        misses.extend((!ids.contains(&wanted)).then(|| format!("{line}: {}", ids.join(", "))));
    }
    let total = requests.lines().count();
    writeln!(
        std::io::stderr(),
        "find_actions, {name}: {} of {total} in the first three",
        total - misses.len()
    )
    .expect("stderr");
    assert!(misses.len() * 20 <= total, "{}", misses.join("\n"));
}

#[test]
fn the_right_action_is_in_the_first_three_for_the_tuning_requests() {
    check(&Mac::sample(), "tuning", TUNING);
}

#[test]
fn the_right_action_is_in_the_first_three_for_the_held_out_requests() {
    check(&Mac::sample(), "held out", HELD_OUT);
}

/// Real dictionaries make it harder, since their terms compete with our actions.
#[test]
#[ignore = "needs ../shared"]
fn the_right_action_is_in_the_first_three_beside_real_dictionaries() {
    let mac = Mac::with_real_dictionaries();
    check(&mac, "tuning, with real dictionaries", TUNING);
    check(&mac, "held out, with real dictionaries", HELD_OUT);
}

#[test]
fn every_example_phrase_names_an_action() {
    let actions = Mac::sample().cli(&["actions", "--json"]).json();
    let ids: Vec<_> = actions
        .as_array()
        .expect("actions")
        .iter()
        .map(|action| &action["id"])
        .collect();
    for line in include_str!("../../data/phrases.tsv").lines() {
        assert!(
            line.split_once('\t')
                .is_some_and(|(id, _)| ids.contains(&&json!(id))),
            "{line}"
        );
    }
}
