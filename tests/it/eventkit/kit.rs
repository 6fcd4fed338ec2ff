//! What Calendar and Reminders do as every app does: words, names, hosts, marking, pages and batches.

use serde_json::{Value, json};

use super::{CALENDAR, REMINDERS, each, edit_state, routes, state, with_access};
use crate::support::ErrorKind::*;
use crate::support::{Mac, assert_has, assert_lacks, eventually};

const TITLE: &str = "Sam’s stand-up";

/// Gives the first calendar and list, and the first item in each, names with curly apostrophes.
fn with_curly_names(mac: Mac) -> Mac {
    let notes = json!("Bring\u{e0041} tea");
    edit_state(&mac, CALENDAR, |content| {
        let calendar = &mut content["calendars"][0];
        calendar["name"] = json!("Ana’s");
        calendar["events"][0]["summary"] = json!(TITLE);
        calendar["events"][0]["description"] = notes.clone();
    });
    edit_state(&mac, REMINDERS, |content| {
        let list = &mut content["accounts"][0]["lists"][0];
        list["name"] = json!("Ana’s");
        list["reminders"][0]["name"] = json!(TITLE);
        list["reminders"][0]["body"] = notes;
    });
    mac
}

#[test]
fn words_and_names_match_however_they_are_typed() {
    for (mac, _) in routes() {
        let mac = with_curly_names(mac);
        let mut client = mac.connect();
        for (action, containers, key) in [
            ("calendar.search", "calendars", "events"),
            ("reminders.search", "lists", "reminders"),
        ] {
            let mut titles = |query: Value| {
                let found = client.action(action, json!({"query": query, containers: "Ana's"}));
                each(&found.json()[key], "title")
            };
            for query in [json!("Sam's"), json!("standup"), json!(["zebra", "s*up"])] {
                assert_eq!(titles(query.clone()), json!([TITLE]), "{action} {query}");
            }
            assert_eq!(titles(json!("*")), titles(json!("")));
            assert_has(&titles(json!("*")).to_string(), TITLE);
        }
        for (action, arguments, wanted) in [
            ("calendar.get", json!({"id": "sam's stand-up"}), TITLE),
            ("reminders.get", json!({"ids": "sam's stand-up"}), TITLE),
            ("calendar.calendars", json!({"query": "ana's"}), "Ana’s"),
            ("reminders.edit_list", json!({"name": "Ana's"}), "existed"),
            (
                "reminders.create",
                json!({"title": "T", "list": "Ana's"}),
                "Ana’s",
            ),
        ] {
            assert_has(&client.action(action, arguments).ok(), wanted);
        }
    }
}

#[test]
fn a_denied_host_is_refused_however_an_events_url_spells_it() {
    let mac = Mac::sample()
        .set("ALLOW", "send")
        .set("DENY", "to:bad.example");
    let (before, mut client) = (state(&mac, CALENDAR), mac.connect());
    for (url, kind) in [
        ("https://bad.example:8443/x", Refused),
        ("https://bad.example./x", Refused),
        ("http://BAD.example/x", Refused),
        ("https://b%61d.example/x", Refused),
        ("https://good.example@bad.example/x", BadInput),
        ("https://good.example\\@bad.example/x", BadInput),
    ] {
        let event = json!({"title": "T", "start": "today", "url": url});
        client.action("calendar.create", event).fails(kind);
        let change = json!({"id": "Dentist", "url": url});
        client.action("calendar.update", change).fails(kind);
    }
    assert_eq!(state(&mac, CALENDAR), before);
    let change = json!({"id": "Dentist", "url": "https://good.example:8443"});
    let saved = client.action("calendar.update", change.clone()).json();
    assert_eq!(saved["url"], change["url"]);
}

#[test]
fn a_change_marks_the_notes_that_it_returns() {
    let mac = with_curly_names(Mac::sample()).set("ALLOW", "delete");
    let mut client = mac.connect();
    for (action, arguments) in [
        ("calendar.update", json!({"id": TITLE, "location": "Hall"})),
        ("calendar.update", json!({"id": TITLE, "location": "Hall"})),
        ("calendar.alarms", json!({"id": TITLE, "add": "5m"})),
        ("calendar.delete", json!({"ids": TITLE})),
        ("reminders.update", json!({"ids": TITLE, "priority": "low"})),
        ("reminders.alarms", json!({"id": TITLE, "add": "5m"})),
        ("reminders.delete", json!({"ids": TITLE})),
    ] {
        let reply = client.action(action, arguments).ok();
        assert_has(&reply, "Bring tea");
        assert_has(&reply, "Others may have written");
    }
}

#[test]
fn page_two_follows_when_page_one_has_been_completed() {
    for (mac, _) in routes() {
        let mac = mac.set("ALLOW", "reminders.create");
        let mut client = mac.connect();
        let titles = Vec::from_iter((10..30).map(|number| format!("Errand {number}")));
        client
            .action("reminders.create", json!({"reminders": titles}))
            .ok();
        let mut search = json!({"query": "errand", "limit": 10});
        let first = client.action("reminders.search", search.clone()).json();
        let done = json!({"ids": each(&first["reminders"], "id"), "completed": true});
        client.action("reminders.update", done).ok();
        search["cursor"] = first["next_cursor"].clone();
        let second = client.action("reminders.search", search).json();
        assert_eq!(each(&second["reminders"], "title"), json!(titles[10..]));
        assert_eq!(second.get("next_cursor"), None);
    }
}

