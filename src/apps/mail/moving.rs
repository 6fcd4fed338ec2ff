//! `mail.move` and `mail.trash`. Mail's `delete` can be permanent, and copying and then deleting
//! loses Gmail's messages, so both only ever move.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::directory::{Directory, Mailbox, Role};
use super::locator::Locator;
use super::{Mail, or_gone};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::halts;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Session};
use crate::text::{fold, quoted};

/// How long to wait before each look at whether the message has left.
const PAUSES_MS: [u64; 4] = [0, 100, 300, 600];
/// Mail sends what is in these.
const OUTBOXES: [&str; 2] = ["Outbox", "SendLater"];

#[derive(Deserialize, JsonSchema)]
pub struct MoveInput {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
    /// A mailbox in each message's own account, such as Archive, inbox or junk, or a whole path that starts with an account.
    mailbox: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct TrashInput {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
pub struct Moved {
    /// As it was before the move. Use `new_id` from now on.
    id: String,
    mailbox: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Previous>,
    new_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Previous {
    mailbox: String,
}

pub async fn trash(mail: Arc<Mail>, input: TrashInput, context: Context) -> Result<Planned> {
    plan(
        mail,
        MoveInput {
            ids: input.ids,
            mailbox: Role::Trash.name().to_owned(),
        },
        context,
    )
    .await
}

pub async fn plan(mail: Arc<Mail>, input: MoveInput, context: Context) -> Result<Planned> {
    let (locators, mut plan) = mail.plan_change("Move", &input.ids, &context).await?;
    let destinations = |directory: &Directory| -> Result<Vec<Option<Mailbox>>> {
        let of = |locator: &Locator| {
            locator
                .mailbox(directory)
                .ok()
                .map(|source| destination(directory, source, &input.mailbox).cloned())
                .transpose()
        };
        locators.iter().map(of).collect()
    };
    let (_, destinations) = mail.resolve(&context, destinations).await?;
    for destination in destinations.iter().flatten() {
        let target = ("Into", destination.full_path.clone());
        if !plan.targets.contains(&target) {
            plan.targets.push(target);
        }
    }
    // A rule about trashing must hold for a move to the trash.
    if destinations
        .iter()
        .flatten()
        .any(|mailbox| mailbox.role == Some(Role::Trash))
    {
        plan.acts_as("mail.trash");
    }
    Ok(plan.committing(async move {
        let directory = mail.fresh_directory(&context).await?;
        let mut session = mail.session(&context).await?;
        let mut outcomes = Vec::new();
        for (&locator, planned) in locators.iter().zip(destinations) {
            let work = async {
                halts(&outcomes)?;
                let key = planned.ok_or_else(|| locator.gone())?.key;
                let destination = directory.visible().find(|mailbox| mailbox.key == key);
                let destination = destination
                    .ok_or_else(|| Error::not_found("The mailbox to move it to has gone."))?;
                move_one(&mail, &mut session, &directory, locator, destination).await
            };
            let outcome = work.await;
            outcomes.push(outcome);
        }
        let note =
            "From now on use `new_id`, not `id`. Where it is absent, search its mailbox for it.";
        let batch = Batch::of(&Locator::ids(&locators), outcomes)?;
        Ok(Output::of(&batch).with_notes([note.to_owned()]))
    }))
}

/// A message leaves its account only for a mailbox that is named with its own account.
fn destination<'a>(directory: &'a Directory, source: &Mailbox, given: &str) -> Result<&'a Mailbox> {
    let mut whole = directory
        .visible()
        .filter(|mailbox| fold(&mailbox.full_path) == fold(given));
    // Two accounts can have one name.
    let found = match (whole.next(), whole.next()) {
        (Some(only), None) => only,
        _ => in_own_account(directory, source, given)?,
    };
    if OUTBOXES.contains(&found.leaf()) {
        return Err(Error::refused(format!(
            "Mail sends what is in {}, so nothing is moved there. Use mail.send.",
            quoted(&found.full_path)
        )));
    }
    Ok(found)
}

/// Gmail has no Archive, so there All Mail stands in for it.
fn in_own_account<'a>(
    directory: &'a Directory,
    source: &Mailbox,
    given: &str,
) -> Result<&'a Mailbox> {
    let all_mail = match directory.named(given, Some(&source.account)) {
        Err(error) if error.kind == ErrorKind::NotFound && fold(given) == "archive" => {
            directory.all_mail(&source.account).ok_or(error)?
        }
        named => return Ok(named?[0]),
    };
    // From a label, the move would take that label off and leave it in the inbox.
    if source.role != Some(Role::Inbox) {
        return Err(Error::bad_input(format!(
            "Nothing was moved. In Gmail, to archive is to leave the inbox, and an id is from {}. Use only ids from a search of the inbox.",
            quoted(&source.full_path)
        )));
    }
    Ok(all_mail)
}

