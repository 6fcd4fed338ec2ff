//! `shortcuts.list`: by name, or ranked for a query.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Shortcuts;
use super::library::FOLDERS_AT_ONCE;
use super::listing::{Folders, Listing, Shortcut};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::Page;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::store::{Names, Profile, Use};
use crate::text::rank;
use crate::text::rank::Ranker;
use crate::text::{fold, fold_accents, is_uuid, quoted};

/// A search that finds nothing among so few names them all.
const FEW: usize = 30;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A name, or what the user wants to do.
    #[serde(default)]
    query: String,
    #[serde(default)]
    folder: String,
    /// Default 100, or 10 with a query.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// The `next_cursor` of the last page.
    cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Listed {
    total: usize,
    shortcuts: Vec<Row>,
    next_cursor: Option<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Row {
    name: String,
    id: Option<String>,
    folder: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    favorite: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    purposes: Vec<String>,
}

pub async fn plan(shortcuts: Arc<Shortcuts>, input: Input, context: Context) -> Result<Planned> {
    let is_search = !input.query.trim().is_empty();
    let page = Page::new(
        input.cursor.as_deref(),
        input.limit.unwrap_or(if is_search { 10 } else { 100 }),
        &context,
    )?;
    let commit = async move {
        // The store is parsed while macOS lists the shortcuts.
        let reading = shortcuts.store.off_thread(move |store| {
            store.load_profile()?;
            is_search.then(|| store.recent_uses()).transpose()
        });
        let (uses, library) = tokio::join!(reading, shortcuts.library_for(&input));
        let (listing, folders) = library?;
        let names = Arc::clone(&listing);
        let profile = shortcuts
            .store
            .off_thread(move |store| store.profile(&*names));
        // Without the store the list is plainer, but still true.
        let (profile, warning) = profile
            .await
            .unwrap_or_else(|error| (Arc::default(), Some(error.message)));
        let warning = warning.or(uses.as_ref().err().map(|error| error.message.clone()));

        let folder = fold(&input.folder);
        let in_folder = |shortcut: &&Shortcut| {
            folder.is_empty()
                || folders
                    .get(shortcut.key())
                    .is_some_and(|its| fold(its) == folder)
        };
        let mut found: Vec<&Shortcut> = listing.visible().filter(in_folder).collect();
        let favorites: HashSet<&str> = profile.favorites().iter().map(String::as_str).collect();
        let mut no_match = None;
        if is_search {
            let boosts = boosts(
                &uses.ok().flatten().unwrap_or_default(),
                &favorites,
                &listing,
            );
            let ranked = rank(&found, &input.query, &listing, &folders, &profile, &boosts);
            no_match = ranked.is_empty().then(|| nothing_matches(&found));
            found = ranked;
        } else {
            found.sort_by_cached_key(|shortcut| fold_accents(shortcut.label()));
        }

        let none_allowed = (shortcuts.library.is_restricted() && listing.visible().next().is_none()).then(|| "SHORTCUTS_MCP_SHORTCUTS matches none of the user's shortcuts. It takes whole names, ids and Folder/*.".to_owned());
        let total = found.len();
        // An id costs a small model as much as the rest of its row.
        let has_room = context.page_bytes > crate::action::Profile::Compact.max_result_bytes();
        let (shortcuts, next_cursor) = page.take(found.into_iter(), |shortcut| Row {
            name: shortcut.name.clone(),
            id: shortcut
                .id
                .clone()
                .filter(|_| has_room || shortcut.label() != shortcut.name),
            folder: folders.get(shortcut.key()).cloned(),
            favorite: favorites.contains(shortcut.label()),
            purposes: profile.purposes(shortcut.label()).to_vec(),
        });
        let has_apps = context.catalog().profile() != crate::action::Profile::Shortcuts;
        let elsewhere = (no_match.is_some() && has_apps)
            .then(|| "find_actions finds what apps can do.".to_owned());
        let listed = Listed {
            total,
            shortcuts,
            next_cursor,
        };
        Ok(Output::of(&listed)
            .with_notes(none_allowed.or(no_match))
            .with_notes(elsewhere)
            .with_notes(warning))
    };
    Ok(Planned::legacy(Effect::Read, "List the shortcuts", commit))
}

impl Shortcuts {
    /// With only the folders that the call needs, as each costs a process.
    async fn library_for(&self, input: &Input) -> Result<(Arc<Listing>, Arc<Folders>)> {
        let wanted = fold(&input.folder);
        let every = |names: &[&str]| (0..names.len()).collect();
        let needed = |names: &[&str]| match names.len() {
            count if !wanted.is_empty() => (0..count)
                .filter(|&index| fold(names[index]) == wanted)
                .collect(),
            count if count > FOLDERS_AT_ONCE && !input.query.trim().is_empty() => {
                rank::nearest(&input.query, names.iter().copied())
            }
            _ => every(names),
        };
        let in_use = |listing: &Listing, folders: &Folders| {
            BTreeSet::from_iter(
                listing
                    .visible()
                    .filter_map(|shortcut| folders.get(shortcut.key()).cloned()),
            )
        };
        let has_it = |(listing, folders): &(Arc<Listing>, Arc<Folders>)| {
            wanted.is_empty()
                || in_use(listing, folders)
                    .iter()
                    .any(|folder| fold(folder) == wanted)
        };
        let read = tokio::try_join!(self.library.listing(), self.library.folders(needed))?;
        if has_it(&read) {
            return Ok(read);
        }
        // The user may just have made the folder.
        self.library.discard_listing().await;
        let read = tokio::try_join!(self.library.listing(), self.library.folders(every))?;
        if has_it(&read) {
            return Ok(read);
        }
        let choices = Vec::from_iter(in_use(&read.0, &read.1));
        let choices = if choices.is_empty() {
            "none".to_owned()
        } else {
            choices.join(", ")
        };
        Err(Error::not_found(format!(
            "No shortcut is in a folder called {}. The folders in use: {choices}.",
            quoted(&input.folder)
        )))
    }
}

fn nothing_matches(among: &[&Shortcut]) -> String {
    if !(1..=FEW).contains(&among.len()) {
        return "Nothing matches. Try other words, or list them all without a query.".to_owned();
    }
    let names: Vec<_> = among.iter().map(|one| quoted(&one.name)).collect();
    format!("Nothing matches. There are only: {}.", names.join(", "))
}

/// By label. Habit settles close calls, and stays too small to lift a worse match over a better one.
fn boosts<'a>(
    uses: &[Use],
    favorites: &HashSet<&'a str>,
    listing: &'a Listing,
) -> HashMap<&'a str, f32> {
    let mut boosts = HashMap::default();
    for used in uses {
        if let Some((label, _)) = listing.current(&used.shortcut, used.id.as_deref()) {
            *boosts.entry(label).or_default() += used.runs as f32;
        }
    }
    for runs in boosts.values_mut() {
        *runs = 0.04 * f32::min(*runs, 100.0).ln_1p();
    }
    for label in favorites {
        *boosts.entry(*label).or_default() += 0.15;
    }
    boosts
}

