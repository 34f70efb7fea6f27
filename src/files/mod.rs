//! Reading and writing files safely, whatever they hold.

pub mod bounded;
pub mod cache;
pub mod durable;
pub mod stray;
