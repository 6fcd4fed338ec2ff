//! What one cell holds, and its forms in arguments, results and Apple events.

use jiff::civil::DateTime;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::area::Area;
use super::dates;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::macos::source_form::real_as_json;
use crate::text::{is_invisible, shorten};

/// An Apple event carries a number as a double, which holds whole numbers exactly up to here.
const EXACT_UP_TO: u64 = 1 << 53;

#[derive(Debug, Clone, Default, PartialEq)]
pub enum Entry {
    #[default]
    Empty,
    Number(f64),
    Flag(bool),
    Text(String),
    /// Text such as `2027-01-05`, which is a date in a column of dates and text anywhere else.
    TextOrDate(String, DateTime),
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
    pub fn from_argument(given: &Json) -> Result<Self> {
        let refusal = |why: &str| {
            let value = shorten(&given.to_string(), 100);
            Error::bad_input(format!("{value} cannot go in a cell. {why}"))
        };
        let fields = given.as_object().filter(|fields| fields.len() == 1);
        let only_field = fields.and_then(|fields| fields.iter().next());
        let tagged = only_field.and_then(|(tag, text)| Some((tag.as_str(), text.as_str()?)));
        match (given, tagged) {
            (Json::Null, _) => Ok(Self::Empty),
            (Json::Bool(flag), _) => Ok(Self::Flag(*flag)),
            (Json::Number(number), _) => {
                let whole = number.as_u64().or(number.as_i64().map(i64::unsigned_abs));
                match number.as_f64() {
                    Some(exact) if whole <= Some(EXACT_UP_TO) => Ok(Self::Number(exact)),
                    _ => Err(refusal("It would lose digits, so pass it as text.")),
                }
            }
            (Json::String(text), _) => Ok(match dates::parse_iso(text) {
                Some(date) => Self::TextOrDate(text.clone(), date),
                None => Self::text(text),
            }),
            (_, Some(("text", text))) => Ok(Self::text(text)),
            (_, Some((tag @ ("encoded_text" | "encoded_formula"), text))) => {
                let text = percent_decode_str(text).decode_utf8_lossy();
                Self::from_argument(&json!({tag.trim_start_matches("encoded_"): text}))
            }
            (_, Some(("date", text))) => dates::parse(text).map(Self::Date),
            (_, Some(("formula", text))) if !text.trim_matches(['=', ' ']).is_empty() => {
                let body = text.trim().trim_start_matches('=');
                Ok(Self::Formula(format!("={body}")))
            }
            _ => Err(refusal(
                r#"Give text, a number, true, false, null, {"date":"2027-01-05"} or {"formula":"=SUM(B2:B9)"}."#,
            )),
        }
    }

    pub fn text(text: &str) -> Self {
        if text.is_empty() {
            Self::Empty
        } else {
            Self::Text(text.to_owned())
        }
    }

    /// Decides whether a [`Self::TextOrDate`] is text or a date.
    pub fn settled(self, among_dates: bool) -> Self {
        match self {
            Self::TextOrDate(_, date) if among_dates => Self::Date(date),
            Self::TextOrDate(text, _) => Self::Text(text),
            other => other,
        }
    }

    /// The value as a read shows it.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Empty => Json::Null,
            Self::Number(number) => real_as_json(*number),
            Self::Flag(flag) => json!(flag),
            Self::Text(text) | Self::TextOrDate(text, _) | Self::Formula(text) => json!(text),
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
            Self::Flag(flag) => Value::Bool(*flag),
            Self::Text(text) | Self::TextOrDate(text, _) | Self::Formula(text) => {
                text.as_str().into()
            }
            Self::Date(date) => dates::iso(*date, ' ').into(),
        }
    }
}

impl Cell {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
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
            (formula, _) => formula.is_none() && self.value == *entry,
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

    /// Returns the same as [`Self::to_argument`], but percent-encodes text with invisible
    /// characters, because a result loses those.
    fn to_exact_argument(&self) -> Json {
        let (tag, text) = match (&self.formula, &self.value) {
            (Some(formula), _) => ("encoded_formula", formula),
            (_, Entry::Text(text)) => ("encoded_text", text),
            _ => return self.to_argument(),
        };
        if !text.contains(is_invisible) {
            return self.to_argument();
        }
        json!({tag: utf8_percent_encode(text, NON_ALPHANUMERIC).to_string()})
    }
}

/// The formula with the operators that Numbers displays.
fn as_shown(formula: &str) -> String {
    formula
        .replace('*', "×")
        .replace('/', "÷")
        .replace('-', "−")
}

/// What a block of cells held, as `numbers.write` takes it.
#[derive(Serialize, JsonSchema)]
pub struct CellContent {
    /// Absent once other cells have taken their place.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub range: Option<String>,
    pub values: Vec<Vec<Json>>,
}

impl CellContent {
    pub fn of(cells: &[Cell], area: &Area) -> Self {
        let row = |row: &[Cell]| row.iter().map(Cell::to_exact_argument).collect();
        Self {
            range: Some(area.to_string()),
            values: cells.chunks(area.columns.len()).map(row).collect(),
        }
    }
}
