//! Pohst's bound on power sums.
//!
//! Only IEEE addition, multiplication, division and square root are used, in a fixed order and
//! never fused, so every platform computes the same bits.

/// Positive reals x1 … xn with Σ xᵢ² and Π xᵢ given, of which all but one are equal.
///
/// Among all such reals, Σ xᵢᵏ is greatest with one large value if k > 2, and with one small
/// value if k < 0. So Pohst's maximum over m needs only m = 1 and m = n − 1.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extremal {
    single: f64,
    common: f64,
    repeats: f64,
}

impl Extremal {
    /// Σ xᵢᵏ.
    pub(super) fn power_sum(&self, k: i32) -> f64 {
        let term = |x: f64| match power(x, k.unsigned_abs()) {
            value if k < 0 => 1.0 / value,
            value => value,
        };
        term(self.single) + self.repeats * term(self.common)
    }
}

/// The configurations of `N` reals with one large value and with one small value, where
/// Σ xᵢ² = `squares` and Π xᵢ² = `product`.
pub(super) fn extremals<const N: u32>(squares: f64, product: f64) -> [Extremal; 2] {
    let (n, repeats) = (f64::from(N), f64::from(N - 1));
    let mean = squares / n;
    // In units of the mean, the squares have sum n and product ν ≤ 1.
    let nu = product / power(mean, N);
    let (mut common, mut small) = (1.0, 1.0);
    if nu < 1.0 {
        // The common square r beside one large one solves (n−1)·r + ν/rⁿ⁻¹ = n. The left side is
        // convex and falls up to the root, and each start lies to the left of that root.
        let near_one = 1.0 - (2.0 * (1.0 - nu) / (n * repeats)).sqrt() * 1.5;
        let start = if nu > 0.6 {
            near_one
        } else {
            root_from_below(nu / n, N - 1)
        };
        common = rising_newton(start, |r| {
            let lower = power(r, N - 1);
            r * (nu - (n - repeats * r) * lower) / (repeats * (nu - r * lower))
        });
        // The one small square s solves s·((n−s)/(n−1))ⁿ⁻¹ = ν: concave, and rising up to s = 1.
        small = rising_newton(0.0, |s| {
            let rest = (n - s) * (1.0 / repeats);
            let lower = power(rest, N - 2);
            (nu - s * rest * lower) / (lower * (rest - s))
        });
    }
    let extremal = |single: f64, common: f64| Extremal {
        single: (single * mean).sqrt(),
        common: (common * mean).sqrt(),
        repeats,
    };
    [
        extremal(n - repeats * common, common),
        extremal(small, (n - small) / repeats),
    ]
}

/// Newton's method for a root in (0, 1] that it approaches from below.
#[inline(always)]
fn rising_newton(mut x: f64, step: impl Fn(f64) -> f64) -> f64 {
    loop {
        let next = x + step(x);
        if !(next > x && next <= 1.0) {
            return x;
        }
        // The error after a step is about its square over the distance to the double root at 1.
        if (next - x) * (next - x) < 1e-18 * next * next * (1.0 - next) {
            return next;
        }
        x = next;
    }
}

/// A number between 0.9 and 1 times the k-th root of x, for k ≥ 4. The bits of a double are a
/// piecewise linear logarithm, whose error is at most 0.087.
fn root_from_below(x: f64, k: u32) -> f64 {
    const ONE: i64 = 1023 << 52;
    let logarithm = (x.to_bits() as i64 - ONE) / i64::from(k);
    f64::from_bits((logarithm + ONE - (1 << 52) / 11) as u64)
}

/// x^(2/5) for a positive x, within three units in the last place.
pub(super) fn two_fifths_power(x: f64) -> f64 {
    let square = x * x;
    // Halley's method cubes the error: from 10⁻¹ to below 10⁻²⁰ in three steps.
    (0..3).fold(root_from_below(square, 5), |y, _| {
        let fifth = power(y, 5);
        y + y * (square - fifth) / (3.0 * fifth + 2.0 * square)
    })
}

/// xᵏ by repeated squaring. `f64::powi` may round differently from one platform to the next.
#[inline(always)]
pub(super) fn power(x: f64, k: u32) -> f64 {
    let (mut result, mut square) = (1.0, x);
    for bit in 0..4 {
        if k >> bit & 1 == 1 {
            result *= square;
        }
        square *= square;
    }
    debug_assert!(k < 16);
    result
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Pohst's bound as it is defined: a maximum over every m, each root found by bisection.
    fn defined(n: i32, squares: f64, product: f64, k: i32) -> f64 {
        let [real_n, k] = [n, k].map(f64::from);
        let target = squares / product.powf(2.0 / real_n);
        let at = |m: f64| {
            let (mut low, mut high) = (0.0_f64, 1.0_f64);
            for _ in 0..200 {
                let z = (low + high) / 2.0;
                if m * z.powf(m - real_n) + (real_n - m) * z.powf(m) > target {
                    low = z;
                } else {
                    high = z;
                }
            }
            m * low.powf(k * (m - real_n) / 2.0) + (real_n - m) * low.powf(k * m / 2.0)
        };
        product.powf(k / real_n) * (1..n).map(|m| at(m.into())).fold(0.0, f64::max)
    }

    fn check<const N: u32>(random: &mut fastrand::Rng) {
        let squares = 10.0 + 4000.0 * random.f64();
        let nu = match random.u8(..4) {
            0 => random.f64(),
            1 => 1.0 - 0.1_f64.powf(17.0 * random.f64()),
            2 => 0.1_f64.powf(30.0 * random.f64()),
            _ => 1.0,
        };
        let product = nu * power(squares / f64::from(N), N);
        let [large, small] = extremals::<N>(squares, product);
        for k in [-2, -1, 3, 4, 5, 6, 7, 8, 9] {
            let ours = if k < 0 { small } else { large }.power_sum(k);
            let expected = defined(N as i32, squares, product.sqrt(), k);
            assert!(
                (ours / expected - 1.0).abs() < 1e-13,
                "P({N}, {squares}, ν = {nu}, {k}) = {ours}, not {expected}"
            );
        }
    }

    #[test]
    fn two_configurations_give_the_maximum_over_all() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..400 {
            check::<5>(&mut random);
            check::<10>(&mut random);
        }
    }

    #[test]
    fn two_fifths_power_is_accurate() {
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..100_000 {
            // Ten bits, so that the fifth power is exact.
            let root = f64::from(random.u16(512..1024)) * 0.5_f64.powi(random.i32(4..16));
            let error = two_fifths_power(power(root, 5)) / (root * root) - 1.0;
            assert!(error.abs() <= 3.0 * f64::EPSILON, "{root}: {error}");
        }
    }
}
