//! Finds the person or group that an id, a name or a relation stands for.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::relation::Relation;
use super::shortlist::Shortlist;
use super::{APP, groups_path, people};
use crate::action::Context;
use crate::apps::kit::{Mac, Query, Resolver, is_selected, one_selected, per_item};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Path, Row, Session, Table, Value};
use crate::task::blocking;
use crate::text::{Name, quoted};

const MAX_NAME_CHARS: usize = 500;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Named {
    pub id: String,
    pub name: String,
}

/// Finds people for one call. It reads everyone's names at most once, and not at all for ids.
pub struct Directory {
    shortlist: Shortlist,
    /// A failed read is kept too, so that a batch does not repeat it for each name.
    everyone: Option<Result<Arc<Table>>>,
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
    pub fn new(mac: &Mac, context: &Context) -> Self {
        Self {
            shortlist: Shortlist::new(mac, context),
            everyone: None,
        }
    }

    pub async fn one(&mut self, session: &mut Session, given: &str) -> Result<Named> {
        let found = self.all(session, given).await?;
        let contacts = resolver("contact", &found);
        contacts.only(given, found.iter().collect()).cloned()
    }

    /// Finds each person of a batch. A name that fits no card or several fails only its own item.
    pub async fn each(
        &mut self,
        session: &mut Session,
        given: &[String],
    ) -> Result<Vec<Result<Named>>> {
        let mut found = Vec::new();
        for given in given {
            found.push(per_item(self.one(session, given).await)?);
        }
        Ok(found)
    }

    /// Returns every card that fits. It is an error if none does.
    pub async fn all(&mut self, session: &mut Session, given: &str) -> Result<Vec<Named>> {
        let given = given.trim();
        if given.chars().count() > MAX_NAME_CHARS {
            return Err(Error::bad_input(format!(
                "A contact's name or id has at most {MAX_NAME_CHARS} characters."
            )));
        }
        let unknown = || resolver("contact", &[]).none(given);
        let card = if given.is_empty() {
            return Err(unknown());
        } else if is_selected(given) {
            let selection = objects(session, Path::app().to("selection")).await?;
            one_selected("contact", APP.name, selection)?
        } else if given.eq_ignore_ascii_case("me") {
            let own = objects(session, Path::app().to("my card")).await?.pop();
            own.ok_or_else(|| Error::not_found("No card is set as the user's own in Contacts."))?
        } else if given.to_ascii_lowercase().ends_with(":abperson") {
            let mut found = objects(session, people().id(given)).await?;
            found.pop().ok_or_else(unknown)?
        } else {
            return self.by_name_or_relation(session, given).await;
        };
        let unreadable = || Error::failed("Contacts gave an unreadable answer about that card.");
        let Value::Object(card) = card else {
            return Err(unreadable());
        };
        let id = session.get(card.to("id")).await?;
        let name = session.get(card.to("name")).await?;
        Ok(vec![Named {
            id: id.text().ok_or_else(unreadable)?.to_owned(),
            name: name.text().unwrap_or_default().to_owned(),
        }])
    }

    async fn by_name_or_relation(
        &mut self,
        session: &mut Session,
        given: &str,
    ) -> Result<Vec<Named>> {
        let Some(relation) = Relation::parse(given) else {
            let found = self.by_name(session, given, called_by_words).await?;
            let Some(Ok(everyone)) = self.everyone.clone().filter(|_| found.is_empty()) else {
                return Ok(found);
            };
            let given = given.to_owned();
            let unknown = move || resolver("contact", &named_in(&everyone)).none(&given);
            return Err(blocking(unknown).await?);
        };
        // A card may itself be called "My Wife".
        let mut found = self.by_name(session, given, called_wholly).await?;
        if !found.is_empty() {
            return Ok(found);
        }
        let names = match relation.names(session).await {
            // With no such relation, the words may still be part of a name, as in "My Wife Ana".
            Err(error) if error.kind == ErrorKind::NotFound => {
                found = self.by_name(session, given, called_by_words).await?;
                return Some(found).filter(|it| !it.is_empty()).ok_or(error);
            }
            names => names?,
        };
        for name in names {
            // A relative who has no card must not be taken for someone with the same first name.
            let cards = self.by_name(session, &name, called_wholly).await?;
            if cards.is_empty() {
                let cause = format!("No card has the whole name {}.", quoted(&name));
                return Err(relation.unknown(&cause));
            }
            // One person may be listed twice, such as under both spouse and wife.
            found.retain(|card| !cards.contains(card));
            found.extend(cards);
        }
        Ok(found)
    }

