//! Holds a shortcut that this server made to the rules that its steps would meet as calls.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::Arc;

use super::copies::{self, Originals};
use super::record::{self, Origin, Record};
use super::renames;
use super::step_record::StepRecord;
use crate::action::Context;
use crate::error::{Error, Result};
use crate::policy::{Caution, Content, Effect, Plan, ShortcutUse};
use crate::shortcuts::library::tags::effect_in;
use crate::shortcuts::library::{Library, Shortcut};
use crate::shortcuts::{RUN, Shortcuts};
use crate::text::quoted;

const PASSES_CONTENT_ON: Caution = Caution::Ask(
    "One step reads private content and another gives input to a shortcut, which can send it anywhere.",
);

const MAY_BE_A_COPY: Caution = Caution::Ask(
    "Without Full Disk Access, a copy of a shortcut that an assistant made cannot be told from one of your own. You are asked once.",
);

/// The shortcuts that a plan asks about because each may be a copy of a created one, with the steps
/// that ask.
#[derive(Default)]
pub struct PossibleCopies {
    shortcuts: Vec<Shortcut>,
    steps: Vec<Plan>,
}

impl PossibleCopies {
    /// Remembers that the plan was agreed to. A commit calls this.
    pub async fn approve(self, shortcuts: &Shortcuts) {
        if self.shortcuts.is_empty() {
            return;
        }
        let saving = move |store: &_| copies::note_approved(store, &self.shortcuts);
        if let Err(error) = shortcuts.store.off_thread(saving).await {
            tracing::warn!("{error}");
        }
    }

    /// Adds `shortcut` if a run of any of its possible `originals` would ask or be refused.
    fn add(
        &mut self,
        shortcuts: &Shortcuts,
        shortcut: &Shortcut,
        originals: &[Record],
        context: &Context,
    ) {
        let asks = |original: &&Record| !context.allows_unasked(RUN, &run_of(shortcuts, original));
        let Some(original) = originals.iter().rev().find(asks) else {
            return;
        };
        let (name, original) = (quoted(&shortcut.name), quoted(&original.name));
        let summary = format!("Run {name}, which may be a renamed copy of {original}");
        let mut step = Plan::new(Effect::Run, summary);
        step.add_shortcut(shortcut.used(false))
            .add_caution(Some(MAY_BE_A_COPY))
            .returns(Content::Own);
        self.steps.push(step);
        self.shortcuts.push(shortcut.clone());
    }
}

/// Plans a run of a created shortcut from its record alone, to learn whether it would ask.
fn run_of(shortcuts: &Shortcuts, record: &Record) -> Plan {
    let steps = match &record.origin {
        Origin::Steps { steps, .. } => steps.iter().map(|it| it.to_plan(&shortcuts.mac)).collect(),
        Origin::Wrapper => vec![Plan::new(record.wraps.unwrap_or(Effect::Unknown), "")],
    };
    let used = ShortcutUse {
        name: record.name.clone(),
        id: record.id.clone(),
        takes_input: false,
    };
    let mut plan = Plan::new(Effect::Run, "");
    for mut step in steps {
        if step.shortcuts().is_empty() {
            step.add_shortcut(used.clone());
        }
        plan.add_steps([step.changes_items(0).clone()]);
    }
    plan
}

struct KnownSteps {
    steps: Vec<StepRecord>,
    possible_originals: Vec<Record>,
    /// The user built or copied it, so it may do anything else too.
    is_users_own: bool,
}

/// Adds the known steps to a plan that runs `chain`, in which each shortcut gets the output of the
/// one before it. The result counts as others' words only if one of those steps reads content.
pub async fn add_steps_of(
    shortcuts: &Shortcuts,
    chain: &[Shortcut],
    plan: &mut Plan,
    context: &Context,
) -> Result<PossibleCopies> {
    let (mut steps, mut copies) = (Vec::<Plan>::new(), PossibleCopies::default());
    for shortcut in chain {
        let known = known_steps(shortcuts, shortcut).await?;
        copies.add(shortcuts, shortcut, &known.possible_originals, context);
        if known.is_users_own && steps.iter().any(reads_content) {
            steps.push(StepRecord::run_of(shortcut, true).to_plan(&shortcuts.mac));
        }
        for mut step in expand(shortcuts, known.steps, &mut copies, context).await? {
            if step.shortcuts().is_empty() {
                step.add_shortcut(shortcut.used(false));
            }
            steps.push(step);
        }
    }
    if !steps.iter().any(reads_content) {
        plan.returns(Content::Own);
    }
    steps.append(&mut copies.steps);
    finish(&mut steps);
    let mut shown = HashSet::new();
    let notable = steps
        .iter()
        .filter(|step| step.is_restricted_by_default())
        .map(Plan::summary);
    plan.add_targets("Step", notable.filter(|summary| shown.insert(*summary)));
    plan.add_steps(steps);
    Ok(copies)
}

