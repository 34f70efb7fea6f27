//! The targets over one base field, each with the modulus that makes it cheapest.

use std::f64::consts::FRAC_PI_4;
use std::sync::{Arc, Mutex};

use rug::Integer;
use rug::ops::Pow;

use super::classes::{self, Class, LocalTarget};
use super::ideal::{self, Prime};
use super::layout::Layout;
use super::plane::{self, Ball};
use super::trace;
use super::volume::{Shape, Shapes};
use super::work::{Estimate, Work};
use crate::powers::Powers;
use crate::{Element, Limits, Modulus, QuadraticField, RangeError, Region, Scale, Unit, Vector};

/// The congruences of a complete search over one base field.
///
/// Its size is bounded at every prime, but the number of its targets is a product over the
/// primes: ask an [`Outline`](super::Outline) first whether the search is within reach.
pub struct Plan {
    pub(super) field: QuadraticField,
    rational_primes: Vec<u32>,
    pub(super) primes: Vec<Prime>,
    pub(super) traces: Vec<Element>,
    /// For each prime of K, its local targets.
    pub(super) local: Vec<Vec<LocalTarget>>,
    shapes: Mutex<Shapes>,
}

impl Plan {
    /// Lists the local congruences. The primes are distinct and rising, and include those of dK.
    pub fn new(field: QuadraticField, primes: &[u32]) -> Self {
        let traces = trace::normalised(field);
        let above: Vec<_> = primes
            .iter()
            .flat_map(|&p| Prime::above(field, p))
            .collect();
        let local = above
            .iter()
            .map(|prime| classes::local_targets(field, prime, &traces));
        Self {
            field,
            rational_primes: primes.to_vec(),
            local: local.collect(),
            primes: above,
            traces,
            shapes: Mutex::new(Shapes::new(field.is_real())),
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
            plane::centred_bound(self.field.discriminant() as f64, discriminant_norm.to_f64());
        let slice = |&a1| {
            let ball = Ball::new(self.field, a1, centred);
            let mut shapes = self.shapes.lock().expect("no thread panics with the lock");
            Slice::new(ball, shapes.get(ball.scaled_a1()))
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
        let units = work.units(task_size).round().max(work.vectors.min(1.0));
        // Each part of a cut vector repeats it.
        work.vectors = work.vectors.max(units);
        Estimate { units, work }
    }

    /// Whether the worker's fixed-width integers can hold the target's units.
    pub fn check_range(&self) -> Result<(), RangeError> {
        let vectors = self.slices.iter().map(|slice| [slice.ball.a1; 5]).collect();
        Region::new(self.unit(self.modulus(None), vectors, Limits::default())).map(drop)
    }

    /// Divides the target into units that take about as long as `task_size` polynomials do in a
    /// typical large unit.
    pub fn layout(self, task_size: u64) -> Layout<'a> {
        Layout::new(self, task_size)
    }

    /// The modulus, or its part that is prime to the prime with this index.
    pub(super) fn modulus(&self, without: Option<usize>) -> Modulus {
        let powers = self.plan.primes.iter().zip(&self.levels).enumerate();
        powers
            .filter(|&(i, _)| Some(i) != without)
            .map(|(_, (prime, &level))| prime.powers[level])
            .fold(ideal::whole_ring(), |a, b| {
                ideal::product(self.plan.field, a, b)
            })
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
            .map(|levels| (self.expected_work(&levels).burden(), levels))
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .expect("the modulus 1 is allowed")
            .1
    }

    fn norm(&self, levels: &[usize]) -> f64 {
        let powers = self.plan.primes.iter().zip(levels);
        powers
            .map(|(prime, &m)| prime.powers[m].norm() as f64)
            .product()
    }

    /// The period of the rule that picks one of two conjugate quintics, which must be the same
    /// for both. It is M22 if no prime splits, since they then have the same target.
    pub(super) fn period(&self, levels: &[usize]) -> i64 {
        if self.plan.primes.len() > self.plan.rational_primes.len() {
            return 1;
        }
        let powers = self.plan.primes.iter().zip(levels);
        powers
            .map(|(prime, &m)| prime.powers[m].basis()[1].v)
            .product()
    }

    fn expected_work(&self, levels: &[usize]) -> Work {
        let (norm, period) = (self.norm(levels), self.period(levels));
        let undecided = |i: usize| -> f64 {
            let shares = self
                .local
                .iter()
                .zip(levels)
                .map(|(local, &m)| local.self_conjugate[i][m]);
            if period == 1 { 1.0 } else { shares.product() }
        };
        let of_slice = |(i, slice): (usize, &Slice)| {
            let counts = self
                .local
                .iter()
                .zip(levels)
                .map(|(local, &m)| local.classes[i][m].len());
            let vectors = counts.map(|count| count as f64).product::<f64>()
                * slice.share_with_a2(norm, undecided(i))
                * slice.share_with_a5(norm);
            let a2 = (slice.a2 / norm).max(1.0);
            slice.vector_work(norm, a2, a2) * vectors
        };
        self.slices.iter().enumerate().map(of_slice).sum()
    }
}

/// The region of one target and one a1, with its expected counts for the modulus 1.
pub(super) struct Slice {
    pub ball: Ball,
    pub shape: Arc<Shape>,
    a2: f64,
    needed_a2: f64,
    a5: f64,
    /// For each a2 and a5.
    a3: f64,
    a3_a4: f64,
}

impl Slice {
    fn new(ball: Ball, shape: Arc<Shape>) -> Self {
        let Ball {
            field,
            a1,
            centred,
            bound,
        } = ball;
        let covolume = plane::covolume(field.discriminant() as f64);
        let signs = if a1 == Element::ZERO { 0.5 } else { 1.0 };
        let needed_area =
            (centred / 2.0).integer_power(2) * if field.is_real() { 1.0 } else { FRAC_PI_4 };
        Self {
            a2: shape.a2 * bound.integer_power(2) / covolume,
            needed_a2: needed_area / covolume,
            a5: shape.a5 * bound.integer_power(5) / covolume * signs,
            a3: shape.a3 * bound.integer_power(3) / covolume,
            a3_a4: shape.a3_a4 * bound.integer_power(7) / covolume.integer_power(2),
            ball,
            shape,
        }
    }

