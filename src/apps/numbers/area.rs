//! Rectangles of cells, whole rows and columns, and their A1 names.

use std::fmt;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::text::quoted;

/// The largest size that a table in Numbers can have.
pub const MAX_ROWS: usize = 1_000_000;
pub const MAX_COLUMNS: usize = 1_000;

/// A rectangle of cells, whose rows and columns are counted from 0.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub rows: Range<usize>,
    pub columns: Range<usize>,
}

impl Area {
    pub fn cell(row: usize, column: usize) -> Self {
        Self {
            rows: row..row + 1,
            columns: column..column + 1,
        }
    }

    /// Reads `B2`, `B2:D9`, `3:5`, `B:D` or `B2:D`. What is left out reaches the edge of `whole`.
    pub fn parse(given: &str, whole: &Self) -> Result<Self> {
        let (first, last) = given.split_once(':').unwrap_or((given, given));
        let (Some(first), Some(last)) = (corner(first), corner(last)) else {
            return Err(Error::bad_input(format!(
                "{} is not a range. Write a cell (B2), a block (B2:D9), rows (3:5) or columns (B:D).",
                quoted(given)
            )));
        };
        let span =
            |first: Option<usize>, last: Option<usize>, whole: &Range<usize>| match (first, last) {
                (Some(first), Some(last)) => first.min(last)..first.max(last) + 1,
                (Some(first), None) => first..whole.end.max(first + 1),
                (None, last) => 0..last.map_or(whole.end, |last| last + 1),
            };
        Ok(Self {
            rows: span(first.0, last.0, &whole.rows),
            columns: span(first.1, last.1, &whole.columns),
        })
    }

    /// Reads a range as [`Self::parse`] does, but refuses one that goes beyond `whole`.
    pub fn within(given: &str, whole: &Self) -> Result<Self> {
        let area = Self::parse(given, whole)?;
        if area.clipped(whole) == area {
            Ok(area)
        } else {
            Err(area.outside(whole))
        }
    }

    pub fn outside(&self, whole: &Self) -> Error {
        Error::bad_input(format!("{self} goes beyond the table, which is {whole}."))
    }

    /// Returns the part that lies inside `whole`, which may have no cells.
    pub fn clipped(&self, whole: &Self) -> Self {
        Self {
            rows: self.rows.start..self.rows.end.min(whole.rows.end),
            columns: self.columns.start..self.columns.end.min(whole.columns.end),
        }
    }

    pub fn with_rows(&self, rows: Range<usize>) -> Self {
        Self {
            rows,
            columns: self.columns.clone(),
        }
    }

    pub fn size(&self) -> usize {
        self.rows.len() * self.columns.len()
    }

    /// Returns the cell at `index`, counting the area's cells row by row.
    pub fn at(&self, index: usize) -> Self {
        let width = self.columns.len();
        Self::cell(
            self.rows.start + index / width,
            self.columns.start + index % width,
        )
    }

    pub fn index_of(&self, cell: &Self) -> usize {
        (cell.rows.start - self.rows.start) * self.columns.len() + cell.columns.start
            - self.columns.start
    }

    /// Returns the smallest area that holds both areas.
    pub fn joined(self, other: Self) -> Self {
        let span = |one: Range<usize>, other: Range<usize>| {
            one.start.min(other.start)..one.end.max(other.end)
        };
        Self {
            rows: span(self.rows, other.rows),
            columns: span(self.columns, other.columns),
        }
    }

    /// Returns the cells at `indexes`, with vertical neighbours joined into one area.
    pub fn runs(&self, mut indexes: Vec<usize>) -> Vec<Self> {
        indexes.sort_by_key(|index| (index % self.columns.len(), *index));
        let mut runs: Vec<Self> = Vec::new();
        for cell in indexes.into_iter().map(|index| self.at(index)) {
            match runs.last_mut() {
                Some(run) if run.columns == cell.columns && run.rows.end == cell.rows.start => {
                    run.rows.end += 1
                }
                _ => runs.push(cell),
            }
        }
        runs
    }

    /// Names the cells at `indexes`, as in `A2:A9, C4`.
    pub fn names(&self, indexes: Vec<usize>) -> String {
        let names: Vec<_> = self.runs(indexes).iter().map(Self::to_string).collect();
        names.join(", ")
    }
}

impl fmt::Display for Area {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { rows, columns } = self;
        write!(formatter, "{}{}", letters(columns.start), rows.start + 1)?;
        if self.size() > 1 {
            write!(formatter, ":{}{}", letters(columns.end - 1), rows.end)?;
        }
        Ok(())
    }
}

/// Whole rows or whole columns.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Lines {
    Rows,
    Columns,
}

impl Lines {
    pub fn noun(self) -> &'static str {
        if self == Self::Rows { "row" } else { "column" }
    }

    pub fn plural(self) -> String {
        format!("{}s", self.noun())
    }

    pub fn span(self, area: &Area) -> Range<usize> {
        match self {
            Self::Rows => area.rows.clone(),
            Self::Columns => area.columns.clone(),
        }
    }

    /// The cells of `whole` in these rows or columns.
    pub fn area(self, span: Range<usize>, mut whole: Area) -> Area {
        match self {
            Self::Rows => whole.rows = span,
            Self::Columns => whole.columns = span,
        }
        whole
    }

    /// A row's number or a column's letter.
    pub fn name(self, index: usize) -> String {
        match self {
            Self::Rows => (index + 1).to_string(),
            Self::Columns => letters(index),
        }
    }

    /// Reads `3:5` or `B:D`. A letter is refused for rows, where it would mean all of them.
    pub fn parse(self, given: &str, whole: &Area) -> Result<Range<usize>> {
        let is_other_kind = match self {
            Self::Rows => char::is_alphabetic,
            Self::Columns => char::is_numeric,
        };
        if given.contains(is_other_kind) {
            return Err(Error::bad_input(format!(
                "{} does not name {}. Rows are written 3 or 3:5, and columns B or B:D.",
                quoted(given),
                self.plural()
            )));
        }
        Ok(self.span(&Area::within(given, whole)?))
    }
}

pub fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    match column / 26 {
        0 => last.to_string(),
        before => format!("{}{last}", letters(before - 1)),
    }
}

pub fn column_of(letters: &str) -> Option<usize> {
    let number = letters.bytes().try_fold(0, |sum: usize, letter| {
        (letter.is_ascii_alphabetic() && sum <= MAX_COLUMNS)
            .then(|| sum * 26 + usize::from(letter.to_ascii_uppercase() - b'A') + 1)
    })?;
    number.checked_sub(1).filter(|column| *column < MAX_COLUMNS)
}

/// Reads a corner's row and column, either of which may be left out.
fn corner(text: &str) -> Option<(Option<usize>, Option<usize>)> {
    let text = text.trim().replace('$', "");
    let first_digit = text.find(|c: char| c.is_ascii_digit());
    let (letters, digits) = text.split_at(first_digit.unwrap_or(text.len()));
    let is_row = |row: &usize| (1..=MAX_ROWS).contains(row);
    let row = match digits {
        "" => None,
        _ => Some(digits.parse().ok().filter(is_row)? - 1),
    };
    let column = if letters.is_empty() && row.is_some() {
        None
    } else {
        Some(column_of(letters)?)
    };
    Some((row, column))
}
