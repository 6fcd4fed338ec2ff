//! The kinds of thing that a call can do, as the user's rules name them.

use std::collections::BTreeSet;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Weakest first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Effect {
    Read,
    Write,
    Run,
    Unknown,
    Delete,
    Send,
    Script,
}

pub type Effects = BTreeSet<Effect>;

impl Effect {
    pub const ALL: [Self; 7] = [
        Self::Read,
        Self::Write,
        Self::Run,
        Self::Unknown,
        Self::Delete,
        Self::Send,
        Self::Script,
    ];

    /// Whether a call with this effect goes ahead unasked when no rule covers it.
    pub fn is_allowed_by_default(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::Run)
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}
