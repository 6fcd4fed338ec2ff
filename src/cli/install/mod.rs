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

pub use self::client::Client;
pub use self::completions::completions;
use self::config_file::ConfigFile;
use self::document::Document;
use self::edits::Outcome;
pub use self::launch::Launch;
use self::recognise::{Server, server_of};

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

/// The names of the clients that start this server. A file that cannot be read starts none.
pub fn clients_with_us(home: &Path) -> Vec<&'static str> {
    let program = launch::program(home).unwrap_or_default();
    let has_us =
        |file| servers_in(file, home, &program).is_ok_and(|all| all.contains(&Server::Ours));
    let all = Client::value_variants().iter().copied();
    let having = all.filter(|client| client.files().any(has_us));
    having.map(Client::name).collect()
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

fn servers_in(file: Client, home: &Path, program: &str) -> anyhow::Result<Vec<Server>> {
    let path = file.config_path(home)?;
    let read = || {
        Document::parse(ConfigFile::read(&path)?.text(), file.syntax())?
            .object(&[file.servers_key()])
    };
    let servers = read().with_context(|| not_changed(&path))?;
    Ok(servers
        .values()
        .map(|entry| server_of(entry, program))
        .collect())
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
        let has_it =
            |file: &Client| servers_in(*file, home, program).is_ok_and(|all| all.contains(kind));
        let files: Vec<_> = client.files().filter(has_it).collect();
        if !files.is_empty() {
            return Ok(files);
        }
    }
    let mut newest = client;
    for file in client.files() {
        // The entry may be in a file that cannot be read, so such a file is an error.
        servers_in(file, home, program)?;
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
