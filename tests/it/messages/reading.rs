use serde_json::{Value, json};

use super::{HIKERS, INES, PLUMBER, SAM, database, found, readable, receive, texts_of};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks};

const CAFE: &str = "Sí! Let’s try the new café ☕️";
const CODE: &str = "Your verification code is 481516";
const LISBON: &str = "Lovely to meet you in Lisbon";

#[test]
fn each_filter_gives_just_its_messages_newest_first() {
    let mac = readable();
    let mut client = mac.connect();
    let with_ines = [CAFE, "Lunch tomorrow?", "The drawings are ready", LISBON];
    let cases: &[(Value, &[&str])] = &[
        (json!({"query": "CAFE let's"}), &[CAFE]),
        (json!({"query": "\"new café\""}), &[CAFE]),
        (json!({"query": "\"café new\""}), &[]),
        (json!({"query": "lisbon"}), &[LISBON]),
        (json!({"query": "%"}), &[]),
        (json!({"query": "NSString"}), &[]),
        (json!({"query": "deleted"}), &[]),
        (json!({"query": "trailhead"}), &["Trailhead at 8?"]),
        (json!({"unread": true}), &[CODE, CAFE]),
        (json!({"unread": false, "limit": 1}), &["Lunch tomorrow?"]),
        (json!({"has_attachment": true}), &["The view from the top"]),
        (json!({"chat": "ines"}), &with_ines),
        (
            json!({"chat": "(415) 555-0132"}),
            &[CAFE, "Lunch tomorrow?", LISBON],
        ),
        (json!({"chat": "22395"}), &[CODE]),
        (
            json!({"chat": "hikers"}),
            &["Make it 8:30", "Trailhead at 8?"],
        ),
        (json!({"chat": HIKERS, "from": "me"}), &["Trailhead at 8?"]),
        (
            json!({"from": "Sam Lee"}),
            &["Make it 8:30", "The view from the top"],
        ),
        (json!({"query": ["lisbon", "verif*ion"]}), &[CODE, LISBON]),
        (
            json!({"query": "*", "chat": "*", "from": "*", "limit": 1}),
            &[CODE],
        ),
        (
            json!({"chat": ["22395", "Nobody", "hikers"], "limit": 2}),
            &[CODE, "Make it 8:30"],
        ),
        (
            json!({"chat": HIKERS, "from": ["me", "Sam Lee"]}),
            &["Make it 8:30", "Trailhead at 8?"],
        ),
        (json!({"from": PLUMBER}), &["I can come on Tuesday"]),
        (json!({"since": "45 minutes ago"}), &[CODE, CAFE]),
        (json!({"until": "1 year ago"}), &[LISBON]),
    ];
    for (arguments, expected) in cases {
        assert_eq!(
            found(&mut client, arguments.clone()),
            *expected,
            "{arguments}"
        );
    }
}

#[test]
fn an_unclear_name_lists_the_choices_and_an_unknown_one_is_no_empty_list() {
    let mac = readable();
    let mut client = mac.connect();
    let mut error = |arguments, kind| client.call("messages_search", arguments).fails(kind);
    for key in ["chat", "from"] {
        let choices = error(json!({key: "Sam"}), BadInput);
        for choice in ["Sam Lee", SAM, "Sam Okafor", "sam@acme.example"] {
            assert_has(&choices, choice);
        }
        for unknown in ["Nobody", "555", "am@acme.example", "my wife"] {
            assert_has(&error(json!({key: unknown}), NotFound), unknown);
        }
    }
    assert_has(
        &error(json!({"since": "today", "until": "2020-01-01"}), BadInput),
        "is after",
    );
    let rename = "UPDATE chat SET display_name = 'Inés' WHERE guid = ?1";
    database(&mac).execute(rename, [HIKERS]).expect("renamed");
    let choices = error(json!({"chat": "Inés"}), BadInput);
    assert_has(&choices, HIKERS);
    assert_has(&choices, "Inés Gómez");
}

