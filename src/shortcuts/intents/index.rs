//! What every installed bundle declares, kept on disk so that only what has changed is read again.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::metadata::{self, Declared};
use super::model::{AppIdentity, Provider};
use super::scan::{BundleKind, MetadataFile, Stamp, Walk, stamp};
use crate::macos::System;
use crate::macos::apple_events::Installed;

const FILE: &str = "Library/Caches/shortcuts-mcp/intents.json";
/// Another release may read the same metadata differently.
const FORMAT: &str = concat!("2 ", env!("CARGO_PKG_VERSION"));

/// Each of these frameworks names no app, so it is paired with the app that Shortcuts lists it
/// under.
const HOSTS: [(&str, &str); 2] = [
    ("RemindersAppIntents", "com.apple.reminders"),
    ("CalendarLink", "com.apple.iCal"),
];

#[derive(Default, Serialize, Deserialize)]
pub struct Index {
    /// The index is valid only for this format, system root and version of macOS.
    made_for: String,
    watched: Vec<(PathBuf, Stamp)>,
    /// Each metadata file is paired with what it declares, or with why it cannot be read.
    sources: Vec<(MetadataFile, Result<Declared, String>)>,
}

impl Index {
    /// Reuses the saved index as far as it is current. A damaged or missing index costs only a scan.
    pub fn load(system: &System) -> Self {
        let macos = system.macos_version().unwrap_or_default();
        let made_for = format!("{FORMAT} {} {macos}", system.path("/").display());
        let file = system.home().join(FILE);
        let mut kept = fs::read(&file)
            .ok()
            .and_then(|bytes| serde_json::from_slice::<Self>(&bytes).ok())
            .filter(|kept| kept.made_for == made_for)
            .unwrap_or_default();
        if kept.is_current() {
            return kept;
        }
        let walk = Walk::of(system);
        let read = |source: MetadataFile| {
            let is_same = |(old, declared): &(MetadataFile, Result<_, _>)| {
                old.stamp == source.stamp && old.file == source.file && declared.is_ok()
            };
            let declared = match kept.sources.iter().position(is_same) {
                Some(at) => kept.sources.swap_remove(at).1,
                None => metadata::read(&source.file, &macos).map_err(|cause| cause.to_string()),
            };
            (source, declared)
        };
        let index = Self {
            made_for,
            watched: walk.watched,
            sources: walk.sources.into_iter().map(read).collect(),
        };
        if !index.sources.is_empty()
            && let Err(cause) = index.save(&file)
        {
            tracing::warn!("The index of App Intents could not be saved: {cause}");
        }
        index
    }

    pub fn is_current(&self) -> bool {
        !self.watched.is_empty() && self.watched.iter().all(|(path, then)| stamp(path) == *then)
    }

    /// Works like [`Self::is_current`] for one bundle, which takes a few look-ups rather than
    /// hundreds.
    pub fn is_current_for(&self, bundle: &Path) -> bool {
        let start = bundle.as_os_str().as_encoded_bytes();
        let is_inside = |path: &Path| path.as_os_str().as_encoded_bytes().starts_with(start);
        let mut own = self
            .watched
            .iter()
            .filter(|(path, _)| is_inside(path))
            .peekable();
        own.peek().is_some() && own.all(|(path, then)| stamp(path) == *then)
    }

    fn save(&self, file: &Path) -> anyhow::Result<()> {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let temporary = tempfile::NamedTempFile::new_in(folder)?;
        fs::write(&temporary, serde_json::to_vec(self)?)?;
        Ok(temporary.persist(file).map(drop)?)
    }

    /// Returns the bundles whose metadata could not be read, each with the cause.
    pub fn unreadable(&self) -> Vec<(AppIdentity, String)> {
        self.sources
            .iter()
            .filter_map(|(source, declared)| {
                Some((source.owner.clone(), declared.as_ref().err()?.clone()))
            })
            .collect()
    }

    /// Moves out what was declared, sorted by app, and keeps what [`Self::is_current`] needs.
    pub fn take_providers(&mut self, installed: &Installed) -> Vec<Provider> {
        let mut providers: Vec<Provider> = Vec::new();
        for (source, declared) in std::mem::take(&mut self.sources) {
            let Ok(Declared { intents, entities }) = declared else {
                continue;
            };
            let usual = usual_host(&source, intents.iter().map(|(host, _)| host));
            let lacks_host = usual.is_none() && source.owner_kind == BundleKind::Framework;
            let mut index_for = |host: Option<&String>| {
                let id = host.unwrap_or(&source.owner.bundle_id);
                let is_it = |known: &Provider| known.app.bundle_id.eq_ignore_ascii_case(id);
                providers.iter().position(is_it).unwrap_or_else(|| {
                    providers.push(Provider {
                        app: identity_of(id, &source.owner, installed),
                        intents: Vec::new(),
                        entities: Vec::new(),
                    });
                    providers.len() - 1
                })
            };
            let mut indexes = vec![index_for(usual.as_ref())];
            let mut indexed = Vec::new();
            for (host, mut intent) in intents {
                // Only a system bundle may name another app as an intent's host. Otherwise one app
                // could offer intents under another's name and rules.
                let host = host.filter(|_| source.owner_kind != BundleKind::App);
                intent.lacks_host = lacks_host && host.is_none();
                let index = index_for(host.as_ref().or(usual.as_ref()));
                indexes.push(index);
                indexed.push((index, intent));
            }
            for (index, intent) in indexed {
                let known = &mut providers[index].intents;
                if !known.iter().any(|one| one.identifier == intent.identifier) {
                    known.push(intent);
                }
            }
            for &index in &indexes[usize::from(lacks_host)..] {
                let provider = &mut providers[index];
                for entity in &entities {
                    if provider.entity(&entity.type_name).is_none() {
                        let mut entity = entity.clone();
                        entity.has_find_action &= !(lacks_host && index == indexes[0]);
                        provider.entities.push(entity);
                    }
                }
            }
        }
        providers.sort_by_cached_key(|provider| provider.app.name.to_lowercase());
        providers
    }
}

/// Returns the app that hosts those of a system bundle's intents that name no app. It is the one in
/// [`HOSTS`], or else the one that all the bundle's other intents name.
fn usual_host<'a>(
    source: &MetadataFile,
    named: impl Iterator<Item = &'a Option<String>>,
) -> Option<String> {
    let stem = source.owner.path.file_stem()?;
    let known = HOSTS.iter().find(|(framework, _)| stem == *framework);
    let mut named = named.flatten();
    let shared = named
        .next()
        .filter(|first| named.all(|other| other == *first));
    known
        .map(|(_, host)| (*host).to_owned())
        .or(shared.cloned())
        .filter(|_| source.owner_kind != BundleKind::App)
}

fn identity_of(bundle_id: &str, owner: &AppIdentity, installed: &Installed) -> AppIdentity {
    if bundle_id == owner.bundle_id {
        return owner.clone();
    }
    let all = installed.all();
    let host = all.iter().find(|found| found.app.is_called(bundle_id));
    AppIdentity {
        bundle_id: bundle_id.to_owned(),
        name: host.map_or(&owner.name, |host| &host.app.name).clone(),
        path: host.map_or(&owner.path, |host| &host.bundle).clone(),
    }
}
