//! Notes, by Apple events. With Full Disk Access, its database settles what those cannot tell.

mod compose;
mod create;
mod edit;
mod folders;
mod get;
mod grid;
mod library;
mod moving;
mod note;
mod probe;
mod search;
mod store;
mod styles;
mod trash;

#[cfg(fuzzing)]
pub use self::compose::html as note_html;
pub use self::note::markdown as note_markdown;

use std::sync::Arc;

use self::grid::Columns;
use self::library::Library;
use self::store::Store;
use crate::action::{Action, Context, Planned};
use crate::apps::kit::legacy::{Batch, Reading};
use crate::apps::kit::{AppDescriptor, Mac};
use crate::error::Result;
use crate::macos::App;
use crate::macos::apple_events::Session;
use crate::policy::Effect;

fn app() -> App {
    App::new("Notes", "com.apple.Notes")
}

struct Notes {
    mac: Arc<Mac>,
    store: Store,
}

impl Notes {
    fn new(mac: &Arc<Mac>) -> Self {
        Self {
            mac: Arc::clone(mac),
            store: Store::new(mac.system.home()),
        }
    }

    async fn session(&self, context: &Context) -> Result<Session> {
        self.mac.engine.session(&app(), &context.cancel).await
    }

    async fn open(&self, columns: Columns, context: &Context) -> Result<(Session, Library)> {
        let mut session = self.session(context).await?;
        let library = Library::read(self, &mut session, columns).await?;
        Ok((session, library))
    }

    /// A plan's errors and preview show titles and folders, so the rules for `action` bind it.
    async fn open_to_plan(&self, action: &str, context: &Context) -> Result<(Session, Library)> {
        let reading = Reading {
            action,
            app: app(),
            summary: "Look something up in Notes",
            reads_content: false,
        };
        reading.admit(context).await?;
        self.open(Columns::ForChanging, context).await
    }
}

/// What makes a change more than a `write`.
#[derive(Default)]
struct Stakes {
    shared: bool,
    may_lose: bool,
}

impl Stakes {
    /// Where it is both a send and a loss, allowing one of those does not allow the other.
    fn draft(&self, action: &str, summary: String, context: &Context) -> Result<Planned> {
        let mut plan = Planned::legacy_draft(Effect::Write, summary);
        plan.apps.push(app());
        plan.reads_content = true;
        if self.shared {
            plan.add_effect(Effect::Send)
                .add_target("Shared", "Other people will see this change");
        }
        if self.may_lose {
            plan.add_effect(Effect::Delete);
        }
        Ok(plan)
    }
}

pub static APP: AppDescriptor = AppDescriptor {
    lookup_action: "notes.search",
    can_hide: true,
    probes: probe::probes,
    bundle_switch: Some(crate::apps::kit::BundleSwitch {
        position: 90,
        title: "Notes",
        rule: "app:Notes",
        ability: "search, read, write and file your notes",
    }),
    ..AppDescriptor::new("Notes", &["com.apple.Notes"], actions)
};

fn actions(mac: &Arc<Mac>) -> Vec<Action> {
    let notes = &Arc::new(Notes::new(mac));
    let actions = [
        Action::new("notes.search", Effect::Read, "Find notes in Apple Notes by their text, or list the latest.", notes, search::plan)
            .returns::<search::Matches>()
            .tool("notes_search")
            .keywords("look up wrote written down jotted noted saved memo recipe ideas journal minutes recent edited where"),
        Action::new("notes.get", Effect::Read, "Read a note as Markdown.", notes, get::plan)
            .returns::<get::Whole>()
            .tool("notes_get")
            .keywords("whole text contents says memo recipe summarise selected current export"),
        Action::new("notes.create", Effect::Write, "Create a note from Markdown. To add to one, use the action notes.append.", notes, create::plan)
            .returns::<library::Described>()
            .tool("notes_create")
            .keywords("new jot write down take make save keep memo idea thought recipe journal minutes"),
        Action::new("notes.append", Effect::Write, "Add Markdown to the end of a note.", notes, edit::append)
            .returns::<edit::Edited>()
            .keywords("put line entry bottom existing continue log journal diary memo jot"),
        Action::new("notes.replace", Effect::Write, "Replace all of a note's text, or only the words in `old`. Returns the old text.", notes, edit::replace)
            .returns::<edit::Edited>()
            .keywords("edit rewrite update change fix correct overwrite tidy memo"),
        Action::new("notes.move", Effect::Write, "Move notes to a folder, or back out of Recently Deleted.", notes, moving::plan)
            .returns::<Batch<moving::Filed>>()
            .keywords("file organise organize sort archive restore recover undelete memo"),
        Action::new("notes.trash", Effect::Write, "Move notes to Recently Deleted.", notes, trash::plan)
            .returns::<Batch<moving::Filed>>()
            .keywords("delete remove discard throw away bin get rid memo"),
        Action::new("notes.show", Effect::Write, "Open a note on the screen.", notes, get::show)
            .returns::<library::Described>()
            .keywords("display reveal bring up window memo"),
        Action::new("notes.folders", Effect::Read, "List the accounts' folders in Notes, with how many notes each has.", notes, folders::list)
            .returns::<folders::Folders>()
            .keywords("notebooks count organised"),
        Action::new("notes.create_folder", Effect::Write, "Create a folder in Notes.", notes, folders::create)
            .returns::<folders::Made>()
            .keywords("new notebook subfolder"),
    ];
    actions
        .into_iter()
        .map(|action| action.in_app(app()))
        .collect()
}
