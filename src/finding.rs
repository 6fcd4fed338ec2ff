//! One line of the doctor's report. This module sits below the features, so that any of them can
//! report a finding.

use std::fmt::Display;

use schemars::JsonSchema;
use serde::Serialize;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Finding {
    // The name of what was checked.
    check: String,
    pub status: Status,
    pub detail: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Ok,
    /// Neither good nor bad: not asked yet, not tried, or not needed.
    Note,
    Problem,
}

impl Finding {
    pub fn ok(check: &str, detail: impl Display) -> Self {
        Self {
            check: check.to_owned(),
            status: Status::Ok,
            detail: detail.to_string(),
            fix: None,
        }
    }

    pub fn note(check: &str, detail: impl Display) -> Self {
        Self {
            status: Status::Note,
            ..Self::ok(check, detail)
        }
    }

    pub fn problem(check: &str, detail: impl Display, fix: impl Display) -> Self {
        Self {
            status: Status::Problem,
            ..Self::ok(check, detail)
        }
        .with_fix(fix)
    }

    /// Reports a test of an assumption about macOS, whose failure is a bug in this server. `found`
    /// must hold no personal data.
    pub fn probe(check: &str, found: Result<String, String>) -> Self {
        match found {
            Ok(detail) => Self::ok(check, detail),
            Err(detail) => Self::problem(check, detail, "Please file a bug with this report."),
        }
    }

    pub fn with_fix(self, fix: impl Display) -> Self {
        Self {
            fix: Some(fix.to_string()),
            ..self
        }
    }
}
