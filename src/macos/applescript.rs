//! Runs a constant AppleScript, and reads the error number when it fails.

use std::ffi::OsString;
use std::time::Duration;

use super::{ProcessError, System};

/// AppleScript's error numbers, and advice for those about permissions. Messages come in the user's
/// language, so only the numbers tell errors apart.
pub mod error_number {
    use crate::macos::responsible::row;

    pub const USER_CANCELLED: i32 = -128;
    pub const APP_NOT_RUNNING: i32 = -600;
    pub const CONNECTION_LOST: i32 = -609;
    pub const WRONG_TYPE: i32 = -1700;
    pub const NOT_UNDERSTOOD: i32 = -1708;
    pub const TIMED_OUT: i32 = -1712;
    pub const BAD_INDEX: i32 = -1719;
    pub const NO_SUCH_OBJECT: i32 = -1728;
    pub const NOT_PERMITTED: i32 = -1743;
    pub const WOULD_PROMPT: i32 = -1744;
    pub const SCRIPT_FAILED: i32 = -1753;
    pub const SYNTAX: [i32; 2] = [-2740, -2741];
    pub const SANDBOXED: i32 = -10004;

    /// Says what the user can do about [`NOT_PERMITTED`], since macOS never asks a second time.
    pub fn automation_advice(app: &str) -> String {
        let automation = format!(
            "The user must open System Settings > Privacy & Security > Automation (on macOS 12: System \
             Preferences > Security & Privacy > Privacy) and switch on {app} under {}.",
            row()
        );
        match data_advice(app) {
            Some(data) => format!("{automation} {data}"),
            None => automation,
        }
    }

    static DATA_PANES: std::sync::OnceLock<Vec<(&str, &str)>> = std::sync::OnceLock::new();

    /// Tells [`data_advice`], at start-up, each app's pane of Privacy & Security. The apps'
    /// descriptors know them, and this module cannot import those.
    pub fn set_data_panes(panes: impl Iterator<Item = (&'static str, &'static str)>) {
        DATA_PANES.get_or_init(|| panes.collect());
    }

    /// Returns further advice for an app that also checks whether the sender of an Apple event may
    /// see its data.
    pub fn data_advice(app: &str) -> Option<String> {
        let (_, pane) = DATA_PANES.get()?.iter().find(|(name, _)| *name == app)?;
        Some(format!(
            "Besides Automation, {app} may need {} to be switched on in System Settings > Privacy & Security > {pane}.",
            row()
        ))
    }

    /// Says what the user can do about [`SANDBOXED`], which Apple calls a privilege violation.
    pub fn privilege_advice(app: &str) -> String {
        format!(
            "Either {app} does not allow this to scripts, or the client runs this server in a sandbox \
             that blocks Apple events, or a permission is missing. For the last: {}",
            automation_advice(app)
        )
    }
}

#[derive(Debug, thiserror::Error)]
pub enum ScriptError {
    #[error(transparent)]
    Process(#[from] ProcessError),
    #[error("{} ({})", .0.message, .0.number)]
    Failed(ScriptFailure),
    #[error("osascript stopped without an error number: {0}")]
    Crashed(String),
}

#[derive(Debug, PartialEq)]
pub struct ScriptFailure {
    pub number: i32,
    pub message: String,
}

impl System {
    /// Returns the script's result in source form. Arguments reach `on run argv` and are never
    /// code.
    pub async fn applescript(
        &self,
        script: &'static str,
        arguments: Vec<OsString>,
        deadline: Duration,
    ) -> Result<String, ScriptError> {
        // Without `--`, an argument that starts with `-e` would become script text.
        let process = self
            .program("osascript")
            .args(["-s", "s", "-e", script, "--"]);
        let mut finished = process.args(arguments).run(deadline).await?;
        if !finished.status.success() {
            return Err(match ScriptFailure::parse(&finished.stderr) {
                Some(failure) => ScriptError::Failed(failure),
                None => ScriptError::Crashed(finished.error_message()),
            });
        }
        if finished.stdout.ends_with('\n') {
            finished.stdout.pop();
        }
        Ok(finished.stdout)
    }
}

impl ScriptFailure {
    /// Reads `12:40: execution error: MESSAGE (-1753)`. The message may quote the user's own
    /// text, so only the last number in parentheses counts.
    pub fn parse(stderr: &str) -> Option<Self> {
        let (_, report) = stderr
            .split_once("execution error: ")
            .or_else(|| stderr.split_once("syntax error: "))
            // `osacompile` does not name the stage before `error:`.
            .or_else(|| stderr.split_once(" error: "))?;
        report.rmatch_indices('(').find_map(|(at, _)| {
            let rest = &report[at + 1..];
            let end = rest.find(|c: char| c != '-' && !c.is_ascii_digit())?;
            let closes_line = matches!(rest[end..].lines().next(), Some(")"));
            let number = rest[..end].parse().ok().filter(|_| closes_line)?;
            let message = &report[..at];
            let message = message
                .split_once(" got an error: ")
                .map_or(message, |(_, said)| said);
            Some(Self {
                number,
                message: message.trim().to_owned(),
            })
        })
    }
}
