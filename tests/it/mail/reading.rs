use std::fs;
use std::path::{Component, Path};

use proptest::prelude::*;
use serde_json::json;
use shortcuts_mcp::apps::mail::{emlx, safe_name};

use super::{
    APP, edit_message, id_of, subjects, with_and_without_disk_access, without_disk_access,
};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

#[test]
fn a_message_reads_as_what_its_reader_would_see() {
    for mac in with_and_without_disk_access() {
        let mut client = mac.connect();
        let mut read = |query, quoted| {
            let id = id_of(&mut client, query);
            client
                .call("mail_read", json!({"id": id, "quoted": quoted}))
                .json()
        };
        let digest = read("digest", false);
        assert_eq!(
            [&digest["text"], &digest["hidden_text_left_out"]],
            [&json!("Three **new** stories."), &json!(true)]
        );
        let lunch = read("lunch", false);
        assert_eq!(
            [&lunch["text"], &lunch["from"]],
            ["Noon at the café, then?", "Inés Gómez <ines@example.com>"]
        );
        assert_has(&read("lunch", true)["text"].to_string(), "> Which day");
        assert_eq!(
            read("budget", false)["text"],
            "The salary figures are confidential."
        );
        assert_eq!(read("|||", false)["subject"], "a ||| b\tc\nd");
    }
}

#[test]
fn any_charset_is_read() {
    let cases = [
        (
            "charset=shift_jis\nContent-Transfer-Encoding: base64\n\nk/qWe4zq",
            "日本語",
        ),
        (
            "charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\ncaf=E9",
            "café",
        ),
        (
            "charset=utf-8\n\n> Tea?\nYes.\n> Cake?\nNo.",
            "> Tea?\nYes.\n> Cake?\nNo.",
        ),
        ("charset=utf-8\n\n> All of it", "> All of it"),
    ];
    let mac = without_disk_access();
    let mut client = mac.connect();
    let id = id_of(&mut client, "budget");
    for (rest, body) in cases {
        edit_message(
            &mac,
            "Budget review",
            json!({"$source": format!("Subject: x\nContent-Type: text/plain; {rest}")}),
        );
        assert_eq!(
            client.action("mail.read", json!({"id": id})).json()["text"],
            body
        );
    }
}

