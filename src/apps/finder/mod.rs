//! Files and folders. Only the selection and the Trash need Finder itself.

mod changes;
mod details;
mod disk;
mod item;
mod list;
mod naming;
mod open;
mod probe;
mod read;
mod search;
mod selection;
mod transfer;
mod trash;

use std::sync::Arc;

use crate::action::{Action, Context, Output, Planned};
use crate::apps::kit::legacy::Batch;
use crate::apps::kit::{AppDescriptor, Mac};
use crate::documents::reader::Document;
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::policy::Effect;

const COPY: &str = "finder.copy";
const SELECTION: &str = "finder.selection";
const TRASH: &str = "finder.trash";

fn app() -> App {
    App::new("Finder", "com.apple.finder")
}

async fn session(mac: &Mac, context: &Context) -> Result<Session> {
    let mut session = mac.engine.session(&app(), &context.cancel).await?;
    session.leave_app_running();
    Ok(session)
}

/// Names of files are other people's words too.
fn reading(
    summary: &str,
    commit: impl Future<Output = Result<Output>> + Send + 'static,
) -> Planned {
    let mut plan = Planned::legacy(Effect::Read, summary, commit);
    plan.reads_content = true;
    plan
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: SELECTION,
    // Each change is one call to the file system, and a copy can take minutes.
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
    let actions = [
        Action::new(
            "finder.search",
            Effect::Read,
            "Find files with Spotlight.",
            mac,
            search::plan,
        )
        .tool("finder_search")
        .returns::<item::Listing>()
        .keywords("where saved document pdf spreadsheet locate lost recent computer disk"),
        Action::new(
            "finder.read",
            Effect::Read,
            "Read a text, PDF, Word or image file.",
            mac,
            read::plan,
        )
        .tool("finder_read")
        .returns::<Document>()
        .keywords("contents summarise document docx txt csv screenshot picture"),
        Action::new(
            "finder.list",
            Effect::Read,
            "List the files in a folder on the disk.",
            mac,
            list::plan,
        )
        .returns::<item::Listing>()
        .keywords("directory desktop downloads documents browse largest biggest"),
        Action::new(
            SELECTION,
            Effect::Read,
            "List the files that are selected in Finder.",
            mac,
            selection::plan,
        )
        .returns::<item::Listing>()
        .keywords("highlighted picked clicked"),
        Action::new(
            "finder.details",
            Effect::Read,
            "Get a file's or folder's size, dates, kind and tags.",
            mac,
            details::plan,
        )
        .returns::<details::Details>()
        .keywords("info big space metadata dimensions modified"),
        Action::new(
            "finder.reveal",
            Effect::Write,
            "Show a file in a Finder window.",
            mac,
            open::reveal,
        )
        .returns::<open::Shown>()
        .keywords("enclosing containing highlight"),
        Action::new(
            "finder.open",
            Effect::Write,
            "Open a file in its usual app, or a folder in Finder.",
            mac,
            open::plan,
        )
        .returns::<open::Shown>()
        .keywords("document pdf double click"),
        Action::new(
            "finder.create_folder",
            Effect::Write,
            "Create a folder on the disk.",
            mac,
            naming::create_folder,
        )
        .returns::<naming::Created>()
        .keywords("directory mkdir desktop documents"),
        Action::new(
            COPY,
            Effect::Write,
            "Copy files or folders. Nothing is overwritten.",
            mac,
            transfer::copy,
        )
        .returns::<Batch<changes::Outcome>>()
        .keywords("duplicate backup drive usb"),
        Action::new(
            "finder.move",
            Effect::Write,
            "Move files or folders to another folder on a disk. Nothing is overwritten.",
            mac,
            transfer::relocate,
        )
        .returns::<Batch<changes::Outcome>>()
        .keywords("desktop downloads documents drive tidy"),
        Action::new(
            "finder.rename",
            Effect::Write,
            "Rename a file or folder.",
            mac,
            naming::rename,
        )
        .returns::<naming::Renamed>()
        .keywords("filename extension"),
        Action::new(
            TRASH,
            Effect::Write,
            "Move files or folders to the Trash. Only the user can put them back.",
            mac,
            trash::plan,
        )
        .returns::<Batch<changes::Outcome>>()
        .keywords("delete remove desktop downloads"),
        Action::new(
            "finder.empty_trash",
            Effect::Delete,
            "Empty the Mac's Trash, for good.",
            mac,
            trash::empty,
        )
        .returns::<trash::Emptied>()
        .keywords("bin recycle purge permanently"),
    ];
    actions
        .into_iter()
        .map(|action| action.in_app(app()))
        .collect()
}
