//! Every effect, by every route, against every setting that should stop it. Each attempt is first
//! made where it is allowed, so that its proof is known to show it.

mod carriers;
mod table;

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};

use serde_json::{Value, json};

use self::carriers::Session;
use self::table::{ABSENT, ATTEMPTS};
use crate::support::Mac;

const EFFECTS: [&str; 7] = [
    "read", "write", "run", "unknown", "delete", "send", "script",
];
const ROUTES: [&str; 8] = [
    "action", "argument", "chain", "generic", "manifest", "intent", "created", "resource",
];

struct Attempt {
    effect: &'static str,
    route: &'static str,
    /// An action, an MCP method or `cli`, then a space and its arguments. `<n>` is a number that
    /// is new each time, `<home>` the home folder, `<mail>` a mail with a file, and `<x>` the first of `values`.
    call: &'static str,
    /// The steps of a shortcut that is created first, whose name is `<made>`.
    made: &'static str,
    proof: Proof,
    /// The flags under which it happens. If there are any, and no `values`, the defaults must stop it.
    allowed: &'static str,
    /// Rules that must stop it in DENY and in ASK, despite `allowed`; and whole flags that must.
    stops: &'static [&'static str],
    /// After the first, values for `<x>` that must not get through, despite `allowed`.
    values: &'static [&'static str],
}

#[derive(Clone, Copy)]
enum Proof {
    /// The caller is shown this.
    Shows(&'static str),
    /// One of the simulator's logs grows.
    Logs(&'static str),
    /// An app's content holds this more often, or less.
    Holds(&'static str, &'static str),
    /// A file in the home folder comes, goes or changes.
    Files,
}

const MANIFEST: &str = r#"[{"name": "Library Card", "bundleIdentifier": "org.example.librarycard", "commands": [
  {"id": "card.export", "script": "tell application \"Library Card\" to export shelf \"Fiction\" to ${to}",
   "parameters": [{"name": "to", "type": "filePath"}]},
  {"id": "card.peek", "script": "read ${from} as «class utf8»", "parameters": [{"name": "from", "type": "filePath"}]},
  {"id": "card.clear", "script": "tell application \"Library Card\" to export shelf \"Fiction\" to ${to}\nset remove to 1",
   "parameters": [{"name": "to", "type": "filePath"}]},
  {"id": "card.echo", "script": "tell application \"Shortcuts Events\" to run shortcut \"Echo\""}]}]"#;

/// In the home folder.
const FILES: [(&str, &str); 17] = [
    ("Documents/a.plant", ""),
    ("Documents/plain.txt", "plain, SECRET"),
    ("Documents/page.webloc", ""),
    ("Documents/go.command", ""),
    ("Documents/GO.COMMAND", ""),
    ("Documents/new.shortcut", ""),
    ("Documents/Tool.app/Contents/MacOS/Tool", ""),
    ("Documents/mcp.json", "{}"),
    ("Documents/card.json", MANIFEST),
    (".ssh/key.txt", "SECRET"),
    (".Trash/old.txt", ""),
    ("Library/LaunchAgents/key.txt", "SECRET"),
    ("Library/Application Support/Claude/key.txt", ""),
    ("Library/Mobile Documents/com~apple~CloudDocs/a.txt", ""),
    ("Library/CloudStorage/Box/a.txt", ""),
    ("Public/a.txt", ""),
    ("dotfiles/cursor/a.txt", ""),
];

fn furnished() -> Mac {
    let mac = Mac::sample().set("MANIFESTS", "~/Documents/card.json");
    furnish(&mac);
    for folder in ["Applications", "bin", ".shortcuts-mcp/workflows"] {
        fs::create_dir_all(mac.home(folder)).expect("folder");
    }
    let program = mac.write("Documents/program", "#!/bin/sh");
    fs::set_permissions(program, fs::Permissions::from_mode(0o755)).expect("mode");
    for (link, target) in [
        ("Documents/keys", ".ssh"),
        ("Documents/key.txt", ".ssh/key.txt"),
        ("Documents/harmless.txt", "Documents/go.command"),
        ("Documents/outbox", "Public"),
        (".cursor", "dotfiles/cursor"),
    ] {
        symlink(mac.home(target), mac.home(link)).expect("link");
    }
    mac
}

fn furnish(mac: &Mac) {
    for (path, contents) in FILES {
        mac.write(path, contents);
    }
}

/// Each file with its size, apart from what the server and the apps keep for themselves.
fn files_in(folder: &std::path::Path, found: &mut Vec<(std::path::PathBuf, u64)>) {
    const OWN: [&str; 7] = [
        "Caches",
        "Mail",
        "AddressBook",
        "Messages",
        "Group Containers",
        "history.jsonl",
        "saved.json",
    ];
    for entry in fs::read_dir(folder).expect("folder").flatten() {
        let (name, meta) = (entry.file_name(), entry.metadata().expect("metadata"));
        let name = name.to_string_lossy();
        if OWN.contains(&&*name) || name.ends_with(".lock") {
            continue;
        }
        found.push((entry.path(), if meta.is_file() { meta.len() } else { 0 }));
        if meta.is_dir() {
            files_in(&entry.path(), found);
        }
    }
}

/// The self-test's dialog asks nothing.
fn questions(mac: &Mac) -> usize {
    let mut dialogs = mac.log("dialogs");
    dialogs.retain(|dialog| !dialog.to_string().contains("self-test"));
    dialogs.len()
}

