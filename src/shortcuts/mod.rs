//! The user's Shortcuts.
//!
//! | Module | Owns |
//! |---|---|
//! | `library` | Which shortcuts exist, and which one a name means |
//! | `created` | Adding a shortcut, and holding it to the rules for its steps afterwards |
//! | `usage` | The profile, history and statistics, as the assistant sees them |
//! | `run` | Running one shortcut or a chain |
//! | [`file_format`] | Writing a `.shortcut` file |
//! | [`intents`] | Every app's App Intents as actions |
//! | [`steps`] | Compiling a caller's steps into a new shortcut |
//!
//! Each imports only those above it in the table.

mod created;
pub mod file_format;
pub mod intents;
mod library;
mod run;
pub mod steps;
mod usage;

use std::sync::Arc;

#[cfg(fuzzing)]
pub use self::library::entry::Entry as ListedShortcut;
pub use self::library::tags::{checked_title, created_name, effect_in, is_wrapper, wrapper_name};
pub use self::run::items::{files_in_written_order, json_from_source};
pub use self::run::runner::{RunnerKind, SCRIPT as RUN_SCRIPT};
pub use self::usage::report::{AVAILABLE, PROFILE, STATISTICS};

use self::library::cache::LibraryCache;
use self::run::runner::Runner;
use self::usage::purposes::Purposes;
use crate::action::{Action, BoxFuture};
use crate::apps::kit::Mac;
use crate::macos::App;
use crate::store::Store;

/// The action id of every App Intent starts with this.
pub const INTENT_PREFIX: &str = "intent.";
const RUN: &str = "shortcuts.run";
const LIST: &str = "shortcuts.list";

/// Holds the state that the Shortcuts actions share.
pub struct Shortcuts {
    mac: Arc<Mac>,
    store: Arc<Store>,
    library: Arc<LibraryCache>,
    runner: Runner,
    purposes: Arc<Purposes>,
}

impl Shortcuts {
    /// `only` lists the shortcuts that exist for the assistant. If it is empty, they all do.
    pub fn new(
        mac: &Arc<Mac>,
        store: &Arc<Store>,
        runner: RunnerKind,
        only: &[String],
    ) -> Arc<Self> {
        let library = Arc::new(LibraryCache::new(&mac.system, store, only));
        Arc::new(Self {
            mac: Arc::clone(mac),
            store: Arc::clone(store),
            runner: Runner::new(mac, store, &library, runner),
            purposes: Purposes::new(store),
            library,
        })
    }

    pub fn actions(self: &Arc<Self>) -> Vec<Action> {
        let actions = [
            run::action(self),
            library::list::action(self),
            library::view::action(self),
            run::chain::action(self),
            usage::action(self),
        ];
        actions.map(|action| action.in_app(App::shortcuts())).into()
    }

    /// Saves what is still queued.
    pub fn shut_down(&self) -> BoxFuture<()> {
        Box::pin(Arc::clone(&self.purposes).flush())
    }
}
