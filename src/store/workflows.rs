//! Saved workflows: a file each in `workflows/`, so that a damaged one costs no other.

use std::fs::{self, DirBuilder};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;

use super::store;
use super::store::{AtPath, Store, StoreError, or_absent};

const FOLDER: &str = "workflows";
const LOCK: &str = "workflows.lock";

type NamedFile = (String, Result<Vec<u8>, StoreError>);

impl Store {
    /// Each name with its file's contents, sorted.
    pub fn workflows(&self) -> Result<Vec<NamedFile>, StoreError> {
        let folder = self.folder().join(FOLDER);
        let mut names = Vec::new();
        for entry in or_absent(fs::read_dir(&folder))
            .at(&folder)?
            .into_iter()
            .flatten()
        {
            let file = entry.at(&folder)?.file_name();
            let name = file.to_str().and_then(|file| file.strip_suffix(".json"));
            names.extend(
                name.filter(|name| !name.starts_with('.'))
                    .map(str::to_owned),
            );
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
        let contents = store::read_if_there(&path)?;
        Ok(contents.map(|bytes| store::without_bom(&bytes).to_vec()))
    }

    /// Writes or removes one, if it still is as `expected`. Says whether it was.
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
        let (folder, path) = (self.folder().join(FOLDER), self.workflow_file(name));
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&folder)
            .at(&folder)?;
        match new {
            Some(bytes) => store::replace(&path, bytes)?,
            None => fs::remove_file(&path).at(&path)?,
        }
        Ok(true)
    }

    fn workflow_file(&self, name: &str) -> PathBuf {
        self.folder().join(FOLDER).join(format!("{name}.json"))
    }
}
