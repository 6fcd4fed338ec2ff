//! Times the runs that overlap in Shortcuts Events. Nobody has reported whether it runs them side
//! by side or in turn, and a run must not time out while it only waits for the others.

use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::{Instant, sleep_until, timeout_at};

/// A run that starts alone keeps its exact timeout, so no other may overtake it. This is ample time
/// for `osascript` to start and send its request.
const HEAD_START: Duration = Duration::from_millis(300);

pub struct Turns {
    /// The timeouts of the runs that are under way.
    running: watch::Sender<Vec<Duration>>,
    head_start_ends: Mutex<Instant>,
    last_answer: Mutex<Instant>,
}

/// One run's place among those under way.
pub struct Turn<'a> {
    turns: &'a Turns,
    timeout: Duration,
    pub is_alone: bool,
}

impl Turns {
    pub fn new() -> Self {
        Self {
            running: watch::Sender::default(),
            head_start_ends: Mutex::new(Instant::now()),
            last_answer: Mutex::new(Instant::now()),
        }
    }

    pub async fn join(&self, timeout: Duration) -> Turn<'_> {
        let is_alone = self.running.borrow().is_empty();
        if is_alone {
            *self.head_start_ends.lock() = Instant::now() + HEAD_START;
        } else {
            let (ends, mut running) = (*self.head_start_ends.lock(), self.running.subscribe());
            let _ = timeout_at(ends, running.wait_for(Vec::is_empty)).await;
        }
        self.running.send_modify(|all| all.push(timeout));
        Turn {
            turns: self,
            timeout,
            is_alone,
        }
    }
}

impl Turn<'_> {
    /// The longest timeout of the runs under way. Whichever of them has its turn ends within it.
    pub fn longest_timeout(&self) -> Duration {
        let longest = self.turns.running.borrow().iter().max().copied();
        longest.unwrap_or(self.timeout)
    }

    /// Notes that Shortcuts Events has finished this run, and so may have begun another.
    pub fn answered(self) {
        *self.turns.last_answer.lock() = Instant::now();
    }

    /// Returns once this run has surely had its whole timeout. `is_responsive` tells whether
    /// Shortcuts Events answers a request while it is running something, which shows that nothing
    /// waits in it.
    pub async fn expiry<Asking: Future<Output = bool>>(&self, is_responsive: impl Fn() -> Asking) {
        let started = Instant::now() + HEAD_START;
        let mut deadline = started + self.timeout;
        loop {
            sleep_until(deadline).await;
            let answered = *self.turns.last_answer.lock();
            deadline = started.max(answered) + self.longest_timeout();
            let has_had_its_time = deadline <= Instant::now() || is_responsive().await;
            if has_had_its_time && answered == *self.turns.last_answer.lock() {
                return;
            }
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.turns.running.send_modify(|all| {
            let own = all.iter().position(|timeout| *timeout == self.timeout);
            all.swap_remove(own.expect("a turn is listed until it ends"));
        });
    }
}
