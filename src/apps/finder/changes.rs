//! The items of a copy, move or trashing: each is vetted for the plan, and again just before it changes.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use super::disk;
use super::disk::Contents;
use super::item::{Entry, shown};
use super::naming::extension_note;
use super::{selection, trash};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::Mac;
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::legacy::batch::{halts, require_any};
use crate::documents::reader::name_of;
use crate::error::{Error, Result};
use crate::policy::{Effect, FileRules};
use crate::task::blocking;
use crate::text::quoted;

const MAX_ITEMS: usize = 100;

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Outcome {
    /// What was copied or trashed.
    from: Option<String>,
    /// Where it, or its copy, is now.
    path: Option<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    trashed: bool,
    /// After a move.
    previous: Option<Origin>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Origin {
    folder: Option<String>,
    /// If it has another now.
    name: Option<String>,
}

/// What is to happen to one item.
#[derive(Clone)]
pub struct Change {
    pub source: Source,
    /// Without one, it only goes to the Trash.
    pub to: Option<PathBuf>,
    pub route: Route,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Rename,
    Copy,
    /// After making a copy, if there is somewhere to put one.
    Trash,
}

#[derive(Clone)]
pub struct Source {
    pub path: PathBuf,
    disk: u64,
    inode: u64,
    /// Not counted for a rename that needs no look inside.
    contents: Contents,
}

pub struct Changes {
    names: Vec<String>,
    changes: Vec<Result<Change>>,
}

impl Change {
    /// Both paths have passed the file rules. This applies them to all that `path` holds.
    pub fn vet(
        files: &FileRules,
        path: PathBuf,
        to: Option<PathBuf>,
        route: Route,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        let is_renamed = route == Route::Rename;
        let stays_closed = to
            .as_ref()
            .is_none_or(|to| is_renamed && files.keeps_closed(&path, to));
        let contents = if is_renamed && stays_closed {
            Contents::default()
        } else {
            Contents::of(&path, Some(files), cancel)?
        };
        if contents.closed > 0 && !stays_closed {
            return Err(Error::refused(format!(
                "Refused: {} holds hidden files, which this would copy or expose. The user can allow its folder in SHORTCUTS_MCP_FOLDERS.",
                quoted(&shown(&path))
            )));
        }
        let Entry { path, meta } = Entry::at(path)?;
        let source = Source {
            path,
            disk: meta.dev(),
            inode: meta.ino(),
            contents,
        };
        Ok(Self { source, to, route })
    }

    async fn make(&self, mac: &Mac, context: &Context) -> Result<()> {
        let (change, files, cancel) =
            (self.clone(), Arc::clone(&mac.files), context.cancel.clone());
        let contents = blocking(move || change.vet_again(&files, &cancel)).await??;
        let from = self.source.path.clone();
        let Some(to) = self.to.clone() else {
            return trash::send(mac, from, context).await;
        };
        if self.route == Route::Rename {
            return blocking(move || disk::rename(&from, &to)).await?;
        }
        disk::copy(&mac.system, &from, &to, contents, &context.cancel).await?;
        if self.route == Route::Trash {
            trash::send(mac, from, context).await.map_err(|error| {
                let to = quoted(&shown(&to));
                Error::new(
                    error.kind,
                    format!(
                        "It was copied to {to}, but the original may still be in place. {error}"
                    ),
                )
            })?;
        }
        Ok(())
    }

    fn outcome(&self) -> Outcome {
        let from = &self.source.path;
        let moved_to = self.to.as_ref().filter(|_| self.route != Route::Copy);
        Outcome {
            from: moved_to.is_none().then(|| shown(from)),
            path: self.to.as_deref().map(shown),
            trashed: self.route == Route::Trash,
            previous: moved_to.map(|to| Origin {
                folder: from.parent().map(shown),
                name: (to.file_name() != from.file_name()).then(|| name_of(from)),
            }),
        }
    }

    /// A dialog may have been open for minutes, and an earlier item may have held this one.
    fn vet_again(&self, files: &FileRules, cancel: &CancellationToken) -> Result<Contents> {
        let (path, to) = (self.source.path.clone(), self.to.clone());
        let now = Self::vet(files, path, to, self.route, cancel)?.source;
        let is_in_place = |path: &Path| {
            path.parent()
                .is_some_and(|folder| folder.canonicalize().is_ok_and(|real| real == folder))
        };
        if (now.disk, now.inode) != (self.source.disk, self.source.inode)
            || !is_in_place(&now.path)
            || !self.to.as_deref().is_none_or(is_in_place)
        {
            return Err(Error::failed(
                "It or its folder was replaced in the meantime, so it was left alone.",
            ));
        }
        Ok(now.contents)
    }
}

/// The paths of a call, with the selection in place of `selected`.
pub async fn paths(mac: &Mac, given: Vec<String>, context: &Context) -> Result<Vec<String>> {
    let paths = selection::expand(mac, given, context).await?;
    if paths.len() > MAX_ITEMS {
        return Err(Error::bad_input(format!(
            "Give at most {MAX_ITEMS} items in one call."
        )));
    }
    Ok(paths)
}

impl Changes {
    /// An error unless some change is possible.
    pub fn new(
        names: Vec<String>,
        prepare: &mut dyn FnMut(&str) -> Result<Change>,
    ) -> Result<Self> {
        let changes: Vec<_> = names.iter().map(|name| prepare(name)).collect();
        require_any(&names, &changes)?;
        Ok(Self { names, changes })
    }

    pub fn uses(&self, route: Route) -> bool {
        self.changes
            .iter()
            .flatten()
            .any(|change| change.route == route)
    }

    pub fn into_plan(self, summary: String, mac: Arc<Mac>, context: Context) -> Planned {
        let mut plan = Planned::legacy_draft(Effect::Write, summary);
        for Change { source, to, route } in self.changes.iter().flatten() {
            plan.targets.push(("Item", shown(&source.path)));
            if let Some(to) = to {
                mac.files.judge_write(&mut plan, to, Some(&source.path));
            }
            plan.items_changed += match (route, to) {
                (Route::Copy, _) => 0,
                // One folder can take a life's work to the Trash.
                (Route::Trash, None) => (source.contents.files + source.contents.closed).max(1),
                _ => 1,
            };
        }
        plan.committing(async move { self.commit(&mac, &context).await })
    }

    async fn commit(self, mac: &Mac, context: &Context) -> Result<Output> {
        let (mut made, mut notes) = (Vec::new(), Vec::new());
        for change in self.changes {
            context.report(format!("Item {} of {}", made.len() + 1, self.names.len()));
            made.push(match halts(&made).and(change) {
                Ok(change) => change.make(mac, context).await.map(|()| {
                    let to = change.to.as_deref();
                    notes.extend(to.and_then(|to| extension_note(&change.source.path, to)));
                    change.outcome()
                }),
                Err(error) => Err(error),
            });
        }
        Ok(Output::of(&Batch::of(&self.names, made)?).with_notes(notes))
    }
}
