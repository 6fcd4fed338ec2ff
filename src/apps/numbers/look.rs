//! One setting of some cells, such as their font, as the journal keeps it and an undo sets it.

use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::area::Area;
use super::cell::Entry;
use super::ignored;
use super::style::Setting;
use super::table::Table;
use crate::apps::kit::changed_meanwhile;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};

pub const FORMAT: &str = "format";

#[derive(Clone, Serialize, Deserialize)]
pub struct Look {
    /// The setting's name as an argument of `numbers.format`.
    pub name: String,
    pub area: Area,
    /// The values by the index of their cell in the area, or for a size, of their row or column.
    pub values: Vec<(usize, Json)>,
    /// The format that has taken their place, if it is one that reads as null.
    pub replaced_by: Option<Json>,
}

/// Whether a format has details that no script can read or set, such as a menu's items, a currency
/// or a date's pattern.
pub fn has_details(format: Option<&str>) -> bool {
    !matches!(
        format,
        None | Some("automatic" | "text" | "number" | "checkbox")
    )
}

/// Names the format of a cell that holds `value`. The text and number formats both read as null, so
/// the value tells them apart, unless the cell is empty.
pub fn format_name(format: Option<&str>, value: &Entry) -> Json {
    match (format, value) {
        (Some(_), _) | (None, Entry::Empty) => json!(format),
        (None, Entry::Text(_)) => json!("text"),
        (None, _) => json!("number"),
    }
}

/// Reads a setting for each cell of an area, or for each of its rows or columns.
pub async fn current(table: &mut Table, area: &Area, setting: &Setting) -> Result<Vec<Json>> {
    let values: Vec<Value> = match setting.lines() {
        Some(lines) => {
            let all = table.path().to(&lines.plural()).to(setting.term);
            let all = table.session.get(all).await?;
            let own = all.items().get(lines.span(area));
            own.ok_or_else(changed_meanwhile)?.to_vec()
        }
        None => table.property(area, setting.term).await?,
    };
    Ok(values.iter().map(|value| setting.show(value)).collect())
}

/// Returns the operations that give a setting to these indexes in an area.
pub fn setting_ops(table: &Table, area: &Area, setting: &Setting, due: Vec<usize>) -> Vec<Op> {
    let objects = match setting.lines() {
        Some(lines) => {
            let first = lines.span(area).start;
            Vec::from_iter(due.iter().map(|index| table.line(lines, first + index)))
        }
        None if due.len() == area.size() => table.cover(area),
        None => table.cover_cells(area, due),
    };
    let set = |object| Op::set(object, setting.term, setting.value.clone());
    objects.into_iter().map(set).collect()
}

impl Look {
    /// Returns the formats of these cells, within the smallest area that holds them.
    pub fn of_formats(cells: Vec<(Area, Json)>) -> Option<Self> {
        let area = cells.iter().map(|it| it.0.clone()).reduce(Area::joined)?;
        let indexed = |(cell, format): (Area, Json)| (area.index_of(&cell), format);
        let values = cells.into_iter().map(indexed).collect();
        let name = FORMAT.to_owned();
        Some(Self {
            name,
            area,
            values,
            replaced_by: None,
        })
    }

    /// Keeps the `wanted` indexes of `all`, which [`current`] has just read.
    pub async fn of(
        table: &mut Table,
        name: &str,
        area: &Area,
        all: &[Json],
        wanted: &[usize],
    ) -> Result<Self> {
        let mut values = Vec::from_iter(wanted.iter().map(|at| (*at, all[*at].clone())));
        if name == FORMAT && values.iter().any(|(_, format)| format.is_null()) {
            let held = table.property(area, "value").await?;
            for (at, format) in &mut values {
                let value = match &held[*at] {
                    Value::Null => Entry::Empty,
                    Value::Text(text) => Entry::text(text),
                    _ => Entry::Number(0.0),
                };
                *format = format_name(format.as_str(), &value);
            }
        }
        let (name, area) = (name.to_owned(), area.clone());
        Ok(Self {
            name,
            area,
            values,
            replaced_by: None,
        })
    }

    /// Reads one setting throughout an area.
    pub async fn read(table: &mut Table, name: &str, area: &Area) -> Result<Self> {
        let all = current(table, area, &Setting::named(name, &Json::Null)?).await?;
        let indexes = Vec::from_iter(0..all.len());
        Self::of(table, name, area, &all, &indexes).await
    }

    /// Returns the same setting of the same cells as it is now.
    pub async fn now(&self, table: &mut Table) -> Result<Self> {
        let all = current(table, &self.area, &Setting::named(&self.name, &Json::Null)?).await?;
        let indexes = Vec::from_iter(self.values.iter().map(|(at, _)| *at));
        let mut now = Self::of(table, &self.name, &self.area, &all, &indexes).await?;
        self.name_formats_in(&mut now);
        Ok(now)
    }

    /// Notes that these cells were given `value`, and then looked as `now` has it.
    pub fn note_replacement(&mut self, value: Json, now: &mut Self) {
        self.replaced_by = Some(value).filter(|it| self.name == FORMAT && is_unnamed(it));
        self.name_formats_in(now);
    }

    /// What a change has set is surer than what a cell's value suggests.
    fn name_formats_in(&self, now: &mut Self) {
        for (_, format) in now.values.iter_mut().filter(|(_, it)| is_unnamed(it)) {
            *format = self.replaced_by.as_ref().unwrap_or(&*format).clone();
        }
    }

    /// Gives the cells these values, and reads them back.
    pub async fn set(&self, table: &mut Table) -> Result<()> {
        let is_format = self.name == FORMAT;
        let before = self.now(table).await?;
        let mut groups: Vec<(&Json, Vec<usize>)> = Vec::new();
        for ((at, wanted), (_, own)) in self.values.iter().zip(&before.values) {
            let may_be_met = is_format && wanted.is_null() && is_unnamed(own);
            if wanted == own || may_be_met {
                continue;
            }
            match groups.iter().position(|(value, _)| *value == wanted) {
                Some(group) => groups[group].1.push(*at),
                None => groups.push((wanted, vec![*at])),
            }
        }
        if groups.is_empty() {
            return Ok(());
        }
        let (text, mut ops) = (json!("text"), Vec::new());
        for (value, due) in groups {
            let value = if is_format && value.is_null() {
                &text
            } else {
                value
            };
            let setting = Setting::named(&self.name, value)?;
            ops.extend(setting_ops(table, &self.area, &setting, due));
        }
        table.session.all(&ops).await.map_err(|error| {
            let message = format!("Putting back `{}` failed. {error}", self.name);
            Error::new(error.kind, message)
        })?;
        let after = self.now(table).await.map_err(Error::unconfirmed)?;
        let mut pairs = self.values.iter().zip(&after.values);
        let is_met = pairs.all(|((_, wanted), (_, own))| {
            wanted == own || (is_format && is_unnamed(wanted) && is_unnamed(own))
        });
        // Numbers may round a size or convert a colour, so any change counts.
        if !is_met && after.values == before.values {
            return Err(ignored(&format!("put back `{}`", self.name)));
        }
        Ok(())
    }
}

/// Whether this is a format that Numbers reads as null.
fn is_unnamed(format: &Json) -> bool {
    matches!(format.as_str(), None | Some("text" | "number"))
}
