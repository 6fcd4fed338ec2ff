//! One Mac and its server, on which one call is made over and over, each time with another fault.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use rustix::process::{Pid, Signal, kill_process};
use serde::Deserialize;
use serde_json::{Value, json};

use super::snapshot::{Snapshot, children};
use crate::support::calls::{ALLOW, Examples};
use crate::support::{Client, Mac, Reply};

/// A change's id in the journal is random, so it is left out of what is compared.
static CHANGE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#","change":"\w+""#).expect("a pattern"));

const SCHEDULE_APPS: [&str; 2] = ["com.apple.iCal", "com.apple.reminders"];
/// In `~/Library`, by the actions that could read them.
const PROTECTED: [(&str, &str); 4] = [
    ("mail.", "Mail"),
    ("messages.", "Messages"),
    ("notes.", "Group Containers/group.com.apple.notes"),
    ("safari.reading_list", "Safari"),
];

#[derive(Debug, PartialEq)]
pub enum Fault {
    None,
    /// The Automation permission for this bundle id.
    Denied(String),
    NoEventKit,
    NoEventKitOrAutomation,
    NoDiskAccess,
    NoApp(String),
    NoProgram(String),
    /// A step, and what befalls it.
    Strike(usize, &'static str),
}

/// A line of the simulator's `steps.jsonl`.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Step {
    pub app: Option<String>,
    pub program: Option<String>,
    pub changed: bool,
    pub output: String,
    struck: bool,
    pid: i32,
}

pub struct Answer {
    pub is_error: bool,
    pub text: String,
    pub steps: Vec<Step>,
    pub used_eventkit: bool,
    pub may_use_databases: bool,
}

pub struct Rig {
    // Before the Mac, so that it stops first.
    client: Client,
    mac: Mac,
    new: [Snapshot; 2],
    /// With whatever the call's look-ups made.
    ready: [Snapshot; 2],
    call: Value,
}

