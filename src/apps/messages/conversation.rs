//! The conversations in `chat.db`, each of which is one or more of its chats.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use rusqlite::Connection;

use super::database::{column_or_null, number, pairs, string};
use super::names::Names;

const MAX_NAMES_IN_A_TITLE: usize = 4;

/// For the row of each chat that may be shown, the row that stands for its conversation.
pub type Conversations = HashMap<i64, i64>;

/// A conversation. Messages may store one as several chats, as when a group moves from SMS to RCS,
/// and the fields are then those of the latest.
#[derive(Clone)]
pub struct Chat {
    pub row: i64,
    pub id: String,
    /// The other person's handle, unless it is a group.
    pub identifier: String,
    /// The name that somebody gave the chat, or empty.
    pub name: String,
    pub service: String,
    /// Everyone but the user, sorted.
    pub members: Vec<String>,
    /// The date of its last message, or None once all are deleted.
    pub latest: Option<i64>,
    /// The conversation's other chats.
    earlier: Vec<Chat>,
}

impl Chat {
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.earlier)
    }

    pub fn rows(&self) -> impl Iterator<Item = i64> {
        self.parts().map(|part| part.row)
    }

    pub fn ids(&self) -> impl Iterator<Item = &String> {
        self.parts().map(|part| &part.id)
    }

    pub fn is_group(&self) -> bool {
        self.id.contains(";+;")
    }

    /// Returns the chat's title, as the list in Messages shows it.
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

/// Reads all conversations, latest first.
pub fn read_all(db: &Connection) -> rusqlite::Result<Vec<Chat>> {
    let mut members: HashMap<i64, Vec<String>> = HashMap::new();
    let joins =
        "SELECT j.chat_id, h.id FROM chat_handle_join j JOIN handle h ON h.ROWID = j.handle_id";
    for (chat, handle) in pairs(db, joins)? {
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
                    earlier: Vec::new(),
                })
            })?
            .collect::<rusqlite::Result<_>>()?;
    chats.sort_by_key(|chat| Reverse(chat.latest));
    // Older versions of macOS lack this table.
    let ties = match column_or_null(db, "chat_lookup", "identifier")? {
        "NULL" => Vec::new(),
        _ => pairs(
            db,
            "SELECT chat, identifier FROM chat_lookup WHERE identifier != ''",
        )?,
    };
    Ok(joined(chats, &ties))
}

/// Returns each chat's row with each name in its notices, such as "Sam named the conversation".
pub fn names_ever_given(db: &Connection) -> rusqlite::Result<Vec<(i64, String)>> {
    let title = column_or_null(db, "message", "group_title")?;
    let sql = format!(
        "SELECT j.chat_id, {title} FROM message m CROSS JOIN chat_message_join j ON j.message_id = m.ROWID
        WHERE {title} != ''"
    );
    pairs(db, &sql)
}

/// Joins the chats that share an identifier in `ties`, directly or through others. `chats` are
/// latest first, and so is the result.
fn joined(chats: Vec<Chat>, ties: &[(i64, String)]) -> Vec<Chat> {
    let positions: HashMap<_, _> = chats.iter().map(|chat| chat.row).zip(0..).collect();
    // Each chat's position leads to that of a later chat in its conversation, or to itself.
    let mut later = Vec::from_iter(0..chats.len());
    let latest = |later: &[usize], mut at: usize| {
        while later[at] != at {
            at = later[at];
        }
        at
    };
    let mut first_with = HashMap::new();
    for (row, identifier) in ties {
        let Some(&at) = positions.get(row) else {
            continue;
        };
        // A send must never pass from one handle to another, or from a person to a group.
        let person = (!chats[at].is_group()).then_some(&chats[at].identifier);
        let tied = *first_with.entry((identifier, person)).or_insert(at);
        let (one, other) = (latest(&later, at), latest(&later, tied));
        later[one.max(other)] = one.min(other);
    }
    let mut conversations = BTreeMap::<usize, Chat>::new();
    for (at, chat) in chats.into_iter().enumerate() {
        match conversations.get_mut(&latest(&later, at)) {
            Some(conversation) => {
                if conversation.name.is_empty() {
                    conversation.name.clone_from(&chat.name);
                }
                conversation.earlier.push(chat);
            }
            None => drop(conversations.insert(at, chat)),
        }
    }
    conversations.into_values().collect()
}
