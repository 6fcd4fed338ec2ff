//! Where and why a script stopped, and what may have happened before that.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Source;
use super::source::line_at;
use crate::error::Error;
use crate::macos::ScriptFailure;
use crate::macos::error_number::{
    CONNECTION_LOST, NOT_PERMITTED, TIMED_OUT, USER_CANCELLED, automation_advice,
};
use crate::text::shorten;

const MAX_MESSAGE_CHARS: usize = 2000;

#[serde_with::skip_serializing_none]
#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Failure {
    pub line: Option<usize>,
    number: i32,
    pub message: String,
    #[serde(skip)]
    while_compiling: bool,
}

impl Failure {
    /// `osascript` writes `FILE:START:END: execution error: …`, counting characters. `osacompile`
    /// writes `FILE:LINE: error: …`, or `FILE: error: Error on line LINE: …` for JavaScript.
    pub fn read(stderr: &str, file: &Path, source: &Source) -> Option<Self> {
        // Whatever the script logged comes first.
        let report = stderr
            .split_once(&format!("{}:", file.display()))
            .map_or(stderr, |(_, report)| report);
        let ScriptFailure { number, message } = ScriptFailure::parse(report)?;
        let location: Vec<usize> = report
            .split(':')
            .map_while(|part| part.parse().ok())
            .collect();
        let stated = message
            .strip_prefix("Error on line ")
            .and_then(|rest| rest.split_once(": "));
        let line = match (source, &location[..], stated) {
            (Source::Compiled(_), ..) => None,
            (Source::AppleScript(code), [start, _], _) => Some(line_at(code, *start)),
            (_, [line], _) => Some(*line),
            (.., Some((line, _))) => line.parse().ok(),
            _ => None,
        };
        let stage = report.split_once("error: ").map_or("", |(stage, _)| stage);
        Some(Self {
            line,
            number,
            message: stated.map_or(&*message, |(_, said)| said).to_owned(),
            while_compiling: !stage.ends_with("execution "),
        })
    }

    pub fn explain(&self) -> Error {
        let location = self.line.map(|line| format!(" at line {line}"));
        let said = format!(
            "{}: {} ({}).",
            location.unwrap_or_default(),
            shorten(self.message.trim_end_matches('.'), MAX_MESSAGE_CHARS),
            self.number
        );
        let stopped = format!("The script stopped{said} What it did before that stays done.");
        match self.number {
            _ if self.while_compiling => {
                Error::bad_input(format!("The script did not run, as it has an error{said}"))
            }
            TIMED_OUT | CONNECTION_LOST => {
                outcome_unknown(&format!("The script got no answer from an app{said}"))
            }
            NOT_PERMITTED => {
                Error::permission(format!("{stopped} {}", automation_advice("the app")))
            }
            USER_CANCELLED => Error::cancelled(stopped),
            _ => Error::failed(stopped),
        }
    }
}

pub fn outcome_unknown(cause: &str) -> Error {
    Error::outcome_unknown(format!(
        "{cause} The outcome is unknown: it may have done some or all of its work, and an app may still be at it. Check before running it again."
    ))
}
