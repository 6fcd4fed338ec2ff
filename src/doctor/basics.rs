//! The checks that only read files: macOS, its programs, the store, the clients and the settings.

use std::sync::Arc;

use rustix::fs::{Access, access};

use super::rules::Rules;
use crate::apps::kit::Mac;
use crate::error::Result;
use crate::finding::Finding;
use crate::macos::System;
use crate::settings::Settings;
use crate::store::{Filter, Names, Store};
use crate::task::blocking;
use crate::text::counted;

const OLDEST_MACOS: u32 = 12;
const PROGRAMS: [&str; 5] = ["shortcuts", "osascript", "osacompile", "open", "sips"];

pub async fn findings(mac: &Mac, rules: Arc<Rules>) -> Result<Vec<Finding>> {
    let system = Arc::clone(&mac.system);
    blocking(move || {
        let store = store(&Store::new(system.home()));
        [
            vec![macos(&system), programs(&system), store],
            rules.findings(&system),
        ]
        .concat()
    })
    .await
}

pub fn settings(settings: &Settings) -> Finding {
    let (tools, runner) = (settings.tools.join(", "), settings.runner);
    let detail = format!("tools: {tools}; runner: {runner:?}");
    Finding::ok("settings", detail.to_lowercase())
}

fn macos(system: &System) -> Finding {
    let version = system.macos_version();
    let version = version.as_deref();
    let major = version.and_then(|version| version.split('.').next()?.parse::<u32>().ok());
    let fix = format!("This needs macOS {OLDEST_MACOS} or later.");
    match version.zip(major) {
        Some((version, OLDEST_MACOS..)) => {
            Finding::ok("macOS", format!("{version} on {}", std::env::consts::ARCH))
        }
        Some((version, _)) => Finding::problem("macOS", version, fix),
        None => Finding::problem("macOS", "this is not a Mac", fix),
    }
}

fn programs(system: &System) -> Finding {
    let missing: Vec<_> = PROGRAMS
        .into_iter()
        .filter(|name| access(system.path("/usr/bin").join(name), Access::EXEC_OK).is_err())
        .collect();
    match &missing[..] {
        [] => Finding::ok("programs", PROGRAMS.join(", ")),
        _ => Finding::problem(
            "programs",
            format!("not in /usr/bin: {}", missing.join(", ")),
            "They come with macOS. Update or reinstall it.",
        ),
    }
}

fn store(store: &Store) -> Finding {
    let folder = store.folder();
    let existing = if folder.exists() {
        folder
    } else {
        folder.parent().unwrap_or(folder)
    };
    let move_aside = format!(
        "Repair it, or move it out of {}. Shortcuts still run meanwhile.",
        folder.display()
    );
    let (history, damage) = match store
        .history(&AsStored, &Filter::default())
        .and_then(|history| Ok((history, store.profile(&AsStored)?.1)))
    {
        Ok(read) => read,
        Err(error) => return Finding::problem("store", error, move_aside),
    };
    // A parser's message can quote the file, so only the file's name is given.
    let damaged: Vec<_> = damage
        .map(|_| "user-profile.json")
        .into_iter()
        .chain((!history.warnings.is_empty()).then_some("the history"))
        .collect();
    if !damaged.is_empty() {
        let fix = format!(
            "The shortcuts_usage tool, or `shortcuts-mcp call shortcuts.usage`, says where. {move_aside}"
        );
        Finding::problem("store", format!("damage in {}", damaged.join(" and ")), fix)
    } else if access(existing, Access::WRITE_OK).is_err() {
        Finding::problem(
            "store",
            format!("{} cannot be written", existing.display()),
            "Make yourself its owner. It may have been made with sudo.",
        )
    } else {
        Finding::ok(
            "store",
            format!(
                "{}, {}",
                folder.display(),
                counted(history.runs.len(), "run")
            ),
        )
    }
}

/// Takes the names in the history as they are, so that Shortcuts need not be asked for its list.
struct AsStored;

impl Names for AsStored {
    fn current(&self, _: &str, _: Option<&str>) -> Option<(&str, Option<&str>)> {
        None
    }

    fn is_visible(&self, _: &str) -> bool {
        true
    }
}
