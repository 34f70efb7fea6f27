//! Feeds batches to back ends from a pool of threads, applies the field tests to what they find,
//! and joins the outcomes in search order.

mod backend;
mod batch;
mod progress;
mod queue;
mod search;

use std::iter;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use martinet::{Control, Stage, Stopped};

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
    let backends = [(backend, settings.threads)];
    let failure = Mutex::new(None);
    let ended = |_, worked: Worked| *lock(&failure) = worked.failure;
    drive_all(
        &backends,
        settings.batch_cost,
        control,
        jobs,
        finished,
        ended,
    )?;
    lock(&failure).take().map_or(Ok(()), Err)
}

/// What one of several back ends did.
#[derive(Default)]
pub struct Worked {
    /// That of the batches that it was given.
    pub cost: f64,
    pub failure: Option<anyhow::Error>,
}

/// The same on several back ends, each with its own number of threads. They take their batches
/// from one queue, so a faster one takes more, also of a single unit. When the last thread of a
/// back end ends, `ended` gets its index and what it did, though another back end may hang.
///
/// After a failure, a search that has not ended lacks a batch. Only a new one can go on from it.
pub fn drive_all<T: Send>(
    backends: &[(Backend, usize)],
    batch_cost: Option<f64>,
    control: &Control,
    jobs: impl Iterator<Item = (Arc<Search>, T)> + Send,
    finished: impl Fn(T, &Search) -> Result<()> + Sync,
    ended: impl Fn(usize, Worked) + Sync,
) -> Result<()> {
    let queue = Queue::new(jobs);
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
    let work = |backend: Backend, taken: &mut f64| {
        let mut under_way = None;
        loop {
            control.check()?;
            let cost = batch_cost.unwrap_or_else(|| backend.batch_cost());
            let Some((job, batch)) = queue.take(cost) else {
                return under_way.map_or(Ok(()), complete);
            };
            let Some((turn, batch)) = batch else {
                finish(&job)?;
                continue;
            };
            *taken += batch.cost();
            let started = (job, turn, backend.start(batch, control)?);
            let due = if backend.overlaps() {
                under_way.replace(started)
            } else {
                Some(started)
            };
            due.map_or(Ok(()), complete)?;
        }
    };
    let owners: Vec<usize> = (backends.iter().enumerate())
        .flat_map(|(i, (backend, threads))| iter::repeat_n(i, backend.most_threads().min(*threads)))
        .collect();
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(owners.len())
        .build()?;
    let threads_of = |index| owners.iter().filter(|&&owner| owner == index).count();
    let tallies: Vec<_> = (0..backends.len())
        .map(|index| Mutex::new((threads_of(index), Worked::default())))
        .collect();
    pool.broadcast(|thread| {
        let (owner, mut cost) = (owners[thread.index()], 0.0);
        let failure = work(backends[owner].0, &mut cost).err();
        let (threads_left, worked) = &mut *lock(&tallies[owner]);
        worked.cost += cost;
        if failure.is_some() {
            queue.close();
            // A stop must not hide that a card was faulty.
            worked.failure = worked
                .failure
                .take()
                .filter(|first| !first.is::<Stopped>())
                .or(failure);
        }
        Stage::leave();
        *threads_left -= 1;
        if *threads_left == 0 {
            ended(owner, std::mem::take(worked));
        }
    });
    Ok(())
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread of the search panicked")
}
