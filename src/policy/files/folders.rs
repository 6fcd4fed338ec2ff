//! The file rules for folders and their entries: which may be listed, moved or made.

use std::collections::HashMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Component, Path, PathBuf};

use super::{FileRules, HOLDS_HOME, RESULTS, inside, unusable};
use crate::error::{Error, Result};
use crate::text::quoted;

/// The folders in the home folder that macOS and its apps find by their names.
const STANDARD_FOLDERS: [&str; 13] = [
    "Applications",
    "Desktop",
    "Documents",
    "Downloads",
    "Dropbox",
    "Library",
    "Movies",
    "Music",
    "Pictures",
    "Public",
    "Public/Drop Box",
    "Sites",
    ".Trash",
];

impl FileRules {
    /// As [`Self::existing`], but the home folder and those above it are allowed too. The caller
    /// must pass whatever it finds or puts there through the rules.
    pub fn browsable(&self, given: &str) -> Result<PathBuf> {
        match self.locate(given)?.canonicalize() {
            Ok(real) if self.refusal_reason(&real) == Some(HOLDS_HOME) => Ok(real),
            _ => self.existing(given),
        }
    }

    /// Returns the path of an item that is to leave its folder. For a link, that is the link itself
    /// and never its target.
    pub fn entry(&self, given: &str) -> Result<PathBuf> {
        let path = self.locate(given)?;
        let real = path.parent().and_then(|folder| folder.canonicalize().ok());
        let (Some(folder), Some(name)) = (real, path.file_name()) else {
            self.existing(given)?;
            return Err(no_name(given));
        };
        let entry = folder.join(name);
        self.check_change(&entry, given)?;
        // iCloud Drive is open to the caller, but the folder that holds it is not.
        if self.refusal_reason(&folder) != Some(HOLDS_HOME) {
            self.check(&folder, given)?;
        }
        if self.holds_drives(&folder) {
            return Err(Error::refused(format!(
                "Refused: {} is a whole disk or cloud drive. Name the items in it.",
                quoted(given)
            )));
        }
        entry
            .symlink_metadata()
            .map_err(|cause| unusable(given, &cause))?;
        if self.is_standard_folder(&entry) {
            return Err(Error::refused(format!(
                "Refused: {} is or holds one of the Mac's standard folders, which apps expect to \
                find in its place. Name the items in it.",
                quoted(given)
            )));
        }
        Ok(entry)
    }

    /// Whether a standard folder would go with this entry. Such a folder may itself be a link, and
    /// then both the link and what it leads to count.
    fn is_standard_folder(&self, entry: &Path) -> bool {
        let identity = |path: &Path| path.symlink_metadata().ok().map(|it| (it.dev(), it.ino()));
        let (home, own) = (self.system.home(), identity(entry));
        let in_home = STANDARD_FOLDERS.map(|name| home.join(name));
        let others = ["/Users/Shared", "/Volumes", "/tmp"].map(|it| self.system.path(it));
        // While iCloud syncs Desktop and Documents, its drive has links to them.
        let drive = entry
            .parent()
            .filter(|it| it.ends_with("com~apple~CloudDocs"));
        let synced = drive
            .into_iter()
            .flat_map(|it| [it.join("Desktop"), it.join("Documents")]);
        in_home
            .into_iter()
            .chain(others)
            .chain(synced)
            .any(|folder| {
                let is_inside = |real: PathBuf| real.ancestors().any(|it| identity(it) == own);
                identity(&folder) == own || folder.canonicalize().is_ok_and(is_inside)
            })
    }

    /// Returns the real path for an item that is to be kept, whose folders need not exist yet. The
    /// path may be taken already: only the write itself can settle that.
    pub fn destination(&self, path: &Path) -> Result<PathBuf> {
        let given = path.to_string_lossy();
        let known = path.ancestors().skip(1).find_map(|folder| {
            Some((folder.canonicalize().ok()?, path.strip_prefix(folder).ok()?))
        });
        let is_name = |part| matches!(part, Component::Normal(_));
        let Some((folder, rest)) = known.filter(|(_, rest)| rest.components().all(is_name)) else {
            return Err(no_name(&given));
        };
        let real = folder.join(rest);
        self.check_change(&real, &given)?;
        if inside(&real, &self.system.home().join(RESULTS)).is_some() {
            return Err(Error::refused(
                "That folder is for results, and is cleared after a week. Choose another.",
            ));
        }
        Ok(real)
    }

    /// Whether the caller may use this real path.
    pub fn allows(&self, path: &Path) -> bool {
        self.refusal_reason(path).is_none()
    }

    /// Whether everything below this real path is open, apart from names that start with a dot.
    pub fn is_open_throughout(&self, folder: &Path) -> bool {
        self.refusal_reason_by_location(folder).is_none()
    }

    /// Returns the paths that may be shown, with their folders made real. A link is kept unless the
    /// rules refuse its target. Each folder is judged once, since a search can find a great many
    /// files.
    pub fn filter_allowed(&self, paths: Vec<PathBuf>) -> Vec<PathBuf> {
        let mut folders = HashMap::new();
        let keep = |path: PathBuf| {
            let (folder, name) = (path.parent()?, path.file_name()?);
            let judged = folders.entry(folder.to_owned()).or_insert_with(|| {
                // A folder that macOS withholds is kept, so that the caller can report it.
                let real = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
                (self.refusal_reason_by_location(&real), real)
            });
            let (refusal_reason, folder) = &*judged;
            let path = folder.join(name);
            let is_allowed = match refusal_reason {
                None => !name.as_encoded_bytes().starts_with(b".") || self.allows(&path),
                Some(HOLDS_HOME) => self.may_show(&path),
                Some(_) => !self.exceptions.is_empty() && self.allows(&path),
            };
            let leads_astray =
                || path.is_symlink() && path.canonicalize().is_ok_and(|real| !self.may_show(&real));
            (is_allowed && !leads_astray()).then_some(path)
        };
        paths.into_iter().filter_map(keep).collect()
    }
}

fn no_name(given: &str) -> Error {
    Error::bad_input(format!("{} does not end in a name.", quoted(given)))
}
