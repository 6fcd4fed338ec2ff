//! Contacts keeps nothing until `save`, and `save` commits whatever anyone has pending.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cache::CARDS;
use super::session;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::Effect;

const IF_PENDING: &str = "Any part that was made may be unsaved; `contacts.save` keeps it.";

#[derive(Deserialize, JsonSchema)]
pub struct Input {}

#[derive(Serialize, JsonSchema)]
pub struct Committed {
    saved: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

/// What became of changes that were saved as far as they got.
pub struct Saved {
    pub results: Vec<Value>,
    /// The app's error for the operation after `results`.
    pub refusal: Option<Error>,
}

impl Saved {
    pub fn whole(self) -> Result<Vec<Value>> {
        self.refusal.map_or(Ok(self.results), Err)
    }
}

pub async fn has_pending(session: &mut Session) -> Result<bool> {
    let unsaved = session.get(Path::app().to("unsaved")).await?.flag();
    unsaved.ok_or_else(|| Error::failed("Contacts did not say whether it has unsaved edits."))
}

/// Makes the changes, up to the first that fails, and saves. It refuses while other edits are pending.
pub async fn apply(session: &mut Session, ops: &[Op]) -> Result<Saved> {
    if ops.is_empty() {
        return Ok(Saved {
            results: Vec::new(),
            refusal: None,
        });
    }
    if has_pending(session).await? {
        return Err(Error::refused(
            "Nothing was changed: Contacts has unsaved edits, and saving this change would commit those too. \
             Ask the user to finish them in Contacts, or call `contacts.save`.",
        ));
    }
    let attempt = session.attempt(ops, |_| ()).await;
    if let Some(error) = attempt.interruption {
        let is_untouched = attempt.results.is_empty() && error.kind != ErrorKind::OutcomeUnknown;
        return Err(if is_untouched {
            error
        } else {
            unsettled(error)
        });
    }
    let refusal = attempt
        .results
        .iter()
        .find_map(|result| Some(result.as_ref().err()?.explain("Contacts")));
    // Also after a refusal: what is left pending would block every later change.
    save(session).await.map_err(unsettled)?;
    Ok(Saved {
        results: attempt.results.into_iter().flatten().collect(),
        refusal,
    })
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
    Error::new(ErrorKind::OutcomeUnknown, format!("{error} {IF_PENDING}"))
}

/// The id of what [`Op::create`] returned.
pub async fn new_id(session: &mut Session, made: Option<&Value>) -> Result<String> {
    let id = match made {
        Some(Value::Object(path)) => session.get(path.to("id")).await?,
        _ => Value::Null,
    };
    id.text()
        .map(str::to_owned)
        .ok_or_else(|| Error::failed("Contacts gave no id for the new item."))
}

pub async fn plan(mac: Arc<Mac>, _: Input, context: Context) -> Result<Planned> {
    if !has_pending(&mut session(&mac, &context).await?).await? {
        return Ok(Planned::legacy(Effect::Read, "Save nothing", async {
            Ok(Output::of(&Committed {
                saved: false,
                unchanged: true,
            }))
        }));
    }
    let mut plan = Planned::legacy(
        Effect::Unknown,
        "Save every pending edit in Contacts, whoever made it",
        async move {
            save(&mut session(&mac, &context).await?).await?;
            Ok(Output::of(&Committed {
                saved: true,
                unchanged: false,
            }))
        },
    );
    plan.add_possible_effect(Effect::Write)
        .add_possible_effect(Effect::Delete);
    Ok(plan)
}
