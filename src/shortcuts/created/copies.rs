//! Recognises a duplicate of a created shortcut, which has a new id and may have any name.

use std::path::Path;
use std::sync::LazyLock;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::record::{Origin, Record, hashed};
use crate::apps::kit::database::{Database, Schema, Unreadable};
use crate::shortcuts::library::{Library, Shortcut};
use crate::store::{Store, StoreError};

/// Shortcuts' own database is the one place where macOS shows a shortcut's steps.
const FILE: &str = "Library/Shortcuts/Shortcuts.sqlite";
const SCHEMA: Schema = &[
    ("ZSHORTCUT", &["Z_PK", "ZNAME", "ZWORKFLOWID"]),
    ("ZSHORTCUTACTIONS", &["ZSHORTCUT", "ZDATA"]),
];
/// It matches the name too, because macOS 12 lists no ids.
const QUERY: &str =
    "SELECT a.ZDATA FROM ZSHORTCUT s JOIN ZSHORTCUTACTIONS a ON a.ZSHORTCUT = s.Z_PK
    WHERE ?1 IN (s.ZWORKFLOWID, s.ZNAME) AND a.ZDATA IS NOT NULL";

static DATABASE: LazyLock<Database> = LazyLock::new(|| Database::new(SCHEMA));

/// What a shortcut with no record of its own has in common with the created ones.
#[derive(Default)]
pub struct Originals {
    /// The shortcut holds the steps of these.
    pub certain: Vec<Origin>,
    /// The shortcut was first seen after these, and its steps cannot be compared with theirs.
    pub possible: Vec<Record>,
}

/// One line of `seen.jsonl`. The shortcuts with these keys can be copies of only the first
/// `records` lines of `created.jsonl`.
#[derive(Serialize, Deserialize)]
struct Seen {
    records: usize,
    keys: Vec<u32>,
}

/// A copy's steps keep their UUIDs, which tell its original if the steps can be read.
pub fn originals_of(
    store: &Store,
    library: &Library,
    shortcut: &Shortcut,
    home: &Path,
) -> Result<Originals, StoreError> {
    let records: Vec<Record> = store.created()?;
    let mut originals = Originals::default();
    if let Some(steps) = stored_steps(home, shortcut) {
        let is_held = |start: &String| memmem::find(&steps, start.as_bytes()).is_some();
        for record in records {
            if record.uuid_start.as_ref().is_some_and(is_held)
                && !originals.certain.contains(&record.origin)
            {
                originals.certain.push(record.origin);
            }
        }
        return Ok(originals);
    }
    let was_added = |record: &Record| {
        library.added_as(&record.name).is_some()
            || (records.iter()).any(|other| other.id.is_some() && other.repeats(record))
    };
    let key = hashed(shortcut.key());
    let lines = seen(store, library)?.into_iter();
    let mentions = lines.filter(|line| line.keys.contains(&key));
    let earlier = mentions.map(|line| line.records).min();
    for record in records.iter().take(earlier.unwrap_or(usize::MAX)) {
        if !originals.possible.iter().any(|it| it.repeats(record)) && was_added(record) {
            originals.possible.push(record.clone());
        }
    }
    Ok(originals)
}

/// Notes the shortcuts that are in the library before another is created, as none can be its copy.
pub fn note_library(store: &Store, library: &Library) -> Result<(), StoreError> {
    let earlier = seen(store, library)?.into_iter().flat_map(|line| line.keys);
    let earlier = foldhash::HashSet::from_iter(earlier);
    let mut keys = keys_of(library.all());
    keys.retain(|key| !earlier.contains(key));
    if keys.is_empty() {
        return Ok(());
    }
    let records = store.created::<Record>()?.len();
    store.add_seen(&Seen { records, keys })
}

/// Notes that the user has let these run as their own, so that they are asked about only once.
pub fn note_approved(store: &Store, shortcuts: &[Shortcut]) -> Result<(), StoreError> {
    let keys = keys_of(shortcuts.iter());
    store.add_seen(&Seen { records: 0, keys })
}

/// Reads the lines. In a store that has none, the library as it is counts as the user's own.
fn seen(store: &Store, library: &Library) -> Result<Vec<Seen>, StoreError> {
    let lines = store.seen()?;
    if !lines.is_empty() {
        return Ok(lines);
    }
    let keys = keys_of(library.all());
    let first = Seen { records: 0, keys };
    store.add_seen(&first)?;
    Ok(vec![first])
}

fn keys_of<'a>(shortcuts: impl Iterator<Item = &'a Shortcut>) -> Vec<u32> {
    shortcuts.map(|one| hashed(one.key())).collect()
}

/// Gives a binary property list, or nothing without Full Disk Access, which running a shortcut must
/// not need. This blocks.
fn stored_steps(home: &Path, shortcut: &Shortcut) -> Option<Vec<u8>> {
    let steps = DATABASE.read_blocking(&home.join(FILE), |connection| {
        let mut query = connection.prepare_cached(QUERY)?;
        let rows = query.query_map([shortcut.key()], |row| row.get::<_, Vec<u8>>(0))?;
        Ok(rows.collect::<Result<Vec<_>, _>>()?.concat())
    });
    let warn = |cause: &Unreadable| {
        if !matches!(cause, Unreadable::NoAccess(_) | Unreadable::Missing(_)) {
            tracing::warn!("{cause}");
        }
    };
    steps.inspect_err(warn).ok()
}
