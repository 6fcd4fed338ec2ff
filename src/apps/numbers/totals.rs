//! Finds the formulas that depend on rows or columns, and the totals whose range stops short of new
//! rows. Numbers extends a range only for rows that are inserted inside it, so `=SUM(D2:D5)` leaves
//! out a new row 6 without a sign.

use std::ops::Range;

use schemars::JsonSchema;
use serde::Serialize;

use super::area::Area;
use super::patch::Span;
use super::table::Table;
use super::workspace::{Shape, Sheet};
use crate::error::Result;
use crate::macos::apple_events::Op;
use crate::text::counted;

/// Of a larger table only the header and footer are read, and only if it is the one written.
const MAX_CELLS: usize = 5_000;
const MAX_OTHER_TABLES: usize = 10;
const MAX_LISTED: usize = 10;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct ShortRange {
    /// If the formula is in another table.
    sheet: Option<String>,
    table: Option<String>,
    cell: String,
    formula: String,
    leaves_out: String,
}

#[derive(Default)]
pub struct Totals {
    pub short: Vec<ShortRange>,
    /// The written table's own cells among `short`, listed or not.
    pub stale: Vec<Area>,
    pub notes: Vec<String>,
}

/// A formula, with the sheet and table that hold it unless that is the written table.
struct Formula<'a> {
    host: Option<(&'a Sheet, &'a Shape)>,
    cell: Area,
    text: String,
}

impl Totals {
    /// Checks the formulas that add up the columns of `new`. The cells are written by now, so a
    /// failure is only a note.
    pub async fn check(table: &mut Table, new: &Area) -> Self {
        let (sheets, mut totals) = (table.document.sheets.clone(), Self::default());
        let formulas = formulas(table, &sheets).await.unwrap_or_else(|error| {
            let note = format!(
                "The cells were written, but the totals' ranges could not be checked. {error}"
            );
            totals.notes.push(note);
            Vec::new()
        });
        for formula in formulas {
            let (references, has_named_range) = formula.references(table);
            let is_footer =
                formula.host.is_none() && formula.cell.rows.start >= table.shape.body_end();
            if has_named_range && is_footer && new.columns.contains(&formula.cell.columns.start) {
                totals.notes.push(format!(
                    "{} names its range by headers, so check that it takes in the new rows: {}",
                    formula.cell, formula.text
                ));
            }
            let Some(left_out) = formula.left_out(&references, &table.shape, new) else {
                continue;
            };
            totals
                .stale
                .extend(formula.host.is_none().then(|| formula.cell.clone()));
            totals.short.push(ShortRange {
                sheet: formula.host.map(|(sheet, _)| sheet.name.clone()),
                table: formula.host.map(|(_, shape)| shape.name.clone()),
                cell: formula.cell.to_string(),
                formula: formula.text,
                leaves_out: left_out.to_string(),
            });
        }
        if !totals.short.is_empty() {
            totals.notes.push(format!(
                "The range of {} is short: each leaves out new rows, so its total is stale. See \
                `short_ranges`, and widen them with numbers.write.",
                counted(totals.short.len(), "formula")
            ));
        }
        totals.short.truncate(MAX_LISTED);
        totals
    }
}

/// How formulas depend on rows or columns that are to go.
#[derive(Default)]
pub struct Dependents {
    /// A formula that names one of their cells.
    pub by_cell: Option<String>,
    /// Whether a range ends in them. It would stay short if they were made again.
    pub by_range: bool,
    /// Whether a formula may name them by their headers.
    pub by_name: bool,
    /// Whether the document has formulas that were not read, as there are too many cells.
    pub is_unsure: bool,
}

