//! What is sent is what was shown, by every route.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::writing::last_source;
use super::{APP, edit_message, id_of};
use crate::support::ErrorKind::Failed;
use crate::support::{Client, Mac, assert_has, assert_lacks, seeded};

const AS_TYPED: &str = "pa*ss*word, 2*3*4, \\\\server\\share\nhttps://x.example/_a_/b?c=1&copy=2\n\
    2. yes\n4. no\n7. maybe\n\n__init__ ~5 to ~10 &amp; <b> [1] [x](y) C:\\_a_\\\n#1 priority\n\
    > 5 mm\n\n- 3 degrees\n\n1984. What a year\n===\n    a | b";

fn agreeing_mac() -> Mac {
    let mac = Mac::sample();
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    mac
}

fn words(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The words of the HTML part, read without the server's own code.
fn seen(source: &str) -> String {
    let message = mail_parser::MessageParser::default().parse(source);
    let message = message.expect("MIME");
    let html = message.body_html(0).expect("HTML");
    let mut text = String::new();
    for piece in html.split('<') {
        let (tag, rest) = piece.split_once('>').unwrap_or(("", piece));
        let name = tag.trim_start_matches('/').split(' ').next();
        if !matches!(name, Some("strong" | "em" | "code" | "a" | "span")) {
            text.push(' ');
        }
        text += rest;
    }
    for (entity, c) in [
        ("&lt;", "<"),
        ("&gt;", ">"),
        ("&quot;", "\""),
        ("&amp;", "&"),
    ] {
        text = text.replace(entity, c);
    }
    words(&text)
}

fn last_dialog(mac: &Mac) -> String {
    let dialog = mac.log("dialogs").pop().expect("a dialog");
    dialog["text"].as_str().expect("its text").to_owned()
}

/// The words of the text in the last dialog.
fn shown(mac: &Mac) -> String {
    let dialog = last_dialog(mac);
    let text = dialog.lines().find_map(|line| line.strip_prefix("Text: "));
    words(text.expect("a text"))
}

fn previewed(client: &mut Client, action: &str, arguments: &Value) -> String {
    let call = json!({"action": action, "arguments": arguments, "preview": true});
    let preview = client.call("run_action", call).json();
    let mut details = preview["details"].as_array().expect("details").iter();
    let text = details.find_map(|line| line.as_str()?.strip_prefix("Text: "));
    words(text.expect("a text"))
}

/// A new message, a reply and a forward with this text.
fn routes(client: &mut Client, text: &str) -> [Value; 3] {
    let id = id_of(client, "lease");
    [
        json!({"to": "bo@example.com", "text": text}),
        json!({"reply": id, "text": text}),
        json!({"forward": id, "to": "bo@example.com", "text": text}),
    ]
}

#[test]
fn ordinary_text_arrives_as_typed_by_every_route() {
    let mac = agreeing_mac().set("ALLOW", "mail.paste_reply");
    let mut client = mac.connect();
    let (routes, typed) = (
        routes(&mut client, &AS_TYPED.replace('\n', "\r\n")),
        words(AS_TYPED),
    );
    for arguments in &routes {
        assert_eq!(previewed(&mut client, "mail.send", arguments), typed);
        client.action("mail.send", arguments.clone()).ok();
        assert_eq!(shown(&mac), typed);
        assert_has(&seen(&last_source(&mac)), &typed);
    }
    for (action, arguments) in [("mail.draft", &routes[0]), ("mail.paste_reply", &routes[1])] {
        client.action(action, arguments.clone()).ok();
        let html = mac.content(APP)["$messages"][0]["$html"].take();
        let source = format!(
            "Content-Type: text/html\n\n{}",
            html.as_str().expect("HTML")
        );
        assert_has(&seen(&source), &typed);
    }
}

#[test]
fn any_text_arrives_as_the_dialog_and_the_preview_showed_it() {
    let mac = agreeing_mac();
    let client = std::cell::RefCell::new(mac.connect());
    let config = ProptestConfig {
        cases: 8,
        ..seeded()
    };
    proptest!(config, |(text in r#"( \*\*b\*\* | _i_ | `c` |\\|\*|_|&lt;|<i>|\n4\. |\n# h\n|[ \n]|é|7){4,12}"#)| {
        let mut client = client.borrow_mut();
        for arguments in routes(&mut client, &format!("a{text}z")) {
            let preview = previewed(&mut client, "mail.send", &arguments);
            client.action("mail.send", arguments).ok();
            prop_assert_eq!(&shown(&mac), &preview);
            let seen = seen(&last_source(&mac));
            prop_assert!(seen.starts_with(&preview), "{seen} is not {preview}");
        }
    });
}

#[test]
fn a_reply_has_no_marks_and_its_quotation_no_escapes() {
    let mac = agreeing_mac();
    let html = "<p>See https://docs.example/a_b?c=1&amp;d=2, *this* and <a href='https://b.example/x_y'>\
        <b>that</b></a>: <del>$25</del> $19<sup>99</sup></p>";
    edit_message(&mac, "Old lease", json!({"$html": html}));
    let mut client = mac.connect();
    for arguments in &routes(&mut client, "**Yes**, [here](https://c.example/)")[1..] {
        client.action("mail.send", arguments.clone()).ok();
        let seen = seen(&last_source(&mac));
        assert_eq!(shown(&mac), "Yes, here (https://c.example/)");
        assert!(seen.starts_with(&shown(&mac)), "{seen}");
        assert_has(
            &seen,
            "See https://docs.example/a_b?c=1&d=2, *this* and that (https://b.example/x_y): ~~$25~~ $19⁹⁹",
        );
    }
    assert_has(&last_dialog(&mac), "Left out of it: its formatting");
}

#[test]
fn the_dialog_gives_each_links_address_and_says_what_it_leaves_out() {
    let mac = agreeing_mac();
    let mut client = mac.connect();
    let mut dialog_for = |text: &str, format: &str| {
        let arguments = json!({"to": "bo@example.com", "text": text, "format": format});
        client.action("mail.send", arguments).ok();
        last_dialog(&mac)
    };
    let disguised = "<a href='https://b.example/'>https://a.example/</a>";
    assert_has(
        &dialog_for(disguised, "html"),
        "Text: https://a.example/ (https://b.example/)",
    );
    assert_lacks(&dialog_for(&"word ".repeat(200), "markdown"), "Not shown");
    let long = "word ".repeat(300) + "[here](https://b.example/?q=1)";
    assert_has(
        &dialog_for(&long, "markdown"),
        "Not shown: the last 329 characters, with 1 link: https://b.example/?q=1\n",
    );
    assert_has(
        &dialog_for("a\u{e0041}\u{e0042} \u{202e}12", "text"),
        "Text: a\u{e0041}\u{e0042} 12\nNot shown: 2 invisible characters",
    );
    assert_lacks(&last_source(&mac), "\u{202e}");
}

#[test]
fn mail_adds_no_signature_that_was_not_shown() {
    let mac = agreeing_mac();
    mac.edit_content(APP, |content| {
        content["$defaultSignature"] = json!("Alex Morgan\nAcme Ltd")
    });
    let mut client = mac.connect();
    let routes = routes(&mut client, "Hi");
    let bare = json!({"forward": routes[2]["forward"], "to": "bo@example.com"});
    for arguments in routes.iter().chain([&bare]) {
        client.action("mail.send", arguments.clone()).ok();
        assert_lacks(&last_source(&mac), "Acme Ltd");
    }
    mac.edit_content(APP, |content| content["$keepsSignature"] = json!(true));
    let sent = mac.content(APP)["$sent"].take();
    let error = client.action("mail.send", routes[0].clone()).fails(Failed);
    assert_has(&error, "the signature \"Formal\"");
    assert_eq!(mac.content(APP)["$sent"], sent);
    let signed = json!({"to": "bo@example.com", "text": "Hi", "signature": "Formal"});
    client.action("mail.send", signed).ok();
}

#[test]
fn an_account_sends_from_its_primary_address_and_not_its_first_alias() {
    let mac = agreeing_mac();
    mac.edit_content(APP, |content| {
        for (account, login) in [(0, "id@example.net"), (2, "alex")] {
            let account = &mut content["accounts"][account];
            let own = account["email addresses"][0].take();
            account["email addresses"] =
                json!([format!("alias.{}", own.as_str().expect("text")), own]);
            account["user name"] = json!(login);
        }
    });
    let mut client = mac.connect();
    for (from, address) in [
        ("iCloud", "alex@icloud.example"),
        ("Work", "alex@acme.example"),
        ("alias.alex@icloud.example", "alias.alex@icloud.example"),
    ] {
        let arguments = json!({"to": "bo@example.com", "text": "Hi", "from": from});
        assert_eq!(
            client.action("mail.send", arguments).json()["from"],
            address
        );
        assert_has(&last_source(&mac), &format!("<{address}>"));
    }
}
