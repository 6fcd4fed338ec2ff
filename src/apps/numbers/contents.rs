//! All that a sheet or a document holds, to tell whether removing it loses anything.

use serde_json::{Value as Json, json};

use super::cell::Cell;
use super::table::{Formulas, PlannedTable};
use super::workspace::{Document, Shape, Sheet};
use crate::error::Result;
use crate::macos::apple_events::{Op, Session};

/// What a sheet can hold besides tables.
const OTHER_ITEMS: [&str; 8] = [
    "charts",
    "images",
    "shapes",
    "text items",
    "groups",
    "lines",
    "movies",
    "audio clips",
];

#[derive(Default, PartialEq)]
pub struct Contents {
    pub cells: Vec<Cell>,
    pub other_items: usize,
}

impl Contents {
    /// Reads what these sheets hold. Each table takes the session in turn, and the session is
    /// returned at the end.
    pub async fn read(
        mut session: Session,
        document: &Document,
        sheets: &[Sheet],
    ) -> Result<(Session, Self)> {
        let mut contents = Self::default();
        for sheet in sheets {
            for shape in &sheet.tables {
                let mut table = PlannedTable::new(document, sheet, shape).with(session);
                (contents.cells).extend(table.cells(&shape.whole(), Formulas::All).await?);
                session = table.session;
            }
            let count = |items| Op::count(document.sheet_path(&sheet.name).to(items)).may_fail();
            for count in session.each(&OTHER_ITEMS.map(count)).await? {
                // A kind of item that cannot be counted is assumed to be present.
                let count = count.ok().and_then(|it| it.number()).unwrap_or(1.0);
                contents.other_items += count as usize;
            }
        }
        Ok((session, contents))
    }

    pub fn is_empty(&self) -> bool {
        self.other_items == 0 && self.cells.iter().all(Cell::is_empty)
    }
}

/// Returns what an undo compares of a new table, sheet or document, given the tables of each sheet.
pub fn newness<'a>(sheets: impl IntoIterator<Item = &'a [Shape]>, is_empty: bool) -> Json {
    let sizes = |tables: &[Shape]| Vec::from_iter(tables.iter().map(|it| [it.rows, it.columns]));
    json!({"sizes": Vec::from_iter(sheets.into_iter().map(sizes)), "is_empty": is_empty})
}
