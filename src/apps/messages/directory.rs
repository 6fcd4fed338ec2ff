//! Every chat that is not hidden, with its members, and finding a chat or a person among them.

use std::collections::{BTreeMap, HashSet};

use rusqlite::Connection;

use super::Messages;
use super::conversation::{self, Chat, Conversations, names_ever_given};
use super::database::pairs;
use super::names::Names;
use crate::apps::kit::{Query, Resolver};
use crate::error::{ErrorKind, Result};
use crate::text::handle::{Kind, same as same_handle};
use crate::text::{Name, quoted};

const MAX_GROUPS_IN_A_NOTE: usize = 10;

pub struct Directory {
    /// The chats, latest first.
    pub chats: Vec<Chat>,
    /// Every handle, with its row. One person has a row for each service.
    pub handles: Vec<(i64, String)>,
    hides_some: bool,
}

impl Directory {
    pub async fn read(messages: &Messages) -> Result<Self> {
        let read = |db: &Connection| {
            Ok(Self {
                chats: conversation::read_all(db)?,
                handles: pairs(db, "SELECT ROWID, id FROM handle")?,
                hides_some: false,
            })
        };
        let mut directory = messages.read(read).await?;
        let hidden = &messages.mac.hidden;
        // Any member can rename a group, and that must not bring it out of hiding.
        let mut former_names = Vec::new();
        if !hidden.is_empty() {
            former_names = messages.read(names_ever_given).await?;
        }
        former_names.retain(|(_, name)| hidden.covers(&[name]));
        let is_hidden = |chat: &Chat| {
            let mut handles = chat.members.iter().chain([&chat.identifier]);
            hidden.covers(&[&chat.name])
                || hidden.covers(&[&chat.id])
                || hidden.covers(&[&chat.identifier])
                || former_names.iter().any(|(row, _)| *row == chat.row)
                || (!chat.is_group() && handles.any(|handle| hidden.covers_handle(unfiled(handle))))
        };
        let chats = &mut directory.chats;
        let before = chats.len();
        chats.retain(|chat| !chat.parts().any(is_hidden));
        directory.hides_some = chats.len() < before;
        Ok(directory)
    }

    pub fn with_id(&self, id: &str) -> Option<&Chat> {
        (self.chats.iter()).find(|chat| chat.ids().any(|own| own == id.trim()))
    }

    pub fn conversations(&self) -> Conversations {
        let chats = self.chats.iter();
        Conversations::from_iter(chats.flat_map(|chat| chat.rows().map(|row| (row, chat.row))))
    }

    pub fn person(&self, given: &str, names: &Names) -> Result<Person> {
        let has_group = || !self.groups_named_like(&Query::phrase(given)).is_empty();
        let mut handles = match names.on_cards.get(given).cloned() {
            // "My parents" may be a group's name, and not a relation that Contacts lacks.
            Some(Err(error)) if error.kind == ErrorKind::NotFound && has_group() => Vec::new(),
            on_cards => on_cards.transpose()?.unwrap_or_default(),
        };
        if Kind::of(given).is_some() && !given.contains('*') {
            handles.push(given.to_owned());
        }
        let query = Query::parse(given)?;
        Ok(Person { query, handles })
    }

    /// The rows of one group, or of all the chats with one person.
    pub fn chats_meant(&self, person: &Person, names: &Names) -> Result<Vec<i64>> {
        if let Some(chat) = self.with_id(person.query.as_str()) {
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
        person.choose("chat", &Vec::from_iter(candidates), names)
    }

    /// The rows of all one person's handles.
    pub fn handles_meant(&self, person: &Person, names: &Names) -> Result<Vec<i64>> {
        // Someone known only from a hidden chat must not be offered as a choice.
        let members = self.chats.iter().flat_map(|chat| &chat.members);
        let shown: Option<HashSet<_>> = self.hides_some.then(|| members.collect());
        let is_shown = |handle| shown.as_ref().is_none_or(|all| all.contains(handle));
        let handles = self.handles.iter().filter(|(_, handle)| is_shown(handle));
        let candidates = handles.map(|(row, handle)| Candidate {
            row: *row,
            name: names.or_handle(handle).to_owned(),
            key: handle,
            is_group: false,
            is_named: names.of(handle).is_some(),
        });
        person.choose("sender", &Vec::from_iter(candidates), names)
    }

    pub fn groups_named_like(&self, query: &Query) -> Vec<String> {
        let near = self
            .named_groups()
            .filter(|chat| query.matches(&[&chat.name]));
        near.take(MAX_GROUPS_IN_A_NOTE)
            .map(|chat| quoted(&chat.name))
            .collect()
    }

    /// Finds a chat by its id, or by the whole name of just one group. It is for sending, where a
    /// near match will not do.
    pub fn exactly(&self, given: &str) -> Result<&Chat> {
        if let Some(chat) = self.with_id(given) {
            return Ok(chat);
        }
        // Anyone can name a group, so the closest spelling must not win over a look-alike.
        let name = Name::new(given);
        let found = self
            .named_groups()
            .filter(|chat| name.name_match(&chat.name).is_some());
        Resolver::new("group", self.named_groups(), |chat| &chat.name)
            .with_ids(|chat| &chat.id)
            .with_detail(|chat| chat.members.join(", "))
            .with_advice("messages.chats lists them. For one person, use `to`.")
            .only(given, found.collect())
    }

    fn named_groups(&self) -> impl Iterator<Item = &Chat> {
        self.chats
            .iter()
            .filter(|chat| chat.is_group() && !chat.name.is_empty())
    }
}

/// A person or a group, as a caller named them.
pub struct Person {
    query: Query,
    /// The handles that are theirs: the one that was given, or those on their cards.
    handles: Vec<String>,
}

struct Candidate<'a> {
    row: i64,
    name: String,
    /// What a caller passes to choose this candidate: a group's id, or a handle.
    key: &'a str,
    is_group: bool,
    /// Whether it has a name, which a bare number and a group that goes by its members do not.
    is_named: bool,
}

