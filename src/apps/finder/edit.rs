//! Copies, moves, renames and trashes items. Each is vetted for the plan, and again just before it
//! changes.

use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::disk::{self, Contents};
use super::item::Entry;
use super::{COPY, MOVE, RENAME, TRASH, selection, session};
use crate::action::{Context, Inverse, Planned};
use crate::apps::kit::{Batch, Edit, Editor, Mac, ReadBack, check_batch_size, is_selected};
use crate::documents::reader::{extension_of, name_of};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Value};
use crate::policy::files::{add_sharing, shown};
use crate::policy::risk::is_alias;
use crate::policy::{Content, Effect, FileRules, Plan};
use crate::task::blocking;
use crate::text::{is_invisible, quoted};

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
    pub from: PathBuf,
    /// Where the item or its copy goes, or `None` if the item only goes to the Trash.
    pub to: Option<PathBuf>,
    pub route: Route,
    /// For a duplicate, the path that it is named after. Its own name may be any that is free.
    pub named_after: Option<PathBuf>,
    /// The disk and inode of the item, which tell whether another has taken its place.
    identity: (u64, u64),
    /// What the item holds. This is left empty for a rename that cannot expose anything inside.
    contents: Contents,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Rename,
    Copy,
    /// Trashes the item. A move to another disk copies it first.
    Trash,
}

impl Change {
    /// Applies the file rules to all that `path` holds, and returns the change. `path` and `to`
    /// must already have passed those rules.
    pub fn vet(
        files: &FileRules,
        path: PathBuf,
        to: Option<PathBuf>,
        route: Route,
        cancel: &CancellationToken,
    ) -> Result<Self> {
        if route == Route::Trash && is_link(&path) {
            return Err(Error::refused(format!(
                "{} is a link or an alias, and Finder might trash what it leads to. Ask the user \
                to remove it.",
                quoted(&shown(&path))
            )));
        }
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
                "Refused: {} holds hidden files, which this would copy or expose. The user can \
                allow its folder in SHORTCUTS_MCP_FOLDERS.",
                quoted(&shown(&path))
            )));
        }
        let Entry { path, meta } = Entry::at(path)?;
        Ok(Self {
            from: path,
            to,
            route,
            named_after: None,
            identity: (meta.dev(), meta.ino()),
            contents,
        })
    }

    fn outcome(&self) -> Outcome {
        let from = &self.from;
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

    fn inverse(&self) -> Inverse {
        let (from, name) = (&self.from, name_of(&self.from));
        match &self.to {
            Some(to) if to == from => Inverse::NOTHING,
            Some(to) if self.route == Route::Copy => trash_call(to),
            // Only the user can take an item out of the Trash.
            None => Inverse::Irreversible,
            // No action can restore a name with invisible characters, or with spaces at its ends.
            Some(_) if checked_name(&name).ok().as_ref() != Some(&name) => Inverse::Irreversible,
            Some(to) if to.parent() == from.parent() => {
                Inverse::call(RENAME, json!({"path": shown(to), "name": name}))
            }
            Some(to) => {
                let folder = from.parent().map(shown);
                let arguments = json!({"paths": [shown(to)], "folder": folder, "name": name});
                Inverse::call(MOVE, arguments)
            }
        }
    }

    /// Adds to an error from trashing the original that its copy was already made.
    fn explain(&self, error: Error) -> Error {
        let Some(to) = &self.to else { return error };
        let copied = format!("It was copied to {}", quoted(&shown(to)));
        let message = format!("{copied}, but the original may still be in place. {error}");
        Error::new(error.kind, message)
    }
}

/// The items of a call, with the selection in place of `selected`.
pub struct Paths {
    pub names: Vec<String>,
    /// Why `selected` is still among the names.
    selection_error: Option<Error>,
}

impl Paths {
    pub async fn expand(mac: &Mac, mut names: Vec<String>, context: &Context) -> Result<Self> {
        let mut selection_error = None;
        if let Some(at) = names.iter().position(|name| is_selected(name)) {
            match selection::paths(mac, context).await? {
                Ok(paths) => drop(names.splice(at..=at, paths)),
                Err(error) => selection_error = Some(error),
            }
        }
        check_batch_size(names.len())?;
        Ok(Self {
            names,
            selection_error,
        })
    }

    fn prepare(self, prepare: impl Fn(&str) -> Result<Change>) -> Result<Edit<Change>> {
        let changes = self.names.iter().map(|name| match &self.selection_error {
            Some(error) if is_selected(name) => Err(error.clone()),
            _ => prepare(name),
        });
        let changes = changes.collect();
        // A file and a link to it are copied from one path, but to two names.
        let edit = Edit::new(self.names, changes)?;
        Ok(edit.without_repeats(|it| (it.from.clone(), it.to.clone())))
    }
}

/// Plans the change that `prepare` gives for each item. That reads the disk, so it runs off the
/// runtime's thread.
pub async fn plan(
    paths: Paths,
    prepare: impl Fn(&Mac, &str, &Context) -> Result<Change> + Send + 'static,
    summary: String,
    content: Content,
    mac: Arc<Mac>,
    context: Context,
) -> Result<Planned<Batch<Outcome>>> {
    let (edit, mut plan, mac, context) = blocking(move || {
        let edit = paths.prepare(|path| prepare(&mac, path, &context))?;
        let plan = describe(&edit, summary, &mac.files);
        Result::Ok((edit, plan, mac, context))
    })
    .await??;
    let changes = edit.changes().cloned().collect();
    declare_sharing(&mut plan, changes, &mac, &context).await?;
    Ok(plan.returns(content).commit(async move {
        let mac = &*mac;
        let open = |context| async move { Ok(FileEditor::new(mac, context)) };
        edit.apply(&context, open).await
    }))
}

