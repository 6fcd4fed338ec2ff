//! `shortcuts.view`: opens a shortcut in the editor.

use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use crate::action::{Action, Context, Output, Planned};
use crate::error::Result;
use crate::policy::{Content, Effect, Plan};
use crate::shortcuts::Shortcuts;
use crate::text::quoted;

const TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The shortcut's name or id.
    name: String,
}

pub fn action(shortcuts: &Arc<Shortcuts>) -> Action {
    let description = "Open a shortcut in the Shortcuts editor on the user's screen.";
    Action::new("shortcuts.view", Effect::Read, description, shortcuts, plan)
        .tool("view_shortcut")
        .keywords("edit show inspect")
}

async fn plan(shortcuts: Arc<Shortcuts>, input: Input, _: Context) -> Result<Planned<String>> {
    let (shortcut, _) = shortcuts.library.resolve(&input.name).await?;
    let (label, system) = (quoted(shortcut.label()), &shortcuts.mac.system);
    // `shortcuts view` takes only a name, which fails for duplicates and for some accents.
    let opener = match &shortcut.id {
        Some(id) => system
            .program("open")
            .arg(format!("shortcuts://open-shortcut?id={id}")),
        None => system
            .program("shortcuts")
            .args(["view", "--", &shortcut.name]),
    };
    let summary = format!("Open the shortcut {label} in the editor");
    let mut plan = Plan::new(Effect::Read, summary);
    plan.add_shortcut(shortcut.used(false))
        .returns(Content::Own);
    Ok(plan.commit(async move {
        let finished = opener.run_change(TIMEOUT).await?;
        finished.require_success(&format!("Could not open {label}"))?;
        Ok(Output::new(format!(
            "Opened {label} in the Shortcuts editor."
        )))
    }))
}
