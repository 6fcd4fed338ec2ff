//! Starts sandbox processes and exchanges messages with them. One idle process is kept for reuse.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::{limits, sandbox};
use crate::error::{Error, Result};
use crate::macos::{PipedChild, ProcessError, own_program};
use crate::text::replace_lone_surrogates;

const IDLE_LIMIT: Duration = Duration::from_secs(60);

pub struct SandboxPool {
    idle: Mutex<Option<(Instant, PipedChild)>>,
    permits: Arc<Semaphore>,
}

/// A sandbox process in use. Dropping this value kills the process.
pub struct Sandbox {
    process: PipedChild,
    /// Whether the process was idle and has not answered since, so that it may have died unnoticed.
    was_idle: bool,
    _place: OwnedSemaphorePermit,
}

/// What the code did before it ended or had to wait for a call. The code can forge this report, but
/// gains nothing by doing so.
#[derive(Deserialize)]
pub struct Turn {
    pub calls: Vec<Request>,
    pub logs: Vec<String>,
    /// Likely mistakes that did not stop the code.
    pub warnings: Vec<String>,
    pub end: Option<End>,
}

#[derive(Deserialize)]
pub struct Request {
    pub id: u64,
    pub line: Option<u32>,
    #[serde(default)]
    pub action: String,
    /// The arguments as JSON text. They are parsed later, so that a fault in them fails only this
    /// call.
    #[serde(default)]
    pub arguments: String,
    /// Set by `for await` for a listing that is too long to give as one list.
    #[serde(default)]
    pub in_chunks: bool,
    /// Set, in milliseconds, when the code asks to sleep instead of calling an action.
    pub sleep: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum End {
    /// The returned value, as JSON text.
    Returned(String),
    Failed(Thrown),
}

#[derive(Deserialize)]
pub struct Thrown {
    pub message: String,
    pub line: Option<u32>,
    /// The kind of an action's error. The code may have put anything here.
    #[serde(default)]
    pub kind: Value,
}

impl SandboxPool {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            idle: Mutex::default(),
            permits: Arc::new(Semaphore::new(limits::WORKFLOWS_AT_ONCE)),
        })
    }

    /// Returns the idle sandbox or a new one. At the limit it fails instead of waiting, because the
    /// running workflows may themselves be waiting for the caller.
    pub fn take(&self) -> Result<Sandbox> {
        let unavailable =
            |why: String| Error::unavailable(format!("The workflow did not start. {why}"));
        let place = Arc::clone(&self.permits).try_acquire_owned().map_err(|_| {
            unavailable(format!(
                "{} are running, which is the limit.",
                limits::WORKFLOWS_AT_ONCE
            ))
        })?;
        let idle = self.idle.lock().take();
        let was_idle = idle.is_some();
        let process = idle.map_or_else(start, |(_, process)| Ok(process));
        let process = process.map_err(|cause| match cause {
            ProcessError::NeedsMacOs(_) => unavailable(
                "The server's program has been moved or replaced, so restart it.".to_owned(),
            ),
            cause => unavailable(cause.to_string()),
        })?;
        Ok(Sandbox {
            process,
            was_idle,
            _place: place,
        })
    }

    /// Resets a sandbox whose workflow succeeded, and keeps it for reuse for up to `IDLE_LIMIT`.
    pub async fn keep(self: &Arc<Self>, mut sandbox: Sandbox) {
        if sandbox.process.send(b"\n").await.is_err() {
            return;
        }
        *self.idle.lock() = Some((Instant::now(), sandbox.process));
        let sandboxes = Arc::clone(self);
        tokio::spawn(async move {
            tokio::time::sleep(IDLE_LIMIT).await;
            sandboxes
                .idle
                .lock()
                .take_if(|(since, _)| since.elapsed() >= IDLE_LIMIT);
        });
    }
}

fn start() -> std::result::Result<PipedChild, ProcessError> {
    own_program()?.arg(sandbox::COMMAND).spawn_piped()
}

impl Sandbox {
    /// Sends a message, and returns the line that answers it or the reason that there is none.
    async fn ask(&mut self, message: &Value) -> std::result::Result<Vec<u8>, String> {
        // If the process has gone, reading its answer says why.
        let _ = self.process.send(format!("{message}\n").as_bytes()).await;
        let answer = self.process.receive().await;
        answer.map_err(|cause| match cause.to_string() {
            said if said.contains(sandbox::OUT_OF_TIME) => sandbox::OUT_OF_TIME.to_owned(),
            said => format!("The sandbox stopped, perhaps out of memory. {said}"),
        })
    }

    pub async fn exchange(&mut self, message: &Value) -> std::result::Result<Turn, Thrown> {
        let broken = |message: String| Thrown {
            message,
            line: None,
            kind: Value::Null,
        };
        let mut answer = self.ask(message).await;
        // No call is made before the first answer, so a new process can start over.
        if std::mem::take(&mut self.was_idle)
            && answer
                .as_ref()
                .is_err_and(|why| why != sandbox::OUT_OF_TIME)
            && let Ok(process) = start()
        {
            self.process = process;
            answer = self.ask(message).await;
        }
        let mut line = answer.map_err(broken)?;
        replace_lone_surrogates(&mut line);
        serde_json::from_slice(&line)
            .map_err(|cause| broken(format!("The sandbox's answer is unreadable: {cause}.")))
    }
}

/// Parses JSON that a workflow's code produced, replacing any lone surrogates.
pub fn read_json(text: String) -> Result<Value> {
    let mut bytes = text.into_bytes();
    replace_lone_surrogates(&mut bytes);
    serde_json::from_slice(&bytes)
        .map_err(|cause| Error::bad_input(format!("The data cannot be passed on: {cause}.")))
}
