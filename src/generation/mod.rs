//! From a set of primes to a directory of units, for `generate` and `search`.

pub mod directory;
pub mod figures;
pub mod getdecics;
mod limits;
pub mod native;
pub mod request;
