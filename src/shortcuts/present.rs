//! Turns what a shortcut returned into a result.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use serde_json::Value;

use super::items::{Item, Returned};
use super::listing::Shortcut;
use super::{Shortcuts, images};
use crate::action::{Context, Output};
use crate::policy::FileRules;
use crate::task::blocking;
use crate::text::quoted;

/// Shortcuts clears this folder when it likes, and the file rules close it to other processes.
const SHORTCUTS_TEMPORARY: &str = "Library/Group Containers/group.com.apple.shortcuts/Temporary";
/// Opening a file in another app's folder can wait on a macOS prompt.
const FILES_DEADLINE: Duration = Duration::from_secs(30);

impl Shortcuts {
    pub(super) async fn present(
        &self,
        shortcut: &Shortcut,
        returned: Returned,
        context: &Context,
    ) -> Output {
        let Returned { mut items, notes } = returned;
        let mut output = Output::default().with_notes(notes);
        if items.iter().any(|item| matches!(item, Item::File(_))) {
            let reading =
                tokio::time::timeout(FILES_DEADLINE, self.read_files(&mut items, &mut output));
            if !matches!(
                context.cancel.run_until_cancelled(reading).await,
                Some(Ok(()))
            ) {
                output.notes.push(
                    "The returned files were not opened in time, so they are given by path only."
                        .to_owned(),
                );
            }
        }
        let mut values: Vec<Value> = items.into_iter().map(Item::into_json).collect();
        output.value = if values.len() > 1 {
            Value::Array(values)
        } else {
            values.pop().unwrap_or_default()
        };
        let name = quoted(&shortcut.name);
        if output.value.is_null() {
            let hint = "If it should return something, end it with the \"Stop and Output\" action.";
            output
                .notes
                .insert(0, format!("{name} ran and returned no output. {hint}"));
        } else if output.value == "" {
            output
                .notes
                .insert(0, format!("{name} ran and returned empty text."));
        }
        output
    }

    async fn read_files(&self, items: &mut [Item], output: &mut Output) {
        let temporary = self.system.home().join(SHORTCUTS_TEMPORARY);
        let mut paths = Vec::new();
        for item in items {
            let Item::File(path) = item else { continue };
            if path.starts_with(&temporary) {
                let (files, original) = (Arc::clone(&self.files), path.clone());
                if let Ok(Some(copy)) = blocking(move || keep_copy(&files, &original)).await {
                    *path = copy;
                }
            }
            paths.push(path.clone());
        }
        images::attach(&self.system, paths, output).await;
    }
}

fn keep_copy(files: &FileRules, original: &Path) -> Option<PathBuf> {
    let folder = files.result_folder().ok()?;
    fs::copy(original, folder.path().join(original.file_name()?)).ok()?;
    Some(folder.keep().join(original.file_name()?))
}
