//! Undoing changes to Notes.

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use super::steps::*;
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const APP: &str = "com.apple.Notes";
const STYLED: &str = "<div><b><span style=\"font-size: 24px\">Ideas</span></b></div>\n\
    <div style=\"text-align: center\"><font face=\"Georgia\" color=\"#FF0000\">A poem</font></div>\n\
    <div>&nbsp R&ampD; $19<sup>99</sup></div>\n<div><br></div>\n\
    <ul class=\"Apple-dash-list\">\n<li>one</li>\n</ul>\n";

/// A Mac whose note Ideas has formatting that Markdown lacks.
fn styled(full_disk_access: bool) -> Mac {
    let mac = Mac::described(json!({"full_disk_access": full_disk_access}));
    mac.edit_content(APP, |content| content["notes"][0]["body"] = json!(STYLED));
    mac
}

/// The folders, and each note that is not deleted, as Notes keeps them. An item that is made again
/// has a new id, so folders go by their names.
fn view(mac: &Mac) -> Value {
    let content = mac.content(APP);
    let all = |key: &str| content[key].as_array().expect("a list").iter();
    let folder = |id: &Value| {
        let found = all("folders").find(|it| it["id"] == *id);
        found.map(|it| json!([it["name"], it["$account"]]))
    };
    let folders = all("folders").map(|it| json!([folder(&it["id"]), folder(&it["$parent"])]));
    let notes = all("notes").map(|it| json!([folder(&it["$folder"]), it["name"], it["body"]]));
    let notes = notes.filter(|it| it[0][0] != "Recently Deleted");
    folders.chain(notes).collect()
}

fn type_in(mac: &Mac, position: usize, html: &str) {
    mac.edit_content(APP, |content| {
        let note = &mut content["notes"][position];
        note["body"] = json!(format!("{}{html}", note["body"].as_str().expect("a body")));
    });
}

#[test]
fn an_edit_is_undone_to_the_notes_own_markup() {
    let mac = styled(true);
    let trip = RoundTrip::new(&mac, || view(&mac));
    for (action, arguments) in [
        (
            "notes.append",
            json!({"id": "Ideas", "text": "[Map](https://example.com/)"}),
        ),
        (
            "notes.append",
            json!({"id": "Ideas", "text": "| a |\n| - |\n| 1 |"}),
        ),
        (
            "notes.replace",
            json!({"id": "Ideas", "title": "Other", "text": "Plain"}),
        ),
        (
            "notes.replace",
            json!({"id": "Ideas", "old": "poem", "text": "song"}),
        ),
    ] {
        trip.check(action, &arguments);
    }
    assert_eq!(mac.content(APP)["notes"][0]["body"], STYLED);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn an_edit_that_asked_is_undone_unasked_and_says_what_may_be_missing() {
    let mac = styled(false);
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let before = view(&mac);
    let id = change(
        &mac,
        "notes.replace",
        json!({"id": "Ideas", "text": "Plain"}),
    );
    assert_has(&undo(&mac, &id).ok(), "Only what scripts can read");
    assert_eq!((view(&mac), mac.log("dialogs").len()), (before, 1));
}

#[test]
fn new_and_moved_notes_and_new_folders_are_undone_unasked() {
    for granted in [true, false] {
        let mac = styled(granted);
        let trip = RoundTrip::new(&mac, || view(&mac));
        for (action, arguments) in [
            ("notes.create", json!({"text": "Plan", "folder": "Work"})),
            (
                "notes.create",
                json!({"text": "Bay", "folder": "Fastmail/Notes"}),
            ),
            (
                "notes.create_folder",
                json!({"name": "Old", "parent": "Work"}),
            ),
            (
                "notes.move",
                json!({"ids": ["Ideas", "Old ideas"], "folder": "Clients"}),
            ),
            (
                "notes.trash",
                json!({"ids": ["Whiteboard", "Crème brûlée"]}),
            ),
        ] {
            trip.check(action, &arguments);
        }
        assert!(mac.log("dialogs").is_empty());
    }
}

#[test]
fn a_batch_from_many_folders_is_undone_in_one_call() {
    let mac = Mac::sample();
    let meetings = [6, 7].map(|at| mac.content(APP)["notes"][at]["id"].take());
    let ids = json!(["Ideas", "Crème brûlée", meetings[0], meetings[1]]);
    assert_cheap_to_undo(&mac, "notes.trash", json!({"ids": ids}));
    assert_cheap_to_undo(&mac, "notes.move", json!({"ids": ids, "folder": "Work"}));
}

#[test]
fn a_later_change_is_reported_and_the_rest_go_ahead() {
    let mac = styled(true);
    let added = change(&mac, "notes.append", json!({"id": "Ideas", "text": "Ours"}));
    let again = change(&mac, "notes.append", json!({"id": "Ideas", "text": "More"}));
    assert_stopped(&mac, APP, &added);
    type_in(&mac, 0, "<div>Theirs</div>\n");
    assert_stopped(&mac, APP, &again);

    let folder = change(&mac, "notes.create_folder", json!({"name": "Trip"}));
    let note = change(
        &mac,
        "notes.create",
        json!({"text": "Plan", "folder": "Trip"}),
    );
    assert_stopped(&mac, APP, &folder);
    type_in(&mac, 10, "<div>Theirs</div>\n");
    assert_stopped(&mac, APP, &note);

    let moved = json!({"ids": ["Ideas", "Groceries"], "folder": "Recipes"});
    let moved = change(&mac, "notes.move", moved);
    let folders = mac.content(APP)["folders"].take();
    mac.edit_content(APP, |it| {
        it["notes"][1]["$folder"] = folders[2]["id"].clone()
    });
    type_in(&mac, 0, "<div>An edit does not stop a move.</div>\n");
    assert_eq!(undo(&mac, &moved).json()["failed"], 1);
    let notes = mac.content(APP)["notes"].take();
    assert_eq!(notes[0]["$folder"], folders[0]["id"]);
    assert_eq!(notes[1]["$folder"], folders[2]["id"]);
}

#[test]
fn a_highlight_that_was_added_since_is_not_lost_unasked() {
    let mac = styled(false);
    let mut client = mac.connect();
    client.action("notes.create", json!({"text": "Log"})).ok();
    let added = client.action("notes.append", json!({"id": "Log", "text": "One"}));
    mac.edit_content(APP, |content| {
        content["notes"][10]["$highlights"] = json!(true);
        content["notes"][10]["modification date"] = json!({"$date": "2031-01-01T00:00:00.000Z"});
    });
    undo(&mac, &added.change()).fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "If it has highlights");
    assert_eq!(mac.content(APP)["notes"][10]["$highlights"], true);
}

