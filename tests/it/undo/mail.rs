//! Undoing changes in Mail, and what the journal keeps of mail and messages that were sent.

use std::fs;

use serde_json::{Value, json};

use super::round_trip::RoundTrip;
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

const APP: &str = "com.apple.mail";

fn with_and_without_disk_access() -> [Mac; 2] {
    [true, false].map(|has| Mac::described(json!({"full_disk_access": has})))
}

fn id_of(mac: &Mac, query: &str) -> Value {
    let found = mac.connect().action("mail.search", json!({"query": query}));
    found.json()["messages"][0]["id"].take()
}

/// Every message's place and marks as the simulator has them, but for drafts that are in a trash.
fn messages(mac: &Mac) -> Value {
    let view = |it: &Value| {
        let mut labels = Vec::from_iter(it["$labels"].as_array().into_iter().flatten());
        labels.sort_by_key(|label| label.as_str());
        let flag = (it["flagged status"] == true).then_some(&it["flag index"]);
        let color = it["background color"].as_str().unwrap_or("none");
        let marks = json!([
            it["read status"],
            flag,
            it["junk mail status"] == true,
            color
        ]);
        json!([it["subject"], it["$account"], it["$mailbox"], labels, marks])
    };
    let content = mac.content(APP);
    let all = content["$messages"].as_array().expect("messages").iter();
    let is_discarded =
        |it: &&Value| !it["$composer"].is_null() && it["$mailbox"] == "Deleted Messages";
    all.filter(|it| !is_discarded(it)).map(view).collect()
}

fn message(mac: &Mac, subject: &str) -> Value {
    let content = mac.content(APP);
    let mut all = content["$messages"].as_array().expect("messages").iter();
    all.find(|it| it["subject"] == subject)
        .expect("the message")
        .clone()
}

/// Changes a message as the user would in Mail, and has the index written again.
fn user_edits(mac: &Mac, subject: &str, fields: Value) {
    mac.edit_content(APP, |content| {
        let mut all = content["$messages"]
            .as_array_mut()
            .expect("messages")
            .iter_mut();
        let found = all
            .find(|it| it["subject"] == subject)
            .expect("the message");
        for (name, value) in fields.as_object().expect("fields") {
            found[name] = value.clone();
        }
    });
    // The simulator has no such file if it writes no index.
    fs::remove_file(mac.root().join("state/mail-store-made")).ok();
}

#[track_caller]
fn undo(client: &mut Client, arguments: Value) -> Value {
    let reply = client.call("undo", arguments);
    reply.ok();
    reply.json()
}

#[test]
fn each_kind_of_mark_is_undone() {
    for mac in with_and_without_disk_access() {
        user_edits(&mac, "Invoice 1042", json!({"flag index": 3}));
        let ids = ["invoice", "budget", "shipped"].map(|query| id_of(&mac, query));
        let trip = RoundTrip::new(&mac, || messages(&mac));
        for mut marks in [
            json!({"flagged": false, "read": false}),
            json!({"flagged": true, "junk": true}),
            json!({"flag_color": "blue", "color": "yellow"}),
        ] {
            marks["ids"] = json!(ids);
            trip.check("mail.update", &marks);
        }
        assert_eq!(mac.log("dialogs").len(), 0);
    }
}

#[test]
fn each_kind_of_move_is_undone_with_gmails_labels() {
    for mac in with_and_without_disk_access() {
        let trip = RoundTrip::new(&mac, || messages(&mac));
        for (queries, mailbox) in [
            (&["invoice", "shipped", "budget"][..], "trash"),
            (&["invoice", "shipped", "digest"], "Archive"),
            (&["shipped", "digest"], "Receipts"),
        ] {
            let ids = Vec::from_iter(queries.iter().map(|query| id_of(&mac, query)));
            trip.check("mail.move", &json!({"ids": ids, "mailbox": mailbox}));
        }
        assert_eq!(mac.log("dialogs").len(), 0);
    }
}

