//! Prepares the binary that a client's file will name. It must be at a path that outlasts an
//! update, and signed so that macOS prompts for its permissions.

use std::fs::{self, DirBuilder, Permissions};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use tempfile::TempDir;
use wildmatch::WildMatch;

use super::recognise::NAME;
use crate::macos::System;
use crate::store::Store;

const ENTITLEMENTS: &str = include_str!("../../../packaging/entitlements.plist");
/// The signing identifier, which must match the embedded Info.plist.
const IDENTIFIER: &str = "local.shortcuts-mcp";
const CODESIGN_DEADLINE: Duration = Duration::from_secs(60);

/// Folders that a package manager empties, or renames with each version.
const CACHES: [&str; 17] = [
    "*/_npx/*",
    "*/pnpm/dlx/*",
    "*/.pnpm/*",
    "*/dlx-*/*",
    "*/.yarn/*",
    "*/bunx-*/*",
    "*/.bun/install/cache/*",
    "*/cargo-install*/*",
    "*/Cellar/*",
    "*/plugins/cache/*",
    "*/Library/Caches/*",
    // fnm makes one of these links for each shell.
    "*/fnm_multishell*/*",
    // Under fnm, nvm, nodenv, asdf and mise, a global package goes when its version of Node.js
    // does.
    "*/node-versions/*/installation/*",
    "*/versions/node/*",
    "*/.nodenv/versions/*",
    "*/.asdf/installs/*",
    "*/mise/installs/*",
];

const AFTER_A_CHANGE: &str = "macOS takes a changed binary for a new program. It asks again for each permission, except Full Disk Access: if you gave that, remove the entry and add it again.";

pub struct Binary {
    running: PathBuf,
    /// What the client is to start.
    pub command: PathBuf,
    is_copy: bool,
}

impl Binary {
    /// Works out which path a client should start, and changes nothing. `typed` is the path by
    /// which the user started us.
    pub fn locate(typed: &Path, home: &Path) -> anyhow::Result<Self> {
        let running = typed.canonicalize()?;
        let lasting = match homebrew_link(&running) {
            Some(link) if is_in_cache(typed) => Some(link),
            Some(_) => Some(typed.to_owned()),
            None if is_in_cache(&running) => None,
            None if is_in_cache(typed) => Some(running.clone()),
            None => Some(typed.to_owned()),
        };
        Ok(Self {
            running,
            is_copy: lasting.is_none(),
            command: lasting.unwrap_or_else(|| Store::new(home).folder().join("bin").join(NAME)),
        })
    }

    /// Returns a note if the entry names a copy that is missing, as `install --print` makes no
    /// copy.
    pub fn missing_copy_note(&self) -> Option<String> {
        (self.is_copy && !self.command.exists()).then(|| {
            format!(
                "This program is in a package manager's cache, so the entry names a copy that is not there yet. Install without --print, or copy {} to {}.",
                self.running.display(),
                self.command.display()
            )
        })
    }

    /// Copies and signs as needed, and returns what to tell the user. A binary that cannot be
    /// signed still serves, so that is no error.
    pub async fn prepare(&self, system: &System) -> anyhow::Result<Vec<String>> {
        let mut lines = Vec::new();
        let file = if self.is_copy {
            &self.command
        } else {
            &self.running
        };
        let existed = file.exists();
        let signed = self
            .signed_copy(file, system)
            .await
            .unwrap_or_else(|error| {
                lines.push(format!(
                    "Could not sign {}: {error:#}. macOS may refuse it permissions without asking.",
                    file.display()
                ));
                None
            });
        let is_signed_now = signed.is_some();
        let replace = || match signed {
            Some(staged) => staged.replace(file),
            None if self.is_copy => Staged::beside(file, &self.running)?.replace(file),
            None => Ok(false),
        };
        if replace().with_context(|| format!("Could not write {}", file.display()))? {
            let file = file.display();
            lines.extend(self.is_copy.then(|| {
                format!("Copied the program to {file}, as a package manager's cache does not last. To update it, install again.")
            }));
            lines.extend(is_signed_now.then(|| {
                format!("Signed {file} ad hoc, so that macOS can ask you for its permissions.")
            }));
            lines.extend(existed.then(|| AFTER_A_CHANGE.to_owned()));
        }
        Ok(lines)
    }

    /// Returns a signed copy of the binary, or `None` if it has a proper signature already, which
    /// may be a developer's and must stay.
    async fn signed_copy(&self, file: &Path, system: &System) -> anyhow::Result<Option<Staged>> {
        let display = system.program("codesign").arg("-dv").arg(&self.running);
        let shown = display.run(CODESIGN_DEADLINE).await?;
        // Apple silicon's linker signs without the entitlements or Info.plist, and Intel's not at
        // all.
        let is_linker_signed =
            |line: &str| line.starts_with("CodeDirectory ") && line.contains("linker-signed");
        let is_unsigned = shown.stderr.trim_end().ends_with("is not signed at all");
        ensure!(shown.status.success() || is_unsigned, shown.error_message());
        if !is_unsigned && !shown.stderr.lines().any(is_linker_signed) {
            return Ok(None);
        }

        let staged = Staged::beside(file, &self.running)?;
        let entitlements = staged.0.path().join("entitlements.plist");
        fs::write(&entitlements, ENTITLEMENTS)?;
        let sign = system
            .program("codesign")
            .args(["--sign", "-", "--force", "--options=runtime"])
            .args(["--identifier", IDENTIFIER, "--entitlements"])
            .args([entitlements, staged.path()]);
        let finished = sign.run(CODESIGN_DEADLINE).await?;
        ensure!(finished.status.success(), finished.error_message());
        Ok(Some(staged))
    }
}

/// A copy that takes a file's place by a rename. macOS kills a process whose signed file is written
/// to, and a server may be running from it.
struct Staged(TempDir);

impl Staged {
    fn beside(file: &Path, source: &Path) -> anyhow::Result<Self> {
        let folder = file.parent().context("it is in no folder")?;
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        let staged = Self(TempDir::with_prefix_in(".shortcuts-mcp-", folder)?);
        fs::copy(source, staged.path())?;
        // Homebrew's files are read-only, and codesign has to write.
        let mode = fs::metadata(source)?.permissions().mode();
        fs::set_permissions(staged.path(), Permissions::from_mode(mode | 0o700))?;
        Ok(staged)
    }

    fn path(&self) -> PathBuf {
        self.0.path().join(NAME)
    }

    /// Moves the copy over `file` if the two differ, and returns whether they did.
    fn replace(self, file: &Path) -> anyhow::Result<bool> {
        if fs::read(file).ok() == Some(fs::read(self.path())?) {
            return Ok(false);
        }
        fs::File::open(self.path())?.sync_all()?;
        fs::rename(self.path(), file)?;
        Ok(true)
    }
}

fn is_in_cache(path: &Path) -> bool {
    let path = path.to_string_lossy();
    CACHES
        .iter()
        .any(|cache| WildMatch::new(cache).matches(&path))
}

/// Returns the lasting path of a binary in Homebrew's Cellar. Homebrew keeps `PREFIX/opt/FORMULA`
/// pointing at the current `PREFIX/Cellar/FORMULA/VERSION`.
fn homebrew_link(running: &Path) -> Option<PathBuf> {
    let (prefix, inside) = running.to_str()?.rsplit_once("/Cellar/")?;
    let (formula, versioned) = inside.split_once('/')?;
    let (_version, rest) = versioned.split_once('/')?;
    let link = PathBuf::from(format!("{prefix}/opt/{formula}/{rest}"));
    (link.canonicalize().ok()? == running).then_some(link)
}
