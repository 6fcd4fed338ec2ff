//! What Finder and `ditto` do to real files.

use std::fs;
use std::io::Result;
use std::os::unix::fs::{FileTypeExt, symlink};
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

/// Each name, and whether it is a folder. What cannot be listed is empty.
pub fn list(folder: &Path) -> Vec<(String, bool)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let describe = |entry: fs::DirEntry| {
        let is_folder = entry.file_type().is_ok_and(|kind| kind.is_dir());
        (entry.file_name().to_string_lossy().into_owned(), is_folder)
    };
    let mut names: Vec<_> = entries.map(describe).collect();
    names.sort();
    names
}

/// Merges into a folder and overwrites a file and leaves out pipes and sockets, as `ditto` does.
/// It keeps modification dates.
pub fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_symlink() {
        return symlink(fs::read_link(from)?, to);
    }
    let kind = from.metadata()?.file_type();
    if kind.is_fifo() || kind.is_socket() {
        return Ok(());
    }
    if kind.is_dir() {
        fs::create_dir_all(to)?;
        for (name, _) in list(from) {
            copy(&from.join(&name), &to.join(&name))?;
        }
    } else {
        fs::copy(from, to)?;
    }
    fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Moves an item to a path that is free, on any disk.
pub fn relocate(from: &Path, to: &Path) -> Result<()> {
    fs::rename(from, to).or_else(|_| copy(from, to).and_then(|()| erase(from)))
}

/// The modification date, in whole seconds since 1970.
pub fn modified(path: &Path) -> Option<u64> {
    let time = path.symlink_metadata().ok()?.modified().ok()?;
    Some(time.duration_since(UNIX_EPOCH).ok()?.as_secs())
}

/// Given a link, it takes what that leads to: the worse of the two things that Finder might do.
/// Returns where the item is now.
pub fn trash(path: &Path, trash: &Path) -> Result<PathBuf> {
    let real = path.canonicalize()?;
    let mut place = trash.join(real.file_name().unwrap_or_default());
    while place.exists() {
        place.as_mut_os_string().push(" 2");
    }
    fs::create_dir_all(trash)?;
    relocate(&real, &place).map(|()| place)
}

pub fn erase(path: &Path) -> Result<()> {
    if path.is_dir() {
        fs::remove_dir_all(path)
    } else {
        fs::remove_file(path)
    }
}
