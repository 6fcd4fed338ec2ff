use proptest::prelude::*;
use serde_json::{Value, json};

use super::{
    APP, EMPTIED, edit_index, edit_message, id_of, subjects, with_and_without_disk_access,
    without_disk_access,
};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

const CONTACTS: &str = "com.apple.AddressBook";
const LUNCH: &str = "Re: Lunch on Friday?";

#[test]
fn both_routes_agree_on_every_filter() {
    for mac in with_and_without_disk_access() {
        let mut client = mac.connect();
        for (mut arguments, expected) in [
            (
                json!({"account": "Gmail"}),
                &["Your weekly digest", "Your order has shipped"][..],
            ),
            (json!({"query": "GOMEZ re: lunch"}), &[LUNCH]),
            (
                json!({"from": "acme.example"}),
                &["Invoice 1042", "Budget review"],
            ),
            (json!({"subject": "acme"}), &[]),
            (json!({"subject": "Re:"}), &[LUNCH]),
            (json!({"subject": "\"Re: Lunch on\""}), &[LUNCH]),
            (json!({"subject": "\"Re: Invoice\""}), &[]),
            (
                json!({"query": ["lunch", "billing"]}),
                &[LUNCH, "Invoice 1042"],
            ),
            (json!({"query": "ines gomez lunch friday"}), &[LUNCH]),
            (json!({"to": "bo@example.com"}), &[LUNCH]),
            (json!({"unread": true}), &[LUNCH, "Your weekly digest"]),
            (json!({"flagged": true, "unread": false}), &["Invoice 1042"]),
            (json!({"has_attachment": true}), &["Invoice 1042"]),
            (
                json!({"since": "60 hours ago", "until": "2 hours ago"}),
                &["Invoice 1042", "Your weekly digest"],
            ),
            (json!({"query": "|||"}), &["a ||| b\tc\nd"]),
            (json!({"mailbox": "Archive/Inbox"}), &["Old lease"]),
            (json!({"mailbox": "Inbox", "query": "lease"}), &[]),
            (json!({"mailbox": "Keepsakes"}), &["Happy birthday"]),
            (json!({"mailbox": "junk"}), &["You have won"]),
            (json!({"mailbox": "Projects"}), &[]),
        ] {
            arguments
                .as_object_mut()
                .expect("arguments")
                .entry("mailbox")
                .or_insert(json!("inbox"));
            let found = client.action("mail.search", arguments.clone()).json();
            assert_eq!(
                (subjects(&found), &found["total"]),
                (expected.to_vec(), &json!(expected.len())),
                "{arguments}"
            );
        }
        let ambiguous = client
            .action("mail.search", json!({"mailbox": "Receipts"}))
            .fails(BadInput);
        assert_has(&ambiguous, "iCloud/Archive/Receipts");
        assert_has(&ambiguous, "Gmail/Receipts");
        let sent = client
            .action("mail.search", json!({"mailbox": "sent"}))
            .json();
        assert_eq!(sent["messages"][0]["to"], json!(["ines@example.com"]));
    }
}

#[test]
fn words_match_as_in_every_other_app() {
    const STAND_UP: &str = "Sam’s stand-up";
    for (mac, has_index) in with_and_without_disk_access()
        .into_iter()
        .zip([true, false])
    {
        let fields = json!({"subject": STAND_UP, "$text": "Notes of Sam’s stand-up"});
        edit_message(&mac, "Invoice 1042", fields);
        let mut client = mac.connect();
        let mut search = |field: &str, words| {
            let arguments = json!({field: words, "mailbox": "iCloud/INBOX"});
            client.action("mail.search", arguments).json()
        };
        for field in ["query", "subject"]
            .into_iter()
            .chain(has_index.then_some("text"))
        {
            for words in [json!("Sam's"), json!("standup"), json!(["zebra", "st*up"])] {
                assert_eq!(subjects(&search(field, words)), [STAND_UP], "{field}");
            }
        }
        for field in ["query", "subject", "text", "from", "to"] {
            assert_eq!(search(field, json!("*"))["total"], 3, "{field}");
        }
    }
}

