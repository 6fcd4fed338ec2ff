//! `SHORTCUTS_MCP_SHORTCUTS`: the only shortcuts that exist for the assistant.

use std::collections::HashSet;

use crate::policy::ShortcutUse;
use crate::text::fold_look_alikes;

#[derive(Clone, Default)]
pub struct Scope {
    names_and_ids: HashSet<String>,
    folders: HashSet<String>,
}

impl Scope {
    pub fn new(entries: &[String]) -> Self {
        let mut scope = Self::default();
        for entry in entries {
            match entry.strip_suffix("/*") {
                Some(folder) => scope.folders.insert(fold_look_alikes(folder)),
                None => scope.names_and_ids.insert(fold_look_alikes(entry)),
            };
        }
        scope
    }

    pub fn is_everything(&self) -> bool {
        self.names_and_ids.is_empty() && self.folders.is_empty()
    }

    pub fn needs_folders(&self) -> bool {
        !self.folders.is_empty()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.folders.contains(&fold_look_alikes(folder))
    }

    pub fn includes(&self, name: &str, id: Option<&str>, folder: Option<&str>) -> bool {
        self.is_everything()
            || ShortcutUse::spellings(name, id).any(|key| self.names_and_ids.contains(&key))
            || folder.is_some_and(|folder| self.has_folder(folder))
    }
}
