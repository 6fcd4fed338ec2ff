//! A cell's value as a caller gives it, and the old values in the form that gives them back.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value as Json, json};

use super::area::Area;
use super::cell::{Cell, Entry};
use super::dates;
use crate::error::{Error, Result};
use crate::text::dates::When;
use crate::text::{is_invisible, shorten};

/// An Apple event carries a number as a double, which holds whole numbers exactly up to here.
const EXACT_UP_TO: u64 = 1 << 53;

#[derive(Debug, Clone, PartialEq)]
pub enum Given {
    /// A string, which takes the type of its column.
    Plain(String),
    /// A value whose type is known. A cell that already reads as this is left alone.
    Typed(Entry),
    /// A value that is written even over a formula that gives the same.
    Exact(Entry),
}

impl Given {
    pub const EMPTY: Self = Self::Typed(Entry::Empty);

    pub fn parse(given: &Json) -> Result<Self> {
        match (given, only_field(given)) {
            (Json::String(text), _) if !text.is_empty() => Ok(Self::Plain(text.clone())),
            (_, Some(("value", value))) => entry(value).map(Self::Exact),
            _ => entry(given).map(Self::Typed),
        }
    }
}

fn only_field(given: &Json) -> Option<(&str, &Json)> {
    let fields = given.as_object().filter(|fields| fields.len() == 1)?;
    fields
        .iter()
        .next()
        .map(|(tag, value)| (tag.as_str(), value))
}

fn entry(given: &Json) -> Result<Entry> {
    let refusal = |why: &str| {
        let value = shorten(&given.to_string(), 100);
        Error::bad_input(format!("{value} cannot go in a cell. {why}"))
    };
    let tagged = only_field(given).and_then(|(tag, text)| Some((tag, text.as_str()?)));
    match (given, tagged) {
        (Json::Null, _) => Ok(Entry::Empty),
        (Json::Bool(flag), _) => Ok(Entry::Flag(*flag)),
        (Json::Number(number), _) => {
            let whole = number.as_u64().or(number.as_i64().map(i64::unsigned_abs));
            // A number such as 1e18 is large, but has few digits to lose.
            let digits = |mut whole: u64| {
                while whole > EXACT_UP_TO && whole.is_multiple_of(10) {
                    whole /= 10;
                }
                whole
            };
            match number.as_f64() {
                Some(exact) if whole.map(digits) <= Some(EXACT_UP_TO) => Ok(Entry::Number(exact)),
                _ => Err(refusal(
                    r#"It would lose digits, so pass it as text: {"text":"…"}."#,
                )),
            }
        }
        (Json::String(text), _) => Ok(Entry::text(text)),
        (_, Some(("text", text))) => Ok(Entry::text(text)),
        (_, Some((tag @ ("encoded_text" | "encoded_formula"), text))) => {
            let text = percent_decode_str(text).decode_utf8_lossy();
            entry(&json!({tag.trim_start_matches("encoded_"): text}))
        }
        (_, Some(("date", text))) => dates::parse(text).map(Entry::Date),
        (_, Some(("formula", text))) if !text.trim_matches(['=', ' ']).is_empty() => {
            let body = text.trim().trim_start_matches('=');
            Ok(Entry::Formula(format!("={body}")))
        }
        _ => Err(refusal(
            r#"Give text, a number, true, false, null, {"date":"2027-01-05"} or {"formula":"=SUM(B2:B9)"}."#,
        )),
    }
}

/// Returns the state of a checkbox that this word stands for.
pub fn flag_in(text: &str) -> Option<bool> {
    match &*text.trim().to_lowercase() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// Whether a string is something other than text in a column of some type.
pub fn may_be_typed(text: &str) -> bool {
    text.contains(char::is_numeric)
        || flag_in(text).is_some()
        || matches!(When::recognise(text), Ok(Some(_)))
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
        Self::replaced(cells, &[], area)
    }

    /// Returns the values that put `before` back over `after`.
    pub fn replaced(before: &[Cell], after: &[Cell], area: &Area) -> Self {
        let value = |(at, old): (usize, &Cell)| match after.get(at) {
            Some(new) if would_stay(new, old) => json!({"value": exact_argument(old)}),
            _ => exact_argument(old),
        };
        let values = Vec::from_iter(before.iter().enumerate().map(value));
        Self {
            range: Some(area.to_string()),
            values: values.chunks(area.columns.len()).map(Vec::from).collect(),
        }
    }
}

/// Whether a write of the old value could be taken for what the new cell shows, and be skipped.
fn would_stay(new: &Cell, old: &Cell) -> bool {
    let may_round_to_it = match (&new.value, &old.value) {
        (Entry::Number(one), Entry::Number(other)) => (one - other).abs() <= 0.5,
        _ => false,
    };
    new != old
        && old.formula.is_none()
        && (new.is_read_as(&old.value) || (new.formula.is_some() && may_round_to_it))
}

/// Returns the argument that writes this very cell in any column. Text with invisible characters
/// is percent-encoded, because a result loses those.
fn exact_argument(cell: &Cell) -> Json {
    let encoded = |text| utf8_percent_encode(text, NON_ALPHANUMERIC).to_string();
    match (&cell.formula, &cell.value) {
        (Some(formula), _) if formula.contains(is_invisible) => {
            json!({"encoded_formula": encoded(formula)})
        }
        (None, Entry::Text(text)) if text.contains(is_invisible) => {
            json!({"encoded_text": encoded(text)})
        }
        (None, Entry::Text(text)) if may_be_typed(text) => json!({"text": text}),
        _ => cell.to_argument(),
    }
}
