//! What puts a table back as it was. The journal stores a patch, so later releases must read it.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::look::Look;
use super::workspace::Shape;

/// The parts are carried out in the order of the fields. A patch inserts or removes, never both,
/// and its other cells have the same place with and without those rows and columns.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Patch {
    pub unmerge: Option<Area>,
    pub insert: Vec<Span>,
    pub looks: Vec<Look>,
    pub cells: Vec<Held>,
    pub remove: Vec<Span>,
    pub merge: Option<Area>,
    /// For each row between the header and the footer, the position among those that it is to get.
    pub order: Vec<usize>,
    /// The table is transposed, and then has this many footer rows.
    pub transpose: Option<usize>,
}

pub type Span = (Lines, Range<usize>);

/// What one cell held.
#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize)]
pub struct Held {
    at: (usize, usize),
    pub entry: Entry,
    /// How an amount was shown, which alone tells its currency.
    pub shown: Option<String>,
}

impl Held {
    pub fn new(place: &Area, cell: &Cell) -> Self {
        Self {
            at: (place.rows.start, place.columns.start),
            entry: cell.entry(),
            shown: None,
        }
    }

    /// Returns those of an area's cells that are not empty.
    pub fn filled(area: &Area, cells: &[Cell]) -> Vec<Self> {
        let filled = cells.iter().enumerate().filter(|(_, it)| !it.is_empty());
        Vec::from_iter(filled.map(|(index, cell)| Self::new(&area.at(index), cell)))
    }

    pub fn place(&self) -> Area {
        Area::cell(self.at.0, self.at.1)
    }
}

impl Patch {
    pub fn removing(lines: Lines, span: Range<usize>) -> Self {
        let remove = vec![(lines, span)];
        Self {
            remove,
            ..Self::default()
        }
    }

    /// Adds the patch of a later write. Where both have a cell, the earlier content is put back.
    pub fn extend(&mut self, later: Self) {
        let own = HashSet::<_>::from_iter(self.cells.iter().map(|held| held.at));
        (self.cells).extend(later.cells.into_iter().filter(|it| !own.contains(&it.at)));
        self.looks.extend(later.looks);
    }

    /// Takes how its amounts were shown from the patch of the write that has replaced them.
    pub fn note_amounts(&mut self, written: Self) {
        let amounts = written
            .cells
            .into_iter()
            .filter_map(|it| Some((it.at, it.shown?)));
        let mut amounts = HashMap::<_, _>::from_iter(amounts);
        for held in &mut self.cells {
            held.shown = amounts.remove(&held.at);
        }
    }

    pub fn is_empty(&self) -> bool {
        (self.insert.is_empty() && self.remove.is_empty() && self.order.is_empty())
            && (self.looks.is_empty() && self.cells.is_empty() && self.transpose.is_none())
            && (self.merge.is_none() && self.unmerge.is_none())
    }

    /// Whether an area starts outside the rows and columns that come or go.
    pub fn stays(&self, area: &Area) -> bool {
        let mut spans = self.insert.iter().chain(&self.remove);
        !spans.any(|(lines, span)| span.contains(&lines.span(area).start))
    }

    /// Makes the patch of a write also take away what the table has gained at its right and below
    /// its body. The cells and formats there then need no putting back.
    pub fn with_growth(mut self, before: &Shape, now: &Shape) -> Self {
        self.remove = vec![
            (Lines::Rows, before.body_end()..now.body_end()),
            (Lines::Columns, before.columns..now.columns),
        ];
        self.remove.retain(|(_, span)| !span.is_empty());
        let mut cells = std::mem::take(&mut self.cells);
        cells.retain(|held| self.stays(&held.place()));
        let mut formats = Vec::new();
        for look in std::mem::take(&mut self.looks) {
            let values = look.values.into_iter();
            formats.extend(values.map(|(index, format)| (look.area.at(index), format)));
        }
        formats.retain(|(cell, _)| self.stays(cell));
        (self.cells, self.looks) = (cells, Vec::from_iter(Look::of_formats(formats)));
        self
    }
}
