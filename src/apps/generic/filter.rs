//! Filtering and sorting in Rust: `whose` is slower than reading the column, and drops items.

use std::cmp::Ordering;

use jiff::ZonedDateTime;
use serde_json::{Map, Value as Json};

use super::Scriptable;
use super::values::Converter;
use crate::action::Output;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::macos::apple_events::dictionary::{Class, Field, same_term};
use crate::text::dates;
use crate::text::dates::Facing;
use crate::text::{fold_accents, quoted};

const OPERATORS: [(&str, &[&str], Operator); 9] = [
    ("is", &["=", "==", "eq", "equals"], Operator::Is),
    ("not", &["!=", "ne"], Operator::Not),
    ("contains", &[], Operator::Contains),
    ("starts_with", &["begins_with"], Operator::StartsWith),
    ("ends_with", &[], Operator::EndsWith),
    (">", &["gt", "after"], Operator::Above),
    (">=", &["gte"], Operator::AtLeast),
    ("<", &["lt", "before"], Operator::Below),
    ("<=", &["lte"], Operator::AtMost),
];

#[derive(Clone, Copy, PartialEq)]
enum Operator {
    Is,
    Not,
    Contains,
    StartsWith,
    EndsWith,
    Above,
    AtLeast,
    Below,
    AtMost,
}

pub struct Test {
    pub property: String,
    /// How a date was read.
    pub understood: Option<String>,
    operator: Operator,
    /// Equal, except for a date such as `today`, which is all the times from one to the other.
    least: Key,
    most: Key,
}

pub struct Sort {
    pub property: String,
    pub is_descending: bool,
}

/// A value as it compares: text regardless of case and accents.
#[derive(Clone, PartialEq, PartialOrd)]
pub enum Key {
    Number(f64),
    Text(String),
    Missing,
}

impl Scriptable {
    pub(super) fn tests(
        &self,
        class: Option<&Class>,
        filter: &Map<String, Json>,
    ) -> Result<Vec<Test>> {
        let mut tests = Vec::new();
        for (name, condition) in filter {
            let field = self.property(class, name)?;
            match condition {
                Json::Object(conditions) if !conditions.is_empty() => {
                    for (word, operand) in conditions {
                        tests.push(self.test(field, operator(word)?, operand)?);
                    }
                }
                operand => tests.push(self.test(field, Operator::Is, operand)?),
            }
        }
        Ok(tests)
    }

    /// `name`, `-name` or `name desc`.
    pub(super) fn sort(&self, class: Option<&Class>, written: &str) -> Result<Option<Sort>> {
        let written = written.trim();
        let descending = written
            .strip_prefix('-')
            .or_else(|| written.strip_suffix(" desc"));
        let name = descending.unwrap_or(written.trim_end_matches(" asc"));
        let sort = |field: &Field| Sort {
            property: field.term.name.clone(),
            is_descending: descending.is_some(),
        };
        (!name.is_empty())
            .then(|| self.property(class, name).map(sort))
            .transpose()
    }

