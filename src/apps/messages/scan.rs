//! Finds the messages that pass a search's filters, newest first, and stops once it has enough.

use std::collections::{BinaryHeap, HashSet};

use foldhash::HashMap;
use rusqlite::{Connection, Row};

use super::store::{IS_UNREAD, IS_WRITTEN, text_of};
use crate::apps::kit::legacy::words::Words;

/// Reading by date can stop early, but jumps about the file. Rare words are found sooner by
/// starting again and reading it straight through.
const MAX_MISSES_IN_DATE_ORDER: usize = 4_000;

pub struct Filter {
    pub words: Words,
    /// The chats that may be shown. A message in none has been deleted, or is hidden.
    pub shown_chats: HashSet<i64>,
    pub chats: Option<Vec<i64>>,
    pub sender: Option<Sender>,
    pub since: Option<i64>,
    pub until: Option<i64>,
    pub unread: Option<bool>,
    pub has_attachment: Option<bool>,
}

pub enum Sender {
    Me,
    Handles(Vec<i64>),
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub message: i64,
    pub chat: i64,
}

/// Ordered by date.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Candidate {
    date: Option<i64>,
    message: i64,
    is_undecoded: bool,
}

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    /// How many were passed over because their text could not be decoded.
    pub undecoded: usize,
}

/// By message, each name after a line break.
type FileNames = HashMap<i64, String>;

/// Only the names that have some of the words, which are few.
fn file_names(db: &Connection, words: &mut Words) -> rusqlite::Result<FileNames> {
    let mut files = db.prepare_cached(
        "SELECT transfer_name, ROWID FROM attachment WHERE hide_attachment IS NOT 1",
    )?;
    let (mut rows, mut wanted) = (files.query([])?, FileNames::default());
    while let Some(row) = rows.next()? {
        let name = String::from_utf8_lossy(row.get_ref(0)?.as_bytes().unwrap_or_default());
        if words.any_is_in(&name) {
            wanted.insert(row.get(1)?, format!("\n{name}"));
        }
    }
    let mut names = FileNames::default();
    if !wanted.is_empty() {
        let mut joins =
            db.prepare_cached("SELECT attachment_id, message_id FROM message_attachment_join")?;
        let mut rows = joins.query([])?;
        while let Some(row) = rows.next()? {
            if let Some(name) = row.get::<_, Option<i64>>(0)?.and_then(|id| wanted.get(&id)) {
                *names.entry(row.get(1)?).or_default() += name;
            }
        }
    }
    Ok(names)
}

impl Filter {
    /// At most `most` hits.
    pub fn scan(&mut self, db: &Connection, most: usize) -> rusqlite::Result<Found> {
        let tests = self.tests();
        let files = match self.words.is_empty() {
            true => FileNames::default(),
            false => file_names(db, &mut self.words)?,
        };
        let select = |source: &str, order: &str| {
            db.prepare(&format!(
                "SELECT text, attributedBody, ROWID, date, subject FROM {source} WHERE 1{tests} {order}"
            ))
        };
        let mut newest_first = select("message", "ORDER BY date DESC, ROWID DESC")?;
        let (mut rows, mut found, mut misses) = (newest_first.query([])?, Found::default(), 0);
        while misses < MAX_MISSES_IN_DATE_ORDER {
            let Some(row) = rows.next()?.filter(|_| found.hits.len() < most) else {
                return Ok(found);
            };
            match self.candidate(row, &files)? {
                Some(candidate) => self.admit(db, &candidate, &mut found)?,
                None => misses += 1,
            }
        }

        let mut as_stored = select("message NOT INDEXED", "")?;
        let (mut rows, mut candidates) = (as_stored.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            candidates.extend(self.candidate(row, &files)?);
        }
        let (mut candidates, mut found) = (BinaryHeap::from(candidates), Found::default());
        while found.hits.len() < most
            && let Some(newest) = candidates.pop()
        {
            self.admit(db, &newest, &mut found)?;
        }
        Ok(found)
    }

    /// None if its text, subject and attachments' names together lack the words.
    fn candidate(&mut self, row: &Row, files: &FileNames) -> rusqlite::Result<Option<Candidate>> {
        let mut is_undecoded = false;
        if !self.words.is_empty() {
            let text = text_of(row)?;
            let is_decoded = text.is_some();
            let mut all = text.unwrap_or_default();
            if let Ok(subject @ [_, ..]) = row.get_ref(4)?.as_bytes() {
                all = format!("{all}\n{}", String::from_utf8_lossy(subject)).into();
            }
            if !files.is_empty()
                && let Some(names) = files.get(&row.get(2)?)
            {
                all.to_mut().push_str(names);
            }
            match self.words.are_in(&all) {
                true => (),
                false if is_decoded => return Ok(None),
                false => is_undecoded = true,
            }
        }
        Ok(Some(Candidate {
            date: row.get(3)?,
            message: row.get(2)?,
            is_undecoded,
        }))
    }

    /// These tests cost a look-up each, so they come after the words.
    fn admit(
        &self,
        db: &Connection,
        candidate: &Candidate,
        found: &mut Found,
    ) -> rusqlite::Result<()> {
        let message = candidate.message;
        let chats: Vec<i64> = db
            .prepare_cached(&format!(
                "SELECT j.chat_id FROM chat_message_join j JOIN message m ON m.ROWID = j.message_id
                WHERE j.message_id = ?1 AND {IS_WRITTEN}"
            ))?
            .query_map([message], |row| row.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        let is_shown = chats.iter().all(|chat| self.shown_chats.contains(chat));
        let is_wanted =
            |chat: &i64| is_shown && self.chats.as_ref().is_none_or(|own| own.contains(chat));
        match chats.into_iter().find(is_wanted) {
            Some(_) if candidate.is_undecoded => found.undecoded += 1,
            Some(chat) => found.hits.push(Hit { message, chat }),
            None => (),
        }
        Ok(())
    }

    /// SQL, into which only integers are written. Each `+` keeps SQLite on the index of dates, so
    /// that it never sorts, which would copy the messages into memory or a temporary file.
    fn tests(&self) -> String {
        let list = |rows: &[i64]| {
            let each: Vec<_> = rows.iter().map(i64::to_string).collect();
            each.join(",")
        };
        let among = |is_in: bool, rows: &str| {
            format!(
                "+ROWID {}IN (SELECT {rows})",
                if is_in { "" } else { "NOT " }
            )
        };
        let tests = [
            self.since.map(|date| format!("date >= {date}")),
            self.until.map(|date| format!("date < {date}")),
            self.chats.as_ref().map(|chats| {
                let chats = list(chats);
                among(true, &format!("message_id FROM chat_message_join WHERE chat_id IN ({chats})"))
            }),
            self.sender.as_ref().map(|sender| match sender {
                Sender::Me => "+is_from_me = 1".to_owned(),
                // The user's own messages carry the handle that they went to.
                Sender::Handles(handles) => {
                    let rows = format!("ROWID FROM message WHERE handle_id IN ({})", list(handles));
                    format!("{} AND +is_from_me = 0", among(true, &rows))
                }
            }),
            self.unread.map(|is_so| among(is_so, &format!("ROWID FROM message m WHERE {IS_UNREAD}"))),
            self.has_attachment.map(|is_so| {
                among(is_so, "message_id FROM message_attachment_join JOIN attachment a ON a.ROWID = attachment_id WHERE a.hide_attachment IS NOT 1")
            }),
        ];
        tests
            .iter()
            .flatten()
            .flat_map(|test| [" AND ", test])
            .collect()
    }
}
