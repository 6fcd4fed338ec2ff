//! Runs a shortcut, through Shortcuts Events or with `shortcuts run`, and adds the run to the history.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use futures_util::TryFutureExt;
use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::cli_fallback::CliFallback;
use super::delivery::{Deliveries, Delivery};
use super::failure::{RunErrors, means_not_delivered};
use super::items::{Item, Returned};
use super::output::present;
use super::turns::Turns;
use crate::action::{Context, Output};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::{ProcessError, ScriptError, error_number, private_file, private_text_file};
use crate::shortcuts::library::Shortcut;
use crate::shortcuts::library::cache::LibraryCache;
use crate::store::Store;
use crate::text::{json_text, quoted};

pub const SCRIPT: &str = include_str!("run_shortcut.applescript");

const RUNS_AT_ONCE: usize = 8;
/// The Apple event times out first, with its own error. This only ends a stuck `osascript`.
const PROCESS_GRACE: Duration = Duration::from_secs(3);
const MAX_LITERAL_BYTES: usize = 100_000;
const ID_OF_NO_SHORTCUT: &str = "00000000-0000-0000-0000-000000000000";
const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
/// Shortcuts Events counts as busy if it takes longer than this over a request that runs nothing.
const PROMPT_ANSWER: Duration = Duration::from_secs(2);
const TEXT_FILE: &str = "Result.txt";

const EVENTS_MAY_DROP: &str = "If a result is missing although the shortcut outputs one: Shortcuts Events can drop \
    objects such as reminders. Have it output text, or set SHORTCUTS_MCP_RUNNER=cli.";
const FOLDER_MAY_DROP: &str = "If a result is missing although the shortcut outputs one: `shortcuts run` may have \
    dropped it, so until the server quits its later runs ask for text.";
const COMMAND_MAY_DROP: &str =
    "If a result is missing although the shortcut outputs one, try SHORTCUTS_MCP_RUNNER=events.";

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum RunnerKind {
    /// Shortcuts Events: dialogs appear; needs the Automation permission
    Events,
    /// `shortcuts run`: needs no permission, but may add "Stop and Output" to a shortcut for good
    Cli,
    /// Shortcuts Events, with a dialog that offers `shortcuts run` if that is refused or unreachable
    Auto,
}

enum AttemptError {
    /// Shortcuts Events takes no request at all, so nothing ran, and `shortcuts run` may be offered.
    Unreached(Error),
    Failed(Error),
}

type Attempt = std::result::Result<Returned, AttemptError>;

impl From<Error> for AttemptError {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl AttemptError {
    fn into_error(self) -> Error {
        let (Self::Unreached(error) | Self::Failed(error)) = self;
        error
    }
}

pub struct Runner {
    mac: Arc<Mac>,
    store: Arc<Store>,
    library: Arc<LibraryCache>,
    kind: RunnerKind,
    fallback: CliFallback,
    deliveries: Deliveries,
    turns: Turns,
    /// This limits how many shortcuts run at once. The others wait in order of arrival.
    permits: Semaphore,
}

impl Runner {
    pub fn new(
        mac: &Arc<Mac>,
        store: &Arc<Store>,
        library: &Arc<LibraryCache>,
        kind: RunnerKind,
    ) -> Self {
        Self {
            mac: Arc::clone(mac),
            store: Arc::clone(store),
            library: Arc::clone(library),
            kind,
            fallback: CliFallback::default(),
            deliveries: Deliveries::default(),
            turns: Turns::new(),
            permits: Semaphore::new(RUNS_AT_ONCE),
        }
    }

