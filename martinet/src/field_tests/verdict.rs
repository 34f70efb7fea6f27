//! What the tests of irreducibility and ramification say about a decic.

/// The answer of the second and third field tests: irreducibility and ramification.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verdict {
    /// The decic is reducible over Q.
    Reducible,
    /// The decic is irreducible, and a prime outside S ramifies in its field.
    Ramified,
    /// The decic is irreducible, and its field is unramified outside S.
    Unramified,
}
