//! `calendar.rejoin`, with which an undo makes one series again of the two that a change with `scope`
//! following has left.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::event::{Event, EventDetails, Scope};
use super::exceptions::Exceptions;
use super::inverse::{self, REJOIN};
use super::target::Target;
use super::{edit, routes};
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::change::{self, ignored};
use crate::apps::eventkit::{Backend, Service, values};
use crate::apps::kit::{Editor, ReadBack, apply_one};
use crate::error::{Error, Result};
use crate::policy::{Effect::Write, Plan};

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Put the later part of a series that was split back into the earlier.";
    Action::new(REJOIN, Write, description, service, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// The later part.
    id: String,
    /// The earlier part.
    series: String,
    /// The start of the occurrence at which it was split, in seconds since 1970.
    start: i64,
    /// The earlier part's old rule.
    values: Value,
}

struct Join {
    earlier: Target,
    later: Target,
    /// The earlier part with its old rule.
    whole: Event,
    start: Timestamp,
    /// The occurrences that had been deleted before the split.
    gaps: Vec<Timestamp>,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<EventDetails>> {
    let mut backend = service.open_to_plan(&context).await?;
    backend.require_eventkit("Joining the parts of a series")?;
    let earlier = Target::resolve(&mut backend, &input.series, Some(Scope::Series)).await?;
    let later = Target::resolve(&mut backend, &input.id, Some(Scope::Series)).await?;
    let exceptions = Exceptions::read(&mut backend, &later.first, later.first.start).await?;
    let state = || inverse::state_of_parts(&earlier.first, &later.first, &exceptions);
    context.check_untouched(&input.id, state)?;
    let mut plan = Plan::new(Write, "Join a series that was split");
    let (mut recipients, mut homes) = (later.first.invitees(), Vec::new());
    for part in [&earlier, &later] {
        plan.add_target("Part", part.first.headline(&backend));
        backend.note_place(&part.first.calendar);
        homes.push(&*part.first.calendar);
    }
    recipients.extend(backend.audience(Some(homes[1]), homes[0]));
    edit::add_audience(plan.acts_as("calendar.update"), recipients);
    let join = Join {
        whole: values::applied(&backend, &earlier.first, &input.values)?,
        start: Timestamp::from_second(input.start).unwrap_or_default(),
        gaps: exceptions.gaps,
        earlier,
        later,
    };
    Ok(plan.commit(async move { apply_one(Joiner(service.open(&context).await?), join).await }))
}

struct Joiner(Backend);

impl Joiner {
    async fn occurrence(&mut self, series: &Event, start: Timestamp) -> Result<Option<Event>> {
        let calendar = std::slice::from_ref(&series.calendar);
        routes::find(&mut self.0, calendar, &series.id, Some(start)).await
    }

    async fn remove_later(&mut self, join: &Join) -> Result<()> {
        routes::remove(&mut self.0, &join.later.first, Scope::Series).await?;
        // An account may forget the deleted occurrences that lie past a series' end.
        for start in &join.gaps {
            let returned = self.occurrence(&join.whole, *start).await?;
            if let Some(returned) = returned.filter(|own| !own.detached) {
                routes::remove(&mut self.0, &returned, Scope::This).await?;
            }
        }
        Ok(())
    }
}

impl Editor for Joiner {
    type Change = Join;
    type Done = EventDetails;

    async fn is_current(&mut self, join: &mut Join) -> Result<bool> {
        Ok(join.earlier.is_current(&mut self.0).await?
            && join.later.is_current(&mut self.0).await?)
    }

    /// The later part goes only once the earlier has its occurrences again, so that a failure in
    /// between loses none.
    async fn write(&mut self, join: &mut Join) -> Result<()> {
        let before = &join.earlier.first;
        routes::save(&mut self.0, Some(before), &join.whole, Scope::Series).await?;
        let saved = routes::find_again(&mut self.0, before, Scope::Series).await;
        let saved = saved.map_err(Error::unconfirmed)?.unwrap_or_default();
        change::verify(&before.fields(), &join.whole.fields(), &saved.fields())?;
        self.remove_later(join).await.map_err(Error::unconfirmed)
    }

    async fn read_back(&mut self, join: &Join) -> Result<ReadBack<EventDetails>> {
        let later = &join.later.first;
        let left = routes::find_again(&mut self.0, later, Scope::Series).await?;
        let (None, Some(first)) = (left, self.occurrence(&join.whole, join.start).await?) else {
            return Ok(ReadBack::Ignored(ignored("one series in place of the two")));
        };
        let inverse = inverse::of_join(&mut self.0, &join.whole, &first, later).await?;
        Ok(ReadBack::Applied(first.whole(&self.0), inverse))
    }
}
