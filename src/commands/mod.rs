//! The commands, one module each.

pub mod bench;
pub mod compare;
pub mod devices;
pub mod disc;
pub mod fields;
pub mod generate;
pub mod manual;
pub mod run;
pub mod search;
pub mod selftest;
pub mod status;
pub mod validate;
mod verdict;

/// A number with its noun, such as `1 unit` or `2 units`.
fn count(n: usize, noun: &str) -> String {
    format!("{n} {noun}{}", if n == 1 { "" } else { "s" })
}
