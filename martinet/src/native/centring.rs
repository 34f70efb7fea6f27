//! Moves the roots of a quintic, exactly.
//!
//! Proof: "The decic of a witness" in docs/proofs.md.

use crate::{Element, QuadraticField, Quintic};

/// 25b, 125c, 625d and 3125e: the coefficients of the quintic whose roots are 5α + a1, for the
/// roots α of g. They are integers of K.
#[inline(always)]
pub(super) fn centred(field: QuadraticField, g: &Quintic) -> [Element; 4] {
    let [a1, a2, a3, a4, a5] = g.0;
    let square = field.mul(a1, a1);
    let [c, d] = [a2 * -75 + square * 20, a2 * 75 - square * 15];
    let e = field.mul(square, a3 * 125 + field.mul(a1, square * 4 - a2 * 25));
    [
        a2 * 25 - square * 10,
        a3 * 125 + field.mul(a1, c),
        a4 * 625 + field.mul(a1, field.mul(a1, d) - a3 * 250),
        a5 * 3125 - field.mul(a1, a4) * 625 + e,
    ]
}

/// The quintic whose decic names the field of g. A rational g has a square for its decic, so its
/// roots are moved by w.
pub(super) fn generator(field: QuadraticField, g: &Quintic) -> Quintic {
    if g.is_rational() { g.shifted(field, Element::new(0, 1)) } else { *g }
}
