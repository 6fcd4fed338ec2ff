//! `shortcuts.list`: the library in order of name, or ranked for a query.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::cache::{FOLDERS_AT_ONCE, LibraryCache};
use super::{Folders, Library, Shortcut};
use crate::action::{self, Action, Context, Output, Planned};
use crate::apps::kit::{Listed, Listing, Page, Query, Resolver};
use crate::error::Result;
use crate::policy::{Content, Effect, Plan};
use crate::shortcuts::{LIST, Shortcuts};
use crate::store::{Names, Profile, RecentUse};
use crate::text::rank::{self, Ranker};
use crate::text::{Name, given, is_uuid, quoted};

/// If a search finds nothing among this many shortcuts or fewer, its note names them all.
const FEW: usize = 30;
const NONE_ALLOWED: &str = "SHORTCUTS_MCP_SHORTCUTS matches none of the user's shortcuts. It takes \
    whole names, ids and Folder/*.";

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Input {
    /// A name, or what the user wants to do.
    query: Query,
    folder: String,
    /// Default 100, or 10 with a query.
    #[schemars(range(min = 1))]
    limit: Option<usize>,
    /// The `next_cursor` of the last page.
    cursor: Option<String>,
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

impl Listed for Row {
    const KEY: &'static str = "shortcuts";
}

/// Holds the library, with the folders that one call needs.
struct Contents {
    library: Arc<Library>,
    folders: Arc<Folders>,
    /// The caller asked only for these folders, or for all if this is None.
    chosen: Option<Vec<String>>,
}

pub fn action(shortcuts: &Arc<Shortcuts>) -> Action {
    let description = "List the user's Shortcuts, or search them by name, folder and what they \
        were used for.";
    Action::new(LIST, Effect::Read, description, shortcuts, plan)
        .compact_tool("list_shortcuts")
        .keywords("find which available library automations")
}

async fn plan(
    shortcuts: Arc<Shortcuts>,
    input: Input,
    context: Context,
) -> Result<Planned<Listing<Row>>> {
    let default_limit = if input.query.is_empty() { 100 } else { 10 };
    let limit = input.limit.unwrap_or(default_limit);
    let page = Page::new(input.cursor.as_deref(), limit, context.budget())?;
    let mut plan = Plan::new(Effect::Read, "List the shortcuts");
    Ok(plan
        .returns(Content::Own)
        .commit(list(shortcuts, input, page, context)))
}

async fn list(
    shortcuts: Arc<Shortcuts>,
    input: Input,
    page: Page,
    context: Context,
) -> Result<Output<Listing<Row>>> {
    let is_search = !input.query.is_empty();
    // The store is parsed while macOS lists the shortcuts.
    let reading = shortcuts.store.off_thread(move |store| {
        store.load_profile()?;
        is_search.then(|| store.recent_uses()).transpose()
    });
    let (uses, contents) = tokio::join!(reading, Contents::read(&shortcuts.library, &input));
    let contents = contents?;
    let (library, folders) = (&contents.library, &contents.folders);
    let names = Arc::clone(library);
    let reading = shortcuts
        .store
        .off_thread(move |store| store.profile(&*names));
    // Without the store the list is plainer, but still true.
    let (profile, warning) = reading
        .await
        .unwrap_or_else(|error| (Arc::default(), Some(error.message)));
    let warning = warning.or(uses.as_ref().err().map(|error| error.message.clone()));

    let mut found = Vec::from_iter(library.visible().filter(|one| contents.is_chosen(one)));
    let favorites: HashSet<&str> = profile.favorites().iter().map(String::as_str).collect();
    let mut no_match = None;
    if is_search {
        let uses = uses.ok().flatten().unwrap_or_default();
        let boosts = boosts(&uses, &favorites, library);
        let ranked = rank::any_of(&input.query, |text| {
            rank(&found, text, &contents, &profile, &boosts)
        });
        no_match = ranked.is_empty().then(|| nothing_matches(&found));
        found = ranked.into_iter().map(|position| found[position]).collect();
    } else {
        found.sort_by_cached_key(|shortcut| Name::order(shortcut.label()));
    }

    // An id costs as many tokens as the rest of its row, so a small page has it only where names
    // clash.
    let has_room = context.page_bytes > action::ToolProfile::Compact.max_result_bytes();
    let row = |shortcut: &&Shortcut| Row {
        name: shortcut.name.clone(),
        id: (shortcut.id.clone()).filter(|_| has_room || shortcut.label() != shortcut.name),
        folder: folders.get(shortcut.key()).cloned(),
        favorite: favorites.contains(shortcut.label()),
        purposes: profile.purposes(shortcut.label()).to_vec(),
    };
    let allows_none = shortcuts.library.is_restricted() && library.visible().next().is_none();
    let has_apps = context.catalog().profile() != action::ToolProfile::Shortcuts;
    let elsewhere =
        (no_match.is_some() && has_apps).then_some("find_actions finds what apps can do.");
    Ok(Output::new(page.list(&found, |it| it.key(), row)?)
        .with_notes(allows_none.then(|| NONE_ALLOWED.to_owned()).or(no_match))
        .with_notes(elsewhere)
        .with_notes(warning))
}

impl Contents {
    /// Reads only the folders that the call needs, since each costs a process.
    async fn read(cache: &LibraryCache, input: &Input) -> Result<Self> {
        let wanted = given(&input.folder);
        let every = |names: &[&str]| (0..names.len()).collect();
        let needed = |names: &[&str]| match wanted.map(Name::new) {
            Some(wanted) => (0..names.len())
                .filter(|&at| wanted.name_match(names[at]).is_some())
                .collect(),
            None if names.len() > FOLDERS_AT_ONCE && !input.query.is_empty() => {
                rank::any_of(&input.query, |text| {
                    rank::nearest(text, names.iter().copied())
                })
            }
            None => every(names),
        };
        let (library, folders) = tokio::try_join!(cache.get(), cache.folders(needed))?;
        if let Ok(contents) = Self::choose(library, folders, wanted) {
            return Ok(contents);
        }
        // The user may just have made the folder.
        cache.discard().await;
        let (library, folders) = tokio::try_join!(cache.get(), cache.folders(every))?;
        Self::choose(library, folders, wanted)
    }

    /// A folder exists for the assistant only if it holds a shortcut that the assistant may see.
    fn choose(library: Arc<Library>, folders: Arc<Folders>, wanted: Option<&str>) -> Result<Self> {
        let resolve = |wanted| {
            let in_use = library.visible().filter_map(|one| folders.get(one.key()));
            let in_use = BTreeSet::from_iter(in_use);
            let found = Resolver::new("folder with shortcuts in it", in_use, |it| it).some(wanted);
            found.map(|found| found.into_iter().cloned().collect())
        };
        Ok(Self {
            chosen: wanted.map(resolve).transpose()?,
            library,
            folders,
        })
    }

    fn is_chosen(&self, shortcut: &Shortcut) -> bool {
        let holds_it = |chosen: &Vec<String>| {
            self.folders
                .get(shortcut.key())
                .is_some_and(|its| chosen.contains(its))
        };
        self.chosen.as_ref().is_none_or(holds_it)
    }
}

fn nothing_matches(among: &[&Shortcut]) -> String {
    if !(1..=FEW).contains(&among.len()) {
        return "Nothing matches. Try other words, or list them all without a query.".to_owned();
    }
    let names: Vec<_> = among.iter().map(|one| quoted(&one.name)).collect();
    format!("Nothing matches. There are only: {}.", names.join(", "))
}

/// Returns what each label's score gains from recent runs and from being a favourite. The gain
/// settles close calls, and stays too small to lift a worse match over a better one.
fn boosts<'a>(
    uses: &HashMap<RecentUse, usize>,
    favorites: &HashSet<&'a str>,
    library: &'a Library,
) -> HashMap<&'a str, f32> {
    let mut boosts = HashMap::default();
    for (used, runs) in uses {
        if let Some((label, _)) = library.current(&used.shortcut, used.id.as_deref()) {
            *boosts.entry(label).or_default() += *runs as f32;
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

/// Returns the positions of the shortcuts that match, best first. An exact name comes before all
/// others.
fn rank(
    shortcuts: &[&Shortcut],
    query: &str,
    contents: &Contents,
    profile: &Profile,
    boosts: &HashMap<&str, f32>,
) -> Vec<usize> {
    let (library, folders) = (&contents.library, &contents.folders);
    let named: HashSet<_> = library.lookup(query).map(std::ptr::from_ref).collect();
    let is_named = |&at: &usize| named.contains(&std::ptr::from_ref(shortcuts[at]));
    if is_uuid(query.trim()) && !named.is_empty() {
        return (0..shortcuts.len()).filter(is_named).collect();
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
    let (mut first, rest): (Vec<_>, Vec<_>) = ranker.finish().into_iter().partition(is_named);
    first.extend(rest);
    first
}
