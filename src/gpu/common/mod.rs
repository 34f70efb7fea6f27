//! What both searches use on a card.

pub mod discriminant;
pub mod multiply_add;
mod pass_size;
mod recheck_time;
#[cfg(test)]
mod tests;

pub use pass_size::PassSizer;
pub use recheck_time::RecheckTime;
