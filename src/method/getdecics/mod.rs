//! The search by GetDecics' units, whose mathematics is [`martinet::getdecics`].

mod check;
mod files;
mod plan;
mod search;
#[cfg(test)]
mod tests;

/// Work of the shapes that real searches have, for benchmarks.
pub const LARGE_UNITS: &[[&str; 3]] =
    super::known_units!("dense-imaginary", "dense-real", "sparse");

/// The method.
pub struct GetDecics;
