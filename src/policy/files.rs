//! Which files a caller may name, and where the files that we return are kept.

mod folders;
mod paths;
mod sharing;
mod writes;

use std::collections::HashSet;
use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::fs::DirBuilderExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use tempfile::TempDir;

use self::paths::{canonicalize_existing, inside, is_file_url};
pub use self::paths::{expand, expand_full, is_full_path, shown};
pub use self::sharing::add_sharing;
use crate::error::{Error, ErrorKind, Result};
use crate::macos::System;
use crate::task::blocking;
use crate::text::{Name, NameMatch, closest, quoted};

const RESULTS: &str = "Library/Caches/shortcuts-mcp";
const RESULTS_KEPT_FOR: Duration = Duration::from_secs(7 * 24 * 3600);
const CLOUDS: [&str; 2] = ["Library/Mobile Documents", "Library/CloudStorage"];
const HOLDS_HOME: &str = "holds the whole home folder, with its hidden files";

pub struct FileRules {
    system: Arc<System>,
    exceptions: Vec<PathBuf>,
    /// The server's own files, which are looked up at the first change. See [`Self::with_protected_paths`].
    own: LazyLock<Vec<PathBuf>, Box<dyn FnOnce() -> Vec<PathBuf> + Send>>,
    returned: Mutex<HashSet<PathBuf>>,
}

impl FileRules {
    pub fn new(system: Arc<System>, folders: &[String]) -> anyhow::Result<Self> {
        let resolve = |folder: &String| {
            expand_full(folder, system.home())
                .map_err(|error| anyhow::anyhow!("SHORTCUTS_MCP_FOLDERS: {error}"))
        };
        let exceptions = folders.iter().map(resolve).collect::<anyhow::Result<_>>()?;
        Ok(Self {
            system,
            exceptions,
            own: LazyLock::new(Box::new(Vec::new)),
            returned: Mutex::default(),
        })
    }

    /// Returns the path that the caller means, which the rules have yet to judge. A name in it that
    /// does not exist is replaced by a name that looks the same, so `Ana's` finds `Ana’s`.
    pub fn locate(&self, given: &str) -> Result<PathBuf> {
        self.with_look_alikes(&expand(given, self.system.home())?, given)
    }

