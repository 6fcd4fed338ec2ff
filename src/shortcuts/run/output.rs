//! Turns what a shortcut returned into a call's result: its value, its images and our notes.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use serde_json::Value;

use super::items::{Item, Returned};
use crate::action::{Context, Image, Output};
use crate::apps::kit::Mac;
use crate::documents::images::{image_type, show};
use crate::macos::System;
use crate::policy::FileRules;
use crate::shortcuts::library::Shortcut;
use crate::task::blocking;
use crate::text::{counted, quoted};

/// Shortcuts clears this folder when it likes, and the file rules close it to other processes.
const SHORTCUTS_TEMPORARY: &str = "Library/Group Containers/group.com.apple.shortcuts/Temporary";
/// Opening a file in another app's folder can wait on a macOS prompt.
const FILES_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_IMAGES: usize = 6;

pub async fn present(
    mac: &Mac,
    shortcut: &Shortcut,
    returned: Returned,
    context: &Context,
) -> Output {
    let Returned { mut items, notes } = returned;
    let mut output = Output::default().with_notes(notes);
    if items.iter().any(|item| matches!(item, Item::File(_))) {
        let reading = tokio::time::timeout(FILES_TIMEOUT, read_files(mac, &mut items, &mut output));
        let read = context.cancel.run_until_cancelled(reading).await;
        if !matches!(read, Some(Ok(()))) {
            let note =
                "The returned files were not opened in time, so they are given by path only.";
            output.notes.push(note.to_owned());
        }
    }
    let mut values: Vec<Value> = items.into_iter().map(Item::into_json).collect();
    output.value = if values.len() > 1 {
        Value::Array(values)
    } else {
        values.pop().unwrap_or_default()
    };
    let emptiness = match &output.value {
        Value::Null => {
            "no output. If it should return something, end it with the \"Stop and Output\" action"
        }
        Value::String(text) if text.is_empty() => "empty text",
        _ => return output,
    };
    let note = format!("{} ran and returned {emptiness}.", quoted(&shortcut.name));
    output.notes.insert(0, note);
    output
}

async fn read_files(mac: &Mac, items: &mut [Item], output: &mut Output) {
    let temporary = mac.system.home().join(SHORTCUTS_TEMPORARY);
    let mut paths = Vec::new();
    for item in items {
        let Item::File(path) = item else { continue };
        if path.starts_with(&temporary) {
            let (files, original) = (Arc::clone(&mac.files), path.clone());
            if let Ok(Some(copy)) = blocking(move || keep_copy(&files, &original)).await {
                *path = copy;
            }
        }
        paths.push(path.clone());
    }
    attach_images(&mac.system, paths, output).await;
}

fn keep_copy(files: &FileRules, original: &Path) -> Option<PathBuf> {
    let folder = files.result_folder().ok()?;
    fs::copy(original, folder.path().join(original.file_name()?)).ok()?;
    Some(folder.keep().join(original.file_name()?))
}

/// Shows the model the images among `files`, within the size that clients accept.
async fn attach_images(system: &System, files: Vec<PathBuf>, output: &mut Output) {
    let (images, unreadable) = blocking(|| find_images(files)).await.unwrap_or_default();
    if let Some(cause) = unreadable {
        output.notes.push(format!(
            "A returned file cannot be read here ({cause}). Have the shortcut save it to a folder, or set SHORTCUTS_MCP_RUNNER=cli."
        ));
    }
    let share = Image::BUDGET_BYTES / images.len().clamp(1, MAX_IMAGES);
    for (path, mime_type) in images.iter().take(MAX_IMAGES) {
        output
            .images
            .extend(show(system, path, mime_type, share).await);
    }
    if output.images.len() < images.len() {
        let left_out = counted(images.len() - output.images.len(), "image");
        output.notes.push(format!(
            "Too large or too many to show: {left_out}, given by path only."
        ));
    }
}

/// Returns the images among `files`, and the error if any file could not be opened.
fn find_images(files: Vec<PathBuf>) -> (Vec<(PathBuf, &'static str)>, Option<io::Error>) {
    let (mut images, mut unreadable) = (Vec::new(), None);
    for path in files {
        match image_type(&path) {
            Ok(mime_type) => images.extend(mime_type.map(|mime_type| (path, mime_type))),
            Err(cause) => unreadable = Some(cause),
        }
    }
    (images, unreadable)
}
