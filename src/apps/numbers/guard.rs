//! Reads all that a patch would replace. That tells whether a table has been changed since, and
//! gives the patch that undoes the patch.

use serde_json::{Value as Json, json};

use super::RESTORE;
use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::look::Look;
use super::patch::{Held, Patch};
use super::style::Setting;
use super::table::{Formulas, Table};
use super::workspace::Shape;
use crate::action::{Inverse, Output, State};
use crate::error::Result;

/// What a change has read back already, which saves reading it again.
#[derive(Clone, Default)]
pub struct Known {
    pub area: Area,
    pub cells: Vec<Cell>,
    /// Either none, or the present values of each of the patch's looks.
    pub looks: Vec<Look>,
}

pub struct Seen {
    pub state: Json,
    pub opposite: Patch,
}

impl Known {
    pub fn new(area: &Area, cells: &[Cell]) -> Self {
        Self {
            area: area.clone(),
            cells: cells.to_vec(),
            looks: Vec::new(),
        }
    }

    async fn read(&self, table: &mut Table, area: &Area, formulas: Formulas) -> Result<Vec<Cell>> {
        if self.cells.is_empty() || self.area.clone().joined(area.clone()) != self.area {
            return table.cells(area, formulas).await;
        }
        let cell = |index| self.cells[self.area.index_of(&area.at(index))].clone();
        Ok((0..area.size()).map(cell).collect())
    }

    async fn entries(&self, table: &mut Table, area: &Area) -> Result<Vec<Entry>> {
        let cells = self.read(table, area, Formulas::All).await?;
        Ok(cells.iter().map(Cell::entry).collect())
    }
}

/// Makes `patch` the only inverse of a change. The change has been made by now, so a failure to
/// read the table is only a note.
pub async fn record<T>(output: &mut Output<T>, table: &mut Table, patch: Patch, known: Known) {
    if patch.is_empty() {
        output.inverses = vec![Inverse::NOTHING];
        return;
    }
    let inverse = match see(table, &patch, &known).await {
        Ok(Some(seen)) => {
            let document = &table.document;
            let id = document.id.clone().unwrap_or_default();
            let arguments = json!({
                "document": id, "file": document.file.as_ref().and_then(|it| it.to_str()),
                "sheet": table.sheet, "table": table.shape.name, "patch": patch,
            });
            Inverse::call(RESTORE, arguments).of(id, table.label(), State::of(&seen.state))
        }
        failure => {
            let cause = failure.err().map(|error| format!(" {error}"));
            output.notes.push(format!(
                "The change was made, but cannot be undone, as the table could not be read again.{}",
                cause.unwrap_or_default()
            ));
            Inverse::Irreversible
        }
    };
    output.inverses = vec![inverse];
}

/// Returns `None` if the table no longer has all the cells that the patch is about. A formula
/// counts by its text, since its result follows other cells.
pub async fn see(table: &mut Table, patch: &Patch, known: &Known) -> Result<Option<Seen>> {
    let shape = table.shape.clone();
    if !fits(patch, &shape) {
        return Ok(None);
    }
    let mut opposite = Patch {
        unmerge: patch.merge.clone(),
        merge: patch.unmerge.clone(),
        insert: patch.remove.clone(),
        remove: patch.insert.clone(),
        order: vec![0; patch.order.len()],
        transpose: patch.transpose.map(|_| shape.footer_rows),
        ..Patch::default()
    };
    for (row, place) in patch.order.iter().enumerate() {
        opposite.order[*place] = row;
    }

    let mut places = Vec::from_iter(patch.cells.iter().map(Held::place));
    places.retain(|place| patch.stays(place));
    if let Some(area) = places.iter().cloned().reduce(Area::joined) {
        let cells = known.read(table, &area, Formulas::All).await?;
        let held = |place: &Area| Held::new(place, &cells[area.index_of(place)]);
        opposite.cells.extend(places.iter().map(held));
    }
    for (lines, span) in &patch.remove {
        let area = lines.area(span.clone(), shape.whole());
        let cells = known.read(table, &area, Formulas::All).await?;
        opposite.cells.extend(Held::filled(&area, &cells));
    }

    let mut looks = Vec::new();
    for (index, look) in patch.looks.iter().enumerate() {
        // The look of rows that come and go is passed on, for the next time that they are made.
        if !patch.stays(&look.area) {
            opposite.looks.push(look.clone());
            continue;
        }
        let now = match known.looks.get(index) {
            Some(now) => now.clone(),
            None => look.now(table).await?,
        };
        looks.push(json!(now.values));
        opposite.looks.push(now);
        if Setting::named(&look.name, &Json::Null)?.lines().is_none() {
            places.extend(look.values.iter().map(|(at, _)| look.area.at(*at)));
        }
    }

    // Cells have no ids, and a sort or a new row can bring an equal value to the same place. So the
    // first cell of each row must be the same too.
    let mut labels = Vec::new();
    places.retain(|place| place.columns.start > 0);
    if let Some(area) = places.iter().cloned().reduce(Area::joined) {
        let first = Lines::Columns.area(0..1, area);
        let cells = known.read(table, &first, Formulas::OfErrors).await?;
        let label = |place: &Area| cells[place.rows.start - first.rows.start].value.to_json();
        labels.extend(places.iter().map(label));
    }

    let moved = [
        patch.merge.clone(),
        patch.unmerge.clone(),
        (!patch.order.is_empty()).then(|| shape.body()),
        patch.transpose.map(|_| shape.whole().with_rows(0..1)),
    ];
    let mut blocks = Vec::new();
    for area in moved.into_iter().flatten() {
        blocks.push(known.entries(table, &area).await?);
    }
    let needs_size = !patch.insert.is_empty() || patch.transpose.is_some();
    let state = json!({
        "cells": opposite.cells, "looks": looks, "labels": labels, "blocks": blocks,
        "size": needs_size.then_some([shape.rows, shape.columns]),
    });
    Ok(Some(Seen { state, opposite }))
}

fn fits(patch: &Patch, shape: &Shape) -> bool {
    let whole = shape.whole();
    let looks = patch.looks.iter().map(|look| look.area.clone());
    let mut areas = Vec::from_iter(patch.cells.iter().map(Held::place).chain(looks));
    areas.retain(|area| patch.stays(area));
    areas.extend(patch.merge.iter().chain(&patch.unmerge).cloned());
    let removed = patch.remove.iter();
    areas.extend(removed.map(|(lines, span)| lines.area(span.clone(), whole.clone())));
    areas.iter().all(|area| area.clipped(&whole) == *area)
        && (patch.order.is_empty() || patch.order.len() == shape.body().rows.len())
}
