//! One table: where it is, reading its cells, and changing its size and order.
//!
//! A read takes one Apple event for each property, however many cells it covers.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::dates::Readings;
use super::headers::Headers;
use super::workspace::{Document, Shape, Sheet, gone, shapes};
use super::{ignored, session};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};

/// The most cells that a page holds.
pub const MAX_READ: usize = 200_000;

/// Whether a read needs every formula, or only those that tell an error from an empty cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Formulas {
    All,
    OfErrors,
}

/// A table with the session that reaches it, or without one as a [`PlannedTable`].
#[derive(Clone)]
pub struct Table<S = Session> {
    pub session: S,
    pub document: Document,
    pub sheet: String,
    pub shape: Shape,
    /// Whether ranges work. Some releases are reported to fail on every range, which the first read
    /// finds out.
    has_ranges: bool,
    /// Whether this call has sent Numbers a request for more rows or columns.
    pub has_grown: bool,
}

/// What a plan keeps for its commit. It holds no session, since a dialog may come between.
pub type PlannedTable = Table<()>;

/// Which table a result is about.
#[derive(Serialize, JsonSchema)]
pub struct Location {
    document: String,
    sheet: String,
    table: String,
}

impl PlannedTable {
    pub fn new(document: &Document, sheet: &Sheet, shape: &Shape) -> Self {
        Self {
            session: (),
            document: document.clone(),
            sheet: sheet.name.clone(),
            shape: shape.clone(),
            has_ranges: true,
            has_grown: false,
        }
    }

    /// Opens the table for a commit, with the size that it has now.
    pub async fn open(&self, mac: &Mac, context: &Context) -> Result<Table> {
        let mut table = self.with(session::to_change(mac, context).await?);
        match table.refresh().await {
            Err(error) if error.kind == ErrorKind::NotFound => Err(gone(&table.label())),
            outcome => outcome.map(|()| table),
        }
    }
}

impl<S> Table<S> {
    /// Returns the same table with another session, or with `()` for none.
    pub fn with<T>(&self, session: T) -> Table<T> {
        Table {
            session,
            document: self.document.clone(),
            sheet: self.sheet.clone(),
            shape: self.shape.clone(),
            has_ranges: self.has_ranges,
            has_grown: self.has_grown,
        }
    }

    pub fn path(&self) -> Path {
        let sheet = self.document.sheet_path(&self.sheet);
        sheet.to("tables").named(&self.shape.name)
    }

    pub fn line(&self, lines: Lines, index: usize) -> Path {
        self.path().to(&lines.plural()).at(index)
    }

    /// Returns the table's name as the user sees it, such as `Budget › 2027 › Expenses`.
    pub fn label(&self) -> String {
        [&*self.document.name, &self.sheet, &self.shape.name].join(" › ")
    }

    pub fn location(&self) -> Location {
        Location {
            document: self.document.name.clone(),
            sheet: self.sheet.clone(),
            table: self.shape.name.clone(),
        }
    }

    /// Starts a plan that changes this table.
    pub async fn plan(
        &self,
        effect: Effect,
        summary: String,
        mac: &Mac,
        context: &Context,
    ) -> Result<Plan> {
        let mut plan = Plan::new(effect, summary);
        plan.add_target("In", self.label());
        self.document
            .declare_sharing(&mut plan, mac, context)
            .await?;
        Ok(plan)
    }
}

/// These methods read and change the table's size.
impl Table {
    async fn refresh(&mut self) -> Result<()> {
        let path = self.path();
        let shape = Shape::read(&shapes(&mut self.session, &path).await?, &|only| Some(only));
        self.shape =
            shape.ok_or_else(|| Error::failed("Numbers did not give the table's size."))?;
        Ok(())
    }

