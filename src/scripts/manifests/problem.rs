//! Why something did not load: in full for the log, and without the user's words for the doctor.

use std::fmt;
use std::path::PathBuf;

use crate::finding::Finding;
use crate::text::{one_line, shorten};

#[derive(Debug)]
pub struct LoadError {
    /// The doctor shows this. It is a constant, so that it can hold nothing personal.
    reason: &'static str,
    detail: Option<String>,
    script_line: Option<usize>,
}

#[derive(Clone)]
pub struct ManifestFile {
    pub path: PathBuf,
    /// The doctor uses this instead of the file's name: `entry 2`, or `file 3 of entry 2`.
    pub position: String,
}

pub struct Problem {
    pub file: ManifestFile,
    pub line: usize,
    pub error: LoadError,
}

impl LoadError {
    pub fn new(reason: &'static str) -> Self {
        Self {
            reason,
            detail: None,
            script_line: None,
        }
    }

    pub fn about(reason: &'static str, detail: impl fmt::Display) -> Self {
        Self {
            detail: Some(shorten(&detail.to_string(), 300)),
            ..Self::new(reason)
        }
    }

    pub fn in_script(mut self, line: usize) -> Self {
        self.script_line = Some(line);
        self
    }
}

impl Problem {
    pub fn finding(&self) -> Finding {
        let Self { file, line, .. } = self;
        Finding::problem(
            "manifests",
            format!("{}, line {line}: {}", file.position, self.reason()),
            "Correct it and restart the server. The server's log names the file and says more.",
        )
    }

    fn reason(&self) -> String {
        match self.error.script_line {
            Some(line) => format!("{}, in line {line} of the script", self.error.reason),
            None => self.error.reason.to_owned(),
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.file.path.display();
        write!(out, "{path}:{}: {}", self.line, self.reason())?;
        match &self.error.detail {
            Some(detail) => write!(out, ": {}.", one_line(detail.trim_end_matches('.'))),
            None => write!(out, "."),
        }
    }
}
