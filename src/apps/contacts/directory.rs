//! Finding the one person or group that an id or a name stands for.

use schemars::JsonSchema;
use serde::Serialize;

use super::shortlist::Shortlist;
use super::store::Stored;
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Path, Row, Session, Table, TableRead, Value};
use crate::text::rank;
use crate::text::{fold_accents, quoted};

pub const MAX_CHOICES: usize = 10;
const LONGEST_NAME: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Named {
    pub id: String,
    pub name: String,
}

/// Reads everyone's names at most once, and not at all for ids.
pub struct Directory {
    shortlist: Shortlist,
    everyone: Option<Table>,
}

pub fn people() -> Path {
    Path::app().to("people")
}

pub fn groups() -> Path {
    Path::app().to("groups")
}

/// Columns that line up by id, every one of which must be readable.
pub async fn columns(session: &mut Session, collection: Path, columns: &[&str]) -> Result<Table> {
    let table = session
        .table(&TableRead {
            collection,
            keys: &["id"],
            columns,
        })
        .await?;
    table.require(&[&["id"], columns].concat())?;
    Ok(table)
}

/// Whether an object that is named by id is there.
pub async fn exists(session: &mut Session, object: &Path) -> Result<bool> {
    match session.get(object.to("id")).await {
        Ok(id) => Ok(id != Value::Null),
        Err(error) if error.kind == ErrorKind::NotFound => Ok(false),
        Err(error) => Err(error),
    }
}

impl Named {
    pub fn in_row(row: Row) -> Self {
        Self {
            id: row.text("id").to_owned(),
            name: row.text("name").to_owned(),
        }
    }

    pub fn described(&self) -> String {
        format!("{} (id {})", quoted(&self.name), self.id)
    }
}

impl Directory {
    pub fn new(mac: &Mac) -> Self {
        Self {
            shortlist: Shortlist::new(mac),
            everyone: None,
        }
    }

    pub async fn one(&mut self, session: &mut Session, given: &str) -> Result<Named> {
        only(self.all(session, given).await?, given, "contacts")
    }

    /// At least one. Only whole words count, so `Ann` is never taken for `Annabel`.
    pub async fn all(&mut self, session: &mut Session, given: &str) -> Result<Vec<Named>> {
        let given = given.trim();
        if given.chars().count() > LONGEST_NAME {
            return Err(Error::bad_input(format!(
                "A contact's name or id has at most {LONGEST_NAME} characters."
            )));
        }
        let (objects, if_none) = match fold_accents(given).as_str() {
            "" => return Err(Error::bad_input("Give a contact's name or id.")),
            "me" => (
                Path::app().to("my card"),
                "No card is set as the user's own in Contacts.".to_owned(),
            ),
            "selected" => (
                Path::app().to("selection"),
                "No contact is selected in Contacts.".to_owned(),
            ),
            id if id.ends_with(":abperson") => (
                people().id(given),
                format!("No contact has the id {}. Search again.", quoted(given)),
            ),
            _ => return self.by_name(session, given).await,
        };
        let found = match session.get(objects).await {
            Ok(Value::List(several)) => several,
            Err(error) if error.kind == ErrorKind::NotFound => Vec::new(),
            Ok(Value::Null) => Vec::new(),
            one => vec![one?],
        };
        let mut named = Vec::new();
        for person in found.iter().take(MAX_CHOICES + 1) {
            let unreadable =
                || Error::failed("Contacts gave an unreadable answer about that card.");
            let Value::Object(person) = person else {
                return Err(unreadable());
            };
            let id = session.get(person.to("id")).await?;
            let name = session.get(person.to("name")).await?;
            named.push(Named {
                id: id.text().ok_or_else(unreadable)?.to_owned(),
                name: name.text().unwrap_or_default().to_owned(),
            });
        }
        if named.is_empty() {
            Err(Error::not_found(if_none))
        } else {
            Ok(named)
        }
    }