    /// Sends changes to the table's size, and checks that it then has `rows` and `columns`.
    pub async fn resize(&mut self, ops: &[Op], rows: usize, columns: usize) -> Result<()> {
        let (old_rows, old_columns) = (self.shape.rows, self.shape.columns);
        let stopped = |cause: Error| {
            Error::outcome_unknown(format!(
                "{} The table had {old_rows} rows and {old_columns} columns, and any new ones were empty.",
                cause.unconfirmed()
            ))
        };
        self.session.all(ops).await.map_err(stopped)?;
        self.refresh().await.map_err(stopped)?;
        if (self.shape.rows, self.shape.columns) != (rows, columns) {
            let size = format!("{rows} rows by {columns} columns");
            return Err(ignored(&format!("make the table {size}")));
        }
        Ok(())
    }

    /// Inserts rows or columns, and returns the new cells. Without `before`, they go at the end,
    /// with rows above any footer.
    pub async fn insert(
        &mut self,
        lines: Lines,
        before: Option<usize>,
        count: usize,
    ) -> Result<Area> {
        let (rows, columns) = (self.shape.rows, self.shape.columns);
        let (end, rows, columns) = match lines {
            Lines::Rows => (self.shape.body_end(), rows + count, columns),
            Lines::Columns => (columns, rows, columns + count),
        };
        let command = match (lines, before) {
            (Lines::Rows, Some(_)) => "add row above",
            (Lines::Rows, None) => "add row below",
            (Lines::Columns, Some(_)) => "add column before",
            (Lines::Columns, None) => "add column after",
        };
        let neighbour = self.line(lines, before.unwrap_or(end.saturating_sub(1)));
        let op = Op::command(command, Some(neighbour.into()), []);
        self.has_grown = true;
        self.resize(&vec![op; count], rows, columns).await?;
        let first = before.unwrap_or(end);
        Ok(lines.area(first..first + count, self.shape.whole()))
    }

    pub async fn remove(&mut self, lines: Lines, span: Range<usize>) -> Result<()> {
        let whole = self.shape.whole();
        let left = lines.area(0..lines.span(&whole).len() - span.len(), whole);
        // Rows or columns are removed from last to first, so that the rest keep their positions.
        let remove = |index| Op::command("remove", Some(self.line(lines, index).into()), []);
        let ops = Vec::from_iter(span.rev().map(remove));
        self.resize(&ops, left.rows.len(), left.columns.len()).await
    }

    pub async fn transpose(&mut self) -> Result<()> {
        let op = Op::command("transpose", Some(self.path().into()), []);
        self.resize(&[op], self.shape.columns, self.shape.rows)
            .await
    }

    pub async fn sort(&mut self, column: usize, descending: bool) -> Result<()> {
        let direction = ["ascending", "descending"][usize::from(descending)];
        let by = self.line(Lines::Columns, column);
        let parameters = [("by", by.into()), ("direction", direction.into())];
        let sort = Op::command("sort", Some(self.path().into()), parameters);
        self.session.one(sort).await.map(drop)
    }

    /// Sends a command that takes only a range.
    pub async fn command(&mut self, name: &str, area: &Area) -> Result<()> {
        let command = Op::command(name, Some(self.range(area).into()), []);
        self.session.one(command).await.map(drop)
    }
}

/// These methods address and read the table's cells.
impl Table {
    pub fn range(&self, area: &Area) -> Path {
        let kind = if area.size() == 1 { "cells" } else { "ranges" };
        self.path().to(kind).named(&area.to_string())
    }

    /// The fewest objects that cover an area.
    pub fn cover(&self, area: &Area) -> Vec<Path> {
        if self.has_ranges {
            return vec![self.range(area)];
        }
        (0..area.size())
            .map(|index| self.range(&area.at(index)))
            .collect()
    }

    /// The fewest objects that cover the cells at `indexes` in an area.
    pub fn cover_cells(&self, area: &Area, indexes: Vec<usize>) -> Vec<Path> {
        let runs = area.runs(indexes);
        runs.iter().flat_map(|run| self.cover(run)).collect()
    }

