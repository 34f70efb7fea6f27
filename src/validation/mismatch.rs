//! The error by which a check says that a result or a certificate is false.

/// Proof that a result is false. It ends the search of a sample early.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Mismatch(pub String);
