//! The targets of a search that are not void, each with its square classes δ.
//!
//! Proof: "The local classes of δ" in docs/proofs.md.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::unit::WHOLE;
use crate::native::bounds::martinet_bound;
use crate::native::limits::{MAX_CHARACTERS, MAX_IDEALS, OutOfReach};
use crate::native::local_tests::signs;
use crate::native::plan::selmer::{Selmer, SquareClass};
use crate::native::plan::targets::Plan;
use crate::native::sieve::ideals::{Ideal, fewest_ideals};
use crate::native::slice::wheel::MAX_WHEEL_NORM;
use crate::ramification::completion::{Completion, LocalClass, LocalClasses};
use crate::ramification::labels::possible;
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::Structure;
use crate::{Element, QuadraticField};

/// The largest Martinet bound B. It admits {2, 3, 5}, and keeps every range that `limits` states:
/// the roots less their mean stay under 61, and the coordinates of a2 … a5 under 2²⁷.
const MAX_BOUND: f64 = 4608.0;

/// The most targets of one base field, which are all held in memory.
const MAX_TARGETS: usize = 1 << 20;

/// A prime of K at which a slice may have congruences.
pub(super) struct Prime {
    pub ideal: PrimeIdeal,
    pub completion: Arc<Completion>,
    pub role: Role,
    /// By exponent: the ways to ramify, and the classes that they allow Δ.
    pub ways: BTreeMap<u32, (Vec<Structure>, LocalClasses)>,
}

/// What a witness must meet at a prime.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The prime is above S, and takes the local tests.
    Ramified,
    /// It is above 2, 3 or 5 and outside S, and takes them with the exponent 0.
    Small,
    /// It is the ideal of the sieve with this index.
    Sieve(usize),
}

/// What a search needs to know of a square class δ.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Delta {
    /// Bit i is set if it is no square at ideal i of the sieve.
    pub character: u64,
    /// Its class at each [`Prime`].
    pub classes: Vec<LocalClass>,
    pub is_negative: [bool; 2],
}

#[derive(Clone)]
pub(super) struct Target {
    /// At the primes above S.
    pub exponents: Vec<u8>,
    /// D.
    pub norm: u128,
    /// From 1 to 32.
    pub deltas: Vec<Arc<Delta>>,
    /// The share of Martinet's bound to which it is searched, in per cent.
    share: u8,
}

impl Target {
    /// The exponent at the prime with this index.
    pub fn exponent(&self, prime: usize) -> u32 {
        self.exponents.get(prime).map_or(0, |&d| d.into())
    }

    pub fn bound(&self, field: QuadraticField) -> f64 {
        martinet_bound(field.discriminant() as f64, self.norm as f64)
            * (f64::from(self.share) / 100.0)
    }

    pub fn is_surveyed(&self) -> bool {
        self.share < WHOLE
    }

    /// The same, searched to a share of Martinet's bound.
    pub fn up_to(&self, share: u8) -> Cow<'_, Self> {
        if share == WHOLE {
            Cow::Borrowed(self)
        } else {
            Cow::Owned(Self { share, ..self.clone() })
        }
    }
}

pub(super) struct Targets {
    /// Those above S come first.
    pub primes: Vec<Prime>,
    /// The norm and the root of each ideal that a sieve may have.
    pub ideals: Vec<[u32; 2]>,
    /// In the order of their positions.
    pub list: Vec<Target>,
}

/// Checks that a search is within reach. Gives the list of its targets, void or not, and the
/// ideals of its sieve.
pub(super) fn check_range(
    field: QuadraticField,
    primes: &[u32],
    largest_norm: Option<u128>,
) -> Result<(Plan, Vec<[u32; 2]>), OutOfReach> {
    let plan = Plan::within(field, primes, largest_norm.map(Into::into), MAX_BOUND)?;
    if plan.targets().nth(MAX_TARGETS).is_some() {
        return Err(OutOfReach(format!("a base field has over {MAX_TARGETS} targets")));
    }
    let ideals: Vec<_> = Ideal::all(field, primes).take(MAX_IDEALS).collect();
    if ideals.len() < MAX_IDEALS || fewest_ideals(&ideals, MAX_BOUND) > MAX_IDEALS {
        return Err(OutOfReach("the sieve has too few ideals".into()));
    }
    Ok((plan, ideals))
}

/// The number of the primes of K above these.
pub(super) fn count_above(field: QuadraticField, primes: &[u32]) -> usize {
    primes.iter().map(|&p| PrimeIdeal::above(field, p).len()).sum()
}

