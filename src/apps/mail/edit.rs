//! What marking and moving messages have in common: the plan for a batch, and the way to each
//! message.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::directory::{Directory, Mailbox};
use super::identity::Identity;
use super::locator::Locator;
use super::{APP, Mail};
use crate::action::Context;
use crate::apps::kit::{Edit, check_batch_size, per_item};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Content, Effect, Plan};
use crate::text::counted;

/// The change to one message. `details` are the action's own.
pub struct Change<Details> {
    pub locator: Locator,
    /// Mail's object for the message, once [`Access::reach`] has found it.
    pub message: Path,
    pub details: Details,
}

impl<Details> Change<Details> {
    pub fn new(locator: Locator, details: Details) -> Self {
        Self {
            locator,
            message: Path::app(),
            details,
        }
    }
}

/// A session with Mail, with a directory that is read anew because mailboxes go by position.
pub struct Access<'a> {
    pub mail: &'a Mail,
    pub directory: Arc<Directory>,
    pub session: Session,
    pub context: Context,
}

impl<'a> Access<'a> {
    pub async fn open(mail: &'a Mail, context: Context) -> Result<Self> {
        Self::with(mail, mail.fresh_directory(&context).await?, context).await
    }

    /// Opens another session with a directory that this call has read.
    pub async fn with(mail: &'a Mail, directory: Arc<Directory>, context: Context) -> Result<Self> {
        Ok(Self {
            mail,
            directory,
            session: APP.session(&mail.mac, &context).await?,
            context,
        })
    }

    pub async fn reach(&mut self, locator: Locator) -> Result<Path> {
        (self.mail.reach(&mut self.session, &self.directory, locator)).await
    }

    /// Reads properties of the message.
    pub async fn read<T>(&mut self, change: &Change<T>, terms: &[&str]) -> Result<Vec<Value>> {
        let reads = Vec::from_iter(terms.iter().map(|term| Op::get(change.message.to(term))));
        let values = self.session.all(&reads).await;
        values.map_err(|error| change.locator.or_gone(error))
    }

    /// Reads what will find the message again. With the index and its file, that takes no event.
    pub async fn identify<T>(&mut self, change: &Change<T>) -> Result<Identity> {
        let row = change.locator.row;
        let indexed = (self.mail).indexed(&self.directory, move |index| index.identity(row));
        let Ok(Some(mut identity)) = indexed.await? else {
            let values = self.read(change, &Identity::TERMS).await?;
            return Ok(Identity::from_values([0, 1, 2].map(|at| &values[at])));
        };
        if identity.message_id.is_empty() {
            let id = self.read(change, &Identity::TERMS[..1]).await?;
            identity.message_id =
                Identity::from_values([&id[0], &Value::Null, &Value::Null]).message_id;
        }
        Ok(identity)
    }

    pub async fn note_places(&mut self, locator: Locator) -> Result<()> {
        (self
            .mail
            .note_places(&self.directory, locator, &self.context))
        .await
    }
}

/// Plans a batch. `details_for` plans the change to the messages of one mailbox. The plan counts
/// the messages by mailbox, so that any batch fits a dialog.
pub async fn plan<Details: Clone + Send + Sync>(
    mail: &Mail,
    verb: &str,
    ids: &[String],
    context: &Context,
    details_for: impl Fn(&Directory, &Mailbox) -> Result<Details> + Sync,
) -> Result<(Edit<Change<Details>>, Plan)> {
    check_batch_size(ids.len())?;
    let (mut names, mut locators) = (Vec::new(), Vec::new());
    for id in ids {
        match per_item(mail.locate(id, context).await)? {
            Ok(found) => {
                names.extend(found.iter().map(Locator::to_string));
                locators.extend(found.into_iter().map(Ok));
            }
            Err(error) => {
                names.push(id.clone());
                locators.push(Err(error));
            }
        }
    }
    let changes_in = |directory: &Directory| {
        let mut by_mailbox = HashMap::new();
        Vec::from_iter(locators.iter().map(|locator| {
            let locator = locator.clone()?;
            let mailbox = locator.mailbox(directory)?;
            let details = by_mailbox.entry(mailbox.key);
            let details = details.or_insert_with(|| details_for(directory, mailbox));
            Ok(Change::new(locator, details.clone()?))
        }))
    };
    let fits = |directory: &Directory| changes_in(directory).iter().all(Result::is_ok);
    let directory = mail.directory_that(context, fits).await?;
    let edit = Edit::new(names, changes_in(&directory))?.without_repeats(|it| it.locator.row);
    let mut counts = BTreeMap::new();
    for change in edit.changes() {
        let mailbox = change.locator.mailbox(&directory)?;
        directory.note_place(mailbox, context);
        *counts.entry(&mailbox.full_path).or_insert(0) += 1;
    }
    let total = counts.values().sum();
    let summary = format!("{verb} {} in Mail", counted(total, "message"));
    let mut plan = Plan::new(Effect::Write, summary);
    let lines = (counts.iter()).map(|(path, count)| format!("{count} in {path}"));
    plan.add_items("Messages", lines);
    plan.changes_items(total).returns(Content::Own);
    Ok((edit, plan))
}
