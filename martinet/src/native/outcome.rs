//! What the search of one part finds.

use crate::Decic;

/// What one part holds. It is the same on every back end.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outcome {
    /// The number of its witnesses: the quintics that pass the sieve and lie in the region.
    pub witnesses: u64,
    /// 64 bits of their SHA-256, or 0 if there is none.
    pub hash: u64,
    /// The decics of the witnesses that give a field unramified outside S.
    pub decics: Vec<Decic>,
}
