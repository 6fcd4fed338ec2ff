//! `numbers.write`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::area::{Area, MAX_COLUMNS, MAX_ROWS};
use super::block::{Block, MAX_CELLS, Written, check_size};
use super::entry::{Cell, Entry, Held};
use super::grid::Formulas;
use super::place::Place;
use super::table::{Location, Table};
use super::{draft, table_to_change, table_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session};
use crate::policy::Effect;
use crate::policy::Plan;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// The top left cell, such as B2, or the whole block.
    range: String,
    /// Rows of cells: [["Rent",950]]. Text stays text, and null empties a cell. Also
    /// {"formula":"=SUM(B2:B9)"} and {"date":"2027-01-05"}.
    values: Vec<Json>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Overwritten {
    #[serde(flatten)]
    location: Location,
    range: String,
    #[serde(flatten)]
    written: Written,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    /// Absent if the range was empty.
    previous: Option<Held>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (_, planned) = table_to_plan(&mac, &input.place, &context).await?;
    let block = block_of(&input, &planned)?;
    growth(&planned, &block.area)?;
    let mut plan = draft(
        Effect::Write,
        format!("Write to {} in Numbers", block.area),
        planned.label(),
    );
    plan.excerpt = Some(Plan::excerpt_of("Values", &json!(input.values).to_string()));
    plan.items_changed = 1;
    plan.reads_content = true;
    Ok(plan.committing(async move {
        let (mut session, mut table) = table_to_change(&mac, &planned, &context).await?;
        let (area, size_before) = (block.area.clone(), table.shape.clone());
        grow(&mut session, &mut table, &area).await?;
        let mut above = Vec::new();
        if area.rows.start > 0
            && block
                .entries
                .iter()
                .any(|entry| matches!(entry, Some(Entry::TextOrDate(..))))
        {
            let row = area.with_rows(area.rows.start - 1..area.rows.start);
            above = table.cells(&mut session, &row, Formulas::OfErrors).await?;
        }
        let mut written = block
            .write(&mut session, &mut table, &above, &context)
            .await?;
        let notes = std::mem::take(&mut written.notes);
        let replaced = written.changed > 0 && !written.before.iter().all(Cell::is_empty);
        let previous = replaced.then(|| Held::of(&written.before, &area));
        let result = Overwritten {
            location: table.location(),
            range: area.to_string(),
            unchanged: written.changed == 0 && table.shape == size_before,
            written,
            previous,
        };
        Ok(Output::of(&result).with_notes(notes))
    }))
}

fn block_of(input: &Input, table: &Table) -> Result<Block> {
    let range = Area::parse(&input.range, &table.shape.whole())?;
    let rows: Vec<&[Json]> = match input
        .values
        .iter()
        .map(|row| row.as_array().map(Vec::as_slice))
        .collect()
    {
        Some(rows) => rows,
        // A flat list is one row, unless the range is a column.
        None if range.columns.len() == 1 && range.rows.len() > 1 => {
            input.values.chunks(1).collect()
        }
        None => vec![&input.values],
    };
    let width = rows.iter().map(|row| row.len()).max().unwrap_or(0);
    if width == 0 {
        return Err(Error::bad_input(
            r#"`values` holds no cell. Give rows, such as [["Rent",950]]."#,
        ));
    }
    check_size(rows.len() * width)?;
    let (top, left) = (range.rows.start, range.columns.start);
    let area = Area {
        rows: top..top + rows.len(),
        columns: left..left + width,
    };
    if range.size() > 1 && area != range {
        return Err(Error::bad_input(format!(
            "The values fill {area}, but the range is {range}. Make them agree, or give only the first cell."
        )));
    }
    let cells = rows
        .iter()
        .flat_map(|row| (0..width).map(|column| row.get(column)));
    let entries = cells
        .map(|given| given.map(Entry::from_argument).transpose())
        .collect::<Result<_>>()?;
    Ok(Block { area, entries })
}

/// The rows and columns that the table needs to hold `area`.
fn growth(table: &Table, area: &Area) -> Result<(usize, usize)> {
    let shape = &table.shape;
    let (rows, columns) = (
        area.rows.end.max(shape.rows),
        area.columns.end.max(shape.columns),
    );
    if rows > MAX_ROWS || columns > MAX_COLUMNS {
        return Err(Error::bad_input(format!(
            "{area} is beyond the largest table that Numbers has."
        )));
    }
    if rows > shape.rows + MAX_CELLS {
        return Err(Error::bad_input(format!(
            "{area} is far below the table, which ends at row {}. One call adds at most {MAX_CELLS} rows.",
            shape.rows
        )));
    }
    if rows > shape.rows && shape.footer_rows > 0 {
        return Err(Error::bad_input(format!(
            "{area} goes below the table's footer, which ends at row {}. Use numbers.append, or make room with numbers.add.",
            shape.rows
        )));
    }
    Ok((rows, columns))
}

pub async fn grow(session: &mut Session, table: &mut Table, area: &Area) -> Result<()> {
    let (rows, columns) = growth(table, area)?;
    let counts = [
        ("row count", rows, table.shape.rows),
        ("column count", columns, table.shape.columns),
    ];
    let larger = counts.into_iter().filter(|(_, wanted, now)| wanted > now);
    let ops: Vec<_> = larger
        .map(|(term, count, _)| Op::set(table.path(), term, count as f64))
        .collect();
    if ops.is_empty() {
        return Ok(());
    }
    table.resize(session, &ops, rows, columns).await
}
