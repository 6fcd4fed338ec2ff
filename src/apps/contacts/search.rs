//! `contacts.search`: reads the columns that decide, and only then what the page shows.

use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::card::{self, EMAILS, Entry, PHONES};
use super::database::StoredCard;
use super::filter::{Field, Filter};
use super::relation::Relation;
use super::shortlist::Shortlist;
use super::{APP, directory, groups_path, people};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Mac, Paging, Query};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Row, Session, Table};
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::dates::{self, PastRange};
use crate::text::{Name, given, shorten};

const DEFAULT_LIMIT: usize = 20;
const MAX_EVENTS: usize = 15;
const DETAILS: [&str; 5] = [
    "organization",
    "phones.label",
    "phones.value",
    "emails.label",
    "emails.value",
];

pub fn action(mac: &Arc<Mac>) -> Action {
    let description =
        "Find people in Contacts, with phones and emails. The rest is in contacts.get.";
    Action::new("contacts.search", Effect::Read, description, mac, plan)
        .tool("contacts_search")
        .keywords(
            "look up person who whose number mobile cell telephone email address book \
             colleague friend works at company lives birthday members of group recently \
             changed",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// Name, company, email or phone.
    query: Query,
    /// Search only this.
    field: Option<Field>,
    group: String,
    /// Changed since this date.
    since: String,
    until: String,
    #[serde(flatten)]
    paging: Paging,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Matches {
    now: Option<String>,
    #[serde(flatten)]
    contacts: Listing<Summary>,
}

impl Listed for Summary {
    const KEY: &'static str = "contacts";
}

#[serde_with::skip_serializing_none]
#[serde_with::apply(
    String => #[serde(skip_serializing_if = "String::is_empty")],
    Vec => #[serde(skip_serializing_if = "Vec::is_empty")],
)]
#[derive(Default, Serialize, JsonSchema)]
struct Summary {
    #[serde_with(skip_apply)]
    id: String,
    name: String,
    nickname: String,
    company: String,
    phones: Vec<Labelled>,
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

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Matches>> {
    let now = ZonedDateTime::now();
    let range = PastRange::parse(&input.since, &input.until, &now)?;
    let (is_dated, field) = (range.is_bounded(), input.field);
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let alternatives = input.query.written_alternatives();
    let filter = |text: &String| Filter::new(Query::parse(text)?, field, &now);
    let mut filters: Vec<_> = alternatives.iter().map(filter).collect::<Result<_>>()?;
    if filters.is_empty() {
        filters.push(filter(&String::new())?);
    }
    Ok(APP.read_plan("Search the contacts").commit(async move {
        let mut session = APP.session(&mac, &context).await?;
        let collection = match given(&input.group) {
            None => people(),
            Some(group) => groups_path()
                .id(directory::group(&mut session, group).await?.id)
                .to("people"),
        };
        let mut unknown_relation = None;
        let names = alternatives
            .iter()
            .filter(|_| matches!(field, None | Some(Field::Name)));
        for relation in Vec::from_iter(names.filter_map(|text| Relation::parse(text))) {
            match relation.names(&mut session).await {
                Err(error) if error.kind == ErrorKind::NotFound => unknown_relation = Some(error),
                names => {
                    for name in names? {
                        filters.push(Filter::new(Query::phrase(&name), Some(Field::Name), &now)?);
                    }
                }
            }
        }
        let filters = Arc::new(filters);
        let shortlist = Shortlist::new(&mac, &context);
        let (table, known) = read(&mut session, shortlist, &collection, &filters, is_dated).await?;
        let shared = Arc::clone(&filters);
        let (order, table) = blocking(move || (best_first(&table, &shared, &range), table)).await?;
        // A card may be called "My Friend", so the words of a relation were looked for too.
        if let Some(error) = unknown_relation.clone().filter(|_| order.is_empty()) {
            return Err(error);
        }
        let rows = Vec::from_iter(table.rows());
        let id = |index: &usize| rows[*index].text("id");
        let upcoming = Vec::from_iter(page.upcoming(&order, id)?.iter().map(|it| rows[**it]));
        let mut details = details(&mut session, collection, &upcoming, &known).await?;
        let contacts = page.list(&order, id, |index| {
            let (mut shown, row) = (details.remove(id(index)).unwrap_or_default(), rows[*index]);
            // The searched field is added where a result would not show it anyway.
            match field {
                Some(Field::JobTitle) => shown.job_title = Some(row.text("job title").to_owned()),
                Some(Field::Address) => {
                    shown.addresses =
                        Some(filters[0].texts(row).into_iter().map(Into::into).collect());
                }
                Some(Field::Birthday) => {
                    shown.birthday = card::local_day(row.get("birth date")).map(card::day_text)
                }
                Some(Field::Notes) => shown.notes = Some(shorten(row.text("note"), 200)),
                _ => (),
            }
            shown
        })?;
        let now = (is_dated || field == Some(Field::Birthday)).then(|| dates::describe_now(&now));
        let note = unknown_relation.map(|it| it.message);
        Ok(Output::new(Matches { now, contacts }).with_notes(note))
    }))
}

/// The cards that may fit, and the columns that were read of them.
async fn read(
    session: &mut Session,
    mut shortlist: Shortlist,
    collection: &Path,
    filters: &Arc<Vec<Filter>>,
    is_dated: bool,
) -> Result<(Table, Vec<&'static str>)> {
    let mut columns = vec!["name"];
    for column in filters.iter().flat_map(Filter::columns) {
        if !columns.contains(column) {
            columns.push(column);
        }
    }
    columns.extend(is_dated.then_some("modification date"));
    if filters.iter().all(Filter::narrows) && *collection == people() {
        let mut with_details = columns.clone();
        with_details.extend(DETAILS.iter().filter(|detail| !columns.contains(detail)));
        let filters = Arc::clone(filters);
        let may_fit = move |card: &StoredCard| filters.iter().any(|it| it.may_fit(card));
        if let Some(few) = shortlist.read(session, &with_details, may_fit).await? {
            return Ok((few, with_details));
        }
    }
    let table = session.columns(collection, &["id"], &columns).await?;
    Ok((table, columns))
}

/// The indexes of the rows that fit, by rank and then by name.
fn best_first(table: &Table, filters: &[Filter], range: &PastRange) -> Vec<usize> {
    let is_in_range = |row: &Row| range.contains(row.get("modification date").date());
    let ranked = |row: Row<'_>| filters.iter().filter_map(|it| it.rank(row)).min();
    let rows = table.rows().filter(is_in_range);
    let mut found = Vec::from_iter(rows.filter_map(|row| Some((ranked(row)?, row))));
    found.sort_by_cached_key(|(rank, row)| (*rank, Name::order(row.text("name")), row.text("id")));
    found.iter().map(|(_, row)| row.index).collect()
}

/// Reads the company, phones and emails of `rows`. A column costs as much as the collection is
/// long, so a few cards are asked for one by one.
async fn details<'a>(
    session: &mut Session,
    collection: Path,
    rows: &[Row<'a>],
    known: &[&str],
) -> Result<HashMap<&'a str, Summary>> {
    let mut unread = DETAILS.to_vec();
    unread.retain(|column| !known.contains(column));
    // A table reads its ids twice, and finding a group takes three events.
    let spent = known.len() + 2 + if collection == people() { 0 } else { 3 };
    let spare_events = MAX_EVENTS.saturating_sub(spent);
    // This holds the unread cells of the first row, then those of the second, and so on.
    let mut cells = Vec::new();
    if rows.len() * unread.len() > spare_events {
        let table = session.columns(&collection, &["id"], &unread).await?;
        let by_id: HashMap<_, _> = table.rows().map(|row| (row.text("id"), row)).collect();
        for row in rows {
            let gone = || Error::failed("The contacts changed while they were read. Try again.");
            let again = by_id.get(row.text("id")).ok_or_else(gone)?;
            cells.extend(again.cells().skip(1).cloned());
        }
    } else if !rows.is_empty() && !unread.is_empty() {
        let reads = |row: &Row| {
            let person = people().id(row.text("id"));
            unread.iter().map(move |column| Op::get(person.to(column)))
        };
        let ops: Vec<_> = rows.iter().flat_map(reads).collect();
        cells = session.all(&ops).await?;
    }
    let mut details = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        let [company, phone_labels, phones, email_labels, emails] = DETAILS.map(|column| {
            let position = unread.iter().position(|own| *own == column);
            position.map_or(row.get(column), |at| &cells[index * unread.len() + at])
        });
        let labelled = |entries: Vec<Entry>| {
            let shown = |entry: &Entry| Labelled {
                label: entry.text("label").to_owned(),
                value: entry.text("value").to_owned(),
            };
            entries.iter().map(shown).collect()
        };
        let detail = Summary {
            id: row.text("id").to_owned(),
            name: row.text("name").to_owned(),
            nickname: row.text("nickname").to_owned(),
            company: company.text().unwrap_or_default().to_owned(),
            phones: labelled(card::zip_entries(&PHONES, &[phone_labels, phones])?),
            emails: labelled(card::zip_entries(&EMAILS, &[email_labels, emails])?),
            modified: row.get("modification date").date().map(dates::shown),
            ..Summary::default()
        };
        details.insert(row.text("id"), detail);
    }
    Ok(details)
}
