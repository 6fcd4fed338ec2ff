//! One step as the caller wrote it.

use serde_json::{Map, Value, json};

use super::bindings::{Token, tokens};
use crate::action::{read_arguments, same_name};
use crate::error::{Error, Result};
use crate::text::{json_text, one_line, quoted};

pub struct Step {
    /// Numbers nest, so `2.1` is the first step inside the second.
    pub number: String,
    pub kind: String,
    pub result_name: Option<String>,
    arguments: Map<String, Value>,
}

impl Step {
    pub fn read(number: &str, given: Value) -> Result<Self> {
        let Value::Object(arguments) = given else {
            return Err(Error::bad_input("A step is a JSON object with `do`."));
        };
        let mut step = Self {
            number: number.to_owned(),
            kind: String::new(),
            result_name: None,
            arguments,
        };
        step.kind = step.plain("do")?.trim().to_owned();
        let result_name = step.take("as").map(json_text);
        step.result_name = result_name.filter(|name| !name.is_empty());
        Ok(step)
    }

    pub fn take(&mut self, name: &str) -> Option<Value> {
        let key = self
            .arguments
            .keys()
            .find(|key| same_name(name, key))?
            .clone();
        self.arguments
            .shift_remove(&key)
            .filter(|value| !value.is_null())
    }

    pub fn need(&mut self, name: &str) -> Result<Value> {
        self.take(name).ok_or_else(|| missing(name))
    }

    /// Takes a required argument that must be text with no variable in it.
    pub fn plain(&mut self, name: &str) -> Result<String> {
        plain(name, self.need(name)?)
    }

    /// Call it before anything is taken, so that a misspelt argument is not reported as a missing one.
    pub fn allow_only(&self, names: &[&str]) -> Result<()> {
        let keys = self.arguments.keys();
        for (at, key) in keys.clone().enumerate() {
            if !names.iter().any(|name| same_name(name, key)) {
                let choices = match names {
                    [] => "It takes none.".to_owned(),
                    _ => format!("The choices are: {}.", names.join(", ")),
                };
                return Err(Error::bad_input(format!(
                    "{} has no argument {}. {choices}",
                    self.kind,
                    quoted(key)
                )));
            }
            if keys.clone().take(at).any(|other| same_name(other, key)) {
                return Err(Error::bad_input(format!("`{key}` is given twice.")));
            }
        }
        Ok(())
    }

    /// Describes the step on one line, as `title` and the arguments that have not been taken.
    pub fn in_words(&self, title: &str) -> String {
        let given = self.arguments.iter().filter(|(_, value)| !value.is_null());
        let given: Vec<_> = given
            .map(|(name, value)| format!("{name} {value}"))
            .collect();
        let mut words = title.to_owned();
        if !given.is_empty() {
            words += &format!(": {}", given.join(", "));
        }
        if let Some(name) = &self.result_name {
            words += &format!(", and call the result {name}");
        }
        one_line(&words)
    }
}

pub fn missing(name: &str) -> Error {
    Error::bad_input(format!("`{name}` is missing."))
}

pub fn plain(name: &str, value: Value) -> Result<String> {
    match value.as_str().map(tokens).as_deref() {
        Some([]) => Ok(String::new()),
        Some([Token::Text(text)]) => Ok(text.clone()),
        _ => Err(Error::bad_input(format!(
            "`{name}` must be plain text, with no variable in it. Write {{{{{{{{ for {{{{."
        ))),
    }
}

/// Coerces one value by its schema, as leniently as a call's own arguments are.
pub fn coerced(name: &str, schema: Value, value: Value) -> Result<Value> {
    let schema = json!({"type": "object", "properties": {name: schema}, "required": [name]});
    let mut read: Value = read_arguments(&schema, json!({name: value}))?;
    Ok(read[name].take())
}
