//! `finder.open` and `finder.reveal`.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::item::shown;
use super::selection;
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader::extension_of;
use crate::error::{Error, Result};
use crate::policy::Effect;
use crate::policy::risk::is_executable;
use crate::task::blocking;

const DEADLINE: Duration = Duration::from_secs(30);
/// Opening these only shows them. Any app can claim another extension, and do anything with it.
const DOCUMENTS: &str = "txt text md markdown log csv tsv json rtf rtfd pdf doc docx odt xls xlsx ods ppt pptx odp \
    pages numbers key png jpg jpeg gif heic heif tif tiff bmp webp psd mov mp4 m4v mp3 m4a wav aiff aac flac";

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A full path, or `selected`.
    pub path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    path: String,
}

pub async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let given = selection::one(&mac, input.path, &context).await?;
    let (path, effect) = judge(&mac, given).await?;
    let mut plan = Planned::legacy_draft(
        effect,
        match effect {
            Effect::Script => "Open something that could run a program",
            Effect::Unknown => "Open a kind of file that its app may act on",
            _ => "Open a file or folder",
        },
    );
    plan.targets.push(("Open", shown(&path)));
    Ok(plan.committing(async move {
        if judge(&mac, shown(&path)).await? != (path.clone(), effect) {
            return Err(Error::refused(
                "The file changed in the meantime, so it was not opened.",
            ));
        }
        hand_over(&mac, None, &path).await
    }))
}

pub async fn reveal(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned> {
    let given = selection::one(&mac, input.path, &context).await?;
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.browsable(&given)).await??;
    let mut plan = Planned::legacy_draft(Effect::Write, "Show a file in Finder");
    plan.targets.push(("File", shown(&path)));
    Ok(plan.committing(async move { hand_over(&mac, Some("-R"), &path).await }))
}

async fn judge(mac: &Mac, given: String) -> Result<(PathBuf, Effect)> {
    let files = Arc::clone(&mac.files);
    blocking(move || {
        let path = files.browsable(&given)?;
        let effect = effect_of_opening(&path);
        Ok((path, effect))
    })
    .await?
}

/// For a real path.
pub fn effect_of_opening(path: &Path) -> Effect {
    let extension = extension_of(path);
    let is_document = DOCUMENTS.split(' ').any(|known| known == extension);
    let may_run = path
        .metadata()
        .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0);
    // "Always Open With" can tie one file to Terminal, whatever its name.
    let has_own_app =
        rustix::fs::getxattr(path, "com.apple.LaunchServices.OpenWith", &mut [0u8; 0]).is_ok();
    // Every file on a memory stick has the bit for running, so a document's is ignored.
    if is_executable(path) || may_run && (has_own_app || !is_document) {
        Effect::Script
    } else if !has_own_app && (is_document || extension.is_empty() && path.is_dir()) {
        Effect::Write
    } else {
        Effect::Unknown
    }
}

async fn hand_over(mac: &Mac, flag: Option<&str>, path: &Path) -> Result<Output> {
    let open = mac.system.program("open").args(flag).arg(path);
    let finished = open.run_change(DEADLINE).await?;
    if !finished.status.success() {
        let cause = finished.complaint();
        return Err(Error::failed(format!("macOS could not open it: {cause}")));
    }
    Ok(Output::of(&Shown { path: shown(path) }))
}
