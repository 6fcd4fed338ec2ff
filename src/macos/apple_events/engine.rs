//! One warm worker for each app, so that calls to an app take turns and a hung app delays no other.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Mutex as AsyncMutex;
use tokio_util::sync::CancellationToken;

use super::Session;
use super::worker::Worker;
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::System;

const IDLE_LIMIT: Duration = Duration::from_secs(60);

pub struct Engine {
    pub(super) system: Arc<System>,
    /// How long an app may take over one operation.
    pub(super) timeout: Duration,
    slots: Mutex<HashMap<String, Arc<AsyncMutex<WorkerSlot>>>>,
    /// The apps that we started and may quit again, by bundle id, with their process ids.
    pub(super) started: Mutex<HashMap<String, (App, f64)>>,
}

#[derive(Default)]
pub(super) struct WorkerSlot {
    /// The worker is taken out during a request, so that dropping the call also kills the worker.
    pub worker: Option<Worker>,
    /// Whether the app has ever answered, after which no permission prompt can be holding it up.
    pub has_answered: bool,
}

impl Engine {
    /// Makes an engine, which starts nothing until the first request.
    pub fn new(system: Arc<System>, timeout: Duration) -> Arc<Self> {
        Arc::new(Self {
            system,
            timeout,
            slots: Mutex::default(),
            started: Mutex::default(),
        })
    }

    /// How long an app may take over one operation.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// Waits for the app's turn, and holds it until the session is dropped. The wait counts against
    /// no deadline. Do not hold a session from a plan into its commit: a dialog may come between.
    pub async fn session(
        self: &Arc<Self>,
        app: &App,
        cancel: &CancellationToken,
    ) -> Result<Session> {
        let slot = Arc::clone(
            self.slots
                .lock()
                .entry(app.bundle_id.to_lowercase())
                .or_insert_with(|| {
                    let slot = Arc::default();
                    tokio::spawn(retire_when_idle(Arc::downgrade(&slot)));
                    slot
                }),
        );
        let turn = cancel
            .run_until_cancelled(slot.lock_owned())
            .await
            .ok_or_else(Error::cancelled_before_start)?;
        Ok(Session {
            engine: Arc::clone(self),
            app: app.clone(),
            slot: turn,
            cancel: cancel.clone(),
            extension: None,
            sends_events: true,
            may_quit_app: true,
            has_changed: false,
        })
    }

    /// Opens a session with a separate worker called `name`, for operations that send no Apple
    /// event. `extension` is a script that adds such operations.
    pub async fn local_session(
        self: &Arc<Self>,
        name: &str,
        extension: Option<&'static str>,
        cancel: &CancellationToken,
    ) -> Result<Session> {
        let session = self.session(&App::new(name, name), cancel).await?;
        Ok(Session {
            extension,
            sends_events: false,
            ..session
        })
    }
}

async fn retire_when_idle(slot: Weak<AsyncMutex<WorkerSlot>>) {
    loop {
        tokio::time::sleep(IDLE_LIMIT / 4).await;
        let Some(slot) = slot.upgrade() else { return };
        if let Ok(mut slot) = slot.try_lock() {
            slot.worker
                .take_if(|worker| worker.last_used.elapsed() > IDLE_LIMIT);
        }
    }
}
