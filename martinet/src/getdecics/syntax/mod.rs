//! GetDecics' units and results as text.

mod modulus;
mod options;
mod report;
#[cfg(test)]
mod tests;
mod unit;
