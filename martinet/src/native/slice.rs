//! A slice, ready to be searched: the quintics with one relative discriminant and one a1.

use super::bounds::Bounds;
use super::centring::centred;
use super::congruences::{Congruences, Lift};
use super::embedding::{Grid, Map};
use super::geometry::Geometry;
use super::ideals::{Discriminant, Ideal, Verdicts};
use super::judge;
use super::row_sieve::RowSieve;
use super::symmetry::Symmetry;
use super::unit::{Key, SliceText};
use crate::{Element, QuadraticField, Quintic};

/// The region, the congruences and the sieve of a slice.
#[derive(Clone, Debug)]
pub struct Slice {
    /// K.
    pub field: QuadraticField,
    /// The a1 of all its quintics.
    pub a1: Element,
    /// The ideals of the sieve.
    pub ideals: Vec<Ideal>,
    /// The number of classes δ that the discriminant of a field's quintic can have: from 1 to 32.
    pub classes: usize,
    /// The slice in single precision.
    pub geometry: Geometry,
    /// S.
    pub(super) primes: Vec<u32>,
    pub(super) bounds: Bounds,
    pub(super) congruences: Congruences,
    pub(super) symmetries: Vec<Symmetry>,
    /// The lattices of a3, a4 and a5, in the scaled c, d and e.
    pub(super) grids: [Grid; 3],
}

impl Slice {
    pub(super) fn new(field: QuadraticField, primes: &[u32], text: &SliceText) -> Self {
        let (a1, bounds) = (text.a1(), Bounds::new(field, text.discriminant_norm));
        let congruences = Congruences::new(field, &text.congruences);
        let ideal = |(i, ideal)| {
            let bit = |bits: u32, &character: &u64| bits << 1 | (character >> i & 1) as u32;
            Ideal::new(ideal, text.characters.iter().rev().fold(0, bit))
        };
        let grid =
            |k: usize| Grid::new(bounds.of_change[k].in_basis(congruences.lattices[k].basis));
        Self {
            field,
            a1,
            ideals: (0..text.ideals)
                .zip(Ideal::all(field, primes))
                .map(ideal)
                .collect(),
            classes: text.characters.len(),
            geometry: Geometry::new(field, &bounds, &congruences, a1),
            grids: [1, 2, 3].map(grid),
            symmetries: Symmetry::fixing(field, a1),
            primes: primes.to_vec(),
            bounds,
            congruences,
        }
    }

    /// What [`Family::classes`](super::Family::classes) refers to. The classes of a family at one
    /// prime that share their a4 stand together.
    pub fn lifts(&self) -> &[Lift] {
        &self.congruences.lifts
    }

    /// A first stage of the sieve that passes about the share `rate` of the quintics.
    pub fn row_sieve(&self, rate: f64) -> RowSieve {
        let basis = self.congruences.lattices[3].basis;
        RowSieve::new(&self.ideals, self.classes, self.a1, basis, rate)
    }

    /// For a quintic of a family: whether Δ agrees with a class, and the quintic
    /// [passes the power test](Self::passes_power_test).
    pub fn passes_sieve(&self, g: &Quintic) -> bool {
        self.agrees_with_a_class(g) && self.passes_power_test(g)
    }

    /// Whether Δ agrees with one class δ at every ideal where it is not zero, and there is one.
    pub(super) fn agrees_with_a_class(&self, g: &Quintic) -> bool {
        let (centred, mut verdicts) = (centred(self.field, g), Verdicts::new(self.classes));
        let agrees = |ideal: &Ideal| {
            let [b, c, d, e] = centred.map(|x| ideal.residue(x));
            verdicts.add(ideal, Discriminant::new(ideal, b, c).at(ideal, d, e))
        };
        self.ideals.iter().all(agrees) && verdicts.passes()
    }

    /// Whether the judge of the region accepts a quintic.
    pub fn accepts(&self, g: &Quintic) -> bool {
        judge::accepts(self.field, &self.bounds, &centred(self.field, g))
    }

    /// Whether the quintic is in a family of the slice, and meets the congruences.
    pub fn admits(&self, g: &Quintic) -> bool {
        let [a1, a2, a3, a4, a5] = g.0;
        let classes = || {
            let a2 = self.a2(a2)?;
            let a3 = self.a3(&a2, a3, self.congruences.narrowed(&a2.classes, 1, a3)?)?;
            self.congruences
                .narrowed(&self.congruences.narrowed(&a3.classes, 2, a4)?, 3, a5)
        };
        let is_small = |a: &Element| a.u.unsigned_abs().max(a.v.unsigned_abs()) < 1 << 29;
        a1 == self.a1 && g.0.iter().all(is_small) && classes().is_some()
    }

    /// The integers of K that the bounds in closed form allow as coefficient k, from 0 for a2, after
    /// the coefficients `before`. This is for a search that uses neither families nor covers.
    pub fn plain_values(&self, before: &[Element]) -> Vec<Element> {
        use super::bounds::{b_radius, c_radius, d_radius, e_radius};
        let (k, congruences) = (before.len(), &self.congruences);
        let mut least = [0.0; 2];
        if k > 0 {
            least = self.bounds.least_by_b(self.scaled(0, before));
        }
        if k > 1 {
            least = self.bounds.least_by_c(least, self.scaled(1, before));
        }
        let narrow = |ranges, (k, &x)| congruences.narrowed(&ranges, k, x);
        let classes = before
            .iter()
            .enumerate()
            .try_fold(congruences.all.clone(), narrow);
        let Some((most, classes)) = self.bounds.most(least).zip(classes) else {
            return Vec::new();
        };
        let radii = most.map([b_radius, c_radius, d_radius, e_radius][k]);
        let map: Map = self.bounds.of_change[k];
        (Grid::new(map).rows(
            self.scaled(k, before),
            radii.map(|radius| [-radius, radius]),
        ))
        .flat_map(|(v, row)| row.map(move |u| Element::new(u, v)))
        .filter(|&x| congruences.narrowed(&classes, k, x).is_some())
        .collect()
    }
}

/// The place of a quintic in the order of its slice.
pub(super) fn key(Quintic([_, a2, a3, a4, _]): &Quintic) -> Key {
    [a2.v, a2.u, a3.v, a3.u, a4.v].map(|x| x as i32)
}

/// The fewest of these ideals at all of which only Δ = 0 vanishes, under Martinet's bound B. The
/// norm of Δ is at most (B/4)²⁰.
pub(super) fn fewest_ideals(ideals: &[[u32; 2]], bound: f64) -> usize {
    let mut rest = (0..20).fold(2.0, |product, _| product * bound / 4.0);
    let is_short = |&&[p, _]: &&[u32; 2]| {
        rest /= f64::from(p);
        rest > 1.0
    };
    1 + ideals.iter().take_while(is_short).count()
}