    /// The cards that `select` picks, in an order that does not depend on the route. If there are
    /// none, everyone's names have been read.
    async fn by_name(
        &mut self,
        session: &mut Session,
        given: &str,
        select: fn(&str, &Table) -> Vec<Named>,
    ) -> Result<Vec<Named>> {
        const NAMES: &[&str] = &["name", "nickname"];
        let mut found = Vec::new();
        if self.everyone.is_none() {
            let query = Query::phrase(given);
            let few = self
                .shortlist
                .read(session, NAMES, move |card| card.may_match(&query));
            found.extend(few.await?.iter().flat_map(|few| select(given, few)));
        }
        if found.is_empty() {
            let everyone = match &mut self.everyone {
                Some(read) => read,
                unread => {
                    let read = session.columns(&people(), &["id"], NAMES).await;
                    unread.insert(read.map(Arc::new))
                }
            };
            let (everyone, given) = (everyone.clone()?, given.to_owned());
            found = blocking(move || select(&given, &everyone)).await?;
        }
        found.sort_unstable_by(|one, other| (&one.name, &one.id).cmp(&(&other.name, &other.id)));
        Ok(found)
    }
}

/// What a property or an id refers to, which may be nothing.
async fn objects(session: &mut Session, path: Path) -> Result<Vec<Value>> {
    match session.get(path).await {
        Ok(Value::List(several)) => Ok(several),
        Ok(Value::Null) => Ok(Vec::new()),
        Err(error) if error.kind == ErrorKind::NotFound => Ok(Vec::new()),
        one => Ok(vec![one?]),
    }
}

/// Only whole words of a name or nickname count, so `Ann` is never taken for `Annabel`.
fn called_by_words(given: &str, table: &Table) -> Vec<Named> {
    let wanted = Name::words(given);
    let (mut whole, mut partial) = (Vec::new(), Vec::new());
    for row in table.rows().filter(|_| !wanted.is_empty()) {
        let [name, nickname] = ["name", "nickname"].map(|column| Name::words(row.text(column)));
        let has = |word| name.contains(word) || nickname.contains(word);
        if wanted.iter().all(has) {
            // A card called just `Sam` does not settle which Sam is meant.
            if wanted.len() > 1 && name == wanted {
                whole.push(Named::in_row(row));
            }
            partial.push(Named::in_row(row));
        }
    }
    if whole.is_empty() { partial } else { whole }
}

fn called_wholly(given: &str, table: &Table) -> Vec<Named> {
    let key = Name::key(given);
    let fits = |name: &str| !name.is_empty() && Name::key(name) == key;
    let is_it = |row: &Row| fits(row.text("name")) || fits(row.text("nickname"));
    table.rows().filter(is_it).map(Named::in_row).collect()
}

pub async fn all_groups(session: &mut Session) -> Result<Vec<Named>> {
    let table = session.columns(&groups_path(), &["id"], &["name"]).await?;
    Ok(named_in(&table))
}

pub async fn group(session: &mut Session, given: &str) -> Result<Named> {
    let all = all_groups(session).await?;
    resolver("group", &all).one(given).cloned()
}

fn named_in(table: &Table) -> Vec<Named> {
    table.rows().map(Named::in_row).collect()
}

fn resolver<'a>(noun: &'a str, items: &'a [Named]) -> Resolver<'a, &'a Named> {
    Resolver::new(noun, items, |it| &it.name).with_ids(|it| &it.id)
}
