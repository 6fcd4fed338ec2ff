//! `numbers.write`, which writes values and formulas into a block of cells.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::WRITE;
use super::area::Area;
use super::cell::{Cell, Entry};
use super::draft::Draft;
use super::given::{CellContent, Given};
use super::growth::{grow, growth, shrink_after};
use super::guard::{Known, record};
use super::look::has_details;
use super::place::Place;
use super::table::{Location, Table};
use super::totals::{ShortRange, Totals};
use super::writer::{Block, CONTROLS, Written, check_size, reads_as_value};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::shorten;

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
    /// Rows of cells: [["Rent",950]]. A string takes its column's type, and null empties a cell.
    /// Also {"formula":"=SUM(B2:B9)"}, {"date":"2027-01-05"} and {"text":"007"}.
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
    /// The formulas that leave out cells that were filled.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    short_ranges: Vec<ShortRange>,
    /// Absent if the range was empty.
    previous: Option<CellContent>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Overwritten>> {
    let mut table = input.place.table_to_plan(&mac, &context).await?;
    let draft = draft_of(&input, &table.shape.whole())?;
    growth(&table.shape, &draft.area)?;
    let summary = format!("Write to {} in Numbers", draft.area);
    let mut plan = table.plan(Effect::Write, summary, &mac, &context).await?;
    plan.show_excerpt("Values", &json!(input.values).to_string());
    if let Some(cells) = formats_under(&mut table, &draft).await? {
        plan.add_effect(Effect::Delete)
            .add_target("Replaces the format of", cells);
    }
    // The commit reads the cells itself, so they are read here only if someone sees the plan.
    if context.is_preview || !context.allows_unasked(WRITE, &plan) {
        let end = table.shape.rows;
        let (block, _) = draft.clone().settle(&mut table, end, &[]).await?;
        plan.add_targets("Replaces formulas in", formulas_under(&block));
    }
    let planned = table.with(());
    Ok(plan.commit(async move {
        let mut table = planned.open(&mac, &context).await?;
        let before = table.with(());
        match write(&mut table, draft, &context).await {
            Err(error) => Err(shrink_after(error, table, &before, &mac, &context).await),
            written => written,
        }
    }))
}

async fn write(table: &mut Table, draft: Draft, context: &Context) -> Result<Output<Overwritten>> {
    let (area, size_before) = (draft.area.clone(), table.shape.clone());
    let (block, notes) = draft.settle(table, size_before.rows, &[]).await?;
    grow(table, &area).await?;
    let mut output = block.write(table, context).await?.with_notes(notes);
    let undo = std::mem::take(&mut output.value.undo).with_growth(&size_before, &table.shape);
    let known = Known::new(&area, &output.value.after);
    record(&mut output, table, undo, known).await;
    let totals = match newly_filled(&output.value, &area, table) {
        Some(new) => Totals::check(table, &new).await,
        None => Totals::default(),
    };
    Ok(output.with_notes(totals.notes).map(|written| {
        let replaced = written.changed > 0 && !written.before.iter().all(Cell::is_empty);
        Overwritten {
            location: table.location(),
            range: area.to_string(),
            unchanged: written.changed == 0 && table.shape == size_before,
            short_ranges: totals.short,
            previous: replaced
                .then(|| CellContent::replaced(&written.before, &written.after, &area)),
            written,
        }
    }))
}

/// Names the cells that need the text format in place of one whose details no undo can bring back.
/// Such text is refused in a control.
async fn formats_under(table: &mut Table, draft: &Draft) -> Result<Option<String>> {
    let area = draft.area.clipped(&table.shape.whole());
    let needs_text = |index: usize| match &draft.values[draft.area.index_of(&area.at(index))] {
        Some(Given::Typed(Entry::Text(text)) | Given::Exact(Entry::Text(text))) => {
            reads_as_value(text)
        }
        Some(Given::Plain(text)) => text.starts_with('='),
        _ => false,
    };
    let formats = table.property_where(&area, "format", &needs_text).await?;
    let is_lost = |index: &usize| {
        let format = formats[*index].text().filter(|it| !CONTROLS.contains(it));
        needs_text(*index) && has_details(format)
    };
    let cells = Vec::from_iter((0..area.size()).filter(is_lost));
    Ok((!cells.is_empty()).then(|| shorten(&area.names(cells), 200)))
}

/// Names the cells whose formulas the block would replace, if there are any.
fn formulas_under(
    Block {
        area,
        entries,
        seen,
        ..
    }: &Block,
) -> Option<String> {
    let is_replaced = |at: &usize| {
        let cell = &seen[*at];
        cell.formula.is_some() && entries[*at].as_ref().is_some_and(|it| !cell.holds(it))
    };
    let cells = Vec::from_iter((0..seen.len()).filter(is_replaced));
    (!cells.is_empty()).then(|| shorten(&area.names(cells), 200))
}

/// Returns the block around the records' cells that were empty and have been given a number.
fn newly_filled(written: &Written, area: &Area, table: &Table) -> Option<Area> {
    let body = table.shape.first_record_row()..table.shape.body_end();
    let pairs = written.before.iter().zip(&written.after).enumerate();
    let filled = pairs.filter(|(_, (old, new))| {
        old.is_empty() && new.formula.is_none() && matches!(new.value, Entry::Number(_))
    });
    let cells = filled.map(|(at, _)| area.at(at));
    cells
        .filter(|it| body.contains(&it.rows.start))
        .reduce(Area::joined)
}

fn draft_of(input: &Input, whole: &Area) -> Result<Draft> {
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
    let values = cells
        .map(|given| given.map(Given::parse).transpose())
        .collect::<Result<_>>()?;
    Ok(Draft { area, values })
}
