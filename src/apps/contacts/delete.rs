//! `contacts.delete`. Contacts has no trash, so the result holds what each card said.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::card::{Card, Contact};
use super::directory::{Directory, Named};
use super::{APP, people, save};
use crate::action::{Action, Context, Inverse, Planned, State};
use crate::apps::kit::{Batch, Edit, Editor, Mac, ReadBack, check_batch_size, per_item};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Effect, Plan};
use crate::text::{counted, one_line};

const ID: &str = "contacts.delete";
/// How a vCard's lines begin for the things that we neither read nor set.
const UNSEEN: [&str; 3] = ["PHOTO", "X-PHONETIC", "X-PRONUNCIATION"];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Delete contacts for good.";
    Action::new(ID, Effect::Delete, description, mac, plan)
        .keywords("remove erase person card duplicate address book")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Ids or names.
    ids: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    #[serde(flatten)]
    person: Named,
    deleted: Contact,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Batch<Deleted>>> {
    check_batch_size(input.ids.len())?;
    let mut session = APP.session_to_plan(&mac, &context).await?;
    let (mut directory, mut cards) = (Directory::new(&mac, &context), Vec::new());
    for person in directory.each(&mut session, &input.ids).await? {
        cards.push(match person {
            Ok(person) => per_item(Card::read(&mut session, &person.id).await)?,
            Err(error) => Err(error),
        });
    }
    let edit = Edit::new(input.ids, cards)?.without_repeats(|card| card.id.clone());
    let count = edit.changes().count();
    let summary = format!(
        "Delete {} for good, on every device",
        counted(count, "contact")
    );
    let mut plan = Plan::new(Effect::Delete, summary);
    plan.changes_items(count)
        .add_items("Contact", edit.changes().map(headline));
    Ok(plan.commit(async move {
        let mac = &*mac;
        let open = |context| async move {
            let session = APP.session(mac, &context).await?;
            Ok(CardDeleter { session, context })
        };
        edit.apply(&context, open).await
    }))
}

/// The name and the first entry, since a name alone would not tell two cards apart.
fn headline(card: &Card) -> String {
    match card.entries.first() {
        Some(entry) => one_line(&format!("{}, {}", card.name(), entry.content())),
        None => one_line(card.name()),
    }
}

/// Adds the card's text to an error of unknown outcome, as that may be the last copy.
fn with_card(mut error: Error, card: &Card) -> Error {
    if error.kind == ErrorKind::OutcomeUnknown {
        error.message += &format!(" The card was: {}", json!(card.shown()));
    }
    error
}

/// Returns the inverse of making a card.
pub fn inverse_of_new(card: &Card) -> Inverse {
    let left = State::of(&state(card, false));
    Inverse::call(ID, json!({"ids": [card.id]})).of(&card.id, card.name(), left)
}

/// What must be as it was for a new card to be deleted.
fn state(card: &Card, has_unseen: bool) -> serde_json::Value {
    json!([card.shown().details, has_unseen])
}

struct CardDeleter {
    session: Session,
    context: Context,
}

impl Editor for CardDeleter {
    type Change = Card;
    type Done = Deleted;

    /// The result must hold the card as it is now, after any dialog.
    async fn is_current(&mut self, card: &mut Card) -> Result<bool> {
        let agreed = headline(card);
        *card = Card::read(&mut self.session, &card.id).await?;
        if self.context.is_undo() {
            let vcard = self
                .session
                .get(people().id(card.id.as_str()).to("vcard"))
                .await?;
            let mut lines = vcard.text().unwrap_or_default().lines();
            let has_unseen = lines.any(|line| UNSEEN.iter().any(|it| line.starts_with(it)));
            self.context
                .check_untouched(&card.id, || state(card, has_unseen))?;
        }
        Ok(headline(card) == agreed)
    }

    async fn write(&mut self, card: &mut Card) -> Result<()> {
        let deleted =
            save::apply_whole(&mut self.session, Op::delete(people().id(card.id.as_str()))).await;
        deleted.map(drop).map_err(|error| with_card(error, card))
    }

    async fn read_back(&mut self, card: &Card) -> Result<ReadBack<Deleted>> {
        let (id, name) = (card.id.clone(), card.name().to_owned());
        let (person, deleted) = (Named { id, name }, card.shown());
        let object = people().id(card.id.as_str());
        let gone = confirm_gone(&mut self.session, object, Deleted { person, deleted }).await;
        gone.map_err(|error| with_card(error.unconfirmed(), card))
    }
}

/// Reads back the deletion of a card or a group. No action can bring either back into its account.
pub async fn confirm_gone<Done>(
    session: &mut Session,
    object: Path,
    done: Done,
) -> Result<ReadBack<Done>> {
    Ok(match session.get(object.to("id")).await {
        Err(error) if error.kind != ErrorKind::NotFound => return Err(error),
        Err(_) | Ok(Value::Null) => ReadBack::Applied(done, Inverse::Irreversible),
        Ok(_) => ReadBack::Ignored(Error::failed(
            "Contacts did not delete it. It may be read-only.",
        )),
    })
}
