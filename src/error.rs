//! A failure, worded for the model or the user who has to act on it.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    pub kind: ErrorKind,
    pub message: String,
}

/// The history stores these names.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ErrorKind {
    BadInput,
    NotFound,
    /// Our policy, or the user in our dialog, said no.
    Refused,
    /// macOS said no.
    Permission,
    /// Nothing could be started.
    Unavailable,
    Cancelled,
    /// The work may have happened, or may still be going on.
    OutcomeUnknown,
    #[serde(other)]
    Failed,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
        }
    }

    pub fn bad_input(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::BadInput, message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::NotFound, message)
    }

    pub fn refused(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Refused, message)
    }

    pub fn failed(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub fn permission(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Permission, message)
    }

    pub fn unavailable(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Unavailable, message)
    }

    pub fn cancelled(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::Cancelled, message)
    }

    pub fn outcome_unknown(message: impl Into<String>) -> Self {
        Self::new(ErrorKind::OutcomeUnknown, message)
    }

    /// For a file that could not be used. Unless macOS withheld it, the error has the kind `usual`.
    pub fn of_file(cause: &io::Error, usual: ErrorKind, message: impl Into<String>) -> Self {
        match cause.kind() {
            io::ErrorKind::PermissionDenied => Self::permission(message),
            _ => Self::new(usual, message),
        }
    }

    /// For a failure after a change was sent, which must not read as if nothing had happened.
    pub fn unconfirmed(self) -> Self {
        let advice = "Some or all of the change may have been made, so look before repeating it.";
        match self.kind {
            ErrorKind::OutcomeUnknown => self,
            // A cancellation's message may say that nothing was done, so it is replaced.
            ErrorKind::Cancelled => Self::outcome_unknown(format!("It was cancelled. {advice}")),
            _ => Self::outcome_unknown(format!("{self} {advice}")),
        }
    }

    /// Whether the trouble is with the app or the call and not with one item, so that asking the app
    /// for more is pointless.
    pub fn concerns_app(&self) -> bool {
        use ErrorKind::{Cancelled, OutcomeUnknown, Permission, Unavailable};
        matches!(
            self.kind,
            OutcomeUnknown | Unavailable | Cancelled | Permission
        )
    }

    pub fn cancelled_before_start() -> Self {
        Self::cancelled("Cancelled before it started. Nothing was done.")
    }
}
