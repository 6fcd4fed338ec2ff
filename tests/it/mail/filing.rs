use serde_json::json;

use super::{
    APP, edit_index, edit_message, id_of, subjects, with_and_without_disk_access,
    without_disk_access,
};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

#[test]
fn a_mailbox_that_fails_by_name_can_be_moved_to_and_the_move_undone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    let moved = client
        .action("mail.move", json!({"ids": [id], "mailbox": "Projects"}))
        .json()["results"][0]
        .take();
    assert_eq!(mac.content(APP)["$messages"][1]["$mailbox"], "Projects");
    assert_has(
        &client
            .action("mail.read", json!({"id": id}))
            .fails(NotFound),
        "search again",
    );
    client
        .action(
            "mail.move",
            json!({"ids": [moved["new_id"]], "mailbox": moved["previous"]["mailbox"]}),
        )
        .ok();
    assert_eq!(mac.content(APP)["$messages"][1]["$mailbox"], "INBOX");
}

#[test]
fn each_message_goes_to_its_own_accounts_trash_and_one_that_is_ignored_says_so() {
    for mac in with_and_without_disk_access() {
        edit_message(&mac, "Invoice 1042", json!({"$stuck": true}));
        let mut client = mac.connect();
        let ids = ["invoice", "budget", "digest"].map(|query| id_of(&mut client, query));
        let results = client.action("mail.trash", json!({"ids": ids})).json()["results"].take();
        assert_has(&results[0]["error"].to_string(), "unharmed");
        assert_eq!(
            [&results[1]["mailbox"], &results[2]["mailbox"]],
            ["Work/Éléments supprimés", "Gmail/[Gmail]/Bin"]
        );
        let trashed = client
            .action("mail.search", json!({"mailbox": "trash"}))
            .json();
        assert_eq!(subjects(&trashed), ["Your weekly digest", "Budget review"]);
        assert_has(
            &client
                .action("mail.update", json!({"ids": [ids[0]], "read": false}))
                .fails(Failed),
            "did not change read",
        );
        assert_eq!(id_of(&mut client, "invoice"), ids[0]);
        assert_lacks(&mac.events(), "Mail delete");
    }
}

#[test]
fn an_item_that_cannot_be_changed_fails_alone() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let [invoice, local, budget] =
        ["invoice", "birthday", "budget"].map(|it| id_of(&mut client, it));
    let ids = json!([invoice, local, "nonsense", budget]);
    let marked = client
        .action("mail.update", json!({"ids": ids, "junk": true}))
        .json();
    assert_eq!(
        [&marked["failed"], &marked["results"][2]["item"]],
        [&json!(1), &ids[2]]
    );
    let trashed = client.action("mail.trash", json!({"ids": ids})).json();
    assert_eq!(
        [&trashed["failed"], &trashed["results"][1]["item"]],
        [&json!(2), &local]
    );
    let trash = client
        .action("mail.search", json!({"mailbox": "trash"}))
        .json();
    assert_eq!(subjects(&trash), ["Invoice 1042", "Budget review"]);
}

#[test]
fn a_move_goes_where_it_was_meant_after_the_mailboxes_change_and_never_to_the_outbox() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    mac.edit_content(APP, |content| {
        content["accounts"][0]["mailboxes"]
            .as_array_mut()
            .expect("mailboxes")
            .insert(0, json!({"name": "Added"}));
        content["mailboxes"]
            .as_array_mut()
            .expect("mailboxes")
            .push(json!({"name": "Outbox"}));
    });
    let moved = client
        .action("mail.move", json!({"ids": [id], "mailbox": "Receipts"}))
        .json();
    assert_eq!(
        mac.content(APP)["$messages"][1]["$mailbox"],
        "Archive/Receipts"
    );
    let refused = client.action(
        "mail.move",
        json!({"ids": [moved["results"][0]["new_id"]], "mailbox": "On My Mac/Outbox"}),
    );
    assert_has(&refused.fails(Refused), "Mail sends what is in");
}

#[test]
fn a_hung_change_is_unknown_and_ends_the_batch() {
    let mac = Mac::sample().set("APP_TIMEOUT", "2");
    let mut client = mac.connect();
    let ids = ["invoice", "budget"].map(|query| id_of(&mut client, query));
    mac.edit_app(APP, json!({"hang": "writes"}));
    let error = client
        .action("mail.trash", json!({"ids": ids}))
        .fails(OutcomeUnknown);
    assert_has(&error, "may or may not have been made");
    assert_has(&error, "Not tried");
    assert_eq!(mac.events().matches(" move ").count(), 1);
}

