use serde_json::{Value, json};

use super::{APP, HIKERS, INES, SAM, found, readable, sent};
use crate::support::ErrorKind::*;
use crate::support::{Client, Mac, assert_has, assert_lacks};

fn preview(client: &mut Client, action: &str, arguments: &Value) -> crate::support::Reply {
    client.call(
        "run_action",
        json!({"action": action, "arguments": arguments, "preview": true}),
    )
}

#[test]
fn while_reading_is_denied_no_route_shows_a_chat_or_whether_it_exists() {
    let mac = Mac::sample().set(
        "ALLOW",
        "read,send,unknown,app:Messages,apps.*,messages.send",
    );
    mac.user("launch", APP);
    let mut client = mac.connect();
    let generic = |more: Value| {
        let mut arguments = more;
        arguments["app"] = json!("Messages");
        arguments
    };
    for (action, arguments) in [
        ("messages.search", json!({})),
        ("messages.search", json!({"chat": "Sam"})),
        ("messages.chats", json!({})),
        (
            "messages.send",
            json!({"chat": "Weekend Hikers", "text": "x"}),
        ),
        (
            "messages.send",
            json!({"chat": "No Such Group", "text": "x"}),
        ),
        ("messages.send", json!({"to": HIKERS, "text": "x"})),
        ("apps.get", generic(json!({"path": "chats"}))),
        ("apps.delete", generic(json!({"path": "chats[7]"}))),
        (
            "apps.set",
            generic(json!({"path": "accounts[1]", "properties": {"enabled": true}})),
        ),
        (
            "apps.command",
            generic(json!({"command": "send", "target": "x", "parameters": {"to": "chats[7]"}})),
        ),
        (
            "apps.command",
            generic(json!({"command": "close", "target": "chats['Weekend Hikers']"})),
        ),
    ] {
        for reply in [
            preview(&mut client, action, &arguments),
            client.action(action, arguments.clone()),
        ] {
            let refusal = reply.fails(Refused);
            assert!(
                refusal.contains("add `messages.*`"),
                "{action} {arguments}: {refusal}"
            );
            assert_lacks(&refusal, "555");
        }
    }
    assert_lacks(&mac.events(), "event ");

    // Someone with a chat looks the same as someone without.
    let mut said_about = |to| {
        let arguments = json!({"to": to, "text": "x"});
        let previewed = preview(&mut client, "messages.send", &arguments).ok();
        let sent = client.action("messages.send", arguments);
        let said = previewed + &sent.ok();
        said.replace(to, "").replace(&sent.change(), "")
    };
    assert_eq!(said_about(INES), said_about("+12025550111"));
}

#[test]
fn allowing_reading_leaves_every_send_asking() {
    let mac = readable();
    let mut client = mac.connect();
    let file = mac.write("Documents/map.txt", "");
    let to_group = json!({"chat": HIKERS, "text": "See you", "attachments": [file]});
    let generic = json!({"app": "Messages", "command": "send", "target": "x", "parameters": {"to": "chats[1]"}});
    assert_has(
        &client.action("messages.send", to_group).fails(Refused),
        "Cancel",
    );
    assert_has(
        &client
            .action("messages.send", json!({"to": INES, "text": "x"}))
            .fails(Refused),
        "Cancel",
    );
    assert_has(
        &client
            .action("apps.command", generic.clone())
            .fails(Refused),
        "Cancel",
    );
    let denied = readable().set("DENY", "messages.send");
    assert_has(
        &denied
            .connect()
            .action("apps.command", generic)
            .fails(Refused),
        "remove `messages.send`",
    );
    assert_eq!(sent(&mac), json!([]));
    let dialog = &mac.log("dialogs")[0];
    let file = file.display();
    assert_eq!(
        dialog["text"],
        format!(
            "Send a message?\nTo: {SAM}\nTo: {INES}\nGroup: Weekend Hikers\nFile: {file}\nText: See you\n\nThis leaves your Mac."
        )
    );
    assert_eq!(dialog["buttons"], json!(["Cancel", "Allow"]));
}

