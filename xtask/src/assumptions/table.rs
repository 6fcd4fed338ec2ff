//! Verdicts, and the Markdown that shows them.

use std::fmt::{self, Display};
use std::fs::File;
use std::io::Write;
use std::path::Path;

use anyhow::Result;

/// Each holds its detail.
#[derive(Clone, Debug, PartialEq)]
pub enum Verdict {
    Held(String),
    Failed(String),
    NotTried(String),
}

pub struct Row {
    assumption: String,
    pub verdict: Verdict,
}

pub struct Section {
    title: &'static str,
    /// Whether the product depends on these, so that a failure fails the job.
    is_required: bool,
    rows: Vec<Row>,
}

/// Each section is written as it ends, so that a job that runs out of time keeps the earlier ones.
pub struct Summary {
    file: Option<File>,
    required_failures: usize,
}

impl Verdict {
    pub fn of(tried: Result<String>) -> Self {
        tried.map_or_else(|error| Self::Failed(format!("{error:#}")), Self::Held)
    }

    pub fn held_if(holds: bool, detail: String) -> Self {
        if holds {
            Self::Held(detail)
        } else {
            Self::Failed(detail)
        }
    }
}

impl Row {
    pub fn new(assumption: impl Into<String>, verdict: Verdict) -> Self {
        Self {
            assumption: assumption.into(),
            verdict,
        }
    }
}

impl Section {
    pub fn new(title: &'static str, is_required: bool, rows: Vec<Row>) -> Self {
        Self {
            title,
            is_required,
            rows,
        }
    }

    pub fn informing(title: &'static str, rows: Vec<Row>) -> Self {
        Self::new(title, false, rows)
    }
}

impl Display for Section {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "\n### {}\n", self.title)?;
        if !self.is_required {
            writeln!(out, "These do not fail the job.\n")?;
        }
        writeln!(out, "| Assumption | Verdict | Detail |\n|---|---|---|")?;
        for row in &self.rows {
            let (verdict, detail) = match &row.verdict {
                Verdict::Held(detail) => ("held", detail),
                Verdict::Failed(detail) => ("**failed**", detail),
                Verdict::NotTried(detail) => ("not tried", detail),
            };
            let (assumption, detail) = (cell(&row.assumption), cell(detail));
            writeln!(out, "| {assumption} | {verdict} | {detail} |")?;
        }
        Ok(())
    }
}

fn cell(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    (line.replace('\\', "\\\\").replace('|', "\\|")).replace('<', "&lt;")
}

impl Summary {
    pub fn start(path: Option<&Path>, machine: &str) -> Result<Self> {
        let open = |path| File::options().create(true).append(true).open(path);
        let mut summary = Self {
            file: path.map(open).transpose()?,
            required_failures: 0,
        };
        summary.write(&format!("## Assumptions, on {machine}\n"))?;
        Ok(summary)
    }

    pub fn add(&mut self, section: &Section) -> Result<()> {
        if section.is_required {
            let has_failed = |row: &&Row| matches!(row.verdict, Verdict::Failed(_));
            self.required_failures += section.rows.iter().filter(has_failed).count();
        }
        self.write(&section.to_string())
    }

    pub fn required_failures(&self) -> usize {
        self.required_failures
    }

    fn write(&mut self, text: &str) -> Result<()> {
        print!("{text}");
        if let Some(file) = &mut self.file {
            file.write_all(text.as_bytes())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_keeps_to_its_cell_and_counts_only_where_required() -> Result<()> {
        let rows = || vec![Row::new("a", Verdict::Failed("x | held |\n<b>".into()))];
        let required = Section::new("t", true, rows());
        let shown = required.to_string();
        assert!(shown.ends_with("| a | **failed** | x \\| held \\| &lt;b> |\n"));
        let mut summary = Summary::start(None, "a test")?;
        summary.add(&required)?;
        summary.add(&Section::informing("t", rows()))?;
        assert_eq!(summary.required_failures(), 1);
        Ok(())
    }
}
