//! Keeps slow work off the runtime's one thread, where it would hold up every other call.

use crate::error::{Error, Result};

/// Runs work that waits on disks or locks, or computes for long, on another thread.
pub async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|_| Error::failed("The work stopped on an internal error."))
}
