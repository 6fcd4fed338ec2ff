//! Mail.

mod counting;
mod filing;
mod pasting;
mod quoting;
mod reading;
mod real_files;
mod searching;
mod wording;
mod writing;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, PeerTable, assert_has, assert_lacks};

const APP: &str = "com.apple.mail";
const INVOICE: &[u8] = b"%PDF-1.4 stream (Total: 42.00) Tj endstream %%EOF";

fn without_disk_access() -> Mac {
    Mac::described(json!({"full_disk_access": false}))
}

fn with_and_without_disk_access() -> [Mac; 2] {
    [Mac::sample(), without_disk_access()]
}

/// Sets fields of the sample message with that subject.
fn edit_message(mac: &Mac, subject: &str, fields: Value) {
    mac.edit_content(APP, |content| {
        let mut messages = content["$messages"]
            .as_array_mut()
            .expect("messages")
            .iter_mut();
        let message = messages
            .find(|message| message["subject"] == subject)
            .expect("the message");
        message
            .as_object_mut()
            .expect("message")
            .extend(fields.as_object().expect("fields").clone());
    });
}

/// Mail must have had an event, which is when the index is made.
fn edit_index(mac: &Mac, sql: &str) {
    rusqlite::Connection::open(mac.home("Library/Mail/V10/MailData/Envelope Index"))
        .and_then(|index| index.execute_batch(sql))
        .expect("index");
}

/// A message whose text Mail has not downloaded.
const EMPTIED: &str = "From: landlord@example.com\nSubject: Old lease\nContent-Type: text/plain\nX-Apple-Content-Length: 900\n\n\n";

fn subjects(result: &Value) -> Vec<&str> {
    let messages = result["messages"].as_array().expect("messages");
    messages
        .iter()
        .filter_map(|message| message["subject"].as_str())
        .collect()
}

#[track_caller]
fn id_of(client: &mut Client, query: &str) -> Value {
    let id =
        client.action("mail.search", json!({"query": query})).json()["messages"][0]["id"].take();
    assert!(id.is_string(), "nothing has {query}");
    id
}

