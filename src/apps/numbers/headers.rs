//! The names of a table's columns.

use super::area::{column_of, letters};
use super::table::Table;
use crate::error::{Error, Result};
use crate::macos::apple_events::Session;
use crate::text::{fold, given, is_invisible, quoted, shorten};

/// The key under which a record carries its row's number.
pub const ROW_KEY: &str = "_row";

/// One for each column, and no two alike.
pub struct Headers {
    pub names: Vec<String>,
    /// How many columns there are up to the last that has a header.
    pub titled: usize,
}

impl Table {
    /// The lowest header row names the columns. With none, the first row does.
    pub fn first_record_row(&self) -> usize {
        self.shape.header_rows.max(1)
    }

    pub async fn headers(&mut self, session: &mut Session) -> Result<Headers> {
        let below = self.first_record_row();
        let area = self.shape.whole().with_rows(below - 1..below);
        let shown = self.property(session, &area, "formatted value").await?;
        Ok(Headers::new(
            &shown
                .iter()
                .map(|text| text.text().unwrap_or_default())
                .collect::<Vec<_>>(),
        ))
    }
}

impl Headers {
    /// A blank header is known by its column's letter, and one that repeats has that added.
    pub fn new(texts: &[&str]) -> Self {
        let mut names = Vec::new();
        let mut taken = std::collections::HashSet::from([ROW_KEY.to_owned()]);
        for (column, text) in texts.iter().enumerate() {
            let text = text.replace(is_invisible, "");
            let mut name =
                given(&text).map_or_else(|| letters(column), |text| text.trim().to_owned());
            while !taken.insert(fold(&name)) {
                name = format!("{name} ({})", letters(column));
            }
            names.push(name);
        }
        Self {
            names,
            titled: texts
                .iter()
                .rposition(|text| given(text).is_some())
                .map_or(0, |last| last + 1),
        }
    }

    pub fn position(&self, wanted: &str) -> Option<usize> {
        let wanted = fold(wanted);
        self.names.iter().position(|name| fold(name) == wanted)
    }

    pub fn by_name_or_letter(&self, wanted: &str) -> Result<usize> {
        let lettered = || column_of(wanted.trim()).filter(|column| *column < self.names.len());
        self.position(wanted)
            .or_else(lettered)
            .ok_or_else(|| self.unknown(wanted, ""))
    }

    pub fn unknown(&self, wanted: &str, advice: &str) -> Error {
        let names = shorten(&self.names.join(", "), 1_500);
        Error::bad_input(format!(
            "The table has no column {}. It has: {names}.{advice}",
            quoted(wanted)
        ))
    }
}