#[test]
fn a_label_is_confirmed_by_its_list_where_mail_names_only_all_mail() {
    let mac = Mac::described(json!({"full_disk_access": false}));
    let (before, mut client) = (messages(&mac), mac.connect());
    let archive = json!({"ids": [id_of(&mac, "digest")], "mailbox": "Archive"});
    client.action("mail.move", archive).ok();
    mac.edit_content(APP, |content| content["$findsWhatLeft"] = json!(true));
    undo(&mut client, json!({}));
    assert_eq!(messages(&mac), before);
}

#[test]
fn moving_back_to_a_server_asks_and_a_label_that_stays_off_is_named() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let away = json!({"ids": [id_of(&mac, "shipped")], "mailbox": "On My Mac/Keepsakes"});
    client.action("mail.move", away).ok();
    client.call("undo", json!({})).fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "alex@gmail.example");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    mac.edit_content(APP, |it| {
        it["accounts"][1]["mailboxes"][1]["$takesNoCopies"] = json!(true)
    });
    assert_has(&client.call("undo", json!({})).ok(), "Gmail/Receipts");
    assert_eq!(
        message(&mac, "Your order has shipped")["$labels"],
        json!(["INBOX"])
    );
}

#[test]
fn a_later_change_is_kept_and_the_rest_go_ahead() {
    for mac in with_and_without_disk_access() {
        let mut client = mac.connect();
        let ids = ["Lunch", "digest"].map(|query| id_of(&mac, query));
        client
            .action("mail.update", json!({"ids": ids, "flagged": true}))
            .ok();
        user_edits(&mac, "Re: Lunch on Friday?", json!({"flag index": 4}));
        user_edits(&mac, "Your weekly digest", json!({"read status": true}));
        let undone = undo(&mut client, json!({}));
        assert_eq!(undone["failed"], 1);
        assert_has(&undone.to_string(), "changed since");
        assert_eq!(message(&mac, "Re: Lunch on Friday?")["flag index"], 4);
        let digest = message(&mac, "Your weekly digest");
        assert_eq!(
            [&digest["flagged status"], &digest["read status"]],
            [false, true]
        );

        let ids = ["invoice", "budget", "Lunch"].map(|query| id_of(&mac, query));
        let trashed = client.action("mail.trash", json!({"ids": ids})).change();
        user_edits(
            &mac,
            "Invoice 1042",
            json!({"id": 300_000, "$mailbox": "Projects"}),
        );
        let lunch = client.action("mail.search", json!({"query": "Lunch", "mailbox": "trash"}));
        let ours = json!({"ids": [lunch.json()["messages"][0]["id"]], "mailbox": "Archive"});
        client.action("mail.move", ours).ok();
        let undone = undo(&mut client, json!({"id": trashed}));
        assert_eq!(undone["failed"], 2);
        assert_has(&undone.to_string(), "no longer in");
        let subjects = ["Invoice 1042", "Budget review", "Re: Lunch on Friday?"];
        assert_eq!(
            subjects.map(|it| message(&mac, it)["$mailbox"].take()),
            ["Projects", "Boîte de réception", "Archive"]
        );
    }
}

#[test]
fn a_mark_follows_a_message_that_was_moved_and_spares_its_older_copy() {
    for mac in with_and_without_disk_access() {
        let copy = json!({"message id": "sample-1@example.com", "read status": false});
        user_edits(&mac, "Lunch on Friday?", copy);
        let mut client = mac.connect();
        let ids = ["invoice", "budget"].map(|query| id_of(&mac, query));
        let marked = client.action("mail.update", json!({"ids": ids, "read": false}));
        client.action("mail.trash", json!({"ids": [ids[1]]})).ok();
        user_edits(
            &mac,
            "Invoice 1042",
            json!({"id": 300_000, "$mailbox": "Projects"}),
        );
        let undone = undo(&mut client, json!({"id": marked.change()}));
        assert_has(&undone.to_string(), "300000-");
        let subjects = ["Invoice 1042", "Budget review", "Lunch on Friday?"];
        let read = subjects.map(|it| message(&mac, it)["read status"].take());
        assert_eq!(read, [true, true, false]);
        assert_eq!(message(&mac, "Invoice 1042")["$mailbox"], "Projects");
    }
}

