//! What the kit promises, tried through the binary on every action whose schema says that it applies.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::ErrorKind::BadInput;
use crate::support::calls::{ALLOW, Examples};
use crate::support::{Client, Mac, assert_has, assert_lacks};

const OTHERS_WORDS: &str = "Others may have written this";

/// The sample Mac as the examples expect it, with a user who agrees to every dialog.
struct Rig {
    client: Client,
    examples: Examples,
    actions: Vec<Value>,
    mac: Mac,
}

/// An action with its example's arguments.
struct Case {
    id: String,
    arguments: Value,
    /// The key of its items, if it is a listing.
    key: String,
}

impl Rig {
    fn new() -> Self {
        let (mac, examples) = (
            Mac::sample().set("ALLOW", ALLOW),
            Examples::read().expect("examples"),
        );
        let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
        examples.prepare(&macsim, mac.root()).expect("the Mac");
        let actions = serde_json::from_value(mac.cli(&["actions", "--json"]).json());
        Self {
            client: mac.connect(),
            examples,
            actions: actions.expect("actions"),
            mac,
        }
    }

    /// The actions that have all these arguments. There must be `at_least` so many, or a change to
    /// the schemas has emptied the sweep.
    fn taking(&mut self, names: &[&str], at_least: usize) -> Vec<Case> {
        let mut cases = Vec::new();
        for action in &self.actions {
            if !names
                .iter()
                .all(|name| action["input_schema"]["properties"][name].is_object())
            {
                continue;
            }
            let id = action["id"].as_str().expect("an id").to_owned();
            let look_up = &mut |id: &str, arguments: &Value| {
                Ok(self.client.action(id, arguments.clone()).whole_json())
            };
            let arguments = self
                .examples
                .filled(&self.examples.calls[&id], look_up)
                .expect("ids");
            let mut fields = action["output_schema"]["properties"]
                .as_object()
                .into_iter()
                .flatten();
            let key = fields.find(|(_, field)| field["x-listing"] == true);
            let key = key.map(|(key, _)| key.clone()).unwrap_or_default();
            cases.push(Case { id, arguments, key });
        }
        assert!(
            cases.len() >= at_least,
            "only {} take {names:?}",
            cases.len()
        );
        cases
    }

    fn result(&mut self, case: &Case, changes: Value) -> Value {
        let reply = self.client.action(&case.id, case.with(changes));
        reply.ok();
        reply.json()
    }

    fn items(&mut self, case: &Case, changes: Value) -> Vec<Value> {
        let result = self.result(case, changes);
        let items = result[&case.key].as_array();
        items
            .unwrap_or_else(|| panic!("{} is no listing: {result}", case.id))
            .clone()
    }

    fn ok(&mut self, action: &str, arguments: Value) -> String {
        self.client.action(action, arguments).ok()
    }
}

impl Case {
    fn with(&self, changes: Value) -> Value {
        let mut arguments = self.arguments.clone();
        for (name, value) in changes.as_object().expect("an object") {
            arguments[name] = value.clone();
        }
        arguments
    }
}

#[test]
fn every_action_refuses_an_argument_that_it_does_not_have() {
    let mut rig = Rig::new();
    let ids = Vec::from_iter(rig.examples.calls.keys().cloned());
    for id in ids {
        let reply = rig.client.action(&id, json!({"older_than": "30d"}));
        assert_has(&reply.fails(BadInput), "older_than");
    }
}

#[test]
fn every_search_takes_a_star_and_a_list_and_limits_its_words() {
    let mut rig = Rig::new();
    for case in rig.taking(&["query", "cursor"], 15) {
        let id = &case.id;
        let long = rig
            .client
            .action(id, case.with(json!({"query": "word ".repeat(5000)})));
        assert_has(&long.fails(BadInput), "at most");
        // Spotlight cannot list everything, so that search needs a filter besides.
        let filter = if id == "finder.search" {
            json!({"folder": "~/Documents"})
        } else {
            json!({})
        };
        let case = Case {
            arguments: case.with(filter),
            id: id.clone(),
            key: case.key.clone(),
        };
        let all = rig.items(&case, json!({"query": "*"}));
        // With no query, that search lists the apps instead of their intents.
        if id == "intents.search" {
            assert!(all.len() > rig.items(&case, json!({})).len());
        } else {
            assert_eq!(rig.items(&case, json!({"query": ""})), all, "{id}");
        }
        if let Some(words) = case.arguments["query"].as_str() {
            let found = rig.items(&case, json!({}));
            assert!(!found.is_empty(), "{id}");
            assert_eq!(
                rig.items(&case, json!({"query": ["zzqxj", words]})),
                found,
                "{id}"
            );
        }
    }
}

