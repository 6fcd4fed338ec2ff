//! Keeps calls that outlast a client's timeout, and results too long for one reply, as jobs that
//! the client can come back to.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::{Semaphore, watch};
use tokio_util::sync::CancellationToken;

use super::reply::{PagedResult, Reply};
use crate::action::{Context, Output, ToolProfile};
use crate::error::{Error, Result};
use crate::text::quoted;

/// Finished jobs are dropped, oldest first, past this count, `KEPT_BYTES` or `KEPT_FOR`.
const KEPT_JOBS: usize = 500;
const KEPT_BYTES: usize = 256 << 20;
const KEPT_FOR: Duration = Duration::from_secs(2 * 3600);

/// The most calls that may be unfinished. A further call waits for a place and is refused if none
/// comes free, so a runaway client cannot queue work unseen.
const UNFINISHED_CALLS: usize = 200;

const PROGRESS_EVERY: Duration = Duration::from_secs(5);

pub struct Jobs {
    /// How long one request waits before it answers with a job id.
    timeout: Duration,
    profile: ToolProfile,
    permits: Arc<Semaphore>,
    kept: Mutex<VecDeque<Arc<Job>>>,
}

struct Job {
    /// The id is random, because a client may start two servers and send one's id to the other.
    id: String,
    started: Instant,
    context: Context,
    answer: watch::Receiver<Option<Arc<PagedResult>>>,
}

/// The request that waits on a job.
pub struct Waiter<'a> {
    pub cancel: &'a CancellationToken,
    /// Receives the job's status now and then, if the client asked for progress.
    pub progress: Option<tokio::sync::mpsc::UnboundedSender<String>>,
}

impl Jobs {
    pub fn new(timeout: Duration, profile: ToolProfile) -> Self {
        Self {
            timeout,
            profile,
            permits: Arc::new(Semaphore::new(UNFINISHED_CALLS)),
            kept: Mutex::default(),
        }
    }

    /// Runs `work` in its own task, so that it goes on after this request is answered.
    pub async fn start(
        &self,
        context: Context,
        work: impl Future<Output = Result<Output>> + Send + 'static,
        waiter: Waiter<'_>,
    ) -> Reply {
        let started = Instant::now();
        let permits = tokio::time::timeout(self.timeout, Arc::clone(&self.permits).acquire_owned());
        let Some(Ok(Ok(place))) = waiter.cancel.run_until_cancelled(permits).await else {
            let problem = format!(
                "Nothing was done: {UNFINISHED_CALLS} calls are unfinished, which is the limit. Wait for \
                 them or stop them with get_job, and then try again."
            );
            return Error::unavailable(problem).into();
        };
        let (finish, answer) = watch::channel(None);
        let (max_bytes, embeds_resources) =
            (context.page_bytes, self.profile != ToolProfile::Compact);
        tokio::spawn(async move {
            let answer = PagedResult::new(work.await, max_bytes, embeds_resources);
            finish.send_replace(Some(Arc::new(answer)));
            drop(place);
        });
        let id = format!("job-{:08x}", fastrand::u32(..));
        let job = Arc::new(Job {
            id,
            started,
            context,
            answer,
        });
        let answer = job
            .wait(self.timeout.saturating_sub(started.elapsed()), &waiter)
            .await;
        if waiter.cancel.is_cancelled() {
            // Nobody will learn this job's id, so nobody else could stop it.
            job.context.cancel.cancel();
        } else if !answer.as_ref().is_some_and(|answer| answer.fits(max_bytes)) {
            self.keep(Arc::clone(&job));
        }
        job.reply(answer, 0)
    }

    /// Waits for a job, stops it, or reads on in its result. Giving up the wait leaves it running.
    pub async fn get(
        &self,
        id: &str,
        cancel: bool,
        offset: usize,
        waiter: Waiter<'_>,
    ) -> Result<Reply> {
        let found = self
            .kept
            .lock()
            .iter()
            .find(|job| job.id == id.trim())
            .cloned();
        let job = found.ok_or_else(|| {
            Error::not_found(format!(
                "There is no job {}. Jobs last up to two hours, and only in the server process that \
                 started them. Its work may have been done, so check before you repeat the call.",
                quoted(id)
            ))
        })?;
        if cancel {
            job.context.cancel.cancel();
        }
        Ok(job.reply(job.wait(self.timeout, &waiter).await, offset))
    }

    fn keep(&self, job: Arc<Job>) {
        let mut kept = self.kept.lock();
        kept.push_front(job);
        let (mut count, mut bytes) = (0, 0);
        kept.retain(|job| {
            let Some(answer) = &*job.answer.borrow() else {
                return true;
            };
            count += 1;
            bytes += answer.bytes();
            count == 1
                || (count <= KEPT_JOBS && bytes <= KEPT_BYTES && job.started.elapsed() < KEPT_FOR)
        });
    }
}

impl Job {
    async fn wait(&self, timeout: Duration, waiter: &Waiter<'_>) -> Option<Arc<PagedResult>> {
        let mut answer = self.answer.clone();
        tokio::select! {
            biased;
            finished = answer.wait_for(Option::is_some) => match finished {
                Ok(answer) => answer.clone(),
                Err(_) => {
                    let error = Error::failed("The call stopped on an internal error, so its outcome is unknown.");
                    Some(Arc::new(PagedResult::new(Err(error), self.context.page_bytes, false)))
                }
            },
            () = waiter.cancel.cancelled() => None,
            () = tokio::time::sleep(timeout) => None,
            () = self.report_progress(waiter) => None,
        }
    }

    /// Sends the job's status to the waiter whenever it changes, and at least every few seconds.
    /// This future never completes.
    async fn report_progress(&self, waiter: &Waiter<'_>) {
        let Some(progress) = &waiter.progress else {
            return std::future::pending().await;
        };
        let mut status = self.context.status();
        loop {
            // A quick call ends first, and so sends no notice at all.
            tokio::time::sleep(Duration::from_millis(250)).await;
            let _ = progress.send(status.borrow_and_update().clone());
            let _ = tokio::time::timeout(PROGRESS_EVERY, status.changed()).await;
        }
    }

    fn reply(&self, answer: Option<Arc<PagedResult>>, offset: usize) -> Reply {
        match answer {
            Some(answer) => answer.page(&self.id, offset, self.context.page_bytes),
            None => Reply::text(format!(
                "Not finished after {} s: {}. It goes on, so do not start it again. Call get_job with \
                 {{\"job\":\"{}\"}} to wait for the result, or add \"cancel\":true to stop waiting.",
                self.started.elapsed().as_secs(),
                *self.context.status().borrow(),
                self.id
            )),
        }
    }
}
