//! `notes.search`. Reading every note's text at once is several times quicker than a `whose`
//! filter.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::{Attached, note_row};
use super::grid::Columns;
use super::library::{Entry, Library, NoteSummary};
use super::styles::{PLACEHOLDER, Styles};
use super::{APP, Notes, SEARCH};
use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::{Dated, Listed, Listing, Page, Paging, Query, dated, nearest_titles};
use crate::error::Result;
use crate::policy::Effect;
use crate::task::blocking;
use crate::text::dates::{self, PastRange};
use crate::text::html::{escape, html_to_markdown};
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
    const MAY_BE_INCOMPLETE: bool = true;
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
        let mut attached = HashMap::new();
        let has_attachment = |entry: &Entry| entry.text.contains(PLACEHOLDER);
        if !input.query.is_empty() && library.entries.iter().any(has_attachment) {
            attached = notes.database.attached(&context).await;
        }
        let found = blocking(move || Found::scan(library, &attached, &input, &range)).await??;
        let upcoming = page.upcoming(&found.matches, |(entry, _)| &entry.id)?;
        let rows = upcoming.iter().filter_map(|(entry, _)| note_row(&entry.id));
        let styles = notes.database.styles(rows.collect(), &context).await;
        let listing = blocking(move || found.list(&styles, page)).await??;
        Ok(listing.map(dated))
    }))
}

struct Found {
    library: Library,
    /// The notes that match, best first, each with the text of what is attached to it.
    matches: Vec<(Entry, String)>,
    /// The query word by word, which is how a snippet is found.
    words: Query,
    /// Why other notes may match too.
    gaps: Vec<String>,
    advice: Option<String>,
}

impl Found {
    fn scan(
        mut library: Library,
        attached: &HashMap<i64, Attached>,
        input: &Input,
        range: &PastRange,
    ) -> Result<Self> {
        let entries = std::mem::take(&mut library.entries);
        let scope = given(&input.folder)
            .map(|it| library.folder(it))
            .transpose()?;
        let is_in_scope = |entry: &Entry| {
            let mut folders = entry.folders.iter().map(|&at| &library.folders[at]);
            entry.deleted == scope.is_some_and(|scope| scope.is_trash)
                && scope.is_none_or(|scope| folders.any(|it| it.names.starts_with(&scope.names)))
                && range.contains(entry.modified)
        };
        let (query, nothing) = (&input.query, Attached::default());
        let words = Vec::from_iter(query.terms()).join(" ");
        let phrase = Query::phrase(&words);
        let (mut found, mut other_titles) = (Vec::new(), Vec::new());
        let (mut locked, mut unread) = (0, 0);
        for entry in entries.into_iter().filter(is_in_scope) {
            let placeholders = entry.text.matches(PLACEHOLDER).count();
            let row = note_row(&entry.id).filter(|_| placeholders > 0);
            let attached = row.and_then(|row| attached.get(&row)).unwrap_or(&nothing);
            if let Some(rank) = rank(&entry, &attached.text, query, &phrase) {
                found.push((rank, (entry, attached.text.clone())));
            } else {
                locked += usize::from(entry.locked);
                unread += usize::from(attached.count < placeholders);
                other_titles.push(entry.title);
            }
        }
        found.sort_by_cached_key(|(rank, (it, _))| (*rank, Reverse(it.modified), it.id.clone()));
        let mut gaps = Vec::new();
        if locked > 0 {
            let count = counted(locked, "locked note");
            gaps.push(format!("Searched by title only: {count}."));
        }
        if unread > 0 {
            gaps.push(format!(
                "Tables, tags and attachments were not searched, in {}. That needs Notes' \
                 database, and so Full Disk Access.",
                counted(unread, "note")
            ));
        }
        let similar = || nearest_titles(query, other_titles.iter().map(String::as_str));
        Ok(Self {
            advice: (found.is_empty() && !query.is_empty())
                .then(similar)
                .flatten(),
            matches: found.into_iter().map(|(_, note)| note).collect(),
            words: Query::parse(&words).unwrap_or_default(),
            gaps,
            library,
        })
    }

    fn list(self, styles: &HashMap<i64, Styles>, page: Page) -> Result<Output<Listing<Match>>> {
        let render = |(entry, attached): &(Entry, String)| {
            let styles = note_row(&entry.id).and_then(|row| styles.get(&row));
            let text = with_marks(&entry.text, styles);
            Match {
                note: self.library.describe(entry),
                modified: entry.modified.map(dates::shown),
                snippet: snippet(&format!("{text}\n{attached}"), &self.words),
            }
        };
        let listing = page.list(&self.matches, |(entry, _)| &entry.id, render)?;
        Ok(Output::new(listing.partial(self.gaps)).with_notes(self.advice))
    }
}

/// Marks what is struck, raised or lowered as `notes.get` does, if `styles` are of this very text.
fn with_marks(text: &str, styles: Option<&Styles>) -> String {
    let Some(styles) = styles.filter(|it| it.has_marked_text() && it.text == text) else {
        return text.to_owned();
    };
    let mark = |(stretch, tag): (String, Option<&str>)| match (tag, stretch.trim()) {
        (None, _) | (_, "") => stretch,
        (Some(tag), words) => {
            let marked = html_to_markdown(&format!("<{tag}>{}</{tag}>", escape(words)));
            stretch.replacen(words, &marked.text, 1)
        }
    };
    styles.marked_text().into_iter().map(mark).collect()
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
fn rank(entry: &Entry, attached: &str, query: &Query, phrase: &Query) -> Option<Rank> {
    let text = &*entry.text;
    Some(if query.matches(&[&entry.title]) {
        if !query.is_empty() && Name::key(&entry.title) == phrase.as_str() {
            Rank::WholeTitle
        } else {
            Rank::InTitle
        }
    } else if !query.matches(&[&entry.title, text, attached]) {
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
    let body = body.replace(PLACEHOLDER, " ");
    let words: Vec<_> = body.split_whitespace().collect();
    let is_wanted = |word: &&str| wanted.is_empty() || wanted.hits(&[word]) != 0;
    let first = words.iter().position(is_wanted).unwrap_or(0);
    let start = first.saturating_sub(WORDS_BEFORE_MATCH);
    let shown = words[start..words.len().min(start + SNIPPET_CHARS)].join(" ");
    let lead = if start > 0 { "…" } else { "" };
    (!shown.is_empty()).then(|| format!("{lead}{}", shorten(&shown, SNIPPET_CHARS)))
}
