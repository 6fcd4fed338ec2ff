//! Writing to Contacts, and `contacts.save`. Contacts keeps nothing until `save`, and `save`
//! commits whatever anyone has pending.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::APP;
use super::cache::CARDS;
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, NoInput};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Content, Effect, Plan};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Commit unsaved edits in Contacts that block a change. Other actions save by \
        themselves.";
    Action::new("contacts.save", Effect::Unknown, description, mac, plan).keywords("pending")
}

#[derive(Serialize, JsonSchema)]
pub struct Committed {
    saved: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

async fn plan(mac: Arc<Mac>, _: NoInput, context: Context) -> Result<Planned<Committed>> {
    let saved = has_pending(&mut APP.session(&mac, &context).await?).await?;
    let mut plan = APP.read_plan("Save nothing");
    if saved {
        plan = Plan::new(
            Effect::Unknown,
            "Save every pending edit in Contacts, whoever made it",
        );
        plan.add_possible_effect(Effect::Write)
            .add_possible_effect(Effect::Delete);
    }
    Ok(plan.returns(Content::Own).commit(async move {
        let output = Output::new(Committed {
            saved,
            unchanged: !saved,
        });
        if !saved {
            return Ok(output.with_inverse(Inverse::NOTHING));
        }
        save(&mut APP.session(&mac, &context).await?).await?;
        Ok(output.with_inverse(Inverse::Irreversible))
    }))
}

/// What Contacts answered to some changes, as far as it got.
#[derive(Default)]
pub struct Sent {
    pub results: Vec<Value>,
    /// The app's error for the operation after `results`.
    pub refusal: Option<Error>,
}

pub async fn has_pending(session: &mut Session) -> Result<bool> {
    let unsaved = session.get(Path::app().to("unsaved")).await?.flag();
    unsaved.ok_or_else(|| Error::failed("Contacts did not say whether it has unsaved edits."))
}

/// Makes the changes, up to the first that fails, and saves. It refuses while other edits are
/// pending.
pub async fn apply(session: &mut Session, ops: &[Op]) -> Result<Sent> {
    if ops.is_empty() {
        return Ok(Sent::default());
    }
    begin(session).await?;
    let sent = send(session, ops).await?;
    // A refusal is followed by a save too, since what is left pending would block every later
    // change.
    finish(session).await?;
    Ok(sent)
}

/// Applies a single change as [`apply`] does. Returns Contacts' answer, or its refusal as an error.
pub async fn apply_whole(session: &mut Session, op: Op) -> Result<Option<Value>> {
    let mut sent = apply(session, &[op]).await?;
    sent.refusal.map_or(Ok(sent.results.pop()), Err)
}

/// Refuses to start a change while other edits are pending.
pub async fn begin(session: &mut Session) -> Result<()> {
    if has_pending(session).await? {
        return Err(Error::failed(
            "Nothing was changed: Contacts has unsaved edits, and saving this change would commit those too. \
             Ask the user to finish them in Contacts, or call `contacts.save`.",
        ));
    }
    Ok(())
}

/// Makes changes without saving them, between [`begin`] and [`finish`].
pub async fn send(session: &mut Session, ops: &[Op]) -> Result<Sent> {
    let attempt = session.attempt(ops, |_| ()).await;
    match attempt.interruption {
        Some(error) if attempt.results.is_empty() && error.kind != ErrorKind::OutcomeUnknown => {
            return Err(error);
        }
        Some(error) => return Err(unsettled(error)),
        None => (),
    }
    let refusal = attempt.results.iter().find_map(|it| it.as_ref().err());
    let refusal = refusal.map(|error| error.explain("Contacts"));
    let results = attempt.results.into_iter().flatten().collect();
    Ok(Sent { results, refusal })
}

pub async fn finish(session: &mut Session) -> Result<()> {
    save(session).await.map_err(unsettled)
}

async fn save(session: &mut Session) -> Result<()> {
    CARDS.clear();
    session
        .one(Op::command("save", None, []).changing())
        .await?;
    if has_pending(session).await? {
        return Err(Error::failed(
            "Contacts still has unsaved edits after saving.",
        ));
    }
    Ok(())
}

fn unsettled(error: Error) -> Error {
    let advice = "Any part that was made may be unsaved; `contacts.save` keeps it.";
    Error::outcome_unknown(format!("{error} {advice}"))
}
