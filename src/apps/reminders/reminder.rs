//! A reminder, whichever route read it, and how results show it.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value, json};

use crate::apps::eventkit::alarm::{self, Alarm};
use crate::apps::eventkit::change::{self, Fields, LISTED_CHARS};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::eventkit::{Backend, Rule};
use crate::apps::kit::Listed;
use crate::error::{self, Error};
use crate::text::{quoted, shorten};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reminder {
    pub id: String,
    #[serde(rename = "calendar")]
    pub list: String,
    pub title: String,
    pub notes: String,
    #[serde(deserialize_with = "from_components", serialize_with = "in_utc")]
    pub due: Option<Moment>,
    /// The zone of the due time, which only EventKit gives.
    pub zone: Option<String>,
    /// The start date, which the app never shows and only EventKit gives.
    #[serde(deserialize_with = "from_components", serialize_with = "in_utc")]
    pub starts: Option<Moment>,
    /// The priority, from 1 (the highest) to 9, or 0 for none.
    pub priority: u8,
    pub completed: bool,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub completed_at: Option<Timestamp>,
    /// Only Apple events give the flag, so it is `None` until something needs it.
    pub flagged: Option<bool>,
    pub rule: Option<Rule>,
    pub alarms: Vec<Alarm>,
    /// Only EventKit gives this, and only for a reminder that is read whole.
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub created: Option<Timestamp>,
    /// Whether an undo wants these values, so that a time gets just this zone, or none.
    #[serde(skip)]
    pub is_restored: bool,
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Serialize, JsonSchema)]
pub struct ReminderSummary {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    list: String,
    weekday: Option<String>,
    due: Option<String>,
    overdue: bool,
    /// low, medium or high.
    priority: Option<&'static str>,
    flagged: bool,
    /// An RRULE.
    repeat: Option<String>,
    completed: bool,
    completed_at: Option<String>,
}

impl Listed for ReminderSummary {
    const KEY: &'static str = "reminders";
    const MAY_BE_INCOMPLETE: bool = true;
    const IS_READ_WHOLE: bool = true;
}

#[derive(Serialize, JsonSchema)]
pub struct ReminderDetails {
    #[serde(flatten)]
    brief: ReminderSummary,
    /// In which it repeats, if that is not the Mac's.
    #[serde(skip_serializing_if = "Option::is_none")]
    time_zone: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    notes: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alarms: Vec<String>,
}

/// Reads date components, since EventKit's own conversion of them has been seen to be days out.
fn from_components<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Moment>, D::Error> {
    #[derive(Deserialize)]
    struct Components {
        parts: Vec<i16>,
        zone: Option<String>,
    }
    let Some(Components { parts, zone }) = Option::<Components>::deserialize(input)? else {
        return Ok(None);
    };
    let [year, month, day, ref clock @ ..] = parts[..] else {
        return Ok(None);
    };
    let day = Date::new(year, month as i8, day as i8).map_err(serde::de::Error::custom)?;
    let [hour, ref minute @ ..] = *clock else {
        return Ok(Some(Moment::Day(day)));
    };
    let minute = minute.first().map_or(0, |minute| *minute as i8);
    let time = Time::new(hour as i8, minute, 0, 0);
    let local = day.to_datetime(time.map_err(serde::de::Error::custom)?);
    let in_zone = |name: String| moment::zone_called(&name)?.to_timestamp(local).ok();
    let time = zone.and_then(in_zone);
    Ok(Some(Moment::At(time.unwrap_or(moment::instant(local)))))
}

fn in_utc<S: Serializer>(when: &Option<Moment>, output: S) -> Result<S::Ok, S::Error> {
    (when.map(|when| to_components(when, Some("UTC")))).serialize(output)
}

pub fn priority_name(priority: u8) -> Option<&'static str> {
    match priority {
        0 => None,
        1..=4 => Some("high"),
        5 => Some("medium"),
        _ => Some("low"),
    }
}

/// Returns date components in the named zone, or else in the Mac's.
pub fn to_components(when: Moment, zone: Option<&str>) -> Value {
    let local = match (when, zone.and_then(moment::zone_called)) {
        (Moment::At(time), Some(zone)) => zone.to_datetime(time),
        _ => moment::local(when.start()),
    };
    let parts = [
        local.year(),
        local.month().into(),
        local.day().into(),
        local.hour().into(),
        local.minute().into(),
    ];
    json!({"parts": parts[..if matches!(when, Moment::Day(_)) { 3 } else { 5 }], "zone": zone})
}

impl Reminder {
    /// Sorts the alarms and the rule, so that two reads of a reminder can be compared.
    pub fn normalised(mut self) -> Self {
        self.rule = self.rule.map(Rule::sorted);
        alarm::sort(&mut self.alarms);
        self
    }

    /// Returns the zone in which the reminder repeats, unless the Mac's would give the same times.
    pub fn foreign_zone(&self) -> Option<&str> {
        let (Some(Moment::At(due)), Some(_)) = (self.due, &self.rule) else {
            return None;
        };
        let drifts = |zone| moment::drift_apart(&zone, &TimeZone::system(), due);
        (self.zone.as_deref()).filter(|name| moment::zone_called(name).is_some_and(drifts))
    }

