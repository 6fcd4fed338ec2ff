//! `reminders.show`, which shows a reminder or a list in the app.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::apple_events::path_of;
use super::{APP, target};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::eventkit::{Backend, Route, Service};
use crate::error::Result;
use crate::macos::apple_events::{Op, Path};
use crate::policy::{Content, Effect::Read};
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Show a reminder or a list in the Reminders app.";
    Action::new("reminders.show", Read, description, service, plan).keywords("open reveal screen")
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// A reminder.
    id: String,
    list: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Showing {
    shown: bool,
}

async fn plan(service: Arc<Service>, input: Input, context: Context) -> Result<Planned<Showing>> {
    let mut plan = APP.read_plan("Show the Reminders app");
    Ok(plan.returns(Content::Own).commit(async move {
        if given(&input.id).is_some() {
            APP.authorize_lookup(&context).await?;
        }
        let mut backend = service.open(&context).await?;
        let path = match (given(&input.id), given(&input.list)) {
            (Some(id), _) => Some(path_of(&target::find_one(&mut backend, id).await?.id)),
            (None, Some(name)) => Some(list_path(&backend, name)?),
            (None, None) => None,
        };
        let mut ops = Vec::from_iter(path.map(|path| Op::command("show", Some(path.into()), [])));
        ops.push(Op::command("activate", None, []));
        backend.session().await?.all(&ops).await?;
        Ok(Output::new(Showing { shown: true }))
    }))
}

fn list_path(backend: &Backend, name: &str) -> Result<Path> {
    let list = backend.one_named(name)?;
    if backend.route() == Route::AppleEvents {
        return Ok(list.path.clone());
    }
    // Apple does not promise that the app knows a list by EventKit's id, so it goes by its name.
    let parent = match &list.account {
        Some(account) if list.label != list.name => Path::app().to("accounts").named(account),
        _ => Path::app(),
    };
    Ok(parent.to("lists").named(&list.name))
}
