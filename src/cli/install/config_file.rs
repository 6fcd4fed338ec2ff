//! Reads another program's file, and replaces it without risk to what was there.

use std::fs::{self, DirBuilder, Metadata};
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, fchown};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use tempfile::NamedTempFile;

use super::document::line_at;

pub struct ConfigFile {
    /// The path at which the client looks for the file.
    path: PathBuf,
    /// The file that `path` leads to. People keep these files in a dotfiles folder behind a link.
    target: PathBuf,
    text: String,
    metadata: Option<Metadata>,
}

impl ConfigFile {
    /// Reads the file at `path`. A file that does not exist reads as empty.
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let metadata = match fs::metadata(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            found => Some(found?),
        };
        let mut text = String::new();
        if let Some(metadata) = &metadata {
            ensure!(metadata.is_file(), "it is not a file");
            text = String::from_utf8(fs::read(path)?).map_err(|error| {
                let line = line_at(error.as_bytes(), error.utf8_error().valid_up_to());
                anyhow!("line {line}: this is not UTF-8. Save the file as UTF-8")
            })?;
        }
        // `canonicalize` cannot follow a link to a file that is yet to be made. A loop of links
        // has failed above.
        let mut target = path.to_owned();
        while let Ok(next) = fs::read_link(&target) {
            target = folder_of(&target).join(next);
        }
        Ok(Self {
            path: path.to_owned(),
            target,
            text,
            metadata,
        })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn exists(&self) -> bool {
        self.metadata.is_some()
    }

    /// Replaces the file atomically. Returns the path of the backup, if there was an old file.
    pub fn replace(&self, text: &str) -> anyhow::Result<Option<PathBuf>> {
        let folder = folder_of(&self.target);
        let Some(metadata) = &self.metadata else {
            DirBuilder::new()
                .recursive(true)
                .mode(0o700)
                .create(folder)?;
            private_file(folder, text)?.persist_noclobber(&self.target)?;
            return Ok(None);
        };
        // A rename would replace even a read-only file, so that is checked here.
        ensure!(
            !metadata.permissions().readonly(),
            "it is read-only. Make it writable, or edit it where it is managed (install --print shows the entry)"
        );
        let replacement = private_file(folder, text)?;
        // Under sudo, the file would otherwise become root's.
        let file = replacement.as_file();
        fchown(file, Some(metadata.uid()), Some(metadata.gid()))
            .context("its owner and group cannot be kept")?;
        file.set_permissions(metadata.permissions())?;
        let backup = self.back_up().context("it could not be backed up")?;
        // Claude Code rewrites its file all the time, so the file may have changed since it was
        // read.
        ensure!(
            fs::read(&self.target)? == self.text.as_bytes(),
            "another program has just written to it. Quit the client and try again"
        );
        replacement.persist(&self.target)?;
        Ok(Some(backup))
    }

    /// Writes a numbered backup, and returns its path. The backup goes beside the link and not its
    /// target, so that tokens do not land in a dotfiles repository.
    fn back_up(&self) -> io::Result<PathBuf> {
        let mut copy = private_file(folder_of(&self.path), &self.text)?;
        let mut number = 1;
        loop {
            let backup = self.path.with_added_extension(format!("backup-{number}"));
            match copy.persist_noclobber(&backup) {
                Ok(_) => return Ok(backup),
                Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => {
                    copy = taken.file;
                }
                Err(failed) => return Err(failed.error),
            }
            number += 1;
        }
    }
}

/// Writes `text` to a temporary file that only its owner can read, and that is deleted on drop.
fn private_file(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    let mut file = NamedTempFile::with_prefix_in(".shortcuts-mcp-", folder)?;
    file.write_all(text.as_bytes())?;
    file.as_file().sync_all()?;
    Ok(file)
}

fn folder_of(file: &Path) -> &Path {
    file.parent().unwrap_or(file)
}
