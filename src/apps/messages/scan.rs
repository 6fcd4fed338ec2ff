//! Finds the messages that pass a search's filters, newest first, and stops once it has enough.

use std::collections::BinaryHeap;

use foldhash::HashMap;
use rusqlite::{Connection, Row};

use super::content::{self, Content};
use super::conversation::Conversations;
use super::database::{IS_UNREAD, IS_WRITTEN, column_or_null};
use crate::apps::kit::database::text;
use crate::apps::kit::{Query, SortKey};
use crate::text::matcher::Hits;

/// Reading by date can stop early, but jumps about the file. Rare words are found sooner by
/// starting again and reading it straight through.
const MAX_MISSES_IN_DATE_ORDER: usize = 4_000;
/// The sort date of an undated message, which puts it last.
const UNDATED: i64 = -i64::MAX;

pub struct Filter {
    pub query: Query,
    /// The last message of the page before.
    pub after: Option<SortKey>,
    /// The chats that may be shown. A message in none of them has been deleted, or is hidden.
    pub conversations: Conversations,
    /// The conversations to search.
    pub chats: Option<Vec<i64>>,
    pub senders: Option<Senders>,
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub unread: Option<bool>,
    pub has_attachment: Option<bool>,
}

pub struct Senders {
    pub has_user: bool,
    pub handles: Vec<i64>,
}

#[derive(Clone, Copy)]
pub struct Hit {
    /// The message's date and its row.
    pub key: SortKey,
    /// The conversation's row.
    pub chat: i64,
}

/// A message that has the words, or whose text cannot be decoded. Candidates sort by date.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    key: SortKey,
    is_undecoded: bool,
}

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// How many messages were passed over because their text could not be decoded.
    pub undecoded: usize,
}

/// For each message, the words that its attachments are named or described by.
/// Most have none, and no entry.
type FileHits = HashMap<i64, Hits>;

fn file_hits(db: &Connection, query: &Query) -> rusqlite::Result<FileHits> {
    let description = column_or_null(db, "attachment", "emoji_image_short_description")?;
    let mut files = db.prepare_cached(&format!(
        "SELECT transfer_name, ROWID, {description} FROM attachment WHERE hide_attachment IS NOT 1"
    ))?;
    let (mut rows, mut by_file) = (files.query([])?, FileHits::default());
    while let Some(row) = rows.next()? {
        let hits = query.hits(&[&text(row, 0)?, &text(row, 2)?]);
        if hits != 0 {
            by_file.insert(row.get(1)?, hits);
        }
    }
    let mut by_message = FileHits::default();
    if !by_file.is_empty() {
        let mut joins =
            db.prepare_cached("SELECT attachment_id, message_id FROM message_attachment_join")?;
        let mut rows = joins.query([])?;
        while let Some(row) = rows.next()? {
            let file: Option<i64> = row.get(0)?;
            if let Some(hits) = file.and_then(|file| by_file.get(&file)) {
                *by_message.entry(row.get(1)?).or_default() |= hits;
            }
        }
    }
    Ok(by_message)
}

impl Filter {
    /// Returns the newest matches, up to `limit`.
    pub fn scan(&self, db: &Connection, limit: usize) -> rusqlite::Result<Found> {
        let (columns, conditions) = (content::columns(db)?, self.conditions());
        let files = match self.query.is_empty() {
            true => FileHits::default(),
            false => file_hits(db, &self.query)?,
        };
        let select = |source: &str, order: &str| {
            db.prepare(&format!(
                "SELECT {columns}, ROWID, date, subject FROM {source} WHERE 1{conditions} {order}"
            ))
        };
        let mut newest_first = select("message m", "ORDER BY date DESC, ROWID DESC")?;
        let (mut rows, mut found, mut misses) = (newest_first.query([])?, Found::default(), 0);
        while misses < MAX_MISSES_IN_DATE_ORDER {
            let Some(row) = rows.next()?.filter(|_| found.hits.len() < limit) else {
                return Ok(found);
            };
            match self.candidate(row, &files)? {
                Some(candidate) => self.admit(db, &candidate, &mut found)?,
                None => misses += 1,
            }
        }

        let mut as_stored = select("message m NOT INDEXED", "")?;
        let (mut rows, mut candidates) = (as_stored.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            candidates.extend(self.candidate(row, &files)?);
        }
        let (mut candidates, mut found) = (BinaryHeap::from(candidates), Found::default());
        while found.hits.len() < limit
            && let Some(newest) = candidates.pop()
        {
            self.admit(db, &newest, &mut found)?;
        }
        Ok(found)
    }

