//! The back ends that run on the processor: the tuned [`Sieve`], and the plain [`Reference`]
//! that every other path is tested against.

// Tests may use the system's mathematical library.
#![cfg_attr(test, allow(clippy::disallowed_methods))]

#[doc(hidden)]
pub mod native;
mod reference;
mod sieve;
mod simd;

pub use reference::Reference;
pub use sieve::{Census, Sieve};
pub use simd::InstructionSet;
