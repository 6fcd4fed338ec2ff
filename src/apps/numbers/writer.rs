//! Writes a block of cells, and makes sure that Numbers took each as it was meant.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::area::{Area, MAX_COLUMNS, MAX_ROWS};
use super::cell::{Cell, CellContent, Entry};
use super::table::{Formulas, Table, in_turn};
use super::workspace::Shape;
use super::{FORMAT, WRITE, dates, ignored};
use crate::action::{Context, Inverse, Output};
use crate::apps::kit::{Editor, ReadBack, apply_one};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::text::counted;

/// The most cells that one call writes. Each takes an Apple event, which is about 20 ms.
pub const MAX_CELLS: usize = 5_000;

#[derive(Default)]
pub struct Block {
    pub area: Area,
    /// The entries, row by row. A cell whose entry is `None` is left alone.
    pub entries: Vec<Option<Entry>>,
}

#[derive(Serialize, JsonSchema)]
pub struct Written {
    /// How many cells did not already hold their value.
    pub changed: usize,
    /// The formulas that were written, as Numbers has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    formulas: Vec<Computed>,
    #[serde(skip)]
    pub before: Vec<Cell>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Computed {
    cell: String,
    formula: String,
    /// Absent if the formula fails.
    value: Option<Json>,
}

pub fn check_size(cells: usize) -> Result<()> {
    if cells > MAX_CELLS {
        return Err(Error::bad_input(format!(
            "That is {cells} cells, and one call takes at most {MAX_CELLS}. Split it."
        )));
    }
    Ok(())
}

/// Returns how many rows and columns a table needs to hold `area`.
pub fn growth(shape: &Shape, area: &Area) -> Result<(usize, usize)> {
    let rows = area.rows.end.max(shape.rows);
    let columns = area.columns.end.max(shape.columns);
    if rows > MAX_ROWS || columns > MAX_COLUMNS {
        return Err(Error::bad_input(format!(
            "{area} is beyond the largest table that Numbers has."
        )));
    }
    if rows > shape.rows + MAX_CELLS {
        return Err(Error::bad_input(format!(
            "{area} is far below the table, which ends at row {}. One call adds at most \
            {MAX_CELLS} rows.",
            shape.rows
        )));
    }
    if rows > shape.rows && shape.footer_rows > 0 {
        return Err(Error::bad_input(format!(
            "{area} goes below the table's footer, which ends at row {}. Use numbers.append, or \
            make room with numbers.add.",
            shape.rows
        )));
    }
    Ok((rows, columns))
}

pub async fn grow(table: &mut Table, area: &Area) -> Result<()> {
    let (rows, columns) = growth(&table.shape, area)?;
    let counts = [
        ("row count", rows, table.shape.rows),
        ("column count", columns, table.shape.columns),
    ];
    let larger = counts.into_iter().filter(|(_, wanted, now)| wanted > now);
    let ops: Vec<_> = larger
        .map(|(term, count, _)| Op::set(table.path(), term, count as f64))
        .collect();
    if ops.is_empty() {
        return Ok(());
    }
    table.resize(&ops, rows, columns).await
}

impl Block {
    /// Writes the block to a table that is already large enough. `above` is a row whose types the
    /// block follows.
    pub async fn write(
        self,
        table: &mut Table,
        above: &[Cell],
        context: &Context,
    ) -> Result<Output<Written>> {
        let writer = Writer {
            table,
            above,
            context,
        };
        let change = Change {
            block: self,
            ..Change::default()
        };
        apply_one(writer, change).await
    }
}

/// A block, with what is learnt while it is written. Each number is an index into its cells.
#[derive(Default)]
struct Change {
    block: Block,
    before: Vec<Cell>,
    after: Vec<Cell>,
    /// The cells' formats before the write.
    formats: Vec<Value>,
    /// The cells that did not hold their value yet.
    changing: Vec<usize>,
    reformatted: Vec<usize>,
    /// The cells that Numbers left without their value.
    refused: Vec<usize>,
}

impl Change {
    /// Returns the changing cells that pass `test`.
    fn among(&self, test: impl Fn(usize, &Entry) -> bool) -> Vec<usize> {
        let passes = |at: &usize| {
            self.block.entries[*at]
                .as_ref()
                .is_some_and(|it| test(*at, it))
        };
        self.changing.iter().copied().filter(passes).collect()
    }

    /// Returns those of `cells` whose entry needs this format. `cells` must be sorted.
    fn given_format(&self, cells: &[usize], format: &str) -> Vec<usize> {
        self.among(|at, entry| entry.format() == format && cells.binary_search(&at).is_ok())
    }

    fn surely_needs_format(&self, at: usize, entry: &Entry) -> bool {
        match entry {
            Entry::Empty => false,
            Entry::Text(text) => {
                !text.starts_with(char::is_alphabetic) || text.contains(char::is_numeric)
            }
            // A cell that is not a checkbox is reported to take true as 1.
            Entry::Flag(_) => self.formats[at].text() != Some("checkbox"),
            // The text format reads as null.
            _ => self.formats[at] == Value::Null && matches!(self.before[at].value, Entry::Text(_)),
        }
    }

