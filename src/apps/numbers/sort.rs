//! `numbers.sort`: sorts a table by a column, or transposes it.

use std::cmp::Ordering;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::area::{Area, Lines, MAX_COLUMNS, column_of, letters};
use super::cell::{Cell, Entry};
use super::guard::{Known, record};
use super::headers::Headers;
use super::ignored;
use super::patch::Patch;
use super::place::Place;
use super::table::{Formulas, Location, MAX_READ, Table};
use super::workspace::Shape;
use super::writer::MAX_CELLS;
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{Name, fold_accents, given, quoted};

const ID: &str = "numbers.sort";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Sort a Numbers table by a column, or transpose it.";
    Action::new(ID, Effect::Write, description, mac, plan)
        .keywords("spreadsheet sheet order rank alphabetical ascending descending swap flip rows")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// A column's header or letter.
    by: String,
    descending: bool,
    /// Swap rows and columns instead.
    transpose: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Sorted {
    #[serde(flatten)]
    location: Location,
    /// The whole table, as it is now.
    range: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    /// Absent for a very large table.
    previous: Option<Order>,
}

#[derive(Serialize, JsonSchema)]
struct Order {
    /// For each row between header and footer, the number that it had.
    rows: Vec<usize>,
}

impl Sorted {
    fn of(table: &Table) -> Self {
        Self {
            location: table.location(),
            range: table.shape.whole().to_string(),
            unchanged: false,
            previous: None,
        }
    }
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Sorted>> {
    if given(&input.by).is_some() == input.transpose {
        return Err(Error::bad_input("Give either `by` or `transpose`."));
    }
    let mut table = input.place.table_to_plan(&mac, &context).await?;
    if input.transpose {
        let planned = table.with(());
        let plan = planned
            .plan(
                Effect::Write,
                "Transpose a table in Numbers".to_owned(),
                &mac,
                &context,
            )
            .await?;
        return Ok(plan.commit(async move { transpose(planned.open(&mac, &context).await?).await }));
    }
    let (column, headers) = key_column(&mut table, &input.by).await?;
    let (planned, is_traced) = (table.with(()), is_traceable(&table.shape));
    let name = quoted(&headers.names[column]);
    let (effect, loss) = if is_traced {
        (Effect::Write, "")
    } else {
        (Effect::Delete, ", losing its present order")
    };
    let summary = format!("Sort a table in Numbers by {name}{loss}");
    let plan = planned.plan(effect, summary, &mac, &context).await?;
    Ok(plan.commit(async move {
        let mut table = planned.open(&mac, &context).await?;
        let (column, _) = key_column(&mut table, &input.by).await?;
        let mut body = table.shape.body();
        if !is_traced {
            body.columns = column..column + 1;
        }
        let descending = input.descending;
        let sorter = Sorter {
            table,
            body,
            column,
            descending,
            is_traced,
        };
        apply_one(sorter, Vec::new()).await
    }))
}

/// Returns whether a table is small enough to follow its rows through a sort, and to write their
/// old numbers in a new column.
fn is_traceable(shape: &Shape) -> bool {
    shape.rows <= MAX_CELLS && shape.whole().size() <= MAX_READ && shape.columns < MAX_COLUMNS
}

async fn key_column(table: &mut Table, by: &str) -> Result<(usize, Headers)> {
    let headers = table.headers().await?;
    let column = headers.by_name_or_letter(by)?;
    if table.shape.header_rows == 0 && column_of(by.trim()) != Some(column) {
        return Err(Error::bad_input(format!(
            "Row 1 is not a header row in Numbers, so it would be sorted in with the rest. Have \
            the user make it one, or give the letter {} to sort every row.",
            letters(column)
        )));
    }
    Ok((column, headers))
}

struct Sorter {
    table: Table,
    /// The cells that are compared before and after. They are whole rows if `is_traced`.
    body: Area,
    column: usize,
    descending: bool,
    is_traced: bool,
}

impl Editor for Sorter {
    /// The cells of the body before the sort.
    type Change = Vec<Cell>;
    type Done = Sorted;

    async fn is_current(&mut self, before: &mut Vec<Cell>) -> Result<bool> {
        *before = self.table.cells(&self.body, Formulas::All).await?;
        Ok(is_traceable(&self.table.shape) == self.is_traced)
    }

    async fn write(&mut self, _: &mut Vec<Cell>) -> Result<()> {
        self.table.sort(self.column, self.descending).await
    }

