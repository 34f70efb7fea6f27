//! The commands, one module each.

pub mod compare;
pub mod devices;
pub mod fields;
pub mod manual;
pub mod run;
pub mod validate;
mod verdict;
