//! Mail's own index of messages, an SQLite database that only Full Disk Access opens.

mod counts;
mod prefixes;
mod search;

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use rusqlite::{Connection, OptionalExtension};

pub use self::counts::Counts;
pub use self::prefixes::Prefixes;
pub use self::search::Found;
use super::Mail;
use super::directory::{Directory, Mailbox, Role};
use super::email::{self, Email, Person};
use super::emlx::{Folders, Stored};
use super::filter::Summary;
use super::identity::Identity;
use super::locator::Locator;
use crate::action::Context;
use crate::apps::kit::database::{SECONDS_TO_2001, Schema, Unreadable, text};
use crate::error::{Error, Result};
use crate::policy::Hidden;
use crate::task::blocking;

pub const SCHEMA: Schema = &[
    (
        "messages",
        &[
            "message_id",
            "sender",
            "subject_prefix",
            "subject",
            "date_received",
            "mailbox",
            "read",
            "flagged",
            "deleted",
            "conversation_id",
        ],
    ),
    ("mailboxes", &["url", "total_count", "unread_count"]),
    ("subjects", &["subject"]),
    ("addresses", &["address", "comment"]),
    ("recipients", &["message", "address", "type", "position"]),
    ("labels", &["message_id", "mailbox_id"]),
    ("attachments", &["message"]),
];

/// Dates are usually Unix seconds, but one report has them counted from 2001. If even the newest
/// message is earlier than this, they are taken to be the latter.
const EARLIEST_UNIX_DATE: i64 = 1_100_000_000;

/// How many of a conversation's earlier messages are opened in search of the one that is answered.
const MAX_EARLIER: i64 = 20;

pub type Read<T> = std::result::Result<T, Unreadable>;

pub struct Index<'a> {
    db: &'a Connection,
    prefixes: &'a Mutex<Prefixes>,
    folders: Folders,
    /// The mailboxes by their rows. Those of accounts that Mail does not list are left out, and so
    /// are never shown.
    mailboxes: HashMap<i64, Indexed>,
    /// Whether the mailboxes left out, or ones that might be hidden, hold any messages.
    has_unplaced: bool,
    /// The inboxes of the accounts of which the index has no mailbox.
    unindexed: Vec<Mailbox>,
    /// The offset that turns a stored date into Unix seconds.
    epoch: i64,
}

struct Indexed {
    mailbox: Mailbox,
    /// The account's folder and the mailbox's path, as on disk.
    folder: String,
    /// Mail's own counts, which include deleted messages and serve only to plan a search.
    total: i64,
    unread: i64,
}

impl Mail {
    /// Calls [`Self::indexed`] for a read that Apple events can answer too. The self-test can pass
    /// over the index here, to compare the two routes.
    pub async fn read_index<T: Send + 'static>(
        &self,
        directory: &Arc<Directory>,
        context: &Context,
        work: impl FnOnce(&mut Index) -> Read<T> + Send + 'static,
    ) -> Result<Result<T>> {
        if context.is_by_apple_events() {
            return Ok(Err(Error::failed("The self-test passed over the index.")));
        }
        self.indexed(directory, work).await
    }

    /// Runs `work` on the index. The inner error says why the index is of no use, so that the
    /// caller can ask Mail instead. Having a `directory` proves that macOS lets this server control
    /// Mail.
    pub async fn indexed<T: Send + 'static>(
        &self,
        directory: &Arc<Directory>,
        work: impl FnOnce(&mut Index) -> Read<T> + Send + 'static,
    ) -> Result<Result<T>> {
        let (database, mac) = (self.database.clone(), Arc::clone(&self.mac));
        let (directory, prefixes) = (Arc::clone(directory), Arc::clone(&self.prefixes));
        let read = blocking(move || {
            let version = newest_version(&mac.system.home().join("Library/Mail"))?;
            database.read_blocking(&version.join("MailData/Envelope Index"), |db| {
                let index = Index::new(db, &prefixes, version, &directory, &mac.hidden);
                work(&mut index?)
            })
        });
        match read.await? {
            Err(Unreadable::Other(error)) => Err(error),
            read => Ok(read.map_err(Error::from)),
        }
    }
}

