//! The discriminant and the subresultants of a quintic, as minors of one 5×5 matrix.
//!
//! The rows of that matrix are xⁱ·g′ modulo g. With a_k of weight k, its entries have weights up
//! to 8 and its determinant Δ has weight 20. The 59 coefficients of Δ add up to 34,186 in absolute
//! value. So if no |a_k| exceeds Rᵏ in either embedding, where R = 48, the coordinates of Δ are
//! below (2/√3)·34186·R²⁰ < 2¹²⁷, and all else here is far smaller.

use std::num::Wrapping;
use std::ops::Sub;

use super::wide::Wide;
use crate::{Element, QuadraticField, Quintic};

/// R: the shortcuts take the quintics with ‖a_k‖ ≤ Rᵏ. Their roots are below 2R in absolute value.
pub const RADIUS: i64 = 48;

/// The subresultants of g and g′.
pub struct Subresultants {
    /// Δ = disc g.
    pub discriminant: Wide,
    /// The two coefficients of the subresultant of degree 1.
    pub linear: [Wide; 2],
    /// The three coefficients of the subresultant of degree 2, highest power first.
    quadratic: [Wide; 3],
}

impl Subresultants {
    /// `None` if the quintic is beyond [`RADIUS`].
    pub fn new(field: QuadraticField, g: &Quintic) -> Option<Self> {
        if !is_within_radius(field, g) {
            return None;
        }
        let [a1, a2, a3, a4, _] = g.0;
        let derivative = [Element::ONE * 5, a1 * 4, a2 * 3, a3 * 2, a4];
        let rows = multiples(derivative, g.0, |x, y| field.mul(x, y));
        let minors = minors(&rows, Wide::from, |x, y| Wide::from(x).times(y, field));
        Some(Self {
            discriminant: minors[0b11111],
            linear: [minors[0b01111], minors[0b10111]],
            quadratic: [minors[0b00111], minors[0b01011], minors[0b10011]],
        })
    }

    /// The discriminant of the subresultant of degree 2.
    pub fn quadratic_discriminant(&self, field: QuadraticField) -> Wide {
        let [a, b, c] = self.quadratic;
        b.times(b, field) - a.times(c, field).scaled(4)
    }
}

/// True only if g and its conjugate have no common root.
///
/// With g = U + w·V, a common root is one of U and V. This finds r = Res(U, V) modulo 2¹²⁸.
pub fn is_surely_prime_to_conjugate(g: &Quintic) -> bool {
    let u = g.0.map(|a| Wrapping(i128::from(a.u)));
    let v = g.0.map(|a| Wrapping(i128::from(a.v)));
    minors(&multiples(v, u, |x, y| x * y), |x| x, |x, y| x * y)[0b11111].0 != 0
}

fn is_within_radius(field: QuadraticField, g: &Quintic) -> bool {
    g.0.iter().zip(1..).all(|(&a, k)| {
        // The first condition follows from the second, and keeps it inside 128 bits.
        let bound = RADIUS.pow(k);
        a.u.unsigned_abs().max(a.v.unsigned_abs()) <= 2 * bound as u64 && {
            let (trace, v) = (i128::from(field.trace(a)), i128::from(a.v));
            let twice_length = trace * trace + i128::from(field.discriminant().abs()) * v * v;
            twice_length <= 2 * i128::from(bound).pow(2)
        }
    })
}

/// xⁱ·h modulo the monic quintic with the further coefficients `tail`, for i = 0 … 4, highest
/// power first. The determinant of these rows is the resultant of the quintic and h.
fn multiples<T>(h: [T; 5], tail: [T; 5], times: impl Fn(T, T) -> T) -> [[T; 5]; 5]
where
    T: Copy + Default + Sub<Output = T>,
{
    let mut rows = [h; 5];
    for i in 1..5 {
        let last = rows[i - 1];
        let shifted = [last[1], last[2], last[3], last[4], T::default()];
        rows[i] = std::array::from_fn(|j| shifted[j] - times(last[0], tail[j]));
    }
    rows
}

/// For each set of k columns, written in bits, their minor with the first k rows.
fn minors<E: Copy, T>(
    rows: &[[E; 5]; 5],
    widen: impl Fn(E) -> T,
    times: impl Fn(E, T) -> T,
) -> [T; 32]
where
    T: Copy + Default + Sub<Output = T>,
{
    let mut minors = [T::default(); 32];
    for (j, &entry) in rows[0].iter().enumerate() {
        minors[1 << j] = widen(entry);
    }
    for columns in (1..32usize).filter(|columns| !columns.is_power_of_two()) {
        // Expand along the last row; each new term turns the signs of those before it.
        let row = &rows[columns.count_ones() as usize - 1];
        let mut sum = T::default();
        let mut rest = columns;
        while rest != 0 {
            let j = rest.trailing_zeros() as usize;
            sum = times(row[j], minors[columns ^ (1 << j)]) - sum;
            rest &= rest - 1;
        }
        minors[columns] = sum;
    }
    minors
}
