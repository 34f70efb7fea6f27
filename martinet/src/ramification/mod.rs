//! How a prime P of K can ramify in a quintic extension L, and which congruences that forces on the
//! polynomial of an integer of L. Both searches begin here.
//!
//! [`structure`] lists the ways to ramify by Ore's conditions, and sorts them by the exponent of P
//! in the relative discriminant of L/K. [`classes`] turns them into congruence classes of quintics
//! modulo a power of P, which [`prime`] supplies.

pub(crate) mod classes;
pub(crate) mod prime;
pub(crate) mod structure;
#[cfg(test)]
mod tests;
