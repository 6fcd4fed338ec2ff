//! `finder.rename` and `finder.create_folder`.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::changes::{Change, Route};
use super::item::{cannot, shown};
use super::{disk, selection};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader::{extension_of, name_of};
use crate::error::{Error, Result};
use crate::policy::files::expand as expand_path;
use crate::policy::{Effect, FileRules};
use crate::task::blocking;
use crate::text::{fold, is_invisible, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct RenameInput {
    /// A full path, or `selected`.
    path: String,
    /// The whole new name, with its extension.
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct FolderInput {
    /// Such as ~/Documents/Taxes/2026. Missing folders above it are made too.
    path: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Created {
    path: String,
    /// It was there already.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    path: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    unchanged: bool,
    previous: Option<Named>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    name: String,
}

pub async fn rename(mac: Arc<Mac>, input: RenameInput, context: Context) -> Result<Planned> {
    let name = checked_name(&input.name)?;
    let given = selection::one(&mac, input.path, &context).await?;
    let resolve = move || {
        let from = mac.files.entry(&given)?;
        let to = mac.files.destination(&from.with_file_name(&name))?;
        // Most disks ignore case, so there the new spelling finds the item itself.
        let is_itself = fold(&name) == fold(&name_of(&from));
        if !is_itself && to.symlink_metadata().is_ok() {
            return Err(FileRules::taken(&shown(&to)));
        }
        let (files, cancel) = (&mac.files, &context.cancel);
        let change = Change::vet(files, from, Some(to.clone()), Route::Rename, cancel)?;
        Ok((change.source.path, to))
    };
    let planned = blocking(resolve.clone()).await??;
    let mut plan = Planned::legacy_draft(Effect::Write, "Rename a file or folder");
    plan.targets = vec![
        ("Item", shown(&planned.0)),
        ("New name", name_of(&planned.1)),
    ];
    plan.items_changed = 1;
    let commit = move || {
        if resolve()? != planned {
            return Err(Error::failed(
                "Its folder was replaced in the meantime, so it was left alone.",
            ));
        }
        let (from, to) = planned;
        let unchanged = from == to;
        if !unchanged {
            disk::rename(&from, &to)?;
        }
        let note = extension_note(&from, &to);
        let name = name_of(&from);
        let renamed = Renamed {
            path: shown(&to),
            unchanged,
            previous: (!unchanged).then_some(Named { name }),
        };
        Ok(Output::of(&renamed).with_notes(note))
    };
    Ok(plan.committing(async { blocking(commit).await? }))
}

pub async fn create_folder(mac: Arc<Mac>, input: FolderInput, _: Context) -> Result<Planned> {
    let path = expand_path(&input.path, mac.system.home())?;
    let files = Arc::clone(&mac.files);
    let path = blocking(move || files.destination(&path)).await??;
    let mut plan = Planned::legacy_draft(Effect::Write, "Create a folder");
    plan.targets.push(("Folder", shown(&path)));
    mac.files.judge_write(&mut plan, &path, None);
    let commit = move || {
        let path = mac.files.destination(&path)?;
        let existed = path.symlink_metadata().is_ok();
        if existed && !path.is_dir() {
            return Err(FileRules::taken(&shown(&path)));
        }
        fs::create_dir_all(&path).map_err(cannot("create", &path))?;
        Ok(Output::of(&Created {
            path: shown(&path),
            existed,
        }))
    };
    Ok(plan.committing(async { blocking(commit).await? }))
}

/// For an item that is now at `to`.
pub fn extension_note(from: &Path, to: &Path) -> Option<String> {
    let (old, new) = (extension_of(from), extension_of(to));
    (old != new && to.is_file()).then(|| {
        let note = "Its extension changed, so another app may open it. Its content is as before.";
        if new.is_empty() {
            let whole = quoted(&format!("{}.{old}", name_of(to)));
            format!("{note} Unless you meant to drop the extension, rename it to {whole}.")
        } else {
            note.to_owned()
        }
    })
}

pub fn checked_name(given: &str) -> Result<String> {
    let name = given.trim();
    if ["", ".", ".."].contains(&name)
        || name.contains(|c: char| c == '/' || c.is_control() || is_invisible(c))
    {
        return Err(Error::bad_input(format!(
            "{} is not a name. Give one without slashes or invisible characters.",
            quoted(given)
        )));
    }
    Ok(name.to_owned())
}
