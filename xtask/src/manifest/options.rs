//! The switches and text fields that a client shows for the bundle, and the settings they feed.

use std::collections::BTreeMap;
use std::process::Command;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::workspace::{Programs, output_of};

/// The switches for what has no app descriptor: position, title, rule and ability.
#[rustfmt::skip]
const SHORTCUTS: [(u8, &str, &str, &str); 2] = [
    (0, "Shortcuts", "app:Shortcuts", "find, run and open your shortcuts"),
    (140, "App Intents", "intent.*", "look things up through the actions that your apps offer to Shortcuts, and ask to run them"),
];

/// Off at first. When on, each adds its entries to a setting.
const SWITCHES: &[Switch] = &[
    Switch {
        key: "read_messages",
        title: "Allow reading Messages",
        description: "The assistant can read and search your chats, including any sign-in codes in them, and find a group to write to. It needs Full Disk Access. Sending still asks.",
        setting: "ALLOW",
        entries: &["messages.*"],
    },
    Switch {
        key: "ask_before_running",
        title: "Ask before running a shortcut",
        description: "A dialog names the shortcut and its input, and nothing runs until you agree.",
        setting: "ASK",
        entries: &["run"],
    },
    Switch {
        key: "read_only",
        title: "Read only",
        description: "The assistant can look things up, but cannot run a shortcut, or change, delete or send anything. This overrides the other options.",
        setting: "DENY",
        entries: &["write", "run", "unknown", "delete", "send", "script"],
    },
    Switch {
        key: "scripts",
        title: "Allow scripts",
        description: "The assistant may run code that it wrote, after you agree in a dialog. Such code can do anything that you can.",
        setting: "ASK",
        entries: &["script"],
    },
    Switch {
        key: "compact",
        title: "Compact tools",
        description: "Fewer tools and shorter results, for small models. Everything is still within reach.",
        setting: "TOOLS",
        entries: &["compact"],
    },
    Switch {
        key: "command_line_runner",
        title: "Run shortcuts without the Automation permission",
        description: "Uses Apple's shortcuts command. Side effect: macOS may permanently add a \"Stop and Output\" action to a shortcut that it runs. Turn this on only if macOS never asks for the permission.",
        setting: "RUNNER",
        entries: &["cli"],
    },
];

/// Empty at first. Each adds what the user types to a setting.
const FIELDS: &[Field] = &[
    Field {
        key: "only_shortcuts",
        title: "Only these shortcuts",
        description: "Names, or Folder/* for a whole folder, with commas between: Get Weather, Assistant/*. Leave it empty for all.",
        setting: "SHORTCUTS",
    },
    Field {
        key: "hide",
        title: "Keep from the assistant",
        description: "Calendars, lists, note folders and group chats that it never sees, each as */Name, and whole accounts by name, with commas between: */Work, */Journal",
        setting: "HIDE",
    },
    Field {
        key: "deny",
        title: "Never allow",
        description: "Rules with commas between, such as: shortcut:Unlock *, delete",
        setting: "DENY",
    },
    Field {
        key: "ask",
        title: "Always ask first",
        description: "Rules with commas between, such as: shortcut:Send *, write",
        setting: "ASK",
    },
    Field {
        key: "allow",
        title: "Allow without asking",
        description: "Rules with commas between, such as: delete. The options that refuse or ask override these.",
        setting: "ALLOW",
    },
    Field {
        key: "folders",
        title: "Hidden folders to allow",
        description: "Hidden files and ~/Library are refused, except in these folders. Put commas between: ~/.notes, ~/Library/Scripts",
        setting: "FOLDERS",
    },
    Field {
        key: "manifests",
        title: "Command manifests",
        description: "JSON files of AppleScript commands, or folders of them, with commas between: ~/Documents/Manifests",
        setting: "MANIFESTS",
    },
    Field {
        key: "extra_tools",
        title: "Extra tools",
        description: "Actions to offer as tools of their own, with commas between, such as: shortcuts.view",
        setting: "TOOLS",
    },
    Field {
        key: "job_after",
        title: "Seconds before a slow call goes to the background",
        description: "Leave it empty for 45. Lower it if calls time out.",
        setting: "JOB_AFTER",
    },
    Field {
        key: "app_timeout",
        title: "Seconds to wait for an app",
        description: "Leave it empty for 60. Raise it, to at most 120, if a busy app keeps timing out.",
        setting: "APP_TIMEOUT",
    },
    Field {
        key: "log",
        title: "Log level",
        description: "off, error, warn, info or debug. Leave it empty for warn. The log never holds inputs or outputs.",
        setting: "LOG",
    },
];

/// On at first. When off, it denies its rule. It is the server's `BundleSwitch`.
#[derive(Deserialize)]
pub struct AppSwitch {
    position: u8,
    title: String,
    rule: String,
    ability: String,
}

struct Switch {
    key: &'static str,
    title: &'static str,
    description: &'static str,
    setting: &'static str,
    entries: &'static [&'static str],
}

struct Field {
    key: &'static str,
    title: &'static str,
    description: &'static str,
    setting: &'static str,
}

/// One switch for each app, in the order in which a client shows them.
pub fn app_switches(programs: &Programs) -> Result<Vec<AppSwitch>> {
    let printed = output_of(Command::new(&programs.server).arg("--bundle-switches"))?;
    let mut switches: Vec<AppSwitch> = serde_json::from_str(&printed)?;
    switches.extend(SHORTCUTS.map(|(position, title, rule, ability)| AppSwitch {
        position,
        title: title.into(),
        rule: rule.into(),
        ability: ability.into(),
    }));
    switches.sort_by_key(|switch| switch.position);
    Ok(switches)
}

/// The server drops an entry whose option has no value, so each default is the one that adds none.
pub fn user_config(apps: &[AppSwitch]) -> Value {
    let mut options = json!({});
    for AppSwitch { title, ability, .. } in apps {
        let description = format!("The assistant can {ability}.");
        options[key_of(title)] = option("boolean", title, &description, true.into());
    }
    for switch in SWITCHES {
        options[switch.key] = option("boolean", switch.title, switch.description, false.into());
    }
    for field in FIELDS {
        options[field.key] = option("string", field.title, field.description, "".into());
    }
    options
}

pub fn variables(apps: &[AppSwitch]) -> Value {
    let mut settings: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    let mut add = |setting, entry| settings.entry(setting).or_default().push(entry);
    // The bundle starts through a shell, which macOS would otherwise hold responsible.
    add("OWN_PERMISSIONS", "true".to_owned());
    for AppSwitch { title, rule, .. } in apps {
        let is_on = placeholder(&key_of(title));
        add("DENY", format!("{rule}:unless={is_on}"));
    }
    for switch in SWITCHES {
        let is_on = placeholder(switch.key);
        for entry in switch.entries {
            add(switch.setting, format!("{entry}:if={is_on}"));
        }
    }
    // Last, so that a stray backslash in the user's text cannot swallow a switch's entry.
    for field in FIELDS {
        add(field.setting, placeholder(field.key));
    }
    settings
        .into_iter()
        .map(|(setting, entries)| (format!("SHORTCUTS_MCP_{setting}"), entries.join(",")))
        .collect()
}

fn option(kind: &str, title: &str, description: &str, default: Value) -> Value {
    json!({"type": kind, "title": title, "description": description, "default": default})
}

fn key_of(app: &str) -> String {
    app.to_lowercase().replace(' ', "_")
}

fn placeholder(key: &str) -> String {
    format!("${{user_config.{key}}}")
}