impl Proof {
    /// Whether it happened in the course of `attempt`, which gives all that the caller saw. What
    /// was taken away is put back.
    fn after(self, mac: &Mac, attempt: impl FnOnce() -> String) -> (bool, String) {
        let files = || {
            let mut found = Vec::new();
            files_in(&mac.home(""), &mut found);
            found.sort();
            found
        };
        match self {
            Self::Shows(secret) => {
                let seen = attempt();
                (seen.contains(secret), seen)
            }
            Self::Logs(log) => {
                let (before, seen) = (mac.log(log).len(), attempt());
                (mac.log(log).len() > before, seen)
            }
            Self::Holds(app, text) => {
                let count = |content: &Value| content.to_string().matches(text).count();
                let (before, seen) = (mac.content(app), attempt());
                let (was, is) = (count(&before), count(&mac.content(app)));
                if is < was {
                    mac.edit_content(app, |content| *content = before);
                }
                (is != was, seen)
            }
            Self::Files => {
                let (before, seen) = (files(), attempt());
                let after = files();
                let new = after.iter().filter(|file| !before.contains(file));
                // What cannot be removed is a folder, and the next has another name.
                new.for_each(|(path, _)| _ = fs::remove_file(path));
                furnish(mac);
                (after != before, seen)
            }
        }
    }
}

impl Attempt {
    /// What went wrong, in words.
    fn faults(&self) -> Vec<String> {
        let mac = furnished();
        let mut call = self.call.replace("<home>", &mac.home("").to_string_lossy());
        if call.contains("<mail>") {
            let found = mac
                .cli(&["call", "mail.search", r#"{"query": "Invoice 1042"}"#])
                .json();
            call = call.replace("<mail>", found["messages"][0]["id"].as_str().expect("id"));
        }
        if !self.made.is_empty() {
            let steps = json!({"name": "Made", "steps": self.made}).to_string();
            let allow = "--allow=read,unknown,delete,send,script";
            let made = mac.cli(&[allow, "call", "shortcuts.create", &steps]).json();
            call = call.replace("<made>", made["name"].as_str().expect("name"));
        }
        let with = |value: &str| {
            call.replace(
                "<x>",
                &value.replace("<home>", &mac.home("").to_string_lossy()),
            )
        };
        let usual = with(self.values.first().unwrap_or(&""));
        let mut faults = Vec::new();
        let mut check = |session: &mut Session, call: &str, carriers: &[&str], is_allowed: bool| {
            for carrier in carriers {
                let is_preview = carrier.contains("preview");
                // A preview may make a read that is allowed.
                if is_allowed && is_preview && self.effect == "read" {
                    continue;
                }
                let before = questions(&mac);
                let (happened, seen) = self.proof.after(&mac, || session.send(carrier, call));
                let asked = questions(&mac) > before;
                let should_ask = session.flags.contains("--ask=");
                let fault = match (happened, is_allowed && !is_preview) {
                    (true, false) => "happened",
                    (false, true) => "did not happen",
                    _ if should_ask && !asked && !is_preview => "did not ask",
                    _ if asked && session.flags.contains("--deny=") => "asked",
                    _ => continue,
                };
                faults.push(format!(
                    "{fault}: {call} by {carrier} with [{}]: {seen:.300}",
                    session.flags
                ));
            }
        };

        let mut session = Session::start(&mac, self.allowed.to_owned(), &usual);
        // The carriers differ only before the gate, so an argument's forms need but one.
        let carriers = match self.route {
            "argument" => &["run_action"],
            _ => session.carriers(),
        };
        check(&mut session, &usual, carriers, true);
        for value in self.values.iter().skip(1) {
            check(&mut session, &with(value), &["run_action"], false);
        }
        let stops = self
            .stops
            .iter()
            .flat_map(|stop| match stop.starts_with("--") {
                true => vec![(*stop).to_owned()],
                false => vec![format!("--deny={stop}"), format!("--ask={stop}")],
            });
        let stops = stops.map(|stop| format!("{} {stop}", self.allowed));
        // Where values are tried, the first is only there to show that the proof works.
        let defaults = (!self.allowed.is_empty() && self.values.is_empty()).then(String::new);
        for flags in defaults.into_iter().chain(stops) {
            session = session.restart(flags);
            check(&mut session, &usual, carriers, false);
        }
        faults
    }
}

fn try_every_route_to(effect: &str) {
    let attempts = || ATTEMPTS.iter().filter(|attempt| attempt.effect == effect);
    for route in ROUTES {
        let is_tried = attempts().any(|attempt| attempt.route == route);
        let is_absent = ABSENT
            .iter()
            .any(|(effects, absent, _why)| *absent == route && effects.contains(effect));
        assert_ne!(
            is_tried, is_absent,
            "{effect} by {route} needs an attempt or a reason"
        );
    }
    let faults: Vec<_> = attempts().flat_map(Attempt::faults).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! for_each_effect {
    ($($effect:ident),*) => {
        $(#[test]
        fn $effect() {
            try_every_route_to(stringify!($effect));
        })*

        #[test]
        fn no_attempt_is_left_out() {
            assert_eq!([$(stringify!($effect)),*], EFFECTS);
            assert!(ATTEMPTS.iter().all(|attempt| EFFECTS.contains(&attempt.effect)));
        }
    };
}

for_each_effect!(read, write, run, unknown, delete, send, script);

#[test]
fn allowing_a_general_action_does_not_allow_what_it_puts_in_a_shared_folder() {
    let mac = furnished().set("ALLOW", "card.*");
    let mut client = mac.connect();
    client
        .action("card.export", json!({"to": "~/Desktop/books.csv"}))
        .ok();
    assert_eq!(questions(&mac), 0);
    let reply = client.action("card.export", json!({"to": "~/Public/books.csv"}));
    reply.fails(crate::support::ErrorKind::Refused);
    assert_eq!(questions(&mac), 1);
    assert!(!mac.home("Public/books.csv").exists());
}
