//! The user's library of shortcuts at one moment, and which shortcut a name or an id means in it.

pub mod cache;
pub mod entry;
pub mod list;
mod scope;
pub mod tags;
pub mod view;

use std::collections::hash_map;
use std::slice;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use self::entry::Entry;
use self::scope::Scope;
use self::tags::{created_name, is_wrapper};
use crate::apps::kit::Resolver;
use crate::error::Result;
use crate::policy::{Effect, ShortcutUse};
use crate::store::Names;
use crate::text::{Name, NameMatch, fold, is_uuid};

#[derive(Debug, Clone)]
pub struct Shortcut {
    pub name: String,
    /// macOS 12 gives no ids.
    pub id: Option<String>,
    /// This is `Name (id)` if another shortcut has the same name.
    long_label: Option<String>,
    /// This is true if the assistant may name it.
    pub is_visible: bool,
    /// This is true if this server made it to run an App Intent.
    pub is_wrapper: bool,
}

#[derive(Default)]
pub struct Library {
    shortcuts: Vec<Shortcut>,
    /// This maps each folded name to the position of the first shortcut that has it.
    by_name: HashMap<String, usize>,
    /// Where several share a name, this maps the position of the first to the positions of all.
    duplicates: HashMap<usize, Vec<usize>>,
    /// Where several share a name, this maps each one's folded label to its position.
    by_label: HashMap<String, usize>,
    /// It is built on first use, since most calls never look an id up.
    by_id: OnceLock<HashMap<String, usize>>,
    scope: Scope,
}

/// This maps a [`Shortcut::key`] to the name of the shortcut's folder.
pub type Folders = HashMap<String, String>;

/// Says how closely a caller's name must match a shortcut's. Case and Unicode form never matter.
#[derive(Clone, Copy, PartialEq)]
pub enum Matching {
    Exact,
    /// `Ana's` also finds `Ana’s`.
    OrLookAlike,
}

impl Shortcut {
    /// Returns what identifies the shortcut to macOS. That is the id where there is one, because a
    /// name fails for duplicates and for some accents.
    pub fn key(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.name)
    }

    /// Returns the name, followed by the id if another shortcut has that name too.
    pub fn label(&self) -> &str {
        self.long_label.as_ref().unwrap_or(&self.name)
    }

    /// When a name is added twice, either copy may get a number after it.
    pub fn was_added_as(&self, name: &str) -> bool {
        let unnumbered = self.name.trim_end_matches(|c: char| c.is_ascii_digit());
        let has_tag = name.ends_with(']');
        fold(if has_tag { unnumbered } else { &self.name }) == fold(name)
    }

    /// Describes a use of this shortcut for a plan.
    pub fn used(&self, takes_input: bool) -> ShortcutUse {
        ShortcutUse {
            name: self.name.clone(),
            id: self.id.clone(),
            takes_input,
        }
    }
}

impl Library {
    fn new(
        entries: Vec<Entry>,
        folders: &Folders,
        scope: Scope,
        wrapper_ids: &HashSet<String>,
    ) -> Self {
        let mut by_name = HashMap::with_capacity(entries.len());
        let mut duplicates: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut shortcuts = Vec::with_capacity(entries.len());
        for (position, entry) in entries.into_iter().enumerate() {
            let folder = folders.get(entry.key()).map(String::as_str);
            let Entry { name, id } = entry;
            match by_name.entry(fold(&name)) {
                hash_map::Entry::Vacant(slot) => _ = slot.insert(position),
                hash_map::Entry::Occupied(slot) => {
                    let first = *slot.get();
                    let all = duplicates.entry(first).or_insert_with(|| vec![first]);
                    all.push(position);
                }
            }
            let has_tag = is_wrapper(&name);
            shortcuts.push(Shortcut {
                // A renamed wrapper is unlisted, but can be named, so that running it says why not.
                is_visible: !has_tag && scope.includes(&name, id.as_deref(), folder),
                is_wrapper: has_tag || id.as_ref().is_some_and(|id| wrapper_ids.contains(id)),
                long_label: None,
                name,
                id,
            });
        }
        let mut by_label = HashMap::new();
        for &position in duplicates.values().flatten() {
            let duplicate = &mut shortcuts[position];
            duplicate.long_label = duplicate
                .id
                .as_ref()
                .map(|id| format!("{} ({id})", duplicate.name));
            by_label.extend(
                duplicate
                    .long_label
                    .as_ref()
                    .map(|own| (fold(own), position)),
            );
        }
        Self {
            shortcuts,
            by_name,
            duplicates,
            by_label,
            by_id: OnceLock::new(),
            scope,
        }
    }

    /// Iterates over every shortcut, including the hidden ones.
    pub fn all(&self) -> impl Iterator<Item = &Shortcut> {
        self.shortcuts.iter()
    }

    /// Returns the shortcut that was added under this name, even if it is hidden.
    pub fn added_as(&self, name: &str) -> Option<&Shortcut> {
        let numbered = || self.all().find(|shortcut| shortcut.was_added_as(name));
        self.lookup(name).next().or_else(numbered)
    }

