//! The targets over one base field, each with the modulus that makes it cheapest.
//!
//! Proof: "The congruences" in docs/getdecics.md.

use std::sync::Mutex;

use rug::Integer;
use rug::ops::Pow;

use super::local_targets::{self, LocalTarget};
use super::minkowski::{self, Ball};
use super::slice::Slice;
use super::trace;
use super::volume::Profiles;
use super::workload::{Estimate, Workload};
use crate::getdecics::region::{RangeError, Region};
use crate::getdecics::unit::{Limits, Scale, Unit, Vector};
use crate::ramification::classes::Class;
use crate::ramification::prime::PrimeIdeal;
use crate::{Element, Modulus, QuadraticField, ideal};

/// The congruences of a complete search over one base field.
///
/// Its size is bounded at every prime, but the number of its targets is a product over the primes:
/// ask [`BaseField::estimate`](crate::BaseField::estimate) first whether the search is within
/// reach.
pub struct Plan {
    pub(super) field: QuadraticField,
    rational_primes: Vec<u32>,
    pub(super) primes: Vec<PrimeIdeal>,
    pub(super) traces: Vec<Element>,
    /// For each prime of K, its local targets.
    pub(super) local: Vec<Vec<LocalTarget>>,
    profiles: Mutex<Profiles>,
}

impl Plan {
    /// Lists the local congruences. The primes are distinct and rising, and include those of dK.
    pub fn new(field: QuadraticField, primes: &[u32]) -> Self {
        let traces = trace::normalised(field);
        let above: Vec<_> = primes.iter().flat_map(|&p| PrimeIdeal::above(field, p)).collect();
        let local = above.iter().map(|prime| local_targets::local_targets(field, prime, &traces));
        Self {
            field,
            rational_primes: primes.to_vec(),
            local: local.collect(),
            primes: above,
            traces,
            profiles: Mutex::new(Profiles::new(field.is_real())),
        }
    }

    /// The number of targets.
    pub fn target_count(&self) -> usize {
        self.local.iter().map(Vec::len).product()
    }

    /// The target with this index, which is below [`Self::target_count`]. The last is the largest.
    pub fn target(&self, index: usize) -> Target<'_> {
        let choices = digits(index, self.local.iter().map(Vec::len));
        let local: Vec<_> = (self.local.iter().zip(choices))
            .map(|(targets, i)| &targets[targets.len() - 1 - i])
            .collect();
        let discriminant_norm: Integer = (self.primes.iter().zip(&local))
            .map(|(prime, target)| Integer::from(prime.place.norm).pow(target.exponent))
            .product();
        let centred =
            minkowski::centred_bound(self.field.discriminant() as f64, discriminant_norm.to_f64());
        let slice = |&a1| {
            let ball = Ball::new(self.field, a1, centred);
            let mut profiles = self.profiles.lock().expect("no thread panics with the lock");
            Slice::new(ball, profiles.get(ball.scaled_a1()))
        };
        let mut target = Target {
            plan: self,
            slices: self.traces.iter().map(slice).collect(),
            levels: Vec::new(),
            local,
            discriminant_norm,
        };
        target.levels = target.cheapest_levels();
        target
    }
}

/// The digits of a number in a mixed radix, the least significant first.
pub(super) fn digits(
    number: usize,
    radices: impl Iterator<Item = usize>,
) -> impl Iterator<Item = usize> {
    radices.scan(number, |rest, radix| {
        let digit = *rest % radix;
        *rest /= radix;
        Some(digit)
    })
}

/// One exponent of the relative discriminant at each prime of K above S.
pub struct Target<'a> {
    pub(super) plan: &'a Plan,
    discriminant_norm: Integer,
    /// The exponent of each prime in the modulus.
    pub(super) levels: Vec<usize>,
    /// One for each value of a1.
    pub(super) slices: Vec<Slice>,
    local: Vec<&'a LocalTarget>,
}