impl Dependents {
    /// `goes` tells the table's own cells whose formulas do not count.
    pub async fn on(
        table: &mut Table,
        spans: &[Span],
        goes: &(dyn Fn(&Area) -> bool + Sync),
    ) -> Result<Self> {
        let (sheets, mut found) = (table.document.sheets.clone(), Self::default());
        let shapes = Vec::from_iter(sheets.iter().flat_map(|sheet| &sheet.tables));
        found.is_unsure = shapes.len() > MAX_OTHER_TABLES + 1
            || shapes.iter().any(|it| it.whole().size() > MAX_CELLS);
        let ends_in_them = |area: &Area| {
            spans.iter().any(|(lines, span)| {
                let own = lines.span(area);
                span.contains(&own.start) || span.contains(&(own.end - 1))
            })
        };
        for formula in formulas(table, &sheets).await? {
            if formula.host.is_none() && goes(&formula.cell) {
                continue;
            }
            let (references, has_named_range) = formula.references(table);
            // Functions and addresses are in capitals. A header's name that is unique in the document
            // needs no table's name before it.
            let is_in_word = |c: char| c.is_alphabetic() && !c.is_ascii_uppercase();
            let is_near = formula.host.is_none() || formula.text.contains(&table.shape.name);
            found.by_name |= formula.text.contains(is_in_word)
                || (is_near && (has_named_range || references.is_empty()));
            for reference in references.iter().filter(|it| ends_in_them(&it.area)) {
                match reference.is_range {
                    true => found.by_range = true,
                    false => found.by_cell = Some(formula.text.clone()),
                }
            }
        }
        Ok(found)
    }
}

/// Reads the formulas of the table, footer first, and of the document's other small tables.
async fn formulas<'a>(table: &mut Table, sheets: &'a [Sheet]) -> Result<Vec<Formula<'a>>> {
    let (shape, mut found) = (table.shape.clone(), Vec::new());
    let parts = match shape.whole().size() {
        ..=MAX_CELLS => [0..shape.rows, 0..0],
        _ => [0..shape.header_rows, shape.body_end()..shape.rows],
    };
    for area in parts.map(|rows| shape.whole().with_rows(rows)) {
        for (index, text) in table.property(&area, "formula").await?.iter().enumerate() {
            found.extend(
                text.text()
                    .map(|text| (None, area.at(index), text.to_owned())),
            );
        }
    }
    found.reverse();
    let all = sheets
        .iter()
        .flat_map(|sheet| sheet.tables.iter().map(move |it| (sheet, it)));
    let is_other = |(sheet, other): &(&Sheet, &Shape)| {
        (sheet.name != table.sheet || other.name != shape.name) && other.whole().size() <= MAX_CELLS
    };
    let others = Vec::from_iter(all.filter(is_other).take(MAX_OTHER_TABLES));
    let read = |(sheet, other): &(&Sheet, &Shape)| {
        let path = table.document.sheet_path(&sheet.name).to("tables");
        Op::get(path.named(&other.name).to("rows.cells.formula"))
    };
    let reads = Vec::from_iter(others.iter().map(read));
    if !reads.is_empty() {
        for (host, rows) in others
            .into_iter()
            .zip(table.session.all_or_null(&reads).await?)
        {
            for (row, cells) in rows.items().iter().enumerate() {
                for (column, text) in cells.items().iter().enumerate() {
                    let cell = Area::cell(row, column);
                    found.extend(text.text().map(|text| (Some(host), cell, text.to_owned())));
                }
            }
        }
    }
    let formula = |(host, cell, text)| Formula { host, cell, text };
    Ok(found.into_iter().map(formula).collect())
}

