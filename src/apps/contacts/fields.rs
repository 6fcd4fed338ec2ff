//! The parts of a card that a caller can give, checked and ready to send.

use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json, json};

use super::card::{EDITABLE, EMAILS, Entry, FIELDS, NO_YEAR, PHONES};
use super::label;
use crate::error::{Error, Result};
use crate::macos::apple_events::Value;
use crate::text::dates::{self, Facing};
use crate::text::{handle, quoted};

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
    /// Empty text counts as not given: models fill the arguments that they do not need with it.
    pub fn assignments(&self) -> Result<Vec<Assignment>> {
        let given = json!(self);
        let mut assignments = Vec::new();
        for &(key, term) in FIELDS {
            let value = match &given[key] {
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

    pub fn entries(&self) -> Result<Vec<Entry>> {
        let given = json!(self);
        let mut entries = Vec::new();
        for list in EDITABLE {
            for item in given[list.key].as_array().into_iter().flatten() {
                let field = |term: &&str| {
                    let text = item[*term]
                        .as_str()
                        .map(str::trim)
                        .filter(|text| !text.is_empty())?;
                    let text = if *term == "label" {
                        label::shown(&label::stored(text))
                    } else {
                        text.to_owned()
                    };
                    Some(((*term).to_owned(), json!(text)))
                };
                let fields: Map<_, _> = list.terms.iter().filter_map(field).collect();
                let mut entry = Entry {
                    list,
                    id: String::new(),
                    fields,
                };
                let content = entry.content();
                if content.is_empty() {
                    return Err(Error::bad_input(format!(
                        "An item of `{}` is empty.",
                        list.key
                    )));
                } else if *list == PHONES && handle::digits(&content).is_empty() {
                    return Err(Error::bad_input(format!(
                        "{} is not a phone number.",
                        quoted(&content)
                    )));
                } else if *list == PHONES {
                    entry.fields["value"] = json!(handle::legible(&content));
                } else if *list == EMAILS {
                    entry.fields["value"] = json!(handle::address(&content)?);
                }
                entries.push(entry);
            }
        }
        Ok(entries)
    }
}

impl Assignment {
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

/// The time is noon, so that no change of time zone rules moves it to another day.
fn birthday(text: &str) -> Result<Value> {
    let day = match text.strip_prefix("--") {
        Some(rest) => format!("{NO_YEAR}-{rest}").parse::<Date>().ok(),
        None => dates::parse(text, &ZonedDateTime::now(), Facing::Past)
            .ok()
            .filter(|period| period.start.date().tomorrow().ok() == Some(period.end.date()))
            .map(|period| period.start.date()),
    };
    let noon = day.and_then(|day| {
        day.at(12, 0, 0, 0)
            .to_zoned_datetime(TimeZone::system())
            .ok()
    });
    noon.map(|noon| noon.timestamp().into()).ok_or_else(|| {
        Error::bad_input(format!(
            "{} is not a birthday. Write 1985-05-15, or --05-15 with no year.",
            quoted(text)
        ))
    })
}