/// Mail keeps its data in a folder such as `V10`, and may leave older ones beside it.
fn newest_version(folder: &Path) -> Read<PathBuf> {
    let entries = fs::read_dir(folder).map_err(|cause| Unreadable::from_io(folder, &cause))?;
    let number = |name: &str| name.strip_prefix('V')?.parse::<u32>().ok();
    let numbers = (entries.flatten()).filter_map(|entry| number(entry.file_name().to_str()?));
    let newest = numbers
        .max()
        .map(|number| folder.join(format!("V{number}")));
    newest.ok_or_else(|| Unreadable::Missing(folder.join("V10")))
}

impl<'a> Index<'a> {
    fn new(
        db: &'a Connection,
        prefixes: &'a Mutex<Prefixes>,
        version: PathBuf,
        directory: &Directory,
        hidden: &Hidden,
    ) -> Read<Self> {
        let newest: Option<i64> = db
            .prepare_cached("SELECT max(date_received) FROM messages")?
            .query_row([], |row| row.get(0))?;
        let is_from_2001 = newest.is_some_and(|date| date < EARLIEST_UNIX_DATE);
        let mut index = Self {
            db,
            prefixes,
            folders: Folders::new(version),
            mailboxes: HashMap::new(),
            has_unplaced: false,
            unindexed: Vec::new(),
            epoch: if is_from_2001 { SECONDS_TO_2001 } else { 0 },
        };
        let mut listing =
            db.prepare_cached("SELECT ROWID, url, total_count, unread_count FROM mailboxes")?;
        let mut rows = listing.query([])?;
        while let Some(row) = rows.next()? {
            let (url, total): (String, i64) = (row.get(1)?, row.get(2)?);
            let Some((mailbox, folder)) = place(&url, directory, hidden) else {
                index.has_unplaced |= total > 0;
                continue;
            };
            let indexed = Indexed {
                mailbox,
                folder,
                total,
                unread: row.get(3)?,
            };
            index.mailboxes.insert(row.get(0)?, indexed);
        }
        index.hide_doubtful(directory);
        let is_indexed = |id: &str| index.mailboxes.values().any(|it| it.mailbox.account == id);
        let inboxes = directory.active_inboxes();
        index.unindexed = Vec::from_iter(inboxes.filter(|it| !is_indexed(&it.account)).cloned());
        Ok(index)
    }

    fn lists(&self, key: u32) -> bool {
        self.mailboxes.values().any(|own| own.mailbox.key == key)
    }

    /// A hidden mailbox that the index seems to lack may be there under another name, so the
    /// account's mailboxes that only the index has are hidden too.
    fn hide_doubtful(&mut self, directory: &Directory) {
        let accounts: Vec<&String> = directory
            .mailboxes
            .iter()
            .filter(|mailbox| mailbox.hidden && !self.lists(mailbox.key))
            .map(|mailbox| &mailbox.account)
            .collect();
        for Indexed { mailbox, total, .. } in self.mailboxes.values_mut() {
            if mailbox.position.is_none() && !mailbox.hidden && accounts.contains(&&mailbox.account)
            {
                mailbox.hidden = true;
                self.has_unplaced |= *total > 0;
            }
        }
    }

    /// Returns the mailboxes that show a message by a label. Gmail keeps the message in All Mail.
    fn labelled(&self, row: i64) -> Read<Vec<&Mailbox>> {
        let sql = "SELECT mailbox_id FROM labels WHERE message_id = ?";
        let mut labels = self.db.prepare_cached(sql)?;
        let rows = labels.query_map([row], |label| label.get(0))?;
        let rows: Vec<i64> = rows.collect::<rusqlite::Result<_>>()?;
        let mailboxes = rows.iter().filter_map(|row| self.mailboxes.get(row));
        Ok(mailboxes.map(|it| &it.mailbox).collect())
    }

    /// Every mailbox that shows a message: its labels, and then the one whose row is `own`.
    fn homes(&self, row: i64, own: i64) -> Read<Vec<&Mailbox>> {
        let mut homes = self.labelled(row)?;
        homes.extend(self.mailboxes.get(&own).map(|it| &it.mailbox));
        Ok(homes)
    }

