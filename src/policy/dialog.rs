//! The confirmation dialog. macOS shows it, so it works in every client and no argument skips it.

use std::ffi::OsString;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::macos::source_form;
use crate::macos::source_form::Value;
use crate::macos::{ProcessError, ScriptError, System, error_number, private_text_file};

pub const SCRIPT: &str = include_str!("confirm.applescript");

const WAIT: Duration = Duration::from_secs(110);
/// Extra time on the deadline, since the dialog's own timeout starts only once a cold `osascript`
/// has shown it.
const START_UP: Duration = Duration::from_secs(20);

/// The lock that allows one dialog at a time, so that a click never lands on the wrong question.
pub static DIALOG_LOCK: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());

#[derive(Clone, Copy, PartialEq)]
pub enum Choice {
    Cancel,
    None,
    Once,
    UntilQuit,
    Always,
}

impl Choice {
    fn button(self) -> Option<&'static str> {
        match self {
            Self::Cancel => Some("Cancel"),
            Self::None => None,
            Self::Once => Some("Allow"),
            Self::UntilQuit => Some("Allow Until Quit"),
            Self::Always => Some("Always Allow"),
        }
    }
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

/// Shows the dialog and returns the user's answer. A dialog has at most three buttons, so it offers
/// one `lasting` answer or none. The caller must hold [`DIALOG_LOCK`].
pub async fn ask(
    system: &System,
    text: &str,
    lasting: Option<Choice>,
    on_declined: OnDeclined<'_>,
) -> Result<Choice> {
    let mut showing = Showing(Some(on_declined));
    let answer = show(system, text, lasting, WAIT).await;
    showing.0 = None;
    Ok(answer?.unwrap_or(Choice::None))
}

/// Shows the real dialog for a moment, for the self-test. Its buttons do nothing.
pub async fn probe(system: &System) -> std::result::Result<String, String> {
    let text = "This is the self-test's dialog. It closes by itself, and its buttons do nothing.";
    let _one_at_a_time = DIALOG_LOCK.lock().await;
    match show(
        system,
        text,
        Some(Choice::UntilQuit),
        Duration::from_secs(2),
    )
    .await
    {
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
    lasting: Option<Choice>,
    wait: Duration,
) -> Result<Option<Choice>> {
    let unavailable = |cause: &dyn std::fmt::Display| {
        Error::unavailable(format!(
            "This needs the user's confirmation, and the dialog failed, so nothing was done. {cause}"
        ))
    };
    let file = private_text_file(text);
    let mut arguments: Vec<OsString> = match &file {
        Ok(file) => vec!["file".into(), file.to_path_buf().into()],
        // A full disk is itself a reason to ask, and deleting is how the user gets out of it.
        Err(cause) if cause.kind() == std::io::ErrorKind::StorageFull => {
            vec!["literal".into(), text.into()]
        }
        Err(cause) => return Err(unavailable(cause)),
    };
    arguments.push(wait.as_secs().to_string().into());
    let choices = [Some(Choice::Cancel), lasting, Some(Choice::Once)];
    let choices = || choices.into_iter().flatten();
    arguments.extend(choices().filter_map(Choice::button).map(OsString::from));
    match system.applescript(SCRIPT, arguments, wait + START_UP).await {
        Ok(printed) => {
            let reply = source_form::parse(&printed).map_err(|cause| unavailable(&cause))?;
            Ok(match reply.field("button returned") {
                Some(Value::Text(button)) => {
                    let pressed = choices().find(|choice| choice.button() == Some(button.as_str()));
                    pressed.or(Some(Choice::None))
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
