//! Whole messages, with their attachments and the reactions to them, and how a result shows one.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Row};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::database::{ATTACHMENTS, IS_UNREAD, number, shown_date, stored_date, string, text_of};
use super::names::Names;
use super::scan::Hit;
use crate::policy::FileRules;
use crate::policy::files::expand as expand_path;
use crate::text::shorten;

/// The character that marks an attachment's place in a text.
const PLACEHOLDER: char = '\u{fffc}';
/// The `schedule_type` of a message that waits to be sent. That column came with macOS 15.
const SEND_LATER: i64 = 2;
const QUOTED_CHARS: usize = 80;
/// The reactions in the order of `associated_message_type`, starting at 2000. The codes from 3000
/// take a reaction back.
const REACTIONS: [&str; 8] = [
    "love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker",
];

#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
)]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Message {
    #[serde(skip)]
    pub hit: Hit,
    #[serde(skip)]
    guid: String,
    #[serde_with(skip_apply)]
    date: String,
    #[serde(flatten)]
    author: Author,
    subject: String,
    pub text: String,
    /// The start of the message that it answers.
    reply_to: String,
    attachments: Vec<Attachment>,
    reactions: Vec<Reaction>,
    unread: bool,
    edited: bool,
    unsent: bool,
    failed: bool,
    /// Not sent yet: it is due at its `date`.
    scheduled: bool,
    undecodable: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
struct Attachment {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    r#type: String,
    bytes: Option<NonZero<i64>>,
    /// Only if it is on this Mac.
    path: Option<String>,
}

#[derive(Clone, Serialize, JsonSchema)]
struct Reaction {
    reaction: String,
    #[serde(flatten)]
    author: Author,
    /// Names the part of the message too, as each photo in it can have its own reactions.
    #[serde(skip)]
    target: String,
}

/// The user has a key of their own, since the sender of an SMS can call itself anything.
#[serde_with::skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
struct Author {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_me: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    name: Option<String>,
}

pub fn load(db: &Connection, hits: &[Hit], home: &Path) -> rusqlite::Result<Vec<Message>> {
    let messages = hits.iter().map(|hit| Message::read(db, *hit, home));
    let mut messages = messages.collect::<rusqlite::Result<Vec<_>>>()?;
    fold_in_reactions(db, &mut messages)?;
    Ok(messages)
}

impl Message {
    fn read(db: &Connection, hit: Hit, home: &Path) -> rusqlite::Result<Self> {
        let (_, message) = hit.key;
        let attachments = attachments_of(db, message, home)?;
        let mut statement = db.prepare_cached(&format!(
            "SELECT m.text, m.attributedBody, h.id AS sender, ({IS_UNREAD}) AS unread, m.*
            FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id WHERE m.ROWID = ?1"
        ))?;
        statement.query_row([message], |row| {
            let text = text_of(row)?.map(|text| without_placeholders(&text));
            // macOS 12 cannot edit or unsend, and lacks these columns.
            let has_date = |column| number(row, column).is_ok_and(|date| date != 0);
            let is_emptied = text.as_deref() == Some("") && attachments.is_empty();
            let is_unsent = has_date("date_retracted") || (has_date("date_edited") && is_emptied);
            let (author, date) = (author_of(row)?, number(row, "date")?);
            Ok(Self {
                hit,
                guid: string(row, "guid")?,
                date: shown_date(date),
                unread: number(row, "unread")? == 1,
                edited: has_date("date_edited") && !is_unsent,
                unsent: is_unsent,
                failed: author.from_me && number(row, "error")? != 0,
                scheduled: number(row, "schedule_type").is_ok_and(|kind| kind == SEND_LATER)
                    && date > stored_date(Timestamp::now()),
                undecodable: text.is_none(),
                author,
                text: text.unwrap_or_default(),
                subject: string(row, "subject")?,
                reply_to: quotation(db, &string(row, "thread_originator_guid")?, hit.chat)?,
                attachments,
                reactions: Vec::new(),
            })
        })
    }

    /// Returns a copy with people's names. Later calls may use the paths that a result has shown,
    /// so `files` is told of them.
    pub fn shown(&self, names: &Names, files: &FileRules) -> Self {
        for path in self.attachments.iter().filter_map(|it| it.path.as_ref()) {
            files.note_returned(Path::new(path));
        }
        let mut shown = self.clone();
        let reactors = shown.reactions.iter_mut().map(|it| &mut it.author);
        for author in reactors.chain([&mut shown.author]) {
            author.name = names.of(&author.from).map(str::to_owned);
        }
        shown
    }
}

fn author_of(row: &Row) -> rusqlite::Result<Author> {
    let from_me = number(row, "is_from_me")? != 0;
    let sender = (!from_me).then_some(string(row, "sender")?);
    Ok(Author {
        from_me,
        from: sender.unwrap_or_default(),
        name: None,
    })
}

pub fn without_placeholders(text: &str) -> String {
    text.replace(PLACEHOLDER, "").trim().to_owned()
}

/// The start of the message that a reply answers, if that is still in the chat.
fn quotation(db: &Connection, guid: &str, chat: i64) -> rusqlite::Result<String> {
    if guid.is_empty() {
        return Ok(String::new());
    }
    let mut statement = db.prepare_cached(
        "SELECT m.text, m.attributedBody FROM message m JOIN chat_message_join j ON j.message_id = m.ROWID
        WHERE m.guid = ?1 AND j.chat_id = ?2",
    )?;
    let start = statement.query_row((guid, chat), |row| {
        let text = without_placeholders(&text_of(row)?.unwrap_or_default());
        Ok(shorten(&text, QUOTED_CHARS))
    });
    Ok(start.optional()?.unwrap_or_default())
}

/// Returns a message's attachments, except the hidden ones, which are parts of link previews.
fn attachments_of(db: &Connection, message: i64, home: &Path) -> rusqlite::Result<Vec<Attachment>> {
    db.prepare_cached(
        "SELECT a.transfer_name, a.mime_type, a.total_bytes, a.filename
        FROM message_attachment_join j JOIN attachment a ON a.ROWID = j.attachment_id
        WHERE j.message_id = ?1 AND a.hide_attachment IS NOT 1 ORDER BY j.attachment_id",
    )?
    .query_map([message], |row| {
        Ok(Attachment {
            name: string(row, "transfer_name")?,
            r#type: string(row, "mime_type")?,
            bytes: NonZero::new(number(row, "total_bytes")?),
            path: local_file(&string(row, "filename")?, home).map(|it| it.display().to_string()),
        })
    })?
    .collect()
}

/// Returns an attachment's file, or None if it is not on this Mac. Later calls may use a path that
/// we return, so it must be inside Messages' own folder.
fn local_file(stored: &str, home: &Path) -> Option<PathBuf> {
    let real = expand_path(stored, home).ok()?.canonicalize().ok()?;
    let is_inside = real.starts_with(home.join(ATTACHMENTS).canonicalize().ok()?);
    (is_inside && real.is_file()).then_some(real)
}

/// Adds the reactions to their messages. A reaction names its message as `p:PART/GUID`, `bp:GUID`
/// or `GUID`, and replaces the same person's earlier reaction.
fn fold_in_reactions(db: &Connection, messages: &mut [Message]) -> rusqlite::Result<()> {
    // `m.*` brings `associated_message_emoji` on the versions of macOS that have it.
    let mut statement = db.prepare_cached(
        "WITH target AS (
            SELECT ROWID AS reaction, associated_message_guid AS named FROM message WHERE named IS NOT NULL
        )
        SELECT substr(named, max(instr(named, '/'), instr(named, ':')) + 1) AS about, j.chat_id, h.id AS sender, m.*
        FROM target CROSS JOIN message m ON m.ROWID = reaction
            CROSS JOIN chat_message_join j ON j.message_id = m.ROWID LEFT JOIN handle h ON h.ROWID = m.handle_id
        WHERE about IN (SELECT value FROM json_each(?1)) AND +m.associated_message_type BETWEEN 2000 AND 3999
        ORDER BY +m.date, m.ROWID",
    )?;
    let guids: Value = messages.iter().map(|it| it.guid.as_str()).collect();
    let mut rows = statement.query([guids.to_string()])?;
    let mut by_guid: HashMap<_, _> = messages
        .iter_mut()
        .map(|it| ((it.guid.clone(), it.hit.chat), it))
        .collect();
    while let Some(row) = rows.next()? {
        let Some(message) = by_guid.get_mut(&(string(row, "about")?, number(row, "chat_id")?))
        else {
            continue;
        };
        let code = number(row, "associated_message_type")?;
        let reaction = match string(row, "associated_message_emoji") {
            Ok(emoji) if !emoji.is_empty() => emoji,
            _ => (*REACTIONS.get(code as usize % 1000).unwrap_or(&"other")).to_owned(),
        };
        let (author, target) = (author_of(row)?, string(row, "associated_message_guid")?);
        let is_added = code < 3000;
        let is_ended = |old: &Reaction| {
            old.author == author && old.target == target && (is_added || old.reaction == reaction)
        };
        message.reactions.retain(|old| !is_ended(old));
        if is_added {
            message.reactions.push(Reaction {
                reaction,
                author,
                target,
            });
        }
    }
    Ok(())
}
