//! `finder.put_back` and `finder.discard`, with which an undo reverses a move and a creation.

use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::edit::{self, Change, Outcome, Paths, Route, check_made_file};
use super::item::Entry;
use super::mark::{Mark, name_in_trash};
use super::transfer::route_between;
use super::{MOVE, PUT_BACK, RENAME, TRASH};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::{Batch, DISCARD, Mac};
use crate::documents::reader::name_of;
use crate::error::{Error, ErrorKind, Result};
use crate::policy::files::{expand_full, shown};
use crate::policy::{Content, Effect};
use crate::text::quoted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Give files their old names and folders.";
    Action::new(PUT_BACK, Effect::Write, description, mac, plan).undo_only()
}

pub fn discard_action(mac: &Arc<Mac>) -> Action {
    let description = "Move files that a call made to the Trash.";
    Action::new(DISCARD, Effect::Write, description, mac, plan_discard).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    items: Vec<Moved>,
}

/// Only what the change altered is given, so that a later change of the other stays.
#[derive(Deserialize, JsonSchema)]
struct Moved {
    path: String,
    folder: Option<String>,
    name: Option<String>,
    mark: Mark,
}

#[derive(Deserialize, JsonSchema)]
pub struct DiscardInput {
    paths: Vec<String>,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Batch<Outcome>>> {
    let is_move = input.items.iter().any(|it| it.folder.is_some());
    let names = Vec::from_iter(input.items.iter().map(|it| it.path.clone()));
    let paths = Paths::expand(&mac, names, &context).await?;
    let prepare = move |mac: &Mac, given: &str, context: &Context| {
        let item = input.items.iter().find(|it| it.path == given);
        item.ok_or_else(|| gone(given))?.prepare(mac, context)
    };
    let summary = "Put files back".to_owned();
    let mut planned = edit::plan(paths, prepare, summary, Content::Own, mac, context).await?;
    (planned.plan_mut()).acts_as(if is_move { MOVE } else { RENAME });
    Ok(planned)
}

impl Moved {
    fn prepare(&self, mac: &Mac, context: &Context) -> Result<Change> {
        let Entry { path, meta } = Entry::at(still_at(mac, &self.path)?)?;
        context.check_untouched(&self.path, || self.mark.state(&Mark::of(&meta), &path))?;
        let name = self.name.clone().unwrap_or_else(|| name_of(&path));
        let to = mac.files.destination(&match &self.folder {
            Some(folder) => expand_full(folder, mac.system.home())?.join(name),
            None => path.with_file_name(name),
        })?;
        let route = route_between(&path, &to)?;
        Change::vet(&mac.files, path, Some(to), route, &context.cancel)
    }
}

async fn plan_discard(
    mac: Arc<Mac>,
    input: DiscardInput,
    context: Context,
) -> Result<Planned<Batch<Outcome>>> {
    let paths = Paths::expand(&mac, input.paths, &context).await?;
    let prepare = |mac: &Mac, given: &str, context: &Context| {
        let path = still_at(mac, given)?;
        check_made_file(&path, context)?;
        Change::vet(&mac.files, path, None, Route::Discard, &context.cancel)
    };
    let summary = "Move files to the Trash".to_owned();
    let mut planned = edit::plan(paths, prepare, summary, Content::Own, mac, context).await?;
    planned.plan_mut().acts_as(TRASH);
    Ok(planned)
}

/// Returns the path of the item that has this id in the journal.
fn still_at(mac: &Mac, id: &str) -> Result<PathBuf> {
    if name_in_trash(id).is_some() {
        return Err(Error::not_found("It has been moved to the Trash since."));
    }
    match mac.files.entry(id) {
        Ok(path) if shown(&path) == id => Ok(path),
        Err(error) if error.kind != ErrorKind::NotFound => Err(error),
        _ => Err(gone(id)),
    }
}

fn gone(id: &str) -> Error {
    Error::not_found(format!("It is no longer at {}.", quoted(id)))
}
