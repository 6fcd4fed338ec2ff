//! `notes.folders` and `notes.create_folder`: listing folders, making one, and undoing that.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::grid::Columns;
use super::library::{Folder, FolderSummary, Library};
use super::{APP, FOLDERS, Notes, creation_plan, note, write_plan};
use crate::action::{Action, Context, Inverse, Output, Planned, State};
use crate::apps::kit::{
    EarlierAttempt, Editor, Listed, Listing, ReadBack, Resolver, Search, apply_one,
};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Session, Value};
use crate::policy::{Content, Effect};
use crate::text::{Name, one_line, quoted};

const CREATE: &str = "notes.create_folder";
const REMOVE: &str = "notes.remove_folder";
const DEFAULT_LIMIT: usize = 200;

pub fn list_action(notes: &Arc<Notes>) -> Action {
    let description = "List the accounts' folders in Notes, with how many notes each has.";
    Action::new(FOLDERS, Effect::Read, description, notes, list)
        .keywords("notebooks count organised")
}

#[serde_with::apply(bool => #[serde(skip_serializing_if = "std::ops::Not::not")])]
#[derive(Serialize, JsonSchema)]
struct ListedFolder {
    #[serde(flatten)]
    folder: FolderSummary,
    notes: usize,
    shared: bool,
    recently_deleted: bool,
}

impl Listed for ListedFolder {
    const KEY: &'static str = "folders";
}

async fn list(
    notes: Arc<Notes>,
    input: Search,
    context: Context,
) -> Result<Planned<Listing<ListedFolder>>> {
    let page = input.paging.page(DEFAULT_LIMIT, &context)?;
    let mut plan = APP.read_plan("List the folders in Notes");
    Ok(plan.returns(Content::Names).commit(async move {
        let (_, library) = notes.open(Columns::ForChanging, &context).await?;
        let entries = &library.entries;
        let mut found = Vec::from_iter(library.folders.iter().enumerate());
        found.retain(|(_, folder)| input.query.matches(&[&folder.path()]));
        found.sort_by_cached_key(|(_, folder)| {
            Vec::from_iter(folder.names.iter().map(|name| Name::order(name)))
        });
        let render = |(at, folder): &(usize, &Folder)| ListedFolder {
            folder: folder.summary(),
            notes: entries.iter().filter(|it| it.folders.contains(at)).count(),
            shared: folder.shared,
            recently_deleted: folder.is_trash,
        };
        page.list(&found, |(_, it)| &it.id, render).map(Output::new)
    }))
}

pub fn create_action(notes: &Arc<Notes>) -> Action {
    let description = "Create a folder in Notes.";
    Action::new(CREATE, Effect::Write, description, notes, create)
        .keywords("new notebook subfolder")
}

#[derive(Deserialize, JsonSchema)]
struct CreateInput {
    name: String,
    /// A folder or an account. By default, the default account.
    #[serde(default)]
    parent: String,
}

