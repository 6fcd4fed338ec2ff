//! `numbers.delete`: empties cells, or deletes rows, columns, a table or a sheet.

use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::contents::{Contents, newness};
use super::given::CellContent;
use super::guard::{Known, record};
use super::look::{self, Look, has_details};
use super::patch::{Held, Patch};
use super::place::Place;
use super::style::SETTINGS;
use super::table::{Formulas, PlannedTable, Table};
use super::totals::Dependents;
use super::workspace::Workspace;
use super::writer::{Block, MAX_CELLS};
use super::{DELETE, ignored, session};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::{Effect, Plan};
use crate::text::{counted, given, quoted};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Clear cells, or delete rows, columns, a table or a sheet in Numbers.";
    Action::new(DELETE, Effect::Delete, description, mac, plan)
        .keywords("spreadsheet remove erase wipe empty drop range tab worksheet")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// `contents` empties the cells and keeps their formats.
    what: ElementKind,
    #[serde(flatten)]
    place: Place,
    /// The cells (B2:D9), rows (3:5) or columns (B:D).
    #[serde(default)]
    range: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ElementKind {
    Contents,
    Rows,
    Columns,
    Table,
    Sheet,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: String,
    /// Absent for empty cells, a sheet, and over 5,000 cells.
    previous: Option<CellContent>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Deleted>> {
    if given(&input.range).is_some()
        == matches!(input.what, ElementKind::Table | ElementKind::Sheet)
    {
        return Err(Error::bad_input(
            "Contents, rows and columns need a `range`. A table or a sheet takes none.",
        ));
    }
    if input.what == ElementKind::Sheet && given(&input.place.table).is_some() {
        return Err(Error::bad_input(
            "A sheet goes with all its tables, so leave `table` out.",
        ));
    }
    let (session, open) = Workspace::to_plan(&mac, &context).await?;
    if input.what == ElementKind::Sheet {
        return plan_sheet(mac, session, open, input, context).await;
    }
    let mut table = input.place.table(session, &open).await?;
    let (whole, lines) = (table.shape.whole(), input.what.lines());
    let (area, deleted) = if let Some(lines) = lines {
        let span = lines.parse(&input.range, &whole)?;
        let (count, area) = (span.len(), lines.area(span, whole.clone()));
        if area == whole {
            return Err(Error::bad_input(
                "That is the whole table. Delete the table itself, or its contents.",
            ));
        }
        let deleted = format!("{} ({area})", counted(count, lines.noun()));
        (area, deleted)
    } else if input.what == ElementKind::Contents {
        let area = Area::within(&input.range, &whole)?;
        (area.clone(), format!("the contents of {area}"))
    } else {
        (whole, format!("the table {}", quoted(&table.shape.name)))
    };
    let cells = table.cells(&area, Formulas::All).await?;
    let is_empty = cells.iter().all(Cell::is_empty);
    let id = table.document.id.clone().unwrap_or_default();
    context.check_untouched(&id, || newness([slice::from_ref(&table.shape)], is_empty))?;
    let undo = match lines {
        Some(lines) => remaking(&mut table, lines, &area, &cells).await?,
        None => None,
    };
    let deletion = Deletion {
        what: input.what,
        planned: table.with(()),
        deleted,
        area,
        cells,
        undo,
        known: Known::default(),
    };
    // Filled cells may have comments, links or styled words, which no script can see.
    let is_safe = (is_empty && deletion.undo.is_some()) || deletion.keeps_formats();
    let mut plan = plan_loss(&deletion.deleted, table.label(), &deletion.cells, is_safe);
    table
        .document
        .declare_sharing(&mut plan, &mac, &context)
        .await?;
    Ok(plan.commit(async move {
        let table = deletion.planned.open(&mac, &context).await?;
        let mut output = apply_one(Deleter { table, context }, deletion).await?;
        // Other cells have taken their place, so `previous` must not be written back as it is.
        let moved =
            (output.value.previous.as_mut()).filter(|_| input.what != ElementKind::Contents);
        let range = moved.and_then(|held| held.range.take());
        let advice =
            "To write the values back yourself, first make room with numbers.add, then write the values to";
        Ok(output.with_notes(range.map(|range| format!("{advice} {range}."))))
    }))
}

impl ElementKind {
    fn lines(self) -> Option<Lines> {
        match self {
            Self::Rows => Some(Lines::Rows),
            Self::Columns => Some(Lines::Columns),
            _ => None,
        }
    }
}

/// Returns the plan for a deletion. `is_safe` means that an undo can put all of it back.
fn plan_loss(deleted: &str, label: String, cells: &[Cell], is_safe: bool) -> Plan {
    let effect = if is_safe {
        Effect::Write
    } else {
        Effect::Delete
    };
    let filled = Vec::from_iter(cells.iter().filter(|cell| !cell.is_empty()));
    let mut plan = Plan::new(effect, format!("Delete {deleted} in Numbers"));
    plan.add_target("In", label);
    plan.add_target("Holds", counted(filled.len(), "filled cell"));
    if !filled.is_empty() {
        let first = Vec::from_iter(filled.iter().take(50).map(|cell| cell.value.to_json()));
        plan.show_excerpt("Values", &json!(first).to_string());
    }
    plan
}

/// Returns the patch that makes rows or columns again as they are, if there is one. A new line takes
/// its format's details from its neighbour, and no formula that has lost a line gets it back.
async fn remaking(
    table: &mut Table,
    lines: Lines,
    area: &Area,
    cells: &[Cell],
) -> Result<Option<Patch>> {
    let (span, mut body) = (lines.span(area), lines.span(&table.shape.body()));
    if lines == Lines::Columns {
        // The first column may be a header column.
        body.start = 1;
    }
    if span.start < body.start || span.end > body.end || span == body || area.size() > MAX_CELLS {
        return Ok(None);
    }
    let mut patch = Patch {
        insert: vec![(lines, span.clone())],
        cells: Held::filled(area, cells),
        ..Patch::default()
    };
    let found = Dependents::on(table, &patch.insert, &|cell| !patch.stays(cell)).await?;
    // An empty row has no header by which a formula could name it.
    let may_be_named = found.by_name && (lines == Lines::Columns || !patch.cells.is_empty());
    if found.by_cell.is_some() || found.by_range || found.is_unsure || may_be_named {
        return Ok(None);
    }
    for (name, _) in SETTINGS {
        patch.looks.push(Look::read(table, name, area).await?);
    }
    let line = if span.end < body.end {
        span.end
    } else {
        span.start - 1
    };
    let neighbour = lines.area(line..line + 1, area.clone());
    let given = table.property(&neighbour, look::FORMAT).await?;
    let mut amounts = Vec::new();
    for (index, format) in &patch.looks[0].values {
        let beside = lines.area(line..line + 1, area.at(*index));
        let format = format.as_str();
        if has_details(format) && format != given[neighbour.index_of(&beside)].text() {
            return Ok(None);
        }
        amounts.push(format == Some("currency") && !cells[*index].is_empty());
    }
    let is_amount = |index: usize| amounts[index];
    let shown = table
        .property_where(area, "formatted value", &is_amount)
        .await?;
    for held in &mut patch.cells {
        let index = area.index_of(&held.place());
        held.shown = shown[index]
            .text()
            .filter(|_| amounts[index])
            .map(str::to_owned);
    }
    Ok(Some(patch))
}

/// A table, or a part of one, as the planner saw it.
struct Deletion {
    what: ElementKind,
    planned: PlannedTable,
    /// A description of what is deleted.
    deleted: String,
    area: Area,
    cells: Vec<Cell>,
    /// What undoes the deletion, if anything can.
    undo: Option<Patch>,
    known: Known,
}

impl Deletion {
    fn is_empty(&self) -> bool {
        self.cells.iter().all(Cell::is_empty)
    }

    /// Whether the cells are emptied one by one. `clear` is faster, but takes formats and pop-up
    /// menus too, which `previous` cannot bring back.
    fn keeps_formats(&self) -> bool {
        self.what == ElementKind::Contents && (self.is_empty() || self.area.size() <= MAX_CELLS)
    }

    fn held(&self) -> Option<CellContent> {
        (!self.is_empty() && self.area.size() <= MAX_CELLS)
            .then(|| CellContent::of(&self.cells, &self.area))
    }
}

struct Deleter {
    table: Table,
    context: Context,
}

impl Deleter {
    async fn delete(&mut self, deletion: &Deletion) -> Result<()> {
        let (table, area) = (&mut self.table, &deletion.area);
        if let Some(lines) = deletion.what.lines() {
            table.remove(lines, lines.span(area)).await
        } else if deletion.what == ElementKind::Contents {
            let clear = |cells: Path| Op::command("clear", Some(cells.into()), []);
            let ops = Vec::from_iter(table.cover(area).into_iter().map(clear));
            let cleared = table.session.all(&ops).await;
            cleared.map(drop).map_err(Error::unconfirmed)
        } else {
            let delete = Op::delete(table.path());
            table.session.one(delete).await.map(drop)
        }
    }

    async fn is_gone(&mut self, deletion: &Deletion) -> Result<bool> {
        let table = &mut self.table;
        Ok(match deletion.what {
            ElementKind::Table => {
                let open = Workspace::with_ids(&mut table.session).await?;
                let sheet = open.same_sheet(&table.document, &table.sheet);
                !sheet.is_ok_and(|sheet| sheet.tables.iter().any(|it| it.name == table.shape.name))
            }
            ElementKind::Contents if !deletion.keeps_formats() => {
                let cells = table.cells(&deletion.area, Formulas::OfErrors).await?;
                cells.iter().all(Cell::is_empty)
            }
            // The resize or the write has already read the other kinds of deletion back.
            _ => true,
        })
    }
}

/// Adds the cells' old values to an error, since some of them may be gone.
fn with_values(mut error: Error, deletion: &Deletion) -> Error {
    let values = deletion.held().map(|held| json!(held.values));
    (error.message).extend(values.map(|values| format!(" The cells held {values}.")));
    error
}

impl Editor for Deleter {
    type Change = Deletion;
    type Done = Deleted;

    async fn is_current(&mut self, deletion: &mut Deletion) -> Result<bool> {
        Ok(self.table.shape == deletion.planned.shape
            && self.table.cells(&deletion.area, Formulas::All).await? == deletion.cells)
    }

    async fn write(&mut self, deletion: &mut Deletion) -> Result<()> {
        if !deletion.keeps_formats() {
            return (self.delete(deletion).await).map_err(|error| with_values(error, deletion));
        }
        let area = deletion.area.clone();
        let entries = vec![Some(Entry::Empty); area.size()];
        let emptying = Block::new(area, entries).write(&mut self.table, &self.context);
        let written = emptying.await?.value;
        deletion.known = Known::new(&deletion.area, &written.after);
        deletion.undo = Some(written.undo);
        Ok(())
    }

    async fn read_back(&mut self, deletion: &Deletion) -> Result<ReadBack<Deleted>> {
        let explain = |error| with_values(error, deletion);
        if !self.is_gone(deletion).await.map_err(explain)? {
            return Ok(ReadBack::Ignored(explain(ignored("delete it"))));
        }
        let (deleted, previous) = (deletion.deleted.clone(), deletion.held());
        let done = Deleted { deleted, previous };
        let Some(undo) = deletion.undo.clone() else {
            return Ok(ReadBack::Applied(done, Inverse::Irreversible));
        };
        let mut output = Output::new(done);
        record(&mut output, &mut self.table, undo, deletion.known.clone()).await;
        let inverse = output.inverses.remove(0);
        Ok(ReadBack::Noted(output.value, inverse, output.notes))
    }
}

async fn plan_sheet(
    mac: Arc<Mac>,
    mut session: Session,
    open: Workspace,
    input: Input,
    context: Context,
) -> Result<Planned<Deleted>> {
    let (document, sheet) = input.place.sheet(&mut session, &open).await?;
    if document.sheets.len() == 1 {
        return Err(Error::bad_input("A document keeps at least one sheet."));
    }
    let (document, name) = (document.clone(), sheet.name.clone());
    let (_, contents) = Contents::read(session, &document, slice::from_ref(sheet)).await?;
    let id = document.id.clone().unwrap_or_default();
    context.check_untouched(&id, || newness([&sheet.tables[..]], contents.is_empty()))?;
    let deleted = format!("the sheet {}", quoted(&name));
    // No script can give a sheet its place and its styles again.
    let mut plan = plan_loss(&deleted, document.name.clone(), &contents.cells, false);
    document.declare_sharing(&mut plan, &mac, &context).await?;
    if contents.other_items > 0 {
        plan.add_target("Also", "Charts, pictures or other items");
    }
    Ok(plan.commit(async move {
        let mut session = session::to_change(&mac, &context).await?;
        let open = Workspace::with_ids(&mut session).await?;
        let sheet = slice::from_ref(open.same_sheet(&document, &name)?);
        let (mut session, now) = Contents::read(session, &document, sheet).await?;
        if now != contents {
            return Err(changed_meanwhile());
        }
        session.one(Op::delete(document.sheet_path(&name))).await?;
        let open = Workspace::with_ids(&mut session).await;
        let open = open.map_err(Error::unconfirmed)?;
        if open.same_sheet(&document, &name).is_ok() {
            return Err(ignored("delete it"));
        }
        let previous = None;
        Ok(Output::new(Deleted { deleted, previous }).with_inverse(Inverse::Irreversible))
    }))
}
