//! Turns a plan and its result into the journal's entry.

use std::sync::Arc;

use jiff::Timestamp;

use super::context::Context;
use super::definition::Action;
use super::inverse::Inverse;
use super::output::Output;
use super::trail::Trail;
use crate::error::{ErrorKind, Result};
use crate::journal::{Attempt, Ending, Entry, FORMAT_VERSION, Item, Journal};
use crate::policy::{Effect, Plan};
use crate::text::{dates, one_line, shorten};

const DETAIL_CHARS: usize = 120;

/// The record of one change, from the gate to the reply.
pub(super) struct Recording {
    journal: Arc<Journal>,
    trail: Arc<Trail>,
    is_repeat: bool,
}

impl Recording {
    /// Returns `None` for a call that the journal leaves out. Otherwise this adds to the plan what
    /// the journal knows: that the same call may have worked already, or that it has no room.
    pub fn prepare(
        journal: &Arc<Journal>,
        action: &Action,
        plan: &mut Plan,
        context: &Context,
    ) -> Option<Self> {
        if !plan.changes_anything() || !action.is_recorded || context.self_test.is_some() {
            return None;
        }
        let earlier = (plan.may_have(Effect::Send) || plan.has(Effect::Write))
            .then(|| context.doubtful_attempt())
            .flatten();
        if let Some(time) = earlier.map(dates::shown) {
            let done = if plan.may_have(Effect::Send) {
                "gone"
            } else {
                "been done"
            };
            plan.add_warning(format!(
                "The same was tried at {time} and not confirmed, so it may have {done} already."
            ));
        }
        if promises_undo(plan) && !journal.has_room() {
            mark_unsaved(plan);
        }
        Some(Self {
            journal: Arc::clone(journal),
            trail: context.trail.clone()?,
            is_repeat: earlier.is_some(),
        })
    }

    pub fn begin(&self, action: &Action, plan: &Plan) -> Attempt {
        // The targets of a send, a script or a command can be its text, which is never kept.
        let has_only_names = !(plan.effects().iter().chain(plan.possible_effects()))
            .any(|effect| !matches!(effect, Effect::Write | Effect::Delete));
        let details = plan.targets().filter(|_| has_only_names);
        let detail = |(label, text)| format!("{label}: {}", shorten(&one_line(text), DETAIL_CHARS));
        let apps = plan.apps().iter();
        let entry = Entry {
            version: FORMAT_VERSION,
            id: self.trail.id.clone(),
            time: Timestamp::now(),
            started: self.trail.started,
            part_of: self.trail.part_of(),
            action: action.id.clone(),
            apps: apps
                .map(|it| (it.name.clone(), it.bundle_id.clone()))
                .collect(),
            shortcuts: plan.shortcuts().to_vec(),
            effects: plan.effects().clone(),
            summary: one_line(plan.summary()),
            details: details.map(detail).collect(),
            recipients: plan.recipients().to_vec(),
            ending: Ending::Unknown,
            approved: self.trail.is_approved(),
            places: self.trail.places.lock().clone(),
            hiding: self.journal.hiding().map(str::to_owned),
            undoes: None,
            items: Vec::new(),
        };
        self.journal.begin(entry, self.trail.fingerprint.clone())
    }

    pub async fn finish(
        self,
        mut attempt: Attempt,
        result: &mut Result<Output>,
        context: &Context,
    ) {
        let entry = &mut attempt.entry;
        entry.places = self.trail.places.lock().clone();
        let is_in_doubt = match &*result {
            Ok(output) => {
                (entry.undoes, entry.items) = match &context.undoing {
                    Some(undoing) => (Some(undoing.change.clone()), undoing.items(output)),
                    None => (None, items(&output.inverses)),
                };
                let failures = output.failures.iter().flat_map(|it| &it.errors);
                entry.ending = output
                    .failures
                    .as_ref()
                    .map_or(Ending::Done, |_| Ending::Partial);
                (failures.map(|(_, error)| error.kind)).any(|it| it == ErrorKind::OutcomeUnknown)
            }
            Err(error) => error.kind == ErrorKind::OutcomeUnknown,
        };
        if self.is_repeat && result.is_ok() && !is_in_doubt {
            self.journal.settle(&self.trail.fingerprint);
        }
        let is_opaque = |it: &Effect| matches!(it, Effect::Run | Effect::Unknown | Effect::Script);
        match &*result {
            _ if is_in_doubt => {}
            // An action that gives no inverse at all has done something that cannot be undone.
            Ok(output) if output.inverses.is_empty() || !entry.items.is_empty() => {}
            Err(error)
                if error.kind == ErrorKind::Failed && entry.effects.iter().any(is_opaque) =>
            {
                entry.ending = Ending::Failed;
            }
            _ => return attempt.withdraw(),
        }
        let has_inverse = entry.reversals().next().is_some();
        self.trail.note_entry(has_inverse);
        if let Err(error) = self.journal.finish(attempt, is_in_doubt).await {
            tracing::warn!("{error}");
            if let Some(output) = result.as_mut().ok().filter(|_| has_inverse) {
                let note = format!("This can be undone only until the server quits. {error}");
                output.notes.push(note);
            }
        }
    }
}

/// Whether the plan goes ahead on the understanding that it can be undone.
fn promises_undo(plan: &Plan) -> bool {
    plan.has(Effect::Write) && !plan.has(Effect::Delete) && plan.items_changed() > 0
}

/// Makes a change whose inverse cannot be saved a `delete`, which asks. Returns whether that has
/// changed the plan.
pub(super) fn mark_unsaved(plan: &mut Plan) -> bool {
    if !promises_undo(plan) {
        return false;
    }
    plan.add_effect(Effect::Delete).add_warning(
        "What it replaces cannot be saved, as the disk is full or the journal cannot be written.",
    );
    true
}

pub(super) fn items(inverses: &[Inverse]) -> Vec<Item> {
    let changes = inverses.iter().filter(|it| **it != Inverse::NOTHING);
    let item = |inverse: &Inverse| Item {
        reversal: match inverse {
            Inverse::Guarded(reversal) => Some((**reversal).clone()),
            _ => None,
        },
        undoes: Vec::new(),
    };
    changes.map(item).collect()
}