    async fn read_back(&mut self, before: &Vec<Cell>) -> Result<ReadBack<Sorted>> {
        let after = self.table.cells(&self.body, Formulas::All).await?;
        let (width, mut sorted) = (self.body.columns.len(), Sorted::of(&self.table));
        if after != *before {
            let origins = self.is_traced.then(|| origins(before, &after, width));
            let Some(order) = origins.flatten() else {
                let note = "The rows could not be followed, so this cannot be undone.";
                let notes = Vec::from_iter(self.is_traced.then(|| note.to_owned()));
                return Ok(ReadBack::Noted(sorted, Inverse::Irreversible, notes));
            };
            let rows = order.iter().map(|index| self.body.rows.start + index + 1);
            let rows = rows.collect();
            sorted.previous = Some(Order { rows });
            let undo = Patch {
                order,
                ..Patch::default()
            };
            let (mut output, known) = (Output::new(sorted), Known::new(&self.body, &after));
            record(&mut output, &mut self.table, undo, known).await;
            let inverse = output.inverses.remove(0);
            return Ok(ReadBack::Noted(output.value, inverse, output.notes));
        }
        // Text is ordered as the Mac's region has it, so our own order is consulted only if nothing
        // moved.
        let wrong = [Ordering::Greater, Ordering::Less][usize::from(self.descending)];
        let keys = after.iter().skip(self.column - self.body.columns.start);
        let keys = Vec::from_iter(keys.step_by(width));
        if keys
            .windows(2)
            .any(|it| compare(it[0], it[1]) == Some(wrong))
        {
            return Ok(ReadBack::Ignored(Error::failed(
                "No row moved. Either Numbers counts this order as sorted already, or the table \
                is locked.",
            )));
        }
        sorted.unchanged = true;
        Ok(ReadBack::Applied(sorted, Inverse::NOTHING))
    }
}

/// Returns the position in `before` of each row of `after`. A formula's result can depend on its
/// place, so a row with no exact match is matched by its other cells.
fn origins(before: &[Cell], after: &[Cell], width: usize) -> Option<Vec<usize>> {
    let mut origins = vec![None; after.len() / width];
    let mut unclaimed: Vec<_> = before.chunks(width).enumerate().collect();
    for with_results in [true, false] {
        let is_alike = |(was, is): (&Cell, &Cell)| {
            was.value == is.value
                || (!with_results && was.formula.is_some() && is.formula.is_some())
        };
        for (origin, row) in origins.iter_mut().zip(after.chunks(width)) {
            if origin.is_none() {
                let found = unclaimed
                    .iter()
                    .position(|(_, old)| old.iter().zip(row).all(is_alike));
                *origin = found.map(|position| unclaimed.remove(position).0);
            }
        }
    }
    origins.into_iter().collect()
}

fn compare(first: &Cell, second: &Cell) -> Option<Ordering> {
    match (&first.value, &second.value) {
        (Entry::Number(first), Entry::Number(second)) => first.partial_cmp(second),
        (Entry::Date(first), Entry::Date(second)) => Some(first.cmp(second)),
        (Entry::Flag(first), Entry::Flag(second)) => Some(first.cmp(second)),
        (Entry::Text(first), Entry::Text(second)) => {
            // Digits may be ordered by their value or as characters, so the two must agree.
            let by_value = Name::order(first).cmp(&Name::order(second));
            Some(by_value).filter(|it| *it == fold_accents(first).cmp(&fold_accents(second)))
        }
        _ => None,
    }
}

async fn transpose(mut table: Table) -> Result<Output<Sorted>> {
    let (rows, columns) = (table.shape.rows, table.shape.columns);
    let left = Lines::Columns.area(0..1, table.shape.whole());
    let left = table.cells(&left, Formulas::All).await?;
    let undo = Patch {
        transpose: Some(table.shape.footer_rows),
        ..Patch::default()
    };
    table.transpose().await?;
    // A square table keeps its size, so only its cells can show that it was transposed.
    let area = table.shape.whole().with_rows(0..1);
    let top = table.cells(&area, Formulas::All).await;
    let top = top.map_err(Error::unconfirmed)?;
    let mut pairs = left.iter().zip(&top);
    if rows == columns && !pairs.all(|(was, is)| was.formula.is_some() || was == is) {
        return Err(ignored("transpose the table"));
    }
    let mut output = Output::new(Sorted::of(&table));
    record(&mut output, &mut table, undo, Known::new(&area, &top)).await;
    Ok(output)
}
