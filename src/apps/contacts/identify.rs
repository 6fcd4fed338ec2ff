//! `contacts.identify`: from many numbers and addresses to names, in one read.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::shortlist::Shortlist;
use super::store::Stored;
use super::{directory, reading, session};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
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
            let handles: Vec<_> = input.handles.iter().map(String::as_str).collect();
            let names = names(&mac, &context, &handles).await?;
            let owner = |handle: String| Owner {
                name: names.get(&handle).cloned(),
                unknown: !names.contains_key(&handle),
                handle,
            };
            let results = input.handles.into_iter().map(owner).collect();
            Ok(Output::of(&Results { results }))
        },
    ))
}

pub async fn names(
    mac: &Mac,
    context: &Context,
    handles: &[&str],
) -> Result<HashMap<String, String>> {
    let mut wanted: HashMap<String, Vec<&str>> = HashMap::new();
    let mut columns = vec!["name"];
    for &given in handles {
        let column = match Kind::of(given) {
            Some(Kind::Phone) => "phones.value",
            Some(Kind::Email) => "emails.value",
            None => continue,
        };
        if !columns.contains(&column) {
            columns.push(column);
        }
        let spellings = wanted.entry(handle::bucket(given)).or_default();
        if !spellings.contains(&given) {
            spellings.push(given);
        }
    }
    let asked_as = |own: &str| -> Vec<&str> {
        let alike = wanted.get(&handle::bucket(own)).into_iter().flatten();
        alike
            .copied()
            .filter(|given| handle::same(given, own))
            .collect()
    };
    let may_fit = |card: &Stored| {
        let mut own = card.phones().chain(card.emails());
        own.any(|own| !asked_as(own).is_empty())
    };
    let mut session = session(mac, context).await?;
    let table = match Shortlist::new(mac)
        .read(&mut session, &columns, &may_fit)
        .await?
    {
        Some(few) => few,
        None => directory::columns(&mut session, directory::people(), &columns).await?,
    };
    let mut names: HashMap<&str, Vec<&str>> = HashMap::new();
    for row in table.rows().filter(|row| !row.text("name").is_empty()) {
        let stored = columns[1..]
            .iter()
            .flat_map(|column| row.get(column).items());
        for own in stored.filter_map(|value| value.text()) {
            for given in asked_as(own) {
                let known = names.entry(given).or_default();
                if let Err(place) = known.binary_search(&row.text("name")) {
                    known.insert(place, row.text("name"));
                }
            }
        }
    }
    Ok(names
        .into_iter()
        .map(|(given, names)| (given.to_owned(), names.join(" or ")))
        .collect())
}