    fn with_look_alikes(&self, path: &Path, given: &str) -> Result<PathBuf> {
        let is_missing = |path: &Path| {
            (path.symlink_metadata()).is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound)
        };
        // A URL is how a result tells a file from its look-alike. And an app that is given the text
        // may drop `missing/..` from it, so that path must be judged as it is written.
        let is_exact = is_file_url(given) || path.components().any(|it| it == Component::ParentDir);
        if is_exact || !is_missing(path) {
            return Ok(path.to_owned());
        }
        let mut found = PathBuf::new();
        for name in path {
            found.push(name);
            if is_missing(&found)
                && let Some(look_alike) = self.look_alike(&found)?
            {
                found = look_alike;
            }
        }
        Ok(found)
    }

    /// Finds the item whose name looks like that of `missing`. Items that the rules refuse are
    /// passed over, so that no answer reveals whether they exist.
    fn look_alike(&self, missing: &Path) -> Result<Option<PathBuf>> {
        let folder = missing.parent().and_then(|it| it.canonicalize().ok());
        let (Some(folder), Some(name)) = (folder, missing.file_name()) else {
            return Ok(None);
        };
        let wanted = Name::new(&name.to_string_lossy());
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut found = closest(entries.map(|entry| {
            let name_match = wanted.name_match(&entry.file_name().to_string_lossy());
            let fits = |it: &_| *it >= NameMatch::LookAlike && self.may_show(&entry.path());
            (entry.path(), name_match.filter(fits))
        }));
        if found.len() > 1 {
            found.sort();
            let paths = Vec::from_iter(found.iter().map(|path| quoted(&shown(path))));
            return Err(Error::bad_input(format!(
                "{} fits more than one file. Give the exact path of one: {}.",
                quoted(&name.to_string_lossy()),
                paths.join("; ")
            )));
        }
        Ok(found.pop())
    }

    /// Returns the real path of an existing file or folder that the caller may use.
    pub fn existing(&self, given: &str) -> Result<PathBuf> {
        let path = self.locate(given)?;
        let real = path.canonicalize();
        match &real {
            Ok(real) => self.check(real, given)?,
            Err(_) => self.check(&canonicalize_existing(&path), given)?,
        }
        match real {
            Ok(real) if real.is_file() || real.is_dir() => Ok(real),
            Ok(_) => Err(Error::bad_input(format!(
                "{} is not a file or a folder.",
                quoted(given)
            ))),
            Err(cause) => Err(unusable(given, &cause)),
        }
    }

    /// Returns the real path for a file that is yet to be written. Nothing may be there already.
    pub fn new_file(&self, given: &str) -> Result<PathBuf> {
        let path = expand(given, self.system.home())?;
        let (Some(folder), Some(name)) = (path.parent(), path.file_name()) else {
            return Err(Error::bad_input(format!(
                "{} does not end in a file name.",
                quoted(given)
            )));
        };
        let folder = self.with_look_alikes(folder, given)?;
        let real = folder.canonicalize().map(|folder| folder.join(name));
        self.check_change(&canonicalize_existing(&folder).join(name), given)?;
        match real {
            Ok(real) if real.symlink_metadata().is_err() && !has_namesake(&real) => Ok(real),
            Ok(_) => Err(Self::taken(given)),
            Err(cause) => Err(Error::not_found(format!(
                "Cannot use the folder of {}: {cause}.",
                quoted(given)
            ))),
        }
    }

    /// Does what [`Self::new_file`] does, for a file that must have one of these extensions.
    pub fn new_file_ending_in(&self, given: &str, extensions: &[&str]) -> Result<PathBuf> {
        let path = expand(given, self.system.home())?;
        let own = path.extension().unwrap_or_default();
        if !extensions.iter().any(|it| own.eq_ignore_ascii_case(it)) {
            let endings = extensions.join(" or .");
            return Err(Error::bad_input(format!("`path` must end in .{endings}.")));
        }
        self.new_file(given)
    }

    /// Returns the real path of a file that a program may read or create. A look-alike will not do,
    /// as the program could then overwrite a file that the caller never named.
    pub fn existing_or_new(&self, given: &str) -> Result<PathBuf> {
        match expand(given, self.system.home())?.symlink_metadata() {
            Ok(_) => self.existing(given),
            Err(_) => self.new_file(given),
        }
    }

    /// Returns the refusal to write to a path that is already taken.
    pub fn taken(given: &str) -> Error {
        Error::refused(format!(
            "{} already exists, and no file is ever overwritten. Choose another name.",
            quoted(given)
        ))
    }

    /// Runs [`Self::existing`] on each path, off the runtime's thread, since macOS can hold a
    /// look-up behind a prompt.
    pub async fn all_existing(self: &Arc<Self>, given: Vec<String>) -> Result<Vec<PathBuf>> {
        if given.is_empty() {
            return Ok(Vec::new());
        }
        let rules = Arc::clone(self);
        blocking(move || given.iter().map(|path| rules.existing(path)).collect()).await?
    }

    /// Lets later calls name a file that a result has just named.
    pub fn note_returned(&self, path: &Path) {
        self.returned.lock().insert(path.to_owned());
    }

    /// Creates a private folder for a result's files, which is deleted on drop unless it is kept.
    /// Folders over a week old are removed first.
    pub fn result_folder(&self) -> io::Result<TempDir> {
        let results = self.system.home().join(RESULTS);
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&results)?;
        for entry in fs::read_dir(&results)?.flatten() {
            let age = entry
                .metadata()
                .and_then(|meta| meta.modified())
                .map(|time| time.elapsed());
            if matches!(age, Ok(Ok(age)) if age > RESULTS_KEPT_FOR) {
                // Another server may be clearing the same folder.
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        TempDir::with_prefix_in("result-", results)
    }

    /// Refuses a real path that the caller may not use, in the same words whether or not it exists.
    fn check(&self, path: &Path, given: &str) -> Result<()> {
        self.refusal_reason(path)
            .map_or(Ok(()), |reason| Err(refusal(given, reason)))
    }

    fn is_excepted(&self, path: &Path) -> bool {
        self.exceptions
            .iter()
            .any(|folder| inside(path, folder).is_some())
    }

    fn may_show(&self, path: &Path) -> bool {
        matches!(self.refusal_reason(path), None | Some(HOLDS_HOME))
    }

    /// Returns why the caller may not use this real path, if there is a reason.
    fn refusal_reason(&self, path: &Path) -> Option<&'static str> {
        self.refusal_reason_by_location(path)
            .filter(|_| !self.returned.lock().contains(path))
    }

    fn refusal_reason_by_location(&self, path: &Path) -> Option<&'static str> {
        let home = self.system.home();
        if self.is_excepted(path) {
            return None;
        }
        let own_names = inside(path, home).unwrap_or(path);
        let is_open = || {
            CLOUDS
                .iter()
                .chain(&[RESULTS])
                .any(|open| inside(path, &home.join(open)).is_some())
        };
        if own_names
            .iter()
            .any(|name| name.as_encoded_bytes().starts_with(b"."))
        {
            Some("is a hidden path")
        } else if inside(path, &home.join("Library")).is_some() && !is_open() {
            Some("is in ~/Library")
        } else if inside(home, path).is_some() {
            Some(HOLDS_HOME)
        } else {
            None
        }
    }
}

fn refusal(given: &str, reason: &str) -> Error {
    Error::refused(format!(
        "Refused: {} {reason}. The user can allow its folder in SHORTCUTS_MCP_FOLDERS.",
        quoted(given)
    ))
}

fn unusable(given: &str, cause: &io::Error) -> Error {
    let message = format!("Cannot use the file {}: {cause}.", quoted(given));
    Error::of_file(cause, ErrorKind::NotFound, message)
}

/// Whether a neighbouring file has this name plus an extension. An app adds an extension to a name
/// that has none, and would overwrite that file.
fn has_namesake(path: &Path) -> bool {
    let folder = path.parent().and_then(|folder| fs::read_dir(folder).ok());
    let mut neighbours = folder.into_iter().flatten().flatten();
    let is_namesake = |other: &Path| {
        other
            .file_stem()
            .zip(path.file_name())
            .is_some_and(|(stem, name)| stem.eq_ignore_ascii_case(name))
    };
    neighbours.any(|entry| is_namesake(&entry.path()))
}
