//! The names of a table's columns, and which column a caller means.

use std::collections::HashSet;

use super::area::{column_of, letters};
use crate::apps::kit::Resolver;
use crate::error::{Error, Result};
use crate::text::{Name, NameMatch, fold, given, is_invisible, shorten};

/// The key under which a record carries its row's number.
pub const ROW_KEY: &str = "_row";

pub struct Headers {
    /// A name for each column, with no two alike.
    pub names: Vec<String>,
    /// How many columns there are up to the last that has a header.
    pub titled: usize,
}

impl Headers {
    /// Names the columns. A blank header becomes its column's letter, and a repeated header has the
    /// letter added.
    pub fn new(texts: &[&str]) -> Self {
        let mut names = Vec::new();
        let mut taken = HashSet::from([ROW_KEY.to_owned()]);
        for (column, text) in texts.iter().enumerate() {
            let text = text.replace(is_invisible, "");
            let mut name =
                given(&text).map_or_else(|| letters(column), |text| text.trim().to_owned());
            while !taken.insert(fold(&name)) {
                name = format!("{name} ({})", letters(column));
            }
            names.push(name);
        }
        let last = texts.iter().rposition(|text| given(text).is_some());
        let titled = last.map_or(0, |last| last + 1);
        Self { names, titled }
    }

    /// Returns the column with this name, `None` if there is none, or an error if several match.
    pub fn position(&self, wanted: &str) -> Result<Option<usize>> {
        let columns = Resolver::new("column", 0..self.names.len(), |at| &self.names[at]);
        let found = Some(columns.matching(wanted)).filter(|found| !found.is_empty());
        found.map(|found| columns.only(wanted, found)).transpose()
    }

    /// Finds a column as [`Self::position`] does, but accents must match. This is for a name that
    /// could also mean a new column.
    pub fn strict_position(&self, wanted: &str) -> Result<Option<usize>> {
        let name_match = |at: &usize| Name::new(wanted).name_match(&self.names[*at]);
        let found = self.position(wanted)?;
        Ok(found.filter(|at| name_match(at) >= Some(NameMatch::LookAlike)))
    }

    pub fn by_name_or_letter(&self, wanted: &str) -> Result<usize> {
        let lettered = column_of(wanted.trim()).filter(|column| *column < self.names.len());
        let found = self.strict_position(wanted)?.or(lettered);
        let found = found.or(self.position(wanted)?);
        found.ok_or_else(|| self.unknown(wanted, ""))
    }

    /// Returns the error for an unknown column. It names every column, since a caller has to get
    /// all of a record's keys right.
    pub fn unknown(&self, wanted: &str, advice: &str) -> Error {
        let names = shorten(&self.names.join(", "), 1_500);
        let advice = format!("The table has: {names}.{advice}");
        let nothing = Resolver::new("column", None::<&str>, |name| name);
        Error::bad_input(nothing.with_advice(&advice).none(wanted).message)
    }
}
