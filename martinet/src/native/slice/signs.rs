//! Δ as a quartic in e, at the embeddings of a real field.
//!
//! Proof: "The signs of Δ" in docs/proofs.md.

use super::Slice;
use super::families::Family;

impl Slice {
    /// At one embedding, six polynomials in t, from their lowest coefficients, where e = centre + radius·t.
    /// For each d between the ends, the scaled Δ is a mean of them with weights that are not negative.
    /// If the ends lie within ±0.113 and the range within ±0.0181, each is wrong by under 10⁻¹⁴ for |t| ≤ 1.
    #[inline(always)]
    pub fn quartics(
        &self,
        family: &Family,
        embedding: usize,
        ends: [f32; 2],
        range: [f32; 2],
    ) -> [[f64; 5]; 6] {
        let [b, c] = [0, 1].map(|k| self.bounds.of_centred[k].of(family.centred[k])[embedding]);
        // These are its coefficients in Bernstein's basis. In number j, the power dᵏ becomes the mean
        // product of k among five values, of which j are the upper end and the rest the lower.
        std::array::from_fn(|j| {
            let mut sums = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0];
            for i in 0..5 {
                (1..6)
                    .rev()
                    .for_each(|k| sums[k] += f64::from(ends[usize::from(i < j)]) * sums[k - 1]);
            }
            quartic(
                b,
                c,
                [sums[1] / 5.0, sums[2] / 10.0, sums[3] / 10.0, sums[4] / 5.0, sums[5]],
                range.map(f64::from),
            )
        })
    }
}

/// From what stands for each power of d.
#[inline(always)]
fn quartic(b: f64, c: f64, [d, d2, d3, d4, d5]: [f64; 5], [centre, radius]: [f64; 2]) -> [f64; 5] {
    let (b2, b3, c2) = (b * b, b * b * b, c * c);
    let k0 = 256.0 * d5 - 128.0 * b2 * d4 + b * (16.0 * b3 + 144.0 * c2) * d3
        - c2 * (4.0 * b3 + 27.0 * c2) * d2;
    let upper = -1600.0 * d3 + 560.0 * b2 * d2 - b * (72.0 * b3 + 630.0 * c2) * d;
    let k1 = c * (upper + c2 * (16.0 * b3 + 108.0 * c2));
    let k2 = 2000.0 * b * d2 + (2250.0 * c2 - 900.0 * b3) * d + b2 * (108.0 * b3 + 825.0 * c2);
    let mut k = [k0, k1, k2, -3750.0 * b * c, 3125.0];
    for lowest in 0..4 {
        for j in (lowest..4).rev() {
            k[j] += centre * k[j + 1];
        }
    }
    let square = radius * radius;
    [k[0], k[1] * radius, k[2] * square, k[3] * square * radius, k[4] * square * square]
}
