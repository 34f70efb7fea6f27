//! A slice, ready to be searched: the quintics with one relative discriminant and one a1.
//!
//! Proof: "The sieve" in docs/proofs.md.

pub(super) mod families;
mod plain;
pub(super) mod signs;
mod square_plane_search;
pub(super) mod wheel;

use std::sync::Arc;

use self::families::A3List;
use super::bands::Band;
use super::bounds::Bounds;
use super::centring::centred;
use super::congruences::{Congruences, Lift};
use super::cover::geometry::Geometry;
use super::embedding::EmbeddedLattice;
use super::local_tests::LocalTests;
use super::membership;
use super::sieve::discriminant::{Discriminant, PossibleClasses};
use super::sieve::ideals::Ideal;
use super::sieve::rows::RowSieve;
use super::square_planes::kinds::square_planes;
use super::square_planes::power_test::PowerTest;
use super::stored::StoredSlice;
use super::symmetry::Symmetry;
use crate::{Element, QuadraticField, Quintic, Recent};

/// The region, the congruences and the sieve of a slice.
#[derive(Clone, Debug)]
pub struct Slice {
    /// The base field K.
    pub field: QuadraticField,
    /// The a1 of all its quintics.
    pub a1: Element,
    /// The ideals of the sieve.
    pub ideals: Vec<Ideal>,
    /// The number of square classes δ that the discriminant of a field's quintic can have: from 1
    /// to 32.
    pub square_classes: usize,
    /// The slice in single precision.
    pub geometry: Geometry,
    /// For each of the [lifts](Self::lifts), a bit for each δ that a witness of its class can fit.
    pub fits: Vec<u32>,
    /// For each prime with congruences, its ideal if it belongs to the wheel.
    pub wheel: Vec<Option<Ideal>>,
    /// Whether it pays to search for one δ at a time.
    pub separates: bool,
    /// If signs are to be used: for each real embedding, a bit for each δ that is negative there.
    pub negative: Option<[u32; 2]>,
    /// In a search by discriminant, what takes the place of the congruences and the sieve.
    pub band: Option<Band>,
    /// What a witness of version 2 must pass besides the tests of version 1.
    pub(in crate::native) local_tests: Option<LocalTests>,
    /// The set S of primes.
    pub(in crate::native) primes: Vec<u32>,
    pub(in crate::native) bounds: Bounds,
    pub(in crate::native) congruences: Congruences,
    pub(in crate::native) symmetries: Vec<Symmetry>,
    /// The lattices of a3, a4 and a5, in the scaled c, d and e.
    pub(in crate::native) scaled_lattices: [EmbeddedLattice; 3],
    /// By a2.
    pub(in crate::native) a3_lists: Recent<Element, Arc<A3List>, 3>,
}

impl Slice {
    pub(in crate::native) fn new(
        field: QuadraticField,
        primes: &[u32],
        stored: &StoredSlice,
    ) -> Self {
        let bounds = Bounds::new(field, stored.discriminant_norm);
        let congruences = Congruences::new(field, &stored.congruences);
        let ideals = Ideal::all(field, primes).take(stored.ideals);
        Self::of(field, primes, stored.a1(), bounds, congruences, ideals, &stored.characters)
    }

    /// With the norm and the root of each ideal, and for each δ its characters there.
    pub(in crate::native) fn of(
        field: QuadraticField,
        primes: &[u32],
        a1: Element,
        bounds: Bounds,
        congruences: Congruences,
        ideals: impl Iterator<Item = [u32; 2]>,
        characters: &[u64],
    ) -> Self {
        let ideal = |(i, ideal)| {
            let bit = |bits: u32, &character: &u64| bits << 1 | (character >> i & 1) as u32;
            Ideal::new(ideal, characters.iter().rev().fold(0, bit))
        };
        let embedded = |k: usize| {
            EmbeddedLattice::new(bounds.of_change[k].in_basis(congruences.lattices[k].basis))
        };
        Self {
            field,
            a1,
            ideals: ideals.enumerate().map(ideal).collect(),
            square_classes: characters.len(),
            fits: vec![
                u32::MAX.unbounded_shr(32 - characters.len() as u32);
                congruences.lifts.len()
            ],
            wheel: vec![None; congruences.len()],
            separates: false,
            negative: None,
            band: None,
            local_tests: None,
            geometry: Geometry::new(field, &bounds, &congruences, a1),
            scaled_lattices: [1, 2, 3].map(embedded),
            a3_lists: Recent::new(),
            symmetries: Symmetry::fixing(field, a1),
            primes: primes.to_vec(),
            bounds,
            congruences,
        }
    }

    /// What [`families::Family::congruence_classes`] refers to. The classes of a family at one
    /// prime that share their a4 stand together.
    pub fn lifts(&self) -> &[Lift] {
        &self.congruences.lifts
    }

    /// A first stage of the sieve that passes about the share `rate` of the quintics.
    pub fn row_sieve(&self, rate: f64) -> RowSieve {
        let basis = self.congruences.lattices[3].basis;
        RowSieve::new(&self.ideals, self.square_classes, self.a1, basis, rate)
    }

    /// A first stage for the first δ alone, with all the ideals that can serve.
    pub fn row_sieve_of_first_class(&self) -> RowSieve {
        let own = |ideal: &Ideal| ideal.with_characters(ideal.characters & 1);
        let ideals: Vec<_> = self.ideals.iter().map(own).collect();
        RowSieve::new(&ideals, 1, self.a1, self.congruences.lattices[3].basis, 0.0)
    }

    /// For a quintic of a family: whether it passes the sieve and
    /// [the power test](Self::passes_power_test). If so, and it is accepted, it is a witness.
    pub fn passes_sieve_and_power_test(&self, g: &Quintic) -> bool {
        self.passes_sieve(g) && self.passes_power_test(g)
    }

    /// For a quintic of a family. False only if it lies on a square plane, and cannot give a field.
    pub fn passes_power_test(&self, g: &Quintic) -> bool {
        let [b, c, d, e] = centred(self.field, g);
        let mut planes = square_planes(self.field, b, c).into_iter().flatten();
        planes.all(|(kind, own)| {
            own != d
                || PowerTest::new(self.field, &self.primes, kind, b, c).is_met_by(self.field, e)
        })
    }

    /// Whether Δ agrees with one class δ at every ideal where it is not zero, and there is one.
    pub(in crate::native) fn passes_sieve(&self, g: &Quintic) -> bool {
        self.classes_by_sieve(g) != 0
    }

    /// A bit for each δ with which the quintic passes the sieve.
    pub fn classes_by_sieve(&self, g: &Quintic) -> u32 {
        let (centred, mut possible) =
            (centred(self.field, g), PossibleClasses::new(self.square_classes));
        let agrees = |ideal: &Ideal| {
            let [b, c, d, e] = centred.map(|x| ideal.residue(x));
            possible.add(ideal, Discriminant::new(ideal, b, c).at(ideal, d, e))
        };
        if self.ideals.iter().all(agrees) { possible.left() } else { 0 }
    }

    /// Whether the membership test accepts a quintic.
    pub fn accepts(&self, g: &Quintic) -> bool {
        membership::accepts(self.field, &self.bounds, &centred(self.field, g))
    }
}
