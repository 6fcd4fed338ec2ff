//! The calls. Each carries a mark of its own, by which its traces are counted afterwards.

use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::mac::Mac;

/// The history holds no marks, so it is counted by shortcut. With many, few counts are in doubt.
const ECHOES: usize = 100;
/// Just over the time at which a call becomes a job.
const SLOW_MS: u64 = 1100;
const RESULT_BYTES: u64 = 40_000;

pub const APPS: [&str; 5] = [
    "com.apple.Notes",
    "com.apple.mail",
    "com.apple.AddressBook",
    "com.apple.Music",
    "org.example.librarycard",
];

pub const MARK_START: &str = "zq";
const RUNS: &str = "runs.jsonl";
const PROFILE: &str = "Users/me/.shortcuts-mcp/user-profile.json";
const REMINDERS: &str = "state/com.apple.reminders.json";

pub struct Call {
    pub tool: &'static str,
    pub arguments: Value,
    pub mark: String,
    /// What an undisturbed answer holds.
    pub expected: String,
    pub must_fail: bool,
    /// A file on the Mac, and how often a success leaves the mark in it.
    pub trace: Option<(&'static str, usize)>,
    /// Whether the call undoes its own change, so that the expected answer leaves no trace.
    pub undoes_itself: bool,
    /// The shortcuts that a success adds to the history.
    pub runs: Vec<String>,
}

pub fn shortcuts() -> Vec<Value> {
    let echo = |number| json!({"name": format!("Echo {number}"), "does": "echo"});
    let long = json!({"repeat": {"text": "long ", "times": 10_000}});
    let others = [
        json!({"name": "Slow", "wait_ms": SLOW_MS, "does": "echo"}),
        json!({"name": "Long", "does": {"returns": [long]}}),
        json!({"name": "Broken", "does": {"fails": {"message": "No such host."}}}),
    ];
    (0..ECHOES).map(echo).chain(others).collect()
}

impl Call {
    /// Calls that start a process or change an app cost the most, so they are the fewest.
    /// A server keeps its last 500 long results, so one whose memory is watched gets none.
    pub fn random(rng: &mut Rng, may_be_long: bool) -> Self {
        let mark = format!("{MARK_START}{:016x}", rng.u64(..));
        let [echo, other] = [(); 2].map(|()| format!("Echo {}", rng.usize(..ECHOES)));
        let call = |tool, arguments, expected: &str| Self {
            tool,
            arguments,
            mark: mark.clone(),
            expected: expected.to_owned(),
            must_fail: false,
            trace: None,
            undoes_itself: false,
            runs: Vec::new(),
        };
        let action = |id: &str, arguments: Value, expected: &str| {
            call(
                "run_action",
                json!({"action": id, "arguments": arguments}),
                expected,
            )
        };
        let run = |arguments: Value| {
            let name = arguments["name"].as_str().unwrap_or_default().to_owned();
            call("run_shortcut", arguments, &mark).running(&[&name])
        };
        let workflow =
            |code: String, expected| call("run_workflow", json!({"code": code}), expected);
        match rng.u32(..1000) {
            0..70 => run(json!({"name": echo, "input": mark})),
            70..90 => run(json!({"name": echo, "input": mark, "purpose": "repeat a word"})),
            90..110 => {
                run(json!({"name": echo, "input": mark, "files": ["~/Documents/notes.txt"]}))
            }
            110..112 => run(json!({"name": "Slow", "input": mark})),
            112..130 => call(
                "chain_shortcuts",
                json!({"steps": [echo, other], "input": mark}),
                &mark,
            )
            .running(&[&echo, &other]),
            130..135 if may_be_long => call("run_shortcut", json!({"name": "Long"}), "long long"),
            130..140 => call("run_shortcut", json!({"name": "Broken"}), "No such host").failing(),
            140..148 => {
                let change =
                    json!({"action": "update", "data": {"context": {"focus-areas": [mark]}}});
                call("shortcuts_usage", change, "").leaving(PROFILE, 1)
            }
            148..151 => call(
                "shortcuts_usage",
                json!({"resources": ["history", "statistics"]}),
                "",
            ),
            151..154 => {
                action("reminders.create", json!({"title": mark}), &mark).leaving(REMINDERS, 1)
            }
            154..157 => action(
                "calendar.create",
                json!({"title": mark, "start": format!("in {} days", rng.u32(30..900))}),
                "id",
            )
            .leaving("state/com.apple.iCal.json", 1),
            // Its title is the first line of its text as well.
            157..160 => action(
                "notes.create",
                json!({"title": mark, "text": "Soak"}),
                &mark,
            )
            .leaving("state/com.apple.Notes.json", 2),
            160..163 => {
                let book = json!({"app": "Library Card", "class": "book", "path": "shelves[2]", "properties": {"name": mark}});
                action("apps.create", book, "").leaving("state/org.example.librarycard.json", 1)
            }
            163..165 => workflow(
                format!("await reminders.create({{title: '{mark}'}})"),
                &mark,
            )
            .leaving(REMINDERS, 1),
            165..175 => workflow(
                format!("await shortcuts.run({{name: '{echo}', input: '{mark}'}})"),
                &mark,
            )
            .running(&[&echo]),
            175..195 => workflow(format!("['{mark}'].join()"), &mark),
            195..200 => workflow(format!("throw new Error('{mark}')"), &mark).failing(),
            200..205 => action(
                "reminders.search",
                json!({"query": "passport"}),
                "Renew passport",
            ),
            205..210 => action(
                "calendar.search",
                json!({"query": "Budget"}),
                "Budget review",
            ),
            210..215 => action("notes.search", json!({"query": "piano"}), "notes"),
            215..235 => action("contacts.search", json!({"query": "Okafor"}), "Sam Okafor"),
            235..255 => action("mail.search", json!({"subject": "Invoice"}), "Invoice 1042"),
            255..265 => action("music.search", json!({"query": "Salt Road"}), "Salt Road"),
            265..290 => action("messages.search", json!({"query": "café"}), "café"),
            290..350 => action(
                "finder.read",
                json!({"path": "~/Documents/notes.txt"}),
                "plumber",
            ),
            350..353 => workflow(
                format!("const {{change}} = await reminders.create({{title: '{mark}'}}); return changes.undo({{id: change}})"),
                "\"undone\"",
            )
            .undoing(),
            353..356 => {
                let code = format!("await reminders.create({{title: '{mark}'}}); throw new Error('no')");
                let atomic = json!({"code": code, "atomic": true});
                call("run_workflow", atomic, "all its changes were undone").failing().undoing()
            }
            356..370 => action("changes.search", json!({"query": echo}), "changes"),
            370..550 => call("list_shortcuts", json!({"query": echo}), &echo),
            550..750 => call(
                "find_actions",
                json!({"query": "send an email"}),
                "mail.send",
            ),
            750..800 => call("run_shortcut", json!({"name": mark}), &mark).failing(),
            800..850 => call("run_shortcut", json!({"name": echo, &mark: 1}), &mark).failing(),
            850..900 => action(&mark, json!({}), &mark).failing(),
            900..950 => action(
                "calendar.create",
                json!({"title": "x", "start": mark}),
                &mark,
            )
            .failing(),
            _ => call("get_job", json!({"job": mark}), "no job").failing(),
        }
    }

    /// It needs a temporary file, which is when a server clears away a killed one's.
    pub fn with_input(rng: &mut Rng) -> Self {
        loop {
            let call = Self::random(rng, false);
            if !call.runs.is_empty() {
                return call;
            }
        }
    }

    /// An update answers with the profile, which outgrows one result in a long soak.
    pub fn has_become_long(&self, mac: &Mac) -> bool {
        let is_long = |file| fs::metadata(mac.path(file)).is_ok_and(|it| it.len() > RESULT_BYTES);
        self.trace
            .is_some_and(|(file, _)| file == PROFILE && is_long(file))
    }

    fn running(mut self, shortcuts: &[&str]) -> Self {
        self.runs = shortcuts.iter().map(|name| (*name).to_owned()).collect();
        self.leaving(RUNS, shortcuts.len())
    }

    fn leaving(mut self, file: &'static str, times: usize) -> Self {
        self.trace = Some((file, times));
        self
    }

    fn undoing(mut self) -> Self {
        self.undoes_itself = true;
        self.leaving(REMINDERS, 1)
    }

    fn failing(mut self) -> Self {
        self.must_fail = true;
        self
    }
}
