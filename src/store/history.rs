//! Past runs: one JSON line each in `history.jsonl`, after any that the TypeScript server kept.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};

use super::store;
use super::store::{AtPath, or_absent, without_bom};
use super::{Names, Store, StoreError, legacy};
use crate::error;
use crate::error::ErrorKind;
use crate::text::dates::local_iso;
use crate::text::{counted, fold};

pub(super) const FILE: &str = "history.jsonl";

pub(super) const LOCK: &str = "history.lock";

const MAX_LINE_BYTES: u64 = 64 << 10;

/// A stored run. It never holds the input, the output or an error's text.
#[derive(Serialize, Deserialize)]
pub struct Record<'a> {
    /// When the run ended.
    pub timestamp: Timestamp,
    #[serde(borrow)]
    pub shortcut: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub id: Option<&'a str>,
    /// In milliseconds.
    pub duration: u32,
    pub success: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<ErrorKind>,
}

impl<'a> Record<'a> {
    fn ending_now(
        name: &'a str,
        id: Option<&'a str>,
        took: Duration,
        error: Option<ErrorKind>,
    ) -> Self {
        let now = Timestamp::now();
        Self {
            timestamp: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now),
            shortcut: name.into(),
            id,
            duration: took.as_millis().try_into().unwrap_or(u32::MAX),
            success: error.is_none(),
            error,
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Run {
    pub ended: Timestamp,
    /// An index into [`History::shortcuts`].
    pub shortcut: usize,
    pub milliseconds: u32,
    pub error: Option<ErrorKind>,
}

#[derive(Default)]
pub struct History {
    /// Under today's names.
    pub shortcuts: Vec<String>,
    /// Oldest first.
    pub runs: Vec<Run>,
    /// What could not be read.
    pub warnings: Vec<String>,
}

#[derive(Default, Clone)]
pub struct Filter {
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Under today's name.
    pub shortcut: Option<String>,
    pub failed: bool,
}

/// Turns records into runs, so that one shortcut's runs stay together through renames.
pub(super) struct Collector<'a> {
    names: &'a dyn Names,
    filter: &'a Filter,
    legacy_ids: HashMap<String, String>,
    /// A stored id, or name if there is none, to its place in the history, if it is wanted.
    places: HashMap<String, Option<usize>>,
    places_by_name: HashMap<String, usize>,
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
        let record = Record::ending_now(name, id, took, error);
        if let Some(lock) = self.try_lock(LOCK)? {
            return Ok(self.append_holding(&lock, FILE, &record)?);
        }
        let record = serde_json::json!(record);
        self.off_thread(move |store| store.append_line(FILE, LOCK, &record))
            .await
    }

    pub fn history(&self, names: &dyn Names, filter: &Filter) -> Result<History, StoreError> {
        let mut collector = Collector::new(self, names, filter);
        for day in legacy::day_files(self)? {
            collector.read_legacy_day(&day);
        }
        let mut damaged = 0;
        self.read_lines(u64::MAX, &mut |line| match Record::parse(line) {
            Some(record) => collector.add(&record),
            None => damaged += usize::from(!line.trim_ascii().is_empty()),
        })?;
        collector.note_damage(&self.folder().join(FILE), damaged);
        let mut history = collector.history;
        history.runs.sort_by_key(|run| run.ended);
        Ok(history)
    }

    /// Reads at most the last `bytes` of the file, and says whether that was all of it.
    pub(super) fn read_lines(
        &self,
        bytes: u64,
        take: &mut dyn FnMut(&[u8]),
    ) -> Result<bool, StoreError> {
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

/// A filter as a result states it.
#[serde_with::skip_serializing_none]
#[derive(Default, PartialEq, Serialize)]
pub struct Only {
    shortcut: Option<String>,
    since: Option<String>,
    until: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
}

impl Filter {
    /// What it lets through, for a result to state. None if that is everything.
    pub fn describe(&self, now: &ZonedDateTime) -> Option<Only> {
        let local = |time: Timestamp| local_iso(&time.to_zoned_datetime(now.time_zone().clone()));
        let only = Only {
            shortcut: self.shortcut.clone(),
            since: self.since.map(local),
            until: self.until.map(local),
            failed: self.failed,
        };
        (only != Only::default()).then_some(only)
    }
}

impl<'a> Record<'a> {
    pub(super) fn parse(line: &'a [u8]) -> Option<Self> {
        serde_json::from_str(str::from_utf8(without_bom(line)).ok()?).ok()
    }
}

impl<'a> Collector<'a> {
    pub fn new(store: &Store, names: &'a dyn Names, filter: &'a Filter) -> Self {
        Self {
            names,
            filter,
            legacy_ids: legacy::cached_ids(store, &|_| true),
            places: HashMap::default(),
            places_by_name: HashMap::default(),
            history: History::default(),
        }
    }

    /// The record as a run, if the filter wants it and the assistant may see it.
    pub fn select(&mut self, record: &Record) -> Option<Run> {
        let Filter {
            since,
            until,
            failed,
            ..
        } = *self.filter;
        let wanted = since.is_none_or(|since| record.timestamp >= since)
            && until.is_none_or(|until| record.timestamp < until)
            && !(failed && record.success);
        if !wanted {
            return None;
        }
        let key = record.id.unwrap_or(&record.shortcut);
        let place = match self.places.get(key) {
            Some(place) => *place,
            None => {
                let place = self.place(record);
                *self.places.entry(key.to_owned()).or_insert(place)
            }
        };
        Some(Run {
            ended: record.timestamp,
            shortcut: place?,
            milliseconds: record.duration,
            error: (!record.success).then(|| record.error.unwrap_or(ErrorKind::Failed)),
        })
    }

    fn place(&mut self, record: &Record) -> Option<usize> {
        let id = record
            .id
            .or_else(|| self.legacy_ids.get(&*record.shortcut).map(String::as_str));
        let name = self
            .names
            .current(&record.shortcut, id)
            .map_or(&*record.shortcut, |(name, _)| name);
        let key = fold(name);
        let wanted = self
            .filter
            .shortcut
            .as_ref()
            .is_none_or(|wanted| fold(wanted) == key);
        (wanted && self.names.is_visible(name)).then(|| {
            *self.places_by_name.entry(key).or_insert_with(|| {
                self.history.shortcuts.push(name.to_owned());
                self.history.shortcuts.len() - 1
            })
        })
    }

    fn add(&mut self, record: &Record) {
        let run = self.select(record);
        self.history.runs.extend(run);
    }

    fn read_legacy_day(&mut self, path: &std::path::Path) {
        // Most files are sound, and taking one apart record by record reads it twice.
        let bytes = store::read(path).unwrap_or_default();
        if let Ok(Ok(records)) = str::from_utf8(&bytes).map(serde_json::from_str::<Vec<Record>>) {
            return records.iter().for_each(|record| self.add(record));
        }
        let read = legacy::with_records(path, |records| {
            let parsed = records
                .iter()
                .filter_map(|record| Record::parse(record.get().as_bytes()));
            records.len() - parsed.map(|record| self.add(&record)).count()
        });
        match read {
            Ok(damaged) => self.note_damage(path, damaged),
            Err(error) => self.history.warnings.push(format!(
                "A damaged file was left as it is, and its runs are not counted: {error}."
            )),
        }
    }

    fn note_damage(&mut self, path: &std::path::Path, records: usize) {
        if records > 0 {
            self.history.warnings.push(format!(
                "{} has {}, kept there and not counted.",
                path.display(),
                counted(records, "damaged record")
            ));
        }
    }
}
