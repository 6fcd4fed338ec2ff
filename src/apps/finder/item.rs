//! A file or folder as results show it.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Serialize;

use crate::action::Output;
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Page;
use crate::documents::reader::explained;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::FileRules;
use crate::policy::files::expand as expand_path;
use crate::text::dates::{describe_now, local_iso};
use crate::text::{is_invisible, quoted};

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
pub struct Listing {
    now: String,
    total: usize,
    /// How many more the file rules keep out. A search does not say.
    hidden: Option<usize>,
    items: Vec<Item>,
    next_cursor: Option<String>,
}

pub struct Entry {
    pub path: PathBuf,
    pub meta: Metadata,
}

impl Listing {
    pub fn output(page: &Page, entries: &[Entry], hidden: usize) -> Output {
        let (items, next_cursor) = page.take(entries.iter(), Entry::describe);
        let listing = Self {
            now: describe_now(&ZonedDateTime::now()),
            total: entries.len(),
            hidden: (hidden > 0).then_some(hidden),
            items,
            next_cursor,
        };
        Output::of(&listing).written_by_others()
    }
}

impl Entry {
    pub fn at(path: PathBuf) -> Result<Self> {
        let meta = path.symlink_metadata().map_err(cannot("look at", &path))?;
        Ok(Self { path, meta })
    }

    /// Those that the file rules allow and that are still there, or why each cannot be seen.
    pub fn all_allowed(
        files: &FileRules,
        paths: Vec<PathBuf>,
    ) -> impl Iterator<Item = Result<Self>> + use<> {
        files
            .sift(paths)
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

/// A path that can be passed back. One with characters that nobody sees is given as a URL: to drop
/// them would name another file.
pub fn shown(path: &Path) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    let text = path.to_string_lossy();
    if text.contains(|c: char| is_invisible(c) || c.is_control()) {
        format!("file://{}", utf8_percent_encode(&text, ESCAPED))
    } else {
        text.into_owned()
    }
}

/// A folder to look in or to put things in. Blank is the home folder.
pub fn folder(mac: &Mac, given: &str) -> Result<PathBuf> {
    let given = crate::text::given(given).unwrap_or("~");
    let is_missing = || {
        expand_path(given, mac.system.home())
            .is_ok_and(|path| matches!(path.try_exists(), Ok(false)))
    };
    let folder = mac
        .files
        .browsable(given)
        .map_err(|error| match error.kind {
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

/// Without the files in which Finder keeps a folder's view and other files' attributes.
pub fn children(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = Vec::new();
    for entry in fs::read_dir(folder).map_err(cannot("list", folder))? {
        let entry = entry.map_err(cannot("list", folder))?;
        let name = entry.file_name();
        let is_finders = name == ".DS_Store"
            || name == ".localized"
            || name.as_encoded_bytes().starts_with(b"._");
        if !(is_finders && entry.file_type().is_ok_and(|kind| kind.is_file())) {
            paths.push(entry.path());
        }
    }
    Ok(paths)
}

pub fn cannot<'a>(verb: &'a str, path: &'a Path) -> impl Fn(io::Error) -> Error + 'a {
    move |cause| {
        Error::failed(format!(
            "Cannot {verb} {}: {}.",
            quoted(&shown(path)),
            explained(&cause)
        ))
    }
}