impl Formula<'_> {
    /// Returns the cells of `table` that the formula names, and whether it also has a range that is
    /// written with the names of headers.
    fn references(&self, table: &Table) -> (Vec<Reference>, bool) {
        let (mut references, mut has_named_range) = (Vec::new(), false);
        let (text, whole) = (&self.text, table.shape.whole());
        let (mut at, mut quote) = (0, None);
        while let Some(first) = text[at..].chars().next() {
            let rest = &text[at..];
            let is_part = |c: char| c.is_alphanumeric() || c == '$' || c == ':';
            let run = &rest[..rest.find(|c| !is_part(c)).unwrap_or(rest.len())];
            if quote.is_some() || run.is_empty() {
                quote = match quote {
                    Some(open) => Some(open).filter(|open| *open != first),
                    None => Some(first).filter(|c| ['"', '\''].contains(c)),
                };
                at += first.len_utf8();
                continue;
            }
            let word = run.rsplit("::").next().unwrap_or(run);
            at += run.len();
            let (before, is_range) = (&text[..at - word.len()], word.contains(':'));
            let is_cell = |corner: &str| {
                corner.contains(|c: char| c.is_ascii_uppercase())
                    && !corner.contains(char::is_lowercase)
                    && (is_range || corner.contains(|c: char| c.is_ascii_digit()))
            };
            let is_address = word.split(':').all(is_cell) && !text[at..].starts_with('(');
            match Area::parse(word, &whole).ok().filter(|_| is_address) {
                Some(area) if self.means(table, before) => references.push(Reference {
                    area,
                    is_range,
                    is_fixed: word
                        .rsplit(':')
                        .next()
                        .is_some_and(|end| end[1..].contains('$')),
                }),
                Some(_) => {}
                None => has_named_range |= is_range && word.contains(char::is_alphabetic),
            }
        }
        (references, has_named_range)
    }

    /// Whether a reference that follows `before` is to `table`, as in `Sheet 1::Expenses::D2`.
    fn means(&self, table: &Table, before: &str) -> bool {
        fn without<'a>(before: &'a str, name: &str) -> Option<&'a str> {
            let named = before.strip_suffix("::")?.trim_end_matches('\'');
            let rest = named.strip_suffix(name)?.trim_end_matches(['\'', ' ']);
            Some(rest).filter(|rest| !rest.ends_with(char::is_alphanumeric))
        }
        if !before.ends_with("::") {
            return self.host.is_none();
        }
        let has_namesake = |(sheet, _): (&Sheet, &Shape)| {
            sheet.name != table.sheet && sheet.tables.iter().any(|it| it.name == table.shape.name)
        };
        without(before, &table.shape.name).is_some_and(|rest| match rest.ends_with("::") {
            true => without(rest, &table.sheet).is_some(),
            false => !self.host.is_some_and(has_namesake),
        })
    }

    /// Returns the cells below the formula's range, down to the last of `new`, in the first column
    /// whose records it adds up. A subtotal of rows in the middle and a running total are not short.
    fn left_out(&self, references: &[Reference], shape: &Shape, new: &Area) -> Option<Area> {
        let body = shape.first_record_row()..shape.body_end();
        let own_row =
            Some(self.cell.rows.start).filter(|row| self.host.is_none() && body.contains(row));
        new.columns
            .clone()
            .find_map(|column| {
                let is_in_column = |it: &&Reference| {
                    let Area { rows, columns } = &it.area;
                    columns.contains(&column) && rows.start < body.end && rows.end > body.start
                };
                let parts = Vec::from_iter(references.iter().filter(is_in_column));
                let Range { start, end } = parts
                    .iter()
                    .map(|it| it.area.clone())
                    .reduce(Area::joined)?
                    .rows;
                let is_list = end - start > 1 && parts.len() >= end - start;
                let is_total = parts.iter().any(|it| it.is_range) || is_list;
                let is_running = own_row.is_some_and(|row| {
                    let is_under = row == end && self.cell.columns.start == column;
                    (start..=end).contains(&row) && row + 1 >= end && !is_under
                }) && !parts.iter().any(|it| it.is_range && it.is_fixed);
                let is_whole = start <= body.start || end >= new.rows.start;
                (is_total && is_whole && !is_running && end < new.rows.end).then(|| Area {
                    rows: end.max(own_row.filter(|row| *row == end).map_or(0, |row| row + 1))
                        ..new.rows.end,
                    columns: column..column + 1,
                })
            })
            .filter(|area| area.size() > 0)
    }
}

struct Reference {
    area: Area,
    is_range: bool,
    /// Whether its last row is written with `$`, so that it stays when the formula is filled down.
    is_fixed: bool,
}
