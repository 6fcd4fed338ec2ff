//! Whether a message was edited or unsent, in whole or in part.

use plist::{Dictionary, Value};
use rusqlite::Row;

use super::database::{bytes, number};
use crate::macos::property_list;

pub struct Edits {
    pub is_edited: bool,
    pub is_unsent: bool,
    /// How many parts were unsent, if others remain.
    pub unsent_parts: usize,
}

impl Edits {
    /// `is_empty` says that nothing of the message is left to show. macOS 12 cannot edit or unsend,
    /// and lacks the columns for that.
    pub fn of(message: &Row, is_empty: bool) -> Self {
        let has_date = |column| number(message, column).is_ok_and(|date| date != 0);
        let summary = bytes(message, "message_summary_info").ok();
        let summary = summary.and_then(property_list::from_bytes);
        let summary = summary.and_then(Value::into_dictionary).unwrap_or_default();
        // The summary lists the original parts, the edited ones and the removed ones.
        let original = summary.get("otr").and_then(Value::as_dictionary);
        let [edited, removed] = ["ep", "rp"].map(|key| {
            summary
                .get(key)
                .and_then(Value::as_array)
                .map_or(0, Vec::len)
        });
        // Unsending sets the date of an edit too.
        let is_unsent = match removed {
            0 => has_date("date_retracted") || (has_date("date_edited") && is_empty),
            _ => is_empty || original.map(Dictionary::len) == Some(removed),
        };
        Self {
            is_edited: !is_unsent && (edited > 0 || (removed == 0 && has_date("date_edited"))),
            is_unsent,
            unsent_parts: if is_unsent { 0 } else { removed },
        }
    }
}
