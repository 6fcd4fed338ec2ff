//! `calendar.create` and `calendar.duplicate`, the two actions that add an event.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{Change, Details, Saved, add_link};
use super::event::Event;
use super::{target, times};
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::kit::Dated;
use crate::error::{Error, Result};
use crate::policy::Effect::Write;
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Add a calendar event. Reports conflicts.";
    Action::new("calendar.create", Write, description, service, create)
        .tool("calendar_create")
        .keywords(
            "new schedule book put block pencil meeting appointment lunch dinner recurring weekly \
             vacation",
        )
}

pub fn duplicate_action(service: &Arc<Service>) -> Action {
    let description = "Copy a calendar event, without its attendees or repeats.";
    Action::new("calendar.duplicate", Write, description, service, duplicate)
        .keywords("clone same again another meeting appointment")
}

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

async fn create(
    service: Arc<Service>,
    input: Create,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let title = given(&input.title).ok_or_else(|| Error::bad_input("Give the event a `title`."))?;
    let mut after = Event {
        title: title.to_owned(),
        ..Event::default()
    };
    let zone = times::set(&mut after, (&input.start, &input.end), None, None)?;
    let host = input.details.apply(&mut after)?;
    for text in &input.alarms {
        after.alarms.push(Alarm::parse(text, after.first_day())?);
    }
    if after.alarms.iter().any(|alarm| alarm.mail) {
        return Err(Error::bad_input(
            "Add an email alarm afterwards, with calendar.alarms.",
        ));
    }
    let mut backend = service.open(&context).await?;
    let start = after.start;
    times::repeat_in(&mut after, zone, start, &backend)?;
    if let Some(rule) = &after.rule {
        rule.require_start(&after.first_time())?;
    }
    after.calendar = backend.destination(&input.calendar).await?;
    let change = Change::new(None, after);
    let mut plan = change.plan(&backend, Vec::new());
    add_link(&mut plan, host);
    change.commit(plan, &mut backend, service, context).await
}

async fn duplicate(
    service: Arc<Service>,
    input: Duplicate,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let original = target::find(&mut backend, &input.id).await?;
    backend.note_place(&original.calendar);
    let mut after = Event {
        rule: None,
        zone: None,
        attendees: Vec::new(),
        organizer: None,
        ..original.clone()
    };
    // Only relative alarms are copied, since others would send mail or ring at the original's time
    // or place.
    (after.alarms).retain(|alarm| !alarm.mail && alarm.at.is_none() && alarm.place.is_none());
    times::set(&mut after, (&input.start, ""), None, Some(&original))?;
    if given(&input.calendar).is_some() || backend.writable(&after.calendar).is_err() {
        after.calendar = backend.destination(&input.calendar).await?;
    }
    let change = Change::new(None, after);
    let account = backend.other_account(&original.calendar, &change.after.calendar);
    let mut plan = change.plan(&backend, Vec::from_iter(account));
    plan.acts_as("calendar.create");
    change.commit(plan, &mut backend, service, context).await
}
