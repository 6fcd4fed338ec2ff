use proptest::prelude::*;
use serde_json::{Value, json};

use super::{APP, HIKERS, INES, PLUMBER, SAM, database, found, sent};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually, seeded};

const STRANGER: &str = "+12025550111";

fn sending() -> Mac {
    Mac::sample().set("ALLOW", "messages.*,messages.send")
}

fn hello(to: &str) -> Value {
    json!({"to": to, "text": "Hello"})
}

#[test]
fn a_text_reaches_a_contact_a_number_or_a_group_by_the_right_service() {
    let mac = sending();
    let mut client = mac.connect();
    for (mut arguments, to, service, events) in [
        (json!({"to": INES}), json!([INES]), "iMessage", 1),
        (json!({"to": "202 555 0188"}), json!([PLUMBER]), "SMS", 1),
        (
            json!({"chat": "weekend hikers"}),
            json!([INES, SAM]),
            "iMessage",
            1,
        ),
        (json!({"to": HIKERS}), json!([INES, SAM]), "iMessage", 1),
        (json!({"chat": "any;-;22395"}), json!(["22395"]), "SMS", 1),
        (json!({"to": STRANGER}), json!([STRANGER]), "iMessage", 5),
        (json!({"to": SAM, "service": "SMS"}), json!([SAM]), "SMS", 7),
        (
            json!({"to": "Inés", "label": "mobile"}),
            json!([INES]),
            "iMessage",
            15,
        ),
        (json!({"to": "Sam Lee"}), json!([SAM]), "iMessage", 15),
    ] {
        arguments["text"] = json!("Hello");
        let (_, cost) = mac.cost_of(|| {
            let result = client.call("messages_send", arguments.clone()).json();
            assert_eq!(result["parts"], json!([{"status": "sent"}]));
            assert_eq!(
                result["to"].as_array().map(Vec::len),
                to.as_array().map(Vec::len)
            );
        });
        assert!(cost <= events, "{arguments}: {cost}");
        let last = sent(&mac).as_array_mut().and_then(Vec::pop);
        assert_eq!(
            last,
            Some(json!({"to": to, "service": service, "text": "Hello"}))
        );
    }
    assert_eq!(sent(&mac).as_array().map(Vec::len), Some(9));
}

#[test]
fn any_text_goes_as_it_was_given() {
    let mac = sending();
    let client = std::cell::RefCell::new(mac.connect());
    let config = ProptestConfig {
        cases: 24,
        ..seeded()
    };
    proptest!(config, |(text in "x(.|[\"\\\\\n\t'`$]){0,150}")| {
        client.borrow_mut().call("messages_send", json!({"to": INES, "text": text})).ok();
        let last = sent(&mac).as_array_mut().and_then(Vec::pop).unwrap_or_default();
        prop_assert_eq!(&last["text"], &text);
    });
}

#[test]
fn nothing_is_sent_on_a_guess() {
    let mac = sending();
    mac.write(".ssh/key", "secret");
    let rename = "UPDATE chat SET display_name = 'Family' WHERE guid LIKE '%;+;%'";
    database(&mac).execute_batch(rename).expect("renamed");
    let mut client = mac.connect();
    for (arguments, reason, kind) in [
        (hello("Sam"), "exactly one", BadInput),
        (hello("555-0199"), "guess", BadInput),
        (hello("Family"), "Family", NotFound),
        (
            json!({"chat": "Family", "text": "x"}),
            "more than one group",
            BadInput,
        ),
        (json!({"chat": "Fam", "text": "x"}), "No group", NotFound),
        (
            json!({"chat": HIKERS, "to": INES, "text": "x"}),
            "either",
            BadInput,
        ),
        (
            json!({"chat": HIKERS, "service": "sms", "text": "x"}),
            "its own service",
            BadInput,
        ),
        (json!({"to": INES, "text": " "}), "Give `text`", BadInput),
        (
            json!({"to": INES, "text": "x", "attachments": ["~/.ssh/key"]}),
            "hidden path",
            Refused,
        ),
        (
            json!({"to": INES, "attachments": ["~/Library/Messages/chat.db"]}),
            "~/Library",
            Refused,
        ),
        (
            json!({"to": INES, "text": "x", "attachments": ["~/Documents"]}),
            "is a folder",
            BadInput,
        ),
    ] {
        assert_has(&client.call("messages_send", arguments).fails(kind), reason);
    }
    assert_lacks(&mac.events(), "ms Messages");
}

