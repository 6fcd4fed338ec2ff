//! Whole messages, with their attachments and the reactions to them, and how a result shows one.

use std::collections::HashMap;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::{Connection, OptionalExtension, Row};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::Messages;
use super::database::{IS_UNREAD, number, shown_date, stored_date, string, text_of};
use super::names::Names;
use super::scan::Hit;
use crate::policy::FileRules;
use crate::policy::files::expand as expand_path;
use crate::text::shorten;

/// Stands in a text where an attachment goes.
const PLACEHOLDER: char = '\u{fffc}';
/// The `schedule_type` of a message that waits to be sent. That column came with macOS 15.
const SEND_LATER: i64 = 2;
const QUOTED_CHARS: usize = 80;
/// In the order of `associated_message_type`, starting at 2000. The codes from 3000 take one back.
const REACTIONS: [&str; 8] = [
    "love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker",
];

pub struct Message {
    pub chat: i64,
    guid: String,
    date: i64,
    /// None for the user.
    sender: Option<String>,
    /// None if it cannot be decoded.
    pub text: Option<String>,
    subject: String,
    reply_to: String,
    flags: Flags,
    attachments: Vec<Attachment>,
    reactions: Vec<Reaction>,
}

#[serde_with::apply(
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
)]
#[derive(Clone, Copy, Serialize, JsonSchema)]
struct Flags {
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

struct Reaction {
    sender: Option<String>,
    /// Names the part of the message too, as each photo in it can have its own reactions.
    target: String,
    kind: String,
}

#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
)]
#[derive(Serialize, JsonSchema)]
pub struct Shown {
    #[serde_with(skip_apply)]
    date: String,
    #[serde(flatten)]
    author: Author,
    subject: String,
    text: String,
    /// The start of the message that it answers.
    reply_to: String,
    attachments: Vec<Attachment>,
    reactions: Vec<ShownReaction>,
    #[serde(flatten)]
    flags: Flags,
}

/// The user has a key of their own, since the sender of an SMS can call itself anything.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Author {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    from_me: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    from: String,
    name: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct ShownReaction {
    reaction: String,
    #[serde(flatten)]
    author: Author,
}

/// Where attachments may be.
pub struct Folders {
    home: PathBuf,
    attachments: PathBuf,
}

impl Folders {
    pub fn new(messages: &Messages) -> Self {
        Self {
            home: messages.mac.system.home().to_owned(),
            attachments: messages.database.attachments(),
        }
    }

    /// None if it is not on this Mac. Later calls may use a path that we return, so it is only
    /// ever one inside Messages' own folder.
    fn file(&self, stored: &str) -> Option<PathBuf> {
        let real = expand_path(stored, &self.home).ok()?.canonicalize().ok()?;
        let is_inside = real.starts_with(self.attachments.canonicalize().ok()?);
        (is_inside && real.is_file()).then_some(real)
    }
}

pub fn load(db: &Connection, hits: &[Hit], folders: &Folders) -> rusqlite::Result<Vec<Message>> {
    let mut messages = hits
        .iter()
        .map(|hit| Message::read(db, *hit, folders))
        .collect::<rusqlite::Result<Vec<_>>>()?;
    fold_in_reactions(db, &mut messages)?;
    Ok(messages)
}

impl Message {
    fn read(db: &Connection, hit: Hit, folders: &Folders) -> rusqlite::Result<Self> {
        let attachments = attachments_of(db, hit.message, folders)?;
        let mut statement = db.prepare_cached(&format!(
            "SELECT m.text, m.attributedBody, h.id AS sender, ({IS_UNREAD}) AS unread, m.*
            FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id WHERE m.ROWID = ?1"
        ))?;
        statement.query_row([hit.message], |row| {
            let text = text_of(row)?.map(|text| without_placeholders(&text));
            // macOS 12 cannot edit or unsend, and lacks these columns.
            let has_date = |column| number(row, column).is_ok_and(|date| date != 0);
            let is_emptied = text.as_deref() == Some("") && attachments.is_empty();
            let is_unsent = has_date("date_retracted") || (has_date("date_edited") && is_emptied);
            let sender = sender_of(row)?;
            let flags = Flags {
                unread: number(row, "unread")? == 1,
                edited: has_date("date_edited") && !is_unsent,
                unsent: is_unsent,
                failed: sender.is_none() && number(row, "error")? != 0,
                scheduled: number(row, "schedule_type").is_ok_and(|kind| kind == SEND_LATER)
                    && number(row, "date")? > stored_date(Timestamp::now()),
                undecodable: text.is_none(),
            };
            Ok(Self {
                chat: hit.chat,
                guid: string(row, "guid")?,
                date: number(row, "date")?,
                sender,
                text,
                subject: string(row, "subject")?,
                reply_to: quotation(db, &string(row, "thread_originator_guid")?, hit.chat)?,
                flags,
                attachments,
                reactions: Vec::new(),
            })
        })
    }

    /// Later calls may use the paths that a result has shown, so `files` is told of them.
    pub fn shown(&self, names: &Names, zone: &TimeZone, files: &FileRules) -> Shown {
        for path in self.attachments.iter().filter_map(|it| it.path.as_ref()) {
            files.note_returned(Path::new(path));
        }
        let author = |sender: &Option<String>| Author {
            from_me: sender.is_none(),
            from: sender.clone().unwrap_or_default(),
            name: sender.as_deref().and_then(|handle| names.owned(handle)),
        };
        let reaction = |it: &Reaction| ShownReaction {
            reaction: it.kind.clone(),
            author: author(&it.sender),
        };
        Shown {
            date: shown_date(self.date, zone),
            author: author(&self.sender),
            subject: self.subject.clone(),
            text: self.text.clone().unwrap_or_default(),
            reply_to: self.reply_to.clone(),
            attachments: self.attachments.clone(),
            reactions: self.reactions.iter().map(reaction).collect(),
            flags: self.flags,
        }
    }
}

fn sender_of(row: &Row) -> rusqlite::Result<Option<String>> {
    Ok((number(row, "is_from_me")? == 0).then_some(string(row, "sender")?))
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

/// Hidden attachments are left out, as they are the parts of link previews.
fn attachments_of(
    db: &Connection,
    message: i64,
    folders: &Folders,
) -> rusqlite::Result<Vec<Attachment>> {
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
            path: folders
                .file(&string(row, "filename")?)
                .map(|file| file.display().to_string()),
        })
    })?
    .collect()
}

/// A reaction names its message as `p:PART/GUID`, `bp:GUID` or `GUID`. A person's later one
/// replaces their earlier one.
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
        .map(|it| ((it.guid.clone(), it.chat), it))
        .collect();
    while let Some(row) = rows.next()? {
        let Some(message) = by_guid.get_mut(&(string(row, "about")?, number(row, "chat_id")?))
        else {
            continue;
        };
        let code = number(row, "associated_message_type")?;
        let kind = match string(row, "associated_message_emoji") {
            Ok(emoji) if !emoji.is_empty() => emoji,
            _ => (*REACTIONS.get(code as usize % 1000).unwrap_or(&"other")).to_owned(),
        };
        let (sender, target) = (sender_of(row)?, string(row, "associated_message_guid")?);
        let is_added = code < 3000;
        let is_ended = |old: &Reaction| {
            old.sender == sender && old.target == target && (is_added || old.kind == kind)
        };
        message.reactions.retain(|old| !is_ended(old));
        if is_added {
            message.reactions.push(Reaction {
                sender,
                target,
                kind,
            });
        }
    }
    Ok(())
}
