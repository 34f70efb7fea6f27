//! The commands, one module each.

pub mod devices;
pub mod manual;
