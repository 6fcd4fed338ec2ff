//! What one cell holds, and its forms in results and Apple events.

use jiff::civil::DateTime;
use serde::{Deserialize, Serialize};
use serde_json::{Value as Json, json};

use super::dates;
use crate::macos::apple_events::Value;
use crate::macos::source_form::real_as_json;
use crate::text::is_invisible;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Entry {
    #[default]
    Empty,
    Number(f64),
    Flag(bool),
    Text(String),
    /// A length of time in seconds, which a read gives as a plain number.
    Duration(f64),
    Date(DateTime),
    Formula(String),
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Cell {
    /// The cell's value, which is empty if its formula fails.
    pub value: Entry,
    /// The cell's formula, which Numbers gives in the user's language.
    pub formula: Option<String>,
}

impl Entry {
    pub fn text(text: &str) -> Self {
        if text.is_empty() {
            Self::Empty
        } else {
            Self::Text(text.to_owned())
        }
    }

    /// The value as a read shows it.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Empty => Json::Null,
            Self::Number(number) | Self::Duration(number) => real_as_json(*number),
            Self::Flag(flag) => json!(flag),
            Self::Text(text) | Self::Formula(text) => json!(text),
            Self::Date(date) => json!(dates::iso(*date, 'T')),
        }
    }

    /// Returns the format that a cell needs in order to take this entry as it is meant.
    pub fn format(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Flag(_) => "checkbox",
            _ => "automatic",
        }
    }

    /// Returns the value to send in an Apple event. A date goes as text, since a date value shifts
    /// across a change of the clocks.
    pub fn to_event(&self) -> Value {
        match self {
            Self::Empty => "".into(),
            Self::Number(number) => Value::Number(*number),
            // A plain number would take the place of the duration.
            Self::Duration(seconds) if seconds.fract() == 0.0 => format!("{seconds}s").into(),
            Self::Duration(seconds) => format!("{}ms", (seconds * 1000.0).round()).into(),
            Self::Flag(flag) => Value::Bool(*flag),
            Self::Text(text) | Self::Formula(text) => text.as_str().into(),
            Self::Date(date) => dates::iso(*date, ' ').into(),
        }
    }
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Whether the cell is as in a template's spare row: empty, unticked or a formula.
    pub fn is_spare(&self) -> bool {
        self.formula.is_some() || matches!(self.value, Entry::Empty | Entry::Flag(false))
    }

    /// What was entered in the cell: its formula, or else its value.
    pub fn entry(&self) -> Entry {
        (self.formula.clone()).map_or_else(|| self.value.clone(), Entry::Formula)
    }

    pub fn is_date(&self) -> bool {
        matches!(self.value, Entry::Date(_))
    }

    pub fn is_error(&self) -> bool {
        self.formula.is_some() && self.value == Entry::Empty
    }

    pub fn holds(&self, entry: &Entry) -> bool {
        match (&self.formula, entry) {
            (Some(formula), Entry::Formula(wanted)) => {
                formula == wanted || (!wanted.contains(['"', '\'']) && *formula == as_shown(wanted))
            }
            (formula, Entry::Duration(seconds)) => {
                formula.is_none() && self.value == Entry::Number(*seconds)
            }
            (formula, _) => formula.is_none() && self.value == *entry,
        }
    }

    /// Whether `entry` is what a read gives of this cell, which leaves out a formula, invisible
    /// characters and parts of a second.
    pub fn is_read_as(&self, entry: &Entry) -> bool {
        let is_same =
            |own: &str, given: &str| own == given || own.replace(is_invisible, "") == given;
        match (&self.value, entry) {
            (_, Entry::Formula(given)) => {
                self.formula.as_ref().is_some_and(|own| is_same(own, given))
            }
            (Entry::Text(own), Entry::Text(given)) => is_same(own, given),
            (Entry::Text(own), Entry::Empty) => is_same(own, ""),
            // A sum such as 0.1 + 0.2 is out in its last digits, which a caller may drop.
            (Entry::Number(own), Entry::Number(given) | Entry::Duration(given)) => {
                own == given || (self.formula.is_some() && (own - given).abs() <= own.abs() * 1e-12)
            }
            (Entry::Date(_), Entry::Date(_)) => self.value.to_json() == entry.to_json(),
            (own, given) => own == given,
        }
    }

    /// Whether a write of `entry` worked. This is looser than [`Self::holds`], because Numbers
    /// rewords formulas, keeps 15 digits and has its own line breaks.
    pub fn took(&self, entry: &Entry) -> bool {
        let lines = |text: &str| text.replace("\r\n", "\n").replace(['\r', '\u{2028}'], "\n");
        match (&self.formula, &self.value, entry) {
            (formula, _, Entry::Formula(_)) => formula.is_some(),
            (None, Entry::Number(held), Entry::Number(wanted)) => {
                (held - wanted).abs() <= wanted.abs() * 1e-14
            }
            (None, Entry::Number(held), Entry::Duration(wanted)) => (held - wanted).abs() < 0.001,
            (None, Entry::Text(held), Entry::Text(wanted)) => lines(held) == lines(wanted),
            _ => self.holds(entry),
        }
    }

    /// The argument that writes this cell back.
    pub fn to_argument(&self) -> Json {
        match (&self.formula, &self.value) {
            (Some(formula), _) => json!({"formula": formula}),
            (_, Entry::Date(_)) => json!({"date": self.value.to_json()}),
            (_, Entry::Text(text)) if dates::parse_iso(text).is_some() => json!({"text": text}),
            (_, value) => value.to_json(),
        }
    }
}

/// The formula with the operators that Numbers displays.
fn as_shown(formula: &str) -> String {
    formula
        .replace('*', "×")
        .replace('/', "÷")
        .replace('-', "−")
}
