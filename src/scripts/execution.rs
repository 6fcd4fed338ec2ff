//! Runs or compiles one script in a process of its own, and turns what that prints into JSON.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::failure::{Failure, outcome_unknown};
use super::{Source, argv};
use crate::action::{Context, Output};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::{Finished, Process, ProcessError, System, private_folder, private_text_file};
use crate::shortcuts::json_from_source;
use crate::text::{replace_lone_surrogates, shorten};

pub const JAVASCRIPT_RUNNER: &str = include_str!("run_javascript.js");

const DEFAULT_SECONDS: u64 = 120;
/// Compiling may start an app, to read its dictionary.
const COMPILE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_LOG_CHARS: usize = 10_000;

pub struct Execution {
    pub source: Source,
    pub arguments: Vec<String>,
    pub timeout: Duration,
    /// Maps a line of `source` to its number in the author's text, or to none if we added the line.
    pub original_line: Box<dyn Fn(usize) -> Option<usize> + Send + Sync>,
}

/// [`JAVASCRIPT_RUNNER`] prints this as its last line.
#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum RunnerReply {
    Returned(Value),
    Threw(Failure),
}

pub fn timeout(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_SECONDS))
}

impl Execution {
    /// Prepares the caller's own script, and keeps its arguments off the command line where it can.
    pub fn with_arguments(source: Source, arguments: Vec<String>, seconds: Option<u64>) -> Self {
        let filled = match &source {
            Source::AppleScript(code) if !arguments.is_empty() => {
                argv::written_in(code, &arguments)
            }
            _ => None,
        };
        let (source, arguments, added_after) = match filled {
            // `on run {a, b}` still needs as many arguments as it names, so empty ones are passed.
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
            original_line: Box::new(move |line| Some(line - usize::from(line > added_after))),
        }
    }

    pub async fn run(&self, mac: &Mac, context: &Context) -> Result<Output> {
        if context.cancel.is_cancelled() {
            return Err(Error::cancelled_before_start());
        }
        context.set_status("Running the script");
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
        let file = self
            .source
            .private_copy()
            .map_err(ProcessError::NoTemporaryFile)?;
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
        let file = private_text_file(&request).map_err(ProcessError::NoTemporaryFile)?;
        let osascript = mac.system.program("osascript");
        let runner = osascript.args(["-l", "JavaScript", "-e", JAVASCRIPT_RUNNER, "--"]);
        let finished = self.finish(runner.arg(&file)).await?;
        if !finished.status.success() {
            return Err(crashed(&finished));
        }
        let stdout = finished.stdout.trim_end();
        let (printed, last_line) = stdout.rsplit_once('\n').unwrap_or(("", stdout));
        let mut reply = last_line.as_bytes().to_vec();
        replace_lone_surrogates(&mut reply);
        match serde_json::from_slice(&reply) {
            Ok(RunnerReply::Returned(result)) => {
                Ok(output(result, &format!("{}{printed}", finished.stderr)))
            }
            // `eval` does not say where a syntax error is, but the compiler does.
            Ok(RunnerReply::Threw(failure)) if failure.message.starts_with("SyntaxError") => {
                let mistake = syntax_error(&mac.system, &self.source).await;
                Err(self.explain(mistake.ok().flatten().unwrap_or(failure)))
            }
            Ok(RunnerReply::Threw(failure)) => Err(self.explain(failure)),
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
                ProcessError::TimedOut { timeout, .. } => outcome_unknown(&format!(
                    "The script was stopped after {} s.",
                    timeout.as_secs()
                )),
                cause if cause.started() => outcome_unknown(&cause.to_string()),
                cause => cause.into(),
            })
    }

    fn explain(&self, mut failure: Failure) -> Error {
        failure.line = failure.line.and_then(&self.original_line);
        failure.explain()
    }
}

/// Compiles a script without running it.
pub(super) async fn syntax_error(system: &System, source: &Source) -> Result<Option<Failure>> {
    let file = source
        .private_copy()
        .map_err(ProcessError::NoTemporaryFile)?;
    let folder = private_folder().map_err(ProcessError::NoTemporaryFile)?;
    let compiler = system
        .program("osacompile")
        .args(["-l", source.language(), "-o"])
        .arg(folder.path().join("checked.scpt"))
        .arg(&file);
    let finished = compiler.run(COMPILE_TIMEOUT).await?;
    if finished.status.success() {
        return Ok(None);
    }
    match Failure::read(&finished.stderr, &file, source) {
        Some(mistake) => Ok(Some(mistake)),
        None => Err(Error::failed(format!(
            "The syntax could not be checked: {}",
            finished.error_message()
        ))),
    }
}

fn crashed(finished: &Finished) -> Error {
    let said = shorten(&finished.error_message(), MAX_LOG_CHARS);
    outcome_unknown(&format!("osascript stopped early: {said}."))
}

fn output(result: Value, log: &str) -> Output {
    let mut value = json!({"result": result});
    if !log.trim().is_empty() {
        value["log"] = shorten(log.trim(), MAX_LOG_CHARS).into();
    }
    Output::new(value)
}