#[test]
fn several_changes_to_one_message_are_undone_in_turn_even_with_no_message_id() {
    for (mac, id) in with_and_without_disk_access()
        .into_iter()
        .zip(["a@example.com", ""])
    {
        user_edits(&mac, "Invoice 1042", json!({"message id": id}));
        let (before, mut client) = (messages(&mac), mac.connect());
        for (action, mailbox, mut arguments) in [
            ("mail.update", "inbox", json!({"read": false})),
            ("mail.move", "inbox", json!({"mailbox": "Projects"})),
            (
                "mail.update",
                "Projects",
                json!({"flagged": false, "read": true}),
            ),
            ("mail.trash", "Projects", json!({})),
        ] {
            let found = client.action(
                "mail.search",
                json!({"query": "invoice", "mailbox": mailbox}),
            );
            arguments["ids"] = json!([found.json()["messages"][0]["id"]]);
            client.action(action, arguments).ok();
        }
        let undone = undo(&mut mac.connect(), json!({"since": "1 hour ago"}));
        assert_eq!((&undone["failed"], messages(&mac)), (&Value::Null, before));
    }
}

#[test]
fn a_change_made_with_full_disk_access_is_undone_without_it() {
    let mac = Mac::sample();
    let before = messages(&mac);
    let ids = ["invoice", "shipped", "budget"].map(|query| id_of(&mac, query));
    mac.connect().action("mail.trash", json!({"ids": ids})).ok();
    fs::remove_dir_all(mac.home("Library/Mail")).expect("Mail's folder");
    undo(&mut mac.connect(), json!({}));
    assert_eq!(messages(&mac), before);
}

/// Adds `count` messages to each mailbox, which is iCloud's or else Gmail's inbox, with their dates interleaved.
pub(super) fn crowd(mac: &Mac, mailboxes: &[(&str, usize)]) {
    mac.edit_content(APP, |content| {
        let all = content["$messages"].as_array_mut().expect("messages");
        let samples = [all[6].clone(), all[2].clone()];
        for (mailbox, count) in mailboxes {
            for at in 0..*count {
                let (mut added, id) =
                    (samples[usize::from(*mailbox == "Gmail")].clone(), all.len());
                let second = 1_700_000_000 + (at * 10_000_000 / count + id) as i64;
                let date = jiff::Timestamp::from_second(second).expect("a date");
                added["id"] = json!(id);
                added["message id"] = json!(format!("crowd-{id}@example.com"));
                added["subject"] = json!(format!("Crowd {id}"));
                added["date received"] = json!({"$date": format!("{date:.3}")});
                if *mailbox != "Gmail" {
                    added["$mailbox"] = json!(mailbox);
                }
                added["$noFile"] = json!(true);
                all.push(added);
            }
        }
    });
}

fn crowd_in(client: &mut Client, mailbox: &str) -> Vec<Value> {
    let search = json!({"query": "Crowd", "mailbox": mailbox, "limit": 100, "scan": 100});
    let found = client.action("mail.search", search).json();
    let messages = found["messages"].as_array().expect("messages");
    messages.iter().map(|it| it["id"].clone()).collect()
}

fn archive_and_undo(mac: &Mac, mailboxes: &[&str], count: usize) {
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    let (before, mut client) = (messages(mac), mac.connect());
    let ids = Vec::from_iter(mailboxes.iter().flat_map(|it| crowd_in(&mut client, it)));
    assert_eq!(ids.len(), count);
    let archive = json!({"ids": ids, "mailbox": "Archive"}).to_string();
    let made = mac.cost_of(|| drop(mac.cli(&["call", "mail.move", &archive]).ok()));
    assert_ne!(messages(mac), before);
    let dialogs = mac.log("dialogs").len();
    let undone = mac.cost_of(|| drop(mac.cli(&["call", "changes.undo"]).ok()));
    assert_eq!((messages(mac), mac.log("dialogs").len()), (before, dialogs));
    assert!(undone.1 <= 2 * made.1, "{undone:?} to undo {made:?}");
}

