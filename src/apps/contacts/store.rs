//! Contacts' own databases, one for each account. They only say which cards to ask Contacts about.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use super::directory::{letters, people, separates};
use super::saving;
use crate::apps::kit::database;
use crate::apps::kit::database::{Database, Schema, Unreadable};
use crate::error::Result;
use crate::macos::apple_events::Session;
use crate::task::blocking;

const FOLDER: &str = "Library/Application Support/AddressBook";
const FILE: &str = "AddressBook-v22.abcddb";

/// The query fails on an unknown schema just as well, and no caller says more than that it did.
const UNCHECKED: Schema = &[];

/// Groups and accounts are in the same table, and entities are numbered anew by each version.
const CARDS: &str = "
    SELECT ZUNIQUEID,
        concat_ws(' ', ZTITLE, ZFIRSTNAME, ZMIDDLENAME, ZLASTNAME, ZSUFFIX, ZNICKNAME, ZMAIDENNAME, ZORGANIZATION),
        (SELECT group_concat(ZFULLNUMBER, char(31)) FROM ZABCDPHONENUMBER WHERE ZOWNER = card.Z_PK),
        (SELECT group_concat(ZADDRESS, char(31)) FROM ZABCDEMAILADDRESS WHERE ZOWNER = card.Z_PK)
    FROM ZABCDRECORD card WHERE Z_ENT IN
        (SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME IN ('ABCDContact', 'ABCDSubscribedContact'))";
const SEPARATOR: char = '\x1f';

/// Korean, Japanese and Chinese letters are from here on.
const FIRST_UNSPACED: char = '\u{1100}';

pub struct Stored {
    pub id: String,
    names: String,
    phones: Option<String>,
    emails: Option<String>,
}

impl Stored {
    pub fn phones(&self) -> impl Iterator<Item = &str> {
        self.phones.iter().flat_map(|all| all.split(SEPARATOR))
    }

    pub fn emails(&self) -> impl Iterator<Item = &str> {
        self.emails.iter().flat_map(|all| all.split(SEPARATOR))
    }

    /// Whether its names, company and emails could hold all these words. The files lack the
    /// name that Contacts shows, which is made of those parts, or failing them of a number.
    pub fn may_hold(&self, wanted: &[String]) -> bool {
        let parts = [&*self.names].into_iter().chain(self.emails());
        let parts: Vec<_> = parts.chain(self.phones()).collect();
        let own = letters(&parts.join(" "));
        let holds = |word: &String| {
            // Such names are run together, in either order.
            let is_unspaced = word.contains(|letter| letter >= FIRST_UNSPACED);
            own.contains(word) || (is_unspaced && word.chars().all(|letter| own.contains(letter)))
        };
        // What a blank card is called depends on the language.
        own.chars().all(separates) || wanted.iter().all(holds)
    }
}

/// None without Full Disk Access, when opening the files would raise a prompt for Contacts.
pub async fn read(home: PathBuf) -> Result<Option<Vec<Stored>>> {
    blocking(move || {
        if database::has_full_disk_access(&home) != Some(true) {
            return Ok(None);
        }
        let top = home.join(FOLDER);
        let accounts = fs::read_dir(top.join("Sources")).into_iter().flatten();
        let accounts = accounts.flatten().map(|account| account.path());
        let mut cards = Vec::new();
        for file in accounts.chain([top]).map(|folder| folder.join(FILE)) {
            if file.is_file() {
                cards.extend(Database::new(UNCHECKED).read_blocking(&file, cards_in)?);
            }
        }
        Ok(Some(cards))
    })
    .await?
}

fn cards_in(connection: &Connection) -> std::result::Result<Vec<Stored>, Unreadable> {
    let mut query = connection.prepare(CARDS)?;
    let cards = query.query_map([], |row| {
        Ok(Stored {
            id: row.get(0)?,
            names: row.get(1)?,
            phones: row.get(2)?,
            emails: row.get(3)?,
        })
    })?;
    Ok(cards.collect::<rusqlite::Result<_>>()?)
}

/// An unsaved edit is in no file, and an account that only one side has shows in the count.
pub async fn is_current(session: &mut Session, cards: &[Stored]) -> Result<bool> {
    Ok(!saving::has_pending(session).await? && session.count(people()).await? == cards.len())
}
