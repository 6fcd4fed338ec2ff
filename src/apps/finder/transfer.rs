//! `finder.copy`, `finder.move` and `finder.rename`, which decide where each item goes.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::disk::{duplicate_path, duplicate_paths};
use super::edit::{self, Change, FileEditor, Outcome, Paths, Route, checked_name};
use super::item::{self, Entry};
use super::{COPY, MOVE, RENAME, selection};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::{Batch, Mac, Undo, apply_one, has_appeared_since};
use crate::documents::reader::name_of;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::files::shown;
use crate::policy::{Effect, FileRules, Plan};
use crate::task::blocking;
use crate::text::{fold, given, quoted};

type Transfers = Planned<Batch<Outcome>>;

pub fn copy_action(mac: &Arc<Mac>) -> Action {
    let description = "Copy files or folders. Nothing is overwritten.";
    Action::new(COPY, Effect::Write, description, mac, plan_copy)
        .keywords("duplicate backup drive usb")
}

pub fn move_action(mac: &Arc<Mac>) -> Action {
    let description = "Move files or folders to another folder on a disk. Nothing is overwritten.";
    Action::new(MOVE, Effect::Write, description, mac, plan_move)
        .keywords("desktop downloads documents drive tidy")
}

pub fn rename_action(mac: &Arc<Mac>) -> Action {
    let description = "Rename a file or folder.";
    Action::new(RENAME, Effect::Write, description, mac, plan_rename).keywords("filename extension")
}

