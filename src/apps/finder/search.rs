//! `finder.search`, by Spotlight. The caller's words only ever go inside quoted values.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use jiff::ZonedDateTime;
use schemars::JsonSchema;
use serde::Deserialize;

use super::item;
use super::item::{Entry, Listing, shown};
use super::reading;
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::apps::kit::legacy::words::Words;
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::task::blocking;
use crate::text::dates::PastRange;
use crate::text::quoted;

const DEADLINE: Duration = Duration::from_secs(40);
const RECENT: &str = "7 days ago";
/// How many of a folder's items are looked up to see whether it is indexed.
const SAMPLES: usize = 8;

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Input {
    /// Words in the name or text.
    query: String,
    /// Words in the name.
    name: String,
    kind: Option<Kind>,
    folder: String,
    /// Changed since.
    since: String,
    until: String,
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    cursor: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Pdf,
    Image,
    Video,
    Audio,
    Folder,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let now = ZonedDateTime::now();
    let page = Page::new(input.cursor.as_deref(), input.limit.unwrap_or(20), &context)?;
    let mut range = PastRange::parse(&input.since, &input.until, &now)?;
    let mut tests = word_tests(&input.query, &input.name);
    tests.extend(input.kind.map(Kind::test));
    let mut notes = Vec::new();
    if tests.is_empty() && !range.is_bounded() {
        range = PastRange::parse(RECENT, "", &now)?;
        notes.push(format!(
            "With nothing to look for, these are the items changed since {RECENT}."
        ));
    }
    tests.extend(date_tests(&range));
    Ok(reading("Search for files", async move {
        let own = Arc::clone(&mac);
        let folder = blocking(move || item::folder(&own, &input.folder)).await??;
        let paths = spotlight(&mac, &folder, &tests.join(" && "), &context).await?;
        let files = Arc::clone(&mac.files);
        // How many were kept out is not said: that would tell what a closed file holds.
        let allowed: Vec<_> = blocking(move || Entry::all_allowed(&files, paths).collect()).await?;
        let withheld = allowed
            .iter()
            .find_map(|entry| entry.as_ref().err().cloned());
        let mut entries: Vec<_> = allowed.into_iter().flatten().collect();
        match withheld {
            Some(error) if entries.is_empty() => return Err(error),
            Some(error) => notes.push(format!("Some matches are left out. {error}")),
            None => {}
        }
        if entries.is_empty() {
            require_index(&mac, folder, &context).await?;
        }
        entries.retain(|entry| range.contains(entry.modified()));
        let mut words = Words::new(&input.query);
        entries.sort_by_cached_key(|entry| {
            (
                !words.are_in(&name_of(&entry.path)),
                Reverse(entry.modified()),
                entry.path.clone(),
            )
        });
        Ok(Listing::output(&page, &entries, 0).with_notes(notes))
    }))
}

impl Kind {
    fn test(self) -> String {
        let content_type = match self {
            Self::Pdf => "com.adobe.pdf",
            Self::Image => "public.image",
            Self::Video => "public.movie",
            Self::Audio => "public.audio",
            Self::Folder => "public.folder",
        };
        format!("kMDItemContentTypeTree == \"{content_type}\"")
    }
}

/// `c` ignores case, `d` accents, and `w` matches the words of a text.
pub fn word_tests(anywhere: &str, in_name: &str) -> Vec<String> {
    let named = |word: &str| format!("kMDItemFSName == \"*{word}*\"cd");
    let anywhere = escaped_words(anywhere)
        .map(|word| format!("({} || kMDItemTextContent == \"{word}*\"cdw)", named(&word)));
    anywhere
        .chain(escaped_words(in_name).map(|word| named(&word)))
        .collect()
}

pub fn date_tests(range: &PastRange) -> Vec<String> {
    let (since, until) = range.bounds();
    let test = |(operator, time): (&str, Option<jiff::Timestamp>)| {
        Some(format!(
            "kMDItemFSContentChangeDate {operator} $time.iso({:.0})",
            time?
        ))
    };
    [(">=", since), ("<=", until)]
        .into_iter()
        .filter_map(test)
        .collect()
}

/// Callers put quotation marks around a phrase, and write `*.pdf` for a name that has `.pdf`.
fn escaped_words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|c: char| c.is_whitespace() || c.is_control());
    words.filter(|word| !word.is_empty()).map(|word| {
        match word.trim_matches(['"', '“', '”', '*']) {
            "" => escaped(word),
            bare => escaped(bare),
        }
    })
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        escaped.extend("\\\"'*?".contains(c).then_some('\\'));
        escaped.push(c);
    }
    escaped
}

pub async fn spotlight(
    mac: &Mac,
    folder: &Path,
    query: &str,
    context: &Context,
) -> Result<Vec<PathBuf>> {
    let mdfind = mac
        .system
        .program("mdfind")
        .args(["-0", "-onlyin"])
        .arg(folder)
        .arg(query);
    let finished = context
        .cancel
        .run_until_cancelled(mdfind.run(DEADLINE))
        .await;
    let finished = finished.ok_or_else(Error::cancelled_before_start)??;
    if !finished.status.success() {
        // It turns a query down on stdout.
        let cause = if finished.stdout.starts_with("Failed to create query") {
            "it did not understand the words. Try without punctuation".to_owned()
        } else {
            finished.complaint()
        };
        return Err(Error::failed(format!(
            "Spotlight could not search: {cause}."
        )));
    }
    let paths = finished.stdout.split_inclusive('\0').map(|piece| {
        let path = piece
            .strip_suffix('\0')
            .filter(|path| path.starts_with('/'));
        path.map(PathBuf::from)
    });
    let paths: Option<_> = paths.collect();
    paths.ok_or_else(|| Error::failed("Spotlight's answer was not a list of paths. Try again."))
}

/// Where Spotlight is off or excluded, it finds nothing and reports no error.
async fn require_index(mac: &Mac, folder: PathBuf, context: &Context) -> Result<()> {
    let (files, listed) = (Arc::clone(&mac.files), folder.clone());
    let known = blocking(move || item::children(&listed).map(|paths| files.sift(paths))).await??;
    let test = |path: &PathBuf| format!("kMDItemFSName == \"{}\"", escaped(&name_of(path)));
    let tests: Vec<_> = known.iter().take(SAMPLES).map(test).collect();
    if tests.is_empty()
        || !spotlight(mac, &folder, &tests.join(" || "), context)
            .await?
            .is_empty()
    {
        return Ok(());
    }
    Err(Error::failed(format!(
        "Spotlight has not indexed {}, so it cannot be searched. It may be off or excluded in System Settings > Spotlight. finder.list works without it.",
        quoted(&shown(&folder))
    )))
}
