//! Finds in the journal what an undo is asked to reverse, and the ids that those items have now.

use std::collections::{HashMap, HashSet};
use std::ops::ControlFlow;

use indexmap::IndexMap;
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

/// How far a call has been undone.
#[derive(Default)]
struct Progress {
    started: Timestamp,
    has_undone: bool,
    /// Whether any item is left that could be put back.
    has_more: bool,
}

impl Progress {
    fn is_spent(&self) -> bool {
        self.has_undone && !self.has_more
    }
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
    /// and over calls that are undone as far as they can be, so that each undo goes further back.
    pub(super) fn last_call(
        &self,
        context: &Context,
        is_wanted: impl Fn(&Entry) -> bool,
    ) -> Result<Option<String>> {
        let (mut undone, mut calls) = (Undone::default(), IndexMap::<String, Progress>::new());
        self.journal.scan(None, |entry| {
            // Only once all of a call's entries have been read is it known to be spent.
            calls.retain(|_, call| entry.time >= call.started || !call.is_spent());
            let is_sure = |call: &Progress| call.has_more || entry.time < call.started;
            if calls.first().is_some_and(|(_, call)| is_sure(call)) {
                return ControlFlow::Break(());
            }
            let positions = undone.read(&entry);
            if entry.undoes.is_none() && is_wanted(&entry) && self.may_show(&entry, context) {
                let call = calls.entry(entry.outermost().to_owned()).or_default();
                call.started = entry.started;
                call.has_undone |= !positions.is_empty();
                call.has_more |= entry.has_reversal_besides(&positions);
            }
            ControlFlow::Continue(())
        })?;
        Ok(calls
            .into_iter()
            .find_map(|(id, call)| (!call.is_spent()).then_some(id)))
    }

    fn reach(&self) -> String {
        match self.journal.days() {
            0 => "Changes are kept only until the server quits.".to_owned(),
            days => format!("Changes are kept for {}.", counted(days as usize, "day")),
        }
    }
}