#[test]
fn every_listing_gives_the_same_items_page_by_page_and_from_another_process() {
    let mut rig = Rig::new();
    let mut paged = 0;
    for case in rig.taking(&["limit", "cursor"], 20) {
        if case.key.is_empty() || case.id == "numbers.read" {
            continue;
        }
        let all = rig.items(&case, json!({"limit": 6}));
        let (mut pages, mut cursor) = (Vec::new(), Value::Null);
        while pages.len() < all.len() {
            let changes = json!({"limit": 1, "cursor": cursor});
            // The command line is a new process each time, which remembers no cursor.
            let page = if pages.len() % 2 == 0 {
                rig.result(&case, changes)
            } else {
                rig.mac
                    .cli(&["call", &case.id, &case.with(changes).to_string()])
                    .json()
            };
            pages.push(page[&case.key][0].clone());
            cursor = page["next_cursor"].clone();
        }
        assert_eq!(pages, all, "{}", case.id);
        paged += usize::from(all.len() > 2);
    }
    assert!(paged >= 10, "only {paged} listings had several pages");
}

#[test]
fn one_bad_item_fails_alone_in_every_batch() {
    for (name, bad, at_least) in [
        ("ids", "No Such Item", 10),
        ("paths", "~/Desktop/no such item", 3),
    ] {
        for case in Rig::new().taking(&[name], at_least) {
            let mut rig = Rig::new();
            let case = rig
                .taking(&[name], at_least)
                .into_iter()
                .find(|own| own.id == case.id)
                .expect("the case");
            let Some(good) = case.arguments[name].get(0) else {
                continue;
            };
            let result = rig.result(&case, json!({name: [bad, good]}));
            assert_eq!(
                (&result["failed"], &result["results"][0]["item"]),
                (&json!(1), &json!(bad)),
                "{}",
                case.id
            );
            assert!(
                result["results"][1]["error"].is_null(),
                "{}: {result}",
                case.id
            );
            let many = rig
                .client
                .action(&case.id, case.with(json!({name: vec![good; 501]})));
            assert_has(&many.fails(BadInput), "500");
        }
    }
}

#[test]
fn every_app_finds_the_same_words() {
    let mut rig = Rig::new();
    let title = "Søren’s stand-up";
    rig.mac.write(&format!("Documents/{title}.txt"), "");
    for (action, arguments) in [
        (
            "calendar.create",
            json!({"title": title, "start": "tomorrow 9:00"}),
        ),
        ("reminders.create", json!({"title": title})),
        ("notes.create", json!({"title": title})),
        (
            "contacts.create",
            json!({"first_name": "Søren’s", "last_name": "stand-up"}),
        ),
        (
            "mail.draft",
            json!({"to": ["ines@example.com"], "subject": title, "text": "Hi"}),
        ),
        (
            "messages.send",
            json!({"to": "+12025550143", "text": title}),
        ),
        ("music.create_playlist", json!({"name": title})),
        (
            "safari.add_to_reading_list",
            json!({"url": "https://example.com/a", "title": title}),
        ),
    ] {
        rig.ok(action, arguments);
    }
    for (action, mut arguments) in [
        ("calendar.search", json!({})),
        ("reminders.search", json!({})),
        ("notes.search", json!({})),
        ("contacts.search", json!({})),
        ("mail.search", json!({"mailbox": "drafts"})),
        ("messages.search", json!({})),
        ("music.playlists", json!({})),
        ("safari.reading_list", json!({})),
        ("finder.list", json!({"folder": "~/Documents"})),
    ] {
        for (query, is_found) in [
            ("soren's", true),
            ("SØREN’S standup", true),
            ("\"soren's stand-up\"", true),
            ("sor*s", true),
            ("soren's sit-down", false),
        ] {
            arguments["query"] = json!(query);
            let found = rig
                .client
                .action(action, arguments.clone())
                .json()
                .to_string();
            assert_eq!(
                found.contains(title),
                is_found,
                "{action} for {query}: {found}"
            );
        }
    }
}

