//! Adding to the profile, and taking out of it.

use std::collections::HashSet;

use super::{
    Annotation, Profile, ProfileChange, append, is_default, keep_newest, sameness, tidy_purpose,
};
use crate::store::Names;

impl Profile {
    pub fn add(&mut self, change: ProfileChange) {
        for (name, added) in change.annotations {
            let purposes = &mut self.annotations.entry(name).or_default().purposes;
            append(
                purposes,
                added
                    .purposes
                    .iter()
                    .map(|purpose| tidy_purpose(purpose))
                    .collect(),
            );
            keep_newest(purposes);
        }
        append(
            &mut self.context.current_projects,
            change.context.current_projects,
        );
        append(&mut self.context.focus_areas, change.context.focus_areas);
        append(
            &mut self.preferences.favorite_shortcuts,
            change.preferences.favorite_shortcuts,
        );
        for (label, steps) in change.preferences.workflow_patterns {
            // A pattern is a sequence, so the steps of one change may repeat each other.
            let pattern = self.preferences.workflow_patterns.entry(label).or_default();
            let known: HashSet<_> = pattern.iter().map(|step| sameness(step)).collect();
            pattern.extend(
                steps
                    .into_iter()
                    .filter(|step| !known.contains(&sameness(step))),
            );
        }
    }

    /// Returns what went, in the form that puts it back. An empty list under a shortcut or a
    /// pattern stands for all that it has.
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
                removed.annotations.insert(
                    name.clone(),
                    Annotation {
                        purposes,
                        ..Annotation::default()
                    },
                );
            }
        }
        removed.context.current_projects = take(
            &mut self.context.current_projects,
            &change.context.current_projects,
        );
        removed.context.focus_areas =
            take(&mut self.context.focus_areas, &change.context.focus_areas);
        removed.preferences.favorite_shortcuts = take(
            &mut self.preferences.favorite_shortcuts,
            &change.preferences.favorite_shortcuts,
        );
        for (label, unwanted) in &change.preferences.workflow_patterns {
            let Some(pattern) = self.preferences.workflow_patterns.get_mut(label) else {
                continue;
            };
            let visible: Vec<_> = pattern
                .iter()
                .filter(|step| names.is_visible(step))
                .cloned()
                .collect();
            let steps = take(
                pattern,
                if unwanted.is_empty() {
                    &visible
                } else {
                    unwanted
                },
            );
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
}

fn take(list: &mut Vec<String>, unwanted: &[String]) -> Vec<String> {
    let unwanted: HashSet<_> = unwanted.iter().map(|text| sameness(text)).collect();
    list.extract_if(.., |text| unwanted.contains(&sameness(text)))
        .collect()
}
