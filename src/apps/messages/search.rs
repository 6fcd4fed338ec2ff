//! `messages.search`: by words, and also a chat's history and what is unread.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scan::{Filter, Sender};
use super::store::stored_date;
use super::{Messages, message, reading};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::words::Words;
use crate::error::Result;
use crate::policy::Plan;
use crate::text::dates;
use crate::text::dates::PastRange;
use crate::text::{counted, given};

const DEFAULT_LIMIT: usize = 25;
const MAX_LIMIT: usize = 500;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words or a "phrase".
    query: String,
    /// A person, group name or chat id.
    chat: String,
    /// A person, or me.
    from: String,
    since: String,
    until: String,
    unread: Option<bool>,
    has_attachment: Option<bool>,
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Matches {
    now: String,
    /// Only if every match was seen.
    total: Option<usize>,
    messages: Vec<InChat>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct InChat {
    #[serde(flatten)]
    message: message::Shown,
    chat: String,
    chat_name: String,
}

pub fn page(cursor: &Option<String>, limit: Option<usize>, context: &Context) -> Result<Page> {
    let limit = limit
        .unwrap_or(DEFAULT_LIMIT)
        .clamp(1, context.max_items(MAX_LIMIT));
    Page::new(cursor.as_deref(), limit, context)
}

/// Nothing is looked up until the commit, so neither a preview nor a refusal can show a chat.
pub async fn plan(messages: Arc<Messages>, input: Input, context: Context) -> Result<Planned> {
    let page = page(&input.cursor, input.limit, &context)?;
    let now = ZonedDateTime::now();
    let (since, until) = PastRange::parse(&input.since, &input.until, &now)?.bounds();
    let mut plan = reading("Read messages");
    for (label, text) in [("Chat", &input.chat), ("From", &input.from)] {
        plan.targets
            .extend(given(text).map(|text| (label, text.to_owned())));
    }
    plan.excerpt = given(&input.query).map(|query| Plan::excerpt_of("Words", query));
    Ok(plan.committing(async move {
        let directory = messages.directory().await?;
        let (chat, from) = (given(input.chat.trim()), given(input.from.trim()));
        let is_from_me = from.is_some_and(|from| from.eq_ignore_ascii_case("me"));
        // Reading Contacts takes far longer than the search, so it waits until a name is needed.
        let mut names = None;
        if chat.is_some() || (from.is_some() && !is_from_me) {
            names = Some(messages.names(&directory, &context).await);
        }
        let known = names.clone().unwrap_or_default();
        let mut filter = Filter {
            words: Words::new(&input.query),
            shown_chats: directory.chats.iter().map(|chat| chat.row).collect(),
            chats: chat
                .map(|chat| directory.chats_meant(chat, &known))
                .transpose()?,
            sender: match from {
                Some(_) if is_from_me => Some(Sender::Me),
                Some(from) => Some(Sender::Handles(directory.handles_meant(from, &known)?)),
                None => None,
            },
            since: since.map(stored_date),
            until: until.map(stored_date),
            unread: input.unread,
            has_attachment: input.has_attachment,
        };
        let (start, limit) = page.window();
        let (end, folders) = (start.saturating_add(limit), messages.folders());
        let read = messages.store.read(move |db| {
            // One more than the page shows whether another follows.
            let found = filter.scan(db, end.saturating_add(1))?;
            let on_page = found.hits.get(start..end.min(found.hits.len()));
            let loaded = message::load(db, on_page.unwrap_or_default(), &folders)?;
            Ok((found, loaded))
        });
        let (found, loaded) = read.await?;
        let names = match names {
            None if !loaded.is_empty() => messages.names(&directory, &context).await,
            _ => known,
        };

        let chats: HashMap<_, _> = directory
            .chats
            .iter()
            .map(|chat| (chat.row, chat))
            .collect();
        let (shown, next_cursor) = page.take(0..found.hits.len(), |position| {
            let message = &loaded[position - start];
            message
                .files()
                .for_each(|file| messages.mac.files.note_returned(file));
            let chat = chats[&message.chat];
            InChat {
                message: message.shown(&names, now.time_zone()),
                chat: chat.id.clone(),
                chat_name: chat.title(&names),
            }
        });
        let result = Matches {
            now: dates::describe_now(&now),
            total: Some(found.hits.len()).filter(|total| *total <= end),
            messages: shown,
            next_cursor,
        };
        let undecoded = (found.undecoded > 0).then(|| {
            format!(
                "The text of {} could not be decoded, and was not searched.",
                counted(found.undecoded, "message")
            )
        });
        let groups = given(&input.query)
            .filter(|_| found.hits.is_empty() && chat.is_none())
            .map(|query| directory.groups_named_like(query).join(" or "))
            .filter(|groups| !groups.is_empty())
            .map(|groups| format!("To read the group {groups}, give it as `chat`."));
        let notes = names.failure.into_iter().chain(undecoded).chain(groups);
        Ok(Output::of(&result).written_by_others().with_notes(notes))
    }))
}
