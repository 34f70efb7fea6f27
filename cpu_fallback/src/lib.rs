//! The back ends that run on the processor: the tuned [`Sieve`], and the plain [`Reference`]
//! that every other path is tested against.

mod reference;

pub use reference::Reference;
