//! The bundle's zip.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use tempfile::TempDir;
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use super::PROGRAM;
use crate::{manifest, workspace};

const WITHOUT_EXECUTE: u32 = 0o600;

pub struct Unpacked {
    folder: TempDir,
    pub manifest: Value,
}

/// Entries have a fixed date, so the same binary gives the same bundle.
pub fn pack(manifest: &Value, binary: &Path, bundle: &Path) -> Result<()> {
    let options = SimpleFileOptions::DEFAULT;
    let licence = fs::read(workspace::root().join("LICENSE"))?;
    let entries = [
        (manifest::FILE, 0o644, format!("{manifest:#}\n").into()),
        ("LICENSE", 0o644, licence),
        (&format!("server/{PROGRAM}"), 0o755, fs::read(binary)?),
    ];
    let mut zip = ZipWriter::new(File::create(bundle)?);
    for (name, mode, contents) in entries {
        zip.start_file(name, options.unix_permissions(mode))?;
        zip.write_all(&contents)?;
    }
    zip.finish()?;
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
