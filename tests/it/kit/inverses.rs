//! Every example that changes something is made, and then reversed by the calls that it yields. No
//! reply shows those, so this runs the dispatcher in the test's own process.

use std::path::Path;
use std::sync::Arc;

use clap::{Args, FromArgMatches};
use serde_json::{Value, json};
use shortcuts_mcp::action::{Dispatcher, Inverse, Output};
use shortcuts_mcp::settings::Settings;
use tokio::runtime::Runtime;

use crate::support::Mac;
use crate::support::calls::{ALLOW, Examples};

struct Server {
    runtime: Runtime,
    dispatcher: Arc<Dispatcher>,
    _mac: Mac,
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
            _mac: mac,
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
            json!({"table": "Guests", "range": "B4", "values": [[{"text": "007"}, true], [1, 2]]}),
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