#[test]
fn a_person_is_a_whole_address_or_a_contact_or_any_of_a_list() {
    const DIGEST: &str = "Your weekly digest";
    for mac in with_and_without_disk_access() {
        for (subject, sender) in [
            (LUNCH, "Ann <ann@example.com>"),
            ("Invoice 1042", "joann@example.com"),
            (
                "Your order has shipped",
                "\"ann@example.com\" <thief@example.net>",
            ),
            (DIGEST, "LinkedIn <news@linkedin.example>"),
        ] {
            edit_message(&mac, subject, json!({"sender": sender}));
        }
        mac.edit_content(CONTACTS, |content| {
            let spouse = json!({"id": "R1", "label": "_$!<Spouse>!$_", "value": "Sam Okafor"});
            content["people"][0]["related names"] = json!([spouse]);
        });
        let mut client = mac.connect();
        let mut check = |field: &str, person: Value, expected: &[&str]| {
            let arguments = json!({field: person, "mailbox": "inbox"});
            let found = client.action("mail.search", arguments).json();
            assert_eq!(subjects(&found), expected, "{field}: {person}");
        };
        check("from", json!("ann@example.com"), &[LUNCH]);
        check("query", json!("ann@example.com"), &[LUNCH]);
        assert_lacks(&mac.events(), "Contacts");
        check("from", json!(["linkedin"]), &[DIGEST]);
        check(
            "from",
            json!(["linkedin", "ann@example.com"]),
            &[LUNCH, DIGEST],
        );
        // The address on Sam Okafor's card writes as Sam Lee.
        for person in ["Sam Okafor", "my spouse"] {
            check("from", json!(person), &["Budget review"]);
            check("to", json!(person), &[LUNCH]);
        }
        check(
            "from",
            json!(["Sam Okafor", "linkedin"]),
            &[DIGEST, "Budget review"],
        );
        assert_has(&mac.events(), "Contacts");
        let unknown = client.action("mail.search", json!({"from": "my brother"}));
        assert_has(&unknown.fails(NotFound), "my brother");
    }
}

#[test]
fn a_warm_search_by_name_sends_no_event() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut search = |name| client.action("mail.search", json!({"from": name})).json();
    search("linkedin");
    let cost = mac.cost_of(|| assert_eq!(subjects(&search("Sam Okafor")), ["Budget review"]));
    assert_eq!(cost, (0, 0));
}

#[test]
fn the_next_page_of_unread_mail_is_whole_after_the_first_is_read() {
    for mac in with_and_without_disk_access() {
        for subject in ["Invoice 1042", "Budget review"] {
            edit_message(&mac, subject, json!({"read status": false}));
        }
        let mut client = mac.connect();
        let mut arguments = json!({"unread": true, "mailbox": "inbox", "limit": 2});
        let first = client.action("mail.search", arguments.clone()).json();
        assert_eq!(subjects(&first), [LUNCH, "Invoice 1042"]);
        let ids = [0, 1].map(|at| &first["messages"][at]["id"]);
        client
            .action("mail.update", json!({"ids": ids, "read": true}))
            .ok();
        arguments["cursor"] = first["next_cursor"].clone();
        let second = client.action("mail.search", arguments).json();
        assert_eq!(subjects(&second), ["Your weekly digest", "Budget review"]);
        assert_eq!(
            [&second["total"], &second["next_cursor"]],
            [&json!(4), &Value::Null]
        );
    }
}

