//! `numbers.read`: a page of a table, as rows or as records.

use std::num::NonZero;
use std::ops::Range;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::APP;
use super::area::Area;
use super::cell::Cell;
use super::headers::{Headers, ROW_KEY};
use super::place::Place;
use super::table::{Formulas, Location, MAX_READ, Table};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Paging};
use crate::error::Result;
use crate::macos::apple_events::Value;
use crate::policy::Effect;
use crate::text::dates::describe_now;
use crate::text::given;

/// A low guess at a cell's length in a result, so that little more than a page is read.
const CHARS_A_CELL: usize = 5;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Read a table or range of a spreadsheet open in Numbers.";
    Action::new("numbers.read", Effect::Read, description, mac, plan)
        .tool("numbers_read")
        .keywords(
            "cell values rows column formula total figures data budget expenses \
        sheet workbook look up",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// B2, B2:D9, 3:5 or B:D. Default: all.
    range: String,
    show: Show,
    /// Rows as objects keyed by header.
    records: bool,
    #[serde(flatten)]
    paging: Paging,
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
    #[serde(flatten)]
    rows: Option<Listing<Row>>,
    #[serde(flatten)]
    records: Option<Listing<Record>>,
    /// The cells whose formula fails, which read as empty.
    errors: Option<String>,
    /// How many of the `total` rows are headers.
    header_rows: Option<NonZero<usize>>,
    /// How many are footers, such as totals.
    footer_rows: Option<NonZero<usize>>,
}

#[derive(Serialize, JsonSchema)]
struct Row(Vec<Json>);

/// Instead of `rows`. Each has its number in `_row`. Empty rows and cells are left out.
#[derive(Serialize, JsonSchema)]
struct Record(Map<String, Json>);

impl Listed for Row {
    const KEY: &'static str = "rows";
}

impl Listed for Record {
    const KEY: &'static str = "records";
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Cells>> {
    Ok(APP.read_plan("Read a table in Numbers").commit(async move {
        let table = input.place.table_to_read(&mac, &context).await?;
        read(table, &input, &context).await.map(Output::new)
    }))
}

async fn read(mut table: Table, input: &Input, context: &Context) -> Result<Cells> {
    let area = wanted_area(&table, input)?;
    let width = area.columns.len();
    let max_rows = ((context.page_bytes / CHARS_A_CELL).min(MAX_READ) / width).max(1);
    let page = input
        .paging
        .page(max_rows, context)?
        .beside(&table.location());
    let (skipped, limit) = (page.start()?, page.limit().min(max_rows));
    let first = area.rows.start.saturating_add(skipped).min(area.rows.end);
    let window = area.with_rows(first..(first + limit).min(area.rows.end));

    // If the page starts directly under the headers, the same read fetches them too.
    let with_headers =
        input.records && first == table.shape.first_record_row() && width == table.shape.columns;
    let fetched = window.with_rows(first - usize::from(with_headers)..window.rows.end);
    let (mut values, mut cells) = fetch(&mut table, &fetched, input.show).await?;
    let mut headers = None;
    if with_headers {
        cells.drain(..width);
        let row: Vec<Json> = values.drain(..width).collect();
        let texts = row
            .iter()
            .map(|it| it.as_str().or(it.is_null().then_some("")));
        let texts: Option<Vec<_>> = texts.collect();
        let texts = texts.filter(|_| input.show != Show::Formulas);
        headers = texts.map(|texts| Headers::new(&texts));
    }
    if input.records && headers.is_none() {
        headers = Some(table.headers().await?);
    }

    let (total, lines) = (area.rows.len(), values.chunks(width));
    let (mut rows, mut records) = (None, None);
    let count = if let Some(headers) = headers {
        let names = &headers.names[area.columns.clone()];
        let all = lines.zip(first..).map(|(it, row)| record(names, it, row));
        let listing = records.insert(page.list_by_position(total, all)?);
        let count = listing.items().len();
        listing.retain(|record| record.0.len() > 1);
        count
    } else {
        let listing = page.list_by_position(total, lines.map(|it| Row(it.to_vec())))?;
        rows.insert(listing).items().len()
    };
    let shown = window.with_rows(first..first + count);
    let failing = (0..shown.size()).filter(|index| cells[*index].is_error());
    let errors = shown.names(failing.collect());
    let has_date = cells.iter().any(Cell::is_date);
    let covered =
        |rows: Range<usize>| NonZero::new(rows.filter(|row| area.rows.contains(row)).count());
    Ok(Cells {
        now: has_date.then(|| describe_now(&ZonedDateTime::now())),
        location: table.location(),
        range: (count > 0).then(|| shown.to_string()),
        rows,
        records,
        errors: given(&errors).map(str::to_owned),
        header_rows: covered(0..table.shape.header_rows),
        footer_rows: covered(table.shape.body_end()..table.shape.rows),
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
    let first = area.rows.start.max(table.shape.first_record_row());
    Ok(area.with_rows(first..area.rows.end.min(table.shape.body_end()).max(first)))
}

/// Returns what to show for each cell, and the cells themselves, which reveal failing formulas.
async fn fetch(table: &mut Table, area: &Area, show: Show) -> Result<(Vec<Json>, Vec<Cell>)> {
    if show == Show::Text {
        let texts = table.property(area, "formatted value").await?;
        let is_blank = |index: usize| texts[index] == Value::Null;
        let formulas = table.property_where(area, "formula", &is_blank).await?;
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
    let cells = table.cells(area, formulas).await?;
    Ok((cells.iter().map(render).collect(), cells))
}

fn record(names: &[String], values: &[Json], row: usize) -> Record {
    let mut record = Map::from_iter([(ROW_KEY.to_owned(), (row + 1).into())]);
    let filled = names.iter().zip(values).filter(|(_, it)| !it.is_null());
    record.extend(filled.map(|(name, value)| (name.clone(), value.clone())));
    Record(record)
}
