//! `safari.reopen`, which only an undo calls, and the inverses of opening and closing a tab.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::tabs::{Tab, Tabs, layout, urls_by_window, window};
use super::{APP, CLOSE, OPEN, ids};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Batch, Mac};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::url::WebAddress;
use crate::text::{counted, given, shorten};

const REOPEN: &str = "safari.reopen";
/// The addresses that Safari gives a tab with no page.
const BLANK: [&str; 4] = ["", "about:blank", "favorites://", "topsites://"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Open closed tabs again.";
    Action::new(REOPEN, Effect::Write, description, mac, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    tabs: Vec<Closed>,
}

/// A tab that was closed. The journal stores it.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Closed {
    id: String,
    url: String,
    window: i64,
    position: usize,
    selected: bool,
    /// How many other tabs were left at its address.
    others: usize,
}

/// Whether a tab's page can be had again from its address. A local file or a `data:` address is not
/// opened by this server.
pub fn can_reopen(tab: &Tab) -> bool {
    let url = tab.address();
    BLANK.contains(&url) || url.starts_with("http") && WebAddress::parse(url).is_ok()
}

/// Returns the inverse of closing `tab`, which left `others` tabs at its address.
pub fn inverse_of_closing(tab: &Tab, others: usize) -> Inverse {
    if !can_reopen(tab) {
        return Inverse::Irreversible;
    }
    let closed = Closed {
        id: tab.id.clone(),
        url: tab.address().to_owned(),
        window: tab.window,
        position: tab.position,
        selected: tab.selected,
        others,
    };
    let is_open_again = false;
    Inverse::call(REOPEN, json!({"tabs": [closed]}))
        .of(&tab.id, tab.label(), State::of(&is_open_again))
        .batched("tabs")
}

/// Returns the inverse of opening the tab at `index` among a window's `urls`.
pub fn inverse_of_opening(window: i64, urls: &[Value], index: usize) -> Inverse {
    let id = ids::of_window(window, urls).swap_remove(index);
    let url = urls[index].text().unwrap_or_default();
    let name = shorten(given(url).unwrap_or("An empty tab"), 100);
    Inverse::call(CLOSE, json!({"ids": [id]}))
        .of(id, name, State::of(&url))
        .batched("ids")
}

/// A new tab can be without its address until the page starts to load, so this fills that in.
pub fn expect_address(urls: &mut [Value], index: usize, url: &str) {
    if urls[index].text().and_then(given).is_none() && !BLANK.contains(&url) {
        urls[index] = url.into();
    }
}

/// The address came from the user's own tab and not from the caller, so it can carry nothing away,
/// and this is no `send`.
async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Batch<Reopened>>> {
    let closed = input.tabs;
    let summary = format!("Reopen {} in Safari", counted(closed.len(), "tab"));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.acts_as(OPEN).changes_items(closed.len());
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        session.leave_app_running();
        let open = Tabs::if_running(&mac, &mut session).await?;
        let open = open.unwrap_or_default();
        let mut copies: HashMap<&str, usize> = HashMap::new();
        let mut places = Vec::new();
        for tab in &closed {
            let count = (copies.entry(&tab.url)).or_insert(open.at_address(&tab.url).count());
            let untouched = context.check_untouched(&tab.id, || *count > tab.others);
            *count += usize::from(untouched.is_ok());
            places.push(untouched.map(|()| (0, 0)));
        }
        // A tab can only be added at the end, so those of a window are added from left to right.
        let mut order = Vec::from_iter((0..closed.len()).filter(|at| places[*at].is_ok()));
        order.sort_by_key(|at| (closed[*at].window, closed[*at].position));
        let mut windows = HashMap::<i64, i64>::new();
        let mut now = urls_by_window(&session.all(&layout()).await?);
        let mut halt = None;
        for at in order {
            let tab = &closed[at];
            let own = open.has_window(tab.window).then_some(tab.window);
            let target = own.or(windows.get(&tab.window).copied());
            places[at] = match halt.clone() {
                Some(error) => Err(error),
                None => add_tab(&mut session, target, &tab.url, &mut now).await,
            };
            match &places[at] {
                Ok((id, _)) => drop(windows.insert(tab.window, *id)),
                Err(error) => halt = Some(error.clone()).filter(|it| it.concerns_app()),
            }
        }
        let mut shown = Vec::new();
        for (tab, place) in closed.iter().zip(&places) {
            if let Ok((id, index)) = *place {
                expect_address(urls_of(&mut now, id), index, &tab.url);
                let show = Op::set(window(id), "current tab", window(id).to("tabs").at(index));
                shown.extend(tab.selected.then(|| show.may_fail()));
            }
        }
        // The tabs are open by now, whether or not one of them comes to the front.
        if !shown.is_empty() {
            let _ = session.each(&shown).await;
        }
        let (mut outcomes, mut inverses) = (Vec::new(), Vec::new());
        for (tab, place) in closed.iter().zip(places) {
            outcomes.push(place.map(|(id, index)| {
                let inverse = inverse_of_opening(id, urls_of(&mut now, id), index);
                inverses.push(inverse.formerly(&tab.id));
                let url = tab.url.clone();
                Reopened { url }
            }));
        }
        let names = Vec::from_iter(closed.iter().map(|tab| tab.url.clone()));
        let mut output = Batch::output(&names, outcomes)?;
        output.inverses = inverses;
        Ok(output.with_notes([
            "A reopened tab is the last of its window, and has lost its history and anything typed.",
        ]))
    }))
}

#[derive(Serialize, JsonSchema)]
struct Reopened {
    url: String,
}

fn urls_of(windows: &mut [(i64, Vec<Value>)], id: i64) -> &mut [Value] {
    let found = windows.iter_mut().find(|(own, _)| *own == id);
    &mut found.expect("add_tab keeps each window that it adds to").1
}

/// Opens a tab at the end of a window, or in a new one. `windows` holds each window's addresses, and
/// gets that one's anew. Returns the window's id and the tab's index.
pub async fn add_tab(
    session: &mut Session,
    target: Option<i64>,
    url: &str,
    windows: &mut Vec<(i64, Vec<Value>)>,
) -> Result<(i64, usize)> {
    let page = Value::record(given(url).map(|url| ("URL", url.into())));
    let create = match target {
        Some(id) => Op::create(window(id).to("tabs"), "tab", page),
        None => Op::create(Path::app().to("documents"), "document", page),
    };
    session.one(create).await?;
    let before = &*windows;
    let is_grown = |(id, urls): &(i64, Vec<Value>)| match before.iter().find(|(old, _)| old == id) {
        Some((_, old)) => target == Some(*id) && urls.len() > old.len(),
        None => target.is_none(),
    };
    let has_opened = |now: &[Value]| urls_by_window(now).iter().any(is_grown);
    let after = urls_by_window(&session.read_back("open it", &layout(), &has_opened).await?);
    let (id, urls) = after
        .into_iter()
        .find(is_grown)
        .expect("it was just read back");
    let index = urls.len() - 1;
    windows.retain(|(old, _)| *old != id);
    windows.push((id, urls));
    Ok((id, index))
}