    /// Waits its turn, and runs the shortcut. The run is in the history before this returns.
    pub async fn run(
        &self,
        shortcut: &Shortcut,
        inputs: Vec<Item>,
        timeout: Duration,
        context: &Context,
    ) -> Result<Returned> {
        let (name, unanswered) = (&shortcut.name, self.fallback.unanswered());
        let errors = RunErrors { name, timeout };
        let _permit = self.acquire_permit(name, context).await?;
        let attempt = || async {
            let running = async {
                if self.kind == RunnerKind::Cli || self.fallback.is_allowed() {
                    Ok(self.for_unknown_result(shortcut, &inputs, &errors).await?)
                } else {
                    self.through_events(shortcut, &inputs, &errors).await
                }
            };
            let started = Instant::now();
            let result = self.watch(shortcut, running, &errors, context).await;
            (result, started.elapsed())
        };
        let (mut result, mut took) = attempt().await;
        if let Err(AttemptError::Unreached(error)) = result {
            // The run that follows has its whole timeout, and the dialog is no part of its duration.
            let offer = self
                .fallback
                .offer(&self.mac.system, unanswered, error, context);
            (result, took) = match Box::pin(offer).await {
                Ok(()) => attempt().await,
                Err(error) => (Err(error.into()), took),
            };
        }
        let mut result = result.map_err(AttemptError::into_error);
        let error = result.as_ref().err().map(|error| error.kind);
        let saving = self
            .store
            .record_run(name, shortcut.id.as_deref(), took, error);
        if let Err(unsaved) = saving.await {
            tracing::warn!("{unsaved}");
            let note = format!("This run is not in the history. {unsaved}");
            match &mut result {
                Ok(returned) => returned.notes.push(note),
                Err(error) => error.message += &format!("\n{note}"),
            }
        }
        result
    }

    /// Runs an intent's wrapper with `shortcuts run`, and leaves no history. The caller has applied
    /// the policy. The input is a JSON file of `arguments`, and then `files`. `NotFound` means that
    /// the user has removed the wrapper, and that nothing ran.
    pub async fn run_wrapper(
        &self,
        wrapper: &Shortcut,
        arguments: &Value,
        files: &[PathBuf],
        gives_files: bool,
        timeout: Duration,
        context: &Context,
    ) -> Result<Output> {
        let json = private_file(arguments.to_string().as_bytes(), ".json")
            .map_err(ProcessError::NoTemporaryFile)?;
        let paths = [json.to_path_buf()].into_iter().chain(files.to_vec());
        let inputs: Vec<_> = paths.map(Item::File).collect();
        let delivery = if gives_files {
            Delivery::Folder
        } else {
            Delivery::TextFile
        };
        let name = &wrapper.name;
        let errors = RunErrors { name, timeout };
        let _permit = self.acquire_permit(name, context).await?;
        let running = self.through_command(delivery, wrapper, &inputs, &errors);
        let watching = self.watch(wrapper, running.err_into(), &errors, context);
        let returned = watching.await.map_err(AttemptError::into_error)?;
        Ok(present(&self.mac, wrapper, returned, context).await)
    }

    async fn acquire_permit(&self, name: &str, context: &Context) -> Result<SemaphorePermit<'_>> {
        context.set_status(format!("{} is waiting for other runs to end", quoted(name)));
        let permit = context.cancel.run_until_cancelled(self.permits.acquire());
        (permit.await.and_then(|permit| permit.ok()))
            .filter(|_| !context.cancel.is_cancelled())
            .ok_or_else(Error::cancelled_before_start)
    }

    /// Waits for a run until the call is cancelled.
    async fn watch(
        &self,
        shortcut: &Shortcut,
        running: impl Future<Output = Attempt>,
        errors: &RunErrors<'_>,
        context: &Context,
    ) -> Attempt {
        context.set_status(format!("Running {}", quoted(errors.name)));
        match context.cancel.run_until_cancelled(running).await {
            None => Err(errors.abandoned().into()),
            Some(Err(AttemptError::Failed(error)))
                if error.kind == ErrorKind::NotFound && !self.is_gone(shortcut).await =>
            {
                Err(errors.not_gone().into())
            }
            Some(result) => result,
        }
    }

    /// A shortcut's own Run Shortcut action can also fail with "not found", so only a new listing
    /// proves that nothing ran. On macOS 12, which goes by name, a listed one can be missed too.
    async fn is_gone(&self, shortcut: &Shortcut) -> bool {
        self.library.discard().await;
        let Some(id) = &shortcut.id else { return true };
        let library = self.library.get().await;
        library.is_ok_and(|library| library.lookup(id).next().is_none())
    }

