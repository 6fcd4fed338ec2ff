//! `reminders.alarms`, which adds and removes a reminder's alarms, by time or by place.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{self, Change, Saved, Saver, Via};
use super::target;
use crate::action::{Action, Context, Planned};
use crate::apps::eventkit::Service;
use crate::apps::eventkit::alarm::{self, Alarm, Circle};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::kit::{Dated, apply_one, dated};
use crate::error::Result;
use crate::policy::Effect::Write;

const DEFAULT_RADIUS_METRES: f64 = 100.0;

pub fn action(service: &Arc<Service>) -> Action {
    let description = "Add or remove a reminder's alarms, by time or by place.";
    Action::new("reminders.alarms", Write, description, service, plan)
        .keywords("remind me when I arrive leave get home location geofence alert notification")
}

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

async fn plan(
    service: Arc<Service>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Saved>>> {
    let mut backend = service.open_to_plan(&context).await?;
    let before = target::find_one(&mut backend, &input.id).await?;
    let day = before.due.map_or_else(moment::today, Moment::day);
    // Apple events know only alarms at a fixed time.
    let fixed = |text: &String| match Alarm::parse_among(text, day, &before.alarms)? {
        alarm if before.alarms.contains(&alarm) => Ok(alarm),
        alarm => before.time_of_new(&alarm).map(Alarm::at),
    };
    let mut added = input.add.iter().map(fixed).collect::<Result<Vec<_>>>()?;
    added.extend(input.place.map(|place| Alarm {
        place: Some(place.name),
        leaving: place.leaving,
        circle: Some(Circle {
            latitude: place.latitude,
            longitude: place.longitude,
            radius: place.radius.unwrap_or(DEFAULT_RADIUS_METRES),
        }),
        ..Alarm::default()
    }));
    let mut after = before.clone();
    after.alarms = alarm::edited(&before.alarms, &input.remove, added, day)?;
    let change = Change::new(&backend, Some(before), after)?;
    let changes = std::iter::once(&change);
    let plan = edit::plan(&backend, "Change the alarms of", changes, Via::Alarms);
    Ok(plan.commit(async move {
        let saver = Saver::open(&service, context, Via::Alarms).await?;
        Ok(apply_one(saver, change).await?.map(dated))
    }))
}
