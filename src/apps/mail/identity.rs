//! What stays the same when a message moves, so that an undo can find it again. The journal stores
//! these types.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::macos::apple_events::Value;
use crate::text::{given, one_line, shorten};

const SUBJECT_CHARS: usize = 120;

#[serde_with::skip_serializing_none]
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Identity {
    /// The Message-ID header without its brackets, or empty if there is none.
    pub message_id: String,
    subject: String,
    /// In Unix seconds.
    pub received: i64,
    /// The index's hash of the Message-ID. It is text, as JSON's numbers are too short for it.
    index_key: Option<String>,
}

/// Where a change left a message.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct Trace {
    /// Its last known id. If Mail did not tell the number that a move gave it, this has the old one.
    pub id: String,
    /// The key of the mailbox.
    pub mailbox: u32,
    pub identity: Identity,
}

impl Identity {
    /// The properties that [`Self::from_values`] takes.
    pub const TERMS: [&str; 3] = ["message id", "subject", "date received"];

    pub fn new(message_id: &str, subject: &str, received: i64, index_key: Option<i64>) -> Self {
        Self {
            message_id: message_id.trim().trim_matches(['<', '>']).to_owned(),
            subject: shorten(one_line(subject).trim(), SUBJECT_CHARS),
            received,
            index_key: index_key.map(|key| key.to_string()),
        }
    }

    pub fn from_values([message_id, subject, received]: [&Value; 3]) -> Self {
        Self::new(
            message_id.text().unwrap_or_default(),
            subject.text().unwrap_or_default(),
            received.date().unwrap_or_default().as_second(),
            None,
        )
    }

    pub fn index_key(&self) -> Option<i64> {
        self.index_key.as_ref()?.parse().ok()
    }

    /// A message without a Message-ID is known by its subject and the time at which it arrived.
    pub fn is(&self, other: &Self) -> bool {
        self.message_id == other.message_id
            && (!self.message_id.is_empty()
                || self.subject == other.subject && self.received.abs_diff(other.received) <= 1)
    }

    /// What the journal calls the message.
    pub fn name(&self) -> &str {
        given(&self.subject).unwrap_or("(no subject)")
    }
}
