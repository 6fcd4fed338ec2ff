//! `notes.search`. Reading every note's text at once is several times quicker than a `whose`
//! filter.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Columns;
use super::library::{Entry, Library, NoteSummary};
use super::{APP, Notes, SEARCH};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Page, Paging, Query, dated, nearest_titles};
use crate::error::Result;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::dates::{self, PastRange};
use crate::text::{Name, counted, given, shorten};

const DEFAULT_LIMIT: usize = 20;
const SNIPPET_CHARS: usize = 160;
const WORDS_BEFORE_MATCH: usize = 6;

pub fn action(notes: &Arc<Notes>) -> Action {
    let description = "Find notes in Apple Notes by their text, or list the latest.";
    Action::new(SEARCH, Effect::Read, description, notes, plan)
        .tool("notes_search")
        .keywords(
            "look up wrote written down jotted noted saved memo recipe ideas journal \
        minutes recent edited where",
        )
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// Words that must all appear.
    query: Query,
    folder: String,
    /// Edited since this date.
    since: String,
    until: String,
    #[serde(flatten)]
    paging: Paging,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Match {
    #[serde(flatten)]
    note: NoteSummary,
    modified: Option<String>,
    snippet: Option<String>,
}

impl Listed for Match {
    const KEY: &'static str = "notes";
}

async fn plan(
    notes: Arc<Notes>,
    input: Input,
    context: Context,
) -> Result<Planned<Dated<Listing<Match>>>> {
    let now = ZonedDateTime::now();
    let range = PastRange::parse(&input.since, &input.until, &now)?;
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    Ok(APP.read_plan("Search the notes").commit(async move {
        let (_, library) = notes.open(Columns::ForSearching, &context).await?;
        let found = blocking(move || scan(&library, &input, &range, page)).await??;
        Ok(found.map(dated))
    }))
}

fn scan(
    library: &Library,
    input: &Input,
    range: &PastRange,
    page: Page,
) -> Result<Output<Listing<Match>>> {
    let scope = given(&input.folder)
        .map(|it| library.folder(it))
        .transpose()?;
    let is_in_scope = |entry: &&Entry| {
        let mut folders = entry.folders.iter().map(|&at| &library.folders[at]);
        entry.deleted == scope.is_some_and(|scope| scope.is_trash)
            && scope.is_none_or(|scope| folders.any(|it| it.names.starts_with(&scope.names)))
            && range.contains(entry.modified)
    };
    let in_scope = library.entries.iter().filter(is_in_scope);
    let query = &input.query;
    let words = Vec::from_iter(query.terms()).join(" ");
    let phrase = Query::phrase(&words);
    let ranked = |entry| Some((rank(entry, query, &phrase)?, entry));
    let mut found = Vec::from_iter(in_scope.clone().filter_map(ranked));
    found.sort_by_key(|(rank, entry)| (*rank, Reverse(entry.modified), &entry.id));
    // A snippet is found word by word, so the query's phrases are taken apart for it.
    let words = Query::parse(&words).unwrap_or_default();
    let render = |(_, entry): &(Rank, &Entry)| Match {
        note: library.describe(entry),
        modified: entry.modified.map(dates::shown),
        snippet: snippet(readable(entry), &words),
    };
    let output = Output::new(page.list(&found, |(_, entry)| &entry.id, render)?);
    if query.is_empty() {
        return Ok(output);
    }
    let mut remarks = Vec::new();
    if let count @ 1.. = in_scope.clone().filter(|it| it.locked).count() {
        let count = counted(count, "locked note");
        remarks.push(format!("Searched by title only: {count}."));
    }
    // The plain text has only a placeholder where a table or a file is.
    let has_attachment = |entry: &&Entry| readable(entry).contains('\u{fffc}');
    if let count @ 1.. = in_scope.clone().filter(has_attachment).count() {
        let count = counted(count, "note");
        remarks.push(format!(
            "Tables, tags and attachments were not searched, in {count}."
        ));
    }
    if found.is_empty() {
        remarks.extend(nearest_titles(query, in_scope.map(|it| &*it.title)));
    }
    Ok(output.with_notes(remarks))
}

/// A locked note's text is never used, even while the user has it unlocked.
fn readable(entry: &Entry) -> &str {
    if entry.locked { "" } else { &entry.text }
}

/// How well a note matches, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    WholeTitle,
    InTitle,
    AsPhrase,
    Scattered,
}

/// Returns how well a note matches, or None if it does not. `phrase` is the query as one phrase.
fn rank(entry: &Entry, query: &Query, phrase: &Query) -> Option<Rank> {
    let text = readable(entry);
    Some(if query.matches(&[&entry.title]) {
        if !query.is_empty() && Name::key(&entry.title) == phrase.as_str() {
            Rank::WholeTitle
        } else {
            Rank::InTitle
        }
    } else if !query.matches(&[&entry.title, text]) {
        return None;
    } else if query.terms().count() == 1 || phrase.matches(&[text]) {
        Rank::AsPhrase
    } else {
        Rank::Scattered
    })
}

/// The text below the title, from just before the first of the `wanted` words.
fn snippet(text: &str, wanted: &Query) -> Option<String> {
    let (_title, body) = text.trim_start().split_once('\n')?;
    let body = body.replace('\u{fffc}', " ");
    let words: Vec<_> = body.split_whitespace().collect();
    let is_wanted = |word: &&str| wanted.is_empty() || wanted.hits(&[word]) != 0;
    let first = words.iter().position(is_wanted).unwrap_or(0);
    let start = first.saturating_sub(WORDS_BEFORE_MATCH);
    let shown = words[start..words.len().min(start + SNIPPET_CHARS)].join(" ");
    let lead = if start > 0 { "…" } else { "" };
    (!shown.is_empty()).then(|| format!("{lead}{}", shorten(&shown, SNIPPET_CHARS)))
}
