//! The files that Messages wrote, with the values that their `SOURCES.md` expects.

use std::fs;

use proptest::prelude::*;
use rusqlite::Connection;
use serde_json::{Value, json};
use shortcuts_mcp::apps::messages::body::{attribute, decode, struck};

use super::{INES, database, newest, readable};
use crate::support::{Mac, outside_data, seeded};

fn real(name: &str) -> Vec<u8> {
    fs::read(outside_data("real/messages").join(name)).expect(name)
}

fn count_in(folder: &str) -> usize {
    let entries = fs::read_dir(outside_data("real/messages").join(folder));
    entries.expect(folder).count()
}

/// Gives the Mac a real database, with no triggers and with one chat, which holds every message.
fn with_real_database(file: &str) -> (Mac, Connection) {
    let mac = readable();
    fs::remove_dir_all(mac.home("Library/Messages")).expect("removed");
    let is_schema = file.ends_with(".sql");
    mac.write(
        "Library/Messages/chat.db",
        if is_schema { Vec::new() } else { real(file) },
    );
    let db = database(&mac);
    if is_schema {
        let sql = String::from_utf8(real(file)).expect("text");
        let lines = sql.lines().filter(|line| !line.contains("TABLE sqlite_"));
        db.execute_batch(&Vec::from_iter(lines).join("\n"))
            .expect("the schema");
    }
    let drops = "SELECT ifnull(group_concat('DROP TRIGGER ' || name, ';'), '') FROM sqlite_master WHERE type = 'trigger'";
    let drops: String = db.query_row(drops, [], |row| row.get(0)).expect("triggers");
    db.execute_batch(&format!(
        "{drops};
        INSERT INTO handle (ROWID, id, service) VALUES (1, '{INES}', 'iMessage');
        INSERT INTO chat (ROWID, guid, chat_identifier) VALUES (1, 'any;-;{INES}', '{INES}');
        INSERT INTO chat_handle_join VALUES (1, 1);
        INSERT INTO chat_message_join SELECT 1, ROWID, date FROM message"
    ))
    .expect("a chat");
    (mac, db)
}

/// Adds the newest message, whose columns hold these files.
fn add(db: &Connection, files: &[(&str, String)]) {
    super::receive(db, None, None);
    for (column, file) in files {
        let sql = format!(
            "UPDATE message SET {column} = ?1 WHERE ROWID = (SELECT max(ROWID) FROM message)"
        );
        db.execute(&sql, [real(file)]).expect("a column");
    }
}

