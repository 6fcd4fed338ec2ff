//! `mail.move` and `mail.trash`. Mail's `delete` can be permanent, and copying and then deleting
//! loses Gmail's messages, so both only ever move.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Mail;
use super::directory::{Directory, Mailbox, Role};
use super::edit::{self, Access};
use super::mover::{self, MOVE, Move, Moved, TRASH};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::{Batch, Resolver};
use crate::error::{Error, ErrorKind, Result};
use crate::policy::Effect;
use crate::text::{fold, quoted};

pub fn move_action(mail: &Arc<Mail>) -> Action {
    Action::new(MOVE, Effect::Write, "Move emails to a mailbox.", mail, plan)
        .keywords("e-mail archive file away folder label sort organise tidy inbox restore")
}

pub fn trash_action(mail: &Arc<Mail>) -> Action {
    let description = "Move emails to the trash.";
    Action::new(TRASH, Effect::Write, description, mail, plan_trash)
        .keywords("e-mail delete remove bin discard get rid clear inbox newsletters")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
    /// A mailbox in each message's own account, such as Archive, inbox or junk, or a whole path that starts with an account.
    mailbox: String,
}

#[derive(Deserialize, JsonSchema)]
struct TrashInput {
    /// Ids from a search, or `selected`.
    ids: Vec<String>,
}

async fn plan_trash(
    mail: Arc<Mail>,
    TrashInput { ids }: TrashInput,
    context: Context,
) -> Result<Planned<Batch<Moved>>> {
    let mailbox = Role::Trash.name().to_owned();
    plan(mail, Input { ids, mailbox }, context).await
}

async fn plan(mail: Arc<Mail>, input: Input, context: Context) -> Result<Planned<Batch<Moved>>> {
    let move_from = |directory: &Directory, source: &Mailbox| {
        Move::new(
            directory,
            source,
            destination(directory, source, &input.mailbox)?,
        )
    };
    let (edit, mut plan) = edit::plan(&mail, "Move", &input.ids, &context, move_from).await?;
    let directory = mail.directory(&context).await?;
    let moves = edit.changes().map(|change| &change.details);
    mover::describe(&mut plan, moves, &directory, &context);
    Ok(plan.commit(async move {
        let access = Access::open(&mail, context).await?;
        let note =
            "From now on use `new_id`, not `id`. Where it is absent, search its mailbox for it.";
        Ok(mover::apply(access, edit).await?.with_notes([note]))
    }))
}

/// Finds the mailbox to move to. It is in the message's own account, unless `given` is a whole path
/// that starts with another account.
fn destination<'a>(directory: &'a Directory, source: &Mailbox, given: &str) -> Result<&'a Mailbox> {
    let whole = Resolver::new("mailbox", directory.visible(), |it| &it.full_path);
    match whole.matching(given)[..] {
        [only] => Ok(only),
        // Several mailboxes fit if two accounts have the same name.
        _ => in_own_account(directory, source, given),
    }
}

/// Finds the mailbox in the source's account. In Gmail, All Mail stands in for Archive.
fn in_own_account<'a>(
    directory: &'a Directory,
    source: &Mailbox,
    given: &str,
) -> Result<&'a Mailbox> {
    let all_mail = match directory.named(given, Some(&source.account)) {
        Err(error) if error.kind == ErrorKind::NotFound && fold(given) == "archive" => {
            directory.all_mail(&source.account).ok_or(error)?
        }
        Err(_) if source.account.is_empty() && given == Role::Trash.name() => {
            return Err(Error::not_found(
                "It is in On My Mac, which has no trash mailbox. The user can delete it in Mail.",
            ));
        }
        named => return Ok(named?[0]),
    };
    // From a label, the move would take that label off and leave the message in the inbox.
    if source.role != Some(Role::Inbox) {
        return Err(Error::bad_input(format!(
            "It was not moved. In Gmail, to archive is to leave the inbox, and this id is from {}. \
             Use only ids from a search of the inbox.",
            quoted(&source.full_path)
        )));
    }
    Ok(all_mail)
}
