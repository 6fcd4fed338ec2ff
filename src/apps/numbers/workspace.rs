//! The open documents, with their sheets and the sizes of their tables.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::area::Area;
use super::{APP, session};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value, jxa_name};
use crate::policy::Plan;
use crate::policy::files::add_sharing;
use crate::text::quoted;

pub struct Workspace {
    /// The open documents, from front to back.
    pub documents: Vec<Document>,
}

#[derive(Clone)]
pub struct Document {
    /// The document's id. A read leaves it out if the name is unique, which saves an Apple event.
    pub id: Option<String>,
    pub name: String,
    /// The document's file, which only a planner reads. A new document may have none.
    pub file: Option<PathBuf>,
    pub sheets: Vec<Sheet>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Sheet {
    pub name: String,
    pub tables: Vec<Shape>,
}

const SHAPE_TERMS: [&str; 5] = [
    "name",
    "row count",
    "column count",
    "header row count",
    "footer row count",
];

#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Shape {
    pub name: String,
    pub rows: usize,
    pub columns: usize,
    pub header_rows: usize,
    pub footer_rows: usize,
}

pub fn documents() -> Path {
    Path::app().to("documents")
}

impl Workspace {
    /// Reads the workspace for a planner. The policy must allow the look-up, since a change's
    /// errors, preview and result show names and cells.
    pub async fn to_plan(mac: &Mac, context: &Context) -> Result<(Session, Self)> {
        APP.authorize_lookup(context).await?;
        let mut session = session::to_change(mac, context).await?;
        let mut workspace = Self::with_ids(&mut session).await?;
        for document in &mut workspace.documents {
            let read = Op::get(document.path().to("file"));
            if let Ok(Value::File(path)) = session.try_one(read).await? {
                document.file = Some(path.into());
            }
        }
        Ok((session, workspace))
    }

    /// Reads the workspace with the documents' ids. A change needs them, because a name can pass to
    /// another document, and autosave can extend a name.
    pub async fn with_ids(session: &mut Session) -> Result<Self> {
        let ids = ids(session).await?;
        let mut workspace = Self::without_ids(session).await?;
        if workspace.documents.len() != ids.len()
            || (ids.len() > 1 && ids != self::ids(session).await?)
        {
            return Err(changing());
        }
        for (document, id) in workspace.documents.iter_mut().zip(ids) {
            document.id = Some(id);
        }
        Ok(workspace)
    }

    pub async fn without_ids(session: &mut Session) -> Result<Self> {
        let names = column(session, "name").await?;
        if names.is_empty() {
            return Ok(Self {
                documents: Vec::new(),
            });
        }
        let sheet_names = session.get(documents().to("sheets.name")).await?;
        let shapes = shapes(session, &documents().to("sheets.tables")).await?;
        let document = |(position, name): (usize, String)| {
            let own = shapes.iter().map(|all| all.items().get(position).cloned());
            let sheets = sheets(
                sheet_names.items().get(position)?,
                &own.collect::<Option<Vec<_>>>()?,
            )?;
            Some(Document {
                id: None,
                file: None,
                name,
                sheets,
            })
        };
        let documents: Option<_> = names.into_iter().enumerate().map(document).collect();
        Ok(Self {
            documents: documents.ok_or_else(changing)?,
        })
    }

    /// Returns the present state of the document that `earlier` was read from.
    pub fn same_document(&self, earlier: &Document) -> Result<&Document> {
        let found = self.documents.iter().find(|it| it.id == earlier.id);
        found.ok_or_else(|| gone(&earlier.name))
    }

    /// Returns the present state of the sheet with this name in the document `earlier`.
    pub fn same_sheet(&self, earlier: &Document, name: &str) -> Result<&Sheet> {
        let sheets = &self.same_document(earlier)?.sheets;
        let found = sheets.iter().find(|sheet| sheet.name == name);
        found.ok_or_else(|| gone(name))
    }
}

/// Builds one document's sheets from its part of Numbers' answers.
fn sheets(names: &Value, shapes: &[Value]) -> Option<Vec<Sheet>> {
    let sheet = |(position, name): (usize, &Value)| {
        let count = shapes.first()?.items().get(position)?.items().len();
        let table =
            |table| Shape::read(shapes, &|all| all.items().get(position)?.items().get(table));
        Some(Sheet {
            name: name.text()?.to_owned(),
            tables: (0..count).map(table).collect::<Option<_>>()?,
        })
    };
    names.items().iter().enumerate().map(sheet).collect()
}