#[derive(Deserialize, JsonSchema)]
pub struct CopyInput {
    /// Full paths, or `selected`.
    paths: Vec<String>,
    /// An existing folder. By default, each copy goes beside its original.
    #[serde(default)]
    folder: String,
    /// Another name, with its extension, for one item.
    #[serde(default)]
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct MoveInput {
    /// Full paths, or `selected`.
    paths: Vec<String>,
    /// An existing folder.
    folder: String,
    /// Another name, with its extension, for one item.
    #[serde(default)]
    name: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct RenameInput {
    /// A full path, or `selected`.
    path: String,
    /// The whole new name, with its extension.
    name: String,
}

#[derive(Serialize, JsonSchema)]
pub struct Renamed {
    path: String,
    #[serde(flatten)]
    undo: Undo<Named>,
}

#[derive(Serialize, JsonSchema)]
struct Named {
    name: String,
}

async fn plan_rename(
    mac: Arc<Mac>,
    input: RenameInput,
    context: Context,
) -> Result<Planned<Renamed>> {
    let mut name = checked_name(&input.name)?;
    let content = selection::content_of([&input.path]);
    let given = selection::one(&mac, input.path, &context).await?;
    let (files, cancel) = (Arc::clone(&mac.files), context.cancel.clone());
    let prepare = move || {
        let from = files.entry(&given)?;
        // The name as it was read is no new name, although it may have spaces at its ends.
        if input.name == name_of(&from) {
            name = input.name;
        }
        let to = files.destination(&from.with_file_name(&name))?;
        // Most disks ignore case, so there the new spelling finds the item itself.
        if fold(&name) != fold(&name_of(&from)) && to.symlink_metadata().is_ok() {
            return Err(FileRules::taken(&shown(&to)));
        }
        Ok((
            Change::vet(&files, from, Some(to), Route::Rename, &cancel)?,
            name,
        ))
    };
    let (change, name) = blocking(prepare).await??;
    let from = change.from.clone();
    let mut plan = Plan::new(Effect::Write, "Rename a file or folder");
    plan.add_target("Item", shown(&from))
        .add_target("New name", &name)
        .returns(content);
    edit::declare_sharing(&mut plan, vec![change.clone()], &mac, &context).await?;
    Ok(plan.commit(async move {
        let output = apply_one(FileEditor::new(&mac, context), change).await?;
        let previous = Some(name_of(&from)).filter(|old| *old != name);
        Ok(output.map(|_| Renamed {
            path: shown(&from.with_file_name(name)),
            undo: Undo::of(previous.map(|name| Named { name })),
        }))
    }))
}

async fn plan_copy(mac: Arc<Mac>, input: CopyInput, context: Context) -> Result<Transfers> {
    plan(mac, input, Route::Copy, context).await
}

async fn plan_move(mac: Arc<Mac>, input: MoveInput, context: Context) -> Result<Transfers> {
    given(&input.folder).ok_or_else(|| Error::bad_input("Give the `folder` to move them to."))?;
    let input = CopyInput {
        paths: input.paths,
        folder: input.folder,
        name: input.name,
    };
    plan(mac, input, Route::Rename, context).await
}

async fn plan(
    mac: Arc<Mac>,
    input: CopyInput,
    route: Route,
    context: Context,
) -> Result<Transfers> {
    let content = selection::content_of(&input.paths);
    let paths = Paths::expand(&mac, input.paths, &context).await?;
    let name = given(&input.name).map(checked_name).transpose()?;
    if name.is_some() && paths.names.len() > 1 {
        return Err(Error::bad_input("`name` is for one item."));
    }
    let files = Arc::clone(&mac.files);
    let find = move || given(&input.folder).map(|it| item::folder(&files, it));
    let folder = blocking(find).await?.transpose()?;
    let verb = if route == Route::Copy { "Copy" } else { "Move" };
    let mut summary = match &folder {
        Some(folder) => format!("{verb} files to \"{}\"", shown(folder)),
        None => "Duplicate files".to_owned(),
    };
    summary.extend(name.as_ref().map(|name| format!(", as \"{name}\"")));
    let attempt = context.doubtful_attempt().filter(|_| route == Route::Copy);
    let each = move |mac: &Mac, path: &str, context: &Context| {
        prepare(mac, path, &folder, &name, route, attempt, context)
    };
    edit::plan(paths, each, summary, content, mac, context).await
}

/// Decides where one item goes, and whether it can get there by a rename. `attempt` is when the
/// same copy was tried before, with an unknown outcome.
fn prepare(
    mac: &Mac,
    given: &str,
    folder: &Option<PathBuf>,
    name: &Option<String>,
    mut route: Route,
    attempt: Option<Timestamp>,
    context: &Context,
) -> Result<Change> {
    let files = &mac.files;
    let path = match route {
        Route::Copy => files.existing(given),
        _ => files.entry(given),
    };
    let spelt = files.locate(given)?;
    let is_trashed = spelt.starts_with(mac.system.home().join(".Trash"));
    let path = path.map_err(|error| match error.kind {
        ErrorKind::Refused if is_trashed => Error::refused(
            "Refused: the Trash is closed. An undo takes out what finder.trash put there, and the \
            user can take out the rest with Put Back in Finder.",
        ),
        _ => error,
    })?;
    // The copy of what a link leads to has the link's name.
    let named = if spelt.is_symlink() { &spelt } else { &path };
    let to = files.destination(&match (folder, name) {
        (Some(folder), Some(name)) => folder.join(name),
        (Some(folder), None) => folder.join(name_of(named)),
        (None, Some(name)) => named.with_file_name(name),
        (None, None) => duplicate_path(named),
    })?;
    let is_duplicate = folder.is_none() && name.is_none();
    if let Some(time) = attempt {
        let places = match is_duplicate {
            true => Vec::from_iter(duplicate_paths(named).take_while(|it| it.exists())),
            false => vec![to.clone()],
        };
        for place in places.iter().filter(|it| has_appeared_since(it, time)) {
            let to = Some(files.destination(place)?);
            let change = Change::vet(files, path.clone(), to, route, &context.cancel)?;
            if let Some(done) = change.if_copied(&context.cancel) {
                return Ok(done);
            }
        }
    }
    if !is_duplicate && to.symlink_metadata().is_ok() {
        return Err(FileRules::taken(&shown(&to)));
    }
    if to.starts_with(&path) {
        return Err(Error::bad_input(format!(
            "{} cannot go inside itself.",
            quoted(given)
        )));
    }
    if route == Route::Rename {
        route = route_between(&path, &to)?;
    }
    let named_after = is_duplicate.then(|| named.clone());
    let mut change = Change::vet(files, path, Some(to), route, &context.cancel)?;
    change.named_after = named_after;
    Ok(change)
}

/// Returns how a move gets to `to`, whose folder an undo may have yet to put back.
pub fn route_between(from: &Path, to: &Path) -> Result<Route> {
    let disk = |path: &Path| Entry::at(path.to_owned()).map(|entry| entry.meta.dev());
    let folder = to.ancestors().skip(1).find(|it| it.exists());
    Ok(match disk(folder.unwrap_or(to))? == disk(from)? {
        true => Route::Rename,
        false => Route::Trash,
    })
}
