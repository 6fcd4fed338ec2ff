//! Mail's own index of messages, which needs Full Disk Access.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use percent_encoding::percent_decode_str;
use rusqlite::{Connection, OptionalExtension};

use super::Mail;
use super::directory::{Directory, Mailbox, Role};
use super::emlx::{Folders, Stored};
use super::filter::{Summary, is_outgoing};
use super::letter::Person;
use super::prefixes::Prefixes;
use crate::apps::kit::database::{Schema, Unreadable};
use crate::error::Result;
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

/// Dates are Unix seconds, though one source has them from 2001. No newest date is as early as this.
const EARLIEST_UNIX_DATE: i64 = 1_100_000_000;
const SECONDS_TO_2001: i64 = 978_307_200;

pub type Read<T> = std::result::Result<T, Unreadable>;

pub struct Index<'a> {
    pub db: &'a Connection,
    pub prefixes: &'a Mutex<Prefixes>,
    pub folders: Folders,
    /// By row. Those of accounts that Mail does not list are absent, and so are never shown.
    pub mailboxes: HashMap<i64, Indexed>,
    /// How many messages those absent mailboxes hold, and any that might be hidden ones.
    pub unplaced: i64,
    /// Added to a stored date, it gives Unix seconds.
    pub epoch: i64,
}

pub struct Indexed {
    pub mailbox: Mailbox,
    /// The account's folder and the mailbox's path, as on disk.
    pub folder: String,
    pub total: i64,
    pub unread: i64,
}

impl Mail {
    /// The inner error says why the index is of no use, so that the caller can ask Mail instead.
    /// A `directory` proves that macOS lets this server control Mail.
    pub async fn indexed<T: Send + 'static>(
        &self,
        directory: &Arc<Directory>,
        work: impl FnOnce(&mut Index) -> Read<T> + Send + 'static,
    ) -> Result<Read<T>> {
        let (database, mac, directory) = (
            self.database.clone(),
            Arc::clone(&self.mac),
            Arc::clone(directory),
        );
        let prefixes = Arc::clone(&self.prefixes);
        let read = blocking(move || {
            let version = newest_version(&mac.system.home().join("Library/Mail"))?;
            let file = version.join("MailData/Envelope Index");
            database.read_blocking(&file, |db| {
                work(&mut Index::new(
                    db,
                    &prefixes,
                    version,
                    &directory,
                    &mac.hidden,
                )?)
            })
        });
        match read.await? {
            Err(Unreadable::Other(error)) => Err(error),
            read => Ok(read),
        }
    }
}

