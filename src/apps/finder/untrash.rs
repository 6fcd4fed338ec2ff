//! `finder.untrash`, with which an undo takes items out of the Trash. Finder fetches them, since
//! the Trash cannot be read without Full Disk Access.

use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::item::{cannot, children};
use super::mark::name_in_trash;
use super::{UNTRASH, disk, session};
use crate::action::{Action, Context, Planned};
use crate::apps::kit::{Batch, Edit, Editor, Mac, ReadBack, made_file};
use crate::error::{Error, Result};
use crate::macos::Backoff;
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::files::{expand_full, shown};
use crate::policy::{Content, Effect, Plan};
use crate::task::blocking;
use crate::text::quoted;

pub fn action(mac: &Arc<Mac>) -> Action {
    let description = "Put trashed files back.";
    Action::new(UNTRASH, Effect::Write, description, mac, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    items: Vec<Trashed>,
}

#[derive(Deserialize, JsonSchema)]
struct Trashed {
    id: String,
    /// Where it was.
    path: String,
    /// When it was last edited, in seconds since 1970.
    modified: i64,
}

#[derive(Serialize, JsonSchema)]
pub struct Restored {
    path: String,
}

struct Change {
    item: Trashed,
    to: PathBuf,
}

async fn plan(mac: Arc<Mac>, input: Input, context: Context) -> Result<Planned<Batch<Restored>>> {
    let names = Vec::from_iter(input.items.iter().map(|it| it.path.clone()));
    let (files, home) = (Arc::clone(&mac.files), mac.system.home().to_owned());
    let prepare = move |item: Trashed| -> Result<Change> {
        let to = files.destination(&expand_full(&item.path, &home)?)?;
        Ok(Change { item, to })
    };
    let changes = blocking(move || Vec::from_iter(input.items.into_iter().map(prepare))).await?;
    let edit = Edit::new(names, changes)?;
    let places = Vec::from_iter(edit.changes().map(|it| it.to.clone()));
    let mut plan = Plan::new(Effect::Write, "Take files out of the Trash");
    for place in &places {
        plan.add_target("Item", shown(place));
        mac.add_sharing_effects(&mut plan, place, &context).await?;
    }
    Ok(plan.returns(Content::Own).commit(async move {
        let mac = &*mac;
        let open = |context: Context| async move {
            let session = session(mac, &context).await?;
            Result::Ok(Fetcher { session, context })
        };
        edit.apply(&context, open).await
    }))
}

impl Change {
    fn in_trash(&self) -> Result<Path> {
        let name = name_in_trash(&self.item.id).ok_or_else(not_in_trash)?;
        Ok(Path::app().to("trash.items").named(name))
    }
}

fn not_in_trash() -> Error {
    Error::not_found("It is no longer in the Trash.")
}

struct Fetcher {
    session: Session,
    context: Context,
}

impl Editor for Fetcher {
    type Change = Change;
    type Done = Restored;

    /// Once the Trash has been emptied, another item can have the same name there.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        let read = Op::get(change.in_trash()?.to("modification date"));
        let date = match self.session.try_one(read).await? {
            Ok(date) => date.date(),
            Err(error) if error.is_missing_object() => return Err(not_in_trash()),
            Err(error) => return Err(error.explain("Finder")),
        };
        // Finder gives whole seconds, and may round either way.
        let is_same = date.is_some_and(|it| (it.as_second() - change.item.modified).abs() <= 1);
        self.context.check_untouched(&change.item.id, || is_same)?;
        let to = change.to.clone();
        blocking(move || disk::check_free(&to)).await??;
        Ok(true)
    }

    /// The item may have another name in the Trash, which its old folder may have in use. So Finder
    /// moves it to a new folder, from which a rename that cannot overwrite gives it its place.
    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let folder = change.to.parent().unwrap_or(&change.to).to_owned();
        let make = move || {
            let made = TempDir::with_prefix_in("Back from the Trash ", &folder);
            made.map(TempDir::keep).map_err(cannot("write in", &folder))
        };
        let staging = blocking(make).await??;
        let fetched = self.fetch(change, &staging).await;
        blocking(move || {
            let _ = fs::remove_file(staging.join(".DS_Store"));
            // Only an empty folder can be removed in this way, so the item is never lost with it.
            match (fetched, fs::remove_dir(&staging)) {
                (Err(error), Err(_)) => Err(Error::outcome_unknown(format!(
                    "{error} Look for it in {}.",
                    quoted(&shown(&staging))
                ))),
                (fetched, _) => fetched,
            }
        })
        .await?
    }

    /// The rename has confirmed that the item is in its place.
    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Restored>> {
        let (to, path) = (change.to.clone(), shown(&change.to));
        let inverse = blocking(move || made_file(&to)).await?;
        let inverse = inverse.formerly(&change.item.id);
        Ok(ReadBack::Applied(Restored { path }, inverse))
    }
}

impl Fetcher {
    async fn fetch(&mut self, change: &Change, staging: &std::path::Path) -> Result<()> {
        let folder = Value::File(staging.to_string_lossy().into_owned());
        let fetch = Op::command("move", Some(change.in_trash()?.into()), [("to", folder)]);
        self.session.one(fetch).await?;
        // Finder can answer before it has finished.
        let mut backoff = Backoff::default();
        while backoff.wait().await {
            let (staging, to) = (staging.to_owned(), change.to.clone());
            let place = move || {
                let arrived = children(&staging)?.pop();
                arrived.map(|item| disk::rename(&item, &to)).transpose()
            };
            if blocking(place).await??.is_some() {
                return Ok(());
            }
        }
        Err(Error::failed(
            "Finder reported no error, but did not take it out of the Trash.",
        ))
    }
}
