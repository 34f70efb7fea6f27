//! The native search by primes, whose mathematics is [`martinet::native::v2`]. Its units are ranges
//! of quintics, and their results depend on no choice of the planner.

mod blocks;
mod by_primes;
mod check;
mod files;
mod plan;
mod ranged;
mod search;
mod searches;
mod survey;
#[cfg(test)]
mod tests;

pub(super) use self::by_primes::rough_estimate;
pub(super) use self::check::{check_parts, parts_difference};
pub(super) use self::files::{is_native, mistaken};
pub(super) use self::plan::size;
pub use self::ranged::{Question, Ranged};
pub use self::survey::Survey;

/// The method.
pub type Native = Ranged<by_primes::ByPrimes>;
