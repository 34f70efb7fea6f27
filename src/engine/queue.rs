//! Hands the batches of many jobs to many threads.
//!
//! Only one thread at a time can cut a batch from a unit, and in a sparse unit that is a good part
//! of the work. So a thread that finds every open unit being cut opens the next one.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex};

use martinet::Stage;

use super::job::{Job, lock};
use crate::method::{Batches, Cut, Method};

/// No unit is opened beside others of this [size](crate::method::Files::size), which bounds the
/// memory.
const OPEN_SIZE: usize = 100_000;

/// What is left to hand out of an open unit.
struct OpenUnit<M: Method> {
    job: Arc<Job<M>>,
    batches: Batches<M>,
    /// The number of batches handed out.
    taken: u64,
}

pub struct NextBatch<M: Method> {
    pub job: Arc<Job<M>>,
    /// Its number among those that this process cuts from the unit, from 0.
    pub number: u64,
    /// `None` if the job was finished when it came.
    pub cut: Option<Cut<M::Batch>>,
}

pub struct Queue<M: Method, I> {
    jobs: Mutex<I>,
    state: Mutex<State<M>>,
    changed: Condvar,
}

struct State<M: Method> {
    /// Open units that no thread is cutting.
    idle: VecDeque<OpenUnit<M>>,
    /// The number of threads that are cutting or opening a unit.
    busy: usize,
    open_size: usize,
    /// Whether a thread is opening a unit, or there are no more.
    cannot_open: bool,
    closed: bool,
}

impl<M: Method, I: Iterator<Item = Arc<Job<M>>>> Queue<M, I> {
    pub fn new(jobs: I) -> Self {
        let (idle, busy, open_size, cannot_open, closed) = Default::default();
        let state = State { idle, busy, open_size, cannot_open, closed };
        Self { jobs: Mutex::new(jobs), state: Mutex::new(state), changed: Condvar::new() }
    }

    /// Hands out nothing more.
    pub fn close(&self) {
        lock(&self.state).closed = true;
        self.changed.notify_all();
    }

    /// The next piece of work, with a batch of about this cost.
    pub fn take(&self, backend: &M::Backend, cost: f64) -> Option<NextBatch<M>> {
        let mut unit = self.take_unit()?;
        Stage::Bounds.enter();
        let (job, number, cut) = (unit.job.clone(), unit.taken, (unit.batches)(backend, cost));
        unit.taken += 1;

        let mut state = lock(&self.state);
        state.busy -= 1;
        if cut.as_ref().is_none_or(|it| it.is_last) {
            state.open_size -= M::size(job.unit());
        } else {
            state.idle.push_front(unit);
        }
        self.changed.notify_all();
        drop(state);
        Some(NextBatch { job, number, cut })
    }

    /// Takes a unit for this thread to cut.
    fn take_unit(&self) -> Option<OpenUnit<M>> {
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
                if let Some(job) = next {
                    state.cannot_open = false;
                    state.open_size += M::size(job.unit());
                    let batches = M::batches(job.unit(), &job.found());
                    return Some(OpenUnit { job, batches, taken: 0 });
                }
                state.busy -= 1;
            } else if state.busy == 0 {
                break;
            } else {
                state = self.changed.wait(state).expect("another thread of the search panicked");
            }
        }
        None
    }
}
