//! The user's Shortcuts: listing, matching, running, chaining, and the actions for them.

mod binding;
mod chain;
mod deed;
mod delivery;
mod entry;
mod failure;
pub mod file_format;
mod images;
mod import;
pub mod intents;
mod items;
mod library;
mod list;
mod listing;
mod marks;
mod offer;
mod origin;
mod present;
mod purposes;
mod renames;
mod run;
mod runner;
mod scope;
mod signing;
pub mod steps;
mod usage;
mod usage_report;
mod view;
mod wrappers;

#[cfg(fuzzing)]
pub use self::entry::Entry as ListedShortcut;
pub use self::marks::{effect_in, is_wrapper};

use std::sync::Arc;

use parking_lot::Mutex;

pub use deed::{Deed, StepRules};
pub use import::{Added, NewShortcut};
pub use items::json_from_source;
pub use listing::Shortcut;
pub use marks::{checked_title, created_name, wrapper_name};
pub use origin::Origin;
pub use runner::{Route, SCRIPT as RUN_SCRIPT};
pub use signing::NOTICE as SIGNING_NOTICE;
pub use usage_report::{AVAILABLE, PROFILE, STATISTICS};

use self::library::Library;
use self::listing::Listing;
use self::runner::Runner;
use self::scope::Scope;
use crate::action::Action;
use crate::error::Result;
use crate::macos::App;
use crate::macos::System;
use crate::policy::{Effect, FileRules};
use crate::store::Store;

/// What the Shortcuts actions share.
pub struct Shortcuts {
    system: Arc<System>,
    files: Arc<FileRules>,
    step_rules: Arc<dyn StepRules>,
    library: Library,
    runner: Runner,
    store: Arc<Store>,
    /// The listing to name them by, while purposes wait in the store's queue.
    purposes_to_move: Mutex<Option<Arc<Listing>>>,
}

impl Shortcuts {
    /// `only` lists the shortcuts that exist for the assistant; empty means all.
    pub fn new(
        system: Arc<System>,
        files: Arc<FileRules>,
        store: Arc<Store>,
        route: Route,
        only: &[String],
        step_rules: Arc<dyn StepRules>,
    ) -> Arc<Self> {
        Arc::new(Self {
            library: Library::new(Arc::clone(&system), Arc::clone(&store), Scope::new(only)),
            runner: Runner::new(Arc::clone(&system), Arc::clone(&files), route),
            store,
            purposes_to_move: Mutex::default(),
            system,
            files,
            step_rules,
        })
    }

    pub fn actions(self: &Arc<Self>) -> Vec<Action> {
        let actions = [
            Action::new(
                "shortcuts.run",
                Effect::Run,
                "Run one of the user's macOS Shortcuts and return its output. If unsure of the name, use list_shortcuts first.",
                self,
                run::plan,
            )
            .compact_tool("run_shortcut")
            .keywords("execute start launch trigger automation routine"),
            Action::new(
                "shortcuts.list",
                Effect::Read,
                "List the user's Shortcuts, or search them by name, folder and what they were used for.",
                self,
                list::plan,
            )
            .returns::<list::Listed>()
            .compact_tool("list_shortcuts")
            .keywords("find which available library automations"),
            Action::new("shortcuts.view", Effect::Read, "Open a shortcut in the Shortcuts editor on the user's screen.", self, view::plan)
                .returns::<String>()
                .tool("view_shortcut")
                .keywords("edit show inspect"),
            Action::new(
                "shortcuts.chain",
                Effect::Run,
                "Run several shortcuts in order, each one's output being the next one's input. Returns the last output.",
                self,
                chain::plan,
            )
            .tool("chain_shortcuts")
            .keywords("sequence pipeline pipe then after another combine"),
            Action::new(
                "shortcuts.usage",
                Effect::Write,
                "Read shortcut history, statistics and the user's profile, or change them. What was used this week: \
                 {\"since\":\"this week\"}. What failed: {\"failed\":true}.",
                self,
                usage::plan,
            )
            .returns::<usage_report::Usage>()
            .tool("shortcuts_usage")
            .keywords("favourites favorites purposes preferences stats often most slow recent ran forget erase")
            .closed_world(),];
        actions.map(|action| action.in_app(app())).into()
    }

    /// By name or id, among those that the assistant may use.
    pub async fn resolve(&self, name: &str) -> Result<Shortcut> {
        Ok(self.library.resolve(name).await?.0)
    }
}

/// A rule about either of Apple's two apps covers both.
pub fn app() -> App {
    let aliases = ["Shortcuts Events", "com.apple.shortcuts"]
        .map(str::to_owned)
        .into();
    App {
        aliases,
        ..App::new("Shortcuts", "com.apple.shortcuts.events")
    }
}
