//! What Messages shows on a message and stores as messages of their own: tapbacks, stickers and
//! votes in a poll.

use std::collections::HashMap;

use rusqlite::{Connection, Row};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::author::Author;
use super::card::{Card, PollOption};
use super::conversation::Conversations;
use super::database::{ATTACHED_TYPES, bytes, number, string};

/// The values of `associated_message_type`. An update is a newer state of an app's card.
const UPDATE: i64 = 2;
const TAPBACK: i64 = 2000;
const TAPBACK_TAKEN_BACK: i64 = 3000;
const VOTE: i64 = 4000;
/// The tapbacks in the order of their types.
const TAPBACKS: [&str; 8] = [
    "love", "like", "dislike", "laugh", "emphasis", "question", "emoji", "sticker",
];
/// SQL for the guid in `named`, which is `p:PART/GUID`, `bp:GUID` or `GUID`.
const GUID_NAMED: &str = "substr(named, max(instr(named, '/'), instr(named, ':')) + 1)";

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, JsonSchema)]
pub struct Reaction {
    reaction: String,
    /// What a vote is for.
    option: Option<String>,
    #[serde(flatten)]
    pub author: Author,
    #[serde(skip)]
    kind: Kind,
}

#[derive(Clone, PartialEq)]
enum Kind {
    /// It names the part of the message too, as each photo in it can have its own tapbacks.
    Tapback(String),
    Sticker,
    Vote,
}

/// A message, with what is attached to it.
#[derive(Clone, Default)]
pub struct Target {
    conversation: i64,
    /// Its guid. A poll also has those of its other states, since a vote may name any of them.
    guids: Vec<String>,
    /// A poll's latest options.
    pub options: Vec<PollOption>,
    pub reactions: Vec<Reaction>,
}

impl Target {
    /// `message` is a row with all the message's columns.
    pub fn new(
        message: &Row,
        conversation: i64,
        options: Vec<PollOption>,
    ) -> rusqlite::Result<Self> {
        let mut guids = vec![string(message, "guid")?];
        if !options.is_empty() && number(message, "associated_message_type")? == UPDATE {
            let first = string(message, "associated_message_guid")?;
            guids.extend(first.rsplit(['/', ':']).next().map(str::to_owned));
        }
        Ok(Self {
            conversation,
            guids,
            options,
            reactions: Vec::new(),
        })
    }

    fn update(&mut self, row: &Row) -> rusqlite::Result<()> {
        let options = card_of(row).map_or(Vec::new(), |card| card.poll.options);
        if !options.is_empty() {
            self.options = options;
            let guid = string(row, "guid")?;
            if !self.guids.contains(&guid) {
                self.guids.push(guid);
            }
        }
        Ok(())
    }

    /// A tapback or a vote replaces the same person's earlier one, and stickers add up.
    fn react(&mut self, row: &Row) -> rusqlite::Result<()> {
        let (code, author) = (number(row, "associated_message_type")?, Author::of(row)?);
        let (kind, name) = match code {
            VOTE => (Kind::Vote, "vote"),
            TAPBACK.. => (
                Kind::Tapback(string(row, "associated_message_guid")?),
                *TAPBACKS.get(code as usize % 1000).unwrap_or(&"other"),
            ),
            _ => (Kind::Sticker, "sticker"),
        };
        let emoji = string(row, "associated_message_emoji").ok();
        let reaction = emoji.filter(|it| !it.is_empty()).unwrap_or(name.to_owned());
        let is_taken_back = (TAPBACK_TAKEN_BACK..VOTE).contains(&code);
        self.reactions.retain(|old| {
            let is_replaced = old.author == author && old.kind == kind && kind != Kind::Sticker;
            !is_replaced || (is_taken_back && old.reaction != reaction)
        });
        let text_of = |id: &str| Some(self.options.iter().find(|it| it.id == id)?.text.clone());
        let options = match card_of(row).and_then(|card| card.poll.votes) {
            _ if is_taken_back => Vec::new(),
            Some(votes) => Vec::from_iter(votes.iter().map(|vote| text_of(&vote.option))),
            None => vec![None],
        };
        let reactions = options.into_iter().map(|option| Reaction {
            reaction: reaction.clone(),
            option,
            author: author.clone(),
            kind: kind.clone(),
        });
        self.reactions.extend(reactions);
        Ok(())
    }
}

fn card_of(row: &Row) -> Option<Card> {
    let payload = bytes(row, "payload_data").ok();
    Card::parse(payload.filter(|it| !it.is_empty())?)
}

/// Gives the targets their reactions, and each poll its latest options.
pub fn attach(
    db: &Connection,
    conversations: &Conversations,
    mut targets: Vec<&mut Target>,
) -> rusqlite::Result<()> {
    let mut polls = Vec::from_iter(targets.iter_mut().map(|it| &mut **it));
    polls.retain(|it| !it.options.is_empty());
    let updates = format!("= {UPDATE}");
    for_each_attached(db, conversations, polls, &updates, Target::update)?;
    for_each_attached(db, conversations, targets, ATTACHED_TYPES, Target::react)
}

/// Calls `apply`, oldest first, with each row of these types that names a target in its own
/// conversation.
fn for_each_attached(
    db: &Connection,
    conversations: &Conversations,
    mut targets: Vec<&mut Target>,
    types: &str,
    apply: fn(&mut Target, &Row) -> rusqlite::Result<()>,
) -> rusqlite::Result<()> {
    if targets.is_empty() {
        return Ok(());
    }
    let mut by_guid: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, target) in targets.iter().enumerate() {
        for guid in &target.guids {
            by_guid.entry(guid.clone()).or_default().push(at);
        }
    }
    // `m.*` brings `associated_message_emoji` on the versions of macOS that have it.
    let mut statement = db.prepare_cached(&format!(
        "WITH target AS (
            SELECT ROWID AS reaction, associated_message_guid AS named FROM message WHERE named IS NOT NULL
        )
        SELECT {GUID_NAMED} AS about, reaction, j.chat_id, h.id AS sender, m.*
        FROM target CROSS JOIN message m ON m.ROWID = reaction
            CROSS JOIN chat_message_join j ON j.message_id = m.ROWID LEFT JOIN handle h ON h.ROWID = m.handle_id
        WHERE about IN (SELECT value FROM json_each(?1)) AND +m.associated_message_type {types}
        ORDER BY +m.date, m.ROWID"
    ))?;
    let guids: Value = by_guid.keys().map(String::as_str).collect();
    let (mut rows, mut last) = (statement.query([guids.to_string()])?, None);
    while let Some(row) = rows.next()? {
        let conversation = conversations.get(&number(row, "chat_id")?);
        // A row comes twice if it is in two chats of one conversation.
        let this = Some((number(row, "reaction")?, conversation));
        if std::mem::replace(&mut last, this) == this {
            continue;
        }
        for at in by_guid.get(&string(row, "about")?).into_iter().flatten() {
            if conversation == Some(&targets[*at].conversation) {
                apply(targets[*at], row)?;
            }
        }
    }
    Ok(())
}
