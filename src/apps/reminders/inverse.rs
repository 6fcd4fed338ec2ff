//! The inverse of each change to a reminder, and the state of the reminder that guards it.

use serde_json::json;

use super::reminder::Reminder;
use crate::action::{Inverse, State};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change::{self, Fields};
use crate::apps::eventkit::{Backend, values};

pub const RESTORE: &str = "reminders.restore";

/// The fields that an undo can write.
const WRITTEN: [&str; 12] = [
    "calendar",
    "title",
    "notes",
    "due",
    "zone",
    "starts",
    "priority",
    "completed",
    "completed_at",
    "flagged",
    "rule",
    "alarms",
];

/// Returns all that a later change can alter about a reminder.
pub fn state(reminder: &Reminder) -> Fields {
    let mut state = values::of(reminder, &WRITTEN);
    // An account may round this, and `completed` says as much.
    state.shift_remove("completed_at");
    state.insert("flagged".to_owned(), json!(reminder.flagged == Some(true)));
    state
}

pub fn of_new(backend: &Backend, saved: &Reminder) -> Inverse {
    let mut all = values::of(saved, &WRITTEN);
    all.retain(|key, value| key != "flagged" || *value == true);
    let again = json!({"reminders": [{"values": values::stored(backend, all)}]});
    Inverse::call("reminders.delete", json!({"ids": [saved.id]}))
        .of(&saved.id, &saved.title, State::of(&state(saved)))
        .batched("ids")
        .made_by(RESTORE, again)
}

/// `places` are the alarms whose coordinates we know, since those are never read back.
pub fn of_change(
    backend: &Backend,
    before: &Reminder,
    saved: &Reminder,
    places: &[Alarm],
) -> Inverse {
    let old = change::difference(&values::of(saved, &WRITTEN), &values::of(before, &WRITTEN));
    if old.is_empty() {
        return Inverse::NOTHING;
    }
    let left = State::of_fields(&state(saved), old.keys());
    let item = json!({"id": saved.id, "values": values::stored_from(backend, &saved.list, old), "places": places});
    Inverse::call(RESTORE, json!({"reminders": [item]}))
        .of(&saved.id, &saved.title, left)
        .formerly(&before.id)
        .batched("reminders")
}
