//! One whole card: reading it, and the keys and schema that it has in arguments and results.

use std::borrow::Cow;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::{Map, Value as Json, json};

use super::{label, people};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value, jxa_name};
use crate::text::{fold, handle};

/// The year that Contacts gives a date that has none.
pub const NO_YEAR: i16 = 1604;

/// The part of an address that decides its layout. No result shows it, but an undo puts it back.
const COUNTRY_CODE: &str = "country code";

/// A field's key in our arguments and results, and its term in Contacts' dictionary.
type Term = (&'static str, &'static str);

pub const FIELDS: &[Term] = &[
    ("prefix", "title"),
    ("first_name", "first name"),
    ("middle_name", "middle name"),
    ("last_name", "last name"),
    ("suffix", "suffix"),
    ("nickname", "nickname"),
    ("maiden_name", "maiden name"),
    ("company", "organization"),
    ("department", "department"),
    ("job_title", "job title"),
    ("is_company", "company"),
    ("birthday", "birth date"),
    ("notes", "note"),
];

/// One kind of labelled entry, of which a card has any number.
#[derive(PartialEq)]
pub struct List {
    pub key: &'static str,
    pub plural: &'static str,
    pub class: &'static str,
    /// An entry's properties. Our key for each is the same, with `_` for a space.
    pub terms: &'static [&'static str],
}

const fn labelled(key: &'static str, plural: &'static str, class: &'static str) -> List {
    List {
        key,
        plural,
        class,
        terms: &["label", "value"],
    }
}

pub const PHONES: List = labelled("phones", "phones", "phone");
pub const EMAILS: List = labelled("emails", "emails", "email");
const URLS: List = labelled("urls", "urls", "url");
const RELATED: List = labelled("related", "related names", "related name");
pub const ADDRESSES: List = List {
    terms: &["label", "street", "city", "state", "zip", "country"],
    ..labelled("addresses", "addresses", "address")
};
const DATES: List = labelled("dates", "custom dates", "custom date");
const PROFILES: List = List {
    terms: &["service name", "user name", "url"],
    ..labelled("profiles", "social profiles", "social profile")
};
const MESSAGING: List = List {
    terms: &["label", "service name", "user name"],
    ..labelled("messaging", "instant messages", "instant message")
};
pub const EDITABLE: [&List; 5] = [&PHONES, &EMAILS, &ADDRESSES, &URLS, &RELATED];
const READ_ONLY: [&List; 3] = [&DATES, &PROFILES, &MESSAGING];

#[derive(Clone)]
pub struct Entry {
    pub list: &'static List,
    /// The id that Contacts gave the entry, or empty if the entry is not on the card yet.
    pub id: String,
    pub fields: Map<String, Json>,
    /// Its texts exactly as Contacts keeps them, by their terms. Only [`entries`] reads these.
    pub stored: Map<String, Json>,
}

#[derive(Clone)]
pub struct Card {
    pub id: String,
    pub fields: Map<String, Json>,
    pub entries: Vec<Entry>,
}

#[derive(Serialize, JsonSchema)]
pub struct Contact {
    pub id: String,
    #[serde(flatten)]
    pub details: Details,
}

/// All of a card's fields and entries, without its id.
#[derive(Serialize)]
pub struct Details(pub Map<String, Json>);

impl JsonSchema for Details {
    fn schema_name() -> Cow<'static, str> {
        "Details".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let plain = |key: &str| match key {
            "is_company" => (key.to_owned(), json!({"type": "boolean"})),
            _ => (key.replace(' ', "_"), json!({"type": "string"})),
        };
        let array =
            |key: &str, items: Json| (key.to_owned(), json!({"type": "array", "items": items}));
        let mut properties = Map::from_iter([plain("name")]);
        properties.extend(FIELDS.iter().map(|(key, _)| plain(key)));
        properties.extend([array("groups", json!({"type": "string"}))]);
        properties.extend(EDITABLE.iter().chain(&READ_ONLY).map(|list| {
            let parts: Map<_, _> = list.terms.iter().copied().map(plain).collect();
            array(list.key, json!({"type": "object", "properties": parts}))
        }));
        json_schema!({"type": "object", "properties": properties})
    }
}

