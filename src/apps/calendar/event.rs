//! One occurrence of an event, whichever route read it, and how results show it.

use std::cmp::Ordering;
use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::apps::eventkit::alarm::{self, Alarm};
use crate::apps::eventkit::change::{self, Fields, LISTED_CHARS};
use crate::apps::eventkit::moment::{self, Moment};
use crate::apps::eventkit::{Backend, Rule};
use crate::apps::kit::{Listed, Query};
use crate::text::{quoted, shorten};

/// An event's statuses and an attendee's answers are numbered as in EventKit, and spelt as in
/// Calendar's dictionary.
pub const STATUSES: [&str; 4] = ["none", "confirmed", "tentative", "cancelled"];
pub const ANSWERS: [&str; 5] = ["unknown", "pending", "accepted", "declined", "tentative"];
const TENTATIVE: usize = 2;
const CANCELLED: usize = 3;
pub const ACCEPTED: usize = 2;
const DECLINED: usize = 3;
const FREE: i8 = 1;
const UNSUPPORTED: i8 = -1;

pub const START_IN_ID: &str = "%Y%m%dT%H%M%SZ";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Event {
    /// All the occurrences of a series have the same id.
    pub id: String,
    pub calendar: String,
    pub title: String,
    pub notes: String,
    pub location: String,
    pub url: String,
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub start: Timestamp,
    /// For an all-day event, the last second of its last day.
    #[serde(with = "jiff::fmt::serde::timestamp::second::required")]
    pub end: Timestamp,
    pub all_day: bool,
    /// The zone in which it repeats. EventKit gives it only for an event that is read whole.
    pub zone: Option<String>,
    pub rule: Option<Rule>,
    /// Whether the event has a rule that we cannot read.
    pub has_unreadable_rule: bool,
    /// Whether this is an occurrence that was changed on its own.
    pub detached: bool,
    /// Whether only the rule says that this occurrence takes place.
    pub unconfirmed: bool,
    pub status: usize,
    /// Whether the event is marked busy or free, which Apple events do not give.
    pub availability: Option<i8>,
    pub attendees: Vec<Attendee>,
    /// The organizer is often not among the attendees, and Apple events do not give one.
    pub organizer: Option<Attendee>,
    pub alarms: Vec<Alarm>,
    /// Only EventKit gives this, and only for an event that is read whole.
    #[serde(with = "jiff::fmt::serde::timestamp::second::optional")]
    pub created: Option<Timestamp>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Attendee {
    pub name: String,
    pub url: String,
    pub status: usize,
    pub me: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    This,
    Following,
    Series,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct EventSummary {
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
    location: String,
    /// An RRULE.
    pub repeat: Option<String>,
    /// tentative or cancelled.
    status: Option<&'static str>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    declined: bool,
    /// It may have been deleted or moved on its own.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unconfirmed: bool,
}

impl Listed for EventSummary {
    const KEY: &'static str = "events";
    const MAY_BE_INCOMPLETE: bool = true;
    const IS_READ_WHOLE: bool = true;
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct EventDetails {
    #[serde(flatten)]
    pub brief: EventSummary,
    /// In which it repeats, if that is not the Mac's.
    time_zone: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    notes: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    url: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alarms: Vec<String>,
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
        let email = if self.has_address() { self.email() } else { "" };
        Person {
            name: self.name.clone(),
            email: email.to_owned(),
            status: ANSWERS.get(self.status).copied(),
            me: self.me,
        }
    }

    pub fn email(&self) -> &str {
        self.url.strip_prefix("mailto:").unwrap_or(&self.url)
    }

    /// Returns whether `url` holds an email address. EventKit can give an iCloud user's path on the
    /// server instead.
    pub fn has_address(&self) -> bool {
        self.url.contains('@')
    }
}

impl Event {
    /// Evens out what differs between routes, versions of macOS, and one read and the next.
    pub fn normalised(mut self) -> Self {
        if self.all_day {
            self.end = moment::last_second_of(self.last_day());
            self.start = moment::start_of(self.first_day());
        }
        self.rule = self.rule.map(Rule::sorted);
        self.attendees.sort_by(|one, other| one.url.cmp(&other.url));
        alarm::sort(&mut self.alarms);
        self
    }

    pub fn in_order(&self, other: &Self) -> Ordering {
        let times = |event: &Self| (event.start, !event.all_day, event.end);
        (times(self), &self.id).cmp(&(times(other), &other.id))
    }

    pub fn repeats(&self) -> bool {
        self.rule.is_some() || self.detached || self.has_unreadable_rule
    }

    pub fn time_zone(&self) -> TimeZone {
        let own = self.zone.as_deref().filter(|_| !self.all_day);
        (own.and_then(moment::zone_called)).unwrap_or_else(TimeZone::system)
    }

    /// The start, in the zone in which the event repeats.
    pub fn first_time(&self) -> ZonedDateTime {
        self.start.to_zoned_datetime(self.time_zone())
    }

    pub fn first_day(&self) -> Date {
        moment::local(self.start).date()
    }

    pub fn last_day(&self) -> Date {
        let second = SignedDuration::from_secs(1);
        let just_before = self.end.checked_sub(second).unwrap_or(self.end);
        moment::local(just_before.max(self.start)).date()
    }

    /// Returns whether the event overlaps `range`. An event of no length does if it starts in
    /// `range`.
    pub fn overlaps(&self, range: &Range<Timestamp>) -> bool {
        range.contains(&self.start) || (self.start < range.end && self.end > range.start)
    }

    /// Expands a series into its occurrences in `range`. Apple events give only the first.
    pub fn occurrences(&self, range: &Range<Timestamp>) -> Vec<Self> {
        let Some(rule) = &self.rule else {
            return Vec::from_iter(self.overlaps(range).then(|| self.clone()));
        };
        // The length is measured in local time, so that an all-day event still ends with its day
        // when the clocks change.
        let (first, zone) = (self.first_time(), self.time_zone());
        let length = first.datetime().duration_until(zone.to_datetime(self.end));
        let margin = length + SignedDuration::from_hours(2);
        let earliest = range.start.checked_sub(margin).unwrap_or(Timestamp::MIN);
        let at = |start| Self {
            start,
            end: (zone.to_timestamp(zone.to_datetime(start).saturating_add(length)))
                .unwrap_or(start),
            ..self.clone()
        };
        let occurrences = rule.starts(&first, earliest, range.end).into_iter().map(at);
        occurrences.filter(|own| own.overlaps(range)).collect()
    }

    /// Returns the starts that a series' rule gives from `from` up to `to`.
    pub fn starts_between(&self, from: Timestamp, to: Timestamp) -> Vec<Timestamp> {
        match &self.rule {
            Some(rule) => rule.starts(&self.first_time(), from, to),
            None => vec![self.start],
        }
    }

    pub fn is_declined(&self) -> bool {
        self.attendees
            .iter()
            .any(|person| person.me && person.status == DECLINED)
    }

    /// Returns whether the event makes the user busy. An all-day event does so only if it is marked
    /// busy in a writable calendar, which leaves out holidays and birthdays.
    pub fn blocks_time(&self, backend: &Backend) -> bool {
        let is_marked_busy = self.availability.is_some_and(|mark| mark != UNSUPPORTED)
            && backend.writable(&self.calendar).is_ok();
        self.status != CANCELLED
            && !self.is_declined()
            && self.availability != Some(FREE)
            && (!self.all_day || is_marked_busy)
    }

    /// Returns whether the words are in the title, the location, the notes or the names of the
    /// other people. Only a whole address counts, or `com` would find every meeting.
    pub fn matches(&self, query: &Query) -> bool {
        let own = query.hits(&[&self.title, &self.location, &self.notes]);
        let people = self.attendees.iter().chain(&self.organizer);
        let hits = people.filter(|person| !person.me).map(|person| {
            let (email, mut name) = (person.email(), &*person.name);
            if name.is_empty() || name == email {
                name = email.split_once('@').unwrap_or_default().0;
            }
            (query.hits(&[name]) & !query.addresses()) | (query.hits(&[email]) & query.addresses())
        });
        query.accepts(hits.fold(own, |all, hits| all | hits))
    }

    /// Returns the addresses of the other people who would see a change to the event.
    pub fn invitees(&self) -> Vec<String> {
        let people = self.attendees.iter().chain(&self.organizer);
        let others = people.filter(|person| !person.me);
        others.map(|person| person.email().to_owned()).collect()
    }

    pub fn starts(&self) -> Moment {
        if self.all_day {
            Moment::Day(self.first_day())
        } else {
            Moment::At(self.start)
        }
    }

    pub fn ends(&self) -> Moment {
        if self.all_day {
            Moment::Day(self.last_day())
        } else {
            Moment::At(self.end)
        }
    }

    /// The id that results give, which for an occurrence of a series ends in its start.
    pub fn public_id(&self) -> String {
        if self.repeats() {
            format!("{}@{}", self.id, self.start.strftime(START_IN_ID))
        } else {
            self.id.clone()
        }
    }

    /// Returns the writable fields, in the order in which they have to be set.
    pub fn fields(&self) -> Fields {
        change::fields(json!({
            "calendar": self.calendar, "title": self.title, "notes": self.notes,
            "location": self.location, "url": self.url, "all_day": self.all_day,
            "start": self.start.as_second(), "end": self.end.as_second(),
            "rule": self.rule, "alarms": self.alarms,
        }))
    }

    /// Names the event for a dialog or a note.
    pub fn headline(&self, backend: &Backend) -> String {
        let detail = self.detail(backend.label(&self.calendar));
        format!("{}, {detail}", quoted(&self.title))
    }

    /// Returns what tells this event from others with its title. `calendar` is its calendar's
    /// label.
    pub fn detail(&self, calendar: &str) -> String {
        let until = match self.ends() {
            end if end == self.starts() => String::new(),
            Moment::At(end) if moment::local(end).date() == self.first_day() => {
                moment::local(end).strftime("-%H:%M").to_string()
            }
            end => format!(" to {}", end.worded()),
        };
        format!("{}{until}, in {calendar}", self.starts().worded())
    }

    pub fn brief(&self, backend: &Backend) -> EventSummary {
        let status = STATUSES.get(self.status).copied();
        EventSummary {
            id: self.public_id(),
            title: shorten(&self.title, LISTED_CHARS),
            weekday: self.starts().weekday(),
            start: self.starts().to_string(),
            end: self.ends().to_string(),
            all_day: self.all_day,
            calendar: backend.label(&self.calendar).to_owned(),
            location: shorten(&self.location, LISTED_CHARS),
            repeat: self.rule.as_ref().map(Rule::to_string),
            status: status.filter(|_| self.status >= TENTATIVE),
            declined: self.is_declined(),
            unconfirmed: self.unconfirmed,
        }
    }

    pub fn whole(&self, backend: &Backend) -> EventDetails {
        EventDetails {
            brief: EventSummary {
                title: self.title.clone(),
                location: self.location.clone(),
                ..self.brief(backend)
            },
            time_zone: self.zone.clone().filter(|_| {
                self.rule.is_some()
                    && moment::drift_apart(&self.time_zone(), &TimeZone::system(), self.start)
            }),
            notes: self.notes.clone(),
            url: self.url.clone(),
            alarms: alarm::describe(&self.alarms),
            attendees: self.attendees.iter().map(Attendee::describe).collect(),
            organizer: self.organizer.as_ref().map(Attendee::describe),
        }
    }
}