    async fn through_events(
        &self,
        shortcut: &Shortcut,
        inputs: &[Item],
        errors: &RunErrors<'_>,
    ) -> Attempt {
        let key_form = if shortcut.id.is_some() { "id" } else { "name" };
        let turn = self.turns.join(errors.timeout).await;
        let wait = match turn.is_alone {
            true => errors.timeout,
            false => turn.longest_timeout() * RUNS_AT_ONCE as u32,
        };
        let seconds = wait.as_secs().to_string();
        let mut arguments: Vec<OsString> = [key_form, shortcut.key(), &seconds]
            .map(OsString::from)
            .into();
        let mut text_files = Vec::new();
        for input in inputs {
            let (kind, value) = match input {
                Item::File(path) => ("file", path.into()),
                Item::Data(data) => text_argument(&text_of(data), &mut text_files)?,
            };
            arguments.extend([kind.into(), value]);
        }
        let system = &self.mac.system;
        let is_responsive = || async {
            let number = self.probe(PROMPT_ANSWER).await;
            number.is_some_and(|number| number != error_number::TIMED_OUT)
        };
        let result = tokio::select! {
            biased;
            result = system.applescript(SCRIPT, arguments, wait + PROCESS_GRACE) => result,
            () = turn.expiry(is_responsive), if !turn.is_alone => return Err(errors.timed_out().into()),
        };
        match &result {
            Err(ScriptError::Failed(failure)) if failure.number == error_number::TIMED_OUT => {
                drop(turn)
            }
            _ => turn.answered(),
        }
        let printed = match result {
            Ok(printed) => printed,
            Err(error) => return Err(self.diagnose(error, inputs, errors).await),
        };
        let mut returned = Returned::from_source(printed, system, &self.mac.files);
        if returned.items.is_empty() {
            returned.notes.push(EVENTS_MAY_DROP.to_owned());
        }
        Ok(returned)
    }

    /// An action inside a shortcut might fail with the same number as a refusal, so the number
    /// alone does not prove that nothing ran. A second request, which can run nothing, does.
    async fn diagnose(
        &self,
        error: ScriptError,
        inputs: &[Item],
        errors: &RunErrors<'_>,
    ) -> AttemptError {
        let first = match &error {
            ScriptError::Failed(first) if means_not_delivered(first.number) => first,
            _ => return errors.of_events(error, inputs).into(),
        };
        let is_confirmed = self.probe(PROBE_TIMEOUT).await == Some(first.number);
        match (is_confirmed, self.kind) {
            (true, RunnerKind::Auto) => AttemptError::Unreached(errors.of_script(error)),
            (true, _) => errors.of_script(error).into(),
            (false, _) => errors.unconfirmed(first).into(),
        }
    }

    /// Asks Shortcuts Events to run a shortcut that does not exist, and gives its error's number.
    async fn probe(&self, timeout: Duration) -> Option<i32> {
        let seconds = timeout.as_secs().to_string();
        let arguments = Vec::from(["id", ID_OF_NO_SHORTCUT, &seconds].map(OsString::from));
        let system = &self.mac.system;
        match system
            .applescript(SCRIPT, arguments, timeout + PROCESS_GRACE)
            .await
        {
            Err(ScriptError::Failed(failure)) => Some(failure.number),
            _ => None,
        }
    }

    /// Uses `shortcuts run` for a shortcut whose kind of result is not known in advance.
    async fn for_unknown_result(
        &self,
        shortcut: &Shortcut,
        inputs: &[Item],
        errors: &RunErrors<'_>,
    ) -> Result<Returned> {
        let delivery = self.deliveries.choose(shortcut.key());
        let mut returned = self
            .through_command(delivery, shortcut, inputs, errors)
            .await?;
        let next_delivery = self.deliveries.choose(shortcut.key());
        let note = match (returned.items.is_empty(), delivery, next_delivery) {
            (true, Delivery::Folder, Delivery::TextFile) => FOLDER_MAY_DROP,
            (true, ..) if self.kind == RunnerKind::Cli => COMMAND_MAY_DROP,
            (false, Delivery::TextFile, _) => {
                "The result was asked for as text, because an earlier run gave nothing."
            }
            _ => return Ok(returned),
        };
        returned.notes.push(note.to_owned());
        Ok(returned)
    }

