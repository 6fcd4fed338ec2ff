//! Every app's App Intents as actions. macOS runs an intent only from a shortcut, so each gets a
//! small one, its wrapper, which the user adds once.

mod app_action;
pub(super) mod app_steps;
mod arguments;
mod call;
mod entity_lookup;
mod index;
mod metadata;
pub mod model;
pub mod risk;
mod scan;
mod schema;
mod search;
mod strings;
mod unused;
mod wrapper;
mod wrapper_io;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

pub use self::app_action::{AppAction, Task};
use self::app_steps::Signer;
use self::index::Index;
#[cfg(fuzzing)]
pub use self::metadata::read as read_metadata;
pub use self::strings::Strings;
use super::{INTENT_PREFIX, Shortcuts};
use crate::action::{Action, Family, Members};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::task::blocking;
use crate::text::quoted;

/// Reads nothing until an intent is first needed.
pub struct Intents {
    pub(super) shortcuts: Arc<Shortcuts>,
    /// It stays locked during a scan, so that a burst of calls scans once.
    inventory: Mutex<Option<Arc<Inventory>>>,
}

/// Holds what the installed apps offered when the index was last found current.
struct Inventory {
    index: Index,
    /// These are sorted by app.
    app_actions: Vec<AppAction>,
    unreadable: Vec<(App, String)>,
    actions: OnceLock<Members>,
    signers: Mutex<Vec<Signer>>,
}

impl Intents {
    pub fn new(shortcuts: &Arc<Shortcuts>) -> Arc<Self> {
        Arc::new(Self {
            shortcuts: Arc::clone(shortcuts),
            inventory: Mutex::default(),
        })
    }

    pub fn actions(self: &Arc<Self>) -> Vec<Action> {
        vec![search::action(self), unused::action(self)]
    }

    /// Makes the family that has one of our actions for each app action that can run.
    pub fn family(self: Arc<Self>) -> Family {
        let load = move |wanted: Option<&str>| {
            let (intents, wanted) = (Arc::clone(&self), wanted.map(str::to_owned));
            async move {
                let inventory = intents.inventory(wanted).await?;
                let runnable = inventory
                    .app_actions
                    .iter()
                    .filter(|one| one.why_not_an_action().is_none());
                let actions = runnable.map(|action| Arc::new(call::action(&intents, action)));
                Ok(Arc::clone(
                    inventory.actions.get_or_init(|| actions.collect()),
                ))
            }
        };
        Family {
            prefix: INTENT_PREFIX,
            is_listed: false,
            load: Box::new(move |wanted| Box::pin(load(wanted))),
        }
    }

    /// Finds one by its action id, with or without `intent.`, even if it cannot run.
    pub async fn app_action(self: &Arc<Self>, id: &str) -> Result<AppAction> {
        let wanted = format!(
            "{INTENT_PREFIX}{}",
            id.trim().trim_start_matches(INTENT_PREFIX)
        );
        let inventory = self.inventory(None).await?;
        let all = || inventory.app_actions.iter();
        let in_any_case = || all().find(|one| one.id().eq_ignore_ascii_case(&wanted));
        let found = all().find(|one| one.has_id(&wanted)).or_else(in_any_case);
        found.cloned().ok_or_else(|| {
            Error::not_found(format!(
                "No installed app has the intent {}. intents.search shows what there is.",
                quoted(id)
            ))
        })
    }

    /// Finds who signed the action's app. The answer is cached, since asking starts a process.
    pub(super) async fn signer(self: &Arc<Self>, action: &AppAction) -> Result<Signer> {
        let inventory = self.inventory(Some(action.id())).await?;
        let app = &action.provider.app;
        if let Some(signer) = inventory.signers.lock().iter().find(|one| one.app == *app) {
            return Ok(signer.clone());
        }
        let signer = Signer::of(&self.shortcuts.mac.system, app).await?;
        inventory.signers.lock().push(signer.clone());
        Ok(signer)
    }

    /// Returns the inventory, and scans again if it is stale. Given an action's id, it checks only
    /// that action's app.
    async fn inventory(self: &Arc<Self>, id: Option<String>) -> Result<Arc<Inventory>> {
        let intents = Arc::clone(self);
        blocking(move || {
            let mut kept = intents.inventory.lock();
            let current = kept.take().filter(|inventory| {
                let action =
                    id.and_then(|id| inventory.app_actions.iter().find(|one| one.has_id(&id)));
                action.is_some_and(|one| inventory.index.is_current_for(&one.provider.app.path))
                    || inventory.index.is_current()
            });
            Arc::clone(kept.insert(current.unwrap_or_else(|| Arc::new(intents.scan()))))
        })
        .await
    }

    fn scan(&self) -> Inventory {
        let installed = &self.shortcuts.mac.installed;
        let mut index = Index::load(&self.shortcuts.mac.system);
        let unreadable = index
            .unreadable()
            .into_iter()
            .map(|(identity, cause)| (risk::app_for(&identity, installed), cause))
            .collect();
        let app_actions = index
            .take_providers(installed)
            .into_iter()
            .flat_map(|provider| {
                let app = risk::app_for(&provider.app, installed);
                AppAction::all_of(&Arc::new(provider), &app)
            })
            .collect();
        Inventory {
            index,
            app_actions,
            unreadable,
            actions: OnceLock::new(),
            signers: Mutex::default(),
        }
    }
}
