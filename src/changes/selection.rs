//! Finds in the journal what an undo is asked to reverse, and the ids that those items have now.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use jiff::Timestamp;

use super::Changes;
use super::undone::Undone;
use crate::action::Context;
use crate::error::{Error, Result};
use crate::journal::Entry;
use crate::text::{counted, dates, quoted};

pub const MAX_ITEMS: usize = 20_000;

#[derive(Clone)]
pub enum Wanted {
    /// The latest call that is no undo and has not been undone.
    Last,
    Call(String),
    Since(Timestamp),
}

pub struct Selected {
    pub entry: Entry,
    /// The items still to be put back, the last first: each one's position in the entry, and the id
    /// that later changes have left it with.
    pub items: Vec<(usize, String)>,
}

/// Maps an id, as it was at the entry that is being read, to the id that the item has now. Ids are
/// kept apart by their family of actions, since two apps may use the same.
#[derive(Default)]
struct Ids(HashMap<(String, String), String>);

impl Ids {
    /// Returns the present id of each item, the last first, and then steps back past the entry.
    fn read(&mut self, entry: &Entry) -> Vec<(usize, String)> {
        let mut ids = Vec::new();
        for (position, item) in entry.items.iter().enumerate().rev() {
            let Some(reversal) = &item.reversal else {
                ids.push((position, String::new()));
                continue;
            };
            let key = |id: &String| (reversal.family().to_owned(), id.clone());
            let present = self
                .0
                .get(&key(&reversal.id))
                .unwrap_or(&reversal.id)
                .clone();
            if let Some(former) = &reversal.former_id {
                self.0.remove(&key(&reversal.id));
                self.0.insert(key(former), present.clone());
            }
            ids.push((position, present));
        }
        ids
    }
}

impl Changes {
    /// Returns the entries to reverse, the newest first. It is an error if there are none. This
    /// blocks.
    pub(super) fn select(&self, wanted: &Wanted, context: &Context) -> Result<Vec<Selected>> {
        let (mut call, mut oldest) = match wanted {
            Wanted::Last => (self.last_call(context, |_| true)?, None),
            Wanted::Call(id) => (Some(id.clone()), None),
            Wanted::Since(time) => (None, Some(*time)),
        };
        if matches!(wanted, Wanted::Last) && call.is_none() {
            return Err(Error::not_found(format!(
                "There is no change to undo. {}",
                self.reach()
            )));
        }
        let (mut undone, mut ids) = (Undone::default(), Ids::default());
        let (mut selected, mut count) = (Vec::new(), 0);
        self.journal.scan(None, |entry| {
            if count > MAX_ITEMS || oldest.is_some_and(|oldest| entry.time < oldest) {
                return ControlFlow::Break(());
            }
            let (positions, mut items) = (undone.read(&entry), ids.read(&entry));
            if call.as_ref().is_none_or(|id| entry.belongs_to(id)) && self.may_show(&entry, context)
            {
                oldest = oldest.or(Some(entry.started));
                items.retain(|(position, _)| !positions.contains(position));
                count += items.len();
                selected.push(Selected { entry, items });
            }
            ControlFlow::Continue(())
        })?;
        if count > MAX_ITEMS {
            return Err(Error::bad_input(format!(
                "That is more than {MAX_ITEMS} items, so nothing was undone. Undo the latest first, with a later `since`."
            )));
        }
        if let Some(id) = call.take().filter(|_| selected.is_empty()) {
            return Err(Error::not_found(format!(
                "There is no change {}. changes.search lists them. {}",
                quoted(&id),
                self.reach()
            )));
        }
        // A change and its undo cancel out, so neither needs making again.
        let all = HashSet::<String>::from_iter(selected.iter().map(|it| it.entry.id.clone()));
        selected.retain(|it| {
            it.entry.undoes.as_ref().is_none_or(|id| !all.contains(id))
                && (it.entry.items.is_empty() || !it.items.is_empty())
        });
        match wanted {
            _ if !selected.is_empty() => Ok(selected),
            Wanted::Since(time) => Err(Error::not_found(format!(
                "Nothing that was changed since {} is left to undo.",
                dates::shown(*time)
            ))),
            _ => Err(Error::not_found("That has been undone already.")),
        }
    }

    /// Returns the id of the latest call that has an entry which `is_wanted`. It passes over undos,
    /// and over calls that an undo has been at, so that each undo goes one call further back.
    pub(super) fn last_call(
        &self,
        context: &Context,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Option<String>> {
        let (mut undone, mut passed) = (Undone::default(), HashSet::new());
        // A call's later entries may be irreversible while an earlier one has been undone, so a
        // candidate stands only once all of its entries have been read.
        let mut candidates: Vec<(String, Timestamp)> = Vec::new();
        self.journal.scan(None, |entry| {
            if candidates
                .first()
                .is_some_and(|(_, start)| entry.time < *start)
            {
                return ControlFlow::Break(());
            }
            let call = entry.outermost().to_owned();
            if !undone.read(&entry).is_empty() {
                candidates.retain(|(id, _)| *id != call);
                passed.insert(call);
            } else if entry.undoes.is_none()
                && !passed.contains(&call)
                && candidates.iter().all(|(id, _)| *id != call)
                && is_wanted(&entry)
                && self.may_show(&entry, context)
            {
                candidates.push((call, entry.started));
            }
            ControlFlow::Continue(())
        })?;
        Ok(candidates.into_iter().next().map(|(id, _)| id))
    }

    fn reach(&self) -> String {
        match self.journal.days() {
            0 => "Changes are kept only until the server quits.".to_owned(),
            days => format!("Changes are kept for {}.", counted(days as usize, "day")),
        }
    }
}
