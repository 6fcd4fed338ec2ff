//! `numbers.append`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::area::Area;
use super::block::{Block, Written, check_size};
use super::entry::{Cell, Entry};
use super::grid::Formulas;
use super::headers::ROW_KEY;
use super::lines::{Lines, insert};
use super::place::Place;
use super::table::{Location, Table};
use super::write::grow;
use super::{draft, table_to_change, table_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::{counted, given, quoted};

/// How many rows are read at first in search of the last record.
const FIRST_LOOK: usize = 32;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// [{"Item":"Tea","Cost":3.5,"Day":{"date":"2027-01-05"}}]. Text stays text.
    records: Vec<Map<String, Json>>,
    /// Make a column for each unknown key.
    #[serde(default)]
    add_columns: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Appended {
    #[serde(flatten)]
    location: Location,
    /// The rows that now hold the records.
    range: String,
    /// From the first record to the last, so without headers or footers.
    record_rows: usize,
    added_columns: Option<Vec<String>>,
    #[serde(flatten)]
    written: Written,
    /// The table's footer rows, such as its totals, as they are now.
    footer: Option<Vec<Vec<Json>>>,
}

/// The records, by column.
struct Layout {
    rows: Vec<Vec<Option<Entry>>>,
    width: usize,
    /// They are the last of the `width` columns.
    new_headers: Vec<String>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (mut session, mut planned) = table_to_plan(&mac, &input.place, &context).await?;
    let layout = Layout::of(&mut session, &mut planned, &input).await?;
    let summary = format!(
        "Add {} to a table in Numbers",
        counted(layout.rows.len(), "row")
    );
    let mut plan = draft(Effect::Write, summary, planned.label());
    plan.targets.extend(
        layout
            .new_headers
            .into_iter()
            .map(|name| ("New column", name)),
    );
    plan.reads_content = planned.shape.footer_rows > 0;
    plan.excerpt = Some(Plan::excerpt_of(
        "Records",
        &json!(input.records).to_string(),
    ));
    Ok(plan.committing(async move {
        let (mut session, mut table) = table_to_change(&mac, &planned, &context).await?;
        let layout = Layout::of(&mut session, &mut table, &input).await?;
        let mut appended = layout.append(&mut session, &mut table, &context).await?;
        let notes = std::mem::take(&mut appended.written.notes);
        Ok(Output::of(&appended).with_notes(notes))
    }))
}

async fn footer(session: &mut Session, table: &mut Table) -> Result<Vec<Vec<Json>>> {
    let area = Lines::Rows.area(table.shape.body_end()..table.shape.rows, table);
    let cells = table.cells(session, &area, Formulas::OfErrors).await?;
    let row = |row: &[Cell]| row.iter().map(|cell| cell.value.to_json()).collect();
    Ok(cells.chunks(table.shape.columns).map(row).collect())
}

impl Layout {
    async fn of(session: &mut Session, table: &mut Table, input: &Input) -> Result<Self> {
        let mut headers = table.headers(session).await?;
        let mut keys = input.records.iter().flat_map(Map::keys);
        let has_new_key = keys.any(|key| key != ROW_KEY && headers.position(key).is_none());
        // Empty columns at the right are used first, and an empty table takes its headers from the records.
        if headers.titled == 0 || (has_new_key && input.add_columns) {
            let spare = Lines::Columns.area(headers.titled..table.shape.columns, table);
            let cells = table.cells(session, &spare, Formulas::OfErrors).await?;
            if cells.iter().all(Cell::is_empty) {
                headers.names.truncate(headers.titled);
            }
        }
        let is_blank = headers.names.is_empty();
        let known = headers.names.len();
        let mut rows = Vec::new();
        for record in &input.records {
            let mut row = Vec::new();
            for (key, value) in record.iter().filter(|(key, _)| *key != ROW_KEY) {
                let column = match headers.position(key) {
                    Some(column) => column,
                    None if (is_blank || input.add_columns) && given(key).is_some() => {
                        headers.names.push(key.trim().to_owned());
                        headers.names.len() - 1
                    }
                    None => return Err(headers.unknown(key, " `add_columns` makes a new one.")),
                };
                row.resize(row.len().max(column + 1), None);
                if row[column].replace(Entry::from_argument(value)?).is_some() {
                    return Err(Error::bad_input(format!(
                        "A record gives the column {} twice.",
                        quoted(key)
                    )));
                }
            }
            // An absent value must not wipe a formula that Numbers has filled in.
            row.iter_mut()
                .for_each(|entry| _ = entry.take_if(|entry| *entry == Entry::Empty));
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

    async fn append(
        self,
        session: &mut Session,
        table: &mut Table,
        context: &Context,
    ) -> Result<Appended> {
        let (first, mut last_record) = self.first_free_row(session, table).await?;
        if !self.new_headers.is_empty() {
            let below = table.first_record_row();
            let area = Area {
                rows: below - 1..below,
                columns: self.width - self.new_headers.len()..self.width,
            };
            grow(session, table, &area).await?;
            let entries = self
                .new_headers
                .iter()
                .map(|name| Some(Entry::text(name)))
                .collect();
            Block { area, entries }
                .write(session, table, &[], context)
                .await?;
        }
        let area = Area {
            rows: first..first + self.rows.len(),
            columns: 0..self.width,
        };
        let body_end = table.shape.body_end();
        if area.rows.end > body_end {
            insert(session, table, Lines::Rows, None, area.rows.end - body_end).await?;
        }
        last_record.resize(self.width, Cell::default());
        let mut entries = Vec::new();
        for mut row in self.rows {
            row.resize(self.width, None);
            entries.append(&mut row);
        }
        let (range, record_rows) = (area.to_string(), area.rows.end - table.first_record_row());
        let mut written = Block { area, entries }
            .write(session, table, &last_record, context)
            .await?;
        // The records are in, so no failure here may suggest adding them again.
        let footer = footer(session, table).await.unwrap_or_else(|error| {
            written.notes.push(format!(
                "The rows were added, but the footer could not be read. {error}"
            ));
            Vec::new()
        });
        let added_columns = Some(self.new_headers).filter(|names| !names.is_empty());
        Ok(Appended {
            location: table.location(),
            range,
            record_rows,
            added_columns,
            written,
            footer: Some(footer).filter(|rows| !rows.is_empty()),
        })
    }

    /// The row below the last record, and that record. A template's spare rows hold unticked boxes
    /// and formulas, and are free unless a formula would be overwritten.
    async fn first_free_row(
        &self,
        session: &mut Session,
        table: &mut Table,
    ) -> Result<(usize, Vec<Cell>)> {
        let is_written = |column: usize| {
            self.rows
                .iter()
                .any(|row| matches!(row.get(column), Some(Some(_))))
        };
        let is_taken = |(column, cell): (usize, &Cell)| match cell.formula {
            Some(_) => is_written(column),
            None => !matches!(cell.value, Entry::Empty | Entry::Flag(false)),
        };
        let (top, mut end, mut look) =
            (table.first_record_row(), table.shape.body_end(), FIRST_LOOK);
        while end > top {
            let area = table
                .shape
                .whole()
                .with_rows(end.saturating_sub(look).max(top)..end);
            let cells = table.cells(session, &area, Formulas::All).await?;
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
