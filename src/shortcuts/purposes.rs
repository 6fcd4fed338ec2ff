//! Remembers what a run was for.

use std::sync::Arc;
use std::time::Duration;

use super::Shortcuts;
use super::listing::{Listing, Shortcut};
use crate::store::NewPurpose;

/// A burst of runs shares one rewrite of the profile.
const MOVE_AFTER: Duration = Duration::from_millis(250);

impl Shortcuts {
    /// Returns a warning if there is one: the run itself has succeeded.
    pub(super) async fn record_purpose(
        self: &Arc<Self>,
        shortcut: &Shortcut,
        listing: Arc<Listing>,
        purpose: String,
    ) -> Option<String> {
        let new = NewPurpose {
            shortcut: shortcut.label().to_owned(),
            id: shortcut.id.clone(),
            purpose,
        };
        let names = Arc::clone(&listing);
        let recorded = self
            .store
            .off_thread(move |store| store.add_purpose(&*names, &new))
            .await;
        if self.purposes_to_move.lock().replace(listing).is_none() {
            let shortcuts = Arc::clone(self);
            tokio::spawn(async {
                tokio::time::sleep(MOVE_AFTER).await;
                shortcuts.move_purposes().await;
            });
        }
        recorded.unwrap_or_else(|error| Some(format!("The purpose was not saved. {error}")))
    }

    /// Moves queued purposes into the profile. If that fails they stay queued, and are still read.
    pub async fn move_purposes(self: Arc<Self>) {
        let Some(listing) = self.purposes_to_move.lock().take() else {
            return;
        };
        if let Err(error) = self
            .store
            .off_thread(move |store| store.move_queued_purposes(&*listing))
            .await
        {
            tracing::warn!("{error}");
        }
    }
}
