//! An app's error, and what to tell the caller about it.

use std::time::Duration;

use serde::Deserialize;

use super::Op;
use super::worker::WorkerError;
use crate::error::{Error, ErrorKind};
use crate::macos::error_number::*;
use crate::text::shorten;

#[derive(Debug, Clone, PartialEq, Deserialize, thiserror::Error)]
#[error("{} ({number})", shorten(message.trim_end_matches('.'), 500))]
pub struct AppError {
    pub number: i32,
    pub message: String,
}

impl AppError {
    pub fn is_missing_object(&self) -> bool {
        [NO_SUCH_OBJECT, BAD_INDEX].contains(&self.number)
    }

    /// Whether the error concerns the whole app, not one object or property.
    pub(super) fn is_fatal(&self) -> bool {
        [
            APP_NOT_RUNNING,
            CONNECTION_LOST,
            TIMED_OUT,
            NOT_PERMITTED,
            WOULD_PROMPT,
        ]
        .contains(&self.number)
    }

    pub fn explain(&self, app: &str) -> Error {
        match self.number {
            NOT_PERMITTED | WOULD_PROMPT => Error::permission(format!(
                "macOS does not let this server control {app} ({}). {}",
                self.number,
                automation_advice(app)
            )),
            SANDBOXED => {
                Error::permission(format!("{app} refused: {self}. {}", privilege_advice(app)))
            }
            APP_NOT_RUNNING => Error::unavailable(format!(
                "{app} is not running, so that step was not done. Try again."
            )),
            _ if self.is_missing_object() => Error::not_found(format!(
                "{app} has no such object: {self}. It may have been moved or deleted, so look it up again."
            )),
            _ => Error::failed(format!("{app} reported an error: {self}.")),
        }
    }
}

impl WorkerError {
    pub(super) fn explain(&self, app: &str, timeout: Duration, unanswered: &[Op]) -> Error {
        let worker = format!("The osascript process for {app}");
        let cause = match self {
            Self::Unsent => format!("{worker} had stopped. The next call starts another."),
            Self::Died(how) => format!(
                "{worker} gave no answer: {}. The next call starts another.",
                shorten(how, 300)
            ),
            Self::Garbled => {
                format!("{worker} gave an unreadable answer. The next call starts another.")
            }
            Self::TooLong(limit) => format!("{app} gave too long an answer. {limit}"),
            Self::TimedOut => format!(
                "{app} did not answer in {} s. It may be busy, or a dialog may be waiting on the Mac.",
                timeout.as_secs()
            ),
            Self::Cancelled => format!("Stopped waiting for {app}, as asked."),
        };
        let kind = match self {
            Self::Cancelled => ErrorKind::Cancelled,
            Self::Garbled | Self::TooLong(_) => ErrorKind::Failed,
            Self::Unsent | Self::Died(_) | Self::TimedOut => ErrorKind::Unavailable,
        };
        cut_off(kind, &cause, self.may_have_changed(unanswered))
    }

    pub(super) fn may_have_changed(&self, unanswered: &[Op]) -> bool {
        let may_have_run = match self {
            Self::Unsent => &[],
            Self::Died(_) => &unanswered[..unanswered.len().min(1)],
            // A worker that is still alive may have done more than we have read of its answers.
            _ => unanswered,
        };
        may_have_run.iter().any(Op::is_change)
    }
}

/// Returns the error for a request that ended with no answer from the app. `kind` is used if the
/// request only read; otherwise the outcome is unknown.
pub(super) fn cut_off(kind: ErrorKind, cause: &str, was_changing: bool) -> Error {
    if was_changing {
        let advice =
            "The change may or may not have been made, so read it back before trying again.";
        Error::outcome_unknown(format!("{cause} {advice}"))
    } else {
        Error::new(kind, cause)
    }
}
