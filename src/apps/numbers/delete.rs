//! `numbers.delete`: empties cells, or deletes rows, columns, a table or a sheet.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::area::{Area, Lines};
use super::cell::{Cell, Entry};
use super::given::CellContent;
use super::place::Place;
use super::table::{Formulas, PlannedTable, Table, in_turn};
use super::workspace::{Document, Workspace};
use super::writer::{Block, MAX_CELLS};
use super::{ADD, DELETE, WRITE, ignored, session};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one, changed_meanwhile};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::{Effect, Plan};
use crate::text::{counted, given, quoted};

/// What a sheet can hold besides tables.
const OTHER_ITEMS: [&str; 8] = [
    "charts",
    "images",
    "shapes",
    "text items",
    "groups",
    "lines",
    "movies",
    "audio clips",
];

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
    let deletion = Deletion {
        what: input.what,
        planned: table.with(()),
        deleted,
        area,
        cells,
        inverse: Inverse::Irreversible,
    };
    let is_safe = deletion.is_empty() || deletion.keeps_formats();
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
        let advice = "To undo this, first make room with numbers.add, then write the values to";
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

/// Returns the plan for a deletion. `is_safe` means that nothing is lost, or that the result holds
/// all that was deleted.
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

/// A table, or a part of one, as the planner saw it.
struct Deletion {
    what: ElementKind,
    planned: PlannedTable,
    /// A description of what is deleted.
    deleted: String,
    area: Area,
    cells: Vec<Cell>,
    /// The calls that undo the deletion, which the write sets if there are any.
    inverse: Inverse,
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

    /// Returns the calls that add the deleted rows or columns and write their values back. No
    /// action can bring back a header or a footer row.
    fn restoring(&self, lines: Lines) -> Inverse {
        let (table, shape, span) = (&self.planned, &self.planned.shape, lines.span(&self.area));
        let body = match lines {
            Lines::Rows => shape.header_rows..shape.body_end(),
            Lines::Columns => 0..shape.columns,
        };
        if span.start < body.start || span.end > body.end || self.area.size() > MAX_CELLS {
            return Inverse::Irreversible;
        }
        let mut addition = json!({"what": lines.plural(), lines.plural(): span.len()});
        if span.end < body.end {
            addition["before"] = json!(lines.name(span.start));
        }
        let values = self.held().map(|held| table.call(WRITE, json!(held)));
        in_turn([table.call(ADD, addition)].into_iter().chain(values))
    }
}

struct Deleter {
    table: Table,
    context: Context,
}

impl Deleter {
    async fn delete(&mut self, deletion: &mut Deletion) -> Result<()> {
        let (table, area) = (&mut self.table, &deletion.area);
        if let Some(lines) = deletion.what.lines() {
            let (span, whole) = (lines.span(area), table.shape.whole());
            let left = lines.area(0..lines.span(&whole).len() - span.len(), whole);
            // Rows or columns are removed from last to first, so that the rest keep their
            // positions.
            let remove = |index| Op::command("remove", Some(table.line(lines, index).into()), []);
            let ops = Vec::from_iter(span.rev().map(remove));
            deletion.inverse = deletion.restoring(lines);
            table
                .resize(&ops, left.rows.len(), left.columns.len())
                .await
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
        deletion.inverse = in_turn(emptying.await?.inverses);
        Ok(())
    }

    async fn read_back(&mut self, deletion: &Deletion) -> Result<ReadBack<Deleted>> {
        let explain = |error| with_values(error, deletion);
        if !self.is_gone(deletion).await.map_err(explain)? {
            return Ok(ReadBack::Ignored(explain(ignored("delete it"))));
        }
        let (deleted, previous) = (deletion.deleted.clone(), deletion.held());
        let done = Deleted { deleted, previous };
        Ok(ReadBack::Applied(done, deletion.inverse.clone()))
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
    let (_, contents) = SheetContents::read(session, &open, &document, &name).await?;
    let deleted = format!("the sheet {}", quoted(&name));
    let is_empty = contents.other_items == 0 && contents.cells.iter().all(Cell::is_empty);
    let mut plan = plan_loss(&deleted, document.name.clone(), &contents.cells, is_empty);
    document.declare_sharing(&mut plan, &mac, &context).await?;
    if contents.other_items > 0 {
        plan.add_target("Also", "Charts, pictures or other items");
    }
    Ok(plan.commit(async move {
        let mut session = session::to_change(&mac, &context).await?;
        let open = Workspace::with_ids(&mut session).await?;
        let (mut session, now) = SheetContents::read(session, &open, &document, &name).await?;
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

#[derive(Default, PartialEq)]
struct SheetContents {
    cells: Vec<Cell>,
    other_items: usize,
}

impl SheetContents {
    /// Reads what a sheet holds. Each table takes the session in turn, and the session is returned
    /// at the end.
    async fn read(
        mut session: Session,
        open: &Workspace,
        document: &Document,
        name: &str,
    ) -> Result<(Session, Self)> {
        let (sheet, mut contents) = (open.same_sheet(document, name)?, Self::default());
        for shape in &sheet.tables {
            let mut table = PlannedTable::new(document, sheet, shape).with(session);
            (contents.cells).extend(table.cells(&shape.whole(), Formulas::All).await?);
            session = table.session;
        }
        let count = |items| Op::count(document.sheet_path(name).to(items)).may_fail();
        for count in session.each(&OTHER_ITEMS.map(count)).await? {
            // A kind of item that cannot be counted is assumed to be present.
            contents.other_items += count.ok().and_then(|it| it.number()).unwrap_or(1.0) as usize;
        }
        Ok((session, contents))
    }
}
