//! Finds the document, sheet or table that a caller means. Each of the three names may be left out
//! if the others are enough.

use schemars::JsonSchema;
use serde::Deserialize;

use super::session;
use super::table::{PlannedTable, Table};
use super::workspace::{Document, Sheet, Workspace};
use crate::action::Context;
use crate::apps::kit::{Mac, Resolver, is_selected};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::Session;
use crate::text::{given, is_uuid, quoted, shorten};

/// How many tables an error gives with their columns. Each takes an Apple event.
const MAX_DESCRIBED: usize = 6;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    /// Name. Give only what tells the table apart.
    pub document: String,
    pub sheet: String,
    pub table: String,
}

impl Place {
    pub async fn table_to_plan(&self, mac: &Mac, context: &Context) -> Result<Table> {
        let (session, workspace) = Workspace::to_plan(mac, context).await?;
        self.table(session, &workspace).await
    }

    /// Finds the table for a read. This takes three Apple events if an id or the names settle which
    /// document is meant.
    pub async fn table_to_read(&self, mac: &Mac, context: &Context) -> Result<Table> {
        let mut session = session::to_read(mac, context).await?;
        if is_uuid(&self.document) {
            match Document::read(&mut session, &self.document).await {
                // The reads below find the choices for the error.
                Err(error) if error.kind == ErrorKind::NotFound => {}
                found => {
                    let documents = vec![found?];
                    return self.table(session, &Workspace { documents }).await;
                }
            }
        }
        let mut open = Workspace::without_ids(&mut session).await?;
        let is_unique = |document: &&Document| !has_namesake(&open, document);
        if !documents(&open, &self.document).is_ok_and(|found| found.iter().all(is_unique)) {
            open = Workspace::with_ids(&mut session).await?;
        }
        self.table(session, &open).await
    }

    async fn sheets<'a>(
        &self,
        session: &mut Session,
        open: &'a Workspace,
    ) -> Result<Vec<SheetIn<'a>>> {
        let documents = documents(open, &self.document)?;
        let sheets_of =
            |document: &'a Document| document.sheets.iter().map(move |it| (document, it));
        let mut all = Vec::from_iter(documents.iter().copied().flat_map(sheets_of));
        if given(&self.sheet).is_none() {
            return Ok(all);
        }
        let found = sheet_resolver(open, &all).some(&self.sheet);
        if found.is_ok() || !is_selected(&self.sheet) {
            return found;
        }
        let active = session
            .get(documents[0].path().to("active sheet.name"))
            .await?;
        all = sheets_of(documents[0]).collect();
        sheet_resolver(open, &all).some(active.text().unwrap_or(&self.sheet))
    }

    pub async fn sheet<'a>(
        &self,
        session: &mut Session,
        open: &'a Workspace,
    ) -> Result<SheetIn<'a>> {
        let found = self.sheets(session, open).await?;
        sheet_resolver(open, &[]).only("", found)
    }

    pub async fn table(&self, mut session: Session, open: &Workspace) -> Result<Table> {
        let (mut tables, mut details) = (Vec::new(), Vec::new());
        for (document, sheet) in self.sheets(&mut session, open).await? {
            for shape in &sheet.tables {
                tables.push(PlannedTable::new(document, sheet, shape));
                details.push(format!(
                    "{}, sheet {}",
                    label(open, document),
                    quoted(&sheet.name)
                ));
            }
        }
        let resolver = |details: Vec<String>| {
            Resolver::new("table", 0..tables.len(), |at| &tables[at].shape.name)
                .with_detail(move |at| details[at].clone())
        };
        let found = match given(&self.table) {
            Some(name) => resolver(details.clone()).some(name)?,
            None => Vec::from_iter(0..tables.len()),
        };
        // Listing the columns helps a caller to pick a table, and saves guessing their names.
        if (2..=MAX_DESCRIBED).contains(&found.len()) {
            for &at in &found {
                let mut table = tables[at].with(session);
                let names = table.headers().await?.names.join(", ");
                details[at] += &format!(", columns {}", shorten(&names, 150));
                session = table.session;
            }
        }
        if found.is_empty() {
            return Err(Error::not_found(
                "There is no table there. numbers.add makes one.",
            ));
        }
        // A table's name may be no help here, so the error asks only which one is meant.
        Ok(tables[resolver(details).only("", found)?].with(session))
    }
}

type SheetIn<'a> = (&'a Document, &'a Sheet);

pub fn document<'a>(open: &'a Workspace, wanted: &str) -> Result<&'a Document> {
    document_resolver(open).only(wanted, documents(open, wanted)?)
}

fn documents<'a>(open: &'a Workspace, wanted: &str) -> Result<Vec<&'a Document>> {
    let Some(front) = open.documents.first() else {
        return Err(Error::not_found(
            "Numbers has no document open. Open one with numbers.open, or make one with numbers.add.",
        ));
    };
    if given(wanted).is_none() {
        return Ok(open.documents.iter().collect());
    }
    match document_resolver(open).some(wanted) {
        Err(_) if is_selected(wanted) => Ok(vec![front]),
        found => found,
    }
}

fn document_resolver(open: &Workspace) -> Resolver<'_, &Document> {
    // A document's name may or may not show its extension, depending on Finder and autosave.
    let spellings = |document: &Document| {
        let stem = document.name.to_lowercase();
        let stem = stem.trim_end_matches(".numbers");
        vec![stem.to_owned(), format!("{stem}.numbers")]
    };
    // What the user calls a spreadsheet is often one of its tables.
    let tables = |document: &Document| {
        let tables = document.sheets.iter().flat_map(|sheet| &sheet.tables);
        let names = Vec::from_iter(tables.map(|table| quoted(&table.name)));
        format!("tables {}", shorten(&names.join(", "), 150))
    };
    Resolver::new("open document", &open.documents, |it| &it.name)
        .with_ids(|it| it.id.as_deref().unwrap_or_default())
        .with_aliases(spellings)
        .with_detail(tables)
        .with_advice("Give a table's name as `table`, or open a file with numbers.open.")
}

fn sheet_resolver<'a>(open: &'a Workspace, sheets: &[SheetIn<'a>]) -> Resolver<'a, SheetIn<'a>> {
    Resolver::new("sheet", sheets.to_vec(), |(_, sheet)| &sheet.name)
        .with_detail(|(document, _)| label(open, document))
}

fn has_namesake(open: &Workspace, document: &Document) -> bool {
    document_resolver(open).matching(&document.name).len() > 1
}

fn label(open: &Workspace, document: &Document) -> String {
    let name = quoted(&document.name);
    match &document.id {
        Some(id) if has_namesake(open, document) => format!("document {name} with id {id}"),
        _ => format!("document {name}"),
    }
}
