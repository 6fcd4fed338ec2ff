//! The files that only the TypeScript server wrote. They are read in place, so it can still use them.
//! Nothing outside this module knows their names or their layout.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::{fs, io};

use foldhash::HashMap;
use jiff::civil::Date;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use super::files::{self, AtPath, or_absent, without_bom};
use super::run_record::{RunRecord, damage_warning};
use super::{Store, StoreError};

/// It repeats runs from the day files, so it is never counted.
const RECENTS: &str = "executions/recents.json";
/// It holds a model's unchecked guesses, so it is never read.
const STATISTICS: &str = "statistics.json";

/// Passes each stored run to `take`, and returns warnings about what could not be read.
pub fn read_runs(
    store: &Store,
    mut take: impl FnMut(&RunRecord),
) -> Result<Vec<String>, StoreError> {
    let mut warnings = Vec::new();
    for day in day_files(store)? {
        // Most files are undamaged, so the whole file is tried first. Going record by record parses
        // it twice.
        let bytes = files::read(&day).unwrap_or_default();
        if let Ok(Ok(records)) = str::from_utf8(&bytes).map(serde_json::from_str::<Vec<RunRecord>>)
        {
            records.iter().for_each(&mut take);
            continue;
        }
        let damaged = with_records(&day, |records| {
            let parsed = records
                .iter()
                .filter_map(|raw| RunRecord::parse(raw.get().as_bytes()));
            records.len() - parsed.map(|record| take(&record)).count()
        });
        warnings.extend(match damaged {
            Ok(count) => damage_warning(&day, count),
            Err(error) => Some(format!(
                "A damaged file was left as it is, and its runs are not counted: {error}."
            )),
        });
    }
    Ok(warnings)
}

/// Adds whole days to `runs`, latest first, until there are `enough`. It skips a damaged day.
pub fn add_latest_runs<Record: DeserializeOwned>(
    store: &Store,
    runs: &mut Vec<Record>,
    enough: usize,
) -> Result<(), StoreError> {
    for day in day_files(store)?.rev() {
        if runs.len() >= enough {
            break;
        }
        let bytes = files::read(&day).unwrap_or_default();
        let text = str::from_utf8(&bytes).unwrap_or_default();
        runs.extend(serde_json::from_str::<Vec<Record>>(text).unwrap_or_default());
    }
    Ok(())
}

/// Erases each run whose JSON `keep` rejects, and returns how many there were.
pub fn erase_runs(store: &Store, mut keep: impl FnMut(&[u8]) -> bool) -> Result<usize, StoreError> {
    let mut erase_from = |path: &Path| {
        let split = with_records(path, |records| {
            let mut kept = Vec::from_iter(records.iter().map(|record| record.get()));
            kept.retain(|json| keep(json.as_bytes()));
            (records.len() - kept.len(), format!("[{}]", kept.join(",")))
        });
        match split {
            Ok((erased, kept)) if erased > 0 => {
                files::replace(path, kept.as_bytes()).map(|()| erased)
            }
            // A damaged file is left alone here, and reported when the history is read.
            _ => Ok(0),
        }
    };
    let days = day_files(store)?.map(|day| erase_from(&day));
    let erased = days.sum::<Result<usize, _>>()?;
    if erased > 0 {
        erase_from(&store.folder().join(RECENTS))?;
        files::remove_if_there(&store.folder().join(STATISTICS))?;
    }
    Ok(erased)
}

/// Lists the `executions/YYYY-MM-DD.json` files, oldest first. It is lazy, since a search takes
/// only the last few.
fn day_files(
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
fn with_records<T>(path: &Path, read: impl FnOnce(Vec<&RawValue>) -> T) -> Result<T, StoreError> {
    let bytes = files::read(path)?;
    let records = match without_bom(&bytes).trim_ascii() {
        b"" => Vec::new(),
        json => serde_json::from_slice(json)
            .map_err(io::Error::from)
            .at(path)?,
    };
    Ok(read(records))
}

/// Returns the id of each wanted name, from the TypeScript server's last listing. This lets
/// purposes and runs follow a rename.
pub fn cached_ids(store: &Store, is_wanted: &dyn Fn(&str) -> bool) -> HashMap<String, String> {
    // The names are borrowed, as most of a large library is not wanted.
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
    let bytes = files::read(&store.folder().join("shortcuts-cache.txt")).unwrap_or_default();
    let text = str::from_utf8(without_bom(&bytes)).unwrap_or_default();
    let wanted = |name: &str, id: &str| is_wanted(name).then(|| (name.to_owned(), id.to_owned()));
    match serde_json::from_str::<Cache>(text) {
        Ok(cache) => cache
            .shortcuts
            .iter()
            .filter_map(|(name, entry)| wanted(&name.0, &entry.id))
            .collect(),
        // Up to version 3.0.2, the file held `Name (UUID)` lines.
        Err(_) => text
            .lines()
            .filter_map(|line| line.strip_suffix(')')?.rsplit_once(" ("))
            .filter_map(|(name, id)| wanted(name, id))
            .collect(),
    }
}
