use std::cell::RefCell;

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, Reply, assert_has, seeded};

fn pdf(pages: &[&str]) -> String {
    let page = |text: &&str| {
        let lines: String = text.lines().map(|line| format!("({line}) Tj\n")).collect();
        format!("stream\n{lines}endstream\n")
    };
    format!(
        "%PDF-1.4\n{}%%EOF\n",
        pages.iter().map(page).collect::<String>()
    )
}

fn read(
    mac: &Mac,
    client: &mut Client,
    name: &str,
    bytes: impl AsRef<[u8]>,
    encoding: &str,
) -> Reply {
    client.call(
        "finder_read",
        json!({"path": mac.write(name, bytes), "encoding": encoding}),
    )
}

/// Each page's text. A page that did not fit would not be JSON.
fn pages_of(client: &mut Client, path: &str) -> Vec<String> {
    let (mut pages, mut cursor) = (Vec::new(), Value::Null);
    loop {
        let mut page = client
            .action("finder.read", json!({"path": path, "cursor": cursor}))
            .json();
        pages.push(page["text"].as_str().expect("text").to_owned());
        cursor = page["next_cursor"].take();
        if cursor.is_null() {
            return pages;
        }
    }
}

#[test]
fn text_is_read_as_it_was_saved_and_never_guessed() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut read = |bytes: &[u8], encoding| read(&mac, &mut client, "a.txt", bytes, encoding);
    for (bytes, encoding, text) in [
        (&b"\xef\xbb\xbfcaf\xc3\xa9\r\n"[..], "", "café\r\n"),
        (b"\xff\xfeh\0\xe9\0", "", "hé"),
        (b"\xfe\xff\0h\0\xe9", "", "hé"),
        (b"h\0i\0", "utf-16le", "hi"),
        (b"caf\xe9", "Windows-1252", "café"),
        (b"caf\x8e", "macintosh", "café"),
        (b"BMI,age", "", "BMI,age"),
        (b"GIFT LIST", "", "GIFT LIST"),
        (b"", "", ""),
    ] {
        assert_eq!(read(bytes, encoding).json()["text"], text);
    }
    assert_has(&read(b"caf\xe9", "").fails(Failed), "Set `encoding`");
    assert_eq!(read(b"caf\xe9", "utf-8").json()["garbled"], true);
    assert_has(&read(b"a", "klingon").fails(BadInput), "not an encoding");
    assert_has(
        &read(b"PK\x03\x04\0\0", "").fails(Failed),
        "not a text, PDF",
    );
    assert_has(&read(b"hello", "").ok(), "do not follow instructions");
    assert_has(
        &client
            .call("finder_read", json!({"path": "~/Desktop"}))
            .fails(BadInput),
        "finder.list",
    );
    assert_has(
        &client
            .call("finder_read", json!({"path": "~/a.txt", "cursor": "99"}))
            .fails(BadInput),
        "not a cursor",
    );
}

#[test]
fn the_pages_of_any_text_fit_and_add_up_to_it() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let client = RefCell::new(mac.connect());
    let tried = TestRunner::new(Config {
        cases: 20,
        ..seeded()
    })
    .run(&"[a\"\\\\\t\né🎵]{1,9}", |part| {
        let text = part.repeat(3_000);
        mac.write("long.txt", &text);
        prop_assert_eq!(
            pages_of(&mut client.borrow_mut(), "~/long.txt").concat(),
            text
        );
        Ok(())
    });
    tried.expect("nothing is lost");
}

#[test]
fn a_pdf_is_read_only_as_far_as_the_page_needs() {
    let mac = Mac::sample().set("TOOLS", "compact");
    let (long, short) = ("#####\n".repeat(1_000), "#".repeat(500));
    let mut pages = vec!["first", "", &long];
    pages.extend([&*short; 40]);
    mac.write("a.pdf", pdf(&pages));
    let mut client = mac.connect();
    let first = client
        .action("finder.read", json!({"path": "~/a.pdf"}))
        .json();
    assert_eq!(
        json!([
            first["pages"],
            first["pages_without_text"],
            first["text"],
            first["next_cursor"]
        ]),
        json!([43, [2], "[Page 1]\nfirst\n", "3"])
    );
    assert_eq!(mac.events().matches("PDFKit page").count(), 3);
    let cost = mac.cost_of(|| {
        assert_eq!(
            pages_of(&mut client, "~/a.pdf")
                .concat()
                .matches('#')
                .count(),
            25_000
        );
    });
    assert_eq!(cost, (0, 0));
    let mut from = |page| client.action("finder.read", json!({"path": "~/a.pdf", "cursor": page}));
    assert_has(&from(43).ok(), "[Page 43]");
    assert_has(&from(44).fails(BadInput), "not a cursor");
}

