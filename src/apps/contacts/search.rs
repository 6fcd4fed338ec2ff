//! `contacts.search`: reads the columns that decide, and only then what the page shows.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::card;
use super::card::{EMAILS, Entry, PHONES};
use super::directory;
use super::directory::people;
use super::query::{Field, Query, birthday};
use super::shortlist::Shortlist;
use super::{reading, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Value};
use crate::text::dates;
use crate::text::dates::PastRange;
use crate::text::{fold_accents, shorten};

const DETAILS: [&str; 5] = [
    "organization",
    "phones.label",
    "phones.value",
    "emails.label",
    "emails.value",
];

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Name, company, email or phone.
    #[serde(default)]
    query: String,
    /// Search only this.
    field: Option<Field>,
    #[serde(default)]
    group: String,
    /// Changed since this date.
    #[serde(default)]
    since: String,
    #[serde(default)]
    until: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Matches {
    total: usize,
    now: Option<String>,
    contacts: Vec<Listed>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Default, Serialize, JsonSchema)]
struct Listed {
    id: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    name: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    nickname: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    company: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    phones: Vec<Labelled>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    emails: Vec<Labelled>,
    /// This and the next three only when they are the `field`.
    job_title: Option<String>,
    addresses: Option<Vec<String>>,
    birthday: Option<String>,
    notes: Option<String>,
    /// Only with `since` or `until`.
    modified: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Labelled {
    #[serde(skip_serializing_if = "String::is_empty")]
    label: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    value: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let now = ZonedDateTime::now();
    let range = PastRange::parse(&input.since, &input.until, &now)?;
    let is_dated = range.is_bounded();
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(20), &context)?;
    let query = Query::new(&input.query, input.field, &now)?;
    Ok(reading("Search the contacts", async move {
        let mut session = session(&mac, &context).await?;
        let collection = match input.group.trim() {
            "" => people(),
            group => directory::groups()
                .id(directory::group(&mut session, group).await?.id)
                .to("people"),
        };
        let mut columns = vec!["name"];
        columns.extend(query.columns().iter().filter(|column| **column != "name"));
        columns.extend(is_dated.then_some("modification date"));
        let mut with_details = columns.clone();
        with_details.extend(DETAILS.iter().filter(|detail| !columns.contains(detail)));
        let few = if query.narrows() && collection == people() {
            Shortlist::new(&mac)
                .read(&mut session, &with_details, &|card| query.may_fit(card))
                .await?
        } else {
            None
        };
        let (table, known) = match few {
            Some(few) => (few, &with_details),
            None => (
                directory::columns(&mut session, collection.clone(), &columns).await?,
                &columns,
            ),
        };
        let is_in_period = |row: &Row| range.contains(row.get("modification date").date());
        let ranked = table
            .rows()
            .filter(is_in_period)
            .filter_map(|row| Some((query.rank(row)?, row)));
        let mut found: Vec<_> = ranked.collect();
        found.sort_by_cached_key(|(rank, row)| {
            (*rank, fold_accents(row.text("name")), row.text("id"))
        });

        let (start, limit) = page.window();
        let shown: Vec<_> = found
            .iter()
            .skip(start)
            .take(limit)
            .map(|(_, row)| *row)
            .collect();
        let mut details = details(&mut session, collection, &shown, known).await?;
        let (contacts, next_cursor) = page.take(found.iter(), |(_, row)| {
            with_evidence(
                &query,
                details.remove(row.text("id")).unwrap_or_default(),
                *row,
            )
        });
        let is_about_dates = is_dated || query.field == Some(Field::Birthday);
        Ok(Output::of(&Matches {
            total: found.len(),
            now: is_about_dates.then(|| dates::describe_now(&now)),
            contacts,
            next_cursor,
        }))
    }))
}

/// A column costs as much as the collection is long, so a few cards are asked for one by one.
async fn details<'a>(
    session: &mut Session,
    collection: Path,
    rows: &[Row<'a>],
    known: &[&str],
) -> Result<HashMap<&'a str, Listed>> {
    let unread: Vec<_> = DETAILS
        .into_iter()
        .filter(|column| !known.contains(column))
        .collect();
    // A search stays within 15 events, of which finding a group takes three.
    let spare_events = 15 - (known.len() + 2) - if collection == people() { 0 } else { 3 };
    let cells: Vec<Vec<Value>> = if rows.is_empty() || unread.is_empty() {
        vec![Vec::new(); rows.len()]
    } else if rows.len() * unread.len() <= spare_events {
        let reads = |row: &Row| {
            let person = people().id(row.text("id"));
            unread.iter().map(move |column| Op::get(person.to(column)))
        };
        let ops: Vec<_> = rows.iter().flat_map(reads).collect();
        session
            .all(&ops)
            .await?
            .chunks(unread.len())
            .map(<[Value]>::to_vec)
            .collect()
    } else {
        let table = directory::columns(session, collection, &unread).await?;
        let by_id: HashMap<_, _> = table.rows().map(|row| (row.text("id"), row)).collect();
        let cells = |row: &Row| {
            Some(
                by_id
                    .get(row.text("id"))?
                    .cells()
                    .skip(1)
                    .cloned()
                    .collect(),
            )
        };
        let cells = rows.iter().map(cells).collect::<Option<_>>();
        cells
            .ok_or_else(|| Error::failed("The contacts changed while they were read. Try again."))?
    };
    let mut details = HashMap::new();
    for (row, cells) in rows.iter().zip(&cells) {
        let [company, phone_labels, phones, email_labels, emails] = DETAILS.map(|column| {
            unread
                .iter()
                .position(|own| *own == column)
                .map_or(row.get(column), |at| &cells[at])
        });
        let labelled = |entries: Vec<Entry>| {
            let shown = |entry: &Entry| Labelled {
                label: entry.text("label").to_owned(),
                value: entry.text("value").to_owned(),
            };
            entries.iter().map(shown).collect()
        };
        let detail = Listed {
            id: row.text("id").to_owned(),
            name: row.text("name").to_owned(),
            nickname: row.text("nickname").to_owned(),
            company: company.text().unwrap_or_default().to_owned(),
            phones: labelled(card::zip_entries(&PHONES, &[phone_labels, phones])?),
            emails: labelled(card::zip_entries(&EMAILS, &[email_labels, emails])?),
            modified: row.get("modification date").date().map(dates::shown),
            ..Listed::default()
        };
        details.insert(row.text("id"), detail);
    }
    Ok(details)
}

/// The searched field, where a result would not show it anyway.
fn with_evidence(query: &Query, mut shown: Listed, row: Row) -> Listed {
    match query.field {
        Some(Field::JobTitle) => shown.job_title = Some(row.text("job title").to_owned()),
        Some(Field::Address) => shown.addresses = Some(query.texts(row)),
        Some(Field::Birthday) => shown.birthday = birthday(row).map(card::day_text),
        Some(Field::Notes) => shown.notes = Some(shorten(row.text("note"), 200)),
        _ => (),
    }
    shown
}
