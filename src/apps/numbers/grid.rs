//! Reading an area of a table: one Apple event for each property, however many cells it has.

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::area::Area;
use super::dates::Readings;
use super::entry::{Cell, Entry};
use super::table::Table;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};

/// The most cells that a page holds.
pub const MAX_READ: usize = 200_000;

/// Whether a read needs every formula, or only those that tell an error from an empty cell.
#[derive(Clone, Copy, PartialEq)]
pub enum Formulas {
    All,
    OfErrors,
}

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

    /// The same for the cells at `indexes` in it.
    pub fn cover_cells(&self, area: &Area, indexes: Vec<usize>) -> Vec<Path> {
        let runs = area.runs(indexes);
        runs.iter().flat_map(|run| self.cover(run)).collect()
    }

    /// One property of each cell, row by row.
    pub async fn property(
        &mut self,
        session: &mut Session,
        area: &Area,
        term: &str,
    ) -> Result<Vec<Value>> {
        match area.size() {
            0 => return Ok(Vec::new()),
            1 => return Ok(vec![session.get(self.range(area).to(term)).await?]),
            _ => {}
        }
        if self.has_ranges {
            match session
                .each(&[Op::get(self.range(area).to("cells").to(term))])
                .await?
                .pop()
            {
                Some(Ok(Value::List(values))) if values.len() == area.size() => return Ok(values),
                _ => self.has_ranges = false,
            }
        }
        let all = session.get(self.path().to("rows.cells").to(term)).await?;
        let whole = |row: &&Value| row.items().len() == self.shape.columns;
        let cut = |row: usize| {
            all.items()
                .get(row)
                .filter(whole)?
                .items()
                .get(area.columns.clone())
        };
        let rows: Option<Vec<&[Value]>> = area.rows.clone().map(cut).collect();
        rows.map(|rows| rows.concat()).ok_or_else(|| {
            Error::failed(format!("Numbers did not give every cell of {area}. The table may have changed, so try again."))
        })
    }

    /// Reads only the smallest block around the cells whose indexes are wanted. The rest are null.
    pub async fn property_where(
        &mut self,
        session: &mut Session,
        area: &Area,
        term: &str,
        is_wanted: &(dyn Fn(usize) -> bool + Sync),
    ) -> Result<Vec<Value>> {
        let mut values = vec![Value::Null; area.size()];
        let wanted = (0..area.size()).filter(|index| is_wanted(*index));
        if let Some(block) = wanted.map(|index| area.at(index)).reduce(Area::joined) {
            for (index, value) in self
                .property(session, &block, term)
                .await?
                .into_iter()
                .enumerate()
            {
                values[area.index_of(&block.at(index))] = value;
            }
        }
        Ok(values)
    }

    pub async fn cells(
        &mut self,
        session: &mut Session,
        area: &Area,
        formulas: Formulas,
    ) -> Result<Vec<Cell>> {
        let values = self.property(session, area, "value").await?;
        let (zone, now) = (TimeZone::system(), Timestamp::now());
        let readings = |date| Readings::of(date, &zone, now);
        let may_be_formula =
            |index: usize| formulas == Formulas::All || values[index] == Value::Null;
        let formulas = self
            .property_where(session, area, "formula", &may_be_formula)
            .await?;
        let may_be_shifted = |index: usize| {
            values[index]
                .date()
                .is_some_and(|date| readings(date).differ())
        };
        let shown = self
            .property_where(session, area, "formatted value", &may_be_shifted)
            .await?;
        let cell = |(index, value): (usize, Value)| {
            let text_in = |column: &[Value]| {
                column
                    .get(index)
                    .and_then(Value::text)
                    .filter(|text| !text.is_empty())
                    .map(str::to_owned)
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
}
