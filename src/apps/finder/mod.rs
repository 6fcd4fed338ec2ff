//! The actions on files and folders. Only the selection and the Trash need Finder itself.

mod create_folder;
mod details;
mod disk;
mod edit;
mod item;
mod list;
mod mark;
mod open;
mod probe;
mod put_back;
mod read;
mod search;
mod selection;
mod spotlight;
mod transfer;
mod trash;
mod untrash;

use std::sync::Arc;

use crate::action::{Action, Context};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::apple_events::Session;
use crate::policy::Content;

pub const TRASH_SCRIPT: &str = include_str!("trash.js");

const COPY: &str = "finder.copy";
const MOVE: &str = "finder.move";
const PUT_BACK: &str = "finder.put_back";
const RENAME: &str = "finder.rename";
const SELECTION: &str = "finder.selection";
const TRASH: &str = "finder.trash";
const UNTRASH: &str = "finder.untrash";

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: SELECTION,
    lookup_content: Content::Others,
    // Changes take no lock, since each is one call to the file system, and a copy would hold the
    // lock for minutes.
    locks_changes: false,
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 80,
        title: "Finder",
        rule: "app:Finder",
        ability: "find, read and organise your files, and ask to empty the Trash",
    }),
    ..AppDescriptor::new("Finder", &["com.apple.finder"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    vec![
        search::action(mac),
        read::action(mac),
        list::action(mac),
        selection::action(mac),
        details::action(mac),
        open::reveal_action(mac),
        open::action(mac),
        create_folder::action(mac),
        transfer::copy_action(mac),
        transfer::move_action(mac),
        transfer::rename_action(mac),
        trash::action(mac),
        trash::empty_action(mac),
        put_back::action(mac),
        put_back::discard_action(mac),
        untrash::action(mac),
    ]
}

/// Opens a session that leaves Finder running at shutdown, even if a call started it.
async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    let mut session = APP.session(mac, context).await?;
    session.leave_app_running();
    Ok(session)
}
