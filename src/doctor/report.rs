//! The report that holds all the findings.

use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;

use crate::error::ErrorKind;
use crate::finding::{Finding, Status};

#[derive(Serialize, JsonSchema)]
pub struct Report {
    version: &'static str,
    problems: usize,
    checks: Vec<Finding>,
}

impl Report {
    pub fn new(mut checks: Vec<Finding>, home: &Path) -> Self {
        let home = home.to_string_lossy();
        let home = home.trim_end_matches('/');
        // The home folder's path holds the user's name.
        for text in checks
            .iter_mut()
            .flat_map(|check| check.fix.iter_mut().chain([&mut check.detail]))
            .filter(|_| !home.is_empty())
        {
            *text = text.replace(home, "~");
        }
        let problems = checks
            .iter()
            .filter(|check| check.status == Status::Problem)
            .count();
        Self {
            version: env!("CARGO_PKG_VERSION"),
            problems,
            checks,
        }
    }
}

/// All that the report says of an error whose message could quote the user's data.
pub fn kind_in_words(kind: ErrorKind) -> String {
    let name = serde_json::json!(kind);
    name.as_str().unwrap_or_default().replace('_', " ")
}
