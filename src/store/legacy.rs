//! The files that the TypeScript server wrote. They are read in place, so it can still use them.

use std::borrow::Cow;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use jiff::civil::Date;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::store;
use super::store::{AtPath, or_absent, without_bom};
use super::{Store, StoreError};

/// It repeats runs from the day files, so it is never counted.
pub const RECENTS: &str = "executions/recents.json";
/// A model's unchecked guesses, so it is never read.
pub const STATISTICS: &str = "statistics.json";

/// `executions/YYYY-MM-DD.json`, oldest first. A search takes only the last few.
pub fn day_files(
    store: &Store,
) -> Result<impl DoubleEndedIterator<Item = PathBuf> + use<>, StoreError> {
    let folder = store.folder().join("executions");
    let entries = or_absent(fs::read_dir(&folder)).at(&folder)?;
    let is_day = |name: &String| {
        let day = name.strip_suffix(".json");
        day.is_some_and(|day| Date::strptime("%Y-%m-%d", day).is_ok())
    };
    let entries = entries.into_iter().flatten().flatten();
    let names = entries.filter_map(|entry| entry.file_name().into_string().ok());
    // Paths compare far more slowly than their names.
    let mut names: Vec<_> = names.collect();
    names.sort();
    let days = names.into_iter().filter(is_day);
    Ok(days.map(move |day| folder.join(day)))
}

/// Records stay raw, so that one bad record costs only itself and a rewrite keeps every field.
pub fn with_records<T>(
    path: &Path,
    read: impl FnOnce(Vec<&RawValue>) -> T,
) -> Result<T, StoreError> {
    let bytes = store::read(path)?;
    let records = match without_bom(&bytes).trim_ascii() {
        b"" => Vec::new(),
        json => serde_json::from_slice(json)
            .map_err(io::Error::from)
            .at(path)?,
    };
    Ok(read(records))
}

/// Name to id, from its last listing. This lets its purposes and runs follow a rename.
pub fn cached_ids(store: &Store, is_wanted: &dyn Fn(&str) -> bool) -> HashMap<String, String> {
    // Borrowed, as most of a large library is not wanted.
    #[derive(Deserialize)]
    struct Cache<'a> {
        #[serde(borrow)]
        shortcuts: HashMap<Name<'a>, Entry<'a>>,
    }
    #[derive(PartialEq, Eq, Hash, Deserialize)]
    struct Name<'a>(#[serde(borrow)] Cow<'a, str>);
    #[derive(Deserialize)]
    struct Entry<'a> {
        #[serde(borrow)]
        id: Cow<'a, str>,
    }
    let bytes = store::read(&store.folder().join("shortcuts-cache.txt")).unwrap_or_default();
    let text = str::from_utf8(without_bom(&bytes)).unwrap_or_default();
    let wanted = |name: &str, id: &str| is_wanted(name).then(|| (name.to_owned(), id.to_owned()));
    match serde_json::from_str::<Cache>(text) {
        Ok(cache) => cache
            .shortcuts
            .iter()
            .filter_map(|(name, entry)| wanted(&name.0, &entry.id))
            .collect(),
        // Up to 3.0.2 it held `Name (UUID)` lines.
        Err(_) => text
            .lines()
            .filter_map(|line| line.strip_suffix(')')?.rsplit_once(" ("))
            .filter_map(|(name, id)| wanted(name, id))
            .collect(),
    }
}