#[test]
fn two_hundred_archived_messages_go_back_in_one_call_within_the_budget() {
    let mailboxes = [
        "iCloud/INBOX",
        "iCloud/Projects",
        "Gmail/INBOX",
        "iCloud/Archive/Receipts",
    ];
    for mac in with_and_without_disk_access() {
        crowd(
            &mac,
            &["INBOX", "Projects", "Gmail", "Archive/Receipts"].map(|it| (it, 50)),
        );
        archive_and_undo(&mac, &mailboxes, 200);
    }
}

#[test]
fn a_large_mailbox_is_searched_by_date_in_either_order() {
    for is_oldest_first in [false, true] {
        let mac = Mac::described(json!({"full_disk_access": false}));
        crowd(&mac, &[("Projects", 7), ("Archive", 400)]);
        mac.edit_content(APP, |content| {
            content["accounts"][0]["mailboxes"][5]["$oldestFirst"] = json!(is_oldest_first);
        });
        archive_and_undo(&mac, &["iCloud/Projects"], 7);
        // No column of the whole archive is read.
        assert_lacks(&mac.events(), "mailboxes.at(5).messages.messageId");
    }
}

#[test]
fn what_cannot_be_put_back_asks() {
    let mac = Mac::sample();
    user_edits(&mac, "Invoice 1042", json!({"background color": "other"}));
    mac.edit_content(APP, |content| {
        content["mailboxes"][0]["name"] = json!("Outbox")
    });
    user_edits(&mac, "Happy birthday", json!({"$mailbox": "Outbox"}));
    let (before, mut client) = (messages(&mac), mac.connect());
    let color = json!({"ids": [id_of(&mac, "invoice")], "color": "red"});
    client.action("mail.update", color).fails(Refused);
    let unsend = json!({"ids": [id_of(&mac, "birthday")], "mailbox": "iCloud/Drafts"});
    let mac = mac.set("ALLOW", "send");
    mac.connect().action("mail.move", unsend).fails(Refused);
    let dialogs = json!(mac.log("dialogs")).to_string();
    assert_has(&dialogs, "custom background");
    assert_has(&dialogs, "leaves the Outbox");
    assert_eq!(messages(&mac), before);
}

#[test]
fn a_draft_goes_to_the_trash_unasked_unless_it_has_been_edited() {
    for mac in with_and_without_disk_access() {
        let mac = mac.set("ALLOW", "mail.paste_reply");
        let trip = RoundTrip::new(&mac, || messages(&mac));
        let draft = json!({"to": ["bo@example.com"], "subject": "Plan", "text": "Soon"});
        let reply = json!({"reply": id_of(&mac, "invoice"), "text": "Paid"});
        trip.check("mail.draft", &draft);
        trip.check("mail.draft", &json!({"subject": "Shown", "show": true}));
        trip.check("mail.paste_reply", &reply);
        let mut client = mac.connect();
        client.action("mail.draft", draft.clone()).ok();
        user_edits(
            &mac,
            "Plan",
            json!({"id": 300_000, "message id": "saved-again"}),
        );
        undo(&mut client, json!({}));
        client.action("mail.draft", draft).ok();
        user_edits(
            &mac,
            "Plan",
            json!({"id": 300_001, "$html": "<p>Later</p>"}),
        );
        assert_has(
            &client.call("undo", json!({})).fails(Failed),
            "changed since",
        );
        assert_eq!(message(&mac, "Plan")["$mailbox"], "Drafts");
        assert_eq!(mac.log("dialogs").len(), 0);
    }
}

