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
use super::item::{Entry, cannot};
use super::mark::{Mark, id_in_trash};
use super::{COPY, PUT_BACK, TRASH, TRASH_SCRIPT, UNTRASH, selection, session};
use crate::action::{Context, Inverse, Planned, State};
use crate::apps::kit::{
    Batch, Edit, Editor, Mac, ReadBack, check_batch_size, file_state, is_selected, made_file,
};
use crate::documents::reader::{extension_of, name_of};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Step, Value};
use crate::policy::files::{add_sharing, shown};
use crate::policy::risk::is_alias;
use crate::policy::{Content, Effect, FileRules, Plan};
use crate::task::blocking;
use crate::text::{fold, is_invisible, quoted};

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
    /// When the item was last edited, in seconds since 1970.
    modified: i64,
    /// The name that Finder shows for the item in the Trash, once it is there.
    trashed_as: Option<String>,
    /// Whether an earlier attempt has made the copy already.
    is_done: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Route {
    Rename,
    Copy,
    /// Trashes the item. A move to another disk copies it first.
    Trash,
    /// Trashes an item that a call made. This does without Finder, as making it did.
    Discard,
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
            modified: meta.mtime(),
            trashed_as: None,
            is_done: false,
        })
    }

    /// Returns the change as done, if what is at its destination holds as much as the original.
    pub fn if_copied(mut self, cancel: &CancellationToken) -> Option<Self> {
        let to = self.to.as_ref().filter(|to| **to != self.from)?;
        self.is_done = Contents::of(to, None, cancel).ok()? == self.contents;
        self.is_done.then_some(self)
    }

    fn trashes(&self) -> bool {
        matches!(self.route, Route::Trash | Route::Discard)
    }

    fn outcome(&self) -> Outcome {
        let from = &self.from;
        let moved_to = self.to.as_ref().filter(|_| self.route != Route::Copy);
        Outcome {
            from: moved_to.is_none().then(|| shown(from)),
            path: self.to.as_deref().map(shown),
            trashed: self.trashes(),
            previous: moved_to.map(|to| Origin {
                folder: from.parent().map(shown),
                name: (to.file_name() != from.file_name()).then(|| name_of(from)),
            }),
        }
    }

    /// This blocks.
    fn inverse(&self) -> Inverse {
        let (from, name) = (&self.from, name_of(&self.from));
        let inverse = match &self.to {
            Some(to) if to == from => return Inverse::NOTHING,
            Some(to) if self.route == Route::Copy => return made_file(to),
            Some(to) => way_back(from, to),
            None => {
                let usual = name.replace(':', "/");
                let id = id_in_trash(self.trashed_as.as_ref().unwrap_or(&usual));
                let item = json!({"id": id, "path": shown(from), "modified": self.modified});
                Inverse::call(UNTRASH, json!({"items": [item]})).of(id, name, State::of(&true))
            }
        };
        inverse.formerly(shown(from)).batched("items")
    }

    /// Adds to an error from trashing the original that its copy was already made.
    fn explain(&self, error: Error) -> Error {
        let Some(to) = &self.to else { return error };
        let copied = format!("It was copied to {}", quoted(&shown(to)));
        let message = format!("{copied}, but the original may still be in place. {error}");
        Error::new(error.kind, message)
    }
}

/// Returns the inverse of a move or a rename. An edit of the item is no obstacle to it.
fn way_back(from: &Path, to: &Path) -> Inverse {
    let Ok(meta) = to.symlink_metadata() else {
        return Inverse::Irreversible;
    };
    let mark = Mark::of(&meta);
    let (mut item, mut fields) = (json!({"path": shown(to), "mark": mark}), vec!["is_same"]);
    if to.file_name() != from.file_name() {
        item["name"] = json!(name_of(from));
        fields.push("name");
    }
    if to.parent() != from.parent() {
        item["folder"] = json!(from.parent().map(shown));
        fields.push("folder");
    }
    let state = State::of_fields(&mark.state(&mark, to), fields);
    Inverse::call(PUT_BACK, json!({"items": [item]})).of(shown(to), name_of(from), state)
}

