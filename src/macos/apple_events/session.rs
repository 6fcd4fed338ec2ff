//! One call's turn with an app: batches of operations, and what became of each.

use std::sync::Arc;
use std::time::Duration;

use tokio::sync::OwnedMutexGuard;
use tokio_util::sync::CancellationToken;

use super::engine::WorkerSlot;
use super::failure::cut_off;
use super::op::SideEffect;
use super::worker::{End, Request, Worker, WorkerError};
use super::{AppError, Engine, Op, Path, Value};
use crate::error::{Error, ErrorKind, Result};
use crate::macos::App;
use crate::macos::error_number::{APP_NOT_RUNNING, CONNECTION_LOST, TIMED_OUT};

/// A permission prompt lasts as long as its Apple event, which is two minutes.
pub(super) const PROMPT_WAIT: Duration = Duration::from_secs(125);
const TRIES_AFTER_LAUNCH: usize = 20;

pub struct Session {
    pub(super) engine: Arc<Engine>,
    pub(super) app: App,
    pub(super) slot: OwnedMutexGuard<WorkerSlot>,
    pub(super) cancel: CancellationToken,
    pub(super) extension: Option<&'static str>,
    pub(super) sends_events: bool,
    pub(super) may_quit_app: bool,
    pub(super) has_changed: bool,
}

/// What became of a batch.
#[derive(Default)]
pub struct Attempt {
    /// The results of the operations that the app answered, in order.
    pub results: Vec<std::result::Result<Value, AppError>>,
    /// Why the rest have no result, unless an operation's own error ended the batch.
    pub interruption: Option<Error>,
    /// The operation after `results` took too long.
    pub timed_out: bool,
}

impl Session {
    pub fn app(&self) -> &App {
        &self.app
    }

    /// Keeps the app open at shutdown, even if this session has to start it.
    pub fn leave_app_running(&mut self) {
        self.may_quit_app = false;
    }

    /// Ends the worker, so that the next operation starts a new process.
    pub fn retire_worker(&mut self) {
        self.slot.worker = None;
    }

    pub async fn get(&mut self, path: Path) -> Result<Value> {
        self.one(Op::get(path)).await
    }

    /// Reads several properties of one object, in one request but with an Apple event for each.
    pub async fn properties<const N: usize>(
        &mut self,
        object: &Path,
        terms: [&str; N],
    ) -> Result<[Value; N]> {
        let reads = terms.map(|term| Op::get(object.to(term)));
        let mut values = self.all(&reads).await?.into_iter();
        Ok(terms.map(|_| values.next().unwrap_or_default()))
    }

    /// Asks for the id of what [`Op::create`] returned. The item is there even if this fails.
    pub async fn id_of_new(&mut self, made: Option<&Value>) -> Result<String> {
        let id = match made {
            Some(Value::Object(path)) => {
                self.get(path.to("id")).await.map_err(Error::unconfirmed)?
            }
            _ => Value::Null,
        };
        let no_id = || Error::failed(format!("{} gave no id for the new item.", self.app.name));
        id.text()
            .map(str::to_owned)
            .ok_or_else(|| no_id().unconfirmed())
    }

    pub async fn count(&mut self, collection: Path) -> Result<usize> {
        let count = self.one(Op::count(collection)).await?.number();
        count
            .map(|count| count as usize)
            .ok_or_else(|| Error::failed(format!("{} gave no count.", self.app.name)))
    }

    pub async fn one(&mut self, op: Op) -> Result<Value> {
        Ok(self.all(&[op]).await?.pop().unwrap_or_default())
    }

    /// Does what [`Self::one`] does, for a caller that deals with the operation's own error.
    pub async fn try_one(&mut self, op: Op) -> Result<std::result::Result<Value, AppError>> {
        let unanswered = || AppError {
            number: 0,
            message: "It gave no answer".to_owned(),
        };
        Ok(self
            .each(&[op])
            .await?
            .pop()
            .unwrap_or_else(|| Err(unanswered())))
    }

    /// Runs `ops`, and returns every result or the first failure.
    pub async fn all(&mut self, ops: &[Op]) -> Result<Vec<Value>> {
        let results = self.each(ops).await?;
        results
            .into_iter()
            .map(|result| result.map_err(|error| error.explain(&self.app.name)))
            .collect()
    }

    /// Runs `ops`, and returns a result for each, up to the first that fails without
    /// [`Op::may_fail`].
    pub async fn each(&mut self, ops: &[Op]) -> Result<Vec<std::result::Result<Value, AppError>>> {
        let attempt = self.attempt(ops, |_| ()).await;
        attempt.interruption.map_or(Ok(attempt.results), Err)
    }

    /// Runs a batch and returns how far it got, which a caller that makes changes must learn.
    /// `progress` hears how many operations are done. A closed app is started hidden.
    pub async fn attempt(&mut self, ops: &[Op], mut progress: impl FnMut(usize) + Send) -> Attempt {
        let mut tries = 0;
        loop {
            let timeout = if self.slot.has_answered {
                self.engine.timeout
            } else {
                self.engine.timeout.max(PROMPT_WAIT)
            };
            let (mut attempt, end) = self
                .exchange(ops, self.sends_events, timeout, &mut progress)
                .await;
            // An app that is still starting can refuse an event, which then had no effect.
            let is_starting =
                matches!(&attempt.results[..], [Err(error)] if error.number == APP_NOT_RUNNING);
            if (end.closed || is_starting) && tries < TRIES_AFTER_LAUNCH {
                tokio::time::sleep(Duration::from_millis(25 * tries as u64)).await;
                tries += 1;
                match self.launch().await {
                    Ok(()) => continue,
                    Err(error) => {
                        return Attempt {
                            interruption: Some(error),
                            ..Attempt::default()
                        };
                    }
                }
            }
            self.conclude(ops, &mut attempt, end);
            return attempt;
        }
    }