    fn own_mailbox(&self, row: i64) -> Read<Option<i64>> {
        let mut own = self
            .db
            .prepare_cached("SELECT mailbox FROM messages WHERE ROWID = ? AND deleted = 0")?;
        Ok(own.query_row([row], |found| found.get(0)).optional()?)
    }

    /// Every mailbox that shows a message, hidden or not.
    pub fn mailboxes_of(&self, row: i64) -> Read<Vec<Mailbox>> {
        let Some(own) = self.own_mailbox(row)? else {
            return Ok(Vec::new());
        };
        Ok(self.homes(row, own)?.into_iter().cloned().collect())
    }

    pub fn is_hidden(&self, row: i64) -> Read<bool> {
        Ok(self.mailboxes_of(row)?.iter().any(|mailbox| mailbox.hidden))
    }

    /// Returns a message's summary, or None if it has gone or is hidden. If several mailboxes show
    /// it, a mailbox in `preferred` is chosen.
    pub fn summary(&self, row: i64, preferred: &[u32]) -> Read<Option<Summary>> {
        let mut details = self.db.prepare_cached(
            "SELECT m.mailbox, coalesce(m.date_received, 0), coalesce(a.comment, ''), coalesce(a.address, ''),
                    coalesce(m.subject_prefix, '') || coalesce(s.subject, ''), m.read, m.flagged,
                    (SELECT count(*) FROM attachments WHERE message = m.ROWID)
             FROM messages m LEFT JOIN addresses a ON a.ROWID = m.sender LEFT JOIN subjects s ON s.ROWID = m.subject
             WHERE m.ROWID = ? AND m.deleted = 0",
        )?;
        let mut rows = details.query([row])?;
        let Some(found) = rows.next()? else {
            return Ok(None);
        };
        let homes = self.homes(row, found.get(0)?)?;
        let best = homes.iter().min_by_key(|it| {
            let is_inbox = it.role == Some(Role::Inbox);
            (!preferred.contains(&it.key), !is_inbox, it.role.is_none())
        });
        let Some(mailbox) = best.filter(|_| !homes.iter().any(|home| home.hidden)) else {
            return Ok(None);
        };
        Ok(Some(Summary {
            row,
            date: Timestamp::from_second(found.get::<_, f64>(1)? as i64 + self.epoch)
                .unwrap_or_default(),
            from: Person::new(&text(found, 2)?, &text(found, 3)?).to_string(),
            to: match mailbox.is_outgoing() {
                true => self.recipients(row)?,
                false => Vec::new(),
            },
            subject: text(found, 4)?.into_owned(),
            unread: !found.get(5)?,
            flagged: found.get(6)?,
            attachments: found.get::<_, u32>(7)? as usize,
            mailbox: (*mailbox).clone(),
        }))
    }

    fn recipients(&self, row: i64) -> Read<Vec<String>> {
        let mut addresses = self.db.prepare_cached(
            "SELECT a.address FROM recipients r JOIN addresses a ON a.ROWID = r.address WHERE r.message = ? AND r.type = 0 ORDER BY r.position",
        )?;
        Ok(addresses
            .query_map([row], |found| Ok(text(found, 0)?.into_owned()))?
            .collect::<rusqlite::Result<_>>()?)
    }

    /// Reads a message's file. Returns None if Mail keeps no file, as can happen with Exchange.
    pub fn stored(&mut self, row: i64) -> Read<Option<Stored>> {
        let own = self.own_mailbox(row)?;
        let own = own.and_then(|own| self.mailboxes.get(&own));
        Ok(own.and_then(|own| self.folders.read(&own.folder, row)))
    }

    /// The conversation that `asked` is part of, oldest first. A message that several mailboxes
    /// hold is given once.
    pub fn thread(&self, asked: Summary) -> Read<Vec<Summary>> {
        let mut members = self.db.prepare_cached(
            "SELECT m.ROWID, m.message_id FROM messages own JOIN messages m ON m.conversation_id = own.conversation_id
             WHERE own.ROWID = ?1 AND own.conversation_id > 0 ORDER BY m.ROWID != ?1",
        )?;
        let mut members = members.query([asked.row])?;
        let (mut thread, mut seen) = (vec![asked], Vec::new());
        while let Some(member) = members.next()? {
            let (row, header): (i64, i64) = (member.get(0)?, member.get(1)?);
            if row == thread[0].row {
                seen.push(header);
            } else if (header == 0 || !seen.contains(&header))
                && let Some(summary) = self.summary(row, &[])?
                && !summary.mailbox.is_discarded()
            {
                seen.push(header);
                thread.push(summary);
            }
        }
        thread.sort_by_key(Summary::sort_key);
        Ok(thread)
    }