#[test]
fn a_big_batch_asks_and_a_rule_about_trashing_binds_a_move() {
    let mac = Mac::sample().set("DENY", "mail.trash");
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    assert_has(
        &client
            .action(
                "mail.move",
                json!({"ids": [id], "mailbox": "Deleted Messages"}),
            )
            .fails(Refused),
        "mail.trash",
    );
    let key = id
        .as_str()
        .and_then(|id| id.split('-').nth(1))
        .expect("key");
    let many: Vec<_> = (1..=30).map(|row| format!("{row}-{key}")).collect();
    client
        .action("mail.update", json!({"ids": many, "read": true}))
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "30 in iCloud/INBOX");
}

#[test]
fn a_mailbox_that_arrives_during_a_batch_sends_no_message_astray() {
    let mac = Mac::sample().set("ALLOW", "send");
    mac.edit_content(APP, |content| content["$arrivingMailbox"] = json!("Added"));
    let mut client = mac.connect();
    let ids = ["invoice", "budget"].map(|query| id_of(&mut client, query));
    let moved = client.action("mail.move", json!({"ids": ids, "mailbox": "iCloud/Junk"}));
    assert_has(
        &moved.json()["results"][1]["error"].to_string(),
        "not moved",
    );
    assert_eq!(
        mac.content(APP)["$messages"][4]["$mailbox"],
        "Boîte de réception"
    );
}

#[test]
fn the_id_from_before_a_move_says_what_to_use_and_changes_nothing() {
    for mac in with_and_without_disk_access() {
        let mut client = mac.connect();
        let id = id_of(&mut client, "invoice");
        client.action("mail.trash", json!({"ids": [id]})).ok();
        let before = mac.content(APP)["$messages"].take();
        for (action, arguments) in [
            ("mail.read", json!({"id": id})),
            ("mail.read", json!({"id": id, "thread": true})),
            ("mail.save_attachments", json!({"id": id})),
            ("mail.draft", json!({"reply": id, "text": "Paid"})),
            ("mail.update", json!({"ids": [id], "read": false})),
            ("mail.move", json!({"ids": [id], "mailbox": "inbox"})),
            ("mail.trash", json!({"ids": [id]})),
        ] {
            assert_has(
                &client.action(action, arguments).fails(NotFound),
                "`new_id`",
            );
        }
        assert_eq!(mac.content(APP)["$messages"], before);
    }
}

#[test]
fn a_change_of_gmails_labels_is_confirmed_and_the_old_id_cannot_pass_for_an_undo() {
    for finds_what_left in [false, true] {
        for (mailbox, labels) in [("Receipts", json!(["Receipts"])), ("All Mail", json!([]))] {
            let mac = Mac::sample();
            mac.edit_content(APP, |content| {
                content["$findsWhatLeft"] = json!(finds_what_left)
            });
            let held = || mac.content(APP)["$messages"][2]["$labels"].take();
            let mut client = mac.connect();
            let id = id_of(&mut client, "digest");
            let moved = client.action("mail.move", json!({"ids": [id], "mailbox": mailbox}));
            let new_id = moved.json()["results"][0]["new_id"].take();
            assert_eq!(held(), labels);
            assert_eq!(
                client.action("mail.read", json!({"id": id})).json()["id"],
                new_id
            );
            let stale = client.action("mail.move", json!({"ids": [id], "mailbox": "inbox"}));
            assert_has(&stale.fails(NotFound), "`new_id`");
            let back = json!({"ids": [new_id], "mailbox": "inbox"});
            client.action("mail.move", back).ok();
            assert_eq!(held(), json!(["INBOX"]));
        }
    }
}

#[test]
fn a_message_stays_in_its_account_where_two_have_one_name() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["accounts"][2]["name"] = json!("iCloud");
        content["accounts"][2]["mailboxes"][1]["name"] = json!("Projects");
    });
    let mut client = mac.connect();
    let id = id_of(&mut client, "budget");
    client
        .action(
            "mail.move",
            json!({"ids": [id], "mailbox": "iCloud/Projects"}),
        )
        .ok();
    let content = mac.content(APP);
    assert_eq!(
        content["$messages"][4]["$account"],
        content["accounts"][2]["id"]
    );
}