#[test]
fn a_message_that_would_exhaust_the_server_is_refused_or_cut() {
    let mac = without_disk_access();
    let mut client = mac.connect();
    let id = id_of(&mut client, "budget");
    let mut read = |source: String| {
        edit_message(&mac, "Budget review", json!({"$source": source}));
        client.action("mail.read", json!({"id": id}))
    };
    const ATTACHED: &str = "Content-Type: message/rfc822\n\n";
    // The same 30 bytes.
    const ENCODED: &str = "Q29udGVudC1UeXBlOiBtZXNzYWdlL3JmYzgyMgoK\n";
    let encoded = |levels| {
        format!(
            "Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n{}",
            ENCODED.repeat(levels)
        )
    };
    let parts = |part: &str, count| {
        format!(
            "Content-Type: multipart/mixed; boundary=b\n\n{}--b--\n",
            format!("--b\n{part}\n").repeat(count)
        )
    };
    for source in [
        ATTACHED.repeat(30_000),
        encoded(20_000),
        parts("Content-Type: a/b\n\nx", 6_000),
    ] {
        assert_has(&read(source).fails(Failed), "too many parts");
    }
    for source in [
        parts(&format!("{ATTACHED}Subject: x\n\nx"), 20),
        parts(&encoded(2), 1),
    ] {
        assert_eq!(
            read(source).json()["attachments"][0]["type"],
            "message/rfc822"
        );
    }

    let circular = format!(
        "Content-Type: multipart/mixed; boundary=b\n\n--b\n{ATTACHED}a:b\n--b\nc:d\n--b\n{ATTACHED}\n--b\n{ATTACHED}a:b\n--b\n\n--b--\n"
    );
    assert_eq!(read(circular).json()["id"], id);

    let html = |rest: String| format!("Content-Type: text/html\n\n<p>start</p>{rest}");
    let attributes: String = (0..20_000).map(|n| format!(" a{n}='>'")).collect();
    let classes = Vec::from_iter((0..16).map(|n| format!("c{n}")));
    let sheet = format!(
        "<style>.{}{{{}}}</style>",
        classes.join(",."),
        "a".repeat(1_900)
    );
    for source in [
        html(format!("<p{attributes}>")),
        html(format!(
            "<p><b title='{}'>{}",
            "x".repeat(200_000),
            "<p>x".repeat(5_000)
        )),
        html(sheet + &format!("<br class='{}'>", classes.join(" ")).repeat(600)),
        html(format!(
            "{}<pre>{}",
            "<ul><li>".repeat(70),
            "x\n".repeat(100_000)
        )),
        html(format!(
            "<a href='https://a.example/{}'>{}",
            "x".repeat(1_900),
            "x<br>".repeat(5_000)
        )),
        parts(&html("<!---->".repeat(25_000)), 4),
    ] {
        let shown = read(source).ok();
        assert_has(&shown, r#""too_big_to_read_whole":true,"text":"start"#);
    }
}

#[test]
fn a_thread_spans_mailboxes_or_says_that_it_cannot() {
    let [with, without] = with_and_without_disk_access().map(|mac| {
        let mut client = mac.connect();
        let id = id_of(&mut client, "lunch");
        client.action("mail.read", json!({"id": id, "thread": true}))
    });
    assert_eq!(
        subjects(&with.json()),
        ["Lunch on Friday?", "Re: Lunch on Friday?"]
    );
    assert_eq!(subjects(&without.json()), ["Re: Lunch on Friday?"]);
    assert!(with.json()["now"].is_string() && without.json()["total"].is_null());
    assert_has(&without.ok(), "only Mail's index knows the thread");
}

#[test]
fn the_selection_stands_for_an_id() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_has(
        &client
            .action("mail.read", json!({"id": "selected"}))
            .fails(NotFound),
        "is selected",
    );
    mac.edit_content(APP, |content| {
        let (account, id) = (
            &content["accounts"][0]["id"],
            &content["$messages"][1]["id"],
        );
        content["selection"] = json!([{"$ref": [["elements", "accounts"], ["id", account], ["elements", "mailboxes"], ["name", "INBOX"], ["elements", "messages"], ["id", id]]}]);
    });
    assert_eq!(
        client.action("mail.read", json!({"id": "selected"})).json()["subject"],
        "Invoice 1042"
    );
    let id = id_of(&mut client, "invoice");
    mac.edit_content(APP, |content| {
        let first = content["selection"][0].take();
        let mut second = first.clone();
        second["$ref"][5][1] = content["$messages"][0]["id"].clone();
        content["selection"] = json!([first, second]);
    });
    let several = client.action("mail.read", json!({"id": "selected"}));
    assert_has(&several.fails(BadInput), id.as_str().expect("an id"));
}

#[test]
fn an_attachment_stays_in_its_folder_and_overwrites_nothing() {
    for mac in with_and_without_disk_access() {
        let file = |text| json!({"name": "../../.zshrc", "type": "text/plain", "text": text});
        edit_message(
            &mac,
            "Invoice 1042",
            json!({"$files": [file("one"), file("two")]}),
        );
        let mut client = mac.connect();
        let id = id_of(&mut client, "invoice");
        client
            .action(
                "mail.save_attachments",
                json!({"id": id, "folder": "~/Desktop"}),
            )
            .ok();
        let saved = ["_.._.zshrc", "_.._ 2.zshrc"]
            .map(|name| fs::read_to_string(mac.home("Desktop").join(name)).expect("file"));
        assert_eq!(saved, ["one", "two"]);
        for folder in [mac.home("Library"), mac.root().join("Applications")] {
            assert_has(
                &client
                    .action("mail.save_attachments", json!({"id": id, "folder": folder}))
                    .fails(Refused),
                "Refused",
            );
        }
    }
}