    /// Returns the message with this Message-ID among those before `row` in its conversation.
    pub fn answered(&mut self, row: i64, message_id: &str) -> Read<Option<Email>> {
        let mut earlier = self.db.prepare_cached(
            "SELECT m.ROWID FROM messages own JOIN messages m ON m.conversation_id = own.conversation_id
             WHERE own.ROWID = ?1 AND own.conversation_id > 0 AND m.ROWID != ?1
             ORDER BY m.date_received > own.date_received, m.date_received DESC LIMIT ?2",
        )?;
        for member in earlier.query_map([row, MAX_EARLIER], |it| it.get(0))? {
            let member = member?;
            if let Some(stored) = self.stored(member)?
                && email::id_in(&stored.source).is_some_and(|id| id == message_id)
                && !self.is_hidden(member)?
            {
                return Ok(Email::parse(&stored.source).ok());
            }
        }
        Ok(None)
    }

    /// Whether the row is in that mailbox, or has it as a label. None if the index lacks the
    /// mailbox.
    pub fn is_in(&self, row: i64, mailbox: u32) -> Read<Option<bool>> {
        let summary = self.summary(row, &[mailbox])?;
        let is_in = summary.is_some_and(|summary| summary.mailbox.key == mailbox);
        Ok(self.lists(mailbox).then_some(is_in))
    }

    /// A hash of the Message-ID header, which stays the same when a message moves.
    pub fn header_key(&self, row: i64) -> Read<Option<i64>> {
        let sql = "SELECT message_id FROM messages WHERE ROWID = ? AND message_id != 0";
        Ok(self.db.query_row(sql, [row], |it| it.get(0)).optional()?)
    }

    /// Returns every id of the messages with this [`Self::header_key`], the newest copy's first.
    pub fn copies(&self, header_key: i64) -> Read<Vec<Locator>> {
        let sql = "SELECT ROWID FROM messages WHERE message_id = ? ORDER BY ROWID DESC";
        let (mut rows, mut copies) = (self.db.prepare_cached(sql)?, Vec::new());
        for row in rows.query_map([header_key], |it| it.get(0))? {
            let row = row?;
            let mailboxes = self.mailboxes_of(row)?;
            if !mailboxes.iter().any(|mailbox| mailbox.hidden) {
                copies.extend(mailboxes.iter().map(|mailbox| Locator::new(row, mailbox)));
            }
        }
        Ok(copies)
    }

    /// Returns None if the index lacks the message. Its Message-ID is empty if it has no file.
    pub fn identity(&mut self, row: i64) -> Read<Option<Identity>> {
        let Some(Summary { subject, date, .. }) = self.summary(row, &[])? else {
            return Ok(None);
        };
        let id = self.stored(row)?.and_then(|it| email::id_in(&it.source));
        let (id, key) = (id.unwrap_or_default(), self.header_key(row)?);
        Ok(Some(Identity::new(&id, &subject, date.as_second(), key)))
    }
}

/// The mailbox and its folder on disk, from a URL such as
/// `imap://ACCOUNT-ID/%5BGmail%5D/All%20Mail`.
fn place(url: &str, directory: &Directory, hidden: &Hidden) -> Option<(Mailbox, String)> {
    let (scheme, rest) = url.split_once("://")?;
    let folder = percent_decode_str(rest).decode_utf8_lossy();
    let (host, path) = folder.split_once('/')?;
    let mut accounts = directory.accounts.iter();
    let account = match scheme {
        "local" => None,
        _ => Some(accounts.find(|account| account.id.eq_ignore_ascii_case(host))?),
    };
    let listed = directory.at(account.map_or("", |account| &account.id), path);
    let mailbox = listed
        .cloned()
        .unwrap_or_else(|| Mailbox::new(account, path, hidden));
    Some((mailbox, folder.into_owned()))
}
