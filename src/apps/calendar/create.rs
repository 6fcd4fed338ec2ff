//! `calendar.create` and `calendar.duplicate`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::event::Event;
use super::times::Times;
use super::update;
use super::update::Details;
use super::{routes, target};
use crate::action::{Context, Planned};
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::{Schedule, Store, given};
use crate::error::{Error, Result};
use crate::policy::Effect;

#[derive(Deserialize, JsonSchema)]
pub struct Create {
    title: String,
    /// Like 2027-03-05 15:00 or friday 9am. A day alone makes it all-day.
    start: String,
    /// A time, a length like 30m, or an all-day event's last day. Default 1 hour.
    #[serde(default)]
    end: String,
    #[serde(default)]
    calendar: String,
    #[serde(flatten)]
    details: Details,
    /// How long before, like 15m or 1 day.
    #[serde(default)]
    alarms: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Duplicate {
    /// Or its title.
    id: String,
    /// When the copy starts. A day alone keeps the time, and +1w shifts it.
    #[serde(default)]
    start: String,
    /// Where the copy goes.
    #[serde(default)]
    calendar: String,
}

pub async fn create(schedule: Arc<Schedule>, input: Create, context: Context) -> Result<Planned> {
    let title = given(&input.title).ok_or_else(|| Error::bad_input("Give the event a `title`."))?;
    let mut event = Event {
        title: title.to_owned(),
        ..Event::default()
    };
    Times::parse(&input.start, &input.end, None, None)?.apply(&mut event);
    let hosts = input.details.apply(&mut event)?;
    event
        .rule
        .iter()
        .try_for_each(|rule| rule.require_start(event.start))?;
    event.alarms = input
        .alarms
        .iter()
        .map(|text| Alarm::parse(text, event.first_day()))
        .collect::<Result<_>>()?;
    if event.alarms.iter().any(|alarm| alarm.mail) {
        return Err(Error::bad_input(
            "Add an email alarm afterwards, with calendar.alarms.",
        ));
    }
    let mut store = schedule.open(&context).await?;
    event.calendar = store.destination(&input.calendar).await?;
    Ok(target::reaching(
        adding(schedule, &store, event, context),
        hosts,
    ))
}

pub async fn duplicate(
    schedule: Arc<Schedule>,
    input: Duplicate,
    context: Context,
) -> Result<Planned> {
    let mut store = schedule.open_to_plan(&context).await?;
    let (original, _) = target::lookup(&mut store, &input.id).await?;
    let mut copy = Event {
        rule: None,
        attendees: Vec::new(),
        organizer: None,
        ..original.clone()
    };
    // Any other alarm would send mail, or ring at the original's time.
    copy.alarms
        .retain(|alarm| !alarm.mail && alarm.at.is_none() && alarm.place.is_none());
    Times::parse(&input.start, "", None, Some(&original))?.apply(&mut copy);
    if given(&input.calendar).is_some() || store.writable(&copy.calendar).is_err() {
        copy.calendar = store.destination(&input.calendar).await?;
    }
    let mut plan = adding(schedule, &store, copy, context);
    plan.acts_as("calendar.create");
    Ok(target::reaching(plan, Vec::new()))
}

fn adding(schedule: Arc<Schedule>, store: &Store, event: Event, context: Context) -> Planned {
    let (targets, excerpt) = update::shown("Event", &event, &Event::default(), store);
    let mut plan = Planned::legacy(Effect::Write, "Add an event to the calendar", async move {
        let mut store = schedule.open(&context).await?;
        let saved = routes::save(&mut store, None, &event, target::Scope::This).await?;
        Ok(update::report(&mut store, None, &saved).await)
    });
    (plan.targets, plan.excerpt) = (targets, excerpt);
    plan
}
