//! `script.tell`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::source::line_at;
use super::{Execution, Source, string_literal, timeout};
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::task::blocking;

const LINES_BEFORE_COMMAND: usize = 2;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name or a bundle id.
    app: String,
    /// What goes inside the tell block, such as `get name of window 1`.
    command: String,
    /// How long to wait. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let Input { app, command, .. } = input;
    if command.trim().is_empty() {
        return Err(Error::bad_input("`command` is empty."));
    }
    let installed = Arc::clone(&mac.installed);
    let app = blocking(move || installed.find(&app)).await??.app.clone();
    let timeout = timeout(input.timeout_seconds);
    let script = format!(
        "with timeout of {} seconds\ntell application id {}\n{command}\nend tell\nend timeout\n",
        timeout.as_secs(),
        string_literal(&app.bundle_id)
    );
    let last_line = line_at(&command, usize::MAX);
    let execution = Execution {
        source: Source::AppleScript(script),
        arguments: Vec::new(),
        timeout,
        // A block that the command leaves open is noticed only in the lines after it.
        authors_line: Box::new(move |line| {
            (line > LINES_BEFORE_COMMAND).then(|| (line - LINES_BEFORE_COMMAND).min(last_line))
        }),
    };
    let mut plan = Source::AppleScript(command).draft(&format!("Tell {}", app.name), None);
    plan.apps.push(app);
    // A command can close the block, and then do whatever a script can.
    plan.acts_as("script.run");
    Ok(plan.committing(async move { execution.run(&mac, &context).await }))
}
