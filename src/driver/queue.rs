//! Hands the batches of many searches to many threads.
//!
//! Planning a batch is serial within a unit, and in a sparse unit it is a good part of the work.
//! So a thread that finds every open unit being planned opens the next one.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};

use martinet::Stage;

use super::batch::{Batch, Batches};
use super::search::Turn;
use super::{Search, lock};

/// No unit is opened beside others that hold this many vectors or parts, which bounds the memory.
const OPEN_SIZE: usize = 100_000;

/// A search, and the tag that it came with until it has finished.
pub struct Job<T> {
    pub search: Arc<Search>,
    pub tag: Mutex<Option<T>>,
}

/// What is left to hand out of an open unit.
struct Rest<T> {
    job: Arc<Job<T>>,
    batches: Batches,
    /// The number of batches handed out.
    taken: u64,
}

/// A job and its next batch; or a job that came finished, without a batch.
type Taken<T> = (Arc<Job<T>>, Option<(Turn, Batch)>);

pub struct Queue<I, T> {
    jobs: Mutex<I>,
    state: Mutex<State<T>>,
    changed: Condvar,
}

struct State<T> {
    /// Open units that no thread is planning.
    idle: VecDeque<Rest<T>>,
    /// The number of threads that are planning or opening a unit.
    busy: usize,
    open_size: usize,
    /// Whether a thread is opening a unit, or there are no more.
    cannot_open: bool,
    closed: bool,
}

impl<T, I: Iterator<Item = (Arc<Search>, T)>> Queue<I, T> {
    pub fn new(jobs: I) -> Self {
        let state = State {
            idle: VecDeque::new(),
            busy: 0,
            open_size: 0,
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

    /// The next piece of work, with a batch of about this cost.
    pub fn take(&self, cost: f64) -> Option<Taken<T>> {
        let mut rest = self.claim()?;
        Stage::Bounds.enter();
        let batch = rest.batches.next(cost);
        let turn = Turn {
            number: rest.taken,
            is_last: batch.as_ref().is_none_or(Batch::is_last),
        };
        rest.taken += 1;
        let job = rest.job.clone();
        let mut state = lock(&self.state);
        state.busy -= 1;
        if turn.is_last {
            state.open_size -= job.search.region().size();
        } else {
            state.idle.push_front(rest);
        }
        self.changed.notify_all();
        drop(state);
        Some((job, batch.map(|batch| (turn, batch))))
    }

    /// Takes a unit for this thread to plan.
    fn claim(&self) -> Option<Rest<T>> {
        let mut state = lock(&self.state);
        while !state.closed {
            if let Some(unit) = state.idle.pop_front() {
                state.busy += 1;
                return Some(unit);
            } else if !state.cannot_open && state.open_size < OPEN_SIZE {
                (state.cannot_open, state.busy) = (true, state.busy + 1);
                drop(state);
                let next = lock(&self.jobs).next();
                state = lock(&self.state);
                self.changed.notify_all();
                if let Some((search, tag)) = next {
                    let batches = Batches::new(search.region(), search.reach());
                    state.cannot_open = false;
                    state.open_size += search.region().size();
                    let tag = Mutex::new(Some(tag));
                    return Some(Rest {
                        job: Arc::new(Job { search, tag }),
                        batches,
                        taken: 0,
                    });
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
