//! `numbers.add`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lines::{Lines, insert};
use super::place::Place;
use super::rename::{check_free, set_name};
use super::table::Shape;
use super::workspace::{Document, Sheet, Workspace, documents};
use super::{activate, draft, ignored, look, look_to_plan, table_to_change, table_to_plan};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::text::{counted, given};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    what: What,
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
enum What {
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
}

impl Added {
    fn sheet(document: &Document, sheet: &Sheet) -> Self {
        Self::cells(document, &sheet.name, sheet.tables.first())
    }

    fn cells(document: &Document, sheet: &str, table: Option<&Shape>) -> Self {
        Self {
            id: document.id.clone(),
            document: document.name.clone(),
            sheet: sheet.to_owned(),
            table: table.map(|table| table.name.clone()),
            range: table.map(|table| table.whole().to_string()),
        }
    }
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let what = input.what;
    let takes: &[&str] = match what {
        What::Document => &[],
        What::Sheet => &["document", "name"],
        What::Table => &["document", "sheet", "name", "rows", "columns"],
        What::Rows => &["document", "sheet", "table", "rows", "before"],
        What::Columns => &["document", "sheet", "table", "columns", "before"],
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
            "`{name}` does not go with that `what`. A new sheet or table takes `name`, and a document gets its name from numbers.save."
        )));
    }
    match what {
        What::Document => {
            let plan = Planned::legacy_draft(Effect::Write, "Make a new document in Numbers");
            Ok(plan.committing(add_document(mac, context)))
        }
        What::Sheet => plan_sheet(mac, input, context).await,
        What::Table => plan_table(mac, input, context).await,
        What::Rows => plan_lines(mac, Lines::Rows, input, context).await,
        What::Columns => plan_lines(mac, Lines::Columns, input, context).await,
    }
}

async fn add_document(mac: Arc<Mac>, context: Context) -> Result<Output> {
    let (mut session, before) = look(&mac, &context).await?;
    let document = new_document(&mut session, &before).await?;
    let sheet = document.sheets.first();
    let sheet = sheet.ok_or_else(|| ignored("give the document a sheet"))?;
    activate(&mut session).await?;
    Ok(Output::of(&Added::sheet(&document, sheet)))
}

/// What is new is found by comparing, since the reference that comes back may be by position.
pub async fn new_document(session: &mut Session, before: &Workspace) -> Result<Document> {
    let mut after = Workspace::after(
        session,
        Op::create(documents(), "document", Value::record([])),
    )
    .await?
    .documents;
    after.retain(|document| before.same_document(document).is_err());
    match &after[..] {
        [only] => Ok(only.clone()),
        [] => Err(Error::failed(
            "Numbers reported no error, but made no document.",
        )),
        _ => Err(Error::unconfirmed(Error::failed(
            "Several documents opened at once.",
        ))),
    }
}

fn draft_named(summary: &str, place: String, name: &str) -> Planned {
    let mut plan = draft(Effect::Write, summary.to_owned(), place);
    plan.targets
        .extend(given(name).map(|name| ("Name", name.to_owned())));
    plan
}

/// Gives the new one of `all`, which Numbers has called `name`, the name that is `wanted`, if any.
async fn name_new(
    session: &mut Session,
    all: &Path,
    name: &mut String,
    wanted: &str,
) -> Result<()> {
    if let Some(wanted) = given(wanted) {
        let renamed = set_name(session, all.named(name), wanted).await;
        renamed.map_err(Error::unconfirmed)?;
        wanted.clone_into(name);
    }
    Ok(())
}

async fn plan_sheet(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (_, workspace) = look_to_plan(&mac, &context).await?;
    let document = workspace.document(&input.place.document)?.clone();
    check_free(
        &input.name,
        &mut document.sheets.iter().map(|sheet| &sheet.name),
    )?;
    let plan = draft_named("Add a sheet in Numbers", document.name.clone(), &input.name);
    Ok(plan.committing(async move {
        let (mut session, before) = look(&mac, &context).await?;
        // Numbers is reported to refuse a sheet that comes with a name.
        let after = Workspace::after(
            &mut session,
            Op::create(document.path().to("sheets"), "sheet", Value::record([])),
        )
        .await?;
        let mut sheets = after.same_document(&document)?.sheets.iter();
        let new = sheets.find(|sheet| before.same_sheet(&document, &sheet.name).is_err());
        let mut sheet = new.ok_or_else(|| ignored("add the sheet"))?.clone();
        let sheets = document.path().to("sheets");
        name_new(&mut session, &sheets, &mut sheet.name, &input.name).await?;
        Ok(Output::of(&Added::sheet(&document, &sheet)))
    }))
}

async fn plan_table(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let (rows, columns) = (input.rows.unwrap_or(10), input.columns.unwrap_or(5));
    if rows < 2 || columns < 2 {
        return Err(Error::bad_input(
            "A new table needs at least 2 rows and 2 columns.",
        ));
    }
    let (mut session, workspace) = look_to_plan(&mac, &context).await?;
    let (document, sheet) = workspace.sheet(&mut session, &input.place).await?;
    check_free(
        &input.name,
        &mut sheet.tables.iter().map(|table| &table.name),
    )?;
    let (document, sheet_name) = (document.clone(), sheet.name.clone());
    let plan = draft_named(
        "Add a table in Numbers",
        format!("{} › {sheet_name}", document.name),
        &input.name,
    );
    Ok(plan.committing(async move {
        let (mut session, before) = look(&mac, &context).await?;
        let old = &before.same_sheet(&document, &sheet_name)?.tables;
        let tables = document.sheet_path(&sheet_name).to("tables");
        let size = Value::record([
            ("row count", Value::Number(rows as f64)),
            ("column count", Value::Number(columns as f64)),
        ]);
        let after =
            Workspace::after(&mut session, Op::create(tables.clone(), "table", size)).await?;
        let mut now = after.same_sheet(&document, &sheet_name)?.tables.iter();
        let new = now.find(|table| old.iter().all(|old| old.name != table.name));
        let mut new = new.ok_or_else(|| ignored("add the table"))?.clone();
        name_new(&mut session, &tables, &mut new.name, &input.name).await?;
        Ok(Output::of(&Added::cells(
            &document,
            &sheet_name,
            Some(&new),
        )))
    }))
}

async fn plan_lines(
    mac: Arc<Mac>,
    lines: Lines,
    input: Input,
    context: Context,
) -> Result<Planned> {
    let (_, planned) = table_to_plan(&mac, &input.place, &context).await?;
    let count = input.rows.or(input.columns).unwrap_or(1);
    let before = given(&input.before)
        .map(|given| lines.named(given, &planned))
        .transpose()?
        .map(|span| span.start);
    let summary = format!("Add {} to a table in Numbers", counted(count, lines.noun()));
    let plan = draft(Effect::Write, summary, planned.label());
    Ok(plan.committing(async move {
        let (mut session, mut table) = table_to_change(&mac, &planned, &context).await?;
        let area = insert(&mut session, &mut table, lines, before, count).await?;
        Ok(Output::of(&Added {
            range: Some(area.to_string()),
            ..Added::cells(&table.document, &table.sheet, Some(&table.shape))
        }))
    }))
}
