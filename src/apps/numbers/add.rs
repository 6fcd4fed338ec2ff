//! `numbers.add`: a new document, sheet or table, or empty rows or columns.

use std::slice;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::area::{Area, Lines};
use super::cell::Cell;
use super::contents::{Contents, newness};
use super::growth::check_new_size;
use super::guard::{Known, record};
use super::patch::Patch;
use super::place::{self, Place};
use super::rename::{Renamer, check_free};
use super::table::{Formulas, PlannedTable, Table};
use super::workspace::{Document, Shape, Sheet, Workspace, documents};
use super::{ADD, CLOSE, DELETE, ignored, session};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::{counted, given};

const FOUND: &str = "An empty one was there, as the earlier attempt would leave it, so no other \
    was added. Repeat the call to add one.";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Make a new spreadsheet in Numbers, or add an empty sheet, table, rows \
        or columns.";
    Action::new(ADD, Effect::Write, description, mac, plan)
        .keywords("create insert blank start workbook document tab worksheet above before")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    what: ElementKind,
    #[serde(flatten)]
    place: Place,
    /// Of a new sheet or table.
    #[serde(default)]
    name: String,
    /// How many rows to add, or a new table's.
    #[schemars(range(min = 1, max = 5000))]
    rows: Option<usize>,
    /// How many columns to add, or a new table's.
    #[schemars(range(min = 1, max = 1000))]
    columns: Option<usize>,
    /// The row (3) or column (C) that makes way. Default: add at the end.
    #[serde(default)]
    before: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum ElementKind {
    Document,
    Sheet,
    Table,
    Rows,
    Columns,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Added {
    /// The document's.
    id: Option<String>,
    document: String,
    sheet: String,
    /// A new document or sheet comes with one.
    table: Option<String>,
    /// The new cells.
    range: Option<String>,
    /// What an undo compares.
    #[serde(skip)]
    state: Json,
}

impl Added {
    fn new(document: &Document, sheet: &str, tables: &[Shape]) -> Self {
        let table = tables.first();
        Self {
            id: document.id.clone(),
            document: document.name.clone(),
            sheet: sheet.to_owned(),
            table: table.map(|table| table.name.clone()),
            range: table.map(|table| table.whole().to_string()),
            state: newness([tables], true),
        }
    }
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Added>> {
    let what = input.what;
    let takes: &[&str] = match what {
        ElementKind::Document => &[],
        ElementKind::Sheet => &["document", "name"],
        ElementKind::Table => &["document", "sheet", "name", "rows", "columns"],
        ElementKind::Rows => &["document", "sheet", "table", "rows", "before"],
        ElementKind::Columns => &["document", "sheet", "table", "columns", "before"],
    };
    let passed = [
        given(&input.name).and(Some("name")),
        input.rows.and(Some("rows")),
        input.columns.and(Some("columns")),
        given(&input.before).and(Some("before")),
        given(&input.place.document).and(Some("document")),
        given(&input.place.sheet).and(Some("sheet")),
        given(&input.place.table).and(Some("table")),
    ];
    if let Some(name) = passed.iter().flatten().find(|name| !takes.contains(name)) {
        return Err(Error::bad_input(format!(
            "`{name}` does not go with that `what`. A new sheet or table takes `name`, and a \
            document gets its name from numbers.save."
        )));
    }
    let mut taken = Vec::new();
    let (new, verb, label) = match what {
        ElementKind::Rows => return plan_lines(mac, Lines::Rows, input, context).await,
        ElementKind::Columns => return plan_lines(mac, Lines::Columns, input, context).await,
        ElementKind::Document => (New::Document, "Make a new document", None),
        ElementKind::Sheet => {
            let (_, open) = Workspace::to_plan(&mac, &context).await?;
            let document = place::document(&open, &input.place.document)?;
            taken.extend(document.sheets.iter().map(|it| it.name.clone()));
            let label = document.name.clone();
            (New::Sheet(document.clone()), "Add a sheet", Some(label))
        }
        ElementKind::Table => {
            let size = [input.rows.unwrap_or(10), input.columns.unwrap_or(5)];
            if size.iter().any(|count| *count < 2) {
                return Err(Error::bad_input(
                    "A new table needs at least 2 rows and 2 columns.",
                ));
            }
            check_new_size(0, size[0], size[1])?;
            let (mut session, open) = Workspace::to_plan(&mac, &context).await?;
            let (document, sheet) = input.place.sheet(&mut session, &open).await?;
            taken.extend(sheet.tables.iter().map(|it| it.name.clone()));
            let label = format!("{} › {}", document.name, sheet.name);
            let table = New::Table(document.clone(), sheet.name.clone(), size);
            (table, "Add a table", Some(label))
        }
    };
    let earlier = match context.doubtful_attempt() {
        Some(_) => new.made_earlier(&input.name, &mac, &context).await?,
        None => None,
    };
    taken.retain(|name| Some(name) != earlier.as_ref());
    check_free(&input.name, &taken)?;
    let mut plan = Plan::new(Effect::Write, format!("{verb} in Numbers"));
    plan.add_targets("In", label)
        .add_targets("Name", given(&input.name));
    if let New::Sheet(document) | New::Table(document, ..) = &new {
        document.declare_sharing(&mut plan, &mac, &context).await?;
    }
    Ok(plan.commit(async move {
        let creator = Creator {
            session: session::to_change(&mac, &context).await?,
            name: input.name,
            before: Vec::new(),
            earlier,
        };
        apply_one(creator, new).await
    }))
}

async fn plan_lines(
    mac: Arc<Mac>,
    lines: Lines,
    input: Input,
    context: Context,
) -> Result<Planned<Added>> {
    let planned = input.place.table_to_plan(&mac, &context).await?.with(());
    let count = input.rows.or(input.columns).unwrap_or(1);
    let before = given(&input.before).map(|given| lines.parse(given, &planned.shape.whole()));
    let before = before.transpose()?.map(|span| span.start);
    let summary = format!("Add {} to a table in Numbers", counted(count, lines.noun()));
    let whole = planned.shape.whole();
    let grown = lines.area(0..lines.span(&whole).end + count, whole.clone());
    check_new_size(whole.size(), grown.rows.end, grown.columns.end)?;
    let plan = planned.plan(Effect::Write, summary, &mac, &context).await?;
    let is_repeat = context.doubtful_attempt().is_some();
    Ok(plan.commit(async move {
        let mut table = planned.open(&mac, &context).await?;
        let earlier = match is_repeat {
            true => empty_lines(&mut table, lines, before, count).await?,
            false => None,
        };
        let note = earlier.as_ref().map(|_| FOUND);
        let area = match earlier {
            Some(area) => area,
            None => table.insert(lines, before, count).await?,
        };
        let mut added = Added::new(&table.document, &table.sheet, slice::from_ref(&table.shape));
        added.range = Some(area.to_string());
        let mut output = Output::new(added).with_notes(note);
        let undo = Patch::removing(lines, lines.span(&area));
        record(&mut output, &mut table, undo, Known::default()).await;
        Ok(output)
    }))
}

/// Returns the rows or columns that an earlier attempt would have added, if they hold nothing.
async fn empty_lines(
    table: &mut Table,
    lines: Lines,
    before: Option<usize>,
    count: usize,
) -> Result<Option<Area>> {
    let end = lines.span(&table.shape.body()).end;
    let first = before.or(end.checked_sub(count));
    let Some(first) = first.filter(|first| first + count <= end) else {
        return Ok(None);
    };
    let area = lines.area(first..first + count, table.shape.whole());
    let cells = table.cells(&area, Formulas::All).await?;
    // Numbers fills only a new row with its neighbour's formulas.
    let is_new = |cell: &Cell| cell.is_spare() && (lines == Lines::Rows || cell.formula.is_none());
    Ok(cells.iter().all(is_new).then_some(area))
}

enum New {
    Document,
    Sheet(Document),
    /// A table for the sheet of this name, with this many rows and columns.
    Table(Document, String, [usize; 2]),
}

impl New {
    fn collection(&self) -> Path {
        match self {
            Self::Document => documents(),
            Self::Sheet(document) => document.path().to("sheets"),
            Self::Table(document, sheet, _) => document.sheet_path(sheet).to("tables"),
        }
    }

    /// Returns the id or name of the newest item, if it is as an earlier attempt would have left it:
    /// empty, and with the wanted name or one such as `Sheet 2`.
    async fn made_earlier(
        &self,
        wanted: &str,
        mac: &Mac,
        context: &Context,
    ) -> Result<Option<String>> {
        let (session, open) = Workspace::to_plan(mac, context).await?;
        let fits = |name: &str| name == wanted || name.ends_with(|c: char| c.is_ascii_digit());
        let (key, document, sheets) = match (self, open.documents.first()) {
            (Self::Document, Some(front)) => (front.id.clone(), front, &front.sheets[..]),
            (Self::Document, None) => return Ok(None),
            (Self::Sheet(document), _) => match &document.sheets[..] {
                [_, .., last] if fits(&last.name) => {
                    (Some(last.name.clone()), document, slice::from_ref(last))
                }
                _ => return Ok(None),
            },
            (Self::Table(document, sheet, size), _) => {
                let sheet = open.same_sheet(document, sheet)?;
                let is_alike = |it: &&Shape| fits(&it.name) && [it.rows, it.columns] == *size;
                let Some(shape) = sheet.tables.last().filter(is_alike) else {
                    return Ok(None);
                };
                let mut table = PlannedTable::new(document, sheet, shape).with(session);
                let cells = table.cells(&shape.whole(), Formulas::All).await?;
                return Ok(cells.iter().all(Cell::is_empty).then(|| shape.name.clone()));
            }
        };
        let (_, contents) = Contents::read(session, document, sheets).await?;
        Ok(key.filter(|_| contents.is_empty()))
    }

    /// Returns each item in the collection by its id or name, with the result to give if that item
    /// turns out to be the new one.
    fn siblings(&self, open: &Workspace) -> Result<Vec<(String, Added)>> {
        let added = |document, it: &Sheet| Added::new(document, &it.name, &it.tables);
        Ok(match self {
            Self::Document => Vec::from_iter(open.documents.iter().filter_map(|document| {
                Some((
                    document.id.clone()?,
                    added(document, document.sheets.first()?),
                ))
            })),
            Self::Sheet(document) => {
                let sheets = open.same_document(document)?.sheets.iter();
                Vec::from_iter(sheets.map(|it| (it.name.clone(), added(document, it))))
            }
            Self::Table(document, sheet, _) => {
                let tables = open.same_sheet(document, sheet)?.tables.iter();
                Vec::from_iter(tables.map(|it| {
                    (
                        it.name.clone(),
                        Added::new(document, sheet, slice::from_ref(it)),
                    )
                }))
            }
        })
    }
}

/// Creates a document, sheet or table. It finds the new item by comparing the collection before and
/// after, since the reference that Numbers returns may be by position.
struct Creator {
    session: Session,
    /// The name that the caller wants, if any.
    name: String,
    before: Vec<(String, Added)>,
    /// The id or name of the item that an earlier attempt has made, which is taken as the new one.
    earlier: Option<String>,
}

impl Editor for Creator {
    type Change = New;
    type Done = Added;

    async fn is_current(&mut self, new: &mut New) -> Result<bool> {
        self.before = new.siblings(&Workspace::with_ids(&mut self.session).await?)?;
        (self.before).retain(|(key, _)| Some(key) != self.earlier.as_ref());
        Ok(check_free(&self.name, self.before.iter().map(|(name, _)| name)).is_ok())
    }

    /// Numbers is reported to refuse a sheet that comes with a name, so `read_back` sets the name.
    async fn write(&mut self, new: &mut New) -> Result<()> {
        if self.earlier.is_some() {
            return Ok(());
        }
        let (class, properties) = match new {
            New::Document => ("document", Value::record([])),
            New::Sheet(_) => ("sheet", Value::record([])),
            New::Table(.., size) => {
                let [rows, columns] = size.map(|count| Value::Number(count as f64));
                let size = Value::record([("row count", rows), ("column count", columns)]);
                ("table", size)
            }
        };
        let create = Op::create(new.collection(), class, properties);
        self.session.one(create).await.map(drop)
    }

    async fn read_back(&mut self, new: &New) -> Result<ReadBack<Added>> {
        let mut found = new.siblings(&Workspace::with_ids(&mut self.session).await?)?;
        found.retain(|(key, _)| self.before.iter().all(|(old, _)| old != key));
        if found.len() > 1 {
            return Err(Error::failed("Several appeared at once."));
        }
        let Some((mut name, mut added)) = found.pop() else {
            return Ok(ReadBack::Ignored(ignored("add it")));
        };
        if given(&self.name).is_some_and(|wanted| wanted != name) {
            let renamer = Renamer(&mut self.session, new.collection().named(&name));
            name = self.name.clone();
            apply_one(renamer, name.clone()).await?;
        }
        let document = added.id.clone().unwrap_or_default();
        let (undo, redo, label) = match new {
            New::Document => {
                session::activate(&mut self.session).await?;
                let close = Inverse::call(CLOSE, json!({"document": document}));
                (close, json!({"what": "document"}), added.document.clone())
            }
            New::Sheet(_) => {
                added.sheet.clone_from(&name);
                let undo = json!({"what": "sheet", "document": document, "sheet": name});
                let redo = json!({"what": "sheet", "document": document, "name": name});
                let label = format!("{} › {name}", added.document);
                (Inverse::call(DELETE, undo), redo, label)
            }
            New::Table(_, sheet, [rows, columns]) => {
                added.table = Some(name.clone());
                let undo =
                    json!({"what": "table", "document": document, "sheet": sheet, "table": name});
                let redo = json!({
                    "what": "table", "document": document, "sheet": sheet, "name": name,
                    "rows": rows, "columns": columns,
                });
                let label = format!("{} › {sheet} › {name}", added.document);
                (Inverse::call(DELETE, undo), redo, label)
            }
        };
        let inverse = undo.of(document, label, State::of(&added.state));
        let notes = Vec::from_iter(self.earlier.as_ref().map(|_| FOUND.to_owned()));
        Ok(ReadBack::Noted(added, inverse.made_by(ADD, redo), notes))
    }
}
