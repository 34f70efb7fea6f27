//! Ideals of K as lattices, and their residue rings.
//!
//! No ideal here has a norm above [`MAX_NORM`]. Since M22 divides M11, a reduced element has
//! u < 2²⁴ and v < 2¹², so with |n| ≤ 2²⁰ a sum of a thousand products stays inside an `i64`.

use crate::{Element, Modulus, QuadraticField};

/// The largest norm of a modulus.
pub(crate) const MAX_NORM: u64 = 1 << 24;

/// The ring of integers.
pub(crate) fn whole_ring() -> Modulus {
    Modulus::new(1, 0, 1).expect("a Hermite basis")
}

/// The product of two ideals.
pub(crate) fn product(field: QuadraticField, a: Modulus, b: Modulus) -> Modulus {
    let norm = a.norm() * b.norm();
    // Euclid's algorithm on the w-coordinates. The product holds its own norm, which bounds u.
    let mut pivot = Element::new(0, norm);
    for x in a.basis() {
        for y in b.basis() {
            let mut other = field.mul(x, y);
            while other.v != 0 {
                other.u = other.u.rem_euclid(norm);
                (pivot, other) = (other, pivot - other * pivot.v.div_euclid(other.v));
            }
        }
    }
    let pivot = pivot * pivot.v.signum();
    let m11 = norm / pivot.v;
    Modulus::new(m11, pivot.u.rem_euclid(m11), pivot.v).expect("a Hermite basis")
}

/// The residues modulo an ideal, in the order of their indices.
pub(crate) fn residues(ideal: Modulus) -> impl Iterator<Item = Element> {
    (0..ideal.norm()).map(move |index| residue(ideal, index))
}

/// The residue with this index.
pub(crate) fn residue(ideal: Modulus, index: i64) -> Element {
    let m11 = ideal.basis()[0].u;
    Element::new(index % m11, index / m11)
}

/// The index of the residue of x.
pub(crate) fn index(ideal: Modulus, x: Element) -> i64 {
    let x = ideal.reduce(x);
    x.u + ideal.basis()[0].u * x.v
}
