//! The parts of a card that a caller can give, checked and ready to send.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::card::{self, Card, EDITABLE, EMAILS, Entry, FIELDS, List, NO_YEAR, PHONES};
use super::label;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::text::dates::{Direction, Frame, Gap, Point, When};
use crate::text::{given, handle, is_invisible, is_shown_as, quoted};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Fields {
    first_name: String,
    last_name: String,
    middle_name: String,
    /// Such as Dr.
    prefix: String,
    suffix: String,
    nickname: String,
    maiden_name: String,
    company: String,
    department: String,
    job_title: String,
    /// Whether the card is for the company itself.
    is_company: Option<bool>,
    /// 1985-05-15, or --05-15 with no year.
    birthday: String,
    /// Replaces any notes that the card has.
    notes: String,
    /// Each list adds to the card. A label is mobile, home, work or any text.
    phones: Vec<Labelled>,
    emails: Vec<Labelled>,
    addresses: Vec<Address>,
    urls: Vec<Labelled>,
    /// People, with a label such as spouse.
    related: Vec<Labelled>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Labelled {
    #[serde(default)]
    label: String,
    value: String,
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Address {
    label: String,
    street: String,
    city: String,
    state: String,
    zip: String,
    country: String,
}

pub struct Assignment {
    pub key: &'static str,
    pub term: &'static str,
    pub value: Value,
}

impl Fields {
    /// Returns the fields to set. Empty text counts as not given, as models put it in arguments
    /// that they do not need.
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        let all = json!(self);
        let mut assignments = Vec::new();
        for &(key, term) in FIELDS {
            let value = match &all[key] {
                Json::Bool(flag) => Value::Bool(*flag),
                Json::String(text) if text.trim().is_empty() => continue,
                Json::String(text) if key == "birthday" => birthday(text.trim())?,
                Json::String(text) if key == "notes" => text.as_str().into(),
                Json::String(text) => text.trim().into(),
                _ => continue,
            };
            assignments.push(Assignment { key, term, value });
        }
        Ok(assignments)
    }

    /// Returns the entries to add. An item that is just how a result shows one of `present` stands
    /// for that entry as it is, however it is spelt.
    pub fn entries(&self, present: &[Entry]) -> Result<Vec<Entry>> {
        let all = json!(self);
        let in_list = |list: &'static List| {
            let items = all[list.key].as_array().into_iter().flatten();
            items.map(move |item| {
                let is_shown = |own: &&Entry| {
                    let fits = |term: &&str| {
                        is_shown_as(own.text(term), item[term].as_str().unwrap_or_default())
                    };
                    own.list == list && list.terms.iter().all(fits)
                };
                match present.iter().find(is_shown) {
                    Some(own) => Ok(Entry {
                        id: String::new(),
                        ..own.clone()
                    }),
                    None => entry(list, item),
                }
            })
        };
        EDITABLE.into_iter().flat_map(in_list).collect()
    }
}

fn entry(list: &'static List, item: &Json) -> Result<Entry> {
    let mut fields = Map::new();
    for &term in list.terms {
        let Some(text) = item[term].as_str().and_then(given).map(str::trim) else {
            continue;
        };
        let text = match term {
            "label" => label::shown(&label::stored(text)),
            _ if *list == EMAILS => handle::address(text)?,
            _ if *list != PHONES => text.to_owned(),
            _ if handle::digits(text).is_empty() => {
                let message = format!("{} is not a phone number.", quoted(text));
                return Err(Error::bad_input(message));
            }
            _ => handle::plain_number(text),
        };
        fields.insert(term.to_owned(), json!(text));
    }
    if fields.keys().all(|key| key == "label") {
        let message = format!("An item of `{}` is empty.", list.key);
        return Err(Error::bad_input(message));
    }
    Ok(Entry {
        list,
        id: String::new(),
        fields,
        stored: Map::new(),
    })
}

/// Returns whether `new` is what becomes of `own` when a result's text for it is passed back.
pub fn is_written_back(own: &Entry, new: &Entry) -> bool {
    let shown =
        |(key, _): (&String, _)| (key.clone(), json!(own.text(key).replace(is_invisible, "")));
    let shown = Json::Object(own.fields.iter().map(shown).collect());
    own.list == new.list && entry(own.list, &shown).is_ok_and(|it| it.fields == new.fields)
}

impl Assignment {
    /// Whether the card has this value, apart from what a result leaves out or an argument loses.
    pub fn is_met_by(&self, card: &Card) -> bool {
        match (
            card.fields.get(self.key),
            card::shown(self.term, &self.value),
        ) {
            (Some(Json::String(own)), Some(Json::String(new))) => {
                is_shown_as(own, &new) || own.replace(is_invisible, "").trim() == new
            }
            (own, new) => own == new.as_ref(),
        }
    }

    /// Gives a field a value that a card had, exactly as it was read.
    pub fn restoring(key: &str, old: &Json) -> Result<Self> {
        let cleared = Self::clearing(key)?;
        let value = match old {
            Json::String(text) if key == "birthday" => {
                let day = text.replace("--", &format!("{NO_YEAR}-")).parse().ok();
                let unreadable = || Error::bad_input(format!("{} is not a day.", quoted(text)));
                day.and_then(noon).ok_or_else(unreadable)?
            }
            Json::String(text) => text.as_str().into(),
            Json::Bool(flag) => (*flag).into(),
            _ => return Ok(cleared),
        };
        Ok(Self { value, ..cleared })
    }

    pub fn clearing(key: &str) -> Result<Self> {
        let is_meant = |(own, term): &&(&str, &str)| [*own, *term].contains(&key.trim());
        let Some(&(key, term)) = FIELDS.iter().find(is_meant) else {
            let keys: Vec<_> = FIELDS.iter().map(|(key, _)| *key).collect();
            return Err(Error::bad_input(format!(
                "{} cannot be cleared. The choices are: {}. For a phone, email or address, use \
                 `remove`.",
                quoted(key),
                keys.join(", ")
            )));
        };
        // JXA cannot always send `missing value`, so it is used only where nothing else will do.
        let value = match key {
            "birthday" => Value::Null,
            "is_company" => false.into(),
            _ => "".into(),
        };
        Ok(Self { key, term, value })
    }
}

/// A birthday is kept as noon on its day, so that no change of time zone rules moves the day.
fn noon(day: Date) -> Option<Value> {
    let noon = day.at(12, 0, 0, 0).to_zoned_datetime(TimeZone::system());
    Some(noon.ok()?.timestamp().into())
}

fn birthday(text: &str) -> Result<Value> {
    let now = ZonedDateTime::now();
    let day = match text.strip_prefix("--") {
        Some(rest) => format!("{NO_YEAR}-{rest}").parse::<Date>().ok(),
        None => When::recognise(text)?.and_then(|when| {
            let frame = Frame::new(&now, Direction::Future);
            // A year of two digits leaves the century open.
            let is_clear = when.gap() == Some(Gap::Year) || !when.is_vague();
            match when.point(&frame.counting_from(Date::constant(NO_YEAR, 1, 1))) {
                Ok(Point::Day(day)) if is_clear && when.gap() != Some(Gap::Week) => Some(day),
                _ => None,
            }
        }),
    };
    day.and_then(noon).ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a birthday. Write 1985-05-15, or --05-15 with no year.",
            quoted(text)
        ))
    })
}
