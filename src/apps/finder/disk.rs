//! Changes to the disk that cannot overwrite anything, even if the name is taken at the last
//! moment.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rustix::fs::{CWD, RenameFlags, renameat_with};
use rustix::io::Errno;
use tempfile::TempDir;
use tokio_util::sync::CancellationToken;

use super::item::{Entry, cannot, children};
use crate::documents::reader::name_of;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::System;
use crate::policy::FileRules;
use crate::policy::files::shown;
use crate::task::blocking;
use crate::text::quoted;

const COPY_DEADLINE: Duration = Duration::from_secs(6 * 3600);

/// What a file or folder holds, at any depth. Links are counted and not followed.
#[derive(Default, Clone, Copy, PartialEq)]
pub struct Contents {
    pub files: usize,
    pub bytes: u64,
    /// The number of items that the file rules refuse, which are not looked into.
    pub closed: usize,
}

impl Contents {
    pub fn of(path: &Path, rules: Option<&FileRules>, cancel: &CancellationToken) -> Result<Self> {
        let is_open = rules.is_none_or(|rules| rules.is_open_throughout(path));
        let is_closed = |child: &Path| {
            let is_dotted = child
                .file_name()
                .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
            (is_dotted || !is_open) && rules.is_some_and(|rules| !rules.allows(child))
        };
        let (mut contents, mut pending) = (Self::default(), vec![path.to_owned()]);
        while let Some(next) = pending.pop() {
            if cancel.is_cancelled() {
                return Err(Error::cancelled_before_start());
            }
            let entry = Entry::at(next)?;
            let kind = entry.meta.file_type();
            // Pipes and sockets hold nothing, and `ditto` leaves them out.
            if kind.is_fifo() || kind.is_socket() {
                continue;
            }
            if !kind.is_dir() {
                contents.files += 1;
                contents.bytes += entry.bytes().unwrap_or(0);
                continue;
            }
            for child in children(&entry.path)? {
                if is_closed(&child) {
                    contents.closed += 1;
                } else {
                    pending.push(child);
                }
            }
        }
        Ok(contents)
    }
}

/// Fails unless an undo can put an item back at `to`.
pub fn check_free(to: &Path) -> Result<()> {
    let left = "so it was left where it is";
    match to.parent().filter(|folder| !folder.is_dir()) {
        Some(folder) => Err(Error::not_found(format!(
            "Its folder {} is gone, {left}.",
            quoted(&shown(folder))
        ))),
        None if to.symlink_metadata().is_ok() => Err(Error::refused(format!(
            "Another item is at {} now, {left}.",
            quoted(&shown(to))
        ))),
        None => Ok(()),
    }
}

/// Moves an item within one disk.
pub fn rename(from: &Path, to: &Path) -> Result<()> {
    let renamed = match renameat_with(CWD, from, CWD, to, RenameFlags::NOREPLACE) {
        // Memory sticks and servers have no such rename.
        Err(Errno::NOTSUP) => rename_over_placeholder(from, to),
        renamed => renamed.map_err(io::Error::from),
    };
    renamed.map_err(|cause| match cause.kind() {
        io::ErrorKind::AlreadyExists => FileRules::taken(&shown(to)),
        _ => cannot("move it to", to)(cause),
    })?;
    to.symlink_metadata().map(drop).map_err(|cause| {
        Error::outcome_unknown(format!("It was moved, but is not there now: {cause}."))
    })
}

/// Renames an item after claiming the new name, so that the rename can replace only our own empty
/// placeholder.
fn rename_over_placeholder(from: &Path, to: &Path) -> io::Result<()> {
    let is_folder = from.symlink_metadata()?.is_dir();
    if is_folder {
        fs::create_dir(to)?;
    } else {
        File::create_new(to)?;
    }
    fs::rename(from, to).inspect_err(|_| {
        let _ = if is_folder {
            fs::remove_dir(to)
        } else {
            fs::remove_file(to)
        };
    })
}

/// Returns `a copy.txt`, `a copy 2.txt` and so on, as Finder names duplicates.
pub fn duplicate_paths(path: &Path) -> impl Iterator<Item = PathBuf> {
    let name = name_of(path);
    (1..).map(move |number: usize| {
        let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
        path.with_file_name(match number {
            1 => format!("{stem} copy{extension}"),
            _ => format!("{stem} copy {number}{extension}"),
        })
    })
}

/// The first of [`duplicate_paths`] that is free.
pub fn duplicate_path(path: &Path) -> PathBuf {
    let free = duplicate_paths(path).find(|twin| twin.symlink_metadata().is_err());
    free.unwrap_or_default()
}

/// A whole copy in a hidden folder, which is removed on drop.
pub struct Staged(TempDir);

impl Staged {
    fn path(&self) -> PathBuf {
        self.0.path().join("copy")
    }

    /// Moves the copy to `to`, and returns where it is. A duplicate, which is `named_after` its
    /// original, takes the next free name if another copy has taken that one.
    pub fn keep(self, mut to: PathBuf, named_after: Option<&Path>) -> Result<PathBuf> {
        loop {
            let Err(error) = rename(&self.path(), &to) else {
                return Ok(to);
            };
            let is_taken = error.kind == ErrorKind::Refused;
            let next = named_after.filter(|_| is_taken).map(duplicate_path);
            to = next.filter(|next| *next != to).ok_or(error)?;
        }
    }
}

/// Copies an item into a hidden folder beside `to`, and checks that the copy holds
/// `expected`. `ditto` keeps dates, tags and the mark of quarantine.
pub async fn copy(
    system: &System,
    from: &Path,
    to: &Path,
    expected: Contents,
    cancel: &CancellationToken,
) -> Result<Staged> {
    let folder = to.parent().unwrap_or(to).to_owned();
    let staging = blocking(move || {
        TempDir::with_prefix_in(".shortcuts-mcp-", &folder).map_err(cannot("write in", &folder))
    })
    .await??;
    let (staged, cancel) = (Staged(staging), cancel.clone());
    let ditto = system
        .program("ditto")
        .arg(from)
        .arg(staged.path())
        .run(COPY_DEADLINE);
    let finished = cancel.run_until_cancelled(ditto).await;
    blocking(move || {
        let finished =
            finished.ok_or_else(|| Error::cancelled("Cancelled. No copy was left."))??;
        finished.require_success("It could not be copied")?;
        if Contents::of(&staged.path(), None, &cancel)? != expected {
            return Err(Error::failed(
                "The copy differed from the original, which may be in use, so it was not kept.",
            ));
        }
        Ok(staged)
    })
    .await?
}
