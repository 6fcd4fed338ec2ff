//! Contacts' names for the handles in `chat.db`.

use std::sync::Arc;

use super::Messages;
use super::directory::Directory;
use crate::action::Context;
use crate::apps::contacts::{Lookup, Owners};

#[derive(Clone, Default)]
pub struct Names {
    owners: Arc<Owners>,
    /// Why there are none, as a note for the result.
    pub failure: Option<String>,
}

impl Names {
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

impl Messages {
    /// Asking Contacts about every handle costs the same events as asking about one.
    pub(super) async fn names(&self, directory: &Directory, context: &Context) -> Names {
        let handles = Vec::from_iter(directory.handles.iter().map(|(_, it)| it.as_str()));
        match Lookup::new(&self.mac, context).names(&handles).await {
            Ok(owners) => Names {
                owners,
                failure: None,
            },
            Err(error) => Names {
                failure: Some(format!("People's names are missing. {error}")),
                ..Names::default()
            },
        }
    }
}