#[test]
fn a_cancelled_batch_reports_the_reminders_that_it_made() {
    for status in ["full", "denied"] {
        // Each write to so large a Mac is slow enough for the batch to become a job.
        let mac = with_access(Mac::large(), status)
            .set("JOB_AFTER", "1")
            .set("ALLOW", "reminders.create");
        let mut client = mac.connect();
        let titles = Vec::from_iter((0..500).map(|number| format!("Errand {number}")));
        let job = client
            .action("reminders.create", json!({"reminders": titles}))
            .job();
        let made = || {
            state(&mac, REMINDERS)
                .to_string()
                .matches("Errand ")
                .count()
        };
        eventually("some are made", || made() >= 3);
        let mut reply = client.call("get_job", json!({"job": job, "cancel": true}));
        while reply.ok().starts_with("Not finished") {
            reply = client.call("get_job", json!({"job": job}));
        }
        let result = reply.json();
        let results = result["results"].as_array().expect("results");
        let reported = results.iter().take_while(|it| it["id"].is_string()).count();
        assert_eq!(result["failed"], 500 - reported);
        // Only the one that was being written can have been made without being confirmed.
        if made() != reported {
            assert_eq!(made(), reported + 1);
            assert_has(&results[reported].to_string(), "may");
        }
        assert_has(&results[reported + 1].to_string(), "Not tried");
    }
}

#[test]
fn a_contacts_name_invites_the_address_on_the_card() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let invite = |key: &str, who: &str| json!({"id": "Dentist", key: who});
    let mut attendees = |arguments| client.action("calendar.attendees", arguments);
    attendees(invite("add", "Sam Okafor")).fails(Refused);
    assert_has(&mac.log("dialogs")[0].to_string(), "To: sam@acme.example");
    assert_has(
        &attendees(invite("add", "Sam")).fails(BadInput),
        "sam.lee@example.com",
    );

    let mac = mac.set("ALLOW", "send");
    let mut client = mac.connect();
    let added = client
        .action("calendar.attendees", invite("add", "Sam Okafor"))
        .json();
    assert_eq!(added["attendees"][0]["email"], "sam@acme.example");
    assert_eq!(added["previous"], json!({"remove": ["sam@acme.example"]}));
    let removed = client.action("calendar.attendees", invite("remove", "Sam Okafor"));
    assert_lacks(&removed.json()["attendees"].to_string(), "sam@");

    let mac = mac.set("DENY", "to:sam@acme.example");
    mac.connect()
        .action("calendar.attendees", invite("add", "Sam Okafor"))
        .fails(Refused);
}

#[test]
fn my_spouse_is_invited_by_the_name_on_the_users_own_card() {
    for (mac, _) in routes() {
        let mac = mac.set("ALLOW", "send");
        mac.edit_content("com.apple.AddressBook", |content| {
            let spouse = json!({"id": "R1", "label": "_$!<Spouse>!$_", "value": "Sam Okafor"});
            content["people"][0]["related names"] = json!([spouse]);
        });
        let mut client = mac.connect();
        let mut attendees = |key: &str, who: &str| {
            client.action("calendar.attendees", json!({"id": "Dentist", key: who}))
        };
        let added = attendees("add", "my spouse").json();
        assert_eq!(added["attendees"][0]["email"], "sam@acme.example");
        assert_eq!(added["previous"], json!({"remove": ["sam@acme.example"]}));
        let removed = attendees("remove", "my spouse").json();
        assert_lacks(&removed["attendees"].to_string(), "sam@");
    }
}

#[test]
fn a_title_of_signs_finds_its_event() {
    for title in [
        "🎂",
        "?",
        "a*b",
        "C++ \"x\"",
        "- -",
        "ann@example.com",
        "A  B",
    ] {
        for (mac, _) in routes() {
            edit_state(&mac, CALENDAR, |content| {
                content["calendars"][0]["events"][0]["summary"] = json!(title);
            });
            let found = mac.connect().action("calendar.get", json!({"id": title}));
            assert_eq!(found.json()["title"], title);
        }
    }
}

#[test]
fn a_loop_over_very_many_reminders_reads_them_at_most_twice() {
    const COUNT: usize = 20_010;
    // Apple events are logged, and one search asks for the priorities once.
    let mac = with_access(Mac::sample(), "denied");
    edit_state(&mac, REMINDERS, |content| {
        let reminders = &mut content["accounts"][0]["lists"][0]["reminders"];
        let errand = |number| {
            let id = format!("x-apple-reminder://00000000-0000-4000-8000-{number:012}");
            json!({"id": id, "name": format!("Errand {number}"), "completed": false})
        };
        *reminders = (0..COUNT).map(errand).collect();
    });
    let code = "const seen = new Set();
        for await (const { id, title } of reminders.search())
            if (title.startsWith('Errand')) seen.add(id);
        seen.size";
    let file = mac.write("loop.js", code);
    let seen = mac.cli(&["workflow", file.to_str().expect("path")]).json();
    assert_eq!(seen, COUNT);
    let events = mac.events();
    let is_read = |line: &&str| line.starts_with("event") && line.contains("priority");
    let reads = events.lines().filter(is_read).count();
    assert!((1..=2).contains(&reads), "{events}");
}
