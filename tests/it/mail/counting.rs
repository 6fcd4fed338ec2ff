//! An answer is whole, or says that it is not.

use serde_json::{Value, json};

use super::{APP, EMPTIED, edit_index, edit_message, id_of, subjects, without_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

#[track_caller]
fn assert_partial(result: &Value) {
    assert!(result["partial"].is_string(), "{result}");
    assert_eq!(result.get("total"), None);
}

#[test]
fn without_the_index_no_count_of_a_big_mailbox_looks_whole() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| content["$crowd"] = json!(500));
    let mut client = mac.connect();
    for filter in [
        json!({"unread": true}),
        json!({"unread": true, "limit": 1}),
        json!({"flagged": true}),
        json!({"has_attachment": true}),
        json!({"from": "writer400@"}),
        json!({"to": "bo@example.com"}),
        json!({"subject": "zebra"}),
        json!({"until": "1 year ago"}),
        json!({"limit": 1000}),
    ] {
        for mailbox in ["", "inbox", "iCloud/INBOX"] {
            let mut arguments = filter.clone();
            arguments["mailbox"] = json!(mailbox);
            assert_partial(&client.action("mail.search", arguments).json());
        }
    }
    assert_partial(&client.action("mail.mailboxes", json!({})).json());

    let newest = client.action("mail.search", json!({"mailbox": "inbox", "limit": 5}));
    let newest = newest.json();
    assert_eq!([newest.get("partial"), newest.get("total")], [None, None]);
    assert!(subjects(&newest).len() == 5 && newest["next_cursor"].is_string());
}

#[test]
fn a_mailbox_counts_what_a_search_of_it_finds() {
    for hide in ["", "Gmail/Receipts"] {
        let mac = Mac::sample().set("HIDE", hide);
        let mut client = mac.connect();
        id_of(&mut client, "invoice");
        edit_index(&mac, "UPDATE messages SET deleted = 1 WHERE read = 0");
        edit_index(&mac, "UPDATE messages SET read = 0 WHERE deleted = 0");
        let listed = client.action("mail.mailboxes", json!({})).json();
        assert_eq!(listed["mailboxes"][0]["messages"], 2);
        for mailbox in listed["mailboxes"].as_array().expect("mailboxes") {
            for (count, unread) in [("messages", Value::Null), ("unread", json!(true))] {
                let arguments = json!({"mailbox": mailbox["path"], "unread": unread});
                let found = client.action("mail.search", arguments).json();
                assert_eq!(
                    found["total"],
                    mailbox[count].as_u64().unwrap_or(0),
                    "{mailbox}"
                );
            }
        }
    }
}

#[test]
fn an_account_that_the_index_lacks_is_not_said_to_be_empty() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    id_of(&mut client, "invoice");
    edit_index(&mac, "DELETE FROM mailboxes WHERE url LIKE 'ews:%'");
    for action in ["mail.search", "mail.mailboxes"] {
        assert_partial(&client.action(action, json!({})).json());
        assert_partial(&client.action(action, json!({"account": "Work"})).json());
        let other = client.action(action, json!({"account": "Gmail"})).json();
        assert!(other["total"].is_number(), "{other}");
    }
}

#[test]
fn a_text_that_is_not_on_this_mac_leaves_a_search_or_a_read_partial() {
    let mac = Mac::sample();
    edit_message(&mac, "Re: Lunch on Friday?", json!({"$source": EMPTIED}));
    let mut client = mac.connect();
    let id = id_of(&mut client, "lunch");
    for thread in [false, true] {
        let read = client.action("mail.read", json!({"id": id, "thread": thread}));
        assert_partial(&read.json());
        assert_has(&read.ok(), "has not been downloaded");
    }
    let mut arguments = json!({"text": "hello", "account": "iCloud", "limit": 1});
    let first = client.action("mail.search", arguments.clone()).json();
    assert_partial(&first);
    arguments["cursor"] = first["next_cursor"].clone();
    let last = client.action("mail.search", arguments).json();
    assert_eq!([last.get("total"), last.get("next_cursor")], [None, None]);
}

#[test]
fn a_filter_that_means_nothing_neither_widens_nor_passes_for_none() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for signs in ["!!", "<>", "\"\"", ",,", "()", "\u{200b}", "[\"??\"]"] {
        for field in ["query", "from", "to", "subject", "text"] {
            let found = client.action("mail.search", json!({field: signs})).json();
            assert_eq!(found["messages"], json!([]), "{field}: {signs}");
        }
    }
    for unknown in ["/", "?", "Nowhere"] {
        for (field, kind) in [
            ("mailbox", NotFound),
            ("account", NotFound),
            ("since", BadInput),
            ("until", BadInput),
        ] {
            let reply = client.action("mail.search", json!({field: unknown}));
            reply.fails_with_one_of(&[kind, BadInput]);
        }
    }
}
