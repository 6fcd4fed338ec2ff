//! `created.jsonl`, which lists the shortcuts that this server made, `seen.jsonl`, which tells
//! which others came before them, and the lock that is held while one is added. The Shortcuts code
//! owns the shape of each line.

use std::fs::File;
use std::io;

use foldhash::HashSet;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::files::{self, AtPath};
use super::{Store, StoreError};
use crate::text::{fingerprint, fold};

const FILE: &str = "created.jsonl";
const SEEN_FILE: &str = "seen.jsonl";
const LOCK: &str = "created.lock";

impl Store {
    /// Appends a record. `trim` may shorten each earlier record, and says whether it did.
    pub fn add_created<Record: Serialize + DeserializeOwned>(
        &self,
        new: &Record,
        trim: impl Fn(&mut Record) -> bool,
    ) -> Result<(), StoreError> {
        let _lock = self.lock(LOCK)?;
        let path = self.folder().join(FILE);
        let line_of = |record: &Record| serde_json::to_vec(record).map_err(io::Error::from);
        let mut lines = Vec::new();
        for line in files::read(&path)?.split(|byte| *byte == b'\n') {
            let mut record = serde_json::from_slice(line).ok();
            match record.take_if(|record| trim(record)) {
                Some(trimmed) => lines.push(line_of(&trimmed).at(&path)?),
                None if line.is_empty() => {}
                None => lines.push(line.to_owned()),
            }
        }
        lines.extend([line_of(new).at(&path)?, Vec::new()]);
        files::replace(&path, &lines.join(&b'\n'))
    }

    /// Returns false only if this server has surely never made a shortcut. It reads no file.
    pub fn may_have_created(&self) -> bool {
        !matches!(self.folder().join(FILE).try_exists(), Ok(false))
    }

    /// Returns the records, oldest first.
    pub fn created<Record: DeserializeOwned>(&self) -> Result<Vec<Record>, StoreError> {
        files::read_json_lines(&self.folder().join(FILE))
    }

    pub fn seen<Line: DeserializeOwned>(&self) -> Result<Vec<Line>, StoreError> {
        files::read_json_lines(&self.folder().join(SEEN_FILE))
    }

    pub fn add_seen(&self, line: &impl Serialize) -> Result<(), StoreError> {
        let _lock = self.lock(LOCK)?;
        let path = self.folder().join(SEEN_FILE);
        let line = serde_json::to_vec(line)
            .map_err(io::Error::from)
            .at(&path)?;
        let earlier = files::read(&path)?;
        let lines = [earlier.trim_ascii_end(), b"\n", &line, b"\n"].concat();
        files::replace(&path, lines.trim_ascii_start())
    }

    /// Returns the ids of the shortcuts that run intents, which identify them even after a rename.
    pub fn wrapper_ids(&self) -> Result<HashSet<String>, StoreError> {
        // No other line has this shape, so the others are skipped as damaged ones are.
        #[derive(Deserialize)]
        struct Line {
            id: String,
            origin: String,
        }
        let lines = self.created::<Line>()?.into_iter();
        Ok(lines
            .filter(|line| line.origin == "wrapper")
            .map(|line| line.id)
            .collect())
    }

    /// Takes the lock for adding the shortcut `name`, until the file is dropped. Returns None if
    /// another call holds it.
    pub fn claim_adding(&self, name: &str) -> Result<Option<File>, StoreError> {
        self.try_lock(&adding_lock(name))
    }

    /// Removes the lock. That is safe only once the shortcut is in the library, where each call looks first.
    pub fn finish_adding(&self, name: &str) -> Result<(), StoreError> {
        files::remove_if_there(&self.folder().join(adding_lock(name)))
    }
}

fn adding_lock(name: &str) -> String {
    format!("adding-{:016x}.lock", fingerprint(fold(name).as_bytes()))
}
