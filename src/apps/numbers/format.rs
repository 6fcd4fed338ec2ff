//! `numbers.format`: sets how cells look, and merges or splits them.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::area::Area;
use super::cell::Cell;
use super::given::CellContent;
use super::place::Place;
use super::style::{Setting, Style, font_with};
use super::table::{Formulas, Location, Table, in_turn};
use super::writer::MAX_CELLS;
use super::{FORMAT, WRITE, ignored};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Set the format, font, colours, alignment or size of cells in Numbers, \
        or merge or unmerge them.";
    Action::new(FORMAT, Effect::Write, description, mac, plan).keywords(
        "spreadsheet style bold italic highlight color currency percent \
        checkbox width height resize wider wrap header row column",
    )
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    place: Place,
    /// B2, B2:D9, 3:5 or B:D.
    range: String,
    #[serde(flatten)]
    style: Style,
    /// True merges the cells, and false splits them.
    merge: Option<bool>,
}

#[derive(Serialize, JsonSchema)]
pub struct Formatted {
    #[serde(flatten)]
    location: Location,
    range: String,
    /// Each setting as it was: one value, or a list row by row if the cells differed. If the merge
    /// or format altered what they held, also `values`, as `numbers.write` takes them.
    previous: Map<String, Json>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Formatted>> {
    let mut settings = input.style.settings()?;
    let (bold, italic) = (input.style.bold, input.style.italic);
    if settings.is_empty() && bold.or(italic).or(input.merge).is_none() {
        return Err(Error::bad_input(
            "Give something to change, such as `format`, `bold`, `column_width` or `merge`.",
        ));
    }
    let mut table = input.place.table_to_plan(&mac, &context).await?;
    let area = Area::within(&input.range, &table.shape.whole())?;
    if bold.or(italic).is_some() {
        match settings.iter_mut().find(|setting| setting.name == "font") {
            Some(font) => {
                font.value = font_with(font.value.text().unwrap_or_default(), bold, italic).into()
            }
            None => settings.extend(faces(&mut table, &area, bold, italic).await?),
        }
    }
    let is_merge = input.merge == Some(true);
    let at_risk = if is_merge || input.style.converts_values() {
        area.clone()
    } else {
        area.with_rows(0..0)
    };
    let held = table.cells(&at_risk, Formulas::All).await?;
    // Splitting the cell again does not put several values back where they were.
    let filled = held.iter().filter(|cell| !cell.is_empty()).count();
    let effect = if filled > 1 && (is_merge || held.len() > MAX_CELLS) {
        Effect::Delete
    } else {
        Effect::Write
    };
    let verb = input
        .merge
        .map_or("Format", |merge| if merge { "Merge" } else { "Unmerge" });
    let planned = table.with(());
    let mut plan = planned
        .plan(effect, format!("{verb} {area} in Numbers"), &mac, &context)
        .await?;
    let describe = |it: &Setting| format!("{} {}", it.name, it.show(&it.value));
    plan.add_targets("Set", settings.iter().map(describe));
    Ok(plan.commit(async move {
        let (table, merge) = (planned.open(&mac, &context).await?, input.merge);
        let formatter = Formatter {
            table,
            area,
            settings,
            merge,
            at_risk,
            held,
        };
        let note = "Numbers took the command, but does not tell which cells are merged.";
        let output = apply_one(formatter, Map::new()).await?;
        Ok(output.with_notes(merge.and(Some(note))))
    }))
}

struct Formatter {
    table: Table,
    area: Area,
    settings: Vec<Setting>,
    merge: Option<bool>,
    /// The cells whose values the change may alter, which is the whole area or none of it.
    at_risk: Area,
    /// What the planner saw in `at_risk`.
    held: Vec<Cell>,
}

impl Editor for Formatter {
    /// What has been replaced so far, as [`Formatted::previous`] gives it.
    type Change = Map<String, Json>;
    type Done = Formatted;

    async fn is_current(&mut self, _: &mut Self::Change) -> Result<bool> {
        Ok(self.table.cells(&self.at_risk, Formulas::All).await? == self.held)
    }

    async fn write(&mut self, previous: &mut Self::Change) -> Result<()> {
        let (table, area, held) = (&mut self.table, &self.area, &self.held);
        let changes = async {
            for setting in &self.settings {
                let was = apply(table, area, setting).await?;
                previous.entry(setting.name).or_insert(was);
            }
            if let Some(merge) = self.merge {
                let command = if merge { "merge" } else { "unmerge" };
                let command = Op::command(command, Some(table.range(area).into()), []);
                table.session.one(command).await?;
            }
            Result::Ok(())
        };
        let outcome = changes.await;
        let now = table.cells(&self.at_risk, Formulas::All).await;
        if !held.iter().all(Cell::is_empty) && !now.is_ok_and(|now| now == *held) {
            previous.insert(
                "values".to_owned(),
                json!(CellContent::of(held, area).values),
            );
        }
        outcome.map_err(|mut error| {
            if !previous.is_empty() {
                error.message += &format!(
                    " These had been set by then, and were: {}.",
                    json!(previous)
                );
            }
            error
        })
    }

