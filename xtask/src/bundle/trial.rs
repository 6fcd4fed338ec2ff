//! Starts an unpacked bundle on a simulated Mac exactly as its manifest says, and tries its options.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::{Map, Value, json};

use super::archive::Unpacked;
use crate::client::{Client, ToolReply};
use crate::mac::{Library, Mac};
use crate::manifest;
use crate::workspace::Programs;

type Options = Map<String, Value>;
type Probe = fn(&mut Session) -> Result<bool>;

struct Session {
    client: Client,
    mac: Mac,
}

/// An option, a value for it, and something that is true with that value and not without.
fn effects() -> Vec<(&'static str, Value, Probe)> {
    let is_refused: Probe = |session| session.run_is_refused_by("SHORTCUTS_MCP_DENY");
    let asks: Probe = |session| Ok(session.run_echo()?.is_error && session.showed_dialog());
    vec![
        ("shortcuts", json!(false), is_refused),
        ("read_only", json!(true), is_refused),
        ("deny", json!("delete, shortcut:Ec*"), is_refused),
        ("ask_before_running", json!(true), asks),
        ("ask", json!("shortcut:Echo"), asks),
        ("only_shortcuts", json!("Daily/*, Shrink"), |session| {
            session.run_is_refused_by("SHORTCUTS_MCP_SHORTCUTS")
        }),
        ("other_apps", json!(false), |session| {
            let list = json!({"action": "apps.list"});
            Ok(session.client.call("run_action", &list)?.is_error)
        }),
        ("compact", json!(true), |session| {
            let tools = session.client.tool_names()?;
            Ok(!tools.iter().any(|tool| tool == "view_shortcut"))
        }),
        ("command_line_runner", json!(true), |session| {
            session.run_echo()?.succeeded()?;
            Ok(!session.mac.read("events.log")?.contains("osascript"))
        }),
        ("allow", json!("delete"), |session| {
            session.run_echo()?.succeeded()?;
            let forget = json!({"action": "forget"});
            Ok(!session.client.call("shortcuts_usage", &forget)?.is_error)
        }),
        ("folders", json!("${HOME}/.notes"), |session| {
            fs::create_dir(session.mac.path("Users/me/.notes"))?;
            fs::write(session.mac.path("Users/me/.notes/a.txt"), "a")?;
            let run = json!({"name": "Echo", "files": ["~/.notes/a.txt"]});
            Ok(!session.client.call("run_shortcut", &run)?.is_error)
        }),
    ]
}

pub fn run(bundle: &Unpacked, programs: &Programs) -> Result<()> {
    let offered = bundle.manifest["user_config"].as_object();
    let defaults: Options = (offered.context("the manifest has no options")?.iter())
        .map(|(key, option)| (key.clone(), option["default"].clone()))
        .collect();
    let defaults_with = |key: &str, value: Value| {
        let mut options = defaults.clone();
        options.insert(key.to_owned(), value);
        options
    };
    let start = |options: &Options| Session::start(bundle, programs, options);

    for (state, options) in [("unset", &Options::new()), ("at their defaults", &defaults)] {
        let mut session = start(options).with_context(|| format!("with the options {state}"))?;
        ensure!(
            manifest::tools_of(&mut session.client)? == bundle.manifest["tools"],
            "with the options {state}, the tools are not the manifest's"
        );
        let echoed = session.run_echo()?.succeeded()?;
        ensure!(echoed.text() == "hello", "Echo said {}", echoed.text());
        for (key, _, holds) in effects() {
            ensure!(
                !holds(&mut start(options)?)?,
                "with the options {state}, {key} acts as if it were set"
            );
        }
        println!("Ran a shortcut with the options {state}.");
    }

    for (key, value, holds) in effects() {
        ensure!(
            holds(&mut start(&defaults_with(key, value.clone()))?)?,
            "setting {key} to {value} has no effect"
        );
    }
    // These two need no probe, so they also cover an option that was only just added.
    let mac = Mac::new(programs, Library::Samples)?;
    for (key, default) in &defaults {
        if let Some(is_on) = default.as_bool() {
            start(&defaults_with(key, json!(!is_on))).with_context(|| format!("flipping {key}"))?;
        }
        let nonsense = "x:if=maybe";
        let ended = command(bundle, &mac, &defaults_with(key, json!(nonsense)))?.output()?;
        ensure!(
            !ended.status.success() && String::from_utf8_lossy(&ended.stderr).contains(nonsense),
            "the option {key} does not reach the server"
        );
    }
    println!(
        "All {} options reach the server, and the {} with a probe have their effect.",
        defaults.len(),
        effects().len()
    );
    Ok(())
}

/// As in a client, an option with no value keeps its placeholder.
pub fn command(bundle: &Unpacked, mac: &Mac, options: &Options) -> Result<Command> {
    let expand = |template: &Value| {
        let template = template.as_str().unwrap_or_default();
        let mut text = template.replace("${__dirname}", &bundle.folder().to_string_lossy());
        for (key, value) in options {
            let value = (value.as_str()).map_or_else(|| value.to_string(), str::to_owned);
            text = text.replace(&format!("${{user_config.{key}}}"), &value);
        }
        text
    };
    bundle.take_back_execute()?;
    let config = &bundle.manifest["server"]["mcp_config"];
    let variables = config["env"].as_object().into_iter().flatten();
    let mut command = mac.command(Path::new(&expand(&config["command"])));
    command
        .current_dir("/")
        .args(config["args"].as_array().into_iter().flatten().map(expand))
        .envs(variables.map(|(name, value)| (name, expand(value))));
    Ok(command)
}

impl Session {
    fn start(bundle: &Unpacked, programs: &Programs, options: &Options) -> Result<Self> {
        let mac = Mac::new(programs, Library::Samples)?;
        let client = Client::start(&mut command(bundle, &mac, options)?)?;
        Ok(Self { client, mac })
    }

    fn run_echo(&mut self) -> Result<ToolReply> {
        let run = json!({"name": "Echo", "input": "hello"});
        self.client.call("run_shortcut", &run)
    }

    fn run_is_refused_by(&mut self, setting: &str) -> Result<bool> {
        let reply = self.run_echo()?;
        Ok(reply.is_error && reply.text().contains(setting))
    }

    fn showed_dialog(&self) -> bool {
        let dialogs = self.mac.read("dialogs.jsonl");
        dialogs.is_ok_and(|log| !log.is_empty())
    }
}
