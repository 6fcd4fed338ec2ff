//! The same idea has the same name, form and shape in every action.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde_json::{Value, json};

use crate::support::ErrorKind::*;
use crate::support::calls::{ALLOW, Examples};
use crate::support::{Client, Mac, assert_has};

/// These keep the names and shapes that the TypeScript server gave them.
const INHERITED: [&str; 4] = [
    "shortcuts.run",
    "shortcuts.chain",
    "shortcuts.view",
    "shortcuts.usage",
];

/// Words for an idea that has a word already.
const REPLACED: [(&str, &str); 10] = [
    ("body content message_text", "text"),
    ("note", "notes"),
    ("file filename file_path", "path"),
    ("search keyword keywords", "query"),
    ("max count max_results page_size", "limit"),
    ("offset page next_page", "cursor"),
    ("start_date from_date", "start or since"),
    ("end_date to_date", "end or until"),
    ("timeout", "timeout_seconds"),
    ("already_there was_running", "unchanged"),
];

/// The one type of each shared name, in arguments and results alike.
const TYPES: [(&str, &str); 6] = [
    (
        "string",
        "id query cursor next_cursor since until start end now path folder title url",
    ),
    ("array", "ids paths results"),
    ("integer", "limit total timeout_seconds"),
    ("boolean", "unchanged existed flagged"),
    ("object", "previous"),
    ("string", "text"),
];

/// Says where, so that one run lists every fault.
#[derive(Default)]
struct Faults(Vec<String>);

impl Faults {
    fn unless(&mut self, holds: bool, action: &str, fault: impl FnOnce() -> String) {
        if !holds {
            self.0.push(format!("{action}: {}", fault()));
        }
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "\n{}", self.0.join("\n"));
    }
}

fn actions() -> BTreeMap<String, Value> {
    let listed = Mac::sample().cli(&["actions", "--json"]).json();
    let by_id = |action: &Value| (action["id"].as_str().expect("id").into(), action.clone());
    listed.as_array().expect("list").iter().map(by_id).collect()
}

fn ours() -> impl Iterator<Item = (String, Value)> {
    let all = actions().into_iter();
    all.filter(|(id, _)| !INHERITED.contains(&id.as_str()))
}

