//! The two ways to run a shortcut: through Shortcuts Events, or with `shortcuts run`.

use std::borrow::Cow;
use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::delivery::{Deliveries, Delivery};
use super::failure::{Failure, means_not_delivered};
use super::items::{Item, Returned};
use super::listing::Shortcut;
use super::offer::Offer;
use crate::action::Output;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::{ScriptError, System, error_number, private_text_file};
use crate::policy::FileRules;

pub const SCRIPT: &str = include_str!("run_shortcut.applescript");

const RUNS_AT_ONCE: usize = 8;
/// The Apple event times out first, with its own error. This only ends a stuck `osascript`.
const PROCESS_GRACE: Duration = Duration::from_secs(3);
const MAX_LITERAL_BYTES: usize = 100_000;
const ID_OF_NO_SHORTCUT: &str = "00000000-0000-0000-0000-000000000000";
const PROBE_WAIT: Duration = Duration::from_secs(10);
const TEXT_FILE: &str = "Result.txt";

const EVENTS_MAY_DROP: &str = "If a result is missing although the shortcut outputs one: Shortcuts Events can drop \
    objects such as reminders. Have it output text, or set SHORTCUTS_MCP_RUNNER=cli.";
const FOLDER_MAY_DROP: &str = "If a result is missing although the shortcut outputs one: `shortcuts run` may have \
    dropped it, so until the server quits its later runs ask for text.";
const COMMAND_MAY_DROP: &str =
    "If a result is missing although the shortcut outputs one, try SHORTCUTS_MCP_RUNNER=events.";

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Route {
    /// Shortcuts Events: dialogs appear; needs the Automation permission
    Events,
    /// `shortcuts run`: needs no permission, but may add "Stop and Output" to a shortcut for good
    Cli,
    /// Shortcuts Events, with a dialog that offers `shortcuts run` if that is refused or unreachable
    Auto,
}

/// How one run goes.
#[derive(Clone, Copy)]
pub enum Manner {
    /// By the route that the user chose.
    Usual,
    /// With `shortcuts run`, for a result that is known to be one text.
    ForText,
    /// With `shortcuts run`, for any result.
    ForItems,
}

/// Why a run gave no result.
pub enum Stopped {
    /// Shortcuts Events takes no request at all, so nothing ran, and `shortcuts run` may be offered.
    Unreached(Error),
    Failed(Error),
}

impl From<Error> for Stopped {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stopped {
    pub fn into_error(self) -> Error {
        let (Self::Unreached(error) | Self::Failed(error)) = self;
        error
    }
}

pub struct Runner {
    system: Arc<System>,
    files: Arc<FileRules>,
    route: Route,
    pub offer: Offer,
    deliveries: Deliveries,
    turns: Semaphore,
}

impl Runner {
    pub fn new(system: Arc<System>, files: Arc<FileRules>, route: Route) -> Self {
        Self {
            system,
            files,
            route,
            offer: Offer::default(),
            deliveries: Deliveries::default(),
            turns: Semaphore::new(RUNS_AT_ONCE),
        }
    }

    /// First come, first served.
    pub async fn turn(&self) -> Option<SemaphorePermit<'_>> {
        self.turns.acquire().await.ok()
    }

    pub async fn run(
        &self,
        manner: Manner,
        shortcut: &Shortcut,
        inputs: &[Item],
        timeout: Duration,
    ) -> std::result::Result<Returned, Stopped> {
        let failure = Failure {
            name: &shortcut.name,
            timeout,
        };
        let delivery = match manner {
            Manner::Usual if self.route == Route::Cli || self.offer.is_allowed() => {
                return Ok(self.for_unknown_result(shortcut, inputs, &failure).await?);
            }
            Manner::Usual => return self.through_events(shortcut, inputs, &failure).await,
            Manner::ForText => Delivery::TextFile,
            Manner::ForItems => Delivery::Folder,
        };
        Ok(self
            .through_command(delivery, shortcut, inputs, &failure)
            .await?)
    }

