//! Fetches a whole message, from Mail's files or else by an Apple event.

use jiff::{SignedDuration, Timestamp};

use super::directory::{Directory, Mailbox};
use super::email::Email;
use super::emlx::{Stored, attachment_file};
use super::locator::Locator;
use super::{APP, Mail};
use crate::action::Context;
use crate::error::Result;
use crate::task::blocking;

/// The start of 1990. A Date header before that comes from a clock that was never set.
const EARLIEST_DATE: Timestamp = Timestamp::constant(631_152_000, 0);
/// How far a sender's clock, or its idea of its zone, may be ahead.
const MAX_CLOCK_ERROR: SignedDuration = SignedDuration::from_hours(24);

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
            let Some(mut email) = Email::parse(&stored.source)
                .ok()
                .filter(|it| !it.lacks_text)
            else {
                return Ok(None);
            };
            let received = Some(summary.date).filter(|date| *date > EARLIEST_DATE);
            email.date = plausible(email.date, received).or(received);
            measure_files(&mut email, &stored);
            Ok(Some(Fetched {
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
        let mut email = email?;
        if plausible(email.date, None).is_none() {
            let received = session.get(message.to("date received")).await;
            email.date = received.map_err(|error| locator.or_gone(error))?.date();
        }
        Ok(Fetched {
            locator,
            mailbox,
            stored: Stored {
                source,
                attachments: None,
            },
            email,
        })
    }
}

/// Returns the date in a message's header, unless the message cannot have been sent then.
fn plausible(sent: Option<Timestamp>, received: Option<Timestamp>) -> Option<Timestamp> {
    let received = received.unwrap_or_else(Timestamp::now);
    sent.filter(|sent| *sent > EARLIEST_DATE && sent.duration_since(received) < MAX_CLOCK_ERROR)
}

/// Takes the attachments' sizes from the files beside a partial source, which only estimates them.
fn measure_files(email: &mut Email, stored: &Stored) {
    for attachment in email.attachments.iter_mut().filter(|it| it.bytes.is_none()) {
        let folder = stored.attachments.as_ref();
        let file = folder.and_then(|folder| attachment_file(folder, &attachment.part));
        if let Some(metadata) = file.and_then(|file| file.metadata().ok()) {
            attachment.size = metadata.len() as usize;
        }
    }
}