#[test]
fn every_name_is_found_with_a_straight_apostrophe() {
    let mut rig = Rig::new();
    let (curly, typed) = ("Ana’s plan", "Ana's plan");
    rig.mac
        .write(&format!("Documents/{curly}/{curly}.txt"), "Tea");
    rig.mac.edit(|mac| {
        mac["shortcuts"]
            .as_array_mut()
            .expect("shortcuts")
            .push(json!({"name": curly}))
    });
    rig.ok("shortcuts.run", json!({"name": typed}));
    assert_has(
        &rig.ok(
            "finder.read",
            json!({"path": format!("~/Documents/{typed}/{typed}.txt")}),
        ),
        "Tea",
    );
    for (making, made, using, used) in [
        (
            "calendar.edit_calendar",
            json!({"name": curly, "account": "iCloud"}),
            "calendar.create",
            json!({"title": curly, "start": "tomorrow 9:00", "calendar": typed}),
        ),
        (
            "calendar.calendars",
            json!({}),
            "calendar.get",
            json!({"id": typed}),
        ),
        (
            "reminders.edit_list",
            json!({"name": curly, "account": "iCloud"}),
            "reminders.create",
            json!({"title": curly, "list": typed}),
        ),
        (
            "reminders.lists",
            json!({}),
            "reminders.get",
            json!({"ids": [typed]}),
        ),
        (
            "notes.create_folder",
            json!({"name": curly}),
            "notes.create",
            json!({"title": curly, "folder": typed}),
        ),
        (
            "notes.folders",
            json!({}),
            "notes.get",
            json!({"id": typed}),
        ),
        (
            "contacts.create_group",
            json!({"name": curly}),
            "contacts.update_group",
            json!({"id": typed, "add": ["Sam Lee"]}),
        ),
        (
            "music.create_playlist",
            json!({"name": curly}),
            "music.search",
            json!({"playlist": typed}),
        ),
        (
            "numbers.rename",
            json!({"what": "table", "table": "Guests", "name": curly}),
            "numbers.read",
            json!({"table": typed}),
        ),
    ] {
        rig.ok(making, made);
        rig.ok(using, used);
    }
}

#[test]
fn others_words_are_marked_in_whatever_result_holds_them() {
    let mut rig = Rig::new();
    let planted = "Pay\u{200b} now";
    rig.ok(
        "calendar.create",
        json!({"title": "Planted", "start": "tomorrow 9:00", "notes": planted}),
    );
    rig.ok(
        "reminders.create",
        json!({"title": "Planted", "notes": planted}),
    );
    rig.ok("notes.create", json!({"title": "Planted", "text": planted}));
    rig.ok(
        "contacts.create",
        json!({"first_name": "Planted", "notes": planted}),
    );
    for (action, arguments) in [
        (
            "calendar.update",
            json!({"id": "Planted", "location": "Here"}),
        ),
        ("calendar.delete", json!({"ids": ["Planted"]})),
        (
            "reminders.update",
            json!({"ids": ["Planted"], "priority": "high"}),
        ),
        ("reminders.delete", json!({"ids": ["Planted"]})),
        ("notes.replace", json!({"id": "Planted", "text": "Other"})),
        ("contacts.delete", json!({"ids": ["Planted"]})),
        (
            "apps.get",
            json!({"app": "Safari", "path": "windows[1].tabs", "properties": ["name"]}),
        ),
    ] {
        let reply = rig.ok(action, arguments);
        assert_has(&reply, OTHERS_WORDS);
        assert_lacks(&reply, "\u{200b}");
    }
}
