//! An app's identity, under every name that a caller or a rule may use for it.

use serde::{Deserialize, Serialize};

use crate::text::fold_look_alikes;

/// An app's name, bundle id and aliases. The record of a created shortcut stores this, so its
/// fields are part of the store's format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct App {
    pub name: String,
    pub bundle_id: String,
    /// The app's other names and bundle ids.
    pub aliases: Vec<String>,
}

impl App {
    pub fn new(name: &str, bundle_id: &str) -> Self {
        Self {
            name: name.to_owned(),
            bundle_id: bundle_id.to_owned(),
            aliases: Vec::new(),
        }
    }

    /// Returns Shortcuts and Shortcuts Events as one app, so that a rule about either covers both.
    pub fn shortcuts() -> Self {
        Self {
            aliases: vec!["Shortcuts Events".into(), "com.apple.shortcuts".into()],
            ..Self::new("Shortcuts", "com.apple.shortcuts.events")
        }
    }

    pub fn is_called(&self, name: &str) -> bool {
        let is_same = |own: &String| {
            if own.is_ascii() && name.is_ascii() {
                own.trim().eq_ignore_ascii_case(name.trim())
            } else {
                fold_look_alikes(own) == fold_look_alikes(name)
            }
        };
        let mut names = self.aliases.iter().chain([&self.name, &self.bundle_id]);
        names.any(is_same)
    }
}
