//! Makes changes to one app take turns, in this server and across servers. A change is computed
//! from what its planner read, so two at once would each overwrite the other.

use std::collections::HashMap;
use std::fs::{File, TryLockError};
use std::sync::{Arc, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Mutex as AsyncMutex, OwnedMutexGuard};

use super::context::Context;
use crate::error::Result;
use crate::macos::App;
use crate::store::Store;

const RETRY_AFTER: Duration = Duration::from_millis(5);

pub struct AppLocks {
    store: Arc<Store>,
    /// Calls in this server queue here first, which keeps them in the order that they came in.
    queues: Mutex<HashMap<String, Arc<AsyncMutex<()>>>>,
}

/// An app's lock, held until this is dropped. The system releases the file's lock if the server is
/// killed.
pub(super) struct AppLock {
    _file: Option<File>,
    _turn: OwnedMutexGuard<()>,
}

/// The lock of a call that is being planned. Until its first look-up the planner has read nothing
/// and holds no session, so the lock can be let go if the user is asked about that look-up.
pub(super) struct PlanningLock {
    lock: Mutex<Option<AppLock>>,
    app: Mutex<Option<App>>,
}

impl PlanningLock {
    pub(super) fn new(lock: Option<AppLock>, app: Option<&App>) -> Arc<Self> {
        Arc::new(Self {
            app: Mutex::new(app.filter(|_| lock.is_some()).cloned()),
            lock: Mutex::new(lock),
        })
    }

    /// Notes a look-up in `apps`. If it is the planner's first, and is in the locked app, this returns
    /// the lock and the app.
    pub(super) fn at_lookup(this: &Weak<Self>, apps: &[App]) -> Option<(Arc<Self>, App)> {
        let this = this.upgrade()?;
        let app = this.app.lock().take().filter(|app| apps.contains(app))?;
        Some((this, app))
    }

    pub(super) fn take(&self) -> Option<AppLock> {
        self.lock.lock().take()
    }

    pub(super) fn put_back(&self, lock: AppLock) {
        *self.lock.lock() = Some(lock);
    }
}

impl AppLocks {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            queues: Mutex::default(),
        }
    }

    pub(super) async fn acquire(&self, app: &App, context: &Context) -> Result<AppLock> {
        let queue = Arc::clone(self.queues.lock().entry(app.bundle_id.clone()).or_default());
        let turn = context.unless_halted(queue.lock_owned()).await?;
        // A broken store must not stop every change. Each edit still checks that its item is as it
        // was.
        let file = self.store.app_lock_file(&app.bundle_id);
        let file = file.inspect_err(|error| tracing::warn!("{error}")).ok();
        let mut has_waited = false;
        while let Some(Err(TryLockError::WouldBlock)) = file.as_ref().map(File::try_lock) {
            if !std::mem::replace(&mut has_waited, true) {
                context.set_status(format!(
                    "Waiting for another server's change to {}",
                    app.name
                ));
            }
            context
                .unless_halted(tokio::time::sleep(RETRY_AFTER))
                .await?;
        }
        if has_waited {
            context.set_status("Starting");
        }
        Ok(AppLock {
            _file: file,
            _turn: turn,
        })
    }
}
