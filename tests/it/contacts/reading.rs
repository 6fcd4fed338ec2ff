use serde_json::json;

use super::{APP, names};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has};

/// The sample's birthday for Inés moves with today.
fn with_a_fixed_birthday() -> Mac {
    let mac = Mac::sample();
    super::edit_content(&mac, |content| {
        content["people"][1]["birth date"] = json!({"$date": "1604-05-15T12:00:00.000Z"});
    });
    mac
}

#[test]
fn a_closed_contacts_starts_hidden_and_a_name_is_found_without_its_accents() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let found = client
        .call("contacts_search", json!({"query": "gomez"}))
        .json();
    assert_eq!(found["contacts"][0]["phones"][0]["label"], "mobile");
    assert!(
        found["contacts"][0]["phones"].to_string().is_ascii(),
        "{found}"
    );
    assert_eq!(
        found["contacts"][0]["emails"],
        json!([{"label": "work", "value": "ines@acme.example"}])
    );
    assert_eq!(mac.user("status", APP)["hidden"], true);
    let tools = client.tools();
    let tool = tools
        .iter()
        .find(|tool| tool["name"] == "contacts_search")
        .expect("the tool");
    assert!(tool.to_string().len() <= 800, "{}", tool.to_string().len());
}

#[test]
fn each_kind_of_query_finds_its_cards() {
    let mac = with_a_fixed_birthday();
    let mut client = mac.connect();
    for (arguments, expected) in [
        (json!({"query": "soren o'brien"}), &["Søren O’Brien"][..]),
        (json!({"query": "acme"}), &["Inés Gómez", "Sam Okafor"]),
        (json!({"query": "sam acme"}), &["Sam Okafor"]),
        (json!({"query": "+14155550132"}), &["Inés Gómez"]),
        (json!({"query": "020 7946 0958"}), &["Inés Gómez"]),
        (json!({"query": "+44 20 7946 0011"}), &["Søren O’Brien"]),
        (json!({"query": "0143"}), &["Sam Lee"]),
        (json!({"query": "+33 415 555 0133"}), &[]),
        (json!({"query": "SAM.LEE@example.com"}), &["Sam Lee"]),
        (
            json!({"query": "lisbon", "field": "notes"}),
            &["Inés Gómez"],
        ),
        (
            json!({"query": "oakland", "field": "address"}),
            &["Inés Gómez"],
        ),
        (
            json!({"query": "march", "field": "birthday"}),
            &["Margaret Morgan"],
        ),
        (json!({"field": "job_title"}), &["Inés Gómez"]),
        (
            json!({"group": "family", "until": "yesterday"}),
            &["Alex Morgan", "Margaret Morgan"],
        ),
        (
            json!({"query": ["lee", "+14155550132"]}),
            &["Inés Gómez", "Sam Lee"],
        ),
        (json!({"query": "*", "limit": 1}), &["Alex Morgan"]),
        (json!({"query": "g*z"}), &["Inés Gómez"]),
        (json!({"query": "lee@example.com"}), &[]),
        (
            json!({"query": "@acme.example"}),
            &["Inés Gómez", "Sam Okafor"],
        ),
        (json!({"query": "?!"}), &[]),
    ] {
        assert_eq!(
            names(&client.action("contacts.search", arguments.clone()).json()),
            expected,
            "{arguments}"
        );
    }
    assert_has(
        &client
            .action("contacts.search", json!({"group": "Famly"}))
            .fails(NotFound),
        "Family",
    );
}