impl Step {
    pub fn is_reply(&self) -> bool {
        self.output.starts_with(r#"{"at":"#)
    }

    /// The worker's line that ends a request, and answers no operation.
    pub fn is_closing(&self) -> bool {
        self.output.contains(r#","end":"#)
    }
}

impl Answer {
    pub fn struck(&self) -> Option<&Step> {
        self.steps.iter().find(|step| step.struck)
    }

    pub fn changed(&self) -> bool {
        self.steps.iter().any(|step| step.changed)
    }
}

impl Rig {
    pub fn new(examples: &Examples) -> Self {
        let no_dialogs = format!("{ALLOW},read,write,run,unknown,delete,send");
        let mac = Mac::sample()
            .set("ALLOW", &no_dialogs)
            .set("JOB_AFTER", "1");
        let macsim = Path::new(env!("CARGO_BIN_EXE_shortcuts-mcp")).with_file_name("macsim");
        examples.prepare(&macsim, mac.root()).expect("prepare");
        // Starting an app would cost every call a process.
        for file in children(&mac.root().join("state")) {
            let name = file.file_name().and_then(|name| name.to_str());
            let app = name.and_then(|name| name.strip_suffix(".json"));
            if let Some(app) = app.filter(|app| app.contains('.') && *app != "com.apple.Numbers") {
                mac.user("launch", app);
            }
        }
        // Mail writes its index at its first event.
        mac.cli(&["call", "mail.accounts"]).ok();
        Self {
            client: mac.connect(),
            new: snapshots(&mac),
            ready: snapshots(&mac),
            mac,
            call: Value::Null,
        }
    }

    pub fn turn_to(&mut self, action: &str, examples: &Examples) {
        self.new.iter().for_each(Snapshot::restore);
        let mut look_up = |action: &str, arguments: &Value| {
            let found = self.mac.cli(&["call", action, &arguments.to_string()]);
            Ok(serde_json::from_str(&found.ok())?)
        };
        let arguments = examples.filled(&examples.calls[action], &mut look_up);
        self.call = json!({"action": action, "arguments": arguments.expect("ids")});
        self.ready = snapshots(&self.mac);
        self.restart();
    }

    pub fn restart(&mut self) {
        self.client = self.mac.connect();
    }

    /// Makes the call under `fault`, and then lifts it and undoes what the call did.
    pub fn call(&mut self, fault: &Fault) -> Answer {
        for log in ["steps.jsonl", "events.log"] {
            fs::write(self.mac.root().join(log), "").expect("log");
        }
        self.mac.edit(|mac| describe(fault, mac));
        let aside = self.mac.root().join("aside");
        let withdrawn = self.withdrawn(fault);
        if let Some(path) = &withdrawn {
            fs::rename(path, &aside).expect("withdraw");
            if *fault == Fault::NoDiskAccess {
                symlink(path, path).expect("a link that nobody can follow");
            }
        }
        let reply = self.reply(fault);
        if let Some(path) = &withdrawn {
            let _ = fs::remove_file(path);
            fs::rename(&aside, path).expect("put back");
        }
        let answer = Answer {
            is_error: reply.0["isError"] == true,
            text: CHANGE.replace(&reply.texts().join("\n"), "").into_owned(),
            steps: self.steps(),
            used_eventkit: self.mac.events().contains(r#"import(\"EventKit"#),
            may_use_databases: self.withdrawn(&Fault::NoDiskAccess).is_some(),
        };
        self.ready.iter().for_each(Snapshot::restore);
        answer
    }

    /// No deadline is waited for: a hung call is cancelled, and if it holds on, its program is killed.
    fn reply(&mut self, fault: &Fault) -> Reply {
        let mut reply = self.client.call("run_action", self.call.clone());
        let mut cancel = false;
        while reply.texts().concat().starts_with("Not finished after") {
            if let Fault::Strike(_, "hangs") = fault
                && let Some(hung) = self.steps().iter().find(|step| step.struck)
            {
                if let Some(pid) = Pid::from_raw(hung.pid).filter(|_| cancel) {
                    let _ = kill_process(pid, Signal::KILL);
                }
                cancel = true;
            }
            let wait = json!({"job": reply.job(), "cancel": cancel});
            reply = self.client.call("get_job", wait);
        }
        reply
    }

    fn steps(&self) -> Vec<Step> {
        serde_json::from_value(self.mac.log("steps").into()).expect("steps")
    }

    /// The file or folder that `fault` takes away.
    fn withdrawn(&self, fault: &Fault) -> Option<PathBuf> {
        match fault {
            Fault::NoProgram(name) => Some(self.mac.root().join("usr/bin").join(name)),
            Fault::NoApp(id) => {
                self.mac.user("quit", id);
                Some(self.bundle(id))
            }
            Fault::NoDiskAccess => {
                let action = self.call["action"].as_str()?;
                let (_, folder) = PROTECTED.iter().find(|(own, _)| action.starts_with(own))?;
                Some(self.mac.home("Library").join(folder))
            }
            _ => None,
        }
    }

    fn bundle(&self, id: &str) -> PathBuf {
        let folders = [
            "Applications",
            "System/Applications",
            "System/Applications/Utilities",
            "System/Library/CoreServices",
        ];
        let folders = folders.map(|folder| children(&self.mac.root().join(folder)));
        let found = folders.concat().into_iter().find(|bundle| {
            let info = fs::read_to_string(bundle.join("Contents/Info.plist"));
            info.is_ok_and(|info| info.contains(&format!(">{id}<")))
        });
        found.unwrap_or_else(|| panic!("no bundle for {id}"))
    }
}

fn describe(fault: &Fault, mac: &mut Value) {
    for key in ["apps", "eventkit", "strike"] {
        mac[key] = json!({});
    }
    let denied = json!({"automation": "denied"});
    match fault {
        Fault::Strike(at, with) => mac["strike"] = json!({"at": at, "with": with}),
        Fault::Denied(app) => mac["apps"][app] = denied,
        Fault::NoEventKit => mac["eventkit"] = json!({"events": "denied", "reminders": "denied"}),
        Fault::NoEventKitOrAutomation => {
            describe(&Fault::NoEventKit, mac);
            for app in SCHEDULE_APPS {
                mac["apps"][app] = denied.clone();
            }
        }
        _ => {}
    }
}

fn snapshots(mac: &Mac) -> [Snapshot; 2] {
    [mac.root().join("state"), mac.home("")].map(Snapshot::of)
}