#[derive(Serialize, JsonSchema)]
struct Created {
    #[serde(flatten)]
    folder: FolderSummary,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

async fn create(
    notes: Arc<Notes>,
    input: CreateInput,
    context: Context,
) -> Result<Planned<Created>> {
    let name = one_line(&input.name).trim().to_owned();
    if name.is_empty() {
        return Err(Error::bad_input("Give the folder a `name`."));
    }
    let (mut session, library) = notes.open_to_plan(FOLDERS, &context).await?;
    let parent = match input.parent.trim() {
        "" => session.get(Path::app().to("default account.name")).await?,
        given => given.into(),
    };
    let parent = parent.text().unwrap_or_default();
    let accounts = library.folders.iter().map(|it| it.names[0].as_str());
    let accounts = Resolver::new("account", accounts, |it| it).matching(parent);
    let (holder, mut names, shared) = match accounts[..] {
        [account, ..] => (
            Path::app().to("accounts").named(account),
            vec![account],
            false,
        ),
        [] if input.parent.trim().is_empty() => {
            return Err(Error::bad_input(
                "The default account is not available. Give a `parent`.",
            ));
        }
        [] => {
            let folder = library.destination(parent)?;
            let names = folder.names.iter().map(String::as_str).collect();
            (folder.object(), names, folder.shared)
        }
    };
    names.push(&name);
    if notes.mac.hidden.covers(&names) {
        return Err(Error::refused(
            "SHORTCUTS_MCP_HIDE rules out a folder of that name.",
        ));
    }
    context.note_place(&names);
    let path = names.join("/");
    let summary = format!("Create the folder {} in Notes", quoted(&path));
    let wanted = Name::new(&path);
    let is_same = |it: &&Folder| wanted.is_taken_by(&it.path());
    if let Some(existing) = library.folders.iter().find(is_same) {
        let existing = library.destination(&existing.id)?;
        // An attempt is recorded only if it found no such folder.
        if let Some(attempt) = EarlierAttempt::at(&context) {
            let output = created(existing).with_notes([attempt.note()]);
            return Ok(creation_plan(summary, false).commit(async { Ok(output) }));
        }
        let folder = existing.summary();
        let output = Output::new(Created {
            folder,
            existed: true,
        });
        let mut plan = creation_plan(format!("Keep the folder {} in Notes", quoted(&path)), false);
        plan.changes_items(0);
        return Ok(plan.commit(async { Ok(output.with_inverse(Inverse::NOTHING)) }));
    }
    let properties = Value::record([("name", name.as_str().into())]);
    let creation = Op::create(holder.to("folders"), "folder", properties);
    Ok(creation_plan(summary, shared).commit(async move {
        let mut session = APP.session(&notes.mac, &context).await?;
        let id = note::create(&mut session, creation).await?;
        let library = Library::read(&notes, &mut session, Columns::Titles, &context).await;
        let library = library.map_err(Error::unconfirmed)?;
        let missing = Error::failed("Notes does not list the folder.").unconfirmed();
        library.folder_by_id(&id).map(created).ok_or(missing)
    }))
}

fn created(folder: &Folder) -> Output<Created> {
    let (parent, name) = folder.names.split_at(folder.names.len() - 1);
    let left = State::of(&state(&name[0], 0));
    let inverse = Inverse::call(REMOVE, json!({"id": folder.id}))
        .of(&folder.id, folder.path(), left)
        .made_by(CREATE, json!({"name": name[0], "parent": parent.join("/")}));
    let created = Created {
        folder: folder.summary(),
        existed: false,
    };
    Output::new(created).with_inverse(inverse)
}

/// What must be as it was for a new folder to be removed, which would take its contents with it.
fn state(name: &str, contents: usize) -> serde_json::Value {
    json!({"name": name, "contents": contents})
}

pub fn remove_action(notes: &Arc<Notes>) -> Action {
    let description = "Remove a new folder from Notes, if it is still empty.";
    Action::new(REMOVE, Effect::Delete, description, notes, remove).undo_only()
}

#[derive(Deserialize, JsonSchema)]
struct RemoveInput {
    id: String,
}

async fn remove(
    notes: Arc<Notes>,
    input: RemoveInput,
    context: Context,
) -> Result<Planned<FolderSummary>> {
    let (_, library) = notes.open_to_plan(FOLDERS, &context).await?;
    let gone = || Error::not_found("The folder is no longer there.");
    let folder = library.folder_by_id(&input.id).ok_or_else(gone)?.clone();
    folder.note_place(&context);
    let summary = format!("Remove the folder {} from Notes", quoted(&folder.path()));
    let mut plan = write_plan(summary, folder.shared);
    Ok(plan.add_effect(Effect::Delete).commit(async move {
        let remover = FolderRemover {
            session: APP.session(&notes.mac, &context).await?,
            notes,
            context,
        };
        apply_one(remover, folder).await
    }))
}

struct FolderRemover {
    notes: Arc<Notes>,
    session: Session,
    context: Context,
}

impl Editor for FolderRemover {
    type Change = Folder;
    type Done = FolderSummary;

    /// Notes itself is asked for the counts, since the library leaves out what is hidden.
    async fn is_current(&mut self, folder: &mut Folder) -> Result<bool> {
        let name = self.session.get(folder.object().to("name")).await?;
        let notes = self.session.count(folder.object().to("notes")).await?;
        let folders = self.session.count(folder.object().to("folders")).await?;
        let now = || state(name.text().unwrap_or_default(), notes + folders);
        self.context.check_untouched(&folder.id, now)?;
        Ok(true)
    }

    async fn write(&mut self, folder: &mut Folder) -> Result<()> {
        self.session
            .one(Op::delete(folder.object()))
            .await
            .map(drop)
    }

    async fn read_back(&mut self, folder: &Folder) -> Result<ReadBack<FolderSummary>> {
        let reading = Library::read(
            &self.notes,
            &mut self.session,
            Columns::Titles,
            &self.context,
        );
        Ok(match reading.await?.folder_by_id(&folder.id) {
            Some(_) => ReadBack::Ignored(Error::failed("Notes did not remove the folder.")),
            None => ReadBack::Applied(folder.summary(), Inverse::Irreversible),
        })
    }
}
