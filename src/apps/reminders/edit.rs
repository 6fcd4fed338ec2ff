//! The fields that creating and updating share, and the rules for setting them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::following::follow_due;
use super::reminder::Reminder;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Rule, given};
use crate::error::{Error, Result};

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Edit {
    pub title: String,
    /// Replaces any old ones.
    notes: String,
    /// Like tomorrow, friday 9:00 or +1d. A time also alerts.
    due: String,
    priority: Option<Priority>,
    pub flagged: Option<bool>,
    /// daily, weekly or an RRULE.
    repeat: String,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Priority {
    None = 0,
    Low = 9,
    Medium = 5,
    High = 1,
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Clearable {
    Notes,
    Due,
    Repeat,
    Alarms,
}

impl Edit {
    pub fn due(due: String) -> Self {
        Self {
            due,
            ..Self::default()
        }
    }

    /// Models fill the arguments that they do not need with what means nothing.
    pub fn is_blank(&self) -> bool {
        [&self.title, &self.notes, &self.due, &self.repeat]
            .iter()
            .all(|text| given(text).is_none())
            && matches!(self.priority, None | Some(Priority::None))
            && self.flagged != Some(true)
    }

    pub fn applied(&self, before: &Reminder, clear: &[Clearable]) -> Result<Reminder> {
        let mut after = before.clone();
        for field in clear {
            match field {
                Clearable::Notes => after.notes.clear(),
                Clearable::Due => after.due = None,
                Clearable::Repeat => after.rule = None,
                // Only once they have followed the due date.
                Clearable::Alarms => {}
            }
        }
        for (text, field) in [
            (&self.title, &mut after.title),
            (&self.notes, &mut after.notes),
        ] {
            given(text)
                .into_iter()
                .for_each(|text| text.clone_into(field));
        }
        if let Some(text) = given(&self.due) {
            after.due = Some(parse_due(text, after.due)?);
        }
        if let Some(text) = given(&self.repeat) {
            let rule = after.rule.insert(Rule::parse(text)?);
            after
                .due
                .iter()
                .try_for_each(|due| rule.require_start(due.start()))?;
        }
        if after.rule.is_some() && after.due.is_none() {
            return Err(Error::bad_input("A repeating reminder needs a `due` date."));
        }
        after.priority = self
            .priority
            .map_or(after.priority, |priority| priority as u8);
        after.flagged = self.flagged.or(after.flagged);
        follow_due(before, &mut after);
        Ok(after)
    }
}

/// As for an event, a time alone keeps the day that it `was` due, and a day alone the time.
fn parse_due(text: &str, was: Option<Moment>) -> Result<Moment> {
    let due = match was {
        Some(was) => was
            .changed(text)?
            .with_clear_hour(text)?
            .on_coming_weekday(text)?,
        None => Moment::of_new(text)?,
    };
    Ok(match (due, was) {
        // A due time has no seconds.
        (Moment::At(time), _) => {
            Moment::At(Timestamp::from_second(time.as_second().div_euclid(60) * 60).unwrap_or(time))
        }
        (Moment::Day(day), Some(Moment::At(was))) => Moment::at_time_of(day, was),
        (day, _) => day,
    })
}