#[test]
fn every_tool_of_the_peer_has_a_call_that_does_its_job() {
    for mac in with_and_without_disk_access() {
        let mac = mac.set("ALLOW", "send");
        let (mut client, mut table) = (mac.connect(), PeerTable::in_doc("mail.md"));
        assert_eq!(table.remaining().len(), 21);
        let mut call = |tool, id: &Value| table.call(&mut client, tool, &[("MESSAGE_ID", id)]);
        let none = &Value::Null;
        assert_eq!(
            call("list-accounts", none).json()["accounts"][2]["addresses"],
            json!(["alex@acme.example"])
        );
        let inbox = call("list-mailboxes", none).json()["mailboxes"][0].take();
        assert_eq!(
            [&inbox["path"], &inbox["role"], &inbox["unread"]],
            [&json!("iCloud/INBOX"), &json!("inbox"), &json!(1)]
        );
        assert_eq!(
            call("list-signatures", none).json()["signatures"][0]["name"],
            "Formal"
        );
        let found = call("search-messages", none).json();
        assert_eq!(subjects(&found), ["Invoice 1042"]);
        let id = &found["messages"][0]["id"];
        assert_eq!(
            call("read-message", id).json()["text"],
            "Your invoice is attached."
        );
        assert_has(
            call("get-message-source", id).json()["text"]
                .as_str()
                .expect("source"),
            "Message-Id: <sample-1@example.com>",
        );
        assert_eq!(
            call("list-attachments", id).json()["attachments"][0]["type"],
            "application/pdf"
        );
        call("save-attachment", id);
        assert_eq!(
            std::fs::read(mac.home("Desktop/invoice.pdf")).expect("file"),
            INVOICE
        );

        assert_eq!(
            call("compose-message", id).json()["mailbox"],
            "iCloud/Drafts"
        );
        let state = mac.content(APP);
        assert_eq!(
            [&state["outgoing messages"][0]["visible"], &state["$sent"]],
            [&json!(true), &json!([])]
        );
        for wanted in ["<strong>Soon</strong>", "Acme Ltd"] {
            assert_has(&state["$messages"][0]["$html"].to_string(), wanted);
        }
        for (at, (tool, to, wanted)) in [
            (
                "send-message",
                "bo@example.com",
                ["<i>Done</i>", "invoice.pdf"],
            ),
            (
                "reply-to-message",
                "accounts@acme.example",
                ["Thanks.", "In-Reply-To: <sample-1@"],
            ),
            (
                "forward-message",
                "bo@example.com",
                ["For you.", "JVBERi0xLjQgc3RyZWFtIChUb3RhbDogNDIuMDAp"],
            ),
            (
                "redirect-message",
                "bo@example.com",
                ["Subject: Invoice 1042", "invoice.pdf"],
            ),
        ]
        .into_iter()
        .enumerate()
        {
            assert_eq!(call(tool, id).json()["sent"], true);
            let sent = mac.content(APP)["$sent"][at].take();
            assert_eq!(sent["to"], json!([to]));
            wanted
                .iter()
                .for_each(|text| assert_has(sent["source"].as_str().expect("source"), text));
        }

        let invoice = || {
            let all = mac.content(APP)["$messages"].take();
            all.as_array()
                .expect("messages")
                .iter()
                .find(|message| message["message id"] == "sample-1@example.com")
                .expect("invoice")
                .clone()
        };
        for (tool, previous, key, now) in [
            (
                "mark-as-read",
                json!({"read": true}),
                "read status",
                json!(false),
            ),
            (
                "mark-as-junk",
                json!({"junk": false}),
                "junk mail status",
                json!(true),
            ),
            (
                "flag-message",
                json!({"flag_color": "red"}),
                "flag index",
                json!(3),
            ),
            (
                "set-message-color",
                json!({"color": "none"}),
                "background color",
                json!("blue"),
            ),
        ] {
            assert_eq!(call(tool, id).json()["results"][0]["previous"], previous);
            assert_eq!(invoice()[key], now);
        }
        call("move-messages", id);
        assert_eq!(invoice()["$mailbox"], "Archive");
        let archived = mac
            .cli(&["call", "mail.search", r#"{"mailbox": "Archive"}"#])
            .json();
        call("delete-messages", &archived["messages"][0]["id"]);
        assert_eq!(invoice()["$mailbox"], "Deleted Messages");
        call("check-for-new-mail", none);
        assert_eq!(mac.content(APP)["$checked"], "Work");
        assert_eq!(
            call("extract-email-address", none).json()["addresses"],
            json!([{"name": "Sam Lee", "address": "sam@acme.example"}])
        );
        assert!(table.remaining().is_empty());
    }
}

#[test]
fn each_listing_takes_words_and_pages() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (list, query, key, wanted) in [
        ("mailboxes", "work trash", "path", "Work/Éléments supprimés"),
        ("accounts", "acme.example", "name", "Work"),
        ("signatures", "formal", "name", "Formal"),
    ] {
        let found = client
            .action(&format!("mail.{list}"), json!({"query": query}))
            .json();
        assert_eq!(
            [&found["total"], &found[list][0][key]],
            [&json!(1), &json!(wanted)]
        );
    }
    let first = client.action("mail.accounts", json!({"limit": 1})).json();
    let next = json!({"limit": 1, "cursor": first["next_cursor"]});
    let second = client.action("mail.accounts", next).json();
    assert_eq!(second["accounts"][0]["name"], "Gmail");
    assert!(second["next_cursor"].is_string());
}

#[test]
fn a_name_is_found_whichever_apostrophe_it_has() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| {
        content["accounts"][0]["name"] = json!("Ana’s mail");
        content["accounts"][0]["mailboxes"][5]["mailboxes"][1]["name"] = json!("Ana’s bills");
        content["signatures"][0]["name"] = json!("Ana’s sign-off");
    });
    let file = json!({"name": "Ana’s plan.txt", "type": "text/plain", "text": "Pay soon."});
    edit_message(&mac, "Invoice 1042", json!({"$files": [file]}));
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    for (action, arguments, wanted) in [
        (
            "mail.search",
            json!({"account": "Ana's mail"}),
            "Invoice 1042",
        ),
        (
            "mail.search",
            json!({"mailbox": "Ana's mail/INBOX"}),
            "Invoice 1042",
        ),
        (
            "mail.mailboxes",
            json!({"query": "Ana's bills"}),
            "Ana’s bills",
        ),
        (
            "mail.read_attachment",
            json!({"id": id, "name": "Ana's plan.txt"}),
            "Pay soon.",
        ),
        (
            "mail.save_attachments",
            json!({"id": id, "name": "Ana's plan.txt"}),
            "Ana’s plan.txt",
        ),
        (
            "mail.draft",
            json!({"from": "Ana's mail", "signature": "Ana's sign-off", "subject": "x"}),
            "alex@icloud.example",
        ),
        (
            "mail.move",
            json!({"ids": [id], "mailbox": "Ana's bills"}),
            "Archive/Ana’s bills",
        ),
    ] {
        assert_has(&client.action(action, arguments).ok(), wanted);
    }
}

