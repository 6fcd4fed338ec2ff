//! Messages.

mod conversations;
mod decoding;
mod privacy;
mod reading;
mod real_files;
mod sending;

use rusqlite::Connection;
use serde_json::{Value, json};

use crate::support::{Client, Mac, assert_has};

const APP: &str = "com.apple.MobileSMS";
const INES: &str = "+14155550132";
const SAM: &str = "+12025550143";
const PLUMBER: &str = "+12025550188";
const HIKERS: &str = "any;+;chat1001";

fn readable() -> Mac {
    Mac::sample().set("ALLOW", "messages.*")
}

/// Opens `chat.db` as Messages itself would.
fn database(mac: &Mac) -> Connection {
    Connection::open(mac.home("Library/Messages/chat.db")).expect("chat.db")
}

/// Adds the newest message, from Inés.
fn receive(db: &Connection, text: Option<&str>, archive: Option<&[u8]>) {
    db.execute(
        "INSERT INTO message (guid, text, attributedBody, handle_id, date, is_finished)
        SELECT hex(randomblob(16)), ?1, ?2, 1, ifnull(max(date), 0) + 1, 1 FROM message",
        (text, archive),
    )
    .expect("a message");
    db.execute(
        "INSERT INTO chat_message_join SELECT 1, ROWID, date FROM message WHERE ROWID = last_insert_rowid()",
        [],
    )
    .expect("its chat");
}

fn texts_of(result: &Value) -> Vec<String> {
    let messages = result["messages"].as_array().expect("messages").iter();
    messages
        .map(|it| it["text"].as_str().unwrap_or_default().to_owned())
        .collect()
}

fn found(client: &mut Client, arguments: Value) -> Vec<String> {
    texts_of(&client.call("messages_search", arguments).json())
}

/// The newest message with these words, or null.
fn newest(client: &mut Client, query: &str) -> Value {
    let found = client.call("messages_search", json!({"query": query, "limit": 1}));
    found.json()["messages"][0].clone()
}

/// What has left the Mac.
fn sent(mac: &Mac) -> Value {
    mac.content(APP)["$sent"].take()
}

#[test]
fn the_two_tools_keep_to_their_budget() {
    let (count, bytes) = Mac::sample().connect().tools_share("messages_");
    assert!(count == 2 && bytes <= 1500, "{count}: {bytes}");
}

#[test]
fn everyday_words_find_the_actions() {
    let mut client = Mac::sample().connect();
    for (query, action) in [
        ("text mom that I am running late", "messages.send"),
        ("any unread texts", "messages.search"),
        ("list my group chats", "messages.chats"),
    ] {
        let reply = client.call("find_actions", json!({"query": query, "limit": 3}));
        assert_has(&reply.ok(), action);
    }
}

#[test]
fn a_groups_name_as_the_query_points_to_chat_unless_it_is_hidden() {
    for (hide, is_named) in [("", true), ("Weekend Hikers", false)] {
        let mac = readable().set("HIDE", hide);
        let reply = mac
            .connect()
            .action("messages.search", json!({"query": "hikers"}));
        assert_eq!(reply.ok().contains("Weekend Hikers"), is_named);
    }
}
