//! `messages.chats`: the list of conversations.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use rusqlite::{Connection, OptionalExtension};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::conversation::{Chat, Conversations};
use super::database::{IS_UNREAD, IS_WRITTEN, shown_date};
use super::directory::{Directory, Person};
use super::message::{self, Message};
use super::names::{Names, may_be_name};
use super::scan::Hit;
use super::{APP, CHATS, Messages, SEARCH, page};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Paging, Query, dated};
use crate::error::Result;
use crate::policy::Effect;
use crate::text::shorten;

const LAST_MESSAGE_CHARS: usize = 120;

pub fn action(messages: &Arc<Messages>) -> Action {
    let description = "List conversations in Messages, latest first, with their members and unread \
        counts.";
    Action::new(CHATS, Effect::Read, description, messages, plan).keywords(
        "imessage sms texts texting threads group chat who recent participants waiting reply",
    )
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Part of a group's name, or of a member's name, number or address.
    #[serde(default)]
    query: Query,
    /// Only chats with unread messages.
    unread: Option<bool>,
    #[serde(flatten)]
    paging: Paging,
}

impl Listed for Summary {
    const KEY: &'static str = "chats";
    const MAY_BE_INCOMPLETE: bool = true;
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
)]
#[derive(Serialize, JsonSchema)]
struct Summary {
    #[serde_with(skip_apply)]
    id: String,
    name: String,
    group: bool,
    service: String,
    members: Vec<Member>,
    unread: Option<i64>,
    date: Option<String>,
    /// Only if messages.search is allowed.
    last: Option<Message>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Member {
    #[serde(skip_serializing_if = "String::is_empty")]
    handle: String,
    name: Option<String>,
}

async fn plan(
    messages: Arc<Messages>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Listing<Summary>>>> {
    let page = page(&input.paging, &context)?;
    let plan = APP.read_plan("List the chats in Messages");
    Ok(plan.commit(async move {
        let directory = Directory::read(&messages).await?;
        let alternatives = input.query.written_alternatives();
        let names = Names::read(&messages, &directory.handles, &alternatives, &context).await;
        let people = alternatives.iter().map(|it| directory.person(it, &names));
        let people = people.collect::<Result<Vec<_>>>()?;
        let conversations = Arc::new(directory.conversations());
        let all = Arc::clone(&conversations);
        let unread = messages.read(move |db| unread_counts(db, &all)).await?;
        let is_wanted = |chat: &&Chat| {
            let is_member = |person: &Person| chat.members.iter().any(|it| person.has_handle(it));
            let is_unread = unread.contains_key(&chat.row);
            chat.latest.is_some()
                && input.unread.is_none_or(|wanted| wanted == is_unread)
                && (has_words(chat, &names, &input.query) || people.iter().any(is_member))
        };
        let chats = Vec::from_iter(directory.chats.iter().filter(is_wanted));

        let mut rows = Vec::new();
        // The user may have allowed this list, and not the reading of messages.
        if context.allows_unasked(SEARCH, &APP.read_plan("Read messages")) {
            let upcoming = page.upcoming(&chats, |it| it.row)?;
            rows.extend(upcoming.iter().map(|it| (it.row, it.rows().collect())));
        }
        let home = messages.mac.system.home().to_owned();
        let read =
            move |db: &Connection| message::load(db, &last_of(db, &rows)?, &conversations, &home);
        let last = messages.read(read).await?;

        let last: HashMap<_, _> = last.iter().map(|it| (it.hit.chat, it)).collect();
        let files = &messages.mac.files;
        let shortened = |message: &&Message| {
            let mut shown = message.shown(&names, files);
            shown.text = shorten(&shown.text, LAST_MESSAGE_CHARS);
            shown
        };
        let member = |handle: &String| Member {
            handle: handle.clone(),
            name: names.of(handle).map(str::to_owned),
        };
        let summary = |chat: &&Chat| Summary {
            id: chat.id.clone(),
            name: chat.title(&names),
            group: chat.is_group(),
            service: chat.service.clone(),
            members: chat.members.iter().map(member).collect(),
            unread: unread.get(&chat.row).copied(),
            date: chat.latest.map(shown_date),
            last: last.get(&chat.row).map(shortened),
        };
        let is_by_name = !input.query.is_empty() && alternatives.iter().any(|it| may_be_name(it));
        let unnamed = (is_by_name && names.failure.is_some())
            .then(|| "Contacts could not be read, so no chat was found by a member's name.".into());
        let chats = page
            .list(&chats, |chat| chat.row, summary)?
            .partial(unnamed);
        Ok(Output::new(dated(chats)).with_notes(names.failure))
    }))
}

/// Whether the chat's names and members match. Anyone can name a group, so a whole address counts
/// only where it is a member's.
fn has_words(chat: &Chat, names: &Names, query: &Query) -> bool {
    let handles = || chat.members.iter().map(String::as_str);
    let titles = handles().filter_map(|it| names.of(it)).chain([&*chat.name]);
    query.is_empty()
        || query.accepts(
            query.hits(&Vec::from_iter(handles()))
                | (query.hits(&Vec::from_iter(titles)) & !query.addresses()),
        )
}

/// Counts by conversation, where a message may be in two of its chats.
fn unread_counts(db: &Connection, all: &Conversations) -> rusqlite::Result<HashMap<i64, i64>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT j.chat_id, m.ROWID FROM message m CROSS JOIN chat_message_join j ON j.message_id = m.ROWID
        WHERE {IS_UNREAD} AND {IS_WRITTEN}"
    ))?;
    let (mut counts, mut seen) = (HashMap::new(), HashSet::new());
    for pair in statement.query_map([], |row| row.try_into())? {
        let (chat, message): (i64, i64) = pair?;
        if let Some(conversation) = all.get(&chat).filter(|it| seen.insert((**it, message))) {
            *counts.entry(*conversation).or_default() += 1;
        }
    }
    Ok(counts)
}

/// Finds the last message of each conversation, which is given with the rows of its chats.
fn last_of(db: &Connection, conversations: &[(i64, Vec<i64>)]) -> rusqlite::Result<Vec<Hit>> {
    let mut statement = db.prepare_cached(&format!(
        "SELECT ifnull(m.date, 0), m.ROWID FROM chat_message_join j CROSS JOIN message m ON m.ROWID = j.message_id
        WHERE j.chat_id = ?1 AND {IS_WRITTEN} ORDER BY j.message_date DESC, j.message_id DESC LIMIT 1"
    ))?;
    let mut hits = Vec::new();
    for (chat, rows) in conversations {
        let mut last = None;
        for row in rows {
            last = last.max(statement.query_row([row], |it| it.try_into()).optional()?);
        }
        hits.extend(last.map(|key| Hit { key, chat: *chat }));
    }
    Ok(hits)
}
