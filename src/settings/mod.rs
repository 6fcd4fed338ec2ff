//! Every setting is both a flag and a `SHORTCUTS_MCP_*` variable. There is no settings file.

mod value;

use std::any::TypeId;
use std::path::PathBuf;
use std::str::FromStr;

use anyhow::bail;
use clap::builder::{BoolValueParser, EnumValueParser, PathBufValueParser};
use clap::{Arg, ArgAction, Args};
use tracing::level_filters::LevelFilter;

use self::value::{Choice, OrDefault};
pub use self::value::{List, written_entries};
use crate::shortcuts::RunnerKind;

const PREFIX: &str = "SHORTCUTS_MCP_";

#[derive(Args)]
#[command(next_help_heading = "Settings", mut_args = as_setting)]
pub struct Settings {
    /// The tools to offer: default, compact or shortcuts, and action globs to add
    #[arg(long, env = "SHORTCUTS_MCP_TOOLS", default_value = "default")]
    pub tools: List,
    /// Do without asking: effects, action globs, app:NAME, shortcut:GLOB, to:GLOB
    #[arg(long, env = "SHORTCUTS_MCP_ALLOW")]
    pub allow: List,
    /// Ask first, in a dialog; beats --allow
    #[arg(long, env = "SHORTCUTS_MCP_ASK")]
    pub ask: List,
    /// Refuse; beats --ask
    #[arg(long, env = "SHORTCUTS_MCP_DENY")]
    pub deny: List,
    /// The only shortcuts that exist for the assistant: names, ids or Folder/*
    #[arg(long, env = "SHORTCUTS_MCP_SHORTCUTS")]
    pub shortcuts: List,
    /// Calendars, lists, accounts and note folders that the assistant never sees
    #[arg(long, env = "SHORTCUTS_MCP_HIDE")]
    pub hide: List,
    /// Folders that may be used although they are hidden or in ~/Library
    #[arg(long, env = "SHORTCUTS_MCP_FOLDERS")]
    pub folders: List,
    /// Files or folders of JSON manifests, whose commands become actions
    #[arg(long, env = "SHORTCUTS_MCP_MANIFESTS")]
    pub manifests: List,
    /// How to run shortcuts
    #[arg(
        long,
        env = "SHORTCUTS_MCP_RUNNER",
        default_value = "auto",
        ignore_case = true,
        value_parser = Choice(EnumValueParser::<RunnerKind>::new())
    )]
    pub runner: RunnerKind,
    /// Hold macOS's permissions as shortcuts-mcp, not as the app that started it
    #[arg(
        long,
        env = "SHORTCUTS_MCP_OWN_PERMISSIONS",
        value_name = "BOOL",
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "false",
        default_missing_value = "true",
        value_parser = OrDefault(BoolValueParser::new())
    )]
    pub own_permissions: bool,
    /// When a tool call answers with a job id and goes on
    #[arg(
        long,
        env = "SHORTCUTS_MCP_JOB_AFTER",
        value_name = "SECONDS",
        default_value_t = 45,
        value_parser = OrDefault(clap::value_parser!(u64).range(1..=3600))
    )]
    pub job_after: u64,
    /// How long an app may take over one request
    #[arg(
        long,
        env = "SHORTCUTS_MCP_APP_TIMEOUT",
        value_name = "SECONDS",
        default_value_t = 60,
        value_parser = OrDefault(clap::value_parser!(u64).range(1..=120))
    )]
    pub app_timeout: u64,
    /// How long changes can be undone; 0 keeps them in memory, until the server quits
    #[arg(
        long,
        env = "SHORTCUTS_MCP_JOURNAL_DAYS",
        value_name = "DAYS",
        default_value_t = 7,
        value_parser = OrDefault(clap::value_parser!(u32).range(0..=365))
    )]
    pub journal_days: u32,
    /// What to log on stderr: off, error, warn, info or debug
    #[arg(
        long,
        env = "SHORTCUTS_MCP_LOG",
        value_name = "LEVEL",
        default_value = "warn",
        value_parser = OrDefault(LevelFilter::from_str)
    )]
    pub log: LevelFilter,
    /// Put before the paths of macOS's programs and folders, to use a simulated Mac
    #[arg(
        long,
        env = "SHORTCUTS_MCP_SYSROOT",
        value_name = "DIR",
        default_value = "/",
        value_parser = OrDefault(PathBufValueParser::new())
    )]
    pub sysroot: PathBuf,
}

impl Settings {
    /// Returns the lists that make up the policy, each with the name of its flag.
    pub fn policy_lists(&self) -> [(&'static str, &List); 7] {
        [
            ("allow", &self.allow),
            ("ask", &self.ask),
            ("deny", &self.deny),
            ("shortcuts", &self.shortcuts),
            ("hide", &self.hide),
            ("folders", &self.folders),
            ("manifests", &self.manifests),
        ]
    }
}

/// Returns the variable that has the same setting as the flag `name`.
pub fn variable_of(name: &str) -> String {
    format!("{PREFIX}{}", name.to_uppercase())
}

pub fn is_list(setting: &Arg) -> bool {
    setting.get_value_parser().type_id() == TypeId::of::<List>()
}

/// Lets every subcommand take the setting, and makes a list empty unless it has a default.
fn as_setting(setting: Arg) -> Arg {
    let setting = setting.global(true).required(false);
    if !is_list(&setting) {
        return setting;
    }
    let list = setting.value_name("LIST");
    match list.get_default_values() {
        [] => list.default_value("").hide_default_value(true),
        _ => list,
    }
}

/// Refuses a mistyped variable such as `SHORTCUTS_MCP_DENNY`, which would silently deny nothing.
pub fn reject_unknown_variables() -> anyhow::Result<()> {
    let ours = std::env::vars_os()
        .filter_map(|(name, _)| name.into_string().ok())
        .filter(|name| name.starts_with(PREFIX));
    let command = Settings::augment_args(clap::Command::new(""));
    let known: Vec<&str> = command
        .get_arguments()
        .filter_map(|argument| argument.get_env()?.to_str())
        .collect();
    for name in ours {
        if !known.contains(&name.as_str()) {
            bail!(
                "{name} is not a setting. The settings are {}.",
                known.join(", ")
            );
        }
    }
    Ok(())
}
