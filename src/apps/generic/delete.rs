//! `apps.delete`: deletes one object. An app may do nothing and report nothing, so the object's
//! collection is counted before and after.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::effects::declare_change;
use super::file_objects::{FileObjects, Use};
use super::made::Traits;
use super::pin::Pinned;
use super::reference::Reference;
use super::scriptable::Scriptable;
use super::values::Converter;
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{Editor, Mac, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session, Step};
use crate::policy::{Effect, Plan};

pub const ID: &str = "apps.delete";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Delete one object in any scriptable app.";
    Action::new(ID, Effect::Unknown, description, mac, plan).keywords("application remove")
}

#[derive(Deserialize, JsonSchema)]
struct Input {
    /// A name or bundle id.
    app: String,
    /// One object: a `ref`, or a path as for apps.get.
    path: String,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    deleted: String,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Deleted>> {
    let app = Scriptable::open(mac, input.app, context).await?;
    let (object, no_values) = (Reference::parse(&app, &input.path)?, Converter::new(&app));
    let summary = format!("Delete an object in {}", app.name());
    let mut plan = Plan::new(Effect::Unknown, summary);
    declare_change(&app, &mut plan, &["delete"], Some(&object), &no_values).await?;
    let objects = vec![(object.clone(), Use::Remove)];
    let file_objects = FileObjects::declare(&app, &mut plan, objects).await?;
    app.context.refuse_if_denied(ID, plan.changes_items(1))?;
    let pinned = Pinned::new(&app, &object).await?;
    plan.add_target("Object", &pinned.description);
    let traits = (object.class.as_ref()).map(|class| Traits::of(class, &app.dictionary));
    Ok(plan.commit(async move {
        let deleter = Deleter {
            session: app.session().await?,
            file_objects,
            count_before: 0,
            traits: traits.unwrap_or_default(),
            context: app.context.clone(),
        };
        apply_one(deleter, pinned).await
    }))
}

struct Deleter {
    session: Session,
    file_objects: FileObjects,
    count_before: usize,
    traits: Traits,
    context: Context,
}

impl Editor for Deleter {
    type Change = Pinned;
    type Done = Deleted;

    async fn is_current(&mut self, pinned: &mut Pinned) -> Result<bool> {
        self.file_objects
            .is_current(&mut self.session, pinned)
            .await
    }

    async fn write(&mut self, Pinned { path, .. }: &mut Pinned) -> Result<()> {
        let Some(Step::At(_) | Step::Name(_) | Step::Id(_)) = path.0.last() else {
            return Err(Error::bad_input(
                "`path` must lead to one object in a collection, such as documents[1].",
            ));
        };
        if self.context.is_undo() {
            let state = self.traits.read(&mut self.session, path).await?;
            self.context.check_untouched(&path.to_string(), || state)?;
        }
        self.count_before = self.session.count(path.parent()).await?;
        self.session.one(Op::delete(path.clone())).await.map(drop)
    }

    async fn read_back(&mut self, pinned: &Pinned) -> Result<ReadBack<Deleted>> {
        if self.session.count(pinned.path.parent()).await? >= self.count_before {
            return Ok(ReadBack::Ignored(Error::failed(format!(
                "{} raised no error, but there are as many objects as before. It ignored the \
                 request, or only moved the object to its trash.",
                self.session.app().name
            ))));
        }
        let deleted = pinned.description.clone();
        Ok(ReadBack::Applied(
            Deleted { deleted },
            Inverse::Irreversible,
        ))
    }
}
