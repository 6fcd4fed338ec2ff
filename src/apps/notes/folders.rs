//! `notes.folders` and `notes.create_folder`.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::grid::Columns;
use super::library::{Library, Place};
use super::{Notes, Stakes, create};
use crate::action::{Context, Output, Planned};
use crate::apps::kit::legacy::words::{Search, Words};
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Path, Value};
use crate::policy::Effect;
use crate::text::{fold, fold_accents, one_line, quoted};

#[derive(Deserialize, JsonSchema)]
pub struct Create {
    name: String,
    /// A folder or an account. By default, the default account.
    #[serde(default)]
    parent: String,
}

#[serde_with::skip_serializing_none]
#[derive(Serialize, JsonSchema)]
pub struct Folders {
    total: usize,
    folders: Vec<Counted>,
    next_cursor: Option<String>,
}

#[derive(Serialize, JsonSchema)]
struct Counted {
    #[serde(flatten)]
    place: Place,
    notes: usize,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    shared: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    recently_deleted: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Made {
    #[serde(flatten)]
    place: Place,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    existed: bool,
}

pub async fn list(notes: Arc<Notes>, search: Search, context: Context) -> Result<Planned> {
    let page = search.page(200, &context)?;
    Ok(Planned::legacy(
        Effect::Read,
        "List the folders in Notes",
        async move {
            let (_, library) = notes.open(Columns::ForChanging, &context).await?;
            let mut folders: Vec<_> = library.folders.iter().enumerate().collect();
            let mut words = Words::new(&search.query);
            folders.retain(|(_, folder)| words.are_in(&folder.path()));
            folders.sort_by_cached_key(|(_, folder)| {
                Vec::from_iter(folder.names.iter().map(|name| fold_accents(name)))
            });
            let total = folders.len();
            let (folders, next_cursor) = page.take(folders.into_iter(), |(at, folder)| {
                let entries = library.entries.iter();
                Counted {
                    place: folder.place(),
                    notes: entries.filter(|entry| entry.folders.contains(&at)).count(),
                    shared: folder.shared,
                    recently_deleted: folder.is_trash,
                }
            });
            Ok(Output::of(&Folders {
                total,
                folders,
                next_cursor,
            }))
        },
    ))
}

pub async fn create(notes: Arc<Notes>, input: Create, context: Context) -> Result<Planned> {
    let name = one_line(&input.name).trim().to_owned();
    if name.is_empty() {
        return Err(Error::bad_input("Give the folder a `name`."));
    }
    let (mut session, library) = notes.open_to_plan("notes.folders", &context).await?;
    let parent = match input.parent.trim() {
        "" => session
            .get(Path::app().to("default account.name"))
            .await?
            .text()
            .unwrap_or_default()
            .to_owned(),
        given => given.to_owned(),
    };
    let mut accounts = library.folders.iter().map(|folder| &folder.names[0]);
    let (holder, mut names, shared) = match accounts.find(|account| fold(account) == fold(&parent))
    {
        Some(account) => (
            Path::app().to("accounts").named(account),
            vec![account.clone()],
            false,
        ),
        None if input.parent.trim().is_empty() => {
            return Err(Error::bad_input(
                "The default account is not available. Give a `parent`.",
            ));
        }
        None => {
            let folder = library.destination(&parent)?;
            (folder.object(), folder.names.clone(), folder.shared)
        }
    };
    names.push(name.clone());
    let path = names.join("/");
    if notes
        .mac
        .hidden
        .covers(&Vec::from_iter(names.iter().map(String::as_str)))
    {
        return Err(Error::refused(
            "SHORTCUTS_MCP_HIDE rules out a folder of that name.",
        ));
    }
    let mut folders = library.folders.iter();
    if let Some(there) = folders.find(|folder| fold(&folder.path()) == fold(&path)) {
        let made = Made {
            place: library.destination(&there.id)?.place(),
            existed: true,
        };
        let summary = format!("Keep the folder {} in Notes", quoted(&path));
        return Ok(Planned::legacy(Effect::Write, summary, async move {
            Ok(Output::of(&made))
        }));
    }
    let stakes = Stakes {
        shared,
        may_lose: false,
    };
    let mut plan = stakes.draft(
        "notes.create_folder",
        format!("Create the folder {} in Notes", quoted(&path)),
        &context,
    )?;
    plan.reads_content = false;
    Ok(plan.committing(async move {
        let mut session = notes.session(&context).await?;
        let creation = Op::create(
            holder.to("folders"),
            "folder",
            Value::record([("name", name.as_str().into())]),
        );
        let id = create::push(&mut session, creation).await?;
        let library = Library::read(&notes, &mut session, Columns::Titles)
            .await
            .map_err(Error::unconfirmed)?;
        let made = library
            .folder_by_id(&id)
            .ok_or_else(|| Error::unconfirmed(Error::failed("Notes does not list the folder.")))?;
        Ok(Output::of(&Made {
            place: made.place(),
            existed: false,
        }))
    }))
}
