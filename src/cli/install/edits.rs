//! What installing and uninstalling do to a client's list of servers.

use serde_json::{Map, Value};

use super::client::OWN_PERMISSIONS;
use super::document::{Document, Leaf};
use super::launch::Setting;
use super::recognise::{Server, arguments, arguments_after_package, server_of};
use super::{Client, Launch};
use crate::settings::written_entries;
use crate::text::{one_line, quoted};

/// The keys under which this server is added. The first is short, because clients count the key
/// towards the length of each tool's name.
const KEYS: [&str; 2] = ["shortcuts", "shortcuts-mcp"];

/// What an edit did, in sentences for the user.
#[derive(Default)]
pub struct Outcome {
    pub changes: Vec<String>,
    pub notes: Vec<String>,
}

pub fn add(document: &mut Document, client: Client, launch: &Launch) -> anyhow::Result<Outcome> {
    let list = client.servers_key();
    let servers = document.object(&[list])?;
    let ours = keys_of(&servers, Server::Ours, &launch.program);
    let mut outdated = keys_of(&servers, Server::TypeScript, &launch.program);
    let mut outcome = Outcome::default();

    // The binary is about to take a package runner's place, and would reject its arguments.
    for key in &ours {
        if let Some(own) = arguments_after_package(&servers[*key]) {
            document.set(&[list, key], "args", Leaf::List(&own))?;
        }
    }
    let key = if let Some(key) = ours.first() {
        key
    } else if !outdated.is_empty() {
        // The key stays, as clients remember by it which tools the user has approved.
        let key = outdated.remove(0);
        // The old server's folder may well be deleted next, and a missing `cwd` stops any server.
        document.remove(&[list, key], "cwd")?;
        document.remove(&[list, key], "args")?;
        outcome
            .changes
            .push(format!("Replaced the TypeScript server in {}.", shown(key)));
        key
    } else {
        let key = free_key(document, list, &servers, &mut outcome)?;
        outcome.changes.push(format!("Added {}.", shown(key)));
        key
    };
    configure(document, client, key, launch, &mut outcome)?;

    for other in ours.iter().skip(1) {
        configure_further(document, client, other, launch, &mut outcome)?;
    }
    for key in outdated {
        document.remove(&[list], key)?;
        let change = format!("Removed {}, the TypeScript server.", shown(key));
        outcome.changes.push(change);
    }
    if client == Client::ClaudeCode {
        remove_typescript_from_projects(document, &launch.program, &mut outcome)?;
    }
    Ok(outcome)
}

pub fn remove(document: &mut Document, client: Client, program: &str) -> anyhow::Result<Outcome> {
    let list = client.servers_key();
    let servers = document.object(&[list])?;
    let ours = keys_of(&servers, Server::Ours, program);
    let mut outcome = Outcome::default();
    for key in &ours {
        document.remove(&[list], key)?;
        outcome.changes.push(format!("Removed {}.", shown(key)));
    }
    if ours.is_empty() {
        outcome.notes.push("This server is not in it.".to_owned());
    }
    let namesakes = KEYS
        .into_iter()
        .filter(|key| servers.contains_key(*key) && !ours.contains(key));
    outcome.notes.extend(namesakes.map(left_alone));
    Ok(outcome)
}

fn configure(
    document: &mut Document,
    client: Client,
    key: &str,
    launch: &Launch,
    outcome: &mut Outcome,
) -> anyhow::Result<()> {
    let entry = [client.servers_key(), key];
    let env = [client.servers_key(), key, "env"];
    let present = document.object(&env)?;
    refuse_overridden(document, entry, &launch.settings)?;

    let mut set = |parents: &[&str], name: &str, value: &str| {
        let old = document.get(parents)[name].as_str().map(one_line);
        let changed = document.set(parents, name, Leaf::Text(value))?;
        // An old command is only a path that is out of date.
        let old = old.filter(|_| parents == env);
        let was = old.map(|old| format!(" It was \"{old}\"."));
        let change = || {
            format!(
                "Set {name} to \"{}\".{}",
                one_line(value),
                was.unwrap_or_default()
            )
        };
        outcome.changes.extend(changed.then(change));
        anyhow::Ok(())
    };
    if client.names_the_transport() {
        set(&entry, "type", "stdio")?;
    }
    set(&entry, "command", &launch.program)?;
    for (variable, value) in client.default_variables() {
        let is_given = |setting: &Setting| setting.variable == *variable;
        if !present.contains_key(*variable) && !launch.settings.iter().any(is_given) {
            set(&env, variable, value)?;
        }
    }
    for setting in &launch.settings {
        let old = present.get(&setting.variable).and_then(Value::as_str);
        let old = old.filter(|_| setting.is_list).unwrap_or_default();
        let dropped = entries_missing_from(&setting.value, old);
        if launch.adds && !dropped.is_empty() {
            let added = entries_missing_from(old, &setting.value);
            let all = [old.trim().trim_end_matches(',').to_owned()]
                .into_iter()
                .chain(added);
            set(&env, &setting.variable, &Vec::from_iter(all).join(","))?;
            continue;
        }
        set(&env, &setting.variable, &setting.value)?;
        if !dropped.is_empty() {
            outcome.notes.push(format!(
                "{flag} no longer has {dropped}. To keep that too, install again with: --add {flag} '{dropped}'",
                flag = setting.flag,
                dropped = one_line(&dropped.join(",")),
            ));
        }
    }
    for (name, items) in client.required_lists() {
        if document.get(&entry)[name].is_null() {
            document.set(&entry, name, Leaf::List(items))?;
            outcome
                .changes
                .push(format!("Set {name} to {}.", Value::from(*items)));
        }
    }

    let entry = document.get(&entry);
    if entry["disabled"] == true || entry["enabled"] == false {
        outcome.notes.push(format!(
            "{} is switched off in this file. Switch it on to use it.",
            shown(key)
        ));
    }
    Ok(())
}

