//! The seed of a sample.

use std::hash::{BuildHasher, RandomState};

/// The keys of a `RandomState` come from the system's entropy, so no sender can foresee them.
pub fn unforeseeable_seed() -> u64 {
    RandomState::new().hash_one(())
}
