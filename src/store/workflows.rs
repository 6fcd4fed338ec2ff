//! Saved workflows: a file each in `workflows/`, so that a damaged one costs no other.

use std::fs;
use std::path::PathBuf;

use super::files::{self, AtPath, or_absent};
use super::{Store, StoreError};

const FOLDER: &str = "workflows";
const LOCK: &str = "workflows.lock";

type NamedFile = (String, Result<Vec<u8>, StoreError>);

impl Store {
    /// Returns each workflow's name with its file's contents, in order of name.
    pub fn workflows(&self) -> Result<Vec<NamedFile>, StoreError> {
        let folder = self.folder().join(FOLDER);
        let mut names = Vec::new();
        let entries = or_absent(fs::read_dir(&folder)).at(&folder)?;
        for entry in entries.into_iter().flatten() {
            let file = entry.at(&folder)?.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".json"));
            let name = name.filter(|name| !name.starts_with('.'));
            names.extend(name.map(str::to_owned));
        }
        names.sort();
        let read = |name: String| {
            let contents = self.workflow(&name).transpose()?;
            Some((name, contents))
        };
        Ok(names.into_iter().filter_map(read).collect())
    }

    pub fn workflow(&self, name: &str) -> Result<Option<Vec<u8>>, StoreError> {
        let path = self.workflow_file(name);
        let contents = files::read_if_there(&path)?;
        Ok(contents.map(|bytes| files::without_bom(&bytes).to_vec()))
    }

    /// Writes or removes a workflow if its file still holds `expected`, and returns whether it did.
    pub fn swap_workflow(
        &self,
        name: &str,
        expected: Option<&[u8]>,
        new: Option<&[u8]>,
    ) -> Result<bool, StoreError> {
        let _lock = self.lock(LOCK)?;
        if self.workflow(name)?.as_deref() != expected {
            return Ok(false);
        }
        files::create_private_folder(&self.folder().join(FOLDER))?;
        let path = self.workflow_file(name);
        match new {
            Some(bytes) => files::replace(&path, bytes)?,
            None => fs::remove_file(&path).at(&path)?,
        }
        Ok(true)
    }

    fn workflow_file(&self, name: &str) -> PathBuf {
        self.folder().join(FOLDER).join(format!("{name}.json"))
    }
}
