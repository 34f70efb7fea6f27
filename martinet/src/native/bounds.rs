//! Martinet's bound, and the bounds in closed form on the coefficients of a centred quintic.
//!
//! Roots are scaled so that the region is τ₁ + τ₂ ≤ 1 over a real field, and τ ≤ 1 over an
//! imaginary one. Only +, −, ×, ÷ and square roots are used, which round alike everywhere.
//!
//! Proofs: "Martinet's bound" and "Bounds in closed form" in docs/proofs.md.

use super::embedding::{LinearMap, Point};
use crate::QuadraticField;

/// A cover holds every quintic whose scaled τ, or τ₁ + τ₂, is at most this. The membership test
/// accepts none above 1 + 10⁻⁶, and the difference takes up the rounding of sums of lower bounds.
pub const BUDGET: f32 = 1.000_01;

/// |c| ≤ `C_FACTOR`·τ^(3/2).
const C_FACTOR: f64 = 0.2684;
/// For a real quintic, 3|c| ≤ s·(`REAL_CUBE`·s² + 2β·b), where s² = τ/2 − b.
const REAL_CUBE: f64 = 1.64;
/// The β for a negative b, and for any other.
const REAL_SLOPES: [f64; 2] = [0.96, 1.65];
/// |d| ≤ `D_FACTOR`·τ².
const D_FACTOR: f64 = 0.1125;

/// Upper bounds on the scaled |b|, |c|, |d| and |e| of a quintic whose τ is at most [`BUDGET`].
pub const UNIT_RADII: [f32; 4] = [0.500_01, 0.268_41, 0.112_51, 0.017_89];

/// B = 2·(D·dK⁴/25)^(1/8), for the norm D of the relative discriminant.
pub(super) fn martinet_bound(field_discriminant: f64, discriminant_norm: f64) -> f64 {
    2.0 * (discriminant_norm / 25.0).sqrt().sqrt().sqrt() * field_discriminant.abs().sqrt()
}

/// Martinet's bound for one slice, with the maps that scale its coefficients.
#[derive(Clone, Copy, Debug)]
pub(super) struct Bounds {
    pub is_real: bool,
    /// T, the value of τ that is scaled to 1: B over a real field, and B/2 over an imaginary one.
    pub scale: f64,
    /// From 25b, 125c, 625d and 3125e to the scaled b, c, d and e.
    pub of_centred: [LinearMap; 4],
    /// From a change in a2, a3, a4 or a5 to the change in the scaled b, c, d or e.
    pub of_change: [LinearMap; 4],
}

impl Bounds {
    pub fn new(field: QuadraticField, discriminant_norm: u128) -> Self {
        let bound = martinet_bound(field.discriminant() as f64, discriminant_norm as f64);
        Self::with_martinet(field, bound)
    }

    /// For Martinet's bound B itself.
    pub fn with_martinet(field: QuadraticField, bound: f64) -> Self {
        let scale = if field.is_real() { bound } else { bound / 2.0 };
        let maps = |root: f64| {
            let mut map = LinearMap::embedding(field).scaled(root.recip());
            [(); 4].map(|()| {
                map = map.scaled(root.recip());
                map
            })
        };
        Self {
            is_real: field.is_real(),
            scale,
            of_centred: maps(5.0 * scale.sqrt()),
            of_change: maps(scale.sqrt()),
        }
    }

    /// The absolute values under the two embeddings.
    #[inline]
    fn sizes(&self, [x, y]: Point) -> [f64; 2] {
        if self.is_real { [x.abs(), y.abs()] } else { [(x * x + y * y).sqrt(); 2] }
    }

    /// Lower bounds on τ₁ and τ₂ from b alone.
    #[inline]
    pub fn least_by_b(&self, b: Point) -> [f64; 2] {
        self.sizes(b).map(|size| 2.0 * size)
    }

    /// The same, raised by what c shows.
    #[inline]
    pub fn least_by_c(&self, least: [f64; 2], c: Point) -> [f64; 2] {
        let sizes = self.sizes(c).map(|size| size / C_FACTOR);
        // A cube root is slow, and often not needed.
        let raised = |least: f64, square: f64| match square < 0.999 * least * least * least {
            true => least,
            false => least.max(libm::cbrt(square)),
        };
        let first = raised(least[0], sizes[0] * sizes[0]);
        [first, if self.is_real { raised(least[1], sizes[1] * sizes[1]) } else { first }]
    }

    /// Lower bounds from b and c together, which are higher over a real field. Plans do without them.
    #[inline(always)]
    pub fn least_by_both(&self, b: Point, c: Point) -> [f64; 2] {
        match self.is_real {
            true => [real_least(b[0], c[0]), real_least(b[1], c[1])],
            false => self.least_by_c(self.least_by_b(b), c),
        }
    }

    /// The greatest size of each coordinate of c, by the same bounds.
    pub fn c_radii(&self, b: Point, most: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|i| if self.is_real { real_c_radius(b[i], most[i]) } else { c_radius(most[i]) })
    }

    /// Upper bounds on τ₁ and τ₂, from lower bounds. `None` if no quintic of the region has these.
    #[inline]
    pub fn most(&self, least: [f64; 2]) -> Option<[f64; 2]> {
        let others = if self.is_real { [least[1], least[0]] } else { [0.0; 2] };
        let most = others.map(|other| f64::from(BUDGET) - other);
        (least[0] <= most[0]).then_some(most)
    }
}

/// The greatest |b| with this τ.
pub(super) fn b_radius(tau: f64) -> f64 {
    tau / 2.0
}

/// The greatest |c|.
pub(super) fn c_radius(tau: f64) -> f64 {
    C_FACTOR * tau * tau.sqrt()
}

#[inline(always)]
fn real_slope(b: f64) -> f64 {
    2.0 * b * if b < 0.0 { REAL_SLOPES[0] } else { REAL_SLOPES[1] }
}

/// The greatest |c| of a real quintic with this b, and a τ of at least 2|b|.
pub(super) fn real_c_radius(b: f64, tau: f64) -> f64 {
    let square = (tau / 2.0 - b).max(0.0);
    square.sqrt() * (REAL_CUBE * square + real_slope(b)) / 3.0
}

/// A lower bound on the τ of a real quintic. Newton's steps stay above the root of a convex cubic in s,
/// and a chord from the least s then meets zero below it.
#[inline(always)]
pub(super) fn real_least(b: f64, c: f64) -> f64 {
    let (slope, value, least_square) = (real_slope(b), 3.0 * c.abs(), b.abs() - b);
    let (low, mut high) = (least_square.sqrt(), (least_square + 0.3).sqrt());
    for _ in 0..3 {
        let square = REAL_CUBE * high * high;
        high = (2.0 * square * high + value) / (3.0 * square + slope + 1e-30);
    }
    let short = (value - low * (REAL_CUBE * least_square + slope)).max(0.0);
    let s = low + short / (REAL_CUBE * (high * (high + low) + least_square) + slope + 1e-30);
    2.0 * (s * s + b)
}

/// The greatest |d|.
#[inline]
pub(super) fn d_radius(tau: f64) -> f64 {
    D_FACTOR * tau * tau
}

/// The greatest |e|.
#[inline]
pub(super) fn e_radius(tau: f64) -> f64 {
    let mean = tau / 5.0;
    mean * mean * mean.sqrt()
}
