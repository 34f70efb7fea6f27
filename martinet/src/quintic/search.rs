//! The slices of a search, and the positions in it. Units and certificates depend on both.

use std::ops::{Range, RangeInclusive};
use std::sync::OnceLock;

use rug::Integer;

use super::congruences::place;
use super::plan::Plan;
use super::question::{Product, Question};
use super::{Coefficients, hunter};
use crate::integers::is_ruled_out;
use crate::{Control, Stopped};

/// The positions of one slice. The [`key`] of a quintic tells which is its own.
pub(super) const KEYS: u64 = 1 << 16;

/// The greatest |dF| of a search by primes. Hunter's bound is then under 3000.
const MAX_TARGET: u64 = 10u64.pow(14);
const MAX_TARGETS: usize = 1 << 18;

/// The greatest bound of a search with no primes. Hunter's bound is then under 71.
const MAX_DISC: u64 = 10u64.pow(15);

/// The least |dF| of any quintic field.
const LEAST_DISCRIMINANT: u64 = 1609;

/// The norms of the relative discriminant in one slice of a search with no primes.
pub(super) const NORMS: u64 = 1024;

/// The search for the quintic subfields of a question.
#[derive(Debug)]
pub struct Search {
    question: Question,
    pub(super) slices: Vec<Slice>,
    plan: OnceLock<Plan>,
}

/// Some values of |dF|, with some of the norm of the relative discriminant of L over F.
#[derive(Debug)]
pub enum Slice {
    /// One |dF| with its factorisation, and every norm that the question allows.
    Target(u64, Vec<(u32, u32)>),
    /// A range of each.
    Band(RangeInclusive<u64>, RangeInclusive<u64>),
}

/// Spreads the families evenly over the positions of their slice.
pub(super) fn key([a1, a2, a3, ..]: Coefficients) -> u64 {
    let family = (a1 + 3 * (a2 + (a3 << 16))) as u64;
    family.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 48
}

impl Search {
    /// Fails with the reason if the question is malformed, or beyond the range of the search.
    pub fn new(question: Question) -> Result<Self, String> {
        question.check()?;
        let mut slices = match (&question.primes, &question.max_disc) {
            (None, Some(bound)) => bands(bound)?,
            _ => targets(&question)?,
        };
        slices.retain(|slice| match (slice, &question.min_disc) {
            (Slice::Band(band, norms), Some(least)) => *least <= band.end().pow(2) * norms.end(),
            _ => true,
        });
        Ok(Self { question, slices, plan: OnceLock::new() })
    }

    /// What it answers.
    pub fn question(&self) -> &Question {
        &self.question
    }

    /// Its estimated costs.
    pub fn plan(&self) -> &Plan {
        self.plan.get_or_init(|| Plan::new(self))
    }

    /// The position after all quintics. The first is 0.
    pub fn end(&self) -> u64 {
        self.slices.len() as u64 * KEYS
    }

    /// The slices that a range of positions meets, each with the keys that it has there.
    pub fn slices(
        &self,
        Range { start, end }: Range<u64>,
    ) -> impl Iterator<Item = (&Slice, Range<u64>)> {
        (start / KEYS..end.min(self.end()).div_ceil(KEYS)).map(move |index| {
            let [start, end] = [start, end].map(|it| it.saturating_sub(index * KEYS).min(KEYS));
            (&self.slices[index as usize], start..end)
        })
    }

    /// The norms of the relative discriminant that belong to a slice.
    pub fn norms(&self, slice: &Slice) -> Vec<Integer> {
        let (target, factors) = match slice {
            Slice::Band(_, norms) => return norms.clone().map(Integer::from).collect(),
            Slice::Target(target, factors) => (target, factors),
        };
        let bound = self.question.max_disc.clone().map(|bound| bound / target / target);
        let ramified = factors.iter().map(|it| it.0).collect();
        let exponents = |p| Vec::from_iter(if p == 2 { 2..=15 } else { 1..=5 });
        self.question.products(exponents, ramified, bound).map(|norm| norm.value).collect()
    }
}

impl Slice {
    /// Its values of |dF|.
    pub fn discriminants(&self) -> RangeInclusive<u64> {
        match self {
            Self::Target(target, _) => *target..=*target,
            Self::Band(band, _) => band.clone(),
        }
    }

    /// Quintics with these keys. They include that of each shortest generator of a field of the
    /// slice which has a1 = 1 or 2, or a1 = 0 and (a3, a5) > (0, 0).
    pub fn survivors(
        &self,
        keys: Range<u64>,
        control: &Control,
    ) -> Result<Vec<Coefficients>, Stopped> {
        let mut survivors = hunter::survivors(self, keys, control)?;
        survivors.retain(|h| control.check().is_ok() && !is_ruled_out(h, self.discriminants()));
        control.check().map(|()| survivors)
    }
}

/// Every |dF| that Ore's conditions and the bound allow, in rising order.
fn targets(question: &Question) -> Result<Vec<Slice>, String> {
    let (bound, mut targets) = (question.max_disc.clone().map(Integer::sqrt), Vec::new());
    let exponents = |p| place(p).structures().into_keys().skip(1).collect();
    for Product { value, factors } in question.products(exponents, Vec::new(), bound) {
        if value > MAX_TARGET {
            return Err(format!("a quintic subfield could have |disc| > {MAX_TARGET:e}"));
        } else if targets.len() == MAX_TARGETS {
            return Err(format!("a quintic subfield could have over {MAX_TARGETS} discriminants"));
        }
        targets.push(Slice::Target(value.to_u64_wrapping(), factors));
    }
    targets.retain(|it| *it.discriminants().end() >= LEAST_DISCRIMINANT);
    targets.sort_unstable_by_key(|it| *it.discriminants().end());
    Ok(targets)
}

/// The bands of |dF|, which end at powers of 2, each with its ranges of norms.
fn bands(bound: &Integer) -> Result<Vec<Slice>, String> {
    let bound = bound.to_u64().filter(|&bound| bound <= MAX_DISC);
    let bound = bound.ok_or(format!("with no primes, the bound must be at most {MAX_DISC:e}"))?;
    let (mut least, mut slices) = (LEAST_DISCRIMINANT, Vec::new());
    while least * least <= bound {
        let (most, norms) = (least.next_power_of_two().min(bound.isqrt()), bound / (least * least));
        let slice = |first: u64| Slice::Band(least..=most, first..=norms.min(first + NORMS - 1));
        slices.extend((1..=norms).step_by(NORMS as usize).map(slice));
        least = most + 1;
    }
    Ok(slices)
}