    async fn by_name(&mut self, session: &mut Session, given: &str) -> Result<Vec<Named>> {
        const NAMES: &[&str] = &["name", "nickname"];
        let wanted = words(given);
        let may_fit = |card: &Stored| card.may_hold(&wanted);
        let few = match self.everyone {
            None => self.shortlist.read(session, NAMES, &may_fit).await?,
            Some(_) => None,
        };
        if let Some(found) = few.and_then(|table| called(&wanted, &table)) {
            return Ok(found);
        }
        // The nearest names to one that is not there may be anyone's.
        let table = match &mut self.everyone {
            Some(table) => table,
            unread => unread.insert(columns(session, people(), NAMES).await?),
        };
        called(&wanted, table).ok_or_else(|| unknown(given, "contact", table))
    }
}

/// At least one, in an order that does not depend on the table's.
fn called(wanted: &[String], table: &Table) -> Option<Vec<Named>> {
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for row in table.rows().filter(|_| !wanted.is_empty()) {
        let (name, nickname) = (words(row.text("name")), words(row.text("nickname")));
        if wanted
            .iter()
            .all(|word| name.contains(word) || nickname.contains(word))
        {
            // A card called just `Sam` does not settle which Sam is meant.
            if wanted.len() > 1 && name == wanted {
                whole.push(Named::in_row(row));
            }
            partial.push(Named::in_row(row));
        }
    }
    let mut found = if whole.is_empty() { partial } else { whole };
    found.sort_unstable_by(|one, other| (&one.name, &one.id).cmp(&(&other.name, &other.id)));
    (!found.is_empty()).then_some(found)
}

pub async fn group(session: &mut Session, given: &str) -> Result<Named> {
    let table = columns(session, groups(), &["name"]).await?;
    let fits = |row: &Row| {
        row.text("id") == given.trim() || fold_accents(row.text("name")) == fold_accents(given)
    };
    let found: Vec<_> = table.rows().filter(fits).map(Named::in_row).collect();
    if found.is_empty() {
        return Err(unknown(given, "group", &table));
    }
    only(found, given, "groups")
}

/// Without case, accents or punctuation, so that `o’brien` is `O'Brien`.
pub fn words(text: &str) -> Vec<String> {
    let letters = letters(text);
    let words = letters.split(separates).filter(|word| !word.is_empty());
    words.map(str::to_owned).collect()
}

pub fn separates(c: char) -> bool {
    c.is_whitespace() || c.is_ascii_punctuation()
}

/// The text that [`words`] splits.
pub fn letters(text: &str) -> String {
    // These carry their accent within them, so normalising leaves it on.
    const SPELT_OUT: [(char, &str); 6] = [
        ('ø', "o"),
        ('ł', "l"),
        ('đ', "d"),
        ('ı', "i"),
        ('æ', "ae"),
        ('œ', "oe"),
    ];
    let letters = fold_accents(text).replace(['\'', '’', '.'], "");
    if letters.is_ascii() {
        return letters;
    }
    SPELT_OUT.iter().fold(letters, |letters, (letter, plain)| {
        letters.replace(*letter, plain)
    })
}

pub fn choices(total: usize, described: impl Iterator<Item = String>) -> String {
    let listed = described.take(MAX_CHOICES).collect::<Vec<_>>().join("; ");
    if total > MAX_CHOICES {
        format!("{listed}; and more")
    } else {
        listed
    }
}

fn only(mut found: Vec<Named>, given: &str, plural: &str) -> Result<Named> {
    if found.len() == 1 {
        return Ok(found.remove(0));
    }
    Err(Error::bad_input(format!(
        "{} fits several {plural}. Pass the id of one: {}.",
        quoted(given),
        choices(found.len(), found.iter().map(Named::described))
    )))
}

fn unknown(given: &str, noun: &str, table: &Table) -> Error {
    let rows: Vec<_> = table.rows().collect();
    let near = rank::nearest(given, rows.iter().map(|row| row.text("name")));
    let near = choices(
        near.len(),
        near.iter()
            .map(|&index| Named::in_row(rows[index]).described()),
    );
    let hint = if near.is_empty() {
        near
    } else {
        format!(" The nearest: {near}.")
    };
    Error::not_found(format!("No {noun} is called {}.{hint}", quoted(given)))
}
