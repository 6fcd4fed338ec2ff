//! Reading and replacing the store's files, with errors that name the file.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, FileExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use crate::error;
use crate::text::replace_lone_surrogates;

/// A history of this size holds nearly two million runs.
const MAX_FILE_MB: u64 = 256;

#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct StoreError {
    path: PathBuf,
    cause: io::Error,
}

impl From<StoreError> for error::Error {
    fn from(cause: StoreError) -> Self {
        Self::failed(format!("The usage store failed at {cause}."))
    }
}

pub trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, StoreError>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, StoreError> {
        self.map_err(|cause| StoreError {
            path: path.to_owned(),
            cause,
        })
    }
}

/// A file of lines, open to take one more. Its user holds the file's lock.
pub struct LineFile<'a> {
    path: &'a Path,
    file: File,
    length: u64,
    /// A full disk can leave half a line, which must not swallow the next.
    is_torn: bool,
}

impl<'a> LineFile<'a> {
    pub fn open(path: &'a Path) -> Result<Self, StoreError> {
        let open = || {
            let file = open_to_append(path)?;
            let (length, mut last) = (file.metadata()?.len(), [b'\n']);
            file.read_at(&mut last, length.saturating_sub(1))?;
            let is_torn = last != [b'\n'];
            Ok(Self {
                path,
                file,
                length,
                is_torn,
            })
        };
        open().at(path)
    }

    /// Returns where the next line will start.
    pub fn next_offset(&self) -> u64 {
        self.length + u64::from(self.is_torn)
    }

    pub fn append(mut self, mut line: Vec<u8>) -> Result<(), StoreError> {
        line.splice(..0, self.is_torn.then_some(b'\n'));
        line.push(b'\n');
        // It is a single write, so that a kill leaves the whole line or none of it.
        self.file.write_all(&line).at(self.path)
    }
}

pub(super) fn open_to_append(path: &Path) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).append(true).create(true).mode(0o600);
    options.open(path)
}

/// A folder that does not exist is empty.
pub fn names_in(folder: &Path) -> Result<Vec<String>, StoreError> {
    let entries = match fs::read_dir(folder) {
        Err(cause) if cause.kind() == io::ErrorKind::NotADirectory => None,
        entries => or_absent(entries).at(folder)?,
    };
    let name = |entry: fs::DirEntry| entry.file_name().to_string_lossy().into_owned();
    let names = entries.into_iter().flatten().map(|entry| entry.map(name));
    names.collect::<io::Result<_>>().at(folder)
}

/// Replaces a file in one step, so that a reader sees the old one or the new one. The caller holds
/// the file's lock, so the temporary name can be fixed, and the next write overwrites what a
/// `kill -9` leaves there.
pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    // People keep such files in a dotfiles folder, behind a link.
    let path = &path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let temporary = path.with_added_extension("new");
    let write = || {
        let mut file = OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(true)
            .mode(0o600)
            .open(&temporary)?;
        file.write_all(bytes)?;
        file.sync_data()?;
        fs::rename(&temporary, path)
    };
    write()
        .inspect_err(|_| drop(fs::remove_file(&temporary)))
        .at(path)
}

/// A file that does not exist reads as empty.
pub fn read(path: &Path) -> Result<Vec<u8>, StoreError> {
    read_if_there(path).map(Option::unwrap_or_default)
}

/// Parses a file with one record on each line, and skips any damaged line.
pub fn read_json_lines<Record: DeserializeOwned>(path: &Path) -> Result<Vec<Record>, StoreError> {
    let parse = |line| serde_json::from_slice(line).ok();
    Ok(read(path)?
        .split(|byte| *byte == b'\n')
        .filter_map(parse)
        .collect())
}

pub fn read_if_there(path: &Path) -> Result<Option<Vec<u8>>, StoreError> {
    let mut bytes = or_absent(read_bounded(path, MAX_FILE_MB)).at(path)?;
    // The TypeScript server wrote half an emoji as an escape, which would fail the whole file.
    replace_lone_surrogates(bytes.as_deref_mut().unwrap_or_default());
    Ok(bytes)
}

/// Reads a whole file, or fails with `FileTooLarge` if it is over the limit.
pub fn read_bounded(path: &Path, limit_mb: u64) -> io::Result<Vec<u8>> {
    let (file, limit) = (File::open(path)?, limit_mb << 20);
    let length = file.metadata()?.len();
    if length <= limit {
        // A pipe or a device has no length, so the read is limited too.
        let mut bytes = Vec::with_capacity(length as usize);
        if file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    let message = format!("it is over {limit_mb} MB");
    Err(io::Error::new(io::ErrorKind::FileTooLarge, message))
}

pub fn remove_if_there(path: &Path) -> Result<(), StoreError> {
    or_absent(fs::remove_file(path)).map(drop).at(path)
}

pub fn create_private_folder(path: &Path) -> Result<(), StoreError> {
    let mut builder = DirBuilder::new();
    builder.recursive(true).mode(0o700).create(path).at(path)
}

/// Gives None for a file that does not exist.
pub fn or_absent<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

/// Some editors put a byte-order mark first.
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
