//! `apps.delete`. An app may do nothing and report nothing, so its collection is counted.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Scriptable;
use super::values::Converter;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Step};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name or bundle id.
    app: String,
    /// One object: a `ref`, or a path as for apps.get.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let app = Scriptable::open(mac, input.app, &context).await?;
    let reference = app.reference(&input.path)?;
    let mut plan = Planned::legacy_draft(
        Effect::Unknown,
        format!("Delete an object in {}", app.name()),
    );
    plan.items_changed = 1;
    app.judge_change(
        &mut plan,
        &["delete"],
        Some(&reference),
        &Converter::new(&app),
    )?;
    context.refuse_if_denied("apps.delete", &plan)?;
    let pinned = app.pin(&reference).await?;
    plan.targets.push(("Object", pinned.description.clone()));
    Ok(plan.committing(async move {
        let mut session = app.session().await?;
        let path = app.confirm(&pinned, &mut session).await?;
        if !matches!(path.0.last(), Some(Step::At(_) | Step::Name(_) | Step::Id(_))) {
            return Err(Error::bad_input("`path` must lead to one object in a collection, such as documents[1]."));
        }
        let before = session.count(path.parent()).await?;
        session.one(Op::delete(path.clone())).await?;
        match session.count(path.parent()).await {
            Ok(after) if after < before => Ok(Output::of(&Deleted { deleted: pinned.description })),
            Ok(_) => Err(Error::failed(format!(
                "{} raised no error, but there are as many objects as before. It ignored the request, or only moved the object to its trash.",
                app.name()
            ))),
            Err(error) => Err(Error::new(ErrorKind::OutcomeUnknown, format!("The delete was sent but could not be checked. {error}"))),
        }
    }))
}
