//! `notes.move`, `notes.trash` and their inverse, which all take notes out of their folders.
//!
//! Deleting a note that is already in Recently Deleted is permanent, and scripting knows that
//! folder only by a translated name. So a note whose folder could be that one is first moved to its
//! account's default folder, which never is.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::database::note_row;
use super::library::{Entry, Folder, Library, find_note};
use super::note::{self, Written};
use super::put_back::{self, Return};
use super::{APP, Notes, SEARCH, TRASH, write_plan};
use crate::action::{Action, Context, Inverse, Planned};
use crate::apps::kit::{
    Batch, Edit, Editor, ReadBack, Resolver, Undo, changed_meanwhile, check_batch_size, per_item,
};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::policy::Effect;
use crate::text::{counted, one_line};

const MOVE: &str = "notes.move";

pub fn move_action(notes: &Arc<Notes>) -> Action {
    let description = "Move notes to a folder, or back out of Recently Deleted.";
    let plan = |notes, input: MoveInput, context| {
        plan(notes, input.ids, Goal::Folder(input.folder), context)
    };
    Action::new(MOVE, Effect::Write, description, notes, plan)
        .keywords("file organise organize sort archive restore recover undelete memo")
}

pub fn trash_action(notes: &Arc<Notes>) -> Action {
    let description = "Move notes to Recently Deleted.";
    let plan = |notes, input: TrashInput, context| plan(notes, input.ids, Goal::Trash, context);
    Action::new(TRASH, Effect::Write, description, notes, plan)
        .keywords("delete remove discard throw away bin get rid memo")
}

