//! Every chat that is not hidden, with its members, and finding a chat or a person among them.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rusqlite::Connection;

use super::Messages;
use super::names::Names;
use super::store::{number, string};
use crate::apps::kit::legacy::words::comparable;
use crate::error::{Error, Result};
use crate::text::handle::{Kind, same as same_handle};
use crate::text::{is_invisible, one_line, quoted, shorten};

const MAX_CHOICES: usize = 10;
const MAX_NAMES_IN_A_TITLE: usize = 4;

pub struct Directory {
    /// Latest first.
    pub chats: Vec<Chat>,
    /// By row. One person has a row for each service.
    pub handles: Vec<(i64, String)>,
    hides_some: bool,
}

#[derive(Clone)]
pub struct Chat {
    pub row: i64,
    pub id: String,
    /// The other person's handle, unless it is a group.
    pub identifier: String,
    /// Empty unless somebody has named it.
    pub name: String,
    pub service: String,
    /// Everyone but the user, sorted.
    pub members: Vec<String>,
    /// None once all its messages are deleted.
    pub latest: Option<i64>,
}

impl Messages {
    pub(super) async fn directory(&self) -> Result<Directory> {
        let mut directory = self.store.read(Directory::read).await?;
        let hidden = &self.mac.hidden;
        let is_hidden = |chat: &Chat| {
            let mut handles = chat.members.iter().chain([&chat.identifier]);
            hidden.covers(&[&chat.name])
                || hidden.covers(&[&chat.identifier])
                || (!chat.is_group() && handles.any(|handle| hidden.covers_handle(unfiled(handle))))
        };
        let chats = &mut directory.chats;
        let before = chats.len();
        chats.retain(|chat| !is_hidden(chat));
        directory.hides_some = chats.len() < before;
        Ok(directory)
    }
}

impl Chat {
    pub fn is_group(&self) -> bool {
        self.id.contains(";+;")
    }

    /// As the list in Messages shows it.
    pub fn title(&self, names: &Names) -> String {
        if !self.name.is_empty() {
            return self.name.clone();
        }
        if !self.is_group() || self.members.is_empty() {
            return names.or_handle(&self.identifier).to_owned();
        }
        let first = self.members.iter().take(MAX_NAMES_IN_A_TITLE);
        let first: Vec<_> = first.map(|member| names.or_handle(member)).collect();
        match self.members.len() - first.len() {
            0 => first.join(", "),
            more => format!("{} and {more} more", first.join(", ")),
        }
    }
}

impl Directory {
    fn read(db: &Connection) -> rusqlite::Result<Self> {
        let handles: Vec<(i64, String)> = db
            .prepare_cached("SELECT ROWID, id FROM handle")?
            .query_map([], |row| Ok((row.get(0)?, row.get(1)?)))?
            .collect::<rusqlite::Result<_>>()?;
        let mut members: HashMap<i64, Vec<String>> = HashMap::new();
        let mut joins = db.prepare_cached(
            "SELECT j.chat_id, h.id FROM chat_handle_join j JOIN handle h ON h.ROWID = j.handle_id",
        )?;
        for join in joins.query_map([], |row| Ok((row.get(0)?, row.get(1)?)))? {
            let (chat, handle) = join?;
            members.entry(chat).or_default().push(handle);
        }
        let mut chats: Vec<Chat> = db
            .prepare_cached(
                "SELECT ROWID AS row, guid, chat_identifier, display_name, service_name,
                    (SELECT max(message_date) FROM chat_message_join WHERE chat_id = chat.ROWID) AS latest
                FROM chat",
            )?
            .query_map([], |row| {
                let chat = number(row, "row")?;
                let mut members = members.remove(&chat).unwrap_or_default();
                members.sort();
                members.dedup();
                Ok(Chat {
                    row: chat,
                    id: string(row, "guid")?,
                    identifier: string(row, "chat_identifier")?,
                    name: string(row, "display_name")?,
                    service: string(row, "service_name")?,
                    members,
                    latest: row.get("latest")?,
                })
            })?
            .collect::<rusqlite::Result<_>>()?;
        chats.sort_by_key(|chat| Reverse(chat.latest));
        Ok(Self {
            chats,
            handles,
            hides_some: false,
        })
    }

    pub fn with_id(&self, id: &str) -> Option<&Chat> {
        self.chats.iter().find(|chat| chat.id == id.trim())
    }

    /// The rows of one group, or of all the chats with one person.
    pub fn chats_meant(&self, given: &str, names: &Names) -> Result<Vec<i64>> {
        if let Some(chat) = self.with_id(given) {
            return Ok(vec![chat.row]);
        }
        let candidates = self.chats.iter().map(|chat| Candidate {
            row: chat.row,
            name: chat.title(names),
            key: if chat.is_group() {
                &chat.id
            } else {
                &chat.identifier
            },
            is_group: chat.is_group(),
            is_named: !chat.name.is_empty() || names.of(&chat.identifier).is_some(),
        });
        choose(given, "chat", candidates.collect(), names)
    }

