//! The parts of arguments and results that read the same in every app.

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::action::Inverse;
use crate::text::dates::describe_now;

#[derive(Deserialize, JsonSchema)]
pub struct NoInput {}

/// A result about dates. It also says what day it is, which a model does not know.
#[derive(Serialize, JsonSchema)]
pub struct Dated<Content> {
    now: String,
    #[serde(flatten)]
    content: Content,
}

pub fn dated<Content>(content: Content) -> Dated<Content> {
    let now = describe_now(&ZonedDateTime::now());
    Dated { now, content }
}

/// What a result says about undoing a change. For a new item it is empty.
#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Undo<Previous = Map<String, Value>> {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub unchanged: bool,
    /// The arguments that would undo it.
    pub previous: Option<Previous>,
}

impl<Previous: Serialize> Undo<Previous> {
    /// The value for a call that replaced nothing, such as a call that made a new item.
    pub const EMPTY: Self = Self {
        unchanged: false,
        previous: None,
    };

    /// Records `previous`. `None` marks the item as unchanged.
    pub fn of(previous: Option<Previous>) -> Self {
        Self {
            unchanged: previous.is_none(),
            previous,
        }
    }

    /// Returns the call of `action` that passes `previous` back. `target` holds the arguments that
    /// name the item.
    pub fn inverse(&self, action: &'static str, mut target: Value) -> Inverse {
        let Value::Object(previous) = json!(self.previous) else {
            return Inverse::NOTHING;
        };
        for (name, value) in previous {
            target[name] = value;
        }
        Inverse::call(action, target)
    }
}

impl Undo {
    /// Records the old values of all the changed fields. An empty map marks the item as unchanged.
    pub fn of_fields(previous: Map<String, Value>) -> Self {
        Self::of(Some(previous).filter(|fields| !fields.is_empty()))
    }

    /// Records `previous` for an item that has changed, even if the map is empty.
    pub fn changed(previous: Map<String, Value>) -> Self {
        Self {
            unchanged: false,
            ..Self::of_fields(previous)
        }
    }
}
