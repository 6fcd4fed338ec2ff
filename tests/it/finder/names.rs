//! How a path or a query finds a file whose name is spelt a little differently.

use serde_json::json;

use super::{count, link, names};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const TYPED: &str = "~/Ana's work/Ana's plan.txt";

#[test]
fn every_action_finds_a_look_alike_in_any_part_of_a_path_and_shows_it() {
    for (action, arguments) in [
        ("read", json!({"path": TYPED})),
        ("details", json!({"path": TYPED})),
        ("open", json!({"path": TYPED})),
        ("reveal", json!({"path": TYPED})),
        ("rename", json!({"path": TYPED, "name": "Ana's plan.txt"})),
        ("trash", json!({"paths": [TYPED]})),
        ("copy", json!({"paths": [TYPED]})),
        (
            "move",
            json!({"paths": "~/Desktop/photo.png", "folder": "~/Ana's work"}),
        ),
        ("list", json!({"folder": "~/Ana's work"})),
        ("create_folder", json!({"path": "~/Ana's work/new"})),
    ] {
        let action = format!("finder.{action}");
        let mac = Mac::sample().set("ASK", &action);
        mac.edit(|mac| mac["dialog"] = json!("Allow"));
        mac.write("Ana’s work/Ana’s plan.txt", "Tea");
        mac.connect().action(&action, arguments).ok();
        assert_has(&json!(mac.log("dialogs")).to_string(), "Ana’s work");
        assert!(!mac.home("Ana's work").exists(), "{action}");
    }
    let mac = Mac::sample();
    mac.write("Ana’s work/a.txt", "");
    let export = json!({"path": "~/Ana's work/Budget.pdf"});
    mac.connect().action("numbers.save", export).ok();
    assert_eq!(count(&mac, "Ana’s work"), 2);
}

#[test]
fn the_exact_name_wins_and_neither_several_nor_an_accent_is_guessed_at() {
    let mac = Mac::sample();
    for name in ["a'b", "a’b", "c’d", "c‘d", "café"] {
        mac.write(&format!("Work/{name}"), name);
    }
    let mut client = mac.connect();
    let mut read = |name| client.action("finder.read", json!({"path": format!("~/Work/{name}")}));
    assert_eq!(read("a'b").json()["text"], "a'b");
    let several = read("c'd").fails(BadInput);
    assert_has(&several, "c’d");
    assert_has(&several, "c‘d");
    read("cafe").fails(NotFound);
}

#[test]
fn a_closed_path_gets_one_answer_whether_or_not_look_alikes_exist() {
    let mac = Mac::sample();
    mac.write(".ssh/other", "");
    link(&mac, "Desktop/Ana’s door", ".ssh");
    let mut client = mac.connect();
    let mut answers = || {
        ["~/.ssh/a'b", "~/Desktop/Ana's door/a'b"].map(|path| {
            let read = client.action("finder.read", json!({"path": path}));
            let trashed = client.action("finder.trash", json!({"paths": [path]}));
            (read.fails(Refused), trashed.fails(Refused))
        })
    };
    let without = answers();
    for name in [".ssh/a’b", ".ssh/a‘b"] {
        mac.write(name, "secret");
        assert_eq!(answers(), without);
    }
}

#[test]
fn a_file_url_names_only_the_file_that_it_spells() {
    let mac = Mac::sample();
    mac.write("Work/Bill", "cut short");
    let url = format!("file://{}", mac.write("Work/Bill #3?", "whole").display());
    let mut client = mac.connect();
    let mut read = |path: &str| client.action("finder.read", json!({"path": path}));
    assert_eq!(read(&url).json()["text"], "whole");
    read(&url.replace("Work/", "Work/%2e%2e/Work/")).fails(Refused);
    read(&url.replace("file://", "file://server")).fails(Refused);
    read(&url.replace("Work/", "Work/.\t./Work/")).fails(Refused);
    let colon = format!("file://{}", mac.write("Work/Plan:", "colon").display());
    assert_eq!(read(&colon).json()["text"], "colon");
}

#[test]
fn a_returned_path_never_comes_to_mean_its_look_alike() {
    let mac = Mac::sample();
    let plain = mac.write("Work/plan.txt", "");
    mac.write("Desktop/pl\u{200b}an.txt", "");
    let mut client = mac.connect();
    let moving = json!({"paths": ["~/Desktop/plan.txt"], "folder": "~/Work"});
    let moved = client.action("finder.move", moving).json();
    let trashing = json!({"paths": [moved["results"][0]["path"]]});
    client.action("finder.trash", trashing.clone()).ok();
    client.action("finder.trash", trashing).fails(NotFound);
    assert!(plain.exists());
}

#[test]
fn look_alikes_do_not_turn_the_refusal_of_a_closed_path_into_another_error() {
    let mac = Mac::sample();
    for name in ["a’b/file", "a‘b/file", ".ssh/key"] {
        mac.write(name, "");
    }
    let path = json!({"path": "~/a'b/../.ssh/key"});
    mac.connect().action("finder.read", path).fails(Refused);
}

#[test]
fn a_file_and_a_link_to_it_are_two_items_to_copy() {
    let mac = Mac::sample();
    mac.write("Work/kept", "");
    link(&mac, "Desktop/link.txt", "Documents/notes.txt");
    let paths = ["~/Documents/notes.txt", "~/Desktop/link.txt"];
    let copying = json!({"paths": paths, "folder": "~/Work"});
    mac.connect().action("finder.copy", copying).ok();
    assert_eq!(count(&mac, "Work"), 3);
}