    /// Returns true if a new shortcut with this name would be visible to the assistant.
    pub fn would_show(&self, name: &str) -> bool {
        self.scope.includes(name, None, None)
    }

    pub fn visible(&self) -> impl Iterator<Item = &Shortcut> {
        self.all().filter(|one| one.is_visible && !one.is_wrapper)
    }

    /// Works like [`Self::resolve_whole`], but `Hi` also means our own `Hi [read]` if it means no
    /// other. An exact match of either kind wins over a look-alike.
    pub fn resolve(&self, wanted: &str, matching: Matching) -> Result<&Shortcut> {
        let by = |search: for<'a> fn(&'a Self, &str) -> Vec<&'a Shortcut>| {
            let found = search(self, wanted);
            if !found.is_empty() {
                return found;
            }
            let tagged = Effect::ALL.map(|effect| created_name(wanted.trim(), effect));
            tagged.iter().flat_map(|name| search(self, name)).collect()
        };
        let mut found = by(Self::exact_matches);
        if found.is_empty() && matching == Matching::OrLookAlike {
            found = by(Self::look_alikes);
        }
        self.only(wanted, found)
    }

    /// Returns the one shortcut with this id, label or whole name, or an error that offers the
    /// candidates.
    pub fn resolve_whole(&self, wanted: &str) -> Result<&Shortcut> {
        let exact = Some(self.exact_matches(wanted)).filter(|found| !found.is_empty());
        self.only(wanted, exact.unwrap_or_else(|| self.look_alikes(wanted)))
    }

    fn exact_matches(&self, wanted: &str) -> Vec<&Shortcut> {
        self.lookup(wanted).filter(|one| one.is_visible).collect()
    }

    /// Accents count here, unlike in other names, because nobody knows what a shortcut may do.
    fn look_alikes(&self, wanted: &str) -> Vec<&Shortcut> {
        let wanted = Name::new(wanted);
        let is_alike = |name: &String| wanted.name_match(name) >= Some(NameMatch::LookAlike);
        let fits = |one: &&Shortcut| is_alike(&one.name) || one.long_label.iter().any(is_alike);
        self.all()
            .filter(|one| one.is_visible)
            .filter(fits)
            .collect()
    }

    /// The error reads the same for a hidden shortcut as for one that does not exist.
    fn only<'a>(&'a self, wanted: &str, found: Vec<&'a Shortcut>) -> Result<&'a Shortcut> {
        if let [only] = found[..] {
            return Ok(only);
        }
        let advice = if self.scope.is_everything() {
            "Nothing was done. List the shortcuts to see what there is."
        } else {
            "Nothing was done. Only those that SHORTCUTS_MCP_SHORTCUTS allows exist here."
        };
        let resolver = Resolver::new("shortcut", self.visible(), |it| &it.name).with_advice(advice);
        match &found[..] {
            [] => Err(resolver.none(wanted)),
            [first, ..] if first.id.is_some() => {
                resolver.with_ids(Shortcut::key).only(wanted, found)
            }
            _ => resolver.only(wanted, found).map_err(|mut error| {
                error.message += " This macOS gives no ids, so if their names are the same, \
                    ask the user to rename one.";
                error
            }),
        }
    }

    /// Returns the shortcuts with exactly this id, label or name, even if they are hidden.
    pub fn lookup(&self, wanted: &str) -> impl Iterator<Item = &Shortcut> + use<'_> {
        let key = fold(wanted);
        // An id wins over a name that looks like one.
        let by_id = is_uuid(&key).then(|| self.by_id().get(&key)).flatten();
        let by_id = by_id.or_else(|| self.by_label.get(&key));
        let by_name = || {
            let first = self.by_name.get(&key)?;
            let all = self.duplicates.get(first).map(Vec::as_slice);
            Some(all.unwrap_or(slice::from_ref(first)))
        };
        let positions = by_id.map(slice::from_ref).or_else(by_name);
        let positions = positions.unwrap_or_default().iter();
        positions.map(|&position| &self.shortcuts[position])
    }

    fn by_id(&self) -> &HashMap<String, usize> {
        self.by_id.get_or_init(|| {
            let entry = |(position, one): (_, &Shortcut)| Some((fold(one.id.as_ref()?), position));
            self.all().enumerate().filter_map(entry).collect()
        })
    }
}

impl Names for Library {
    fn current(&self, name: &str, id: Option<&str>) -> Option<(&str, Option<&str>)> {
        let only = |key: &str| {
            let mut found = self.lookup(key);
            found.next().filter(|_| found.next().is_none())
        };
        let unchanged = || self.lookup(name).find(|one| one.id.as_deref() == id);
        let by_id = id.and_then(|id| unchanged().or_else(|| only(id)));
        let shortcut = by_id.or_else(|| only(name))?;
        Some((shortcut.label(), shortcut.id.as_deref()))
    }

    fn is_visible(&self, name: &str) -> bool {
        self.scope.includes(name, None, None)
            || self.lookup(name).any(|shortcut| shortcut.is_visible)
    }
}
