//! `numbers.list`: the open documents from front to back, with their files, sheets and tables.

use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::workspace::{Document, Sheet, Workspace, changing, documents, ids};
use super::{APP, session};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Search};
use crate::error::Result;
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::files::shown;
use crate::policy::{Content, Effect};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the spreadsheets open in Numbers, with their sheets and tables.";
    Action::new("numbers.list", Effect::Read, description, mac, plan)
        .keywords("workbook documents tabs worksheets active current which size")
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Described {
    pub id: String,
    pub name: String,
    /// Absent until it has been saved.
    pub path: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    modified: bool,
    active_sheet: Option<String>,
    sheets: Vec<Sheet>,
}

impl Listed for Described {
    const KEY: &'static str = "documents";
}

async fn plan(
    mac: Arc<Mac>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<Described>>> {
    let page = input.paging.page(50, &context)?;
    let mut plan = APP.read_plan("List the documents open in Numbers");
    Ok(plan.returns(Content::Own).commit(async move {
        let mut all = describe_all(&mut session::to_read(&mac, &context).await?).await?;
        all.retain(|document| input.query.matches(&document.names()));
        page.list(&all, |it| &it.id, Clone::clone).map(Output::new)
    }))
}

impl Described {
    /// Returns the names of the document, its sheets and its tables.
    fn names(&self) -> Vec<&str> {
        let mut names = vec![&*self.name];
        for sheet in &self.sheets {
            names.push(&sheet.name);
            names.extend(sheet.tables.iter().map(|table| &*table.name));
        }
        names
    }
}

pub async fn describe_all(session: &mut Session) -> Result<Vec<Described>> {
    let open = Workspace::with_ids(session).await?.documents;
    if open.is_empty() {
        return Ok(Vec::new());
    }
    let files = property(session, &open, "file").await?;
    let modified = property(session, &open, "modified").await?;
    let active = property(session, &open, "active sheet.name").await?;
    let describe = |(index, document): (usize, Document)| Described {
        id: document.id.unwrap_or_default(),
        name: document.name,
        path: match &files[index] {
            Value::File(path) => Some(shown(Path::new(path))),
            _ => None,
        },
        // A document counts as modified unless Numbers says that it is not.
        modified: modified[index].flag() != Some(false),
        active_sheet: active[index].text().map(str::to_owned),
        sheets: document.sheets,
    };
    let described: Vec<_> = open.into_iter().enumerate().map(describe).collect();
    let read_ids = described.iter().map(|document| &document.id);
    if described.len() > 1 && !ids(session).await?.iter().eq(read_ids) {
        return Err(changing());
    }
    Ok(described)
}

/// Reads a property of every document. A document without a file can fail the bulk read, in which
/// case each document is asked separately.
async fn property(session: &mut Session, open: &[Document], term: &str) -> Result<Vec<Value>> {
    if let Ok(Value::List(values)) = session.try_one(Op::get(documents().to(term))).await?
        && values.len() == open.len()
    {
        return Ok(values);
    }
    let read = |document: &Document| Op::get(document.path().to(term)).may_fail();
    let reads = Vec::from_iter(open.iter().map(read));
    session.all_or_null(&reads).await
}
