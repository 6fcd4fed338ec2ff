//! `apps.list`: the installed apps that can be scripted.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::scriptable::is_shortcuts;
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Paging, Query};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;

const DEFAULT_LIMIT: usize = 200;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "List the installed apps that can be scripted.";
    Action::new("apps.list", Effect::Read, description, mac, plan)
        .keywords("applications programs installed control automate")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// Part of a name or bundle id.
    #[serde(default)]
    query: Query,
    #[serde(flatten)]
    paging: Paging,
}

#[derive(Serialize, JsonSchema)]
struct ListedApp {
    name: String,
    id: String,
}

impl Listed for ListedApp {
    const KEY: &'static str = "apps";
}

async fn plan(
    mac: Arc<Mac>,
    input: Input,
    context: Context,
) -> Result<Planned<Listing<ListedApp>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let mut plan = Plan::new(Effect::Read, "List the scriptable apps");
    Ok(plan.returns(Content::Own).commit(async move {
        let all = blocking(move || mac.installed.all()).await?;
        if all.is_empty() {
            let message = "This needs macOS: there are no Mac apps on this computer.";
            return Err(Error::unavailable(message));
        }
        let scriptable = all.iter().filter(|found| found.dictionary.is_some());
        let mut apps = Vec::from_iter(scriptable.map(|found| &found.app));
        apps.retain(|app| !is_shortcuts(app) && context.refuse_denied_app(app).is_ok());
        apps.retain(|app| input.query.matches(&[&app.name, &app.bundle_id]));
        let render = |app: &&App| ListedApp {
            name: app.name.clone(),
            id: app.bundle_id.clone(),
        };
        let listing = page.list(&apps, |app| &app.bundle_id, render);
        listing.map(Output::new)
    }))
}
