//! What is inside a tab: `safari.read` and `safari.run_javascript`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs::{Tab, Tabs};
use super::{APP, OPEN};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, PagedFrom, Unread};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;
use crate::text::html::restore_meaning;
use crate::text::{given, split_chars};

const READ: &str = "safari.read";
const RUN_JAVASCRIPT: &str = "safari.run_javascript";
/// Text is paged in pieces of this size.
const PIECE_CHARS: usize = 250;
/// The number of Safari's error for "Allow JavaScript from Apple Events" being off.
const JAVASCRIPT_IS_OFF: i32 = 8;

pub fn read_action(mac: &Arc<Mac>) -> Action {
    let description = "Read the web page open in Safari.";
    Action::new(READ, Effect::Read, description, mac, read)
        .tool("safari_read")
        .keywords("browser tab website article text html source summarise summarize says")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// From the action safari.tabs. Default: the front tab.
    id: String,
    /// HTML instead of text.
    source: bool,
    cursor: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct PageText {
    #[serde(flatten)]
    tab: Tab,
    text: String,
    next_cursor: Option<String>,
}

async fn read(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<PageText>> {
    Ok(APP.read_plan("Read a page in Safari").commit(async move {
        let term = if input.source { "source" } else { "text" };
        let mut session = APP.session(&mac, &context).await?;
        let tabs = Tabs::read(&mac, &mut session).await?;
        // A cursor names its tab, so that reading goes on there after the user has left it.
        let cursor = given(&input.cursor).map(str::trim);
        let cursor_id = cursor.and_then(|cursor| Some(cursor.split_once('/')?.0));
        let tab = match tabs.find(given(&input.id).or(cursor_id).unwrap_or_default()) {
            // The error names the other tabs, which only the rules for listing them can allow.
            Err(error) if !APP.allows_lookup(&context) => {
                return Err(Error::new(error.kind, "No single open tab fits that."));
            }
            found => found?,
        };
        let prefix = format!("{}/{term}/", tab.id);
        let mismatch = || {
            Error::bad_input(
                "That cursor is not for this tab and this form of it. Pass it with the same \
                 `source` and no `id`, or leave it out.",
            )
        };
        let unread = cursor.map(|it| Unread::parse(it.strip_prefix(&prefix).ok_or_else(mismatch)?));
        let unread = unread.transpose()?;
        if let Some(url) = (tab.whole_url().text()).filter(|url| url.starts_with("file:")) {
            let file = url.split(['?', '#']).next().unwrap_or(url);
            mac.files.existing(file)?;
        }
        let read = |term| Op::get(tab.object().to(term));
        let mut reads = vec![read(term)];
        // Only the source tells which words are struck or raised.
        reads.extend((!input.source).then(|| read("source").may_fail()));
        reads.push(read("URL"));
        let mut values = session.all_or_null(&reads).await?.into_iter();
        let url = values.next_back().unwrap_or_default();
        let [text, source] = [(); 2].map(|()| values.next().unwrap_or_default());
        if url != *tab.whole_url() {
            return Err(Error::failed(
                "The tabs changed while the page was read. Try again.",
            ));
        }
        let whole = text.text().unwrap_or_default();
        if whole.is_empty() && tab.url.is_some() {
            return Err(Error::failed(format!(
                "Safari gave no {term} for that tab. It may be loading, asleep or not \
                 a web page. Switching to it loads it."
            )));
        }
        drop(session);
        let whole = whole.to_owned();
        let restore = move || restore_meaning(&whole, source.text().unwrap_or_default());
        let restored = blocking(restore).await?;
        let doubt = restored.is_doubtful.then_some(
            "Some of the page's struck or raised text could not be marked here. `source` shows it.",
        );
        let (whole, unread) = Unread::resume(unread, &restored.text, PagedFrom::Start)?;
        let unread = &whole[whole.len() - unread..];
        let budget = context.budget().beside(&tab);
        let text = budget.fill(pieces(unread).into_iter()).concat();
        let next = Unread::cursor(&whole, &unread[text.len()..]);
        Ok(Output::new(PageText {
            text,
            next_cursor: next.map(|next| prefix + &next),
            tab,
        })
        .with_notes(doubt))
    }))
}

fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let (piece, rest) = split_chars(text, PIECE_CHARS);
        pieces.push(piece);
        text = rest;
    }
    pieces
}

pub fn run_javascript_action(mac: &Arc<Mac>) -> Action {
    let description = "Run JavaScript in a Safari tab's page.";
    Action::new(
        RUN_JAVASCRIPT,
        Effect::Script,
        description,
        mac,
        run_javascript,
    )
    .keywords("browser js dom evaluate click button fill form scroll element website")
}

#[derive(Deserialize, JsonSchema)]
struct ScriptInput {
    /// Its last value is the result.
    code: String,
    /// A tab's id or title. Default: the front tab.
    #[serde(default)]
    id: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Evaluated {
    result: Option<serde_json::Value>,
}

async fn run_javascript(
    mac: Arc<Mac>,
    input: ScriptInput,
    context: Context,
) -> Result<Planned<Evaluated>> {
    let mut plan = Plan::new(Effect::Script, "Run JavaScript in a Safari tab");
    // A page's script can read the page and go anywhere.
    plan.add_app(APP.app())
        .acts_as(READ)
        .acts_as(OPEN)
        .add_possible_effect(Effect::Send);
    context.refuse_if_denied(RUN_JAVASCRIPT, &plan)?;
    let tab = Tabs::read_to_plan(&mac, &context).await?.find(&input.id)?;
    plan.add_target("Tab", tab.label()).show_code(&input.code);
    // The page controls what any script in it returns, so the result is others' words.
    Ok(plan.returns(Content::Others).commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let tab = Tabs::read(&mac, &mut session).await?.find(&tab.id)?;
        let run = Op::command(
            "do JavaScript",
            Some(input.code.into()),
            [("in", tab.object().into())],
        );
        let value = match session.try_one(run).await? {
            Ok(value) => Some(value).filter(|value| *value != Value::Null),
            Err(error) if error.number == JAVASCRIPT_IS_OFF => {
                return Err(Error::permission(
                    "Safari did not run it. The user can turn on \"Allow JavaScript from \
                     Apple Events\" in Safari's Developer settings or its Develop menu.",
                ));
            }
            Err(error) => return Err(error.explain("Safari")),
        };
        let note = "It gave no value. Safari does not report an exception, so it may have \
                    thrown one.";
        let result = value.as_ref().map(Value::to_json);
        Ok(Output::new(Evaluated { result })
            .with_notes(value.is_none().then_some(note))
            .with_inverse(Inverse::Irreversible))
    }))
}
