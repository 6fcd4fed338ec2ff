//! Writes a block of cells, and makes sure that Numbers took each as it was meant.

use std::collections::HashMap;
use std::mem::discriminant;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::amount::Amount;
use super::area::Area;
use super::cell::{Cell, Entry};
use super::currency::Currencies;
use super::given::CellContent;
use super::look::{Look, format_name, has_details};
use super::patch::{Held, Patch};
use super::table::{Formulas, Table};
use super::{dates, ignored};
use crate::action::{Context, Inverse, Output};
use crate::apps::kit::{Editor, ReadBack, apply_one};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::text::counted;

/// The formats whose items or limits no script can set again.
pub const CONTROLS: [&str; 4] = ["pop up menu", "slider", "stepper", "rating"];
/// The most cells that one call writes. Each takes an Apple event, which is about 20 ms.
pub const MAX_CELLS: usize = 5_000;

#[derive(Default)]
pub struct Block {
    pub area: Area,
    /// The entries, row by row. A cell whose entry is `None` is left alone.
    pub entries: Vec<Option<Entry>>,
    /// The cells as they have just been read. It is empty if they are yet to be read.
    pub seen: Vec<Cell>,
    /// Whether the cells have the formats in which they held these entries before.
    pub keeps_formats: bool,
    /// How the amounts among such entries were shown then, by their cells' indexes.
    pub amounts: HashMap<usize, String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Written {
    /// How many cells did not already hold their value.
    pub changed: usize,
    /// The formulas that were written, as Numbers has them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    formulas: Vec<Computed>,
    /// The formulas that the cells had, and have lost.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replaced_formulas: Vec<Computed>,
    #[serde(skip)]
    pub before: Vec<Cell>,
    #[serde(skip)]
    pub after: Vec<Cell>,
    #[serde(skip)]
    pub undo: Patch,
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

/// Whether Numbers is sure to take this text for a value, unless its cell has the text format.
pub fn reads_as_value(text: &str) -> bool {
    let is_number = |it: Amount| it.unit.chars().all(|c| !c.is_alphabetic());
    text.starts_with('=')
        || Amount::parse(text).is_some_and(is_number)
        || dates::parse_iso(text).is_some()
}

impl Block {
    pub fn new(area: Area, entries: Vec<Option<Entry>>) -> Self {
        Self {
            area,
            entries,
            ..Self::default()
        }
    }

    /// Writes the block to a table that is already large enough. The caller must record the
    /// result's `undo`.
    pub async fn write(self, table: &mut Table, context: &Context) -> Result<Output<Written>> {
        let writer = Writer { table, context };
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
    /// How the amounts that give way to something else were shown.
    shown: Vec<Value>,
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

    /// Whether the cell has a format that could not be set again just as it is.
    fn has_own_format(&self, at: usize) -> bool {
        has_details(self.formats[at].text())
    }

    fn is_control(&self, at: usize) -> bool {
        self.formats[at]
            .text()
            .is_some_and(|it| CONTROLS.contains(&it))
    }

    fn surely_needs_format(&self, at: usize, entry: &Entry) -> bool {
        match entry {
            Entry::Empty => false,
            _ if self.block.keeps_formats => false,
            // Such a format is given up only for text that Numbers is sure to take for a value.
            Entry::Text(text) if self.has_own_format(at) => reads_as_value(text),
            Entry::Text(text) => {
                !text.starts_with(char::is_alphabetic) || text.contains(char::is_numeric)
            }
            // A cell that is not a checkbox is reported to take true as 1.
            Entry::Flag(_) => self.formats[at].text() != Some("checkbox"),
            // The text format reads as null.
            _ => self.formats[at] == Value::Null && matches!(self.before[at].value, Entry::Text(_)),
        }
    }

    fn notes(&self) -> Vec<String> {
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
            "a formula was replaced. It is in `replaced_formulas`.",
            &|index, _| self.replaced(index).is_some(),
        );
        note("the cell's format gave way to the value.", &|index, _| {
            self.has_own_format(index) && self.reformatted.contains(&index)
        });
        notes
    }

    fn replaced(&self, at: usize) -> Option<Computed> {
        let (before, after) = (&self.before[at], &self.after[at]);
        self.computed(at, before)
            .filter(|_| before.formula != after.formula)
    }

    fn computed(&self, at: usize, cell: &Cell) -> Option<Computed> {
        Some(Computed {
            cell: self.block.area.at(at).to_string(),
            formula: cell.formula.clone()?,
            value: (!cell.is_error()).then(|| cell.value.to_json()),
        })
    }

    fn undo(&self) -> Patch {
        let (area, mut patch, mut formats) = (&self.block.area, Patch::default(), Vec::new());
        let mut reformatted = self.reformatted.clone();
        reformatted.sort_unstable();
        for &at in &self.changing {
            let (before, format) = (&self.before[at], self.formats[at].text());
            let mut held = Held::new(&area.at(at), before);
            held.shown = self.shown[at].text().map(str::to_owned);
            patch.cells.push(held);
            // Numbers may itself drop a format for a value of another type.
            let is_retyped = discriminant(&before.value) != discriminant(&self.after[at].value);
            let may_be_dropped = is_retyped && self.has_own_format(at) && !before.is_empty();
            if may_be_dropped || reformatted.binary_search(&at).is_ok() {
                formats.push((area.at(at), format_name(format, &before.value)));
            }
        }
        patch.looks.extend(Look::of_formats(formats));
        patch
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
    context: &'a Context,
}

impl Editor for Writer<'_> {
    type Change = Change;
    type Done = Written;

    /// A write replaces whatever is there, and returns that, so this only notes the old values.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        let Block {
            area,
            entries,
            seen,
            ..
        } = &mut change.block;
        let before = match seen.is_empty() || self.table.has_grown {
            // Numbers may fill a new row with the formulas of the row above.
            true => self.table.cells(area, Formulas::All).await?,
            false => std::mem::take(seen),
        };
        for (at, entry) in entries.iter().enumerate() {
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
        for at in change.among(|at, _| change.formats[at].text() == Some("duration")) {
            if let Some(Entry::Number(seconds)) = change.block.entries[at] {
                change.block.entries[at] = Some(Entry::Duration(seconds));
            }
        }
        // The checkbox or text format would replace a pop-up menu, or a currency, for good.
        let unfit = change.among(|at, entry| match entry {
            Entry::Flag(_) => change.has_own_format(at),
            _ => change.is_control(at) && change.surely_needs_format(at, entry),
        });
        if !unfit.is_empty() {
            return Err(Error::bad_input(format!(
                "No value was written: true and false need a checkbox, and text such as 007 the \
                text format, but there is another format in {}. Change it with numbers.format, or \
                write another value.",
                change.block.area.names(unfit)
            )));
        }
        let priced = change.among(|at, _| change.formats[at].text() == Some("currency"));
        let priced = priced
            .into_iter()
            .filter_map(|at| match change.block.entries[at] {
                Some(Entry::Number(number)) => Some((at, number)),
                _ => None,
            });
        let priced = priced.collect();
        let (area, amounts) = (&change.block.area, &change.block.amounts);
        let currencies = Currencies::read(self.table, area, priced, amounts).await?;
        let lost = change.among(|at, entry| {
            change.formats[at].text() == Some("currency")
                && matches!(change.before[at].entry(), Entry::Number(_))
                && !matches!(entry, Entry::Number(_))
        });
        let is_lost = |at: usize| lost.binary_search(&at).is_ok();
        let reading = self.table.property_where(area, "formatted value", &is_lost);
        change.shown = reading.await?;
        change.reformatted = change.among(|at, entry| change.surely_needs_format(at, entry));
        change.after = self
            .send(change, &change.reformatted, &change.changing, &[])
            .await?;

        // Words such as `March` or `TRUE` are parsed too, in the user's language.
        let misread = change.among(|at, entry| {
            let (before, after) = (&change.before[at], &change.after[at]);
            !after.took(entry)
                && (after != before || matches!(entry, Entry::Text(_)))
                && !change.is_control(at)
        });
        if !misread.is_empty() {
            change.after = self
                .send(change, &misread, &misread, &change.changing)
                .await?;
            change.reformatted.extend(misread);
        }
        change.refused = change.among(|at, entry| !change.after[at].took(entry));
        if change.refused.is_empty() {
            let restored = currencies.restore(self.table, &change.block.area).await;
            restored.map_err(|error| change.stopped(error, change.changing.clone()))?;
        }
        Ok(())
    }

    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Written>> {
        let mut refused = change.refused.clone();
        // A formula that reads as before may be the same in other words, but not in a locked table.
        if refused.is_empty() && !change.changing.is_empty() && change.after == change.before {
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
            formulas: Vec::from_iter(
                change
                    .changing
                    .iter()
                    .filter_map(|at| change.computed(*at, &change.after[*at])),
            ),
            replaced_formulas: Vec::from_iter(
                change.changing.iter().filter_map(|at| change.replaced(*at)),
            ),
            before: change.before.clone(),
            after: change.after.clone(),
            undo: change.undo(),
        };
        let notes = change.notes();
        Ok(ReadBack::Noted(written, Inverse::NOTHING, notes))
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
        let Block { area, entries, .. } = &change.block;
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
}
