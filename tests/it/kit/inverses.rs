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
