//! The open tabs, finding one, and `safari.tabs`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::private::Addresses;
use super::{APP, TABS, ids};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Resolver, Search, is_selected, one_selected};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::text::{given, shorten};

const DEFAULT_LIMIT: usize = 100;
/// An address is cut to this length, as a `data:` address holds a whole file.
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
    pub window_urls: Arc<Vec<Value>>,
}

pub fn window(id: i64) -> Path {
    Path::app().to("windows").id(id)
}

impl Listed for Tab {
    const KEY: &'static str = "tabs";
}

impl Tab {
    /// Returns the tab's path, which is by position and so holds only just after the tabs were
    /// read.
    pub fn object(&self) -> Path {
        window(self.window).to("tabs").at(self.position - 1)
    }

    pub fn whole_url(&self) -> &Value {
        &self.window_urls[self.position - 1]
    }

    /// The whole address, which is empty for an empty tab.
    pub fn address(&self) -> &str {
        self.whole_url().text().unwrap_or_default()
    }

    pub fn label(&self) -> String {
        let url = self.url.as_deref().unwrap_or("empty");
        format!("{} ({})", shorten(&self.title, 60), shorten(url, 100))
    }
}

#[derive(Default)]
pub struct Tabs {
    /// From the front window to the back one, without those of private windows.
    open: Vec<Tab>,
    has_private: bool,
}

impl Tabs {
    /// Reads the tabs. Returns `None` if Safari is closed, and does not start it.
    pub async fn if_running(mac: &Mac, session: &mut Session) -> Result<Option<Self>> {
        if !session.is_running().await? {
            return Ok(None);
        }
        let (windows, keys) = (Path::app().to("windows"), ["id", "tabs.URL"]);
        let windows = session.columns(&windows, &keys, &["tabs.name"]).await?;
        let mut tabs = Vec::new();
        for row in windows.rows() {
            let window = row.get("id").number().unwrap_or_default() as i64;
            let urls = Arc::new(row.get("tabs.URL").items().to_vec());
            for (at, id) in ids::of_window(window, &urls).into_iter().enumerate() {
                let url = urls[at].text();
                let title = row.get("tabs.name").items().get(at).and_then(Value::text);
                tabs.push(Tab {
                    id,
                    title: title.unwrap_or_default().to_owned(),
                    url: url.and_then(given).map(|url| shorten(url, SHOWN_URL_CHARS)),
                    window,
                    position: at + 1,
                    selected: false,
                    window_urls: Arc::clone(&urls),
                });
            }
        }
        // A window such as Settings has no tabs, and so never counts as the front window here.
        if let Some(front) = tabs.first().map(|tab| tab.window) {
            let showing = session.all_or_null(&[current_position(front)]).await?;
            let showing = showing.first().and_then(Value::number);
            for tab in &mut tabs {
                tab.selected = tab.window == front && Some(tab.position as f64) == showing;
            }
        }
        let (addresses, count) = (Addresses::read(mac).await, tabs.len());
        tabs.retain(|tab| !addresses.is_private(&tab.window_urls));
        Ok(Some(Self {
            has_private: tabs.len() < count,
            open: tabs,
        }))
    }

    pub async fn read(mac: &Mac, session: &mut Session) -> Result<Self> {
        let tabs = Self::if_running(mac, session).await?;
        tabs.ok_or_else(|| Error::not_found("Safari is not running, so it has no tabs."))
    }

    pub async fn read_to_plan(mac: &Mac, context: &Context) -> Result<Self> {
        Self::read(mac, &mut APP.session_to_plan(mac, context).await?).await
    }

    pub fn at_address(&self, url: &str) -> impl Iterator<Item = &Tab> {
        self.open.iter().filter(move |tab| tab.address() == url)
    }

    /// Whether the window is open and not private.
    pub fn has_window(&self, id: i64) -> bool {
        self.open.iter().any(|tab| tab.window == id)
    }

