//! What a wrapper is given, and what it prints.
//!
//! Its input is a JSON object with the call's random mark, and a flag and a value for each parameter.
//! It prints that mark and an outcome on one line, then a JSON object for each item. A run can end
//! early and still look successful, so only the mark proves anything.

use serde_json::{Map, Value, json};

use super::model::{Provider, ValueType};
use crate::macos::source_form::real_as_json;
use crate::text::json_text;

/// The key of the mark in a wrapper's input.
pub const CALL: &str = "call";
pub const MARK_START: &str = "mcp-call-";
pub const DONE: &str = "done";
/// Followed by the parameter's position, and which of its names it was, from 1.
pub const MISSED: &str = "missed";
/// In an item: the value itself, or an entity's name.
pub const VALUE: &str = "value";
/// In a candidate that matched: its name with the properties that may tell it from a namesake.
pub const LABEL: &str = "label";

pub type Row = Map<String, Value>;

pub enum Answer {
    Done(Vec<Row>),
    /// A name did not match exactly one entity, so the intent did not run.
    Missed(Miss),
}

pub struct Miss {
    /// The parameter's position.
    pub place: usize,
    /// Which of that parameter's names it was, from 0.
    pub position: usize,
    pub candidates: Vec<Row>,
}

/// The key of a value. It goes by position, since a dot in a key would make a path.
pub fn value_key(place: usize) -> String {
    format!("value{place}")
}

/// The key that holds `yes` or `no` for whether that parameter has a value.
pub fn flag_key(place: usize) -> String {
    format!("has{place}")
}

pub fn read(printed: &Value, mark: &str) -> Option<Answer> {
    let printed = printed.as_str()?.strip_prefix(mark)?;
    let (outcome, rest) = printed.split_once('\n').unwrap_or((printed, ""));
    let rows = serde_json::Deserializer::from_str(rest).into_iter();
    let rows = rows.collect::<Result<_, _>>().ok()?;
    match outcome.split_whitespace().collect::<Vec<_>>()[..] {
        [DONE] => Some(Answer::Done(rows)),
        [MISSED, place, position] => Some(Answer::Missed(Miss {
            place: place.parse().ok()?,
            position: position.parse::<usize>().ok()?.checked_sub(1)?,
            candidates: rows,
        })),
        _ => None,
    }
}

pub fn text_in<'a>(row: &'a Row, key: &str) -> &'a str {
    row.get(key).and_then(Value::as_str).unwrap_or_default()
}

/// One item of a result, as its schema has it.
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
    for (place, property) in entity.shown_properties().enumerate() {
        let text = text_in(row, &value_key(place));
        if !text.is_empty() {
            shown[&property.identifier] = typed(text, &property.kind);
        }
    }
    shown
}

/// What a wrapper returned for a file. The runner has already read those that hold text.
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
