//! `finder.trash` and `finder.empty_trash`. Finder does both, so that Put Back works.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes;
use super::changes::{Change, Changes, Route};
use super::item::shown;
use super::session;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events as scripting;
use crate::macos::apple_events::{Op, Session, Value};
use crate::policy::Effect;
use crate::policy::risk::is_alias;
use crate::task::blocking;
use crate::text::{counted, quoted};

/// Finder can answer before it has finished. These are the waits before each look.
const PAUSES_MS: [u64; 4] = [0, 100, 300, 800];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Full paths, or `selected`.
    paths: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Serialize, JsonSchema)]
pub struct Emptied {
    /// How many items were erased. A folder is one.
    deleted: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let paths = changes::paths(&mac, input.paths, &context).await?;
    blocking(move || {
        let changes = Changes::new(paths, &mut |given| {
            let path = mac.files.entry(given)?;
            refuse_link(&path)?;
            Change::vet(&mac.files, path, None, Route::Trash, &context.cancel)
        })?;
        Ok(changes.into_plan("Move files to the Trash".to_owned(), mac, context))
    })
    .await?
}

pub fn refuse_link(path: &Path) -> Result<()> {
    if path.is_symlink() || is_alias(path) {
        return Err(Error::refused(format!(
            "{} is a link or an alias, and Finder might trash what it leads to. Ask the user to remove it.",
            quoted(&shown(path))
        )));
    }
    Ok(())
}

pub async fn send(mac: &Mac, path: PathBuf, context: &Context) -> Result<()> {
    let file = Value::File(path.to_string_lossy().into_owned());
    session(mac, context)
        .await?
        .one(Op::command("delete", Some(file), []))
        .await?;
    for pause in PAUSES_MS {
        tokio::time::sleep(Duration::from_millis(pause)).await;
        let path = path.clone();
        let found = blocking(move || path.symlink_metadata()).await?;
        if found.is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound) {
            return Ok(());
        }
    }
    Err(Error::failed(
        "Finder reported no error, but it is still there. It may be locked or in use.",
    ))
}

pub async fn empty(mac: Arc<Mac>, _: Nothing, context: Context) -> Result<Planned> {
    let erased = count(&mut session(&mac, &context).await?).await?;
    let emptied = Output::of(&Emptied {
        deleted: erased,
        unchanged: erased == 0,
    });
    if erased == 0 {
        return Ok(Planned::legacy(
            Effect::Read,
            "Nothing: the Trash is empty",
            async { Ok(emptied) },
        ));
    }
    let summary = format!("Empty the Trash, erasing {}", counted(erased, "item"));
    let mut plan = Planned::legacy(Effect::Delete, summary, async move {
        let mut session = session(&mac, &context).await?;
        if count(&mut session).await? != erased {
            return Err(Error::failed(
                "What the Trash holds changed in the meantime, so it was not emptied.",
            ));
        }
        session.one(Op::command("empty", None, [])).await?;
        let unsure = |why: String| {
            Error::new(
                ErrorKind::OutcomeUnknown,
                format!("Finder was told to empty the Trash, but {why}"),
            )
        };
        let mut left = erased;
        for pause in PAUSES_MS {
            tokio::time::sleep(Duration::from_millis(pause)).await;
            left = count(&mut session)
                .await
                .map_err(|error| unsure(format!("that could not be checked. {error}")))?;
            if left == 0 {
                return Ok(emptied);
            }
        }
        Err(unsure(format!(
            "it still holds {}. Finder may still be at work, or be asking about a locked item.",
            counted(left, "item")
        )))
    });
    plan.items_changed = erased;
    Ok(plan)
}

pub async fn count(session: &mut Session) -> Result<usize> {
    session
        .count(scripting::Path::app().to("trash.items"))
        .await
}
