//! `allowed.json`, which holds the answers that the user gave for good. The policy owns the shape of
//! each answer.

use std::io::{self, ErrorKind};
use std::path::Path;

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::files::{self, AtPath};
use super::{Store, StoreError};

const FILE: &str = "allowed.json";
const LOCK: &str = "allowed.lock";
const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
struct Contents<Answer> {
    version: u64,
    answers: Vec<Answer>,
}

impl Store {
    /// Returns the answers. A file that is damaged, or is from a later release, is an error.
    pub fn allowed<Answer: DeserializeOwned>(&self) -> Result<Vec<Answer>, StoreError> {
        let path = self.folder().join(FILE);
        parse(files::read_if_there(&path)?).at(&path)
    }

    /// Changes the answers. A damaged file is set aside, and one from a later release is left alone.
    pub fn edit_allowed<Answer: Serialize + DeserializeOwned>(
        &self,
        edit: impl FnOnce(&mut Vec<Answer>),
    ) -> Result<(), StoreError> {
        let _lock = self.lock(LOCK)?;
        let path = self.folder().join(FILE);
        let mut answers = match parse(files::read_if_there(&path)?) {
            Err(cause) if cause.kind() == ErrorKind::InvalidData => {
                set_aside(&path).map(|()| Vec::new())
            }
            parsed => parsed,
        }
        .at(&path)?;
        edit(&mut answers);
        let contents = Contents {
            version: FORMAT_VERSION,
            answers,
        };
        let bytes = serde_json::to_vec_pretty(&contents).map_err(io::Error::from);
        files::replace(&path, &bytes.at(&path)?)
    }

    /// Removes every answer, whatever state the file is in.
    pub fn forget_allowed(&self) -> Result<(), StoreError> {
        let _lock = self.lock(LOCK)?;
        files::remove_if_there(&self.folder().join(FILE))
    }
}

fn parse<Answer: DeserializeOwned>(file: Option<Vec<u8>>) -> io::Result<Vec<Answer>> {
    let Some(bytes) = file else {
        return Ok(Vec::new());
    };
    let damaged = |cause| {
        let message = format!("it is damaged ({cause}), so none of its answers is used");
        io::Error::new(ErrorKind::InvalidData, message)
    };
    let stored: Value = serde_json::from_slice(files::without_bom(&bytes)).map_err(damaged)?;
    if stored["version"].as_u64() > Some(FORMAT_VERSION) {
        let message = "a later release wrote it, so none of its answers is used";
        return Err(io::Error::new(ErrorKind::Unsupported, message));
    }
    let contents: Contents<Answer> = serde_json::from_value(stored).map_err(damaged)?;
    Ok(contents.answers)
}

fn set_aside(path: &Path) -> io::Result<()> {
    let ending = format!("damaged-{}.json", Timestamp::now().as_millisecond());
    std::fs::rename(path, path.with_extension(ending))
}