    fn notes(&self, above: &[Cell]) -> Vec<String> {
        let (area, before, after) = (&self.block.area, &self.before, &self.after);
        let mut notes = Vec::new();
        let mut note = |remark: &str, test: &dyn Fn(usize, &Entry) -> bool| {
            let cells = Some(self.among(test)).filter(|cells| !cells.is_empty());
            notes.extend(cells.map(|cells| format!("{}: {remark}", area.names(cells))));
        };
        note(
            "the formula fails. Use English function names with the separators of the Mac's \
            region, as in =ROUND(A2/3;2) where a comma marks decimals.",
            &|index, _| after[index].is_error(),
        );
        note(
            "the formula reads as it did before, so it was either the same in other words or not \
            taken.",
            &|index, entry| {
                matches!(entry, Entry::Formula(_)) && after[index].formula == before[index].formula
            },
        );
        note(
            r#"kept as text. For a number, true or false pass one without quotes, for a date {"date":"…"}, and for a formula {"formula":"…"}."#,
            &|index, entry| {
                // Sums and sorts silently skip the text `$3.50` in a column of numbers.
                let mut near = above
                    .get(index % area.columns.len())
                    .into_iter()
                    .chain([&before[index]]);
                matches!(entry, Entry::Text(text) if text.starts_with('=')
                    || text.parse::<f64>().is_ok()
                    || dates::parse_iso(text).is_some()
                    || near.any(|cell| matches!(cell.value, Entry::Number(_) | Entry::Date(_) | Entry::Flag(_))))
            },
        );
        notes
    }

    fn computed(&self, at: usize) -> Option<Computed> {
        let cell = &self.after[at];
        Some(Computed {
            cell: self.block.area.at(at).to_string(),
            formula: cell.formula.clone()?,
            value: (!cell.is_error()).then(|| cell.value.to_json()),
        })
    }

    /// Returns the calls that undo the write. They put the formats back first, since those decide
    /// how Numbers takes the old values.
    fn inverse(&self, table: &Table) -> Inverse {
        let area = &self.block.area;
        if self.changing.is_empty() {
            return Inverse::NOTHING;
        }
        let format_of = |at: &usize| self.formats[*at].text();
        let is_lost = |at| format_of(at).is_some_and(|format| format != "automatic");
        // No action can bring back a pop-up menu's items, or a currency with its decimals.
        if self.reformatted.iter().any(is_lost) || area.size() > MAX_CELLS {
            return Inverse::Irreversible;
        }
        let mut plain = self.reformatted.clone();
        plain.retain(|at| format_of(at).is_some());
        let format = |run: Area| json!({"range": run.to_string(), "format": "automatic"});
        let formats = area
            .runs(plain)
            .into_iter()
            .map(|run| table.call(FORMAT, format(run)));
        in_turn(formats.chain([table.call(WRITE, json!(CellContent::of(&self.before, area)))]))
    }

    /// Returns an error that says how far the write got, with the old values needed to undo it.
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
        let before = json!(CellContent::of(&self.before, area).values);
        Error::new(
            cause.kind,
            format!("{cause} {cells}. Before, {area} held {before}."),
        )
    }
}

struct Writer<'a> {
    table: &'a mut Table,
    above: &'a [Cell],
    context: &'a Context,
}