#[test]
fn a_hidden_account_or_mailbox_is_out_of_reach_even_by_id() {
    for mac in with_and_without_disk_access() {
        let mut open = mac.connect();
        let ids = ["budget", "shipped", "lunch"].map(|query| id_of(&mut open, query));
        let has_index = mac.home("Library/Mail").is_dir();
        let mac = mac.set("HIDE", "Work,Gmail/Receipts").set("ALLOW", "send");
        let mut client = mac.connect();
        for action in ["mail.accounts", "mail.mailboxes", "mail.search"] {
            let shown = client.action(action, json!({})).ok();
            ["Work", "Budget", "Gmail/Receipts"]
                .iter()
                .for_each(|text| assert_lacks(&shown, text));
            assert_lacks(&shown, "shipped");
        }
        if !has_index {
            for (action, arguments) in [
                ("mail.search", json!({"mailbox": "All Mail"})),
                ("mail.read", json!({"id": ids[1]})),
                ("mail.trash", json!({"ids": [ids[1]]})),
                (
                    "mail.send",
                    json!({"forward": ids[1], "to": "bo@example.com"}),
                ),
            ] {
                assert_has(
                    &client.action(action, arguments).fails(Refused),
                    "account is closed",
                );
            }
        }
        let split = |id: &Value| {
            id.as_str()
                .and_then(|id| id.split_once('-'))
                .map(|(row, key)| (row.to_owned(), key.to_owned()))
                .expect("id")
        };
        let through_another_mailbox = json!(format!("{}-{}", split(&ids[0]).0, split(&ids[2]).1));
        for id in [&ids[0], &through_another_mailbox]
            .into_iter()
            .chain(has_index.then_some(&ids[1]))
        {
            for (action, arguments) in [
                ("mail.read", json!({"id": id})),
                ("mail.trash", json!({"ids": [id]})),
                ("mail.update", json!({"ids": [id], "read": false})),
                ("mail.send", json!({"forward": id, "to": "bo@example.com"})),
            ] {
                assert_has(
                    &client.action(action, arguments).fails(NotFound),
                    "There is no message",
                );
            }
        }
        assert_lacks(
            &client
                .action(
                    "mail.move",
                    json!({"ids": [ids[2]], "mailbox": "Gmail/Receipts"}),
                )
                .fails(NotFound),
            "Work",
        );
        client
            .action(
                "mail.draft",
                json!({"from": "alex@acme.example", "subject": "x"}),
            )
            .fails(NotFound);
    }
}

#[test]
fn the_index_stays_closed_without_the_automation_permission() {
    let mac = Mac::sample();
    let id = id_of(&mut mac.connect(), "invoice");
    mac.edit_app(APP, json!({"automation": "denied"}));
    let mut client = mac.connect();
    for (action, arguments) in [("mail.search", json!({})), ("mail.read", json!({"id": id}))] {
        assert_has(
            &client.action(action, arguments).fails(Permission),
            "does not let this server control Mail",
        );
    }
}

#[test]
fn the_tools_keep_to_their_budget() {
    let (count, bytes) = Mac::sample().connect().tools_share("mail_");
    assert!(count == 4 && bytes <= 3600, "{count}: {bytes}");
}
