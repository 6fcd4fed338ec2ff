//! The dictionary types whose values need no app and raise no risk.

use jiff::ZonedDateTime;
use serde_json::{Value as Json, json};

use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::macos::apple_events::dictionary::same_term;
use crate::text::dates;
use crate::text::dates::Facing;
use crate::text::shorten;

/// None if `kind` is not one of them.
pub fn plain(kind: &str, json: &Json) -> Result<Option<Value>> {
    let wrong = || mismatch(kind, json);
    let number = || {
        json.as_f64()
            .or_else(|| json.as_str()?.trim().parse().ok())
            .filter(|number: &f64| number.is_finite())
    };
    let value = match kind {
        "integer" | "double integer" | "unsigned integer" => number()
            .filter(|number| number.fract() == 0.0 && number.abs() < 9e15)
            .map(Value::Number)
            .ok_or_else(wrong),
        "real" | "number" => number().map(Value::Number).ok_or_else(wrong),
        "boolean" => json
            .as_bool()
            .or_else(|| json.as_str()?.to_lowercase().parse().ok())
            .map(Value::Bool)
            .ok_or_else(wrong),
        "date" => Ok(Value::Date(
            dates::parse(
                json.as_str().ok_or_else(wrong)?,
                &ZonedDateTime::now(),
                Facing::Future,
            )?
            .start
            .timestamp(),
        )),
        // JXA takes an array for these without complaint, and ignores it.
        "point" => coordinates(json, &["x", "y"]),
        "rectangle" => coordinates(json, &["x", "y", "width", "height"]),
        _ => return Ok(None),
    };
    value.map(Some)
}

fn coordinates(json: &Json, keys: &[&str]) -> Result<Value> {
    let given = |key: &&str| {
        let (_, number) = json
            .as_object()?
            .iter()
            .find(|(name, _)| same_term(name, key))?;
        Some(((*key).to_owned(), Value::Number(number.as_f64()?)))
    };
    let form: Json = keys.iter().map(|key| (*key, json!(0))).collect();
    keys.iter()
        .map(given)
        .collect::<Option<_>>()
        .map(Value::Record)
        .ok_or_else(|| mismatch(&format!("written like {form}"), json))
}

pub fn mismatch(kind: &str, json: &Json) -> Error {
    Error::bad_input(format!(
        "It must be {kind}, not {}.",
        shorten(&json.to_string(), 100)
    ))
}