    async fn through_events(
        &self,
        shortcut: &Shortcut,
        inputs: &[Item],
        failure: &Failure<'_>,
    ) -> std::result::Result<Returned, Stopped> {
        let key_form = if shortcut.id.is_some() { "id" } else { "name" };
        let seconds = failure.timeout.as_secs().to_string();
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
        let printed = self
            .system
            .applescript(SCRIPT, arguments, failure.timeout + PROCESS_GRACE)
            .await;
        let printed = match printed {
            Ok(printed) => printed,
            Err(error) => return Err(self.diagnose(error, inputs, failure).await),
        };
        let mut returned = Returned::from_source(printed, &self.system, &self.files);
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
        failure: &Failure<'_>,
    ) -> Stopped {
        let first = match &error {
            ScriptError::Failed(first) if means_not_delivered(first.number) => first,
            _ => return failure.of_events(error, inputs).into(),
        };
        let seconds = PROBE_WAIT.as_secs().to_string();
        let arguments = Vec::from(["id", ID_OF_NO_SHORTCUT, &seconds].map(OsString::from));
        let probe = self
            .system
            .applescript(SCRIPT, arguments, PROBE_WAIT + PROCESS_GRACE);
        let is_confirmed = matches!(probe.await, Err(ScriptError::Failed(second)) if second.number == first.number);
        match (is_confirmed, self.route) {
            (true, Route::Auto) => Stopped::Unreached(failure.of_script(error)),
            // Shortcuts Events quits when it is idle, and one request can just miss it.
            (false, _) if first.number != error_number::APP_NOT_RUNNING => {
                failure.unconfirmed(first).into()
            }
            _ => failure.of_script(error).into(),
        }
    }

    async fn for_unknown_result(
        &self,
        shortcut: &Shortcut,
        inputs: &[Item],
        failure: &Failure<'_>,
    ) -> Result<Returned> {
        let delivery = self.deliveries.choose(shortcut.key());
        let mut returned = self
            .through_command(delivery, shortcut, inputs, failure)
            .await?;
        let note = match (
            returned.items.is_empty(),
            delivery,
            self.deliveries.choose(shortcut.key()),
        ) {
            (true, Delivery::Folder, Delivery::TextFile) => FOLDER_MAY_DROP,
            (true, ..) if self.route == Route::Cli => COMMAND_MAY_DROP,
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
        failure: &Failure<'_>,
    ) -> Result<Returned> {
        let mut command = self.system.program("shortcuts").arg("run");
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
        let folder = self.files.result_folder().ok();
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
            .run(failure.timeout)
            .await;
        let finished = finished.map_err(|error| failure.of_process(error))?;
        if !finished.status.success() {
            // The complaint is in the user's language, but only one about the output names our folder.
            let said = finished.complaint();
            let name = folder
                .as_ref()
                .and_then(|folder| folder.path().file_name()?.to_str());
            if delivery == Delivery::Folder && name.is_some_and(|name| said.contains(name)) {
                self.deliveries.record(shortcut.key(), 0);
                return Err(failure.result_not_saved(&said));
            }
            return Err(failure.of_command(&finished));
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
                Error::new(
                    ErrorKind::OutcomeUnknown,
                    format!("The shortcut ran, but its result could not be read: {cause}."),
                )
            })?;
            if delivery == Delivery::Folder && finished.stdout.is_empty() {
                self.deliveries.record(shortcut.key(), returned.items.len());
            }
            folder.disable_cleanup(
                returned
                    .items
                    .iter()
                    .any(|item| matches!(item, Item::File(_))),
            );
        }
        if returned.items.is_empty() && !finished.stdout.is_empty() {
            returned.items.push(Item::Data(finished.stdout.into()));
        }
        Ok(returned)
    }
}

/// Long text is not copied.
fn text_of(data: &Value) -> Cow<'_, str> {
    data.as_str()
        .map_or_else(|| Output::text_of(data.clone()).into(), Cow::from)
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
        Err(cause) => Err(Error::new(
            ErrorKind::Unavailable,
            format!(
                "Nothing ran, because the input could not be written to a temporary file: {cause}."
            ),
        )),
    }
}
