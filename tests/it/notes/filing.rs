use serde_json::json;

use super::{APP, id, stored, titles, with_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn a_move_gives_a_result_for_each_note() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["notes"][1]["$readOnly"] = json!(true)
    });
    let mut client = mac.connect();
    let ids = [
        &id(107),
        "Old ideas",
        "Groceries",
        "Parking",
        "Passwords",
        "Nothing",
        &id(107),
    ];
    let results = client
        .action("notes.move", json!({"ids": ids, "folder": "Recipes"}))
        .json()["results"]
        .take();
    let expected = [
        r#""previous":{"folder":"iCloud/Work/Clients"}"#,
        r#""folder":"iCloud/Recipes""#,
        "did not move",
        "another account",
        "is locked",
        "No note",
        "given twice",
    ];
    assert_eq!(results.as_array().map(Vec::len), Some(expected.len()));
    for (at, expected) in expected.into_iter().enumerate() {
        assert_has(&results[at].to_string(), expected);
    }
    let found = client
        .call("notes_search", json!({"folder": "Recipes"}))
        .json();
    assert_eq!(titles(&found), ["Crème brûlée", "Meeting", "Old ideas"]);
    let again = json!({"ids": ["Old ideas"], "folder": "Recipes"});
    assert_eq!(
        client.action("notes.move", again).json(),
        json!({"results": [{"id": id(108), "title": "Old ideas", "folder": "iCloud/Recipes", "unchanged": true}]})
    );
    for (folder, expected, kind) in [
        ("Recently Deleted", "notes.trash", BadInput),
        ("Tagged", "did not move", Failed),
    ] {
        assert_has(
            &client
                .action("notes.move", json!({"ids": ["Ideas"], "folder": folder}))
                .fails(kind),
            expected,
        );
    }
}

#[test]
fn trashing_is_never_permanent_in_any_language() {
    for (granted, name) in [
        (true, "Nýlega eytt"),
        (false, "Nýlega eytt"),
        (false, "Zuletzt gelöscht"),
    ] {
        let mac = with_disk_access(granted);
        mac.edit_content(APP, |content| content["folders"][1]["name"] = json!(name));
        let trash = stored(&mac, 108)["$folder"].take();
        let mut client = mac.connect();
        let mut trash_all = || {
            client.action(
                "notes.trash",
                json!({"ids": ([108, 100, 106, 107].map(id))}),
            )
        };
        assert_eq!(
            trash_all().json()["results"][2]["previous"]["folder"],
            "iCloud/Work"
        );
        assert_has(&trash_all().fails(BadInput), "already in Recently Deleted");
        for key in [108, 100, 106, 107] {
            assert_eq!(stored(&mac, key)["$folder"], trash, "{key} in {name}");
        }
        assert_eq!(
            client
                .call("notes_search", json!({"query": "garden"}))
                .json()["notes"],
            json!([])
        );
        assert!(mac.log("dialogs").is_empty());
    }
}

#[test]
fn a_note_that_will_not_be_trashed_stays_in_its_folder() {
    for ignored in ["move", "delete"] {
        let mac = with_disk_access(false);
        mac.edit_content(APP, |content| {
            content["notes"][6]["$readOnly"] = json!(ignored)
        });
        let before = stored(&mac, 106);
        assert_has(
            &mac.connect()
                .action("notes.trash", json!({"ids": [id(106)]}))
                .fails(Failed),
            &format!("did not {ignored}"),
        );
        assert_eq!(stored(&mac, 106), before);
    }
}

#[test]
fn trashing_in_a_mail_account_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client
        .action("notes.trash", json!({"ids": ["Parking"]}))
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "perhaps for good");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    assert_has(
        &client
            .action("notes.trash", json!({"ids": ["Parking"]}))
            .ok(),
        r#""deleted":{"folder":"Fastmail/Notes"}"#,
    );
}

#[test]
fn a_batch_stops_at_an_unknown_outcome() {
    let mac = Mac::sample();
    mac.edit_app(APP, json!({"crash": "writes"}));
    let before = stored(&mac, 101);
    let error = mac
        .connect()
        .action("notes.trash", json!({"ids": ["Ideas", "Groceries"]}))
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not");
    assert_has(&error, "Not tried");
    assert_eq!(stored(&mac, 101), before);
}

#[test]
fn folders_are_made_and_listed_by_path() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut create = |name, parent| {
        client.action(
            "notes.create_folder",
            json!({"name": name, "parent": parent}),
        )
    };
    assert_eq!(
        create("Acme", "Clients").json()["path"],
        "iCloud/Work/Clients/Acme"
    );
    assert_eq!(create("Acme", "").json()["path"], "iCloud/Acme");
    assert_eq!(create("acme", "icloud").json()["existed"], true);
    assert_has(
        &create("Recently Deleted", "").fails(BadInput),
        "Nothing can be put",
    );
    client
        .call(
            "notes_create",
            json!({"title": "Hello", "folder": "iCloud/Acme"}),
        )
        .ok();
    let listed = client.action("notes.folders", json!({})).json();
    assert_eq!(
        (
            &listed["folders"][1]["path"],
            &listed["folders"][1]["notes"]
        ),
        (&json!("iCloud/Acme"), &json!(1))
    );
    assert_eq!(listed["folders"][2]["shared"], true);
    assert_eq!(listed["folders"][4]["recently_deleted"], true);
    assert_eq!(
        client
            .action("notes.folders", json!({"query": "acme"}))
            .json()["total"],
        2
    );
}