#[test]
fn files_go_from_a_copy_in_the_apps_folder_and_each_part_has_its_fate() {
    let mac = sending();
    let file = mac.write("Documents/plan é.txt", "the plan");
    let mut client = mac.connect();
    let received = client
        .call("messages_search", json!({"has_attachment": true}))
        .json();
    let files = json!([file, received["messages"][0]["attachments"][0]["path"]]);
    let mut statuses = || {
        let result = client
            .call(
                "messages_send",
                json!({"to": INES, "text": "Here", "attachments": files}),
            )
            .json();
        [0, 1, 2].map(|part| result["parts"][part]["status"].clone())
    };
    assert_eq!(statuses(), ["sent", "sent", "sent"]);
    let copy = sent(&mac)[1]["file"].as_str().expect("a file").to_owned();
    assert!(copy.ends_with("/plan é.txt"));
    assert_eq!(std::fs::read_to_string(copy).expect("the copy"), "the plan");

    mac.edit_content(APP, |content| content["$fault"] = json!("refuses files"));
    assert_eq!(statuses(), ["sent", "failed", "not_tried"]);
}

#[test]
fn a_chat_that_messages_has_not_loaded_is_reached_by_its_person_but_a_group_is_not() {
    let mac = sending();
    mac.edit_content(APP, |content| {
        content["chats"] = json!([]);
        content["$fault"] = json!("knows no strangers");
        // Somebody who has taken another's number as their name.
        content["accounts"][0]["participants"][0]["name"] = json!(STRANGER);
    });
    let mut client = mac.connect();
    assert_has(
        &client.call("messages_send", hello(HIKERS)).fails(NotFound),
        "It was not sent",
    );
    assert_has(
        &client
            .call("messages_send", hello(STRANGER))
            .fails(NotFound),
        "cannot address",
    );
    client.call("messages_send", hello(PLUMBER)).ok();
    client.call("messages_send", hello(INES)).ok();
    assert_eq!(
        sent(&mac),
        json!([{"to": [PLUMBER], "service": "SMS", "text": "Hello"}, {"to": [INES], "service": "iMessage", "text": "Hello"}])
    );
}

