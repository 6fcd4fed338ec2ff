use proptest::prelude::*;
use serde_json::{Value, json};

use super::{APP, EMPTIED, edit_message, id_of, with_and_without_disk_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, seeded};

pub fn sent(mac: &Mac) -> Vec<Value> {
    mac.content(APP)["$sent"].as_array().expect("sent").clone()
}

pub fn last_source(mac: &Mac) -> String {
    sent(mac)
        .last()
        .and_then(|message| message["source"].as_str())
        .expect("a sent message")
        .to_owned()
}

#[test]
fn a_composer_that_is_renumbered_as_it_saves_is_followed_past_others() {
    let mac = Mac::sample().set("ALLOW", "send");
    mac.edit_content(APP, |content| content["$renumbersComposers"] = json!(true));
    let mut client = mac.connect();
    let open = json!({"to": "al@example.com", "text": "Not yet", "show": true});
    client.action("mail.draft", open).ok();
    client
        .action("mail.send", json!({"to": "bo@example.com", "text": "Now"}))
        .ok();
    assert_eq!(
        (sent(&mac).len(), &sent(&mac)[0]["to"]),
        (1, &json!(["bo@example.com"]))
    );
}

#[test]
fn a_reply_has_its_text_the_quotation_and_its_thread() {
    for mac in with_and_without_disk_access() {
        let mac = mac.set("ALLOW", "send");
        let mut client = mac.connect();
        let id = id_of(&mut client, "lunch");
        let reply = client.call("mail_send", json!({"reply": id, "text": "Friday works."}));
        assert_has(&reply.ok(), "as a quotation");
        for wanted in [
            "Friday works.",
            "> Noon at the café",
            "In-Reply-To: <sample-0@example.com>",
            "Subject: Re: Lunch on",
        ] {
            assert_has(&last_source(&mac), wanted);
        }
        assert_eq!(
            [&sent(&mac)[0]["to"], &sent(&mac)[0]["cc"]],
            [&json!(["ines@example.com"]), &json!([])]
        );
        let work = id_of(&mut client, "budget");
        assert_eq!(
            client
                .call("mail_draft", json!({"reply": work, "text": "Ok"}))
                .json()["from"],
            "alex@acme.example"
        );
    }
}

#[test]
fn nothing_is_sent_unless_the_draft_is_as_planned() {
    let mac = Mac::sample().set("ALLOW", "send");
    let file = mac.write("Desktop/plan.txt", "plan");
    let mut client = mac.connect();
    let id = id_of(&mut client, "lunch");
    let new =
        json!({"to": "bo@example.com", "subject": "Plan", "text": "Here.", "attachments": [file]});
    for (fault, value, arguments, problem) in [
        // These words are in the quotation too.
        (
            "$dropsText",
            json!(true),
            json!({"reply": id, "text": "Noon"}),
            "did not take the text",
        ),
        (
            "$dropsText",
            json!(true),
            new.clone(),
            "did not take the text",
        ),
        (
            "$dropsFiles",
            json!(true),
            new.clone(),
            "did not attach \"plan.txt\"",
        ),
        (
            "$addsBcc",
            json!("other@example.net"),
            new.clone(),
            "recipients are not those",
        ),
        ("$offline", json!(true), new.clone(), "declined"),
    ] {
        mac.edit_content(APP, |content| content[fault] = value);
        let error = client.action("mail.send", arguments).fails(Failed);
        assert_has(&error, problem);
        assert_has(&error, "Nothing was sent");
        mac.edit_content(APP, |content| content[fault] = Value::Null);
    }
    assert_eq!(
        [
            &mac.content(APP)["$sent"],
            &mac.content(APP)["outgoing messages"]
        ],
        [&json!([]); 2]
    );
}

