//! Keeps the generated files true: `docs/actions.md`, and the version, options and tools in `manifest.json`.

mod options;
mod reference;

use std::fs;

use anyhow::{Context, Result, ensure};
use clap::Args;
use serde_json::{Value, json};

use crate::calls::Examples;
use crate::client::Client;
use crate::mac::{Library, Mac};
use crate::workspace::{self, Profile, Programs, output_of};

pub const FILE: &str = "manifest.json";
const REFERENCE: &str = "docs/actions.md";

#[derive(Args)]
pub struct Flags {
    /// Change nothing, and fail if the file is out of date
    #[arg(long)]
    check: bool,
}

pub fn run(flags: &Flags) -> Result<()> {
    let programs = workspace::build(Profile::Dev)?;
    let reference = reference_page(&programs)?;
    if flags.check {
        checked(&programs)?;
        ensure!(
            fs::read_to_string(workspace::root().join(REFERENCE))? == reference,
            "{REFERENCE} is out of date. Run `cargo xtask manifest`."
        );
    } else {
        let manifest = regenerated(read()?, &programs)?;
        fs::write(workspace::root().join(FILE), format!("{manifest:#}\n"))?;
        fs::write(workspace::root().join(REFERENCE), reference)?;
    }
    println!("{FILE} and {REFERENCE} are up to date.");
    Ok(())
}

/// The manifest, unless it has drifted.
pub fn checked(programs: &Programs) -> Result<Value> {
    let written = read()?;
    let fresh = regenerated(written.clone(), programs)?;
    let parts = fresh.as_object().into_iter().flatten();
    let stale: Vec<&str> = parts
        .filter(|(key, value)| written[key] != **value)
        .map(|(key, _)| key.as_str())
        .collect();
    ensure!(
        stale.is_empty(),
        "{FILE} is out of date in: {}. Run `cargo xtask manifest`.",
        stale.join(", ")
    );
    Ok(written)
}

/// A server's tools, in the only form that a manifest accepts.
pub fn tools_of(client: &mut Client) -> Result<Value> {
    let brief = |tool: &Value| json!({"name": tool["name"], "description": tool["description"]});
    Ok(client.tools()?.iter().map(brief).collect())
}

fn reference_page(programs: &Programs) -> Result<String> {
    let mac = Mac::new(programs, Library::Samples)?;
    let actions: Vec<Value> =
        serde_json::from_str(&output_of(mac.server().args(["actions", "--json"]))?)?;
    let tools = Client::start(&mut mac.server())?.tool_names()?;
    Ok(reference::page(&actions, &tools, &Examples::read()?))
}

fn read() -> Result<Value> {
    let text = fs::read_to_string(workspace::root().join(FILE))?;
    serde_json::from_str(&text).with_context(|| format!("{FILE} is not JSON"))
}

fn regenerated(mut manifest: Value, programs: &Programs) -> Result<Value> {
    let apps = options::app_switches(programs)?;
    let mac = Mac::new(programs, Library::Samples)?;
    manifest["version"] = env!("CARGO_PKG_VERSION").into();
    manifest["server"]["mcp_config"]["env"] = options::variables(&apps);
    manifest["user_config"] = options::user_config(&apps);
    manifest["tools"] = tools_of(&mut Client::start(&mut mac.server())?)?;
    Ok(manifest)
}
