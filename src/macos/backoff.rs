//! The pauses between looks at an app that answers before it acts.

use std::time::Duration;

/// Most changes show at the first look or the second. The last comes after three seconds.
const PAUSES_MS: [u64; 6] = [0, 50, 150, 400, 900, 1500];

/// Use as `while backoff.wait().await { look }`.
#[derive(Default)]
pub struct Backoff {
    looks: usize,
}

impl Backoff {
    /// Waits until the next look is due. False once the app has had all its time.
    pub async fn wait(&mut self) -> bool {
        let Some(&pause) = PAUSES_MS.get(self.looks) else {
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