#[test]
fn a_whole_card_and_its_vcard_file() {
    let mac = with_a_fixed_birthday();
    let mut client = mac.connect();
    let card = client
        .action("contacts.get", json!({"id": "selected"}))
        .json();
    assert_eq!(
        (&card["birthday"], &card["groups"]),
        (&json!("--05-15"), &json!(["Work"]))
    );
    assert_eq!(
        card["dates"],
        json!([{"label": "anniversary", "value": "2015-06-20"}])
    );
    assert_has(
        &client
            .action("contacts.get", json!({"id": "Sam"}))
            .fails(BadInput),
        "Sam Okafor",
    );
    assert_has(
        &client
            .action("contacts.get", json!({"id": "X:ABPerson"}))
            .fails(NotFound),
        "No contact has the id",
    );
    let export = json!({"id": card["id"], "path": "~/Desktop/ines.vcf"});
    client.action("contacts.get", export.clone()).ok();
    assert_has(
        &std::fs::read_to_string(mac.home("Desktop/ines.vcf")).expect("the file"),
        "PHOTO",
    );
    assert_has(
        &client.action("contacts.get", export).fails(Refused),
        "already exists",
    );
    mac.write("Library/CloudStorage/Dropbox/Team/notes.txt", "");
    let shared = json!({"id": "me", "path": "~/Library/CloudStorage/Dropbox/Team/me.vcf"});
    assert_has(
        &client.action("contacts.get", shared).fails(Refused),
        "Cancel",
    );
}

#[test]
fn a_failure_is_never_an_empty_list() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    mac.edit_app(APP, json!({"times_out": ["nickname"]}));
    assert_has(
        &client
            .action("contacts.search", json!({"query": "mom"}))
            .fails(Unavailable),
        "nickname",
    );
    mac.edit_app(APP, json!({"automation": "denied"}));
    for action in ["contacts.search", "contacts.groups"] {
        assert_has(
            &client.action(action, json!({})).fails(Permission),
            "Automation",
        );
    }
}

#[test]
fn a_search_of_ten_thousand_takes_at_most_fifteen_events() {
    let mac = Mac::large();
    let mut client = mac.connect();
    for (arguments, total) in [
        (json!({"query": "chloe", "since": "2000-01-01"}), 1000),
        (
            json!({"query": "acme", "group": "Work", "since": "2000-01-01"}),
            2,
        ),
    ] {
        let (_, events) = mac.cost_of(|| {
            assert_eq!(
                client.action("contacts.search", arguments).json()["total"],
                total
            )
        });
        assert!(events <= 15, "{events}");
    }
}

#[test]
fn handles_become_names_in_one_read() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let handles = [
        "+14155550132",
        "INES@acme.example",
        "+442079460011",
        "+12025550199",
        "+3312025550101",
    ];
    let (_, events) = mac.cost_of(|| {
        let found = client
            .action("contacts.identify", json!({"handles": handles}))
            .json();
        let names: Vec<_> = (0..5)
            .map(|index| found["results"][index]["name"].as_str())
            .collect();
        assert_eq!(
            names,
            [
                Some("Inés Gómez"),
                Some("Inés Gómez"),
                Some("Søren O’Brien"),
                None,
                None
            ]
        );
    });
    assert_eq!(events, 5);
}

#[test]
fn a_card_takes_at_most_fifteen_events_and_is_the_same_without_records() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let mut get = |id| {
        mac.cost_of(|| {
            assert_has(
                &client.action("contacts.get", json!({"id": id})).ok(),
                "phones",
            )
        })
    };
    for id in ["ines", "me", "selected"] {
        let (_, events) = get(id);
        assert!(events <= 15, "{id}: {events}");
    }
    let mut card = || client.action("contacts.get", json!({"id": "ines"})).json();
    let whole = card();
    super::edit_content(&mac, |content| content["$noRecords"] = json!(true));
    let (_, events) = mac.cost_of(|| assert_eq!(card(), whole));
    assert!(events > 15, "{events}");
}

#[test]
fn birthdays_are_found_as_people_ask_for_them() {
    let mac = with_a_fixed_birthday();
    let mut client = mac.connect();
    let mut search = |query| {
        client.action(
            "contacts.search",
            json!({"query": query, "field": "birthday"}),
        )
    };
    for query in [
        "March 9",
        "9th mar",
        "03-09",
        "--03-09",
        "1958",
        "1958-03-09",
    ] {
        assert_eq!(names(&search(query).json()), ["Margaret Morgan"], "{query}");
    }
    for (query, total) in [("may 1", 0), ("next 366 days", 2), ("", 2)] {
        assert_eq!(search(query).json()["total"], total, "{query}");
    }
    assert_has(&search("soonish").fails(BadInput), "names no birthdays");
}

