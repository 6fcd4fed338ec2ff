//! `contacts.identify`: from many numbers and addresses to names, in one read.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shortlist::Shortlist;
use super::store::Stored;
use super::{directory, reading, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::Table;
use crate::task::blocking;
use crate::text::handle;
use crate::text::handle::Kind;
use crate::text::quoted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Phone numbers or email addresses.
    handles: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Results {
    results: Vec<Owner>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Owner {
    handle: String,
    name: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unknown: bool,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    if let Some(other) = input.handles.iter().find(|given| Kind::of(given).is_none()) {
        return Err(Error::bad_input(format!(
            "{} is no number or address. For a name, use contacts.search.",
            quoted(other)
        )));
    }
    Ok(reading(
        "Find whose numbers and addresses these are",
        async move {
            let owners = read_owners(&mac, &context, input.handles.clone()).await?;
            let owner = |handle: String| Owner {
                name: owners[&handle].clone(),
                unknown: owners[&handle].is_none(),
                handle,
            };
            let results = input.handles.into_iter().map(owner).collect();
            Ok(Output::of(&Results { results }))
        },
    ))
}

/// For each handle as it was given, the name on its card. A handle on several cards has all their
/// names.
pub type Owners = HashMap<String, Option<String>>;

/// The handles that were asked about, under their [`handle::bucket`].
struct Wanted<'a>(HashMap<String, Vec<&'a str>>);

impl<'a> Wanted<'a> {
    fn new(handles: &'a [String]) -> Self {
        let mut wanted: HashMap<_, Vec<_>> = HashMap::new();
        for given in handles.iter().filter(|given| Kind::of(given).is_some()) {
            let spellings = wanted.entry(handle::bucket(given)).or_default();
            if !spellings.contains(&given.as_str()) {
                spellings.push(given.as_str());
            }
        }
        Self(wanted)
    }

    /// Those that are spellings of a card's `own`.
    fn same_as(&self, own: &str) -> impl Iterator<Item = &'a str> {
        let alike = self.0.get(&handle::bucket(own)).into_iter().flatten();
        alike.copied().filter(move |given| handle::same(given, own))
    }
}

async fn read_owners(mac: &Mac, context: &Context, handles: Vec<String>) -> Result<Owners> {
    let mut columns = vec!["name"];
    for (kind, column) in [(Kind::Phone, "phones.value"), (Kind::Email, "emails.value")] {
        let is_needed = handles.iter().any(|given| Kind::of(given) == Some(kind));
        columns.extend(is_needed.then_some(column));
    }
    let wanted = Wanted::new(&handles);
    let may_fit = |card: &Stored| {
        let mut own = card.phones().chain(card.emails());
        own.any(|own| wanted.same_as(own).next().is_some())
    };
    let mut session = session(mac, context).await?;
    let table = match Shortlist::new(mac)
        .read(&mut session, &columns, &may_fit)
        .await?
    {
        Some(few) => few,
        None => directory::columns(&mut session, directory::people(), &columns).await?,
    };
    blocking(move || owners_in(&table, &columns[1..], &handles)).await
}

/// `columns` are those of the table that hold handles.
pub fn owners_in(table: &Table, columns: &[&str], handles: &[String]) -> Owners {
    let wanted = Wanted::new(handles);
    let mut names: HashMap<&str, BTreeSet<&str>> = HashMap::new();
    for row in table.rows().filter(|row| !row.text("name").is_empty()) {
        let cells = columns.iter().flat_map(|column| row.get(column).items());
        for own in cells.filter_map(|cell| cell.text()) {
            for given in wanted.same_as(own) {
                names.entry(given).or_default().insert(row.text("name"));
            }
        }
    }
    let owner = |given: &str| Some(Vec::from_iter(names.get(given)?.iter().copied()).join(" or "));
    handles.iter().map(|it| (it.clone(), owner(it))).collect()
}
