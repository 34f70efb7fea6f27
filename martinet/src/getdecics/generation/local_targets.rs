//! The congruence classes that GetDecics' units search at one prime P, for each exponent of P in
//! the relative discriminant.
//!
//! Proof: "The congruences" in docs/getdecics.md.

use crate::powers::Powers;
use crate::ramification::classes::{Class, ResidueRing, sorted};
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::{Detail, Structure};
use crate::{Element, Modulus, QuadraticField, ideal};

/// About the most classes listed for one exponent and one a1, modulo P and modulo a higher power.
/// Beyond that a lower power serves, which is as complete.
const MAX_CLASSES: [f64; 2] = [1e6, 1e5];

/// The classes that belong to one exponent d of P in the relative discriminant.
#[derive(Debug)]
pub(super) struct LocalTarget {
    pub exponent: u32,
    /// `classes[i][m]`: those with the i-th value of a1, modulo P^m, in order.
    pub classes: Vec<Vec<Vec<Class>>>,
    /// For each of these lists, the share in which the w-coordinate of a2 is its own negative.
    pub self_conjugate: Vec<Vec<f64>>,
}

impl LocalTarget {
    /// The highest power of P for which classes are listed.
    pub fn level(&self) -> usize {
        self.classes[0].len() - 1
    }
}

/// The local targets of a prime, by falling exponent. A class that lies wholly inside a class of
/// a larger exponent is left to that one, and an exponent left with no class is dropped.
pub(super) fn local_targets(
    field: QuadraticField,
    prime: &PrimeIdeal,
    traces: &[Element],
) -> Vec<LocalTarget> {
    let powers = &prime.powers;
    let mut targets: Vec<LocalTarget> = Vec::new();
    for (exponent, structures) in prime.place.structures().into_iter().rev() {
        let ring = ResidueRing::new(field, prime, level(prime, &structures));
        let classes_of = |(i, &a1): (usize, _)| {
            let mut classes = ring.classes(&structures, Detail::Plain, a1);
            for larger in targets.iter().filter(|t| t.level() <= ring.level) {
                let (taken, power) = (&larger.classes[i][larger.level()], powers[larger.level()]);
                classes.retain(|c| taken.binary_search(&c.reduce(ring.ideal, power)).is_err());
            }
            classes.shrink_to_fit();
            let mut levels = vec![classes];
            for m in (0..ring.level).rev() {
                let coarser = levels[0].iter().map(|c| c.reduce(powers[m + 1], powers[m]));
                levels.insert(0, sorted(coarser.collect()));
            }
            levels
        };
        let classes: Vec<_> = traces.iter().enumerate().map(classes_of).collect();
        if classes.iter().any(|levels| !levels[0].is_empty()) {
            let self_conjugate = classes.iter().map(|all| self_conjugate(all, powers)).collect();
            targets.push(LocalTarget { exponent, classes, self_conjugate });
        }
    }
    targets
}

/// The power of P to which these structures are listed: all that they tell, if that is not too
/// much.
pub(super) fn level(prime: &PrimeIdeal, structures: &[Structure]) -> usize {
    let place = prime.place;
    let full = place.level(structures);
    let fits = |&m: &u32| {
        let density = place.total_density(structures, m);
        density * (place.norm as f64).integer_power(4 * m as i32) <= MAX_CLASSES[usize::from(m > 1)]
    };
    let highest = full.min(prime.powers.len() as u32 - 1);
    (1..=highest).rev().find(fits).unwrap_or(0) as usize
}

/// [`LocalTarget::self_conjugate`], for the lists of one a1.
fn self_conjugate(levels: &[Vec<Class>], powers: &[Modulus]) -> Vec<f64> {
    let share = |(classes, &power): (&Vec<Class>, &Modulus)| {
        let v = |class: &Class| ideal::residue(power, class.indices()[0] as i64).v;
        let count = classes.iter().filter(|class| 2 * v(class) % power.basis()[1].v == 0).count();
        count as f64 / classes.len().max(1) as f64
    };
    levels.iter().zip(powers).map(share).collect()
}