pub fn put_back_action(notes: &Arc<Notes>) -> Action {
    let description = "Move each note to the folder that it was in, or to Recently Deleted.";
    let plan = |notes, input: put_back::Input, context| {
        let ids = input.notes.iter().map(|it| it.id.clone()).collect();
        plan(notes, ids, Goal::Back(input.notes), context)
    };
    Action::new(put_back::ID, Effect::Write, description, notes, plan).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct MoveInput {
    /// Ids or titles.
    ids: Vec<String>,
    folder: String,
}

#[derive(Deserialize, JsonSchema)]
struct TrashInput {
    /// Ids or titles.
    ids: Vec<String>,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
struct Moved {
    id: String,
    title: String,
    /// Only from notes.move.
    folder: Option<String>,
    #[serde(flatten)]
    undo: Undo<Origin>,
    /// In place of `previous`, if it was not found in Recently Deleted.
    deleted: Option<Origin>,
}

#[derive(Serialize, JsonSchema)]
struct Origin {
    folder: String,
}

/// Where the notes of one call go.
enum Goal {
    Folder(String),
    Trash,
    /// Each goes its own way.
    Back(Vec<Return>),
}

struct Transfer {
    entry: Entry,
    from: Folder,
    route: Route,
    /// If this undoes the making of the note: the id that `from` had then.
    made_in: Option<String>,
}

enum Route {
    MoveTo(Folder),
    Trash,
    /// The note is moved to this folder first, and deleted from there.
    TrashThrough(Folder),
    /// The note is deleted, and may not turn up in Recently Deleted.
    PerhapsForGood,
}

async fn plan(
    notes: Arc<Notes>,
    ids: Vec<String>,
    goal: Goal,
    context: Context,
) -> Result<Planned<Batch<Moved>>> {
    check_batch_size(ids.len())?;
    let (session, library) = notes.open_to_plan(SEARCH, &context).await?;
    let (to, returns) = match &goal {
        Goal::Folder(given) => (Some(library.destination(given)?), &[][..]),
        Goal::Trash => (None, &[][..]),
        Goal::Back(returns) => (None, &returns[..]),
    };
    let mut router = Router {
        session,
        library: &library,
        context: context.clone(),
        notes: library.notes(),
        default_folders: HashMap::new(),
    };
    let (mut transfers, mut left_alone) = (Vec::new(), Vec::new());
    for (at, given) in ids.iter().enumerate() {
        let transfer = per_item(match returns.get(at) {
            Some(way_back) => router.way_back(way_back).await,
            None => router.transfer(given, to, None).await,
        })?;
        left_alone.extend(transfer.is_err().then(|| one_line(given)));
        transfers.push(transfer);
    }
    let edit = Edit::new(ids, transfers)?.without_repeats(|it| it.entry.id.clone());
    let may_lose = edit
        .changes()
        .any(|it| matches!(it.route, Route::PerhapsForGood));
    let total = edit.changes().count();
    let count = counted(total, "note");
    let summary = match to {
        Some(to) => format!("Move {count} to {}", to.path()),
        None if may_lose => format!("Delete {count}, perhaps for good"),
        None if !returns.is_empty() => format!("Put back {count}"),
        None => format!("Move {count} to Recently Deleted"),
    };
    let is_shared =
        |it: &Transfer| it.entry.shared || matches!(&it.route, Route::MoveTo(to) if to.shared);
    let mut plan = write_plan(summary, edit.changes().any(is_shared));
    for (action, moves) in [(MOVE, true), (TRASH, false)] {
        let does_it = |it: &Transfer| matches!(it.route, Route::MoveTo(_)) == moves;
        if !returns.is_empty() && edit.changes().any(does_it) {
            plan.acts_as(action);
        }
    }
    if may_lose {
        plan.add_effect(Effect::Delete);
    }
    let line = |it: &Transfer| one_line(&format!("{}, in {}", it.entry.title, it.from.path()));
    plan.add_items("Note", edit.changes().map(line))
        .add_items("Left alone", left_alone);
    Ok(plan.changes_items(total).commit(async move {
        let notes = &*notes;
        let open = |context| async move {
            let session = APP.session(&notes.mac, &context).await?;
            Ok(Mover {
                notes,
                session,
                context,
            })
        };
        edit.apply(&context, open).await
    }))
}

/// Finds each note, and decides how it gets to where it is going.
struct Router<'a> {
    session: Session,
    library: &'a Library,
    context: Context,
    notes: Resolver<'a, &'a Entry>,
    /// The id of each account's default folder, once it has been asked for.
    default_folders: HashMap<String, String>,
}

impl Router<'_> {
    async fn way_back(&mut self, way_back: &Return) -> Result<Transfer> {
        let to = way_back.destination(self.library)?;
        self.transfer(&way_back.id, to, Some(way_back)).await
    }

    async fn transfer(
        &mut self,
        given: &str,
        to: Option<&Folder>,
        way_back: Option<&Return>,
    ) -> Result<Transfer> {
        let (library, session) = (self.library, &mut self.session);
        let entry = find_note(&self.notes, session, given).await?;
        note::refuse_locked(entry)?;
        let from = match entry.folders[..] {
            [only] => Some(&library.folders[only]),
            _ => library.folder_by_id(&note::container(session, &entry.id).await?),
        };
        let from = from.ok_or_else(changed_meanwhile)?.clone();
        let mut made_in = None;
        if let Some(way_back) = way_back {
            let folder = way_back.former_id(&from, library);
            if way_back.is_new {
                made_in = Some(folder);
            } else {
                let now = || put_back::state(&folder, None);
                self.context.check_untouched(&entry.id, now)?;
            }
        }
        let route = match to {
            Some(to) if to.names[0] != from.names[0] => {
                return Err(Error::bad_input(
                    "It is in another account, and a scripted move between accounts could lose \
                     it. The user can drag it in Notes.",
                ));
            }
            Some(to) => Route::MoveTo(to.clone()),
            None => self.route_to_trash(entry, &from).await?,
        };
        library.note_places_of(entry, &self.context);
        if let Some(to) = to {
            to.note_place(&self.context);
        }
        let entry = entry.clone();
        Ok(Transfer {
            entry,
            from,
            route,
            made_in,
        })
    }

    async fn route_to_trash(&mut self, entry: &Entry, from: &Folder) -> Result<Route> {
        if entry.deleted {
            return Err(Error::bad_input(
                "It is already in Recently Deleted. Only the user can remove it for good, in \
                 Notes.",
            ));
        }
        // A mail account has no Recently Deleted, and someone else's note only leaves this user's
        // list.
        if entry.shared || note_row(&entry.id).is_none() {
            return Ok(Route::PerhapsForGood);
        }
        let is_nested = from.names.len() > 2;
        if self.library.knows_trash || is_nested {
            return Ok(Route::Trash);
        }
        let account = &from.names[0];
        if !self.default_folders.contains_key(account) {
            let object = Path::app().to("accounts").named(account);
            let id = note::default_folder(&mut self.session, object).await?;
            self.default_folders.insert(account.clone(), id);
        }
        let default = self.library.folder_by_id(&self.default_folders[account]);
        Ok(match default {
            Some(default) if default.id == from.id => Route::Trash,
            Some(default) if !default.shared => Route::TrashThrough(default.clone()),
            _ => Route::PerhapsForGood,
        })
    }
}

