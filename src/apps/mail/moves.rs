//! `mail.move` and `mail.trash`. Mail's `delete` can be permanent, and copying and then deleting
//! loses Gmail's messages, so both only ever move.

use std::collections::BTreeSet;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Mail;
use super::directory::{Directory, Mailbox, Role};
use super::edit::{self, Access, Change};
use super::index::{Index, Read};
use super::locator::Locator;
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Batch, Editor, ReadBack, Resolver, Undo};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::Effect;
use crate::text::{fold, quoted};

const MOVE: &str = "mail.move";
pub const TRASH: &str = "mail.trash";
/// The mailboxes whose messages Mail sends.
const OUTBOXES: [&str; 2] = ["Outbox", "SendLater"];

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

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Moved {
    /// As it was before the move. Use `new_id` from now on.
    id: String,
    mailbox: String,
    #[serde(flatten)]
    undo: Undo<Previous>,
    new_id: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Previous {
    mailbox: String,
}

#[derive(Clone)]
struct Move {
    source: Mailbox,
    destination: Mailbox,
    /// The address of the destination's account, by which `to:` rules know it.
    address: Option<String>,
    /// Mail's reference to the message's mailbox before the move.
    home: Value,
    /// The key by which the index finds the message again, or None if the index cannot be read.
    header_key: Option<i64>,
    /// The keys of the message's Gmail labels before the move.
    labels: Vec<u32>,
}

impl Move {
    /// Whether the move gives the message to a server that does not have it.
    fn is_upload(&self) -> bool {
        !self.destination.account.is_empty() && self.destination.account != self.source.account
    }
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
        let destination = destination(directory, source, &input.mailbox)?.clone();
        let account = (directory.accounts.iter()).find(|it| it.id == destination.account);
        Ok(Move {
            source: source.clone(),
            address: account.and_then(|it| it.addresses.first().cloned()),
            destination,
            home: Value::Null,
            header_key: None,
            labels: Vec::new(),
        })
    };
    let (edit, mut plan) = edit::plan(&mail, "Move", &input.ids, &context, move_from).await?;
    let destinations = Vec::from_iter(edit.changes().map(|change| &change.details.destination));
    let paths = BTreeSet::from_iter(destinations.iter().map(|it| &it.full_path));
    plan.add_targets("Into", paths);
    let to_other_servers = edit.changes().map(|change| &change.details);
    let to_other_servers = Vec::from_iter(to_other_servers.filter(|it| it.is_upload()));
    if !to_other_servers.is_empty() {
        plan.add_effect(Effect::Send)
            .extend_summary(" to another account")
            .add_recipients(to_other_servers.iter().flat_map(|it| it.address.clone()));
    }
    // A rule about trashing must hold for a move to the trash.
    if destinations.iter().any(|it| it.role == Some(Role::Trash)) {
        plan.acts_as(TRASH);
    }
    Ok(plan.commit(async move {
        let open = |context| async { Access::open(&mail, context).await.map(Mover) };
        let note =
            "From now on use `new_id`, not `id`. Where it is absent, search its mailbox for it.";
        Ok(edit.apply(&context, open).await?.with_notes([note]))
    }))
}

/// Finds the mailbox to move to. It is in the message's own account, unless `given` is a whole path
/// that starts with another account.
fn destination<'a>(directory: &'a Directory, source: &Mailbox, given: &str) -> Result<&'a Mailbox> {
    let whole = Resolver::new("mailbox", directory.visible(), |it| &it.full_path);
    let found = match whole.matching(given)[..] {
        [only] => only,
        // Several mailboxes fit if two accounts have the same name.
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

struct Mover<'a>(Access<'a>);

impl Mover<'_> {
    /// Returns the index's answer, or None if the index cannot be read or does not know.
    async fn ask_index<T: Send + 'static>(
        &mut self,
        ask: impl FnOnce(&mut Index) -> Read<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        let answer = self.0.mail.indexed(&self.0.directory, ask).await?;
        Ok(answer.ok().flatten())
    }

    async fn is_in_source(&mut self, Locator { row, mailbox }: Locator) -> Result<Option<bool>> {
        self.ask_index(move |index| index.is_in(row, mailbox)).await
    }

    /// Whether Mail says that the message is no longer where it was.
    async fn has_left(&mut self, change: &Change<Move>) -> Result<bool> {
        let read = Op::get(change.message.to("mailbox"));
        match self.0.session.try_one(read).await? {
            Ok(now) => {
                let mailbox = self.0.directory.referred_to(&now);
                let has_arrived =
                    mailbox.is_some_and(|it| it.key == change.details.destination.key);
                Ok(has_arrived && now != change.details.home)
            }
            Err(error) if error.is_missing_object() => Ok(true),
            Err(error) => Err(error.explain("Mail")),
        }
    }

    /// Returns the move that undoes this move, if any. It needs `moved`, the message's new place.
    fn inverse(&self, details: &Move, moved: Option<Locator>) -> Option<Inverse> {
        let (directory, from, to) = (&self.0.directory, &details.source, &details.destination);
        let mut moved = moved?;
        if details.labels.contains(&to.key) {
            // The message already had that label and must keep it. A move from All Mail only adds a
            // label.
            moved.mailbox = directory.all_mail(&from.account)?.key;
        } else if (to.is_discarded() || to.account != from.account)
            && details.labels.iter().any(|label| *label != from.key)
        {
            // The message's other labels have gone too, and a move gives back only one label.
            return None;
        }
        let back = destination(directory, to, &from.full_path).ok()?;
        let arguments = json!({"ids": [moved.to_string()], "mailbox": from.full_path});
        (back.key == from.key).then(|| Inverse::call(MOVE, arguments))
    }
}

