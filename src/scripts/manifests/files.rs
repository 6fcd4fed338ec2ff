//! Finds and reads the manifest files that the setting names.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::problem::{LoadError, ManifestFile};
use crate::policy::files::expand_full;
use crate::store::read_bounded;

/// Returns each file with its text, in the setting's order and by name within a folder. A file that
/// is named twice counts once.
pub fn read_all(entries: &[String], home: &Path) -> Vec<(ManifestFile, Result<String, LoadError>)> {
    let (mut files, mut seen) = (Vec::new(), HashSet::new());
    for (index, entry) in entries.iter().enumerate() {
        let position = format!("entry {}", index + 1);
        let listed = expand_full(entry, home)
            .map_err(|_| LoadError::new("the path does not start with / or ~/"))
            .and_then(|path| list(path, &position));
        match listed {
            Ok(mut listed) => {
                listed.retain(|file| seen.insert(file.path.clone()));
                files.extend(listed.iter().map(|file| (file.clone(), read(&file.path))));
            }
            Err(error) => {
                let path = entry.into();
                files.push((ManifestFile { path, position }, Err(error)));
            }
        }
    }
    files
}

fn list(path: PathBuf, entry: &str) -> Result<Vec<ManifestFile>, LoadError> {
    if !path.is_dir() {
        let position = entry.to_owned();
        return Ok(vec![ManifestFile { path, position }]);
    }
    let listed = fs::read_dir(&path).map_err(unreadable)?;
    let paths: io::Result<Vec<_>> = listed.map(|file| Ok(file?.path())).collect();
    let mut paths = paths.map_err(unreadable)?;
    // On some disks, macOS keeps a `._name.json` beside each file.
    paths.retain(|path| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        !name.starts_with('.') && name.to_lowercase().ends_with(".json")
    });
    if paths.is_empty() {
        return Err(LoadError::new("the folder holds no .json file"));
    }
    paths.sort();
    let file = |(index, path)| ManifestFile {
        path,
        position: format!("file {} of {entry}", index + 1),
    };
    Ok(paths.into_iter().enumerate().map(file).collect())
}

fn read(path: &Path) -> Result<String, LoadError> {
    let bytes = read_bounded(path, 1).map_err(|cause| match cause.kind() {
        io::ErrorKind::FileTooLarge => {
            LoadError::new("it is over 1 MB, so split it into several files")
        }
        _ => unreadable(cause),
    })?;
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(LoadError::new("it is not UTF-8 text")),
    }
}

fn unreadable(cause: io::Error) -> LoadError {
    LoadError::about("it cannot be read", cause)
}
