//! `numbers.write`, which writes values and formulas into a block of cells.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::WRITE;
use super::area::Area;
use super::cell::{Cell, CellContent, Entry};
use super::place::Place;
use super::table::{Formulas, Location, in_turn};
use super::writer::{Block, Written, check_size, grow, growth};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Write values or formulas into cells of a Numbers table, which grows to \
        fit. Returns what they held.";
    Action::new(WRITE, Effect::Write, description, mac, plan).keywords(
        "spreadsheet sheet set change update enter put fill type correct sum \
        range budget",
    )
}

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
    previous: Option<CellContent>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Overwritten>> {
    let planned = input.place.table_to_plan(&mac, &context).await?.with(());
    let block = block_of(&input, &planned.shape.whole())?;
    let area = block.area.clone();
    growth(&planned.shape, &area)?;
    let mut plan = planned.plan(Effect::Write, format!("Write to {area} in Numbers"));
    plan.show_excerpt("Values", &json!(input.values).to_string());
    Ok(plan.commit(async move {
        let mut table = planned.open(&mac, &context).await?;
        let size_before = table.shape.clone();
        grow(&mut table, &area).await?;
        let (top, mut above) = (area.rows.start, Vec::new());
        let may_be_date = |entry: &Entry| matches!(entry, Entry::TextOrDate(..));
        if top > 0 && block.entries.iter().flatten().any(may_be_date) {
            let row = area.with_rows(top - 1..top);
            above = table.cells(&row, Formulas::OfErrors).await?;
        }
        let mut output = block.write(&mut table, &above, &context).await?;
        output.inverses.push(table.shrinkage(&size_before));
        output.inverses = vec![in_turn(output.inverses)];
        Ok(output.map(|written| {
            let replaced = written.changed > 0 && !written.before.iter().all(Cell::is_empty);
            Overwritten {
                location: table.location(),
                range: area.to_string(),
                unchanged: written.changed == 0 && table.shape == size_before,
                previous: replaced.then(|| CellContent::of(&written.before, &area)),
                written,
            }
        }))
    }))
}

fn block_of(input: &Input, whole: &Area) -> Result<Block> {
    let range = Area::parse(&input.range, whole)?;
    let lists = input.values.iter().map(|row| Some(&row.as_array()?[..]));
    let rows: Vec<&[Json]> = match lists.collect() {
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
            "The values fill {area}, but the range is {range}. Make them agree, or give only the \
            first cell."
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
