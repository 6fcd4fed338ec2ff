//! Erasing runs: the one change to the history that is not an append.

use std::fs;
use std::path::Path;

use super::history::Record;
use super::history::{Collector, FILE, LOCK};
use super::store;
use super::store::{AtPath, or_absent};
use super::{Filter, Names, Store, StoreError, legacy};

impl Store {
    /// Erases the matching runs from every file that holds them, and returns how many there were.
    /// What cannot be read is kept.
    pub fn forget(&self, names: &dyn Names, filter: &Filter) -> Result<usize, StoreError> {
        let _lock = self.lock(LOCK)?;
        let mut collector = Collector::new(self, names, filter);
        let mut stays = |json: &[u8]| {
            Record::parse(json)
                .and_then(|record| collector.select(&record))
                .is_none()
        };

        let path = self.folder().join(FILE);
        let bytes = store::read(&path)?;
        let (kept, erased): (Vec<_>, Vec<_>) = bytes
            .split_inclusive(|byte| *byte == b'\n')
            .partition(|line| stays(line));
        if !erased.is_empty() {
            store::replace(&path, &kept.concat())?;
        }

        let mut legacy_erased = 0;
        for day in legacy::day_files(self)? {
            legacy_erased += erase_from_array(&day, &mut stays)?;
        }
        if legacy_erased > 0 {
            erase_from_array(&self.folder().join(legacy::RECENTS), &mut stays)?;
            let summary = self.folder().join(legacy::STATISTICS);
            or_absent(fs::remove_file(&summary)).at(&summary)?;
        }
        Ok(erased.len() + legacy_erased)
    }
}

fn erase_from_array(
    path: &Path,
    stays: &mut impl FnMut(&[u8]) -> bool,
) -> Result<usize, StoreError> {
    let split = legacy::with_records(path, |records| {
        let kept: Vec<_> = records
            .iter()
            .map(|record| record.get())
            .filter(|json| stays(json.as_bytes()))
            .collect();
        (records.len() - kept.len(), format!("[{}]", kept.join(",")))
    });
    match split {
        Ok((erased, kept)) if erased > 0 => store::replace(path, kept.as_bytes()).map(|()| erased),
        // Reading the history reports a damaged file.
        _ => Ok(0),
    }
}