impl Entry {
    pub fn text(&self, key: &str) -> &str {
        text_in(&self.fields, key)
    }

    /// Returns the entry's fields on one line, without its label.
    pub fn content(&self) -> String {
        let parts = self.fields.iter().filter(|(key, _)| *key != "label");
        Vec::from_iter(parts.filter_map(|(_, part)| part.as_str())).join(", ")
    }

    pub fn creation(&self, person: &Path) -> Op {
        let properties = self.fields.keys().map(|term| match term.as_str() {
            "label" => ("label", label::stored(self.text(term)).into()),
            term => (term, self.text(term).into()),
        });
        let collection = person.to(self.list.plural);
        Op::create(collection, self.list.class, Value::record(properties))
    }

    /// Whether both have the same content in the same list, whatever their labels.
    pub fn is_twin_of(&self, other: &Self) -> bool {
        self.list == other.list && self.holds(&other.content())
    }

    /// Whether `text` is this entry's content, in any spelling.
    pub fn holds(&self, text: &str) -> bool {
        let content = self.content();
        if *self.list == PHONES {
            // Letters or pauses mark an extension, and another extension is another number.
            let is_bare =
                |text: &str| !text.contains(|c: char| c.is_alphabetic() || ",;#".contains(c));
            content == text.trim()
                || (is_bare(&content) && is_bare(text) && handle::same(&content, text))
        } else {
            fold(&content) == fold(text)
        }
    }
}

fn text_in<'a>(fields: &'a Map<String, Json>, key: &str) -> &'a str {
    fields.get(key).and_then(Json::as_str).unwrap_or_default()
}

/// Adds each entry to its own list in `object`.
pub fn insert_entries<'a>(
    object: &mut Map<String, Json>,
    entries: impl IntoIterator<Item = &'a Entry>,
) {
    for entry in entries {
        if let Json::Array(list) = object.entry(entry.list.key).or_insert(json!([])) {
            list.push(Json::Object(entry.fields.clone()));
        }
    }
}

impl Card {
    pub async fn read(session: &mut Session, id: &str) -> Result<Self> {
        let (keys, mut terms): (Vec<_>, Vec<_>) =
            [("name", "name")].iter().chain(FIELDS).copied().unzip();
        let person = people().id(id);
        let answers = session
            .each(&[Op::properties(person.clone(), &terms)])
            .await?;
        let mut values = match answers
            .iter()
            .flatten()
            .find_map(|it| values_in(it, &terms))
        {
            Some(values) => values,
            None => session.all(&reads(&person, &terms)).await?,
        };
        values.push(session.get(person.to("groups.name")).await?);
        terms.push("groups");
        let fields = (keys.into_iter().chain(["groups"]).zip(terms).zip(values))
            .filter_map(|((key, term), value)| Some((key.to_owned(), shown(term, &value)?)));
        let mut card = Self {
            id: id.to_owned(),
            fields: fields.collect(),
            entries: Vec::new(),
        };
        for list in EDITABLE.into_iter().chain(READ_ONLY) {
            card.entries.extend(entries(session, id, list).await?);
        }
        Ok(card)
    }

    pub fn name(&self) -> &str {
        text_in(&self.fields, "name")
    }

    /// The fields and lists that an edit can change, exactly as Contacts keeps them. What is empty is
    /// left out.
    pub fn stored(&self) -> Map<String, Json> {
        let field = |(key, _): &Term| Some(((*key).to_owned(), self.fields.get(*key)?.clone()));
        let mut all = Map::from_iter(FIELDS.iter().filter_map(field));
        for list in EDITABLE {
            let entries = self.entries.iter().filter(|entry| entry.list == list);
            let entries = Vec::from_iter(entries.map(|entry| &entry.stored));
            all.extend((!entries.is_empty()).then(|| (list.key.to_owned(), json!(entries))));
        }
        all
    }

    pub fn shown(&self) -> Contact {
        let mut details = self.fields.clone();
        insert_entries(&mut details, &self.entries);
        Contact {
            id: self.id.clone(),
            details: Details(details),
        }
    }
}

