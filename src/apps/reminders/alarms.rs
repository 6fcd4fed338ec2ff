//! `reminders.alarms`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::reminder::Reminder;
use super::routes;
use super::routes::Change;
use super::saving;
use crate::action::{Context, Planned};
use crate::apps::eventkit::alarm;
use crate::apps::eventkit::alarm::{Alarm, Circle};
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Schedule, Store, dated};
use crate::error::{Error, Result};

const DEFAULT_RADIUS_METRES: f64 = 100.0;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    id: String,
    /// A date and time, or how long before it is due, like 30m.
    #[serde(default)]
    add: Vec<String>,
    /// Alert on arriving there.
    place: Option<Place>,
    /// Alarms as reminders.get shows them, or all.
    #[serde(default)]
    remove: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Place {
    name: String,
    #[schemars(range(min = -90, max = 90))]
    latitude: f64,
    #[schemars(range(min = -180, max = 180))]
    longitude: f64,
    /// In metres. Default 100.
    #[schemars(range(min = 1))]
    radius: Option<f64>,
    /// Alert on leaving instead.
    #[serde(default)]
    leaving: bool,
}

pub async fn plan(schedule: Arc<Schedule>, input: Input, context: Context) -> Result<Planned> {
    let mut store = schedule.open_to_plan(&context).await?;
    let before = routes::lookup(&mut store, &[input.id]).await?.remove(0)?;
    let day = before.due.map_or_else(moment::today, Moment::day);
    // Apple events know only alarms at a fixed time.
    let fixed = |text: &String| {
        let alarm = Alarm::parse(text, day)?;
        if alarm.mail || alarm.sound.is_some() {
            return Err(Error::bad_input(
                "A reminder's alarm has no sound or email.",
            ));
        }
        before.time_of(&alarm).map(Alarm::at).ok_or_else(|| {
            Error::bad_input("It has no due date to count from. Give a date and time.")
        })
    };
    let mut added = input.add.iter().map(fixed).collect::<Result<Vec<_>>>()?;
    added.extend(input.place.map(
        |Place {
             name,
             latitude,
             longitude,
             radius,
             leaving,
         }| Alarm {
            place: Some(name),
            leaving,
            circle: Some(Circle {
                latitude,
                longitude,
                radius: radius.unwrap_or(DEFAULT_RADIUS_METRES),
            }),
            ..Alarm::default()
        },
    ));
    let after = Reminder {
        alarms: alarm::edited(&before.alarms, &input.remove, added, day)?,
        ..before.clone()
    };
    let lost = alarm::lost_places(&before.alarms, &after.alarms);
    let before = Some(before);
    let changes = vec![Ok(Change { before, after }.checked(&store)?)];
    let draft = saving::draft(&store, "Change the alarms of", &changes, turning);
    Ok(alarm::judge_removal(draft, lost).committing(async move {
        saving::commit(&schedule, changes, turning, &context)
            .await?
            .remove(0)
            .map(dated)
    }))
}

fn turning(_: &Store, from: &Reminder, into: &Reminder) -> Fields {
    alarm::undoing(&into.alarms, &from.alarms)
}