#[test]
fn a_recipient_rule_must_cover_every_member_of_a_group() {
    let to_group = json!({"chat": HIKERS, "text": "x"});
    for (rule, asks) in [(INES, true), ("+1*", false)] {
        let mac = Mac::sample().set("ALLOW", &format!("messages.*,to:{rule}"));
        assert_eq!(
            preview(&mut mac.connect(), "messages.send", &to_group).json()["asks_user"],
            asks
        );
    }
    let mac = readable().set("DENY", &format!("to:{SAM}"));
    assert_has(
        &mac.connect()
            .action("messages.send", to_group)
            .fails(Refused),
        "Refused",
    );
}

#[test]
fn each_reading_action_can_be_allowed_or_asked_for_by_itself() {
    let mac = Mac::sample().set("ALLOW", "messages.chats");
    let mut client = mac.connect();
    let chats = client.action("messages.chats", json!({})).ok();
    assert_has(&chats, "Weekend Hikers");
    assert_lacks(&chats, "481516");
    assert_has(
        &client.action("messages.search", json!({})).fails(Refused),
        "Refused",
    );

    let mac = Mac::sample().set("ASK", "messages.*");
    assert_has(
        &mac.connect()
            .action("messages.search", json!({}))
            .fails(Refused),
        "Cancel",
    );
}

#[test]
fn a_hidden_chat_is_out_of_reach_by_every_route() {
    let mac = Mac::sample()
        .set("ALLOW", "messages.*,send")
        .set("HIDE", "weekend hikers,sam@acme.example");
    let mut client = mac.connect();
    for action in ["messages.search", "messages.chats"] {
        let all = client.action(action, json!({})).ok();
        for hidden in ["Hikers", "Make it", "sam@acme", "Invoice"] {
            assert_lacks(&all, hidden);
        }
    }
    assert_eq!(
        found(&mut client, json!({"from": "Sam"})),
        ["The view from the top"]
    );
    for (action, arguments, reason, kind) in [
        (
            "messages.search",
            json!({"chat": HIKERS}),
            "No chat",
            NotFound,
        ),
        (
            "messages.send",
            json!({"chat": HIKERS, "text": "x"}),
            "No group",
            NotFound,
        ),
        (
            "messages.send",
            json!({"to": "Sam Okafor", "text": "x"}),
            "SHORTCUTS_MCP_HIDE",
            Refused,
        ),
        (
            "apps.get",
            json!({"app": "Messages", "path": "chats"}),
            "SHORTCUTS_MCP_HIDE",
            Refused,
        ),
    ] {
        assert_has(&client.action(action, arguments).fails(kind), reason);
    }
    assert_eq!(sent(&mac), json!([]));
}

#[test]
fn a_chat_is_hidden_however_its_number_or_name_is_spelt() {
    for number in ["(415) 555-0132", "+1 415 555 0132"] {
        let mac = Mac::sample()
            .set("ALLOW", "messages.*,send")
            .set("HIDE", &format!("{number},Sam's party,Class of 22395"));
        let rename = "UPDATE chat SET display_name = 'Sam’s party' WHERE guid = ?1";
        super::database(&mac)
            .execute(rename, [HIKERS])
            .expect("renamed");
        let mut client = mac.connect();
        let all = client.action("messages.search", json!({})).ok();
        assert_lacks(&all, "Lunch");
        assert_lacks(&all, "Trailhead");
        assert_has(&all, "481516");
        let send = client.action("messages.send", json!({"to": INES, "text": "x"}));
        assert_has(&send.fails(Refused), "SHORTCUTS_MCP_HIDE");
    }
}

#[test]
fn a_chat_that_a_filter_has_filed_is_found_and_hidden_by_its_senders_number() {
    for (number, category) in [(INES, "smsft"), ("56249", "smsft_fi")] {
        let filed = |mac: Mac| {
            let handle = format!("{number}({category})");
            super::database(&mac)
                .execute_batch(&format!(
                    "UPDATE handle SET id = '{handle}' WHERE id = '{INES}';
                    UPDATE chat SET chat_identifier = '{handle}', guid = 'any;-;{handle}' WHERE chat_identifier = '{INES}'"
                ))
                .expect("filed");
            mac
        };
        let search = |mac: Mac, arguments| {
            filed(mac)
                .connect()
                .action("messages.search", arguments)
                .ok()
        };
        for argument in ["chat", "from"] {
            assert_has(
                &search(readable(), json!({argument: number})),
                "Lovely to meet",
            );
        }
        assert_lacks(
            &search(readable().set("HIDE", number), json!({})),
            "Lovely to meet",
        );
    }
}
