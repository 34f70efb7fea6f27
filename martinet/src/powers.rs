//! Powers that have the same bits on every platform.
//!
//! Rust's own `powf` and `powi`, like its logarithms and sines, call the system's library, whose
//! last bits differ between systems. `clippy.toml` forbids them all. Sums, products, quotients and
//! square roots are fixed by IEEE 754, and Rust never fuses a product with a sum unasked.

pub(crate) trait Powers {
    fn real_power(self, exponent: f64) -> f64;
    fn integer_power(self, exponent: i32) -> f64;
}

impl Powers for f64 {
    fn real_power(self, exponent: f64) -> f64 {
        libm::pow(self, exponent)
    }

    /// By repeated squaring. Stored plans depend on the order of these operations.
    #[inline]
    fn integer_power(self, exponent: i32) -> f64 {
        let (mut power, mut square, mut bits) = (1.0, self, exponent.unsigned_abs());
        while bits != 0 {
            if bits & 1 == 1 {
                power *= square;
            }
            square *= square;
            bits >>= 1;
        }
        if exponent < 0 { 1.0 / power } else { power }
    }
}

/// A power in any ring, for an exponent that is not 0.
pub(crate) fn power<T: Copy>(x: T, exponent: u64, mul: impl Fn(T, T) -> T) -> T {
    (0..exponent.ilog2()).rev().fold(x, |y, bit| {
        let square = mul(y, y);
        if exponent >> bit & 1 == 1 { mul(square, x) } else { square }
    })
}
