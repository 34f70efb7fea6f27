//! Checks results against their units, and certificates against a new search.

pub mod certificate;
pub mod difference;
mod getdecics;
mod mismatch;
pub mod native;
pub mod result;
mod seed;
mod uniform_sample;
pub mod verdict;
mod weighted_sample;
