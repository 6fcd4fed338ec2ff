//! `script.check`. It has the effect `script` because compiling AppleScript works out its
//! properties, which can run code.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;

use super::execution::syntax_error;
use super::failure::Failure;
use super::source::{Source, SourceInput};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::policy::Effect;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Check the syntax of AppleScript or JavaScript for Automation without running \
        it.";
    Action::new("script.check", Effect::Script, description, mac, plan)
        .keywords("osacompile jxa compile validate lint verify valid mistake typo code")
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Checked {
    valid: bool,
    error: Option<Failure>,
}

async fn plan(mac: Arc<Mac>, input: SourceInput, context: Context) -> Result<Planned<Checked>> {
    let (source, file) = input.load(&mac.files).await?;
    if matches!(source, Source::Compiled(_)) {
        return Err(Error::bad_input(
            "A .scpt file is compiled already, so it has no syntax to check.",
        ));
    }
    Ok(source.plan("Compile", file).commit(async move {
        let checking = syntax_error(&mac.system, &source);
        let checked = context.cancel.run_until_cancelled(checking).await;
        let cancelled = || Error::cancelled("The check was cancelled.");
        let error = checked.ok_or_else(cancelled)??;
        Ok(Output::new(Checked {
            valid: error.is_none(),
            error,
        }))
    }))
}