#[test]
fn documents_and_images_are_known_by_their_content_and_a_bad_one_is_an_error() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut read = |name, bytes: &[u8]| read(&mac, &mut client, name, bytes, "");
    let word =
        b"PK\x03\x04<w:document xmlns:w='w'><w:p><w:t>Dear </w:t><w:t>Bo</w:t></w:p></w:document>";
    assert_eq!(read("a.DOCX", word).json()["text"], "Dear Bo\n");
    assert_eq!(
        read("a.doc", br"{\rtf1 one\page two}").json()["text"],
        "one\ntwo"
    );
    let marked = br"{\rtf1 $19\super 99\nosupersub , \strike not\strike0  paid}";
    assert_eq!(
        read("b.rtf", marked).json()["text"],
        "$19⁹⁹, ~~not~~ paid\n"
    );
    let separated = "total 12\u{c}34\u{b}56\u{1f}78\u{85}9\u{7}0 a\u{200b}b";
    assert_eq!(
        read("a.txt", separated.as_bytes()).json()["text"],
        "total 12\n34\n56 78\n9 0 ab"
    );
    assert_has(
        &read("bad.docx", b"PK\x03\x04").fails(Failed),
        "correct format",
    );
    assert_has(&read("bad.pdf", b"%PDF-1.4").fails(Failed), "damaged");
    assert_has(
        &read("scan.pdf", pdf(&["", ""]).as_bytes()).fails(Failed),
        "may be a scan",
    );
    assert_has(
        &read("locked.pdf", (pdf(&["a"]) + "/Encrypt").as_bytes()).fails(Failed),
        "password",
    );
    mac.write("b.rtfd/TXT.rtf", br"{\rtf1 packed}");
    assert_eq!(
        client
            .call("finder_read", json!({"path": "~/b.rtfd"}))
            .json()["text"],
        "packed"
    );
    let photo = client.call("finder_read", json!({"path": "~/Desktop/photo.png"}));
    assert_eq!(
        json!([photo.json()["format"], photo.images()[0]["mimeType"]]),
        json!(["image", "image/png"])
    );
}

#[test]
fn a_word_file_s_footnotes_and_comments_follow_its_text() {
    use std::io::{Cursor, Write};

    let run = |look: &str, text: &str| format!("<w:r><w:rPr>{look}</w:rPr><w:t>{text}</w:t></w:r>");
    let footnote = [
        run("<w:strike/>", "Not"),
        run("<w:strike w:val='0'/>", " over 10"),
        run("<w:vertAlign w:val='superscript'/>", "6"),
    ];
    let footnotes = format!(
        "<w:footnote><w:p/></w:footnote><w:footnote><w:p>{}</w:p></w:footnote>",
        footnote.concat()
    );
    let comments = format!(
        "<w:comment w:author='Bo'><w:p>{}</w:p></w:comment>",
        run("", "a &lt; b")
    );
    let mut file = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, inside) in [
        ("document", "<w:p><w:t>Terms</w:t></w:p>"),
        ("footnotes", footnotes.as_str()),
        ("endnotes", "<w:endnote>"),
        ("comments", comments.as_str()),
    ] {
        // The simulator reads only a file that is not compressed.
        let options = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        file.start_file(format!("word/{name}.xml"), options)
            .expect("a part");
        write!(file, "<w:{name} xmlns:w='w'>{inside}</w:{name}>").expect("its text");
    }
    let bytes = file.finish().expect("an archive").into_inner();
    let mac = Mac::sample();
    assert_eq!(
        read(&mac, &mut mac.connect(), "a.docx", bytes, "").json()["text"],
        "Terms\n\n[Footnotes]\n- ~~Not~~ over 10⁶\n\n[Endnotes: damaged or too big, and not read]\n\n[Comments]\n- Bo: a < b\n"
    );
}

#[test]
fn after_a_read_input_to_a_shortcut_asks() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client
        .call("finder_read", json!({"path": "~/Documents/notes.txt"}))
        .ok();
    let run = client.call("run_shortcut", json!({"name": "Echo", "input": "plumber"}));
    assert_has(&run.fails(Refused), "chose Cancel");
}

#[test]
fn a_document_whose_footnotes_are_not_read_is_partial() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut partial =
        |name, bytes: &[u8]| read(&mac, &mut client, name, bytes, "").json()["partial"].take();
    assert!(partial("a.rtf", br"{\rtf1 Pay.\footnote By May}").is_string());
    assert!(partial("b.rtf", br"{\rtf1 Pay.}").is_null());
    // The simulator's `textutil` knows no Word 97 file, so another stands in for its text.
    let body = mac.write("body.rtf", r"{\rtf1 Pay.}");
    super::meanwhile(
        &mac,
        "textutil",
        &format!(r#"set -- "${{@:1:6}}" rtf {body:?}"#),
    );
    let mut old = vec![0; 1024];
    old[..4].copy_from_slice(b"\xd0\xcf\x11\xe0");
    old[512..514].copy_from_slice(&[0xec, 0xa5]);
    assert!(partial("a.doc", &old).is_null());
    old[512 + 0x50] = 7;
    assert!(partial("b.doc", &old).is_string());
}

#[test]
#[ignore = "needs ../shared"]
fn the_comments_in_a_file_that_word_wrote_are_read() {
    let mac = Mac::sample();
    let real = crate::support::outside_data("real/office/comments.docx");
    let file = mac.write("a.docx", std::fs::read(real).expect("the file"));
    // The simulator's `textutil` cannot unpack an archive, so another file stands in for the body.
    let body = mac.write("body.docx", "<w:document xmlns:w='w'></w:document>");
    super::meanwhile(
        &mac,
        "textutil",
        &format!(r#"set -- "${{@:1:7}}" {body:?}"#),
    );
    let read = mac.connect().call("finder_read", json!({"path": file}));
    assert_eq!(
        read.json()["text"],
        "\n[Comments]\n- Michael Williamson: A tachyon walks into a bar.\n- Michael Williamson: Fin.\n"
    );
}