fn fields(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// Its own fields, and those of the items in its lists.
fn fields_within(schema: &Value) -> Vec<(&String, &Value)> {
    let inner = fields(schema).flat_map(|(_, field)| fields(&field["items"]));
    fields(schema).chain(inner).collect()
}

fn has(schema: &Value, name: &str) -> bool {
    schema["properties"].get(name).is_some()
}

fn kind(schema: &Value) -> &str {
    let kind = &schema["type"];
    kind.as_str().or(kind[0].as_str()).unwrap_or("any")
}

fn is_among(name: &str, words: &str) -> bool {
    words.split(' ').any(|word| word == name)
}

#[test]
fn an_idea_has_one_name_and_one_type() {
    let mut faults = Faults::default();
    for (id, action) in ours() {
        let (input, result) = (&action["input_schema"], &action["output_schema"]);
        for (name, field) in fields(input).chain(fields_within(result)) {
            let is_snake_case = name.bytes().all(|c| c.is_ascii_lowercase() || c == b'_');
            faults.unless(is_snake_case, &id, || format!("`{name}` is not snake_case"));
            for (words, ours) in REPLACED {
                faults.unless(!is_among(name, words), &id, || {
                    format!("`{name}` is `{ours}`")
                });
            }
            for (wanted, _) in TYPES.iter().filter(|(_, names)| is_among(name, names)) {
                let holds = kind(field) == *wanted;
                faults.unless(holds, &id, || format!("`{name}` must be of type {wanted}"));
            }
        }
        for (name, _) in fields_within(result) {
            let is_old = is_among(name, "was before old") || name.starts_with("previous_");
            faults.unless(!is_old, &id, || format!("`{name}` belongs in `previous`"));
        }
    }
    faults.assert_none();
}

#[test]
fn every_listing_is_searched_and_paged_alike() {
    let mut faults = Faults::default();
    for (id, action) in ours() {
        let (input, result) = (&action["input_schema"], &action["output_schema"]);
        let is_paged = has(result, "next_cursor");
        faults.unless(is_paged == has(input, "cursor"), &id, || {
            "`cursor` and `next_cursor` go together".into()
        });
        faults.unless(
            !has(input, "limit") || (is_paged && has(result, "total")),
            &id,
            || "`limit` needs `total` and `next_cursor`".into(),
        );
        if id.ends_with(".search") || id.ends_with(".list") {
            let takes_all = ["query", "limit", "cursor"].iter().all(|it| has(input, it));
            faults.unless(takes_all, &id, || {
                "takes `query`, `limit` and `cursor`".into()
            });
            faults.unless(input["required"][0].is_null(), &id, || {
                "needs no argument".into()
            });
        }
    }
    faults.assert_none();
}

#[test]
fn a_result_is_one_object_and_a_batch_has_one_form() {
    let mut faults = Faults::default();
    for (id, action) in ours() {
        let (input, result) = (&action["input_schema"], &action["output_schema"]);
        // Without a schema, the result is whatever the caller's own code gave.
        if result.is_null() || id == "shortcuts.steps" {
            continue;
        }
        faults.unless(result["type"] == "object", &id, || {
            "gives no plain object".into()
        });
        for wrapper in [
            "event", "contact", "reminder", "calendar", "list", "tab", "item",
        ] {
            let wraps = has(&result["properties"][wrapper], "id");
            faults.unless(!wraps, &id, || format!("wraps its item in `{wrapper}`"));
        }
        let takes_many = has(input, "ids") || has(input, "paths");
        faults.unless(!takes_many || has(result, "results"), &id, || {
            "gives no `results`".into()
        });
        if has(result, "results") && id != "contacts.identify" {
            let entry = &result["properties"]["results"]["items"];
            let is_batch = has(result, "failed") && has(entry, "item") && has(entry, "error");
            faults.unless(is_batch, &id, || "its `results` are not a batch".into());
            let takes_a_list = fields(input).any(|(_, field)| kind(field) == "array");
            let finds_its_items = id == "mail.save_attachments" || id == "changes.undo";
            faults.unless(takes_a_list || finds_its_items, &id, || {
                "takes no list".into()
            });
        }
    }
    faults.assert_none();
}

#[test]
fn every_action_has_an_example() {
    let examples = Examples::read().expect("examples");
    let given: BTreeSet<_> = examples.calls.keys().cloned().collect();
    assert_eq!(given, actions().into_keys().collect());
}

/// Runs the examples in a zone that is not UTC, and looks at what really comes back.
#[test]
fn every_example_works_and_gives_local_times() {
    let examples = Examples::read().expect("examples");
    let mac = Mac::sample()
        .set("ALLOW", ALLOW)
        .variable("TZ", "Asia/Kolkata");
    let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
    examples.prepare(&macsim, mac.root()).expect("the Mac");
    let (mut client, mut faults, mut times) = (mac.connect(), Faults::default(), 0);
    for (id, arguments) in &examples.calls {
        let look_up =
            &mut |id: &str, with: &Value| Ok(client.action(id, with.clone()).whole_json());
        let arguments = examples.filled(arguments, look_up).expect("ids");
        let reply = client.action(id, arguments);
        faults.unless(reply.0["isError"] == false, id, || reply.texts().join(" "));
        let result = reply.texts().first().map(|text| serde_json::from_str(text));
        if let Some(Ok(result)) = result.filter(|_| !INHERITED.contains(&id.as_str())) {
            times += check_values(id, &result, &mut faults);
        }
    }
    faults.assert_none();
    assert!(times > 50, "only {times} times were seen");
}

/// Gives the number of times in the result.
fn check_values(id: &str, result: &Value, faults: &mut Faults) -> usize {
    // An app's own values and a table's cells are shown as they are, empty ones too.
    let is_raw = id.starts_with("apps.") || id.starts_with("numbers.");
    let (mut pending, mut times) = (vec![("", result)], 0);
    while let Some((key, value)) = pending.pop() {
        match value {
            Value::Object(fields) => pending.extend(fields.iter().map(|(k, v)| (k.as_str(), v))),
            Value::Array(items) => pending.extend(items.iter().map(|item| (key, item))),
            Value::Null => faults.unless(is_raw, id, || format!("`{key}` is null, not absent")),
            Value::String(text) if key == "now" => {
                let (weekday, time) = text.split_once(' ').unwrap_or_default();
                let holds = weekday.ends_with("day") && is_local_time(time);
                faults.unless(holds, id, || format!("`now` is {text}"));
            }
            Value::String(text) if text.get(..10).is_some_and(is_date) => {
                times += 1;
                let holds = is_date(text) || is_local_time(text);
                faults.unless(holds, id, || format!("`{key}` is {text}"));
            }
            _ => {}
        }
    }
    let says_now = times == 0 || is_raw || result["now"].is_string();
    faults.unless(says_now, id, || "has dates, but no `now`".into());
    times
}

fn is_date(text: &str) -> bool {
    text.len() == 10 && text.parse::<jiff::civil::Date>().is_ok()
}

fn is_local_time(text: &str) -> bool {
    text.len() == 25 && text.ends_with("+05:30") && text.parse::<jiff::Timestamp>().is_ok()
}

fn preview(client: &mut Client, action: &str, arguments: Value) -> String {
    let call = json!({"action": action, "arguments": arguments, "preview": true});
    client.call("run_action", call).ok()
}

#[test]
fn another_word_for_an_argument_means_the_same() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    let photo = "~/Desktop/photo.png";
    for (action, ours, theirs) in [
        (
            "notes.create",
            json!({"text": "Tea"}),
            json!({"body": "Tea"}),
        ),
        (
            "finder.trash",
            json!({"paths": [photo]}),
            json!({"path": photo}),
        ),
        (
            "reminders.delete",
            json!({"ids": ["Milk"]}),
            json!({"id": "Milk"}),
        ),
        (
            "system.volume",
            json!({"level": 30}),
            json!({"level": "30%"}),
        ),
        (
            "notes.get",
            json!({"id": "Ideas"}),
            json!({"ids": ["Ideas"]}),
        ),
        (
            "reminders.search",
            json!({"lists": ["Groceries"]}),
            json!({"list": "Groceries"}),
        ),
        (
            "notes.move",
            json!({"ids": ["Ideas"], "folder": "Recipes"}),
            json!({"id": "Ideas", "folder": "Recipes"}),
        ),
    ] {
        let wanted = preview(&mut client, action, ours);
        assert_eq!(preview(&mut client, action, theirs), wanted, "{action}");
    }
    let both = client.action("notes.create", json!({"text": "a", "body": "b"}));
    assert_has(&both.fails(BadInput), "`text` is given twice");
    let count = client.action("numbers.add", json!({"what": "rows", "row": 3}));
    assert_has(&count.fails(BadInput), "There is no argument \"row\"");
    let week = client
        .action(
            "calendar.search",
            json!({"since": "2027-03-01", "until": "2027-03-07"}),
        )
        .json();
    assert_has(&week["start"].to_string(), "2027-03-01");
    for (action, arguments) in [
        ("calendar.search", json!({"since": "last week"})),
        ("notes.get", json!({"ids": ["Ideas", "Groceries"]})),
    ] {
        assert_has(
            &client.action(action, arguments).fails(BadInput),
            "There is no argument",
        );
    }
    let unclear = client.action("finder.search", json!({"to": "friday"}));
    assert_has(&unclear.fails(BadInput), "There is no argument \"to\"");
}

