//! `finder.open` and `finder.reveal`, and how much opening a file may do.

use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::selection;
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Mac, changed_meanwhile};
use crate::documents::reader::extension_of;
use crate::error::Result;
use crate::policy::files::shown;
use crate::policy::risk::is_executable;
use crate::policy::{Effect, Plan};
use crate::task::blocking;

const DEADLINE: Duration = Duration::from_secs(30);
/// The extensions of files that opening only shows. Any app can claim another extension, and do
/// anything with such a file.
const DOCUMENTS: &str = "txt text md markdown log csv tsv json rtf rtfd pdf doc docx odt xls xlsx ods ppt pptx odp \
    pages numbers key png jpg jpeg gif heic heif tif tiff bmp webp psd mov mp4 m4v mp3 m4a wav aiff aac flac";

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Open a file in its usual app, or a folder in Finder.";
    Action::new("finder.open", Effect::Write, description, mac, plan)
        .keywords("document pdf double click")
}

pub fn reveal_action(mac: &Arc<Mac>) -> Action {
    let description = "Show a file in a Finder window.";
    Action::new(
        "finder.reveal",
        Effect::Write,
        description,
        mac,
        plan_reveal,
    )
    .keywords("enclosing containing highlight")
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// A full path, or `selected`.
    pub path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Shown {
    path: String,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Shown>> {
    let content = selection::content_of([&input.path]);
    let given = selection::one(&mac, input.path, &context).await?;
    let (path, effect) = judge(&mac, given).await?;
    let mut plan = Plan::new(
        effect,
        match effect {
            Effect::Script => "Open something that could run a program",
            Effect::Unknown => "Open a kind of file that its app may act on",
            _ => "Open a file or folder",
        },
    );
    plan.add_target("Open", shown(&path))
        .changes_items(0)
        .returns(content);
    Ok(plan.commit(async move {
        if judge(&mac, shown(&path)).await? != (path.clone(), effect) {
            return Err(changed_meanwhile());
        }
        hand_over(&mac, None, &path).await
    }))
}

async fn plan_reveal(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Shown>> {
    let content = selection::content_of([&input.path]);
    let given = selection::one(&mac, input.path, &context).await?;
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.browsable(&given)).await??;
    let mut plan = Plan::new(Effect::Write, "Show a file in Finder");
    plan.add_target("File", shown(&path))
        .changes_items(0)
        .returns(content);
    Ok(plan.commit(async move { hand_over(&mac, Some("-R"), &path).await }))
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

/// The effect of opening the item at this real path.
pub fn effect_of_opening(path: &Path) -> Effect {
    let extension = extension_of(path);
    let is_document = DOCUMENTS.split(' ').any(|known| known == extension);
    let may_run = path
        .metadata()
        .is_ok_and(|meta| meta.is_file() && meta.permissions().mode() & 0o111 != 0);
    // "Always Open With" can tie one file to Terminal, whatever its name.
    let has_own_app =
        rustix::fs::getxattr(path, "com.apple.LaunchServices.OpenWith", &mut [0u8; 0]).is_ok();
    // Every file on a memory stick is marked as executable, so the mark on a document is ignored.
    if is_executable(path) || may_run && (has_own_app || !is_document) {
        Effect::Script
    } else if !has_own_app && (is_document || extension.is_empty() && path.is_dir()) {
        Effect::Write
    } else {
        Effect::Unknown
    }
}

async fn hand_over(mac: &Mac, flag: Option<&str>, path: &Path) -> Result<Output<Shown>> {
    let open = mac.system.program("open").args(flag).arg(path);
    let finished = open.run_change(DEADLINE).await?;
    finished.require_success("macOS could not open it")?;
    Ok(Output::new(Shown { path: shown(path) }).with_inverse(Inverse::NOTHING))
}
