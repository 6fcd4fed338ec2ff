//! `terminal.read`: a tab's text, paged from its last line backwards.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs::{self, Tab};
use super::{APP, READ};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Mac, PagedFrom, Unread};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::{given, quoted};

const DEFAULT_LINES: usize = 200;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Read the last lines of a Terminal tab.";
    Action::new(READ, Effect::Read, description, mac, plan)
        .keywords("shell console output printed error build scrollback screen prompt finished")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// A tab's id or title. Default `selected`, the front one.
    id: String,
    /// Also what has scrolled off the screen.
    scrollback: bool,
    /// How many lines, from the end. Default 200.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// For the lines before the last page.
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Text {
    #[serde(flatten)]
    tab: Tab,
    /// How many lines there are.
    total: usize,
    text: String,
    next_cursor: Option<String>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Text>> {
    let limit = input.limit.unwrap_or(DEFAULT_LINES);
    // A cursor names its tab, so that reading goes on there after the user has left it.
    let cursor = input.cursor.as_deref().and_then(given).map(str::trim);
    let cursor = cursor.map(|cursor| cursor.split_once('/').unwrap_or(("", cursor)));
    let unread = cursor.map(|(_, rest)| Unread::parse(rest)).transpose()?;
    let cursor_id = cursor.map(|(id, _)| id.to_owned());
    let wanted = given(&input.id).or(cursor_id.as_deref());
    let wanted = wanted.unwrap_or("selected").to_owned();
    let (property, noun) = if input.scrollback {
        ("history", "scrollback")
    } else {
        ("contents", "screen")
    };
    let summary = format!("Read the {noun} of the Terminal tab {}", quoted(&wanted));
    Ok(APP.read_plan(summary).commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let tab = tabs::find(&mut session, &wanted).await?;
        if cursor_id.is_some_and(|id| id != tab.id) {
            return Err(Error::bad_input(
                "That cursor is not for this tab. Pass it with no `id`, or leave it out.",
            ));
        }
        let [text, tty] = session.properties(&tab.path, [property, "tty"]).await?;
        // Scripting names a tab only by its position, so the tty proves which tab was read.
        if tty.text() != Some(&tab.tty) {
            return Err(Error::failed(
                "The tabs moved while they were read. Try again.",
            ));
        }
        let whole = text
            .text()
            .ok_or_else(|| Error::failed("Terminal gave no text for that tab."))?;
        let (whole, unread) = Unread::resume(unread, whole.trim_end(), PagedFrom::End)?;
        let earlier = Vec::from_iter(whole[..unread].split_inclusive('\n'));
        let wanted = earlier.iter().rev().take(limit);
        let budget = context.budget().beside(&tab);
        let mut lines = budget.fill(wanted.map(|line| line.trim_end()));
        lines.reverse();
        let next = Unread::cursor(&whole, &earlier[..earlier.len() - lines.len()].concat());
        Ok(Output::new(Text {
            total: whole.lines().count(),
            text: lines.join("\n"),
            next_cursor: next.map(|next| format!("{}/{next}", tab.id)),
            tab,
        }))
    }))
}
