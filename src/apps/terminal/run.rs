//! `terminal.run`. It never types into an open tab, where the command would be joined to whatever
//! is at the prompt, or go to the program that is running there.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{READ, app, tabs};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Step, Value};
use crate::policy::Effect;
use crate::text::is_invisible;

/// A tty drops what is typed beyond 1,024 bytes before the shell reads it, and half a command may
/// be a dangerous one.
const MAX_BYTES: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// What to type at the prompt. It starts in the home folder.
    command: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Started {
    /// The new tab's.
    id: Option<String>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let command = input.command.trim().replace("\r\n", "\n");
    if command.is_empty() || command.len() > MAX_BYTES {
        return Err(Error::bad_input(format!(
            "`command` must hold 1 to {MAX_BYTES} bytes. Put a longer one in a file."
        )));
    }
    if command.contains(|c| is_invisible(c) || ['\t', '\r'].contains(&c)) {
        return Err(Error::bad_input(
            "`command` holds a tab or an invisible character. The shell may take it for a key, and run something other than what is shown.",
        ));
    }
    let mut plan = Planned::legacy_draft(Effect::Script, "Run a command in a new Terminal window");
    plan.targets.push(("Command", command.replace('\n', " ⏎ ")));
    // A shell can start osascript.
    plan.acts_as("script.run");
    Ok(plan.committing(async move {
        let ops = [
            Op::command("do script", Some(command.into()), []),
            Op::get(Path::result_of(0).to("tty")).may_fail(),
            Op::command("activate", None, []),
        ];
        let mut session = mac.engine.session(&app(), &context.cancel).await?;
        let attempt = session.attempt(&ops, |_| ()).await;
        // Once Terminal has the command, no later failure may suggest running it again.
        let id = match &attempt.results[..] {
            [] => {
                return Err(attempt
                    .interruption
                    .unwrap_or_else(|| Error::failed("Terminal gave no answer.")));
            }
            [Err(error), ..] => return Err(error.explain("Terminal")),
            [Ok(tab), Ok(Value::Text(tty)), ..] => Some(tabs::id_of(window_of(tab), tty)),
            _ => None,
        };
        let note = format!(
            "Terminal was given the command, and tells no exit status. {READ} shows what it prints."
        );
        let lost = id
            .is_none()
            .then(|| "Its tab is not known, so look for it with terminal.tabs.".to_owned());
        Ok(Output::of(&Started { id }).with_notes([note].into_iter().chain(lost)))
    }))
}

fn window_of(tab: &Value) -> Option<&Value> {
    match tab {
        Value::Object(Path(steps)) => match steps.get(1)? {
            Step::Id(id) => Some(id),
            _ => None,
        },
        _ => None,
    }
}
