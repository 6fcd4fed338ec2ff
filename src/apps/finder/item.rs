//! Files and folders on the disk, and how results show them.

use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use schemars::JsonSchema;
use serde::Serialize;

use crate::apps::kit::{Listed, Listing, Mac, Page, is_finders_own};
use crate::documents::reader::describe_io_error;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::FileRules;
use crate::policy::files::{expand, shown};
use crate::task::blocking;
use crate::text::dates::local_iso;
use crate::text::quoted;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Item {
    path: String,
    /// `file`, `folder` or `link`.
    r#type: &'static str,
    pub bytes: Option<u64>,
    modified: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Items<T: Listed = Item> {
    /// How many more the file rules keep out. A search does not say.
    hidden: Option<usize>,
    #[serde(flatten)]
    pub listing: Listing<T>,
}

pub struct Entry {
    pub path: PathBuf,
    pub meta: Metadata,
}

impl Listed for Item {
    const KEY: &'static str = "items";
}

impl<T: Listed + From<Item>> Items<T> {
    pub fn new(page: Page, entries: &[Entry], hidden: usize) -> Result<Self> {
        // A renamed file keeps its inode, so it does not come again on a later page.
        let id = |entry: &Entry| (entry.meta.dev(), entry.meta.ino());
        Ok(Self {
            hidden: (hidden > 0).then_some(hidden),
            listing: page.list(entries, id, |it| it.describe().into())?,
        })
    }
}

impl Entry {
    pub fn at(path: PathBuf) -> Result<Self> {
        let meta = path.symlink_metadata().map_err(cannot("look at", &path))?;
        Ok(Self { path, meta })
    }

    /// Returns the entries that the file rules allow and that still exist. An entry that macOS
    /// withholds is an error.
    pub fn all_allowed(
        files: &FileRules,
        paths: Vec<PathBuf>,
    ) -> impl Iterator<Item = Result<Self>> + use<> {
        files
            .filter_allowed(paths)
            .into_iter()
            .filter_map(|path| match path.symlink_metadata() {
                Ok(meta) => Some(Ok(Self { path, meta })),
                Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
                Err(cause) => Some(Err(cannot("look at", &path)(cause))),
            })
    }

    pub fn modified(&self) -> Option<Timestamp> {
        self.meta.modified().ok()?.try_into().ok()
    }

    pub fn bytes(&self) -> Option<u64> {
        self.meta.is_file().then_some(self.meta.len())
    }

    pub fn describe(&self) -> Item {
        Item {
            path: shown(&self.path),
            r#type: match self.meta.file_type() {
                kind if kind.is_dir() => "folder",
                kind if kind.is_symlink() => "link",
                _ => "file",
            },
            bytes: self.bytes(),
            modified: local_time(self.meta.modified()),
        }
    }
}

pub fn local_time(time: io::Result<SystemTime>) -> Option<String> {
    let time = Timestamp::try_from(time.ok()?).ok()?;
    Some(local_iso(&time.to_zoned_datetime(TimeZone::system())))
}

/// Returns the path that a read's dialog should show: as given, unless only a look-alike name
/// exists. Any error is left for the read itself, which the rules may yet refuse.
pub async fn as_found(mac: &Mac, given: String) -> Result<String> {
    let (files, spelt) = (Arc::clone(&mac.files), expand(&given, mac.system.home()));
    blocking(move || match (files.locate(&given), spelt) {
        (Ok(found), Ok(spelt)) if found != spelt => shown(&found),
        _ => given,
    })
    .await
}

/// The real path of a folder to look in or to put things in. Blank text means the home folder.
pub fn folder(files: &FileRules, given: &str) -> Result<PathBuf> {
    let given = crate::text::given(given).unwrap_or("~");
    let is_missing = || matches!(files.locate(given).map(|it| it.try_exists()), Ok(Ok(false)));
    let folder = files.browsable(given).map_err(|error| match error.kind {
        ErrorKind::NotFound if is_missing() => Error::not_found(format!(
            "There is no folder {}. finder.create_folder makes one.",
            quoted(given)
        )),
        _ => error,
    })?;
    if !folder.is_dir() {
        return Err(Error::bad_input(format!(
            "{} is a file, not a folder.",
            quoted(given)
        )));
    }
    Ok(folder)
}

/// Lists a folder's items, except the files in which Finder keeps its view and other files'
/// attributes.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot("list", folder))? {
        let entry = entry.map_err(cannot("list", folder))?;
        if !is_finders_own(&entry) {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| {
        let (path, why) = (quoted(&shown(path)), describe_io_error(&cause));
        Error::of_file(
            &cause,
            ErrorKind::Failed,
            format!("Cannot {verb} {path}: {why}."),
        )
    }
}
