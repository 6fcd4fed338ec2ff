//! A change to a document that others can see is a send.

use serde_json::json;

use super::{APP, guests, on_guests};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

const ICLOUD: &str = "Users/me/Library/Mobile Documents/com~apple~Numbers/Documents";

/// Moves the sample document's file to a folder under the root.
fn with_document_in(folder: &str) -> Mac {
    let mac = Mac::sample();
    let (shared, server) = (
        mac.root().join(ICLOUD).join("Team"),
        mac.root().join("Volumes/Office"),
    );
    mac.edit(|mac| (mac["shared_items"], mac["servers"]) = (json!([shared]), json!([server])));
    let file = mac.root().join(folder).join("Budget.numbers");
    std::fs::create_dir_all(mac.root().join(folder)).expect("folder");
    std::fs::rename(mac.home("Documents/Budget.numbers"), &file).expect("move");
    mac.edit_content(APP, |content| {
        content["documents"][0]["file"] = json!({"$file": file})
    });
    mac
}

#[test]
fn a_write_asks_only_where_others_may_see_the_document() {
    for (folder, asks) in [
        (&*format!("{ICLOUD}/Team"), true),
        ("Users/me/Library/CloudStorage/Dropbox", true),
        ("Users/me/Public", true),
        ("Users/Shared", true),
        ("Volumes/Office/Accounts", true),
        ("Volumes/Stick", false),
        (ICLOUD, false),
    ] {
        let mac = with_document_in(folder);
        let written = on_guests(
            &mut mac.connect(),
            "write",
            json!({"range": "B2", "values": [[9]]}),
        );
        if asks {
            assert_has(&written.fails(Refused), "chose Cancel");
            assert_has(&mac.log("dialogs")[0].to_string(), "others may see");
        }
        assert_eq!(
            guests(&mac)["$rows"][1][1],
            if asks { 2 } else { 9 },
            "{folder}"
        );
    }
}

#[test]
fn every_change_to_a_shared_document_asks() {
    let mac = with_document_in(&format!("{ICLOUD}/Team"));
    let (before, mut client) = (mac.content(APP), mac.connect());
    let calls = [
        (
            "append",
            json!({"table": "Guests", "records": [{"Name": "Di"}]}),
        ),
        ("add", json!({"table": "Guests", "what": "rows"})),
        ("add", json!({"what": "sheet", "name": "Secret"})),
        ("add", json!({"what": "table", "sheet": "Party"})),
        (
            "delete",
            json!({"table": "Guests", "what": "contents", "range": "B2"}),
        ),
        ("delete", json!({"what": "sheet", "sheet": "Party"})),
        (
            "rename",
            json!({"table": "Guests", "what": "table", "name": "Secret"}),
        ),
        ("sort", json!({"table": "Guests", "by": "Seats"})),
        ("sort", json!({"table": "Guests", "transpose": true})),
        (
            "format",
            json!({"table": "Guests", "range": "B2", "bold": true}),
        ),
        ("save", json!({})),
    ];
    for (count, (verb, arguments)) in calls.into_iter().enumerate() {
        client
            .action(&format!("numbers.{verb}"), arguments)
            .fails(Refused);
        assert_has(&mac.log("dialogs")[count].to_string(), "others may see");
    }
    on_guests(&mut client, "read", json!({})).ok();
    assert_eq!(mac.content(APP), before);
}
