//! Whole messages, with their attachments and the reactions to them, and how a result shows one.

use std::num::NonZero;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use rusqlite::{Connection, Row};
use schemars::JsonSchema;
use serde::Serialize;

use super::author::Author;
use super::body;
use super::content::{self, Content, with_people};
use super::conversation::Conversations;
use super::database::{ATTACHMENTS, IS_UNREAD, bytes, number, shown_date, stored_date, string};
use super::edits::Edits;
use super::names::Names;
use super::reactions::{self, Reaction, Target};
use super::scan::Hit;
use crate::apps::kit::database::has_flag;
use crate::policy::FileRules;
use crate::policy::files::expand as expand_path;
use crate::text::{given, shorten};

/// The `schedule_type` of a message that waits to be sent. That column came with macOS 15.
const SEND_LATER: i64 = 2;
const QUOTED_CHARS: usize = 80;

#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
    Option => #[serde(skip_serializing_if = "Option::is_none")],
)]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Message {
    #[serde(skip)]
    pub hit: Hit,
    #[serde(skip)]
    target: Target,
    /// The sender's handle, or in the user's own message that of the person whom it went to.
    #[serde(skip)]
    #[serde_with(skip_apply)]
    handle: String,
    #[serde_with(skip_apply)]
    date: String,
    #[serde(flatten)]
    author: Author,
    subject: String,
    pub text: String,
    /// The parts of the text that are crossed out.
    struck: Vec<String>,
    /// The text is the transcript of a voice message.
    transcribed: bool,
    app: String,
    /// What the card of a link or an app says.
    preview: String,
    link: String,
    /// A poll's options. Its votes are reactions.
    options: Vec<String>,
    /// The start of the message that it answers.
    reply_to: String,
    attachments: Vec<Attachment>,
    reactions: Vec<Reaction>,
    unread: bool,
    edited: bool,
    unsent: bool,
    unsent_parts: Option<NonZero<usize>>,
    failed: bool,
    /// Not sent yet: it is due at its `date`.
    scheduled: bool,
    undecodable: bool,
}

#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    bool => #[serde(skip_serializing_if = "std::ops::Not::not")],
    Option => #[serde(skip_serializing_if = "Option::is_none")],
)]
#[derive(Clone, Serialize, JsonSchema)]
struct Attachment {
    name: String,
    r#type: String,
    bytes: Option<NonZero<i64>>,
    sticker: bool,
    /// What a sticker shows.
    description: String,
    /// Only if it is on this Mac.
    path: Option<String>,
}

pub fn load(
    db: &Connection,
    hits: &[Hit],
    conversations: &Conversations,
    home: &Path,
) -> rusqlite::Result<Vec<Message>> {
    let reader = Reader {
        db,
        columns: content::columns(db)?,
        conversations,
        home,
    };
    let messages = hits.iter().map(|hit| reader.message(*hit));
    let mut messages = messages.collect::<rusqlite::Result<Vec<_>>>()?;
    let targets = messages.iter_mut().map(|it| &mut it.target);
    reactions::attach(db, conversations, targets.collect())?;
    for message in &mut messages {
        let Target {
            options, reactions, ..
        } = std::mem::take(&mut message.target);
        message.options = options.into_iter().map(|it| it.text).collect();
        message.reactions = reactions;
    }
    Ok(messages)
}

impl Message {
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
        let other = given(names.or_handle(&self.handle)).unwrap_or("Someone");
        let (sender, receiver) = match self.author.from_me {
            true => ("You", other),
            false => (other, "You"),
        };
        shown.text = with_people(self.text.trim(), sender, receiver).into_owned();
        shown.preview = with_people(&self.preview, sender, receiver).into_owned();
        shown.reply_to = shorten(&with_people(&self.reply_to, sender, receiver), QUOTED_CHARS);
        shown
    }
}

struct Reader<'a> {
    db: &'a Connection,
    /// The columns that [`Content::of`] reads.
    columns: String,
    conversations: &'a Conversations,
    home: &'a Path,
}

