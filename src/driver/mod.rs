//! Feeds batches to a back end from a pool of threads, applies the field tests to what it finds,
//! and joins the outcomes in search order.

mod backend;
mod batch;
mod progress;
mod queue;
mod search;

use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use martinet::{Control, Stage};

use self::backend::Pending;
pub use self::backend::{Backend, judge};
pub use self::progress::{Progress, Reach, Tally};
use self::queue::{Job, Queue};
pub use self::search::Search;
use self::search::Turn;

/// How to drive a back end.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    /// The number of host threads.
    pub threads: usize,
    /// The cost of a batch, in place of the back end's choice.
    pub batch_cost: Option<f64>,
}

/// Runs each search to its end, and then hands it to `finished` with the tag it came with. All
/// must be of the back end's kind.
///
/// Searches are taken as threads become free, so one starts while the last batches of the one
/// before are still running, and they may finish out of order. The first failure ends them all.
pub fn drive<T: Send>(
    backend: Backend,
    settings: Settings,
    control: &Control,
    jobs: impl Iterator<Item = (Arc<Search>, T)> + Send,
    finished: impl Fn(T, &Search) -> Result<()> + Sync,
) -> Result<()> {
    let (queue, failure) = (Queue::new(jobs), Mutex::new(None));
    let finish = |job: &Job<T>| {
        let tag = lock(&job.tag).take().expect("a search ends once");
        finished(tag, &job.search)
    };
    let complete = |(job, turn, pending): (Arc<Job<T>>, Turn, Pending)| {
        let outcome = pending()?;
        Stage::leave();
        if job.search.join(turn, outcome) {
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
            let Some((turn, batch)) = batch else {
                finish(&job)?;
                continue;
            };
            let started = (job, turn, backend.start(batch, control)?);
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

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread of the search panicked")
}
