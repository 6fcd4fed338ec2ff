//! What a wrapper is given, and what it prints.
//!
//! Its input is a JSON object with the call's nonce, and a flag and a value for each parameter.
//! It prints that nonce and an outcome on one line, then a JSON object for each item. A run can end
//! early and still look successful, so only the nonce proves anything.

use serde_json::{Map, Value, json};

use super::model::{Provider, ValueType};
use crate::macos::source_form::real_as_json;
use crate::text::json_text;

/// A wrapper's input has the nonce under this key.
pub const NONCE_KEY: &str = "call";
pub const NONCE_PREFIX: &str = "mcp-call-";
pub const DONE: &str = "done";
/// This word is followed by the parameter's index, and by the number of the name that missed, from
/// 1.
pub const MISSED: &str = "missed";
/// A row has the value itself, or an entity's name, under this key.
pub const VALUE: &str = "value";
/// A candidate that matched has its label under this key, to tell it from others of the same name.
pub const LABEL: &str = "label";

pub type Row = Map<String, Value>;

pub enum WrapperReply {
    Done(Vec<Row>),
    /// A name did not match exactly one entity, so the intent did not run.
    Missed(Miss),
}

pub struct Miss {
    pub index: usize,
    /// This says which of that parameter's names missed, from 0.
    pub position: usize,
    pub candidates: Vec<Row>,
}

/// Returns the key of a parameter's value. It uses the index, since a dot in a name would make a
/// path.
pub fn value_key(index: usize) -> String {
    format!("value{index}")
}

/// Returns the key that holds `yes` or `no` for whether that parameter has a value.
pub fn flag_key(index: usize) -> String {
    format!("has{index}")
}

pub fn read(printed: &Value, nonce: &str) -> Option<WrapperReply> {
    let printed = printed.as_str()?.strip_prefix(nonce)?;
    let (outcome, rest) = printed.split_once('\n').unwrap_or((printed, ""));
    let rows = serde_json::Deserializer::from_str(rest).into_iter();
    let rows = rows.collect::<Result<_, _>>().ok()?;
    match outcome.split_whitespace().collect::<Vec<_>>()[..] {
        [DONE] => Some(WrapperReply::Done(rows)),
        [MISSED, index, position] => Some(WrapperReply::Missed(Miss {
            index: index.parse().ok()?,
            position: position.parse::<usize>().ok()?.checked_sub(1)?,
            candidates: rows,
        })),
        _ => None,
    }
}

pub fn text_in<'a>(row: &'a Row, key: &str) -> &'a str {
    row.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// Converts a row to one item of the result, in the form that the schema gives.
pub fn item(row: &Row, kind: &ValueType, provider: &Provider) -> Value {
    let own = text_in(row, VALUE);
    let entity = match kind {
        ValueType::Entity(name) => provider.entity(name),
        _ => None,
    };
    let Some(entity) = entity else {
        return typed(own, kind);
    };
    let mut shown = json!({"name": own});
    for (index, property) in entity.shown_properties().enumerate() {
        let text = text_in(row, &value_key(index));
        if !text.is_empty() {
            shown[&property.identifier] = typed(text, &property.kind);
        }
    }
    shown
}

/// Converts the files that a wrapper returned. The runner has already read those that hold text.
pub fn files(printed: Value, is_array: bool) -> Vec<Value> {
    let items = match printed {
        Value::Array(items) if is_array => items,
        single => vec![single],
    };
    let as_file = |item: Value| match item.as_object() {
        Some(fields) if fields.len() == 1 && item["file"].is_string() => {
            json!({"path": item["file"]})
        }
        _ => json!({"text": json_text(item)}),
    };
    items.into_iter().map(as_file).collect()
}

fn typed(text: &str, kind: &ValueType) -> Value {
    match kind {
        ValueType::Array(member) => text.lines().map(|line| typed(line, member)).collect(),
        ValueType::Bool => match &*text.to_lowercase() {
            "yes" | "true" | "1" => json!(true),
            "no" | "false" | "0" => json!(false),
            _ => json!(text),
        },
        // Whatever the language, what stands between a whole number's digits only groups them.
        ValueType::Integer => text
            .replace([',', '.', ' ', '\u{a0}', '\u{202f}', '’'], "")
            .parse::<i64>()
            .map_or(json!(text), Value::from),
        ValueType::Number => match text.parse::<f64>() {
            Ok(value) if value.is_finite() => real_as_json(value),
            _ => json!(text),
        },
        _ => json!(text),
    }
}
