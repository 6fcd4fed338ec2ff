//! Why a run failed, and what that means for whether the shortcut ran.

use std::time::Duration;

use super::items::Item;
use crate::error::Error;
use crate::macos::{Finished, ProcessError, ScriptError, ScriptFailure, error_number};
use crate::text::{quoted, shorten};

const MAY_BE_RUNNING: &str = "Nothing can stop a shortcut from outside, so it may still be running or may have \
    finished. Check before running it again.";
const MAX_MESSAGE_CHARS: usize = 1500;
const IF_PROMPTED: &str = "If macOS keeps asking or holding back runs through Shortcuts Events, \
    SHORTCUTS_MCP_RUNNER=cli does without it.";
const IF_INPUT: &str = "Its input was a file or a list, which Shortcuts Events may not pass on. If the \
    shortcut works by hand, SHORTCUTS_MCP_RUNNER=cli passes files another way.";

/// Returns true if macOS gives this number for a request that never reached a shortcut. "Not
/// understood" is left out, as nothing can confirm it: a working Shortcuts Events may answer so
/// when it is asked for a shortcut that does not exist.
pub fn means_not_delivered(number: i32) -> bool {
    use error_number::*;
    [NOT_PERMITTED, WOULD_PROMPT, APP_NOT_RUNNING, SANDBOXED].contains(&number)
        || SYNTAX.contains(&number)
}

/// Builds the error for each way in which one run can fail.
pub struct RunErrors<'a> {
    pub name: &'a str,
    pub timeout: Duration,
}

