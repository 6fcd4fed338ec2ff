//! Past runs: one JSON line each in `history.jsonl`, after any that the TypeScript server kept.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use foldhash::{HashMap, HashMapExt};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::files::{self, AtPath, or_absent};
use super::run_record::{RunRecord, damage_warning};
use super::{Names, Store, StoreError, legacy};
use crate::error::{self, ErrorKind};
use crate::text::{dates, fold};

const FILE: &str = "history.jsonl";
const LOCK: &str = "history.lock";
const MAX_LINE_BYTES: u64 = 64 << 10;
/// A search is ordered by about this many of the latest runs, which take about this many bytes.
const RECENT_RUNS: usize = 1000;
const RECENT_BYTES: u64 = 150_000;

#[derive(Debug, Clone, Copy)]
pub struct PastRun {
    pub ended: Timestamp,
    /// This is an index into [`History::shortcuts`].
    pub shortcut: usize,
    pub milliseconds: u32,
    pub error: Option<ErrorKind>,
}

#[derive(Default)]
pub struct History {
    /// These are the current names of the shortcuts that ran.
    pub shortcuts: Vec<String>,
    /// The oldest run comes first.
    pub runs: Vec<PastRun>,
    /// Each warning names something that could not be read.
    pub warnings: Vec<String>,
}

#[derive(Default, Clone)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// This is matched against the name that the shortcut has now.
    pub shortcut: Option<String>,
    pub failed: bool,
}

/// Identifies a shortcut that has run lately, under the name that it had then.
#[derive(PartialEq, Eq, Hash, Deserialize)]
pub struct RecentUse {
    pub shortcut: String,
    pub id: Option<String>,
}

/// Turns records into runs, so that one shortcut's runs stay together through renames.
struct Collector<'a> {
    names: &'a dyn Names,
    filter: &'a Filter,
    legacy_ids: HashMap<String, String>,
    /// This maps a record's id, or its name if it has none, to its index in [`History::shortcuts`].
    /// None means that its runs are left out.
    indexes: HashMap<String, Option<usize>>,
    indexes_by_name: HashMap<String, usize>,
    history: History,
}

impl Store {
    /// Adds a run that has just ended. Appending a line takes less time than waking another thread,
    /// so one is used only to wait for the lock.
    pub async fn record_run(
        self: &Arc<Self>,
        name: &str,
        id: Option<&str>,
        took: Duration,
        error: Option<ErrorKind>,
    ) -> error::Result<()> {
        let record = RunRecord::ending_now(name, id, took, error);
        if let Some(lock) = self.try_lock(LOCK)? {
            return Ok(self.append_holding(&lock, FILE, &record)?);
        }
        let record = serde_json::json!(record);
        self.off_thread(move |store| store.append_line(FILE, LOCK, &record))
            .await
    }

    pub fn history(&self, names: &dyn Names, filter: &Filter) -> Result<History, StoreError> {
        let mut collector = Collector::new(self, names, filter);
        let mut warnings = legacy::read_runs(self, |record| collector.add(record))?;
        let mut damaged = 0;
        self.read_lines(u64::MAX, &mut |line| match RunRecord::parse(line) {
            Some(record) => collector.add(&record),
            None => damaged += usize::from(!line.trim_ascii().is_empty()),
        })?;
        warnings.extend(damage_warning(&self.folder().join(FILE), damaged));
        let mut history = collector.history;
        history.warnings = warnings;
        history.runs.sort_by_key(|run| run.ended);
        Ok(history)
    }

    /// Counts each shortcut's recent runs, at a cost that does not grow with the history. The
    /// counts only order a search, so damage is not reported.
    pub fn recent_uses(&self) -> Result<HashMap<RecentUse, usize>, StoreError> {
        let mut runs = Vec::new();
        let mut take = |line: &[u8]| runs.extend(serde_json::from_slice::<RecentUse>(line));
        if self.read_lines(RECENT_BYTES, &mut take)? {
            legacy::add_latest_runs(self, &mut runs, RECENT_RUNS)?;
        }
        let mut counts = HashMap::with_capacity(runs.len());
        for key in runs {
            *counts.entry(key).or_default() += 1;
        }
        Ok(counts)
    }

