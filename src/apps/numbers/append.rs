//! `numbers.append`, which adds records below the last filled row, matching keys to column names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::draft::Draft;
use super::given::Given;
use super::growth::{check_new_size, grow, shrink_after};
use super::guard::{Known, record};
use super::headers::ROW_KEY;
use super::patch::{Held, Patch};
use super::place::Place;
use super::table::{Formulas, Location, Table};
use super::totals::{ShortRange, Totals};
use super::writer::{Block, Written, check_size};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{counted, given, quoted};

const ID: &str = "numbers.append";
/// How many rows are read at first in search of the last record.
const FIRST_LOOK: usize = 32;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Add rows to a Numbers table by header name. To change cells, use the \
        action numbers.write.";
    Action::new(ID, Effect::Write, description, mac, plan)
        .tool("numbers_append")
        .keywords(
            "spreadsheet sheet log record entry receipt expense purchase tracker \
        ledger bottom line",
        )
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// [{"Item":"Tea","Cost":3.5,"Day":{"date":"2027-01-05"}}]. A string takes its column's type.
    records: Vec<Map<String, Json>>,
    /// Make a column for each unknown key.
    #[serde(default)]
    add_columns: bool,
}

#[serde_with::apply(Vec => #[serde(skip_serializing_if = "Vec::is_empty")])]
#[derive(Serialize, JsonSchema)]
pub struct Appended {
    #[serde(flatten)]
    location: Location,
    /// The rows that now hold the records.
    range: String,
    /// From the first record to the last, so without headers or footers.
    record_rows: usize,
    added_columns: Vec<String>,
    #[serde(flatten)]
    written: Written,
    /// The table's footer rows, such as its totals, as they are now. A stale total is null.
    footer: Vec<Vec<Json>>,
    /// The formulas that leave the new rows out.
    short_ranges: Vec<ShortRange>,
}