fn rank<'a>(
    shortcuts: &[&'a Shortcut],
    query: &str,
    listing: &Listing,
    folders: &Folders,
    profile: &Profile,
    boosts: &HashMap<&str, f32>,
) -> Vec<&'a Shortcut> {
    let named: HashSet<_> = listing.lookup(query).map(std::ptr::from_ref).collect();
    let is_named = |one: &&Shortcut| named.contains(&std::ptr::from_ref(*one));
    if is_uuid(query.trim()) && !named.is_empty() {
        return shortcuts.iter().copied().filter(is_named).collect();
    }
    let purposes: HashMap<_, _> = profile.all_purposes().collect();
    let mut ranker = Ranker::new(query);
    let mut fields = Vec::new();
    for shortcut in shortcuts {
        let label = shortcut.label();
        fields.push((3.0, shortcut.name.as_str()));
        if let Some(&own) = purposes.get(label) {
            fields.extend(own.iter().map(|purpose| (2.2, purpose.as_str())));
        }
        fields.extend(folders.get(shortcut.key()).map(|its| (1.0, its.as_str())));
        ranker.add(fields.drain(..), 1.0 + boosts.get(label).unwrap_or(&0.0));
    }
    let ranked = ranker.finish().into_iter().map(|index| shortcuts[index]);
    let (mut first, rest): (Vec<_>, Vec<_>) = ranked.partition(is_named);
    first.extend(rest);
    first
}
