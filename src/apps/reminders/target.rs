//! Finds the reminders that a caller names by their ids or whole titles.

use std::collections::HashSet;

use schemars::JsonSchema;
use serde::Deserialize;

use super::apple_events::ID_PREFIX;
use super::reminder::Reminder;
use super::routes::{self, pick};
use crate::apps::eventkit::columns::Stage;
use crate::apps::eventkit::{Backend, Labels, Route};
use crate::apps::kit::{Resolver, check_batch_size};
use crate::error::{ErrorKind, Result};
use crate::task::blocking;
use crate::text::{Name, fold, is_uuid};

#[derive(Deserialize, JsonSchema)]
pub struct Ids {
    /// Ids or titles.
    pub ids: Vec<String>,
}

pub async fn find_one(backend: &mut Backend, name: &str) -> Result<Reminder> {
    find_all(backend, &[name.to_owned()]).await?.remove(0)
}

/// Reads the reminder for each id or title, in order. Where several reminders share a title, an
/// open reminder is preferred.
pub async fn find_all(backend: &mut Backend, names: &[String]) -> Result<Vec<Result<Reminder>>> {
    check_batch_size(names.len())?;
    let bare = |name: &String| name.trim().trim_start_matches(ID_PREFIX).to_owned();
    let names = Vec::from_iter(names.iter().map(bare));
    let resolved = resolve_titles(backend, names.clone()).await?;
    // A name that is no title may still be an id, although it is not a UUID.
    let id_of = |(name, resolved): (&String, &Result<String>)| match resolved {
        Ok(id) => Some(id.clone()),
        Err(error) => (error.kind == ErrorKind::NotFound).then(|| name.clone()),
    };
    let ids = Vec::from_iter(names.iter().zip(&resolved).filter_map(id_of));
    let found = routes::with_ids(backend, &backend.container_ids(), &ids).await?;
    let reminder = |(name, resolved): (&String, Result<String>)| {
        pick(&found, resolved.as_ref().unwrap_or(name)).ok_or_else(|| {
            let unknown_id = || resolver(&[], &Labels::new()).none(name);
            backend.with_group_note(resolved.err().unwrap_or_else(unknown_id))
        })
    };
    Ok(names.iter().zip(resolved).map(reminder).collect())
}

/// Returns the id for each name. A UUID is taken to be an id already, so ids alone need no search.
async fn resolve_titles(backend: &mut Backend, names: Vec<String>) -> Result<Vec<Result<String>>> {
    let titles = Vec::from_iter(names.iter().filter(|name| !is_uuid(name)));
    if titles.is_empty() {
        return Ok(names.into_iter().map(Ok).collect());
    }
    let (candidates, labels) = (candidates(backend, &titles).await?, backend.labels());
    blocking(move || {
        let resolver = resolver(&candidates, &labels);
        let id_of = |name: String| match is_uuid(&name) {
            true => Ok(name),
            false => resolver.one(&name).map(|own| own.id.clone()),
        };
        names.into_iter().map(id_of).collect()
    })
    .await
}

/// Returns the reminders that these titles may mean, and those to suggest if a title matches none.
async fn candidates(backend: &mut Backend, titles: &[&String]) -> Result<Vec<Reminder>> {
    let lists = backend.container_ids();
    if backend.route() == Route::AppleEvents {
        // Further columns are slow, so they are read only for reminders that hold one of the
        // titles.
        let keys = Vec::from_iter(titles.iter().map(|title| Name::key(title)));
        let holds_one = move |own: &Reminder| {
            let own = Name::key(&own.title);
            keys.iter().any(|key| !key.is_empty() && own.contains(key))
        };
        let details = Stage::new(&["completed", "due date"], |_| true);
        let stages = [Stage::new(&["name"], holds_one), details];
        return routes::matching(backend, &lists, false, &stages).await;
    }
    // Most reminders were completed long ago, so those are fetched only if a title needs them.
    let open = routes::matching(backend, &lists, true, &[]).await?;
    let open_titles: HashSet<String> = open.iter().map(|own| fold(&own.title)).collect();
    if (titles.iter()).all(|title| open_titles.contains(&fold(title))) {
        return Ok(open);
    }
    routes::matching(backend, &lists, false, &[]).await
}

fn resolver<'a>(reminders: &'a [Reminder], labels: &'a Labels) -> Resolver<'a, &'a Reminder> {
    Resolver::new("reminder", reminders, |own| &own.title)
        .with_ids(|own| &own.id)
        .with_detail(|own| own.detail(&labels[&own.list]))
        .preferring(|own| !own.completed)
        .with_advice("Find it with reminders.search.")
}
