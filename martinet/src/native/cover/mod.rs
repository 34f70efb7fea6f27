//! What all back ends share of the *cover* of a family: a set of values of (d, e) that is easy to
//! walk, and that holds every quintic of the family that lies in the region.
//!
//! The values of d are cut into *cells*, and those of e in each cell into *tiles*. A tile is
//! dropped once a lower bound on τ proves it empty. Each *round* does this on a finer grid. A
//! larger cover costs time, but changes no result, so each back end makes its own.

pub(super) mod geometry;
pub(super) mod rounds;
pub mod tile;
