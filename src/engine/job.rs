//! The search of one unit, and the joining of what its batches find, in order.

use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use martinet::Decic;

use crate::method::{Done, Findings, Method};

/// The search of one unit. Any thread may watch it while it runs.
pub struct Job<M: Method> {
    unit: M::Unit,
    state: Mutex<State<M>>,
}

struct State<M: Method> {
    joined: M::Found,
    /// The number of the first batch that `joined` lacks.
    awaited: u64,
    /// Batches that finished before an earlier one, by number, and whether each is the last.
    early: BTreeMap<u64, (M::Found, bool)>,
}

impl<M: Method> Job<M> {
    /// A search that goes on after what has been found.
    pub fn new(unit: M::Unit, found: M::Found) -> Self {
        let state = Mutex::new(State { joined: found, awaited: 0, early: BTreeMap::new() });
        Self { unit, state }
    }

    pub fn unit(&self) -> &M::Unit {
        &self.unit
    }

    /// A copy of all that is finished without a gap.
    pub fn found(&self) -> M::Found {
        lock(&self.state).joined.clone()
    }

    pub fn done(&self) -> Done {
        M::done(&self.unit, &lock(&self.state).joined)
    }

    /// The decics that have come since the last call with this `cursor`, which starts at 0.
    pub fn decics_since(&self, cursor: &mut usize) -> Vec<Decic> {
        lock(&self.state).joined.decics_since(cursor)
    }

    /// The result of a search that has ended, and took so long.
    pub fn report(&self, elapsed: Duration) -> M::Report {
        M::report(&self.unit, self.found(), elapsed.as_secs())
    }

    /// Adds what the batch with a number has found. Returns whether that ends the unit.
    pub(super) fn join(&self, number: u64, is_last: bool, found: M::Found) -> bool {
        let State { joined, awaited, early } = &mut *lock(&self.state);
        early.insert(number, (found, is_last));
        let mut ended = false;
        while let Some((found, is_last)) = early.remove(awaited) {
            joined.append(found);
            *awaited += 1;
            ended = is_last;
        }
        ended
    }
}

/// Locks a mutex, and passes on the panic of a thread that held it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread of the search panicked")
}
