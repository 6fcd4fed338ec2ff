//! Alarms: before a start, at a time, or at a place.

use jiff::{SignedDuration, SpanRelativeTo, Timestamp};
use serde::{Deserialize, Serialize};

use super::change;
use super::change::Fields;
use super::moment::Moment;
use crate::action::Planned;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::text::dates;
use crate::text::{fold, quoted};

/// More is a slip, such as `20270105` for a date.
const FURTHEST: SignedDuration = SignedDuration::from_hours(10 * 366 * 24);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alarm {
    /// Seconds after the start. It counts only without `at` and `place`.
    pub offset: i64,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub at: Option<Timestamp>,
    pub sound: Option<String>,
    pub mail: bool,
    pub place: Option<String>,
    pub leaving: bool,
    /// Only written, never read.
    pub circle: Option<Circle>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Circle {
    pub latitude: f64,
    pub longitude: f64,
    pub radius: f64,
}

impl Alarm {
    pub fn at(time: Timestamp) -> Self {
        Self {
            at: Some(time),
            ..Self::default()
        }
    }

    /// `15m`, `1 day before`, `9h after`, a number of minutes, or a time, which alone is on `day`.
    /// It may end as [`describe`] ends one, with a sound or an email.
    pub fn parse(text: &str, day: jiff::civil::Date) -> Result<Self> {
        let ending = text
            .trim()
            .strip_suffix(')')
            .and_then(|rest| rest.split_once(" ("));
        let (trigger, sound, mail) = match ending {
            Some((trigger, "email")) => (trigger, None, true),
            Some((trigger, how)) if how.starts_with("sound ") => {
                (trigger, how.strip_prefix("sound "), false)
            }
            _ => (text, None, false),
        };
        Ok(Self {
            sound: sound.map(str::to_owned),
            mail,
            ..Self::parse_trigger(trigger, day)?
        })
    }

    fn parse_trigger(text: &str, day: jiff::civil::Date) -> Result<Self> {
        let folded = fold(text);
        let (length, sign) = folded
            .strip_suffix("after")
            .map_or((folded.trim_end_matches("before"), -1), |length| {
                (length, 1)
            });
        let length = length.trim_start_matches('-').trim();
        let span = dates::length(length).or_else(|| dates::length(&format!("{length}m")));
        let duration =
            span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        match duration {
            Some(duration) if duration > FURTHEST => Err(Error::bad_input(format!(
                "An alarm of {} would be over 10 years away. Write it like 15m, 1 day or {day} 9:00.",
                quoted(text)
            ))),
            // Apple events count in minutes.
            Some(duration) => Ok(Self {
                offset: sign * duration.as_mins() * 60,
                ..Self::default()
            }),
            // The midnight that ends the day would be too late.
            None if dates::is_midnight(text) => Ok(Self::at(super::moment::start_of(day))),
            None => match Moment::parse(text, day).ok().filter(|_| span.is_none()) {
                Some(Moment::At(time)) => Ok(Self::at(time)),
                _ => Err(Error::bad_input(format!(
                    "{} is no alarm. Write it like 15m, 1 day or {day} 9:00.",
                    quoted(text)
                ))),
            },
        }
    }

    fn trigger(&self) -> String {
        const DAY_SECONDS: i64 = 24 * 60 * 60;
        let length = match self.offset.abs() {
            seconds if seconds > DAY_SECONDS && seconds % DAY_SECONDS == 0 => {
                format!("{}d", seconds / DAY_SECONDS)
            }
            seconds => format!("{:#}", SignedDuration::from_secs(seconds)),
        };
        match (&self.place, self.at) {
            (Some(place), _) => format!(
                "{} {place}",
                if self.leaving {
                    "leaving"
                } else {
                    "arriving at"
                }
            ),
            (None, Some(time)) => Moment::At(time).to_string(),
            _ if self.offset == 0 => "0m before".to_owned(),
            _ => format!(
                "{length} {}",
                if self.offset < 0 { "before" } else { "after" }
            ),
        }
    }
}

/// In words that `parse` and `without` take again.
pub fn describe(alarms: &[Alarm]) -> Vec<String> {
    let describe = |alarm: &Alarm| match &alarm.sound {
        _ if alarm.mail => format!("{} (email)", alarm.trigger()),
        Some(sound) => format!("{} (sound {sound})", alarm.trigger()),
        None => alarm.trigger(),
    };
    alarms.iter().map(describe).collect()
}

/// The arguments that turn `after` back into `before`.
pub fn undoing(before: &[Alarm], after: &[Alarm]) -> Fields {
    let mut restorable = before.to_vec();
    restorable.retain(|alarm| alarm.place.is_none() || after.contains(alarm));
    change::old_members(&describe(&restorable), &describe(after))
}

/// A place's coordinates are never read, so removing its alarm cannot be undone.
pub fn judge_removal(mut plan: Planned, lost: Vec<String>) -> Planned {
    if !lost.is_empty() {
        plan.add_effect(Effect::Delete);
        plan.targets.push(("Removed for good", lost.join(", ")));
    }
    plan
}

pub fn lost_places(before: &[Alarm], after: &[Alarm]) -> Vec<String> {
    let is_lost = |alarm: &&Alarm| alarm.place.is_some() && !after.contains(alarm);
    before.iter().filter(is_lost).map(Alarm::trigger).collect()
}

/// EventKit keeps them in no order.
pub fn sort(alarms: &mut [Alarm]) {
    alarms.sort_by_key(|own| {
        (
            own.place.clone(),
            own.at,
            own.offset,
            own.mail,
            own.sound.clone(),
        )
    });
}

/// `alarms` less those that `remove` names, or `all`, and with those of `add` that they lack.
pub fn edited(
    alarms: &[Alarm],
    remove: &[String],
    add: Vec<Alarm>,
    day: jiff::civil::Date,
) -> Result<Vec<Alarm>> {
    if remove.is_empty() && add.is_empty() {
        return Err(Error::bad_input("Give an alarm to add or to remove."));
    }
    let (mut kept, described) = (alarms.to_vec(), describe(alarms));
    for text in remove {
        let trigger = Alarm::parse_trigger(text, day)
            .ok()
            .map(|alarm| alarm.trigger());
        // Words that are exactly one alarm's leave its twin with a sound or an email alone.
        let trigger = trigger.filter(|_| !described.contains(text));
        let is_meant = |(alarm, words): &(&Alarm, &String)| {
            ["all", words, alarm.place.as_deref().unwrap_or("all")]
                .map(fold)
                .contains(&fold(text))
                || trigger == Some(alarm.trigger())
        };
        let meant: Vec<&Alarm> = alarms
            .iter()
            .zip(&described)
            .filter(is_meant)
            .map(|(alarm, _)| alarm)
            .collect();
        if meant.is_empty() {
            return Err(Error::not_found(format!(
                "It has no alarm {}. It has: [{}].",
                quoted(text),
                described.join(", ")
            )));
        }
        kept.retain(|alarm| !meant.contains(&alarm));
    }
    for alarm in add {
        if !kept.contains(&alarm) {
            kept.push(alarm);
        }
    }
    Ok(kept)
}