    async fn through_command(
        &self,
        delivery: Delivery,
        shortcut: &Shortcut,
        inputs: &[Item],
        errors: &RunErrors<'_>,
    ) -> Result<Returned> {
        let mut command = self.mac.system.program("shortcuts").arg("run");
        let mut texts = Vec::new();
        for input in inputs {
            match input {
                Item::File(path) => command = command.arg("-i").arg(path),
                Item::Data(data) => {
                    // A `.txt` would arrive as a file, and there is only one stdin.
                    if texts.is_empty() {
                        command = command.args(["-i", "-"]);
                    }
                    texts.push(text_of(data));
                }
            }
        }
        if !texts.is_empty() {
            command = command.stdin(texts.join("\n"));
        }
        // On a full disk, text still comes on stdout.
        let folder = self.mac.files.result_folder().ok();
        if let Some(folder) = &folder {
            let (name, options) = match delivery {
                Delivery::TextFile => (TEXT_FILE, &["--output-type", "public.plain-text"][..]),
                Delivery::Folder => ("", &[][..]),
            };
            command = command
                .arg("-o")
                .arg(folder.path().join(name))
                .args(options);
        }
        let finished = command
            .args(["--", shortcut.key()])
            .run(errors.timeout)
            .await;
        let finished = finished.map_err(|error| errors.of_process(error))?;
        if !finished.status.success() {
            // The message is in the user's language, but it names our folder only if saving the
            // output failed.
            let said = finished.error_message();
            let name = folder
                .as_ref()
                .and_then(|folder| folder.path().file_name()?.to_str());
            if delivery == Delivery::Folder && name.is_some_and(|name| said.contains(name)) {
                self.deliveries.record(shortcut.key(), 0);
                return Err(errors.result_not_saved(&said));
            }
            return Err(errors.of_command(&finished));
        }
        let mut returned = Returned::default();
        if let Some(mut folder) = folder {
            // With several results, the file's path becomes a folder.
            let several = folder.path().join(TEXT_FILE);
            let written = if delivery == Delivery::TextFile && several.is_dir() {
                &several
            } else {
                folder.path()
            };
            returned = Returned::from_folder(written).map_err(|cause| {
                Error::outcome_unknown(format!(
                    "The shortcut ran, but its result could not be read: {cause}."
                ))
            })?;
            if delivery == Delivery::Folder && finished.stdout.is_empty() {
                self.deliveries.record(shortcut.key(), returned.items.len());
            }
            let is_file = |item: &Item| matches!(item, Item::File(_));
            folder.disable_cleanup(returned.items.iter().any(is_file));
        }
        if returned.items.is_empty() && !finished.stdout.is_empty() {
            returned.items.push(Item::Data(finished.stdout.into()));
        }
        Ok(returned)
    }
}

/// Borrows where it can, since an input may be megabytes long.
fn text_of(data: &Value) -> Cow<'_, str> {
    data.as_str()
        .map_or_else(|| json_text(data.clone()).into(), Cow::from)
}

/// Text goes through a private file. It is an argument only where no file can carry it:
/// AppleScript cannot read an empty one, and a full disk cannot hold one.
fn text_argument(
    text: &str,
    files: &mut Vec<tempfile::TempPath>,
) -> Result<(&'static str, OsString)> {
    if text.is_empty() {
        return Ok(("literal", text.into()));
    }
    match private_text_file(text) {
        Ok(file) => {
            let path = file.to_path_buf();
            files.push(file);
            Ok(("text", path.into()))
        }
        Err(cause)
            if cause.kind() == std::io::ErrorKind::StorageFull
                && text.len() <= MAX_LITERAL_BYTES =>
        {
            Ok(("literal", text.into()))
        }
        Err(cause) => Err(ProcessError::NoTemporaryFile(cause).into()),
    }
}
