//! `shortcuts.create`: a whole shortcut from a list of steps.

mod addresses;
mod blocks;
mod built_ins;
mod guards;
mod intent_steps;
mod launching;
mod names;
mod problems;
mod slots;
mod step;
mod step_rules;
mod stored_steps;
mod translation;

#[cfg(fuzzing)]
pub use self::names::{Token, tokens};

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use self::translation::Translation;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::Plan;
use crate::shortcuts;
use crate::shortcuts::intents::Intents;
use crate::shortcuts::{NewShortcut, Origin, SIGNING_NOTICE, Shortcuts};
use crate::text::{counted, quoted};

const DEFAULT_WAIT_SECONDS: u64 = 300;

pub struct Creator {
    pub mac: Arc<Mac>,
    pub shortcuts: Arc<Shortcuts>,
    pub intents: Arc<Intents>,
}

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

#[derive(Deserialize, JsonSchema)]
struct NoInput {}

impl Creator {
    pub fn actions(self) -> [Action; 2] {
        let creator = Arc::new(self);
        [
            Action::new(
                "shortcuts.create",
                Effect::Write,
                "Build a new shortcut from steps, which the user adds with one click. Apple signs it, and may receive the steps. shortcuts.steps lists the kinds of step.",
                &creator,
                plan,
            )
            .returns::<Created>()
            .keywords("make generate author design reusable automation"),
            Action::new(
                "shortcuts.steps",
                Effect::Read,
                "List the kinds of step that shortcuts.create takes, with their arguments.",
                &creator,
                |_, _: NoInput, _| async {
                    let commit = async { Ok(Output::of(&built_ins::manual())) };
                    Ok(Planned::legacy(Effect::Read, "List the kinds of step", commit))
                },
            )
            .returns::<built_ins::Manual>()
            .keywords("syntax format blocks built-in")
            .closed_world(),
        ]
        .map(|action| action.in_app(shortcuts::app()))
    }
}

async fn plan(creator: Arc<Creator>, input: Input, context: Context) -> Result<Planned> {
    let title = shortcuts::checked_title(&input.name)?;
    if input.steps.is_empty() {
        return Err(Error::bad_input(
            "`steps` is empty. shortcuts.steps lists the kinds of step.",
        ));
    }
    let mut translation = Translation::new(&creator, &context);
    let steps = input.steps.into_iter().map(Value::Object).collect();
    translation.steps(steps, "").await;
    let Translation {
        workflow,
        deeds,
        outline,
        notable,
        count,
        problems,
        ..
    } = translation;
    problems.into_result()?;

    let shortcuts = Arc::clone(&creator.shortcuts);
    let steps = shortcuts.plan_steps(deeds.clone(), &context).await?;
    let effect = steps.first().map_or(Effect::Read, Plan::strongest_effect);
    let name = shortcuts::created_name(title, effect);
    let mut plan = Planned::legacy_draft(
        Effect::Write,
        format!(
            "Create the shortcut {}, with {}",
            quoted(&name),
            counted(count, "step")
        ),
    );
    plan.show_outline(outline);
    plan.targets
        .extend(notable.into_iter().map(|line| ("Step", line)));
    // The steps of the shortcuts that it runs are nowhere else in what the user is shown.
    let is_own = |part: &&Plan| deeds.iter().any(|deed| deed.summary == part.summary);
    let inherited = steps
        .iter()
        .filter(|part| part.is_notable() && !is_own(part));
    plan.targets
        .extend(inherited.map(|part| ("Through another shortcut", part.summary.clone())));
    plan.add_steps(steps);
    plan.excerpt = Some(("Signing", SIGNING_NOTICE.to_owned()));

    let fingerprint = workflow.fingerprint();
    let existing = shortcuts.existing(&name).await?;
    if let Some(existing) = &existing
        && !shortcuts.holds_steps(existing, fingerprint).await?
    {
        return Err(taken(&name));
    }
    let new = NewShortcut {
        name,
        plist: workflow.to_plist()?,
        uuid_start: workflow.uuid_start().to_owned(),
        origin: Origin::Steps { fingerprint, deeds },
    };
    let wait = Duration::from_secs(input.timeout_seconds.unwrap_or(DEFAULT_WAIT_SECONDS));
    Ok(plan.committing(async move {
        let added = shortcuts.add(new, wait, &context).await?;
        let is_certain = shortcuts.holds_steps(&added.shortcut, fingerprint).await;
        let doubt = (!is_certain.unwrap_or_default()).then(|| {
            "Other steps were offered to the user under this name too, and nothing tells which they added. \
             The rules for both apply to it."
                .to_owned()
        });
        let created = Created {
            name: added.shortcut.name,
            id: added.shortcut.id,
            effect,
            existed: existing.is_some(),
        };
        Ok(Output::of(&created).with_notes(added.notes).with_notes(doubt))
    }))
}

fn taken(name: &str) -> Error {
    Error::bad_input(format!(
        "There is already a shortcut {}, and nothing can replace it from outside. Choose another name, or ask the user to delete it.",
        quoted(name)
    ))
}