/// The records, arranged into the table's columns.
struct Layout {
    rows: Vec<Vec<Option<Given>>>,
    width: usize,
    /// The headers of the new columns, which come last among the `width` columns.
    new_headers: Vec<String>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Appended>> {
    let mut table = input.place.table_to_plan(&mac, &context).await?;
    let layout = Layout::of(&mut table, &input).await?;
    let (planned, rows) = (table.with(()), counted(layout.rows.len(), "row"));
    let summary = format!("Add {rows} to a table in Numbers");
    let mut plan = planned.plan(Effect::Write, summary, &mac, &context).await?;
    plan.add_items("New column", &layout.new_headers);
    plan.show_excerpt("Records", &json!(input.records).to_string());
    let is_repeat = context.doubtful_attempt().is_some();
    // The user is not to be asked about values that would be refused.
    if context.is_preview || !context.allows_unasked(ID, &plan) {
        layout.settle(&mut table).await?;
    }
    Ok(plan.commit(async move {
        // Others may have added rows or columns during a dialog, so the table is read again.
        let mut table = planned.open(&mac, &context).await?;
        let (before, layout) = (table.with(()), Layout::of(&mut table, &input).await?);
        match layout.append(&mut table, is_repeat, &context).await {
            Err(error) => Err(shrink_after(error, table, &before, &mac, &context).await),
            appended => appended,
        }
    }))
}

/// Moves the block up over those of its records that an earlier attempt has left at the end of the
/// table, of which the last may be unfinished. Returns how many there are, and what their cells
/// held before that attempt.
async fn resume(table: &mut Table, block: &mut Block) -> Result<(usize, Vec<Held>)> {
    let (rows, width) = (block.area.rows.clone(), block.area.columns.len());
    let top = (rows.start.saturating_sub(rows.len())).max(table.shape.first_record_row());
    let above = block.area.with_rows(top..rows.start);
    if width > table.shape.columns {
        return Ok((0, Vec::new()));
    }
    let cells = table.cells(&above, Formulas::All).await?;
    let last = |count: usize| &cells[cells.len() - count * width..];
    let is_written = |cell: &Cell, at: usize| {
        let entry = block.entries[at].as_ref();
        entry.is_some_and(|entry| cell.took(entry))
    };
    let fits = |count: &usize| {
        last(*count).iter().enumerate().all(|(at, cell)| {
            let may_be_spare = block.entries[at].is_none() || at / width + 1 == *count;
            is_written(cell, at) || (may_be_spare && cell.is_spare())
        })
    };
    let count = (1..=above.rows.len()).rfind(fits).unwrap_or(0);
    let area = block.area.with_rows(rows.start - count..rows.end - count);
    let mut emptied = Vec::new();
    for (at, cell) in last(count).iter().enumerate() {
        let mut held = Held::new(&area.at(at), &Cell::default());
        if let Entry::Flag(_) = cell.value {
            held.entry = Entry::Flag(false);
        }
        emptied.extend(is_written(cell, at).then_some(held));
    }
    block.area = area;
    block.seen.clear();
    Ok((count, emptied))
}

async fn footer(table: &mut Table, stale: &[Area]) -> Result<Vec<Vec<Json>>> {
    let shape = &table.shape;
    let area = shape.whole().with_rows(shape.body_end()..shape.rows);
    let cells = table.cells(&area, Formulas::OfErrors).await?;
    let value = |(at, cell): (usize, &Cell)| match stale.contains(&area.at(at)) {
        true => Json::Null,
        false => cell.value.to_json(),
    };
    let values = Vec::from_iter(cells.iter().enumerate().map(value));
    Ok(values.chunks(table.shape.columns).map(Vec::from).collect())
}

impl Layout {
    async fn of(table: &mut Table, input: &Input) -> Result<Self> {
        let mut headers = table.headers().await?;
        let mut keys = Vec::from_iter(input.records.iter().flat_map(Map::keys));
        let mut seen = HashSet::from([ROW_KEY]);
        keys.retain(|key| seen.insert(key.as_str()));
        let has_new_key = keys
            .iter()
            .any(|key| matches!(headers.strict_position(key), Ok(None)));
        // Empty columns at the right are used first, and an empty table takes its headers from the
        // records.
        if headers.titled == 0 || (has_new_key && input.add_columns) {
            let spare =
                Lines::Columns.area(headers.titled..table.shape.columns, table.shape.whole());
            let cells = table.cells(&spare, Formulas::OfErrors).await?;
            if cells.iter().all(Cell::is_empty) {
                headers.names.truncate(headers.titled);
            }
        }
        let may_add = input.add_columns || headers.names.is_empty();
        let known = headers.names.len();
        let mut columns = HashMap::new();
        for key in keys {
            let found = if may_add {
                headers.strict_position(key)?
            } else {
                headers.position(key)?
            };
            let column = match found {
                Some(column) => column,
                None if may_add && given(key).is_some() => {
                    headers.names.push(key.trim().to_owned());
                    headers.names.len() - 1
                }
                None => return Err(headers.unknown(key, " `add_columns` makes a new one.")),
            };
            columns.insert(key, column);
        }
        let mut rows = Vec::new();
        for record in &input.records {
            let mut row = Vec::new();
            for (key, value) in record.iter().filter(|(key, _)| *key != ROW_KEY) {
                let column = columns[key];
                row.resize(row.len().max(column + 1), None);
                if row[column].replace(Given::parse(value)?).is_some() {
                    return Err(Error::bad_input(format!(
                        "A record gives the column {} twice.",
                        quoted(key)
                    )));
                }
            }
            // An absent value must not wipe a formula that Numbers has filled in.
            row.iter_mut()
                .for_each(|entry| _ = entry.take_if(|entry| *entry == Given::EMPTY));
            rows.push(row);
        }
        if rows.is_empty() || rows.iter().any(|row| row.iter().all(Option::is_none)) {
            return Err(Error::bad_input(
                r#"Give `records` that each hold a value, such as [{"Item":"Tea"}]."#,
            ));
        }
        check_size(rows.iter().flatten().flatten().count())?;
        Ok(Self {
            rows,
            width: headers.names.len(),
            new_headers: headers.names.split_off(known),
        })
    }

