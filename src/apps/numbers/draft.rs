//! Decides what a caller's values mean in their cells, before anything is changed: which cells stay
//! as they are, and which strings are numbers, dates, durations or checkboxes.

use std::ops::Range;

use super::amount::{Amount, is_currency};
use super::area::Area;
use super::cell::{Cell, Entry};
use super::column::{Column, Kind, Sample};
use super::dates;
use super::given::{Given, may_be_typed};
use super::table::{Formulas, Table};
use super::writer::Block;
use crate::error::{Error, Result};
use crate::text::{is_invisible, shorten};

/// How many rows above and below a block tell the types of its columns.
const SAMPLE_ROWS: usize = 200;
const MAX_LISTED_CHARS: usize = 600;

#[derive(Clone)]
pub struct Draft {
    pub area: Area,
    /// The values, row by row. A cell whose value is `None` is left alone.
    pub values: Vec<Option<Given>>,
}

/// The cells that the caller is told about, by their indexes in the area.
#[derive(Default)]
struct Remarks {
    kept_formulas: Vec<usize>,
    kept_as_text: Vec<usize>,
    converted: Vec<usize>,
}

impl Draft {
    /// Returns the block to write, and notes for the caller. The rows from `end` on are yet to be
    /// made. `above` is the row above the block, if it has been read.
    pub async fn settle(
        self,
        table: &mut Table,
        end: usize,
        above: &[Cell],
    ) -> Result<(Block, Vec<String>)> {
        let Self { area, mut values } = self;
        let existing = table.shape.whole().with_rows(0..end);
        let (before, shown) = read(table, &area, &existing, &values).await?;
        let mut remarks = Remarks::default();
        let stays = |at: usize, given: &Given| is_read_back(given, &before[at], &shown[at]);
        let mut drop_unchanged = |values: &mut [Option<Given>]| {
            for (at, value) in values.iter_mut().enumerate() {
                let dropped = value.take_if(|given| stays(at, given));
                let is_result =
                    dropped.is_some_and(|it| !matches!(it, Given::Typed(Entry::Formula(_))));
                if is_result && before[at].formula.is_some() {
                    remarks.kept_formulas.push(at);
                }
            }
        };
        drop_unchanged(&mut values);

        let width = area.columns.len();
        let is_typed = |cell: &Cell| Kind::of(&cell.value).is_some_and(|kind| kind != Kind::Text);
        let is_open = |at: &usize| match &values[*at] {
            Some(Given::Plain(text)) => {
                may_be_typed(text)
                    || is_typed(&before[*at])
                    || above.get(at % width).is_some_and(is_typed)
            }
            _ => false,
        };
        let open = Vec::from_iter((0..area.size()).filter(is_open));
        let mut surroundings = Surroundings::read(table, &area, &existing, &open, &values).await?;
        let mut problems = Vec::new();
        for at in open {
            let Some(Given::Plain(text)) = values[at].take() else {
                continue;
            };
            match surroundings.meaning(&text, &area.at(at)) {
                Ok((Entry::Text(text), is_odd)) => {
                    let looks_typed =
                        text.parse::<f64>().is_ok() || dates::parse_iso(&text).is_some();
                    remarks
                        .kept_as_text
                        .extend((is_odd || looks_typed || text.starts_with('=')).then_some(at));
                    values[at] = Some(Given::Typed(Entry::Text(text)));
                }
                Ok((entry, _)) => {
                    remarks
                        .converted
                        .extend((entry.to_json() != text).then_some(at));
                    values[at] = Some(Given::Typed(entry));
                }
                Err(why) => problems.push(format!("{}: {why}", area.at(at))),
            }
        }
        if !problems.is_empty() {
            return Err(Error::bad_input(format!(
                r#"Nothing was written. {}. Give a number without quotes, {{"date":"…"}}, {{"formula":"…"}}, or {{"text":"…"}} to keep text there."#,
                shorten(&problems.join("; "), MAX_LISTED_CHARS)
            )));
        }
        drop_unchanged(&mut values);

        let entries = Vec::from_iter(values.into_iter().enumerate().map(|(at, given)| {
            Some(match given? {
                Given::Plain(text) => {
                    remarks
                        .kept_as_text
                        .extend(text.starts_with('=').then_some(at));
                    Entry::Text(text)
                }
                Given::Typed(entry) | Given::Exact(entry) => entry,
            })
        }));
        let block = Block {
            seen: before,
            area,
            entries,
            ..Block::default()
        };
        let notes = remarks.notes(&block);
        Ok((block, notes))
    }
}

/// Returns the block's cells, and how each is displayed where that may be what was given for it.
async fn read(
    table: &mut Table,
    area: &Area,
    existing: &Area,
    values: &[Option<Given>],
) -> Result<(Vec<Cell>, Vec<String>)> {
    let part = area.clipped(existing);
    let cells = table.cells(&part, Formulas::All).await?;
    let may_be_shown = |index: usize| {
        let (cell, given) = (&cells[index], &values[area.index_of(&part.at(index))]);
        match (given, &cell.value) {
            (Some(Given::Plain(_)), Entry::Empty | Entry::Text(_)) => false,
            (Some(Given::Plain(text)), value) => value.to_json() != *text,
            (Some(Given::Typed(entry @ Entry::Number(_))), _) => {
                cell.formula.is_some() && !cell.is_read_as(entry)
            }
            _ => false,
        }
    };
    let texts = table
        .property_where(&part, "formatted value", &may_be_shown)
        .await?;
    let mut before = vec![Cell::default(); area.size()];
    let mut shown = vec![String::new(); area.size()];
    for (index, (cell, text)) in cells.into_iter().zip(texts).enumerate() {
        let at = area.index_of(&part.at(index));
        (before[at], shown[at]) = (
            cell,
            text.text().unwrap_or_default().replace(is_invisible, ""),
        );
    }
    Ok((before, shown))
}

