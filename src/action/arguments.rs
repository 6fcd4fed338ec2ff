//! Reads a call's arguments by their schema: lenient about form, strict about meaning.

use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::text::{quoted, shorten};

/// Other words for an argument or a value, which models guess and other servers use.
const SYNONYMS: [&[&str]; 9] = [
    &["text", "body", "content"],
    &["notes", "note"],
    &["attachments", "files", "file"],
    &["path", "paths", "file"],
    &["path", "ref"],
    &["id", "ids"],
    &["query", "search"],
    &["alarms", "alert", "alerts"],
    &["arguments", "args", "params"],
];

pub fn read<Input: DeserializeOwned>(schema: &Value, given: Value) -> Result<Input> {
    let given = if is_absent(schema, &given) {
        json!({})
    } else {
        given
    };
    serde_json::from_value(coerce(schema, given, "")?)
        .map_err(|cause| Error::bad_input(format!("The arguments are not valid: {cause}.")))
}

/// Converts a value to its schema's type. Clients often send objects, arrays, numbers and booleans
/// as JSON in a string.
fn coerce(schema: &Value, value: Value, path: &str) -> Result<Value> {
    match schema["type"].as_str() {
        Some("string") => string(schema, value, path),
        Some("integer" | "number") => number(schema, unquote(without_percent(schema, value)), path),
        Some("boolean") => boolean(&value, path),
        Some("array") => array(schema, value, path),
        Some("object") => match unquote(value) {
            Value::Object(fields) => object(schema, fields, path),
            // In a list of things with titles, text alone is a title.
            Value::String(title)
                if !title.trim_start().starts_with(['[', '{'])
                    && path.ends_with(']')
                    && schema["properties"]["title"].is_object() =>
            {
                Ok(json!({"title": title}))
            }
            other => Err(mismatch(path, "a JSON object", &other)),
        },
        _ => Ok(value),
    }
}

fn string(schema: &Value, value: Value, path: &str) -> Result<Value> {
    let text = match value {
        Value::String(text) => text,
        Value::Null => return Err(mismatch(path, "text", &value)),
        other => other.to_string(),
    };
    let Some(choices) = schema["enum"].as_array() else {
        return Ok(Value::String(text));
    };
    let names = || choices.iter().filter_map(Value::as_str);
    let same = names().find(|name| name.eq_ignore_ascii_case(text.trim()));
    match same.or_else(|| names().find(|name| are_synonyms(name, text.trim()))) {
        Some(name) => Ok(json!(name)),
        None => {
            let expected = format!("one of {}", names().collect::<Vec<_>>().join(", "));
            Err(mismatch(path, &expected, &json!(text)))
        }
    }
}

fn number(schema: &Value, value: Value, path: &str) -> Result<Value> {
    let whole = schema["type"] == "integer";
    let number = value
        .as_f64()
        .filter(|number| !whole || number.fract() == 0.0);
    let Some(number) = number else {
        return Err(mismatch(
            path,
            if whole { "a whole number" } else { "a number" },
            &value,
        ));
    };
    if let Some(least) = schema["minimum"].as_f64().filter(|least| number < *least) {
        return Err(mismatch(path, &format!("at least {least}"), &value));
    }
    if let Some(most) = schema["maximum"].as_f64().filter(|most| number > *most) {
        return Err(mismatch(path, &format!("at most {most}"), &value));
    }
    Ok(if whole && value.is_f64() {
        json!(number as i64)
    } else {
        value
    })
}

/// Strips the sign from a value such as `"30%"`, but only on a scale that ends at 100.
fn without_percent(schema: &Value, value: Value) -> Value {
    match value.as_str().and_then(|text| text.strip_suffix('%')) {
        Some(number) if schema["maximum"] == 100 => number.into(),
        _ => value,
    }
}

fn boolean(value: &Value, path: &str) -> Result<Value> {
    let word = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_lowercase);
    match word.trim() {
        "true" | "yes" | "1" => Ok(json!(true)),
        "false" | "no" | "0" => Ok(json!(false)),
        _ => Err(mismatch(path, "true or false", value)),
    }
}

fn array(schema: &Value, value: Value, path: &str) -> Result<Value> {
    let items = match value {
        Value::Array(items) => items,
        Value::String(text) => serde_json::from_str(&text).unwrap_or_else(|_| vec![json!(text)]),
        single => vec![single],
    };
    let coerce_item = |(index, item)| coerce(&schema["items"], item, &format!("{path}[{index}]"));
    // Models write `[""]` for no items.
    let items = if items == [""] { Vec::new() } else { items };
    items.into_iter().enumerate().map(coerce_item).collect()
}

