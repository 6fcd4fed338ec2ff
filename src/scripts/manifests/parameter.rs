//! A command's parameters: their schema, and the texts that carry a value to the script.

use std::path::PathBuf;

use jiff::ZonedDateTime;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::problem::LoadError;
use crate::action::{read_arguments, same_name};
use crate::error::{Error, Result};
use crate::policy::FileRules;
use crate::text::dates;
use crate::text::json_text;

/// Clients accept no longer name for a tool or an argument.
pub const MAX_NAME_CHARS: usize = 64;

#[derive(Debug, Clone, Copy, PartialEq, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ParameterType {
    /// The format's `array` is text too, which the script splits.
    #[default]
    #[serde(alias = "array")]
    String,
    Integer,
    Boolean,
    FilePath,
    Date,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "camelCase", expecting = "a parameter")]
pub struct Parameter {
    pub name: String,
    description: Option<String>,
    required: Option<bool>,
    #[serde(rename = "type", default)]
    pub kind: ParameterType,
    #[serde(alias = "default")]
    default_value: Option<Value>,
    allowed_values: Option<Vec<Value>>,
}

/// Holds one parameter's value in a call.
#[derive(Default)]
pub struct Argument {
    /// This is empty if the argument was left out.
    pub text: String,
    /// For a date, this has a value for each of [`DATE_PARTS`].
    pub parts: Vec<String>,
    pub file: Option<PathBuf>,
}

/// The script sets a date's parts in this order. `time` is the seconds since midnight.
pub const DATE_PARTS: [&str; 4] = ["year", "month", "day", "time"];

pub fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    (1..=MAX_NAME_CHARS).contains(&text.len()) && text.chars().all(is_allowed)
}

/// Checks the parameters, and gives their defaults and choices the declared type: the format
/// writes them all as text.
pub fn validate(parameters: &mut [Parameter]) -> std::result::Result<(), LoadError> {
    for index in 0..parameters.len() {
        let name = parameters[index].name.clone();
        if !is_name(&name) {
            return Err(LoadError::about(
                "a parameter's name is not 1 to 64 letters, digits, _, - or .",
                name,
            ));
        }
        if parameters[..index]
            .iter()
            .any(|other| same_name(&other.name, &name))
        {
            return Err(LoadError::about("two parameters have the same name", name));
        }
        parameters[index].validate().map_err(|cause| {
            LoadError::about(
                "a default or an allowed value does not fit its parameter",
                cause,
            )
        })?;
    }
    Ok(())
}

pub fn schema(parameters: &[Parameter]) -> Value {
    let properties: Map<_, _> = parameters
        .iter()
        .map(|parameter| (parameter.name.clone(), parameter.schema()))
        .collect();
    let required = parameters
        .iter()
        .filter(|parameter| parameter.is_required());
    let required: Vec<_> = required.map(|parameter| &parameter.name).collect();
    let mut schema = json!({"type": "object", "properties": properties});
    if !required.is_empty() {
        schema["required"] = json!(required);
    }
    schema
}

impl Parameter {
    /// Returns true if the caller can put any text in it.
    pub fn is_free_text(&self) -> bool {
        self.kind == ParameterType::String && self.allowed_values.is_none()
    }

    fn is_required(&self) -> bool {
        self.required.unwrap_or(true) && self.default_value.is_none()
    }

    fn validate(&mut self) -> Result<()> {
        let choices = self.allowed_values.take().filter(|all| !all.is_empty());
        let typed = choices.map(|all| all.into_iter().map(|one| self.typed(one)).collect());
        self.allowed_values = typed.transpose()?;
        let default = self.default_value.take();
        self.default_value = default.map(|value| self.typed(value)).transpose()?;
        self.default_value.take_if(|value| value.is_null());
        let default = self.default_value.as_ref();
        default.map_or(Ok(()), |value| self.check_choice(value))
    }

    /// Coerces a value as a caller's argument would be. It gives null for one that counts as left out.
    fn typed(&self, value: Value) -> Result<Value> {
        let schema = json!({"type": "object", "properties": {&self.name: self.schema()}});
        let mut read: Value = read_arguments(&schema, json!({&self.name: value}))?;
        Ok(read[&self.name].take())
    }

    fn check_choice(&self, value: &Value) -> Result<()> {
        match &self.allowed_values {
            Some(choices) if !choices.contains(value) => Err(Error::bad_input(format!(
                "`{}` must be one of {}.",
                self.name,
                json!(choices)
            ))),
            _ => Ok(()),
        }
    }

    fn schema(&self) -> Value {
        let (kind, hint) = match self.kind {
            ParameterType::String => ("string", None),
            ParameterType::Integer => ("integer", None),
            ParameterType::Boolean => ("boolean", None),
            ParameterType::FilePath => ("string", Some("A full path".to_owned())),
            ParameterType::Date => (
                "string",
                Some("A date, such as 2027-01-05 9:00 or friday".to_owned()),
            ),
        };
        let default = self
            .default_value
            .as_ref()
            .map(|value| format!("Default {value}"));
        // Some clients accept an `enum` only if its values are strings.
        let (choices, listed) = match &self.allowed_values {
            Some(choices) if kind != "string" => (None, Some(format!("One of {}", json!(choices)))),
            choices => (choices.as_ref(), None),
        };
        let sentences: Vec<_> = [self.description.clone(), hint, listed, default]
            .into_iter()
            .flatten()
            .filter(|sentence| !sentence.trim().is_empty())
            .map(|sentence| format!("{}.", sentence.trim().trim_end_matches('.')))
            .collect();
        let mut schema = json!({"type": kind, "description": sentences.join(" ")});
        if let Some(choices) = choices {
            schema["enum"] = json!(choices);
        }
        schema
    }

    /// `given` has been coerced by the schema. This looks at the disk.
    pub fn argument(&self, given: Option<&Value>, files: &FileRules) -> Result<Argument> {
        let value = given
            .filter(|value| **value != "")
            .or(self.default_value.as_ref());
        let Some(value) = value.filter(|value| **value != "") else {
            return if self.is_required() {
                Err(Error::bad_input(format!(
                    "The argument `{}` is empty.",
                    self.name
                )))
            } else {
                Ok(Argument::default())
            };
        };
        self.check_choice(value)?;
        let mut argument = Argument {
            text: json_text(value.clone()),
            ..Argument::default()
        };
        match self.kind {
            ParameterType::String | ParameterType::Integer | ParameterType::Boolean => {}
            ParameterType::FilePath => {
                // The format does not say whether the script reads the file or makes it.
                let path = files.existing_or_new(&argument.text)?;
                argument.text = path.to_string_lossy().into_owned();
                argument.file = Some(path);
            }
            ParameterType::Date => {
                let time = dates::instant(&argument.text, &ZonedDateTime::now())?;
                let seconds = (i32::from(time.hour()) * 60 + i32::from(time.minute())) * 60
                    + i32::from(time.second());
                let parts = [
                    time.year().into(),
                    time.month().into(),
                    time.day().into(),
                    seconds,
                ];
                argument.parts = parts.map(|part: i32| part.to_string()).into();
                argument.text = dates::local_iso(&time);
            }
        }
        Ok(argument)
    }
}
