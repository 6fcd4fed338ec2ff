//! `numbers.sort`.

use std::cmp::Ordering;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::area::{Area, column_of, letters};
use super::block::MAX_CELLS;
use super::entry::{Cell, Entry};
use super::grid::{Formulas, MAX_READ};
use super::lines::Lines;
use super::place::Place;
use super::table::{Location, Table};
use super::{changed_meanwhile, draft, ignored, table_to_change, table_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session};
use crate::policy::Effect;
use crate::text::{fold_accents, given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// A column's header or letter.
    #[serde(default)]
    by: String,
    #[serde(default)]
    descending: bool,
    /// Swap rows and columns instead.
    #[serde(default)]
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
    /// For each row between header and footer, the number that it had. To undo, write these in a
    /// spare column and sort by that.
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

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if given(&input.by).is_some() == input.transpose {
        return Err(Error::bad_input("Give either `by` or `transpose`."));
    }
    let (mut session, mut planned) = table_to_plan(&mac, &input.place, &context).await?;
    let (mut summary, mut effect) = ("Transpose a table in Numbers".to_owned(), Effect::Write);
    if !input.transpose {
        let (_, name) = key_column(&mut session, &mut planned, &input.by).await?;
        summary = format!("Sort a table in Numbers by {}", quoted(&name));
        if !is_traceable(&planned) {
            summary.push_str(", losing its present order");
            effect = Effect::Delete;
        }
    }
    let mut plan = draft(effect, summary, planned.label());
    plan.items_changed = 1;
    Ok(plan.committing(async move {
        let (mut session, mut table) = table_to_change(&mac, &planned, &context).await?;
        let sorted = if input.transpose {
            transpose(&mut session, &mut table).await?;
            Sorted::of(&table)
        } else if is_traceable(&table) != is_traceable(&planned) {
            return Err(changed_meanwhile());
        } else {
            sort(&mut session, &mut table, &input).await?
        };
        Ok(Output::of(&sorted))
    }))
}

/// Whether its rows can be followed through a sort, and their numbers written in one call.
fn is_traceable(table: &Table) -> bool {
    table.shape.rows <= MAX_CELLS && table.shape.whole().size() <= MAX_READ
}

async fn key_column(session: &mut Session, table: &mut Table, by: &str) -> Result<(usize, String)> {
    let mut headers = table.headers(session).await?;
    let column = headers.by_name_or_letter(by)?;
    if table.shape.header_rows == 0 && column_of(by.trim()) != Some(column) {
        return Err(Error::bad_input(format!(
            "Row 1 is not a header row in Numbers, so it would be sorted in with the rest. Have the user make it one, or give the letter {} to sort every row.",
            letters(column)
        )));
    }
    Ok((column, headers.names.swap_remove(column)))
}

async fn sort(session: &mut Session, table: &mut Table, input: &Input) -> Result<Sorted> {
    let (column, _) = key_column(session, table, &input.by).await?;
    let (descending, is_traced) = (input.descending, is_traceable(table));
    let body = Area {
        rows: table.shape.header_rows..table.shape.body_end(),
        columns: if is_traced {
            0..table.shape.columns
        } else {
            column..column + 1
        },
    };
    let before = table.cells(session, &body, Formulas::All).await?;
    let direction = if descending {
        "descending"
    } else {
        "ascending"
    };
    let parameters = [
        ("by", Lines::Columns.path(table, column).into()),
        ("direction", direction.into()),
    ];
    session
        .one(Op::command("sort", Some(table.path().into()), parameters))
        .await?;
    let after = table
        .cells(session, &body, Formulas::All)
        .await
        .map_err(Error::unconfirmed)?;
    // The order of text is the region's, so ours is only asked when nothing moved.
    let wrong = if descending {
        Ordering::Less
    } else {
        Ordering::Greater
    };
    let (width, mut sorted) = (body.columns.len(), Sorted::of(table));
    if after != before {
        let origins = is_traced.then(|| origins(&before, &after, width)).flatten();
        let number = |index| body.rows.start + index + 1;
        let rows = origins.map(|origins| origins.into_iter().map(number).collect());
        sorted.previous = rows.map(|rows| Order { rows });
        return Ok(sorted);
    }
    let keys: Vec<_> = after
        .iter()
        .skip(column - body.columns.start)
        .step_by(width)
        .collect();
    if keys
        .windows(2)
        .any(|pair| compare(pair[0], pair[1]) == Some(wrong))
    {
        return Err(Error::failed(
            "No row moved. Either Numbers counts this order as sorted already, or the table is locked.",
        ));
    }
    sorted.unchanged = true;
    Ok(sorted)
}

/// Where each row of `after` was. A formula's result can depend on its place, so rows that are not
/// found whole are known by their other cells.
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
            Some(fold_accents(first).cmp(&fold_accents(second)))
        }
        _ => None,
    }
}

async fn transpose(session: &mut Session, table: &mut Table) -> Result<()> {
    let (rows, columns) = (table.shape.rows, table.shape.columns);
    let left = table
        .cells(session, &Lines::Columns.area(0..1, table), Formulas::All)
        .await?;
    let op = Op::command("transpose", Some(table.path().into()), []);
    table.resize(session, &[op], columns, rows).await?;
    // A square table keeps its size, so the cells must tell.
    let top = table
        .cells(session, &Lines::Rows.area(0..1, table), Formulas::All)
        .await
        .map_err(Error::unconfirmed)?;
    let has_moved = left
        .iter()
        .zip(&top)
        .all(|(was, is)| was.formula.is_some() || was == is);
    (has_moved || rows != columns)
        .then_some(())
        .ok_or_else(|| ignored("transpose the table"))
}
