//! Alarms of events and reminders: reading a caller's words for them, wording them, and editing a
//! set.

use jiff::civil::Date;
use jiff::{SignedDuration, SpanRelativeTo, Timestamp, ToSpan};
use serde::{Deserialize, Serialize};

use super::change::{self, Fields};
use super::moment::{self, Moment};
use crate::error::{Error, Result};
use crate::text::dates::{self, Gap, When};
use crate::text::{fold, fold_look_alikes, is_shown_as, quoted};

/// A larger offset is a mistake, such as the date `20270105` read as minutes.
const MAX_OFFSET: SignedDuration = SignedDuration::from_hours(10 * 366 * 24);

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Alarm {
    /// Seconds after the item's start, which apply only if `at` and `place` are both `None`.
    pub offset: i64,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub at: Option<Timestamp>,
    pub sound: Option<String>,
    pub mail: bool,
    pub place: Option<String>,
    pub leaving: bool,
    /// The place's coordinates. We can write them, but never read them back.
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

    /// Whether `read` is this alarm as it is read back, which is without its coordinates.
    pub fn is_read_as(&self, read: &Self) -> bool {
        *read
            == Self {
                circle: None,
                ..self.clone()
            }
    }

    /// Reads `15m`, `1 day before`, `9h after`, minutes, or a time, which is on `day` if it has no
    /// date. A sound or an email may follow in brackets, as [`describe`] writes them.
    pub fn parse(text: &str, day: Date) -> Result<Self> {
        let bracketed = text.trim().strip_suffix(')');
        let (trigger, how) = (bracketed.and_then(|rest| rest.split_once(" ("))).unwrap_or_default();
        let (mail, sound) = (how == "email", how.strip_prefix("sound "));
        let trigger = if mail || sound.is_some() {
            trigger
        } else {
            text
        };
        Ok(Self {
            sound: sound.map(str::to_owned),
            mail,
            ..Self::parse_trigger(trigger, day)?
        })
    }

    /// Does what [`Self::parse`] does, but words that describe one of `present` mean that very
    /// alarm, with whatever the words leave out.
    pub fn parse_among(text: &str, day: Date, present: &[Self]) -> Result<Self> {
        match describe(present)
            .iter()
            .position(|words| is_shown_as(words, text))
        {
            Some(at) => Ok(present[at].clone()),
            None => Self::parse(text, day),
        }
    }

    fn parse_trigger(text: &str, day: Date) -> Result<Self> {
        let folded = fold(text);
        let (length, sign) = match folded.strip_suffix("after") {
            Some(length) => (length, 1),
            None => (folded.trim_end_matches("before"), -1),
        };
        let length = length.trim_start_matches('-').trim();
        let span = dates::length(length).or_else(|| dates::length(&format!("{length}m")));
        let duration =
            span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        match duration {
            Some(duration) if duration > MAX_OFFSET => Err(Error::bad_input(format!(
                "An alarm of {} would be over 10 years away. Write it like 15m, 1 day or {day} 9:00.",
                quoted(text)
            ))),
            // Apple events count in minutes.
            Some(duration) => Ok(Self {
                offset: sign * duration.as_mins() * 60,
                ..Self::default()
            }),
            None => match Self::time(text, day) {
                Ok(Moment::At(time)) if span.is_none() => Ok(Self::at(time)),
                other => Err(Error::bad_input(
                    format!(
                        "{} is no alarm. Write it like 15m, 1 day or {day} 9:00. {}",
                        quoted(text),
                        other.err().map(|it| it.message).unwrap_or_default()
                    )
                    .trim_end(),
                )),
            },
        }
    }

    /// Reads the time of an alarm for an item on `day`. A weekday or a date with no year is the
    /// last one up to that day, unless that is over.
    fn time(text: &str, day: Date) -> Result<Moment> {
        let (when, today) = (When::parse(text)?, moment::today());
        // Midnight is the start of the day here, since an alarm at its end would be too late.
        if when.is_midnight() {
            return Ok(Moment::At(moment::start_of(day)));
        }
        let earliest = match when.gap() {
            Some(Gap::Week) => day.saturating_sub(6.days()),
            Some(Gap::Month) => day.saturating_sub(27.days()),
            _ => day.saturating_sub(11.months()),
        };
        moment::read(when.with_clear_hour()?, day, earliest.max(today)).map(Moment::from)
    }

    /// Describes when the alarm rings.
    fn trigger(&self) -> String {
        const DAY_SECONDS: i64 = 24 * 60 * 60;
        let length = match self.offset.abs() {
            seconds if seconds > DAY_SECONDS && seconds % DAY_SECONDS == 0 => {
                format!("{}d", seconds / DAY_SECONDS)
            }
            seconds => format!("{:#}", SignedDuration::from_secs(seconds)),
        };
        match (&self.place, self.at) {
            (Some(place), _) if self.leaving => format!("leaving {place}"),
            (Some(place), _) => format!("arriving at {place}"),
            (None, Some(time)) => Moment::At(time).to_string(),
            _ if self.offset == 0 => "0m before".to_owned(),
            _ if self.offset < 0 => format!("{length} before"),
            _ => format!("{length} after"),
        }
    }
}