#[test]
fn a_range_that_holds_no_time_is_refused_by_every_search() {
    let mac = Mac::sample().set("ALLOW", ALLOW);
    let mut client = mac.connect();
    let mut searches = actions();
    searches.retain(|_, action| {
        ["since", "until"]
            .iter()
            .all(|it| has(&action["input_schema"], it))
    });
    assert!(searches.len() > 5);
    for id in searches.keys() {
        let reply = client.action(id, json!({"since": "today", "until": "yesterday"}));
        assert_has(&reply.fails(BadInput), "`since` is after `until`");
    }
}

#[test]
fn part_of_a_title_changes_nothing_and_gets_the_candidates() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    for (action, arguments, whole) in [
        (
            "reminders.update",
            json!({"ids": "invoice", "completed": true}),
            "Send the invoice",
        ),
        (
            "calendar.update",
            json!({"id": "budget", "start": "+1h"}),
            "Budget review",
        ),
        (
            "notes.append",
            json!({"id": "holiday", "text": "Sun"}),
            "Holiday plan",
        ),
    ] {
        assert_has(&client.action(action, arguments).fails(NotFound), whole);
    }
}

#[test]
fn every_path_may_start_at_a_folder_of_the_sidebar() {
    let mac = Mac::sample();
    let mut client = mac.connect();
    assert_has(
        &client
            .action("finder.read", json!({"path": "documents/notes.txt"}))
            .ok(),
        "plumber",
    );
    client
        .action("numbers.save", json!({"path": "Desktop/Budget.pdf"}))
        .ok();
    assert!(mac.home("Desktop/Budget.pdf").exists());
    mac.write(".secret", "key");
    let escape = client.action("finder.read", json!({"path": "Desktop/../.secret"}));
    assert_has(&escape.fails(Refused), "hidden");
}
