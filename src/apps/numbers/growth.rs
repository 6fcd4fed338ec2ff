//! How far one call may grow a table, and taking the empty cells away again if the call stops.

use super::area::{Area, Lines, MAX_COLUMNS, MAX_ROWS};
use super::cell::Cell;
use super::table::{Formulas, PlannedTable, Table};
use super::workspace::Shape;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;

/// The most cells that one call adds, filled or not.
const MAX_NEW_CELLS: usize = 100_000;
/// How many empty rows, and how many columns, a write may leave between the table and its block.
const MAX_GAP: (usize, usize) = (1_000, 100);

/// Refuses to take a table that has `cells` to this many rows and columns, if that is too much.
pub fn check_new_size(cells: usize, rows: usize, columns: usize) -> Result<()> {
    if rows > MAX_ROWS || columns > MAX_COLUMNS {
        return Err(Error::bad_input(format!(
            "A table in Numbers has at most {MAX_ROWS} rows and {MAX_COLUMNS} columns."
        )));
    }
    let added = (rows * columns).saturating_sub(cells);
    if added > MAX_NEW_CELLS {
        return Err(Error::bad_input(format!(
            "That would add {added} cells, and one call adds at most {MAX_NEW_CELLS}."
        )));
    }
    Ok(())
}

/// Returns how many rows and columns a table needs to hold `area`.
pub fn growth(shape: &Shape, area: &Area) -> Result<(usize, usize)> {
    let rows = area.rows.end.max(shape.rows);
    let columns = area.columns.end.max(shape.columns);
    let (row_gap, column_gap) = MAX_GAP;
    if area.rows.start > shape.rows + row_gap || area.columns.start > shape.columns + column_gap {
        return Err(Error::bad_input(format!(
            "{area} is far below or beside the table, which is {}. A write starts at most \
            {row_gap} rows and {column_gap} columns beyond it.",
            shape.whole()
        )));
    }
    check_new_size(shape.whole().size(), rows, columns)?;
    if rows > shape.rows && shape.footer_rows > 0 {
        return Err(Error::bad_input(format!(
            "{area} goes below the table's footer, which ends at row {}. Use numbers.append, or \
            make room with numbers.add.",
            shape.rows
        )));
    }
    Ok((rows, columns))
}

pub async fn grow(table: &mut Table, area: &Area) -> Result<()> {
    let (rows, columns) = growth(&table.shape, area)?;
    if (rows, columns) == (table.shape.rows, table.shape.columns) {
        return Ok(());
    }
    table.has_grown = true;
    let ops = size_ops(table, rows, columns);
    table.resize(&ops, rows, columns).await
}

fn size_ops(table: &Table, rows: usize, columns: usize) -> Vec<Op> {
    let counts = [
        ("row count", rows, table.shape.rows),
        ("column count", columns, table.shape.columns),
    ];
    let other = counts.into_iter().filter(|(_, wanted, now)| wanted != now);
    Vec::from_iter(other.map(|(term, count, _)| Op::set(table.path(), term, count as f64)))
}

/// Removes the rows and columns that a failed or cancelled call has added and left empty. `before`
/// is the table as the call found it. An app that has stopped answering is sent nothing more.
pub async fn shrink_after(
    mut error: Error,
    table: Table,
    before: &PlannedTable,
    mac: &Mac,
    context: &Context,
) -> Error {
    if !table.has_grown || (error.concerns_app() && !context.cancel.is_cancelled()) {
        return error;
    }
    drop(table);
    let (context, grace) = context.after_cancel();
    let shrinking = async { shrink(&mut before.open(mac, &context).await?, &before.shape).await };
    error.message += match tokio::time::timeout(grace, shrinking).await {
        Ok(Ok(())) => " The new rows and columns that stayed empty have been removed.",
        _ => " New rows or columns may be left empty.",
    };
    error
}

async fn shrink(table: &mut Table, before: &Shape) -> Result<()> {
    let (whole, end) = (table.shape.whole(), table.shape.body_end());
    let spare_rows = spare(table, Lines::Rows, whole.with_rows(before.body_end()..end)).await?;
    let new_columns = Lines::Columns.area(before.columns..whole.columns.end, whole.clone());
    let columns = whole.columns.end - spare(table, Lines::Columns, new_columns).await?;
    let rows = whole.rows.end - spare_rows;
    let mut ops = Vec::new();
    if table.shape.footer_rows > 0 {
        let remove = |row| Op::command("remove", Some(table.line(Lines::Rows, row).into()), []);
        ops.extend((end - spare_rows..end).rev().map(remove));
        ops.extend(size_ops(table, whole.rows.end, columns));
    } else {
        ops = size_ops(table, rows, columns);
    }
    if ops.is_empty() {
        return Ok(());
    }
    table.resize(&ops, rows, columns).await
}

/// Counts the rows or columns at the end of `added` that hold nothing. Numbers fills a new row with
/// the formulas and unticked boxes of the row above, so in rows those count as nothing.
async fn spare(table: &mut Table, lines: Lines, added: Area) -> Result<usize> {
    let cells = table.cells(&added, Formulas::All).await?;
    let is_filled = |cell: &Cell| match lines {
        Lines::Rows => !cell.is_spare(),
        Lines::Columns => !cell.is_empty(),
    };
    let filled = (0..cells.len()).filter(|index| is_filled(&cells[*index]));
    let span = lines.span(&added);
    let end = filled.map(|index| lines.span(&added.at(index)).end).max();
    Ok(span.end.saturating_sub(end.unwrap_or(span.start)))
}