/// Returns the entries of the list `other` that `list` lacks, as they are written.
fn entries_missing_from(list: &str, other: &str) -> Vec<String> {
    let (present, mut entries) = (written_entries(list), written_entries(other));
    entries.retain(|entry| !present.contains(entry));
    entries
}

/// Updates a second or later entry for this server. A user keeps such entries for their different
/// settings, so each gets only its command and the variable that lets macOS prompt.
fn configure_further(
    document: &mut Document,
    client: Client,
    key: &str,
    launch: &Launch,
    outcome: &mut Outcome,
) -> anyhow::Result<()> {
    let list = client.servers_key();
    if document.set(&[list, key], "command", Leaf::Text(&launch.program))? {
        let change = format!("Set the command of {} too.", shown(key));
        outcome.changes.push(change);
    }
    let given = launch.settings.iter().map(|it| (&*it.variable, &*it.value));
    let mut wanted = given.chain(client.default_variables().iter().copied());
    let env = [list, key, "env"];
    if let Some((variable, value)) = wanted.find(|(variable, _)| *variable == OWN_PERMISSIONS)
        && !document.object(&env)?.contains_key(variable)
    {
        document.set(&env, variable, Leaf::Text(value))?;
        let change = format!("Set {variable} to \"{value}\" in {} too.", shown(key));
        outcome.changes.push(change);
    }
    Ok(())
}

/// Fails if the entry's `args` has a flag for one of `settings`. A flag beats a variable, so the
/// new value in `env` would be ignored in silence.
fn refuse_overridden(
    document: &Document,
    [list, key]: [&str; 2],
    settings: &[Setting],
) -> anyhow::Result<()> {
    for Setting { flag, .. } in settings {
        if arguments(document.get(&[list, key])).any(|word| word.split('=').next() == Some(flag)) {
            let problem = format!(
                "args has {flag}, which would beat the new value. Change it there, or remove it"
            );
            return Err(document.error_at(&[list, key, "args"], &problem));
        }
    }
    Ok(())
}

fn free_key(
    document: &Document,
    list: &str,
    servers: &Map<String, Value>,
    outcome: &mut Outcome,
) -> anyhow::Result<&'static str> {
    for key in KEYS {
        if !servers.contains_key(key) {
            return Ok(key);
        }
        outcome.notes.push(left_alone(key));
    }
    let names = KEYS.map(shown).join(" and ");
    let problem = format!("other servers have the names {names}. Rename one of them");
    Err(document.error_at(&[list, KEYS[0]], &problem))
}

/// Removes the TypeScript server from each of Claude Code's projects, where `claude mcp add` files
/// a server. Our entry serves every project.
fn remove_typescript_from_projects(
    document: &mut Document,
    program: &str,
    outcome: &mut Outcome,
) -> anyhow::Result<()> {
    let projects = document.get(&["projects"]).clone();
    for (folder, project) in projects.as_object().into_iter().flatten() {
        let Some(servers) = project["mcpServers"].as_object() else {
            continue;
        };
        for key in keys_of(servers, Server::TypeScript, program) {
            document.remove(&["projects", folder, "mcpServers"], key)?;
            outcome.changes.push(format!(
                "Removed {}, the TypeScript server, from the project {}.",
                shown(key),
                shown(folder)
            ));
        }
    }
    Ok(())
}

/// The keys of the entries that start `wanted`, with those in [`KEYS`] first.
fn keys_of<'a>(servers: &'a Map<String, Value>, wanted: Server, program: &str) -> Vec<&'a str> {
    let mut keys: Vec<&str> = servers
        .iter()
        .filter(|(_, entry)| server_of(entry, program) == wanted)
        .map(|(key, _)| key.as_str())
        .collect();
    keys.sort_by_key(|key| !KEYS.contains(key));
    keys
}

fn left_alone(key: &str) -> String {
    format!("{} is another server, and was left alone.", shown(key))
}

fn shown(key: &str) -> String {
    quoted(&one_line(key))
}
