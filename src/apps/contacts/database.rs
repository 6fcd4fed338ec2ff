//! Contacts' own databases, one for each account. They only say which cards to ask Contacts about.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;

use crate::apps::kit::Query;
use crate::apps::kit::database::{self, Database, Schema, Unreadable};
use crate::error::Result;
use crate::task::blocking;
use crate::text::fold_accents;

const FOLDER: &str = "Library/Application Support/AddressBook";
const FILE: &str = "AddressBook-v22.abcddb";

/// An unknown schema makes the query fail, and every failure has the same answer: ask Contacts.
const UNCHECKED: Schema = &[];

/// Selects every card. Groups and accounts share the table, and each version numbers its entities
/// anew, so the entities are found by name.
const CARDS: &str = "
    SELECT ZUNIQUEID,
        concat_ws(' ', ZTITLE, ZFIRSTNAME, ZMIDDLENAME, ZLASTNAME, ZSUFFIX, ZNICKNAME, ZMAIDENNAME, ZORGANIZATION),
        (SELECT group_concat(ZFULLNUMBER, char(31)) FROM ZABCDPHONENUMBER WHERE ZOWNER = card.Z_PK),
        (SELECT group_concat(ZADDRESS, char(31)) FROM ZABCDEMAILADDRESS WHERE ZOWNER = card.Z_PK)
    FROM ZABCDRECORD card WHERE Z_ENT IN
        (SELECT Z_ENT FROM Z_PRIMARYKEY WHERE Z_NAME IN ('ABCDContact', 'ABCDSubscribedContact'))";
const SEPARATOR: char = '\x1f';

/// Korean, Japanese and Chinese letters, which are written without spaces, start at this character.
const FIRST_UNSPACED: char = '\u{1100}';

pub struct StoredCard {
    pub id: String,
    names: String,
    phones: String,
    emails: String,
}

impl StoredCard {
    pub fn phones(&self) -> impl Iterator<Item = &str> {
        self.phones.split_terminator(SEPARATOR)
    }

    pub fn emails(&self) -> impl Iterator<Item = &str> {
        self.emails.split_terminator(SEPARATOR)
    }

    /// Returns true for every card whose name, nickname, company or emails the query could match.
    ///
    /// The files lack the name that Contacts shows, which is made of these parts in an order that
    /// depends on the language, or of a number if there are none. So each run of letters in the
    /// query is looked for by itself.
    pub fn may_match(&self, query: &Query) -> bool {
        let mut own = fold_accents(&[&*self.names, &self.emails, &self.phones].join(" "));
        own.retain(|c| !matches!(c, '\'' | '-' | '.'));
        let has_run = |run: &str| {
            let is_unspaced = run.contains(|letter| letter >= FIRST_UNSPACED);
            own.contains(run) || (is_unspaced && run.chars().all(|letter| own.contains(letter)))
        };
        let may_have = |term: &str| term.split(|c: char| !c.is_alphanumeric()).all(has_run);
        let terms = query.terms().enumerate();
        let hits = terms.map(|(bit, term)| u64::from(may_have(term)) << bit);
        // What a blank card is called depends on the language.
        query.accepts(hits.sum()) || !own.contains(char::is_alphanumeric)
    }
}

/// Reads every account's cards. It returns none without Full Disk Access, as opening the files
/// would then raise a prompt for Contacts.
pub async fn read(home: PathBuf) -> Result<Vec<StoredCard>> {
    blocking(move || {
        if database::has_full_disk_access(&home) != Some(true) {
            return Ok(Vec::new());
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
        Ok(cards)
    })
    .await?
}

fn cards_in(connection: &Connection) -> std::result::Result<Vec<StoredCard>, Unreadable> {
    let mut query = connection.prepare(CARDS)?;
    let cards = query.query_map([], |row| {
        Ok(StoredCard {
            id: row.get(0)?,
            names: row.get(1)?,
            phones: row.get::<_, Option<String>>(2)?.unwrap_or_default(),
            emails: row.get::<_, Option<String>>(3)?.unwrap_or_default(),
        })
    })?;
    Ok(cards.collect::<rusqlite::Result<_>>()?)
}
