//! `finder.copy` and `finder.move`.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::changes;
use super::changes::{Change, Changes, Route};
use super::item;
use super::item::{Entry, shown};
use super::naming::checked_name;
use super::{COPY, TRASH, trash};
use crate::action::{Context, Planned};
use crate::apps::kit::Mac;
use crate::documents::reader::name_of;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::FileRules;
use crate::policy::files::expand as expand_path;
use crate::task::blocking;
use crate::text::{given, quoted};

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

pub async fn copy(mac: Arc<Mac>, input: CopyInput, context: Context) -> Result<Planned> {
    plan(mac, input, Route::Copy, context).await
}

pub async fn relocate(mac: Arc<Mac>, input: MoveInput, context: Context) -> Result<Planned> {
    let MoveInput {
        paths,
        folder,
        name,
    } = input;
    given(&folder).ok_or_else(|| Error::bad_input("Give the `folder` to move them to."))?;
    plan(
        mac,
        CopyInput {
            paths,
            folder,
            name,
        },
        Route::Rename,
        context,
    )
    .await
}

async fn plan(mac: Arc<Mac>, input: CopyInput, route: Route, context: Context) -> Result<Planned> {
    let paths = changes::paths(&mac, input.paths, &context).await?;
    let name = given(&input.name).map(checked_name).transpose()?;
    if name.is_some() && paths.len() > 1 {
        return Err(Error::bad_input("`name` is for one item."));
    }
    blocking(move || {
        let folder = given(&input.folder)
            .map(|folder| item::folder(&mac, folder))
            .transpose()?;
        let transfer = Transfer {
            mac: &mac,
            context: &context,
            folder,
            name,
            route,
        };
        let changes = Changes::new(paths, &mut |path| transfer.prepare(path))?;
        let verb = if route == Route::Copy { "Copy" } else { "Move" };
        let mut summary = match &transfer.folder {
            Some(folder) => format!("{verb} files to \"{}\"", shown(folder)),
            None => "Duplicate files".to_owned(),
        };
        summary.extend(transfer.name.map(|name| format!(", as \"{name}\"")));
        let crosses_disks = changes.uses(Route::Trash);
        let mut plan = changes.into_plan(summary, mac, context);
        if crosses_disks {
            plan.acts_as(COPY).acts_as(TRASH);
        }
        Ok(plan)
    })
    .await?
}

struct Transfer<'a> {
    mac: &'a Mac,
    context: &'a Context,
    folder: Option<PathBuf>,
    name: Option<String>,
    route: Route,
}

impl Transfer<'_> {
    fn prepare(&self, given: &str) -> Result<Change> {
        let files = &self.mac.files;
        let path = match self.route {
            Route::Copy => files.existing(given),
            _ => files.entry(given),
        };
        let home = self.mac.system.home();
        let spelt = expand_path(given, home);
        let is_trashed = spelt
            .as_ref()
            .is_ok_and(|spelt| spelt.starts_with(home.join(".Trash")));
        let path = path.map_err(|error| match error.kind {
            ErrorKind::Refused if is_trashed => Error::refused(
                "Refused: only the user can take something out of the Trash, with Put Back in Finder.",
            ),
            _ => error,
        })?;
        // The copy of what a link leads to has the link's name.
        let spelt = spelt?;
        let named = if spelt.is_symlink() { &spelt } else { &path };
        let to = files.destination(&match (&self.folder, &self.name) {
            (Some(folder), Some(name)) => folder.join(name),
            (Some(folder), None) => folder.join(name_of(named)),
            (None, Some(name)) => named.with_file_name(name),
            (None, None) => free_twin(named),
        })?;
        if to.symlink_metadata().is_ok() {
            return Err(FileRules::taken(&shown(&to)));
        }
        if to.starts_with(&path) {
            return Err(Error::bad_input(format!(
                "{} cannot go inside itself.",
                quoted(given)
            )));
        }
        let disk = |path: &Path| Entry::at(path.to_owned()).map(|entry| entry.meta.dev());
        let mut route = self.route;
        if route == Route::Rename && disk(to.parent().unwrap_or(&to))? != disk(&path)? {
            trash::refuse_link(&path)?;
            route = Route::Trash;
        }
        Change::vet(files, path, Some(to), route, &self.context.cancel)
    }
}

/// `a copy.txt`, then `a copy 2.txt`, as Finder names them.
fn free_twin(path: &Path) -> PathBuf {
    let name = name_of(path);
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut twin, mut number) = (path.with_file_name(format!("{stem} copy{extension}")), 1);
    while twin.symlink_metadata().is_ok() {
        number += 1;
        twin.set_file_name(format!("{stem} copy {number}{extension}"));
    }
    twin
}