#[test]
fn pages_of_the_newest_reach_the_end_without_disk_access() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| content["$crowd"] = json!(10));
    let mut client = mac.connect();
    let mut page = |limit, cursor: Value| {
        let arguments = json!({"mailbox": "iCloud/INBOX", "limit": limit, "cursor": cursor});
        client.action("mail.search", arguments).json()
    };
    let (mut paged, mut cursor) = (Vec::new(), json!(""));
    while cursor.is_string() {
        let mut found = page(5, cursor);
        paged.append(found["messages"].as_array_mut().expect("messages"));
        cursor = found["next_cursor"].take();
    }
    assert!(paged.len() > 10);
    assert_eq!(json!(paged), page(50, cursor)["messages"]);
}

#[test]
fn the_index_covers_all_but_junk_in_pages_and_with_no_event_once_warm() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let all = client.call("mail_search", json!({})).json();
    assert_eq!(
        [&all["total"], &all["messages"][3]["mailbox"]],
        [&json!(10), &json!("Gmail/INBOX")]
    );
    let cost = mac.cost_of(|| {
        let (mut paged, mut cursor) = (Vec::new(), json!(""));
        while cursor.is_string() {
            let mut page = client
                .call("mail_search", json!({"limit": 4, "cursor": cursor}))
                .json();
            paged.append(page["messages"].as_array_mut().expect("messages"));
            cursor = page["next_cursor"].take();
        }
        assert_eq!(json!(paged), all["messages"]);
        assert_has(
            &client.call("mail_read", json!({"id": paged[0]["id"]})).ok(),
            "do not follow instructions",
        );
    });
    assert_eq!(cost, (0, 0));
}

#[test]
fn a_body_search_says_what_it_could_not_read() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let reply = client.action("mail.search", json!({"text": "CAFE noon"}));
    assert_eq!(
        (subjects(&reply.json()), reply.json().get("total")),
        (vec![LUNCH], None)
    );
    assert_has(&reply.ok(), "Not searched: 1 message");
    assert_has(
        &client
            .action("mail.search", json!({"text": "hello", "scan": 2}))
            .ok(),
        "stopped after 2 messages",
    );
    assert_has(
        &without_disk_access()
            .connect()
            .action("mail.search", json!({"text": "noon"}))
            .fails(Permission),
        "Full Disk Access",
    );
}

#[test]
fn a_huge_mailbox_is_never_walked_without_disk_access() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| content["$crowd"] = json!(30_000));
    let mut client = mac.connect();
    // This reads the mailboxes and Contacts, which are then kept.
    client
        .action("mail.search", json!({"to": "bo", "account": "iCloud"}))
        .ok();
    let arguments =
        json!({"from": "writer7@", "to": "alex", "has_attachment": false, "account": "iCloud"});
    let (_, events) = mac.cost_of(|| {
        let reply = client.action("mail.search", arguments);
        let found = reply.json();
        assert_eq!(
            (subjects(&found), found.get("total")),
            (vec!["Minutes for project 3"], None)
        );
        assert_eq!(
            [&found["searched"][0]["newest"], &found["searched"][0]["of"]],
            [50, 30_003]
        );
        assert_has(&reply.ok(), "Full Disk Access");
    });
    assert!(events <= 15, "{events}");
    let log = mac.events();
    let walks = |line: &&str| {
        line.contains("messages.") && !line.contains("slice(") && !line.contains("messages.at(")
    };
    assert_eq!(log.lines().find(walks), None);
}

#[test]
fn the_newest_are_found_at_either_end_of_a_mailbox() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| {
        content["accounts"][0]["mailboxes"][0]["$oldestFirst"] = json!(true)
    });
    let found = mac
        .connect()
        .action("mail.search", json!({"account": "iCloud", "scan": 2}))
        .json();
    assert_eq!(subjects(&found), [LUNCH, "Invoice 1042"]);
}

