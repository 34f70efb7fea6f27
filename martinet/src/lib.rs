//! Martinet's search for the number fields of degree 10 that have a quadratic subfield K, and that
//! are unramified outside a set S of primes.
//!
//! Such a field is a quintic extension of K. It is found as a [`Quintic`] g over the integers of K,
//! and named by the [`Decic`] g·ḡ over the rational integers. Nothing here opens a file or starts a
//! thread.
//!
//! | To | Use |
//! |---|---|
//! | List the base fields K of a set of primes | [`BaseField::all`] |
//! | Plan a complete search over one of them | [`native::Plan`] |
//! | Search its units | a [`native::Backend`] from the crate `getdecics-cpu`, which has an example |
//! | List the quintic subfields of decic fields | [`quintic::Search`] |
//! | Read a table of fields | [`table::Table`] |
//! | Read, make or search the units of the program GetDecics | [`getdecics`] |
//! | Test one polynomial | [`FieldTests`], or [`plain`] for a decic |
//!
//! The two searches, [`native`] and [`getdecics`], do not use each other. Everything outside those
//! two modules is shared by both.

// Tests may use the system's mathematical library.
#![cfg_attr(test, allow(clippy::disallowed_methods))]

mod base_field;
mod control;
mod device;
mod factorisation;
mod field_tests;
pub mod getdecics;
mod ideal;
pub mod integers;
mod lattice;
mod modulus;
pub mod native;
mod polynomial;
mod powers;
mod primes;
mod quadratic;
pub mod quintic;
mod ramification;
mod recent;
mod roots;
mod stages;
mod syntax;
pub mod table;
#[cfg(test)]
mod testing;

pub use base_field::BaseField;
pub use control::{Control, Stopped};
pub use device::Device;
pub use field_tests::{FieldTests, Verdict, plain};
pub use modulus::Modulus;
pub use polynomial::{Decic, Quintic};
pub use quadratic::{Element, QuadraticField};
#[doc(hidden)]
pub use syntax::polynomial::rational_polynomial;
pub use syntax::{SyntaxError, Warning};
#[doc(hidden)]
pub use {lattice::Lattice, recent::Recent, stages::Stage};