#[test]
fn a_send_that_goes_wrong_in_silence_is_never_called_sent_or_repeated() {
    std::thread::scope(|threads| {
        for (fault, is_error, words) in [
            ("ignores", true, "has not appeared"),
            ("empty row", true, "only an empty message"),
            ("errs", true, "error -10000"),
            ("slow", false, r#""status":"sending""#),
        ] {
            threads.spawn(move || {
                let mac = sending().set("APP_TIMEOUT", "2");
                mac.edit_content(APP, |content| content["$fault"] = json!(fault));
                // The same words went to her an hour ago.
                let reply = mac.connect().call(
                    "messages_send",
                    json!({"to": INES, "text": "Lunch tomorrow?"}),
                );
                let said = if is_error {
                    reply.fails(OutcomeUnknown)
                } else {
                    reply.ok()
                };
                assert_has(&said, words);
                assert_has(&said, "Do not send it again");
                assert_eq!(
                    mac.events().matches("ms Messages send").count(),
                    1,
                    "{fault}"
                );
            });
        }
    });
}

#[test]
fn the_database_settles_a_send_that_got_no_answer() {
    for fault in ["crash", "hang"] {
        let mac = sending().set("APP_TIMEOUT", "2");
        let mut client = mac.connect();
        client.call("messages_send", hello(SAM)).ok();
        mac.edit_app(APP, json!({fault: "writes"}));
        assert_eq!(
            client.call("messages_send", hello(INES)).json()["parts"][0]["status"],
            "sent"
        );
        assert_eq!(
            found(&mut client, json!({"chat": INES, "query": "hello"})).len(),
            1
        );
    }
}

#[test]
fn a_refusal_by_macos_or_the_service_says_what_to_do() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    assert_has(
        &client.call("messages_send", hello(PLUMBER)).fails(Failed),
        "set `service` to sms",
    );
    mac.edit_content(APP, |content| {
        content["accounts"][1]["enabled"] = json!(false)
    });
    let by_sms = json!({"to": PLUMBER, "text": "x", "service": "sms"});
    assert_has(
        &client.call("messages_send", by_sms).fails(Unavailable),
        "Text Message Forwarding",
    );
    mac.edit_app(APP, json!({"automation": "denied"}));
    assert_has(
        &client.call("messages_send", hello(INES)).fails(Permission),
        "It was not sent. macOS does not let",
    );
    assert_eq!(sent(&mac), json!([]));
}

#[test]
fn without_full_disk_access_text_goes_unconfirmed_and_files_do_not_go() {
    let mac = Mac::described(json!({"full_disk_access": false})).set("ALLOW", "messages.*,send");
    let file = mac.write("Documents/a.txt", "a");
    let mut client = mac.connect();
    let with_file = json!({"to": INES, "text": "x", "attachments": [file]});
    assert_has(
        &client.call("messages_send", with_file).fails(Permission),
        "Full Disk Access",
    );
    assert_eq!(
        client.call("messages_send", hello(INES)).json()["parts"][0]["status"],
        "unconfirmed"
    );
    assert_eq!(
        sent(&mac),
        json!([{"to": [INES], "service": "iMessage", "text": "Hello"}])
    );
}

#[test]
fn a_group_that_gains_a_member_before_the_send_gets_nothing() {
    let mac = sending().set("ASK", "messages.send").set("JOB_AFTER", "1");
    mac.edit(|mac| mac["dialog"] = json!("hang"));
    let mut client = mac.connect();
    // The first dialog holds the second call between its plan and its commit.
    let [first, second] = [INES, HIKERS].map(|to| {
        let job = client.call("messages_send", hello(to));
        eventually("its plan", || {
            job.ok().contains("Waiting for the user")
                || client
                    .call("get_job", json!({"job": job.job()}))
                    .ok()
                    .contains("Waiting for the user")
        });
        job.job()
    });
    let join = "INSERT INTO chat_handle_join SELECT c.ROWID, h.ROWID FROM chat c, handle h WHERE c.guid = ?1 AND h.id = ?2";
    database(&mac)
        .execute(join, [HIKERS, PLUMBER])
        .expect("joined");
    mac.edit(|mac| mac["dialog"] = json!("Allow"));
    client.call("get_job", json!({"job": first, "cancel": true}));
    eventually("the refusal", || {
        let reply = client.call("get_job", json!({"job": second}));
        reply.texts().concat().contains("members have just changed")
    });
    assert_eq!(sent(&mac), json!([]));
}

#[test]
fn a_group_that_is_named_loosely_gets_advice_and_no_message() {
    let mac = Mac::sample().set("ALLOW", "messages.*,send");
    let mut client = mac.connect();
    for (arguments, advice) in [
        (json!({"to": "Weekend Hikers", "text": "x"}), "use `chat`"),
        (json!({"chat": "hikers", "text": "x"}), "Weekend Hikers"),
    ] {
        assert_has(
            &client.action("messages.send", arguments).fails(NotFound),
            advice,
        );
    }
    assert_eq!(sent(&mac), json!([]));
}
