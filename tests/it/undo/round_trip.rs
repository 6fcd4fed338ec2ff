//! The check that every undoable change must pass.

use std::fs;

use regex::Regex;
use serde_json::{Value, json};

use crate::support::Mac;

/// What differs between two reads of an item that has been changed and changed back.
const VOLATILE: [&str; 6] = [
    "now",
    "next_cursor",
    "created",
    "modified",
    "id",
    "position",
];

#[derive(Clone, Copy, Debug)]
pub enum Route {
    Tool,
    Command,
    Workflow,
}

impl Route {
    pub const ALL: [Self; 3] = [Self::Tool, Self::Command, Self::Workflow];
}

pub struct RoundTrip<'a> {
    mac: &'a Mac,
    view: Box<dyn Fn() -> Value + 'a>,
}

impl<'a> RoundTrip<'a> {
    /// `view` shows the app, and must be equal before a change and after its undo.
    pub fn new(mac: &'a Mac, view: impl Fn() -> Value + 'a) -> Self {
        let view = Box::new(view);
        Self { mac, view }
    }

    /// Sees the app through `reads`, a list of `[action, arguments]`.
    pub fn reading(mac: &'a Mac, reads: Value) -> Self {
        Self::new(mac, move || {
            let mut client = mac.connect();
            let read = |it: &Value| client.action(it[0].as_str().expect("an id"), it[1].clone());
            let replies = reads.as_array().into_iter().flatten().map(read);
            without_volatile(replies.map(|reply| reply.json()).collect())
        })
    }

    pub fn view(&self) -> Value {
        (self.view)()
    }

    #[track_caller]
    pub fn check(&self, action: &str, arguments: &Value) {
        self.check_by(Route::Tool, action, arguments);
    }

    /// Makes a change, and undoes, redoes and undoes it again, each time in a new process. It leaves
    /// the app as it found it.
    #[track_caller]
    pub fn check_by(&self, route: Route, action: &str, arguments: &Value) {
        let (mac, what) = (self.mac, format!("{action} {arguments} by {route:?}"));
        let before = (self.view)();
        match route {
            Route::Tool => drop(mac.connect().action(action, arguments.clone()).change()),
            Route::Command => drop(mac.cli(&["call", action, &arguments.to_string()]).ok()),
            Route::Workflow => {
                let run = json!({"code": format!("await {action}(input)"), "input": arguments});
                mac.connect().call("run_workflow", run).ok();
            }
        }
        let after = (self.view)();
        let undo = |id: Option<String>, wanted: &Value, step: &str| {
            let reply = mac.connect().call("undo", json!({"id": id}));
            assert_eq!(reply.0["isError"], false, "{step} of {what}: {}", reply.0);
            assert!(reply.json()["failed"].is_null(), "{what}: {}", reply.0);
            assert_eq!((self.view)(), *wanted, "{step} of {what}");
            Some(reply.change())
        };
        assert_ne!(after, before, "the view misses {what}");
        if !matches!(route, Route::Tool) {
            return drop(undo(None, &before, "undo"));
        }
        self.check_guard(&after, &what);
        let undone = undo(None, &before, "undo");
        let redone = undo(undone, &after, "redo");
        undo(redone, &before, "second undo");
    }

    /// Makes the journal expect another state than the app has, as if the item had been edited.
    fn check_guard(&self, after: &Value, what: &str) {
        let files = fs::read_dir(self.mac.store("journal")).expect("the journal");
        let mut segments = Vec::from_iter(files.map(|file| file.expect("a file").path()));
        segments.retain(|path| path.extension().is_some_and(|end| end == "jsonl"));
        let texts = Vec::from_iter(
            segments
                .iter()
                .map(|it| fs::read_to_string(it).expect("text")),
        );
        let digest = Regex::new(r#""digest":"."#).expect("a pattern");
        for (path, text) in segments.iter().zip(&texts) {
            fs::write(path, &*digest.replace_all(text, r#""digest":"x"#)).expect("write");
        }
        let reply = self.mac.connect().call("undo", json!({}));
        let is_refused =
            reply.0["isError"] == true && reply.0.to_string().contains("changed since");
        assert!(is_refused, "{what} is not guarded: {}", reply.0);
        assert_eq!((self.view)(), *after, "a refused undo of {what}");
        for (path, text) in segments.iter().zip(texts) {
            fs::write(path, text).expect("write");
        }
    }
}

pub fn without_volatile(mut view: Value) -> Value {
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