#[test]
fn a_mailbox_that_the_index_spells_otherwise_is_the_same_one() {
    for (listed, indexed) in [
        ("Ars\u{327}iv", "Ars%CC%A7iv"),
        ("Ar\u{15f}iv", "Ars%CC%A7iv"),
        ("Filed", "INBOX/Filed"),
    ] {
        let mac = Mac::sample();
        mac.edit_content(APP, |content| {
            content["accounts"][0]["mailboxes"][6]["name"] = json!(listed);
        });
        edit_message(&mac, "Old lease", json!({"$mailbox": listed}));
        let mut client = mac.connect();
        id_of(&mut client, "lease");
        edit_index(
            &mac,
            &format!(
                "UPDATE mailboxes SET url = 'imap://AAAAAAAA-0000-4000-8000-000000000001/{indexed}'
                WHERE ROWID = (SELECT mailbox FROM messages WHERE ROWID = 198570)"
            ),
        );
        let ids = [id_of(&mut client, "lease")];
        let back = client.action("mail.move", json!({"ids": ids, "mailbox": "inbox"}));
        let moved = back.json()["results"][0].take();
        let again = json!({"ids": [moved["new_id"]], "mailbox": moved["previous"]["mailbox"]});
        client.action("mail.move", again).ok();
        assert_eq!(mac.content(APP)["$messages"][7]["$mailbox"], listed);
    }
}

#[test]
fn archiving_in_gmail_moves_to_all_mail() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let ids = ["digest", "invoice"].map(|query| id_of(&mut client, query));
    let moved = client
        .action("mail.move", json!({"ids": ids, "mailbox": "archive"}))
        .json();
    assert_eq!(
        [0, 1].map(|index| &moved["results"][index]["mailbox"]),
        ["Gmail/[Gmail]/All Mail", "iCloud/Archive"]
    );
    let inbox = client.action("mail.search", json!({"mailbox": "inbox"}));
    assert_lacks(&inbox.ok(), "digest");
}

#[test]
fn archiving_never_takes_off_a_label() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for mailbox in ["Gmail/Receipts", "All Mail"] {
        let search = json!({"mailbox": mailbox, "query": "order"});
        let id = client.action("mail.search", search).json()["messages"][0]["id"].take();
        let moved = client.action("mail.move", json!({"ids": id, "mailbox": "Archive"}));
        assert_has(&moved.fails(BadInput), "search of the inbox");
    }
    assert_lacks(&mac.events(), "Mail move");
}

#[test]
fn a_change_of_labels_that_cannot_be_seen_is_not_denied() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| content["$findsWhatLeft"] = json!(true));
    let mut client = mac.connect();
    let id = id_of(&mut client, "digest");
    let moved = client.action("mail.move", json!({"ids": id, "mailbox": "Archive"}));
    assert_has(&moved.fails(Failed), "may or may not have moved");
}

#[test]
fn a_message_with_an_attachment_says_how_to_read_that() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (query, has_one) in [("invoice", true), ("digest", false)] {
        let id = id_of(&mut client, query);
        let read = client.action("mail.read", json!({"id": id})).ok();
        assert_eq!(read.contains("mail.read_attachment"), has_one, "{read}");
    }
}

#[test]
fn a_move_to_another_account_asks_as_a_send_and_one_that_stays_does_not() {
    for mac in with_and_without_disk_access() {
        let mut client = mac.connect();
        let [work, gmail] = ["budget", "digest"].map(|query| id_of(&mut client, query));
        let local = client.action("mail.search", json!({"mailbox": "Keepsakes"}));
        let local = local.json()["messages"][0]["id"].take();
        let before = mac.content(APP)["$messages"].take();
        for (ids, mailbox) in [
            (json!([work]), "Gmail/INBOX"),
            (json!([gmail, work]), "Gmail/[Gmail]/Bin"),
            (json!([local]), "Gmail/[Gmail]/All Mail"),
        ] {
            let moved = client.action("mail.move", json!({"ids": ids, "mailbox": mailbox}));
            moved.fails(Refused);
            let dialog = mac.log("dialogs").pop().expect("a dialog").to_string();
            for words in [
                "another account",
                "To: alex@gmail.example",
                mailbox,
                "leaves your Mac",
            ] {
                assert_has(&dialog, words);
            }
        }
        assert_eq!(mac.content(APP)["$messages"], before);
        let to_this_mac = json!({"ids": [work], "mailbox": "On My Mac/Keepsakes"});
        client.action("mail.move", to_this_mac).ok();
        client.action("mail.trash", json!({"ids": [gmail]})).ok();
        assert_eq!(mac.log("dialogs").len(), 3);

        let mac = mac.set("ALLOW", "to:*@icloud.example");
        let allowed = json!({"ids": [local], "mailbox": "iCloud/Archive"});
        mac.connect().action("mail.move", allowed).ok();
        assert_eq!(mac.content(APP)["$messages"][10]["$mailbox"], "Archive");
    }
}

