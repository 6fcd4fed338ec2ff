//! The confirmation dialog. macOS shows it, so it works in every client and no argument skips it.

use std::ffi::OsString;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::macos::source_form;
use crate::macos::source_form::Value;
use crate::macos::{ProcessError, ScriptError, System, error_number, private_text_file};
use crate::policy::Plan;
use crate::text::one_line;

pub const SCRIPT: &str = include_str!("confirm.applescript");

const WAIT: Duration = Duration::from_secs(110);
/// Extra time on the deadline, since the dialog's own timeout starts only once a cold `osascript`
/// has shown it.
const START_UP: Duration = Duration::from_secs(20);
/// The dialog does not scroll, so more than this would push its buttons off a small screen.
const MAX_TARGET_LINES: usize = 25;
const MAX_TARGET_CHARS: usize = 1500;

const ONCE: &str = "Allow";
const UNTIL_QUIT: &str = "Allow Until Quit";

/// The lock that allows one dialog at a time, so that a click never lands on the wrong question.
pub static DIALOG_LOCK: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Cancel,
    None,
    Once,
    UntilQuit,
}

/// Returns the dialog's text: recipients, targets and attachments first and whole, then the start
/// of any long text and what that leaves out. Each value stays on its own line, so that none can
/// pose as our words.
pub fn text(plan: &Plan, reason: &str) -> Result<String> {
    let targets = plan
        .whole_lines()
        .map(|(label, text)| format!("{label}: {}", one_line(text)));
    let mut lines: Vec<String> = [format!("{}?", one_line(plan.summary()))]
        .into_iter()
        .chain(targets)
        .collect();
    let chars: usize = lines.iter().map(|line| line.chars().count()).sum();
    if lines.len() > MAX_TARGET_LINES + 1 || chars > MAX_TARGET_CHARS {
        return Err(Error::refused(format!(
            "This needs the user's confirmation, but it is too big to show whole ({MAX_TARGET_LINES} \
             items or {MAX_TARGET_CHARS} characters at most). Nothing was done. Split it into smaller calls."
        )));
    }
    lines.extend((plan.uploaded_steps()).map(|steps| format!("Steps: {}", one_line(&steps))));
    let excerpt = plan.excerpt_lines().into_iter();
    lines.extend(excerpt.map(|(label, text)| format!("{label}: {}", one_line(&text))));
    Ok(format!("{}\n\n{reason}", lines.join("\n")))
}

/// A callback for when the user does not agree, so that a workflow can be ended before it asks
/// again.
pub type OnDeclined<'a> = &'a (dyn Fn(Error) -> Error + Sync);

/// Counts a dialog as declined if its call is dropped while it shows. Otherwise a workflow could
/// show one dialog after another.
struct Showing<'a>(Option<OnDeclined<'a>>);

impl Drop for Showing<'_> {
    fn drop(&mut self) {
        if let Some(on_declined) = self.0 {
            on_declined(Error::refused(
                "A call ended before its confirmation dialog was answered, so nothing was done by it.",
            ));
        }
    }
}

/// Shows the dialog and returns the user's answer. The caller must hold [`DIALOG_LOCK`].
pub async fn ask(
    system: &System,
    text: &str,
    may_stop_asking: bool,
    on_declined: OnDeclined<'_>,
) -> Result<Choice> {
    let mut showing = Showing(Some(on_declined));
    let answer = show(system, text, may_stop_asking, WAIT).await;
    showing.0 = None;
    Ok(answer?.unwrap_or(Choice::None))
}

/// Shows the real dialog for a moment, for the self-test. Its buttons do nothing.
pub async fn probe(system: &System) -> std::result::Result<String, String> {
    let text = "This is the self-test's dialog. It closes by itself, and its buttons do nothing.";
    let _one_at_a_time = DIALOG_LOCK.lock().await;
    match show(system, text, true, Duration::from_secs(2)).await {
        Ok(Some(_)) => Ok("it shows, and its answer can be read".to_owned()),
        Ok(None) => Err("it did not close by itself, or its answer is unreadable".to_owned()),
        Err(error) => Err(error.message),
    }
}

/// Runs the dialog's script. Returns `None` if the dialog neither closed by itself nor gave an
/// answer that can be read.
async fn show(
    system: &System,
    text: &str,
    may_stop_asking: bool,
    wait: Duration,
) -> Result<Option<Choice>> {
    let unavailable = |cause: &dyn std::fmt::Display| {
        Error::unavailable(format!(
            "This needs the user's confirmation, and the dialog failed, so nothing was done. {cause}"
        ))
    };
    let file = private_text_file(text).map_err(|cause| unavailable(&cause))?;
    let mut arguments: Vec<OsString> =
        vec![file.to_path_buf().into(), wait.as_secs().to_string().into()];
    let buttons = [
        Some("Cancel"),
        may_stop_asking.then_some(UNTIL_QUIT),
        Some(ONCE),
    ];
    arguments.extend(buttons.into_iter().flatten().map(OsString::from));
    match system.applescript(SCRIPT, arguments, wait + START_UP).await {
        Ok(printed) => {
            let reply = source_form::parse(&printed).map_err(|cause| unavailable(&cause))?;
            Ok(match reply.field("button returned") {
                Some(Value::Text(button)) if button == ONCE => Some(Choice::Once),
                Some(Value::Text(button)) if button == UNTIL_QUIT && may_stop_asking => {
                    Some(Choice::UntilQuit)
                }
                other => other.map(|_| Choice::None),
            })
        }
        Err(ScriptError::Failed(failure)) if failure.number == error_number::USER_CANCELLED => {
            Ok(Some(Choice::Cancel))
        }
        Err(ScriptError::Process(ProcessError::TimedOut { .. })) => Ok(None),
        Err(cause) => Err(unavailable(&cause)),
    }
}
