//! Every example that changes something is made, and then reversed by the calls that it yields. No
//! reply shows those, so this runs the dispatcher in the test's own process.

use std::path::Path;
use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde_json::{Value, json};
use shortcuts_mcp::action::{Dispatcher, Inverse, Output};
use shortcuts_mcp::policy::Effect;
use shortcuts_mcp::settings::Settings;
use tokio::runtime::Runtime;

use crate::support::calls::{ALLOW, Examples};
use crate::support::{Mac, family_of, test_each_family};

/// The `write` actions whose example no call can reverse.
const IRREVERSIBLE: &[&str] = &[
    "notes.create_folder",
    "music.add_to_playlist",
    "safari.close",
    "system.set_clipboard",
    "system.quit_app",
    "finder.trash",
    "shortcuts.create",
];

/// Those that leave nothing to reverse, such as showing a window.
const PASSING: &[&str] = &[
    "notes.show",
    "music.play",
    "safari.switch",
    "system.open_settings",
    "system.notify",
    "system.speak",
    "system.open_app",
    "finder.open",
    "finder.reveal",
    "mail.check",
    "numbers.open",
];

/// What differs between two reads of an item that has been changed and changed back.
const VOLATILE: [&str; 4] = ["now", "modified", "id", "position"];

test_each_family!(reverse_each_change);

struct Server {
    runtime: Runtime,
    dispatcher: Arc<Dispatcher>,
    mac: Mac,
}

impl Server {
    fn start(examples: &Examples) -> Self {
        let mac = Mac::sample();
        let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
        examples.prepare(&macsim, mac.root()).expect("the Mac");
        let root = mac.root().to_str().expect("a path");
        let flags = Settings::augment_args(clap::Command::new("test")).get_matches_from([
            "test",
            "--sysroot",
            root,
            "--allow",
            ALLOW,
        ]);
        let settings = Settings::from_arg_matches(&flags).expect("settings");
        let assembly = shortcuts_mcp::assemble(&settings, mac.home("")).expect("a server");
        let mut runtime = tokio::runtime::Builder::new_current_thread();
        Self {
            runtime: runtime.enable_all().build().expect("a runtime"),
            dispatcher: assembly.dispatcher,
            mac,
        }
    }

    #[track_caller]
    fn call(&self, action: &str, arguments: &Value) -> Output {
        let context = self.dispatcher.context(usize::MAX);
        let called = self
            .runtime
            .block_on(self.dispatcher.run(action, arguments.clone(), context));
        called.unwrap_or_else(|error| panic!("{action} {arguments}: {error}"))
    }

    /// An action that is listed as `write` may have an example that changes nothing.
    fn only_reads(&self, action: &str, arguments: &Value) -> bool {
        let context = self.dispatcher.context(usize::MAX);
        let preview = self.dispatcher.preview(action, arguments.clone(), context);
        self.runtime.block_on(preview).expect("a preview").value["effect"] == "read"
    }

    /// All that the family's actions can show.
    fn view(&self, family: &str) -> Value {
        let mut view: Value = (views(family).as_array().into_iter().flatten())
            .map(|read| self.call(read[0].as_str().expect("an id"), &read[1]).value)
            .collect();
        let mut pending = vec![&mut view];
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items),
                Value::Object(fields) => {
                    fields.retain(|key, _| !VOLATILE.contains(&key.as_str()));
                    pending.extend(fields.values_mut());
                }
                _ => {}
            }
        }
        view
    }
}

#[test]
fn a_removal_from_a_card_that_cannot_be_added_back_is_irreversible() {
    let server = Server::start(&Examples::read().expect("examples"));
    let email = |id, value| json!({"id": id, "label": "_$!<Home>!$_", "value": value});
    let emails = json!([
        email("E1", "none"),
        email("E2", "a@b.example"),
        email("E3", "a@b.example")
    ]);
    server.mac.edit_content("com.apple.AddressBook", |content| {
        content["people"][0]["emails"] = emails
    });
    for (value, is_irreversible) in [
        ("none", true),
        ("a@b.example", true),
        ("a@b.example", false),
    ] {
        let output = server.call("contacts.update", &json!({"id": "me", "remove": [value]}));
        assert_eq!(
            output.inverses == [Inverse::Irreversible],
            is_irreversible,
            "{value}"
        );
    }
}

