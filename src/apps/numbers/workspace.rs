//! The open documents with their sheets and tables.

use schemars::JsonSchema;
use serde::Serialize;

use super::place::Place;
use super::table::{Shape, Table, shapes};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::text::{fold, is_uuid, quoted};

pub struct Workspace {
    /// From front to back.
    pub documents: Vec<Document>,
}

#[derive(Clone)]
pub struct Document {
    /// A read by a unique name does without.
    pub id: Option<String>,
    pub name: String,
    pub sheets: Vec<Sheet>,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Sheet {
    pub name: String,
    pub tables: Vec<Shape>,
}

pub fn documents() -> Path {
    Path::app().to("documents")
}

impl Workspace {
    /// For a change: a name can move to another document, and autosave adds to it.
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

    /// Makes a change, and reads what there is then.
    pub async fn after(session: &mut Session, change: Op) -> Result<Self> {
        session.one(change).await?;
        Self::with_ids(session).await.map_err(Error::unconfirmed)
    }

    /// Three events where an id or the names settle which document is meant.
    pub async fn to_read(session: &mut Session, place: &Place) -> Result<Self> {
        if is_uuid(&place.document) {
            // If it is not there, the rest finds the choices to list.
            match Document::read(session, place.document.trim()).await {
                Err(error) if error.kind == ErrorKind::NotFound => {}
                found => {
                    return Ok(Self {
                        documents: vec![found?],
                    });
                }
            }
        }
        let workspace = Self::without_ids(session).await?;
        if workspace
            .named(&place.document)
            .is_ok_and(|found| !found.iter().any(|one| workspace.has_namesake(one)))
        {
            return Ok(workspace);
        }
        Self::with_ids(session).await
    }

    async fn without_ids(session: &mut Session) -> Result<Self> {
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
                name,
                sheets,
            })
        };
        let documents: Option<_> = names.into_iter().enumerate().map(document).collect();
        Ok(Self {
            documents: documents.ok_or_else(changing)?,
        })
    }

    pub fn has_namesake(&self, one: &Document) -> bool {
        let alike = self
            .documents
            .iter()
            .filter(|other| other.is_called(&one.name));
        alike.count() > 1
    }

    pub fn same_document(&self, earlier: &Document) -> Result<&Document> {
        let found = self
            .documents
            .iter()
            .find(|document| document.id == earlier.id);
        found.ok_or_else(|| gone(&earlier.name))
    }

    pub fn same_sheet(&self, earlier: &Document, name: &str) -> Result<&Sheet> {
        let mut sheets = self.same_document(earlier)?.sheets.iter();
        sheets
            .find(|sheet| sheet.name == name)
            .ok_or_else(|| gone(name))
    }

    pub fn same_table(&self, earlier: &Table) -> Result<Table> {
        let sheet = self.same_sheet(&earlier.document, &earlier.sheet)?;
        let shape = sheet
            .tables
            .iter()
            .find(|shape| shape.name == earlier.shape.name);
        let shape = shape.ok_or_else(|| gone(&earlier.shape.name))?;
        Ok(self.same_document(&earlier.document)?.table(sheet, shape))
    }
}

/// Those of one document.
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
        // A bulk read of nothing may fail.
        Err(error)
            if error.kind == ErrorKind::NotFound && session.count(documents()).await? == 0 =>
        {
            Ok(Vec::new())
        }
        Err(error) => Err(error),
    }
}

fn changing() -> Error {
    Error::failed("The documents in Numbers changed while they were read. Try again in a moment.")
}

pub fn gone(name: &str) -> Error {
    Error::not_found(format!(
        "{} has been closed, renamed or deleted. See numbers.list.",
        quoted(name)
    ))
}

impl Document {
    async fn read(session: &mut Session, id: &str) -> Result<Self> {
        let path = documents().id(id);
        let name = session.get(path.to("name")).await?;
        let sheet_names = session.get(path.to("sheets.name")).await?;
        let shapes = shapes(session, &path.to("sheets.tables")).await?;
        Ok(Self {
            id: Some(id.to_owned()),
            name: name.text().ok_or_else(changing)?.to_owned(),
            sheets: sheets(&sheet_names, &shapes).ok_or_else(changing)?,
        })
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

    /// A name shows its extension or not, as Finder and autosave have it.
    pub fn is_called(&self, wanted: &str) -> bool {
        let stem = |name: &str| fold(name).trim_end_matches(".numbers").to_owned();
        stem(wanted) == stem(&self.name) || self.id.as_deref() == Some(wanted.trim())
    }

    pub fn choice(&self) -> String {
        format!(
            "{} (id {})",
            quoted(&self.name),
            self.id.as_deref().unwrap_or("unread")
        )
    }

    pub fn table(&self, sheet: &Sheet, shape: &Shape) -> Table {
        let document = Self {
            id: self.id.clone(),
            name: self.name.clone(),
            sheets: Vec::new(),
        };
        Table {
            document,
            sheet: sheet.name.clone(),
            shape: shape.clone(),
            has_ranges: true,
        }
    }
}