    /// Erases the matching runs from every file that holds them, and returns how many there were.
    /// What cannot be read is kept. This is the one change to the history that is not an append.
    pub fn forget(&self, names: &dyn Names, filter: &Filter) -> Result<usize, StoreError> {
        let _lock = self.lock(LOCK)?;
        let mut collector = Collector::new(self, names, filter);
        let mut keep =
            |json: &[u8]| RunRecord::parse(json).is_none_or(|it| collector.select(&it).is_none());
        let path = self.folder().join(FILE);
        let bytes = files::read(&path)?;
        let lines = bytes.split_inclusive(|byte| *byte == b'\n');
        let (kept, erased): (Vec<_>, Vec<_>) = lines.partition(|line| keep(line));
        if !erased.is_empty() {
            files::replace(&path, &kept.concat())?;
        }
        Ok(erased.len() + legacy::erase_runs(self, keep)?)
    }

    /// Reads at most the last `bytes` of the file, and says whether that was all of it.
    fn read_lines(&self, bytes: u64, take: &mut dyn FnMut(&[u8])) -> Result<bool, StoreError> {
        let path = self.folder().join(FILE);
        let Some(mut file) = or_absent(File::open(&path)).at(&path)? else {
            return Ok(true);
        };
        let mut read = || -> io::Result<bool> {
            let length = file.metadata()?.len();
            let start = length.saturating_sub(bytes);
            file.seek(SeekFrom::Start(start))?;
            let mut reader = BufReader::with_capacity(64 << 10, (&file).take(length - start));
            if start > 0 {
                reader.skip_until(b'\n')?;
            }
            let mut line = Vec::new();
            while (&mut reader)
                .take(MAX_LINE_BYTES)
                .read_until(b'\n', &mut line)?
                > 0
            {
                take(&line);
                if !line.ends_with(b"\n") {
                    reader.skip_until(b'\n')?;
                }
                line.clear();
            }
            Ok(start == 0)
        };
        read().at(&path)
    }
}

#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Serialize)]
pub struct FilterSummary {
    shortcut: Option<String>,
    since: Option<String>,
    until: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
}

impl Filter {
    /// Whether the filter wants a run that ended at this time, leaving aside its shortcut.
    pub fn covers(&self, ended: Timestamp, succeeded: bool) -> bool {
        self.since.is_none_or(|since| ended >= since)
            && self.until.is_none_or(|until| ended < until)
            && !(self.failed && succeeded)
    }

    /// Describes the filter for a result, or returns None if it lets everything through.
    pub fn describe(&self) -> Option<FilterSummary> {
        let only = FilterSummary {
            shortcut: self.shortcut.clone(),
            since: self.since.map(dates::shown),
            until: self.until.map(dates::shown),
            failed: self.failed,
        };
        (only != FilterSummary::default()).then_some(only)
    }
}

impl<'a> Collector<'a> {
    fn new(store: &Store, names: &'a dyn Names, filter: &'a Filter) -> Self {
        Self {
            names,
            filter,
            legacy_ids: legacy::cached_ids(store, &|_| true),
            indexes: HashMap::default(),
            indexes_by_name: HashMap::default(),
            history: History::default(),
        }
    }

    /// Turns the record into a run, if the filter wants it and the assistant may see it.
    fn select(&mut self, record: &RunRecord) -> Option<PastRun> {
        if !self.filter.covers(record.timestamp, record.success) {
            return None;
        }
        let key = record.id.unwrap_or(&record.shortcut);
        let index = match self.indexes.get(key) {
            Some(index) => *index,
            None => {
                let index = self.index_of(record);
                *self.indexes.entry(key.to_owned()).or_insert(index)
            }
        };
        Some(PastRun {
            ended: record.timestamp,
            shortcut: index?,
            milliseconds: record.duration,
            error: (!record.success).then(|| record.error.unwrap_or(ErrorKind::Failed)),
        })
    }

    fn index_of(&mut self, record: &RunRecord) -> Option<usize> {
        let id = record
            .id
            .or_else(|| self.legacy_ids.get(&*record.shortcut).map(String::as_str));
        let name = self
            .names
            .current(&record.shortcut, id)
            .map_or(&*record.shortcut, |(name, _)| name);
        let key = fold(name);
        let only = self.filter.shortcut.as_deref();
        (only.is_none_or(|only| fold(only) == key) && self.names.is_visible(name)).then(|| {
            *self.indexes_by_name.entry(key).or_insert_with(|| {
                self.history.shortcuts.push(name.to_owned());
                self.history.shortcuts.len() - 1
            })
        })
    }

    fn add(&mut self, record: &RunRecord) {
        let run = self.select(record);
        self.history.runs.extend(run);
    }
}
