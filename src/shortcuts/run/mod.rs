//! `shortcuts.run`, and the checking and planning of a run, which a chain shares.

pub mod chain;
mod cli_fallback;
mod delivery;
mod failure;
pub mod items;
mod output;
pub mod runner;
mod turns;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use self::items::Item;
use super::created::rules::add_steps_of;
use super::library::Shortcut;
use super::{RUN, Shortcuts};
use crate::action::{Action, Context, Inverse, Planned};
use crate::error::{Error, Result};
use crate::policy::{Effect, Plan};
use crate::text::{given, quoted};

const DEFAULT_TIMEOUT_SECONDS: u64 = 120;
const MAX_INPUT_MB: usize = 16;
/// Each item is two arguments, and macOS limits a command line.
const MAX_ITEMS: usize = 1000;
const PATH_AS_TEXT: &str = "`input` is the path of a file, and was passed as text. To pass the file \
    itself, put it in `files`.";

#[derive(Deserialize, JsonSchema)]
struct Input {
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

/// Holds a caller's `input` and `files`, once they have been checked.
struct Inputs {
    items: Vec<Item>,
    /// This is a note for a caller who seems to have passed a file as text.
    hint: Option<&'static str>,
}

pub fn action(shortcuts: &Arc<Shortcuts>) -> Action {
    let description = "Run one of the user's macOS Shortcuts and return its output. If unsure of \
        the name, use list_shortcuts first.";
    Action::new(RUN, Effect::Run, description, shortcuts, plan)
        .compact_tool("run_shortcut")
        .keywords("execute start launch trigger automation routine")
}

async fn plan(shortcuts: Arc<Shortcuts>, input: Input, context: Context) -> Result<Planned> {
    let inputs = Inputs::check(&shortcuts, input.input, input.files).await?;
    let (shortcut, library) = shortcuts.library.resolve(&input.name).await?;
    let summary = format!("Run the shortcut {}", quoted(shortcut.label()));
    let chain = std::slice::from_ref(&shortcut);
    let mut plan = inputs.plan(summary, chain);
    let copies = add_steps_of(&shortcuts, chain, &mut plan, &context).await?;
    Ok(plan.commit(async move {
        copies.approve(&shortcuts).await;
        let timeout = timeout(input.timeout_seconds);
        let running = shortcuts
            .runner
            .run(&shortcut, inputs.items, timeout, &context);
        let mut returned = running.await?;
        if let Some(purpose) = input.purpose.as_deref().and_then(given) {
            let warning = shortcuts.purposes.record(&shortcut, library, purpose).await;
            returned.notes.extend(warning);
        }
        let output = output::present(&shortcuts.mac, &shortcut, returned, &context).await;
        Ok(output
            .with_notes(inputs.hint)
            .with_inverse(Inverse::Irreversible))
    }))
}

pub fn timeout(seconds: Option<u64>) -> Duration {
    Duration::from_secs(seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS))
}

impl Inputs {
    async fn check(
        shortcuts: &Shortcuts,
        text: Option<String>,
        files: Vec<String>,
    ) -> Result<Self> {
        let text = text.unwrap_or_default();
        if text.len() > MAX_INPUT_MB << 20 {
            return Err(Error::bad_input(format!(
                "`input` is over the limit of {MAX_INPUT_MB} MB. Pass a file in `files` instead."
            )));
        }
        if files.len() > MAX_ITEMS {
            return Err(Error::bad_input(format!(
                "`files` takes at most {MAX_ITEMS} paths. Pass their folder, or make several calls."
            )));
        }
        let rules = &shortcuts.mac.files;
        let paths = rules.all_existing(files).await?;
        let is_path = text.len() <= 1024
            && text.contains('/')
            && rules.all_existing(vec![text.clone()]).await.is_ok();
        let text = (!text.is_empty()).then(|| Item::Data(text.into()));
        Ok(Self {
            items: text
                .into_iter()
                .chain(paths.into_iter().map(Item::File))
                .collect(),
            hint: is_path.then_some(PATH_AS_TEXT),
        })
    }

    /// Starts a plan that gives these inputs to the first shortcut of `chain`.
    fn plan(&self, summary: String, chain: &[Shortcut]) -> Plan {
        let mut plan = Plan::new(Effect::Run, summary);
        for item in &self.items {
            match item {
                Item::File(path) => plan.add_items("File", [path.display().to_string()]),
                Item::Data(text) => plan.show_excerpt("Input", text.as_str().unwrap_or_default()),
            };
        }
        // Any shortcut may hand the caller's input on to the later ones.
        for shortcut in chain {
            plan.add_shortcut(shortcut.used(!self.items.is_empty()));
        }
        plan
    }
}