    pub fn selected(&self) -> Result<Tab> {
        let selection = Vec::from_iter(self.open.iter().filter(|tab| tab.selected).cloned());
        if selection.is_empty() && self.has_private {
            return Err(Error::refused(
                "Safari's front window is private, so its tabs are not read or changed.",
            ));
        }
        one_selected("tab", APP.name, selection)
    }

    /// Finds a tab by its id, whole title or whole address. An empty name means `selected`.
    pub fn find(&self, name: &str) -> Result<Tab> {
        let Some(name) = given(name).map(str::trim).filter(|name| !is_selected(name)) else {
            return self.selected();
        };
        // Unlike a title, an address must match exactly, as another case can be another page.
        let address = |tab: &Tab| Vec::from_iter(tab.url.clone().filter(|url| url == name));
        let resolver = Resolver::new("tab", &self.open, |tab| &tab.title)
            .with_ids(|tab| &tab.id)
            .with_aliases(address)
            .with_detail(|tab| format!("window {}, position {}", tab.window, tab.position));
        let digits = name.strip_prefix(ids::PREFIX).unwrap_or_default();
        if u64::from_str_radix(digits, 16).is_err() {
            return resolver.one(name).cloned();
        }
        // A page chooses its own title, so an id is never compared with titles.
        let with_id = |id: &str| self.open.iter().find(|tab| tab.id == id);
        let found = Vec::from_iter(with_id(name).or_else(|| with_id(&ids::successor(name)?)));
        let advice = "That tab is closed, shows another page, or can no longer be told from \
                      another. List the tabs again.";
        resolver.with_advice(advice).only(name, found).cloned()
    }
}

/// The reads that [`urls_by_window`] takes.
pub fn layout() -> [Op; 2] {
    ["windows.id", "windows.tabs.URL"].map(|terms| Op::get(Path::app().to(terms)))
}

/// The windows that have tabs, front first, from the columns of their ids and addresses.
pub fn urls_by_window(layout: &[Value]) -> Vec<(i64, Vec<Value>)> {
    let [ids, urls] = layout else {
        return Vec::new();
    };
    let windows = ids.items().iter().zip(urls.items());
    let all = windows.filter_map(|(id, urls)| Some((id.number()? as i64, urls.items().to_vec())));
    all.filter(|(_, urls)| !urls.is_empty()).collect()
}

pub fn current_position(id: i64) -> Op {
    Op::get(window(id).to("current tab.index"))
}

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List or search the tabs open in Safari, by window.";
    Action::new(TABS, Effect::Read, description, mac, plan).keywords(
        "browser windows websites sites pages url address link title looking \
        browsing",
    )
}

#[derive(Serialize, JsonSchema)]
struct OpenTabs {
    #[serde(flatten)]
    tabs: Listing<Tab>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    not_running: bool,
}

async fn plan(mac: Arc<Mac>, input: Search, context: Context) -> Result<Planned<OpenTabs>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("List the tabs in Safari").commit(async move {
        let open = Tabs::if_running(&mac, &mut APP.session(&mac, &context).await?).await?;
        let not_running = open.is_none();
        let (open, query) = (open.unwrap_or_default(), input.query);
        let note = open.has_private.then_some("Private windows are left out.");
        let mut found = open.open;
        found.retain(|tab| query.matches(&[&tab.title, tab.url.as_deref().unwrap_or_default()]));
        // A tab's window and address outlast its id, which other tabs can change. Tabs that share
        // both are known by their ids, so after a change they may come again but are never skipped.
        let id_if_twin = |tab: &Tab| {
            let same = tab.window_urls.iter().filter(|url| *url == tab.whole_url());
            (same.count() > 1).then(|| tab.id.clone())
        };
        let tabs = page.list(
            &found,
            |tab| (tab.window, &tab.url, id_if_twin(tab)),
            Tab::clone,
        )?;
        Ok(Output::new(OpenTabs { tabs, not_running }).with_notes(note))
    }))
}