impl Targets {
    /// With `prunes`, a δ is left out if the ramification at some prime rules out its class there.
    pub fn new(
        field: QuadraticField,
        allowed: &[u32],
        largest_norm: Option<u128>,
        prunes: bool,
    ) -> Result<Self, OutOfReach> {
        let (plan, ideals) = check_range(field, allowed, largest_norm)?;
        let count = count_above(field, allowed);
        let primes = primes(field, allowed, &ideals);
        let above: Vec<_> = primes[..count].iter().map(|prime| prime.ideal.clone()).collect();
        let (mut selmer, mut known, mut list) = (Selmer::default(), HashMap::new(), Vec::new());
        for exponents in plan.targets() {
            let delta = |class: SquareClass| {
                let new = || Arc::new(Delta::new(field, &primes, &ideals, class));
                known.entry((class.x, class.r)).or_insert_with(new).clone()
            };
            let deltas = selmer.classes(field, &above, &exponents).into_iter().map(delta).collect();
            let (norm, exponents) = (plan.norm(&exponents), exponents.iter().map(|&d| d as u8));
            let mut target = Target { exponents: exponents.collect(), norm, deltas, share: WHOLE };
            let mut deltas = std::mem::take(&mut target.deltas);
            deltas.sort_unstable();
            deltas.dedup();
            deltas.retain(|delta| {
                let allows = |i: usize| primes[i].ways[&target.exponent(i)].1 >> delta.classes[i];
                !prunes || (0..primes.len()).all(|i| allows(i) & 1 == 1)
            });
            assert!(deltas.len() <= MAX_CHARACTERS, "at most four primes ramify in K");
            list.extend((!deltas.is_empty()).then_some(Target { deltas, ..target }));
        }
        Ok(Self { primes, ideals, list })
    }

    /// The number of fields of a target by Bhargava's heuristic, up to a constant: the product of the
    /// local masses, shared out among the classes δ that fit.
    pub fn mass(&self, field: QuadraticField, target: &Target) -> f64 {
        let local = |(i, prime): (usize, &Prime)| {
            let (place, (structures, classes)) =
                (prime.ideal.place, &prime.ways[&target.exponent(i)]);
            let mass: f64 = structures.iter().map(|it| place.mass(it)).sum();
            // Each prime of S doubles the number of all δ.
            let all = match prime.role {
                Role::Ramified if place.p == 2 => {
                    f64::from(2 << (place.ramification * place.norm.ilog2()))
                }
                Role::Ramified => 2.0,
                _ if place.p == 2 => {
                    return f64::from(1 << (place.ramification * place.norm.ilog2()));
                }
                _ => return 1.0,
            };
            mass * all / f64::from(classes.count_ones())
        };
        let at_infinity = if field.is_real() { 26.0 * 26.0 / 120.0 / 4.0 } else { 0.5 } / 120.0;
        at_infinity
            * target.deltas.len() as f64
            * self.primes.iter().enumerate().map(local).product::<f64>()
    }
}

fn primes(field: QuadraticField, allowed: &[u32], ideals: &[[u32; 2]]) -> Vec<Prime> {
    let above = |p: u32, role| PrimeIdeal::above(field, p).into_iter().map(move |it| (it, role));
    let small = [2, 3, 5].into_iter().filter(|p| !allowed.contains(p));
    let of_sieve = |(i, &[p, root]): (usize, &[u32; 2])| {
        let w_less_root = Element::new(-i64::from(root), 1);
        above(p, Role::Sieve(i)).find(|(it, _)| it.powers[1].reduce(w_less_root) == Element::ZERO)
    };
    (allowed.iter().flat_map(|&p| above(p, Role::Ramified)))
        .chain(small.flat_map(|p| above(p, Role::Small)))
        .chain(
            ideals
                .iter()
                .take_while(|[p, _]| *p as usize <= MAX_WHEEL_NORM)
                .enumerate()
                .filter_map(of_sieve),
        )
        .map(|(ideal, role)| Prime::new(field, ideal, role))
        .collect()
}

impl Prime {
    /// Its norm and root, if it is outside S and Δ modulo it follows from the centred quintic.
    pub fn wheel_ideal(&self) -> Option<[u32; 2]> {
        let place = self.ideal.place;
        let serves =
            self.role != Role::Ramified && place.norm == u64::from(place.p) && 10 % place.p != 0;
        serves.then(|| {
            [place.p, (-self.ideal.powers[1].basis()[1].u).rem_euclid(place.p.into()) as u32]
        })
    }

    pub fn new(field: QuadraticField, ideal: PrimeIdeal, role: Role) -> Self {
        let completion = Arc::new(Completion::new(field, &ideal));
        let with_classes = |(d, structures): (u32, Vec<Structure>)| {
            let classes = possible(&completion, &structures);
            (d, (structures, classes))
        };
        let ways = ideal.place.structures().into_iter().map(with_classes).collect();
        Self { ideal, completion, role, ways }
    }
}

impl Delta {
    fn new(field: QuadraticField, primes: &[Prime], ideals: &[[u32; 2]], of: SquareClass) -> Self {
        let value = [of.x.u, of.x.v].map(|c| rug::Integer::from(c) * of.r);
        Self {
            character: of.character(field, ideals),
            classes: primes.iter().map(|at| at.completion.split_large(value.clone()).1).collect(),
            is_negative: signs(field, &value),
        }
    }
}
