//! A message's id, which holds its number and the key of a mailbox that has it, and the way from an
//! id to Mail's object.

use std::fmt;
use std::sync::Arc;

use super::directory::{Directory, Mailbox};
use super::{APP, Mail};
use crate::action::Context;
use crate::apps::kit::{MAX_BATCH, all_selected, is_selected, one_selected};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Path, Session, Value};
use crate::text::quoted;

pub const LABELS_UNKNOWN: &str = "SHORTCUTS_MCP_HIDE covers part of a Gmail account, and only Mail's index tells which messages that is, so that account is closed.";

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Locator {
    pub row: i64,
    pub mailbox: u32,
}

impl fmt::Display for Locator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}-{:08x}", self.row, self.mailbox)
    }
}

impl Locator {
    pub fn new(row: i64, mailbox: &Mailbox) -> Self {
        let mailbox = mailbox.key;
        Self { row, mailbox }
    }

    pub fn parse(id: &str) -> Result<Self> {
        let parsed = id.trim().split_once('-').and_then(|(row, key)| {
            Some(Self {
                row: row.parse().ok()?,
                mailbox: u32::from_str_radix(key, 16).ok()?,
            })
        });
        parsed.ok_or_else(|| {
            Error::bad_input(format!(
                "{} is not a message's id. Use one from mail.search, or `selected`.",
                quoted(id)
            ))
        })
    }

    /// The error for a missing message. A hidden message gets it too, so the two look alike.
    pub fn gone(self) -> Error {
        Error::not_found(format!(
            "There is no message {self}. An id changes when its message moves or a draft is saved. Use the `new_id` that the move gave, or search again."
        ))
    }

    /// Words Mail's own "no such object" as [`Self::gone`].
    pub fn or_gone(self, error: Error) -> Error {
        match error.kind {
            ErrorKind::NotFound => self.gone(),
            _ => error,
        }
    }

    pub fn mailbox(self, directory: &Directory) -> Result<&Mailbox> {
        directory.by_key(self.mailbox).ok_or_else(|| self.gone())
    }
}

impl Mail {
    /// The message with this id, or for `selected` all that are selected in Mail.
    pub async fn locate(&self, id: &str, context: &Context) -> Result<Vec<Locator>> {
        if !is_selected(id) {
            return Ok(vec![Locator::parse(id)?]);
        }
        let directory = self.fresh_directory(context).await?;
        let mut session = APP.session(&self.mac, context).await?;
        let selection = session.get(Path::app().to("selection")).await?;
        let locate = |reference: &Value| {
            let mailbox = directory.referred_to(reference).filter(|it| !it.hidden)?;
            Some(Locator::new(reference.id()?.number()? as i64, mailbox))
        };
        // Acting on part of a selection would mislead, so a hidden message empties the selection.
        let found: Option<Vec<_>> = selection.items().iter().map(locate).collect();
        all_selected("message", APP.name, found.unwrap_or_default())
    }

    pub async fn locate_one(&self, id: &str, context: &Context) -> Result<Locator> {
        let found = self.locate(id, context).await?;
        // No other call tells the caller the ids of what is selected.
        let ids = Vec::from_iter(found.iter().take(MAX_BATCH).map(Locator::to_string)).join(", ");
        one_selected("message", APP.name, found)
            .map_err(|error| Error::new(error.kind, format!("{error} The ids are: {ids}.")))
    }

    /// Tells the journal of every mailbox that shows the message. Without the index, a Gmail
    /// message may have any of its account's labels.
    pub async fn note_places(
        &self,
        directory: &Arc<Directory>,
        locator: Locator,
        context: &Context,
    ) -> Result<()> {
        let Some(own) = directory.by_key(locator.mailbox) else {
            return Ok(());
        };
        directory.note_place(own, context);
        if !directory.is_gmail(&own.account) {
            return Ok(());
        }
        let shown = self.indexed(directory, move |index| index.mailboxes_of(locator.row));
        let shown = shown.await?.ok().filter(|all| !all.is_empty());
        let all = || directory.of_account(&own.account).cloned().collect();
        for mailbox in shown.unwrap_or_else(all) {
            directory.note_place(&mailbox, context);
        }
        Ok(())
    }

    /// Returns Mail's object for the message. Mail may find a number through any mailbox, so while
    /// something is hidden, the message is asked which mailbox it is really in.
    pub async fn reach(
        &self,
        session: &mut Session,
        directory: &Arc<Directory>,
        locator: Locator,
    ) -> Result<Path> {
        let mailbox = locator.mailbox(directory)?.object()?;
        let message = mailbox.to("messages").id(locator.row);
        if self.mac.hidden.is_empty() {
            return Ok(message);
        }
        let home = session.get(message.to("mailbox")).await;
        let home = home.map_err(|error| locator.or_gone(error))?;
        let home = directory.referred_to(&home).filter(|it| !it.hidden);
        let home = home.ok_or_else(|| locator.gone())?;
        let is_hidden = self.indexed(directory, move |index| index.is_hidden(locator.row));
        match is_hidden.await? {
            Ok(true) => Err(locator.gone()),
            Err(why) if directory.hides_a_label(&home.account) => {
                Err(Error::refused(format!("{LABELS_UNKNOWN} {why}")))
            }
            _ => Ok(message),
        }
    }
}
