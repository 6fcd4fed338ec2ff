//! `numbers.format`: sets how cells look, and merges or splits them.

use std::mem::take;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::area::Area;
use super::cell::Cell;
use super::given::CellContent;
use super::guard::{Known, record};
use super::look::{self, Look, current, has_details, setting_ops};
use super::patch::{Held, Patch};
use super::place::Place;
use super::style::{Setting, Style, font_with};
use super::table::{Formulas, Location, Table};
use super::writer::MAX_CELLS;
use super::{FORMAT, ignored};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::policy::Effect;
use crate::text::shorten;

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
    // Formulas lose the cells that a merge swallows, and Numbers does not tell which cells are
    // merged, so an undo could not merge the same ones again.
    let filled = held.iter().filter(|cell| !cell.is_empty()).count();
    let is_final =
        (filled > 1 && (is_merge || held.len() > MAX_CELLS)) || input.merge == Some(false);
    let lost_formats = lost_formats(&mut table, &area, &settings).await?;
    let effect = if is_final || lost_formats.is_some() {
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
    plan.add_targets("Set", settings.iter().map(describe))
        .add_targets("Replaces the format of", lost_formats);
    Ok(plan.commit(async move {
        let (table, merge) = (planned.open(&mac, &context).await?, input.merge);
        let formatter = Formatter {
            table,
            area,
            settings,
            merge,
            at_risk,
            held,
            undo: Patch::default(),
            known: Known::default(),
        };
        let note = "Numbers took the command, but does not tell which cells are merged.";
        let output = apply_one(formatter, Map::new()).await?;
        Ok(output.with_notes(merge.and(Some(note))))
    }))
}

/// Names the cells that would give up a format whose details no undo can bring back.
async fn lost_formats(
    table: &mut Table,
    area: &Area,
    settings: &[Setting],
) -> Result<Option<String>> {
    let Some(wanted) = settings.iter().find(|it| it.name == look::FORMAT) else {
        return Ok(None);
    };
    let formats = table.property(area, wanted.term).await?;
    let is_lost = |at: &usize| formats[*at] != wanted.value && has_details(formats[*at].text());
    let cells = Vec::from_iter((0..formats.len()).filter(is_lost));
    Ok((!cells.is_empty()).then(|| shorten(&area.names(cells), 200)))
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
    undo: Patch,
    known: Known,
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
        let (undo, known) = (&mut self.undo, &mut self.known);
        let changes = async {
            for setting in &self.settings {
                let (was, looks) = apply(table, area, setting).await?;
                previous.entry(setting.name).or_insert(was);
                if let Some([before, after]) = looks {
                    undo.looks.push(before);
                    known.looks.push(after);
                }
            }
            if let Some(merge) = self.merge {
                let command = if merge { "merge" } else { "unmerge" };
                table.command(command, area).await?;
                undo.unmerge = merge.then(|| area.clone());
            }
            Result::Ok(())
        };
        let outcome = changes.await;
        let now = table.cells(&self.at_risk, Formulas::All).await.ok();
        for (at, old) in held.iter().enumerate() {
            let is_kept = (now.as_ref()).is_some_and(|now| now[at].entry() == old.entry());
            undo.cells
                .extend((!is_kept).then(|| Held::new(&area.at(at), old)));
        }
        if !held.iter().all(Cell::is_empty) && now.as_ref() != Some(held) {
            previous.insert(
                "values".to_owned(),
                json!(CellContent::of(held, area).values),
            );
        }
        (known.area, known.cells) = (self.at_risk.clone(), now.unwrap_or_default());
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
        if self.merge == Some(false) {
            return Ok(ReadBack::Applied(formatted, Inverse::Irreversible));
        }
        let (undo, mut known) = (take(&mut self.undo), take(&mut self.known));
        // A merge can alter the looks that were read before it.
        known.looks.retain(|_| self.merge.is_none());
        let mut output = Output::new(formatted);
        record(&mut output, &mut self.table, undo, known).await;
        let inverse = output.inverses.remove(0);
        Ok(ReadBack::Noted(output.value, inverse, output.notes))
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

/// Applies one setting, and reads it back. Returns its old value, and how any cells that it changed
/// looked before and after.
async fn apply(
    table: &mut Table,
    area: &Area,
    setting: &Setting,
) -> Result<(Json, Option<[Look; 2]>)> {
    let before = current(table, area, setting).await?;
    // To set a format again would reset its currency, its decimals or its menu's items.
    let wanted = setting.show(&setting.value);
    let is_due = |index: &usize| {
        before[*index] != wanted && (setting.cells.is_empty() || setting.cells.contains(index))
    };
    let due = Vec::from_iter((0..before.len()).filter(is_due));
    let mut old = Look::of(table, setting.name, area, &before, &due).await?;
    let ops = setting_ops(table, area, setting, due.clone());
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
    let new = Look::of(table, setting.name, area, &after, &due).await;
    let mut new = new.map_err(Error::unconfirmed)?;
    old.note_replacement(wanted, &mut new);
    let was = match &before[..] {
        [first, rest @ ..] if rest.iter().all(|other| other == first) => first.clone(),
        _ => json!(before),
    };
    Ok((was, (old.values != new.values).then_some([old, new])))
}
