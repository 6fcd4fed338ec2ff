//! What an app declares in its App Intents metadata, with every text already localised.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// This is the `TeamIdentifier` of Apple's own apps, and of any app whose team is unknown.
pub const NO_TEAM: &str = "0000000000";

/// Identifies an app as a shortcut names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct AppIdentity {
    pub bundle_id: String,
    pub name: String,
    /// This bundle's signature gives the team, which is read only when a shortcut is built.
    pub path: PathBuf,
}

/// Holds all that one app offers, including its extensions and frameworks.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provider {
    pub app: AppIdentity,
    pub intents: Vec<Intent>,
    pub entities: Vec<Entity>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Intent {
    pub identifier: String,
    pub title: String,
    pub description: String,
    pub keywords: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub output: Option<ValueType>,
    /// The intent adopts these system protocols, which are named without their prefix, as in
    /// `DeleteEntity`.
    pub protocols: Vec<String>,
    /// It is in a framework, and nothing says which app Shortcuts would run it in.
    pub lacks_host: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Parameter {
    /// A shortcut's step uses this as the parameter's key.
    pub name: String,
    pub title: String,
    pub description: String,
    pub kind: ValueType,
    pub is_optional: bool,
    /// It has the form that a caller would give: a boolean for a `Bool`, and the case id for an
    /// `Enum`.
    pub default: Option<Value>,
    pub minimum: Option<f64>,
    pub maximum: Option<f64>,
    /// This is true if the app supplies the choices at run time.
    pub has_dynamic_options: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ValueType {
    /// This covers plain text, rich text and search terms.
    Text,
    Bool,
    Integer,
    Number,
    Date,
    /// This can hold a date, a time or both.
    DateComponents,
    Url,
    File,
    Duration,
    /// The list is empty if another bundle defines the cases.
    Enum(Vec<Case>),
    /// This holds the type name, which [`Provider::entity`] looks up.
    Entity(String),
    Array(Box<ValueType>),
    /// This holds a description for messages, such as `a place`.
    Unsupported(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Case {
    pub id: String,
    pub title: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Entity {
    pub type_name: String,
    pub title: String,
    pub properties: Vec<Property>,
    /// This is true if Shortcuts makes the action `<bundle id>.<type name>`, which finds these
    /// entities.
    pub has_find_action: bool,
    /// Its Find action can filter by the properties with these identifiers.
    pub filters: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub identifier: String,
    pub title: String,
    pub kind: ValueType,
}

impl Provider {
    pub fn entity(&self, type_name: &str) -> Option<&Entity> {
        self.entities
            .iter()
            .find(|entity| entity.type_name == type_name)
    }
}

impl Entity {
    /// Returns the properties that a result gives beside `name`. Files are left out, as they have
    /// no form in JSON.
    pub fn shown_properties(&self) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(|property| {
            property.identifier != "name" && *property.kind.member() != ValueType::File
        })
    }

    /// Returns the properties that may tell two items of one name apart. Text ones are used only if
    /// there are no others, since a text can be a whole document.
    pub fn distinguishing_properties(&self) -> Vec<&Property> {
        let (texts, mut others): (Vec<_>, Vec<_>) = self
            .shown_properties()
            .filter(|one| !matches!(one.kind, ValueType::Array(_) | ValueType::Unsupported(_)))
            .filter(|one| Some(*one) != self.name_property())
            .partition(|one| one.kind == ValueType::Text);
        if others.is_empty() {
            others = texts;
        }
        others.truncate(6);
        others
    }

    /// Returns the property that holds an item's name. Without one, the name is the item converted
    /// to text.
    pub fn name_property(&self) -> Option<&Property> {
        ["name", "title", "displayName"].iter().find_map(|word| {
            self.properties.iter().find(|property| {
                property.kind == ValueType::Text
                    && [&property.identifier, &property.title]
                        .iter()
                        .any(|own| own.eq_ignore_ascii_case(word))
            })
        })
    }
}

impl ValueType {
    /// Returns the type of an array's items, or any other type unchanged.
    pub fn member(&self) -> &Self {
        match self {
            Self::Array(member) => member,
            single => single,
        }
    }

    pub fn is_array(&self) -> bool {
        matches!(self, Self::Array(_))
    }
}

impl Parameter {
    pub fn is_required(&self) -> bool {
        !self.is_optional && self.default.is_none()
    }
}