    /// Returns None if the message's content, subject and attachments together lack the words.
    fn candidate(&self, row: &Row, files: &FileHits) -> rusqlite::Result<Option<Candidate>> {
        let mut is_undecoded = false;
        if !self.query.is_empty() {
            let content = Content::of(row)?;
            let mut hits = content.with_texts(&text(row, 5)?, |texts| self.query.hits(texts));
            if !files.is_empty() {
                hits |= files.get(&row.get(3)?).unwrap_or(&0);
            }
            is_undecoded = !self.query.accepts(hits);
            if is_undecoded && !content.is_undecodable {
                return Ok(None);
            }
        }
        let date: Option<i64> = row.get(4)?;
        let key = (date.unwrap_or(UNDATED), row.get(3)?);
        Ok(Some(Candidate { key, is_undecoded }))
    }

    /// Adds a candidate if it is in a chat that is wanted. That costs a look-up, so it comes last.
    fn admit(
        &self,
        db: &Connection,
        candidate: &Candidate,
        found: &mut Found,
    ) -> rusqlite::Result<()> {
        let key @ (_, message) = candidate.key;
        let chats: Vec<i64> = db
            .prepare_cached(&format!(
                "SELECT j.chat_id FROM chat_message_join j JOIN message m ON m.ROWID = j.message_id
                WHERE j.message_id = ?1 AND {IS_WRITTEN}"
            ))?
            .query_map([message], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        let shown = chats.iter().map(|it| self.conversations.get(it).copied());
        let shown: Option<Vec<i64>> = shown.collect();
        let is_wanted = |chat: &i64| self.chats.as_ref().is_none_or(|own| own.contains(chat));
        match shown.into_iter().flatten().find(is_wanted) {
            Some(_) if candidate.is_undecoded => found.undecoded += 1,
            Some(chat) => found.hits.push(Hit { key, chat }),
            None => (),
        }
        Ok(())
    }

    /// The filters as SQL, into which only integers are written. Each `+` keeps SQLite on the index
    /// of dates, so that it never sorts, which would copy the messages into memory or a file.
    fn conditions(&self) -> String {
        let list = |rows: &[i64]| Vec::from_iter(rows.iter().map(i64::to_string)).join(",");
        let among = |is_in: bool, rows: &str| match is_in {
            true => format!("+ROWID IN (SELECT {rows})"),
            false => format!("+ROWID NOT IN (SELECT {rows})"),
        };
        let conditions = [
            self.after.map(|(date, row)| format!("(ifnull(date, {UNDATED}), +ROWID) < ({date}, {row})")),
            self.since.map(|date| format!("date >= {date}")),
            self.until.map(|date| format!("date < {date}")),
            self.chats.as_ref().map(|chats| {
                let wanted = self.conversations.iter().filter(|(_, it)| chats.contains(it));
                let chats = list(&Vec::from_iter(wanted.map(|(chat, _)| *chat)));
                among(true, &format!("message_id FROM chat_message_join WHERE chat_id IN ({chats})"))
            }),
            self.senders.as_ref().map(|Senders { has_user, handles }| {
                // The user's own messages carry the handle that they went to.
                let rows = format!("ROWID FROM message WHERE handle_id IN ({})", list(handles));
                let others = format!("{} AND +is_from_me = 0", among(true, &rows));
                match has_user {
                    true => format!("(+is_from_me = 1 OR {others})"),
                    false => others,
                }
            }),
            self.unread.map(|is_so| among(is_so, &format!("ROWID FROM message m WHERE {IS_UNREAD}"))),
            self.has_attachment.map(|is_so| {
                among(is_so, "message_id FROM message_attachment_join JOIN attachment a ON a.ROWID = attachment_id WHERE a.hide_attachment IS NOT 1")
            }),
        ];
        let given = conditions.iter().flatten();
        given.flat_map(|condition| [" AND ", condition]).collect()
    }
}
