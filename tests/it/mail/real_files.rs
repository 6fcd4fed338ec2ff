//! The files that Mail wrote, with the values that their `SOURCES.md` expects.

use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{edit_index, id_of, subjects};
use crate::support::{Mac, assert_has, outside_data};

const INBOX: &str =
    "Library/Mail/V10/AAAAAAAA-0000-4000-8000-000000000001/INBOX.mbox/Real/Data/4/1/1";

fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).expect("a folder");
    let paths = paths.map(|it| it.expect("an entry").path());
    let files = paths.flat_map(|path| {
        if path.is_dir() {
            files_in(&path)
        } else {
            vec![path]
        }
    });
    files.collect()
}

/// A Mac whose index has the tables of macOS 26, with every real message in the iCloud inbox.
fn with_real_mail() -> (Mac, impl Fn(u32) -> String) {
    let (mac, real) = (Mac::sample(), outside_data("real/mail"));
    let id = id_of(&mut mac.connect(), "invoice");
    let index = mac.home("Library/Mail/V10/MailData");
    fs::remove_dir_all(&index).expect("removed");
    fs::create_dir(index).expect("a folder");
    let schema = fs::read_to_string(real.join("envelope-index-26.6-excerpt.sql"));
    edit_index(&mac, &schema.expect("the schema"));
    edit_index(
        &mac,
        "INSERT INTO mailboxes (ROWID, url) VALUES (1, 'imap://AAAAAAAA-0000-4000-8000-000000000001/INBOX');
        INSERT INTO subjects VALUES (1, 'Real');
        INSERT INTO messages (ROWID, global_message_id, subject, date_received, mailbox, deleted, flags)
        SELECT value, value, 1, 1700000000, 1, value = 114999, 2 * (value = 114999)
        FROM json_each('[114001, 114002, 114862, 114892, 114894, 114895, 114999]')",
    );
    for file in files_in(&real) {
        let name = file.strip_prefix(&real).expect("inside").to_string_lossy();
        let name = name.replace("plaintext", "Messages/114001");
        let name = name.replace("richtext", "Messages/114002");
        mac.write(&format!("{INBOX}/{name}"), fs::read(&file).expect("a file"));
    }
    let key = id.as_str().and_then(|id| id.split('-').nth(1));
    let key = key.expect("a key").to_owned();
    (mac, move |row| format!("{row}-{key}"))
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_message_is_counted_found_and_read() {
    let (mac, id) = with_real_mail();
    let mut client = mac.connect();
    let inbox = client.action("mail.mailboxes", json!({"account": "iCloud"}));
    assert_eq!(inbox.json()["mailboxes"][0]["messages"], 6);
    for (text, count) in [("consetetur sadipscing", 4), ("you're welcome", 2)] {
        let found = client.action("mail.search", json!({"text": text, "account": "iCloud"}));
        let found = found.json();
        assert_eq!(
            (subjects(&found).len(), &found["total"]),
            (count, &json!(count))
        );
    }
    let mut read = |row, quoted| {
        let arguments = json!({"id": id(row), "quoted": quoted});
        client.action("mail.read", arguments).json()
    };
    let plain = read(114862, false);
    let date = plain["date"].as_str().expect("a date").parse::<Timestamp>();
    assert_eq!(date.expect("a date").to_string(), "2018-01-26T16:44:31Z");
    assert_eq!(
        [&plain["subject"], &plain["attachments"]],
        [&json!("Lorem ipsum"), &Value::Null]
    );
    for row in [114001, 114002] {
        let reply = read(row, false);
        assert_eq!(
            [&reply["subject"], &reply["from"], &reply["text"]],
            [
                "Re: Emlx library",
                "Michael <michael@example.com>",
                "You're welcome. :)"
            ]
        );
        assert_has(&read(row, true)["text"].to_string(), "Thank you!");
    }
    for row in [114892, 114894, 114895] {
        let forward = read(row, false);
        assert_eq!(forward["subject"], "Fwd: Lorem ipsum");
        for words in ["But I must explain", "consetetur sadipscing"] {
            assert_has(&forward["text"].to_string(), words);
        }
        assert_eq!(forward["attachments"].as_array().map(Vec::len), Some(4));
        assert_eq!(forward["attachments"][0]["bytes"], 12);
    }
}

#[test]
#[ignore = "needs ../shared"]
fn every_real_attachment_has_its_size_and_is_saved_whole() {
    let (mac, id) = with_real_mail();
    let mut client = mac.connect();
    for (row, picture) in [(114892, "image001.png"), (114894, "attachment 4.png")] {
        let arguments = json!({"id": id(row)});
        let listed = client.action("mail.read", arguments.clone()).json();
        let saved = client.action("mail.save_attachments", arguments).json();
        let expected = [
            ("short.txt", 12),
            ("original.doc", 26624),
            ("text.txt", 2004),
            (picture, 75066),
        ];
        for (at, (name, bytes)) in expected.into_iter().enumerate() {
            let shown = &listed["attachments"][at];
            assert_eq!(
                [&shown["name"], &shown["bytes"]],
                [&json!(name), &json!(bytes)]
            );
            let path = Path::new(saved["results"][at]["path"].as_str().expect("a path"));
            let folder = outside_data(&format!("real/mail/Attachments/{row}/2.{}", 2 * at + 2));
            assert!(path.ends_with(name));
            assert!(
                fs::read(path).expect("saved") == fs::read(&files_in(&folder)[0]).expect("real")
            );
        }
    }
}
