//! Purposes, favourites and context, in the TypeScript server's shape. Unknown keys are kept.

mod edits;
pub mod file;

use std::collections::{BTreeMap, HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Names;
use crate::text::{fold, json_text, shorten};

const MAX_PURPOSES: usize = 8;
const MAX_PURPOSE_CHARS: usize = 300;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Profile {
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    annotations: BTreeMap<String, Annotation>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    context: Interests,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    preferences: Preferences,
    /// This maps each name above to its id, so that the entries can follow a rename.
    #[serde(skip_serializing_if = "is_default")]
    shortcut_ids: BTreeMap<String, String>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

/// What a caller adds to the profile or removes from it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[schemars(description = "")]
pub struct ProfileChange {
    /// By shortcut name.
    #[serde(skip_serializing_if = "is_default")]
    annotations: BTreeMap<String, Annotation>,
    #[serde(skip_serializing_if = "is_default")]
    context: Interests,
    #[serde(skip_serializing_if = "is_default")]
    preferences: Preferences,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Annotation {
    #[serde(deserialize_with = "texts")]
    purposes: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Interests {
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    current_projects: Vec<String>,
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    focus_areas: Vec<String>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "kebab-case")]
struct Preferences {
    #[serde(deserialize_with = "texts", skip_serializing_if = "is_default")]
    favorite_shortcuts: Vec<String>,
    #[serde(deserialize_with = "or_default", skip_serializing_if = "is_default")]
    workflow_patterns: BTreeMap<String, Vec<String>>,
    #[serde(flatten)]
    #[schemars(skip)]
    unknown: Map<String, Value>,
}

impl Profile {
    pub fn purposes(&self, shortcut: &str) -> &[String] {
        self.annotations
            .get(shortcut)
            .map_or(&[], |annotation| &annotation.purposes)
    }

    pub fn all_purposes(&self) -> impl Iterator<Item = (&str, &[String])> {
        let all = self.annotations.iter();
        all.map(|(name, annotation)| (name.as_str(), annotation.purposes.as_slice()))
    }

    pub fn favorites(&self) -> &[String] {
        &self.preferences.favorite_shortcuts
    }

    pub fn patterns(&self) -> &BTreeMap<String, Vec<String>> {
        &self.preferences.workflow_patterns
    }

    /// Returns true if recording this purpose would change nothing.
    pub fn knows(&self, shortcut: &str, id: Option<&str>, purpose: &str) -> bool {
        let wanted = comparable(&tidy_purpose(purpose));
        self.shortcut_ids.get(shortcut).map(String::as_str) == id
            && self
                .purposes(shortcut)
                .iter()
                .any(|known| comparable(known) == wanted)
    }

    /// Returns a copy without the ids, and without the shortcuts that the assistant may not see.
    pub fn shown(&self, names: &dyn Names) -> Self {
        let mut shown = self.clone();
        shown.shortcut_ids.clear();
        shown.annotations.retain(|name, _| names.is_visible(name));
        shown
            .preferences
            .name_lists()
            .for_each(|list| list.retain(|name| names.is_visible(name)));
        // The TypeScript server listed a favourite again each time it was added.
        dedupe(&mut shown.preferences.favorite_shortcuts);
        shown
    }

    /// Maps each stored name that has changed in the library to its current name.
    fn renames(&self, names: &dyn Names) -> HashMap<String, String> {
        let rename = |name: &String| {
            let (current, _) =
                names.current(name, self.shortcut_ids.get(name).map(String::as_str))?;
            (current != name).then(|| (name.clone(), current.to_owned()))
        };
        self.shortcuts().filter_map(rename).collect()
    }

    fn rename(&mut self, renames: &HashMap<String, String>) {
        rename(&mut self.annotations, &mut self.preferences, renames);
        let ids: Vec<_> = renames
            .iter()
            .filter_map(|(old, new)| Some((new.clone(), self.shortcut_ids.remove(old)?)))
            .collect();
        self.shortcut_ids.extend(ids);
    }

    /// Gives an id to each name that `id_of` knows, and drops the ids of names no longer used.
    fn bind_ids(&mut self, id_of: impl Fn(&str) -> Option<String>) {
        let mut known = std::mem::take(&mut self.shortcut_ids);
        for name in mentioned(&self.annotations, &self.preferences) {
            if let Some(id) = id_of(name).or_else(|| known.remove(name)) {
                self.shortcut_ids.insert(name.clone(), id);
            }
        }
    }

    fn shortcuts(&self) -> impl Iterator<Item = &String> {
        mentioned(&self.annotations, &self.preferences)
    }
}

impl ProfileChange {
    pub fn purpose(shortcut: &str, purpose: &str) -> Self {
        let annotation = Annotation {
            purposes: vec![purpose.to_owned()],
            ..Annotation::default()
        };
        Self {
            annotations: [(shortcut.to_owned(), annotation)].into(),
            ..Self::default()
        }
    }

    pub fn is_empty(&self) -> bool {
        is_default(self)
    }

    pub fn shortcuts(&self) -> impl Iterator<Item = &String> {
        mentioned(&self.annotations, &self.preferences)
    }

    pub fn rename(&mut self, renames: &HashMap<String, String>) {
        rename(&mut self.annotations, &mut self.preferences, renames);
    }
}

impl Preferences {
    fn name_lists(&mut self) -> impl Iterator<Item = &mut Vec<String>> {
        self.workflow_patterns
            .values_mut()
            .chain([&mut self.favorite_shortcuts])
    }
}

fn mentioned<'a>(
    annotations: &'a BTreeMap<String, Annotation>,
    preferences: &'a Preferences,
) -> impl Iterator<Item = &'a String> {
    annotations
        .keys()
        .chain(&preferences.favorite_shortcuts)
        .chain(preferences.workflow_patterns.values().flatten())
}

fn rename(
    annotations: &mut BTreeMap<String, Annotation>,
    preferences: &mut Preferences,
    renames: &HashMap<String, String>,
) {
    // All are taken out before any is put back, since two shortcuts may have swapped names.
    let moved: Vec<_> = renames
        .iter()
        .filter_map(|(old, new)| Some((new, annotations.remove(old)?)))
        .collect();
    for (name, annotation) in moved {
        let merged = annotations.entry(name.clone()).or_default();
        append(&mut merged.purposes, annotation.purposes);
        keep_newest(&mut merged.purposes);
        merged.unknown.extend(annotation.unknown);
    }
    for name in preferences.name_lists().flatten() {
        if let Some(new) = renames.get(name) {
            name.clone_from(new);
        }
    }
}

/// Returns a key that is equal for texts that differ only in case or spacing.
fn comparable(text: &str) -> String {
    fold(text).split_whitespace().collect::<Vec<_>>().join(" ")
}

fn tidy_purpose(purpose: &str) -> String {
    shorten(purpose.trim(), MAX_PURPOSE_CHARS)
}

fn append(list: &mut Vec<String>, added: Vec<String>) {
    list.extend(added.into_iter().filter(|text| !text.trim().is_empty()));
    dedupe(list);
}

fn dedupe(list: &mut Vec<String>) {
    let mut seen = HashSet::new();
    list.retain(|text| seen.insert(comparable(text)));
}

fn keep_newest(purposes: &mut Vec<String>) {
    purposes.drain(..purposes.len().saturating_sub(MAX_PURPOSES));
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

fn or_default<'de, D: Deserializer<'de>, T: Default + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// Someone who edits the file may write one text where a list belongs.
fn texts<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Ok(match Value::deserialize(deserializer)? {
        Value::Null => Vec::new(),
        Value::Array(items) => items.into_iter().map(json_text).collect(),
        single => vec![json_text(single)],
    })
}
