//! What Messages shows as one thing and stores as several: a conversation, a poll, and a message
//! with its stickers.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use plist::{Dictionary, Uid};
use rusqlite::{Connection, params};
use serde_json::{Value, json};

use super::{APP, HIKERS, INES, SAM, database, found, newest, readable, receive, sent};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const BY_RCS: &str = "any;+;chat2001";

/// Changes the newest message.
fn set(db: &Connection, assignments: &str, values: impl rusqlite::Params) {
    let sql =
        format!("UPDATE message SET {assignments} WHERE ROWID = (SELECT max(ROWID) FROM message)");
    db.execute(&sql, values).expect("changed");
}

/// Gives the hikers two more chats, each tied only to the one before, and a message in the last.
fn moved_to_rcs(mac: Mac) -> Mac {
    let db = database(&mac);
    db.execute_batch(&format!(
        "INSERT INTO chat VALUES (50, 'any;+;chat2000', 'chat2000', 'SMS', 'Weekend Hikers'),
            (51, '{BY_RCS}', 'chat2001', 'RCS', '');
        INSERT INTO chat_handle_join SELECT 51, ROWID FROM handle WHERE id = '{INES}';
        CREATE TABLE chat_lookup (identifier TEXT, domain TEXT, chat INTEGER, priority INTEGER);
        INSERT INTO chat_lookup SELECT 'A', 'iMessage', ROWID, 0 FROM chat WHERE guid = '{HIKERS}';
        INSERT INTO chat_lookup VALUES ('A', 'SMS', 50, 0), ('B', 'SMS', 50, 0), ('B', 'RCS', 51, 0), ('B', 'x', 1, 0)"
    ))
    .expect("chats");
    receive(&db, Some("Still 8?"), None);
    set(&db, "thread_originator_guid = 'TRAILHEAD'", []);
    receive(&db, None, None);
    set(
        &db,
        "associated_message_type = 2003, associated_message_guid = 'p:0/TRAILHEAD'",
        [],
    );
    db.execute_batch(
        "UPDATE chat_message_join SET chat_id = 51 WHERE message_id > (SELECT max(ROWID) - 2 FROM message);
        INSERT INTO chat_message_join SELECT 50, message_id, 0 FROM chat_message_join WHERE chat_id = 51",
    )
    .expect("moved");
    mac.edit_content(APP, |content| {
        let chat =
            json!({"id": BY_RCS, "participants": [{"id": "P", "handle": INES}], "$service": "RCS"});
        content["chats"].as_array_mut().expect("chats").push(chat);
    });
    mac
}

#[test]
fn a_group_that_changed_service_is_one_conversation() {
    let mac = moved_to_rcs(Mac::sample().set("ALLOW", "messages.*,send"));
    let mut client = mac.connect();
    assert_eq!(
        client.action("messages.chats", json!({})).json()["total"],
        8
    );
    let chats = client
        .action("messages.chats", json!({"query": "hikers"}))
        .json();
    let chat = &chats["chats"][0];
    assert_eq!(
        json!([
            chats["total"],
            chat["id"],
            chat["service"],
            chat["unread"],
            chat["last"]["text"]
        ]),
        json!([1, BY_RCS, "RCS", 1, "Still 8?"])
    );
    for chat in ["Weekend Hikers", HIKERS, BY_RCS] {
        let history = found(&mut client, json!({"chat": chat}));
        assert_eq!(history, ["Still 8?", "Make it 8:30", "Trailhead at 8?"]);
    }
    assert_eq!(newest(&mut client, "still")["reply_to"], "Trailhead at 8?");
    let first = newest(&mut client, "trailhead");
    assert_eq!(
        [&first["chat"], &first["reactions"][1]["reaction"]],
        [BY_RCS, "laugh"]
    );
    for (at, chat) in ["Weekend Hikers", HIKERS].into_iter().enumerate() {
        let result = client.action("messages.send", json!({"chat": chat, "text": "Yes"}));
        assert_eq!(result.json()["to"], json!([INES]));
        assert_eq!(
            sent(&mac)[at],
            json!({"to": [INES], "service": "RCS", "text": "Yes"})
        );
    }
}

#[test]
fn a_hidden_group_stays_hidden_on_another_service_or_under_another_name() {
    for hide in ["Old name", HIKERS, "chat2000"] {
        let mac = moved_to_rcs(readable().set("HIDE", hide));
        let named = "UPDATE message SET group_title = 'Old name' WHERE item_type = 2";
        database(&mac).execute_batch(named).expect("named");
        let mut client = mac.connect();
        let all = client.action("messages.search", json!({})).ok();
        assert_has(&all, "Lunch");
        assert_lacks(&all, "8?");
        let send = client.action("messages.send", json!({"chat": BY_RCS, "text": "x"}));
        send.fails(NotFound);
    }
}