/// Fails unless an item that an undo is to remove is still as it was made. This blocks.
pub fn check_made_file(path: &Path, context: &Context) -> Result<()> {
    let state = file_state(path).map_err(cannot("look at", path))?;
    context.check_untouched(&shown(path), || state)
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
        if change.is_done {
            return Ok(true);
        }
        let (files, context) = (Arc::clone(&self.mac.files), self.context.clone());
        let planned = change.clone();
        let vet_again = move || {
            let is_real = |folder: &Path| folder.canonicalize().is_ok_and(|real| real == folder);
            // Most disks ignore case, so there a new spelling finds the item itself.
            let is_elsewhere = |to: &&PathBuf| fold(&shown(to)) != fold(&shown(&planned.from));
            match planned.to.as_ref().filter(is_elsewhere) {
                Some(to) if context.is_undo() => disk::check_free(to)?,
                None if planned.route == Route::Discard => {
                    check_made_file(&planned.from, &context)?
                }
                _ => {}
            }
            let cancel = &context.cancel;
            let now = Change::vet(&files, planned.from, planned.to, planned.route, cancel)?;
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
            Some(to) if to == from || change.is_done => return Ok(()),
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
            match sent.await {
                Ok(trashed) => change.trashed_as = name_in(&trashed),
                Err(error) => {
                    self.is_finder_withheld = error.kind == ErrorKind::Permission;
                    return Err(change.explain(error));
                }
            }
        } else if change.route == Route::Discard {
            change.trashed_as = discard(mac, &from, context).await?;
        }
        Ok(())
    }

    /// [`disk`] confirms its own work, but Finder can answer before it has finished.
    async fn read_back(&mut self, change: &Change) -> Result<ReadBack<Outcome>> {
        let (change, is_undo) = (change.clone(), self.context.is_undo());
        blocking(move || {
            let is_gone = (change.from.symlink_metadata())
                .is_err_and(|cause| cause.kind() == io::ErrorKind::NotFound);
            if change.trashes() && !is_gone {
                return ReadBack::Pending(change.explain(Error::failed(
                    "Finder reported no error, but it is still there. It may be locked or in use.",
                )));
            }
            let note = (change.to.as_ref()).and_then(|to| extension_note(&change.from, to));
            let mut notes = Vec::from_iter(note.filter(|_| !is_undo));
            notes.extend(change.is_done.then(|| {
                let name = quoted(&name_of(&change.from));
                format!("The earlier attempt had copied {name}, so it was not copied again.")
            }));
            ReadBack::Noted(change.outcome(), change.inverse(), notes)
        })
        .await
    }
}

fn is_link(path: &Path) -> bool {
    path.is_symlink() || is_alias(path)
}

/// Returns the name in Finder's reference to an item. The Trash renames an item whose name it has.
fn name_in(reference: &Value) -> Option<String> {
    match reference {
        Value::List(items) => name_in(items.first()?),
        Value::Object(path) => match path.0.last()? {
            Step::Name(name) => Some(name.clone()),
            _ => None,
        },
        _ => None,
    }
}

/// Trashes an item with no Apple event, and returns the name that Finder shows for it there.
async fn discard(mac: &Mac, path: &Path, context: &Context) -> Result<Option<String>> {
    let opening = (mac.engine).local_session("FileManager", Some(TRASH_SCRIPT), &context.cancel);
    let trash = Op::local("trash", json!({"path": path.to_string_lossy()})).changing();
    let answer = opening.await?.one(trash).await?;
    match answer.field("refusal").text() {
        Some(why) => Err(Error::failed(format!("It could not be trashed. {why}"))),
        None => Ok(answer.field("name").text().map(|it| it.replace(':', "/"))),
    }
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
