//! Reads only the cards that may fit, where a whole column of a large address book takes seconds.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::card::{columns_in, values_in};
use super::database::{self, StoredCard};
use super::{people, save};
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::Result;
use crate::macos::System;
use crate::macos::apple_events::{Op, Session, Table, Value};
use crate::task::blocking;

/// With fewer cards than this, a whole column takes under a tenth of a second.
const LARGE_BOOK: usize = 500;
/// A read may take 15 Apple events, and this many are left after checking the files.
const EVENTS_FOR_CARDS: usize = 13;

/// A reader that narrows a search by Contacts' files. It reads them once, so it must not outlive
/// its call.
pub struct Shortlist {
    system: Arc<System>,
    /// The cards in the files. It is None until they are needed, and empty if they are of no use.
    cards: Option<Arc<Vec<StoredCard>>>,
    is_checked: bool,
    events_left: usize,
}

impl Shortlist {
    pub fn new(mac: &Mac, context: &Context) -> Self {
        Self {
            system: Arc::clone(&mac.system),
            cards: context.is_by_apple_events().then(Arc::default),
            is_checked: false,
            events_left: EVENTS_FOR_CARDS,
        }
    }

    /// Returns what Contacts says of the cards that `may_fit`. Returns None if the caller should
    /// read whole columns, because those take fewer events or the files cannot be relied on.
    pub async fn read(
        &mut self,
        session: &mut Session,
        columns: &[&str],
        may_fit: impl Fn(&StoredCard) -> bool + Send + 'static,
    ) -> Result<Option<Table>> {
        let cards = Arc::clone(match &mut self.cards {
            Some(cards) => cards,
            unread => {
                let read = database::read(self.system.home().to_owned()).await;
                unread.insert(Arc::new(read.unwrap_or_default()))
            }
        });
        let count = cards.len();
        if count < LARGE_BOOK {
            return Ok(None);
        }
        let mut parts = Parts::new();
        for column in columns {
            let (list, term) = column.split_once('.').unwrap_or(("", column));
            parts.entry(list).or_default().push(term);
        }
        let most = self.events_left / parts.len();
        let mut ids = blocking(move || {
            let fitting = cards.iter().filter(|card| may_fit(card)).take(most + 1);
            Vec::from_iter(fitting.map(|card| card.id.clone()))
        })
        .await?;
        if ids.len() > most || !(self.is_checked || are_files_current(session, count).await?) {
            return Ok(None);
        }
        self.is_checked = true;
        self.events_left -= ids.len() * parts.len();
        ids.sort_unstable();
        // A card that is in two files would make up the count for one that is in neither.
        if ids.windows(2).any(|pair| pair[0] == pair[1]) {
            return Ok(None);
        }
        read_cards(session, &ids, &parts).await
    }
}

/// Whether the files agree with Contacts. An unsaved edit is in no file, and an account that only
/// one side has shows in the count.
async fn are_files_current(session: &mut Session, count: usize) -> Result<bool> {
    Ok(!save::has_pending(session).await? && session.count(people()).await? == count)
}

/// The terms to read of a card, grouped by the list that they are in, or by "" for the card's own
/// properties. Each group takes one event.
type Parts<'a> = BTreeMap<&'a str, Vec<&'a str>>;

/// Reads the cards with these ids. Returns None if Contacts cannot give all of some card's
/// properties at once.
async fn read_cards(
    session: &mut Session,
    ids: &[String],
    parts: &Parts<'_>,
) -> Result<Option<Table>> {
    let mut ops = Vec::new();
    for person in ids.iter().map(|id| people().id(id.as_str())) {
        ops.extend(parts.iter().map(|(list, terms)| match *list {
            "" => Op::properties(person.clone(), terms),
            list => Op::get(person.to(list).to("properties")),
        }));
    }
    let mut answers = session.each(&ops).await?.into_iter();
    let row = |id: &String| {
        let mut row = vec![Value::from(id.as_str())];
        for (list, terms) in parts {
            let answer = answers.next()?.ok()?;
            row.extend(match *list {
                "" => values_in(&answer, terms)?,
                _ => columns_in(&answer, terms)?,
            });
        }
        Some(row)
    };
    let rows: Option<Vec<_>> = ids.iter().map(row).collect();
    let mut columns = vec!["id".to_owned()];
    for (list, terms) in parts {
        columns.extend(terms.iter().map(|term| format!("{list}.{term}")));
    }
    let columns = Vec::from_iter(columns.iter().map(|it| it.trim_start_matches('.')));
    Ok(rows.and_then(|rows| session.table_of(&columns, &rows)))
}
