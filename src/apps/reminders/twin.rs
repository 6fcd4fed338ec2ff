//! Finds the reminders that an unconfirmed call made, so that repeating the call makes none twice.

use super::apple_events::path_of;
use super::edit::Change;
use super::reminder::Reminder;
use super::routes;
use crate::apps::eventkit::attempt::Attempt;
use crate::apps::eventkit::columns::Stage;
use crate::apps::eventkit::{Backend, Route};
use crate::error::Result;

/// Gives each of the new reminders in `list` its twin, if it has one.
pub async fn find_all(
    backend: &mut Backend,
    attempt: Attempt,
    list: String,
    changes: &mut [Result<Change>],
) -> Result<()> {
    let titles = Vec::from_iter(changes.iter().flatten().map(|it| it.after.title.clone()));
    let has_title = move |own: &Reminder| titles.iter().any(|it| it.trim() == own.title.trim());
    let (lists, stages) = ([list], [Stage::new(&["name"], has_title)]);
    let named = routes::matching(backend, &lists, false, &stages).await?;
    let ids = Vec::from_iter(named.into_iter().map(|own| own.id));
    let mut recent = Vec::new();
    for own in routes::with_ids(backend, &lists, &ids).await? {
        let created = match backend.route() {
            Route::EventKit => own.created,
            Route::AppleEvents => {
                let path = path_of(&own.id).to("creation date");
                backend.session().await?.get(path).await?.date()
            }
        };
        recent.extend(attempt.may_have_made(created).then_some(own));
    }
    for change in changes.iter_mut().flatten() {
        let is_twin = |own: &Reminder| is_alike(attempt, own, &change.after);
        if let Some(at) = recent.iter().position(is_twin) {
            change.adopt(recent.remove(at));
        }
    }
    Ok(())
}

fn is_alike(attempt: Attempt, own: &Reminder, wanted: &Reminder) -> bool {
    let has_date = match (own.due, wanted.due) {
        (Some(own), Some(due)) => {
            (attempt.earliest(due.start())..=due.start()).contains(&own.start())
        }
        (own, due) => own == due,
    };
    has_date && own.title.trim() == wanted.title.trim() && own.notes.trim() == wanted.notes.trim()
}