    /// Returns the records as a block in the first free rows, with notes for the caller.
    async fn settle(&self, table: &mut Table) -> Result<(Block, Vec<String>)> {
        let (first, last_record) = self.first_free_row(table).await?;
        let area = Area {
            rows: first..first + self.rows.len(),
            columns: 0..self.width,
        };
        let (shape, end) = (&table.shape, table.shape.body_end());
        let rows = shape.rows + area.rows.end.saturating_sub(end);
        check_new_size(shape.whole().size(), rows, self.width.max(shape.columns))?;
        let padded = |row: &Vec<Option<Given>>| {
            Vec::from_iter((0..self.width).map(|column| row.get(column).cloned().flatten()))
        };
        let values = self.rows.iter().flat_map(padded).collect();
        Draft { area, values }
            .settle(table, end, &last_record)
            .await
    }

    /// `is_repeat` says that the same call has ended with an unknown outcome before.
    async fn append(
        self,
        table: &mut Table,
        is_repeat: bool,
        context: &Context,
    ) -> Result<Output<Appended>> {
        let (mut block, mut notes) = self.settle(table).await?;
        let mut undo = Patch::default();
        if is_repeat {
            let found;
            (found, undo.cells) = resume(table, &mut block).await?;
            notes.extend((found > 0).then(|| {
                format!(
                    "The table ended with {} of these, from the earlier attempt, so no row was \
                    added twice.",
                    counted(found, "row")
                )
            }));
        }
        let (size_before, top) = (table.shape.clone(), table.shape.first_record_row());
        if !self.new_headers.is_empty() {
            let area = Area {
                rows: top - 1..top,
                columns: self.width - self.new_headers.len()..self.width,
            };
            grow(table, &area).await?;
            let entries = Vec::from_iter(self.new_headers.iter().map(|it| Some(Entry::text(it))));
            let written = Block::new(area, entries).write(table, context).await?;
            undo.extend(written.value.undo);
        }
        let area = block.area.clone();
        let lacking = area.rows.end.saturating_sub(table.shape.body_end());
        if lacking > 0 {
            table.insert(Lines::Rows, None, lacking).await?;
        }
        let (range, record_rows) = (area.to_string(), area.rows.end - top);
        let mut output = block.write(table, context).await?.with_notes(notes);
        undo.extend(std::mem::take(&mut output.value.undo));
        let undo = undo.with_growth(&size_before, &table.shape);
        let known = Known::new(&area, &output.value.after);
        record(&mut output, table, undo, known).await;
        // The records are in, so no failure here may suggest adding them again.
        let mut totals = Totals::check(table, &area).await;
        output.notes.append(&mut totals.notes);
        let footer = footer(table, &totals.stale).await.unwrap_or_else(|error| {
            let note = format!("The rows were added, but the footer could not be read. {error}");
            output.notes.push(note);
            Vec::new()
        });
        let (location, added_columns) = (table.location(), self.new_headers);
        Ok(output.map(|written| Appended {
            location,
            range,
            record_rows,
            added_columns,
            written,
            footer,
            short_ranges: totals.short,
        }))
    }

    /// Returns the row below the last record, and that record's cells. A template's spare rows hold
    /// unticked boxes and formulas, and count as free unless a formula would be overwritten.
    async fn first_free_row(&self, table: &mut Table) -> Result<(usize, Vec<Cell>)> {
        let is_written =
            |at: usize| (self.rows.iter()).any(|it| matches!(it.get(at), Some(Some(_))));
        let is_taken = |(column, cell): (usize, &Cell)| match cell.formula {
            Some(_) => is_written(column),
            None => !cell.is_spare(),
        };
        let (top, whole) = (table.shape.first_record_row(), table.shape.whole());
        let (mut end, mut look) = (table.shape.body_end(), FIRST_LOOK);
        while end > top {
            let area = whole.with_rows(end.saturating_sub(look).max(top)..end);
            let cells = table.cells(&area, Formulas::All).await?;
            let mut rows = cells.chunks(area.columns.len()).enumerate();
            if let Some((index, row)) = rows.rfind(|(_, row)| row.iter().enumerate().any(is_taken))
            {
                return Ok((area.rows.start + index + 1, row.to_vec()));
            }
            (end, look) = (area.rows.start, look * 8);
        }
        Ok((top, Vec::new()))
    }
}