struct Mover<'a> {
    notes: &'a Notes,
    session: Session,
    context: Context,
}

fn move_op(id: &str, to: &Folder) -> Op {
    let note = Some(note::object(id).into());
    Op::command("move", note, [("to", to.object().into())]).changing()
}

fn not_moved() -> Error {
    Error::failed("Notes did not move it. The note is unharmed.")
}

impl Mover<'_> {
    /// Makes a move on the way to Recently Deleted or back, and confirms it before the next step.
    async fn detour(&mut self, id: &str, to: &Folder) -> Result<()> {
        self.session.one(move_op(id, to)).await?;
        let now = note::container(&mut self.session, id).await;
        (now.map_err(Error::unconfirmed)? == to.id)
            .then_some(())
            .ok_or_else(not_moved)
    }

    /// After a failed deletion, returns the note from its detour, or else says where it may be.
    async fn leave_detour(&mut self, transfer: &Transfer, error: Error) -> Error {
        let Transfer {
            entry,
            from,
            route: Route::TrashThrough(through),
            ..
        } = transfer
        else {
            return error;
        };
        if error.kind == ErrorKind::Failed && self.detour(&entry.id, from).await.is_ok() {
            return error;
        }
        let message = format!("{error} It may now be in {}.", through.path());
        Error::new(error.kind, message)
    }
}

impl Editor for Mover<'_> {
    type Change = Transfer;
    type Done = Moved;

    async fn is_current(&mut self, transfer: &mut Transfer) -> Result<bool> {
        let id = &transfer.entry.id;
        let folder = note::container(&mut self.session, id).await?;
        if let Some(made_in) = &transfer.made_in {
            let body = Written::read(&mut self.session, id).await?.body;
            let now = || put_back::state(made_in, Some(&body));
            self.context.check_untouched(id, now)?;
        }
        Ok(folder == transfer.from.id)
    }

    async fn write(&mut self, transfer: &mut Transfer) -> Result<()> {
        let id = &transfer.entry.id;
        match &transfer.route {
            Route::MoveTo(to) if to.id == transfer.from.id => return Ok(()),
            Route::MoveTo(to) => return self.session.one(move_op(id, to)).await.map(drop),
            Route::TrashThrough(through) => self.detour(id, through).await?,
            Route::Trash | Route::PerhapsForGood => {}
        }
        match self.session.one(Op::delete(note::object(id))).await {
            Ok(_) => Ok(()),
            Err(error) => Err(self.leave_detour(transfer, error).await),
        }
    }

    async fn read_back(&mut self, transfer: &Transfer) -> Result<ReadBack<Moved>> {
        let Transfer {
            entry, from, route, ..
        } = transfer;
        let (to, last_stop) = match route {
            Route::MoveTo(to) => (Some(to), from),
            Route::TrashThrough(through) => (None, through),
            Route::Trash | Route::PerhapsForGood => (None, from),
        };
        let has_moved = to.is_none_or(|to| to.id != from.id);
        let mut moved = Moved {
            id: entry.id.clone(),
            title: entry.title.clone(),
            folder: to.map(Folder::path),
            undo: Undo::of(has_moved.then(|| Origin {
                folder: from.path(),
            })),
            deleted: None,
        };
        if !has_moved {
            return Ok(ReadBack::Applied(moved, Inverse::NOTHING));
        }
        let now = match (note::container(&mut self.session, &entry.id).await, to) {
            (Ok(now), Some(to)) if now != to.id => return Ok(ReadBack::Ignored(not_moved())),
            (Ok(now), Some(_)) => now,
            (Ok(now), None) if now == last_stop.id => {
                let error = Error::failed("Notes did not delete it.");
                return Ok(ReadBack::Ignored(self.leave_detour(transfer, error).await));
            }
            (Ok(now), None) => {
                self.notes.database.learn_trash(&now);
                now
            }
            (Err(error), None) if error.kind == ErrorKind::NotFound => {
                moved.deleted = moved.undo.previous.take();
                return Ok(ReadBack::Applied(moved, Inverse::Irreversible));
            }
            (Err(error), _) => return Err(self.leave_detour(transfer, error.unconfirmed()).await),
        };
        let inverse = put_back::after_move(entry, from, to, &now);
        Ok(ReadBack::Applied(moved, inverse))
    }
}
