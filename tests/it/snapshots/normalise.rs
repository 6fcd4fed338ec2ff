//! Takes out of a reply what depends on the clock, the temporary folder or the machine.

use std::env::consts::ARCH;
use std::path::Path;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use regex::{Captures, Regex};
use serde_json::{Value, json};

use crate::support::assert_lacks;

/// 12:06, in minutes. Times that the examples state are on a quarter hour. For the next nine
/// minutes, none that is taken from the clock is, so the two can be told apart.
const LOCAL_START: i32 = 12 * 60 + 6;

/// The keys of `shortcuts.usage` that hold a measured time.
const DURATIONS: [&str; 6] = ["average", "min", "median", "p95", "max", "avg-duration"];

/// The clock cannot be set, but the time zone can: this is one in which it is now just after noon.
pub struct Clock {
    today: Date,
    minutes_east: i32,
}

impl Clock {
    pub fn at_midday() -> Self {
        let now = utc_now();
        Self {
            today: now.date(),
            minutes_east: LOCAL_START - i32::from(now.hour()) * 60 - i32::from(now.minute()),
        }
    }

    pub fn is_same_day_in_utc(&self) -> bool {
        utc_now().date() == self.today
    }

    /// A value for `TZ`, where POSIX counts the offset westwards.
    pub fn zone(&self) -> String {
        format!("NOON{}", signed_hours(-self.minutes_east))
    }

    fn relative(&self, date: Date) -> String {
        let days = date.duration_since(self.today).as_hours() / 24;
        format!("<today{days:+}>")
    }
}

fn utc_now() -> DateTime {
    Offset::UTC.to_datetime(Timestamp::now())
}

fn signed_hours(minutes: i32) -> String {
    let sign = if minutes < 0 { '-' } else { '+' };
    format!("{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60)
}

pub struct Normaliser {
    clock: Clock,
    root: String,
    date: Regex,
    time: Regex,
    /// The UTC time in the id of an event that repeats.
    occurrence: Regex,
    /// A weekday that is computed from a date. One in a message's text stays as it is.
    weekday: Regex,
    duration: Regex,
    /// The id of a change in the journal, which is random.
    change: Regex,
    /// The doctor asks the real system for this, so on a Mac it names whatever ran the tests.
    responsible_process: Regex,
    /// The same name, in the advice about an app's data.
    responsible_row: Regex,
}

impl Normaliser {
    pub fn new(clock: Clock, root: &Path) -> Self {
        let pattern = |pattern: &str| Regex::new(pattern).expect("pattern");
        let offset = regex::escape(&signed_hours(clock.minutes_east));
        let root = json!(root).to_string();
        Self {
            clock,
            root: root[1..root.len() - 1].to_owned(),
            date: pattern(r"\d{4}-\d\d-\d\d"),
            time: pattern(&format!(r"T(\d\d):(\d\d):(\d\d){offset}")),
            occurrence: pattern(r"@(\d{8}T\d{6}Z)"),
            weekday: pattern(r#"("(?:now|weekday)":")([A-Z][a-z]+day)"#),
            duration: pattern(&format!(r#"("(?:{})"):\d+"#, DURATIONS.join("|"))),
            change: pattern(r#""[bcdfghjkmnpqrstvwxz2-9]{10}""#),
            responsible_process: pattern(r#"("check":"responsible process"),[^}]*\}"#),
            responsible_row: pattern(r#"(may need) [^"]+? (to be switched on)"#),
        }
    }

    pub fn reply(&self, action: &str, reply: &Value) -> Value {
        let text = reply.to_string().replace(&self.root, "<root>");
        let text = self.change.replace_all(&text, r#""<change>""#).into_owned();
        let text = match action {
            "shortcuts.usage" => self.duration.replace_all(&text, r#"$1:"<ms>""#).into(),
            "doctor.check" => self
                .responsible_process
                .replace(&text, "$1}")
                .replace(ARCH, "<arch>")
                .replace(env!("CARGO_PKG_VERSION"), "<version>"),
            _ => text,
        };
        let text = self
            .responsible_row
            .replace_all(&text, "$1 <responsible> $2");
        // A Mac has a name in place of these words, so no snapshot that holds them can pass there.
        assert_lacks(&text, "or the app that started it");
        serde_json::from_str(&self.without_clock(&text)).expect("JSON")
    }

    fn without_clock(&self, text: &str) -> String {
        let text = self.occurrence.replace_all(text, |found: &Captures| {
            let instant: Timestamp = found[1].parse().expect("a time");
            let offset = Offset::from_seconds(self.clock.minutes_east * 60).expect("offset");
            format!("@<UTC of {}>", offset.to_datetime(instant))
        });
        let text = self.time.replace_all(&text, |found: &Captures| {
            let (hour, minute) = (&found[1], found[2].parse::<u8>().expect("minute"));
            match (minute % 15, &found[3]) {
                (0, "00") => format!("T{hour}:{minute:02}:00<offset>"),
                (past, _) => format!("T<after {hour}:{:02}><offset>", minute - past),
            }
        });
        let text = self.date.replace_all(&text, |found: &Captures| {
            self.clock.relative(found[0].parse().expect("a date"))
        });
        let text = self.weekday.replace_all(&text, |found: &Captures| {
            let mut days = std::iter::successors(Some(self.clock.today), |day| day.tomorrow().ok())
                .take(7)
                .map(|day| day.strftime("%A").to_string());
            let ahead = days.position(|name| name == found[2]).expect("a weekday");
            format!("{}<weekday+{ahead}>", &found[1])
        });
        text.into_owned()
    }
}