/// Each archive's name, with the start of its text and that text's length, from `SOURCES.md`.
fn expected_texts() -> Vec<(String, String, usize)> {
    let sources = fs::read_to_string(outside_data("real/SOURCES.md")).expect("SOURCES.md");
    let row = |line: &str| {
        let (name, rest) = line
            .strip_prefix("| `messages/typedstream/")?
            .split_once('`')?;
        let (text, rest) = rest.split_once("| `\"")?.1.rsplit_once("\"` (")?;
        let text: String = serde_json::from_str(&format!("\"{text}\"")).ok()?;
        let length = rest.split(' ').next()?.parse().ok()?;
        Some((
            name.to_owned(),
            text.trim_end_matches('…').to_owned(),
            length,
        ))
    };
    sources.lines().filter_map(row).collect()
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_text_is_shown_and_found_in_every_real_schema() {
    let expected = expected_texts();
    // `ExtraData` is damaged, and has no text to expect.
    assert_eq!(expected.len() + 1, count_in("typedstream"));
    for file in [
        "chat-macos15.db",
        "schema-ventura.sql",
        "schema-monterey.sql",
    ] {
        let (mac, db) = with_real_database(file);
        let mut client = mac.connect();
        for (name, start, length) in &expected {
            let archive = real(&format!("typedstream/{name}"));
            let text = decode(&archive).expect(name).replace('\u{a0}', " ");
            assert!(
                text.starts_with(&start.replace('\u{a0}', " ")),
                "{name}: {text}"
            );
            let text = decode(&archive).expect(name);
            assert_eq!(text.len(), *length, "{name}");
            let (shown, reply_to) = match name.as_str() {
                "AppMessage" | "AttachmentI16" | "MultiAttachment" => ("", ""),
                "MultiPart" => ("test 1\ntest 2\ntest 3", ""),
                "MultiPartWithDeleted" => (
                    "From arbitrary byte stream:\nTo native Rust data structures:",
                    "",
                ),
                "Transcription" => ("This is a test", ""),
                "closed-rings-1.bin" => ("You closed all three Activity rings.", ""),
                "closed-rings-2.bin" => ("💪", "You closed all three Activity rings."),
                "completed-workout-1.bin" => ("You completed a workout.", ""),
                "completed-workout-2.bin" => ("💥", "You completed a workout."),
                _ => (text.trim(), ""),
            };
            add(&db, &[("attributedBody", format!("typedstream/{name}"))]);
            let message = newest(&mut client, "");
            let field = |key: &str| message[key].as_str().unwrap_or_default();
            assert_eq!(
                [field("text"), field("reply_to")],
                [shown, reply_to],
                "{name}"
            );
            assert_eq!(message["transcribed"] == true, name == "Transcription");
            let words = format!("{reply_to} {shown}").replace("You ", "");
            let words = Vec::from_iter(words.split_whitespace().take(8)).join(" ");
            assert_eq!(newest(&mut client, &words), message, "{name}");
        }
        assert_eq!(newest(&mut client, "Breadcrumb"), Value::Null);
        db.execute_batch("UPDATE message SET is_from_me = 1")
            .expect("sent");
        let own = newest(&mut client, "workout");
        assert_eq!(own["reply_to"], "Inés Gómez completed a workout.");
        add(&db, &[("attributedBody", "typedstream/ExtraData".into())]);
        assert_eq!(newest(&mut client, "")["undecodable"], true);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn struck_words_are_named() {
    let (mac, db) = with_real_database("chat-macos15.db");
    let mut client = mac.connect();
    for (name, words) in [
        ("TextStyles", json!(["strikethrough", "four"])),
        ("TextStylesSingleRange", json!(["Everything"])),
        ("EditedWithFormatting", json!(["Test"])),
        ("TextStylesMixed", Value::Null),
    ] {
        add(&db, &[("attributedBody", format!("typedstream/{name}"))]);
        assert_eq!(newest(&mut client, "")["struck"], words, "{name}");
    }
    // These have links, data and numbers of other types among their attributes.
    assert_eq!(
        struck(&real("typedstream/35123"))
            .last()
            .map(String::as_str),
        Some("Strikethrough")
    );
    assert!(!struck(&real("typedstream/0123456789")).is_empty());
}

#[test]
#[ignore = "needs ../shared"]
fn a_damaged_archive_gives_no_more_than_it_holds() {
    let archives = ["35123", "Transcription"].map(|name| real(&format!("typedstream/{name}")));
    proptest!(seeded(), |(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..4))| {
        for mut archive in archives.clone() {
            for (at, byte) in &changes {
                *at.get_mut(&mut archive) = *byte;
            }
            let transcript = attribute(&archive, "IMAudioTranscription").unwrap_or_default();
            prop_assert!((struck(&archive).concat() + &transcript).chars().count() < archive.len());
        }
    });
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_card_is_shown_and_found() {
    let (mac, db) = with_real_database("chat-macos15.db");
    let mut client = mac.connect();
    let link = newest(&mut client, "password managers");
    assert!(
        link["text"]
            .to_string()
            .starts_with("\"https://www.ghacks.net/")
    );
    assert!(
        link["preview"]
            .to_string()
            .starts_with("\"LastPass no longer listed")
    );
    let sticker = newest(&mut client, "eat as quick");
    assert_eq!(sticker["attachments"][0]["sticker"], true);
    db.execute_batch("UPDATE message_attachment_join SET attachment_id = 2")
        .expect("joined");
    assert_eq!(
        newest(&mut client, "poodle")["attachments"][0]["description"],
        "pink poodle"
    );

    let cards = [
        ("Sent265", "Sent $265 with Apple Pay.", "265 payment"),
        (
            "ApplePayRecurring",
            "Sending you $1 weekly starting Nov 18, 2023",
            "apple cash",
        ),
        ("CheckinTimer", "Check In: Timer Started", "\"check in\""),
        ("Slideshow", "Home - 37 Photos", "share.icloud.com"),
        ("URL", "https://chrissardegna.com", "Christopher"),
    ];
    assert_eq!(cards.len(), count_in("payload"));
    for (name, text, query) in cards {
        let body = ("attributedBody", "typedstream/AppMessage".to_owned());
        add(
            &db,
            &[body, ("payload_data", format!("payload/{name}.plist"))],
        );
        let message = newest(&mut client, query);
        assert_eq!(
            message["text"].as_str().expect(name).replace('\u{a0}', " "),
            text
        );
        assert_eq!(newest(&mut client, text), message);
        assert_eq!(message["app"].is_string(), name != "URL");
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_edit_is_told_from_an_unsending() {
    let (mac, db) = with_real_database("chat-macos15.db");
    let mut client = mac.connect();
    let edits = [
        ("Deleted", "Blank", json!([null, true, null])),
        ("Edited", "Date", json!([true, null, null])),
        ("EditedAndDeleted", "MultiPart", json!([true, null, null])),
        ("EditedAndUnsent", "MultiPart", json!([true, null, 1])),
        (
            "EditedWithFormatting",
            "EditedWithFormatting",
            json!([true, null, null]),
        ),
        ("EditedToLinkAndBack", "Date", json!([true, null, null])),
        (
            "MultiPartOneDeleted",
            "MultiPartWithDeleted",
            json!([null, null, 1]),
        ),
    ];
    assert_eq!(edits.len(), count_in("summary_info"));
    for (name, body, marks) in edits {
        let summary = ("message_summary_info", format!("summary_info/{name}.plist"));
        add(
            &db,
            &[summary, ("attributedBody", format!("typedstream/{body}"))],
        );
        db.execute_batch("UPDATE message SET date_edited = date")
            .expect("edited");
        let message = newest(&mut client, "");
        assert_eq!(
            json!(["edited", "unsent", "unsent_parts"].map(|it| &message[it])),
            marks,
            "{name}"
        );
    }
}
