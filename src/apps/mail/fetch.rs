//! A whole message, from Mail's files or else from Mail.

use super::directory::Mailbox;
use super::emlx::Stored;
use super::letter::Letter;
use super::locator::Locator;
use super::{Mail, or_gone};
use crate::action::Context;
use crate::error::Result;
use crate::task::blocking;

pub struct Fetched {
    pub locator: Locator,
    pub mailbox: Mailbox,
    pub stored: Stored,
    pub letter: Letter,
}

impl Mail {
    pub async fn fetch(&self, locator: Locator, context: &Context) -> Result<Fetched> {
        let directory = self.directory(context).await?;
        let on_disk = self.indexed(&directory, move |index| {
            let Some(summary) = index.summary(locator.row, &[locator.mailbox])? else {
                return Ok(None);
            };
            let Some(stored) = index.stored(locator.row)? else {
                return Ok(None);
            };
            let letter = Letter::parse(&stored.source)
                .ok()
                .filter(|letter| !letter.lacks_text);
            Ok(letter.map(|letter| (summary, stored, letter)))
        });
        match on_disk.await? {
            Ok(Some((summary, stored, letter))) => Ok(Fetched {
                locator: summary.locator(),
                mailbox: summary.mailbox,
                stored,
                letter,
            }),
            _ => self.fetch_from_mail(locator, context).await,
        }
    }

    /// Unlike a partial file, Mail's own source usually has the attachments in it.
    pub async fn fetch_from_mail(&self, locator: Locator, context: &Context) -> Result<Fetched> {
        let (directory, mailbox) = self
            .resolve(context, |directory| locator.mailbox(directory).cloned())
            .await?;
        let mut session = self.session(context).await?;
        let message = self.reach(&mut session, &directory, locator).await?;
        let source = session.get(message.to("source")).await.map_err(|error| {
            self.forget_directory();
            or_gone(error, locator)
        })?;
        let source = source.text().unwrap_or_default().as_bytes().to_vec();
        let (letter, source) = blocking(move || (Letter::parse(&source), source)).await?;
        Ok(Fetched {
            locator,
            mailbox,
            stored: Stored {
                source,
                attachments: None,
            },
            letter: letter?,
        })
    }
}
