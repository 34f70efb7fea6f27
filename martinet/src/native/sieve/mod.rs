//! What all back ends share of the sieve.
//!
//! Up to squares in K, the discriminant Δ of a wanted quintic is one of a few *square classes* δ.
//! So modulo a prime ideal outside S, Δ is either zero or has the quadratic character of that δ. A
//! quintic *passes the sieve* if one δ agrees with Δ at all the ideals of its slice, and Δ is not
//! zero at all of them.

pub(super) mod discriminant;
pub(super) mod ideals;
pub(super) mod rows;
