//! `numbers.read`.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::area::Area;
use super::entry::Cell;
use super::grid::{Formulas, MAX_READ};
use super::headers::{Headers, ROW_KEY};
use super::place::Place;
use super::table::{Location, Table};
use super::workspace::Workspace;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::Result;
use crate::macos::apple_events::{Session, Value};
use crate::policy::Effect;
use crate::text::dates::describe_now;
use crate::text::given;

/// A low guess at a cell's length in a result, so that little more than a page is read.
const CHARS_A_CELL: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// B2, B2:D9, 3:5 or B:D. Default: all.
    #[serde(default)]
    range: String,
    #[serde(default)]
    show: Show,
    /// Rows as objects keyed by header.
    #[serde(default)]
    records: bool,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Show {
    #[default]
    Values,
    Text,
    Formulas,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Cells {
    /// If the page has a date among its values.
    now: Option<String>,
    #[serde(flatten)]
    location: Location,
    /// The cells of this page. Absent if the table has no rows for records.
    range: Option<String>,
    rows: Option<Vec<Vec<Json>>>,
    /// Instead of `rows`. Each has its number in `_row`. Empty rows and cells are left out.
    records: Option<Vec<Map<String, Json>>>,
    /// The cells whose formula fails, which read as empty.
    errors: Option<String>,
    /// How many rows all the pages cover.
    total: usize,
    /// How many of those rows are headers.
    header_rows: Option<NonZero<usize>>,
    /// How many are footers, such as totals.
    footer_rows: Option<NonZero<usize>>,
    next_cursor: Option<String>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(Effect::Read, "Read a table in Numbers", async move {
        let mut session = super::session(&mac, &context).await?;
        let workspace = Workspace::to_read(&mut session, &input.place).await?;
        let table = workspace.table(&mut session, &input.place).await?;
        Ok(Output::of(&read(&mut session, table, &input, &context).await?).written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}

async fn read(
    session: &mut Session,
    mut table: Table,
    input: &Input,
    context: &Context,
) -> Result<Cells> {
    let area = wanted_area(&table, input)?;
    let width = area.columns.len();
    let most_rows = ((context.page_bytes / CHARS_A_CELL).min(MAX_READ) / width).max(1);
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(most_rows).min(most_rows),
        context,
    )?;
    let (skipped, limit) = page.window();
    let first = area.rows.start.saturating_add(skipped).min(area.rows.end);
    let window = area.with_rows(first..(first + limit).min(area.rows.end));

    // Directly under the headers, one read takes those too.
    let with_headers =
        input.records && first == table.first_record_row() && width == table.shape.columns;
    let fetched = window.with_rows(first - usize::from(with_headers)..window.rows.end);
    let (mut values, mut cells) = fetch(session, &mut table, &fetched, input.show).await?;
    let mut headers = None;
    if with_headers {
        cells.drain(..width);
        let row: Vec<Json> = values.drain(..width).collect();
        let texts = row
            .iter()
            .map(|text| text.as_str().or(text.is_null().then_some("")));
        let texts = texts
            .collect::<Option<Vec<_>>>()
            .filter(|_| input.show != Show::Formulas);
        headers = texts.map(|texts| Headers::new(&texts));
    }
    if input.records && headers.is_none() {
        headers = Some(table.headers(session).await?);
    }

    let row_at = |index: usize| &values[(index - skipped) * width..][..width];
    let page = page.beside(&table.location());
    let positions = 0..area.rows.len();
    let (mut rows, mut records) = (None, None);
    let (count, next_cursor) = if let Some(headers) = headers {
        let names = &headers.names[area.columns.clone()];
        let (taken, next) = page.take(positions, |index| {
            record(names, row_at(index), area.rows.start + index)
        });
        let count = taken.len();
        records = Some(taken.into_iter().flatten().collect());
        (count, next)
    } else {
        let (taken, next) = page.take(positions, |index| row_at(index).to_vec());
        (rows.insert(taken).len(), next)
    };
    let shown = window.with_rows(first..first + count);
    let failing = cells
        .iter()
        .take(shown.size())
        .enumerate()
        .filter(|(_, cell)| cell.is_error());
    let errors = shown.names(failing.map(|(index, _)| index).collect());
    let covered =
        |rows: Range<usize>| NonZero::new(rows.filter(|row| area.rows.contains(row)).count());
    Ok(Cells {
        now: cells
            .iter()
            .any(Cell::is_date)
            .then(|| describe_now(&ZonedDateTime::now())),
        location: table.location(),
        range: (count > 0).then(|| shown.to_string()),
        rows,
        records,
        errors: given(&errors).map(str::to_owned),
        total: area.rows.len(),
        header_rows: covered(0..table.shape.header_rows),
        footer_rows: covered(table.shape.body_end()..table.shape.rows),
        next_cursor,
    })
}

fn wanted_area(table: &Table, input: &Input) -> Result<Area> {
    let whole = table.shape.whole();
    let asked =
        given(&input.range).map_or(Ok(whole.clone()), |range| Area::parse(range, &whole))?;
    let area = asked.clipped(&whole);
    if area.size() == 0 {
        return Err(asked.outside(&whole));
    }
    if !input.records {
        return Ok(area);
    }
    let first = area.rows.start.max(table.first_record_row());
    Ok(area.with_rows(first..area.rows.end.min(table.shape.body_end()).max(first)))
}

/// What to show for each cell, and the cells themselves, from which the errors are known.
async fn fetch(
    session: &mut Session,
    table: &mut Table,
    area: &Area,
    show: Show,
) -> Result<(Vec<Json>, Vec<Cell>)> {
    if show == Show::Text {
        let texts = table.property(session, area, "formatted value").await?;
        let is_blank = |index: usize| texts[index] == Value::Null;
        let formulas = table
            .property_where(session, area, "formula", &is_blank)
            .await?;
        let cell = |(index, formula): (usize, &Value)| Cell {
            formula: formula
                .text()
                .filter(|_| is_blank(index))
                .map(str::to_owned),
            ..Cell::default()
        };
        let cells = formulas.iter().enumerate().map(cell).collect();
        return Ok((texts.iter().map(Value::to_json).collect(), cells));
    }
    let (formulas, render): (_, fn(&Cell) -> Json) = match show {
        Show::Formulas => (Formulas::All, Cell::to_argument),
        _ => (Formulas::OfErrors, |cell| cell.value.to_json()),
    };
    let cells = table.cells(session, area, formulas).await?;
    Ok((cells.iter().map(render).collect(), cells))
}

fn record(names: &[String], values: &[Json], row: usize) -> Option<Map<String, Json>> {
    let filled = names
        .iter()
        .cloned()
        .zip(values.iter().cloned())
        .filter(|(_, value)| !value.is_null());
    let record: Map<_, _> = [(ROW_KEY.to_owned(), (row + 1).into())]
        .into_iter()
        .chain(filled)
        .collect();
    (record.len() > 1).then_some(record)
}
