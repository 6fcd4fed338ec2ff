//! The apps on this Mac and their dictionaries, read on first need.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::dictionary::Dictionary;
use crate::error::{Error, Result};
use crate::macos::{App, System, property_list};
use crate::text::{Name, Resolver, closest};

/// Where apps are looked for, along with the folders directly inside these, such as Utilities.
const FOLDERS: [&str; 3] = [
    "/Applications",
    "/System/Applications",
    "/System/Library/CoreServices",
];
const STANDARD_SUITE: &str = "/System/Library/ScriptingDefinitions/CocoaStandard.sdef";
const LIST_FRESH_FOR: Duration = Duration::from_secs(5);

type Apps = Arc<[Arc<InstalledApp>]>;

/// A cache of the installed apps and their dictionaries. Its methods read files, so call them off
/// the runtime's thread.
pub struct Installed {
    system: Arc<System>,
    apps: Mutex<Option<(Instant, Apps)>>,
    dictionaries: Mutex<HashMap<PathBuf, (SystemTime, Arc<Dictionary>)>>,
}

pub struct InstalledApp {
    pub app: App,
    pub bundle: PathBuf,
    /// The app's `.sdef` file, or `None` if the app is not scriptable.
    pub dictionary: Option<PathBuf>,
    /// Whether the app is scriptable but describes its own terms in an older format than sdef.
    pub only_standard_terms: bool,
}

impl Installed {
    pub fn new(system: Arc<System>) -> Arc<Self> {
        Arc::new(Self {
            system,
            apps: Mutex::default(),
            dictionaries: Mutex::default(),
        })
    }

    /// Every app, sorted by name.
    pub fn all(&self) -> Apps {
        self.scanned_within(LIST_FRESH_FOR)
    }

    /// The apps that pass `test`.
    pub fn matching(&self, test: &dyn Fn(&App) -> bool) -> Vec<Arc<InstalledApp>> {
        self.matching_within(LIST_FRESH_FOR, test)
    }

    /// The one app with this name or bundle id.
    pub fn find(&self, wanted: &str) -> Result<Arc<InstalledApp>> {
        let name = wanted.trim().trim_end_matches(".app");
        let mut found = self.matching_within(Duration::MAX, &|app| app.is_called(name));
        // An app's own name wins over another's alias. Accents are ignored only if no app was
        // found.
        let candidates = match &found[..] {
            [] => self.all().to_vec(),
            found => found.to_vec(),
        };
        let own_name = Name::new(name);
        let name_match =
            |one: &Arc<InstalledApp>| (Arc::clone(one), own_name.name_match(&one.app.name));
        let by_own_name = closest(candidates.iter().map(name_match));
        if !by_own_name.is_empty() {
            found = by_own_name;
        }
        Resolver::new("installed app", &candidates, |one| &one.app.name)
            .with_ids(|one| &one.app.bundle_id)
            .with_advice("apps.list shows what there is.")
            .only(name, found.iter().collect())
            .cloned()
    }

    /// Returns an app's dictionary, which is cached until its file changes.
    pub fn dictionary(&self, installed: &InstalledApp) -> Result<Arc<Dictionary>> {
        let name = &installed.app.name;
        let file = installed.dictionary.as_ref().ok_or_else(|| {
            Error::bad_input(format!(
                "{name} is not scriptable. A shortcut may be able to drive it."
            ))
        })?;
        let unreadable = |cause: &dyn std::fmt::Display| {
            Error::failed(format!("The dictionary of {name} cannot be read: {cause}."))
        };
        let modified = fs::metadata(file)
            .and_then(|meta| meta.modified())
            .map_err(|cause| unreadable(&cause))?;
        if let Some((_, dictionary)) = self
            .dictionaries
            .lock()
            .get(file)
            .filter(|(then, _)| *then == modified)
        {
            return Ok(Arc::clone(dictionary));
        }
        let dictionary =
            Arc::new(Dictionary::load(file, &self.system).map_err(|cause| unreadable(&cause))?);
        self.dictionaries
            .lock()
            .insert(file.clone(), (modified, Arc::clone(&dictionary)));
        Ok(dictionary)
    }

