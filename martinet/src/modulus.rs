//! The modulus of a congruence: an ideal of K, held as a lattice in the ring of integers.

use crate::Element;

/// A lattice with the Hermite basis (M11, 0), (M12, M22).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Modulus {
    m11: i64,
    m12: i64,
    m22: i64,
}

impl Modulus {
    /// The largest M11 and M22 accepted, which keeps the product of two entries inside an `i64`.
    pub(crate) const MAX_ENTRY: i64 = 1 << 30;

    /// The lattice with this Hermite basis. `None` unless 0 ≤ `m12` < `m11`, `m22` > 0 and no
    /// entry exceeds 2³⁰.
    pub fn new(m11: i64, m12: i64, m22: i64) -> Option<Self> {
        let valid = (0..m11).contains(&m12) && m22 > 0 && m11.max(m22) <= Self::MAX_ENTRY;
        valid.then_some(Self { m11, m12, m22 })
    }

    /// The Hermite basis: (M11, 0), then (M12, M22).
    pub fn basis(self) -> [Element; 2] {
        [Element::new(self.m11, 0), Element::new(self.m12, self.m22)]
    }

    /// The index in the ring of integers.
    pub fn norm(self) -> i64 {
        self.m11 * self.m22
    }

    /// The representative of x with 0 ≤ u < M11 and 0 ≤ v < M22.
    pub fn reduce(self, x: Element) -> Element {
        let steps = x.v.div_euclid(self.m22).rem_euclid(self.m11);
        let u = x.u.rem_euclid(self.m11) - steps * self.m12;
        Element::new(u.rem_euclid(self.m11), x.v.rem_euclid(self.m22))
    }
}
