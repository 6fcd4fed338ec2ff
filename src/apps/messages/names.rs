//! What Contacts knows of the people in `chat.db`: a name for each handle, and the handles that a
//! caller means by a name, a nickname or a relation.

use std::collections::HashMap;
use std::sync::Arc;

use super::Messages;
use crate::action::Context;
use crate::apps::contacts::{Lookup, Owners};
use crate::error::Result;
use crate::text::handle::Kind;

#[derive(Default)]
pub struct Names {
    owners: Arc<Owners>,
    /// For each person that the caller named, the numbers and addresses on their cards.
    pub on_cards: HashMap<String, Result<Vec<String>>>,
    /// Why there are no names, as a note for the result.
    pub failure: Option<String>,
}

impl Names {
    /// Looks up all `handles`, which takes no more events than a single handle would, and the
    /// `people` that the caller named.
    pub async fn read(
        messages: &Messages,
        handles: &[(i64, String)],
        people: &[String],
        context: &Context,
    ) -> Self {
        let handles = Vec::from_iter(handles.iter().map(|(_, handle)| handle.as_str()));
        let named = Vec::from_iter(people.iter().filter(|person| may_be_name(person)));
        let (mut names, mut lookup) = (Self::default(), Lookup::new(&messages.mac, context));
        match lookup.names(&handles, !named.is_empty()).await {
            Ok(owners) => names.owners = owners,
            Err(error) => {
                names.failure = Some(format!("People's names are missing. {error}"));
                return names;
            }
        }
        for person in named {
            let handles = lookup.handles_of(person, &[Kind::Phone, Kind::Email]).await;
            names.on_cards.insert(person.clone(), handles);
        }
        names
    }

    pub fn of(&self, handle: &str) -> Option<&str> {
        self.owners.get(handle)?.as_deref()
    }

    pub fn or_handle<'a>(&'a self, handle: &'a str) -> &'a str {
        self.of(handle).unwrap_or(handle)
    }
}

pub fn is_chat_id(given: &str) -> bool {
    given.contains(";-;") || given.contains(";+;")
}

pub fn may_be_name(given: &str) -> bool {
    Kind::of(given).is_none() && !is_chat_id(given)
}
