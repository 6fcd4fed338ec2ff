//! Every app's App Intents as actions. macOS runs an intent only from a shortcut, so each gets a
//! small one, its wrapper, which the user adds once.

pub(super) mod app_steps;
mod arguments;
mod call;
mod discovery;
mod entity_lookup;
mod index;
mod metadata;
pub mod model;
mod offer;
pub mod risk;
mod schema;
mod search;
mod strings;
mod unused;
mod wrapper;
mod wrapper_io;

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;

use self::app_steps::Signer;
use self::index::Index;
#[cfg(fuzzing)]
pub use self::metadata::read as read_metadata;
pub use self::offer::{Offer, Task};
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
    /// Locked while scanning, so that a burst of calls scans once.
    known: Mutex<Option<Arc<Known>>>,
}

/// What the installed apps offered when the index was last found current.
struct Known {
    index: Index,
    /// Sorted by app.
    offers: Vec<Offer>,
    unreadable: Vec<(App, String)>,
    actions: OnceLock<Members>,
    signers: Mutex<Vec<Signer>>,
}

impl Intents {
    pub fn new(shortcuts: &Arc<Shortcuts>) -> Arc<Self> {
        Arc::new(Self {
            shortcuts: Arc::clone(shortcuts),
            known: Mutex::default(),
        })
    }

    pub fn actions(self: &Arc<Self>) -> Vec<Action> {
        vec![search::action(self), unused::action(self)]
    }

    /// An action for each offer that can run.
    pub fn family(self: Arc<Self>) -> Family {
        let load = move |wanted: Option<&str>| {
            let (intents, wanted) = (Arc::clone(&self), wanted.map(str::to_owned));
            async move {
                let known = intents.known_for(wanted).await?;
                let runnable = known
                    .offers
                    .iter()
                    .filter(|one| one.why_not_an_action().is_none());
                let actions = runnable.map(|offer| Arc::new(call::action(&intents, offer)));
                Ok(Arc::clone(known.actions.get_or_init(|| actions.collect())))
            }
        };
        Family {
            prefix: INTENT_PREFIX,
            is_listed: false,
            load: Box::new(move |wanted| Box::pin(load(wanted))),
        }
    }

    /// Finds one by its action id, with or without `intent.`, even if it cannot run.
    pub async fn offer(self: &Arc<Self>, id: &str) -> Result<Offer> {
        let wanted = format!(
            "{INTENT_PREFIX}{}",
            id.trim().trim_start_matches(INTENT_PREFIX)
        );
        let known = self.known().await?;
        let by = |is_it: fn(&str, &str) -> bool| {
            known
                .offers
                .iter()
                .find(|offer| is_it(&offer.id(), &wanted))
        };
        let found = by(str::eq).or_else(|| by(str::eq_ignore_ascii_case));
        found.cloned().ok_or_else(|| {
            Error::not_found(format!(
                "No installed app has the intent {}. intents.search shows what there is.",
                quoted(id)
            ))
        })
    }

    /// Who signed the offer's app. It is asked once, since that starts a process.
    pub(super) async fn signer(self: &Arc<Self>, offer: &Offer) -> Result<Signer> {
        let known = self.known_for(Some(offer.id())).await?;
        let app = &offer.provider.app;
        if let Some(signer) = known.signers.lock().iter().find(|one| one.app == *app) {
            return Ok(signer.clone());
        }
        let signer = Signer::of(&self.shortcuts.mac.system, app).await?;
        known.signers.lock().push(signer.clone());
        Ok(signer)
    }

    async fn known(self: &Arc<Self>) -> Result<Arc<Known>> {
        self.known_for(None).await
    }

    /// With the id of an action, only that action's app is sure to be current.
    async fn known_for(self: &Arc<Self>, id: Option<String>) -> Result<Arc<Known>> {
        let intents = Arc::clone(self);
        blocking(move || {
            let mut kept = intents.known.lock();
            let current = kept.take().filter(|known| {
                let offer = id.and_then(|id| known.offers.iter().find(|one| one.has_id(&id)));
                offer.is_some_and(|one| known.index.is_current_for(&one.provider.app.path))
                    || known.index.is_current()
            });
            Arc::clone(kept.insert(current.unwrap_or_else(|| Arc::new(intents.scan()))))
        })
        .await
    }

    fn scan(&self) -> Known {
        let installed = &self.shortcuts.mac.installed;
        let mut index = Index::load(&self.shortcuts.mac.system);
        let unreadable = index
            .unreadable()
            .into_iter()
            .map(|(identity, cause)| (risk::app_for(&identity, installed), cause))
            .collect();
        let offers = index
            .take_providers(installed)
            .into_iter()
            .flat_map(|provider| {
                let app = risk::app_for(&provider.app, installed);
                Offer::all_of(&Arc::new(provider), &app)
            })
            .collect();
        Known {
            index,
            offers,
            unreadable,
            actions: OnceLock::new(),
            signers: Mutex::default(),
        }
    }
}
