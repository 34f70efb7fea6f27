//! The shortcuts that a search of version 2 takes.

/// The shortcuts of a search of version 2. They bear on its time, and on no result.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Tuning {
    /// Whether to use the congruences that ramification forces.
    pub congruences: bool,
    /// Whether to leave out the values of δ, and the congruence classes, that local square classes
    /// rule out.
    pub labels: bool,
    /// Whether a slice may be searched for one δ at a time.
    pub separates: bool,
    /// Whether congruences are chosen by the costs of a card, which always searches so.
    pub is_for_card: bool,
    /// Whether such a search follows the signs of Δ over a real field.
    pub signs: bool,
    /// Whether small primes outside S may have congruences.
    pub wheel: bool,
    /// Congruences are chosen as if each slice held this many times as much as it does.
    pub magnification: f64,
    /// About the most classes that are listed at one prime.
    pub most_classes: f64,
}

impl Tuning {
    /// No shortcut, and not even a congruence.
    pub const PLAIN: Self = Self {
        congruences: false,
        labels: false,
        separates: false,
        is_for_card: false,
        signs: false,
        wheel: false,
        magnification: 1.0,
        most_classes: 1.2e6,
    };

    /// What suits a processor.
    pub const PROCESSOR: Self = Self {
        congruences: true,
        labels: true,
        separates: true,
        signs: true,
        wheel: true,
        ..Self::PLAIN
    };

    /// What suits a graphics card.
    pub const CARD: Self = Self { is_for_card: true, ..Self::PROCESSOR };
}
