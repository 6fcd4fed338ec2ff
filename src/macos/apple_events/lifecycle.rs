//! Starting apps, asking macOS about permission, and leaving apps as they were found.

use std::sync::Arc;
use std::time::{Duration, Instant};

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::session::PROMPT_WAIT;
use super::{Engine, Op, Session, Value};
use crate::error::{Error, Result};
use crate::macos::App;
use crate::macos::error_number::{APP_NOT_RUNNING, NOT_PERMITTED, WOULD_PROMPT};

const LAUNCH_WAIT: Duration = Duration::from_secs(30);
/// The query for a permission is known to hang, so it gets little more than osascript needs to
/// start.
const QUERY_WAIT: Duration = Duration::from_secs(10);
/// Clients kill a server two seconds after they ask it to stop.
const QUIT_WAIT: Duration = Duration::from_millis(800);

/// Whether macOS lets this server send Apple events to an app.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Permission {
    Granted,
    Denied,
    NotAsked,
    /// macOS answers only about an app that is running.
    AppClosed,
    /// macOS did not answer in time.
    Unknown,
}

impl Session {
    /// Returns whether the app is running. This sends no Apple event, and starts nothing.
    pub async fn is_running(&mut self) -> Result<bool> {
        Ok(self.process().await? != Value::Null)
    }

    /// Starts the app hidden, unless it is running.
    pub async fn launch(&mut self) -> Result<()> {
        if self.is_running().await? {
            return Ok(());
        }
        let unavailable = |cause: &str| {
            Error::unavailable(format!("{} could not be started: {cause}", self.app.name))
        };
        let open = self
            .engine
            .system
            .program("open")
            .args(["-g", "-j", "-b", &self.app.bundle_id])
            .run(LAUNCH_WAIT);
        let opened = self
            .cancel
            .run_until_cancelled(open)
            .await
            .ok_or_else(|| self.cancelled())??;
        if !opened.status.success() {
            return Err(unavailable(&opened.error_message()));
        }
        let (began, too_slow) = (
            Instant::now(),
            unavailable("it was still not running after 30 s."),
        );
        while began.elapsed() < LAUNCH_WAIT {
            if let Some(pid) = self.process().await?.field("pid").number() {
                self.engine
                    .started
                    .lock()
                    .insert(self.app.bundle_id.clone(), (self.app.clone(), pid));
                return Ok(());
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
        Err(too_slow)
    }

    /// Asks macOS whether this server may control `app`, without sending an Apple event. With
    /// `ask`, macOS shows its prompt if the user has not yet decided.
    pub async fn permission(&mut self, app: &App, ask: bool) -> Result<Permission> {
        let timeout = if ask {
            PROMPT_WAIT
        } else {
            self.engine.timeout.min(QUERY_WAIT)
        };
        let started = Instant::now();
        let status = self
            .locally(
                Op::local("permission", json!({"app": app.bundle_id, "ask": ask})),
                timeout,
            )
            .await;
        if status.is_err() && !ask && started.elapsed() >= timeout {
            return Ok(Permission::Unknown);
        }
        let status = status?;
        match status.number().map(|status| status as i32) {
            Some(0) => Ok(Permission::Granted),
            Some(NOT_PERMITTED) => Ok(Permission::Denied),
            Some(WOULD_PROMPT) => Ok(Permission::NotAsked),
            Some(APP_NOT_RUNNING) => Ok(Permission::AppClosed),
            _ => Err(Error::failed(format!(
                "macOS answered {} when asked about the permission.",
                status.to_json()
            ))),
        }
    }

    async fn process(&mut self) -> Result<Value> {
        self.locally(
            Op::local("process", json!({"app": self.app.bundle_id})),
            self.engine.timeout,
        )
        .await
    }

    async fn locally(&mut self, op: Op, timeout: Duration) -> Result<Value> {
        let (mut attempt, _) = self.exchange(&[op], false, timeout, &mut |_| ()).await;
        match (attempt.interruption, attempt.results.pop()) {
            (Some(error), _) => Err(error),
            (None, result) => result
                .unwrap_or(Ok(Value::Null))
                .map_err(|error| error.explain("macOS")),
        }
    }
}

impl Engine {
    /// Keeps an app that the user wants open from being quit at shutdown, even if we started it.
    pub fn leave_running(&self, app: &App) {
        self.started.lock().retain(|id, _| !app.is_called(id));
    }

    /// Quits the apps that we started, unless the user has shown them or they may be at work.
    pub async fn shut_down(self: Arc<Self>) {
        let started: Vec<_> = self
            .started
            .lock()
            .drain()
            .map(|(_, started)| started)
            .collect();
        let quits = started
            .iter()
            .map(|(app, pid)| self.quit_if_unused(app, *pid));
        let _ = tokio::time::timeout(QUIT_WAIT, futures_util::future::join_all(quits)).await;
    }

    async fn quit_if_unused(self: &Arc<Self>, app: &App, pid: f64) -> Result<()> {
        let mut session = self.session(app, &CancellationToken::new()).await?;
        let process = session.process().await?;
        if process.field("pid").number() == Some(pid)
            && process.field("hidden").flag() == Some(true)
        {
            session.locally(Op::quit(app), QUIT_WAIT).await?;
        }
        Ok(())
    }
}
