//! `notes.folders` and `notes.create_folder`: listing folders, and making one.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Columns;
use super::library::{Folder, FolderSummary, Library};
use super::{APP, FOLDERS, Notes, creation_plan, note};
use crate::action::{Action, Context, Inverse, Output, Planned};
use crate::apps::kit::{Listed, Listing, Resolver, Search};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::policy::{Content, Effect};
use crate::text::{Name, one_line, quoted};

const CREATE: &str = "notes.create_folder";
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
    let path = names.join("/");
    let wanted = Name::new(&path);
    let is_same = |it: &&Folder| wanted.is_taken_by(&it.path());
    if let Some(existing) = library.folders.iter().find(is_same) {
        let folder = library.destination(&existing.id)?.summary();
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
    let summary = format!("Create the folder {} in Notes", quoted(&path));
    Ok(creation_plan(summary, shared).commit(async move {
        let mut session = APP.session(&notes.mac, &context).await?;
        let id = note::create(&mut session, creation).await?;
        let library = Library::read(&notes, &mut session, Columns::Titles, &context).await;
        let library = library.map_err(Error::unconfirmed)?;
        let missing = Error::failed("Notes does not list the folder.").unconfirmed();
        let created = Created {
            folder: library.folder_by_id(&id).ok_or(missing)?.summary(),
            existed: false,
        };
        // Deleting the folder would take with it any note that has been put there since.
        Ok(Output::new(created).with_inverse(Inverse::Irreversible))
    }))
}
