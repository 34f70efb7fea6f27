//! The commands, one module each.

pub mod bench;
pub mod compare;
pub mod devices;
pub mod disc;
pub mod fields;
pub mod generate;
pub mod manual;
pub mod run;
pub mod selftest;
pub mod validate;
mod verdict;
