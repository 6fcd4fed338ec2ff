//! Moves messages, confirms each move and gives its inverse. Moving, trashing and undoing share it.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::by_date::{self, Expected};
use super::directory::{Directory, Mailbox, Role};
use super::edit::{Access, Change};
use super::identity::{Identity, Trace};
use super::index::{Index, Read};
use super::locator::Locator;
use crate::action::{Context, Inverse, Output, State};
use crate::apps::kit::{Batch, Edit, Editor, ReadBack, Undo, per_item};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::{Effect, Plan};
use crate::text::quoted;

pub const MOVE: &str = "mail.move";
pub const TRASH: &str = "mail.trash";
pub const MOVE_BACK: &str = "mail.move_back";
/// The mailboxes whose messages Mail sends.
const OUTBOXES: [&str; 2] = ["Outbox", "SendLater"];

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Moved {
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

/// How to undo the move of one message. The journal stores it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Back {
    pub trace: Trace,
    /// The key of the mailbox that it came from.
    pub to: u32,
    /// The keys of the Gmail labels that it had, and that moving it back leaves it without.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<u32>,
}

#[derive(Clone)]
pub struct Move {
    pub source: Mailbox,
    destination: Mailbox,
    /// The address of the destination's account, by which `to:` rules know it.
    address: Option<String>,
    /// Mail's reference to the message's mailbox before the move.
    home: Value,
    /// The key by which the index finds the message again, or None if the index cannot be read.
    header_key: Option<i64>,
    /// It is read before the move, unless the planner has it.
    pub identity: Option<Identity>,
    /// In an undo, the id that the journal has for the message.
    pub known_as: Option<String>,
    /// The value for [`Back::labels`].
    labels: Vec<u32>,
}

impl Move {
    pub fn new(directory: &Directory, source: &Mailbox, destination: &Mailbox) -> Result<Self> {
        if is_outbox(destination) {
            return Err(Error::refused(format!(
                "Mail sends what is in {}, so nothing is moved there. Use mail.send.",
                quoted(&destination.full_path)
            )));
        }
        let account = (directory.accounts.iter()).find(|it| it.id == destination.account);
        Ok(Self {
            source: source.clone(),
            destination: destination.clone(),
            address: account.and_then(|it| it.addresses.first().cloned()),
            home: Value::Null,
            header_key: None,
            identity: None,
            known_as: None,
            labels: Vec::new(),
        })
    }

    /// Whether the move gives the message to a server that does not have it.
    fn is_upload(&self) -> bool {
        !self.destination.account.is_empty() && self.destination.account != self.source.account
    }

    /// Returns the Gmail labels that this move and the move back would take off, if it has them.
    fn labels_at_risk(&self, directory: &Directory) -> Vec<u32> {
        let (from, to) = (&self.source, &self.destination);
        if from.key == to.key || from.is_discarded() || from.role == Some(Role::Drafts) {
            return Vec::new();
        }
        let loses_all = to.is_discarded() || to.account != from.account;
        let keys = directory.labels(&from.account).into_iter().map(|it| it.key);
        Vec::from_iter(keys.filter(|key| *key != from.key && (loses_all || *key == to.key)))
    }
}

fn is_outbox(mailbox: &Mailbox) -> bool {
    OUTBOXES.contains(&mailbox.leaf())
}

/// Adds to a plan where its moves lead, and the effects that follow from that.
pub fn describe<'a>(
    plan: &mut Plan,
    moves: impl Iterator<Item = &'a Move>,
    directory: &Directory,
    context: &Context,
) {
    let moves = Vec::from_iter(moves);
    for mailbox in moves.iter().flat_map(|it| [&it.source, &it.destination]) {
        directory.note_place(mailbox, context);
    }
    let paths = BTreeSet::from_iter(moves.iter().map(|it| &it.destination.full_path));
    plan.add_targets("Into", paths);
    let to_other_servers = Vec::from_iter(moves.iter().filter(|it| it.is_upload()));
    if !to_other_servers.is_empty() {
        plan.add_effect(Effect::Send)
            .extend_summary(" to another account")
            .add_recipients(to_other_servers.iter().flat_map(|it| it.address.clone()));
    }
    if moves.iter().any(|it| is_outbox(&it.source)) {
        plan.add_effect(Effect::Delete)
            .add_warning("A message that leaves the Outbox is not sent, and cannot be put back.");
    }
    // A rule about trashing must hold for a move to the trash.
    if (moves.iter()).any(|it| it.destination.role == Some(Role::Trash)) {
        plan.acts_as(TRASH);
    }
}

