//! One `osascript` process that runs the bridge.

use std::io::Write;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::time;

use super::{AppError, Op, Value};
use crate::macos::{PipedChild, ProcessError, System};
use crate::text::replace_lone_surrogates;

pub const BRIDGE: &str = include_str!("bridge.js");

/// A worker is replaced after this many requests, as JXA never drains its autorelease pool.
const MAX_REQUESTS: usize = 500;
const MAX_AGE: Duration = Duration::from_secs(30 * 60);

pub(super) struct Worker {
    piped_child: PipedChild,
    started: Instant,
    requests: usize,
    pub last_used: Instant,
}

#[derive(Serialize)]
pub(super) struct Request<'a> {
    /// The app's bundle id, or `None` when every operation is local.
    pub app: Option<&'a str>,
    /// Whether the closing line should say if the app is still hidden.
    pub watch: bool,
    pub ops: &'a [Op],
}

#[derive(Deserialize)]
struct Line {
    /// How many operations were answered before this line.
    at: usize,
    #[serde(default)]
    ok: Json,
    error: Option<AppError>,
    end: Option<End>,
}

/// Why a request did not reach its end.
pub(super) enum WorkerError {
    /// The worker had gone before it had the request.
    Unsent,
    /// The worker ended. All its output has been read, so it got no further than the next
    /// operation.
    Died(String),
    Garbled,
    TooLong(ProcessError),
    TimedOut,
    Cancelled,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub(super) struct End {
    /// The app is not running, and nothing was sent.
    pub closed: bool,
    pub shown: bool,
    pub error: Option<AppError>,
}

impl Worker {
    /// Starts a worker. `extension` is a script that adds local operations.
    pub fn start(system: &System, extension: Option<&'static str>) -> Result<Self, ProcessError> {
        // The scripts go on the command line, as stdin carries the requests.
        let scripts = [BRIDGE]
            .into_iter()
            .chain(extension)
            .flat_map(|script| ["-e", script]);
        let piped_child = system
            .program("osascript")
            .args(["-l", "JavaScript"])
            .args(scripts)
            .spawn_piped()?;
        Ok(Self {
            piped_child,
            started: Instant::now(),
            requests: 0,
            last_used: Instant::now(),
        })
    }

    pub fn is_fit(&mut self) -> bool {
        self.requests < MAX_REQUESTS
            && self.started.elapsed() < MAX_AGE
            && self.piped_child.is_alive()
    }

    /// Sends a request, and adds each answer to `results`. The deadline starts again with each
    /// answer.
    pub async fn perform(
        &mut self,
        request: &Request<'_>,
        timeout: Duration,
        results: &mut Vec<Result<Value, AppError>>,
        progress: &mut (dyn FnMut(usize) + Send),
    ) -> Result<End, WorkerError> {
        let sent = time::timeout(timeout, self.send(request)).await;
        sent.map_err(|_| WorkerError::TimedOut)?
            .map_err(|_| WorkerError::Unsent)?;
        loop {
            let line = time::timeout(timeout, self.receive()).await;
            let line = line.map_err(|_| WorkerError::TimedOut)??;
            // After a lost line, each answer would go to the wrong operation.
            if line.at != results.len() {
                return Err(WorkerError::Garbled);
            }
            match line.end {
                Some(end) => return Ok(end),
                None if line.at == request.ops.len() => return Err(WorkerError::Garbled),
                None => results.push(line.error.map_or(Ok(Value::from_worker(line.ok)), Err)),
            }
            progress(results.len());
        }
    }

    async fn send(&mut self, request: &Request<'_>) -> Result<(), ProcessError> {
        self.requests += 1;
        let mut line = Vec::new();
        // The request is escaped to ASCII, so that the worker's reads cannot split a character.
        for unit in serde_json::to_string(request)
            .map_err(std::io::Error::from)?
            .encode_utf16()
        {
            match u8::try_from(unit) {
                Ok(byte) if byte.is_ascii() => line.push(byte),
                _ => write!(line, "\\u{unit:04x}")?,
            }
        }
        line.push(b'\n');
        self.piped_child.send(&line).await
    }

    async fn receive(&mut self) -> Result<Line, WorkerError> {
        loop {
            let received = self.piped_child.receive().await;
            let mut line = received.map_err(|error| match error {
                ProcessError::Lost(cause) => WorkerError::Died(cause.to_string()),
                error => WorkerError::TooLong(error),
            })?;
            self.last_used = Instant::now();
            // Frameworks print warnings to stdout, not always with a line break.
            if let Some(start) = memchr::memmem::find(&line, b"{\"at\":") {
                replace_lone_surrogates(&mut line);
                return serde_json::from_slice(&line[start..]).map_err(|_| WorkerError::Garbled);
            }
        }
    }
}
