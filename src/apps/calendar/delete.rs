//! `calendar.delete`, which deletes events, occurrences or whole series.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::event::{EventDetails, Scope};
use super::exceptions::Exceptions;
use super::target::Target;
use super::{edit, inverse, routes};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::eventkit::change::not_deleted;
use crate::apps::eventkit::{Backend, Service};
use crate::apps::kit::{Batch, Dated, Edit, Editor, ReadBack, check_batch_size, dated, per_item};
use crate::error::{ErrorKind, Result};
use crate::policy::{Effect::Delete, Plan};
use crate::text::counted;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Delete calendar events: one occurrence, the following ones or a series.";
    Action::new("calendar.delete", Delete, description, service, plan)
        .keywords("cancel remove call off clear skip meeting appointment")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Ids or titles.
    ids: Vec<String>,
    /// Which occurrences, if it repeats. Default this.
    scope: Option<Scope>,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: EventDetails,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    and_later_occurrences: bool,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Batch<Deleted>>>> {
    check_batch_size(input.ids.len())?;
    let mut backend = service.open_to_plan(&context).await?;
    let mut targets = Vec::new();
    for id in &input.ids {
        let target = resolve(&mut backend, id, input.scope, &context).await;
        targets.push(match target {
            // Calendar has answered by now, so a permission error fails only this event, which
            // needs EventKit, and not the batch.
            Err(error) if error.kind == ErrorKind::Permission => Err(error),
            target => per_item(target)?,
        });
    }
    let edit = Edit::new(input.ids, targets)?.without_repeats(|it| it.first.public_id());
    let count = edit.changes().count();
    let summary = format!("Delete {} from the calendar", counted(count, "event"));
    let (mut plan, mut invitees) = (Plan::new(Delete, summary), Vec::new());
    for target in edit.changes() {
        target.add_to(&mut plan, &backend);
        invitees.extend(target.first.invitees());
        invitees.extend(backend.sharers(&target.first.calendar));
    }
    edit::add_audience(&mut plan, invitees);
    Ok(plan.changes_items(count).commit(async move {
        let service = &*service;
        let open = |context| async move { service.open(&context).await.map(Deleter) };
        Ok(edit.apply(&context, open).await?.map(dated))
    }))
}

async fn resolve(
    backend: &mut Backend,
    id: &str,
    scope: Option<Scope>,
    context: &Context,
) -> Result<Target> {
    let target = Target::resolve(backend, id, scope).await?;
    let event = &target.first;
    if context.is_undo() {
        let exceptions = Exceptions::read(backend, event, event.start).await?;
        context.check_untouched(id, || inverse::state(event, &exceptions))?;
    }
    if target.named.repeats() {
        backend.require_eventkit("Deleting a repeating event")?;
    }
    Ok(target)
}

struct Deleter(Backend);

impl Editor for Deleter {
    type Change = Target;
    type Done = Deleted;

    async fn is_current(&mut self, target: &mut Target) -> Result<bool> {
        target.is_current(&mut self.0).await
    }

    async fn write(&mut self, target: &mut Target) -> Result<()> {
        routes::remove(&mut self.0, &target.first, target.scope).await
    }

    async fn read_back(&mut self, target: &Target) -> Result<ReadBack<Deleted>> {
        let left = routes::find_again(&mut self.0, &target.first, target.scope).await?;
        if left.is_some() {
            return Ok(ReadBack::Ignored(not_deleted()));
        }
        let mut deleted = target.first.whole(&self.0);
        // A single occurrence is shown without its rule. The series remains, so re-creating the
        // occurrence with the rule would make a second series.
        deleted.brief.repeat.take_if(|_| !target.includes_later());
        let deleted = Deleted {
            deleted,
            and_later_occurrences: target.includes_later(),
        };
        // A new event would lack its invitees' answers, its attachments and its place in a series.
        Ok(ReadBack::Applied(deleted, Inverse::Irreversible))
    }
}
