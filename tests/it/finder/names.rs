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