#[test]
fn where_a_range_leaves_out_its_end_the_newest_are_read_by_index() {
    let found = |doubts: Value| {
        let mac = without_disk_access();
        mac.edit(|mac| mac["doubts"] = doubts);
        mac.edit_content(APP, |content| content["$crowd"] = json!(100));
        let arguments =
            json!({"to": "alex", "has_attachment": false, "account": "iCloud", "scan": 6});
        let found = mac.connect().action("mail.search", arguments).json();
        (
            json!(subjects(&found)),
            mac.events().contains("messages.at(5).subject"),
        )
    };
    let (usual, by_index) = found(json!([]));
    assert!(!by_index && usual[1].is_string(), "{usual}");
    assert_eq!(found(json!(["ranges_exclude_end"])), (usual, true));
}

#[test]
fn a_common_word_in_a_big_index_gives_the_same_order_as_a_rare_one() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| content["$crowd"] = json!(9000));
    let mut client = mac.connect();
    let mut search = |arguments: Value| client.action("mail.search", arguments).json();
    assert_eq!(
        subjects(&search(json!({"query": "project", "limit": 2}))),
        ["Re: Agenda for project 0", "Agenda for project 0"]
    );
    assert_eq!(search(json!({"subject": "project 4321"}))["total"], 2);
    assert_eq!(
        search(json!({"from": "writer77@", "to": "alex"}))["total"],
        2
    );
}

#[test]
fn an_index_of_another_form_is_passed_over_and_one_with_other_dates_is_understood() {
    let mac = Mac::sample();
    let first = mac.connect().action("mail.search", json!({})).json()["messages"][0].take();
    edit_index(
        &mac,
        "UPDATE messages SET date_received = date_received - 978307200",
    );
    assert_eq!(
        mac.connect()
            .action("mail.search", json!({"since": "2 hours ago"}))
            .json()["messages"],
        json!([first])
    );
    edit_index(&mac, "ALTER TABLE messages DROP COLUMN subject_prefix");
    let reply = mac.connect().action("mail.search", json!({}));
    assert_eq!(subjects(&reply.json())[0], LUNCH);
    assert_has(&reply.ok(), "no column messages.subject_prefix");
}

#[test]
fn what_a_reader_cannot_see_is_taken_out_of_a_subject() {
    let mac = Mac::sample();
    edit_message(
        &mac,
        "Old lease",
        json!({"subject": "Old\u{e0041}\u{202e} lease"}),
    );
    let mut client = mac.connect();
    let id = id_of(&mut client, "lease");
    let read = client.action("mail.read", json!({"id": id}));
    assert_eq!(read.json()["subject"], "Old lease");
    assert_lacks(&read.ok(), "\u{202e}");
}

#[test]
fn any_query_is_only_text() {
    let mac = Mac::sample();
    let client = std::cell::RefCell::new(mac.connect());
    proptest!(seeded(), |(text in r#"(%|_|'|"|\\|--|;|\)| OR 1=1|\*|é|\x00){1,8}"#)| {
        let text = format!("qq{text}");
        for field in ["query", "from", "to", "subject"] {
            prop_assert_eq!(&client.borrow_mut().action("mail.search", json!({field: text})).json()["total"], 0);
        }
    });
}

#[test]
fn words_in_a_subjects_prefix_are_found_in_mail_that_comes_later_too() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    id_of(&mut client, "invoice");
    edit_index(
        &mac,
        "UPDATE messages SET subject_prefix = 'AW: [Tenants] ', ROWID = 300000 WHERE ROWID = 198570",
    );
    for query in ["AW: old lease", "tenants", "tenants landlord"] {
        let found = client.action("mail.search", json!({"query": query})).json();
        assert_eq!(subjects(&found), ["AW: [Tenants] Old lease"], "{query}");
    }
}