#[test]
fn a_draft_that_takes_a_message_to_another_account_asks_as_a_send() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let work = id_of(&mut client, "budget");
    for kind in ["forward", "reply"] {
        let draft = json!({kind: work, "from": "Gmail", "text": "See this"});
        client.action("mail.draft", draft).fails(Refused);
        let dialog = mac.log("dialogs").pop().expect("a dialog").to_string();
        assert_has(&dialog, "another account");
        assert_has(&dialog, "To: alex@gmail.example");
    }
    let at_home = json!({"forward": work, "from": "Work"});
    client.action("mail.draft", at_home).ok();
    assert_eq!(mac.log("dialogs").len(), 2);
}

#[test]
fn a_mailbox_with_an_accent_works_by_every_route() {
    for name in ["Re\u{e7}us", "Rec\u{327}us"] {
        for mac in with_and_without_disk_access() {
            mac.edit_content(APP, |content| {
                content["accounts"][0]["mailboxes"][5]["mailboxes"][1]["name"] = json!(name);
            });
            let mut client = mac.connect();
            let ids = [id_of(&mut client, "invoice")];
            let moved = client.action("mail.move", json!({"ids": ids, "mailbox": "Re\u{e7}us"}));
            assert_eq!(
                moved.json()["results"][0]["mailbox"],
                "iCloud/Archive/Re\u{e7}us"
            );
            let mut search = json!({"mailbox": "Archive/Rec\u{327}us"});
            if mac.home("Library/Mail").is_dir() {
                search["text"] = json!("attached");
            }
            let found = client.action("mail.search", search).json();
            assert_eq!(found["total"], 1);
            let id = &found["messages"][0]["id"];
            assert_has(
                &client
                    .action("mail.read_attachment", json!({"id": id}))
                    .ok(),
                "42.00",
            );
            client
                .action("mail.update", json!({"ids": [id], "read": false}))
                .ok();
            let listed = client.action("mail.mailboxes", json!({"query": "recus"}));
            assert_eq!(listed.json()["mailboxes"][0]["unread"], 1);
            let mac = mac.set("HIDE", "Re\u{e7}us");
            mac.connect()
                .action("mail.read", json!({"id": id}))
                .fails(NotFound);
        }
    }
}

#[test]
fn writing_back_what_a_search_gave_changes_nothing() {
    for mac in with_and_without_disk_access() {
        let mac = mac.set("ALLOW", "mail.update,mail.move");
        edit_message(&mac, "Invoice 1042", json!({"flag index": 3}));
        let mut client = mac.connect();
        let listed = client.action("mail.mailboxes", json!({})).json();
        let (before, mut count) = (mac.content(APP)["$messages"].take(), 0);
        for mailbox in listed["mailboxes"].as_array().expect("mailboxes") {
            let found = client.action("mail.search", json!({"mailbox": mailbox["path"]}));
            for message in found.json()["messages"].as_array().expect("messages") {
                let (ids, is) = ([&message["id"]], |key: &str| message[key] == true);
                for (action, arguments) in [
                    (
                        "mail.update",
                        json!({"ids": ids, "read": !is("unread"), "flagged": is("flagged")}),
                    ),
                    (
                        "mail.move",
                        json!({"ids": ids, "mailbox": message["mailbox"]}),
                    ),
                ] {
                    let result = client.action(action, arguments).json();
                    assert_eq!(result["results"][0]["unchanged"], true, "{message}");
                }
                count += 1;
            }
        }
        assert_eq!((count, &mac.content(APP)["$messages"]), (14, &before));
    }
}
