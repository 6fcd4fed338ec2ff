//! `safari.open`, `safari.switch` and `safari.close`: changing which tabs are open and in front.

use std::collections::HashSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::reopen::{add_tab, can_reopen, expect_address, inverse_of_closing, inverse_of_opening};
use super::tabs::{Tab, Tabs, current_position, layout, urls_by_window, window};
use super::{APP, CLOSE, OPEN, fetch_plan, ids};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Batch, Edit, Editor, Mac, ReadBack, Undo, check_batch_size};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::counted;
use crate::text::url::WebAddress;

const SWITCH: &str = "safari.switch";

pub fn open_action(mac: &Arc<Mac>) -> Action {
    let description = "Open a web address in a new Safari tab or window.";
    Action::new(OPEN, Effect::Send, description, mac, open)
        .keywords("browser website site url link visit go navigate browse load")
}

#[derive(Deserialize, JsonSchema)]
struct OpenInput {
    /// http or https.
    url: String,
    new_window: Option<bool>,
}

/// It has no tab id, as that would end at the first redirect. The tab is now `selected`.
#[derive(Serialize, JsonSchema)]
struct Opened {
    url: String,
}

async fn open(mac: Arc<Mac>, input: OpenInput, context: Context) -> Result<Planned<Opened>> {
    let address = WebAddress::parse(&input.url)?;
    let plan = fetch_plan("Open a web page in Safari", &address);
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        session.leave_app_running();
        let mut windows = urls_by_window(&session.all(&layout()).await?);
        // An attempt whose outcome is unknown has left its tab at the end of a window, if anywhere.
        let is_left = |(_, urls): &&(i64, Vec<Value>)| {
            urls.last().and_then(Value::text) == Some(&address.url)
        };
        let earlier = (context.doubtful_attempt())
            .and_then(|_| windows.iter().find(is_left))
            .map(|(id, urls)| (*id, urls.len() - 1));
        let front = windows.first().filter(|_| input.new_window != Some(true));
        let front = front.map(|(id, _)| *id);
        let (id, index) = match earlier {
            Some(place) => place,
            None => add_tab(&mut session, front, &address.url, &mut windows).await?,
        };
        let mut urls = windows.into_iter().filter(|(own, _)| *own == id);
        let mut urls = urls.next().expect("the tab's window").1;
        expect_address(&mut urls, index, &address.url);
        let note = match show(&mut session, id, index + 1).await {
            Ok(()) => "It is the `selected` tab, and may still be loading.".to_owned(),
            Err(error) => format!("It is open, but may not be in front. {error}"),
        };
        let repeat =
            earlier.map(|_| "The earlier attempt had opened it, so no other tab was opened.");
        Ok(Output::new(Opened { url: address.url })
            .with_notes([note])
            .with_notes(repeat)
            .with_inverse(inverse_of_opening(id, &urls, index)))
    }))
}