/// Words each alarm so that [`Alarm::parse`] and [`edited`] can read it again.
pub fn describe(alarms: &[Alarm]) -> Vec<String> {
    let describe = |alarm: &Alarm| match &alarm.sound {
        _ if alarm.mail => format!("{} (email)", alarm.trigger()),
        Some(sound) => format!("{} (sound {sound})", alarm.trigger()),
        None => alarm.trigger(),
    };
    alarms.iter().map(describe).collect()
}

/// Returns the `add` and `remove` arguments that turn `from` into `into`. An alarm at a place is
/// never added, since its description lacks the coordinates.
pub fn arguments_between(from: &[Alarm], into: &[Alarm]) -> Fields {
    let mut restorable = into.to_vec();
    restorable.retain(|alarm| alarm.place.is_none() || from.contains(alarm));
    change::old_members(&describe(&restorable), &describe(from))
}

/// Describes the alarms that a change removes for good. The coordinates of a place are never read,
/// and only Calendar's Apple events can add an email alarm.
pub fn lost(before: &[Alarm], after: &[Alarm], can_add_email: bool) -> Vec<String> {
    let mut lost = before.to_vec();
    lost.retain(|it| (it.place.is_some() || (it.mail && !can_add_email)) && !after.contains(it));
    describe(&lost)
}

/// Sorts alarms so that two reads can be compared, as EventKit gives them in no fixed order.
pub fn sort(alarms: &mut [Alarm]) {
    alarms.sort_by_key(|it| {
        (
            it.place.clone(),
            it.at,
            it.offset,
            it.mail,
            it.sound.clone(),
        )
    });
}

/// Removes the alarms that `remove` names, where `all` names every one, and adds those of `add`
/// that are not there yet.
pub fn edited(
    alarms: &[Alarm],
    remove: &[String],
    add: Vec<Alarm>,
    day: Date,
) -> Result<Vec<Alarm>> {
    if remove.is_empty() && add.is_empty() {
        return Err(Error::bad_input("Give an alarm to add or to remove."));
    }
    let (mut kept, described) = (alarms.to_vec(), describe(alarms));
    for text in remove {
        let trigger = Alarm::parse_trigger(text, day).map(|alarm| alarm.trigger());
        // Words that describe one alarm exactly do not also remove others that ring at that time.
        let trigger = trigger.ok().filter(|_| !described.contains(text));
        let is_meant = |(alarm, words): &(&Alarm, &String)| {
            ["all", words, alarm.place.as_deref().unwrap_or("all")]
                .map(fold_look_alikes)
                .contains(&fold_look_alikes(text))
                || trigger == Some(alarm.trigger())
        };
        let meant = alarms.iter().zip(&described).filter(is_meant);
        let meant = Vec::from_iter(meant.map(|(alarm, _)| alarm));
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
