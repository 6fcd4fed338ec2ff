//! A note keeps its meaning when it is read, written, and written back.

use proptest::prelude::*;
use proptest::test_runner::{Config, TestRunner};
use serde_json::{Value, json};

use super::{APP, id, set_body, stored, with_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks, seeded};

fn text(client: &mut Client, note: impl Into<Value>) -> String {
    let read = client.call("notes_get", json!({"id": note.into()})).json();
    read["text"].as_str().expect("text").to_owned()
}

fn body(mac: &Mac) -> String {
    stored(mac, 100)["body"].as_str().expect("body").to_owned()
}

#[test]
fn old_is_only_ever_whole_words_and_numbers() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (line, old, expected) in [
        ("pay 1,500", "500", None),
        ("pay 2.500", "500", None),
        ("pay 500.25", "500", None),
        ("pay 1 500 €", "500", None),
        ("pay 1'500", "500", None),
        ("pay .500", "500", None),
        ("pay 1,500", "1,", None),
        ("pay 1,<b>500</b>", "500", None),
        ("pay <b>500</b><i>.25</i>", "500", None),
        ("at 10:30", "30", None),
        ("on 2027-01-15", "15", None),
        ("a category", "cat", None),
        ("a <b>cat</b>egory", "cat", None),
        ("a cat\u{ad}egory", "cat", None),
        ("we can’t", "can", None),
        ("by e-mail", "mail", None),
        ("ann@example.com", "example", None),
        ("https://x.example/cat/a?n=500", "cat", None),
        ("https://x.example/cat/a?n=500", "500", None),
        (
            "(https://x.example/a).",
            "https://x.example/a",
            Some("(X)."),
        ),
        ("cafe\u{301}", "cafe", None),
        ("категория", "кат", None),
        ("一千五百元", "五百", None),
        ("1,500 or 500, then", "500", Some("1,500 or X, then")),
        ("pay $500.", "500", Some("pay $X.")),
        ("a cat in a category", "cat", Some("a X in a category")),
        ("the cat’s bowl", "cat", Some("the X’s bowl")),
        ("<b>cat</b>, dog", "cat", Some("<b>X</b>, dog")),
        ("1</div>\n<div>500", "500", Some("1</div>\n<div>X")),
        ("two&nbspwords", "two words", Some("X")),
        ("明天去北京开会", "北京", Some("明天去X开会")),
        ("共500元", "500", Some("共X元")),
        ("明日は東京へ", "東京", Some("明日はXへ")),
        ("ไปกรุงเทพพรุ่งนี้", "กรุงเทพ", Some("ไปXพรุ่งนี้")),
    ] {
        let before = format!("<div>Title</div>\n<div>{line}</div>\n");
        mac.edit_content(APP, |content| content["notes"][0]["body"] = json!(before));
        let reply = client.action(
            "notes.replace",
            json!({"id": id(100), "old": old, "text": "X"}),
        );
        drop(expected.map_or_else(|| reply.fails(NotFound), |_| reply.ok()));
        let line = expected.unwrap_or(line);
        assert_eq!(body(&mac), format!("<div>Title</div>\n<div>{line}</div>\n"));
    }
}

#[test]
fn a_heading_is_never_empty_or_in_pieces() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (start, expected) in [
        ("<div><h1><br></h1></div>", "Plain"),
        ("<h1></h1>", "Plain"),
        ("<div><b><h2> </h2></b><br></div>", "Plain"),
        (
            r#"<div><b><span style="font-size: 24px"><br></span></b></div>"#,
            "Plain",
        ),
        (
            "<div><h1>Ti</h1><h1>tle</h1><h1><br></h1></div>",
            "# Title\n\nPlain",
        ),
        (
            "<div><b><h1>Ti</h1></b><b><h1>tle</h1></b></div>",
            "# Title\n\nPlain",
        ),
    ] {
        let body = format!("{start}\n<div>Plain</div>\n");
        mac.edit_content(APP, |content| content["notes"][0]["body"] = json!(body));
        assert_eq!(text(&mut client, id(100)), expected, "{start}");
    }
}

#[test]
fn every_note_that_is_written_back_stays_untouched() {
    for granted in [true, false] {
        let mac = with_disk_access(granted);
        let before = mac.content(APP);
        let mut client = mac.connect();
        let found = client.call("notes_search", json!({})).json();
        let notes = found["notes"].as_array().expect("notes");
        for note in notes.iter().filter(|note| note["locked"] != true) {
            let text = text(&mut client, note["id"].clone());
            for title in [&Value::Null, &note["title"]] {
                let same = json!({"id": note["id"], "text": text, "title": title});
                assert_eq!(
                    client.action("notes.replace", same).json()["unchanged"],
                    true
                );
            }
        }
        let same = json!({"id": "Ideas", "old": "piano", "text": "piano"});
        assert_eq!(
            client.action("notes.replace", same).json()["unchanged"],
            true
        );
        assert_eq!((mac.content(APP), mac.log("dialogs").len()), (before, 0));
    }
}