#[test]
fn the_dialog_shows_everyone_and_everything_before_anything_is_composed() {
    let mac = Mac::sample();
    mac.edit_content(APP, |content| content["always bcc myself"] = json!(true));
    let mut client = mac.connect();
    let (lunch, invoice) = (id_of(&mut client, "lunch"), id_of(&mut client, "invoice"));
    client
        .action(
            "mail.send",
            json!({"reply_all": lunch, "bcc": "boss@example.com", "text": "Yes"}),
        )
        .fails(Refused);
    client
        .action(
            "mail.send",
            json!({"forward": invoice, "to": "Inés Gómez", "subject": "Cats"}),
        )
        .fails(Refused);
    let dialogs = mac.log("dialogs");
    for wanted in [
        "To: ines@example.com",
        "To: sam@acme.example",
        "To: bo@example.com",
        "as Bcc: boss@example.com, alex@icloud.example",
        "Text: Yes",
    ] {
        assert_has(&dialogs[0].to_string(), wanted);
    }
    for wanted in [
        "To: ines@",
        "Attachment: invoice.pdf",
        "billing@acme.example: Invoice 1042",
    ] {
        assert_has(&dialogs[1].to_string(), wanted);
    }
    assert_eq!(
        [
            &mac.content(APP)["$sent"],
            &mac.content(APP)["outgoing messages"]
        ],
        [&json!([]), &Value::Null]
    );
}

#[test]
fn a_rule_for_recipients_counts_bcc_and_those_of_a_reply_to_all() {
    let mac = Mac::sample().set("ALLOW", "to:*@example.com");
    let mut client = mac.connect();
    let id = id_of(&mut client, "lunch");
    client
        .action("mail.send", json!({"reply_all": id, "text": "Yes"}))
        .fails(Refused);
    client
        .action(
            "mail.send",
            json!({"reply": id, "bcc": "x@example.net", "text": "Yes"}),
        )
        .fails(Refused);
    client
        .action("mail.send", json!({"reply": id, "text": "Yes"}))
        .ok();
    assert_eq!((mac.log("dialogs").len(), sent(&mac).len()), (2, 1));
}

#[test]
fn a_reply_to_ones_own_message_goes_to_its_recipients() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    let id = client
        .action("mail.search", json!({"mailbox": "sent"}))
        .json()["messages"][0]["id"]
        .take();
    client
        .action("mail.send", json!({"reply": id, "text": "Any news?"}))
        .ok();
    assert_eq!(sent(&mac)[0]["to"], json!(["ines@example.com"]));
}

#[test]
fn a_draft_loads_nothing_remote_and_falls_back_to_text_if_mail_drops_html() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let arguments = json!({"subject": "Hi", "format": "html", "from": "Gmail", "text": "<b>Hello</b><img src='https://t.example/p?secret'>"});
    let draft = client.call("mail_draft", arguments.clone()).json();
    assert_eq!(
        [&draft["format"], &draft["mailbox"]],
        ["html", "Gmail/[Gmail]/Drafts"]
    );
    assert_lacks(
        &client
            .action("mail.read", json!({"id": draft["id"], "source": true}))
            .ok(),
        "t.example",
    );
    mac.edit_content(APP, |content| content["$ignoresHtml"] = json!(true));
    let reply = client.call("mail_draft", arguments);
    assert_has(&reply.ok(), "took no HTML");
    assert_has(
        &client
            .action("mail.read", json!({"id": reply.json()["id"]}))
            .ok(),
        "Hello",
    );
    assert!(sent(&mac).is_empty() && mac.log("dialogs").is_empty());
}

#[test]
fn a_send_that_gets_no_answer_is_not_repeated() {
    let mac = Mac::sample().set("ALLOW", "send");
    mac.edit_content(APP, |content| content["$sendTimesOut"] = json!(true));
    let error = mac
        .connect()
        .action("mail.send", json!({"to": "bo@example.com", "text": "Hi"}))
        .fails(OutcomeUnknown);
    assert_has(&error, "It may have been sent");
    assert_eq!(sent(&mac).len(), 1);
}

