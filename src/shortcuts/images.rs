//! Shows a result's image files to the model, within the size that clients accept.

use std::io;
use std::path::PathBuf;

use crate::action::{Image, Output};
use crate::documents::images::{image_type, show};
use crate::macos::System;
use crate::task::blocking;
use crate::text::counted;

const MAX_IMAGES: usize = 6;

pub async fn attach(system: &System, files: Vec<PathBuf>, output: &mut Output) {
    let (images, unreadable) = blocking(|| sort_out(files)).await.unwrap_or_default();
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

/// The images among `files`, and why one could not be opened, if so.
fn sort_out(files: Vec<PathBuf>) -> (Vec<(PathBuf, &'static str)>, Option<io::Error>) {
    let (mut images, mut unreadable) = (Vec::new(), None);
    for path in files {
        match image_type(&path) {
            Ok(mime_type) => images.extend(mime_type.map(|mime_type| (path, mime_type))),
            Err(cause) => unreadable = Some(cause),
        }
    }
    (images, unreadable)
}
