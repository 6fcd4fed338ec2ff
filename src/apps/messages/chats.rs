//! `messages.chats`: the list of conversations.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use rusqlite::{Connection, OptionalExtension};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::{Chat, is_handle};
use super::message;
use super::names::Names;
use super::scan::Hit;
use super::search::page;
use super::store::{IS_UNREAD, IS_WRITTEN, shown_date};
use super::{Messages, SEARCH, reading};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::words::Words;
use crate::error::Result;
use crate::text::dates::describe_now;
use crate::text::shorten;

const LAST_MESSAGE_CHARS: usize = 120;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Part of a group's name, or of a member's name, number or address.
    #[serde(default)]
    query: String,
    /// Only chats with unread messages.
    unread: Option<bool>,
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Chats {
    now: String,
    total: usize,
    chats: Vec<Listed>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Listed {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    group: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    service: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    members: Vec<Member>,
    unread: Option<i64>,
    date: Option<String>,
    /// Only if messages.search is allowed.
    last: Option<message::Shown>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Member {
    #[serde(skip_serializing_if = "String::is_empty")]
    handle: String,
    name: Option<String>,
}

pub async fn plan(messages: Arc<Messages>, input: Input, context: Context) -> Result<Planned> {
    let page = page(&input.cursor, input.limit, &context)?;
    Ok(
        reading("List the chats in Messages").committing(async move {
            let directory = messages.directory().await?;
            let names = messages.names(&directory, &context).await;
            let unread = messages.store.read(unread_counts).await?;
            let query = input.query.trim();
            let mut words = Words::new(query);
            let is_wanted = |chat: &&Chat| {
                chat.latest.is_some()
                    && input
                        .unread
                        .is_none_or(|wanted| wanted == unread.contains_key(&chat.row))
                    && (words.are_in(&searchable(chat, &names))
                        || chat.members.iter().any(|member| is_handle(query, member)))
            };
            let chats: Vec<_> = directory.chats.iter().filter(is_wanted).collect();

            // The user may have allowed this list, and not the reading of messages.
            let shows_text = context.allows_unasked(SEARCH, &reading(""));
            let (start, limit) = page.window();
            let on_page = chats
                .iter()
                .skip(start)
                .take(if shows_text { limit } else { 0 });
            let (rows, folders): (Vec<_>, _) =
                (on_page.map(|chat| chat.row).collect(), messages.folders());
            let read = messages
                .store
                .read(move |db| message::load(db, &last_of(db, &rows)?, &folders));
            let mut last = read.await?;
            for text in last.iter_mut().filter_map(|message| message.text.as_mut()) {
                *text = shorten(text, LAST_MESSAGE_CHARS);
            }

            let now = ZonedDateTime::now();
            let zone = now.time_zone();
            let last: HashMap<_, _> = last.iter().map(|message| (message.chat, message)).collect();
            let total = chats.len();
            let (chats, next_cursor) = page.take(chats.into_iter(), |chat| {
                let member = |handle: &String| Member {
                    handle: handle.clone(),
                    name: names.owned(handle),
                };
                let last = last.get(&chat.row);
                let files = last.iter().flat_map(|message| message.files());
                files.for_each(|file| messages.mac.files.note_returned(file));
                Listed {
                    id: chat.id.clone(),
                    name: chat.title(&names),
                    group: chat.is_group(),
                    service: chat.service.clone(),
                    members: chat.members.iter().map(member).collect(),
                    unread: unread.get(&chat.row).copied(),
                    date: chat.latest.map(|date| shown_date(date, zone)),
                    last: last.map(|message| message.shown(&names, zone)),
                }
            });
            let result = Chats {
                now: describe_now(&now),
                total,
                chats,
                next_cursor,
            };
            Ok(Output::of(&result)
                .written_by_others()
                .with_notes(names.failure))
        }),
    )
}

fn searchable(chat: &Chat, names: &Names) -> String {
    let members = chat.members.iter();
    let members =
        members.flat_map(|handle| [handle.as_str(), names.of(handle).unwrap_or_default()]);
    members
        .chain([chat.name.as_str()])
        .collect::<Vec<_>>()
        .join("\n")
}

fn unread_counts(db: &Connection) -> rusqlite::Result<HashMap<i64, i64>> {
    db.prepare_cached(&format!(
        "SELECT j.chat_id, count(*) FROM message m CROSS JOIN chat_message_join j ON j.message_id = m.ROWID
        WHERE {IS_UNREAD} AND {IS_WRITTEN} GROUP BY j.chat_id"
    ))?
    .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
    .collect()
}

fn last_of(db: &Connection, chats: &[i64]) -> rusqlite::Result<Vec<Hit>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT m.ROWID FROM chat_message_join j CROSS JOIN message m ON m.ROWID = j.message_id
        WHERE j.chat_id = ?1 AND {IS_WRITTEN} ORDER BY j.message_date DESC, j.message_id DESC LIMIT 1"
    ))?;
    let last = |&chat: &i64| {
        let hit = statement.query_row([chat], |row| {
            Ok(Hit {
                message: row.get(0)?,
                chat,
            })
        });
        hit.optional().transpose()
    };
    chats.iter().filter_map(last).collect()
}