    /// The rows of all one person's handles.
    pub fn handles_meant(&self, given: &str, names: &Names) -> Result<Vec<i64>> {
        // Someone known only from a hidden chat must not be offered as a choice.
        let is_shown =
            |handle: &String| self.chats.iter().any(|chat| chat.members.contains(handle));
        let candidates = self
            .handles
            .iter()
            .filter(|(_, handle)| is_handle(given, handle) || fits(given, names.or_handle(handle)))
            .filter(|(_, handle)| !self.hides_some || is_shown(handle))
            .map(|(row, handle)| Candidate {
                row: *row,
                name: names.or_handle(handle).to_owned(),
                key: handle,
                is_group: false,
                is_named: names.of(handle).is_some(),
            });
        choose(given, "sender", candidates.collect(), names)
    }

    pub fn groups_named_like(&self, given: &str) -> Vec<String> {
        let is_near = |chat: &&Chat| chat.is_group() && fits(given, &chat.name);
        let near = self.chats.iter().filter(is_near).take(MAX_CHOICES);
        near.map(|chat| quoted(&chat.name)).collect()
    }

    /// For sending, where a near match will not do: an id, or the whole name of just one group.
    pub fn exactly(&self, given: &str) -> Result<&Chat> {
        if let Some(chat) = self.with_id(given) {
            return Ok(chat);
        }
        let is_named =
            |chat: &&Chat| chat.is_group() && comparable(&chat.name) == comparable(given);
        match self.chats.iter().filter(is_named).collect::<Vec<_>>()[..] {
            [chat] => Ok(chat),
            [] => {
                let near = self.groups_named_like(given);
                let advice = if near.is_empty() {
                    "messages.chats lists them".to_owned()
                } else {
                    format!("Give a whole name, such as {}", near.join(" or "))
                };
                Err(Error::not_found(format!(
                    "No chat has the id, and no group the name, {}. {advice}. For one person, use `to`.",
                    quoted(given)
                )))
            }
            ref several => Err(ambiguous(
                given,
                several
                    .iter()
                    .map(|chat| (chat.members.join(", "), chat.id.as_str())),
            )),
        }
    }
}

struct Candidate<'a> {
    row: i64,
    name: String,
    /// What to pass to mean this one: a group's id, or a handle.
    key: &'a str,
    is_group: bool,
    /// Not so for a bare number, or a group that goes by its members.
    is_named: bool,
}

/// An iPhone's filter gives a sender a chat for each category, as in `+14155550132(smsft)`.
fn unfiled(handle: &str) -> &str {
    let parts = handle.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    parts.map_or(handle, |(sender, _category)| sender)
}

pub fn is_handle(given: &str, handle: &str) -> bool {
    let sender = unfiled(handle);
    (sender != handle && given.trim() == sender)
        || (Kind::of(given).is_some() && same_handle(given, sender))
}

/// Whether each word given starts a word of the name.
fn fits(given: &str, name: &str) -> bool {
    let name = comparable(name);
    let starts_one = |word: &str| name.split_whitespace().any(|own| own.starts_with(word));
    comparable(given).split_whitespace().all(starts_one)
}

/// A handle wins over a whole name, and that over part of one. Anyone can name a group, so a
/// group never wins over a person who fits as well.
fn choose(given: &str, noun: &str, all: Vec<Candidate>, names: &Names) -> Result<Vec<i64>> {
    let by_handle = |it: &&Candidate| !it.is_group && is_handle(given, it.key);
    let rows: Vec<_> = all.iter().filter(by_handle).map(|it| it.row).collect();
    if !rows.is_empty() {
        return Ok(rows);
    }
    let is_whole = |it: &Candidate| comparable(&it.name) == comparable(given);
    let is_part = |it: &Candidate| it.is_named && fits(given, &it.name);
    let mut fitting: Vec<_> = all
        .iter()
        .filter(|it| is_whole(it) || is_part(it))
        .collect();
    if fitting.iter().any(|it| is_whole(it) && !it.is_group) {
        fitting.retain(|it| is_whole(it));
    } else if fitting.iter().any(|it| is_whole(it)) {
        fitting.retain(|it| is_whole(it) || !it.is_group);
    }
    let distinct: BTreeMap<_, _> = fitting
        .iter()
        .map(|it| ((&it.name, it.is_group.then_some(it.row)), it.key))
        .collect();
    match distinct.len() {
        1 => Ok(fitting.iter().map(|it| it.row).collect()),
        0 => Err(Error::not_found(format!(
            "Messages has no {noun} {}. Give a number or an address, or see messages.chats. {}",
            quoted(given),
            names.failure.as_deref().unwrap_or_default()
        ))),
        _ => Err(ambiguous(
            given,
            distinct
                .into_iter()
                .map(|((name, _), key)| (name.clone(), key)),
        )),
    }
}

fn ambiguous<'a>(given: &str, choices: impl ExactSizeIterator<Item = (String, &'a str)>) -> Error {
    let count = choices.len();
    let shown: Vec<_> = choices
        .take(MAX_CHOICES)
        .map(|(name, key)| format!("{key} ({})", shorten(&name, 80)))
        .collect();
    Error::bad_input(format!(
        "{} could mean any of {count}. Pass one of: {}.",
        quoted(given),
        one_line(&shown.join("; ")).replace(is_invisible, "")
    ))
}