/// Whether a value is what some read gives of the cell, so that writing it could only lose what the
/// read left out.
fn is_read_back(given: &Given, cell: &Cell, shown: &str) -> bool {
    match (given, &cell.value) {
        (Given::Exact(_), _) => false,
        (Given::Plain(text), value) => {
            text == shown || value.to_json() == *text || cell.is_read_as(&Entry::text(text))
        }
        (Given::Typed(entry), _) if cell.is_read_as(entry) => true,
        (Given::Typed(Entry::Number(number)), Entry::Number(held)) if cell.formula.is_some() => {
            Amount::parse(shown).is_some_and(|amount| amount.shows(*held, *number))
        }
        _ => false,
    }
}

/// The cells around those strings whose meaning depends on their column.
struct Surroundings {
    window: Area,
    samples: Vec<Sample>,
    /// One for each column of the block.
    columns: Vec<Column>,
    left: usize,
    body: Range<usize>,
}

impl Surroundings {
    async fn read(
        table: &mut Table,
        area: &Area,
        existing: &Area,
        open: &[usize],
        values: &[Option<Given>],
    ) -> Result<Self> {
        let around = |cells: Area| {
            let top = cells.rows.start.min(existing.rows.end);
            let rows = top.saturating_sub(SAMPLE_ROWS)..cells.rows.end + SAMPLE_ROWS;
            cells.with_rows(rows).clipped(existing)
        };
        let cells = open.iter().map(|at| area.at(*at)).reduce(Area::joined);
        let window = cells.map(around).unwrap_or_default();
        let cells = table.cells(&window, Formulas::OfErrors).await?;
        let shown = table.property(&window, "formatted value").await?;
        let formats = table.property(&window, "format").await?;
        let samples = Vec::from_iter(cells.into_iter().enumerate().map(|(index, cell)| Sample {
            row: window.at(index).rows.start,
            cell,
            shown: shown[index].text().unwrap_or_default().to_owned(),
            format: formats[index].text().unwrap_or_default().to_owned(),
        }));
        let body = table.shape.first_record_row()..table.shape.body_end();
        let has_currency = |at: &usize| match &values[*at] {
            Some(Given::Plain(text)) => Amount::parse(text).is_some_and(|it| is_currency(&it.unit)),
            _ => false,
        };
        let headers = match open.iter().any(has_currency) {
            true => table.headers().await?.names,
            false => Vec::new(),
        };
        let column = |(offset, column): (usize, usize)| {
            let rows = window.rows.clone().filter(|row| body.contains(row));
            let rows = rows.filter(|_| window.columns.contains(&column));
            let own = rows.map(|row| samples[window.index_of(&Area::cell(row, column))].clone());
            let given = values.iter().skip(offset).step_by(area.columns.len());
            let kinds = given.filter_map(|given| match given {
                Some(Given::Typed(entry)) => Kind::of(entry),
                _ => None,
            });
            let header = headers.get(column).map_or("", String::as_str);
            Column::new(own.collect(), header, &Vec::from_iter(kinds))
        };
        Ok(Self {
            columns: area.columns.clone().enumerate().map(column).collect(),
            left: area.columns.start,
            window,
            samples,
            body,
        })
    }

    fn meaning(&mut self, text: &str, cell: &Area) -> std::result::Result<(Entry, bool), String> {
        let (row, column) = (
            cell.rows.start,
            &mut self.columns[cell.columns.start - self.left],
        );
        let is_there = cell.clipped(&self.window) == *cell;
        let own = match is_there {
            true => self.samples[self.window.index_of(cell)].clone(),
            // A new row takes its formats from the row above.
            false => Sample {
                row,
                format: column
                    .last()
                    .map(|it| it.format.clone())
                    .unwrap_or_default(),
                ..Sample::default()
            },
        };
        let is_header = row < self.body.start;
        if is_header && matches!(own.cell.value, Entry::Empty | Entry::Text(_)) {
            return Ok((Entry::text(text), false));
        }
        column.read(text, &own, is_there && !self.body.contains(&row))
    }
}

impl Remarks {
    fn notes(self, Block { area, entries, .. }: &Block) -> Vec<String> {
        let mut notes = Vec::new();
        let mut note = |cells: Vec<usize>, remark: &str| {
            let names = shorten(&area.names(cells), MAX_LISTED_CHARS);
            notes.extend((!names.is_empty()).then(|| format!("{names}: {remark}")));
        };
        note(
            self.kept_formulas,
            r#"the formula stays, as it showed the value given. {"value":…} replaces it."#,
        );
        note(
            self.kept_as_text,
            r#"kept as text. For a number, true or false pass one without quotes, for a date {"date":"…"}, and for a formula {"formula":"…"}."#,
        );
        let reading = |at: &usize| {
            Some(format!(
                "{} {}",
                area.at(*at),
                entries[*at].as_ref()?.to_json()
            ))
        };
        let readings = Vec::from_iter(self.converted.iter().filter_map(reading)).join(", ");
        let readings = shorten(&readings, MAX_LISTED_CHARS);
        notes.extend(
            (!readings.is_empty()).then(|| format!("Read by the column's type: {readings}.")),
        );
        notes
    }
}
