//! `calendar.delete`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::routes;
use super::shown::Whole;
use super::target;
use super::target::{Scope, Target};
use crate::action::{Context, Planned};
use crate::apps::eventkit::{Schedule, Store, dated, require_few};
use crate::apps::kit::legacy::{Batch, batch};
use crate::error::Result;
use crate::policy::Effect;
use crate::text::counted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Ids or titles.
    ids: Vec<String>,
    /// Which occurrences, if it repeats. Default this.
    scope: Option<Scope>,
}

#[derive(Serialize, JsonSchema)]
pub struct Deleted {
    deleted: Whole,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    and_later_occurrences: bool,
}

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    require_few(input.ids.len())?;
    let mut store = schedule.open_to_plan(&context).await?;
    let mut targets = Vec::new();
    for id in &input.ids {
        let target = Target::resolve(&mut store, id, input.scope).await;
        targets.push(target.and_then(|target| {
            if target.named.repeats() {
                store.require_eventkit("Deleting a repeating event")?;
            }
            Ok(target)
        }));
    }
    batch::require_any(&input.ids, &targets)?;
    let labelled: Vec<_> = targets
        .iter()
        .flatten()
        .map(|target| target.labelled(&store))
        .collect();
    let invitees = targets
        .iter()
        .flatten()
        .flat_map(|target| target.first.invitees())
        .collect();
    let summary = format!(
        "Delete {} from the calendar",
        counted(labelled.len(), "event")
    );
    let mut plan = Planned::legacy(Effect::Delete, summary, async move {
        let mut store = schedule.open(&context).await?;
        let mut outcomes = Vec::new();
        for target in targets {
            outcomes.push(match batch::halts(&outcomes).and(target) {
                Ok(target) => delete(&mut store, &target).await,
                Err(error) => Err(error),
            });
        }
        Batch::of(&input.ids, outcomes).map(dated)
    });
    (plan.items_changed, plan.targets) = (labelled.len(), labelled);
    Ok(target::reaching(plan, invitees))
}

async fn delete(store: &mut Store, target: &Target) -> Result<Deleted> {
    routes::require_unchanged(store, target).await?;
    routes::remove(store, &target.first, target.scope).await?;
    let mut deleted = target.first.whole(store);
    // Its series still has the rule, and creating it again from this would make a second.
    deleted.brief.repeat.take_if(|_| !target.has_future());
    Ok(Deleted {
        deleted,
        and_later_occurrences: target.has_future(),
    })
}
