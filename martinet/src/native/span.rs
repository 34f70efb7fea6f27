//! The last steps of the search, which every back end shares: from the quintics that pass the
//! sieve, its *survivors*, to the witnesses and the decics of each part.
//!
//! Proof: "The decic of a witness" in docs/proofs.md.

use std::ops::Range;

use sha2::{Digest, Sha256};

use super::centring::generator;
use super::outcome::Outcome;
use super::slice::Slice;
use super::slice::families::Family;
use super::stored::{Key, key};
use crate::{Control, FieldTests, Quintic, Stage, Stopped, Verdict};

/// Consecutive parts of one slice.
#[derive(Clone, Copy)]
pub struct Span<'a> {
    /// The slice.
    pub slice: &'a Slice,
    /// The start of each part, and the end of the last.
    pub(super) cuts: &'a [Key],
    pub(super) tests: &'a FieldTests,
}

impl Span<'_> {
    fn keys(&self) -> Range<Key> {
        self.cuts[0]..self.cuts[self.cuts.len() - 1]
    }

    /// The number of its parts.
    pub fn part_count(&self) -> usize {
        self.cuts.len() - 1
    }

    /// Visits the families of the parts, until `visit` fails.
    pub fn each_family<E>(&self, mut visit: impl FnMut(&Family) -> Result<(), E>) -> Result<(), E> {
        let mut outcome = Ok(());
        self.each_family_while(&mut |family| {
            outcome = visit(family);
            outcome.is_ok()
        });
        outcome
    }

    /// Not being generic, it is compiled with this crate, which even a development build optimises.
    /// One indirect call is nothing beside the search of a family.
    #[inline(never)]
    fn each_family_while(&self, visit: &mut dyn FnMut(&Family) -> bool) {
        let _ = self.slice.each_family(self.keys(), |family| visit(family).then_some(()).ok_or(()));
    }

    /// Whether some quintic of the parts can begin with these coefficients after a1.
    pub fn may_begin_with(&self, coefficients: &[crate::Element]) -> bool {
        let numbers = coefficients.iter().flat_map(|a| [a.v as i32, a.u as i32]);
        let prefix: Vec<_> = numbers.take(5).collect();
        let Range { start, end } = self.keys();
        start[..prefix.len()] <= prefix[..] && prefix[..] <= end[..prefix.len()]
    }

    /// Whether the quintic belongs to one of the parts, wherever its roots are.
    pub fn admits(&self, g: &Quintic) -> bool {
        self.slice.admits(g) && self.keys().contains(&key(g))
    }

    /// The witnesses in order, from quintics of the parts that pass the sieve.
    pub fn witnesses(&self, mut survivors: Vec<Quintic>) -> Vec<Quintic> {
        Stage::ExactTest.enter();
        survivors.sort_unstable_by_key(|g| g.0);
        if self.slice.separates {
            survivors.dedup();
        }
        survivors.retain(|g| {
            self.slice.accepts(g) && self.passes_local_tests(g, || self.slice.classes_by_sieve(g))
        });
        survivors
    }

    /// Whether an accepted survivor is a witness, given [its δ](Slice::classes_by_sieve). In version 1 each is,
    /// and they are not asked for.
    pub fn passes_local_tests(&self, g: &Quintic, classes: impl FnOnce() -> u32) -> bool {
        self.slice.local_tests.as_ref().is_none_or(|local| {
            let is_irreducible = || self.tests.has_irreducible_decic(&self.generator(g));
            local
                .fitting(g, classes())
                .is_some_and(|it| local.has_exponents(g, &it, is_irreducible))
        })
    }

    /// The quintic whose decic stands for a witness, and takes the three field tests.
    pub fn generator(&self, witness: &Quintic) -> Quintic {
        generator(self.slice.field, witness)
    }

    /// The outcome of each part. `is_field` gets the index of a witness and its generator.
    pub fn outcomes_by(
        &self,
        witnesses: &[Quintic],
        control: &Control,
        is_field: impl Fn(&FieldTests, usize, &Quintic) -> bool,
    ) -> Result<Vec<Outcome>, Stopped> {
        Stage::FieldTests.enter();
        let mut start = 0;
        let outcome = |until: &Key| {
            let end = witnesses.partition_point(|g| key(g) < *until);
            let (mut hasher, mut outcome) = (Sha256::new(), Outcome::default());
            for (i, g) in witnesses.iter().enumerate().take(end).skip(start) {
                control.check()?;
                (g.0.iter().flat_map(|a| [a.u, a.v])).for_each(|x| hasher.update(x.to_le_bytes()));
                // Version 1 has one digest for all the witnesses, and version 2 adds up one for each.
                if self.slice.local_tests.is_some() || self.slice.band.is_some() || i + 1 == end {
                    let digest: [u8; 32] = hasher.finalize_reset().into();
                    let own = u64::from_be_bytes(*digest.first_chunk().expect("32 bytes"));
                    outcome.hash = outcome.hash.wrapping_add(own);
                }
                let generator = self.generator(g);
                if is_field(self.tests, i, &generator) {
                    outcome.decics.push(generator.decic(self.slice.field));
                }
            }
            outcome.witnesses = (end - start) as u64;
            start = end;
            Ok(outcome)
        };
        self.cuts[1..].iter().map(outcome).collect()
    }

    /// The outcome of each part, from quintics of the parts that pass the sieve or the index test. All
    /// further tests are made on this thread.
    pub fn outcomes(
        &self,
        mut survivors: Vec<Quintic>,
        control: &Control,
    ) -> Result<Vec<Outcome>, Stopped> {
        if let Some(band) = &self.slice.band {
            Stage::ExactTest.enter();
            survivors.sort_unstable_by_key(|g| g.0);
            survivors.dedup();
            let mut is_listed = Vec::new();
            survivors.retain(|g| {
                let integers = control.check().ok().and_then(|()| band.integers(g, self.tests));
                integers.map(|it| is_listed.push(!it.has_shorter())).is_some()
            });
            control.check()?;
            return self.outcomes_by(&survivors, control, |_, i, _| is_listed[i]);
        }
        self.outcomes_by(&self.witnesses(survivors), control, |tests, _, g| {
            tests.has_square_discriminant(g) && tests.judge(g) == Verdict::Unramified
        })
    }
}
