//! The values of each coefficient that a vector allows, found row by row in search order.

use super::Region;
use crate::getdecics::unit::{StepRange, Unit};
use crate::{Element, QuadraticField};

/// `count` elements from `first` on, one `step` of (M11, 0) apart.
#[derive(Clone, Copy, Debug)]
pub(super) struct Progression {
    pub first: Element,
    pub count: u64,
    step: Element,
}

impl Progression {
    pub fn elements(self) -> impl Iterator<Item = Element> {
        (0..self.count as i64).map(move |k| self.first + self.step * k)
    }
}

/// A congruence class cut by the limit lines. With coordinates up to 2³¹ and a modulus up to
/// 2³⁰, no product here exceeds 2⁶².
pub(super) struct Coset {
    field: QuadraticField,
    origin: Element,
    basis: [Element; 2],
    rows: StepRange,
    columns: StepRange,
}

impl Coset {
    /// Whether z is one of its elements.
    pub fn holds(&self, z: Element) -> bool {
        self.rows(z.v, z.v).any(|start| self.between(start, z.u, z.u).is_some())
    }

    /// One element of each row whose w-coordinate lies in `low..=high`.
    pub fn rows(&self, low: i64, high: i64) -> impl Iterator<Item = Element> + use<> {
        let (origin, across) = (self.origin, self.basis[1]);
        let (first, last) = steps(low - origin.v, high - origin.v, across.v, self.rows);
        (first..=last).map(move |row| origin + across * row)
    }

    /// The elements in the row of `start` whose trace lies in `low..=high`.
    fn progression(&self, start: Element, low: i64, high: i64) -> Option<Progression> {
        let shift = self.field.t() * start.v;
        self.between(start, -(shift - low).div_euclid(2), (high - shift).div_euclid(2))
    }

    /// The elements in the row of `start` whose rational coordinate lies in `low..=high`.
    pub fn between(&self, start: Element, low: i64, high: i64) -> Option<Progression> {
        let step = self.basis[0];
        let (first, last) = steps(low - start.u, high - start.u, step.u, self.columns);
        let count = || (last - first + 1) as u64;
        (first <= last).then(|| Progression { first: start + step * first, count: count(), step })
    }
}

/// The range of k inside `allowed` with `low` ≤ k·`step` ≤ `high`.
fn steps(low: i64, high: i64, step: i64, allowed: StepRange) -> StepRange {
    ((-(-low).div_euclid(step)).max(allowed.0), high.div_euclid(step).min(allowed.1))
}

/// ⌊√x⌋ for 0 ≤ x < 2⁵², where a double's root cannot round up to the next whole number.
fn root(x: i64) -> i64 {
    debug_assert!((0..1 << 52).contains(&x));
    (x as f64).sqrt() as i64
}

impl Region {
    /// What the congruences and limits of a vector leave of a_k, for k from 2 to 5.
    pub(super) fn coset(&self, vector: usize, k: usize) -> Coset {
        let Unit { field, modulus, limits, vectors, .. } = self.unit();
        let [rows, columns] = match k {
            2 => [limits.k2, limits.k1],
            5 => [limits.n2, limits.n1],
            _ => [None; 2],
        }
        .map(|allowed| allowed.unwrap_or((i64::MIN, i64::MAX)));
        Coset {
            field: *field,
            origin: vectors[vector][k - 1],
            basis: modulus.basis(),
            rows,
            columns,
        }
    }

    /// Every a2 of a vector, in search order.
    pub(super) fn a2_values(&self, vector: usize) -> Vec<Element> {
        let (unit, bound, coset) = (self.unit(), self.bound(vector), self.coset(vector, 2));
        // p2 = a1² − 2·a2, and 2‖z‖² = (Tr z)² + |dK|·v².
        let square = unit.field.mul(bound.a1, bound.a1);
        let reach = root(2 * bound.p2_length);
        let height = root(2 * bound.p2_length / unit.field.discriminant().abs());
        let trace = unit.field.trace(square);
        coset
            .rows((square.v - height) / 2 - 1, (square.v + height) / 2 + 1)
            .filter_map(|start| {
                coset.progression(start, (trace - reach) / 2 - 1, (trace + reach) / 2 + 1)
            })
            .flat_map(Progression::elements)
            .filter(|&a2| bound.admits_a2(a2))
            .collect()
    }

    /// Progressions that hold every a5 of a vector, and some more, in search order.
    pub(super) fn a5_progressions(&self, vector: usize) -> Vec<Progression> {
        let (unit, bound, coset) = (self.unit(), self.bound(vector), self.coset(vector, 5));
        let size = unit.field.discriminant().abs();
        let height = root(2 * bound.a5_length / size);
        let mut progressions = Vec::new();
        for start in coset.rows(if bound.a1 == Element::ZERO { 0 } else { -height }, height) {
            let across = size * start.v * start.v;
            let (mut least, mut most) = (0, 2 * bound.a5_length - across);
            if unit.field.is_real() {
                // 4·N(a5) = (Tr a5)² − dK·v², and |N(a5)| ≤ (C/10)⁵ by the inequality of the means.
                // The added 1 covers the rounding up of C in the condition that this follows from.
                let norm = 4 * (bound.a5_norm + 1);
                (least, most) = ((across - norm).max(0), most.min(across + norm));
            }
            let (inner, outer) = (root(least), root(most));
            if inner == 0 {
                progressions.extend(coset.progression(start, -outer, outer));
            } else {
                progressions.extend(coset.progression(start, -outer, -inner));
                progressions.extend(coset.progression(start, inner, outer));
            }
        }
        progressions
    }
}
