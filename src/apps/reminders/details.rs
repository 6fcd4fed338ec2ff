//! The arguments that `reminders.create` and `reminders.update` share, and the rules for applying
//! them.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Deserialize;

use super::reminder::Reminder;
use crate::apps::eventkit::Rule;
use crate::apps::eventkit::moment::{self, Moment};
use crate::error::{Error, Result};
use crate::text::dates::{Gap, When};
use crate::text::given;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Details {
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

impl Details {
    /// Returns whether no detail was given. Models fill unused arguments with empty text, `none` or
    /// false.
    pub fn is_blank(&self) -> bool {
        [&self.title, &self.notes, &self.due, &self.repeat]
            .iter()
            .all(|text| given(text).is_none())
            && matches!(self.priority, None | Some(Priority::None))
            && self.flagged != Some(true)
    }

    /// Returns `before` with the fields in `clear` emptied and these details set.
    pub fn applied(&self, before: &Reminder, clear: &[Clearable]) -> Result<Reminder> {
        let mut due = before.due.filter(|_| !clear.contains(&Clearable::Due));
        if let Some(text) = given(&self.due) {
            due = Some(parse_due(text, due)?);
        }
        let mut after = before.with_due(due);
        if let Some(title) = given(&self.title) {
            after.title = title.to_owned();
        }
        if let Some(notes) = given(&self.notes).or(clear.contains(&Clearable::Notes).then_some(""))
        {
            after.notes = notes.to_owned();
        }
        after.rule.take_if(|_| clear.contains(&Clearable::Repeat));
        if let Some(text) = given(&self.repeat) {
            let rule = after.rule.insert(Rule::parse(text)?);
            due.map_or(Ok(()), |due| rule.require_start(due.start()))?;
        }
        if after.rule.is_some() && due.is_none() {
            return Err(Error::bad_input("A repeating reminder needs a `due` date."));
        }
        after.priority = self.priority.map_or(after.priority, |level| level as u8);
        after.flagged = self.flagged.or(after.flagged);
        Ok(after)
    }
}

/// Reads a due date. Given only a time it keeps the day of `was`, and given only a day it keeps the
/// time of `was`.
fn parse_due(text: &str, was: Option<Moment>) -> Result<Moment> {
    let when = When::parse(text)?;
    let due = Moment::from(match was {
        // A weekday whose time has passed today means next week, as it does for a new reminder.
        Some(was) if when.gap() != Some(Gap::Week) => was.changed(&when)?,
        _ => moment::of_new(&when)?,
    });
    Ok(match (due, was) {
        _ if Some(due) == was => due,
        // A due time has no seconds.
        (Moment::At(time), _) => {
            Moment::At(Timestamp::from_second(time.as_second().div_euclid(60) * 60).unwrap_or(time))
        }
        (Moment::Day(day), Some(Moment::At(was))) => Moment::at_time_of(day, was),
        (day, _) => day,
    })
}
