//! Δ as a quartic in e, at the embeddings of a real field.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use super::Slice;
use super::families::Family;
use crate::native::congruences::widen;

impl Slice {
    /// For each embedding, the coefficients of the scaled Δ as a polynomial in t, from the lowest,
    /// where e = centre + radius·t. It speaks of the quintics of the region whose a4 exceeds the
    /// anchor's by this. If the ranges lie within ±0.0181, it is wrong by under 10⁻¹⁴ for |t| ≤ 1.
    #[inline(always)]
    pub fn quartics(&self, family: &Family, a4: [i32; 2], ranges: [[f32; 2]; 2]) -> [[f64; 5]; 2] {
        let centred = [family.centred[0], family.centred[1], family.centred[2] + widen(a4) * 625];
        let points = [0, 1, 2].map(|k| self.bounds.of_centred[k].of(centred[k]));
        let mut quartics = [[0.0; 5]; 2];
        for i in 0..2 {
            quartics[i] = of_embedding(points.map(|point| point[i]), ranges[i].map(f64::from));
        }
        quartics
    }
}

#[inline(always)]
fn of_embedding([b, c, d]: [f64; 3], [centre, radius]: [f64; 2]) -> [f64; 5] {
    let (b3, c2) = (b * b * b, c * c);
    let cubic = ((256.0 * d - 128.0 * b * b) * d + b * (16.0 * b3 + 144.0 * c2)) * d;
    let k0 = (cubic - c2 * (4.0 * b3 + 27.0 * c2)) * d * d;
    let quadratic = (-1600.0 * d + 560.0 * b * b) * d - b * (72.0 * b3 + 630.0 * c2);
    let k1 = c * (quadratic * d + c2 * (16.0 * b3 + 108.0 * c2));
    let k2 = (2000.0 * b * d + 2250.0 * c2 - 900.0 * b3) * d + b * b * (108.0 * b3 + 825.0 * c2);
    let mut k = [k0, k1, k2, -3750.0 * b * c, 3125.0];
    for lowest in 0..4 {
        for j in (lowest..4).rev() {
            k[j] += centre * k[j + 1];
        }
    }
    let square = radius * radius;
    [k[0], k[1] * radius, k[2] * square, k[3] * square * radius, k[4] * square * square]
}
