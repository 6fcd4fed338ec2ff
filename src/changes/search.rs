//! `changes.search`: the journal as a listing. It shows names, and never an old value.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::sync::Arc;

use jiff::{Timestamp, ZonedDateTime};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Changes;
use super::undone::Undone;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Search, dated};
use crate::error::Result;
use crate::journal::{Ending, Entry, Sieve};
use crate::policy::{Effect, Plan};
use crate::task::blocking;
use crate::text::dates::{self, PastRange};

pub const ID: &str = "changes.search";

const DEFAULT_LIMIT: usize = 30;
const SHOWN_DETAILS: usize = 5;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    #[serde(flatten)]
    search: Search,
    /// Such as today, or 2 hours ago.
    #[serde(default)]
    since: String,
    #[serde(default)]
    until: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Change {
    id: String,
    time: String,
    action: String,
    app: Option<String>,
    effect: Effect,
    summary: String,
    /// The first few recipients and items.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    details: Vec<String>,
    /// Set unless it wholly succeeded.
    outcome: Option<Outcome>,
    can_undo: bool,
    /// How many of its items have been undone.
    undone: Option<usize>,
    /// The change that this one undid.
    undoes: Option<String>,
    /// The id that undoes the whole workflow or undo that made it.
    part_of: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Outcome {
    Partial,
    Failed,
    Unknown,
}

impl Listed for Change {
    const KEY: &'static str = "changes";
    const MAY_BE_INCOMPLETE: bool = true;
}

pub async fn plan(
    changes: Arc<Changes>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Listing<Change>>>> {
    let range = PastRange::parse(&input.since, &input.until, &ZonedDateTime::now())?;
    let page = input.search.paging.page(DEFAULT_LIMIT, &context)?;
    let (query, after) = (input.search.query, page.after()?);
    let key = |entry: &Entry| {
        (
            entry.time.as_microsecond(),
            entry.time.subsec_nanosecond().into(),
        )
    };
    let search = move || -> Result<_> {
        let (since, until) = range.bounds();
        let cursor = after.and_then(|(time, _)| Timestamp::from_microsecond(time).ok());
        let sieve = Sieve::new(&query, until.into_iter().chain(cursor).min());
        let (mut undone, mut found) = (Undone::default(), Vec::new());
        changes.journal.scan(sieve.as_ref(), |entry| {
            if found.len() > page.limit() || since.is_some_and(|since| entry.time < since) {
                return ControlFlow::Break(());
            }
            let positions = undone.read(&entry);
            if range.contains(Some(entry.time))
                && after.is_none_or(|after| key(&entry) < after)
                && query.matches(&entry.words())
                && changes.may_show(&entry, &context)
            {
                found.push((entry, positions));
            }
            ControlFlow::Continue(())
        })?;
        let listing = page.list_sorted(&found, |(it, _)| key(it), |(it, undone)| shown(it, undone));
        Ok(Output::new(dated(listing)))
    };
    Ok(Plan::new(Effect::Read, "List the changes").commit(async { blocking(search).await? }))
}

fn shown(entry: &Entry, undone: &HashSet<usize>) -> Change {
    let mut details = Vec::from_iter(entry.recipients.iter().map(|to| format!("To: {to}")));
    details.extend(entry.details.iter().cloned());
    if details.len() > SHOWN_DETAILS + 1 {
        let more = details.split_off(SHOWN_DETAILS).len();
        details.push(format!("and {more} more"));
    }
    Change {
        id: entry.id.clone(),
        time: dates::shown(entry.time),
        action: entry.action.clone(),
        app: entry.apps.first().map(|(name, _)| name.clone()),
        effect: entry.strongest_effect(),
        summary: entry.summary.clone(),
        details,
        outcome: match entry.ending {
            Ending::Done => None,
            Ending::Partial => Some(Outcome::Partial),
            Ending::Failed => Some(Outcome::Failed),
            Ending::Unknown => Some(Outcome::Unknown),
        },
        can_undo: entry.has_reversal_besides(undone),
        undone: Some(undone.len()).filter(|count| *count > 0),
        undoes: entry.undoes.clone(),
        part_of: entry.part_of.first().cloned(),
    }
}