impl Editor for Mover<'_> {
    type Change = Change<Move>;
    type Done = Moved;

    async fn is_current(&mut self, change: &mut Change<Move>) -> Result<bool> {
        let (locator, details) = (change.locator, &mut change.details);
        let directory = Arc::clone(&self.0.directory);
        change.message = self.0.reach(locator).await?;
        let Some(destination) = directory.by_key(details.destination.key) else {
            return Ok(false);
        };
        let reads = [
            change.message.to("mailbox"),
            destination.object()?.to("name"),
        ];
        let before = self.0.session.all(&reads.map(Op::get)).await;
        let before = before.map_err(|error| locator.or_gone(error))?;
        // The destination is reached by position, and a mailbox can come or go during a long batch.
        if !destination.is_named(&before[1]) {
            return Err(Error::failed(
                "Mail's mailboxes changed, so it was not moved. Try again.",
            ));
        }
        // If Mail names another mailbox than the id does, either the message has moved and Mail
        // still finds it by its old number, or the id names one of its Gmail labels.
        let home = directory.referred_to(&before[0]);
        let is_move = destination.key != locator.mailbox;
        // The plan's effect rests on the id's account, and a label is never in another one.
        let is_elsewhere = home.is_some_and(|home| home.account != details.source.account);
        if is_elsewhere
            || home.is_some_and(|home| home.key != locator.mailbox)
                && !self.is_in_source(locator).await?.unwrap_or(is_move)
        {
            return Err(locator.gone());
        }
        (details.destination, details.home) = (destination.clone(), before[0].clone());
        Ok(true)
    }

    async fn write(&mut self, change: &mut Change<Move>) -> Result<()> {
        let (row, details) = (change.locator.row, &mut change.details);
        if details.source.key == details.destination.key {
            return Ok(());
        }
        let known =
            self.ask_index(move |index| Ok(Some((index.header_key(row)?, index.labels(row)?))));
        (details.header_key, details.labels) = known.await?.unwrap_or_default();
        let to = [("to", details.destination.object()?.into())];
        let command = Op::command("move", Some(change.message.clone().into()), to);
        self.0.session.one(command).await.map(drop)
    }

    async fn read_back(&mut self, change: &Change<Move>) -> Result<ReadBack<Moved>> {
        let details = &change.details;
        let (from, to) = (&details.source, &details.destination);
        let mailbox = from.full_path.clone();
        let mut moved = Moved {
            id: change.locator.to_string(),
            mailbox: to.full_path.clone(),
            undo: Undo::of((from.key != to.key).then_some(Previous { mailbox })),
            new_id: None,
        };
        if moved.undo.unchanged {
            return Ok(ReadBack::Applied(moved, Inverse::NOTHING));
        }
        let has_left = self.has_left(change).await?;
        let (key, mut copy) = (to.key, None);
        if let Some(header) = details.header_key {
            copy = self.ask_index(move |it| it.copy_in(header, key)).await?;
        }
        // Mail's answer can lag, and Gmail keeps a message in All Mail whatever its labels.
        let all_mail = self.0.directory.all_mail(&from.account);
        let stays_in_all_mail = all_mail.is_some_and(|all| all.key == from.key)
            && to.account == from.account
            && !to.is_discarded();
        if has_left
            || copy.is_some()
                && (stays_in_all_mail || self.is_in_source(change.locator).await? == Some(false))
        {
            moved.new_id = copy.map(|copy| copy.to_string());
            let inverse = self.inverse(details, copy).unwrap_or(Inverse::Irreversible);
            return Ok(ReadBack::Applied(moved, inverse));
        }
        if details.header_key.is_none() && self.0.directory.is_gmail(&from.account) {
            return Ok(ReadBack::Pending(Error::failed(
                "Mail took the command, but only its index tells a Gmail message's labels, so it \
                 may or may not have moved. Search before trying again.",
            )));
        }
        Ok(ReadBack::Pending(Error::failed(format!(
            "Mail did not move it: it is still in {}, unharmed. Gmail may have added a label \
             instead, and a slow server may yet move it, so search before trying again.",
            quoted(&from.full_path)
        ))))
    }
}