    fn test(&self, field: &Field, operator: Operator, operand: &Json) -> Result<Test> {
        let has_type = |name: &str| field.types.0.iter().any(|kind| kind.name == name);
        let is_textual = matches!(
            operator,
            Operator::Contains | Operator::StartsWith | Operator::EndsWith
        );
        let is_a_quantity = field.types.0.iter().all(|kind| {
            [
                "integer",
                "real",
                "number",
                "boolean",
                "date",
                "missing value",
            ]
            .contains(&&*kind.name)
        });
        if is_textual && is_a_quantity {
            return Err(Error::bad_input(format!(
                "`{}` is {}, not text. Compare it with is, not, >, >=, < or <=.",
                field.term.name, field.types
            )));
        }
        let mut understood = None;
        let (least, most) = match operand {
            Json::String(text) if has_type("date") && !is_textual => {
                // "After Monday" is the one gone, and "before Monday" the one to come.
                let facing = if matches!(operator, Operator::Above | Operator::AtLeast) {
                    Facing::Past
                } else {
                    Facing::Future
                };
                let now = ZonedDateTime::now();
                let period = dates::parse(text, &now, facing)?;
                understood = Some(format!(
                    "{} was read as {}. It is now {}.",
                    quoted(text),
                    dates::describe_now(&period.start),
                    dates::describe_now(&now)
                ));
                let (start, end) = (
                    period.start.timestamp().as_millisecond(),
                    period.end.timestamp().as_millisecond(),
                );
                (
                    Key::Number(start as f64),
                    Key::Number(start.max(end - 1) as f64),
                )
            }
            _ => {
                let value = match operand {
                    Json::Null => Value::Null,
                    _ if is_textual || has_type("file") => {
                        Value::Text(Output::text_of(operand.clone()))
                    }
                    _ => Converter::new(self).field(field, operand)?,
                };
                (Key::of(&value), Key::of(&value))
            }
        };
        Ok(Test {
            property: field.term.name.clone(),
            understood,
            operator,
            least,
            most,
        })
    }
}

impl Test {
    pub fn passes(&self, value: &Value) -> bool {
        match (value, self.operator) {
            (Value::List(items), Operator::Not) => items.iter().all(|item| self.passes(item)),
            (Value::List(items), _) => items.iter().any(|item| self.passes(item)),
            _ => self.compare(Key::of(value)),
        }
    }

    fn compare(&self, key: Key) -> bool {
        let is_comparable = std::mem::discriminant(&key) == std::mem::discriminant(&self.least)
            && key != Key::Missing;
        let is_equal = || key >= self.least && key <= self.most;
        match (self.operator, &key, &self.least) {
            (Operator::Is, ..) => is_equal(),
            (Operator::Not, ..) => !is_equal(),
            _ if !is_comparable => false,
            (Operator::Contains, Key::Text(text), Key::Text(part)) => text.contains(part),
            (Operator::StartsWith, Key::Text(text), Key::Text(part)) => text.starts_with(part),
            (Operator::EndsWith, Key::Text(text), Key::Text(part)) => text.ends_with(part),
            (Operator::Above, ..) => key > self.most,
            (Operator::AtLeast, ..) => key >= self.least,
            (Operator::Below, ..) => key < self.least,
            (Operator::AtMost, ..) => key <= self.most,
            _ => false,
        }
    }
}

impl Sort {
    /// Missing values come last either way.
    pub fn compare(&self, one: &Key, other: &Key) -> Ordering {
        let order = one.partial_cmp(other).unwrap_or(Ordering::Equal);
        if self.is_descending && *one != Key::Missing && *other != Key::Missing {
            order.reverse()
        } else {
            order
        }
    }
}

impl Key {
    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::Missing,
            Value::Bool(flag) => Self::Number(f64::from(*flag)),
            Value::Number(number) => Self::Number(*number),
            Value::Date(date) => Self::Number(date.as_millisecond() as f64),
            Value::Text(text) | Value::File(text) => Self::Text(fold_accents(text)),
            Value::List(items) => Self::Text(fold_accents(
                &items
                    .iter()
                    .map(|item| Output::text_of(item.to_json()))
                    .collect::<Vec<_>>()
                    .join("\n"),
            )),
            other => Self::Text(fold_accents(&other.to_json().to_string())),
        }
    }
}

fn operator(word: &str) -> Result<Operator> {
    let is_word = |name: &&str| {
        *name == word.trim() || (name.starts_with(char::is_alphabetic) && same_term(name, word))
    };
    let found = OPERATORS
        .iter()
        .find(|(name, others, _)| is_word(name) || others.iter().any(is_word));
    found.map(|(.., operator)| *operator).ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a comparison. The choices are: {}.",
            quoted(word),
            OPERATORS.map(|(name, ..)| name).join(", ")
        ))
    })
}