fn newest_version(folder: &Path) -> Read<PathBuf> {
    let entries = fs::read_dir(folder).map_err(|cause| Unreadable::from_io(folder, &cause))?;
    let numbers = entries.flatten().filter_map(|entry| {
        entry
            .file_name()
            .to_str()?
            .strip_prefix('V')?
            .parse::<u32>()
            .ok()
    });
    numbers
        .max()
        .map(|number| folder.join(format!("V{number}")))
        .ok_or_else(|| Unreadable::Missing(folder.join("V10")))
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
        let epoch = if newest.is_some_and(|date| date < EARLIEST_UNIX_DATE) {
            SECONDS_TO_2001
        } else {
            0
        };
        let mut index = Self {
            db,
            prefixes,
            folders: Folders::new(version),
            mailboxes: HashMap::new(),
            unplaced: 0,
            epoch,
        };
        let mut listing =
            db.prepare_cached("SELECT ROWID, url, total_count, unread_count FROM mailboxes")?;
        let mut rows = listing.query([])?;
        while let Some(row) = rows.next()? {
            let (url, total): (String, i64) = (row.get(1)?, row.get(2)?);
            match place(&url, directory, hidden) {
                Some((mailbox, folder)) => {
                    index.mailboxes.insert(
                        row.get(0)?,
                        Indexed {
                            mailbox,
                            folder,
                            total,
                            unread: row.get(3)?,
                        },
                    );
                }
                None => index.unplaced += total,
            }
        }
        index.hide_doubtful(directory);
        Ok(index)
    }

    pub fn lists(&self, key: u32) -> bool {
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
                self.unplaced += *total;
            }
        }
    }

    /// Gmail keeps each message in All Mail, and its other mailboxes as labels. Its own comes last.
    pub fn homes(&self, row: i64, own: i64) -> Read<Vec<&Mailbox>> {
        let mut labels = self
            .db
            .prepare_cached("SELECT mailbox_id FROM labels WHERE message_id = ?")?;
        let mut rows: Vec<i64> = labels
            .query_map([row], |label| label.get(0))?
            .collect::<rusqlite::Result<_>>()?;
        rows.push(own);
        Ok(rows
            .iter()
            .filter_map(|row| Some(&self.mailboxes.get(row)?.mailbox))
            .collect())
    }

    fn own_mailbox(&self, row: i64) -> Read<Option<i64>> {
        let mut own = self
            .db
            .prepare_cached("SELECT mailbox FROM messages WHERE ROWID = ? AND deleted = 0")?;
        Ok(own.query_row([row], |found| found.get(0)).optional()?)
    }

    pub fn is_hidden(&self, row: i64) -> Read<bool> {
        let Some(own) = self.own_mailbox(row)? else {
            return Ok(false);
        };
        Ok(self.homes(row, own)?.iter().any(|mailbox| mailbox.hidden))
    }

    /// None if it has gone or is hidden. Of a message's mailboxes, one of `preferred` is shown.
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
        let rank = |mailbox: &&&Mailbox| {
            (
                !preferred.contains(&mailbox.key),
                mailbox.role != Some(Role::Inbox),
                mailbox.role.is_none(),
            )
        };
        let Some(mailbox) = homes
            .iter()
            .min_by_key(rank)
            .filter(|_| !homes.iter().any(|home| home.hidden))
        else {
            return Ok(None);
        };
        Ok(Some(Summary {
            row,
            date: Timestamp::from_second(found.get::<_, f64>(1)? as i64 + self.epoch)
                .unwrap_or_default(),
            from: Person::new(&text(found, 2)?, &text(found, 3)?).to_string(),
            to: if is_outgoing(mailbox) {
                self.recipients(row)?
            } else {
                Vec::new()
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

    /// None if Mail keeps no file for it, as can be so with Exchange.
    pub fn stored(&mut self, row: i64) -> Read<Option<Stored>> {
        let own = self
            .own_mailbox(row)?
            .and_then(|own| self.mailboxes.get(&own));
        Ok(own.and_then(|own| self.folders.read(&own.folder, row)))
    }
}

/// A sender can put any bytes in a header, and one such row must not fail a search.
pub fn text<'a>(
    row: &'a rusqlite::Row,
    column: usize,
) -> rusqlite::Result<std::borrow::Cow<'a, str>> {
    let bytes = row.get_ref(column)?.as_bytes().unwrap_or_default();
    Ok(str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into))
}

/// From `imap://ACCOUNT-ID/%5BGmail%5D/All%20Mail`.
fn place(url: &str, directory: &Directory, hidden: &Hidden) -> Option<(Mailbox, String)> {
    let (scheme, rest) = url.split_once("://")?;
    let folder = percent_decode_str(rest).decode_utf8_lossy();
    let (host, path) = folder.split_once('/')?;
    let account = match scheme {
        "local" => None,
        _ => Some(
            directory
                .accounts
                .iter()
                .find(|account| account.id.eq_ignore_ascii_case(host))?,
        ),
    };
    let listed = directory.at(account.map_or("", |account| &account.id), path);
    let mailbox = listed
        .cloned()
        .unwrap_or_else(|| Mailbox::new(account, path, hidden));
    Some((mailbox, folder.into_owned()))
}
