//! The library at one moment, and how a name is matched in it.

use std::collections::hash_map::Entry as Slot;
use std::slice;
use std::sync::OnceLock;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::entry::Entry;
use super::marks::{created_name, is_wrapper};
use super::scope::Scope;
use crate::error::{Error, Result};
use crate::policy::{Effect, ShortcutUse};
use crate::store::Names;
use crate::text::rank;
use crate::text::{fold, is_uuid, quoted};

#[derive(Debug, Clone)]
pub struct Shortcut {
    pub name: String,
    /// None on macOS 12.
    pub id: Option<String>,
    /// Its name and id, if another shortcut has that name too.
    long_label: Option<String>,
    pub(super) is_visible: bool,
    pub(super) is_wrapper: bool,
}

#[derive(Default)]
pub struct Listing {
    shortcuts: Vec<Shortcut>,
    /// The first with each folded name.
    by_name: HashMap<String, usize>,
    /// By the first of several with one name, all of them.
    namesakes: HashMap<usize, Vec<usize>>,
    /// Those, by their folded labels.
    by_label: HashMap<String, usize>,
    /// Most calls never look an id up.
    by_id: OnceLock<HashMap<String, usize>>,
    scope: Scope,
}

/// From [`Shortcut::key`] to the name of its folder.
pub type Folders = HashMap<String, String>;

impl Shortcut {
    /// The id where there is one: a name fails for duplicates and for some accents.
    pub fn key(&self) -> &str {
        self.id.as_ref().unwrap_or(&self.name)
    }

    /// The name, followed by the id if another shortcut has that name too.
    pub fn label(&self) -> &str {
        self.long_label.as_ref().unwrap_or(&self.name)
    }

    /// When a name is added twice, either copy may get a number after it.
    pub(super) fn was_added_as(&self, name: &str) -> bool {
        let unnumbered = self.name.trim_end_matches(|c: char| c.is_ascii_digit());
        let has_mark = name.ends_with(']');
        fold(if has_mark { unnumbered } else { &self.name }) == fold(name)
    }

    pub fn used(&self, takes_input: bool) -> ShortcutUse {
        ShortcutUse {
            name: self.name.clone(),
            id: self.id.clone(),
            takes_input,
        }
    }
}

impl Listing {
    pub fn new(
        entries: Vec<Entry>,
        folders: &Folders,
        scope: Scope,
        wrapper_ids: &HashSet<String>,
    ) -> Self {
        let mut by_name = HashMap::with_capacity(entries.len());
        let mut namesakes: HashMap<usize, Vec<usize>> = HashMap::new();
        let mut shortcuts = Vec::with_capacity(entries.len());
        for (position, entry) in entries.into_iter().enumerate() {
            let folder = folders.get(entry.key()).map(String::as_str);
            let Entry { name, id } = entry;
            match by_name.entry(fold(&name)) {
                Slot::Vacant(slot) => _ = slot.insert(position),
                Slot::Occupied(slot) => {
                    let first = *slot.get();
                    let all = namesakes.entry(first).or_insert_with(|| vec![first]);
                    all.push(position);
                }
            }
            let has_mark = is_wrapper(&name);
            shortcuts.push(Shortcut {
                // A renamed wrapper is unlisted, but can be named, so that running it says why not.
                is_visible: !has_mark && scope.includes(&name, id.as_deref(), folder),
                is_wrapper: has_mark || id.as_ref().is_some_and(|id| wrapper_ids.contains(id)),
                long_label: None,
                name,
                id,
            });
        }
        let mut by_label = HashMap::new();
        for &position in namesakes.values().flatten() {
            let twin = &mut shortcuts[position];
            twin.long_label = twin.id.as_ref().map(|id| format!("{} ({id})", twin.name));
            by_label.extend(twin.long_label.as_ref().map(|own| (fold(own), position)));
        }
        Self {
            shortcuts,
            by_name,
            namesakes,
            by_label,
            by_id: OnceLock::new(),
            scope,
        }
    }

    /// Hidden ones too.
    pub fn all(&self) -> impl Iterator<Item = &Shortcut> {
        self.shortcuts.iter()
    }

    /// Hidden or not.
    pub fn added_as(&self, name: &str) -> Option<&Shortcut> {
        let numbered = || self.all().find(|shortcut| shortcut.was_added_as(name));
        self.lookup(name).next().or_else(numbered)
    }

    /// Whether a new shortcut with this name would exist for the assistant.
    pub fn would_show(&self, name: &str) -> bool {
        self.scope.includes(name, None, None)
    }

    pub fn visible(&self) -> impl Iterator<Item = &Shortcut> {
        self.all().filter(|one| one.is_visible && !one.is_wrapper)
    }

    /// As [`Self::resolve_exactly`], but `Hi` also means our own `Hi [read]` if it means no other.
    pub fn resolve(&self, wanted: &str) -> Result<&Shortcut> {
        let is_visible = |one: &&Shortcut| one.is_visible;
        if self.lookup(wanted).any(|one| one.is_visible) {
            return self.resolve_exactly(wanted);
        }
        let marked = Effect::ALL.map(|effect| created_name(wanted.trim(), effect));
        let created = marked.iter().flat_map(|name| self.lookup(name));
        match created.filter(is_visible).collect::<Vec<_>>()[..] {
            [only] => Ok(only),
            _ => Err(self.miss(wanted)),
        }
    }

    /// Exactly one shortcut, or an error that offers the candidates.
    pub fn resolve_exactly(&self, wanted: &str) -> Result<&Shortcut> {
        let found: Vec<_> = self
            .lookup(wanted)
            .filter(|shortcut| shortcut.is_visible)
            .collect();
        match found[..] {
            [only] => Ok(only),
            [] => Err(self.miss(wanted)),
            _ => {
                let ids: Vec<_> = found.iter().filter_map(|twin| twin.id.as_deref()).collect();
                let advice = match &ids[..] {
                    [] => "This macOS gives no ids, so ask the user to rename one.".to_owned(),
                    _ => format!("Give one of these ids as the name: {}.", ids.join(", ")),
                };
                Err(Error::bad_input(format!(
                    "{} shortcuts are called {}, so nothing was done. {advice}",
                    found.len(),
                    quoted(wanted)
                )))
            }
        }
    }

    pub(super) fn lookup(&self, wanted: &str) -> impl Iterator<Item = &Shortcut> + use<'_> {
        let key = fold(wanted);
        // An id wins over a name that looks like one.
        let by_id = is_uuid(&key).then(|| self.by_id().get(&key)).flatten();
        let by_id = by_id.or_else(|| self.by_label.get(&key));
        let by_name = || {
            let first = self.by_name.get(&key)?;
            let all = self.namesakes.get(first).map(Vec::as_slice);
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

    /// Reads the same for a hidden shortcut as for one that does not exist.
    fn miss(&self, wanted: &str) -> Error {
        let visible: Vec<_> = self.visible().collect();
        let nearest = rank::nearest(
            wanted,
            visible.iter().map(|shortcut| shortcut.name.as_str()),
        );
        let labels: Vec<_> = nearest
            .into_iter()
            .map(|index| quoted(visible[index].label()))
            .collect();
        let advice = match &labels[..] {
            [] => "List the shortcuts to see what there is.".to_owned(),
            _ => format!("Did you mean {}?", labels.join(" or ")),
        };
        let among = if self.scope.is_everything() {
            ""
        } else {
            " among those that SHORTCUTS_MCP_SHORTCUTS allows"
        };
        Error::not_found(format!(
            "There is no shortcut {}{among}, so nothing was done. {advice}",
            quoted(wanted)
        ))
    }
}

impl Names for Listing {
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