async fn move_one(
    mail: &Mail,
    session: &mut Session,
    directory: &Arc<Directory>,
    locator: Locator,
    destination: &Mailbox,
) -> Result<Moved> {
    let source = locator.mailbox(directory)?;
    let message = mail.reach(session, directory, locator).await?;
    let whereabouts = [Op::get(message.to("mailbox"))];
    let before = session
        .all(&[
            Op::get(message.to("mailbox")),
            Op::get(destination.object()?.to("name")),
        ])
        .await
        .map_err(|error| or_gone(error, locator))?;
    // It is reached by position, and a mailbox can come or go during a long batch.
    if !destination.is_named(&before[1]) {
        return Err(Error::failed(
            "Mail's mailboxes changed, so it was not moved. Try again.",
        ));
    }
    let is_in_source = || async move {
        let found = mail.indexed(directory, move |index| {
            index.is_in(locator.row, locator.mailbox)
        });
        Result::Ok(found.await?.ok().flatten())
    };
    // Mail may find a number through a mailbox that it has left. Or `source` is one of its labels.
    let own = directory.referred_to(&before[0]);
    if own.is_some_and(|own| own.key != source.key)
        && !is_in_source()
            .await?
            .unwrap_or(source.key != destination.key)
    {
        return Err(locator.gone());
    }
    if source.key == destination.key {
        return Ok(Moved {
            id: locator.to_string(),
            mailbox: source.full_path.clone(),
            unchanged: true,
            ..Moved::default()
        });
    }
    let header = mail
        .indexed(directory, move |index| index.header_key(locator.row))
        .await?
        .ok()
        .flatten();
    let command = Op::command(
        "move",
        Some(message.into()),
        [("to", destination.object()?.into())],
    );
    session.one(command).await?;
    let all_mail = directory.all_mail(&source.account);
    let stays_in_all_mail = all_mail.is_some_and(|all| all.key == source.key)
        && destination.account == source.account
        && !destination.is_discarded();
    for pause in PAUSES_MS {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        let answer = session
            .each(&whereabouts)
            .await
            .map_err(Error::unconfirmed)?
            .pop();
        let has_left = match answer {
            Some(Ok(now)) => {
                before[0] != now
                    && directory
                        .referred_to(&now)
                        .is_some_and(|now| now.key == destination.key)
            }
            Some(Err(error)) if !error.is_missing_object() => {
                return Err(Error::unconfirmed(error.explain("Mail")));
            }
            _ => true,
        };
        let (key, mut copy) = (destination.key, None);
        if let Some(header) = header {
            let found = mail.indexed(directory, move |index| index.copy_in(header, key));
            copy = found.await?.ok().flatten();
        }
        // Mail's answer can lag, and Gmail keeps a message in All Mail whatever its labels.
        if has_left
            || (copy.is_some() && (stays_in_all_mail || is_in_source().await? == Some(false)))
        {
            return Ok(Moved {
                id: locator.to_string(),
                mailbox: destination.full_path.clone(),
                unchanged: false,
                previous: Some(Previous {
                    mailbox: source.full_path.clone(),
                }),
                new_id: copy.map(|copy| copy.locator().to_string()),
            });
        }
    }
    if header.is_none() && directory.is_gmail(&source.account) {
        return Err(Error::failed(
            "Mail took the command, but only its index tells a Gmail message's labels, so it may or may not have moved. Search before trying again.",
        ));
    }
    Err(Error::new(
        ErrorKind::Failed,
        format!(
            "Mail did not move it: it is still in {}, unharmed. Gmail may have added a label instead, and a slow server may yet move it, so search before trying again.",
            quoted(&source.full_path)
        ),
    ))
}
