//! `script.run`: the caller's script, from text or a file, with its arguments.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::execution::Execution;
use super::source::{Source, SourceInput, shown_value};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;

/// This is under the smallest limit that macOS has had for a command line.
const MAX_ARGUMENT_BYTES: usize = 200_000;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Run AppleScript or JavaScript for Automation, from text or a file. Returns \
        its result as JSON.";
    Action::new("script.run", Effect::Script, description, mac, plan)
        .keywords("osascript jxa scpt execute code snippet raw custom saved")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    #[serde(flatten)]
    script: SourceInput,
    /// Texts for `on run argv` or `function run(argv)`.
    #[serde(default)]
    arguments: Vec<String>,
    /// How long to wait. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (source, file) = input.script.load(&mac.files).await?;
    let arguments = input.arguments;
    let fit_a_command_line = arguments.iter().all(|text| !text.contains('\0'))
        && arguments.iter().map(|text| text.len() + 9).sum::<usize>() <= MAX_ARGUMENT_BYTES;
    if !fit_a_command_line && !matches!(source, Source::JavaScript(_)) {
        return Err(Error::bad_input(format!(
            "AppleScript's arguments can hold {MAX_ARGUMENT_BYTES} bytes, and no NUL. Pass the path of a file instead."
        )));
    }
    let mut plan = source.plan("Run", file);
    plan.add_targets("Argument", arguments.iter().map(|text| shown_value(text)));
    let execution = Execution::with_arguments(source, arguments, input.timeout_seconds);
    Ok(plan.commit(async move { execution.run(&mac, &context).await }))
}
