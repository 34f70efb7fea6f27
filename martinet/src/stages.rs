//! Attributes time to the stages of a search, for benchmarks.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::{Duration, Instant};

/// What a host thread is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Planning batches, and Pohst's bounds.
    Bounds,
    /// Finding tuples and solving their rows.
    Rows,
    /// Building the tables of the sieve.
    Tables,
    /// Sieving rows, and then their survivors.
    Sieve,
    /// The exact discriminant test.
    ExactTest,
    /// The irreducibility and field tests.
    FieldTests,
    /// Launching kernels and waiting for a GPU.
    Waiting,
}

static ENABLED: AtomicBool = AtomicBool::new(false);
static NANOSECONDS: [AtomicU64; Stage::ALL.len()] = [const { AtomicU64::new(0) }; Stage::ALL.len()];

thread_local! {
    static CURRENT: Cell<Option<(Stage, Instant)>> = const { Cell::new(None) };
}

impl Stage {
    const ALL: [Self; 7] = [
        Self::Bounds,
        Self::Rows,
        Self::Tables,
        Self::Sieve,
        Self::ExactTest,
        Self::FieldTests,
        Self::Waiting,
    ];

    /// Runs `work` with the clock on, and returns the time that all threads spent in each stage.
    /// Reading the clock slows a search, so rates are measured without it.
    pub fn measure<T>(work: impl FnOnce() -> T) -> (T, Vec<(Self, Duration)>) {
        ENABLED.store(true, Relaxed);
        let result = work();
        ENABLED.store(false, Relaxed);
        let spent =
            |stage: Self| Duration::from_nanos(NANOSECONDS[stage as usize].swap(0, Relaxed));
        (result, Self::ALL.map(|stage| (stage, spent(stage))).into())
    }

    /// Notes that this thread is in this stage from now on.
    #[inline]
    pub fn enter(self) {
        if ENABLED.load(Relaxed) {
            switch(Some(self));
        }
    }

    /// Notes that this thread is in no stage.
    pub fn leave() {
        if ENABLED.load(Relaxed) {
            switch(None);
        }
    }
}

#[cold]
fn switch(next: Option<Stage>) {
    let now = Instant::now();
    if let Some((stage, since)) = CURRENT.replace(next.map(|stage| (stage, now))) {
        NANOSECONDS[stage as usize].fetch_add((now - since).as_nanos() as u64, Relaxed);
    }
}
