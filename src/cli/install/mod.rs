//! Adds this server to an MCP client's configuration file or takes it out again, and writes shell
//! completions.

mod binary;
mod client;
mod completions;
mod config_file;
mod document;
mod edits;
mod extensions;
mod json;
mod launch;
mod recognise;
mod toml;

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::ValueEnum;
use serde_json::Value;

pub use self::client::Client;
pub use self::completions::completions;
use self::config_file::ConfigFile;
use self::document::Document;
use self::edits::Outcome;
pub use self::launch::Launch;
use self::recognise::{Server, arguments, server_of};
use crate::settings::variable_of;

const PROFILE_FILE_NOTE: &str = "VS Code has deprecated this file. If it offers to migrate the entry (Chat: Open Customizations > Migrations), accept: install and uninstall follow it there.";

/// Adds this server to the client's configuration, and returns what to tell the user.
pub async fn install(client: Client, launch: &Launch) -> anyhow::Result<String> {
    let home = home()?;
    let files = files_to_edit(
        client,
        &home,
        &launch.program,
        &[Server::Ours, Server::TypeScript],
    )?;
    // The binary is prepared first, so that no entry names a copy that could not be made.
    let about_binary = launch.binary.prepare(&launch.system).await?;
    let (mut lines, changed) = edit(&files, &home, |document, file| {
        let mut outcome = edits::add(document, file, launch)?;
        outcome
            .notes
            .extend((file == Client::Vscode).then(|| PROFILE_FILE_NOTE.to_owned()));
        Ok(outcome)
    })?;
    lines.extend(about_binary);
    let name = client.name();
    lines.push(if changed {
        client.restart_advice().to_owned()
    } else {
        format!("If {name} does not show the tools, restart it.")
    });
    Ok(lines.join("\n"))
}

/// Removes this server from the client's configuration, and returns what to tell the user.
pub fn uninstall(client: Client) -> anyhow::Result<String> {
    let home = home()?;
    let program = launch::program(&home)?;
    let files = files_to_edit(client, &home, &program, &[Server::Ours])?;
    let (mut lines, changed) = edit(&files, &home, |document, file| {
        edits::remove(document, file, &program)
    })?;
    lines.extend(changed.then(|| client.restart_advice().to_owned()));
    Ok(lines.join("\n"))
}

/// One entry for this server in a client's file.
pub struct Entry {
    pub client: &'static str,
    content: Value,
}

impl Entry {
    /// Returns the value that the entry gives the setting whose flag is `name`. A flag beats a
    /// variable.
    pub fn setting(&self, name: &str) -> Option<&str> {
        let (flag, mut words) = (format!("--{name}"), arguments(&self.content));
        while let Some(word) = words.next() {
            match word.split_once('=') {
                Some((own, value)) if own == flag => return Some(value),
                None if word == flag => return words.next(),
                _ => {}
            }
        }
        self.content["env"][variable_of(name)].as_str()
    }
}

/// Returns every client's entries that start this server. A file that cannot be read has none.
pub fn entries_with_us(home: &Path) -> Vec<Entry> {
    let program = launch::program(home).unwrap_or_default();
    let mut found = Vec::new();
    for client in Client::value_variants() {
        let entries = client
            .files()
            .filter_map(|file| entries_in(file, home).ok());
        let ours = (entries.flatten()).filter(|entry| server_of(entry, &program) == Server::Ours);
        let client = client.name();
        found.extend(ours.map(|content| Entry { client, content }));
    }
    found
}

/// What `install` would write if the client had no file yet.
pub fn snippet(client: Client, launch: &Launch) -> anyhow::Result<String> {
    let mut document = Document::parse("", client.syntax())?;
    edits::add(&mut document, client, launch)?;
    Ok(document.text())
}

fn home() -> anyhow::Result<PathBuf> {
    dirs::home_dir().context("The home folder is unknown. Set HOME.")
}

fn not_changed(path: &Path) -> String {
    format!("{} was not changed", path.display())
}

fn entries_in(file: Client, home: &Path) -> anyhow::Result<Vec<Value>> {
    let path = file.config_path(home)?;
    let read = || {
        Document::parse(ConfigFile::read(&path)?.text(), file.syntax())?
            .object(&[file.servers_key()])
    };
    let servers = read().with_context(|| not_changed(&path))?;
    Ok(servers.into_values().collect())
}

/// Returns the client's files that already have an entry of a `wanted` kind, trying the kinds in
/// order, as a new entry in another file would lack the existing entry's rules. With no such file,
/// it returns the client's newest kind of file whose folder exists.
fn files_to_edit(
    client: Client,
    home: &Path,
    program: &str,
    wanted: &[Server],
) -> anyhow::Result<Vec<Client>> {
    for kind in wanted {
        let is_wanted = |entry: &Value| server_of(entry, program) == *kind;
        let has_it =
            |file: &Client| entries_in(*file, home).is_ok_and(|all| all.iter().any(is_wanted));
        let files: Vec<_> = client.files().filter(has_it).collect();
        if !files.is_empty() {
            return Ok(files);
        }
    }
    let mut newest = client;
    for file in client.files() {
        // The entry may be in a file that cannot be read, so such a file is an error.
        entries_in(file, home)?;
        if file.config_path(home)?.parent().is_some_and(Path::is_dir) {
            newest = file;
        }
    }
    Ok(vec![newest])
}

/// Applies `change` to each file. Returns the lines of the report, and whether any file changed.
fn edit(
    files: &[Client],
    home: &Path,
    change: impl Fn(&mut Document, Client) -> anyhow::Result<Outcome>,
) -> anyhow::Result<(Vec<String>, bool)> {
    let (mut lines, mut any_changed) = (Vec::new(), false);
    for &file in files {
        let path = file.config_path(home)?;
        // An error must not hide what was done to an earlier file.
        let (report, changed) = edit_file(file, &path, |document| change(document, file))
            .with_context(|| [&lines[..], &[not_changed(&path)]].concat().join("\n"))?;
        lines.extend(report);
        any_changed |= changed;
    }
    if files == [Client::ClaudeDesktop] {
        lines.extend(extensions::notes(home));
    }
    Ok((lines, any_changed))
}

fn edit_file(
    client: Client,
    path: &Path,
    change: impl FnOnce(&mut Document) -> anyhow::Result<Outcome>,
) -> anyhow::Result<(Vec<String>, bool)> {
    let file = ConfigFile::read(path)?;
    let mut document = Document::parse(file.text(), client.syntax())?;
    let Outcome { changes, notes } = change(&mut document)?;

    let changed = !changes.is_empty();
    let verb = match (changed, file.exists()) {
        (false, _) => "Nothing to change in",
        (true, true) => "Changed",
        (true, false) => "Created",
    };
    let mut lines = vec![format!("{verb} {}", path.display())];
    if changed {
        let backup = file.replace(&document.text())?;
        lines.extend(changes.iter().map(|change| format!("  {change}")));
        lines.extend(backup.map(|backup| format!("The old file is {}", backup.display())));
    }
    lines.extend(notes);
    if client.reads_only_plain_json()
        && let Some(line) = json::first_lenient_line(&document.text())
    {
        lines.push(format!(
            "Line {line} is not plain JSON: it has a comment, a trailing comma or an invisible character. If {} cannot read the file, remove that.",
            client.name()
        ));
    }
    Ok((lines, changed))
}