    /// Reads one property of each cell, row by row.
    pub async fn property(&mut self, area: &Area, term: &str) -> Result<Vec<Value>> {
        if area.size() == 0 {
            return Ok(Vec::new());
        }
        let (table, range) = (self.path(), self.range(area));
        if area.size() == 1 {
            return Ok(vec![self.session.get(range.to(term)).await?]);
        }
        if self.has_ranges {
            let read = Op::get(range.to("cells").to(term));
            match self.session.try_one(read).await? {
                Ok(Value::List(values)) if values.len() == area.size() => return Ok(values),
                _ => self.has_ranges = false,
            }
        }
        let all = self.session.get(table.to("rows.cells").to(term)).await?;
        let whole = |row: &&Value| row.items().len() == self.shape.columns;
        let cut = |row: usize| {
            let row = all.items().get(row).filter(whole)?;
            row.items().get(area.columns.clone())
        };
        let rows: Option<Vec<&[Value]>> = area.rows.clone().map(cut).collect();
        rows.map(|rows| rows.concat()).ok_or_else(|| {
            Error::failed(format!("Numbers did not give every cell of {area}. The table may have changed, so try again."))
        })
    }

    /// Reads only the smallest block around the cells whose indexes are wanted. The rest are null.
    pub async fn property_where(
        &mut self,
        area: &Area,
        term: &str,
        is_wanted: &(dyn Fn(usize) -> bool + Sync),
    ) -> Result<Vec<Value>> {
        let mut values = vec![Value::Null; area.size()];
        let wanted = (0..area.size()).filter(|index| is_wanted(*index));
        if let Some(block) = wanted.map(|index| area.at(index)).reduce(Area::joined) {
            let found = self.property(&block, term).await?;
            for (index, value) in found.into_iter().enumerate() {
                values[area.index_of(&block.at(index))] = value;
            }
        }
        Ok(values)
    }

    pub async fn cells(&mut self, area: &Area, formulas: Formulas) -> Result<Vec<Cell>> {
        let values = self.property(area, "value").await?;
        let (zone, now) = (TimeZone::system(), Timestamp::now());
        let readings = |date| Readings::of(date, &zone, now);
        let may_be_formula =
            |index: usize| formulas == Formulas::All || values[index] == Value::Null;
        let formulas = self
            .property_where(area, "formula", &may_be_formula)
            .await?;
        let may_be_shifted = |at: usize| values[at].date().is_some_and(|it| readings(it).differ());
        let shown = self
            .property_where(area, "formatted value", &may_be_shifted)
            .await?;
        let cell = |(index, value): (usize, Value)| {
            let text_in = |column: &[Value]| {
                let text = column[index].text().filter(|text| !text.is_empty());
                text.map(str::to_owned)
            };
            let formula = text_in(&formulas);
            let value = match value {
                Value::Null => Entry::Empty,
                Value::Number(number) => Entry::Number(number),
                Value::Bool(flag) => Entry::Flag(flag),
                // A formula that gives no text has not failed.
                Value::Text(text) if text.is_empty() && formula.is_none() => Entry::Empty,
                Value::Text(text) => Entry::Text(text),
                Value::Date(date) => {
                    Entry::Date(readings(date).choose(&text_in(&shown).unwrap_or_default()))
                }
                other => Entry::Text(other.to_json().to_string()),
            };
            Cell { value, formula }
        };
        Ok(values.into_iter().enumerate().map(cell).collect())
    }

    pub async fn headers(&mut self) -> Result<Headers> {
        let below = self.shape.first_record_row();
        let area = self.shape.whole().with_rows(below - 1..below);
        let shown = self.property(&area, "formatted value").await?;
        let texts = shown.iter().map(|text| text.text().unwrap_or_default());
        Ok(Headers::new(&Vec::from_iter(texts)))
    }
}