/// Makes the plan a send if it changes a shared folder or a server's disk. A new name is the
/// caller's text, so it also counts in a place that only may be shared.
pub async fn declare_sharing(
    plan: &mut Plan,
    mut changes: Vec<Change>,
    mac: &Mac,
    context: &Context,
) -> Result<()> {
    if plan.has(Effect::Send) {
        return Ok(());
    }
    changes.retain(|it| it.to.as_ref() != Some(&it.from));
    let left = changes.iter().filter(|it| it.route != Route::Copy);
    let reached = changes.iter().filter_map(|it| it.to.clone());
    let places = Vec::from_iter(left.map(|it| it.from.clone()).chain(reached));
    let mut is_shared = mac.is_any_shared(places, context).await?;
    for change in &changes {
        if let Some(to) = &change.to
            && !is_shared
            && change.named_after.is_none()
            && to.file_name() != change.from.file_name()
        {
            is_shared = mac.is_shared_document(to, context).await?;
        }
    }
    if is_shared {
        add_sharing(plan);
    }
    Ok(())
}

fn describe(edit: &Edit<Change>, summary: String, files: &FileRules) -> Plan {
    let (mut plan, mut items) = (Plan::new(Effect::Write, summary), 0);
    for change in edit.changes() {
        let (from, to, route) = (&change.from, &change.to, change.route);
        plan.add_items("Item", [shown(from)]);
        if let Some(to) = to {
            files.add_write_effects(&mut plan, to, Some(from));
        }
        if route == Route::Trash && to.is_some() {
            plan.acts_as(COPY).acts_as(TRASH);
        }
        items += match (route, to) {
            // Each file counts, since a single folder can hold thousands.
            (Route::Trash, None) => (change.contents.files + change.contents.closed).max(1),
            _ => 1,
        };
    }
    plan.changes_items(items);
    plan
}

pub struct FileEditor<'a> {
    mac: &'a Mac,
    context: Context,
    /// Set once macOS has kept us from controlling Finder.
    is_finder_withheld: bool,
}

impl<'a> FileEditor<'a> {
    pub fn new(mac: &'a Mac, context: Context) -> Self {
        Self {
            mac,
            context,
            is_finder_withheld: false,
        }
    }
}

impl Editor for FileEditor<'_> {
    type Change = Change;
    type Done = Outcome;

    /// A locked or withheld file does not halt the batch, since the next file may be fine.
    fn is_halted_by(&self, error: &Error) -> bool {
        match error.kind {
            ErrorKind::Permission => self.is_finder_withheld,
            _ => error.concerns_app(),
        }
    }

    /// Vets the item again, since a dialog may have been open for minutes, or the item's folder may
    /// have just moved.
    async fn is_current(&mut self, change: &mut Change) -> Result<bool> {
        let (files, cancel) = (Arc::clone(&self.mac.files), self.context.cancel.clone());
        let planned = change.clone();
        let vet_again = move || {
            let is_real = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
            let now = Change::vet(&files, planned.from, planned.to, planned.route, &cancel)?;
            let is_in_place = |path: &PathBuf| path.parent().is_some_and(is_real);
            let is_same = now.identity == planned.identity
                && now.to.iter().chain([&now.from]).all(is_in_place);
            let named_after = planned.named_after;
            Result::Ok((is_same, Change { named_after, ..now }))
        };
        let is_same;
        (is_same, *change) = blocking(vet_again).await??;
        Ok(is_same)
    }

    async fn write(&mut self, change: &mut Change) -> Result<()> {
        let (mac, context, from) = (self.mac, &self.context, change.from.clone());
        match change.to.clone() {
            Some(to) if to == from => return Ok(()),
            Some(to) if change.route == Route::Rename => {
                return blocking(move || disk::rename(&from, &to)).await?;
            }
            Some(to) => {
                let copy = disk::copy(&mac.system, &from, &to, change.contents, &context.cancel);
                let (copy, named_after) = (copy.await?, change.named_after.clone());
                change.to = Some(blocking(move || copy.keep(to, named_after.as_deref())).await??);
            }
            None => {}
        }
        if change.route == Route::Trash {
            let file = Value::File(from.to_string_lossy().into_owned());
            let delete = Op::command("delete", Some(file), []);
            let sent = async { session(mac, context).await?.one(delete).await };
            if let Err(error) = sent.await {
                self.is_finder_withheld = error.kind == ErrorKind::Permission;
                return Err(change.explain(error));
            }
        }
        Ok(())
    }

    /// [`disk`] confirms its own work, but Finder can answer before it has finished.
    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Outcome>> {
        let change = change.clone();
        blocking(move || {
            let is_gone = (change.from.symlink_metadata())
                .is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound);
            if change.route == Route::Trash && !is_gone {
                return ReadBack::Pending(change.explain(Error::failed(
                    "Finder reported no error, but it is still there. It may be locked or in use.",
                )));
            }
            let note = (change.to.as_ref()).and_then(|to| extension_note(&change.from, to));
            ReadBack::Noted(change.outcome(), change.inverse(), Vec::from_iter(note))
        })
        .await
    }
}

fn is_link(path: &Path) -> bool {
    path.is_symlink() || is_alias(path)
}

/// The inverse of making the item at `path`.
pub fn trash_call(path: &Path) -> Inverse {
    if is_link(path) {
        return Inverse::Irreversible;
    }
    Inverse::call(TRASH, json!({"paths": [shown(path)]}))
}

/// Returns a warning if a file's extension at `to` differs from its extension at `from`.
fn extension_note(from: &Path, to: &Path) -> Option<String> {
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
