//! `shortcuts.run`, and the steps of a run that a chain shares.

use std::sync::Arc;
use std::time::{Duration, Instant};

use schemars::JsonSchema;
use serde::Deserialize;
use tokio::sync::SemaphorePermit;

use super::Shortcuts;
use super::failure::Failure;
use super::items::{Item, Returned};
use super::listing::Shortcut;
use super::runner::{Manner, Stopped};
use crate::action::{Context, Output, Planned};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::quoted;

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const MAX_INPUT_MB: usize = 16;
/// Each item is two arguments, and macOS limits a command line.
pub const MAX_ITEMS: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The shortcut's name or id.
    name: String,
    /// Text for the shortcut. For a file, use `files`.
    input: Option<String>,
    /// The user's goal in a few words, e.g. "check the weather". Always give it: it makes the shortcut easier to find later.
    purpose: Option<String>,
    /// Full paths of files for the shortcut.
    #[serde(default)]
    files: Vec<String>,
    /// How long to wait. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

/// A caller's `input` and `files`, checked.
pub struct Given {
    pub items: Vec<Item>,
    pub hint: Option<String>,
}

/// What [`Given`] adds to a plan.
pub struct Shown {
    files: Vec<(&'static str, String)>,
    text: Option<(&'static str, String)>,
}

pub async fn plan(shortcuts: Arc<Shortcuts>, input: Input, context: Context) -> Result<Planned> {
    let (given, shown) = shortcuts.check_inputs(input.input, input.files).await?;
    let (shortcut, listing) = shortcuts.library.resolve(&input.name).await?;
    let summary = format!("Run the shortcut {}", quoted(shortcut.label()));
    let mut plan = shown.add_to(Planned::legacy_draft(Effect::Run, summary));
    plan.shortcuts.push(shortcut.used(!given.items.is_empty()));
    shortcuts
        .bind_runs(&mut plan, std::slice::from_ref(&shortcut), &context)
        .await?;
    let reads_content = plan.reads_content;
    let commit = async move {
        let mut returned = shortcuts
            .run_once(
                &shortcut,
                given.items,
                timeout(input.timeout_seconds),
                &context,
            )
            .await?;
        if let Some(purpose) = input.purpose.filter(|purpose| !purpose.trim().is_empty()) {
            returned
                .notes
                .extend(shortcuts.record_purpose(&shortcut, listing, purpose).await);
        }
        let output = shortcuts.present(&shortcut, returned, &context).await;
        Ok(finished(output, given.hint, reads_content))
    };
    Ok(plan.committing(commit))
}

pub fn finished(output: Output, hint: Option<String>, reads_content: bool) -> Output {
    let output = output.with_notes(hint);
    if reads_content {
        output.written_by_others()
    } else {
        output
    }
}

pub fn timeout(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
}

impl Shown {
    pub fn add_to(self, mut plan: Planned) -> Planned {
        plan.targets.extend(self.files);
        plan.excerpt = self.text;
        plan
    }
}

impl Shortcuts {
    pub(super) async fn check_inputs(
        &self,
        text: Option<String>,
        files: Vec<String>,
    ) -> Result<(Given, Shown)> {
        let text = text.filter(|text| !text.is_empty());
        if text
            .as_ref()
            .is_some_and(|text| text.len() > MAX_INPUT_MB << 20)
        {
            return Err(Error::bad_input(format!(
                "`input` is over the limit of {MAX_INPUT_MB} MB. Pass a file in `files` instead."
            )));
        }
        if files.len() > MAX_ITEMS {
            return Err(Error::bad_input(format!(
                "`files` takes at most {MAX_ITEMS} paths. Pass their folder, or make several calls."
            )));
        }
        let paths = self.files.all_existing(files).await?;
        let is_path = match text
            .as_ref()
            .filter(|text| text.len() <= 1024 && text.contains('/'))
        {
            Some(text) => self.files.all_existing(vec![text.clone()]).await.is_ok(),
            None => false,
        };
        let hint = is_path.then(|| "`input` is the path of a file, and was passed as text. To pass the file itself, put it in `files`.".to_owned());
        let shown = Shown {
            files: paths
                .iter()
                .map(|path| ("File", path.display().to_string()))
                .collect(),
            text: text.as_deref().map(|text| Plan::excerpt_of("Input", text)),
        };
        let items = text
            .map(|text| Item::Data(text.into()))
            .into_iter()
            .chain(paths.into_iter().map(Item::File));
        Ok((
            Given {
                items: items.collect(),
                hint,
            },
            shown,
        ))
    }

    /// Waits its turn, runs, and is in the history before anyone hears the result.
    pub(super) async fn run_once(
        &self,
        shortcut: &Shortcut,
        inputs: Vec<Item>,
        timeout: Duration,
        context: &Context,
    ) -> Result<Returned> {
        let round = self.runner.offer.round();
        let _turn = self.wait_for_turn(shortcut, context).await?;
        let attempt = || async {
            let started = Instant::now();
            let result = self
                .run_now(Manner::Usual, shortcut, &inputs, timeout, context)
                .await;
            (result, started.elapsed())
        };
        let (mut result, mut took) = attempt().await;
        if let Err(Stopped::Unreached(error)) = result {
            // The run that follows has its whole timeout, and the dialog is no part of its duration.
            let offer = self.runner.offer.make(&self.system, round, error, context);
            (result, took) = match Box::pin(offer).await {
                Ok(()) => attempt().await,
                Err(error) => (Err(error.into()), took),
            };
        }
        let mut result = result.map_err(Stopped::into_error);
        let error = result.as_ref().err().map(|error| error.kind);
        let (name, id) = (&shortcut.name, shortcut.id.as_deref());
        let saving = self.store.record_run(name, id, took, error);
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

    pub(super) async fn wait_for_turn(
        &self,
        shortcut: &Shortcut,
        context: &Context,
    ) -> Result<SemaphorePermit<'_>> {
        let name = quoted(&shortcut.name);
        context.report(format!("{name} is waiting for other runs to end"));
        let turn = context.cancel.run_until_cancelled(self.runner.turn()).await;
        turn.flatten()
            .filter(|_| !context.cancel.is_cancelled())
            .ok_or_else(Error::cancelled_before_start)
    }

    pub(super) async fn run_now(
        &self,
        manner: Manner,
        shortcut: &Shortcut,
        inputs: &[Item],
        timeout: Duration,
        context: &Context,
    ) -> std::result::Result<Returned, Stopped> {
        let name = &shortcut.name;
        context.report(format!("Running {}", quoted(name)));
        let running = self.runner.run(manner, shortcut, inputs, timeout);
        let finished = context.cancel.run_until_cancelled(running).await;
        let result = finished.unwrap_or_else(|| Err(Failure { name, timeout }.abandoned().into()));
        if matches!(&result, Err(Stopped::Failed(error)) if error.kind == ErrorKind::NotFound) {
            self.library.discard_listing().await;
        }
        result
    }
}
