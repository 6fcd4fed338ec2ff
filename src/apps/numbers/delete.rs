//! `numbers.delete`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::area::Area;
use super::block::{Block, MAX_CELLS};
use super::entry::{Cell, Entry, Held};
use super::grid::Formulas;
use super::lines::Lines;
use super::place::Place;
use super::table::Table;
use super::workspace::{Document, Sheet, Workspace};
use super::{changed_meanwhile, draft, ignored, look, look_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Effect;
use crate::policy::Plan;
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

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// `contents` empties the cells and keeps their formats.
    what: What,
    #[serde(flatten)]
    place: Place,
    /// The cells (B2:D9), rows (3:5) or columns (B:D).
    #[serde(default)]
    range: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum What {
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
    previous: Option<Held>,
}

enum Target {
    Contents(Table, Area),
    Lines(Table, Area, Lines),
    Table(Table),
    Sheet(Document, String),
}

/// What would go.
#[derive(Default, PartialEq)]
struct Loss {
    cells: Vec<Cell>,
    /// A sheet has none.
    area: Option<Area>,
    other_items: usize,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if given(&input.range).is_some() == matches!(input.what, What::Table | What::Sheet) {
        return Err(Error::bad_input(
            "Contents, rows and columns need a `range`. A table or a sheet takes none.",
        ));
    }
    if input.what == What::Sheet && given(&input.place.table).is_some() {
        return Err(Error::bad_input(
            "A sheet goes with all its tables, so leave `table` out.",
        ));
    }
    let (mut session, workspace) = look_to_plan(&mac, &context).await?;
    let mut target = Target::find(&mut session, &workspace, &input).await?;
    let loss = target.loss(&mut session, &workspace).await?;
    let filled: Vec<_> = loss.cells.iter().filter(|cell| !cell.is_empty()).collect();
    let is_returned =
        !filled.is_empty() && loss.cells.len() <= MAX_CELLS && input.what != What::Sheet;
    let loses_nothing = filled.is_empty() && loss.other_items == 0;
    let effect = if loses_nothing || (is_returned && input.what == What::Contents) {
        Effect::Write
    } else {
        Effect::Delete
    };
    let (deleted, label) = target.describe();
    let mut plan = draft(effect, format!("Delete {deleted} in Numbers"), label);
    plan.targets
        .push(("Holds", counted(filled.len(), "filled cell")));
    if loss.other_items > 0 {
        plan.targets
            .push(("Also", "Charts, pictures or other items".to_owned()));
    }
    let first: Vec<_> = filled
        .iter()
        .take(50)
        .map(|cell| cell.value.to_json())
        .collect();
    plan.excerpt =
        (!first.is_empty()).then(|| Plan::excerpt_of("Values", &json!(first).to_string()));
    plan.items_changed = 1;
    plan.reads_content = true;
    Ok(plan.committing(async move {
        let (mut session, workspace) = look(&mac, &context).await?;
        if target.loss(&mut session, &workspace).await? != loss {
            return Err(changed_meanwhile());
        }
        let mut previous = loss
            .area
            .as_ref()
            .filter(|_| is_returned)
            .map(|area| Held::of(&loss.cells, area));
        // `clear` would take formats and pop-up menus too, which `previous` cannot bring back.
        if let (Target::Contents(table, area), Effect::Write) = (&mut target, effect) {
            let entries = vec![Some(Entry::Empty); area.size()];
            let block = Block {
                area: area.clone(),
                entries,
            };
            block.write(&mut session, table, &[], &context).await?;
            return Ok(Output::of(&Deleted { deleted, previous }));
        }
        target
            .delete(&mut session)
            .await
            .map_err(|error| match &previous {
                Some(previous) => Error::new(
                    error.kind,
                    format!("{error} The cells held {}.", json!(previous.values)),
                ),
                None => error,
            })?;
        let gone = previous.as_mut().and_then(|held| held.range.take());
        let advice = gone.map(|range| {
            format!(
                "To undo this, first make room with numbers.add, then write the values to {range}."
            )
        });
        Ok(Output::of(&Deleted { deleted, previous }).with_notes(advice))
    }))
}

impl Target {
    async fn find(session: &mut Session, workspace: &Workspace, input: &Input) -> Result<Self> {
        if input.what == What::Sheet {
            let (document, sheet) = workspace.sheet(session, &input.place).await?;
            if document.sheets.len() == 1 {
                return Err(Error::bad_input("A document keeps at least one sheet."));
            }
            return Ok(Self::Sheet(document.clone(), sheet.name.clone()));
        }
        let table = workspace.table(session, &input.place).await?;
        let whole = table.shape.whole();
        let lines = match input.what {
            What::Rows => Lines::Rows,
            What::Columns => Lines::Columns,
            What::Contents => {
                return Ok(Self::Contents(table, Area::within(&input.range, &whole)?));
            }
            _ => return Ok(Self::Table(table)),
        };
        let area = lines.area(lines.named(&input.range, &table)?, &table);
        if area == whole {
            return Err(Error::bad_input(
                "That is the whole table. Delete the table itself, or its contents.",
            ));
        }
        Ok(Self::Lines(table, area, lines))
    }

    /// What it is, and where.
    fn describe(&self) -> (String, String) {
        match self {
            Self::Contents(table, area) => (format!("the contents of {area}"), table.label()),
            Self::Lines(table, area, lines) => (
                format!("{} ({area})", counted(lines.span(area).len(), lines.noun())),
                table.label(),
            ),
            Self::Table(table) => (
                format!("the table {}", quoted(&table.shape.name)),
                table.label(),
            ),
            Self::Sheet(document, name) => {
                (format!("the sheet {}", quoted(name)), document.name.clone())
            }
        }
    }

    async fn loss(&mut self, session: &mut Session, workspace: &Workspace) -> Result<Loss> {
        let (table, area) = match self {
            Self::Sheet(document, name) => {
                return Loss::of_sheet(session, document, workspace.same_sheet(document, name)?)
                    .await;
            }
            Self::Contents(table, area) | Self::Lines(table, area, _) => (table, Some(&*area)),
            Self::Table(table) => (table, None),
        };
        if workspace.same_table(table)?.shape != table.shape {
            return Err(changed_meanwhile());
        }
        let area = area.cloned().unwrap_or(table.shape.whole());
        let cells = table.cells(session, &area, Formulas::All).await?;
        Ok(Loss {
            cells,
            area: Some(area),
            other_items: 0,
        })
    }

    async fn delete(self, session: &mut Session) -> Result<()> {
        let is_gone = match self {
            Self::Contents(mut table, area) => {
                let clear = |cells: Path| Op::command("clear", Some(cells.into()), []);
                let ops: Vec<_> = table.cover(&area).into_iter().map(clear).collect();
                session.all(&ops).await.map_err(Error::unconfirmed)?;
                let after = table
                    .cells(session, &area, Formulas::OfErrors)
                    .await
                    .map_err(Error::unconfirmed)?;
                after.iter().all(Cell::is_empty)
            }
            Self::Lines(mut table, area, lines) => {
                let span = lines.span(&area);
                // From the far end, so that the others keep their positions.
                let remove =
                    |index| Op::command("remove", Some(lines.path(&table, index).into()), []);
                let ops: Vec<_> = span.clone().rev().map(remove).collect();
                let left = lines.area(
                    0..lines.span(&table.shape.whole()).len() - span.len(),
                    &table,
                );
                return table
                    .resize(session, &ops, left.rows.len(), left.columns.len())
                    .await;
            }
            Self::Table(table) => {
                let after = Workspace::after(session, Op::delete(table.path())).await?;
                after.same_table(&table).is_err()
            }
            Self::Sheet(document, name) => {
                let deletion = Op::delete(document.sheet_path(&name));
                let after = Workspace::after(session, deletion).await?;
                after.same_sheet(&document, &name).is_err()
            }
        };
        is_gone.then_some(()).ok_or_else(|| ignored("delete it"))
    }
}

impl Loss {
    async fn of_sheet(session: &mut Session, document: &Document, sheet: &Sheet) -> Result<Self> {
        let mut loss = Self::default();
        for shape in &sheet.tables {
            loss.cells.extend(
                document
                    .table(sheet, shape)
                    .cells(session, &shape.whole(), Formulas::All)
                    .await?,
            );
        }
        let counts = OTHER_ITEMS
            .map(|items| Op::count(document.sheet_path(&sheet.name).to(items)).may_fail());
        for count in session.each(&counts).await? {
            // What cannot be counted may be there.
            loss.other_items += count.ok().and_then(|count| count.number()).unwrap_or(1.0) as usize;
        }
        Ok(loss)
    }
}