pub async fn entries(
    session: &mut Session,
    person: &str,
    list: &'static List,
) -> Result<Vec<Entry>> {
    let collection = people().id(person).to(list.plural);
    let terms = [&["id"], list.terms].concat();
    let answers = session
        .each(&[Op::get(collection.to("properties"))])
        .await?;
    let columns = match answers
        .iter()
        .flatten()
        .find_map(|it| columns_in(it, &terms))
    {
        Some(columns) => columns,
        None => session.all(&reads(&collection, &terms)).await?,
    };
    let (ids, columns) = (columns[0].items(), &columns[1..]);
    let mut entries = zip_entries(list, &columns.iter().collect::<Vec<_>>())?;
    if entries.len() != ids.len() {
        return Err(out_of_step());
    }
    for (entry, id) in entries.iter_mut().zip(ids) {
        entry.id = id.text().unwrap_or_default().to_owned();
    }
    let records = answers.iter().flatten().flat_map(Value::items);
    for (at, entry) in entries.iter_mut().enumerate() {
        let own = list.terms.iter().zip(columns);
        let own = own.map(|(term, column)| (*term, &column.items()[at]));
        let code =
            (records.clone().nth(at)).map(|it| (COUNTRY_CODE, it.field(&jxa_name(COUNTRY_CODE))));
        let text = |(term, value): (&str, &Value)| {
            let text = value.text().filter(|text| !text.is_empty())?;
            Some((term.to_owned(), json!(text)))
        };
        entry.stored = own.chain(code).filter_map(text).collect();
    }
    Ok(entries)
}

/// Returns a read for each term, as the fallback for when `properties` fails or omits a term.
fn reads(object: &Path, terms: &[&str]) -> Vec<Op> {
    terms.iter().map(|term| Op::get(object.to(term))).collect()
}

/// Returns the record's value for each term, or None if a term is absent and not merely empty.
pub fn values_in(record: &Value, terms: &[&str]) -> Option<Vec<Value>> {
    let Value::Record(fields) = record else {
        return None;
    };
    let value = |term: &&str| {
        let key = jxa_name(term);
        Some(fields.iter().find(|(own, _)| *own == key)?.1.clone())
    };
    terms.iter().map(value).collect()
}

pub fn columns_in(records: &Value, terms: &[&str]) -> Option<Vec<Value>> {
    let rows = records.items().iter().map(|it| values_in(it, terms));
    let rows: Vec<_> = rows.collect::<Option<_>>()?;
    let column = |at: usize| Value::List(rows.iter().map(|row| row[at].clone()).collect());
    Some((0..terms.len()).map(column).collect())
}

/// Joins one card's columns, which are in the order of the list's terms.
pub fn zip_entries(list: &'static List, columns: &[&Value]) -> Result<Vec<Entry>> {
    let count = columns[0].items().len();
    if columns.iter().any(|column| column.items().len() != count) {
        return Err(out_of_step());
    }
    let entry = |index: usize| {
        let field = |(term, column): (&&str, &&Value)| {
            let value = match shown(term, &column.items()[index])? {
                Json::String(text) if *list == PHONES && *term == "value" => {
                    json!(handle::plain_number(&text))
                }
                other => other,
            };
            Some((term.replace(' ', "_"), value))
        };
        Entry {
            list,
            id: String::new(),
            fields: list.terms.iter().zip(columns).filter_map(field).collect(),
            stored: Map::new(),
        }
    };
    Ok((0..count).map(entry).collect())
}

fn out_of_step() -> Error {
    Error::failed("A card changed while it was read. Try again.")
}

/// A value as a result shows it, or None if it is empty.
pub fn shown(term: &str, value: &Value) -> Option<Json> {
    match value {
        Value::Null | Value::Bool(false) => None,
        Value::Text(text) if text.is_empty() => None,
        Value::List(items) if items.is_empty() => None,
        Value::Text(text) if term == "label" => Some(json!(label::shown(text))),
        Value::Date(_) => Some(json!(day_text(local_day(value)?))),
        other => Some(other.to_json()),
    }
}

pub fn local_day(date: &Value) -> Option<Date> {
    Some(date.date()?.to_zoned_datetime(TimeZone::system()).date())
}

/// Formats a day as vCard does: `1985-05-15`, or `--05-15` with no year.
pub fn day_text(day: Date) -> String {
    match day.year() {
        NO_YEAR => day.strftime("--%m-%d").to_string(),
        _ => day.to_string(),
    }
}
