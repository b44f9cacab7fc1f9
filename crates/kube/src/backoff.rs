//! The pauses between the attempts at one write.

use std::time::Duration;

use backon::{BackoffBuilder, ExponentialBackoff, ExponentialBuilder, Sleeper, TokioSleeper};

/// Each conflict means that another writer got through, so only a crowd needs more.
pub(crate) const ATTEMPTS: usize = 10;

/// Each pause is twice the last, and is stretched at random so that rivals fall out of step.
pub(crate) struct Backoff(ExponentialBackoff);

impl Backoff {
    pub fn between(attempts: usize) -> Self {
        let pauses = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(10))
            .with_max_delay(Duration::from_millis(500))
            .with_jitter()
            .with_max_times(attempts - 1);
        Self(pauses.build())
    }

    /// Waits and says `true`, unless the attempts have run out.
    pub async fn allows_another(&mut self) -> bool {
        let Some(pause) = self.0.next() else {
            return false;
        };
        TokioSleeper.sleep(pause).await;
        true
    }
}
