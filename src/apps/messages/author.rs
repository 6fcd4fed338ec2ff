//! Who wrote a message or reacted to one.

use rusqlite::Row;
use schemars::JsonSchema;
use serde::Serialize;

use super::database::{number, string};

/// The user has a key of their own, since the sender of an SMS can call itself anything.
#[serde_with::skip_serializing_none]
#[derive(Clone, PartialEq, Serialize, JsonSchema)]
pub struct Author {
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_me: bool,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub from: String,
    pub name: Option<String>,
}

impl Author {
    /// The row has the message's columns, and its handle as `sender`.
    pub fn of(row: &Row) -> rusqlite::Result<Self> {
        let from_me = number(row, "is_from_me")? != 0;
        let sender = (!from_me).then_some(string(row, "sender")?);
        Ok(Self {
            from_me,
            from: sender.unwrap_or_default(),
            name: None,
        })
    }
}
