//! An item's exact values, as the journal keeps them for an undo. A caller's arguments cannot express
//! them all: a hidden start date, a priority of 3 or an empty title, for example.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::Backend;
use super::change::{Fields, fields};
use crate::error::{Error, Result};

/// The key of the id of an item's calendar or list.
pub const HOME: &str = "calendar";
/// A container has another id on Calendar's other route, or once an undo has made it again.
const HOME_NAME: &str = "calendar_name";

/// The id and the name of the container that a move left the item in.
const LEFT_IN: &str = "left_in";

/// Returns these fields of an item.
pub fn of(item: &impl Serialize, keys: &[&str]) -> Fields {
    let mut all = fields(json!(item));
    all.retain(|key, _| keys.contains(&key.as_str()));
    all
}

/// Returns the values in the form that [`applied`] takes.
pub fn stored(backend: &Backend, mut values: Fields) -> Value {
    let id = values.get(HOME).and_then(Value::as_str);
    if let Some(home) = id.and_then(|id| backend.container(id).ok()) {
        values.insert(HOME_NAME.to_owned(), json!(home.full_name()));
    }
    values.into()
}

/// Does what [`stored`] does, for the old values of an item that is now in `home`.
pub fn stored_from(backend: &Backend, home: &str, mut old: Fields) -> Value {
    if let Some(own) = backend
        .container(home)
        .ok()
        .filter(|_| old.contains_key(HOME))
    {
        old.insert(LEFT_IN.to_owned(), json!([own.id, own.full_name()]));
    }
    stored(backend, old)
}

/// Gives an item's `state` the id that its container had when `stored` was written, if a redo has
/// made that container again.
pub fn with_former_home(backend: &Backend, mut state: Fields, stored: &Value) -> Fields {
    let (id, name) = (&stored[LEFT_IN][0], &stored[LEFT_IN][1]);
    let find = |id: &Value| backend.container(id.as_str()?).ok();
    let present = state.get(HOME).and_then(find);
    if find(id).is_none() && present.is_some_and(|own| *name == own.full_name()) {
        state.insert(HOME.to_owned(), id.clone());
    }
    state
}

/// Returns `item` with the stored values in place of its own.
pub fn applied<T: Serialize + DeserializeOwned>(
    backend: &Backend,
    item: &T,
    stored: &Value,
) -> Result<T> {
    let mut all = fields(json!(item));
    all.extend(fields(stored.clone()));
    if let [Some(id), Some(name)] = [HOME, HOME_NAME].map(|key| stored[key].as_str()) {
        let home = backend.container(id).or_else(|_| backend.one_named(name))?;
        all.insert(HOME.to_owned(), json!(backend.writable(&home.id)?.id));
    }
    serde_json::from_value(all.into())
        .map_err(|_| Error::failed("The journal's old values for it cannot be read."))
}
