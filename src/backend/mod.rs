//! From the flags to an open back end.

mod flags;
mod open;

pub use flags::{BackendKind, BackendOptions};
pub use open::OpenBackend;
