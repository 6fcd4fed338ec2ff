//! `calendar.alarms`, which adds and removes an event's alarms.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{Change, Saved};
use super::event::Scope;
use super::target::Target;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::alarm::{self, Alarm};
use crate::apps::kit::Dated;
use crate::error::{Error, Result};
use crate::policy::Effect::Write;
use crate::policy::Plan;
use crate::text::given;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Add or remove a calendar event's alarms.";
    Action::new("calendar.alarms", Write, description, service, plan)
        .keywords("alert notification notify warn minutes before sound meeting appointment")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Or its title.
    id: String,
    /// Which occurrences, if it repeats. Default this.
    scope: Option<Scope>,
    /// How long before, like 15m or 1 day, or a date and time.
    #[serde(default)]
    add: Vec<String>,
    /// A system sound for the new alarms, like Glass.
    #[serde(default)]
    sound: String,
    /// The new alarms email the user.
    #[serde(default)]
    email: bool,
    /// Alarms as calendar.get shows them, or all.
    #[serde(default)]
    remove: Vec<String>,
}

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let sound = given(&input.sound).map(str::to_owned);
    if input.email && sound.is_some() {
        return Err(Error::bad_input(
            "An alarm has a sound or an email, not both.",
        ));
    }
    let mut backend = service.open_to_plan(&context).await?;
    let target = Target::resolve(&mut backend, &input.id, input.scope).await?;
    let day = target.named.first_day();
    let new = |text: &String| {
        let mut alarm = Alarm::parse_among(text, day, &target.first.alarms)?;
        alarm.mail |= input.email;
        alarm.sound = sound.clone().or(alarm.sound).filter(|_| !alarm.mail);
        Ok(alarm)
    };
    let added = input.add.iter().map(new).collect::<Result<_>>()?;
    let (before, mut after) = (target.first.alarms.clone(), target.first.clone());
    after.alarms = alarm::edited(&before, &input.remove, added, day)?;
    let change = Change::new(Some(target), after.normalised());
    let plan = match &change.target {
        Some(target) if change.adds_email_alarm() => {
            target.require_whole_series("Email alarms")?;
            let mut plan = Plan::new(Write, "Have Calendar email you about an event");
            target.add_to(&mut plan, &backend);
            plan.add_target("Alarms", alarm::describe(&change.after.alarms).join(", "))
                .add_recipients(["your own address".to_owned()])
                .add_recipients(backend.sharers(&target.first.calendar));
            plan
        }
        // An alarm is the user's own, so no invitee sees it.
        _ => change.plan(&backend, Vec::new()),
    };
    change.commit(plan, &mut backend, service, context).await
}
