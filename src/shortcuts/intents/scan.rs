//! Finds the metadata files. Walking everything takes ten seconds on a Mac, so this looks only in
//! the places where a bundle keeps them.

use std::collections::HashSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::metadata::is_name;
use super::model::AppIdentity;
use super::strings::tidy;
use crate::macos::{System, property_list};
use crate::text::fingerprint;

/// Each root is paired with the number of plain folders that may lie between it and a bundle. Apps
/// come first, as theirs is the copy to keep when an intent is declared twice.
const ROOTS: [(&str, usize); 8] = [
    ("/System/Applications", 1),
    ("/Applications", 3),
    ("~/Applications", 3),
    ("/System/Library/CoreServices", 1),
    ("/System/Library/ExtensionKit", 1),
    ("/System/Library/PrivateFrameworks", 0),
    ("/System/Library/Frameworks", 0),
    ("/System/iOSSupport", 3),
];
const METADATA: [&str; 2] = [
    "Metadata.appintents/extract.actionsdata",
    "Link.data/extract.actionsdata",
];
/// A bundle keeps other bundles in these folders. `Wrapper` holds an iPhone app that is installed
/// on a Mac.
const NESTED_BUNDLES: [&str; 5] = [
    "PlugIns",
    "Extensions",
    "Frameworks",
    "Library/LoginItems",
    "Wrapper",
];

/// A stamp changes when a file does, or a folder's list of entries. It is zero for a missing path.
pub type Stamp = u64;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum BundleKind {
    App,
    Extension,
    Framework,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MetadataFile {
    pub file: PathBuf,
    pub stamp: Stamp,
    /// The owner is the app that holds the file, or else the file's own bundle.
    pub owner: AppIdentity,
    pub owner_kind: BundleKind,
}

#[derive(Default)]
pub struct Walk {
    pub sources: Vec<MetadataFile>,
    /// While none of these changes, another walk would find the same.
    pub watched: Vec<(PathBuf, Stamp)>,
    /// Folders are known by device and inode, since links can lead in circles.
    visited: HashSet<(u64, u64)>,
}

pub fn stamp(path: &Path) -> Stamp {
    fs::metadata(path).map_or(0, |metadata| {
        let fields = [
            metadata.ino() as i64,
            metadata.size() as i64,
            metadata.mtime(),
            metadata.ctime(),
            metadata.ctime_nsec(),
        ];
        fingerprint(fields.map(i64::to_le_bytes).as_flattened())
    })
}

impl Walk {
    pub fn of(system: &System) -> Self {
        let mut walk = Self::default();
        for (root, depth) in ROOTS {
            let root = match root.strip_prefix("~/") {
                Some(folder) => system.home().join(folder),
                None => system.path(root),
            };
            walk.folder(&root, depth, None);
        }
        walk
    }

    fn watch(&mut self, path: &Path) -> Stamp {
        let stamp = stamp(path);
        self.watched.push((path.to_owned(), stamp));
        stamp
    }

    fn folder(&mut self, folder: &Path, depth: usize, app: Option<&Path>) {
        self.watch(folder);
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.sort();
        for path in paths {
            // A path that is not UTF-8 is skipped, since the index is JSON.
            let metadata = path.to_str().and_then(|path| fs::metadata(path).ok());
            let Some(metadata) = metadata.filter(fs::Metadata::is_dir) else {
                continue;
            };
            let kind = match path.extension().and_then(|ending| ending.to_str()) {
                Some("app") => Some(BundleKind::App),
                Some("appex") => Some(BundleKind::Extension),
                Some("framework") => Some(BundleKind::Framework),
                Some("bundle") => continue,
                _ if depth == 0 => continue,
                _ => None,
            };
            if self.visited.insert((metadata.dev(), metadata.ino())) {
                match kind {
                    Some(kind) => self.bundle(&path, kind, app),
                    None => self.folder(&path, depth - 1, app),
                }
            }
        }
    }

    fn bundle(&mut self, bundle: &Path, kind: BundleKind, app: Option<&Path>) {
        let app = (kind == BundleKind::App).then_some(bundle).or(app);
        let contents = contents(bundle);
        let resources = contents.join(if contents == bundle { "" } else { "Resources" });
        if kind == BundleKind::App {
            // An update rewrites this, and may bring the app's first intents.
            self.watch(&contents.join("Info.plist"));
        }
        let mut files = METADATA.iter().map(|file| resources.join(file));
        if let Some(file) = files.find(|file| file.exists()) {
            let stamp = self.watch(&file);
            self.sources
                .extend(identity(app.unwrap_or(bundle)).map(|owner| MetadataFile {
                    file,
                    stamp,
                    owner,
                    owner_kind: if app.is_some() { BundleKind::App } else { kind },
                }));
        }
        for nest in NESTED_BUNDLES.map(|nest| contents.join(nest)) {
            if nest.is_dir() {
                self.folder(&nest, 0, app);
            }
        }
    }
}

/// Returns the folder with a bundle's contents. For an iPhone app, that is the bundle itself.
fn contents(bundle: &Path) -> PathBuf {
    let mut layouts = ["Contents", "Versions/A", "Versions/Current"]
        .iter()
        .map(|folder| bundle.join(folder));
    layouts
        .find(|folder| folder.is_dir())
        .unwrap_or_else(|| bundle.to_owned())
}

fn identity(bundle: &Path) -> Option<AppIdentity> {
    let contents = contents(bundle);
    let info = ["Info.plist", "Resources/Info.plist"]
        .iter()
        .find_map(|file| property_list::from_file(&contents.join(file)))?
        .into_dictionary()?;
    let text = |key: &str| info.get(key)?.as_string().filter(|text| !text.is_empty());
    let name = text("CFBundleDisplayName").or(bundle.file_stem()?.to_str());
    Some(AppIdentity {
        bundle_id: text("CFBundleIdentifier")
            .filter(|id| is_name(id))?
            .to_owned(),
        name: tidy(name?),
        path: bundle.to_owned(),
    })
}
