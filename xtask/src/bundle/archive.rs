//! Writes the packages' archives, and unpacks the bundle's.
//! Entries have a fixed date and no owner, so the same binary gives the same archive.

use std::borrow::Cow;
use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::manifest;

const WITHOUT_EXECUTE: u32 = 0o600;
/// 2000-01-01, in seconds. Some versions of tar warn of a date of zero.
const TAR_DATE: u64 = 946_684_800;

pub struct Entry<'a> {
    name: &'a str,
    mode: u32,
    contents: Cow<'a, [u8]>,
}

pub struct Unpacked {
    folder: TempDir,
    pub manifest: Value,
}

impl<'a> Entry<'a> {
    pub fn file(name: &'a str, contents: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            name,
            mode: 0o644,
            contents: contents.into(),
        }
    }

    pub fn json(name: &'a str, value: &Value) -> Self {
        Self::file(name, format!("{value:#}\n").into_bytes())
    }

    pub fn program(name: &'a str, contents: &'a [u8]) -> Self {
        Self {
            mode: 0o755,
            ..Self::file(name, contents)
        }
    }
}

pub fn zip(path: &Path, entries: &[Entry]) -> Result<()> {
    let mut zip = ZipWriter::new(File::create(path)?);
    for entry in entries {
        zip.start_file(
            entry.name,
            SimpleFileOptions::DEFAULT.unix_permissions(entry.mode),
        )?;
        zip.write_all(&entry.contents)?;
    }
    zip.finish()?;
    Ok(())
}

pub fn tar_gz(path: &Path, entries: &[Entry]) -> Result<()> {
    let mut tar = tar::Builder::new(GzEncoder::new(File::create(path)?, Compression::default()));
    for entry in entries {
        let mut header = tar::Header::new_ustar();
        header.set_entry_type(tar::EntryType::Regular);
        header.set_size(entry.contents.len() as u64);
        header.set_mode(entry.mode);
        header.set_mtime(TAR_DATE);
        header.set_uid(0);
        header.set_gid(0);
        tar.append_data(&mut header, entry.name, &*entry.contents)?;
    }
    tar.into_inner()?.finish()?;
    Ok(())
}

/// Unpacks as some versions of Claude Desktop do: under a name with a space, nothing executable.
pub fn unpack(bundle: &Path) -> Result<Unpacked> {
    let folder = TempDir::with_prefix("Claude Extensions ")?;
    let mut zip = ZipArchive::new(File::open(bundle)?)?;
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index)?;
        let name = entry.enclosed_name().context("a path leaves the bundle")?;
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().context("an entry has no name")?)?;
        io::copy(&mut entry, &mut File::create(&path)?)?;
        fs::set_permissions(path, Permissions::from_mode(WITHOUT_EXECUTE))?;
    }
    let manifest = serde_json::from_slice(&fs::read(folder.path().join(manifest::FILE))?)?;
    Ok(Unpacked { folder, manifest })
}

impl Unpacked {
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }

    /// `mcpb validate` does not notice a missing one.
    pub fn entry_point(&self) -> Result<PathBuf> {
        let named = self.manifest["server"]["entry_point"].as_str();
        named
            .map(|name| self.folder().join(name))
            .filter(|path| path.is_file())
            .context("the manifest's entry_point is not in the bundle")
    }

    /// Undoes what a start did, so that the next is a first start too.
    pub fn take_back_execute(&self) -> Result<()> {
        let mode = Permissions::from_mode(WITHOUT_EXECUTE);
        Ok(fs::set_permissions(self.entry_point()?, mode)?)
    }
}
