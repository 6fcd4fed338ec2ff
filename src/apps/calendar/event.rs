//! One occurrence of an event, whichever route read it.

use std::cmp::Ordering;
use std::ops::Range;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};
use serde::Deserialize;
use serde_json::json;

use super::times::Times;
use crate::apps::eventkit::alarm;
use crate::apps::eventkit::alarm::Alarm;
use crate::apps::eventkit::change;
use crate::apps::eventkit::change::Fields;
use crate::apps::eventkit::moment;
use crate::apps::eventkit::moment::Moment;
use crate::apps::eventkit::{Rule, Store, Words};
use crate::text::quoted;

/// Numbered as in EventKit, and spelt as in Calendar's dictionary.
pub const STATUSES: [&str; 4] = ["none", "confirmed", "tentative", "cancelled"];
pub const ANSWERS: [&str; 5] = ["unknown", "pending", "accepted", "declined", "tentative"];
pub const TENTATIVE: usize = 2;
const CANCELLED: usize = 3;
const DECLINED: usize = 3;
const FREE: i8 = 1;
const UNSUPPORTED: i8 = -1;

pub const START_IN_ID: &str = "%Y%m%dT%H%M%SZ";

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Event {
    /// Shared by a series.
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
    pub rule: Option<Rule>,
    /// It has a rule that we cannot read.
    pub has_strange_rule: bool,
    /// An occurrence that was changed on its own.
    pub detached: bool,
    pub status: usize,
    /// Unknown to Apple events.
    pub availability: Option<i8>,
    pub attendees: Vec<Attendee>,
    /// Often not among the attendees. Unknown to Apple events.
    pub organizer: Option<Attendee>,
    pub alarms: Vec<Alarm>,
}

#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Attendee {
    pub name: String,
    pub url: String,
    pub status: usize,
    pub me: bool,
}

impl Attendee {
    pub fn email(&self) -> &str {
        self.url.strip_prefix("mailto:").unwrap_or(&self.url)
    }

    /// EventKit can give an iCloud user's path on the server in place of an address.
    pub fn has_address(&self) -> bool {
        self.url.contains('@')
    }
}

impl Event {
    /// Evens out what differs between routes, versions of macOS, and one read and the next.
    pub fn normalised(mut self) -> Self {
        if self.all_day {
            Times::days(self.first_day(), self.last_day()).apply(&mut self);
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
        self.rule.is_some() || self.detached || self.has_strange_rule
    }

    pub fn first_day(&self) -> Date {
        moment::local(self.start).date()
    }

    pub fn last_day(&self) -> Date {
        let just_before = self
            .end
            .checked_sub(SignedDuration::from_secs(1))
            .unwrap_or(self.end);
        moment::local(just_before.max(self.start)).date()
    }

    /// An event of no length counts where it starts.
    pub fn overlaps(&self, range: &Range<Timestamp>) -> bool {
        range.contains(&self.start) || (self.start < range.end && self.end > range.start)
    }

    pub fn mentions(&self, words: &Words) -> bool {
        words.are_in(&[&self.title, &self.location, &self.notes])
    }

    /// Of a series as Apple events give it, by its first occurrence.
    pub fn occurrences(&self, range: &Range<Timestamp>) -> Vec<Self> {
        let Some(rule) = &self.rule else {
            return self
                .overlaps(range)
                .then(|| self.clone())
                .into_iter()
                .collect();
        };
        // On the clock, so that an all-day event ends with its day when the clocks change.
        let length = moment::local(self.start).duration_until(moment::local(self.end));
        let earliest = range
            .start
            .checked_sub(length + SignedDuration::from_hours(2))
            .unwrap_or(Timestamp::MIN);
        let starts = rule.starts(
            &self.start.to_zoned_datetime(TimeZone::system()),
            earliest,
            range.end,
        );
        let at = |start| Self {
            start,
            end: moment::instant(moment::local(start).saturating_add(length)),
            ..self.clone()
        };
        starts
            .into_iter()
            .map(at)
            .filter(|occurrence| occurrence.overlaps(range))
            .collect()
    }

    pub fn is_declined(&self) -> bool {
        self.attendees
            .iter()
            .any(|person| person.me && person.status == DECLINED)
    }

    /// Holidays and birthdays are all-day events in calendars that cannot be written.
    pub fn blocks_time(&self, store: &Store) -> bool {
        let is_marked_busy = self.availability.is_some_and(|mark| mark != UNSUPPORTED)
            && store.writable(&self.calendar).is_ok();
        self.status != CANCELLED
            && !self.is_declined()
            && self.availability != Some(FREE)
            && (!self.all_day || is_marked_busy)
    }

    /// The other people who see a change to it.
    pub fn invitees(&self) -> Vec<String> {
        self.attendees
            .iter()
            .chain(&self.organizer)
            .filter(|person| !person.me)
            .map(|person| person.email().to_owned())
            .collect()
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

    pub fn public_id(&self) -> String {
        if self.repeats() {
            format!("{}@{}", self.id, self.start.strftime(START_IN_ID))
        } else {
            self.id.clone()
        }
    }

    /// In the order that they should be set.
    pub fn fields(&self) -> Fields {
        change::fields(json!({
            "calendar": self.calendar, "title": self.title, "notes": self.notes, "location": self.location, "url": self.url,
            "all_day": self.all_day, "start": self.start.as_second(), "end": self.end.as_second(), "rule": self.rule, "alarms": self.alarms,
        }))
    }

    /// For a dialog or an error.
    pub fn headline(&self, store: &Store) -> String {
        let until = match self.ends() {
            end if end == self.starts() => String::new(),
            Moment::At(end) if moment::local(end).date() == self.first_day() => {
                moment::local(end).strftime("-%H:%M").to_string()
            }
            end => format!(" to {}", end.worded()),
        };
        let (title, calendar) = (quoted(&self.title), store.label(&self.calendar));
        format!("{title}, {}{until}, in {calendar}", self.starts().worded())
    }
}
