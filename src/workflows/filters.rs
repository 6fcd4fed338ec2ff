//! Refuses a call in a workflow whose filter came out empty. A model that leaves a filter blank
//! reads the result, but code acts on it unseen, and a dropped filter matches everything.

use serde_json::Value;

use crate::action::schema::is_required;
use crate::action::{Action, same_name};
use crate::error::{Error, Result};

/// What the sandbox sends in place of `undefined`, which JSON would leave out.
pub const UNDEFINED: &str = "\u{0}undefined";

/// The arguments of a listing that shape its result. All the others choose its items.
const NOT_FILTERS: &str = "limit cursor scan partial sort properties show records source thread \
    quoted encoding scrollback action resources data";
/// The arguments without which any other action turns to another target, or to the whole of one.
const SELECTORS: &str = "id old path ref target document sheet table range query playlist album \
    artist genre from reply forward redirect";

/// Checks the filters, and then gives `undefined` the meaning that it has in JSON.
pub fn checked(action: &Action, mut arguments: Value) -> Result<Value> {
    let schema = action.schema();
    let is_listing = schema["properties"]["cursor"].is_object();
    let is_among = |names: &str, given: &str| names.split(' ').any(|name| same_name(name, given));
    let is_filter = |name: &str| match is_listing {
        _ if is_required(schema, name) => false,
        true => !is_among(NOT_FILTERS, name),
        false => is_among(SELECTORS, name),
    };
    if let Some(fault) = emptiness(&arguments).filter(|_| is_listing && !arguments.is_object()) {
        return Err(Error::bad_input(format!(
            "The argument {fault}, which would match everything. To mean that, pass none."
        )));
    }
    for (name, value) in arguments.as_object().into_iter().flatten() {
        if let Some(fault) = is_filter(name).then(|| emptiness(value)).flatten() {
            let risk = match is_listing {
                true => "would drop that filter",
                false => "could turn the call on something else",
            };
            return Err(Error::bad_input(format!(
                "`{name}` {fault}, which {risk}. Skip the call in that case, or pass null to go \
                 without it, as in `{name}: value || null`."
            )));
        }
    }
    // JSON has null for such an item, which as a cell's value would clear the cell.
    let mut fields = arguments.as_object().into_iter().flatten();
    if let Some((name, _)) = fields.find(|(_, value)| lists_undefined(value)) {
        return Err(Error::bad_input(format!(
            "A list in `{name}` holds undefined. To mean no value there, write `value ?? null`."
        )));
    }
    drop_undefined(&mut arguments);
    Ok(arguments)
}

/// Says how a value fails to narrow anything, if it does. `null` is a deliberate choice of none.
fn emptiness(value: &Value) -> Option<&'static str> {
    match value {
        Value::String(text) if text == UNDEFINED => Some("is undefined"),
        Value::String(text) if matches!(text.trim(), "" | "[]" | "{}") => Some("is empty"),
        _ if holds_undefined(value) => Some("holds undefined"),
        Value::Array(items) if items.iter().any(Value::is_null) => Some("holds null"),
        Value::Array(items) if items.iter().all(|it| emptiness(it).is_some()) => Some("is empty"),
        Value::Object(fields) if fields.is_empty() => Some("is empty"),
        _ => None,
    }
}

fn holds_undefined(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_undefined),
        Value::Object(fields) => fields.values().any(holds_undefined),
        other => other == UNDEFINED,
    }
}

fn lists_undefined(value: &Value) -> bool {
    match value {
        Value::Array(items) => items
            .iter()
            .any(|it| it == UNDEFINED || lists_undefined(it)),
        Value::Object(fields) => fields.values().any(lists_undefined),
        _ => false,
    }
}

fn drop_undefined(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_undefined),
        Value::Object(fields) => {
            fields.retain(|_, field| field != UNDEFINED);
            fields.values_mut().for_each(drop_undefined);
        }
        other if other == UNDEFINED => *other = Value::Null,
        _ => {}
    }
}
