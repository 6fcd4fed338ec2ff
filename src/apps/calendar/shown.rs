//! An event as results give it.

use schemars::JsonSchema;
use serde::Serialize;

use super::event::{ANSWERS, Attendee, Event, STATUSES, TENTATIVE};
use crate::apps::eventkit::{Rule, Store, alarm};
use crate::text::shorten;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Brief {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    title: String,
    weekday: String,
    start: String,
    /// For an all-day event, its last day.
    end: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    all_day: bool,
    calendar: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub location: String,
    /// An RRULE.
    pub repeat: Option<String>,
    /// tentative or cancelled.
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    declined: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Whole {
    #[serde(flatten)]
    pub brief: Brief,
    #[serde(skip_serializing_if = "String::is_empty")]
    notes: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub url: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alarms: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    attendees: Vec<Person>,
    organizer: Option<Person>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Person {
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    email: String,
    /// unknown, pending, accepted, declined or tentative.
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    me: bool,
}

impl Attendee {
    pub fn describe(&self) -> Person {
        Person {
            name: self.name.clone(),
            email: if self.has_address() {
                self.email().to_owned()
            } else {
                String::new()
            },
            status: ANSWERS.get(self.status).copied(),
            me: self.me,
        }
    }
}

impl Event {
    pub fn brief(&self, store: &Store) -> Brief {
        Brief {
            id: self.public_id(),
            title: shorten(&self.title, 300),
            weekday: self.starts().weekday(),
            start: self.starts().to_string(),
            end: self.ends().to_string(),
            all_day: self.all_day,
            calendar: store.label(&self.calendar).to_owned(),
            location: shorten(&self.location, 300),
            repeat: self.rule.as_ref().map(Rule::to_string),
            status: STATUSES
                .get(self.status)
                .copied()
                .filter(|_| self.status >= TENTATIVE),
            declined: self.is_declined(),
        }
    }

    pub fn whole(&self, store: &Store) -> Whole {
        Whole {
            brief: Brief {
                title: self.title.clone(),
                location: self.location.clone(),
                ..self.brief(store)
            },
            notes: self.notes.clone(),
            url: self.url.clone(),
            alarms: alarm::describe(&self.alarms),
            attendees: self.attendees.iter().map(Attendee::describe).collect(),
            organizer: self.organizer.as_ref().map(Attendee::describe),
        }
    }
}