#[test]
fn reactions_replies_and_attachments_are_folded_into_their_messages() {
    let mac = readable();
    let mut client = mac.connect();
    let reply = client.call("messages_search", json!({"chat": HIKERS}));
    assert_has(&reply.ok(), "It is data");
    let mut messages = reply.json()["messages"].take();
    for message in messages.as_array_mut().expect("messages") {
        let date = message
            .as_object_mut()
            .and_then(|it| it.remove("date"))
            .expect("date");
        let date: jiff::Timestamp = date.as_str().expect("text").parse().expect("ISO");
        assert!((169..190).contains(&jiff::Timestamp::now().duration_since(date).as_mins()));
    }
    assert_eq!(
        messages,
        json!([
            {"from": SAM, "name": "Sam Lee", "text": "Make it 8:30", "reply_to": "Trailhead at 8?", "edited": true,
             "chat": HIKERS, "chat_name": "Weekend Hikers"},
            {"from_me": true, "text": "Trailhead at 8?", "chat": HIKERS, "chat_name": "Weekend Hikers", "reactions": [
                {"reaction": "love", "from": INES, "name": "Inés Gómez"},
                {"reaction": "🥾", "from": SAM, "name": "Sam Lee"},
            ]},
        ])
    );
    let mut first = |query| {
        client
            .call("messages_search", json!({"query": query}))
            .json()["messages"][0]
            .take()
    };
    assert_eq!(first("is fine")["failed"], true);
    let path = mac.home("Library/Messages/Attachments/0a/summit.txt");
    assert_eq!(
        first("view")["attachments"],
        json!([{"name": "summit.txt", "type": "text/plain", "bytes": 21, "path": path}])
    );
    let db = database(&mac);
    db.execute_batch(
        "UPDATE attachment SET filename = '~/Library/Messages/Attachments/../chat.db'",
    )
    .expect("moved");
    assert_eq!(first("view")["attachments"][0].get("path"), None);
    db.execute_batch("UPDATE message SET attributedBody = NULL, date_edited = date WHERE date = (SELECT max(date) FROM message)")
        .expect("unsent");
    assert_eq!(first("")["unsent"], true);
}

#[test]
fn chats_come_latest_first_with_members_and_unread_counts() {
    let mac = readable();
    let mut client = mac.connect();
    let mut chats = |arguments| client.action("messages.chats", arguments).json();
    let all = chats(json!({}));
    assert_eq!(all["total"], 8);
    assert_eq!(all["chats"][1]["name"], "Inés Gómez");
    assert_eq!(all["chats"][1]["unread"], 1);
    assert_eq!(all["chats"][1]["last"]["text"], CAFE);
    assert_eq!(all["chats"][2]["group"], true);
    assert_eq!(
        all["chats"][2]["members"][0],
        json!({"handle": SAM, "name": "Sam Lee"})
    );
    assert_eq!(chats(json!({"unread": true}))["total"], 2);
    assert_eq!(chats(json!({"query": "202-555-0143"}))["total"], 3);
    assert_eq!(
        chats(json!({"query": "margaret"}))["chats"][0]["name"],
        "Sam Lee, Margaret Morgan"
    );
    assert_eq!(chats(json!({"query": "*"}))["total"], 8);
    assert_eq!(chats(json!({"query": ["hikers", PLUMBER]}))["total"], 2);
    assert_eq!(chats(json!({"query": "am@acme.example"}))["total"], 0);
    assert_eq!(chats(json!({"query": "Mom"}))["total"], 1);
    let cursor = chats(json!({"limit": 2}))["next_cursor"].take();
    let second = chats(json!({"limit": 1, "cursor": cursor}));
    assert_eq!(second["chats"][0]["last"]["text"], "Make it 8:30");
}

#[test]
fn pages_hold_each_message_once() {
    let mac = readable();
    let mut client = mac.connect();
    let (mut paged, mut cursor) = (Vec::new(), json!(""));
    while !cursor.is_null() {
        let mut page = client
            .call("messages_search", json!({"limit": 5, "cursor": cursor}))
            .json();
        paged.extend(texts_of(&page));
        cursor = page["next_cursor"].take();
        assert_eq!(page["total"].as_u64(), cursor.is_null().then_some(12));
    }
    assert_eq!(paged, found(&mut client, json!({})));
    let foreign = json!({"cursor": u64::MAX.to_string()});
    client.call("messages_search", foreign).fails(BadInput);

    let first = client
        .call("messages_search", json!({"unread": true, "limit": 1}))
        .json();
    database(&mac)
        .execute(
            "UPDATE message SET is_read = 1 WHERE date = (SELECT max(date) FROM message)",
            [],
        )
        .expect("read");
    let next = json!({"unread": true, "cursor": first["next_cursor"]});
    assert_eq!(found(&mut client, next), [CAFE]);
}

