//! A value in an Apple event, and its form on the way to and from the worker.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde::{Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::{Path, Step};
use crate::macos::source_form::real_as_json;
use crate::text::dates::local_iso;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Value {
    /// AppleScript's `missing value`.
    #[default]
    Null,
    Bool(bool),
    Number(f64),
    /// Text, or an enumerator as the dictionary spells it.
    Text(String),
    Date(Timestamp),
    File(String),
    List(Vec<Value>),
    /// Fields under their JXA names.
    Record(Vec<(String, Value)>),
    Object(Path),
    /// A reference in a form that we cannot send back, as JXA displayed it.
    Opaque(String),
}

impl Value {
    /// Makes a record from fields that are named by dictionary terms.
    pub fn record<'a>(fields: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        Self::Record(
            fields
                .into_iter()
                .map(|(term, value)| (super::jxa_name(term), value))
                .collect(),
        )
    }

    /// The id by which a reference names its object, which costs no Apple event.
    pub fn id(&self) -> Option<&Self> {
        if let Self::Object(Path(steps)) = self
            && let Some(Step::Id(id)) = steps.last()
        {
            return Some(id);
        }
        None
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self {
            Some(text)
        } else {
            None
        }
    }

    pub fn number(&self) -> Option<f64> {
        if let Self::Number(number) = self {
            Some(*number)
        } else {
            None
        }
    }

    pub fn flag(&self) -> Option<bool> {
        if let Self::Bool(flag) = self {
            Some(*flag)
        } else {
            None
        }
    }

    pub fn date(&self) -> Option<Timestamp> {
        if let Self::Date(date) = self {
            Some(*date)
        } else {
            None
        }
    }

    /// A list's items. Any other value has none, since apps give null for an empty inner list.
    pub fn items(&self) -> &[Value] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn field(&self, key: &str) -> &Value {
        let Self::Record(fields) = self else {
            return &Self::Null;
        };
        fields
            .iter()
            .find(|(own, _)| own == key)
            .map_or(&Self::Null, |(_, value)| value)
    }

    /// Returns the value in the form in which an action's result shows it.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Null => Json::Null,
            Self::Bool(flag) => json!(flag),
            Self::Number(number) => real_as_json(*number),
            Self::Text(text) => json!(text),
            Self::Date(date) => json!(local_iso(&date.to_zoned_datetime(TimeZone::system()))),
            Self::File(path) => json!({"file": path}),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Record(fields) => fields
                .iter()
                .map(|(key, value)| (key.clone(), value.to_json()))
                .collect(),
            Self::Object(path) => json!({"ref": path.to_string()}),
            Self::Opaque(shown) => json!({"unreachable": shown}),
        }
    }

    pub(super) fn from_worker(json: Json) -> Self {
        match json {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(flag),
            Json::Number(number) => number.as_f64().map_or(Self::Null, Self::Number),
            Json::String(text) => Self::Text(text),
            Json::Array(items) => Self::List(items.into_iter().map(Self::from_worker).collect()),
            Json::Object(tagged) => match tagged.into_iter().next() {
                Some((tag, Json::String(path))) if tag == "file" => Self::File(path),
                Some((_, Json::String(shown))) => {
                    Path::from_display(&shown).map_or(Self::Opaque(shown), Self::Object)
                }
                Some((_, Json::Object(fields))) => Self::Record(
                    fields
                        .into_iter()
                        .map(|(key, value)| (key, Self::from_worker(value)))
                        .collect(),
                ),
                Some((_, milliseconds)) => milliseconds
                    .as_i64()
                    .and_then(|count| Timestamp::from_millisecond(count).ok())
                    .map_or(Self::Null, Self::Date),
                None => Self::Null,
            },
        }
    }
}

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Null => serializer.serialize_none(),
            Self::Bool(flag) => flag.serialize(serializer),
            Self::Number(number) => number.serialize(serializer),
            Self::Text(text) | Self::Opaque(text) => text.serialize(serializer),
            Self::List(items) => items.serialize(serializer),
            Self::Date(date) => serializer.collect_map([("date", date.as_millisecond())]),
            Self::File(path) => serializer.collect_map([("file", path)]),
            Self::Object(path) => serializer.collect_map([("path", path)]),
            Self::Record(fields) => serializer.collect_map([("record", Fields(fields))]),
        }
    }
}

struct Fields<'a>(&'a [(String, Value)]);

impl Serialize for Fields<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

macro_rules! value_from {
    ($($type:ty => $make:expr),*) => {$(
        impl From<$type> for Value {
            fn from(value: $type) -> Self {
                $make(value)
            }
        }
    )*};
}

value_from!(
    bool => Value::Bool,
    f64 => Value::Number,
    i64 => |number| Value::Number(number as f64),
    String => Value::Text,
    &str => |text: &str| Value::Text(text.to_owned()),
    Timestamp => Value::Date,
    Path => Value::Object,
    Vec<Value> => Value::List
);