#[test]
fn saving_where_others_can_look_asks() {
    let mac = Mac::sample();
    mac.write("Public/a.txt", "");
    let mut client = mac.connect();
    let arguments = json!({"id": id_of(&mut client, "invoice"), "folder": "~/Public"});
    client
        .action("mail.save_attachments", arguments)
        .fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "invoice.pdf");
    assert!(!mac.home("Public/invoice.pdf").exists());
}

#[test]
fn an_attachment_is_read_as_a_file_is_and_no_copy_is_kept() {
    for mac in with_and_without_disk_access() {
        let pdf = "%PDF-1.4 stream (Total: 42) Tj endstream %%EOF";
        let files = json!([
            {"name": "bill.pdf", "type": "application/pdf", "text": pdf},
            {"name": "terms.txt", "type": "text/plain", "text": "Pay soon."},
        ]);
        edit_message(&mac, "Invoice 1042", json!({"$files": files}));
        let mut client = mac.connect();
        let id = id_of(&mut client, "invoice");
        let mut read =
            |name| client.action("mail.read_attachment", json!({"id": id, "name": name}));
        assert_has(&read("").fails(BadInput), r#""bill.pdf"; "terms.txt""#);
        assert_eq!(read("bill.pdf").json()["text"], "[Page 1]\nTotal: 42\n");
        assert_has(&read("terms.txt").ok(), "Pay soon.");
        let kept = fs::read_dir(mac.home("Library/Caches/shortcuts-mcp"));
        assert_eq!(kept.expect("results").count(), 0);
        let denied = mac.set("DENY", "mail.read");
        let arguments = json!({"id": id, "name": "terms.txt"});
        assert_has(
            &denied
                .connect()
                .action("mail.read_attachment", arguments)
                .fails(Refused),
            "Refused",
        );
    }
}

#[test]
fn an_attachment_that_is_not_in_the_source_comes_through_mail_or_names_the_grant() {
    let mac = without_disk_access();
    edit_message(&mac, "Invoice 1042", json!({"$notDownloaded": true}));
    let mut client = mac.connect();
    let id = id_of(&mut client, "invoice");
    let saved = client
        .action("mail.save_attachments", json!({"id": id}))
        .json();
    assert_eq!(
        fs::read(saved["results"][0]["path"].as_str().expect("path")).expect("file"),
        super::INVOICE
    );
    mac.edit_content(APP, |content| {
        content["$messages"][1]["$files"][0]["unfetchable"] = json!(true)
    });
    let error = client
        .action("mail.save_attachments", json!({"id": id}))
        .fails(Failed);
    assert_has(&error, "Full Disk Access");
    assert_lacks(&error, "\"path\"");
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_message_file_gives_exactly_its_source_or_nothing(source: Vec<u8>, rest: Vec<u8>, cut: prop::sample::Index) {
        let whole = [format!("{:<10}\n", source.len()).as_bytes(), &source].concat();
        let file = [&whole[..], &rest].concat();
        prop_assert_eq!(emlx::source_in(&file), Some(&source[..]));
        prop_assert_eq!(emlx::source_in(&whole[..cut.index(whole.len())]), None);
        prop_assert!(emlx::source_in(&rest).is_none_or(|found| found.len() < rest.len()));
    }

    #[test]
    fn any_name_becomes_one_visible_file_name(name in r"(\.|/|\\|:| |\x00|\n|\u{202e}|é|a|a{150}){0,12}") {
        let safe = safe_name(&name);
        prop_assert!(matches!(Path::new(&safe).components().collect::<Vec<_>>()[..], [Component::Normal(_)]));
        prop_assert!(!safe.starts_with('.') && safe.len() <= 200 && !safe.contains(['/', '\0', '\u{202e}']), "{}", safe);
    }
}

#[test]
fn an_attachments_name_that_is_encoded_twice_is_decoded() {
    for parameter in [
        r#"filename*0="=?utf-8?B?5pel5pys"; filename*1="6KqeLnBkZg==?=""#,
        "filename*=utf-8''%3D%3Futf-8%3FB%3F5pel5pys6KqeLnBkZg%3D%3D%3F%3D",
    ] {
        let mac = Mac::sample();
        let source = format!(
            "Subject: x\nContent-Type: multipart/mixed; boundary=b\n\n--b\nContent-Type: application/pdf\nContent-Disposition: attachment; {parameter}\n\nxx\n--b--\n"
        );
        edit_message(&mac, "Budget review", json!({"$source": source}));
        let mut client = mac.connect();
        let id = id_of(&mut client, "budget");
        let read = client.action("mail.read", json!({"id": id})).json();
        assert_eq!(read["attachments"][0]["name"], "日本語.pdf");
    }
}

#[test]
fn a_date_that_cannot_be_right_gives_way_to_the_date_received() {
    let dates = [
        "Date: mar, 5 ene 2021 10:00:00 +0100\n",
        "Date: vie, 4 dic 2020 10:00:00 +0100\n",
        "Date: Do, 4 Mär 2021 10:00:00 +0100\n",
        "Date: Tue, 30 Feb 2021 10:00:00 +0100\n",
        "Date: Thu, 1 Jan 1970 00:00:00 +0000\n",
        "Date: Fri, 1 Jan 2999 00:00:00 +0000\n",
        "Date: soon\n",
        "",
        "Date: Thu, 4 Mar 2021 12:00:00 +0000\n",
    ];
    for mac in with_and_without_disk_access() {
        mac.edit_content(APP, |content| {
            let sample = content["$messages"][0].clone();
            let messages = dates.iter().zip(1..).map(|(date, id)| {
                let mut message = sample.clone();
                message["id"] = json!(id);
                message["$source"] = json!(format!("{date}Subject: {id}\n\nHello"));
                message
            });
            content["$messages"] = messages.collect();
        });
        let mut client = mac.connect();
        let found = client.action("mail.search", json!({})).json();
        assert_eq!(subjects(&found).len(), dates.len());
        for (at, message) in found["messages"]
            .as_array()
            .into_iter()
            .flatten()
            .enumerate()
        {
            let read = client
                .action("mail.read", json!({"id": message["id"]}))
                .json();
            match at {
                0 => assert_has(&read["date"].to_string(), "2021-03-0"),
                _ => assert_eq!(read["date"], message["date"], "{read}"),
            }
        }
    }
}

#[test]
fn a_file_with_no_name_gets_its_extension_and_can_come_through_mail() {
    let mac = without_disk_access();
    let parts = [
        "image/jpeg\nContent-Disposition: inline\n\nxx",
        "application/octet-stream\n\n%PDF-1.4",
        "text/calendar\nContent-Disposition: attachment; filename=\"\"\n\nBEGIN",
        "image/png\nContent-Disposition: inline\nX-Apple-Content-Length: 9\n\n",
    ];
    let parts = parts
        .map(|part| format!("--b\nContent-Type: {part}\n"))
        .concat();
    let source = format!("Subject: x\nContent-Type: multipart/mixed; boundary=b\n\n{parts}--b--\n");
    let files = ["jpeg", "pdf", "ics", "png"]
        .map(|kind| json!({"name": format!("Mail-Anhang.{kind}"), "type": "a/b", "text": kind}));
    edit_message(
        &mac,
        "Budget review",
        json!({"$source": source, "$files": files}),
    );
    let mut client = mac.connect();
    let arguments = json!({"id": id_of(&mut client, "budget"), "folder": "~/Desktop"});
    client.action("mail.save_attachments", arguments).ok();
    let saved = ["1.jpg", "2.pdf", "3.ics", "4.png"]
        .map(|end| fs::read_to_string(mac.home(&format!("Desktop/attachment {end}"))).expect(end));
    assert_eq!(saved, ["xx", "%PDF-1.4", "BEGIN", "png"]);
}