#[test]
fn what_cannot_be_meant_is_refused_before_mail_is_touched() {
    let mac = Mac::sample().set("ALLOW", "send");
    edit_message(&mac, "Old lease", json!({"sender": "Sam Lee <>"}));
    mac.write(".ssh/key", "secret");
    let mut client = mac.connect();
    let (id, nameless) = (id_of(&mut client, "lunch"), id_of(&mut client, "lease"));
    mac.edit_app(APP, json!({"crash": "writes"}));
    for (arguments, problem, kind) in [
        (json!({"text": "Hi"}), "Give a recipient", BadInput),
        (
            json!({"cc": vec!["bo@example.com"; 501], "text": "Hi"}),
            "at most 500",
            BadInput,
        ),
        (json!({"reply": id}), "Give the reply a `text`", BadInput),
        (json!({"reply": id, "forward": id}), "only one of", BadInput),
        (
            json!({"reply": nameless, "text": "Hi"}),
            "no usable address",
            BadInput,
        ),
        (
            json!({"redirect": id, "to": "bo@example.com", "text": "Hi"}),
            "unchanged",
            BadInput,
        ),
        (
            json!({"to": "bo@example.com", "attachments": "~/.ssh/key"}),
            "hidden path",
            Refused,
        ),
        (
            json!({"to": "\"bo@example.com\" <x@example.net>", "text": "Hi"}),
            "not a clear address",
            BadInput,
        ),
        (
            json!({"to": "bo@example.com", "text": "Hi", "from": "x@example.net"}),
            "alex@acme.example",
            NotFound,
        ),
        (
            json!({"to": "bo@example.com", "text": "Hi", "signature": "None"}),
            "Formal",
            NotFound,
        ),
    ] {
        assert_has(&client.action("mail.send", arguments).fails(kind), problem);
    }
}

#[test]
fn no_text_adds_a_header_a_recipient_or_markup() {
    let mac = Mac::sample().set("ALLOW", "send");
    let client = std::cell::RefCell::new(mac.connect());
    let config = ProptestConfig {
        cases: 10,
        ..seeded()
    };
    proptest!(config, |(text in r#"(\r\n|\n|Bcc: x@example.net|<img src=//a>|&amp;|"|é|🎵|\\| ){1,6}"#)| {
        let mut client = client.borrow_mut();
        let text = format!("a{text}z");
        client.action("mail.send", json!({"to": "bo@example.com", "subject": text, "text": text, "format": "text"})).ok();
        let source = last_source(&mac);
        let parsed = mail_parser::MessageParser::default().parse(&source).expect("MIME");
        prop_assert!(parsed.bcc().is_none() && !parsed.subject().expect("subject").contains('\n') && !source.split_once("\n\n").expect("body").1.contains("<img"));
        client.action("mail.send", json!({"to": format!("bo@example.com\n{text}"), "text": "Hi"})).fails(BadInput);
    });
}

#[test]
fn a_forward_never_holds_part_of_the_text_or_a_late_file_twice() {
    let mac = Mac::sample().set("ALLOW", "send");
    edit_message(&mac, "Old lease", json!({"$source": EMPTIED}));
    mac.edit_content(APP, |content| {
        content["$ignoresHtml"] = json!(true);
        content["$savesWithoutFiles"] = json!(2);
    });
    let mut client = mac.connect();
    let id = id_of(&mut client, "lease");
    let forward = json!({"forward": id, "to": "bo@example.com", "text": "See below."});
    assert_has(
        &client.action("mail.send", forward).fails(BadInput),
        "Only part",
    );
    let file = mac.write("Desktop/plan.txt", "plan");
    let new = json!({"to": "bo@example.com", "text": "Here.", "attachments": [file]});
    assert_eq!(
        client.action("mail.send", new).json()["attachments"],
        json!(["plan.txt"])
    );
    assert_eq!(sent(&mac).len(), 1);
}