    /// Runs a batch within `timeout`, for a command that the app may carry out and never answer.
    /// The app must be running, and must have answered before, since no time is left for a
    /// permission prompt.
    pub async fn attempt_within(&mut self, ops: &[Op], timeout: Duration) -> Attempt {
        let (mut attempt, end) = self.exchange(ops, true, timeout, &mut |_| ()).await;
        self.conclude(ops, &mut attempt, end);
        attempt
    }

    /// Turns an error that concerns the whole app into the attempt's interruption.
    fn conclude(&mut self, ops: &[Op], attempt: &mut Attempt, end: End) {
        let name = &self.app.name;
        let was_started = |op: &Op| op.side_effect == SideEffect::Activity;
        if end.shown
            || !self.may_quit_app
            || ops.iter().take(attempt.results.len() + 1).any(was_started)
        {
            self.engine.started.lock().remove(&self.app.bundle_id);
        }
        if let Some(Err(error)) = attempt
            .results
            .pop_if(|last| last.as_ref().is_err_and(AppError::is_fatal))
        {
            let was_changing = ops.get(attempt.results.len()).is_some_and(Op::is_change);
            attempt.timed_out = error.number == TIMED_OUT;
            attempt.interruption = Some(match error.number {
                TIMED_OUT => cut_off(
                    ErrorKind::Unavailable,
                    &format!(
                        "{name} did not answer in time. It may be busy, or a dialog or permission prompt may be waiting on the Mac."
                    ),
                    was_changing,
                ),
                CONNECTION_LOST => cut_off(
                    ErrorKind::Unavailable,
                    &format!("{name} quit before it answered."),
                    was_changing,
                ),
                _ => error.explain(name),
            });
        } else if let Some(error) = end.error {
            attempt.interruption = Some(Error::unavailable(format!(
                "{name} cannot be reached, and may not be installed: {error}."
            )));
        } else if end.closed {
            attempt.interruption = Some(Error::unavailable(format!(
                "{name} quits as soon as it is started."
            )));
        }
        self.slot.has_answered |= !attempt.results.is_empty();
    }

    /// The error for a cancel between two requests, when the next is known not to have been sent.
    pub(super) fn cancelled(&self) -> Error {
        if !self.has_changed {
            return Error::cancelled_before_start();
        }
        let message = "Cancelled part way, and the steps before stay done.";
        Error::cancelled(message)
    }

    /// Sends one request to the worker, and collects its answers.
    pub(super) async fn exchange(
        &mut self,
        ops: &[Op],
        sends_events: bool,
        timeout: Duration,
        progress: &mut (dyn FnMut(usize) + Send),
    ) -> (Attempt, End) {
        let mut attempt = Attempt::default();
        let warm = self
            .slot
            .worker
            .take()
            .and_then(|mut worker| worker.is_fit().then_some(worker));
        let was_idle = warm.is_some();
        let ready = match warm {
            _ if self.cancel.is_cancelled() => Err(self.cancelled()),
            Some(worker) => Ok(worker),
            None => Worker::start(&self.engine.system, self.extension).map_err(Error::from),
        };
        let mut worker = match ready {
            Ok(worker) => worker,
            Err(error) => {
                return (
                    Attempt {
                        interruption: Some(error),
                        ..attempt
                    },
                    End::default(),
                );
            }
        };
        let watch = self.engine.started.lock().contains_key(&self.app.bundle_id);
        let request = Request {
            app: sends_events.then_some(&self.app.bundle_id),
            watch,
            ops,
        };
        let talk = async {
            let results = &mut attempt.results;
            let ended = worker.perform(&request, timeout, results, progress).await;
            // A worker that was killed while idle can still look alive, and even take the request.
            if let Err(cause @ (WorkerError::Unsent | WorkerError::Died(_))) = &ended
                && was_idle
                && results.is_empty()
                && !cause.may_have_changed(ops)
                && let Ok(fresh) = Worker::start(&self.engine.system, self.extension)
            {
                worker = fresh;
                return worker.perform(&request, timeout, results, progress).await;
            }
            ended
        };
        let ended = self.cancel.run_until_cancelled(talk).await;
        self.has_changed |= ops.iter().take(attempt.results.len()).any(Op::is_change);
        match ended.unwrap_or(Err(WorkerError::Cancelled)) {
            Ok(end) => {
                self.slot.worker = Some(worker);
                return (attempt, end);
            }
            // Only the closing line was lost.
            Err(_) if attempt.results.len() == ops.len() => {}
            Err(cause) => {
                let unanswered = &ops[attempt.results.len()..];
                attempt.timed_out = matches!(cause, WorkerError::TimedOut);
                attempt.interruption = Some(cause.explain(&self.app.name, timeout, unanswered));
            }
        }
        // The worker is dropped, and so killed.
        (attempt, End::default())
    }
}
