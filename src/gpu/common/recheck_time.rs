//! The time that the host may spend on doing a card's work again.

use std::sync::Mutex;
use std::time::{Duration, Instant};

/// Samples are taken while they have cost less than this share of the time since the start.
const SHARE_OF_TIME: f64 = 0.01;

/// Says when the host may recompute a sample of the work, and counts the time that this takes.
pub struct RecheckTime {
    start: Instant,
    /// The number of samples so far, and their time.
    taken: Mutex<(u64, Duration)>,
}

impl RecheckTime {
    pub fn new() -> Self {
        Self { start: Instant::now(), taken: Mutex::default() }
    }

    /// Whether a sample is due. Its expected time must be small beside the whole run. It is not
    /// added to the time spent, since then only short samples would ever be taken.
    pub fn is_due(&self, expected: Duration) -> bool {
        let allowed = self.start.elapsed().mul_f64(SHARE_OF_TIME);
        self.taken.lock().unwrap().1 <= allowed && expected <= 2 * allowed
    }

    /// Takes a sample. It counts as `most` while it runs, so that threads do not all start one, and
    /// never as more, so that one that was suspended halfway leaves time for later ones.
    pub fn run<T>(&self, most: Duration, sample: impl FnOnce() -> T) -> T {
        self.taken.lock().unwrap().1 += most;
        let start = Instant::now();
        let outcome = sample();
        let mut taken = self.taken.lock().unwrap();
        *taken = (taken.0 + 1, taken.1 - most.saturating_sub(start.elapsed()));
        outcome
    }
}

impl Drop for RecheckTime {
    fn drop(&mut self) {
        if let Ok((count, spent)) = self.taken.get_mut() {
            let whole = self.start.elapsed();
            log::debug!("{count} samples recomputed in {spent:.1?} of {whole:.1?}");
        }
    }
}