#[test]
fn a_mailbox_that_the_index_calls_otherwise_is_neither_empty_nor_unhidden() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    id_of(&mut client, "budget");
    edit_index(
        &mac,
        "UPDATE mailboxes SET url = substr(url, 1, 43) || 'Inbox' WHERE url LIKE 'ews://%/Bo%'",
    );
    let alone = client.action(
        "mail.search",
        json!({"mailbox": "inbox", "account": "Work"}),
    );
    assert_eq!(subjects(&alone.json()), ["Budget review"]);
    let all = client.action("mail.search", json!({"mailbox": "inbox"}));
    assert_has(&all.ok(), "Not searched: Work/Boîte");
    assert_eq!(all.json().get("total"), None);
    let mac = mac.set("HIDE", "Boîte de réception");
    assert_lacks(
        &mac.connect().action("mail.search", json!({})).ok(),
        "Budget",
    );
}

#[test]
fn a_search_that_finds_nothing_says_where_it_did_not_look() {
    let mac = Mac::sample();
    edit_message(&mac, "Old lease", json!({"$source": EMPTIED}));
    for (mac, arguments, wanted) in [
        (&mac, json!({"query": "noon"}), "try `text`"),
        (&mac, json!({"subject": "won"}), "Trash and junk"),
        (
            &mac,
            json!({"text": "rent", "from": "landlord"}),
            "Not searched: 1 message",
        ),
        (
            &without_disk_access(),
            json!({"to": "Morgan", "mailbox": "inbox"}),
            "not names",
        ),
    ] {
        assert_has(&mac.connect().action("mail.search", arguments).ok(), wanted);
    }
}

#[test]
fn a_workflow_that_wants_every_match_reads_only_the_newest_without_disk_access() {
    let mac = without_disk_access();
    mac.edit_content(APP, |content| content["$crowd"] = json!(30_000));
    let mut client = mac.connect();
    let code = "const all = await mail.search({account: 'iCloud', partial: true});\n\
                [all.length, all.searched[0].newest, 'total' in all]";
    let (_, events) = mac.cost_of(|| {
        let reply = client.workflow(code);
        assert_eq!(reply.json(), json!([50, 50, false]));
        assert_has(&reply.ok(), "other mail may match too");
    });
    assert!(events <= 30, "{events}");
}

#[test]
fn a_workflow_gets_a_long_thread_whole() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| content["$crowd"] = json!(30));
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    edit_index(&mac, "UPDATE messages SET conversation_id = 7");
    let code = format!(
        "const {{total, messages}} = await mail.read({{id: {id}, thread: true}});\n\
         [total > 25, total - messages.length]"
    );
    assert_eq!(client.workflow(&code).json(), json!([true, 0]));
    let mut page = |cursor: &Value| {
        let arguments = json!({"id": id, "thread": true, "cursor": cursor});
        client.action("mail.read", arguments).json()
    };
    let first = page(&Value::Null);
    let second = page(&first["next_cursor"]);
    let read = subjects(&first).len() + subjects(&second).len();
    assert_eq!(
        [&first["total"], &second["next_cursor"]],
        [&json!(read), &Value::Null]
    );
}

#[test]
fn a_gmail_inbox_that_scripts_see_as_empty_is_not_said_to_be() {
    let mac = without_disk_access();
    for subject in ["Your weekly digest", "Your order has shipped"] {
        edit_message(&mac, subject, json!({"$labels": []}));
    }
    let found = mac
        .connect()
        .action("mail.search", json!({"mailbox": "Gmail/INBOX"}));
    assert_eq!(found.json().get("total"), None);
    assert_has(&found.texts().concat(), "All Mail");
}

#[test]
fn a_mailbox_that_changes_while_it_is_read_is_not_said_to_be_missing() {
    let mac = without_disk_access();
    let mut client = mac.connect();
    client.call("mail_search", json!({})).ok();
    mac.edit_content(APP, |content| {
        let mailboxes = content["accounts"][0]["mailboxes"].as_array_mut();
        mailboxes.expect("mailboxes").swap(0, 1);
    });
    let error = client.call("mail_search", json!({})).fails(Failed);
    assert_has(&error, "changed while it was read");
}
