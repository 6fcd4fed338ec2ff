//! `notes.search`. Reading every note's text at once is several times quicker than a `whose` filter.

use std::cmp::Reverse;
use std::sync::Arc;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Notes;
use super::grid::Columns;
use super::library::{Described, Entry};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::words::comparable;
use crate::error::Result;
use crate::policy::Effect;
use crate::text::dates;
use crate::text::dates::PastRange;
use crate::text::{counted, quoted, shorten};

const SNIPPET_CHARS: usize = 160;
const WORDS_BEFORE_MATCH: usize = 6;
/// The Jaro-Winkler similarity from which two words pass for forms of one.
const ALIKE: f64 = 0.88;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Words that must all appear.
    #[serde(default)]
    query: String,
    #[serde(default)]
    folder: String,
    /// Edited since this date.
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
    now: String,
    total: usize,
    notes: Vec<Listed>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Listed {
    #[serde(flatten)]
    note: Described,
    modified: Option<String>,
    snippet: Option<String>,
}

pub async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let now = ZonedDateTime::now();
    let range = PastRange::parse(&input.since, &input.until, &now)?;
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(20), &context)?;
    let query = comparable(&input.query.replace(['"', '“', '”'], " "));
    let mut plan = Planned::legacy(Effect::Read, "Search the notes", async move {
        let (_, library) = notes.open(Columns::ForSearching, &context).await?;
        let scope = match input.folder.trim() {
            "" => None,
            given => Some(library.folder(given)?),
        };
        let is_in_scope = |entry: &&Entry| {
            let is_within = |names| {
                entry
                    .folders
                    .iter()
                    .any(|&at| library.folders[at].names.starts_with(names))
            };
            entry.deleted == scope.is_some_and(|folder| folder.is_trash)
                && scope.is_none_or(|folder| is_within(&folder.names))
                && range.contains(entry.modified)
        };
        let words: Vec<_> = query.split_whitespace().collect();
        let in_scope = library.entries.iter().filter(is_in_scope);
        let locked = in_scope.clone().filter(|entry| entry.locked).count();
        // The plain text has only a mark where a table or a file is.
        let with_attachments = in_scope
            .clone()
            .filter(|entry| readable(entry).contains('\u{fffc}'))
            .count();
        let mut found: Vec<_> = in_scope
            .clone()
            .filter_map(|entry| Some((rank(entry, &query, &words)?, entry)))
            .collect();
        found.sort_by_key(|(rank, entry)| (*rank, Reverse(entry.modified), &entry.id));

        let near = found
            .is_empty()
            .then(|| near_titles(in_scope, &words))
            .flatten();
        let (notes, next_cursor) = page.take(found.iter(), |(_, entry)| Listed {
            note: library.describe(entry),
            modified: entry.modified.map(dates::shown),
            snippet: snippet(readable(entry), &words),
        });
        let result = Matches {
            now: dates::describe_now(&now),
            total: found.len(),
            notes,
            next_cursor,
        };
        let unsearched = (locked > 0 && !words.is_empty()).then(|| {
            format!(
                "Searched by title only: {}.",
                counted(locked, "locked note")
            )
        });
        let partly_searched = (with_attachments > 0 && !words.is_empty()).then(|| {
            format!(
                "Tables, tags and attachments were not searched, in {}.",
                counted(with_attachments, "note")
            )
        });
        Ok(Output::of(&result)
            .with_notes(unsearched.into_iter().chain(partly_searched).chain(near))
            .written_by_others())
    });
    plan.reads_content = true;
    Ok(plan)
}

fn near_titles<'a>(entries: impl Iterator<Item = &'a Entry>, words: &[&str]) -> Option<String> {
    let is_near = |entry: &&Entry| {
        let title = comparable(&entry.title);
        let is_alike = |own: &str| {
            words
                .iter()
                .any(|word| strsim::jaro_winkler(word, own) >= ALIKE)
        };
        title.split_whitespace().any(is_alike)
    };
    let near = entries.filter(is_near).take(5);
    let titles: Vec<_> = near.map(|entry| quoted(&entry.title)).collect();
    (!titles.is_empty()).then(|| format!("Titles with a similar word: {}.", titles.join(", ")))
}

/// A locked note stays closed even while the user has it open.
fn readable(entry: &Entry) -> &str {
    if entry.locked { "" } else { &entry.text }
}

/// Lower is better, and `None` is no match.
fn rank(entry: &Entry, query: &str, words: &[&str]) -> Option<u8> {
    let title = comparable(&entry.title);
    if words.iter().all(|word| title.contains(word)) {
        return Some(u8::from(words.is_empty() || title != query));
    }
    let text = comparable(readable(entry));
    let has_all = words
        .iter()
        .all(|word| text.contains(word) || title.contains(word));
    has_all.then(|| if text.contains(query) { 2 } else { 3 })
}

/// What follows the title, from just before the first match.
fn snippet(text: &str, wanted: &[&str]) -> Option<String> {
    let body = text
        .trim_start()
        .split_once('\n')?
        .1
        .replace('\u{fffc}', " ");
    let words: Vec<_> = body.split_whitespace().collect();
    let is_match = |word: &&str| {
        wanted
            .iter()
            .any(|wanted| comparable(word).contains(wanted))
    };
    let start = words
        .iter()
        .position(is_match)
        .unwrap_or(0)
        .saturating_sub(WORDS_BEFORE_MATCH);
    let shown = words[start..words.len().min(start + SNIPPET_CHARS)].join(" ");
    let lead = if start > 0 { "…" } else { "" };
    (!shown.is_empty()).then(|| format!("{lead}{}", shorten(&shown, SNIPPET_CHARS)))
}
