//! Finds whose cards have some numbers and addresses, however either side spells them.

use std::collections::{BTreeSet, HashMap};

use crate::macos::apple_events::{Row, Table};
use crate::text::handle::{self, Kind};

/// For each handle as it was given, the name on its card. A handle on several cards has all their
/// names.
pub type Owners = HashMap<String, Option<String>>;

/// The handles that were asked about, under their [`handle::bucket`].
pub struct Wanted(HashMap<String, Vec<String>>);

impl Wanted {
    pub fn new(handles: &[String]) -> Self {
        let mut wanted: HashMap<_, Vec<_>> = HashMap::new();
        for given in handles.iter().filter(|given| Kind::of(given).is_some()) {
            let spellings = wanted.entry(handle::bucket(given)).or_default();
            if !spellings.contains(given) {
                spellings.push(given.clone());
            }
        }
        Self(wanted)
    }

    /// Returns the wanted handles that are spellings of `own`, which is a handle on a card.
    pub fn same_as(&self, own: &str) -> impl Iterator<Item = &str> {
        let alike = self.0.get(&handle::bucket(own)).into_iter().flatten();
        alike
            .map(String::as_str)
            .filter(move |given| handle::same(given, own))
    }
}

/// A card's name and handles. It takes a small part of the memory that its row in a [`Table`] does.
pub struct CardHandles {
    name: Box<str>,
    handles: Box<[Box<str>]>,
}

impl CardHandles {
    /// Returns those of each named card in the table, whose `columns` hold the handles.
    pub fn all_in(table: &Table, columns: &[&str]) -> Vec<Self> {
        let card = |row: Row| {
            let cells = columns.iter().flat_map(|column| row.get(column).items());
            Self {
                name: row.text("name").into(),
                handles: cells.filter_map(|cell| Some(cell.text()?.into())).collect(),
            }
        };
        table
            .rows()
            .map(card)
            .filter(|it| !it.name.is_empty())
            .collect()
    }
}

/// Finds the owners of `handles` among the cards.
pub fn owners_in(cards: &[CardHandles], handles: &[String]) -> Owners {
    let wanted = Wanted::new(handles);
    let mut names: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for card in cards {
        for given in card.handles.iter().flat_map(|own| wanted.same_as(own)) {
            names.entry(given).or_default().insert(&card.name);
        }
    }
    let owner = |given: &str| Some(Vec::from_iter(names.get(given)?.iter().copied()).join(" or "));
    handles.iter().map(|it| (it.clone(), owner(it))).collect()
}