pub async fn apply(
    mut access: Access<'_>,
    edit: Edit<Change<Move>>,
) -> Result<Output<Batch<Moved>>> {
    let labelled = &read_labels(&mut access, edit.changes().collect()).await?;
    let (mail, context) = (access.mail, access.context.clone());
    let directory = &Arc::clone(&access.directory);
    drop(access);
    let open = |context| async move {
        let access = Access::with(mail, Arc::clone(directory), context).await?;
        Ok(Mover { access, labelled })
    };
    edit.apply(&context, open).await
}

/// The identity of each Gmail message and its [`Back::labels`], by its number.
type Labelled = HashMap<i64, Result<(Identity, Vec<u32>)>>;

/// Reads the labels for the whole batch at once, as without the index each label must be searched.
async fn read_labels(access: &mut Access<'_>, changes: Vec<&Change<Move>>) -> Result<Labelled> {
    let (mut labelled, mut rows, mut asked) = (Labelled::new(), Vec::new(), Vec::new());
    for Change {
        locator, details, ..
    } in changes
    {
        let at_risk = details.labels_at_risk(&access.directory);
        if at_risk.is_empty() {
            continue;
        }
        let identifying = async {
            let mut change = Change::new(*locator, ());
            change.message = access.reach(*locator).await?;
            access.identify(&change).await
        };
        let identity = match &details.identity {
            Some(known) => Ok(known.clone()),
            None => per_item(identifying.await)?,
        };
        match identity {
            Ok(identity) => {
                rows.push(locator.row);
                asked.push((identity, at_risk));
            }
            Err(error) => drop(labelled.insert(locator.row, Err(error))),
        }
    }
    if !asked.is_empty() {
        let labels = access.labels_among(&asked).await?;
        let identities = asked.into_iter().map(|(identity, _)| identity);
        labelled.extend(rows.into_iter().zip(identities.zip(labels).map(Ok)));
    }
    Ok(labelled)
}

struct Mover<'a> {
    access: Access<'a>,
    labelled: &'a Labelled,
}

impl Mover<'_> {
    /// Returns the index's answer, or None if the index cannot be read or does not know.
    async fn ask_index<T: Send + 'static>(
        &mut self,
        ask: impl FnOnce(&mut Index) -> Read<Option<T>> + Send + 'static,
    ) -> Result<Option<T>> {
        let answer = self
            .access
            .mail
            .indexed(&self.access.directory, ask)
            .await?;
        Ok(answer.ok().flatten())
    }

    async fn is_in_source(&mut self, Locator { row, mailbox }: Locator) -> Result<Option<bool>> {
        self.ask_index(move |index| index.is_in(row, mailbox)).await
    }

    /// Asks Mail whether a message in All Mail has the destination as a label. It keeps its number,
    /// but Mail may find that through any mailbox, so unless Mail names that one, it is listed.
    async fn labelled_copy(&mut self, change: &Change<Move>) -> Result<Option<Locator>> {
        let (row, to) = (change.locator.row, &change.details.destination);
        let read = Op::get(to.object()?.to("messages").id(row).to("mailbox"));
        let home = self.access.session.all_or_null(&[read]).await?;
        let home = self.access.directory.referred_to(&home[0]);
        if home.is_some_and(|home| home.key == to.key) {
            return Ok(Some(Locator::new(row, to)));
        }
        let wanted = change.details.identity.as_slice();
        let copies = by_date::copies(&mut self.access.session, to, wanted, Expected::Absent);
        let row = copies.await?.into_iter().flatten().max();
        Ok(row.map(|row| Locator::new(row, to)))
    }

    /// Whether Mail says that the message is no longer where it was.
    async fn has_left(&mut self, change: &Change<Move>) -> Result<bool> {
        let read = Op::get(change.message.to("mailbox"));
        match self.access.session.try_one(read).await? {
            Ok(now) => {
                let mailbox = self.access.directory.referred_to(&now);
                let has_arrived =
                    mailbox.is_some_and(|it| it.key == change.details.destination.key);
                Ok(has_arrived && now != change.details.home)
            }
            Err(error) if error.is_missing_object() => Ok(true),
            Err(error) => Err(error.explain("Mail")),
        }
    }
}

