//! The `shortcuts` program.

mod arguments;
mod output;
mod sign;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::Result;

use super::{fail_with, succeed_with};
use crate::library::content::Input;
use crate::library::run::{self, Outcome};
use crate::mac::config::{Doubt, Shortcut};
use crate::mac::messages::Message;
use crate::mac::{Mac, cost, identifiers};
use crate::{library, not_modelled};
use arguments::{List, Request, Run};

const USAGE_ERROR: u8 = 64;

pub fn main(mac: &Mac, arguments: &[String]) -> Result<ExitCode> {
    match arguments::parse(&mac.config, arguments) {
        Ok(Request::List(request)) => list(mac, &request),
        Ok(Request::Run(request)) => run(mac, &request),
        Ok(Request::Sign(request)) => sign::sign(mac, &request),
        Ok(Request::View(name)) => view(mac, name),
        Ok(Request::NotModelled) => Err(not_modelled(format!("shortcuts {arguments:?}"))),
        Err(usage) => fail_with(USAGE_ERROR, &usage),
    }
}

/// A run sends no Apple event, so its time is the process's.
pub fn cost(mac: &Mac, arguments: &[String]) -> Duration {
    let request = match arguments::parse(&mac.config, arguments) {
        Ok(Request::Run(request)) => request,
        Ok(Request::Sign(_)) => return cost::SIGNING,
        _ => return cost::SMALL_PROGRAM,
    };
    let shortcut = runnable(mac, request.shortcut).ok().flatten();
    cost::CLI_RUN_OVERHEAD + shortcut.map(cost::of_running).unwrap_or_default()
}

fn list(mac: &Mac, request: &List) -> Result<ExitCode> {
    let line = |name: &str, id: &str| {
        if request.show_identifiers {
            format!("{name} ({id})\n")
        } else {
            format!("{name}\n")
        }
    };
    let lines: String = match (request.folders, request.folder) {
        (true, Some(_)) => return Err(not_modelled("--folders together with --folder-name")),
        (true, None) => library::folders(mac)
            .into_iter()
            .map(|folder| line(folder, &identifiers::of_folder(folder)))
            .collect(),
        (false, wanted) => {
            let wanted = wanted.map(|key| folder(mac, key)).transpose()?;
            let shortcuts = mac.config.shortcuts.iter();
            shortcuts
                .filter(|each| wanted.is_none_or(|folder| each.folder.as_deref() == folder))
                .map(|each| line(&each.name, &each.id))
                .collect()
        }
    };
    succeed_with(lines)
}

/// The folder that `--folder-name` means; `None` is the top level.
fn folder<'a>(mac: &'a Mac, key: &str) -> Result<Option<&'a str>> {
    if key == "none" {
        return Ok(None);
    }
    let has_id = |name| mac.config.cli_knows_identifiers() && identifiers::of_folder(name) == key;
    let mut folders = library::folders(mac).into_iter();
    match folders.find(|name| *name == key || has_id(*name)) {
        Some(name) => Ok(Some(name)),
        None => Err(not_modelled(format!("listing the unknown folder {key:?}"))),
    }
}

fn view(mac: &Mac, name: &str) -> Result<ExitCode> {
    if let Some(shortcut) = library::by_name(mac, name)? {
        library::open_in_editor(mac, shortcut)?;
        return Ok(ExitCode::SUCCESS);
    }
    if library::by_id(mac, name)?.is_some() {
        return Err(not_modelled("shortcuts view with an id"));
    }
    not_found(mac)
}

fn run(mac: &Mac, request: &Run) -> Result<ExitCode> {
    let mut piped = piped_text()?;
    let Some(shortcut) = runnable(mac, request.shortcut)? else {
        return not_found(mac);
    };
    let mut input = Vec::new();
    for path in request.inputs.iter().map(Path::new) {
        if path == Path::new("-") {
            input.extend(piped.take().map(Input::Text));
            continue;
        }
        if path.is_dir() {
            return directory_as_input(mac, path);
        }
        // A missing file is passed over in silence, and the shortcut still runs.
        if path.exists() {
            input.push(Input::File(std::path::absolute(path)?));
        }
    }
    input.extend(piped.map(Input::Text));
    let folder = request.output.map(Path::new).filter(|path| path.is_dir());
    let is_lost =
        |results: &[_], doubt| folder.is_some() && results.len() == 1 && mac.config.has(doubt);
    match run::through_cli(mac, shortcut, input)? {
        Outcome::Results(results) if is_lost(&results, Doubt::FolderDropsOneResult) => {
            Ok(ExitCode::SUCCESS)
        }
        Outcome::Results(results) if is_lost(&results, Doubt::FolderRefusesOneResult) => {
            let name = folder.and_then(Path::file_name).unwrap_or_default();
            error(&format!("The file “{}” couldn’t be saved.", name.display()))
        }
        Outcome::Results(results) => succeed_with(output::deliver(results, request)?),
        Outcome::Failed { message, .. } => error(&message),
        Outcome::Cancelled => error(&mac.say(Message::RunCancelled)),
        Outcome::Garbage(text) => succeed_with(text),
    }
}

fn runnable<'a>(mac: &'a Mac, name_or_id: &str) -> Result<Option<&'a Shortcut>> {
    if mac.config.cli_knows_identifiers()
        && let Some(shortcut) = library::by_id(mac, name_or_id)?
    {
        return Ok(Some(shortcut));
    }
    library::by_name(mac, name_or_id)
}

/// Reads to the end even without `-i -`, so a pipe that stays open blocks the run.
fn piped_text() -> Result<Option<String>> {
    if io::stdin().is_terminal() {
        return Ok(None);
    }
    let text = io::read_to_string(io::stdin())
        .map_err(|error| not_modelled(format!("this standard input: {error}")))?;
    Ok(Some(text).filter(|text| !text.is_empty()))
}

fn directory_as_input(mac: &Mac, path: &Path) -> Result<ExitCode> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    error(&format!(
        "Error Domain=NSCocoaErrorDomain Code=256 \"{}\" UserInfo={{NSFilePath={}}}",
        mac.say(Message::FileNotOpened(&name)),
        path.display()
    ))
}

fn not_found(mac: &Mac) -> Result<ExitCode> {
    error(&mac.say(if mac.config.cli_knows_identifiers() {
        Message::ShortcutNotFound
    } else {
        Message::ShortcutNotFoundOnMacos12
    }))
}

fn error(message: &str) -> Result<ExitCode> {
    fail_with(1, &format!("Error: {message}"))
}
