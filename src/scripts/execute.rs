//! Runs one script in an `osascript` of its own, and turns what it prints into JSON.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, cannot_hand_over, outcome_unknown};
use super::{Source, argv, check};
use crate::action::{Context, Output};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::{Finished, Process, ProcessError, private_text_file};
use crate::shortcuts::json_from_source;
use crate::text::{replace_lone_surrogates, shorten};

pub const JAVASCRIPT_RUNNER: &str = include_str!("run_javascript.js");

const DEFAULT_SECONDS: u64 = 120;
const LOG_CHARS: usize = 10_000;

pub struct Execution {
    pub source: Source,
    pub arguments: Vec<String>,
    pub timeout: Duration,
    /// From a line of `source` to the line that its author wrote, if they wrote it.
    pub authors_line: Box<dyn Fn(usize) -> Option<usize> + Send + Sync>,
}

/// The runner's last line.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Returned(Value),
    Threw(Failure),
}

pub fn timeout(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_SECONDS))
}

impl Execution {
    /// The caller's own script, with its arguments kept off the command line where they can be.
    pub fn with_arguments(source: Source, arguments: Vec<String>, seconds: Option<u64>) -> Self {
        let filled = match &source {
            Source::AppleScript(code) if !arguments.is_empty() => {
                argv::written_in(code, &arguments)
            }
            _ => None,
        };
        let (source, arguments, added_after) = match filled {
            // `on run {a, b}` still needs as many as it names.
            Some((code, line)) => (
                Source::AppleScript(code),
                vec![String::new(); arguments.len()],
                line,
            ),
            None => (source, arguments, usize::MAX),
        };
        Self {
            source,
            arguments,
            timeout: timeout(seconds),
            authors_line: Box::new(move |line| Some(line - usize::from(line > added_after))),
        }
    }

    pub async fn run(&self, mac: &Mac, context: &Context) -> Result<Output> {
        if context.cancel.is_cancelled() {
            return Err(Error::cancelled_before_start());
        }
        context.report("Running the script");
        let running = async {
            match &self.source {
                Source::JavaScript(code) => self.javascript(mac, code).await,
                Source::AppleScript(_) | Source::Compiled(_) => self.applescript(mac).await,
            }
        };
        let ran = context.cancel.run_until_cancelled(running).await;
        ran.unwrap_or_else(|| Err(outcome_unknown("The script was cancelled.")))
    }

    async fn applescript(&self, mac: &Mac) -> Result<Output> {
        let file = self.source.private_copy().map_err(cannot_hand_over)?;
        let osascript = mac.system.program("osascript").args(["-s", "s", "--"]);
        let finished = self
            .finish(osascript.arg(&file).args(&self.arguments))
            .await?;
        if !finished.status.success() {
            let failure = Failure::read(&finished.stderr, &file, &self.source);
            return Err(failure.map_or_else(|| crashed(&finished), |known| self.explain(known)));
        }
        let (result, notes) = json_from_source(&finished.stdout, &mac.system, &mac.files);
        Ok(output(result, &finished.stderr).with_notes(notes))
    }

    async fn javascript(&self, mac: &Mac, code: &str) -> Result<Output> {
        let request = json!({"code": code, "argv": self.arguments}).to_string();
        let file = private_text_file(&request).map_err(cannot_hand_over)?;
        let osascript = mac.system.program("osascript");
        let runner = osascript.args(["-l", "JavaScript", "-e", JAVASCRIPT_RUNNER, "--"]);
        let finished = self.finish(runner.arg(&file)).await?;
        if !finished.status.success() {
            return Err(crashed(&finished));
        }
        let stdout = finished.stdout.trim_end();
        let (printed, last_line) = stdout.rsplit_once('\n').unwrap_or(("", stdout));
        let mut answer = last_line.as_bytes().to_vec();
        replace_lone_surrogates(&mut answer);
        match serde_json::from_slice(&answer) {
            Ok(Answer::Returned(result)) => {
                Ok(output(result, &format!("{}{printed}", finished.stderr)))
            }
            // `eval` does not say where a syntax error is, but the compiler does.
            Ok(Answer::Threw(failure)) if failure.message.starts_with("SyntaxError") => {
                let mistake = check::first_mistake(&mac.system, &self.source).await;
                Err(self.explain(mistake.ok().flatten().unwrap_or(failure)))
            }
            Ok(Answer::Threw(failure)) => Err(self.explain(failure)),
            Err(_) => Ok(output(stdout.into(), &finished.stderr).with_notes([
                "The script ended without a result that could be read, so this is what it printed."
                    .to_owned(),
            ])),
        }
    }

    async fn finish(&self, osascript: Process) -> Result<Finished> {
        osascript
            .run(self.timeout)
            .await
            .map_err(|cause| match cause {
                ProcessError::TimedOut { deadline, .. } => outcome_unknown(&format!(
                    "The script was stopped after {} s.",
                    deadline.as_secs()
                )),
                cause if cause.started() => outcome_unknown(&cause.to_string()),
                cause => cause.into(),
            })
    }

    fn explain(&self, mut failure: Failure) -> Error {
        failure.line = failure.line.and_then(&self.authors_line);
        failure.explain()
    }
}

fn crashed(finished: &Finished) -> Error {
    let said = shorten(&finished.complaint(), LOG_CHARS);
    outcome_unknown(&format!("osascript stopped early: {said}."))
}

fn output(result: Value, log: &str) -> Output {
    let mut value = json!({"result": result});
    if !log.trim().is_empty() {
        value["log"] = shorten(log.trim(), LOG_CHARS).into();
    }
    Output::new(value)
}
