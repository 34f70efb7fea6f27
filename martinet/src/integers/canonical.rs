//! The canonical polynomial of a field, which PARI's `polredabs` gives.
//!
//! Of the polynomials of the integers that generate the field, take those with the least T2, the
//! sum of the squared absolute values of the roots. Of these take those with the least |disc|, and
//! of these the first in the order of (|b1|, b1, |b2|, b2, …).
//!
//! Proof: "The canonical polynomial" in docs/proofs.md.

use std::array::from_fn;
use std::ops::ControlFlow::{Break, Continue};

use rug::Integer;

use super::discriminant::Discriminant;
use super::embeddings::{Coordinates, Embeddings};
use super::reduction::Lattice;
use crate::field_tests::subresultants::resultant_of_parts;
use crate::{Decic, Element, QuadraticField, Quintic, plain};

/// Values of T2 that are within this share of each other must be proved equal, or be known exactly.
pub(super) const NEAR: f64 = 1e-6;

/// Only a field with a very short integer in a subfield needs more steps.
pub(super) const MAX_STEPS: usize = 50_000;

/// Up to this T2, |r| ≤ (2·T2/5)^(25/2)/3^(5/2) fits 127 bits.
const MAX_T2_FOR_WORDS: f64 = 3000.0;

/// The generators met so far that may have the least T2.
struct Shortest<'a> {
    field: QuadraticField,
    embeddings: &'a Embeddings,
    denominator: i64,
    /// Above the T2 of some generator, by the share [`NEAR`].
    bound: f64,
    /// Each with a lower bound on its T2.
    generators: Vec<(Quintic, f64)>,
}

/// For the lattice of the ring of integers of a field. `None` if anything is in doubt.
pub(super) fn polynomial(
    field: QuadraticField,
    embeddings: &Embeddings,
    mut lattice: Lattice,
) -> Option<Decic> {
    let (share, denominator) = (lattice.settle(&embeddings.form)?, lattice.denominator);
    let mut shortest =
        Shortest { field, embeddings, denominator, bound: f64::INFINITY, generators: Vec::new() };
    lattice.basis.iter().try_for_each(|x| shortest.add(x))?;
    shortest.generators.clear();
    let bound = shortest.bound * (1.0 + 3.0 * share);
    let visit = |x: &Coordinates| shortest.add(x).map_or(Break(false), Continue);
    lattice.enumerate(bound, MAX_STEPS, visit).continue_value()?;
    shortest.first()
}

/// The first of some polynomials f(x) and f(−x), each given with its discriminant up to a common
/// factor. `None` if one of them is.
pub(super) fn first_of(
    polynomials: impl Iterator<Item = Option<(Integer, [i64; 11])>>,
) -> Option<[i64; 11]> {
    let rank = |(discriminant, b): (Integer, [i64; 11])| {
        let order = |sign: i64| from_fn(|k| (b[k].abs(), b[k] * sign.pow(k as u32)));
        (discriminant.abs(), order(1).min(order(-1)))
    };
    let ranks: Vec<(_, [_; 11])> = polynomials.map(|it| it.map(rank)).collect::<Option<_>>()?;
    Some(ranks.into_iter().min()?.1.map(|(_, b)| b))
}

/// The integers of K with coordinates from −1 to 1.
fn small_elements() -> impl Iterator<Item = Element> {
    (0..9).map(|i| Element::new(i % 3 - 1, i / 3 - 1))
}

/// The polynomial of ζ times a root of g.
fn turned(field: QuadraticField, g: &Quintic, unit: Element) -> Quintic {
    let mut power = Element::ONE;
    Quintic(g.0.map(|a| {
        power = field.mul(power, unit);
        field.mul(a, power)
    }))
}

impl Shortest<'_> {
    /// Takes in x plus the integers of K. T2 is τ₁ + τ₂ plus a fifth of the trace's squared length.
    fn add(&mut self, x: &Coordinates) -> Option<()> {
        let [u, v] = [x[0], x[1]].map(|c| (c % 5 + 7) % 5 - 2);
        let trace = Element::new(u, v);
        let lengths = self.embeddings.form.length(x, self.denominator);
        let mut g = None;
        for shift in small_elements() {
            let excess = self.field.length_squared(trace + shift * 5) as f64 / 5.0;
            let [low, high] = lengths.map(|length| length * length + excess);
            if low <= self.bound {
                g = Some(g.or_else(|| self.embeddings.quintic(x, self.denominator, trace))?);
                let g = g?.shifted(self.field, shift);
                if !g.is_rational() {
                    self.bound = self.bound.min(high * (1.0 + NEAR));
                    self.generators.push((g, low));
                }
            }
        }
        Some(())
    }

    /// Whether a symmetry shows that the roots of g and h have the same T2.
    fn are_tied(&self, g: &Quintic, h: &Quintic) -> bool {
        let field = self.field;
        let is_shifted = |g: Quintic| {
            let Element { u, v } = g.0[0] - h.0[0];
            u % 5 == 0 && v % 5 == 0 && g.shifted(field, Element::new(u / 5, v / 5)) == *h
        };
        let mut units = small_elements().filter(|&z| field.length_squared(z) == 2);
        let images = [*g, Quintic(g.0.map(|a| field.conjugate(a)))];
        field.length_squared(g.0[0]) == field.length_squared(h.0[0])
            && units.any(|unit| images.iter().any(|g| is_shifted(turned(field, g, unit))))
    }

    fn first(&self) -> Option<Decic> {
        let field = self.field;
        let rivals = self.generators.iter().filter(|it| it.1 <= self.bound);
        let mut rivals: Vec<_> = rivals.map(|it| it.0).collect();
        if self.embeddings.real_places() == 10 {
            let exact = |g: &Quintic| field.trace(field.mul(g.0[0], g.0[0]) - g.0[1] * 2);
            let least = rivals.iter().map(exact).min()?;
            rivals.retain(|g| exact(g) == least);
        } else if !rivals.iter().skip(1).all(|g| self.are_tied(&rivals[0], g)) {
            return None;
        }
        // The discriminant of a decic is N(Δ)·dK⁵·r².
        let with_discriminant = |g: &Quintic| {
            let decic = g.decic(field);
            let discriminant = match rivals.len() {
                1 => Integer::new(),
                _ if self.bound > MAX_T2_FOR_WORDS => plain::discriminant(&decic),
                _ => {
                    Discriminant::new(field, g)?.norm()
                        * Integer::from(resultant_of_parts(g)).square()
                }
            };
            Some((discriminant, decic.0))
        };
        first_of(rivals.iter().map(with_discriminant)).map(Decic)
    }
}
