//! The arguments that `reminders.create` and `reminders.update` share, and the rules for applying
//! them.

use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Deserialize;

use super::reminder::{Reminder, priority_name};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::eventkit::{Rule, change};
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
        let mut zone = None;
        if let Some(text) = given(&self.due) {
            let read = parse_due(text, due)?;
            (due, zone) = (Some(read.0), read.1);
        }
        let mut after = before.with_due(due);
        change::set_text(&mut after.title, &self.title);
        if clear.contains(&Clearable::Notes) {
            after.notes.clear();
        }
        change::set_text(&mut after.notes, &self.notes);
        after.rule.take_if(|_| clear.contains(&Clearable::Repeat));
        if let Some(text) = given(&self.repeat) {
            let first = due.map_or_else(moment::today, Moment::day);
            after.rule = Some(Rule::replacing(after.rule.as_ref(), text, first)?);
        }
        // A series keeps its zone unless another is named. A single reminder's says nothing.
        if let Some(name) = zone.as_ref().and_then(TimeZone::iana_name) {
            after.zone = Some(name.to_owned());
        } else if before.rule.is_none() && due != before.due {
            after.zone = None;
        }
        fit_rule(before, &mut after)?;
        if after.rule.is_some() && due.is_none() {
            return Err(Error::bad_input("A repeating reminder needs a `due` date."));
        }
        // Other apps use every number from 1 to 9, and a result gives several the same name.
        let is_other = |level: &u8| priority_name(*level) != priority_name(before.priority);
        let priority = self.priority.map(|level| level as u8).filter(is_other);
        after.priority = priority.unwrap_or(before.priority);
        after.flagged = self.flagged.or(after.flagged);
        Ok(after)
    }
}

/// Checks a new rule against the due date, or moves the end of a rule that stays along with it.
fn fit_rule(before: &Reminder, after: &mut Reminder) -> Result<()> {
    let (Some(first), Some(rule)) = (after.first_time(), &mut after.rule) else {
        return Ok(());
    };
    match (before.first_time()).filter(|_| before.rule.as_ref() == Some(rule)) {
        None => rule.require_start(&first)?,
        // Going back to an earlier occurrence undoes a completion, which left the end alone.
        Some(was) if first < was && rule.reaches(&first, was.timestamp()) => {}
        Some(was) => *rule = rule.moved(&was, &first, matches!(after.due, Some(Moment::Day(_))))?,
    }
    Ok(())
}

/// Reads a due date, and any zone that it names. Given only a time it keeps the day of `was`, and
/// given only a day it keeps the time of `was`.
fn parse_due(text: &str, was: Option<Moment>) -> Result<(Moment, Option<TimeZone>)> {
    let when = When::parse(text)?;
    let point = match was {
        // A weekday whose time has passed today means next week, as it does for a new reminder.
        Some(was) if when.gap() != Some(Gap::Week) => was.changed(&when)?,
        _ => moment::of_new(&when)?,
    };
    let (zone, due) = (moment::named_zone(&when, &point), Moment::from(point));
    let due = match (due, was) {
        _ if Some(due) == was => due,
        // A due time has no seconds.
        (Moment::At(time), _) => {
            Moment::At(Timestamp::from_second(time.as_second().div_euclid(60) * 60).unwrap_or(time))
        }
        (Moment::Day(day), Some(Moment::At(was))) => Moment::at_time_of(day, was),
        (day, _) => day,
    };
    Ok((due, zone))
}
