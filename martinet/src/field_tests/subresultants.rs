//! The discriminant and the subresultants of a quintic, as minors of one 5×5 matrix.
//!
//! The rows of that matrix are xⁱ·g′ modulo g. With a_k of weight k, its entries have weights up
//! to 8 and its determinant Δ has weight 20. The 59 coefficients of Δ add up to 34,186 in absolute
//! value. So if no |a_k| exceeds Rᵏ in either embedding, where R = 48, the coordinates of Δ are
//! below (2/√3)·34186·R²⁰ < 2¹²⁷, and all else here is far smaller.
//!
//! Proof: "The discriminant" in docs/proofs.md.

use std::num::Wrapping;
use std::ops::Sub;

use super::wide::WideElement;
use crate::{Element, QuadraticField, Quintic};

/// R: the shortcuts take the quintics with ‖a_k‖ ≤ Rᵏ. Their roots are below 2R in absolute value.
pub const RADIUS: i64 = 48;

/// Within this radius a minor of four rows is at most 4!·5·10·20·40·R¹⁶ < 2⁵⁸, and so are its terms.
const SMALL_RADIUS: i64 = 5;

/// The subresultants of g and g′.
pub struct Subresultants {
    /// Δ = disc g.
    pub discriminant: WideElement,
    /// The two coefficients of the subresultant of degree 1.
    pub linear: [WideElement; 2],
    /// The three coefficients of the subresultant of degree 2, highest power first.
    quadratic: [WideElement; 3],
}

impl Subresultants {
    /// `None` if the quintic is beyond [`RADIUS`].
    pub fn new(field: QuadraticField, g: &Quintic) -> Option<Self> {
        let is_small = is_within_radius(field, g, SMALL_RADIUS);
        if !is_small && !is_within_radius(field, g, RADIUS) {
            return None;
        }
        let [a1, a2, a3, a4, _] = g.0;
        let derivative = [Element::ONE * 5, a1 * 4, a2 * 3, a3 * 2, a4];
        let rows = multiples(derivative, g.0, |x, y| field.mul(x, y));
        // An entry of weight k in row i is at most 5·2ⁱ·Rᵏ < 2⁵¹, so minors of two rows fit 64
        // bits. So does an entry times w, whose coordinates grow by about √|n| ≤ 2¹⁰.
        let pairs = expand(rows[1], &rows[0], PAIRS, |x, y| field.mul(x, y));
        let times = |x: Element, y: WideElement| {
            let turned = field.mul(x, Element::new(0, 1));
            WideElement::from(x).scaled(y.u) + WideElement::from(turned).scaled(y.v)
        };
        let (triples, quadruples) = if is_small {
            let triples = expand(rows[2], &pairs, TRIPLES, |x, y| field.mul(x, y));
            let quadruples = expand(rows[3], &triples, QUADRUPLES, |x, y| field.mul(x, y));
            (triples.map(WideElement::from), quadruples.map(WideElement::from))
        } else {
            let triples = expand(rows[2], &pairs, TRIPLES, |x, y| times(x, y.into()));
            (triples, expand(rows[3], &triples, QUADRUPLES, times))
        };
        let [discriminant] = expand(rows[4], &quadruples, WHOLE, times);
        Some(Self {
            discriminant,
            linear: [quadruples[0], quadruples[1]],
            quadratic: [triples[0], triples[1], triples[4]],
        })
    }

    /// The discriminant of the subresultant of degree 2.
    pub fn quadratic_discriminant(&self, field: QuadraticField) -> WideElement {
        let [a, b, c] = self.quadratic;
        b.times(b, field) - a.times(c, field).scaled(4)
    }
}

/// r = Res(U, V) modulo 2¹²⁸, where g = U + w·V.
pub fn resultant_of_parts(g: &Quintic) -> i128 {
    let u = g.0.map(|a| Wrapping(i128::from(a.u)));
    let v = g.0.map(|a| Wrapping(i128::from(a.v)));
    let times = |x: Wrapping<i128>, y| x * y;
    let rows = multiples(v, u, times);
    let pairs = expand(rows[1], &rows[0], PAIRS, times);
    let triples = expand(rows[2], &pairs, TRIPLES, times);
    let quadruples = expand(rows[3], &triples, QUADRUPLES, times);
    expand(rows[4], &quadruples, WHOLE, times)[0].0
}

/// g, with its roots moved by a multiple of w if that brings it within [`RADIUS`]. It has the same Δ
/// and gives the same field over K. The generator of a rational quintic is such a g if |dK| is large.
pub fn nearer(field: QuadraticField, g: &Quintic) -> Quintic {
    let steps = g.0[0].v / 5;
    // The roots are under 16R and the shift is under 2R, so no term reaches 2⁵⁶.
    if steps == 0 || is_within_radius(field, g, RADIUS) || !is_within_radius(field, g, 8 * RADIUS) {
        return *g;
    }
    g.shifted(field, Element::new(0, steps))
}

#[inline(always)]
fn is_within_radius(field: QuadraticField, g: &Quintic, radius: i64) -> bool {
    g.0.iter().zip(1..).all(|(&a, k)| {
        // The first condition follows from the second, and keeps it inside 128 bits.
        let bound = radius.pow(k);
        a.u.unsigned_abs().max(a.v.unsigned_abs()) <= 2 * bound as u64 && {
            let (trace, v) = (i128::from(field.trace(a)), i128::from(a.v));
            let twice_length = trace * trace + i128::from(field.discriminant().abs()) * v * v;
            twice_length <= 2 * i128::from(bound).pow(2)
        }
    })
}

/// xⁱ·h modulo the monic quintic with the further coefficients `tail`, for i = 0 … 4, highest
/// power first. The determinant of these rows is the resultant of the quintic and h.
#[inline(always)]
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

/// The `N` sets of `K` columns, in the order of the numbers that they are in bits. Each of a set's
/// columns comes with the index of the set of its other columns.
type Expansions<const K: usize, const N: usize> = [[(usize, usize); K]; N];

const PAIRS: Expansions<2, 10> = expansions();
const TRIPLES: Expansions<3, 10> = expansions();
const QUADRUPLES: Expansions<4, 5> = expansions();
const WHOLE: Expansions<5, 1> = expansions();

const fn expansions<const K: usize, const N: usize>() -> Expansions<K, N> {
    let mut all = [[(0, 0); K]; N];
    let (mut indices, mut counts, mut set) = ([0; 32], [0; 6], 0_usize);
    while set < 32 {
        let size = set.count_ones() as usize;
        indices[set] = counts[size];
        counts[size] += 1;
        let (mut rest, mut term) = (set, 0);
        while size == K && rest != 0 {
            let column = rest.trailing_zeros() as usize;
            all[indices[set]][term] = (column, indices[set ^ (1 << column)]);
            (rest, term) = (rest & (rest - 1), term + 1);
        }
        set += 1;
    }
    all
}

/// The minors of the first `K` rows, from the last of those rows and the minors of the others.
#[inline(always)]
fn expand<E: Copy, M: Copy, T, const K: usize, const N: usize>(
    row: [E; 5],
    smaller: &[M],
    expansions: Expansions<K, N>,
    times: impl Fn(E, M) -> T,
) -> [T; N]
where
    T: Copy + Default + Sub<Output = T>,
{
    let mut minors = [T::default(); N];
    for (minor, terms) in minors.iter_mut().zip(expansions) {
        // Each new term turns the signs of those before it.
        for (column, others) in terms {
            *minor = times(row[column], smaller[others]) - *minor;
        }
    }
    minors
}
