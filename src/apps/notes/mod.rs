//! Notes, by Apple events. With Full Disk Access, its database adds what the events cannot tell.

mod compose;
mod create;
mod database;
mod edit;
mod folders;
mod get;
mod grid;
mod library;
mod markdown;
mod markup;
mod merge;
mod note;
mod probe;
mod put_back;
mod rewrite;
mod search;
mod snapshot;
mod styles;
mod substitute;
mod transfer;

#[cfg(fuzzing)]
pub use self::{compose::html as note_html, markdown::markdown as note_markdown};

use std::sync::Arc;

use self::database::NotesDatabase;
use self::grid::Columns;
use self::library::Library;
use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, BundleSwitch, Lockable, Mac};
use crate::error::Result;
use crate::macos::apple_events::Session;
use crate::policy::{Content, Effect, Plan};

const SEARCH: &str = "notes.search";
const GET: &str = "notes.get";
const APPEND: &str = "notes.append";
const REPLACE: &str = "notes.replace";
const RESTORE: &str = "notes.restore";
const FOLDERS: &str = "notes.folders";
const TRASH: &str = "notes.trash";

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: SEARCH,
    can_hide: true,
    lockable: Some(Lockable {
        collection: "notes",
        flag: "password protected",
        contents: &["plaintext", "body"],
    }),
    probes: probe::probes,
    bundle_switch: Some(BundleSwitch {
        position: 90,
        title: "Notes",
        rule: "app:Notes",
        ability: "search, read, write and file your notes",
    }),
    ..AppDescriptor::new("Notes", &["com.apple.Notes"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let notes = &Arc::new(Notes {
        mac: Arc::clone(mac),
        database: NotesDatabase::new(&mac.system),
    });
    vec![
        search::action(notes),
        get::action(notes),
        create::action(notes),
        edit::append_action(notes),
        edit::replace_action(notes),
        edit::restore_action(notes),
        transfer::move_action(notes),
        transfer::trash_action(notes),
        transfer::put_back_action(notes),
        get::show_action(notes),
        folders::list_action(notes),
        folders::create_action(notes),
        folders::remove_action(notes),
    ]
}

/// What all of Notes' actions share.
struct Notes {
    mac: Arc<Mac>,
    database: NotesDatabase,
}

impl Notes {
    async fn open(&self, columns: Columns, context: &Context) -> Result<(Session, Library)> {
        let mut session = APP.session(&self.mac, context).await?;
        let library = Library::read(self, &mut session, columns, context).await?;
        Ok((session, library))
    }

    /// A planner's errors and preview show titles, text or folders, so its look-up is judged as a
    /// call of the `action` that shows the same.
    async fn open_to_plan(&self, action: &str, context: &Context) -> Result<(Session, Library)> {
        APP.authorize_lookup_as(action, context).await?;
        self.open(Columns::ForChanging, context).await
    }
}

/// The start of a plan for a change. A change to something shared reaches other people.
fn write_plan(summary: impl Into<String>, is_shared: bool) -> Plan {
    let mut plan = Plan::new(Effect::Write, summary);
    if is_shared {
        plan.add_effect(Effect::Send)
            .add_target("Shared", "Other people will see this change");
    }
    plan
}

/// Starts a [`write_plan`] for a new note or folder. The result holds others' words only if the
/// folder is shared, as they may have named it.
fn creation_plan(summary: impl Into<String>, is_shared: bool) -> Plan {
    let mut plan = write_plan(summary, is_shared);
    if !is_shared {
        plan.returns(Content::Own);
    }
    plan
}
