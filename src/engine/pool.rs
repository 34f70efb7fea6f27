//! The threads that take batches from the queue and hand them to back ends.

use std::collections::VecDeque;
use std::iter;
use std::sync::{Arc, Mutex};

use martinet::{Control, Device, Stage};

use super::devices::pool_of;
use super::job::{Job, lock};
use super::queue::{NextBatch, Queue};
use crate::error::{Error, Result};
use crate::method::{Method, Pending};

/// Runs each job to its end on a back end with so many threads, and then hands it to `finished`.
/// `batch_cost` takes the place of the back end's own choice.
///
/// Jobs are taken as threads become free, so one starts while the last batches of the one before
/// are still running, and they may finish out of order. The first failure ends them all.
pub fn run_jobs<M: Method>(
    backend: (&M::Backend, usize),
    batch_cost: Option<f64>,
    control: &Control,
    jobs: impl Iterator<Item = Arc<Job<M>>> + Send,
    finished: impl Fn(Arc<Job<M>>) -> Result<()> + Sync,
) -> Result<()> {
    let failure = Mutex::new(None);
    let ended = |_, summary: BackendSummary| *lock(&failure) = summary.failure;
    run_jobs_on_several(&[backend], batch_cost, control, jobs, finished, ended)?;
    lock(&failure).take().map_or(Ok(()), Err)
}

/// What one of several back ends did.
#[derive(Default)]
pub struct BackendSummary {
    /// The cost of the batches that it was given.
    pub cost: f64,
    pub failure: Option<Error>,
}

/// The same on several back ends. They take their batches from one queue, so a faster one takes
/// more, also of a single unit. When the last thread of a back end ends, `ended` gets its index and
/// what it did. It does not wait for the others, which may hang.
///
/// After a failure, a job that has not ended lacks a batch. To go on, make a new job from what it
/// has found.
pub fn run_jobs_on_several<M: Method>(
    backends: &[(&M::Backend, usize)],
    batch_cost: Option<f64>,
    control: &Control,
    jobs: impl Iterator<Item = Arc<Job<M>>> + Send,
    finished: impl Fn(Arc<Job<M>>) -> Result<()> + Sync,
    ended: impl Fn(usize, BackendSummary) + Sync,
) -> Result<()> {
    let queue = Queue::new(jobs);
    let complete = |(job, number, is_last, pending): (Arc<Job<M>>, _, _, Pending<M>)| {
        let found = pending()?;
        Stage::leave();
        if job.join(number, is_last, found) { finished(job) } else { Ok(()) }
    };
    let work = |backend: &M::Backend, taken: &mut f64| {
        let mut under_way = VecDeque::new();
        loop {
            control.check()?;
            let cost = batch_cost.unwrap_or_else(|| M::batch_cost(backend));
            let Some(NextBatch { job, number, cut }) = queue.take(backend, cost) else {
                return under_way.into_iter().try_for_each(complete);
            };
            let Some(cut) = cut else {
                finished(job)?;
                continue;
            };
            *taken += cut.cost;
            under_way.push_back((job, number, cut.is_last, M::start(backend, cut.batch, control)?));
            if under_way.len() >= backend.batches_per_thread() {
                under_way.pop_front().map_or(Ok(()), complete)?;
            }
        }
    };

    let threads = backends.iter().map(|(backend, threads)| backend.most_threads().min(*threads));
    let owners: Vec<_> =
        threads.clone().enumerate().flat_map(|(i, n)| iter::repeat_n(i, n)).collect();
    let summaries: Vec<_> = threads.map(|n| Mutex::new((n, BackendSummary::default()))).collect();
    pool_of(owners.len())?.broadcast(|thread| {
        let (owner, mut cost) = (owners[thread.index()], 0.0);
        let failure = work(backends[owner].0, &mut cost).err();
        let (threads_left, summary) = &mut *lock(&summaries[owner]);
        summary.cost += cost;
        if failure.is_some() {
            queue.close();
            // A stop must not hide that a card was faulty.
            let first = summary.failure.take().filter(|first| !matches!(first, Error::Stopped));
            summary.failure = first.or(failure);
        }
        Stage::leave();
        *threads_left -= 1;
        if *threads_left == 0 {
            ended(owner, std::mem::take(summary));
        }
    });
    Ok(())
}
