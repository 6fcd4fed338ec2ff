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
    /// For a call that replaced nothing, such as one that made a new item.
    pub const EMPTY: Self = Self {
        unchanged: false,
        previous: None,
    };

    /// With no `previous`, there was nothing to do.
    pub fn of(previous: Option<Previous>) -> Self {
        Self {
            unchanged: previous.is_none(),
            previous,
        }
    }

    /// The call of `action` that passes `previous` back, with the arguments in `target` that name
    /// the item.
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
    /// For a change that `previous` describes in full.
    pub fn of_fields(previous: Map<String, Value>) -> Self {
        Self::of(Some(previous).filter(|fields| !fields.is_empty()))
    }

    /// For an item that has changed, even if `previous` is empty.
    pub fn changed(previous: Map<String, Value>) -> Self {
        Self {
            unchanged: false,
            ..Self::of_fields(previous)
        }
    }
}
