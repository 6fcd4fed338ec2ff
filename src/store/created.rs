//! The list of the shortcuts that this server made, and the lock that is held while one is added.

use std::fs::{self, File};
use std::io;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::store;
use super::store::{AtPath, Store, StoreError};
use crate::text::{fingerprint, fold};

const FILE: &str = "created.jsonl";
const LOCK: &str = "created.lock";

impl Store {
    /// `trim` may shorten each earlier record, and says whether it did.
    pub fn add_created<Record: Serialize + DeserializeOwned>(
        &self,
        new: &Record,
        trim: impl Fn(&mut Record) -> bool,
    ) -> Result<(), StoreError> {
        let _lock = self.lock(LOCK)?;
        let path = self.folder().join(FILE);
        let line_of = |record: &Record| serde_json::to_vec(record).map_err(io::Error::from);
        let mut lines = Vec::new();
        for line in store::read(&path)?.split(|byte| *byte == b'\n') {
            let mut record = serde_json::from_slice(line).ok();
            match record.take_if(|record| trim(record)) {
                Some(trimmed) => lines.push(line_of(&trimmed).at(&path)?),
                None if line.is_empty() => {}
                None => lines.push(line.to_owned()),
            }
        }
        lines.extend([line_of(new).at(&path)?, Vec::new()]);
        store::replace(&path, &lines.join(&b'\n'))
    }

    /// False only if this server has surely never made a shortcut. It takes one look at the disk.
    pub fn may_have_created(&self) -> bool {
        !matches!(self.folder().join(FILE).try_exists(), Ok(false))
    }

    /// Oldest first. A damaged line costs only itself.
    pub fn created<Record: DeserializeOwned>(&self) -> Result<Vec<Record>, StoreError> {
        Ok(store::read(&self.folder().join(FILE))?
            .split(|byte| *byte == b'\n')
            .filter_map(|line| serde_json::from_slice(line).ok())
            .collect())
    }

    /// The right to add the shortcut `name`, until the file is dropped. None if another call has it.
    pub fn claim_adding(&self, name: &str) -> Result<Option<File>, StoreError> {
        self.try_lock(&adding_lock(name))
    }

    /// Safe only once the shortcut is in the library, where each claimant looks first.
    pub fn finish_adding(&self, name: &str) -> Result<(), StoreError> {
        let path = self.folder().join(adding_lock(name));
        store::or_absent(fs::remove_file(&path)).map(drop).at(&path)
    }
}

fn adding_lock(name: &str) -> String {
    format!("adding-{:016x}.lock", fingerprint(fold(name).as_bytes()))
}
