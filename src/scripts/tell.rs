//! `script.tell`: the caller's AppleScript, inside a `tell` block for one app.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::execution::{Execution, timeout};
use super::source::{Source, line_at, string_literal};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::task::blocking;

const LINES_BEFORE_COMMAND: usize = 2;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Tell one app a line of AppleScript. Returns its result as JSON.";
    Action::new("script.tell", Effect::Script, description, mac, plan)
        .keywords("osascript application block raw statement one-liner")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or a bundle id.
    app: String,
    /// What goes inside the tell block, such as `get name of window 1`.
    command: String,
    /// How long to wait. Default 120.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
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
        original_line: Box::new(move |line| {
            (line > LINES_BEFORE_COMMAND).then(|| (line - LINES_BEFORE_COMMAND).min(last_line))
        }),
    };
    let mut plan = Source::AppleScript(command).plan(&format!("Tell {}", app.name), None);
    // A command can close the block, and then do whatever a script can.
    plan.add_app(app).acts_as("script.run");
    Ok(plan.commit(async move { execution.run(&mac, &context).await }))
}