/// Lines as Notes gives them, each with one place for a word.
const SHAPES: [&str; 13] = [
    "<div>plain WORD here</div>\n",
    "<div>WORD</div>\n<div><br></div>\n<div><br></div>\n",
    "<div><font face=\"Georgia\">set in WORD</font></div>\n",
    "<div>a <span style=\"font-size: 30px\">big WORD</span> one</div>\n",
    "<div><font color=\"#FF0000\">WORD</font> is late</div>\n",
    "<div style=\"text-align: center\">WORD, centred</div>\n",
    "<div><b>bold WORD</b> and <i>slanted</i></div>\n",
    "<div><strike>not</strike> WORD</div>\n",
    "<div>&nbsp &nbspR&ampD WORD &lt 2*3*4 a_b_c</div>\n",
    "<div>$19<sup>99</sup> for WORD</div>\n",
    "<div>x<sup>ab</sup> and H<sub>2</sub>O on the 1<sup>st</sup> WORD</div>\n",
    "<ul class=\"Apple-dash-list\">\n<li>WORD</li>\n<li><font face=\"Menlo\">item</font></li>\n</ul>\n",
    "<div><b><span style=\"font-size: 18px\">On WORD</span></b></div>\n",
];

#[test]
fn changing_one_word_or_adding_a_line_keeps_everything_else() {
    let mac = Mac::sample();
    let shapes = prop::collection::vec(prop::sample::select(&SHAPES[..]), 1..7);
    let mut runner = TestRunner::new(Config {
        cases: 20,
        max_shrink_iters: 20,
        ..seeded()
    });
    let result = runner.run(&(shapes, 0..420_usize), |(shapes, chosen)| {
        let client = &mut mac.connect();
        let shapes = [&["<div>Title WORD</div>\n"], &shapes[..]].concat();
        let lines = shapes.iter().enumerate();
        let before = String::from_iter(lines.map(|(at, it)| it.replace("WORD", &format!("w{at}"))));
        mac.edit_content(APP, |content| content["notes"][0]["body"] = json!(before));
        let (word, read) = (format!("w{}", chosen % shapes.len()), text(client, id(100)));
        let mut replace = |text: String| {
            let edit = json!({"id": id(100), "text": text});
            client.action("notes.replace", edit).ok();
            body(&mac)
        };
        prop_assert_eq!(
            replace(read.replace(&word, "new")),
            before.replace(&word, "new")
        );
        prop_assert_eq!(replace(read.clone()), &*before);
        let longer = replace(format!("{read}\n\nMore"));
        let empty = "<div><br></div>\n";
        prop_assert_eq!(
            longer.replace(empty, "").replace('\n', ""),
            format!("{before}<div>More</div>")
                .replace(empty, "")
                .replace('\n', "")
        );
        Ok(())
    });
    assert_eq!(result, Ok(()));
    assert!(mac.log("dialogs").is_empty());
}

#[test]
fn a_font_stays_with_its_line() {
    let mac = Mac::sample();
    let styled = "<div><font face=\"Georgia\">A poem</font></div>\n";
    let list = "<ul class=\"Apple-dash-list\">\n<li>one</li>\n</ul>\n";
    set_body(
        &mac,
        &format!("<div>Title</div>\n{styled}<div>Plain</div>\n{list}"),
    );
    let mut client = mac.connect();
    let mut replace = |text| client.action("notes.replace", json!({"id": id(100), "text": text}));
    replace("Title\nNew\nPlain\nA poem\n\n- one\n- two").ok();
    for kept in [styled, "Apple-dash-list", "<li>two</li>"] {
        assert_has(&body(&mac), kept);
    }
    assert_lacks(&body(&mac), "24px");
}

#[test]
fn any_text_reaches_a_notes_reader_as_the_preview_showed_it() {
    let mac = with_disk_access(true).set("ALLOW", "notes.create");
    let client = std::cell::RefCell::new(mac.connect());
    let words = |text: &str| Vec::from_iter(text.split_whitespace()).join(" ");
    let check = |given: &str| {
        let mut client = client.borrow_mut();
        let arguments = json!({"title": "T", "text": given});
        let call = json!({"action": "notes.create", "arguments": arguments, "preview": true});
        let preview = client.call("run_action", call).json();
        let mut details = preview["details"].as_array().expect("details").iter();
        let shown = details.find_map(|line| line.as_str()?.strip_prefix("Text: "));
        let shown = words(shown.expect("a text"));
        let note = client.action("notes.create", arguments).json()["id"].take();
        let content = mac.content(APP);
        let mut notes = content["notes"].as_array().expect("notes").iter();
        let html = notes.find(|it| it["id"] == note).expect("the note")["body"].as_str();
        // Notes leaves the semicolon off its entities, which this reader needs.
        let mut html = html.expect("a body").replace("</div>", "<br>");
        for name in ["&lt", "&gt", "&quot", "&nbsp", "&amp"] {
            html = html.replace(name, &format!("{name};"));
        }
        let seen = mail_parser::decoders::html::html_to_text(&html);
        assert_eq!(words(&seen), shown, "{html}");
        let read = text(&mut client, note);
        let copy = client.action("notes.create", json!({"text": read})).json();
        assert_eq!(text(&mut client, copy["id"].clone()), read);
        shown
    };
    let typed = "pa*ss*word, 2*3*4, \\\\server\\share\nhttps://x.example/_a_/b?c=1&d=2\n2. yes\n4. no\n\
        7. maybe\n\n__init__ <b> #1 ~5 to ~10";
    assert_eq!(check(typed), format!("T {}", words(typed)));
    let config = Config {
        cases: 12,
        ..seeded()
    };
    proptest!(config, |(given in r"( \*\*b\*\* | _i_ |\\|\*|_|&|<i>|\n4\. |\n#1|[ \n]|é|7){4,12}")| {
        check(&format!("a{given}z"));
    });
}
