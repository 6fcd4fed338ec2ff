use serde_json::json;

use super::{APP, count, meanwhile, select};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[test]
fn trashing_is_read_back_and_emptying_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_eq!(
        client.action("finder.empty_trash", json!({})).json()["deleted"],
        0
    );
    select(
        &mac,
        &[
            mac.home("Documents/notes.txt"),
            mac.home("Desktop/photo.png"),
        ],
    );
    mac.edit_content(APP, |finder| finder["$locked"] = json!(["photo.png"]));
    let cost = mac.cost_of(|| {
        let trashed = client
            .action("finder.trash", json!({"paths": "selected"}))
            .json();
        assert_eq!(
            trashed["results"][0],
            json!({"from": mac.home("Documents/notes.txt"), "trashed": true})
        );
        assert_has(&trashed["results"][1].to_string(), "still there");
    });
    assert_eq!(cost, (0, 3));
    assert_has(
        &client
            .action("finder.empty_trash", json!({}))
            .fails(Refused),
        "chose Cancel",
    );
    assert_has(&mac.log("dialogs")[0].to_string(), "erasing 1 item?");
    assert_eq!(count(&mac, ".Trash"), 1);
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let cost = mac.cost_of(|| {
        assert_eq!(
            client.action("finder.empty_trash", json!({})).json()["deleted"],
            1
        )
    });
    assert_eq!((cost, count(&mac, ".Trash")), ((1, 4), 0));
    mac.write(".Trash/photo.png", "");
    assert_has(
        &client
            .action("finder.empty_trash", json!({}))
            .fails(OutcomeUnknown),
        "still holds 1 item",
    );
    meanwhile(&mac, "osascript", "touch .Trash/late.txt");
    assert_has(
        &client.action("finder.empty_trash", json!({})).fails(Failed),
        "in the meantime",
    );
    assert_eq!(count(&mac, ".Trash"), 2);
}

#[test]
fn trashing_a_full_folder_asks_and_a_hung_finder_is_not_asked_twice() {
    let mac = Mac::sample().set("APP_TIMEOUT", "2");
    for number in 0..26 {
        mac.write(&format!("Work/{number}.txt"), "");
    }
    let mut client = mac.connect();
    assert_has(
        &client
            .action("finder.trash", json!({"paths": "~/Work"}))
            .fails(Refused),
        "chose Cancel",
    );
    client
        .action("finder.trash", json!({"paths": "~/Work/0.txt"}))
        .ok();
    mac.edit_app(APP, json!({"hang": "writes"}));
    let error = client
        .action(
            "finder.trash",
            json!({"paths": ["~/Work/1.txt", "~/Work/2.txt"]}),
        )
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not");
    assert_has(&error, "Not tried");
    assert_eq!(count(&mac, "Work"), 24);
}