fn object(schema: &Value, fields: Map<String, Value>, path: &str) -> Result<Value> {
    let child = |key: &str| {
        if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        }
    };
    let ends = ["end", "until"].map(|key| fields.get(key).and_then(Value::as_str));
    let has_end = ends.into_iter().flatten().any(|end| !end.trim().is_empty());
    // An action with no arguments has no `properties`, and must not ignore what it is given.
    let none = Map::new();
    let takes_none = path.is_empty() && schema.get("additionalProperties").is_none();
    let known = schema["properties"]
        .as_object()
        .or(takes_none.then_some(&none));
    let mut coerced = Map::new();
    for (given_key, mut value) in fields {
        let (key, field_schema) = match known {
            None => (given_key, &schema["additionalProperties"]),
            Some(known) => match find_argument(known, &given_key, has_end) {
                Some((name, field_schema)) => {
                    // `ids: ["a"]` will do for `id`, but a longer list must not be taken as one id.
                    let takes_one = field_schema["type"] != "array" && !same_name(name, &given_key);
                    match value
                        .as_array_mut()
                        .filter(|_| takes_one)
                        .map(Vec::as_mut_slice)
                    {
                        Some([only]) => value = only.take(),
                        Some(_) => return Err(unknown_argument(&child(&given_key), known)),
                        None => {}
                    }
                    (name.clone(), field_schema)
                }
                None => return Err(unknown_argument(&child(&given_key), known)),
            },
        };
        if is_absent(field_schema, &value) {
            continue;
        }
        let path = child(&key);
        if coerced
            .insert(key, coerce(field_schema, value, &path)?)
            .is_some()
        {
            return Err(Error::bad_input(format!(
                "The argument `{path}` is given twice."
            )));
        }
    }
    let required = schema["required"]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str);
    match required
        .into_iter()
        .find(|name| !coerced.contains_key(*name))
    {
        Some(name) => Err(Error::bad_input(format!(
            "The argument `{}` is missing.",
            child(name)
        ))),
        None => Ok(Value::Object(coerced)),
    }
}

/// Whether a value means that the argument was left out. Models fill arguments that they do not
/// need with null or an empty string, but where the schema names no type, both are data.
fn is_absent(schema: &Value, value: &Value) -> bool {
    let Some(declared) = schema["type"].as_str() else {
        return false;
    };
    let takes_any_text = declared == "string" && schema.get("enum").is_none();
    value.is_null() || (!takes_any_text && matches!(value.as_str(), Some("" | "null")))
}

fn are_synonyms(name: &str, given: &str) -> bool {
    SYNONYMS
        .iter()
        .any(|words| words.contains(&name) && words.contains(&given))
}

/// Returns the argument that `given` names, or else the only argument of which it is a synonym.
fn find_argument<'a>(
    known: &'a Map<String, Value>,
    given: &str,
    has_end: bool,
) -> Option<(&'a String, &'a Value)> {
    // Outside a listing, `until` could mean when something stops repeating, and not a range's end.
    let is_listing = known.contains_key("cursor");
    let is_synonym = |(name, field): &(&String, &Value)| match (given, name.as_str()) {
        ("start", "since") | ("until", "end") | ("end", "until") => is_listing,
        // A listing's only path is the folder that it lists.
        ("path", "folder") => is_listing,
        // Alone, `start` is that one day, and `since` is every day from it.
        ("since", "start") => is_listing && has_end,
        // A singular stands only for a list, since `row: 3` is not `rows: 3`.
        _ if name.strip_suffix('s') == Some(given) && field["type"] == "array" => true,
        _ => are_synonyms(name, given),
    };
    let same = known.iter().find(|(name, _)| same_name(name, given));
    same.or_else(|| {
        let mut synonyms = known.iter().filter(is_synonym);
        synonyms.next().filter(|_| synonyms.next().is_none())
    })
}

/// Compares names without regard to case, `_` or `-`, so that `timeoutSeconds` and
/// `timeout-seconds` both mean `timeout_seconds`.
pub fn same_name(declared: &str, given: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes()
            .filter(|byte| !b"_-".contains(byte))
            .map(|byte| byte.to_ascii_lowercase())
    }
    letters(declared).eq(letters(given))
}

fn unquote(value: Value) -> Value {
    value
        .as_str()
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or(value)
}

fn unknown_argument(path: &str, known: &Map<String, Value>) -> Error {
    let with_words = |(name, schema): (&String, &Value)| match schema["enum"].as_array() {
        // With so few arguments, the caller's next question is which values they take.
        Some(words) if known.len() <= 2 => format!("{name} {}", json!(words)),
        _ => name.clone(),
    };
    let names: Vec<_> = known.iter().map(with_words).collect();
    let choices = match &names[..] {
        [] => "This action takes none".to_owned(),
        names => format!("The choices are: {}", names.join(", ")),
    };
    Error::bad_input(format!("There is no argument {}. {choices}.", quoted(path)))
}

fn mismatch(path: &str, expected: &str, given: &Value) -> Error {
    let subject = if path.is_empty() {
        "The arguments".to_owned()
    } else {
        format!("`{path}`")
    };
    Error::bad_input(format!(
        "{subject} must be {expected}, not {}.",
        shorten(&given.to_string(), 100)
    ))
}
