//! One reminder, whichever route read it.

use jiff::civil::{Date, Time};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

use crate::apps::eventkit::alarm;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Rule, Store};
use crate::text::{quoted, shorten};

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Reminder {
    pub id: String,
    #[serde(rename = "calendar")]
    pub list: String,
    pub title: String,
    pub notes: String,
    #[serde(deserialize_with = "from_components")]
    pub due: Option<Moment>,
    /// The app never shows it, and only EventKit knows it.
    #[serde(deserialize_with = "from_components")]
    pub starts: Option<Moment>,
    /// 0 is none, and 1 the highest of nine.
    pub priority: u8,
    pub completed: bool,
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub completed_at: Option<Timestamp>,
    /// Only Apple events know, so it is read only when it matters.
    pub flagged: Option<bool>,
    pub rule: Option<Rule>,
    pub alarms: Vec<Alarm>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Brief {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    list: String,
    weekday: Option<String>,
    due: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    overdue: bool,
    /// low, medium or high.
    priority: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    flagged: bool,
    /// An RRULE.
    repeat: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    completed: bool,
    completed_at: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Whole {
    #[serde(flatten)]
    brief: Brief,
    #[serde(skip_serializing_if = "String::is_empty")]
    notes: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alarms: Vec<String>,
}

/// EventKit's own conversion of these to a date has been seen to be days out.
fn from_components<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Moment>, D::Error> {
    #[derive(Deserialize)]
    struct Components {
        parts: Vec<i16>,
        zone: Option<String>,
    }
    let Components { parts, zone } = Components::deserialize(input)?;
    let [year, month, day, ref clock @ ..] = parts[..] else {
        return Ok(None);
    };
    let day = Date::new(year, month as i8, day as i8).map_err(serde::de::Error::custom)?;
    let [hour, ref minute @ ..] = *clock else {
        return Ok(Some(Moment::Day(day)));
    };
    let time = Time::new(
        hour as i8,
        minute.first().map_or(0, |minute| *minute as i8),
        0,
        0,
    );
    let local = day.to_datetime(time.map_err(serde::de::Error::custom)?);
    let in_zone = |name: String| match TimeZone::get(&name) {
        Ok(zone) => zone.to_timestamp(local).ok(),
        // A fixed offset is named like GMT+0800.
        Err(_) => format!("{local}{}", name.strip_prefix("GMT")?).parse().ok(),
    };
    Ok(Some(Moment::At(
        zone.and_then(in_zone)
            .unwrap_or_else(|| moment::instant(local)),
    )))
}

pub fn to_components(when: Moment) -> Value {
    let local = moment::local(when.start());
    let parts = [
        local.year(),
        local.month().into(),
        local.day().into(),
        local.hour().into(),
        local.minute().into(),
    ];
    json!({"parts": parts[..if matches!(when, Moment::Day(_)) { 3 } else { 5 }]})
}

impl Reminder {
    pub fn normalised(mut self) -> Self {
        self.rule = self.rule.map(Rule::sorted);
        alarm::sort(&mut self.alarms);
        self
    }

    /// One with no time is not late until its day is over.
    pub fn is_overdue(&self) -> bool {
        let deadline = self.due.map(|due| match due {
            Moment::Day(day) => moment::start_of_next(day),
            Moment::At(time) => time,
        });
        !self.completed && deadline.is_some_and(|deadline| deadline <= Timestamp::now())
    }

    /// When an alarm that is not at a place rings.
    pub fn time_of(&self, alarm: &Alarm) -> Option<Timestamp> {
        let offset = SignedDuration::from_secs(alarm.offset);
        let from_due = || self.due?.start().checked_add(offset).ok();
        alarm.at.or_else(from_due).filter(|_| alarm.place.is_none())
    }

    /// The app shows a reminder at its earliest alarm, if that comes before it is due.
    pub fn early_alarm(&self) -> Option<Timestamp> {
        let due = self.due?.start();
        let times = self.alarms.iter().filter_map(|alarm| self.time_of(alarm));
        times.min().filter(|earliest| *earliest < due)
    }

    /// In the order that they should be set.
    pub fn fields(&self) -> Fields {
        let due = self.due.map(to_components);
        change::fields(json!({
            "calendar": self.list, "title": self.title, "notes": self.notes, "due": due, "priority": self.priority,
            "rule": self.rule, "alarms": self.alarms, "completed": self.completed, "flagged": self.flagged == Some(true),
        }))
    }

    /// For a dialog or an error.
    pub fn headline(&self, store: &Store) -> String {
        let due = self
            .due
            .map(|due| format!(", due {}", due.worded()))
            .unwrap_or_default();
        format!(
            "{} in {}{due}",
            quoted(&self.title),
            store.label(&self.list)
        )
    }

    pub fn brief(&self, store: &Store) -> Brief {
        let completed_at = self.completed_at.filter(|_| self.completed);
        Brief {
            id: self.id.clone(),
            title: shorten(&self.title, 300),
            list: store.label(&self.list).to_owned(),
            weekday: self.due.map(Moment::weekday),
            due: self.due.map(|due| due.to_string()),
            overdue: self.is_overdue(),
            priority: match self.priority {
                0 => None,
                1..=4 => Some("high"),
                5 => Some("medium"),
                _ => Some("low"),
            },
            flagged: self.flagged == Some(true),
            repeat: self.rule.as_ref().map(Rule::to_string),
            completed: self.completed,
            completed_at: completed_at.map(|time| Moment::At(time).to_string()),
        }
    }

    pub fn whole(&self, store: &Store) -> Whole {
        Whole {
            brief: Brief {
                title: self.title.clone(),
                ..self.brief(store)
            },
            notes: self.notes.clone(),
            alarms: alarm::describe(&self.alarms),
        }
    }
}