#[test]
fn a_draft_whose_outcome_was_unknown_is_not_made_twice() {
    let draft = json!({"to": ["bo@example.com"], "subject": "Plan", "text": "**Soon**"});
    let healthy = Mac::described(json!({"strike": {}}));
    healthy.connect().action("mail.draft", draft.clone()).ok();
    let steps = healthy.log("steps");
    let is_change = |at: &usize| steps[*at]["app"].is_string() && steps[*at]["changed"] == true;
    // The last change closes the composer, and the one before it saves the draft.
    let at = (0..steps.len())
        .rev()
        .filter(is_change)
        .nth(1)
        .expect("a save");
    let mac = Mac::described(json!({"strike": {"at": at, "with": "times_out"}}));
    let before = messages(&mac);
    mac.connect()
        .action("mail.draft", draft.clone())
        .fails(OutcomeUnknown);
    let (saved, mut client) = (messages(&mac), mac.connect());
    assert_ne!(saved, before);
    assert_has(&client.action("mail.draft", draft).ok(), "earlier attempt");
    assert_eq!(messages(&mac), saved);
    undo(&mut client, json!({}));
    assert_eq!(messages(&mac), before);
}

fn listed_with(mac: Mac, hidden: &str) -> (Mac, Vec<String>) {
    let mac = mac.set("HIDE", hidden);
    let found = mac.connect().action("changes.search", json!({})).json();
    let changes = found["changes"].as_array().expect("changes").iter();
    let actions = changes.filter_map(|it| it["action"].as_str().map(str::to_owned));
    (mac, actions.collect())
}

#[test]
fn hiding_a_place_hides_its_changes_and_no_sent_text_is_kept() {
    let mut mac = Mac::sample().set("ALLOW", "send,script,messages.*");
    let mut client = mac.connect();
    let chats = client.action("messages.chats", json!({})).json();
    let mut chats = chats["chats"].as_array().expect("chats").iter();
    let group = chats
        .find(|it| it["id"].to_string().contains(";+;"))
        .expect("a group");
    let send =
        json!({"from": "Work", "to": ["bo@example.com"], "subject": "quince", "text": "quince"});
    for (action, arguments) in [
        (
            "mail.update",
            json!({"ids": [id_of(&mac, "shipped")], "read": false}),
        ),
        (
            "mail.move",
            json!({"ids": [id_of(&mac, "invoice")], "mailbox": "Projects"}),
        ),
        ("mail.send", send),
        (
            "messages.send",
            json!({"chat": group["id"], "text": "quince"}),
        ),
        ("calls.start", json!({"to": "+12025550143"})),
        ("terminal.run", json!({"command": "echo quince"})),
    ] {
        client.action(action, arguments).ok();
    }
    for file in fs::read_dir(mac.store("journal")).expect("the journal") {
        assert_lacks(
            &fs::read_to_string(file.expect("a file").path()).unwrap_or_default(),
            "quince",
        );
    }
    let all;
    (mac, all) = listed_with(mac, "Elsewhere");
    assert_eq!(all.len(), 6);
    for (hidden, action) in [
        ("Gmail/Receipts", "mail.update"),
        ("Projects", "mail.move"),
        ("alex@icloud.example", "mail.move"),
        ("Work", "mail.send"),
        (group["id"].as_str().expect("an id"), "messages.send"),
        ("+12025550143", "calls.start"),
    ] {
        let listed;
        (mac, listed) = listed_with(mac, hidden);
        assert!(!listed.contains(&action.to_owned()), "{hidden}: {listed:?}");
        assert!(listed.len() >= 4, "{hidden}: {listed:?}");
    }
}

#[test]
fn a_rule_about_moving_binds_its_undo() {
    let mac = Mac::sample();
    let trash = json!({"ids": [id_of(&mac, "invoice")]});
    mac.connect().action("mail.trash", trash).ok();
    let mac = mac.set("DENY", "mail.move");
    assert_has(
        &mac.connect().call("undo", json!({})).fails(Refused),
        "mail.move",
    );
}
