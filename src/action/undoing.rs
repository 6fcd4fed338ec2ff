//! One call that an undo makes: which items it puts back, and what they must still be like.

use serde_json::Value;

use super::inverse::Inverse;
use super::output::Output;
use crate::error::{Error, Result};
use crate::journal::{Item, Reversal};
use crate::policy::{Effect, Plan};

pub struct Undoing {
    /// The id of the entry whose items are put back.
    pub change: String,
    /// Each item's position in that entry, and its reversal with the id that it has now.
    pub targets: Vec<(usize, Reversal)>,
    /// Whether this is the first of the items' calls. The later ones find what that one has left.
    pub is_first: bool,
}

impl Undoing {
    pub(super) fn check(&self, id: &str, now: impl FnOnce() -> Value) -> Result<()> {
        let target = match &self.targets[..] {
            [only] => Some(only),
            several => several.iter().find(|(_, reversal)| reversal.id == id),
        };
        let is_untouched = |(_, reversal): &(_, Reversal)| {
            (reversal.state.as_ref()).is_none_or(|state| state.holds_for(&now()))
        };
        if self.is_first && !target.is_some_and(is_untouched) {
            return Err(Error::failed(
                "It has been changed since, so it was left as it is.",
            ));
        }
        Ok(())
    }

    /// Whether a plan does no more than the undo that the gate has already let through. Removing
    /// what we made loses nothing, since its planner has found it untouched.
    pub(super) fn covers(&self, plan: &Plan) -> bool {
        let is_ours = self.targets.iter().all(|(_, it)| it.remake.is_some());
        let beyond: &[Effect] = match is_ours {
            true => &[Effect::Send, Effect::Script],
            false => &[
                Effect::Send,
                Effect::Script,
                Effect::Delete,
                Effect::Unknown,
            ],
        };
        plan.changes_anything() && !beyond.iter().any(|effect| plan.may_have(*effect))
    }

    /// Returns the journal's items for the call's result, each marked with what it put back.
    pub(super) fn items(&self, output: &Output) -> Vec<Item> {
        let targets = self.targets.iter().enumerate();
        let done = targets.filter(|(at, _)| output.failure_of(*at).is_none());
        let done = Vec::from_iter(done.map(|(_, target)| target));
        if done.len() == output.inverses.len() {
            let pairs = done.iter().zip(&output.inverses);
            return Vec::from_iter(pairs.map(|((position, target), inverse)| Item {
                reversal: redo(target, inverse),
                undoes: vec![*position],
            }));
        }
        let mut items = super::recording::items(&output.inverses);
        let undoes = Vec::from_iter(done.iter().map(|(position, _)| *position));
        if items.is_empty() {
            items.push(Item::default());
        }
        items.iter_mut().for_each(|it| it.undoes = undoes.clone());
        items
    }

    /// Returns the new id of each target that the call has given one, by its position in the entry.
    pub fn new_ids(&self, output: &Output) -> Vec<(usize, String)> {
        let renamed = |item: Item| {
            let reversal = item.reversal.filter(|it| it.former_id.is_some())?;
            Some((*item.undoes.first()?, reversal.id))
        };
        self.items(output).into_iter().filter_map(renamed).collect()
    }
}

/// Returns what undoes the undoing of `target`, given the inverse of the call that did it.
fn redo(target: &Reversal, inverse: &Inverse) -> Option<Reversal> {
    let same_item = |calls| Reversal {
        id: target.id.clone(),
        name: target.name.clone(),
        calls,
        ..Reversal::default()
    };
    match inverse {
        // An item that is made again takes the place of the one that was removed.
        Inverse::Guarded(made) if target.state.is_none() && made.id != target.id => {
            Some(Reversal {
                former_id: Some(target.id.clone()),
                ..(**made).clone()
            })
        }
        Inverse::Guarded(reversal) => Some((**reversal).clone()),
        Inverse::Calls(calls) if calls.is_empty() => Some(same_item(Vec::new())),
        _ => Some(same_item(vec![target.remake.clone()?])),
    }
}
