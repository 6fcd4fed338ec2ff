//! `safari.open`, `safari.switch` and `safari.close`.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::address::Address;
use super::session;
use super::tabs::{Tab, Tabs, current_position, window};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::{halts, require_any};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;
use crate::text::counted;

#[derive(Deserialize, JsonSchema)]
pub struct Open {
    /// http or https.
    url: String,
    new_window: Option<bool>,
}

/// It has no tab id, as that would end at the first redirect. The tab is now `selected`.
#[derive(Serialize, JsonSchema)]
pub struct Opened {
    url: String,
}

pub async fn open(mac: Arc<Mac>, input: Open, context: Context) -> Result<Planned> {
    let address = Address::parse(&input.url)?;
    Ok(address
        .draft("Open a web page in Safari")
        .committing(async move {
            let mut session = session(&mac, &context).await?;
            session.leave_app_running();
            let windows = Path::app().to("windows");
            let layout = [Op::get(windows.to("id")), Op::get(windows.to("tabs.URL"))];
            let before = tab_counts(&session.all(&layout).await?);
            let front = before.first().filter(|_| input.new_window != Some(true));
            let page = Value::record([("URL", address.url.as_str().into())]);
            let create = match front {
                Some((id, _)) => Op::create(window(*id).to("tabs"), "tab", page),
                None => Op::create(Path::app().to("documents"), "document", page),
            };
            session.one(create).await?;
            let grown = |layout: &[Value]| {
                tab_counts(layout)
                    .into_iter()
                    .find(|(id, count)| match front {
                        Some((front, old)) => id == front && count > old,
                        None => before.iter().all(|(old, _)| old != id),
                    })
            };
            let after = session
                .read_back("open it", &layout, &|now| grown(now).is_some())
                .await?;
            let (id, last) = grown(&after).unwrap_or_default();
            let shown = show(&mut session, id, last).await;
            let note = match shown {
                Ok(()) => "It is the `selected` tab, and may still be loading.".to_owned(),
                Err(error) => format!("It is open, but may not be in front. {error}"),
            };
            Ok(Output::of(&Opened { url: address.url }).with_notes([note]))
        }))
}

/// The windows that have tabs, front first, from the columns of their ids and addresses.
fn tab_counts(layout: &[Value]) -> Vec<(i64, usize)> {
    let [ids, urls] = layout else {
        return Vec::new();
    };
    let windows = ids.items().iter().zip(urls.items());
    let counts = windows.filter_map(|(id, urls)| Some((id.number()? as i64, urls.items().len())));
    counts.filter(|(_, count)| *count > 0).collect()
}

async fn show(session: &mut Session, id: i64, position: usize) -> Result<()> {
    let steps = [
        Op::set(
            window(id),
            "current tab",
            window(id).to("tabs").at(position - 1),
        ),
        Op::set(window(id), "index", 1),
        Op::command("activate", None, []),
    ];
    session.all(&steps).await?;
    let reads = [current_position(id), Op::get(window(id).to("index"))];
    let wanted = [Value::Number(position as f64), Value::Number(1.0)];
    session
        .read_back("show the tab", &reads, &|now| now == wanted)
        .await
        .map(drop)
}

#[derive(Deserialize, JsonSchema)]
pub struct Switch {
    /// A tab's id or title.
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Switched {
    #[serde(flatten)]
    tab: Tab,
    /// It was Safari's front tab already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Front>,
}

#[derive(Serialize, JsonSchema)]
struct Front {
    id: String,
}

pub async fn switch(mac: Arc<Mac>, input: Switch, context: Context) -> Result<Planned> {
    let tab = Tabs::read_to_plan(&mac, &context)
        .await?
        .find(Some(&input.id))?;
    let mut plan = Planned::legacy_draft(Effect::Write, "Switch to a tab in Safari");
    plan.targets.push(tab.target());
    Ok(plan.committing(async move {
        let mut session = session(&mac, &context).await?;
        let tabs = Tabs::read(&mut session).await?;
        let mut tab = tabs.find(Some(&tab.id))?;
        show(&mut session, tab.window, tab.position).await?;
        let unchanged = std::mem::replace(&mut tab.selected, true);
        let front = tabs.find(None).ok().filter(|_| !unchanged);
        let previous = front.map(|tab| Front { id: tab.id });
        Ok(Output::of(&Switched {
            tab,
            unchanged,
            previous,
        })
        .written_by_others())
    }))
}

#[derive(Deserialize, JsonSchema)]
pub struct Close {
    /// Tab ids or titles, or `selected`.
    ids: Vec<String>,
}

pub async fn close(mac: Arc<Mac>, input: Close, context: Context) -> Result<Planned> {
    if input.ids.iter().any(|id| id.trim().is_empty()) {
        return Err(Error::bad_input(
            "An id is empty. For the front tab, give `selected`.",
        ));
    }
    let tabs = Tabs::read_to_plan(&mac, &context).await?;
    let planned: Vec<_> = input.ids.iter().map(|id| tabs.find(Some(id))).collect();
    require_any(&input.ids, &planned)?;
    let targets: Vec<_> = distinct(&planned).into_iter().map(Tab::target).collect();
    let mut plan = Planned::legacy_draft(
        Effect::Write,
        format!("Close {} in Safari", counted(targets.len(), "tab")),
    );
    (plan.items_changed, plan.targets) = (targets.len(), targets);
    Ok(plan.committing(async move {
        let mut session = session(&mac, &context).await?;
        let tabs = Tabs::read(&mut session).await?;
        let found: Vec<_> = planned
            .into_iter()
            .map(|tab| tabs.find(Some(&tab?.id)))
            .collect();
        let order = distinct(&found);
        let (mut rows, mut done) = (HashMap::new(), Vec::new());
        for tab in &order {
            let row = rows.entry(tab.window).or_insert_with(|| tab.row.to_vec());
            done.push(match halts(&done) {
                Ok(()) => close_one(&mut session, tab, row).await,
                halted => halted,
            });
        }
        let done: HashMap<_, _> = order.iter().map(|tab| tab.id.clone()).zip(done).collect();
        let outcome = |tab: Result<Tab>| tab.and_then(|tab| done[&tab.id].clone().map(|()| tab));
        let closed = Batch::of(&input.ids, found.into_iter().map(outcome).collect())?;
        Ok(Output::of(&closed).written_by_others())
    }))
}

/// Each tab once, from the right, so that closing one moves none of the rest.
fn distinct(found: &[Result<Tab>]) -> Vec<&Tab> {
    let mut tabs: Vec<_> = found.iter().flatten().collect();
    tabs.sort_by_key(|tab| (tab.window, Reverse(tab.position)));
    tabs.dedup_by_key(|tab| (tab.window, tab.position));
    tabs
}

/// `row` is what the tab's window should hold now, and loses the tab once it has gone.
async fn close_one(session: &mut Session, tab: &Tab, row: &mut Vec<Value>) -> Result<()> {
    let urls = [Op::get(window(tab.window).to("tabs.URL"))];
    if session.all_or_null(&urls).await?[0].items() != *row {
        return Err(Error::failed(
            "Its window changed meanwhile, so it was not closed. List the tabs again.",
        ));
    }
    session
        .one(Op::command("close", Some(tab.object().into()), []))
        .await?;
    let copies = |urls: &[Value]| urls.iter().filter(|url| *url == tab.whole_url()).count();
    let is_gone = |now: &[Value]| copies(now[0].items()) < copies(row);
    session.read_back("close the tab", &urls, &is_gone).await?;
    row.remove(tab.position - 1);
    Ok(())
}
