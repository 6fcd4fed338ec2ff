//! Remembers what a run was for. A purpose is queued at once, and reaches the profile a moment later.

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::shortcuts::library::{Library, Shortcut};
use crate::store::{NewPurpose, Store};

/// A burst of runs shares one rewrite of the profile.
const FLUSH_AFTER: Duration = Duration::from_millis(250);

pub struct Purposes {
    store: Arc<Store>,
    /// While purposes wait in the store's queue, this is the library that gives their names.
    pending: Mutex<Option<Arc<Library>>>,
    /// Held during a flush, so that the one at shutdown waits for a timer's that has begun.
    flushing: tokio::sync::Mutex<()>,
}

impl Purposes {
    pub fn new(store: &Arc<Store>) -> Arc<Self> {
        Arc::new(Self {
            store: Arc::clone(store),
            pending: Mutex::default(),
            flushing: tokio::sync::Mutex::default(),
        })
    }

    /// Any failure is only a warning, since the run itself has succeeded.
    pub async fn record(
        self: &Arc<Self>,
        shortcut: &Shortcut,
        library: Arc<Library>,
        purpose: &str,
    ) -> Option<String> {
        let new = NewPurpose {
            shortcut: shortcut.label().to_owned(),
            id: shortcut.id.clone(),
            purpose: purpose.to_owned(),
        };
        let names = Arc::clone(&library);
        let saving = self
            .store
            .off_thread(move |store| store.add_purpose(&*names, &new));
        let saved = saving.await;
        if self.pending.lock().replace(library).is_none() {
            let purposes = Arc::clone(self);
            tokio::spawn(async {
                tokio::time::sleep(FLUSH_AFTER).await;
                purposes.flush().await;
            });
        }
        saved.unwrap_or_else(|error| Some(format!("The purpose was not saved. {error}")))
    }

    /// Moves queued purposes into the profile. If that fails they stay queued, and are still read.
    pub async fn flush(self: Arc<Self>) {
        let _flushing = self.flushing.lock().await;
        let Some(library) = self.pending.lock().take() else {
            return;
        };
        let moving = self
            .store
            .off_thread(move |store| store.move_queued_purposes(&*library));
        if let Err(error) = moving.await {
            tracing::warn!("{error}");
        }
    }
}
