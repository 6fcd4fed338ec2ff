//! `shortcuts.view`: opens the editor.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::Shortcuts;
use crate::action::{Context, Output, Planned};
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::quoted;

const DEADLINE: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The shortcut's name or id.
    name: String,
}

pub async fn plan(shortcuts: Arc<Shortcuts>, input: Input, _: Context) -> Result<Planned> {
    let (shortcut, _) = shortcuts.library.resolve(&input.name).await?;
    let label = quoted(shortcut.label());
    let summary = format!("Open the shortcut {label} in the editor");
    // `shortcuts view` takes only a name, which fails for duplicates and for some accents.
    let opener = match &shortcut.id {
        Some(id) => shortcuts
            .system
            .program("open")
            .arg(format!("shortcuts://open-shortcut?id={id}")),
        None => shortcuts
            .system
            .program("shortcuts")
            .args(["view", "--", &shortcut.name]),
    };
    let commit = async move {
        let finished = opener.run_change(DEADLINE).await?;
        if !finished.status.success() {
            return Err(Error::failed(format!(
                "Could not open {label}: {}",
                finished.complaint()
            )));
        }
        Ok(Output::of(&format!(
            "Opened {label} in the Shortcuts editor."
        )))
    };
    let mut plan = Planned::legacy(Effect::Read, summary, commit);
    plan.shortcuts.push(shortcut.used(false));
    Ok(plan)
}
