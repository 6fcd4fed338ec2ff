//! Contacts' names for the handles in `chat.db`, kept for a while so that a search sends no event.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::Mutex;

use super::Messages;
use super::directory::Directory;
use crate::action::Context;
use crate::apps::contacts::Lookup;

const KEPT_FOR: Duration = Duration::from_secs(5 * 60);

#[derive(Default)]
pub struct NameCache(Mutex<Option<Kept>>);

struct Kept {
    since: Instant,
    asked: HashSet<String>,
    names: Names,
}

#[derive(Clone, Default)]
pub struct Names {
    by_handle: Arc<HashMap<String, String>>,
    /// Why there are none, as a note for the result.
    pub failure: Option<String>,
}

impl Names {
    pub fn of(&self, handle: &str) -> Option<&str> {
        self.by_handle.get(handle).map(String::as_str)
    }

    pub fn owned(&self, handle: &str) -> Option<String> {
        self.by_handle.get(handle).cloned()
    }

    pub fn or_handle<'a>(&'a self, handle: &'a str) -> &'a str {
        self.of(handle).unwrap_or(handle)
    }
}

impl Messages {
    /// Asking Contacts about every handle costs the same events as asking about one.
    pub(super) async fn names(&self, directory: &Directory, context: &Context) -> Names {
        let handles = || directory.handles.iter().map(|(_, handle)| handle);
        let mut kept = self.names.0.lock().await;
        if let Some(kept) = &*kept
            && kept.since.elapsed() < KEPT_FOR
            && handles().all(|handle| kept.asked.contains(handle))
        {
            return kept.names.clone();
        }
        let all: Vec<&str> = handles().map(String::as_str).collect();
        match Lookup::new(&self.mac, context).names(all).await {
            Ok(found) => {
                let names = Names {
                    by_handle: Arc::new(found),
                    failure: None,
                };
                *kept = Some(Kept {
                    since: Instant::now(),
                    asked: handles().cloned().collect(),
                    names: names.clone(),
                });
                names
            }
            Err(error) => Names {
                failure: Some(format!("People's names are missing. {error}")),
                ..Names::default()
            },
        }
    }
}