#[test]
fn several_changes_to_one_note_are_undone_in_turn_and_redone() {
    let mac = styled(true);
    let before = view(&mac);
    for (action, arguments) in [
        ("notes.create_folder", json!({"name": "Trip"})),
        ("notes.create", json!({"text": "Plan", "folder": "Trip"})),
        ("notes.append", json!({"id": "Plan", "text": "R&D; <more>"})),
        ("notes.append", json!({"id": "Ideas", "text": "One"})),
        ("notes.move", json!({"ids": ["Ideas"], "folder": "Trip"})),
        ("notes.replace", json!({"id": "Ideas", "text": "Two"})),
        ("notes.trash", json!({"ids": ["Ideas"]})),
    ] {
        change(&mac, action, arguments);
    }
    let after = view(&mac);
    let undone = undo_everything(&mac);
    assert_eq!(view(&mac), before);
    undo_whole(&mac, &undone);
    assert_eq!(view(&mac), after);
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_call_that_was_cut_off_makes_no_twin() {
    let mac = styled(true);
    let before = view(&mac);
    for (action, arguments) in [
        ("notes.append", json!({"id": "Ideas", "text": "one"})),
        (
            "notes.append",
            json!({"id": "Ideas", "text": "**A & B**\n\n- c\n- d"}),
        ),
        ("notes.create", json!({"title": "Plan", "text": "- a"})),
        ("notes.create_folder", json!({"name": "Trip"})),
    ] {
        cut_off(&mac, APP, action, &arguments);
        let once = view(&mac);
        let id = repeat(&mac, action, &arguments);
        assert_eq!(view(&mac), once, "{arguments}");
        undo_whole(&mac, &id);
        assert_eq!(view(&mac), before, "{arguments}");
    }
    let line = json!({"id": "Ideas", "text": "Again"});
    cut_off(&mac, APP, "notes.append", &line);
    type_in(&mac, 0, "<div>Again and again</div>\n");
    undo_whole(&mac, &repeat(&mac, "notes.append", &line));
    let body = mac.content(APP)["notes"][0]["body"].take();
    assert_eq!(body, format!("{STYLED}<div>Again and again</div>\n"));
}

#[test]
fn an_addition_that_was_cut_off_and_lost_is_made_though_the_note_has_such_a_line() {
    let mac = styled(true);
    let (before, line) = (mac.content(APP), json!({"id": "Ideas", "text": "one"}));
    cut_off(&mac, APP, "notes.append", &line);
    mac.edit_content(APP, |content| {
        *content = before;
        content["notes"][0]["modification date"] = json!({"$date": "2020-01-01T00:00:00.000Z"});
    });
    // The database has seen the lost edit, so this one asks.
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    assert_lacks(
        &mac.connect().action("notes.append", line).ok(),
        "had worked",
    );
    let body = mac.content(APP)["notes"][0]["body"].to_string();
    assert_eq!(body.matches(">one<").count(), 2);
}

#[test]
fn a_change_in_a_hidden_folder_is_hidden_and_a_trashed_note_still_comes_back() {
    let mac = styled(true);
    let hidden = [
        (
            "notes.create",
            json!({"text": "Secret", "folder": "Clients"}),
        ),
        ("notes.append", json!({"id": "Secret", "text": "More"})),
        ("notes.trash", json!({"ids": ["Secret"]})),
        (
            "notes.move",
            json!({"ids": ["Groceries"], "folder": "Work"}),
        ),
        (
            "notes.create_folder",
            json!({"name": "Secret", "parent": "Work"}),
        ),
    ];
    let hidden = hidden.map(|(action, arguments)| change(&mac, action, arguments));
    let before = view(&mac);
    let trashed = change(&mac, "notes.trash", json!({"ids": ["Ideas"]}));
    let mac = mac.set("HIDE", "Work");
    let listed = mac.connect().action("changes.search", json!({})).ok();
    assert_has(&listed, &trashed);
    for id in hidden {
        assert_lacks(&listed, &id);
        undo(&mac, &id).fails(NotFound);
    }
    undo_whole(&mac, &trashed);
    assert_eq!(view(&mac), before);
}

#[test]
fn the_journal_lists_no_words_of_an_edit_to_a_shared_note() {
    let mac = Mac::sample().set("ALLOW", "send");
    let edit = json!({"id": "Holiday plan", "old": "Lisbon", "text": "Porto"});
    let id = change(&mac, "notes.replace", edit);
    let listed = mac.connect().action("changes.search", json!({})).ok();
    assert_has(&listed, &id);
    for word in ["Lisbon", "Porto"] {
        assert_lacks(&listed, word);
    }
}