impl Person {
    pub fn has_handle(&self, handle: &str) -> bool {
        let sender = unfiled(handle);
        (sender != handle && self.query.as_str() == sender)
            || self.handles.iter().any(|own| same_handle(own, sender))
    }

    /// The rows of the one person or group that is meant, or of all that fit a `*`.
    fn choose(&self, noun: &str, all: &[Candidate], names: &Names) -> Result<Vec<i64>> {
        let given = self.query.as_str();
        let fitting = self.fitting(all);
        // A person's handles count as one choice, while each group is a separate choice.
        let identity = |it: &Candidate| match it.is_group {
            true => (it.name.clone(), Some(it.row)),
            false if self.has_handle(it.key) => (String::new(), None),
            false => (it.name.clone(), None),
        };
        let distinct = BTreeMap::from_iter(fitting.iter().map(|it| (identity(it), *it)));
        if distinct.is_empty() || !given.contains('*') {
            let failure = names.failure.as_deref().unwrap_or_default();
            let advice = format!("Give a number or an address, or see messages.chats. {failure}");
            Resolver::new(noun, all, |it| &it.name)
                .with_ids(|it| it.key)
                .with_advice(&advice)
                .only(given, distinct.into_values().collect())?;
        }
        Ok(fitting.iter().map(|it| it.row).collect())
    }

    /// Returns the candidates that fit best: by handle, or else by whole name, by the starts of
    /// words, or by any part. Anyone can name a group, so a group never wins over a person who fits
    /// as well.
    fn fitting<'a>(&self, all: &'a [Candidate<'a>]) -> Vec<&'a Candidate<'a>> {
        let given = self.query.as_str();
        let select =
            |fits: &dyn Fn(&Candidate) -> bool| Vec::from_iter(all.iter().filter(|it| fits(it)));
        let is_theirs = |it: &Candidate| !it.is_group && self.has_handle(it.key);
        if given.contains('*') {
            return select(&|it| {
                self.query
                    .matches(&[&it.name, if it.is_group { "" } else { it.key }])
            });
        }
        if Kind::of(given).is_some() {
            let theirs = select(&is_theirs);
            if !theirs.is_empty() || self.query.addresses() != 0 {
                return theirs;
            }
        }
        let (name, words) = (Name::new(given), Name::words(given));
        let is_whole = |it: &Candidate| name.name_match(&it.name).is_some() || is_theirs(it);
        let whole = select(&is_whole);
        if whole.iter().any(|it| !it.is_group) {
            return whole;
        }
        let mut parts = select(&|it| it.is_named && self.query.matches(&[&it.name]));
        let starts_words = |it: &&Candidate| {
            let own = Name::words(&it.name);
            words
                .iter()
                .all(|word| own.iter().any(|own| own.starts_with(word)))
        };
        if !whole.is_empty() {
            parts.retain(|it| !it.is_group && starts_words(it));
        } else if parts.iter().any(starts_words) {
            parts.retain(starts_words);
        }
        [whole, parts].concat()
    }
}

/// Removes the category that an iPhone's filter adds to a sender, as in `+14155550132(smsft)`.
fn unfiled(handle: &str) -> &str {
    let parts = handle.strip_suffix(')').and_then(|it| it.rsplit_once('('));
    parts.map_or(handle, |(sender, _category)| sender)
}