impl Editor for Writer<'_> {
    type Change = Change;
    type Done = Written;

    /// A write replaces whatever is there, and returns that, so this only notes the old values.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        let Block { area, entries } = &mut change.block;
        let before = self.table.cells(area, Formulas::All).await?;
        let width = area.columns.len();
        let has_dates = |column: usize| {
            let cells = self.above.iter().chain(&before);
            cells.skip(column).step_by(width).any(Cell::is_date)
        };
        let dated = Vec::from_iter((0..width).map(has_dates));
        for (at, entry) in entries.iter_mut().enumerate() {
            *entry = entry.take().map(|entry| entry.settled(dated[at % width]));
            if entry.as_ref().is_some_and(|entry| !before[at].holds(entry)) {
                change.changing.push(at);
            }
        }
        change.before = before;
        Ok(true)
    }

    /// Numbers parses text as if it were typed, unless the cell has the text format, in which case
    /// it parses nothing. A format is changed only where it must be, which spares pop-up menus.
    async fn write(&mut self, change: &mut Change) -> Result<()> {
        if change.changing.is_empty() {
            return Ok(());
        }
        change.formats = self.table.property(&change.block.area, "format").await?;
        // The checkbox format would replace a pop-up menu or a currency for good.
        let unfit = change.among(|at, entry| {
            let format = change.formats[at].text();
            let is_plain = matches!(format, None | Some("automatic" | "text" | "checkbox"));
            matches!(entry, Entry::Flag(_)) && !is_plain
        });
        if !unfit.is_empty() {
            return Err(Error::bad_input(format!(
                "No value was written: true and false need a checkbox, and there is another format \
                in {}. Change it with numbers.format, or write text.",
                change.block.area.names(unfit)
            )));
        }
        change.reformatted = change.among(|at, entry| change.surely_needs_format(at, entry));
        change.after = self
            .send(change, &change.reformatted, &change.changing, &[])
            .await?;

        // Words such as `March` or `TRUE` are parsed too, in the user's language.
        let misread = change.among(|at, entry| {
            let (before, after) = (&change.before[at], &change.after[at]);
            !after.took(entry) && (after != before || matches!(entry, Entry::Text(_)))
        });
        if !misread.is_empty() {
            change.after = self
                .send(change, &misread, &misread, &change.changing)
                .await?;
            change.reformatted.extend(misread);
        }
        change.refused = change.among(|at, entry| !change.after[at].took(entry));
        if change.refused.is_empty() {
            let restored = self.restore_currency(change).await;
            restored.map_err(|error| change.stopped(error, change.changing.clone()))?;
        }
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Written>> {
        let mut refused = change.refused.clone();
        // A formula that reads as before may be the same in other words, but not in a locked table.
        if refused.is_empty() && change.after == change.before {
            let locked = self.table.path().to("locked");
            if self.table.session.get(locked).await?.flag() == Some(true) {
                refused = change.changing.clone();
            }
        }
        if !refused.is_empty() {
            let changed = change.among(|at, _| change.after[at] != change.before[at]);
            let cause = ignored(&format!(
                "take the value for {}",
                change.block.area.names(refused)
            ));
            return Ok(ReadBack::Ignored(change.stopped(cause, changed)));
        }
        let written = Written {
            changed: change.changing.len(),
            formulas: Vec::from_iter(change.changing.iter().filter_map(|at| change.computed(*at))),
            before: change.before.clone(),
        };
        let notes = change.notes(self.above);
        Ok(ReadBack::Noted(written, change.inverse(self.table), notes))
    }
}

impl Writer<'_> {
    /// Sends the formats and the `cells` in one request, and returns the block as read afterwards.
    /// `earlier` are the cells that an earlier request wrote.
    async fn send(
        &mut self,
        change: &Change,
        reformatted: &[usize],
        cells: &[usize],
        earlier: &[usize],
    ) -> Result<Vec<Cell>> {
        let Block { area, entries } = &change.block;
        let mut ops = Vec::new();
        for format in ["text", "automatic", "checkbox"] {
            ops.extend(self.set_format(area, change.given_format(reformatted, format), format));
        }
        let preparing = ops.len();
        ops.extend(cells.iter().map(|&at| {
            let value = entries[at].as_ref().map(Entry::to_event);
            let cell = self.table.range(&area.at(at));
            Op::set(cell, "value", value.unwrap_or_default())
        }));
        let (context, total) = (self.context, counted(cells.len(), "cell"));
        let report = |done: usize| {
            let done = done.saturating_sub(preparing);
            context.set_status(format!("Written {done} of {total}"));
        };
        report(0);
        let attempt = self.table.session.attempt(&ops, report).await;
        let failure = attempt.results.iter().find_map(|it| it.as_ref().err());
        let failure = failure.map(|error| error.explain("Numbers"));
        let Some(cause) = attempt.interruption.or(failure) else {
            let after = self.table.cells(area, Formulas::All).await;
            return after.map_err(|it| change.stopped(it.unconfirmed(), change.changing.clone()));
        };
        let answered = attempt.results.iter().flatten().count();
        let done = answered.saturating_sub(preparing);
        let mut changed = [earlier, &cells[..done]].concat();
        if answered > 0 {
            // Setting the checkbox format replaces what a cell held, so those cells changed too.
            changed.extend(change.given_format(reformatted, "checkbox"));
        }
        changed.sort_unstable();
        changed.dedup();
        let next = cells.get(done).map_or(String::new(), |index| {
            format!("The write stopped at {}. ", area.at(*index))
        });
        Err(change.stopped(Error::new(cause.kind, format!("{next}{cause}")), changed))
    }

    fn set_format(&self, area: &Area, cells: Vec<usize>, format: &str) -> Vec<Op> {
        let ranges = self.table.cover_cells(area, cells).into_iter();
        ranges.map(|it| Op::set(it, "format", format)).collect()
    }

    /// Restores the currency format, which writing a number can take away. The format is set only
    /// where it was lost, since setting it resets the currency and decimals.
    async fn restore_currency(&mut self, change: &Change) -> Result<()> {
        let (area, formats) = (&change.block.area, &change.formats);
        let mut cells = change.among(|at, entry| {
            formats[at].text() == Some("currency") && matches!(entry, Entry::Number(_))
        });
        if !cells.is_empty() {
            let now = self.table.property(area, "format").await?;
            cells.retain(|at| now[*at] != formats[*at]);
        }
        if !cells.is_empty() {
            let ops = self.set_format(area, cells, "currency");
            self.table.session.all(&ops).await?;
        }
        Ok(())
    }
}
