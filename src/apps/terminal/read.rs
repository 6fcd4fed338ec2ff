//! `terminal.read`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tabs;
use super::tabs::Tab;
use super::{app, reading};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::text::{given, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A tab's id or title. Default `selected`, the front one.
    #[serde(default)]
    id: String,
    /// Also what has scrolled off the screen.
    #[serde(default)]
    scrollback: bool,
    /// How many lines, from the end. Default 200.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// For the lines before the last page.
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Text {
    #[serde(flatten)]
    tab: Tab,
    /// How many lines there are.
    total: usize,
    text: String,
    next_cursor: Option<String>,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(200),
        &context,
    )?;
    let wanted = given(&input.id).unwrap_or("selected").to_owned();
    let (property, noun) = if input.scrollback {
        ("history", "scrollback")
    } else {
        ("contents", "screen")
    };
    let summary = format!("Read the {noun} of the Terminal tab {}", quoted(&wanted));
    Ok(reading(summary, async move {
        let mut session = mac.engine.session(&app(), &context.cancel).await?;
        let tab = tabs::find(&mut session, &wanted).await?;
        let read = session
            .all(&[property, "tty"].map(|term| Op::get(tab.path.to(term))))
            .await?;
        // A tab can be named only by its position.
        if read[1].text() != Some(&tab.tty) {
            return Err(Error::failed(
                "The tabs moved while they were read. Try again.",
            ));
        }
        let whole = read[0]
            .text()
            .ok_or_else(|| Error::failed("Terminal gave no text for that tab."))?;
        let all: Vec<_> = whole.trim_end().lines().collect();
        let (mut lines, next_cursor) = page
            .beside(&tab)
            .take(all.iter().rev(), |line| line.trim_end());
        lines.reverse();
        let text = Text {
            tab,
            total: all.len(),
            text: lines.join("\n"),
            next_cursor,
        };
        Ok(Output::of(&text).written_by_others())
    }))
}