/// Plans a new shortcut's steps, and puts the strongest effect first.
pub async fn plan_steps(
    shortcuts: &Shortcuts,
    records: Vec<StepRecord>,
    context: &Context,
) -> Result<Vec<Plan>> {
    // Nothing runs yet, so a possible copy is asked about at the first run.
    let mut steps = expand(shortcuts, records, &mut PossibleCopies::default(), context).await?;
    finish(&mut steps);
    Ok(steps)
}

/// Plans these steps, and the steps of every created shortcut that they run, as the library is now.
async fn expand(
    shortcuts: &Shortcuts,
    mut records: Vec<StepRecord>,
    copies: &mut PossibleCopies,
    context: &Context,
) -> Result<Vec<Plan>> {
    let (mut plans, mut followed) = (Vec::new(), HashSet::new());
    while let Some(mut record) = records.get(plans.len()).cloned() {
        if record.could_reach_hidden(&shortcuts.mac) {
            return Err(Error::refused(format!(
                "Nothing was done, because this step could reach what SHORTCUTS_MCP_HIDE hides: {}.",
                record.summary
            )));
        }
        // An intent's effect and its app's actions change with releases, so both are looked up anew.
        if let Some(id) = record.intent()
            && let Ok(intent) = context.catalog().resolve(id).await
        {
            record.strengthen(intent.effect);
        }
        let mut plan = record.to_plan(&shortcuts.mac);
        for app in record.apps.iter().filter(|_| record.intent().is_some()) {
            context.bind_to_actions_of(app, &mut plan);
        }
        if let Some(used) = &record.runs {
            for inner in reached_by(used, &*shortcuts.library.get().await?)? {
                // A rule may name it by the name that it has now.
                plan.add_shortcut(inner.used(used.takes_input));
                if followed.insert(inner.key().to_owned()) {
                    let known = known_steps(shortcuts, &inner).await?;
                    copies.add(shortcuts, &inner, &known.possible_originals, context);
                    records.extend(known.steps);
                }
            }
        }
        plans.push(plan);
    }
    Ok(plans)
}

async fn known_steps(shortcuts: &Shortcuts, shortcut: &Shortcut) -> Result<KnownSteps> {
    // A broken store must not stop the user's own shortcuts, and ours still have the tags in their
    // names.
    let (mut originals, mut is_recorded) = (Originals::default(), false);
    if shortcuts.store.may_have_created() {
        let library = shortcuts.library.get().await?;
        let (own, system) = (shortcut.clone(), Arc::clone(&shortcuts.mac.system));
        let reading = shortcuts.store.off_thread(move |store| {
            if let Err(error) = renames::follow(store, &library) {
                tracing::warn!("{error}");
            }
            let (certain, possible) = (record::recorded(store, &own)?, Vec::new());
            Ok(if certain.is_empty() {
                (
                    copies::originals_of(store, &library, &own, system.home())?,
                    false,
                )
            } else {
                (Originals { certain, possible }, true)
            })
        });
        match reading.await {
            Ok(found) => (originals, is_recorded) = found,
            Err(error) => tracing::warn!("{error}"),
        }
    }
    let tagged = effect_in(&shortcut.name).filter(|_| !is_recorded);
    let mut steps =
        Vec::from_iter(tagged.map(|effect| StepRecord::unrecorded(&shortcut.name, effect)));
    for origin in originals.certain {
        let Origin::Steps { steps: more, .. } = origin else {
            return Err(Error::refused(format!(
                "{} was made to run one of an app's intents, and runs only through that intent's action.",
                quoted(&shortcut.name)
            )));
        };
        steps.extend(more);
    }
    Ok(KnownSteps {
        steps,
        possible_originals: originals.possible,
        is_users_own: !is_recorded && tagged.is_none(),
    })
}

/// A Run Shortcut step holds an id and a name, and Shortcuts may go by either.
fn reached_by(used: &ShortcutUse, library: &Library) -> Result<Vec<Shortcut>> {
    let by_id: Vec<_> = used.id.iter().flat_map(|id| library.lookup(id)).collect();
    let reached = if by_id.is_empty() {
        library.lookup(&used.name).collect()
    } else {
        by_id
    };
    if reached.iter().any(|inner| !inner.is_visible) {
        return Err(Error::refused(
            "Nothing was done, because a step runs a shortcut that SHORTCUTS_MCP_SHORTCUTS does not allow.",
        ));
    }
    Ok(reached.into_iter().cloned().collect())
}

/// Adds the caution that only a combination of steps calls for. Puts the strongest step first, since
/// the dialog gives only the first reason.
fn finish(steps: &mut [Plan]) {
    let any_reads_content = steps.iter().any(reads_content);
    for step in steps.iter_mut() {
        if any_reads_content && step.shortcuts().iter().any(|used| used.takes_input) {
            step.add_caution(Some(PASSES_CONTENT_ON));
        }
    }
    steps.sort_by_key(|step| Reverse(step.strongest_effect()));
}

fn reads_content(step: &Plan) -> bool {
    step.content() != Content::Own
}