    /// The share of the vectors that are kept because their class holds an a2 that is needed,
    /// given the share in which the class does not decide between conjugates.
    fn share_with_a2(&self, norm: f64, undecided: f64) -> f64 {
        let mean = self.needed_a2 / norm;
        if trace::is_symmetric(self.ball.field, self.ball.a1) {
            (1.0 - undecided) * mean.min(1.0) / 2.0 + undecided * (mean / 2.0).min(1.0)
        } else {
            mean.min(1.0)
        }
    }

    /// Whether the values of a5 are few enough to list, and to leave some classes empty.
    pub fn lists_a5(&self, norm: f64) -> bool {
        self.a5 < (4.0 * norm).min(1e5)
    }

    /// The share of the vectors that are kept because their class may hold an a5.
    pub fn share_with_a5(&self, norm: f64) -> f64 {
        if self.lists_a5(norm) {
            (self.a5 / norm).min(1.0)
        } else {
            1.0
        }
    }

    /// The work in a kept vector with this many values of a2, of this weight in all.
    pub fn vector_work(&self, norm: f64, a2_count: f64, a2_weight: f64) -> Work {
        let constant_terms = self.a5 / norm / self.share_with_a5(norm);
        Work {
            vectors: 1.0,
            constant_terms,
            tuples: constant_terms * a2_count * self.a3 / norm,
            polynomials: constant_terms * a2_weight * self.a3_a4 / (norm * norm),
        }
    }
}
