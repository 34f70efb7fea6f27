//! The *wheel*: small ideals outside S that divide the modulus of a5 alone. A slice lists every
//! residue of a5 at them, and each sheet keeps only those that the sieve would pass.
//!
//! Proof: "The labels of the congruence classes" in docs/proofs.md.

use super::Slice;
use super::families::Family;
use crate::native::congruences::{Lift, widen};
use crate::native::sieve::discriminant::Discriminant;
use crate::native::sieve::ideals::Ideal;

/// The largest norm of an ideal of the wheel.
pub const MAX_WHEEL_NORM: usize = 23;

impl Slice {
    /// Whether a lift's a5 is at most 0.5005 steps from zero along each vector of the basis.
    pub fn is_near_zero(&self, lift: &Lift) -> bool {
        self.congruences.lattices[3].coordinates(widen(lift.a5)).iter().all(|x| x.abs() <= 0.5005)
    }

    /// At an ideal of the wheel, the residues of 625d and of 3125e on the sheet whose a4 exceeds the anchor's by
    /// this, at the anchor's a5.
    #[inline]
    pub fn wheel_residues(&self, ideal: &Ideal, family: &Family, a4: [i32; 2]) -> [u32; 2] {
        let ([.., d, e], a4) = (family.centred, widen(a4) * 625);
        [ideal.residue(d + a4), ideal.residue(e - self.field.mul(self.a1, a4))]
    }

    /// For a residue of 625d, and for a δ that is a square and one that is not: bit r is set if Δ agrees
    /// with it where 3125e is 3125·r. That repeats once, from bit p on.
    pub fn wheel_masks(ideal: &Ideal, family: &Family, d: u32) -> [u64; 2] {
        let [b, c] = [0, 1].map(|k| ideal.residue(family.centred[k]));
        let (discriminant, mut masks) = (Discriminant::new(ideal, b, c), [0; 2]);
        let both = ideal.with_characters(0b10);
        for r in 0..ideal.p {
            let agreeing =
                both.agreeing(discriminant.at(ideal, d, ideal.reduce(3125 * i64::from(r))));
            (0..2).for_each(|j| masks[j] |= u64::from(agreeing >> j & 1) << r);
        }
        masks.map(|mask| mask | mask << ideal.p)
    }
}
