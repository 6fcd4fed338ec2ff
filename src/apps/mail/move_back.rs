//! `mail.move_back`, which only an undo calls: returns each message to the mailbox that it came from,
//! with its Gmail labels.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Mail;
use super::directory::Directory;
use super::edit::{Access, Change};
use super::identity::Identity;
use super::mover::{self, Back, MOVE, MOVE_BACK, Move, Moved};
use super::retrace::Sought;
use crate::action::{Action, Context, Planned};
use crate::apps::kit::{Batch, Edit};
use crate::error::{Error, Result};
use crate::macos::Backoff;
use crate::macos::apple_events::Op;
use crate::policy::{Effect, Plan};
use crate::text::{counted, quoted};

pub fn action(mail: &Arc<Mail>) -> Action {
    let description = "Move emails back to where they were.";
    Action::new(MOVE_BACK, Effect::Write, description, mail, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    messages: Vec<Back>,
}

fn move_for(directory: &Directory, back: &Back) -> Result<Move> {
    let mailbox = |key| {
        let error = || Error::not_found("Its mailbox has been renamed or deleted, or is hidden.");
        directory.by_key(key).ok_or_else(error)
    };
    let mut planned = Move::new(directory, mailbox(back.trace.mailbox)?, mailbox(back.to)?)?;
    planned.identity = Some(back.trace.identity.clone());
    planned.known_as = Some(back.trace.id.clone());
    Ok(planned)
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Moved>>> {
    let messages = input.messages;
    let moves_in = |it: &Directory| Vec::from_iter(messages.iter().map(|back| move_for(it, back)));
    let fits = |directory: &Directory| moves_in(directory).iter().all(Result::is_ok);
    let directory = mail.directory_that(&context, fits).await?;
    let moves = moves_in(&directory);
    let summary = format!("Move {} back in Mail", counted(messages.len(), "message"));
    let mut plan = Plan::new(Effect::Write, summary);
    plan.acts_as(MOVE).changes_items(messages.len());
    mover::describe(&mut plan, moves.iter().flatten(), &directory, &context);
    Ok(plan.commit(async move {
        let sought = messages.iter().map(|back| Sought::new(&back.trace));
        let mut sought = sought.collect::<Result<Vec<_>>>()?;
        let mut access = Access::open(&mail, context.clone()).await?;
        access.find_at_home(&mut sought).await?;
        let change = |(details, (back, sought)): (Result<Move>, (&Back, &Sought))| {
            let details = details?;
            let locator = sought.found.ok_or_else(|| {
                let mailbox = quoted(&details.source.full_path);
                Error::failed(format!(
                    "It is no longer in {mailbox}, so it was left as it is."
                ))
            })?;
            context.check_untouched(&back.trace.id, || locator.mailbox)?;
            Ok(Change::new(locator, details))
        };
        let changes = (moves.into_iter().zip(messages.iter().zip(&sought))).map(change);
        let changes = Vec::from_iter(changes);
        let names = Vec::from_iter(messages.iter().map(|it| it.trace.identity.name().into()));
        let directory = Arc::clone(&access.directory);
        let output = mover::apply(access, Edit::new(names, changes)?).await?;
        let mut labelled = Vec::new();
        for (at, back) in messages.into_iter().enumerate() {
            if !back.labels.is_empty() && output.failure_of(at).is_none() {
                labelled.push(back);
            }
        }
        if labelled.is_empty() {
            return Ok(output);
        }
        // The messages have moved by now, so a failure here must not fail them.
        let relabelling = async {
            let access = Access::with(&mail, Arc::clone(&directory), context).await?;
            relabel(access, &labelled).await
        };
        let regained = relabelling.await.unwrap_or_default();
        Ok(output.with_notes(missing_labels(&directory, &labelled, &regained)))
    }))
}

/// Gives messages that have been moved back their labels, and returns those that each then has. In
/// Gmail, copying a message to a mailbox only adds that label.
async fn relabel(mut access: Access<'_>, messages: &[Back]) -> Result<Vec<Vec<u32>>> {
    let (mut sought, mut asked) = (Vec::new(), Vec::<(Identity, _)>::new());
    for back in messages {
        let mut trace = back.trace.clone();
        trace.mailbox = back.to;
        sought.push(Sought::new(&trace)?);
        asked.push((trace.identity, back.labels.clone()));
    }
    let mut backoff = Backoff::default();
    while sought.iter().any(|it| it.found.is_none()) && backoff.wait().await {
        access.find_at_home(&mut sought).await?;
    }
    let (directory, mut copies) = (Arc::clone(&access.directory), Vec::new());
    for (back, sought) in messages.iter().zip(&sought) {
        let Some(locator) = sought.found else {
            continue;
        };
        let message = access.reach(locator).await?;
        for label in back.labels.iter().filter_map(|key| directory.by_key(*key)) {
            let to = [("to", label.object()?.into())];
            copies.push(Op::command("duplicate", Some(message.clone().into()), to).may_fail());
        }
    }
    access.session.each(&copies).await?;
    let (mut backoff, mut regained) = (Backoff::default(), Vec::new());
    while backoff.wait().await {
        regained = access.labels_among(&asked).await?;
        if missing_labels(&directory, messages, &regained).is_empty() {
            break;
        }
    }
    Ok(regained)
}

/// Returns a note for each message that lacks one of its labels.
fn missing_labels(directory: &Directory, messages: &[Back], regained: &[Vec<u32>]) -> Vec<String> {
    let note = |(at, back): (usize, &Back)| {
        let is_missing = |key: &&u32| regained.get(at).is_none_or(|has| !has.contains(key));
        let name = |key: &u32| {
            let label = directory.by_key(*key);
            label.map_or("one that has gone".to_owned(), |it| quoted(&it.full_path))
        };
        let names = Vec::from_iter(back.labels.iter().filter(is_missing).map(name));
        let (subject, names) = (quoted(back.trace.identity.name()), names.join(", "));
        (!names.is_empty())
            .then(|| format!("{subject} is back, but does not show these labels again: {names}."))
    };
    messages.iter().enumerate().filter_map(note).collect()
}
