//! What `apps.describe` gives.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use crate::action::Keyed;

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Description<'a> {
    pub app: &'a str,
    /// With a `term`. A word can be a class and a command, or several forms of one command.
    pub terms: Option<Vec<Entry<'a>>>,
    /// These and the rest are the overview.
    pub elements: Option<Vec<&'a str>>,
    pub properties: Option<Vec<&'a str>>,
    pub classes: Option<Vec<&'a str>>,
    pub commands: Option<Vec<&'a str>>,
    pub next: Option<&'a str>,
}

/// It has one of the first four.
#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Entry<'a> {
    pub class: Option<&'a str>,
    pub command: Option<&'a str>,
    pub record: Option<&'a str>,
    pub enumeration: Option<&'a str>,
    #[serde(skip_serializing_if = "str::is_empty")]
    pub description: &'a str,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub inherits: Vec<String>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub properties: Keyed<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub elements: Vec<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub commands: Vec<String>,
    pub target: Option<String>,
    #[serde(skip_serializing_if = "Keyed::is_empty")]
    pub parameters: Keyed<String>,
    pub result: Option<String>,
    pub fields: Option<Keyed<String>>,
    pub values: Option<Vec<&'a str>>,
    pub example: Option<Example>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Example {
    pub action: &'static str,
    pub arguments: Option<Value>,
}
