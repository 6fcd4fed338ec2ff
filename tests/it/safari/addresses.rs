//! Previews only, but for the last test, and the simulated Safari fetches nothing.

use std::cell::RefCell;

use proptest::prelude::*;
use serde_json::json;

use super::{APP, browsing, front};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, seeded};

/// The recipient and the address that Safari would get.
fn planned(client: &mut Client, url: &str) -> Option<[String; 2]> {
    let call = json!({"action": "safari.open", "arguments": {"url": url}, "preview": true});
    let reply = client.call("run_action", call);
    let preview: serde_json::Value = serde_json::from_str(reply.texts()[0]).ok()?;
    let detail = |at: usize| {
        preview["details"][at]
            .as_str()?
            .split_once(": ")
            .map(|(_, text)| text.to_owned())
    };
    Some([detail(0)?, detail(1)?])
}

#[test]
fn the_host_is_the_one_that_a_browser_would_reach() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (given, host, url) in [
        (
            "a.example/x?to=http://b.example",
            "a.example",
            "https://a.example/x?to=http://b.example",
        ),
        (
            " HTTP://A.Example.:8080?q=é b",
            "a.example",
            "http://a.example.:8080/?q=%C3%A9%20b",
        ),
        (
            "https://a.example\\@b.example/",
            "a.example",
            "https://a.example/@b.example/",
        ),
        (
            "https://a.example#@b.example",
            "a.example",
            "https://a.example/#@b.example",
        ),
        (
            "https:\\\\a.exam\tple\\x",
            "a.example",
            "https://a.example/x",
        ),
        ("http:a%2Eexample", "a.example", "http://a.example/"),
        ("https://ａ。example", "a.example", "https://a.example/"),
        (
            "München.example",
            "xn--mnchen-3ya.example",
            "https://xn--mnchen-3ya.example/",
        ),
        (
            "例え.テスト",
            "xn--r8jz45g.xn--zckzah",
            "https://xn--r8jz45g.xn--zckzah/",
        ),
        ("a.example:81/x", "a.example", "https://a.example:81/x"),
        ("http://192.0.2.1", "192.0.2.1", "http://192.0.2.1/"),
        (
            "http://[2001:DB8:0::1]:80/",
            "[2001:db8::1]",
            "http://[2001:db8::1]:80/",
        ),
    ] {
        assert_eq!(
            planned(&mut client, given),
            Some([host.to_owned(), url.to_owned()]),
            "{given}"
        );
    }
    for given in [
        "",
        "javascript:1",
        "java\nscript:1",
        "file:///a",
        "/Users/me/a",
        "shortcuts://run-shortcut",
        "data:text/html,a",
        "tel:555",
        "https://a\u{fe0f}.example",
        "https://STRAẞE.example",
        "com.example.app://a.example/x",
        "https://",
        "https://a.example@b.example",
        "https://a.example%2F.b.example",
        "https://a b.example",
        "http://3221225985",
        "http://0xc0.0.2.1",
        "http://192.0.2.01",
        "https://a..example",
        "https://a.example:99999",
        "https://a.example:+1",
    ] {
        assert_eq!(planned(&mut client, given), None, "{given}");
    }
}

#[test]
fn whatever_is_accepted_is_plain_and_parses_to_itself() {
    let mac = Mac::sample();
    let client = RefCell::new(mac.connect());
    proptest!(seeded(), |(given in r"(https?:[/\\]{0,3})?[abé。%@.]{0,3}\.?example[/\\?#:@. \té0-9]{0,6}")| {
        let mut client = client.borrow_mut();
        if let Some([host, url]) = planned(&mut client, &given) {
            prop_assert!(url.bytes().all(|byte| byte.is_ascii_graphic()));
            let authority = url.split('/').nth(2).expect("authority");
            prop_assert_eq!(authority.split(':').next().map(|own| own.trim_end_matches('.')), Some(&*host));
            prop_assert_eq!(planned(&mut client, &url), Some([host, url]));
        }
    });
}

#[test]
fn opening_and_saving_ask_unless_the_host_is_allowed() {
    let mac = browsing()
        .set("ALLOW", "to:a.example")
        .set("DENY", "to:c.example");
    let mut client = mac.connect();
    for action in ["safari.open", "safari.add_to_reading_list"] {
        let mut call = |url| client.action(action, json!({"url": url}));
        assert_has(&call("b.example/a.example").fails(Refused), "Cancel");
        assert_has(
            &call("https://C.example./").fails(Refused),
            "remove `to:c.example`",
        );
        call("a.example").ok();
    }
    assert_has(
        &mac.log("dialogs")[1]["text"].to_string(),
        "https://b.example/a.example",
    );
    assert_eq!(
        (&front(&mac, "URL")[3], &front(&mac, "URL")[4]),
        (&json!("https://a.example/"), &json!(null))
    );
    let saved = mac.content(APP)["$readingList"].take();
    assert_eq!(
        (&saved[2]["url"], &saved[3]),
        (&json!("https://a.example/"), &json!(null))
    );
}