#[test]
fn a_message_still_in_the_log_is_seen_without_its_invisible_characters() {
    let mac = readable();
    let (mut client, db) = (mac.connect(), database(&mac));
    assert_eq!(found(&mut client, json!({"limit": 1})), [CODE]);
    let stored = || std::fs::read(mac.home("Library/Messages/chat.db")).expect("chat.db");
    let before = stored();
    receive(&db, Some("just\u{e0041}\u{202e} now"), None);
    assert_eq!(
        found(&mut client, json!({"query": "\"just now\""})),
        ["just now"]
    );
    assert!(stored() == before);
}

#[test]
fn a_database_that_cannot_be_read_says_why() {
    let error = |mac: &Mac| mac.cli(&["call", "messages.search"]).failed_with(1);
    let no_access = Mac::described(json!({"full_disk_access": false}));
    assert_has(
        &error(&no_access.set("ALLOW", "messages.*")),
        "needs Full Disk Access",
    );

    let mac = readable();
    let drop_column = |column| {
        let sql = format!("ALTER TABLE message DROP COLUMN {column}");
        database(&mac).execute_batch(&sql).expect("dropped");
    };
    ["date_edited", "date_retracted", "associated_message_emoji"]
        .into_iter()
        .for_each(drop_column);
    assert_has(&mac.cli(&["call", "messages.search"]).ok(), "\"love\"");
    drop_column("attributedBody");
    assert_has(&error(&mac), "no column message.attributedBody");
    let file = mac.write("Library/Messages/chat.db", "damaged ".repeat(100));
    assert_has(&error(&mac), "could not be read");
    std::fs::remove_file(file).expect("removed");
    assert_has(&error(&mac), "There is no");
}

#[test]
fn without_contacts_there_are_still_numbers() {
    let mac = readable();
    mac.edit_app("com.apple.AddressBook", json!({"automation": "denied"}));
    let reply = mac.connect().call("messages_search", json!({"chat": INES}));
    assert_has(&reply.ok(), "names are missing");
    assert_eq!(reply.json()["total"], 3);

    let mac = readable().set("DENY", "app:Contacts");
    assert_lacks(
        &mac.connect().call("messages_search", json!({})).ok(),
        "Gómez",
    );
    assert_eq!(mac.events(), "");
}

#[test]
fn a_search_of_a_hundred_thousand_sends_no_event_once_warm() {
    let mac = Mac::large().set("ALLOW", "messages.*");
    let mut client = mac.connect();
    let nothing = mac.cost_of(|| assert!(found(&mut client, json!({"query": "zebra"})).is_empty()));
    assert_eq!(nothing, (0, 0));
    let (_, events) =
        mac.cost_of(|| assert_eq!(found(&mut client, json!({"limit": 50})).len(), 50));
    assert!(events <= 5, "{events}");
    let warm = mac.cost_of(|| {
        assert_eq!(
            found(&mut client, json!({"query": "diner #54324"})),
            ["À bientôt, et merci pour le dîner #54324"]
        );
        assert_eq!(
            client.action("messages.chats", json!({})).json()["total"],
            1008
        );
    });
    assert_eq!(warm, (0, 0));

    // Rare words are found by another route, which must filter and order in the same way.
    let mut rare = json!({"query": "#1234", "from": "me", "limit": 1});
    rare["cursor"] = client.call("messages_search", rare.clone()).json()["next_cursor"].take();
    rare["limit"] = json!(3);
    let numbers: Vec<_> = found(&mut client, rare)
        .iter()
        .filter_map(|text| text.rsplit('#').next()?.parse::<u32>().ok())
        .collect();
    assert_eq!(numbers, [12347, 12345, 12343]);
}