async fn show(session: &mut Session, id: i64, position: usize) -> Result<()> {
    let tab = window(id).to("tabs").at(position - 1);
    let steps = [
        Op::set(window(id), "current tab", tab),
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

pub fn switch_action(mac: &Arc<Mac>) -> Action {
    let description = "Bring one of Safari's tabs to the front.";
    Action::new(SWITCH, Effect::Write, description, mac, switch)
        .keywords("browser go back jump focus select show page")
}

#[derive(Deserialize, JsonSchema)]
struct SwitchInput {
    /// A tab's id or title.
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct Switched {
    #[serde(flatten)]
    tab: Tab,
    #[serde(flatten)]
    undo: Undo<Front>,
}

#[derive(Serialize, JsonSchema)]
struct Front {
    id: String,
}

async fn switch(mac: Arc<Mac>, input: SwitchInput, context: Context) -> Result<Planned<Switched>> {
    let tab = Tabs::read_to_plan(&mac, &context).await?.find(&input.id)?;
    let mut plan = Plan::new(Effect::Write, "Switch to a tab in Safari");
    plan.add_target("Tab", tab.label()).changes_items(0);
    Ok(plan.commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let tabs = Tabs::read(&mac, &mut session).await?;
        let mut tab = tabs.find(&tab.id)?;
        show(&mut session, tab.window, tab.position).await?;
        let unchanged = std::mem::replace(&mut tab.selected, true);
        let front = tabs.selected().ok().filter(|_| !unchanged);
        let previous = front.map(|tab| Front { id: tab.id });
        let undo = Undo {
            unchanged,
            previous,
        };
        Ok(Output::new(Switched { tab, undo }).with_inverse(Inverse::NOTHING))
    }))
}

pub fn close_action(mac: &Arc<Mac>) -> Action {
    let description = "Close tabs in Safari. Returns their addresses.";
    Action::new(CLOSE, Effect::Write, description, mac, close)
        .keywords("browser shut tidy clean duplicates pages websites")
}

#[derive(Deserialize, JsonSchema)]
struct CloseInput {
    /// Tab ids or titles, or `selected`.
    ids: Vec<String>,
}

async fn close(mac: Arc<Mac>, input: CloseInput, context: Context) -> Result<Planned<Batch<Tab>>> {
    check_batch_size(input.ids.len())?;
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let tabs = Tabs::read(&mac, &mut session).await?;
    let find = |id: &String| match id.trim() {
        "" => Err(Error::bad_input(
            "An id is empty. For the front tab, give `selected`.",
        )),
        id => {
            let tab = tabs.find(id)?;
            context.check_untouched(id, || tab.address())?;
            Ok(tab)
        }
    };
    let found = input.ids.iter().map(find).collect();
    let edit = Edit::new(input.ids, found)?.without_repeats(|tab| tab.id.clone());
    let labels = Vec::from_iter(edit.changes().map(Tab::label));
    let summary = format!("Close {} in Safari", counted(labels.len(), "tab"));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.changes_items(labels.len()).add_items("Tab", labels);
    if !edit.changes().all(can_reopen) {
        plan.add_effect(Effect::Delete)
            .add_warning("A tab that does not show a web address cannot be reopened.");
    }
    for tab in Vec::from_iter(edit.changes()) {
        if may_hold_typing(&mut session, tab).await? {
            plan.add_effect(Effect::Delete)
                .extend_summary(". Anything typed there and not yet sent or saved will be lost");
            break;
        }
    }
    Ok(plan.commit(async move {
        let mac = &*mac;
        let open = |context| async move {
            let mut session = APP.session(mac, &context).await?;
            Ok(TabCloser {
                tabs: Tabs::read(mac, &mut session).await?,
                session,
                closed: HashSet::new(),
            })
        };
        edit.apply(&context, open).await
    }))
}

/// Whether the user could have typed into the tab's page. Safari does not tell whether they have,
/// and the source is the page as it was fetched, to which any script may have added fields.
async fn may_hold_typing(session: &mut Session, tab: &Tab) -> Result<bool> {
    const SIGNS: [&str; 6] = [
        "<input",
        "<textarea",
        "contenteditable",
        "<script",
        "<iframe",
        "<frame",
    ];
    let Some(url) = &tab.url else {
        return Ok(false);
    };
    let read = Op::get(tab.object().to("source"));
    let Ok(source) = session.try_one(read).await? else {
        return Ok(true);
    };
    let source = source.text().unwrap_or_default().to_ascii_lowercase();
    // A PDF may be a form. Any other tab without a source has no page loaded.
    let is_pdf = source.is_empty() && url.to_ascii_lowercase().contains(".pdf");
    Ok(is_pdf || SIGNS.iter().any(|sign| source.contains(sign)))
}

struct TabCloser {
    session: Session,
    /// The tabs as they were before any was closed, since closing one can change another's id.
    tabs: Tabs,
    /// The window, and the position in `tabs`, of each tab that this call has closed.
    closed: HashSet<(i64, usize)>,
}

impl TabCloser {
    fn is_closed(&self, window: i64, position: usize) -> bool {
        self.closed.contains(&(window, position))
    }

    /// The tab's position in its window now, from 0.
    fn index(&self, tab: &Tab) -> usize {
        let to_its_left = (1..tab.position).filter(|at| !self.is_closed(tab.window, *at));
        to_its_left.count()
    }

    /// The addresses that the tab's window should hold now.
    fn expected_urls<'a>(&self, tab: &'a Tab) -> impl Iterator<Item = &'a Value> {
        let open = (1..)
            .zip(&*tab.window_urls)
            .filter(|(position, _)| !self.is_closed(tab.window, *position));
        open.map(|(_, url)| url)
    }
}

fn read_urls(tab: &Tab) -> [Op; 1] {
    [Op::get(window(tab.window).to("tabs.URL"))]
}

impl Editor for TabCloser {
    type Change = Tab;
    type Done = Tab;

    async fn is_current(&mut self, tab: &mut Tab) -> Result<bool> {
        *tab = self.tabs.find(&tab.id)?;
        let now = self.session.all_or_null(&read_urls(tab)).await?;
        Ok(self.expected_urls(tab).eq(now[0].items()))
    }

    async fn write(&mut self, tab: &mut Tab) -> Result<()> {
        let object = window(tab.window).to("tabs").at(self.index(tab));
        let close = Op::command("close", Some(object.into()), []);
        self.session.one(close).await.map(drop)
    }

    async fn read_back(&mut self, tab: &Tab) -> Result<ReadBack<Tab>> {
        let now = self.session.all_or_null(&read_urls(tab)).await?;
        let is_its_url = |url: &&Value| *url == tab.whole_url();
        let copies = now[0].items().iter().filter(is_its_url).count();
        if copies >= self.expected_urls(tab).filter(is_its_url).count() {
            let error = self
                .session
                .unconfirmed("close the tab", "It is still open.");
            return Ok(ReadBack::Pending(error));
        }
        let urls = self.expected_urls(tab).cloned().collect();
        ids::learn_closed(tab.window, urls, self.index(tab));
        self.closed.insert((tab.window, tab.position));
        let others = self.tabs.at_address(tab.address());
        let others = others.filter(|it| !self.is_closed(it.window, it.position));
        let inverse = inverse_of_closing(tab, others.count());
        Ok(ReadBack::Applied(tab.clone(), inverse))
    }
}
