//! `terminal.tabs`, and finding one tab.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{TABS, app, reading};
use crate::action::{BoxFuture, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, TableRead, Value};
use crate::text::{fold, quoted};

const COLUMNS: [&str; 4] = ["tabs.tty", "tabs.busy", "tabs.selected", "tabs.processes"];

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    total: usize,
    tabs: Vec<Tab>,
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_running: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Tab {
    id: String,
    /// Its window's.
    title: String,
    /// Empty once its shell has ended.
    processes: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    busy: bool,
    /// The one that shows in the front window.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    selected: bool,
    #[serde(skip)]
    pub tty: String,
    #[serde(skip)]
    pub path: Path,
}

pub async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(50, &context)?;
    Ok(reading("List Terminal's tabs".to_owned(), async move {
        let mut session = mac.engine.session(&app(), &context.cancel).await?;
        // Starting Terminal would open a shell.
        let not_running = !session.is_running().await?;
        let mut tabs = if not_running {
            Vec::new()
        } else {
            all(&mut session).await?
        };
        let mut words = Words::new(&input.query);
        tabs.retain(|tab| words.are_in(&format!("{} {}", tab.title, tab.processes.join(" "))));
        let total = tabs.len();
        let (tabs, next_cursor) = page.take(tabs.into_iter(), |tab| tab);
        let listing = Listing {
            total,
            tabs,
            next_cursor,
            not_running,
        };
        Ok(Output::of(&listing).written_by_others())
    }))
}

/// A tab whose shell has ended keeps the name of its tty, which macOS then gives to another.
pub fn id_of(window: Option<&Value>, tty: &str) -> String {
    let tty = tty.trim_start_matches("/dev/");
    window.map_or_else(
        || tty.to_owned(),
        |window| format!("{}-{tty}", window.to_json()),
    )
}

/// By id, tty, title or `selected`.
pub async fn find(session: &mut Session, wanted: &str) -> Result<Tab> {
    if !session.is_running().await? {
        return Err(Error::not_found(
            "Terminal is not running, so it has no tabs.",
        ));
    }
    let name = fold(wanted);
    let mut tabs = all(session).await?;
    tabs.retain(|tab| match &*name {
        "selected" => tab.selected,
        _ => [&tab.id, &tab.tty, &id_of(None, &tab.tty), &fold(&tab.title)].contains(&&name),
    });
    if tabs.len() > 1 {
        let ids: Vec<_> = tabs.iter().map(|tab| &*tab.id).collect();
        return Err(Error::bad_input(format!(
            "Several tabs match {}. Give an id: {}.",
            quoted(wanted),
            ids.join(", ")
        )));
    }
    tabs.pop().ok_or_else(|| {
        Error::not_found(format!(
            "Terminal has no tab {}. {TABS} lists them.",
            quoted(wanted)
        ))
    })
}

async fn all(session: &mut Session) -> Result<Vec<Tab>> {
    let windows = Path::app().to("windows");
    let read = TableRead {
        collection: windows.clone(),
        keys: &["id", "tabs.tty"],
        columns: &[&["name"], &COLUMNS[..]].concat(),
    };
    let table = session.table(&read).await?;
    table.require(&["id", "name"])?;
    let mut tabs: Vec<Tab> = Vec::new();
    for row in table.rows().filter(|row| *row.get("id") != Value::Null) {
        let (window, title) = (windows.id(row.get("id").clone()), row.text("name"));
        let cells = if table.failures().next().is_none() {
            COLUMNS.map(|column| row.get(column).clone()).into()
        } else {
            // Terminal can keep a nameless window that has no tabs, which fails a read of them all.
            let results = session
                .each(&COLUMNS.map(|column| Op::get(window.to(column))))
                .await?;
            match results
                .into_iter()
                .collect::<std::result::Result<Vec<_>, _>>()
            {
                Ok(cells) => cells,
                Err(_) if title.is_empty() => continue,
                Err(error) => return Err(error.explain("Terminal")),
            }
        };
        let is_front = tabs.is_empty();
        for (index, tty) in cells[0].items().iter().enumerate() {
            let cell = |column: usize| cells[column].items().get(index).unwrap_or(&Value::Null);
            let tty = tty.text().unwrap_or_default();
            tabs.push(Tab {
                id: id_of(Some(row.get("id")), tty),
                title: title.to_owned(),
                busy: cell(1).flag() == Some(true),
                selected: is_front && cell(2).flag() == Some(true),
                processes: cell(3)
                    .items()
                    .iter()
                    .filter_map(Value::text)
                    .map(str::to_owned)
                    .collect(),
                tty: tty.to_owned(),
                path: window.to("tabs").at(index),
            });
        }
    }
    Ok(tabs)
}
