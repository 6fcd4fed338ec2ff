//! The way from an app to one of its objects, collections or properties.

use std::fmt;

use serde::Serialize;

use super::Value;

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Path(pub Vec<Step>);

#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Step {
    /// A property or a collection, by its JXA name.
    Key(String),
    /// A position, counted from 0.
    At(usize),
    Name(String),
    Id(Value),
    /// A range of positions. Both ends are included, but equal ends give nothing. An end past the
    /// last element fails.
    Range(usize, usize),
    Whose {
        key: String,
        operator: &'static str,
        value: Value,
    },
    /// What an earlier operation of the same batch returned.
    Result(usize),
}

impl Step {
    /// Stands for the last position until the collection is counted, as JXA has no known form for
    /// "last".
    pub const LAST: usize = usize::MAX;
}

impl Path {
    pub fn app() -> Self {
        Self::default()
    }

    pub fn result_of(operation: usize) -> Self {
        Self(vec![Step::Result(operation)])
    }

    /// Appends properties or collections in the dictionary's words: `"due date"`, `"phones.value"`.
    pub fn to(&self, terms: &str) -> Self {
        self.then(terms.split('.').map(|term| Step::Key(jxa_name(term))))
    }

    pub fn at(&self, index: usize) -> Self {
        self.then([Step::At(index)])
    }

    pub fn named(&self, name: &str) -> Self {
        self.then([Step::Name(name.to_owned())])
    }

    pub fn id(&self, id: impl Into<Value>) -> Self {
        self.then([Step::Id(id.into())])
    }

    pub fn range(&self, first: usize, last: usize) -> Self {
        self.then([Step::Range(first, last)])
    }

    /// Appends a filter for the objects whose `term` equals `value`. This is usually slower than
    /// reading the column and filtering in Rust, and it cannot compare enumerators.
    pub fn whose_equals(&self, term: &str, value: impl Into<Value>) -> Self {
        self.then([Step::Whose {
            key: jxa_name(term),
            operator: "_equals",
            value: value.into(),
        }])
    }

    /// Returns the path without its last step.
    pub fn parent(&self) -> Self {
        Self(self.0[..self.0.len().saturating_sub(1)].to_vec())
    }

    fn then(&self, steps: impl IntoIterator<Item = Step>) -> Self {
        Self(self.0.iter().cloned().chain(steps).collect())
    }

    /// Parses JXA's display of a reference, such as `Application("Mail").accounts.byId("A")`. The
    /// text is never evaluated.
    pub fn from_display(shown: &str) -> Option<Self> {
        let (_, mut rest) = argument(shown.strip_prefix("Application(")?)?;
        let mut steps = Vec::new();
        while !rest.is_empty() {
            rest = rest.strip_prefix('.')?;
            let (word, after) = rest.split_at(rest.find(['.', '(']).unwrap_or(rest.len()));
            let Some(call) = after.strip_prefix('(') else {
                steps.push(Step::Key(word.to_owned()));
                rest = after;
                continue;
            };
            let (key, after) = argument(call)?;
            steps.push(match (word, key) {
                ("at", Value::Number(index)) if index >= 0.0 => Step::At(index as usize),
                ("byName", Value::Text(name)) => Step::Name(name),
                ("byId", id) => Step::Id(id),
                _ => return None,
            });
            rest = after;
        }
        Some(Self(steps))
    }
}

/// Parses one text or number and its closing parenthesis. Returns the value and what follows.
fn argument(source: &str) -> Option<(Value, &str)> {
    let Some(quoted) = source.strip_prefix('"') else {
        let (number, rest) = source.split_once(')')?;
        return Some((Value::Number(number.parse().ok()?), rest));
    };
    let (text, rest) = crate::text::unescape_until(quoted, '"')?;
    Some((Value::Text(text), rest.strip_prefix(')')?))
}

/// Shows the path as callers write it: `shelves[id='S1'].books[2]`, counting from 1.
impl fmt::Display for Path {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let quoted = |text: &str| format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"));
        for (position, step) in self.0.iter().enumerate() {
            match step {
                Step::Key(key) => write!(formatter, "{}{key}", if position > 0 { "." } else { "" }),
                Step::At(Step::LAST) => write!(formatter, "[-1]"),
                Step::At(index) => write!(formatter, "[{}]", index + 1),
                Step::Name(name) => write!(formatter, "[{}]", quoted(name)),
                Step::Id(Value::Text(id)) => write!(formatter, "[id={}]", quoted(id)),
                Step::Id(id) => write!(formatter, "[id={}]", id.to_json()),
                Step::Range(..) | Step::Whose { .. } | Step::Result(_) => Ok(()),
            }?;
        }
        Ok(())
    }
}

/// Returns JXA's name for a term. `URL` is `url` and `web URL` is `webURL`: the first word goes to
/// lower case, and each later word gets a capital and keeps its other letters.
pub fn jxa_name(term: &str) -> String {
    let (first, rest) = term.split_once(' ').unwrap_or((term, ""));
    first.to_lowercase() + &constructor_name(rest)
}

/// Returns JXA's constructor for a class, such as `ICloudAccount` for `iCloud account`.
pub(super) fn constructor_name(class: &str) -> String {
    let capitalised = |word: &str| {
        let (first, rest) = crate::text::split_chars(word, 1);
        first.to_uppercase() + rest
    };
    class.split(' ').map(capitalised).collect()
}
