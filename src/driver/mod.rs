//! Feeds batches to a back end from a pool of threads, applies the field tests to what it finds,
//! and joins the outcomes in search order.

mod queue;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use martinet::{Backend, Batch, Control, Counts, Decic, Pending, Position, Region, Stage, Verdict};

use self::queue::{Job, Queue};

/// The outcome of everything before a position.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Progress {
    /// The first position not yet searched.
    pub next: Position,
    /// The counters so far.
    pub counts: Counts,
    /// The decics so far, in search order.
    pub decics: Vec<Decic>,
}

impl Default for Progress {
    fn default() -> Self {
        Self {
            next: Position::START,
            counts: Counts::default(),
            decics: Vec::new(),
        }
    }
}

/// The search of one unit. Any thread may watch it while it runs.
pub struct Search {
    region: Region,
    outcomes: Mutex<Outcomes>,
}

struct Outcomes {
    joined: Progress,
    /// Batches that finished before an earlier one, by their start.
    early: BTreeMap<Position, Progress>,
}

impl Search {
    /// A search that goes on from `progress`.
    pub fn new(region: Region, progress: Progress) -> Self {
        Self {
            region,
            outcomes: Mutex::new(Outcomes {
                joined: progress,
                early: BTreeMap::new(),
            }),
        }
    }

    /// All that is finished without a gap.
    pub fn progress(&self) -> Progress {
        lock(&self.outcomes).joined.clone()
    }

    /// The number of polynomials in [`Self::progress`].
    pub fn inspected(&self) -> u64 {
        lock(&self.outcomes).joined.counts.inspected
    }

    /// The estimated share of the unit's time that is behind it.
    pub fn fraction_done(&self) -> f64 {
        self.region.fraction_before(self.next())
    }

    fn next(&self) -> Position {
        lock(&self.outcomes).joined.next
    }

    /// Adds the outcome of the batch that begins at `start`. Returns whether that ends the unit.
    fn join(&self, start: Position, outcome: Progress) -> bool {
        let Outcomes { joined, early } = &mut *lock(&self.outcomes);
        early.insert(start, outcome);
        while let Some(outcome) = early.remove(&joined.next) {
            joined.next = outcome.next;
            joined.counts += outcome.counts;
            joined.decics.extend(outcome.decics);
        }
        joined.next >= self.region.end()
    }
}

/// How to drive a back end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The number of host threads.
    pub threads: usize,
    /// The cost of a batch, in place of the back end's choice.
    pub batch_cost: Option<f64>,
}

/// Runs each search to its end, and hands its outcome to `finished` with the tag it came with.
///
/// Searches are taken as threads become free, so one starts while the last batches of the one
/// before are still running, and they may finish out of order. The first failure ends them all.
pub fn drive<T: Send>(
    backend: &dyn Backend,
    settings: Settings,
    control: &Control,
    jobs: impl Iterator<Item = (Arc<Search>, T)> + Send,
    finished: impl Fn(T, Progress) -> Result<()> + Sync,
) -> Result<()> {
    let (queue, failure) = (Queue::new(jobs), Mutex::new(None));
    let finish = |job: &Job<T>| {
        let tag = lock(&job.tag).take().expect("a search ends once");
        finished(tag, job.search.progress())
    };
    let complete = |(job, batch, pending): (Arc<Job<T>>, Batch, Pending)| {
        let outcome = judge(backend, control, &batch, pending)?;
        Stage::leave();
        if job.search.join(batch.start(), outcome) {
            finish(&job)
        } else {
            Ok(())
        }
    };
    let work = || {
        let mut under_way = None;
        loop {
            control.check()?;
            let cost = settings.batch_cost.unwrap_or_else(|| backend.batch_cost());
            let Some((job, batch)) = queue.take(cost) else {
                return under_way.map_or(Ok(()), complete);
            };
            let Some(batch) = batch else {
                finish(&job)?;
                continue;
            };
            let pending = backend.start(&batch, control)?;
            let started = (job, batch, pending);
            let due = if backend.overlaps() {
                under_way.replace(started)
            } else {
                Some(started)
            };
            due.map_or(Ok(()), complete)?;
        }
    };
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(settings.threads.min(backend.most_threads()))
        .build()?;
    pool.broadcast(|_| {
        if let Err(error) = work() {
            lock(&failure).get_or_insert(error);
            queue.close();
        }
        Stage::leave();
    });
    lock(&failure).take().map_or(Ok(()), Err)
}

/// Waits for a batch, and applies the irreducibility and field tests to its harvest.
pub fn judge(
    backend: &dyn Backend,
    control: &Control,
    batch: &Batch,
    pending: Pending,
) -> Result<Progress> {
    let harvest = pending()?;
    Stage::FieldTests.enter();
    let mut outcome = Progress {
        next: batch.end(),
        ..Progress::default()
    };
    outcome.counts.inspected = harvest.inspected;
    for quintic in &harvest.passed {
        control.check()?;
        let verdict = backend.judge(batch.region(), quintic);
        outcome.counts.square_discriminant += 1;
        outcome.counts.irreducible += u64::from(verdict != Verdict::Reducible);
        if verdict == Verdict::Unramified {
            outcome.counts.unramified += 1;
            outcome
                .decics
                .push(quintic.decic(batch.region().unit().field));
        }
    }
    Ok(outcome)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread of the search panicked")
}