fn views(family: &str) -> Value {
    let all = 1000;
    match family {
        "calendar" => {
            json!([["calendar.search", {"start": "today", "end": "next month", "limit": all}], ["calendar.get", {"id": "Budget review"}], ["calendar.get", {"id": "Focus time"}], ["calendar.calendars", {}]])
        }
        "contacts" => {
            json!([["contacts.search", {"query": "*", "limit": all}], ["contacts.get", {"id": "Sam Okafor"}], ["contacts.groups", {}]])
        }
        "finder" => {
            json!([["finder.list", {"folder": "~/Documents"}], ["finder.list", {"folder": "~/Desktop"}]])
        }
        "mail" => {
            json!([["mail.search", {"limit": all}], ["finder.list", {"folder": "~/Documents"}]])
        }
        "music" => {
            json!([["music.playlists", {}], ["music.search", {"playlist": "Running"}], ["music.now_playing", {}]])
        }
        "notes" => json!([["notes.search", {"limit": all}], ["notes.get", {"id": "Ideas"}]]),
        "numbers" => {
            json!([["numbers.list", {}], ["numbers.read", {"table": "Expenses"}], ["finder.list", {"folder": "~/Desktop"}]])
        }
        "reminders" => {
            json!([["reminders.search", {"status": "all", "limit": all}], ["reminders.get", {"ids": ["Call the plumber"]}], ["reminders.lists", {}]])
        }
        "safari" => json!([["safari.tabs", {}]]),
        "system" => json!([
            ["system.volume", {}],
            ["system.dark_mode", {}],
            ["system.read_clipboard", {}],
            ["system.running_apps", {}]
        ]),
        _ => json!([]),
    }
}