pub async fn ids(session: &mut Session) -> Result<Vec<String>> {
    column(session, "id").await
}

async fn column(session: &mut Session, term: &str) -> Result<Vec<String>> {
    match session.get(documents().to(term)).await {
        Ok(Value::List(items)) => {
            let texts = items.iter().map(|item| item.text().map(str::to_owned));
            texts.collect::<Option<_>>().ok_or_else(changing)
        }
        Ok(_) => Err(changing()),
        // A bulk read may fail when no document is open.
        Err(error)
            if error.kind == ErrorKind::NotFound && session.count(documents()).await? == 0 =>
        {
            Ok(Vec::new())
        }
        Err(error) => Err(error),
    }
}

pub fn changing() -> Error {
    Error::failed("The documents in Numbers changed while they were read. Try again in a moment.")
}

pub fn gone(name: &str) -> Error {
    Error::not_found(format!(
        "{} has been closed, renamed or deleted. See numbers.list.",
        quoted(name)
    ))
}

impl Document {
    pub async fn read(session: &mut Session, id: &str) -> Result<Self> {
        let path = documents().id(id);
        let name = session.get(path.to("name")).await?;
        let sheet_names = session.get(path.to("sheets.name")).await?;
        let shapes = shapes(session, &path.to("sheets.tables")).await?;
        Ok(Self {
            id: Some(id.to_owned()),
            file: None,
            name: name.text().ok_or_else(changing)?.to_owned(),
            sheets: sheets(&sheet_names, &shapes).ok_or_else(changing)?,
        })
    }

    /// Makes a change to the document a send if other people may see it. Numbers does not say so,
    /// but the document's file does.
    pub async fn declare_sharing(
        &self,
        plan: &mut Plan,
        mac: &Mac,
        context: &Context,
    ) -> Result<()> {
        if let Some(file) = &self.file
            && mac.is_shared_document(file, context).await?
        {
            add_sharing(plan);
        }
        Ok(())
    }

    pub fn path(&self) -> Path {
        match &self.id {
            Some(id) => documents().id(id.as_str()),
            None => documents().named(&self.name),
        }
    }

    pub fn sheet_path(&self, name: &str) -> Path {
        self.path().to("sheets").named(name)
    }
}

/// Reads the tables' records of properties. A single failing property spoils a whole record, in
/// which case this returns a list for each of [`SHAPE_TERMS`] instead.
pub async fn shapes(session: &mut Session, tables: &Path) -> Result<Vec<Value>> {
    let apart = SHAPE_TERMS.map(|term| Op::get(tables.to(term)));
    match session.try_one(Op::get(tables.to("properties"))).await? {
        Ok(records) => Ok(vec![records]),
        _ => session.all(&apart).await,
    }
}

impl Shape {
    /// Reads one table's shape. `pick` finds that table's part in each answer from [`shapes`].
    pub fn read(answers: &[Value], pick: &dyn Fn(&Value) -> Option<&Value>) -> Option<Self> {
        let field = |term: usize| match answers {
            [records] => Some(pick(records)?.field(&jxa_name(SHAPE_TERMS[term]))),
            _ => pick(&answers[term]),
        };
        let count = |term| Some(field(term)?.number()? as usize);
        Some(Self {
            name: field(0)?.text()?.to_owned(),
            rows: count(1)?,
            columns: count(2)?,
            header_rows: count(3)?,
            footer_rows: count(4)?,
        })
    }

    pub fn whole(&self) -> Area {
        Area {
            rows: 0..self.rows,
            columns: 0..self.columns,
        }
    }

    /// The cells between the header and the footer.
    pub fn body(&self) -> Area {
        self.whole().with_rows(self.header_rows..self.body_end())
    }

    /// Returns the row below the column names, which are in the lowest header row or else the first
    /// row.
    pub fn first_record_row(&self) -> usize {
        self.header_rows.max(1)
    }

    /// Returns the row at which the footer starts, or the row count if there is no footer.
    pub fn body_end(&self) -> usize {
        self.rows.saturating_sub(self.footer_rows)
    }
}
