//! One operation for the worker. Terms are given in the dictionary's words.

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::path::constructor_name;
use super::{Path, Value, jxa_name};
use crate::macos::App;

#[derive(Debug, Clone, Serialize)]
pub struct Op {
    op: &'static str,
    pub(super) may_fail: bool,
    #[serde(flatten)]
    details: Json,
    #[serde(skip)]
    pub(super) side_effect: SideEffect,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum SideEffect {
    None,
    Change,
    /// The operation may leave the app at work, such as playing or sending, so it must not be quit.
    Activity,
}

impl Op {
    pub fn get(path: Path) -> Self {
        Self::local("get", json!({"path": path}))
    }

    /// Reads several properties of one object in one event, as a record. The object's other
    /// properties, such as a picture, stay in the worker. One property that the app cannot give
    /// fails them all.
    pub fn properties(object: Path, terms: &[&str]) -> Self {
        let keys: Vec<_> = terms.iter().map(|term| jxa_name(term)).collect();
        Self::local("properties", json!({"path": object, "keys": keys}))
    }

    pub fn count(collection: Path) -> Self {
        Self::local("count", json!({"path": collection}))
    }

    pub fn set(object: Path, property: &str, value: impl Into<Value>) -> Self {
        Self::local(
            "set",
            json!({"path": object, "key": jxa_name(property), "value": value.into()}),
        )
        .changing()
    }

    /// Appends to a collection. No other position is offered: JXA would replace the object there.
    pub fn create(collection: Path, class: &str, properties: Value) -> Self {
        Self::local(
            "create",
            json!({"path": collection, "class": constructor_name(class), "properties": properties}),
        )
        .changing()
    }

    /// Deletes an object. Apps may ignore this in silence, so read back afterwards.
    pub fn delete(object: Path) -> Self {
        Self::local("delete", json!({"path": object})).changing()
    }

    /// Sends a command. `direct` is `None` if the command has no direct parameter, and null if that
    /// is left out. A `to` or `at` parameter must be a container: a sibling would be destroyed.
    pub fn command<'a>(
        name: &str,
        direct: Option<Value>,
        parameters: impl IntoIterator<Item = (&'a str, Value)>,
    ) -> Self {
        let named =
            Some(Value::record(parameters)).filter(|named| *named != Value::Record(Vec::new()));
        let direct = direct.filter(|direct| *direct != Value::Null || named.is_some());
        let arguments: Vec<Value> = direct.into_iter().chain(named).collect();
        let op = Self::local(
            "command",
            json!({"name": jxa_name(name), "arguments": arguments}),
        );
        Self {
            side_effect: SideEffect::Activity,
            ..op
        }
    }

    /// Asks an app to quit as the Dock does, so that it can ask about unsaved work. The operation
    /// waits for no answer.
    pub fn quit(app: &App) -> Self {
        Self::local("quit", json!({"app": app.bundle_id}))
    }

    /// An operation that a script adds to the worker. `details` is a JSON object, passed as it is.
    pub fn local(op: &'static str, details: Json) -> Self {
        Self {
            op,
            may_fail: false,
            details,
            side_effect: SideEffect::None,
        }
    }

    /// Marks the operation as a change that leaves the app idle. If it is cut off, its outcome is
    /// unknown.
    pub fn changing(self) -> Self {
        Self {
            side_effect: SideEffect::Change,
            ..self
        }
    }

    /// Lets the batch go on if this operation fails.
    pub fn may_fail(self) -> Self {
        Self {
            may_fail: true,
            ..self
        }
    }

    pub(super) fn is_change(&self) -> bool {
        self.side_effect != SideEffect::None
    }
}
