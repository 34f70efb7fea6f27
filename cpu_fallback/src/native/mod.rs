//! The back ends that search native units. [`martinet::native`] defines the terms.

mod bands;
mod batch;
mod columns;
mod cover;
mod reference;
mod sieve;

pub use cover::ellipsoid::{Disc, Ellipsoid};
pub use reference::Reference;
pub use sieve::Sieve;
