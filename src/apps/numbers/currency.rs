//! Keeps a cell's currency through a write. Writing a number can take the currency format away, and
//! setting that format gives the currency of the Mac's region.

use std::collections::HashMap;

use super::amount::{Amount, is_currency, is_same_unit};
use super::area::Area;
use super::cell::Entry;
use super::table::Table;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};

/// A number that is written in a cell with the currency format.
struct Priced {
    at: usize,
    number: f64,
    /// The currency that the cell showed, or for an empty cell the nearest above it.
    unit: Option<String>,
    mark: Option<char>,
}

pub struct Currencies(Vec<Priced>);

impl Currencies {
    /// Notes the currency of each of `cells`, which are about to get these numbers. `amounts` has
    /// how some of them were shown earlier, which counts for more than how they are shown now.
    pub async fn read(
        table: &mut Table,
        area: &Area,
        cells: Vec<(usize, f64)>,
        amounts: &HashMap<usize, String>,
    ) -> Result<Self> {
        if cells.is_empty() {
            return Ok(Self(Vec::new()));
        }
        let top = area.rows.start - usize::from(area.rows.start > table.shape.first_record_row());
        let wider = area.with_rows(top..area.rows.end);
        let shown = table.property(&wider, "formatted value").await?;
        let mut looks: Vec<Option<(String, Option<char>)>> = Vec::new();
        for (index, text) in shown.iter().enumerate() {
            let above = index.checked_sub(area.columns.len());
            looks.push(look_of(text).or_else(|| looks[above?].clone()));
        }
        let priced = |(at, number): (usize, f64)| {
            let earlier = amounts.get(&at).and_then(|it| look_of(&it.as_str().into()));
            let look = earlier.or_else(|| looks[wider.index_of(&area.at(at))].clone());
            let (unit, mark) = look.unzip();
            let mark = mark.flatten();
            Priced {
                at,
                number,
                unit,
                mark,
            }
        };
        Ok(Self(cells.into_iter().map(priced).collect()))
    }

    /// Puts the currency back wherever the write has taken it away.
    pub async fn restore(mut self, table: &mut Table, area: &Area) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let formats = table.property(area, "format").await?;
        self.0
            .retain(|cell| formats[cell.at].text() != Some("currency"));
        if self.0.is_empty() {
            return Ok(());
        }
        let ranges = table.cover_cells(area, self.0.iter().map(|it| it.at).collect());
        let ops = Vec::from_iter(
            ranges
                .into_iter()
                .map(|it| Op::set(it, "format", "currency")),
        );
        table.session.all(&ops).await?;
        self.0.retain(|cell| cell.unit.is_some());
        self.keep_wrong(table, area).await?;
        // An amount that is typed with its sign takes that currency.
        self.set(table, area, Priced::as_typed).await?;
        self.keep_wrong(table, area).await?;
        if self.0.is_empty() {
            return Ok(());
        }
        self.set(table, area, |cell| Entry::Number(cell.number).to_event())
            .await?;
        Err(Error::failed(format!(
            "Numbers took the amounts in {}, but would not keep their currency. Ask the user to \
            set it again.",
            area.names(self.0.iter().map(|it| it.at).collect())
        )))
    }

    async fn set(&self, table: &mut Table, area: &Area, value: fn(&Priced) -> Value) -> Result<()> {
        let set = |cell: &Priced| Op::set(table.range(&area.at(cell.at)), "value", value(cell));
        let ops = Vec::from_iter(self.0.iter().map(set));
        if !ops.is_empty() {
            table.session.all(&ops).await?;
        }
        Ok(())
    }

    /// Keeps only the cells that do not show their number in their currency.
    async fn keep_wrong(&mut self, table: &mut Table, area: &Area) -> Result<()> {
        if self.0.is_empty() {
            return Ok(());
        }
        let shown = table.property(area, "formatted value").await?;
        let values = table.property(area, "value").await?;
        self.0.retain(|cell| {
            let units = look_of(&shown[cell.at])
                .map(|(unit, _)| unit)
                .zip(cell.unit.as_ref());
            let is_near = |held: f64| (held - cell.number).abs() <= cell.number.abs() * 1e-14;
            !units.is_some_and(|(now, then)| is_same_unit(&now, then))
                || !values[cell.at].number().is_some_and(is_near)
        });
        Ok(())
    }
}

impl Priced {
    fn as_typed(&self) -> Value {
        let sign = if self.number < 0.0 { "-" } else { "" };
        let mark = self.mark.unwrap_or('.').to_string();
        let digits = self.number.abs().to_string().replace('.', &mark);
        format!("{sign}{}{digits}", self.unit.as_deref().unwrap_or_default()).into()
    }
}

/// Returns the currency that a cell shows, with its decimal mark if that can be told.
fn look_of(shown: &Value) -> Option<(String, Option<char>)> {
    let amount = Amount::parse(shown.text()?).filter(|it| is_currency(&it.unit))?;
    let mark = amount.value(None).ok().and_then(|it| amount.mark_for(it));
    Some((amount.unit, mark))
}