#[test]
fn a_list_and_a_search_match_the_same_names() {
    let mac = Mac::sample();
    let all = ["Sam’s stand-up.txt", "Søren.pdf", "takeoff 2026.md"];
    for name in all {
        mac.write(&format!("Work/{name}"), "");
    }
    let mut client = mac.connect();
    for (query, wanted) in [
        (json!("sam's standup"), &all[..1]),
        (json!("\"sam's stand-up\""), &all[..1]),
        (json!("soren"), &all[1..2]),
        (json!("Søren"), &all[1..2]),
        (json!("take-off"), &all[2..]),
        (json!("t*ff"), &all[2..]),
        (json!(["*.pdf", "2026"]), &all[1..]),
        (json!("*"), &all[..]),
        (json!("sam pdf"), &[]),
    ] {
        for (action, key) in [("list", "query"), ("search", "query"), ("search", "name")] {
            let arguments = json!({"folder": "~/Work", key: query});
            let found = client.action(&format!("finder.{action}"), arguments).json();
            let mut found = names(&found);
            found.sort_unstable();
            assert_eq!(found, wanted, "{action} {key} {query}");
        }
    }
}

#[test]
fn a_page_follows_the_last_although_its_files_have_gone_and_a_bad_path_fails_alone() {
    let mac = Mac::sample();
    for name in ["a", "b", "c", "d"] {
        mac.write(&format!("Work/{name}"), "");
    }
    let mut client = mac.connect();
    let first = client.action("finder.list", json!({"folder": "~/Work", "limit": 2}));
    let paths = [
        "~/Work/a",
        "relative",
        "~/.ssh/key",
        "selected",
        "~/Work/a",
        "~/Work/b",
    ];
    let moved = client.action(
        "finder.move",
        json!({"paths": paths, "folder": "~/Desktop"}),
    );
    assert_eq!(moved.json()["failed"], 4);
    let rest = json!({"folder": "~/Work", "cursor": first.json()["next_cursor"]});
    assert_eq!(
        names(&client.action("finder.list", rest).json()),
        ["c", "d"]
    );
}

#[test]
fn a_list_is_in_finders_order() {
    let mac = Mac::sample();
    let all = [
        "_a", "1", "2", "010", "10.5", "100", "a 2 b", "A 10", "a.txt", "a2", "é", "f",
    ];
    for name in all {
        mac.write(&format!("Work/{name}"), "");
    }
    let listed = mac
        .connect()
        .action("finder.list", json!({"folder": "~/Work"}));
    assert_eq!(names(&listed.json()), all);
}

#[test]
fn a_search_finds_any_spelling_of_a_name_and_the_usual_ones_of_a_text() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (query, own, is_in_text) in [
        ("rocknroll", "rock'n'roll", true),
        ("rock'n'roll", "rock’n’roll", true),
        ("motherinlaw", "mother-in-law", true),
        ("standup", "stand-up", true),
        ("stand-up", "standup", true),
        ("stand-up", "stand up", true),
        ("obrien", "O’Brien", true),
        ("jackinthebox", "jack–in–the–box", false),
        ("smorrebrods", "Smørrebrød’s", false),
    ] {
        let named = mac.write(&format!("Work/{own}.txt"), "");
        let holding = mac.write("Work/holding", if is_in_text { own } else { "" });
        let apart = String::from_iter(query.chars().flat_map(|c| [c, 'x']));
        let decoy = mac.write(&format!("Work/{apart}"), "");
        for (key, count) in [("query", 1 + usize::from(is_in_text)), ("name", 1)] {
            let found = client
                .action("finder.search", json!({"folder": "~/Work", key: query}))
                .json();
            assert_eq!(found["total"], count, "{key} {query}");
            assert_eq!(found["items"][0]["path"], json!(named));
        }
        [named, holding, decoy]
            .iter()
            .try_for_each(std::fs::remove_file)
            .expect("tidy");
    }
    for length in [8, 16, 32, 120] {
        let words = vec!["s".repeat(length); 121 / (length + 1)];
        let query = json!({"query": words.join(" ")});
        assert_eq!(client.action("finder.search", query).json()["total"], 0);
    }
    let long = json!({"query": format!("plumber {}", "x".repeat(120))});
    let found = client.action("finder.search", long).json();
    assert!(found["partial"].is_string() && found.get("total").is_none());
}

#[test]
fn a_name_that_is_given_back_changes_nothing() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for name in ["a.txt", " padded ", "Ana’s", "e\u{301}", r"a\ b"] {
        let path = mac.write(&format!("Work/{name}"), "");
        let renamed = client.action("finder.rename", json!({"path": path, "name": name}));
        assert!(
            renamed.json()["unchanged"] == true && path.exists(),
            "{name}"
        );
    }
}

#[test]
fn duplicates_that_are_made_at_once_each_get_a_name() {
    let mac = Mac::sample();
    let file = mac.write("Work/a.txt", "tea");
    super::meanwhile(&mac, "ditto", "echo other > 'Work/a copy.txt'");
    let mut client = mac.connect();
    let call = json!({"action": "finder.copy", "arguments": {"paths": [file]}});
    let calls = [0, 1].map(|_| client.start_call("run_action", call.clone()));
    for call in calls {
        let path = client.reply(call).json()["results"][0]["path"].take();
        assert_eq!(
            std::fs::read_to_string(path.as_str().expect("path")).expect("copy"),
            "tea"
        );
    }
    assert_eq!(count(&mac, "Work"), 4);
}
