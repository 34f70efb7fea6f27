//! Locking among the threads of a search.

use std::sync::{Mutex, MutexGuard};

/// Locks a mutex, and passes on the panic of a thread that held it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("another thread of the search panicked")
}
