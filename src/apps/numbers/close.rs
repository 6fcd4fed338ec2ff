//! `numbers.close`, with which an undo takes away a new document that is still empty.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::contents::{Contents, newness};
use super::workspace::{Workspace, ids};
use super::{CLOSE, ignored, session};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Op;
use crate::policy::{Effect, Plan};

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Close a new document in Numbers without saving it.";
    Action::new(CLOSE, Effect::Delete, description, mac, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    document: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Closed {
    closed: String,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Closed>> {
    let plan = Plan::new(Effect::Delete, "Close an empty document in Numbers");
    Ok(plan.commit(async move {
        let (id, mut session) = (input.document, session::to_change(&mac, &context).await?);
        let open = Workspace::with_ids(&mut session).await?;
        let found = open.documents.iter().find(|it| it.id.as_ref() == Some(&id));
        let document = found.ok_or_else(|| Error::not_found("It has been closed already."))?;
        let (mut session, contents) = Contents::read(session, document, &document.sheets).await?;
        context.check_untouched(&id, || {
            let tables = document.sheets.iter().map(|it| &it.tables[..]);
            newness(tables, contents.is_empty())
        })?;
        let unsaved = [("saving", "no".into())];
        let close = Op::command("close", Some(document.path().into()), unsaved);
        session.one(close).await?;
        if (ids(&mut session).await.map_err(Error::unconfirmed)?).contains(&id) {
            return Err(ignored("close it"));
        }
        let closed = document.name.clone();
        Ok(Output::new(Closed { closed }).with_inverse(Inverse::Irreversible))
    }))
}
