//! Sends a block's cells, and makes sure that Numbers took each as it was meant.

use serde_json::json;

use super::block::Block;
use super::entry::{Cell, Entry, Held};
use super::grid::Formulas;
use super::table::Table;
use crate::action::Context;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::text::counted;

pub struct Writer<'a> {
    pub block: &'a Block,
    pub session: &'a mut Session,
    pub table: &'a mut Table,
    pub before: &'a [Cell],
    pub context: &'a Context,
}

impl Writer<'_> {
    /// Numbers parses text as if it were typed, unless the cell has the text format, in which case
    /// it parses nothing. A format is changed only where it must be, which spares pop-up menus.
    pub async fn write(&mut self, changing: &[usize], formats: &[Value]) -> Result<Vec<Cell>> {
        let (block, before) = (self.block, self.before);
        // The checkbox format would replace a pop-up menu or a currency for good.
        let unfit = block.among(changing, |index, entry| {
            let is_plain = matches!(
                formats[index].text(),
                None | Some("automatic" | "text" | "checkbox")
            );
            matches!(entry, Entry::Flag(_)) && !is_plain
        });
        if !unfit.is_empty() {
            return Err(Error::bad_input(format!(
                "No value was written: true and false need a checkbox, and there is another format in {}. Change it with numbers.format, or write text.",
                block.area.names(unfit)
            )));
        }
        let surely_needs_format = |index: usize, entry: &Entry| match entry {
            Entry::Empty => false,
            Entry::Text(text) => {
                !text.starts_with(char::is_alphabetic) || text.contains(char::is_numeric)
            }
            // Any other cell is reported to take true as 1.
            Entry::Flag(_) => formats[index].text() != Some("checkbox"),
            // The text format reads as null.
            _ => formats[index] == Value::Null && matches!(before[index].value, Entry::Text(_)),
        };
        let reformatted = block.among(changing, surely_needs_format);
        self.send(&reformatted, changing, &[]).await?;
        let mut after = self.read_back(changing).await?;

        // Words such as `March` or `TRUE` are parsed too, in the user's language.
        let wrong =
            |after: &[Cell]| block.among(changing, |index, entry| !after[index].took(entry));
        let mut misread = wrong(&after);
        misread.retain(|index| {
            after[*index] != before[*index] || matches!(block.entries[*index], Some(Entry::Text(_)))
        });
        if !misread.is_empty() {
            self.send(&misread, &misread, changing).await?;
            after = self.read_back(changing).await?;
        }
        let mut refused = wrong(&after);
        // A formula that reads as before may be the same in other words, but not in a locked table.
        if refused.is_empty() && after == before {
            let locked = self.session.get(self.table.path().to("locked")).await;
            if locked.map_err(Error::unconfirmed)?.flag() == Some(true) {
                refused = changing.to_vec();
            }
        }
        if !refused.is_empty() {
            let changed = block.among(changing, |index, _| after[index] != before[index]);
            let cause =
                super::ignored(&format!("take the value for {}", block.area.names(refused)));
            return Err(self.stopped(cause, changed));
        }
        let restored = self.restore_currency(changing, formats).await;
        restored.map_err(|error| self.stopped(error, changing.to_vec()))?;
        Ok(after)
    }

    /// One request to the worker. `earlier` are the cells that have been written before.
    async fn send(
        &mut self,
        reformatted: &[usize],
        cells: &[usize],
        earlier: &[usize],
    ) -> Result<()> {
        let block @ Block { area, entries } = self.block;
        let needing = |format: &str| block.among(reformatted, |_, entry| entry.format() == format);
        let mut ops = Vec::new();
        for format in ["text", "automatic", "checkbox"] {
            ops.extend(self.formatting(needing(format), format));
        }
        let preparing = ops.len();
        ops.extend(cells.iter().map(|index| {
            let value = entries[*index]
                .as_ref()
                .map(Entry::to_event)
                .unwrap_or_default();
            Op::set(self.table.range(&area.at(*index)), "value", value)
        }));
        let (context, total) = (self.context, counted(cells.len(), "cell"));
        let report = |done: usize| {
            context.report(format!(
                "Written {} of {total}",
                done.saturating_sub(preparing)
            ))
        };
        report(0);
        let attempt = self.session.attempt(&ops, report).await;
        let failure = attempt
            .results
            .iter()
            .find_map(|result| result.as_ref().err());
        let Some(cause) = attempt
            .interruption
            .or(failure.map(|error| error.explain("Numbers")))
        else {
            return Ok(());
        };
        let answered = attempt.results.iter().flatten().count();
        let done = answered.saturating_sub(preparing);
        let mut changed = [earlier, &cells[..done]].concat();
        if answered > 0 {
            // That format replaces what its cell held.
            changed.extend(needing("checkbox"));
        }
        changed.sort_unstable();
        changed.dedup();
        let next = cells.get(done).map_or(String::new(), |index| {
            format!("The write stopped at {}. ", area.at(*index))
        });
        Err(self.stopped(Error::new(cause.kind, format!("{next}{cause}")), changed))
    }

    fn formatting(&self, cells: Vec<usize>, format: &str) -> Vec<Op> {
        self.table
            .cover_cells(&self.block.area, cells)
            .into_iter()
            .map(|cells| Op::set(cells, "format", format))
            .collect()
    }

    async fn read_back(&mut self, sent: &[usize]) -> Result<Vec<Cell>> {
        let after = self
            .table
            .cells(self.session, &self.block.area, Formulas::All)
            .await;
        after.map_err(|error| self.stopped(Error::unconfirmed(error), sent.to_vec()))
    }

    /// Writing a number can take the format away. It is set only where it was lost, since that
    /// resets the currency and decimals.
    async fn restore_currency(&mut self, changed: &[usize], formats: &[Value]) -> Result<()> {
        let mut cells = self.block.among(changed, |index, entry| {
            formats[index].text() == Some("currency") && matches!(entry, Entry::Number(_))
        });
        if !cells.is_empty() {
            let now = self
                .table
                .property(self.session, &self.block.area, "format")
                .await?;
            cells.retain(|index| now[*index] != formats[*index]);
        }
        if !cells.is_empty() {
            self.session
                .all(&self.formatting(cells, "currency"))
                .await?;
        }
        Ok(())
    }

    /// Says how far the write got, with what it takes to undo it.
    fn stopped(&self, cause: Error, changed: Vec<usize>) -> Error {
        let area = &self.block.area;
        let is_unknown = cause.kind == ErrorKind::OutcomeUnknown;
        if changed.is_empty() && !is_unknown {
            return Error::new(cause.kind, format!("{cause} No value was changed."));
        }
        let cells = match (area.names(changed), is_unknown) {
            (names, _) if names.is_empty() => "No cell is known to have changed".to_owned(),
            (names, true) => format!("Cells changed: {names}, and perhaps others"),
            (names, false) => format!("Cells changed: {names}"),
        };
        let before = json!(Held::of(self.before, area).values);
        Error::new(
            cause.kind,
            format!("{cause} {cells}. Before, {area} held {before}."),
        )
    }
}
