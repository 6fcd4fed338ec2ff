//! `numbers.format`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::area::Area;
use super::block::MAX_CELLS;
use super::entry::Held;
use super::grid::Formulas;
use super::place::Place;
use super::style::{Setting, Style, font_with};
use super::table::{Location, Table};
use super::{changed_meanwhile, draft, ignored, table_to_change, table_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;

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

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let mut settings = input.style.settings()?;
    let (bold, italic) = (input.style.bold, input.style.italic);
    if settings.is_empty() && bold.or(italic).or(input.merge).is_none() {
        return Err(Error::bad_input(
            "Give something to change, such as `format`, `bold`, `column_width` or `merge`.",
        ));
    }
    let (mut session, mut planned) = table_to_plan(&mac, &input.place, &context).await?;
    let area = Area::within(&input.range, &planned.shape.whole())?;
    if bold.or(italic).is_some() {
        match settings.iter_mut().find(|setting| setting.name == "font") {
            Some(font) => {
                font.value = font_with(font.value.text().unwrap_or_default(), bold, italic).into()
            }
            None => settings.extend(faces(&mut session, &mut planned, &area, bold, italic).await?),
        }
    }
    let is_merge = input.merge == Some(true);
    let at_risk = if is_merge || input.style.converts_values() {
        area.clone()
    } else {
        area.with_rows(0..0)
    };
    let held = planned.cells(&mut session, &at_risk, Formulas::All).await?;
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
    let mut plan = draft(effect, format!("{verb} {area} in Numbers"), planned.label());
    plan.targets.extend(settings.iter().map(|setting| {
        (
            "Set",
            format!("{} {}", setting.name, setting.show(&setting.value)),
        )
    }));
    plan.items_changed = 1;
    plan.reads_content = filled > 0;
    Ok(plan.committing(async move {
        let (mut session, mut table) = table_to_change(&mac, &planned, &context).await?;
        if table.cells(&mut session, &at_risk, Formulas::All).await? != held {
            return Err(changed_meanwhile());
        }
        let mut previous = Map::new();
        let changes = async {
            for setting in &settings {
                let was = apply(&mut session, &mut table, &area, setting).await?;
                previous.entry(setting.name).or_insert(was);
            }
            if let Some(merge) = input.merge {
                let command = if merge { "merge" } else { "unmerge" };
                session
                    .one(Op::command(command, Some(table.range(&area).into()), []))
                    .await?;
            }
            Result::Ok(())
        };
        let outcome = changes.await;
        let now = table.cells(&mut session, &at_risk, Formulas::All).await;
        if filled > 0 && !now.is_ok_and(|now| now == held) {
            let values = Held::of(&held, &area).values;
            previous.insert("values".to_owned(), json!(values));
        }
        if let Err(error) = outcome {
            if previous.is_empty() {
                return Err(error);
            }
            let were = json!(previous);
            let message = format!("{error} These had been set by then, and were: {were}.");
            return Err(Error::new(error.kind, message));
        }
        let note = input.merge.map(|_| {
            "Numbers took the command, but does not tell which cells are merged.".to_owned()
        });
        Ok(Output::of(&Formatted {
            location: table.location(),
            range: area.to_string(),
            previous,
        })
        .with_notes(note))
    }))
}

/// A setting for each font in the area, so that every cell keeps its family and its other trait.
async fn faces(
    session: &mut Session,
    table: &mut Table,
    area: &Area,
    bold: Option<bool>,
    italic: Option<bool>,
) -> Result<Vec<Setting>> {
    let mut faces: Vec<Setting> = Vec::new();
    for (index, font) in table
        .property(session, area, "font name")
        .await?
        .iter()
        .enumerate()
    {
        let font = font
            .text()
            .ok_or_else(|| Error::failed("Numbers did not give the font. Pass `font`."))?;
        let value = Value::from(font_with(font, bold, italic));
        match faces.iter_mut().find(|face| face.value == value) {
            Some(face) => face.cells.push(index),
            None => faces.push(Setting {
                name: "font",
                term: "font name",
                value,
                lines: None,
                cells: vec![index],
            }),
        }
    }
    if let [only] = &mut faces[..] {
        only.cells.clear();
    }
    Ok(faces)
}

/// Gives what the setting was.
async fn apply(
    session: &mut Session,
    table: &mut Table,
    area: &Area,
    setting: &Setting,
) -> Result<Json> {
    let before = current(session, table, area, setting).await?;
    let objects: Vec<_> = match setting.lines {
        Some(lines) => lines
            .span(area)
            .map(|index| lines.path(table, index))
            .collect(),
        None if setting.cells.is_empty() => table.cover(area),
        None => table.cover_cells(area, setting.cells.clone()),
    };
    let ops: Vec<_> = objects
        .into_iter()
        .map(|object| Op::set(object, setting.term, setting.value.clone()))
        .collect();
    session.all(&ops).await.map_err(|error| {
        Error::new(
            error.kind,
            format!("Setting `{}` failed. {error}", setting.name),
        )
    })?;
    let after = current(session, table, area, setting)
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

async fn current(
    session: &mut Session,
    table: &mut Table,
    area: &Area,
    setting: &Setting,
) -> Result<Vec<Json>> {
    let values: Vec<Value> = match setting.lines {
        Some(lines) => {
            let all = session
                .get(lines.path(table, 0).parent().to(setting.term))
                .await?;
            all.items()
                .get(lines.span(area))
                .ok_or_else(changed_meanwhile)?
                .to_vec()
        }
        None => table.property(session, area, setting.term).await?,
    };
    Ok(values.iter().map(|value| setting.show(value)).collect())
}