impl<'a> Target<'a> {
    /// The expected size, found without listing any vector.
    pub fn estimate(&self, task_size: u64) -> Estimate {
        let mut work = self.expected_work(&self.levels);
        // A vector is cut no finer than into pairs (a5, a2).
        let a2 =
            self.slices.iter().map(|slice| slice.a2 / self.norm(&self.levels)).fold(1.0, f64::max);
        let pairs = (work.constant_terms * a2).max(work.vectors);
        let units = work.units(task_size).min(pairs).round().max(work.vectors.min(1.0));
        // Each part of a cut vector repeats it.
        work.vectors = work.vectors.max(units);
        Estimate { units, work }
    }

    /// Whether the worker's fixed-width integers can hold the target's units.
    pub fn check_range(&self) -> Result<(), RangeError> {
        let vectors = self.slices.iter().map(|slice| [slice.ball.a1; 5]).collect();
        Region::new(self.unit(self.modulus(None), vectors, Limits::default())).map(drop)
    }

    /// For each prime, its power with the exponent in `levels`.
    pub(super) fn powers(&self, levels: &[usize]) -> impl Iterator<Item = Modulus> {
        self.plan.primes.iter().zip(levels).map(|(prime, &m)| prime.powers[m])
    }

    /// The modulus, or its part that is prime to the prime with this index.
    pub(super) fn modulus(&self, without: Option<usize>) -> Modulus {
        let powers = self.powers(&self.levels).enumerate().filter(|&(i, _)| Some(i) != without);
        powers.fold(ideal::whole_ring(), |a, (_, b)| ideal::product(self.plan.field, a, b))
    }

    pub(super) fn unit(&self, modulus: Modulus, vectors: Vec<Vector>, limits: Limits) -> Unit {
        Unit {
            field: self.plan.field,
            primes: self.plan.rational_primes.clone(),
            modulus,
            discriminant_norm: self.discriminant_norm.clone(),
            vectors,
            scale: Scale::ONE,
            limits,
        }
    }

    /// For each prime, the classes of one slice.
    pub(super) fn classes(&self, slice: usize) -> impl Iterator<Item = &'a [Class]> {
        (self.local.iter().zip(&self.levels)).map(move |(local, &m)| &local.classes[slice][m][..])
    }

    fn cheapest_levels(&self) -> Vec<usize> {
        let radices = || self.local.iter().map(|local| local.level() + 1);
        (0..radices().product())
            .map(|index| digits(index, radices()).collect::<Vec<_>>())
            .filter(|levels| self.norm(levels) <= ideal::MAX_NORM as f64)
            .map(|levels| (self.expected_work(&levels).seconds_with_handling(), levels))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("the modulus 1 is allowed")
            .1
    }

    fn norm(&self, levels: &[usize]) -> f64 {
        self.powers(levels).map(|power| power.norm() as f64).product()
    }

    /// The period of the rule that picks one of two conjugate quintics, which must be the same
    /// for both. It is M22 if no prime splits, since they then have the same target.
    pub(super) fn period(&self, levels: &[usize]) -> i64 {
        if self.plan.primes.len() > self.plan.rational_primes.len() {
            return 1;
        }
        self.powers(levels).map(|power| power.basis()[1].v).product()
    }

    fn expected_work(&self, levels: &[usize]) -> Workload {
        let (norm, period) = (self.norm(levels), self.period(levels));
        let of_slice = |(i, slice): (usize, &Slice)| {
            let local = || self.local.iter().zip(levels);
            let shares = local().map(|(local, &m)| local.self_conjugate[i][m]);
            let undecided = if period == 1 { 1.0 } else { shares.product() };
            let count: f64 = local().map(|(local, &m)| local.classes[i][m].len() as f64).product();
            let vectors = count * slice.share_with_a2(norm, undecided) * slice.share_with_a5(norm);
            let a2 = (slice.a2 / norm).max(1.0);
            slice.vector_work(norm, a2, a2) * vectors
        };
        self.slices.iter().enumerate().map(of_slice).sum()
    }
}
