//! The inverse of each change to an event, and the state of the event that guards it.

use serde_json::{Value, json};

use super::event::{Event, Scope};
use super::exceptions::Exceptions;
use super::routes;
use crate::action::{Inverse, State};
use crate::apps::eventkit::change::{self, Fields};
use crate::apps::eventkit::{Backend, values};
use crate::error::Result;

pub const RESTORE: &str = "calendar.restore";
pub const REJOIN: &str = "calendar.rejoin";

/// The fields that an undo can write.
const WRITTEN: [&str; 11] = [
    "calendar", "title", "notes", "location", "url", "all_day", "start", "end", "zone", "rule",
    "alarms",
];
/// The fields that say when an event takes place. One of them cannot be put back if another has
/// changed since.
const SCHEDULE: [&str; 5] = ["all_day", "start", "end", "zone", "rule"];
pub const EXCEPTIONS: &str = "exceptions";

/// Returns all that a later change can alter about an event.
pub fn state(event: &Event, exceptions: &Exceptions) -> Fields {
    let mut state = values::of(event, &WRITTEN);
    state.extend(change::fields(json!({
        "invitees": event.invitees(), "availability": event.availability,
        EXCEPTIONS: exceptions.state(),
    })));
    state
}

/// Returns the state of the two parts of a series that was split.
pub fn state_of_parts(earlier: &Event, later: &Event, exceptions: &Exceptions) -> Value {
    json!([values::of(earlier, &WRITTEN), state(later, exceptions)])
}

/// Whether these values change when or where a series' occurrences are.
pub fn moves_occurrences(values: &Fields) -> bool {
    (values.keys()).any(|key| key == values::HOME || SCHEDULE.contains(&key.as_str()))
}

/// Returns the values of `wanted` that differ from those of `present`.
fn differing(present: &Event, wanted: &Event) -> Fields {
    change::difference(
        &values::of(present, &WRITTEN),
        &values::of(wanted, &WRITTEN),
    )
}

pub fn of_new(backend: &Backend, saved: &Event) -> Inverse {
    let left = State::of(&state(saved, &Exceptions::default()));
    let values = values::stored(backend, values::of(saved, &WRITTEN));
    Inverse::call(
        "calendar.delete",
        json!({"ids": [saved.id], "scope": "series"}),
    )
    .of(&saved.id, &saved.title, left)
    .batched("ids")
    .made_by(RESTORE, json!({"values": values}))
}

/// Returns the inverse of a change to one occurrence, whose id holds its start.
pub fn of_occurrence(backend: &Backend, before: &Event, saved: &Event) -> Inverse {
    let mut old = differing(saved, before);
    // A detached occurrence has no rule, but its series still does.
    old.shift_remove("rule");
    let left = state(saved, &Exceptions::default());
    restoring(backend, (&saved.public_id(), "this"), saved, old, &left).formerly(before.public_id())
}

/// Returns the inverse of a change to a single event or a whole series, which goes by its own id.
pub async fn of_whole(backend: &mut Backend, before: &Event, saved: &Event) -> Result<Inverse> {
    let old = differing(saved, before);
    let exceptions = match moves_occurrences(&old) {
        true => Exceptions::read(backend, saved, saved.start).await?,
        false => Exceptions::default(),
    };
    let left = state(saved, &exceptions);
    Ok(restoring(backend, (&saved.id, "series"), saved, old, &left).formerly(&before.id))
}

/// Returns the inverse of a change that ended `series` before its occurrence `before`, and made
/// `saved` a series of its own.
pub async fn of_split(
    backend: &mut Backend,
    series: &Event,
    before: &Event,
    saved: &Event,
) -> Result<Inverse> {
    let earlier = routes::find_again(backend, series, Scope::Series).await?;
    let Some(earlier) = earlier.filter(|own| own.id != saved.id) else {
        return Ok(Inverse::Irreversible);
    };
    let exceptions = Exceptions::read(backend, saved, saved.start).await?;
    let left = State::of(&state_of_parts(&earlier, saved, &exceptions));
    let arguments = json!({
        "id": saved.id, "series": series.id, "start": before.start.as_second(),
        "values": values::of(series, &["rule"]),
    });
    let inverse = Inverse::call(REJOIN, arguments).of(&saved.id, &saved.title, left);
    Ok(inverse.formerly(before.public_id()))
}

/// Returns the inverse of putting `later` back into `series`, where it begins at `occurrence`.
pub async fn of_join(
    backend: &mut Backend,
    series: &Event,
    occurrence: &Event,
    later: &Event,
) -> Result<Inverse> {
    let mut old = differing(occurrence, later);
    // The split drops what was changed on its own, whichever fields it is made for.
    old.extend(values::of(later, &["rule"]));
    let exceptions = Exceptions::read(backend, series, occurrence.start).await?;
    let (id, left) = (occurrence.public_id(), state(occurrence, &exceptions));
    Ok(restoring(backend, (&id, "following"), occurrence, old, &left).formerly(&later.id))
}

/// Returns the call that writes `old`, unless one of those fields no longer is as it was `left`.
fn restoring(
    backend: &Backend,
    (id, scope): (&str, &str),
    saved: &Event,
    old: Fields,
    left: &Fields,
) -> Inverse {
    if old.is_empty() {
        return Inverse::NOTHING;
    }
    let mut guarded = Vec::from_iter(old.keys().map(String::as_str));
    if guarded.iter().any(|key| SCHEDULE.contains(key)) {
        guarded.extend(SCHEDULE);
    }
    guarded.extend(moves_occurrences(&old).then_some(EXCEPTIONS));
    let left = State::of_fields(left, guarded);
    let arguments = json!({"id": id, "scope": scope, "values": values::stored_from(backend, &saved.calendar, old)});
    Inverse::call(RESTORE, arguments).of(id, &saved.title, left)
}
