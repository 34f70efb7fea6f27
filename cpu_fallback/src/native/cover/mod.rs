//! The cover of a family: for each value of d, a polygon that holds every value of e in the region.
//!
//! A large family gets a grid of [`cells`], whose [`tiles`] are dropped where τ is proved too
//! large. A small one would not repay that. It is covered by an [`ellipsoid`] over an imaginary
//! field, and by [`scaled`] covers from a [`cache`] over a real one. [`choice`] picks among them.

mod cache;
mod cells;
pub(super) mod choice;
mod complex;
pub(super) mod ellipsoid;
mod inequalities;
pub(super) mod polygons;
mod scaled;
#[cfg(test)]
mod tests;
mod tiles;
