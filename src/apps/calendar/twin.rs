//! Finds the event that an unconfirmed call made, so that repeating the call makes no second one.

use jiff::SignedDuration;

use super::event::{Event, Scope};
use super::{apple_events, routes};
use crate::apps::eventkit::attempt::Attempt;
use crate::apps::eventkit::{Backend, Route};
use crate::error::Result;

/// A `wanted` that is a copy still has the id of its original.
pub async fn find(
    backend: &mut Backend,
    attempt: Attempt,
    wanted: &Event,
) -> Result<Option<Event>> {
    let end = wanted.start.checked_add(SignedDuration::from_secs(1));
    let range = attempt.earliest(wanted.start)..end.unwrap_or(wanted.start);
    let (calendar, title) = ([wanted.calendar.clone()], routes::with_title(&wanted.title));
    let found = routes::between(backend, &calendar, &range, title).await?;
    let texts =
        |own: &Event| [&own.title, &own.location, &own.notes].map(|it| it.trim().to_owned());
    for listed in found.events.iter().filter(|own| own.id != wanted.id) {
        let Some(own) = routes::find_again(backend, listed, Scope::Series).await? else {
            continue;
        };
        if !range.contains(&own.start) || texts(&own) != texts(wanted) {
            continue;
        }
        let created = match backend.route() {
            Route::EventKit => own.created,
            // The app gives only the time of the last change.
            Route::AppleEvents => {
                let path = apple_events::path_of(backend, &own).await?.to("stamp date");
                backend.session().await?.get(path).await?.date()
            }
        };
        if attempt.may_have_made(created) {
            return Ok(Some(own));
        }
    }
    Ok(None)
}
