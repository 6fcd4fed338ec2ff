//! Variables, and the forms in which a step's parameter holds them.

use serde_json::{Map, Value, json};

/// This character takes the place of each variable in a text.
const PLACEHOLDER: char = '\u{fffc}';

/// A reference stands for a value that is known only when the shortcut runs.
#[derive(Debug, Clone, PartialEq)]
pub struct Reference {
    source: Value,
    /// An aggrandizement is Shortcuts' word for a conversion before use, such as reading a
    /// property.
    aggrandizements: Vec<Value>,
    /// Shortcuts knows a note's properties by older names than the metadata's.
    pub holds_notes: bool,
}

/// Shortcuts can convert a value to one of these types.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Class {
    Dictionary,
    Number,
    Bool,
}

/// A text with variables in it is a list of pieces.
#[derive(Debug, Clone, PartialEq)]
pub enum Piece {
    Text(String),
    Variable(Reference),
}

/// A field is one value in a dictionary.
#[derive(Debug, Clone, PartialEq)]
pub enum Field {
    Text(Vec<Piece>),
    Number(Vec<Piece>),
    Bool(bool),
    List(Vec<Field>),
    Dictionary(Vec<(String, Field)>),
}

impl Reference {
    pub fn input() -> Self {
        Self::to(json!({"Type": "ExtensionInput"}))
    }

    pub fn current_date() -> Self {
        Self::to(json!({"Type": "CurrentDate"}))
    }

    pub fn variable(name: &str) -> Self {
        Self::to(json!({"Type": "Variable", "VariableName": name}))
    }

    pub(super) fn output(uuid: &str, label: &str) -> Self {
        Self::to(json!({"Type": "ActionOutput", "OutputUUID": uuid, "OutputName": label}))
    }

    fn to(source: Value) -> Self {
        Self {
            source,
            aggrandizements: Vec::new(),
            holds_notes: false,
        }
    }

    pub fn read_as(&self, class: Class) -> Self {
        let class = match class {
            Class::Dictionary => "WFDictionaryContentItem",
            Class::Number => "WFNumberContentItem",
            Class::Bool => "WFBooleanContentItem",
        };
        self.with(json!({"Type": "WFCoercionVariableAggrandizement", "CoercionItemClass": class}))
    }

    /// Refers to the value under `key` in this dictionary.
    pub fn key(&self, key: &str) -> Self {
        self.with(json!({"Type": "WFDictionaryValueVariableAggrandizement", "DictionaryKey": key}))
    }

    /// Refers to a property of this app entity.
    pub fn property(&self, identifier: &str) -> Self {
        let (name, info) = match identifier {
            "name" if self.holds_notes => ("Name", "WFItemName"),
            "content" | "contents" if self.holds_notes => ("Body", "contents"),
            _ => (identifier, identifier),
        };
        self.with(json!({
            "Type": "WFPropertyVariableAggrandizement",
            "PropertyName": name,
            "PropertyUserInfo": info,
        }))
    }

    pub fn iso_date(&self) -> Self {
        self.with(json!({
            "Type": "WFDateFormatVariableAggrandizement",
            "WFDateFormatStyle": "ISO 8601",
            "WFISO8601IncludeTime": true,
        }))
    }

    fn with(&self, aggrandizement: Value) -> Self {
        let mut changed = self.clone();
        changed.aggrandizements.push(aggrandizement);
        changed.holds_notes = false;
        changed
    }

    /// Encodes it for a parameter that takes one value of any type.
    pub fn attachment(&self) -> Value {
        serialized("WFTextTokenAttachment", self.bare())
    }

    /// Encodes it for a parameter that takes text.
    pub fn in_text(&self) -> Value {
        token_string(&[Piece::Variable(self.clone())])
    }

    fn bare(&self) -> Value {
        let mut bare = self.source.clone();
        if !self.aggrandizements.is_empty() {
            bare["Aggrandizements"] = self.aggrandizements.clone().into();
        }
        bare
    }
}

impl Piece {
    /// Encodes digits or a variable for a parameter that takes a number.
    pub fn as_number(&self) -> Value {
        match self {
            Self::Text(digits) => json!(digits),
            Self::Variable(reference) => reference.attachment(),
        }
    }
}

impl From<&str> for Piece {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<Reference> for Piece {
    fn from(reference: Reference) -> Self {
        Self::Variable(reference)
    }
}

/// Encodes the pieces for a parameter that takes text. Without a variable, that is a plain string.
pub fn text(pieces: &[Piece]) -> Value {
    let mut tokens = token_string(pieces);
    match tokens["Value"].get("attachmentsByRange") {
        Some(_) => tokens,
        None => tokens["Value"]["string"].take(),
    }
}

fn token_string(pieces: &[Piece]) -> Value {
    let (mut string, mut attachments, mut units) = (String::new(), Map::new(), 0);
    for piece in pieces {
        match piece {
            Piece::Text(text) => {
                string.push_str(text);
                units += text.encode_utf16().count();
            }
            Piece::Variable(reference) => {
                attachments.insert(format!("{{{units}, 1}}"), reference.bare());
                string.push(PLACEHOLDER);
                units += 1;
            }
        }
    }
    let mut value = json!({"string": string});
    if !attachments.is_empty() {
        value["attachmentsByRange"] = attachments.into();
    }
    serialized("WFTextTokenString", value)
}

pub fn dictionary(fields: &[(String, Field)]) -> Value {
    let item = |(key, field): &(String, Field)| {
        let mut item = field.item();
        item["WFKey"] = token_string(&[key.as_str().into()]);
        item
    };
    let items: Value = fields.iter().map(item).collect();
    serialized(
        "WFDictionaryFieldValue",
        json!({"WFDictionaryFieldValueItems": items}),
    )
}

/// Encodes the items of a List step.
pub fn list(items: &[Vec<Piece>]) -> Value {
    let item = |pieces: &Vec<Piece>| match text(pieces) {
        plain @ Value::String(_) => plain,
        tokens => json!({"WFItemType": 0, "WFValue": tokens}),
    };
    items.iter().map(item).collect()
}

/// `unit` is as Shortcuts spells it: `sec`, `min`, `hr`, `days`.
pub fn duration(amount: &Piece, unit: &str) -> Value {
    let magnitude = match amount {
        Piece::Text(digits) => json!(digits),
        Piece::Variable(reference) => reference.bare(),
    };
    serialized(
        "WFQuantityFieldValue",
        json!({"Magnitude": magnitude, "Unit": unit}),
    )
}

impl Field {
    fn item(&self) -> Value {
        let (kind, value) = match self {
            Self::Text(pieces) => (0, token_string(pieces)),
            Self::Dictionary(fields) => {
                (1, serialized("WFDictionaryFieldValue", dictionary(fields)))
            }
            Self::List(items) => {
                let items = items.iter().map(Self::item).collect();
                (2, serialized("WFArrayParameterState", items))
            }
            Self::Number(pieces) => (3, token_string(pieces)),
            Self::Bool(flag) => (4, serialized("WFNumberSubstitutableState", json!(flag))),
        };
        json!({"WFItemType": kind, "WFValue": value})
    }
}

/// Wraps a value with the tag by which Shortcuts knows its form.
pub fn serialized(kind: &str, value: Value) -> Value {
    json!({"WFSerializationType": kind, "Value": value})
}
