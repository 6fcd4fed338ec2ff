//! Tells which items have been undone, while the journal is read from its newest entry back.

use std::collections::{HashMap, HashSet};

use crate::journal::Entry;

/// The positions of the undone items, by the id of their entry.
#[derive(Default)]
pub struct Undone(HashMap<String, HashSet<usize>>);

impl Undone {
    /// Returns the positions of this entry's items that are undone now. It must have been given
    /// every later undo. One that has itself been undone does not count.
    pub fn read(&mut self, entry: &Entry) -> HashSet<usize> {
        let undone = self.0.remove(&entry.id).unwrap_or_default();
        if let Some(target) = &entry.undoes {
            let items = entry.items.iter().enumerate();
            let standing = items.filter(|(position, _)| !undone.contains(position));
            let positions = standing.flat_map(|(_, item)| &item.undoes);
            self.0.entry(target.clone()).or_default().extend(positions);
        }
        undone
    }
}
