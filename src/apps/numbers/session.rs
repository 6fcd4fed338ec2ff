//! Reaches whichever release of Numbers is in use, and waits for commands that it may never answer.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::APP;
use crate::action::Context;
use crate::apps::kit::Mac;
use crate::error::{Error, Result};
use crate::macos::apple_events::{Op, Session};
use crate::macos::{App, Backoff};
use crate::task::blocking;

const REPLY_WAIT: Duration = Duration::from_secs(5);

/// Opens a session with the release that is running, or else with the newest.
pub async fn to_read(mac: &Mac, context: &Context) -> Result<Session> {
    let installed = Arc::clone(&mac.installed);
    let is_release = |app: &App| APP.bundle_ids.contains(&app.bundle_id.as_str());
    let installed = blocking(move || installed.matching(&is_release)).await?;
    let mut ids = Vec::from_iter(APP.bundle_ids.iter().rev().copied());
    ids.retain(|id| installed.iter().any(|found| found.app.bundle_id == *id));
    let open = |id: &'static str| async move {
        let mut release = APP.app();
        release.bundle_id = id.to_owned();
        mac.engine.session(&release, &context.cancel).await
    };
    let Some(newest) = ids.first() else {
        return Err(Error::unavailable(
            "Numbers is not in an Applications folder. It needs macOS, and comes from the App Store.",
        ));
    };
    if ids.len() > 1 {
        for id in &ids {
            let mut session = open(id).await?;
            if session.is_running().await? {
                return Ok(session);
            }
        }
    }
    open(newest).await
}

/// Opens a session that leaves Numbers running at shutdown, since it may hold unsaved changes.
pub async fn to_change(mac: &Mac, context: &Context) -> Result<Session> {
    let mut session = to_read(mac, context).await?;
    session.leave_app_running();
    Ok(session)
}

/// Brings Numbers to the front after a change. A failure is reported as unconfirmed, so that it
/// does not hide the change.
pub async fn activate(session: &mut Session) -> Result<()> {
    let activated = session.one(Op::command("activate", None, [])).await;
    activated.map(drop).map_err(Error::unconfirmed)
}

/// Waits for a command's outcome, since the 2026 release may open or save a file and never reply. A
/// large file can take longer than a [`Backoff`] lasts, so the backoff repeats until the deadline.
pub struct Wait {
    deadline: Instant,
    backoff: Backoff,
}

impl Wait {
    pub async fn after(mac: &Mac, session: &mut Session, command: Op) -> Result<Self> {
        let (commands, timeout) = ([command], mac.engine.timeout());
        let attempt = session
            .attempt_within(&commands, REPLY_WAIT.min(timeout))
            .await;
        match (attempt.interruption, attempt.results.first()) {
            (Some(error), _) if !attempt.timed_out => Err(error),
            (_, Some(Err(error))) => Err(error.explain("Numbers")),
            _ => Ok(Self {
                deadline: Instant::now() + timeout,
                backoff: Backoff::default(),
            }),
        }
    }

    /// Waits until the next look is due. `what` completes "Numbers has not been seen to".
    pub async fn next_look(&mut self, what: &str) -> Result<()> {
        if Instant::now() > self.deadline {
            let message = format!(
                "Numbers has not been seen to {what}. It may still be at work, or an alert may be \
                waiting on the Mac."
            );
            return Err(Error::outcome_unknown(message));
        }
        if !self.backoff.wait().await {
            self.backoff = Backoff::default();
        }
        Ok(())
    }
}
