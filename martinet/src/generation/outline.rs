//! The base fields of a set of primes, and the order of magnitude of the search over each.

use rug::Integer;

use super::plane;
use super::structure::Place;
use super::work::{Estimate, Work};
use crate::QuadraticField;
use crate::powers::Powers;

/// The volume of the region when C = 1 and a1 = 0, over an imaginary and over a real field.
pub(super) const VOLUME: [f64; 2] = [6.3e-11, 6.1e-10];

/// The search over one base field, known only by its discriminant, which may be of any size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outline {
    primes: Vec<u32>,
    discriminant: Integer,
}

impl Outline {
    /// One for each quadratic field unramified outside `primes`, by rising |dK|. The primes are
    /// distinct, in rising order, and at most [`Unit::MAX_PRIMES`](crate::Unit::MAX_PRIMES).
    pub fn all(primes: &[u32]) -> Vec<Self> {
        // A fundamental discriminant is a product of prime discriminants.
        let mut discriminants = vec![Integer::from(1)];
        for &p in primes {
            let factors = match i64::from(p) {
                2 => vec![-4, -8, 8],
                p => vec![if p % 4 == 1 { p } else { -p }],
            };
            let products: Vec<_> = (factors.iter())
                .flat_map(|&factor| discriminants.iter().map(move |d| d.clone() * factor))
                .collect();
            discriminants.extend(products);
        }
        discriminants.sort_by(|a, b| a.cmp_abs(b).then(a.cmp(b)));
        let outline = |discriminant| Self {
            primes: primes.to_vec(),
            discriminant,
        };
        discriminants.into_iter().skip(1).map(outline).collect()
    }

    /// dK.
    pub fn discriminant(&self) -> &Integer {
        &self.discriminant
    }

    /// K, with a w of trace 0 or 1. `None` if it is too large for a unit.
    pub fn field(&self) -> Option<QuadraticField> {
        let discriminant = i64::from(self.discriminant.to_i32()?);
        let t = discriminant.rem_euclid(2);
        QuadraticField::new(t, (t - discriminant) / 4)
    }

    /// Martinet's bound for the largest target, with a1 = 0.
    pub fn largest_bound(&self) -> f64 {
        let eighth_root = |place: Place| {
            let exponent = place.structures().into_keys().max().unwrap_or(0);
            (place.norm as f64).real_power(f64::from(exponent) / 8.0)
        };
        plane::centred_bound(self.discriminant.to_f64(), 1.0)
            * self.places().map(eighth_root).product::<f64>()
    }

    /// The order of magnitude of a large search, found at once.
    ///
    /// The region grows as C¹⁴, and so as D^(7/4) when a1 is negligible. The sum over all targets
    /// is then a product over the primes.
    pub fn estimate(&self, task_size: u64) -> Estimate {
        let local = |place: Place| -> f64 {
            let term = |(d, structures): (u32, Vec<_>)| {
                let density: f64 = structures.iter().map(|s| place.density(s, u32::MAX)).sum();
                density * (place.norm as f64).real_power(1.75 * f64::from(d))
            };
            place.structures().into_iter().map(term).sum()
        };
        let discriminant = self.discriminant.to_f64();
        // The nine values of a1 count as about six, since some need only one of two conjugates.
        let polynomials = 6.0
            * VOLUME[usize::from(discriminant > 0.0)]
            * (plane::centred_bound(discriminant, 1.0).real_power(3.5)
                / plane::covolume(discriminant))
            .integer_power(4)
            * self.places().map(local).product::<f64>();
        // Room to add up a thousand fields, and to multiply by bytes.
        let work = Work::dense(polynomials.min(1e290));
        let units = work.units(task_size).ceil();
        Estimate {
            units,
            work: Work {
                vectors: units,
                ..work
            },
        }
    }

    pub(crate) fn places(&self) -> impl Iterator<Item = Place> {
        (self.primes.iter()).flat_map(|&p| Place::above(p, &self.discriminant))
    }
}