fn reverse_each_change(family: &str) {
    // Saving a workflow starts the running program as its sandbox, which here is the test.
    if family == "workflows" {
        return reverse_deleting_a_workflow();
    }
    let examples = Examples::read().expect("examples");
    let listing = Server::start(&examples);
    let is_write = |id: &str| {
        listing
            .dispatcher
            .catalog()
            .get(id)
            .expect("an action")
            .effect
            == Effect::Write
    };
    let mut faults = Vec::new();
    for (id, arguments) in
        (examples.calls.iter()).filter(|(id, _)| family_of(id) == family && is_write(id))
    {
        let server = Server::start(&examples);
        let look_up = &mut |id: &str, arguments: &Value| Ok(server.call(id, arguments).value);
        let arguments = examples.filled(arguments, look_up).expect("ids");
        if server.only_reads(id, &arguments) {
            continue;
        }
        let before = server.view(family);
        let inverses = server.call(id, &arguments).inverses;
        let expected = if inverses.is_empty() || inverses.contains(&Inverse::Irreversible) {
            Some(IRREVERSIBLE)
        } else {
            inverses
                .iter()
                .all(|it| *it == Inverse::NOTHING)
                .then_some(PASSING)
        };
        if let Some(list) = expected {
            faults
                .extend((!list.contains(&id.as_str())).then(|| format!("{id} gave {inverses:?}")));
            continue;
        }
        for inverse in inverses.iter().rev() {
            if let Inverse::Calls(calls) = inverse {
                for (action, arguments) in calls {
                    assert!(
                        server.call(action, arguments).failures.is_none(),
                        "{action}"
                    );
                }
            }
        }
        let after = server.view(family);
        if after != before {
            faults.push(format!(
                "{id}, reversed by {inverses:?}, left\n{after}\nand not\n{before}"
            ));
        } else if [IRREVERSIBLE, PASSING].concat().contains(&id.as_str()) {
            faults.push(format!("{id} can be reversed now, so take it off its list"));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn each_kind_of_change_to_a_spreadsheet_is_reversed() {
    let server = Server::start(&Examples::read().expect("examples"));
    let view = || {
        let read = |table, show| {
            server
                .call("numbers.read", &json!({"table": table, "show": show}))
                .value["rows"]
                .take()
        };
        let tables =
            ["Guests", "Expenses"].map(|table| [read(table, "formulas"), read(table, "text")]);
        json!([
            tables,
            server.call("numbers.list", &json!({})).value["documents"][0]["sheets"]
        ])
    };
    let before = view();
    for (verb, arguments) in [
        (
            "write",
            json!({"table": "Guests", "range": "B4", "values": [["007", true], [1, 2]]}),
        ),
        (
            "append",
            json!({"table": "Guests", "records": [{"Name": "Di", "Diet": "vegan"}], "add_columns": true}),
        ),
        (
            "append",
            json!({"table": "Expenses", "records": [{"Amount": 1, "Paid": true}, {"Amount": 2}]}),
        ),
        (
            "add",
            json!({"what": "columns", "table": "Guests", "before": "B", "columns": 2}),
        ),
        ("add", json!({"what": "sheet", "name": "Trip"})),
        (
            "add",
            json!({"what": "table", "sheet": "Party", "name": "Food"}),
        ),
        (
            "delete",
            json!({"what": "contents", "table": "Guests", "range": "2:3"}),
        ),
        (
            "delete",
            json!({"what": "rows", "table": "Guests", "range": "2"}),
        ),
        (
            "delete",
            json!({"what": "rows", "table": "Guests", "range": "3:4"}),
        ),
        (
            "delete",
            json!({"what": "columns", "table": "Guests", "range": "B"}),
        ),
        (
            "rename",
            json!({"what": "sheet", "sheet": "Party", "name": "Feast"}),
        ),
        ("sort", json!({"table": "Guests", "by": "Seats"})),
        ("sort", json!({"table": "Guests", "transpose": true})),
        (
            "format",
            json!({"table": "Guests", "range": "A2:B3", "format": "checkbox", "column_width": 50}),
        ),
    ] {
        let inverses = server.call(&format!("numbers.{verb}"), &arguments).inverses;
        assert_ne!(view(), before, "{verb} {arguments}");
        let [Inverse::Calls(calls)] = &inverses[..] else {
            panic!("{verb} {arguments} gave {inverses:?}");
        };
        for (action, arguments) in calls {
            server.call(action, arguments);
        }
        assert_eq!(view(), before, "{verb} {arguments}");
    }
}

#[test]
fn a_mails_flag_color_and_gmail_labels_come_back_or_are_said_to_be_lost() {
    let server = Server::start(&Examples::read().expect("examples"));
    let find = |mailbox: &str| {
        let arguments = json!({"subject": "shipped", "mailbox": mailbox});
        server.call("mail.search", &arguments).value["messages"].take()
    };
    let ids = [find("inbox")[0]["id"].take()];
    let green = json!({"ids": ids, "flag_color": "green"});
    server.call("mail.update", &green);
    let before = ["inbox", "Gmail/Receipts"].map(find);
    for (action, arguments) in [
        ("mail.update", json!({"ids": ids, "flagged": false})),
        ("mail.move", json!({"ids": ids, "mailbox": "Receipts"})),
        ("mail.move", json!({"ids": ids, "mailbox": "Archive"})),
    ] {
        let inverses = server.call(action, &arguments).inverses;
        let [Inverse::Calls(calls)] = &inverses[..] else {
            panic!("{arguments} gave {inverses:?}");
        };
        server.call(calls[0].0, &calls[0].1);
        assert_eq!(["inbox", "Gmail/Receipts"].map(find), before, "{arguments}");
    }
    let again = server.call("mail.update", &green).value;
    assert_eq!(again["results"][0]["unchanged"], true);
    let trashed = server.call("mail.trash", &json!({"ids": ids}));
    assert_eq!(trashed.inverses, [Inverse::Irreversible]);
}

#[test]
fn an_event_or_a_reminder_has_no_inverse_that_would_fail_or_add_occurrences() {
    let server = Server::start(&Examples::read().expect("examples"));
    let is_irreversible = |action, arguments: Value| {
        server.call(action, &arguments).inverses == [Inverse::Irreversible]
    };
    let series = json!({"title": "S", "start": "2031-03-03 12:00", "repeat": "FREQ=DAILY;COUNT=6"});
    server.call("calendar.create", &series);
    let on = |day: &str| {
        let mut found = server.call("calendar.search", &json!({"query": "S", "start": day}));
        let events = found.value["events"].as_array_mut().expect("events");
        events.retain(|event| event["title"] == "S");
        events[0]["id"].take()
    };
    let email = json!({"id": on("2031-03-03"), "scope": "series", "add": ["1h (email)"]});
    assert!(!is_irreversible("calendar.alarms", email));
    let no_email = json!({"id": on("2031-03-04"), "remove": ["1h before (email)"]});
    assert!(is_irreversible("calendar.alarms", no_email));
    let weekly = json!({"id": on("2031-03-06"), "scope": "following", "repeat": "weekly"});
    assert!(is_irreversible("calendar.update", weekly));

    let mondays = json!({"title": "R", "due": "2031-03-03", "repeat": "FREQ=WEEKLY;BYDAY=MO"});
    server.call("reminders.create", &mondays);
    assert!(!is_irreversible(
        "reminders.update",
        json!({"ids": ["R"], "due": "2031-03-04"})
    ));
    // No call can give the old rule to a reminder that is due on a Tuesday.
    assert!(is_irreversible(
        "reminders.update",
        json!({"ids": ["R"], "repeat": "daily"})
    ));
}

/// Its effect is `unknown`, so the sweep passes over it.
#[test]
fn a_generic_set_is_reversed_by_its_old_values() {
    let server = Server::start(&Examples::read().expect("examples"));
    let mut book = json!({"app": "Library Card", "path": "shelves[1].books[2]"});
    let (read, before) = (book.clone(), server.call("apps.get", &book).value);
    book["properties"] = json!({"name": "Tides", "due date": "2028-01-01", "tags": ["new"]});
    let inverses = server.call("apps.set", &book).inverses;
    let [Inverse::Calls(calls)] = &inverses[..] else {
        panic!("{inverses:?}");
    };
    assert_ne!(server.call("apps.get", &read).value, before);
    for (action, arguments) in calls {
        server.call(action, arguments);
    }
    assert_eq!(server.call("apps.get", &read).value, before);
}

fn reverse_deleting_a_workflow() {
    let server = Server::start(&Examples::read().expect("examples"));
    let call = |action: &str, arguments: &Value| {
        server
            .mac
            .cli(&["call", action, &arguments.to_string()])
            .json()
    };
    let id = json!({"id": "one"});
    call(
        "workflows.save",
        &json!({"name": "one", "description": "Gives one.", "code": "1"}),
    );
    let before = call("workflows.get", &id);
    let inverses = server.call("workflows.delete", &id).inverses;
    let [Inverse::Calls(calls)] = &inverses[..] else {
        panic!("{inverses:?}");
    };
    call(calls[0].0, &calls[0].1);
    assert_eq!(call("workflows.get", &id), before);
}
