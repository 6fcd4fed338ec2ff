//! The plan, the commit and the result of every change to a reminder.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

use super::reminder::{Reminder, Whole};
use super::routes;
use super::routes::Change;
use crate::action::{Context, Planned};
use crate::apps::eventkit::change::{Fields, Undo};
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Schedule, Store, alarm};
use crate::error::Result;
use crate::policy::Effect;
use crate::policy::Plan;
use crate::text::counted;

/// An action's arguments that make the first state of a reminder into the second.
pub type Turning = fn(&Store, &Reminder, &Reminder) -> Fields;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Saved {
    #[serde(flatten)]
    reminder: Whole,
    #[serde(flatten)]
    undo: Undo,
    /// What completing a repeating reminder does.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    moved_to_next_date: bool,
    /// An early alarm, which the app shows in place of the due date.
    app_shows_alarm: Option<String>,
}

impl Saved {
    /// Whoever wants it open again would otherwise try `completed` false, which changes nothing.
    pub fn advice(&self) -> Option<String> {
        self.moved_to_next_date.then(|| {
            "A repeating reminder stays open, and moves on to its next date. To undo that, pass the `due` in `previous`.".to_owned()
        })
    }
}

pub fn draft(store: &Store, verb: &str, changes: &[Result<Change>], turning: Turning) -> Planned {
    let planned = || changes.iter().flatten();
    let summary = format!("{verb} {}", counted(planned().count(), "reminder"));
    let mut plan = Planned::legacy_draft(Effect::Write, summary);
    let headline = |change: &Change| {
        change
            .before
            .as_ref()
            .unwrap_or(&change.after)
            .headline(store)
    };
    plan.targets = planned()
        .map(|change| ("Reminder", headline(change)))
        .collect();
    plan.excerpt = planned().find_map(|change| {
        let arguments = turning(store, change.before.as_ref()?, &change.after);
        (!arguments.is_empty())
            .then(|| Plan::excerpt_of("Becomes", &Value::from(arguments).to_string()))
    });
    plan.items_changed = planned().filter(|change| change.before.is_some()).count();
    plan.reads_content = plan.items_changed > 0;
    plan
}

pub async fn commit(
    schedule: &Schedule,
    changes: Vec<Result<Change>>,
    turning: Turning,
    context: &Context,
) -> Result<Vec<Result<Saved>>> {
    let mut store = schedule.open(context).await?;
    let changes =
        routes::if_unchanged(&mut store, changes, |change| change.before.as_ref()).await?;
    let saved = routes::save(&mut store, &changes).await;
    let result = |(change, saved): (Result<Change>, Result<Reminder>)| {
        let (change, saved) = (change?, saved?);
        let undo = change.before.map(|before| {
            let previous = turning(&store, &saved, &before);
            let is_unchanged =
                previous.is_empty() && alarm::lost_places(&before.alarms, &saved.alarms).is_empty();
            Undo::new(previous, is_unchanged)
        });
        Ok(Saved {
            reminder: saved.whole(&store),
            undo: undo.unwrap_or_default(),
            moved_to_next_date: change.after.completed && !saved.completed,
            app_shows_alarm: saved.early_alarm().map(|time| Moment::At(time).to_string()),
        })
    };
    Ok(changes.into_iter().zip(saved).map(result).collect())
}
