//! What Contacts knows of the people in `chat.db`: a name for each handle, and the handles that a
//! caller means by a name, a nickname or a relation.

use std::sync::Arc;

use super::Messages;
use crate::action::Context;
use crate::apps::contacts::{Lookup, Owners};
use crate::error::Result;
use crate::text::handle::Kind;

#[derive(Clone, Default)]
pub struct Names {
    owners: Arc<Owners>,
    /// Why there are none, as a note for the result.
    pub failure: Option<String>,
}

impl Names {
    /// Asking Contacts about every handle costs the same events as asking about one. `people` are
    /// those that [`Self::handles_of`] will be asked about.
    pub async fn read(
        messages: &Messages,
        handles: &[(i64, String)],
        people: &[String],
        context: &Context,
    ) -> Self {
        let handles = Vec::from_iter(handles.iter().map(|(_, handle)| handle.as_str()));
        let by_name = people.iter().any(|person| may_be_name(person));
        match Lookup::new(&messages.mac, context)
            .names(&handles, by_name)
            .await
        {
            Ok(owners) => Self {
                owners,
                failure: None,
            },
            Err(error) => Self {
                failure: Some(format!("People's names are missing. {error}")),
                ..Self::default()
            },
        }
    }

    /// The numbers and addresses on a person's cards. Contacts is not tried again if it has failed.
    pub async fn handles_of(
        &self,
        messages: &Messages,
        person: &str,
        context: &Context,
    ) -> Result<Vec<String>> {
        if self.failure.is_some() || !may_be_name(person) {
            return Ok(Vec::new());
        }
        let mut lookup = Lookup::new(&messages.mac, context);
        lookup.handles_of(person, &[Kind::Phone, Kind::Email]).await
    }

    pub fn of(&self, handle: &str) -> Option<&str> {
        self.owners.get(handle)?.as_deref()
    }

    pub fn owned(&self, handle: &str) -> Option<String> {
        self.of(handle).map(str::to_owned)
    }

    pub fn or_handle<'a>(&'a self, handle: &'a str) -> &'a str {
        self.of(handle).unwrap_or(handle)
    }
}

pub fn is_chat_id(given: &str) -> bool {
    given.contains(";-;") || given.contains(";+;")
}

fn may_be_name(given: &str) -> bool {
    Kind::of(given).is_none() && !is_chat_id(given)
}