    /// Each setting was read back before the next was sent, so that an error can tell how far it
    /// got.
    async fn read_back(&mut self, previous: &Self::Change) -> Result<ReadBack<Formatted>> {
        let formatted = Formatted {
            location: self.table.location(),
            range: self.area.to_string(),
            previous: previous.clone(),
        };
        // Numbers does not tell which cells were merged before.
        let merge = self.merge.map(|_| Inverse::Irreversible);
        let settings = previous.iter().map(|(name, was)| self.inverse(name, was));
        Ok(ReadBack::Applied(formatted, in_turn(settings.chain(merge))))
    }
}

impl Formatter {
    /// Returns the calls that put back one entry of `previous`.
    fn inverse(&self, name: &str, was: &Json) -> Inverse {
        let call = |action, area: &Area, was: &Json| match was {
            // Null cannot be restored: no argument removes a background, and the text and number
            // formats both read as null.
            Json::Null => Inverse::Irreversible,
            _ => (self.table).call(action, json!({"range": area.to_string(), name: was})),
        };
        let Some(setting) = self.settings.iter().find(|it| it.name == name) else {
            return match self.area.size() {
                ..=MAX_CELLS => call(WRITE, &self.area, was),
                _ => Inverse::Irreversible,
            };
        };
        let Some(each) = was.as_array() else {
            return call(FORMAT, &self.area, was);
        };
        let part = |index: usize| match setting.lines() {
            Some(lines) => {
                let line = lines.span(&self.area).start + index;
                lines.area(line..line + 1, self.area.clone())
            }
            None => self.area.at(index),
        };
        in_turn((0..each.len()).map(|index| call(FORMAT, &part(index), &each[index])))
    }
}

/// Returns a setting for each font in the area, so that each cell keeps its font's family and
/// whichever of bold and italic was not given.
async fn faces(
    table: &mut Table,
    area: &Area,
    bold: Option<bool>,
    italic: Option<bool>,
) -> Result<Vec<Setting>> {
    let mut faces: Vec<Setting> = Vec::new();
    let fonts = table.property(area, "font name").await?;
    for (index, font) in fonts.iter().enumerate() {
        let unknown = || Error::failed("Numbers did not give the font. Pass `font`.");
        let value = Value::from(font_with(font.text().ok_or_else(unknown)?, bold, italic));
        match faces.iter_mut().find(|face| face.value == value) {
            Some(face) => face.cells.push(index),
            None => faces.push(Setting {
                cells: vec![index],
                ..Setting::new("font", "font name", value)
            }),
        }
    }
    if let [only] = &mut faces[..] {
        only.cells.clear();
    }
    Ok(faces)
}

/// Applies one setting, reads it back, and returns its old value.
async fn apply(table: &mut Table, area: &Area, setting: &Setting) -> Result<Json> {
    let before = current(table, area, setting).await?;
    // To set a format again would reset its currency, its decimals or its menu's items.
    let wanted = setting.show(&setting.value);
    let is_due = |index: &usize| {
        before[*index] != wanted && (setting.cells.is_empty() || setting.cells.contains(index))
    };
    let due = Vec::from_iter((0..before.len()).filter(is_due));
    let objects: Vec<_> = match setting.lines() {
        Some(lines) => {
            let first = lines.span(area).start;
            due.iter()
                .map(|index| table.line(lines, first + index))
                .collect()
        }
        None if due.len() == area.size() => table.cover(area),
        None => table.cover_cells(area, due),
    };
    let set = |object| Op::set(object, setting.term, setting.value.clone());
    let ops = Vec::from_iter(objects.into_iter().map(set));
    table.session.all(&ops).await.map_err(|error| {
        let message = format!("Setting `{}` failed. {error}", setting.name);
        Error::new(error.kind, message)
    })?;
    let after = current(table, area, setting)
        .await
        .map_err(Error::unconfirmed)?;
    // Numbers may round a size or convert a colour, so any change counts.
    let is_met = match &setting.cells[..] {
        [] => after.iter().all(|shown| setting.is_met_by(shown)),
        cells => cells.iter().all(|index| setting.is_met_by(&after[*index])),
    };
    if after == before && !is_met {
        return Err(ignored(&format!("set `{}`", setting.name)));
    }
    Ok(match &before[..] {
        [first, rest @ ..] if rest.iter().all(|other| other == first) => first.clone(),
        _ => json!(before),
    })
}

async fn current(table: &mut Table, area: &Area, setting: &Setting) -> Result<Vec<Json>> {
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
