//! Whole rows or whole columns.

use std::ops::Range;

use super::area::Area;
use super::table::Table;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::text::quoted;

#[derive(Clone, Copy, PartialEq)]
pub enum Lines {
    Rows,
    Columns,
}

impl Lines {
    pub fn noun(self) -> &'static str {
        if self == Self::Rows { "row" } else { "column" }
    }

    pub fn path(self, table: &Table, index: usize) -> Path {
        table.path().to(&format!("{}s", self.noun())).at(index)
    }

    pub fn span(self, area: &Area) -> Range<usize> {
        if self == Self::Rows {
            area.rows.clone()
        } else {
            area.columns.clone()
        }
    }

    pub fn area(self, span: Range<usize>, table: &Table) -> Area {
        let whole = table.shape.whole();
        if self == Self::Rows {
            Area {
                rows: span,
                ..whole
            }
        } else {
            Area {
                columns: span,
                ..whole
            }
        }
    }

    /// `3:5` or `B:D`. A letter given for rows would otherwise mean all of them.
    pub fn named(self, given: &str, table: &Table) -> Result<Range<usize>> {
        let is_other_kind = |c: char| {
            if self == Self::Rows {
                c.is_alphabetic()
            } else {
                c.is_numeric()
            }
        };
        if given.contains(is_other_kind) {
            return Err(Error::bad_input(format!(
                "{} does not name {}s. Rows are written 3 or 3:5, and columns B or B:D.",
                quoted(given),
                self.noun()
            )));
        }
        Ok(self.span(&Area::within(given, &table.shape.whole())?))
    }
}

/// Without `before`, rows go at the end of the body, above any footer. Gives the new cells.
pub async fn insert(
    session: &mut Session,
    table: &mut Table,
    lines: Lines,
    before: Option<usize>,
    count: usize,
) -> Result<Area> {
    let (mut rows, mut columns) = (table.shape.rows, table.shape.columns);
    let (end, commands, grown) = match lines {
        Lines::Rows => (
            table.shape.body_end(),
            ["add row above", "add row below"],
            &mut rows,
        ),
        Lines::Columns => (
            columns,
            ["add column before", "add column after"],
            &mut columns,
        ),
    };
    *grown += count;
    let neighbour = lines.path(table, before.unwrap_or(end.saturating_sub(1)));
    let op = Op::command(
        commands[usize::from(before.is_none())],
        Some(neighbour.into()),
        [],
    );
    table
        .resize(session, &vec![op; count], rows, columns)
        .await?;
    let first = before.unwrap_or(end);
    Ok(lines.area(first..first + count, table))
}
