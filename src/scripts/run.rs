//! `script.run`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::source::Given;
use super::{Execution, Source, shown_value};
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};

/// Under the smallest limit that macOS has had for a command line.
const MAX_ARGUMENT_BYTES: usize = 200_000;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    script: Given,
    /// Texts for `on run argv` or `function run(argv)`.
    #[serde(default)]
    arguments: Vec<String>,
    /// How long to wait. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (source, file) = input.script.load(&mac.files).await?;
    let arguments = input.arguments;
    let fit_a_command_line = arguments.iter().all(|text| !text.contains('\0'))
        && arguments.iter().map(|text| text.len() + 9).sum::<usize>() <= MAX_ARGUMENT_BYTES;
    if !fit_a_command_line && !matches!(source, Source::JavaScript(_)) {
        return Err(Error::bad_input(format!(
            "AppleScript's arguments can hold {MAX_ARGUMENT_BYTES} bytes, and no NUL. Pass the path of a file instead."
        )));
    }
    let mut plan = source.draft("Run", file);
    plan.targets
        .extend(arguments.iter().map(|text| ("Argument", shown_value(text))));
    let execution = Execution::with_arguments(source, arguments, input.timeout_seconds);
    Ok(plan.committing(async move { execution.run(&mac, &context).await }))
}
