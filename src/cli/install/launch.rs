//! How a client should start this server: the program, and the settings that came as flags.

use std::env;
use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, anyhow};
use clap::parser::ValueSource;
use clap::{Arg, ArgMatches, Args};

use super::binary::Binary;
use crate::macos::System;
use crate::settings::{Settings, is_list};

/// This setting points at a simulated Mac, so it is never written into a client's file.
const NEVER_WRITTEN: &str = "sysroot";

pub struct Launch {
    pub(super) program: String,
    pub(super) settings: Vec<Setting>,
    /// Whether the lists that were given extend those of the entry.
    pub(super) adds: bool,
    pub binary: Binary,
    pub(super) system: System,
}

pub(super) struct Setting {
    pub flag: String,
    pub variable: String,
    pub value: String,
    pub is_list: bool,
}

impl Launch {
    /// Works out how to start the running program. `matches` is the parsed command line, which
    /// alone can tell a flag from a variable or a default.
    pub fn of_this_program(matches: &ArgMatches, adds: bool) -> anyhow::Result<Self> {
        let definition = Settings::augment_args(clap::Command::new(""));
        let settings = definition
            .get_arguments()
            .filter(|argument| argument.get_id() != NEVER_WRITTEN)
            .filter(|argument| {
                matches.value_source(argument.get_id().as_str()) == Some(ValueSource::CommandLine)
            })
            .map(|argument| {
                setting(argument, matches)
                    .with_context(|| format!("{} cannot go in a client's file.", argument.get_id()))
            })
            .collect::<anyhow::Result<_>>()?;
        let root: &PathBuf = matches.get_one("sysroot").context("No system root.")?;
        let system = System::new(root.clone(), super::home()?);
        let binary = Binary::locate(&typed_path()?, system.home())?;
        Ok(Self {
            program: as_text(&binary.command)?,
            settings,
            adds,
            binary,
            system,
        })
    }
}

fn setting(argument: &Arg, matches: &ArgMatches) -> Option<Setting> {
    let values: Option<Vec<&str>> = matches
        .get_raw(argument.get_id().as_str())?
        .map(OsStr::to_str)
        .collect();
    Some(Setting {
        flag: format!("--{}", argument.get_long()?),
        variable: argument.get_env()?.to_str()?.to_owned(),
        value: values?.join(","),
        is_list: is_list(argument),
    })
}

/// The command that `install` writes.
pub(super) fn program(home: &Path) -> anyhow::Result<String> {
    as_text(&Binary::locate(&typed_path()?, home)?.command)
}

fn as_text(path: &Path) -> anyhow::Result<String> {
    let text = path.to_str().map(str::to_owned);
    text.ok_or_else(|| anyhow!("The path {} is not UTF-8.", path.display()))
}

/// Returns the absolute path by which the user started us. A link is kept, as Homebrew's link
/// outlives an upgrade and the versioned file behind it does not.
fn typed_path() -> anyhow::Result<PathBuf> {
    let real = env::current_exe()?.canonicalize()?;
    let typed = PathBuf::from(env::args_os().next().unwrap_or_default());
    let candidates: Vec<PathBuf> = if typed.components().count() > 1 {
        vec![typed]
    } else {
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .map(|folder| folder.join(&typed))
            .collect()
    };
    Ok(candidates
        .iter()
        .filter_map(|path| direct_path(path))
        .find(|path| path.canonicalize().is_ok_and(|found| found == real))
        .unwrap_or(real))
}

/// Makes a path absolute and free of `..`, which would break once the folder that it passes through
/// is deleted.
fn direct_path(path: &Path) -> Option<PathBuf> {
    if path.components().any(|part| part == Component::ParentDir) {
        return Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    }
    std::path::absolute(path).ok()
}