/// The payload of a poll or a vote.
fn payload(item: Value) -> Vec<u8> {
    let json = json!({"version": 1, "item": item}).to_string();
    let url = format!("data:,{}?src=p", STANDARD.encode(json));
    let object = |key: &str, value: plist::Value| Dictionary::from_iter([(key, value)]);
    let mut root = object("NS.keys", vec!["URL".into()].into());
    root.insert(
        "NS.objects".into(),
        vec![plist::Value::Uid(Uid::new(2))].into(),
    );
    let objects = vec![
        "$null".into(),
        root.into(),
        object("NS.relative", url.into()).into(),
    ];
    let mut archive = object("$objects", objects.into());
    archive.insert(
        "$top".into(),
        object("root", plist::Value::Uid(Uid::new(1))).into(),
    );
    let mut bytes = Vec::new();
    plist::to_writer_binary(&mut bytes, &archive).expect("written");
    bytes
}

#[test]
fn votes_and_stickers_are_on_their_message_and_not_messages_of_their_own() {
    let mac = readable();
    let (db, mut client) = (database(&mac), mac.connect());
    let options = |texts: &[&str]| {
        let options = texts
            .iter()
            .map(|it| json!({"optionIdentifier": it.to_uppercase(), "text": it}));
        Some(payload(
            json!({"orderedPollOptions": Value::from_iter(options)}),
        ))
    };
    let votes = |ids: &[&str]| {
        let votes = ids.iter().map(|id| json!({"voteOptionIdentifier": id}));
        Some(payload(json!({"votes": Value::from_iter(votes)})))
    };
    for (guid, kind, target, is_own, payload) in [
        ("POLL", 0, None, false, options(&["Tea", "Coffee"])),
        ("a", 4000, Some("POLL"), false, votes(&["TEA"])),
        ("b", 4000, Some("POLL"), true, votes(&["COFFEE"])),
        (
            "MORE",
            2,
            Some("POLL"),
            true,
            options(&["Tea", "Coffee", "Juice"]),
        ),
        ("c", 4000, Some("MORE"), false, votes(&["COFFEE", "JUICE"])),
        ("d", 4000, Some("MORE"), true, votes(&[])),
        ("e", 1000, Some("p:0/POLL"), true, None),
        ("f", 1000, Some("p:0/POLL"), true, None),
    ] {
        receive(&db, Some("\u{fffd}"), None);
        set(
            &db,
            "guid = ?, associated_message_type = ?, associated_message_guid = ?, is_from_me = ?, payload_data = ?",
            params![guid, kind, target, is_own, payload],
        );
    }
    let polls = client
        .action("messages.search", json!({"chat": INES, "limit": 3}))
        .json();
    let [update, poll, before] = [0, 1, 2].map(|at| &polls["messages"][at]);
    assert_has(&before["text"].to_string(), "café");
    let vote =
        |option| json!({"reaction": "vote", "option": option, "from": INES, "name": "Inés Gómez"});
    let sticker = json!({"reaction": "sticker", "from_me": true});
    for state in [update, poll] {
        assert_eq!(state["options"], json!(["Tea", "Coffee", "Juice"]));
        assert_eq!(
            state["reactions"],
            json!([vote("Coffee"), vote("Juice"), sticker, sticker])
        );
    }
    assert_eq!(&newest(&mut client, "juice"), update);
    let chats = client
        .action("messages.chats", json!({"query": INES}))
        .json();
    assert_eq!(chats["chats"][0]["unread"], 2);
}

#[test]
fn text_between_pictures_stays_apart_and_a_card_with_no_words_names_its_app() {
    let mac = readable();
    let (db, mut client) = (database(&mac), mac.connect());
    receive(&db, Some("\u{fffc}Pay 12\u{fffc}50 later"), None);
    assert_eq!(newest(&mut client, "\"12 50\"")["text"], "Pay 12\n50 later");
    assert_eq!(newest(&mut client, "1250"), Value::Null);
    receive(&db, Some("\u{fffd}"), None);
    let handwriting = "com.apple.Handwriting.HandwritingProvider";
    set(
        &db,
        "balloon_bundle_id = ?, payload_data = x'0801'",
        [handwriting],
    );
    let message = newest(&mut client, "");
    assert_eq!(
        [&message["app"], &message["text"]],
        [&json!("Handwriting"), &Value::Null]
    );
}

#[test]
fn a_name_that_contacts_could_not_be_asked_about_leaves_the_answer_partial() {
    let mac = readable();
    mac.edit_app("com.apple.AddressBook", json!({"automation": "denied"}));
    let mut client = mac.connect();
    for (action, arguments, is_partial) in [
        ("messages.chats", json!({"query": "Inés"}), true),
        ("messages.chats", json!({"query": SAM}), false),
        ("messages.search", json!({"from": ["Inés", SAM]}), true),
        ("messages.search", json!({"chat": "hikers"}), false),
    ] {
        let result = client.action(action, arguments).json();
        assert_eq!(
            [result["partial"].is_string(), result["total"].is_null()],
            [is_partial; 2],
            "{result}"
        );
    }
}

#[test]
fn a_filter_of_signs_alone_finds_nothing_or_fails() {
    let mac = readable();
    let mut client = mac.connect();
    for signs in ["+", "()", "\"\"", "--", "\u{200b}", "@"] {
        let search = |client: &mut crate::support::Client, key: &str| {
            client.action("messages.search", json!({key: signs}))
        };
        assert_eq!(search(&mut client, "query").json()["total"], 0, "{signs}");
        for key in ["chat", "from"] {
            search(&mut client, key).fails_with_one_of(&[NotFound, BadInput]);
        }
    }
}
