//! `script.check`. It has the effect `script` because compiling AppleScript works out its
//! properties, which can run code.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::Source;
use super::failure::{Failure, cannot_hand_over};
use super::source::Given;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::{System, private_folder};

/// Compiling may start an app, to read its dictionary.
const DEADLINE: Duration = Duration::from_secs(60);

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    valid: bool,
    error: Option<Failure>,
}

pub async fn plan(mac: Arc<Mac>, input: Given, context: Context) -> Result<Planned> {
    let (source, file) = input.load(&mac.files).await?;
    if matches!(source, Source::Compiled(_)) {
        return Err(Error::bad_input(
            "A .scpt file is compiled already, so it has no syntax to check.",
        ));
    }
    let plan = source.draft("Compile", file);
    let commit = async move {
        let checking = first_mistake(&mac.system, &source);
        let checked = context.cancel.run_until_cancelled(checking).await;
        let cancelled = || Error::new(ErrorKind::Cancelled, "The check was cancelled.");
        let error = checked.ok_or_else(cancelled)??;
        Ok(Output::of(&Checked {
            valid: error.is_none(),
            error,
        }))
    };
    Ok(plan.committing(commit))
}

pub(super) async fn first_mistake(system: &System, source: &Source) -> Result<Option<Failure>> {
    let file = source.private_copy().map_err(cannot_hand_over)?;
    let folder = private_folder().map_err(cannot_hand_over)?;
    let compiler = system
        .program("osacompile")
        .args(["-l", source.language(), "-o"])
        .arg(folder.path().join("checked.scpt"))
        .arg(&file);
    let finished = compiler.run(DEADLINE).await?;
    if finished.status.success() {
        return Ok(None);
    }
    match Failure::read(&finished.stderr, &file, source) {
        Some(mistake) => Ok(Some(mistake)),
        None => Err(Error::failed(format!(
            "The syntax could not be checked: {}",
            finished.complaint()
        ))),
    }
}
