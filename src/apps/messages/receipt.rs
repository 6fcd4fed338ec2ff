//! Reads a send back, since the command itself says nothing.
//!
//! This runs even while reading is denied. It looks only at what the user has sent since the watch
//! began, and gives out nothing but the fate of our own message.

use std::path::PathBuf;
use std::time::Duration;

use rusqlite::Connection;

use super::Messages;
use super::address::Address;
use super::content::without_placeholders;
use super::database::{IS_WRITTEN, number, string, text_of};
use crate::action::Context;
use crate::error::Result;
use crate::macos::Backoff;
use crate::text::handle::same as same_handle;

/// A send waits for the network, so it gets longer than an edit's read-back.
const MAX_WAIT: Duration = Duration::from_secs(8);

/// A part of a send, which goes as a message of its own: the text, or one of the files.
#[derive(Clone)]
pub enum Part {
    Text(String),
    File(PathBuf),
}

pub enum Receipt {
    Sent,
    Sending,
    Failed(i64),
    /// An empty row in no chat, which macOS 26 can leave in place of a message.
    EmptyRow,
    Nothing,
}

#[derive(Clone)]
pub struct Watch {
    after_row: i64,
    address: Address,
    part: Part,
}

impl Watch {
    pub async fn start(messages: &Messages, address: &Address, part: &Part) -> Result<Self> {
        let sql = "SELECT ifnull(max(ROWID), 0) FROM message";
        let newest = move |db: &Connection| db.query_row(sql, [], |row| row.get(0));
        Ok(Self {
            after_row: messages.read(newest).await?,
            address: address.clone(),
            part: part.clone(),
        })
    }

    pub async fn wait(self, messages: &Messages, context: &Context) -> Result<Receipt> {
        let mut backoff = Backoff::steady(MAX_WAIT.min(messages.mac.engine.timeout()));
        let mut receipt = Receipt::Nothing;
        while backoff.wait().await {
            let watch = self.clone();
            receipt = messages.read(move |db| watch.look(db)).await?;
            let is_settled = matches!(receipt, Receipt::Sent | Receipt::Failed(_));
            if is_settled || context.cancel.is_cancelled() {
                break;
            }
        }
        Ok(receipt)
    }

    fn look(&self, db: &Connection) -> rusqlite::Result<Receipt> {
        let mut statement = db.prepare_cached(&format!(
            "SELECT m.text, m.attributedBody, m.is_sent, m.error, c.guid, c.chat_identifier,
                EXISTS (SELECT 1 FROM message_attachment_join WHERE message_id = m.ROWID) AS has_file
            FROM message m LEFT JOIN chat_message_join j ON j.message_id = m.ROWID LEFT JOIN chat c ON c.ROWID = j.chat_id
            WHERE m.ROWID > ?1 AND +m.is_from_me = 1 AND {IS_WRITTEN} ORDER BY m.ROWID"
        ))?;
        let (mut rows, mut receipt) = (statement.query([self.after_row])?, Receipt::Nothing);
        while let Some(row) = rows.next()? {
            let text = without_placeholders(&text_of(row)?.unwrap_or_default());
            let (chat, identifier) = (string(row, "guid")?, string(row, "chat_identifier")?);
            let has_file = number(row, "has_file")? == 1;
            let is_theirs = |handle: &String| same_handle(handle, &identifier);
            let is_to_them = self.address.chats.contains(&chat)
                || (!chat.contains(";+;") && self.address.handle.iter().any(is_theirs));
            let is_ours = match &self.part {
                Part::Text(sent) => without_placeholders(sent)
                    .split_whitespace()
                    .eq(text.split_whitespace()),
                Part::File(_) => has_file,
            };
            if is_to_them && is_ours {
                return Ok(match (number(row, "error")?, number(row, "is_sent")?) {
                    (0, 0) => Receipt::Sending,
                    (0, _) => Receipt::Sent,
                    (code, _) => Receipt::Failed(code),
                });
            }
            if chat.is_empty() && text.is_empty() && !has_file {
                receipt = Receipt::EmptyRow;
            }
        }
        Ok(receipt)
    }
}
