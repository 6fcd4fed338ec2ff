//! A message's id: its number, and the key of the mailbox through which Mail can reach it.

use std::collections::HashSet;
use std::fmt;

use super::Mail;
use super::directory::{Directory, Mailbox};
use crate::action::Context;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Path, Session, Step, Value};
use crate::text::quoted;

const SELECTED: &str = "selected";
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
    fn parse(id: &str) -> Result<Self> {
        let parsed = id.trim().split_once('-').and_then(|(row, key)| {
            Some(Self {
                row: row.parse().ok()?,
                mailbox: u32::from_str_radix(key, 16).ok()?,
            })
        });
        parsed.ok_or_else(|| {
            Error::bad_input(format!(
                "{} is not a message's id. Use one from mail.search, or `{SELECTED}`.",
                quoted(id)
            ))
        })
    }

    pub fn ids(all: &[Self]) -> Vec<String> {
        all.iter().map(Self::to_string).collect()
    }

    /// Also the answer for a hidden message.
    pub fn gone(self) -> Error {
        Error::not_found(format!(
            "There is no message {self}. An id changes when its message moves or a draft is saved. Use the `new_id` that the move gave, or search again."
        ))
    }

    pub fn mailbox(self, directory: &Directory) -> Result<&Mailbox> {
        directory
            .visible()
            .find(|mailbox| mailbox.key == self.mailbox)
            .ok_or_else(|| self.gone())
    }
}

impl Mail {
    /// Without repeats, and with `selected` standing for all that is selected in Mail.
    pub async fn locate(&self, ids: &[String], context: &Context) -> Result<Vec<Locator>> {
        let (mut locators, mut rows) = (Vec::new(), HashSet::new());
        for id in ids {
            let found = match id.trim().eq_ignore_ascii_case(SELECTED) {
                true => self.selection(context).await?,
                false => vec![Locator::parse(id)?],
            };
            locators.extend(found.into_iter().filter(|locator| rows.insert(locator.row)));
        }
        Ok(locators)
    }

    pub async fn locate_one(&self, id: &str, context: &Context) -> Result<Locator> {
        match self.locate(&[id.to_owned()], context).await?[..] {
            [one] => Ok(one),
            ref several => Err(Error::bad_input(format!(
                "Several messages are selected in Mail. Choose one: {}.",
                Locator::ids(several).join(", ")
            ))),
        }
    }

    async fn selection(&self, context: &Context) -> Result<Vec<Locator>> {
        let directory = self.fresh_directory(context).await?;
        let selection = self
            .session(context)
            .await?
            .get(Path::app().to("selection"))
            .await?;
        let locate = |reference: &Value| {
            let Value::Object(Path(steps)) = reference else {
                return None;
            };
            let Step::Id(row) = steps.last()? else {
                return None;
            };
            let mailbox = directory
                .referred_to(reference)
                .filter(|mailbox| !mailbox.hidden)?;
            Some(Locator {
                row: row.number()? as i64,
                mailbox: mailbox.key,
            })
        };
        let found: Option<Vec<_>> = selection.items().iter().map(locate).collect();
        found.filter(|found| !found.is_empty()).ok_or_else(|| {
            Error::not_found(
                "Mail has no selection that can be used. Find the message with mail.search.",
            )
        })
    }

    /// The message as an object of Mail's. Mail may find a number through any mailbox, so where
    /// something is hidden, the message is asked for its own.
    pub async fn reach(
        &self,
        session: &mut Session,
        directory: &std::sync::Arc<Directory>,
        locator: Locator,
    ) -> Result<Path> {
        let message = locator
            .mailbox(directory)?
            .object()?
            .to("messages")
            .id(locator.row);
        if !self.mac.hidden.is_empty() {
            let own = session
                .get(message.to("mailbox"))
                .await
                .map_err(|error| super::or_gone(error, locator))?;
            let own = directory
                .referred_to(&own)
                .filter(|mailbox| !mailbox.hidden)
                .ok_or_else(|| locator.gone())?;
            match self
                .indexed(directory, move |index| index.is_hidden(locator.row))
                .await?
            {
                Ok(true) => return Err(locator.gone()),
                Err(why) if directory.hides_a_label(&own.account) => {
                    return Err(Error::refused(format!("{LABELS_UNKNOWN} {why}")));
                }
                _ => (),
            }
        }
        Ok(message)
    }
}
