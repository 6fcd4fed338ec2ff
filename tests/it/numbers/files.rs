use serde_json::json;

use super::{APP, on_guests, with_faults};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn a_document_is_saved_and_opened_even_if_numbers_never_replies() {
    for faults in [json!({}), json!({"$neverReplies": true})] {
        let mac = with_faults(faults);
        let taken = mac.write("Documents/Taken.numbers", "mine");
        let mut client = mac.connect();
        on_guests(
            &mut client,
            "write",
            json!({"range": "A2", "values": "Zoe"}),
        )
        .ok();
        client.action("numbers.save", json!({})).ok();
        assert_eq!(mac.content(APP)["documents"][0]["modified"], false);
        assert_has(
            &client
                .action("numbers.save", json!({"path": taken}))
                .fails(Refused),
            "already exists",
        );
        client
            .action("numbers.save", json!({"path": "~/Documents/Copy.numbers"}))
            .ok();

        mac.edit_content(APP, |content| content["documents"] = json!([]));
        let mut open = || {
            client
                .action("numbers.open", json!({"path": "~/Documents/Copy.numbers"}))
                .json()
        };
        assert_eq!(open()["id"], open()["id"]);
        assert_eq!(
            on_guests(&mut client, "read", json!({"range": "A2"})).json()["rows"],
            json!([["Zoe"]])
        );
        assert_eq!(mac.user("status", APP)["hidden"], false);
    }
}

#[test]
fn an_open_that_hangs_is_watched_and_not_repeated() {
    let mac = Mac::sample().set("APP_TIMEOUT", "3");
    let file = mac.write("Documents/Prices.csv", "Item,Cost\nTea,3\n");
    mac.edit_app(APP, json!({"hang": "writes"}));
    let opened = mac
        .connect()
        .action("numbers.open", json!({"path": file, "background": true}));
    assert_has(&opened.ok(), "imported copy");
    assert_eq!(
        (
            &opened.json()["name"],
            mac.events().matches("Numbers open").count()
        ),
        (&json!("Prices"), 1)
    );
}

#[test]
fn nothing_is_sent_that_would_raise_an_alert_or_break_the_file_rules() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (file, complaint, kind) in [
        ("Documents/junk.numbers", "not a Numbers", BadInput),
        ("Documents/a.command", "not a Numbers", BadInput),
        (".secret/a.csv", "hidden", Refused),
    ] {
        assert_has(
            &client
                .action("numbers.open", json!({"path": mac.write(file, "junk")}))
                .fails(kind),
            complaint,
        );
    }
    client
        .action("numbers.add", json!({"what": "document"}))
        .ok();
    for (path, complaint, kind) in [
        ("", "never been saved", BadInput),
        ("~/Documents/a.txt", "must end in", BadInput),
        ("~/.secret/b.csv", "hidden", Refused),
    ] {
        assert_has(
            &client
                .action(
                    "numbers.save",
                    json!({"document": "Untitled", "path": path}),
                )
                .fails(kind),
            complaint,
        );
    }
    assert!(mac.content(APP)["$alert"].is_null());
}

#[test]
fn an_export_is_checked_on_the_disk() {
    let mac = Mac::sample().set("APP_TIMEOUT", "2");
    mac.write("Documents/other", "");
    let mut client = mac.connect();
    let mut save = |name: &str| {
        client.action(
            "numbers.save",
            json!({"path": format!("~/Documents/{name}")}),
        )
    };
    assert_eq!(save("Budget.csv").json()["type"], "folder");
    assert!(mac.home("Documents/Budget.csv/Party-Guests.csv").is_file());
    save("Budget.xlsx").ok();
    mac.edit_content(APP, |content| {
        super::merge(
            content,
            json!({"$exportFails": true, "$savesNothing": true}),
        )
    });
    assert_has(&save("Budget.pdf").fails(Failed), "File menu");
    assert_has(
        &save("Lost.numbers").fails(OutcomeUnknown),
        "not been seen to write",
    );
}

#[test]
fn the_sample_document_opens_from_its_file() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| content["documents"] = json!([]));
    let opened = mac.connect().action(
        "numbers.open",
        json!({"path": "~/Documents/Budget.numbers"}),
    );
    assert_eq!(opened.json()["sheets"][1]["tables"][0]["name"], "Guests");
}

#[test]
fn a_copy_for_a_shared_place_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for name in ["Public/a.numbers", "Library/Mobile Documents/Drive/a.csv"] {
        std::fs::remove_file(mac.write(name, "")).expect("only its folder");
        let saved = client.action("numbers.save", json!({"path": mac.home(name)}));
        assert_has(&saved.fails(Refused), "chose Cancel");
        assert!(!mac.home(name).exists());
    }
}

#[test]
fn a_path_with_invisible_characters_can_be_passed_back() {
    let mac = Mac::sample();
    mac.write("Documents/Copy.numbers", "its look-alike");
    let mut client = mac.connect();
    let saving = json!({"path": "~/Documents/Co\u{200b}py.numbers"});
    let path = client.action("numbers.save", saving).json()["path"].take();
    let listed = client.action("numbers.list", json!({})).json();
    assert_eq!(listed["documents"][0]["path"], path);
    let opened = client.action("numbers.open", json!({"path": path})).json();
    assert_eq!(opened["id"], listed["documents"][0]["id"]);
}
