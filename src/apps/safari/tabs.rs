//! The open tabs, the ids that we give them, and `safari.tabs`.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::{app, session};
use crate::action::{Context, Output, Planned};
use crate::apps::eventkit::{choose, nearly};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Reading;
use crate::apps::kit::legacy::words::{Search, Words, comparable};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, TableRead, Value};
use crate::policy::Effect;
use crate::text::{given, quoted, shorten};

const SELECTED: &str = "selected";
const ID_PREFIX: &str = "tab-";
/// A `data:` address holds a whole file.
const SHOWN_URL_CHARS: usize = 4000;

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Tab {
    pub id: String,
    pub title: String,
    /// Absent for an empty tab.
    pub url: Option<String>,
    pub window: i64,
    /// From 1, on the left.
    pub position: usize,
    /// The tab showing in the front window.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub selected: bool,
    /// The addresses of all its window's tabs, as they were read with it.
    #[serde(skip)]
    pub row: Arc<Vec<Value>>,
}

pub fn window(id: i64) -> Path {
    Path::app().to("windows").id(id)
}

impl Tab {
    /// By position, so it is good only just after the tabs were read.
    pub fn object(&self) -> Path {
        window(self.window).to("tabs").at(self.position - 1)
    }

    pub fn whole_url(&self) -> &Value {
        &self.row[self.position - 1]
    }

    pub fn target(&self) -> (&'static str, String) {
        let url = self.url.as_deref().unwrap_or("empty");
        (
            "Tab",
            format!("{} ({})", shorten(&self.title, 60), shorten(url, 100)),
        )
    }
}

/// From the front window back.
#[derive(Default)]
pub struct Tabs(pub Vec<Tab>);

impl Tabs {
    /// None if Safari is closed, and it stays closed.
    pub async fn if_running(session: &mut Session) -> Result<Option<Self>> {
        if !session.is_running().await? {
            return Ok(None);
        }
        let read = TableRead {
            collection: Path::app().to("windows"),
            keys: &["id", "tabs.URL"],
            columns: &["tabs.name"],
        };
        let windows = session.table(&read).await?;
        windows.require(&["id", "tabs.URL", "tabs.name"])?;
        let mut copies: HashMap<Option<&str>, usize> = HashMap::new();
        for url in windows.rows().flat_map(|row| row.get("tabs.URL").items()) {
            *copies.entry(url.text()).or_default() += 1;
        }
        let mut tabs = Vec::new();
        for row in windows.rows() {
            let window = row.get("id").number().unwrap_or_default() as i64;
            let urls = Arc::new(row.get("tabs.URL").items().to_vec());
            for (at, url) in urls.iter().map(Value::text).enumerate() {
                let title = row.get("tabs.name").items().get(at).and_then(Value::text);
                tabs.push(Tab {
                    id: id_of(window, &urls, at, copies[&url]),
                    title: title.unwrap_or_default().to_owned(),
                    url: url.and_then(given).map(|url| shorten(url, SHOWN_URL_CHARS)),
                    window,
                    position: at + 1,
                    selected: false,
                    row: Arc::clone(&urls),
                });
            }
        }
        // A window such as Settings has no tabs, and so is never the front one here.
        if let Some(front) = tabs.first().map(|tab| tab.window) {
            let showing = session.all_or_null(&[current_position(front)]).await?;
            let showing = showing.first().and_then(Value::number);
            for tab in &mut tabs {
                tab.selected = tab.window == front && Some(tab.position as f64) == showing;
            }
        }
        Ok(Some(Self(tabs)))
    }

    pub async fn read(session: &mut Session) -> Result<Self> {
        let tabs = Self::if_running(session).await?;
        tabs.ok_or_else(|| Error::not_found("Safari is not running, so it has no tabs."))
    }

    /// A plan's errors and preview show titles, so the rules for listing tabs bind it.
    pub async fn read_to_plan(mac: &Mac, context: &Context) -> Result<Self> {
        let reading = Reading {
            action: "safari.tabs",
            app: app(),
            summary: "Look up a tab in Safari",
            reads_content: true,
        };
        reading.admit(context).await?;
        Self::read(&mut session(mac, context).await?).await
    }

    /// By id, `selected` (which none stands for), or a whole title or address.
    pub fn find(&self, name: Option<&str>) -> Result<Tab> {
        let name = name.and_then(given).unwrap_or(SELECTED).trim();
        let mut tabs = self.0.iter().cloned();
        if name.eq_ignore_ascii_case(SELECTED) {
            let selected = tabs.find(|tab| tab.selected);
            return selected.ok_or_else(|| Error::not_found("Safari is showing no tab."));
        }
        // A page chooses its own title, so an id is never compared with those.
        if name
            .strip_prefix(ID_PREFIX)
            .is_some_and(|rest| u64::from_str_radix(rest, 16).is_ok())
        {
            return tabs.find(|tab| tab.id == name).ok_or_else(|| {
                Error::not_found(format!(
                    "The tab {} is closed, shows another page, or can no longer be told from another. List the tabs again.",
                    quoted(name)
                ))
            });
        }
        let wanted = comparable(name);
        let named =
            tabs.filter(|tab| tab.url.as_deref() == Some(name) || comparable(&tab.title) == wanted);
        let named: Vec<_> = named.collect();
        if named.is_empty() {
            let mut words = Words::new(name);
            let near = self.0.iter().filter(|tab| words.are_in(&tab.title));
            let shown = near.map(|tab| format!("{} ({})", tab.id, quoted(&tab.title)));
            return Err(nearly("tab", name, shown, Vec::new()));
        }
        choose("tab", name, named, |tab| {
            format!(
                "{} (window {}, position {})",
                tab.id, tab.window, tab.position
            )
        })
    }
}

pub fn current_position(id: i64) -> Op {
    Op::get(window(id).to("current tab.index"))
}

/// Safari gives tabs no id. A tab alone at its address is known by that and its window, wherever it
/// moves there. Twins differ only in position, so their ids end with any change to their window.
fn id_of(window: i64, urls: &[Value], at: usize, copies: usize) -> String {
    let mut hasher = DefaultHasher::new();
    (window, urls[at].text(), copies).hash(&mut hasher);
    if copies > 1 {
        at.hash(&mut hasher);
        urls.iter().for_each(|url| url.text().hash(&mut hasher));
    }
    format!("{ID_PREFIX}{:012x}", hasher.finish() >> 16)
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listing {
    total: usize,
    tabs: Vec<Tab>,
    next_cursor: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_running: bool,
}

pub async fn list(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned> {
    let page = input.page(100, &context)?;
    let mut plan = Planned::legacy(Effect::Read, "List the tabs in Safari", async move {
        let open = Tabs::if_running(&mut session(&mac, &context).await?).await?;
        let not_running = open.is_none();
        let Tabs(mut found) = open.unwrap_or_default();
        let mut words = Words::new(&input.query);
        found.retain(|tab| {
            let url = tab.url.as_deref().unwrap_or_default();
            words.are_in(&format!("{}\n{url}", tab.title))
        });
        let total = found.len();
        let (tabs, next_cursor) = page.take(found.into_iter(), |tab| tab);
        Ok(Output::of(&Listing {
            total,
            tabs,
            next_cursor,
            not_running,
        })
        .written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}
