//! `chat.db`: where it is, what it must hold, and the forms of its values.

use std::borrow::Cow;

use jiff::Timestamp;
use rusqlite::{Connection, Row, RowIndex};

use super::{Messages, body};
use crate::apps::kit::database::{SECONDS_TO_2001, Schema, text};
use crate::error::Result;
use crate::text::dates;

/// This and [`ATTACHMENTS`] are relative to the user's home folder.
pub const FOLDER: &str = "Library/Messages";
pub const ATTACHMENTS: &str = "Library/Messages/Attachments";

#[rustfmt::skip]
pub const SCHEMA: Schema = &[
    ("message", &[
        "guid", "text", "attributedBody", "subject", "handle_id", "date", "service", "error", "is_from_me",
        "is_read", "is_sent", "is_finished", "is_system_message", "item_type", "associated_message_guid",
        "associated_message_type", "thread_originator_guid",
    ]),
    ("handle", &["id"]),
    ("chat", &["guid", "chat_identifier", "display_name", "service_name"]),
    ("attachment", &["filename", "mime_type", "transfer_name", "total_bytes", "hide_attachment"]),
    ("chat_message_join", &["chat_id", "message_id", "message_date"]),
    ("chat_handle_join", &["chat_id", "handle_id"]),
    ("message_attachment_join", &["message_id", "attachment_id"]),
];

/// SQL for the values of `associated_message_type` that mark a sticker, a tapback or a vote.
pub const ATTACHED_TYPES: &str = "BETWEEN 1000 AND 4000";
/// SQL for whether the message `m` is something that a person wrote, and not one of the
/// [`ATTACHED_TYPES`] or a notice such as "Sam left".
pub const IS_WRITTEN: &str =
    "m.item_type = 0 AND ifnull(m.associated_message_type, 0) NOT BETWEEN 1000 AND 4000";
/// SQL for whether the message `m` is unread. Apple's own index of unread messages has the same
/// conditions.
pub const IS_UNREAD: &str = "m.is_read = 0 AND m.is_from_me = 0 AND m.item_type = 0 \
    AND m.is_finished = 1 AND m.is_system_message = 0";

/// Dates count nanoseconds from 2001.
const EPOCH_NANOSECONDS: i128 = SECONDS_TO_2001 as i128 * 1_000_000_000;

impl Messages {
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let path = self.mac.system.home().join(FOLDER).join("chat.db");
        Ok(self.database.read(path, |db| Ok(work(db)?)).await?)
    }
}

/// The text of a row whose first columns are `text, attributedBody`. Newer rows have only the
/// second, and the result is None if that cannot be decoded.
pub fn text_of<'a>(row: &'a Row) -> rusqlite::Result<Option<Cow<'a, str>>> {
    if let Ok(text @ [_, ..]) = row.get_ref(0)?.as_bytes() {
        return Ok(Some(String::from_utf8_lossy(text)));
    }
    Ok(match row.get_ref(1)?.as_bytes() {
        Ok(archive @ [_, ..]) => body::decode(archive),
        _ => Some(Cow::Borrowed("")),
    })
}

/// Returns a column's text, or an empty string for null, which almost any column may hold.
pub fn string(row: &Row, column: &str) -> rusqlite::Result<String> {
    text(row, column).map(Cow::into_owned)
}

/// Returns a column's bytes, or none for null.
pub fn bytes<'a>(row: &'a Row, column: impl RowIndex) -> rusqlite::Result<&'a [u8]> {
    Ok(row.get_ref(column)?.as_bytes().unwrap_or_default())
}

/// SQL for a column that only some versions of macOS have.
pub fn column_or_null(
    db: &Connection,
    table: &str,
    column: &'static str,
) -> rusqlite::Result<&'static str> {
    let sql = "SELECT 1 FROM pragma_table_info(?1) WHERE name = ?2";
    let exists = db.prepare_cached(sql)?.exists([table, column])?;
    Ok(if exists { column } else { "NULL" })
}

/// Returns a column's integer, or zero for null.
pub fn number(row: &Row, column: &str) -> rusqlite::Result<i64> {
    Ok(row.get::<_, Option<i64>>(column)?.unwrap_or_default())
}

pub fn stored_date(time: Timestamp) -> i64 {
    (time.as_nanosecond() - EPOCH_NANOSECONDS).clamp(i64::MIN.into(), i64::MAX.into()) as i64
}

pub fn shown_date(stored: i64) -> String {
    // Any 64 bits of nanoseconds are in range.
    let time = Timestamp::from_nanosecond(i128::from(stored) + EPOCH_NANOSECONDS);
    dates::shown(time.unwrap_or_default())
}

/// Runs a query for a row's number and a text.
pub fn pairs(db: &Connection, sql: &str) -> rusqlite::Result<Vec<(i64, String)>> {
    let mut statement = db.prepare_cached(sql)?;
    statement.query_map([], |row| row.try_into())?.collect()
}
