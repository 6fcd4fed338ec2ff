//! What is inside a tab: `safari.read` and `safari.run_javascript`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs::{Tab, Tabs};
use super::{app, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::text::{given, split_chars};

/// Text is paged in pieces of this size.
const PIECE_CHARS: usize = 250;
const JAVASCRIPT_IS_OFF: i32 = 8;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// From the action safari.tabs. Default: the front tab.
    id: Option<String>,
    /// HTML instead of text.
    source: Option<bool>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Content {
    #[serde(flatten)]
    tab: Tab,
    text: String,
    next_cursor: Option<String>,
}

pub async fn read(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy(Effect::Read, "Read a page in Safari", async move {
        let term = if input.source == Some(true) {
            "source"
        } else {
            "text"
        };
        let mut session = session(&mac, &context).await?;
        let tabs = Tabs::read(&mut session).await?;
        // A cursor names its tab, so that reading goes on there after the user has left it.
        let cursor = input.cursor.as_deref().and_then(given).map(str::trim);
        let cursor_id = cursor.and_then(|cursor| Some(cursor.split_once('/')?.0));
        let tab = tabs.find(input.id.as_deref().and_then(given).or(cursor_id))?;
        let prefix = format!("{}/{term}/", tab.id);
        let mismatch = || {
            Error::bad_input(
                "That cursor is not for this tab and this form of it. Pass it with the same `source` and no `id`, or leave it out.",
            )
        };
        let start = cursor.map(|cursor| cursor.strip_prefix(&prefix).ok_or_else(mismatch));
        let page = Page::new(start.transpose()?, usize::MAX, &context)?;
        if let Some(file) = tab
            .whole_url()
            .text()
            .filter(|url| url.starts_with("file:"))
        {
            mac.files
                .existing(file.split(['?', '#']).next().unwrap_or(file))?;
        }
        let reads = [term, "URL"].map(|term| Op::get(tab.object().to(term)));
        let read = session.all(&reads).await?;
        if read.last() != Some(tab.whole_url()) {
            return Err(Error::failed(
                "The tabs changed while the page was read. Try again.",
            ));
        }
        let whole = read.first().and_then(Value::text).unwrap_or_default();
        if whole.is_empty() && tab.url.is_some() {
            return Err(Error::failed(format!(
                "Safari gave no {term} for that tab. It may be loading, asleep or not a web page. Switching to it loads it."
            )));
        }
        let (pieces, next) = page
            .beside(&tab)
            .take(pieces(whole).into_iter(), |piece| piece);
        let content = Content {
            text: pieces.concat(),
            next_cursor: next.map(|next| prefix + &next),
            tab,
        };
        Ok(Output::of(&content).written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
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

#[derive(Deserialize, JsonSchema)]
pub struct Script {
    /// Its last value is the result.
    code: String,
    /// A tab's id or title. Default: the front tab.
    id: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Evaluated {
    result: Option<serde_json::Value>,
}

pub async fn run_javascript(mac: Arc<Mac>, input: Script, context: Context) -> Result<Planned> {
    let mut plan = Planned::legacy_draft(Effect::Script, "Run JavaScript in a Safari tab");
    plan.apps.push(app());
    // A page's script can read the page and go anywhere.
    plan.acts_as("safari.read").acts_as("safari.open");
    plan.add_possible_effect(Effect::Send);
    context.refuse_if_denied("safari.run_javascript", &plan)?;
    let tab = Tabs::read_to_plan(&mac, &context)
        .await?
        .find(input.id.as_deref())?;
    plan.targets.push(tab.target());
    plan.show_code(&input.code);
    Ok(plan.committing(async move {
        let mut session = session(&mac, &context).await?;
        let tab = Tabs::read(&mut session).await?.find(Some(&tab.id))?;
        let run = Op::command("do JavaScript", Some(input.code.into()), [("in", tab.object().into())]);
        let value = match session.each(&[run]).await?.pop().transpose() {
            Ok(value) => value.filter(|value| *value != Value::Null),
            Err(error) if error.number == JAVASCRIPT_IS_OFF => {
                return Err(Error::new(
                    ErrorKind::Permission,
                    "Safari did not run it. The user can turn on \"Allow JavaScript from Apple Events\" in Safari's Developer settings or its Develop menu.",
                ));
            }
            Err(error) => return Err(error.explain("Safari")),
        };
        let note = value.is_none().then(|| "It gave no value. Safari does not report an exception, so it may have thrown one.".to_owned());
        let result = value.as_ref().map(Value::to_json);
        Ok(Output::of(&Evaluated { result }).with_notes(note).written_by_others())
    }))
}
