//! Paces the polling of an app that answers a command before it has acted on it.

use std::time::{Duration, Instant};

/// The pause before each poll. Most changes show by the second poll, and the last poll comes after
/// three seconds.
const PAUSES_MS: [u64; 6] = [0, 50, 150, 400, 900, 1500];
const STEADY_PAUSE_MS: u64 = 100;

/// A schedule of polls, used as `while backoff.wait().await { poll }`.
#[derive(Default)]
pub struct Backoff {
    looks: usize,
    deadline: Option<Instant>,
}

impl Backoff {
    /// Returns a schedule that polls at a steady pace until `limit` has passed, for something as
    /// slow as an app's launch.
    pub fn steady(limit: Duration) -> Self {
        Self {
            looks: 0,
            deadline: Some(Instant::now() + limit),
        }
    }

    /// Waits until the next poll is due. Returns false once the app has had all its time.
    pub async fn wait(&mut self) -> bool {
        let pause = match self.deadline {
            Some(end) if self.looks > 0 => (Instant::now() < end).then_some(STEADY_PAUSE_MS),
            _ => PAUSES_MS.get(self.looks).copied(),
        };
        let Some(pause) = pause else {
            return false;
        };
        self.looks += 1;
        // Even a sleep of no time would wait for the timer's next tick.
        if pause > 0 {
            tokio::time::sleep(Duration::from_millis(pause)).await;
        }
        true
    }
}
