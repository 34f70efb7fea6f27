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

    /// For each lift at an ideal of the wheel, a bit for each δ that agrees with Δ there, on the
    /// sheet whose a4 exceeds the anchor's by this.
    #[inline]
    pub fn wheel_fits(
        &self,
        ideal: &Ideal,
        family: &Family,
        a4: [i32; 2],
        lifts: &[Lift],
    ) -> [u32; MAX_WHEEL_NORM] {
        let [b, c, d, e] = family.centred;
        let (d, e) = (d + widen(a4) * 625, e - self.field.mul(self.a1, widen(a4)) * 625);
        let discriminant = Discriminant::new(ideal, ideal.residue(b), ideal.residue(c));
        let k = discriminant.quartic(ideal, ideal.residue(d)).map(i64::from);
        let mut fits = [0; MAX_WHEEL_NORM];
        for (fits, lift) in fits.iter_mut().zip(lifts) {
            let e = i64::from(ideal.residue(e + widen(lift.a5) * 3125));
            *fits = ideal
                .agreeing(ideal.reduce((((3125 * e + k[3]) * e + k[2]) * e + k[1]) * e + k[0]));
        }
        fits
    }
}