    /// Returns the apps that pass `test`, from a scan no older than `age`. It scans again if no app
    /// passes or a match has gone, as an app may just have been installed or removed.
    fn matching_within(
        &self,
        age: Duration,
        test: &dyn Fn(&App) -> bool,
    ) -> Vec<Arc<InstalledApp>> {
        let within = |age| -> Vec<_> {
            let apps = self.scanned_within(age);
            apps.iter().filter(|one| test(&one.app)).cloned().collect()
        };
        let found = within(age);
        if found.is_empty() || found.iter().any(|one| !one.bundle.exists()) {
            return within(Duration::ZERO);
        }
        found
    }

    fn scanned_within(&self, age: Duration) -> Apps {
        let mut kept = self.apps.lock();
        if let Some((_, apps)) = kept.as_ref().filter(|(when, _)| when.elapsed() < age) {
            return Arc::clone(apps);
        }
        let folders = FOLDERS
            .iter()
            .map(|folder| self.system.path(folder))
            .chain([self.system.home().join("Applications")]);
        let mut apps: Vec<InstalledApp> = Vec::new();
        for found in folders
            .flat_map(|folder| bundles_in(&folder, 1))
            .filter_map(|bundle| self.read_bundle(&bundle))
        {
            // Events go by bundle id, so a copy is the same app, and a rule about it covers both.
            match apps.iter_mut().find(|known| {
                known
                    .app
                    .bundle_id
                    .eq_ignore_ascii_case(&found.app.bundle_id)
            }) {
                Some(known) => known.app.aliases.push(found.app.name),
                None => apps.push(found),
            }
        }
        apps.sort_by_cached_key(|found| Name::order(&found.app.name));
        Arc::clone(
            &kept
                .insert((Instant::now(), apps.into_iter().map(Arc::new).collect()))
                .1,
        )
    }

    fn read_bundle(&self, bundle: &Path) -> Option<InstalledApp> {
        let info =
            property_list::from_file(&bundle.join("Contents/Info.plist"))?.into_dictionary()?;
        let text = |key: &str| info.get(key).and_then(plist::Value::as_string);
        let mut app = App::new(bundle.file_stem()?.to_str()?, text("CFBundleIdentifier")?);
        app.aliases.extend(
            ["CFBundleName", "CFBundleDisplayName"]
                .into_iter()
                .filter_map(text)
                .map(str::to_owned),
        );
        let own = text("OSAScriptingDefinition").and_then(|name| {
            let file = format!("{}.sdef", name.trim_end_matches(".sdef"));
            let places = ["", "Base.lproj", "en.lproj", "English.lproj"]
                .map(|folder| bundle.join("Contents/Resources").join(folder).join(&file));
            places.into_iter().find(|place| place.is_file())
        });
        // Apps write this flag as a boolean or as text.
        let is_enabled = info
            .get("NSAppleScriptEnabled")
            .and_then(plist::Value::as_boolean)
            == Some(true)
            || text("NSAppleScriptEnabled")
                .is_some_and(|flag| ["yes", "true"].contains(&&*flag.to_lowercase()));
        let only_standard_terms = own.is_none() && is_enabled;
        Some(InstalledApp {
            app,
            bundle: bundle.to_owned(),
            dictionary: own.or_else(|| is_enabled.then(|| self.system.path(STANDARD_SUITE))),
            only_standard_terms,
        })
    }
}

fn bundles_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    paths.sort();
    let inside = |path: PathBuf| match path.extension() {
        Some(extension) if extension == "app" => vec![path],
        _ if depth > 0 => bundles_in(&path, depth - 1),
        _ => Vec::new(),
    };
    paths.into_iter().flat_map(inside).collect()
}
