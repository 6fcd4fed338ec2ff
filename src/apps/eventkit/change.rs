//! Works out the difference between two states of an item, and checks that a change was made.

use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::text::{given, is_shown_as, shorten};

/// How much of a title or a location a listing shows.
pub const LISTED_CHARS: usize = 300;

/// The keys of a result that an update also takes as arguments.
const ARGUMENTS: &str = "title start end all_day calendar location notes url repeat list due \
                         priority completed flagged";

/// An item's writable fields, as `eventkit.js` takes them.
pub type Fields = Map<String, Value>;

pub fn fields(object: Value) -> Fields {
    match object {
        Value::Object(fields) => fields,
        _ => Fields::new(),
    }
}

/// Sets a field to a caller's text, unless that is blank or is just how a result shows the field.
pub fn set_text(field: &mut String, text: &str) {
    let is_same = is_shown_as(field, text) || is_shown_as(&shorten(field, LISTED_CHARS), text);
    if given(text).is_some() && !is_same {
        text.clone_into(field);
    }
}

/// Returns the fields of `after` that differ from those of `before`.
pub fn difference(before: &Fields, after: &Fields) -> Fields {
    let mut changed = after.clone();
    changed.retain(|key, value| before.get(key) != Some(value));
    changed
}

/// Checks that what was read back holds each change from `before` to `wanted`.
pub fn verify(before: &Fields, wanted: &Fields, got: &Fields) -> Result<()> {
    let is_met = |key: &str| match (&wanted[key], &got[key]) {
        (Value::String(wanted), Value::String(got)) => {
            wanted.split_whitespace().eq(got.split_whitespace())
        }
        (Value::Array(wanted), Value::Array(got)) => {
            // Calendar may add a default alarm of its own, and gives no coordinates back.
            let is_same = |one: &Value, other: &Value| {
                difference(&fields(one.clone()), &fields(other.clone()))
                    .keys()
                    .all(|key| key == "circle")
            };
            let has = |alarms: &[Value], alarm| alarms.iter().any(|other| is_same(alarm, other));
            let mut old = before[key].as_array().into_iter().flatten();
            wanted.iter().all(|alarm| has(got, alarm))
                && old.all(|alarm| has(wanted, alarm) || !has(got, alarm))
        }
        (wanted, got) => wanted == got,
    };
    let mut unmet = Vec::from_iter(difference(before, wanted).into_iter().map(|(key, _)| key));
    unmet.retain(|key| !is_met(key));
    if unmet.is_empty() {
        return Ok(());
    }
    Err(ignored(&unmet.join(", ")))
}

/// Returns the update arguments that would take an item from `after` back to `before`.
pub fn old_values<Shown: Serialize>(before: &Shown, after: &Shown) -> Fields {
    let (before, after) = (fields(json!(before)), fields(json!(after)));
    let mut old = difference(&after, &before);
    old.retain(|key, _| ARGUMENTS.split(' ').any(|argument| argument == key));
    let mut clear = Vec::new();
    for key in after.keys().filter(|key| !before.contains_key(*key)) {
        match key.as_str() {
            "location" | "notes" | "url" | "repeat" | "due" => clear.push(key),
            "all_day" | "completed" | "flagged" => old.extend([(key.clone(), json!(false))]),
            "priority" => old.extend([(key.clone(), json!("none"))]),
            _ => {}
        }
    }
    old.extend((!clear.is_empty()).then(|| ("clear".to_owned(), json!(clear))));
    old
}

/// Returns the `add` and `remove` arguments that turn `after` back into `before`.
pub fn old_members(before: &[String], after: &[String]) -> Fields {
    let only_in = |one: &[String], other: &[String]| {
        Vec::from_iter(one.iter().filter(|own| !other.contains(own)).cloned())
    };
    let mut old = fields(json!({"add": only_in(before, after), "remove": only_in(after, before)}));
    old.retain(|_, list| *list != json!([]));
    old
}

/// Returns the error for a change that the app accepted but did not fully keep. Its kind is
/// "outcome unknown", because a caller that repeated the call could make a second item.
pub fn ignored(what: &str) -> Error {
    let message = format!(
        "The app reported no error, but this was not kept: {what}. The rest may have been saved, \
         so look it up before trying again."
    );
    Error::outcome_unknown(message)
}

/// Returns the error for an item that survived its deletion. A deletion cannot partly succeed, so
/// the outcome is known and the rest of a batch can go on.
pub fn not_deleted() -> Error {
    Error::failed(
        "The app reported no error, but it is still there. Look it up before trying again.",
    )
}
