//! `numbers.list`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::workspace::{Document, Sheet, Workspace, documents};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    total: usize,
    /// From front to back.
    documents: Vec<Described>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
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

pub async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(50, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List the documents open in Numbers",
        async move {
            let mut all = describe_all(&mut super::session(&mac, &context).await?).await?;
            let mut words = Words::new(&input.query);
            all.retain(|document| words.are_in(&document.names()));
            let total = all.len();
            let (documents, next_cursor) = page.take(all.into_iter(), |document| document);
            Ok(Output::of(&Listing {
                documents,
                total,
                next_cursor,
            }))
        },
    ))
}

impl Described {
    /// Its own, its sheets' and their tables'.
    fn names(&self) -> String {
        let mut names = vec![&*self.name];
        for sheet in &self.sheets {
            names.push(&sheet.name);
            names.extend(sheet.tables.iter().map(|table| &*table.name));
        }
        names.join("\n")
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
        path: if let Value::File(path) = &files[index] {
            Some(path.clone())
        } else {
            None
        },
        // A save is not called done on a guess.
        modified: modified[index].flag() != Some(false),
        active_sheet: active[index].text().map(str::to_owned),
        sheets: document.sheets,
    };
    let described: Vec<_> = open.into_iter().enumerate().map(describe).collect();
    if described.len() > 1
        && !super::workspace::ids(session)
            .await?
            .iter()
            .eq(described.iter().map(|document| &document.id))
    {
        return Err(Error::failed(
            "The windows of Numbers changed while they were read. Try again.",
        ));
    }
    Ok(described)
}

/// One document without a file can fail the read for all, and then each is asked.
async fn property(session: &mut Session, open: &[Document], term: &str) -> Result<Vec<Value>> {
    if let Some(Ok(Value::List(values))) =
        session.each(&[Op::get(documents().to(term))]).await?.pop()
        && values.len() == open.len()
    {
        return Ok(values);
    }
    let ops: Vec<_> = open
        .iter()
        .map(|document| Op::get(document.path().to(term)).may_fail())
        .collect();
    Ok(session
        .each(&ops)
        .await?
        .into_iter()
        .map(|result| result.unwrap_or_default())
        .collect())
}