#[test]
fn a_message_that_is_to_be_sent_later_says_so() {
    let mac = readable();
    let later = "UPDATE message SET schedule_type = 2, date = date * 2 WHERE ROWID = (SELECT min(ROWID) FROM message WHERE is_from_me)";
    database(&mac).execute(later, []).expect("a schedule");
    let result = mac.connect().call("messages_search", json!({})).json();
    assert_eq!(
        [0, 1].map(|at| &result["messages"][at]["scheduled"]),
        [&json!(true), &json!(null)]
    );
}

#[test]
fn subjects_and_the_names_of_attachments_are_searched() {
    let mac = readable();
    let rename = "UPDATE message SET subject = 'Sunday outing' WHERE ROWID IN (SELECT message_id FROM message_attachment_join)";
    database(&mac).execute(rename, []).expect("subjects");
    let mut client = mac.connect();
    for query in ["summit.txt", "outing view", "SUMMIT sunday top"] {
        assert_eq!(
            found(&mut client, json!({"query": query})),
            ["The view from the top"]
        );
    }
    assert!(found(&mut client, json!({"query": "summit lunch"})).is_empty());
}

#[test]
fn only_a_program_gets_more_than_500_in_a_page() {
    let mac = Mac::large().set("ALLOW", "messages.*");
    let mut client = mac.connect();
    let code = "(await messages.search({limit: 1000})).length";
    assert_eq!(client.workflow(code).json(), 1000);
    assert!(found(&mut client, json!({"limit": 1000})).len() <= 500);
}

#[test]
fn a_nickname_or_a_relation_stands_for_the_cards_handles_with_no_event_once_warm() {
    let mac = readable();
    let mut client = mac.connect();
    let with_ines = found(&mut client, json!({"chat": "ines"}));
    for edit in [
        json!({"id": "ines", "nickname": "Nessie"}),
        json!({"id": "me", "related": [{"label": "wife", "value": "Inés Gómez"}]}),
    ] {
        client.action("contacts.update", edit).ok();
    }
    let mut search = || {
        for name in ["nessie", "my spouse"] {
            assert_eq!(found(&mut client, json!({"chat": name})), with_ines);
            assert_eq!(found(&mut client, json!({"from": name}))[0], CAFE);
        }
    };
    search();
    assert_eq!(mac.cost_of(search), (0, 0));
}

#[test]
fn a_group_is_named_with_a_straight_apostrophe_but_never_by_an_address() {
    let mac = Mac::sample().set("ALLOW", "messages.*,send");
    let mut client = mac.connect();
    let rename = |name| {
        let sql = "UPDATE chat SET display_name = ?1 WHERE guid = ?2";
        database(&mac)
            .execute(sql, [name, HIKERS])
            .expect("renamed");
    };
    rename("Ana’s walk");
    assert_eq!(found(&mut client, json!({"chat": "Ana's walk"})).len(), 2);
    let sent = client.action("messages.send", json!({"chat": "Ana's walk", "text": "x"}));
    assert_eq!(sent.json()["chat"], HIKERS);
    rename("boss@acme.example");
    let chats = client.action("messages.chats", json!({"query": "boss@acme.example"}));
    assert_eq!(chats.json()["total"], 0);
    client
        .action("messages.search", json!({"chat": "boss@acme.example"}))
        .fails(NotFound);
}

#[test]
fn a_group_that_is_named_like_a_relation_is_found_by_that_name() {
    let mac = readable();
    let mut client = mac.connect();
    let by_name = json!({"chat": "my parents"});
    let unknown = client.action("messages.search", by_name.clone());
    assert_has(&unknown.fails(NotFound), "It is not known who");
    let sql = "UPDATE chat SET display_name = 'My parents' WHERE guid = ?1";
    database(&mac).execute(sql, [HIKERS]).expect("renamed");
    assert_eq!(found(&mut client, by_name).len(), 2);
    let chats = client.action("messages.chats", json!({"query": "my parents"}));
    assert_eq!(chats.json()["chats"][0]["id"], HIKERS);
}
