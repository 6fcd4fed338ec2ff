//! Adding to the profile, taking out of it, and finding what an edit changed.

use std::collections::HashSet;

use super::{
    Interests, Preferences, Profile, ProfileChange, append, comparable, is_default, keep_newest,
    tidy_purpose,
};
use crate::store::Names;

impl Profile {
    pub fn add(&mut self, mut change: ProfileChange) {
        for (name, added) in change.annotations {
            let purposes = &mut self.annotations.entry(name).or_default().purposes;
            let tidied = added.purposes.iter().map(|purpose| tidy_purpose(purpose));
            append(purposes, tidied.collect());
            keep_newest(purposes);
        }
        let own = plain_lists(&mut self.context, &mut self.preferences);
        for (list, added) in own.zip(plain_lists(&mut change.context, &mut change.preferences)) {
            append(list, std::mem::take(added));
        }
        for (label, steps) in change.preferences.workflow_patterns {
            // A pattern is a sequence, so the steps of one change may repeat each other.
            let pattern = self.preferences.workflow_patterns.entry(label).or_default();
            let known: HashSet<_> = pattern.iter().map(|step| comparable(step)).collect();
            let is_new = |step: &String| !known.contains(&comparable(step));
            pattern.extend(steps.into_iter().filter(is_new));
        }
    }

    /// Returns what was removed, as a change that puts it back. An empty list under a shortcut or a
    /// pattern removes all of its entries.
    pub fn remove(&mut self, change: &ProfileChange, names: &dyn Names) -> ProfileChange {
        let mut removed = ProfileChange::default();
        for (name, unwanted) in &change.annotations {
            let Some(annotation) = self.annotations.get_mut(name) else {
                continue;
            };
            let purposes = match &unwanted.purposes[..] {
                [] => std::mem::take(&mut annotation.purposes),
                some => take(&mut annotation.purposes, some),
            };
            if is_default(annotation) {
                self.annotations.remove(name);
            }
            if !purposes.is_empty() {
                removed
                    .annotations
                    .entry(name.clone())
                    .or_default()
                    .purposes = purposes;
            }
        }
        let (mut context, mut preferences) = (change.context.clone(), change.preferences.clone());
        let lists = plain_lists(&mut self.context, &mut self.preferences)
            .zip(plain_lists(&mut context, &mut preferences))
            .zip(plain_lists(&mut removed.context, &mut removed.preferences));
        for ((list, unwanted), taken) in lists {
            *taken = take(list, unwanted);
        }
        for (label, unwanted) in &change.preferences.workflow_patterns {
            let Some(pattern) = self.preferences.workflow_patterns.get_mut(label) else {
                continue;
            };
            let steps = match &unwanted[..] {
                [] => Vec::from_iter(pattern.extract_if(.., |step| names.is_visible(step))),
                some => take(pattern, some),
            };
            if pattern.is_empty() {
                self.preferences.workflow_patterns.remove(label);
            }
            if !steps.is_empty() {
                removed
                    .preferences
                    .workflow_patterns
                    .insert(label.clone(), steps);
            }
        }
        removed
    }

    /// Returns what this profile has and `other` lacks.
    pub fn minus(&self, other: &Self) -> ProfileChange {
        let (mut own, mut other) = (self.clone(), other.clone());
        own.annotations.retain(|name, annotation| {
            take(&mut annotation.purposes, other.purposes(name));
            annotation.unknown.clear();
            !annotation.purposes.is_empty()
        });
        own.preferences.workflow_patterns.retain(|label, steps| {
            take(
                steps,
                other.patterns().get(label).map_or(&[], Vec::as_slice),
            );
            !steps.is_empty()
        });
        let lists = plain_lists(&mut own.context, &mut own.preferences);
        for (list, known) in lists.zip(plain_lists(&mut other.context, &mut other.preferences)) {
            take(list, known);
        }
        own.context.unknown.clear();
        own.preferences.unknown.clear();
        ProfileChange {
            annotations: own.annotations,
            context: own.context,
            preferences: own.preferences,
        }
    }
}

/// Returns the lists that are not under a shortcut's name or a pattern's label.
fn plain_lists<'a>(
    context: &'a mut Interests,
    preferences: &'a mut Preferences,
) -> impl Iterator<Item = &'a mut Vec<String>> {
    [
        &mut context.current_projects,
        &mut context.focus_areas,
        &mut preferences.favorite_shortcuts,
    ]
    .into_iter()
}

/// Removes the unwanted texts from `list`, and returns them as it spelt them.
fn take(list: &mut Vec<String>, unwanted: &[String]) -> Vec<String> {
    let unwanted: HashSet<_> = unwanted.iter().map(|text| comparable(text)).collect();
    list.extract_if(.., |text| unwanted.contains(&comparable(text)))
        .collect()
}
