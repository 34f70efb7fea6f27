//! Hands the batches of many searches to many threads.
//!
//! Planning a batch is serial within a unit, and in a sparse unit it is a good part of the work.
//! So a thread that finds every open unit being planned opens the next one.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};

use martinet::{Batch, Batches, Stage};

use super::{Search, lock};

/// No unit is opened beside others that hold this many vectors, which bounds the memory.
const OPEN_VECTORS: usize = 100_000;

/// A search, and the tag that it came with until it has finished.
pub struct Job<T> {
    pub search: Arc<Search>,
    pub tag: Mutex<Option<T>>,
}

impl<T> Job<T> {
    fn vectors(&self) -> usize {
        self.search.region.unit().vectors.len()
    }
}

pub struct Queue<I, T> {
    jobs: Mutex<I>,
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    /// Open units that no thread is planning.
    idle: VecDeque<(Arc<Job<T>>, Batches)>,
    /// The number of threads that are planning or opening a unit.
    busy: usize,
    open_vectors: usize,
    /// Whether a thread is opening a unit, or there are no more.
    cannot_open: bool,
    closed: bool,
}

impl<T, I: Iterator<Item = (Arc<Search>, T)>> Queue<I, T> {
    pub fn new(jobs: I) -> Self {
        let state = State {
            idle: VecDeque::new(),
            busy: 0,
            open_vectors: 0,
            cannot_open: false,
            closed: false,
        };
        Self {
            jobs: Mutex::new(jobs),
            state: Mutex::new(state),
            changed: Condvar::new(),
        }
    }

    /// Hands out nothing more.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }

    /// The next batch and its job; or a job that came finished, without a batch.
    pub fn take(&self, cost: f64) -> Option<(Arc<Job<T>>, Option<Batch>)> {
        let (job, mut batches) = self.claim()?;
        Stage::Bounds.enter();
        let batch = batches.next(cost);
        let more = batch
            .as_ref()
            .is_some_and(|batch| batch.end() < batch.region().end());
        let mut state = lock(&self.state);
        state.busy -= 1;
        if more {
            state.idle.push_front((job.clone(), batches));
        } else {
            state.open_vectors -= job.vectors();
        }
        self.changed.notify_all();
        Some((job, batch))
    }

    /// Takes a unit for this thread to plan.
    fn claim(&self) -> Option<(Arc<Job<T>>, Batches)> {
        let mut state = lock(&self.state);
        while !state.closed {
            if let Some(unit) = state.idle.pop_front() {
                state.busy += 1;
                return Some(unit);
            } else if !state.cannot_open && state.open_vectors < OPEN_VECTORS {
                (state.cannot_open, state.busy) = (true, state.busy + 1);
                drop(state);
                let next = lock(&self.jobs).next();
                state = lock(&self.state);
                self.changed.notify_all();
                if let Some((search, tag)) = next {
                    let batches = search.region.batches(search.next());
                    let job = Job {
                        search,
                        tag: Mutex::new(Some(tag)),
                    };
                    (state.cannot_open, state.open_vectors) =
                        (false, state.open_vectors + job.vectors());
                    return Some((Arc::new(job), batches));
                }
                state.busy -= 1;
            } else if state.busy == 0 {
                break;
            } else {
                state = self
                    .changed
                    .wait(state)
                    .expect("another thread of the search panicked");
            }
        }
        None
    }
}
