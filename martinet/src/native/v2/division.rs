//! How a search divides its fields: into targets, or into [bands](crate::native::bands).

use super::cost::Rough;
use super::prepare::Preparer;
use super::ruler::{ENDS, Ruler};
use super::survey::Prospect;
use crate::native::audit::confirm;
use crate::native::congruences::Congruences;
use crate::native::sieve::ideals::ideals_to_leave;
use crate::native::span::Span;
use crate::native::symmetry::Symmetry;
use crate::{Decic, Element, FieldTests, Quintic};

/// The number of a target, and the [share](super::Unit::share) of Martinet's bound to which it is
/// searched.
pub(in crate::native) type Reach = (usize, u8);

/// The targets of one base field, numbered in the order of their positions.
pub(in crate::native) trait Division: Send + Sync {
    fn count(&self) -> usize;

    /// The numbers with which the positions of a target's quintics begin.
    fn position(&self, target: usize) -> Vec<i32>;

    /// What a survey expects of a target.
    fn prospect(&self, target: usize) -> Prospect;

    /// For the slice with this a1, which these symmetries fix.
    fn rough(&self, reach: Reach, a1: Element, symmetries: &[Symmetry]) -> Rough;

    /// What a survey expects that slice to take on one core.
    fn survey_seconds(&self, reach: Reach, a1: Element, symmetries: &[Symmetry]) -> f64 {
        self.rough(reach, a1, symmetries).seconds
    }

    /// The slice with at least so many ideals. `None` if it has no witness.
    fn prepare(&self, reach: Reach, a1: Element, ideals: usize) -> Option<Ruler>;

    /// The ideals for a block with so many [fitting](Rough::fitting) quintics.
    fn ideals(&self, fitting: f64) -> usize;

    /// The time of a block on one core, unless a unit is too long or too short for that.
    fn block_seconds(&self) -> f64;

    /// Whether the quintic is a witness of a target with so many ideals, whose decic is listed if it
    /// gives a field. It is decided by the definition, without congruences.
    fn lists(&self, reach: Reach, ideals: usize, g: &Quintic, tests: &FieldTests) -> bool;

    /// Checks that a decic gives a field, and stands for a quintic that is listed.
    fn confirm(&self, decic: &Decic, is_listed: &dyn Fn(&Quintic) -> bool) -> Result<(), String>;
}

/// A block gets so many ideals that at most about this many quintics are witnesses by chance. In a
/// large slice, at least half as many are.
const WITNESSES: f64 = 48.0;

impl Division for Preparer {
    fn count(&self) -> usize {
        self.targets.list.len()
    }

    fn position(&self, target: usize) -> Vec<i32> {
        self.targets.list[target].exponents.iter().map(|&d| d.into()).collect()
    }

    /// The mass counts the fields with the largest groups, and the others favour the small targets.
    /// Under a small bound, fields are rare, and their short integers keep further apart.
    fn prospect(&self, target: usize) -> Prospect {
        let target = &self.targets.list[target];
        let (mass, bound) = (self.targets.mass(self.field, target), target.bound(self.field));
        Prospect {
            weight: libm::pow(mass, 0.85) * (0.02 + libm::exp(-1600.0 / (bound * bound))),
            scale: 0.4 + 3.2 / bound,
            growth: 4.0 + 60.0 / bound,
        }
    }

    fn rough(&self, (target, share): Reach, a1: Element, symmetries: &[Symmetry]) -> Rough {
        self.model(&self.targets.list[target].up_to(share), a1, symmetries).rough()
    }

    fn survey_seconds(&self, (target, share): Reach, a1: Element, symmetries: &[Symmetry]) -> f64 {
        self.model(&self.targets.list[target].up_to(share), a1, symmetries).survey_seconds()
    }

    fn prepare(&self, (target, share): Reach, a1: Element, ideals: usize) -> Option<Ruler> {
        self.prepare(&self.targets.list[target].up_to(share), a1, ideals)
    }

    fn ideals(&self, fitting: f64) -> usize {
        ideals_to_leave(&self.targets.ideals, fitting, WITNESSES)
    }

    fn block_seconds(&self) -> f64 {
        2.0
    }

    fn lists(
        &self,
        (target, share): Reach,
        ideals: usize,
        g: &Quintic,
        tests: &FieldTests,
    ) -> bool {
        let (target, valuations) = (&self.targets.list[target].up_to(share), self.valuations(g));
        let is_possible = |(i, &own): (usize, &u32)| {
            own >= target.exponent(i) && own % 2 == target.exponent(i) % 2
        };
        valuations.is_some_and(|all| all.iter().enumerate().all(is_possible)) && {
            let slice = self.bare_slice(target, g.0[0], ideals, Congruences::of(self.field, &[]));
            let span = Span { slice: &slice, cuts: &ENDS, tests };
            span.admits(g)
                && slice.passes_sieve_and_power_test(g)
                && !span.witnesses(vec![*g]).is_empty()
        }
    }

    fn confirm(&self, decic: &Decic, is_listed: &dyn Fn(&Quintic) -> bool) -> Result<(), String> {
        confirm(self.field, &self.primes, decic, is_listed)
    }
}
