//! `shortcuts.create`, which compiles a list of steps into a new shortcut, and `shortcuts.steps`.

mod addresses;
mod arguments;
mod bindings;
mod blocks;
mod built_ins;
mod compiler;
mod guards;
mod intent_steps;
mod problems;
mod step;

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

#[cfg(fuzzing)]
pub use self::bindings::{Token, tokens};
use self::compiler::Compiler;
use super::created::import::{self, NewShortcut, holds_steps};
use super::created::record::Origin;
use super::created::{rules, sign};
use super::intents::Intents;
use super::library::Shortcut;
use super::{Shortcuts, checked_title, created_name};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::policy::{Content, Effect, Plan};
use crate::text::{counted, quoted};

const CREATE: &str = "shortcuts.create";
const DEFAULT_TIMEOUT_SECONDS: u64 = 300;
const UNCERTAIN: &str = "Other steps were offered to the user under this name too, and nothing \
    tells which they added. The rules for both apply to it.";

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Its effect is added, as in "Morning [send]", so that rules hold on any Mac. Either form runs it.
    name: String,
    /// Each has `do`, its arguments and perhaps `as`, a name that later steps use as {{name}}:
    /// [{"do":"text","text":"Hello {{input}}","as":"greeting"},{"do":"output","text":"{{greeting}}"}]
    steps: Vec<Map<String, Value>>,
    /// How long to wait for the user's click. Default 300.
    #[schemars(range(min = 1, max = 3600))]
    timeout_seconds: Option<u64>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Created {
    name: String,
    /// Absent on macOS 12.
    id: Option<String>,
    effect: Effect,
    /// The same steps were in the library already, under this name.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

pub fn actions(intents: &Arc<Intents>) -> [Action; 2] {
    [action(intents), built_ins::action()].map(|action| action.in_app(App::shortcuts()))
}

fn action(intents: &Arc<Intents>) -> Action {
    let description = "Build a new shortcut from steps, which the user adds with one click. Apple \
        signs it, and may receive the steps. shortcuts.steps lists the kinds of step.";
    Action::new(CREATE, Effect::Write, description, intents, plan)
        .keywords("make generate author design reusable automation")
}

async fn plan(intents: Arc<Intents>, input: Input, context: Context) -> Result<Planned<Created>> {
    let title = checked_title(&input.name)?;
    if input.steps.is_empty() {
        return Err(Error::bad_input(
            "`steps` is empty. shortcuts.steps lists the kinds of step.",
        ));
    }
    let mut compiler = Compiler::new(&intents, &context);
    let steps = input.steps.into_iter().map(Value::Object).collect();
    compiler.steps(steps, "").await;
    compiler.problems.into_result()?;
    let (file, records) = (compiler.file, compiler.records);

    let shortcuts = Arc::clone(&intents.shortcuts);
    let steps = rules::plan_steps(&shortcuts, records.clone(), &context).await?;
    let effect = steps.first().map_or(Effect::Read, Plan::strongest_effect);
    let name = created_name(title, effect);
    let count = counted(compiler.count, "step");
    let summary = format!("Create the shortcut {}, with {count}", quoted(&name));
    // The steps of the shortcuts that it runs are nowhere else in what the user is shown.
    let notable = steps
        .iter()
        .filter(|step| step.is_restricted_by_default())
        .map(Plan::summary);
    let inherited = notable.filter(|line| records.iter().all(|own| own.summary != *line));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.returns(Content::Own)
        .show_outline(compiler.outline)
        .add_targets("Step", compiler.notable)
        .add_targets("Through another shortcut", inherited)
        .show_excerpt("Signing", sign::NOTICE);
    plan.add_steps(steps);

    let fingerprint = file.fingerprint();
    let existed = exists(&shortcuts, &name, fingerprint).await?;
    if !existed {
        plan.uploads_outline();
    }
    let new = NewShortcut {
        name,
        plist: file.to_plist()?,
        uuid_start: file.uuid_start().to_owned(),
        origin: Origin::Steps {
            fingerprint,
            steps: records,
        },
        wraps: None,
    };
    let timeout = Duration::from_secs(input.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS));
    Ok(plan.commit(async move {
        let added = import::add(&shortcuts, new, timeout, &context).await?;
        let is_certain = holds_steps(&shortcuts, &added.shortcut, fingerprint).await;
        let Shortcut { name, id, .. } = added.shortcut;
        // Only the user can delete a shortcut.
        let inverse = if existed {
            Inverse::NOTHING
        } else {
            Inverse::Irreversible
        };
        let created = Created {
            name,
            id,
            effect,
            existed,
        };
        Ok(Output::new(created)
            .with_notes(added.notes)
            .with_notes((!is_certain.unwrap_or_default()).then_some(UNCERTAIN))
            .with_inverse(inverse))
    }))
}

/// Returns true if a shortcut has this name and these steps already. It is an error if the name is
/// taken by other steps, or is one that the assistant may not use.
async fn exists(shortcuts: &Shortcuts, name: &str, fingerprint: u64) -> Result<bool> {
    let (library, label) = (shortcuts.library.get_fresh().await?, quoted(name));
    if !library.would_show(name) {
        return Err(Error::refused(format!(
            "SHORTCUTS_MCP_SHORTCUTS names the only shortcuts that exist here, so nothing was \
             created. The user can add {label} to it."
        )));
    }
    let existing = library.added_as(name);
    if let Some(existing) = existing
        && !holds_steps(shortcuts, existing, fingerprint).await?
    {
        return Err(Error::bad_input(format!(
            "There is already a shortcut {label}, and nothing can replace it from outside. Choose \
             another name, or ask the user to delete it."
        )));
    }
    Ok(existing.is_some())
}