#[test]
fn the_sample_has_one_birthday_in_contacts_and_calendar() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let card = client.action("contacts.get", json!({"id": "ines"})).json();
    let day = card["birthday"].as_str().expect("a birthday");
    let events = client.action("calendar.search", json!({"query": "Birthday"}));
    let start = events.json()["events"][0]["start"].take();
    assert_eq!(start.as_str().map(|start| &start[5..]), Some(&day[2..]));
}

#[test]
fn a_page_skips_nobody_when_an_earlier_card_has_gone() {
    let mac = Mac::sample().set("ALLOW", "delete");
    let mut client = mac.connect();
    let first = client.action("contacts.search", json!({"limit": 2})).json();
    client
        .action("contacts.delete", json!({"ids": ["Corner Pizza"]}))
        .ok();
    let next = json!({"limit": 2, "cursor": first["next_cursor"]});
    let second = client.action("contacts.search", next).json();
    assert_eq!(names(&second), ["Inés Gómez", "Margaret Morgan"]);
    assert_eq!(second["contacts"][0]["company"], "Acme");
}

#[test]
fn a_relation_is_the_card_that_the_users_own_names_in_full() {
    let mac = Mac::sample().set("ALLOW", "send");
    let mut client = mac.connect();
    for (action, key) in [("contacts.get", "id"), ("contacts.search", "query")] {
        let reply = client.action(action, json!({key: "my wife"}));
        assert_has(&reply.fails(NotFound), "no related name");
    }
    let related = json!([{"label": "spouse", "value": "Ines Gomez"}, {"label": "mother", "value": "Mom"}, {"label": "father", "value": "Lee"}]);
    client
        .action("contacts.update", json!({"id": "me", "related": related}))
        .ok();
    let wife = client
        .action("contacts.get", json!({"id": "My Wife"}))
        .json();
    assert_eq!(wife["name"], "Inés Gómez");
    let spouse = client.action("contacts.search", json!({"query": "my spouse"}));
    assert_eq!(names(&spouse.json()), ["Inés Gómez"]);
    let mut call = |to| client.action("calls.start", json!({"to": to}));
    assert_eq!(call("my mum").json()["to"], "+13125550177");
    assert_has(&call("my father").fails(NotFound), "Lee");
}

#[test]
fn a_group_is_found_with_a_straight_apostrophe() {
    let mac = Mac::sample();
    super::edit_content(&mac, |content| {
        content["groups"][0]["name"] = json!("Ana’s choir")
    });
    let mut client = mac.connect();
    let members = client.action("contacts.search", json!({"group": "Ana's choir"}));
    assert_eq!(members.json()["total"], 2);
    let again = client.action("contacts.create_group", json!({"name": "Ana's choir"}));
    assert_eq!(again.json()["existed"], true);
}

#[test]
fn a_relation_may_be_part_of_a_name_or_be_listed_twice() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    client
        .action("contacts.create", json!({"first_name": "My Boss Kim"}))
        .ok();
    let related =
        json!([{"label": "spouse", "value": "Sam Lee"}, {"label": "wife", "value": "Sam Lee"}]);
    client
        .action("contacts.update", json!({"id": "me", "related": related}))
        .ok();
    for (id, name) in [("my boss", "My Boss Kim"), ("my wife", "Sam Lee")] {
        assert_eq!(
            client.action("contacts.get", json!({"id": id})).json()["name"],
            name
        );
    }
}

#[test]
fn a_search_by_person_raises_no_prompt_or_dialog_for_contacts() {
    for (automation, setting, rule) in [
        ("undecided", "ASK", ""),
        ("denied", "ASK", ""),
        ("granted", "ASK", "contacts.search"),
        ("granted", "DENY", "app:Contacts"),
    ] {
        let mac = Mac::sample().set(setting, rule);
        mac.edit_app(APP, json!({"automation": automation}));
        let mut client = mac.connect();
        let mut search = |from| client.action("mail.search", json!({"from": from}));
        assert_eq!(
            search("Sam Okafor").json()["total"],
            0,
            "{automation} {rule}"
        );
        assert_has(&search("my wife").fails(NotFound), "until the user allows");
        assert!(mac.log("prompts").iter().all(|prompt| prompt["app"] != APP));
        assert!(mac.log("dialogs").is_empty());
    }
}
