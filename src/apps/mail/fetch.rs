//! Fetches a whole message, from Mail's files or else by an Apple event.

use super::directory::{Directory, Mailbox};
use super::email::Email;
use super::emlx::Stored;
use super::locator::Locator;
use super::{APP, Mail};
use crate::action::Context;
use crate::error::Result;
use crate::task::blocking;

pub struct Fetched {
    pub locator: Locator,
    pub mailbox: Mailbox,
    pub stored: Stored,
    pub email: Email,
}

impl Mail {
    /// Fetches the message that a caller names by its id or as `selected`.
    pub async fn fetch_by_id(&self, id: &str, context: &Context) -> Result<Fetched> {
        self.fetch(self.locate_one(id, context).await?, context)
            .await
    }

    pub async fn fetch(&self, locator: Locator, context: &Context) -> Result<Fetched> {
        let directory = self.directory(context).await?;
        let on_disk = self.read_index(&directory, context, move |index| {
            let summary = index.summary(locator.row, &[locator.mailbox])?;
            let Some((summary, stored)) = summary.zip(index.stored(locator.row)?) else {
                return Ok(None);
            };
            let email = Email::parse(&stored.source).ok();
            Ok(email.filter(|it| !it.lacks_text).map(|email| Fetched {
                locator: summary.locator(),
                mailbox: summary.mailbox,
                stored,
                email,
            }))
        });
        if let Ok(Some(fetched)) = on_disk.await? {
            return Ok(fetched);
        }
        // Unlike a partial file, Mail's own source usually has the attachments in it.
        let has_mailbox = |directory: &Directory| locator.mailbox(directory).is_ok();
        let directory = self.directory_that(context, has_mailbox).await?;
        let mailbox = locator.mailbox(&directory)?.clone();
        let mut session = APP.session(&self.mac, context).await?;
        let message = self.reach(&mut session, &directory, locator).await?;
        let source = session.get(message.to("source")).await.map_err(|error| {
            self.forget_directory();
            locator.or_gone(error)
        })?;
        let source = source.text().unwrap_or_default().as_bytes().to_vec();
        let (email, source) = blocking(move || (Email::parse(&source), source)).await?;
        Ok(Fetched {
            locator,
            mailbox,
            stored: Stored {
                source,
                attachments: None,
            },
            email: email?,
        })
    }
}
