//! A block of cells to write: which of them change, and what came of it.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value as Json;

use super::area::Area;
use super::entry::{Cell, Entry};
use super::grid::Formulas;
use super::table::Table;
use super::writer::Writer;
use crate::action::Context;
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;

/// Each cell takes an Apple event, about 20 ms.
pub const MAX_CELLS: usize = 5_000;

pub struct Block {
    pub area: Area,
    /// Row by row. A cell without one is left alone.
    pub entries: Vec<Option<Entry>>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Written {
    /// How many cells did not already hold their value.
    pub changed: usize,
    /// The formulas that were written, as Numbers has them.
    formulas: Option<Vec<Computed>>,
    #[serde(skip)]
    pub before: Vec<Cell>,
    #[serde(skip)]
    pub notes: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Computed {
    cell: String,
    formula: String,
    /// Absent if the formula fails.
    value: Option<Json>,
}

pub fn check_size(cells: usize) -> Result<()> {
    if cells > MAX_CELLS {
        return Err(Error::bad_input(format!(
            "That is {cells} cells, and one call takes at most {MAX_CELLS}. Split it."
        )));
    }
    Ok(())
}

impl Block {
    /// The table must already be large enough. `above` is a row whose types the block follows.
    pub async fn write(
        mut self,
        session: &mut Session,
        table: &mut Table,
        above: &[Cell],
        context: &Context,
    ) -> Result<Written> {
        let before = table.cells(session, &self.area, Formulas::All).await?;
        self.settle_dates(above, &before);
        let all = Vec::from_iter(0..self.entries.len());
        let changing = self.among(&all, |index, entry| !before[index].holds(entry));
        let mut written = Written {
            changed: changing.len(),
            formulas: None,
            before,
            notes: Vec::new(),
        };
        if changing.is_empty() {
            return Ok(written);
        }
        let formats = table.property(session, &self.area, "format").await?;
        let mut writer = Writer {
            block: &self,
            session,
            table,
            before: &written.before,
            context,
        };
        let after = writer.write(&changing, &formats).await?;
        self.describe(&changing, above, &after, &mut written);
        Ok(written)
    }

    fn settle_dates(&mut self, above: &[Cell], before: &[Cell]) {
        let width = self.area.columns.len();
        let has_dates = |column: usize| {
            above
                .iter()
                .chain(before)
                .skip(column)
                .step_by(width)
                .any(Cell::is_date)
        };
        let dated: Vec<bool> = (0..width).map(has_dates).collect();
        for (index, entry) in self.entries.iter_mut().enumerate() {
            *entry = entry
                .take()
                .map(|entry| entry.settled(dated[index % width]));
        }
    }

    /// Those of `indexes` that have an entry which passes `test`.
    pub fn among(&self, indexes: &[usize], test: impl Fn(usize, &Entry) -> bool) -> Vec<usize> {
        let passes = |index: &usize| {
            self.entries[*index]
                .as_ref()
                .is_some_and(|entry| test(*index, entry))
        };
        indexes.iter().copied().filter(passes).collect()
    }

    fn describe(&self, changed: &[usize], above: &[Cell], after: &[Cell], written: &mut Written) {
        let mut note = |remark: &str, test: &dyn Fn(usize, &Entry) -> bool| {
            let cells = self.among(changed, test);
            if !cells.is_empty() {
                written
                    .notes
                    .push(format!("{}: {remark}", self.area.names(cells)));
            }
        };
        note(
            "the formula fails. Use English function names with the separators of the Mac's region, as in =ROUND(A2/3;2) where a comma marks decimals.",
            &|index, _| after[index].is_error(),
        );
        note(
            "the formula reads as it did before, so it was either the same in other words or not taken.",
            &|index, entry| {
                matches!(entry, Entry::Formula(_))
                    && after[index].formula == written.before[index].formula
            },
        );
        note(
            r#"kept as text. For a number, true or false pass one without quotes, for a date {"date":"…"}, and for a formula {"formula":"…"}."#,
            &|index, entry| {
                // Sums and sorts would pass over `$3.50` among amounts without a word.
                let mut near = above
                    .get(index % self.area.columns.len())
                    .into_iter()
                    .chain([&written.before[index]]);
                matches!(entry, Entry::Text(text) if text.starts_with('=')
                    || text.parse::<f64>().is_ok()
                    || super::dates::parse_iso(text).is_some()
                    || near.any(|cell| matches!(cell.value, Entry::Number(_) | Entry::Date(_) | Entry::Flag(_))))
            },
        );
        let computed = |index: &usize| {
            let cell = &after[*index];
            Some(Computed {
                cell: self.area.at(*index).to_string(),
                formula: cell.formula.clone()?,
                value: (!cell.is_error()).then(|| cell.value.to_json()),
            })
        };
        written.formulas = Some(changed.iter().filter_map(computed).collect())
            .filter(|all: &Vec<_>| !all.is_empty());
    }
}
