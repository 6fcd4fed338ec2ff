//! `numbers.restore`, with which an undo carries out a patch.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::area::{Area, Lines};
use super::cell::Entry;
use super::growth::grow;
use super::guard::{Known, record, see};
use super::patch::{Held, Patch};
use super::table::{Location, PlannedTable, Table};
use super::totals::Dependents;
use super::workspace::{Workspace, gone};
use super::writer::Block;
use super::{RESTORE, ignored};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Mac, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Put a table in Numbers back as it was.";
    Action::new(RESTORE, Effect::Write, description, mac, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    document: String,
    /// The document's file, since it may have another id once it has been opened again.
    file: Option<String>,
    sheet: String,
    table: String,
    patch: Json,
}

#[derive(Serialize, JsonSchema)]
pub struct Restored {
    #[serde(flatten)]
    location: Location,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Restored>> {
    let patch: Patch = serde_json::from_value(input.patch)
        .map_err(|cause| Error::failed(format!("Its record cannot be read: {cause}.")))?;
    let (_, open) = Workspace::to_plan(&mac, &context).await?;
    let (id, file) = (input.document, input.file.as_deref().map(Path::new));
    let documents = || open.documents.iter();
    let document = (documents().find(|it| it.id.as_ref() == Some(&id)))
        .or_else(|| documents().find(|it| file.is_some() && it.file.as_deref() == file))
        .ok_or_else(|| Error::not_found("Its document is not open. Open it, and undo again."))?;
    let sheet = open.same_sheet(document, &input.sheet)?;
    let shape = sheet.tables.iter().find(|it| it.name == input.table);
    let planned = PlannedTable::new(document, sheet, shape.ok_or_else(|| gone(&input.table))?);
    let summary = "Put a table back in Numbers".to_owned();
    let plan = planned.plan(Effect::Write, summary, &mac, &context).await?;
    Ok(plan.commit(async move {
        let mut table = planned.open(&mac, &context).await?;
        let seen = see(&mut table, &patch, &Known::default()).await?;
        context.check_untouched(&id, || seen.as_ref().map(|it| &it.state))?;
        let mut opposite = seen.ok_or_else(changed_meanwhile)?.opposite;
        refuse_if_referred_to(&mut table, &patch).await?;
        opposite.note_amounts(apply(&mut table, &patch, &context).await?);
        let location = table.location();
        let mut output = Output::new(Restored { location });
        record(&mut output, &mut table, opposite, Known::default()).await;
        Ok(output)
    }))
}

/// A range only shrinks when its rows go, but a formula that names one of their cells would break.
async fn refuse_if_referred_to(table: &mut Table, patch: &Patch) -> Result<()> {
    if patch.remove.is_empty() {
        return Ok(());
    }
    let corner = |cell: &Area| (cell.rows.start, cell.columns.start);
    let restored = HashSet::<_>::from_iter(patch.cells.iter().map(|it| corner(&it.place())));
    let goes = |cell: &Area| !patch.stays(cell) || restored.contains(&corner(cell));
    match Dependents::on(table, &patch.remove, &goes).await?.by_cell {
        Some(formula) => Err(Error::failed(format!(
            "The formula {formula} has come to use its cells since, so it was left as it is."
        ))),
        None => Ok(()),
    }
}

/// Returns what would undo the writing of the patch's cells.
async fn apply(table: &mut Table, patch: &Patch, context: &Context) -> Result<Patch> {
    if let Some(area) = &patch.unmerge {
        table.command("unmerge", area).await?;
    }
    for (lines, span) in &patch.insert {
        let end = lines.span(&table.shape.body()).end;
        let before = (span.start < end).then_some(span.start);
        table.insert(*lines, before, span.len()).await?;
    }
    // A cell's format decides how Numbers takes its value, so the formats come first.
    for look in &patch.looks {
        if patch.remove.is_empty() || patch.stays(&look.area) {
            look.set(table).await?;
        }
    }
    let written = write(table, &patch.cells, context).await?;
    for (lines, span) in &patch.remove {
        table.remove(*lines, span.clone()).await?;
    }
    if let Some(area) = &patch.merge {
        table.command("merge", area).await?;
    }
    if !patch.order.is_empty() {
        reorder(table, &patch.order, context).await?;
    }
    if let Some(footer_rows) = patch.transpose {
        table.transpose().await?;
        if table.shape.footer_rows != footer_rows {
            let set = Op::set(table.path(), "footer row count", footer_rows as f64);
            let (rows, columns) = (table.shape.rows, table.shape.columns);
            table.resize(&[set], rows, columns).await?;
        }
    }
    Ok(written)
}

async fn write(table: &mut Table, cells: &[Held], context: &Context) -> Result<Patch> {
    let Some(area) = cells.iter().map(Held::place).reduce(Area::joined) else {
        return Ok(Patch::default());
    };
    let mut block = Block::new(area.clone(), vec![None; area.size()]);
    block.keeps_formats = true;
    for held in cells {
        let at = area.index_of(&held.place());
        block.entries[at] = Some(held.entry.clone());
        (block.amounts).extend(held.shown.clone().map(|shown| (at, shown)));
    }
    Ok(block.write(table, context).await?.value.undo)
}

/// Numbers moves rows only in a sort, so their places are written in a new column to sort by.
async fn reorder(table: &mut Table, order: &[usize], context: &Context) -> Result<()> {
    let spare = table.shape.columns;
    let area = Lines::Columns.area(spare..spare + 1, table.shape.body());
    grow(table, &area).await?;
    let sorting = async {
        // The new column has its neighbour's format, which may be a checkbox or a menu.
        let plain = |cells| Op::set(cells, "format", "automatic");
        let ops = Vec::from_iter(table.cover(&area).into_iter().map(plain));
        table.session.all(&ops).await?;
        let places = order.iter().map(|at| Some(Entry::Number(*at as f64)));
        let block = Block::new(area.clone(), places.collect());
        block.write(table, context).await?;
        table.sort(spare, false).await?;
        let sorted = table.property(&area, "value").await?;
        match sorted.iter().map(Value::number).is_sorted() {
            true => Ok(()),
            false => Err(ignored("put the rows in their old order")),
        }
    };
    let sorted: Result<()> = sorting.await;
    match sorted {
        Err(error) if error.concerns_app() => Err(Error::outcome_unknown(format!(
            "{error} The table may have a new column, {}, which can be deleted.",
            Lines::Columns.name(spare)
        ))),
        sorted => (table.remove(Lines::Columns, spare..spare + 1).await).and(sorted),
    }
}