impl Reader<'_> {
    fn message(&self, hit: Hit) -> rusqlite::Result<Message> {
        let ((_, message), columns) = (hit.key, &self.columns);
        let attachments = self.attachments(message)?;
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT {columns}, h.id AS sender, ({IS_UNREAD}) AS unread, m.*
            FROM message m LEFT JOIN handle h ON h.ROWID = m.handle_id WHERE m.ROWID = ?1"
        ))?;
        statement.query_row([message], |row| {
            let content = Content::of(row)?;
            let is_blank = content.text.is_empty() && !content.is_undecodable;
            let edits = Edits::of(row, is_blank && attachments.is_empty());
            let card = content.card.unwrap_or_default();
            let (author, date) = (Author::of(row)?, number(row, "date")?);
            Ok(Message {
                hit,
                target: Target::new(row, hit.chat, card.poll.options)?,
                handle: string(row, "sender")?,
                date: shown_date(date),
                subject: string(row, "subject")?,
                text: content.text.into_owned(),
                struck: body::struck(bytes(row, 1)?),
                transcribed: content.is_transcript,
                app: given(&card.app).map_or_else(|| app_of(row), str::to_owned),
                preview: card.preview,
                link: card.link,
                options: Vec::new(),
                reply_to: match string(row, "thread_originator_guid")? {
                    guid if guid.is_empty() => content.occasion,
                    guid => self.text_of(&guid, hit.chat)?,
                },
                attachments,
                reactions: Vec::new(),
                unread: number(row, "unread")? == 1,
                edited: edits.is_edited,
                unsent: edits.is_unsent,
                unsent_parts: NonZero::new(edits.unsent_parts),
                failed: author.from_me && number(row, "error")? != 0,
                scheduled: number(row, "schedule_type").is_ok_and(|kind| kind == SEND_LATER)
                    && date > stored_date(Timestamp::now()),
                undecodable: content.is_undecodable,
                author,
            })
        })
    }

    /// The text of the message that a reply answers, if that is still in the conversation.
    fn text_of(&self, guid: &str, conversation: i64) -> rusqlite::Result<String> {
        let mut statement = self.db.prepare_cached(&format!(
            "SELECT {}, j.chat_id FROM message m JOIN chat_message_join j ON j.message_id = m.ROWID
            WHERE m.guid = ?1",
            self.columns
        ))?;
        let mut rows = statement.query([guid])?;
        while let Some(row) = rows.next()? {
            if self.conversations.get(&number(row, "chat_id")?) == Some(&conversation) {
                return Ok(Content::of(row)?.text.trim().to_owned());
            }
        }
        Ok(String::new())
    }

    /// Returns a message's attachments, except the hidden ones, which are parts of link previews.
    fn attachments(&self, message: i64) -> rusqlite::Result<Vec<Attachment>> {
        let mut statement = self.db.prepare_cached(
            "SELECT a.* FROM message_attachment_join j JOIN attachment a ON a.ROWID = j.attachment_id
            WHERE j.message_id = ?1 AND a.hide_attachment IS NOT 1 ORDER BY j.attachment_id",
        )?;
        let attachments = statement.query_map([message], |row| {
            let file = local_file(&string(row, "filename")?, self.home);
            Ok(Attachment {
                name: string(row, "transfer_name")?,
                r#type: string(row, "mime_type")?,
                bytes: NonZero::new(number(row, "total_bytes")?),
                sticker: has_flag(row, "is_sticker"),
                description: string(row, "emoji_image_short_description").unwrap_or_default(),
                path: file.map(|it| it.display().to_string()),
            })
        })?;
        attachments.collect()
    }
}

/// Names the app of a message whose card does not. A link's preview is not an app's.
fn app_of(message: &Row) -> String {
    let id = string(message, "balloon_bundle_id").unwrap_or_default();
    match id.rsplit(':').next().unwrap_or_default() {
        "com.apple.messages.URLBalloonProvider" => "",
        "com.apple.Handwriting.HandwritingProvider" => "Handwriting",
        "com.apple.DigitalTouchBalloonProvider" => "Digital Touch",
        other => other,
    }
    .to_owned()
}

/// Returns an attachment's file, or None if it is not on this Mac. Later calls may use a path that
/// we return, so it must be inside Messages' own folder.
fn local_file(stored: &str, home: &Path) -> Option<PathBuf> {
    let real = expand_path(stored, home).ok()?.canonicalize().ok()?;
    let is_inside = real.starts_with(home.join(ATTACHMENTS).canonicalize().ok()?);
    (is_inside && real.is_file()).then_some(real)
}
