//! `calendar.alarms`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::event::Event;
use super::target;
use super::target::{Scope, Target};
use super::{routes, scripted, update};
use crate::action::{Context, Planned};
use crate::apps::eventkit::alarm;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change;
use crate::apps::eventkit::{Schedule, given};
use crate::error::{Error, Result};
use crate::policy::Effect;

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

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    let sound = given(&input.sound).map(str::to_owned);
    if input.email && sound.is_some() {
        return Err(Error::bad_input(
            "An alarm has a sound or an email, not both.",
        ));
    }
    let mut store = schedule.open_to_plan(&context).await?;
    let target = Target::resolve(&mut store, &input.id, input.scope).await?;
    let day = target.named.first_day();
    let new = |text: &String| {
        let written = Alarm::parse(text, day)?;
        let mail = input.email || written.mail;
        let sound = sound.clone().or(written.sound).filter(|_| !mail);
        Ok(Alarm {
            sound,
            mail,
            ..written
        })
    };
    let added = input.add.iter().map(new).collect::<Result<_>>()?;
    let after = Event {
        alarms: alarm::edited(&target.first.alarms, &input.remove, added, day)?,
        ..target.first.clone()
    }
    .normalised();
    let lost = alarm::lost_places(&target.first.alarms, &after.alarms);
    let is_new_mail = |alarm: &Alarm| alarm.mail && !target.first.alarms.contains(alarm);
    if !after.alarms.iter().any(is_new_mail) {
        // An alarm is the user's own, so no invitee sees it.
        let plan = update::changing(schedule, &store, target, after, Vec::new(), context);
        return Ok(alarm::judge_removal(plan, lost));
    }

    // Only the app knows the user's address, so this goes by Apple events on either route.
    target.require_whole("Email alarms")?;
    let targets = vec![
        target.labelled(&store),
        ("Alarms", alarm::describe(&after.alarms).join(", ")),
    ];
    let mut plan = Planned::legacy(
        Effect::Write,
        "Have Calendar email you about an event",
        async move {
            let (mut store, before) = (schedule.open(&context).await?, &target.first);
            routes::require_unchanged(&mut store, &target).await?;
            let path = scripted::path_of(&mut store, before).await?;
            let session = store.app().await?;
            scripted::change_alarms(session, &path, &before.alarms, &after.alarms)
                .await
                .map_err(Error::unconfirmed)?;
            let alarms = scripted::alarms(session, &path)
                .await
                .map_err(Error::unconfirmed)?;
            let saved = Event {
                alarms: alarms.into_iter().map(|(_, alarm)| alarm).collect(),
                ..after.clone()
            }
            .normalised();
            change::verify(&before.fields(), &after.fields(), &saved.fields())?;
            Ok(update::report(&mut store, Some(&target), &saved).await)
        },
    );
    (plan.targets, plan.items_changed) = (targets, 1);
    let plan = target::reaching(plan, vec!["your own address".to_owned()]);
    Ok(alarm::judge_removal(plan, lost))
}