impl RunErrors<'_> {
    pub fn of_script(&self, error: ScriptError) -> Error {
        match error {
            ScriptError::Process(error) => self.of_process(error),
            ScriptError::Failed(failure) => self.by_number(&failure),
            crash @ ScriptError::Crashed(_) => self.unknown(&crash.to_string()),
        }
    }

    /// Builds the error for a run through Shortcuts Events that may have begun. It cannot be
    /// repeated with `shortcuts run`, so the error says when that might have done better.
    pub fn of_events(&self, error: ScriptError, inputs: &[Item]) -> Error {
        use error_number::*;
        let is_plain_text = matches!(inputs, [] | [Item::Data(_)]);
        let advice = match &error {
            ScriptError::Failed(failure) => match failure.number {
                TIMED_OUT | NOT_UNDERSTOOD => Some(IF_PROMPTED),
                USER_CANCELLED | CONNECTION_LOST | NO_SUCH_OBJECT | BAD_INDEX => None,
                _ => (!is_plain_text).then_some(IF_INPUT),
            },
            ScriptError::Process(ProcessError::TimedOut { .. }) => Some(IF_PROMPTED),
            _ => None,
        };
        let mut error = self.of_script(error);
        if let Some(advice) = advice {
            error.message += &format!("\n{advice}");
        }
        error
    }

    /// Builds the error for what looks like a refusal, although Shortcuts Events takes other
    /// requests.
    pub fn unconfirmed(&self, ScriptFailure { number, message }: &ScriptFailure) -> Error {
        let mut error = self.unknown(&format!("{} ({number})", message.trim_end_matches('.')));
        error.message +=
            &format!(" The error may come from one of its own actions.\n{IF_PROMPTED}");
        error
    }

    /// Builds the error for "not found", when no listing shows that the shortcut has gone.
    pub fn not_gone(&self) -> Error {
        self.unknown("macOS said \"not found\", which may come from one of its own actions")
    }

    pub fn result_not_saved(&self, said: &str) -> Error {
        Error::outcome_unknown(format!(
            "{} probably ran, but `shortcuts run` could not save its result. Check before running it again. macOS said: {}",
            quoted(self.name),
            shorten(said, MAX_MESSAGE_CHARS)
        ))
    }

    pub fn of_process(&self, error: ProcessError) -> Error {
        match error {
            ProcessError::TimedOut { .. } => self.timed_out(),
            error if error.started() => self.unknown(&error.to_string()),
            error => error.into(),
        }
    }

    /// `shortcuts run` exits 1 for everything, in the user's language. Outside English, a cancel
    /// reads as a failure that carries its own message.
    pub fn of_command(&self, finished: &Finished) -> Error {
        let said = finished.error_message();
        match finished.status.code() {
            None => self.unknown(&said),
            _ if said.starts_with("Running was cancel") => self.cancelled_by_user(),
            _ if said.ends_with("Couldn’t find shortcut")
                || said == "The requested shortcut was not found" =>
            {
                self.gone()
            }
            _ if said.starts_with("Error Domain=NSCocoaErrorDomain Code=256 ") => self.input_failed(
                &said,
                "`shortcuts run` cannot take a folder: pass the files in it.",
            ),
            _ if said.starts_with("The input of the shortcut could not be processed") => self.input_failed(
                &said,
                "It may not accept this kind of input. macOS also says this when the app that started this server is sandboxed.",
            ),
            _ => self.action_failed(&said),
        }
    }

    pub fn abandoned(&self) -> Error {
        Error::outcome_unknown(format!(
            "Stopped waiting for {}, as asked. {MAY_BE_RUNNING}",
            quoted(self.name)
        ))
    }

    fn by_number(&self, failure: &ScriptFailure) -> Error {
        use error_number::*;
        let ScriptFailure { number, message } = failure;
        match *number {
            NOT_PERMITTED | WOULD_PROMPT => Error::permission(format!(
                "macOS does not let this server control Shortcuts ({number}), so nothing ran. {} If it is \
                     not listed, SHORTCUTS_MCP_RUNNER=cli needs no permission.",
                automation_advice("Shortcuts Events")
            )),
            SANDBOXED => Error::unavailable(format!(
                "Shortcuts could not be reached, so nothing ran: {message} ({number}). {}",
                privilege_advice("Shortcuts Events")
            )),
            NO_SUCH_OBJECT | BAD_INDEX => self.gone(),
            SCRIPT_FAILED => self.action_failed(&format!("{message} ({number})")),
            USER_CANCELLED => self.cancelled_by_user(),
            TIMED_OUT => self.timed_out(),
            CONNECTION_LOST => {
                self.unknown(&format!("Shortcuts quit before it answered ({number})"))
            }
            number if means_not_delivered(number) => Error::unavailable(format!(
                "Shortcuts could not be reached, so nothing ran: {message} ({number}). It is safe to try again."
            )),
            _ => self.unknown(&format!("{} ({number})", message.trim_end_matches('.'))),
        }
    }

    fn action_failed(&self, message: &str) -> Error {
        Error::failed(format!(
            "An action in {} failed: {}",
            quoted(self.name),
            shorten(message, MAX_MESSAGE_CHARS)
        ))
    }

    fn input_failed(&self, said: &str, advice: &str) -> Error {
        Error::failed(format!(
            "{} could not be given its input. {advice} macOS said: {said}",
            quoted(self.name)
        ))
    }

    fn gone(&self) -> Error {
        Error::not_found(format!(
            "Shortcuts could not find {}, so nothing ran. It may just have been deleted or renamed: list the shortcuts again.",
            quoted(self.name)
        ))
    }

    fn cancelled_by_user(&self) -> Error {
        let name = quoted(self.name);
        Error::cancelled(format!(
            "The user cancelled {name} on the Mac. Its earlier actions may have run."
        ))
    }

    pub fn timed_out(&self) -> Error {
        Error::outcome_unknown(format!(
            "{} gave no result in {} s, so its outcome is unknown. {MAY_BE_RUNNING} It may be waiting on a dialog or a \
                 permission prompt on the Mac; if it is just slow, raise timeout_seconds.",
            quoted(self.name),
            self.timeout.as_secs()
        ))
    }

    fn unknown(&self, cause: &str) -> Error {
        let cause = shorten(cause.trim_end_matches('.'), MAX_MESSAGE_CHARS);
        Error::outcome_unknown(format!(
            "The outcome of {} is unknown: {cause}. {MAY_BE_RUNNING}",
            quoted(self.name)
        ))
    }
}
