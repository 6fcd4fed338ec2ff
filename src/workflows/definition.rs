//! The stored form of a saved workflow, its checks, and the schema of its arguments.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::action::{read_arguments, same_name};
use crate::error::{Error, Result};
use crate::text::{fold, one_line, quoted};

pub const FORMAT_VERSION: u32 = 1;
const MAX_NAME_CHARS: usize = 36;
const MAX_DESCRIPTION_CHARS: usize = 500;
const MAX_PARAMETERS: usize = 30;

#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Definition {
    pub description: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parameters: Vec<Parameter>,
    pub code: String,
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Parameter {
    name: String,
    /// Default string. An array holds texts.
    #[serde(rename = "type", default)]
    kind: Kind,
    description: Option<String>,
    /// A parameter with neither this nor a default is required.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    optional: bool,
    /// As text: 5, true, ["a"].
    default: Option<String>,
    /// The only texts allowed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    choices: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    String,
    Number,
    Integer,
    Boolean,
    Array,
    Object,
}

/// Returns the name in a form that suits a file, JavaScript and a tool alike: `Morning brief` and
/// `workflow.morning-brief` both become `morning_brief`.
pub fn name_from(given: &str) -> Result<String> {
    let folded = fold(given);
    let words = folded
        .strip_prefix("workflow.")
        .unwrap_or(&folded)
        .split([' ', '-', '_']);
    let name = words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("_");
    if is_name(&name) {
        return Ok(name);
    }
    Err(Error::bad_input(format!(
        "{} cannot name a workflow. Use up to {MAX_NAME_CHARS} of a to z, digits and _, starting with a letter.",
        quoted(given)
    )))
}

fn is_name(name: &str) -> bool {
    name.len() <= MAX_NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

impl Definition {
    pub fn check(&self) -> Result<()> {
        let refuse = |why: String| Err(Error::bad_input(why));
        let mut descriptions = self
            .parameters
            .iter()
            .flat_map(|one| &one.description)
            .chain([&self.description]);
        if self.description.trim().is_empty()
            || descriptions.any(|text| text.chars().count() > MAX_DESCRIPTION_CHARS)
        {
            return refuse(format!(
                "A description must have 1 to {MAX_DESCRIPTION_CHARS} characters."
            ));
        }
        if self.parameters.len() > MAX_PARAMETERS {
            return refuse(format!(
                "A workflow takes at most {MAX_PARAMETERS} parameters."
            ));
        }
        for (index, parameter) in self.parameters.iter().enumerate() {
            let name = quoted(&parameter.name);
            if !is_name(&parameter.name) {
                return refuse(format!(
                    "{name} cannot name a parameter. Use letters, digits and _, starting with a letter."
                ));
            }
            if self.parameters[..index]
                .iter()
                .any(|other| same_name(&other.name, &parameter.name))
            {
                return refuse(format!("Two parameters are called {name}."));
            }
            if !parameter.choices.is_empty() && parameter.kind != Kind::String {
                return refuse(format!("{name} has choices, so its type must be string."));
            }
        }
        self.defaults().map(drop)
    }

    pub fn schema(&self) -> Value {
        let required = self
            .parameters
            .iter()
            .filter(|one| !one.optional && one.default.is_none());
        let required: Vec<_> = required.map(|one| &one.name).collect();
        let mut schema = json!({"type": "object", "properties": self.properties()});
        if !required.is_empty() {
            schema["required"] = json!(required);
        }
        schema
    }

    /// Returns the parameters' defaults, each coerced to its type as an argument would be.
    pub fn defaults(&self) -> Result<Map<String, Value>> {
        let texts = self
            .parameters
            .iter()
            .filter_map(|one| Some((one.name.clone(), json!(one.default.as_ref()?))));
        read_arguments(
            &json!({"type": "object", "properties": self.properties()}),
            texts.collect(),
        )
        .map_err(|error| Error::bad_input(format!("A default does not fit its parameter. {error}")))
    }

    pub fn parameter_names(&self) -> Vec<String> {
        self.parameters.iter().map(|one| one.name.clone()).collect()
    }

    fn properties(&self) -> Value {
        self.parameters
            .iter()
            .map(|one| (one.name.clone(), one.schema()))
            .collect()
    }
}

impl Parameter {
    fn schema(&self) -> Value {
        let mut schema = json!({"type": self.kind});
        let default = self
            .default
            .as_ref()
            .map(|value| format!("Default {value}."));
        let about: Vec<_> = self
            .description
            .iter()
            .chain(&default)
            .map(|text| one_line(text))
            .collect();
        if !about.is_empty() {
            schema["description"] = json!(about.join(" "));
        }
        if !self.choices.is_empty() {
            schema["enum"] = json!(self.choices);
        }
        if self.kind == Kind::Array {
            schema["items"] = json!({"type": "string"});
        }
        schema
    }
}
