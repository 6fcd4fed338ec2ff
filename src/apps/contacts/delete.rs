//! `contacts.delete`. Contacts has no trash, so the result holds what each card said.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::card::Card;
use super::directory;
use super::directory::{Directory, Named, people};
use super::shape::Contact;
use super::{planning_session, saving, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::{Batch, batch};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Effect;
use crate::text::{counted, one_line};

const MAX_AT_ONCE: usize = 25;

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

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if !(1..=MAX_AT_ONCE).contains(&input.ids.len()) {
        return Err(Error::bad_input(format!(
            "Give from 1 to {MAX_AT_ONCE} `ids`."
        )));
    }
    let mut planning = planning_session(&mac, &context).await?;
    let (mut directory, mut cards) = (Directory::new(&mac), Vec::<Card>::new());
    let mut names = Vec::new();
    for given in input.ids {
        let person = directory.one(&mut planning, &given).await?;
        if cards.iter().all(|card| card.id != person.id) {
            cards.push(Card::read(&mut planning, &person.id).await?);
            names.push(given);
        }
    }
    // A name alone would not tell two cards apart.
    let target = |card: &Card| {
        let first = card
            .entries
            .first()
            .map(|entry| format!(", {}", entry.content()));
        (
            "Contact",
            one_line(&format!("{}{}", card.name(), first.unwrap_or_default())),
        )
    };
    let targets: Vec<_> = cards.iter().map(target).collect();
    let summary = format!(
        "Delete {} for good, on every device",
        counted(cards.len(), "contact")
    );
    let commit = async move {
        let mut session = session(&mac, &context).await?;
        let mut outcomes = Vec::new();
        for card in &cards {
            outcomes.push(match batch::halts(&outcomes) {
                Ok(()) => delete_card(&mut session, card).await,
                Err(halt) => Err(halt),
            });
        }
        Ok(Output::of(&Batch::of(&names, outcomes)?))
    };
    let mut plan = Planned::legacy(Effect::Delete, summary, commit);
    (plan.items_changed, plan.reads_content) = (targets.len(), true);
    plan.targets = targets;
    Ok(plan)
}

async fn delete_card(session: &mut Session, card: &Card) -> Result<Deleted> {
    // Contacts has no trash, so the result must hold the card as it is now, after any dialog.
    let card = Card::read(session, &card.id).await?;
    let deleted = card.shown();
    match delete_object(session, people().id(card.id.as_str())).await {
        Ok(()) => {
            let name = card.name().to_owned();
            Ok(Deleted {
                person: Named { id: card.id, name },
                deleted,
            })
        }
        Err(error) if error.kind == ErrorKind::OutcomeUnknown => Err(Error::new(
            error.kind,
            format!("{error} The card was: {}", json!(deleted)),
        )),
        Err(error) => Err(error),
    }
}

/// Deletes a card or a group, saves, and sees that it has gone.
pub async fn delete_object(session: &mut Session, object: Path) -> Result<()> {
    saving::apply(session, &[Op::delete(object.clone())])
        .await?
        .whole()?;
    if directory::exists(session, &object)
        .await
        .map_err(Error::unconfirmed)?
    {
        return Err(Error::failed(
            "Contacts did not delete it. It may be read-only.",
        ));
    }
    Ok(())
}
