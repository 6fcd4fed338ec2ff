//! `terminal.run`: runs a command in a new window. It never types into an open tab, where the
//! command would be joined to whatever is at the prompt, or go to the program running there.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{APP, READ, tabs};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Step, Value};
use crate::policy::{Content, Effect, Plan};
use crate::text::is_invisible;

/// A tty drops what is typed beyond 1,024 bytes before the shell reads it, and half a command may
/// be dangerous.
const MAX_BYTES: usize = 1000;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Run a shell command in a new Terminal window. Returns the tab's id, for \
        terminal.read.";
    Action::new("terminal.run", Effect::Script, description, mac, plan)
        .keywords("bash zsh console cli execute git brew npm ping ssh unix")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// What to type at the prompt. It starts in the home folder.
    command: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Started {
    /// The new tab's.
    id: Option<String>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Started>> {
    let command = input.command.trim().replace("\r\n", "\n");
    if command.is_empty() || command.len() > MAX_BYTES {
        return Err(Error::bad_input(format!(
            "`command` must hold 1 to {MAX_BYTES} bytes. Put a longer one in a file."
        )));
    }
    if command.contains(|c| is_invisible(c) || ['\t', '\r'].contains(&c)) {
        return Err(Error::bad_input(
            "`command` holds a tab or an invisible character. The shell may take it for a key, \
             and run something other than what is shown.",
        ));
    }
    let mut plan = Plan::new(Effect::Script, "Run a command in a new Terminal window");
    plan.add_target("Command", command.replace('\n', " ⏎ "));
    // A shell can start osascript, so the rules for scripts bind this call too.
    plan.acts_as("script.run");
    Ok(plan.returns(Content::Own).commit(async move {
        let ops = [
            Op::command("do script", Some(command.into()), []),
            Op::get(Path::result_of(0).to("tty")).may_fail(),
            Op::command("activate", None, []),
        ];
        let mut session = APP.session(&mac, &context).await?;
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
        Ok(Output::new(Started { id })
            .with_notes([note].into_iter().chain(lost))
            .with_inverse(Inverse::Irreversible))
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