/// Returns what undoes a move. `moved` is the message's new id, if that is known.
fn inverse(change: &Change<Move>, moved: Option<Locator>) -> Inverse {
    let details = &change.details;
    let (from, to) = (&details.source, &details.destination);
    let Some(identity) = details.identity.as_ref().filter(|_| !is_outbox(from)) else {
        return Inverse::Irreversible;
    };
    let id = (moved.unwrap_or(Locator::new(change.locator.row, to))).to_string();
    let back = Back {
        trace: Trace {
            id: id.clone(),
            mailbox: to.key,
            identity: identity.clone(),
        },
        to: from.key,
        labels: details.labels.clone(),
    };
    let inverse = Inverse::call(MOVE_BACK, json!({"messages": [back]}))
        .of(id, identity.name(), State::of(&to.key))
        .batched("messages");
    match (&details.known_as, moved) {
        (None, _) => inverse.formerly(change.locator.to_string()),
        (Some(known), Some(_)) => inverse.formerly(known),
        // An undo's result shows a new id, which must then be a real one.
        (Some(_), None) => inverse,
    }
}

impl Editor for Mover<'_> {
    type Change = Change<Move>;
    type Done = Moved;

    async fn is_current(&mut self, change: &mut Change<Move>) -> Result<bool> {
        let (locator, details) = (change.locator, &mut change.details);
        let directory = Arc::clone(&self.access.directory);
        change.message = self.access.reach(locator).await?;
        let Some(destination) = directory.by_key(details.destination.key) else {
            return Ok(false);
        };
        let reads = [
            change.message.to("mailbox"),
            destination.object()?.to("name"),
        ];
        let before = self.access.session.all(&reads.map(Op::get)).await;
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
        if let Some(labelled) = self.labelled.get(&locator.row) {
            let (identity, labels) = labelled.clone()?;
            (details.identity, details.labels) = (Some(identity), labels);
        }
        if is_move && details.identity.is_none() {
            change.details.identity = Some(self.access.identify(change).await?);
        }
        self.access.note_places(locator).await?;
        Ok(true)
    }

    async fn write(&mut self, change: &mut Change<Move>) -> Result<()> {
        let (row, details) = (change.locator.row, &mut change.details);
        if details.source.key == details.destination.key {
            return Ok(());
        }
        details.header_key = self.ask_index(move |index| index.header_key(row)).await?;
        let to = [("to", details.destination.object()?.into())];
        let command = Op::command("move", Some(change.message.clone().into()), to);
        self.access.session.one(command).await.map(drop)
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
            let is_there = move |copy: &Locator| copy.mailbox == key;
            copy = self
                .ask_index(move |it| Ok(it.copies(header)?.into_iter().find(is_there)))
                .await?;
        }
        // Mail's answer can lag, and Gmail keeps a message in All Mail whatever its labels.
        let all_mail = self.access.directory.all_mail(&from.account);
        let stays_in_all_mail = all_mail.is_some_and(|all| all.key == from.key)
            && to.account == from.account
            && !to.is_discarded();
        if stays_in_all_mail && details.header_key.is_none() {
            copy = self.labelled_copy(change).await?;
        }
        if has_left
            || copy.is_some()
                && (stays_in_all_mail || self.is_in_source(change.locator).await? == Some(false))
        {
            moved.new_id = copy.map(|copy| copy.to_string());
            return Ok(ReadBack::Applied(moved, inverse(change, copy)));
        }
        if details.header_key.is_none() && self.access.directory.is_gmail(&from.account) {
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
