//! `notes.trash`. Deleting a note that is already in Recently Deleted is permanent, and scripting
//! knows that folder only by a translated name. So a note whose folder could be that one is first
//! moved to its account's default folder, which never is.

use std::collections::HashMap;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;

use super::create::default_folder;
use super::library::{Folder, Library};
use super::moving::{Chosen, Filed, Target, move_to, ready};
use super::store::row_of;
use super::{Notes, Stakes, note};
use crate::action::{Context, Planned};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::apple_events::{Op, Path, Session};
use crate::text::counted;

#[derive(Deserialize, JsonSchema)]
pub struct Input {
    /// Ids or titles.
    ids: Vec<String>,
}

enum Route {
    Direct,
    Through(Folder),
    /// It may not turn up in Recently Deleted.
    Unsure,
}

pub async fn plan(notes: Arc<Notes>, input: Input, context: Context) -> Result<Planned> {
    let (mut session, library) = notes.open_to_plan("notes.search", &context).await?;
    let chosen = Chosen::resolve(&mut session, &library, input.ids, |target| {
        if target.entry.deleted {
            return Err(Error::bad_input("It is already in Recently Deleted. Only the user can remove it for good, in Notes."));
        }
        Ok(())
    })
    .await?;
    let (mut routes, mut defaults) = (HashMap::new(), HashMap::new());
    for target in chosen.found() {
        routes.insert(
            target.entry.id.clone(),
            route(&mut session, &library, target, &mut defaults).await?,
        );
    }
    let may_lose = routes.values().any(|route| matches!(route, Route::Unsure));
    let count = counted(routes.len(), "note");
    let summary = if may_lose {
        format!("Delete {count}, perhaps for good")
    } else {
        format!("Move {count} to Recently Deleted")
    };
    let stakes = Stakes {
        shared: chosen.is_shared(),
        may_lose,
    };
    let plan = chosen.listed_in(stakes.draft("notes.trash", summary, &context)?);
    Ok(plan.committing(async move {
        let mut session = notes.session(&context).await?;
        let mut outcomes = Vec::new();
        for target in &chosen.targets {
            let outcome = match ready(&mut session, target, &outcomes).await {
                Ok(target) => trash(&notes, &mut session, target, &routes[&target.entry.id]).await,
                Err(error) => Err(error),
            };
            outcomes.push(outcome);
        }
        chosen.finish(outcomes)
    }))
}

/// `defaults` remembers each account's default folder.
async fn route(
    session: &mut Session,
    library: &Library,
    target: &Target,
    defaults: &mut HashMap<String, String>,
) -> Result<Route> {
    // A mail account has no Recently Deleted, and someone else's note only leaves this user's list.
    if target.entry.shared || row_of(&target.entry.id, "ICNote").is_none() {
        return Ok(Route::Unsure);
    }
    let is_nested = target.from.names.len() > 2;
    if library.knows_trash || is_nested {
        return Ok(Route::Direct);
    }
    let account = &target.from.names[0];
    if !defaults.contains_key(account) {
        let id = default_folder(session, Path::app().to("accounts").named(account)).await?;
        defaults.insert(account.clone(), id);
    }
    Ok(match library.folder_by_id(&defaults[account]) {
        Some(default) if default.id == target.from.id => Route::Direct,
        Some(default) if !default.shared => Route::Through(default.clone()),
        _ => Route::Unsure,
    })
}

async fn trash(
    notes: &Notes,
    session: &mut Session,
    target: &Target,
    route: &Route,
) -> Result<Filed> {
    let id = &target.entry.id;
    let outcome = match route {
        Route::Through(default) => {
            move_to(session, id, default).await?;
            match delete(session, id, default).await {
                Err(error)
                    if error.kind != ErrorKind::Failed
                        || move_to(session, id, &target.from).await.is_err() =>
                {
                    Err(Error::new(
                        error.kind,
                        format!("{error} It may now be in {}.", default.path()),
                    ))
                }
                outcome => outcome,
            }
        }
        Route::Direct | Route::Unsure => delete(session, id, &target.from).await,
    };
    let folder = outcome?;
    if let Some(folder) = &folder {
        notes.store.learn_trash(folder);
    }
    Ok(target.filed(folder.as_deref()))
}

/// Gives the id of the folder that the note went to, if it still exists.
pub async fn delete(session: &mut Session, id: &str, from: &Folder) -> Result<Option<String>> {
    session.one(Op::delete(note::object(id))).await?;
    match note::container(session, id).await {
        Ok(folder) if folder == from.id => Err(Error::failed("Notes did not delete it.")),
        Ok(folder) => Ok(Some(folder)),
        Err(error) if error.kind == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(Error::unconfirmed(error)),
    }
}