    /// Returns the due date, in the zone in which the reminder repeats.
    pub fn first_time(&self) -> Option<ZonedDateTime> {
        let zone = self.foreign_zone().and_then(moment::zone_called);
        Some((self.due?.start()).to_zoned_datetime(zone.unwrap_or_else(TimeZone::system)))
    }

    /// A reminder with no time of day is not late until its day is over.
    pub fn is_overdue(&self) -> bool {
        let deadline = self.due.map(|due| match due {
            Moment::Day(day) => moment::start_of_next(day),
            Moment::At(time) => time,
        });
        !self.completed && deadline.is_some_and(|deadline| deadline <= Timestamp::now())
    }

    /// Returns when an alarm rings, or `None` if it is at a place or has no due date to count from.
    pub fn time_of(&self, alarm: &Alarm) -> Option<Timestamp> {
        let offset = SignedDuration::from_secs(alarm.offset);
        let from_due = || self.due?.start().checked_add(offset).ok();
        alarm.at.or_else(from_due).filter(|_| alarm.place.is_none())
    }

    /// Returns when a new alarm would ring, or an error if a reminder cannot have that alarm.
    pub fn time_of_new(&self, alarm: &Alarm) -> error::Result<Timestamp> {
        if alarm.mail || alarm.sound.is_some() {
            return Err(Error::bad_input(
                "A reminder's alarm has no sound or email.",
            ));
        }
        self.time_of(alarm).ok_or_else(|| {
            Error::bad_input("It has no due date to count from. Give a date and time.")
        })
    }

    /// Returns the earliest alarm's time if it is before the due date, since the app then shows
    /// that time instead.
    pub fn early_alarm(&self) -> Option<Timestamp> {
        let due = self.due?.start();
        let times = self.alarms.iter().filter_map(|alarm| self.time_of(alarm));
        times.min().filter(|earliest| *earliest < due)
    }

    /// Returns a copy with this due date. The alarm at the due time and the start date move with
    /// it.
    pub fn with_due(&self, due: Option<Moment>) -> Self {
        let mut moved = Self {
            due,
            ..self.clone()
        };
        if due == self.due {
            return moved;
        }
        // The app's own alarm is an offset from the due time, so it moves by itself. If the due
        // time is removed, that alarm must go too, or it would ring at midnight.
        let is_timed = matches!(due, Some(Moment::At(_)));
        if let Some(Moment::At(was)) = self.due {
            let stays = |alarm: &Alarm| {
                self.time_of(alarm) != Some(was) || (is_timed && alarm.at.is_none())
            };
            moved.alarms.retain(stays);
        }
        if let Some(Moment::At(time)) = due
            && (moved.alarms.iter()).all(|alarm| moved.time_of(alarm) != Some(time))
        {
            moved.alarms.push(Alarm::at(time));
        }
        // The app keeps the start on the due date, and EventKit refuses a start after the due date.
        if let Some(starts) = self.starts {
            let is_on =
                |due: Moment| starts.start() == due.start() || starts == Moment::Day(due.day());
            if self.due.is_some_and(is_on) || due.is_some_and(|due| starts.start() > due.start()) {
                moved.starts = due;
            }
        }
        moved
    }

    /// Returns the writable fields, in the order in which they have to be set.
    pub fn fields(&self) -> Fields {
        let due = self.due.map(|due| to_components(due, None));
        change::fields(json!({
            "calendar": self.list, "title": self.title, "notes": self.notes, "due": due,
            "priority": self.priority, "rule": self.rule, "alarms": self.alarms,
            "completed": self.completed, "flagged": self.flagged == Some(true),
            "zone": self.foreign_zone(),
        }))
    }

    /// Returns the date of completion, if that has to be written. The app itself dates a new one.
    pub fn completed_earlier(&self, present: &Self) -> Option<Timestamp> {
        (self.completed_at).filter(|time| self.completed && Some(*time) != present.completed_at)
    }

    /// Names the reminder for a dialog.
    pub fn headline(&self, backend: &Backend) -> String {
        let detail = self.detail(backend.label(&self.list));
        format!("{} {detail}", quoted(&self.title))
    }

    /// Returns what tells this reminder from others with its title. `list` is its list's label.
    pub fn detail(&self, list: &str) -> String {
        match self.due {
            Some(due) => format!("in {list}, due {}", due.worded()),
            None => format!("in {list}"),
        }
    }

    pub fn brief(&self, backend: &Backend) -> ReminderSummary {
        let completed_at = self.completed_at.filter(|_| self.completed);
        ReminderSummary {
            id: self.id.clone(),
            title: shorten(&self.title, LISTED_CHARS),
            list: backend.label(&self.list).to_owned(),
            weekday: self.due.map(Moment::weekday),
            due: self.due.map(|due| due.to_string()),
            overdue: self.is_overdue(),
            priority: priority_name(self.priority),
            flagged: self.flagged == Some(true),
            repeat: self.rule.as_ref().map(Rule::to_string),
            completed: self.completed,
            completed_at: completed_at.map(|time| Moment::At(time).to_string()),
        }
    }

    pub fn whole(&self, backend: &Backend) -> ReminderDetails {
        ReminderDetails {
            brief: ReminderSummary {
                title: self.title.clone(),
                ..self.brief(backend)
            },
            time_zone: self.foreign_zone().map(str::to_owned),
            notes: self.notes.clone(),
            alarms: alarm::describe(&self.alarms),
        }
    }
}
