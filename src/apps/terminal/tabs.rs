//! Terminal's tabs: their ids, finding one, and `terminal.tabs`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::APP;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Resolver, Search, is_selected, one_selected};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

const DEFAULT_LIMIT: usize = 50;
const COLUMNS: [&str; 4] = ["tabs.tty", "tabs.busy", "tabs.selected", "tabs.processes"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List Terminal's tabs, front window first, with what each is running.";
    Action::new("terminal.tabs", Effect::Read, description, mac, plan)
        .keywords("shell console sessions windows open busy tty ssh processes")
}

#[derive(Serialize, JsonSchema)]
struct OpenTabs {
    #[serde(flatten)]
    tabs: Listing<Tab>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_running: bool,
}

#[derive(Clone, Serialize, JsonSchema)]
pub struct Tab {
    pub id: String,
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

impl Listed for Tab {
    const KEY: &'static str = "tabs";
}

async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned<OpenTabs>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("List Terminal's tabs").commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        // Starting Terminal would open a shell.
        let not_running = !session.is_running().await?;
        let mut tabs = if not_running {
            Vec::new()
        } else {
            all(&mut session).await?
        };
        tabs.retain(|tab| input.query.matches(&[&tab.title, &tab.processes.join(" ")]));
        let tabs = page.list(&tabs, |tab| &tab.id, Tab::clone)?;
        Ok(Output::new(OpenTabs { tabs, not_running }))
    }))
}

/// Makes a tab's id from its window and its tty. The tty alone is not enough: a tab whose shell has
/// ended keeps the name of its tty, which macOS then gives to another tab.
pub fn id_of(window: Option<&Value>, tty: &str) -> String {
    let tty = tty.trim_start_matches("/dev/");
    window.map_or_else(
        || tty.to_owned(),
        |window| format!("{}-{tty}", window.to_json()),
    )
}

/// Finds a tab by its id, its tty, its whole title or `selected`.
pub async fn find(session: &mut Session, wanted: &str) -> Result<Tab> {
    if !session.is_running().await? {
        return Err(Error::not_found(
            "Terminal is not running, so it has no tabs.",
        ));
    }
    let mut tabs = all(session).await?;
    if is_selected(wanted) {
        tabs.retain(|tab| tab.selected);
        return one_selected("tab", APP.name, tabs);
    }
    // The titles are only aliases, so that an error does not show those of other tabs.
    let resolver = Resolver::new("tab", &tabs, |tab| id_of(None, &tab.tty))
        .with_ids(|tab| &tab.id)
        .with_aliases(|tab| vec![tab.tty.clone(), tab.title.clone()])
        .with_advice("terminal.tabs lists them.");
    resolver.one(wanted).cloned()
}

async fn all(session: &mut Session) -> Result<Vec<Tab>> {
    let windows = Path::app().to("windows");
    let columns = [&["name"], &COLUMNS[..]].concat();
    let table = session
        .table(&windows, &["id", "tabs.tty"], &columns)
        .await?;
    table.require(&["id", "name"])?;
    let mut tabs: Vec<Tab> = Vec::new();
    for row in table.rows().filter(|row| *row.get("id") != Value::Null) {
        let (window, title) = (windows.id(row.get("id").clone()), row.text("name"));
        let cells: Vec<Value> = if table.failures().next().is_none() {
            COLUMNS.map(|column| row.get(column).clone()).into()
        } else {
            // Terminal can keep a nameless window with no tabs, which fails a bulk read of the
            // windows.
            let reads = COLUMNS.map(|column| Op::get(window.to(column)));
            match session.each(&reads).await?.into_iter().collect() {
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
