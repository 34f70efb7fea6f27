//! A plan and its targets. A *target* is an exponent of the relative discriminant at each prime of
//! K above S.
//!
//! Proof: "Ore's conditions" in docs/proofs.md.

use std::collections::BTreeMap;

use rug::Integer;
use rug::ops::Pow;

use crate::QuadraticField;
use crate::native::bounds::martinet_bound;
use crate::native::limits::{self, OutOfReach};
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::Structure;

/// The plan of the search over one base field. It depends on its arguments alone, and is the same
/// on every machine.
#[derive(Debug)]
pub struct Plan {
    pub(in crate::native) field: QuadraticField,
    pub(in crate::native) primes: Vec<u32>,
    /// The primes of K above S.
    pub(in crate::native) above: Vec<PrimeIdeal>,
    /// For each of them, the ways to ramify, by exponent.
    pub(super) structures: Vec<BTreeMap<u32, Vec<Structure>>>,
    /// The largest norm D of a relative discriminant that is wanted.
    pub(super) largest_norm: u128,
}

impl Plan {
    /// The plan for the decic fields that contain `field` and are unramified outside `primes`. With
    /// `max_disc`, only those are wanted whose discriminant is at most that in absolute value.
    ///
    /// The primes must be distinct and in rising order, and include those that ramify in `field`.
    pub fn new(
        field: QuadraticField,
        primes: &[u32],
        max_disc: Option<&Integer>,
    ) -> Result<Self, OutOfReach> {
        let wanted = largest_norm(&field.discriminant().into(), max_disc);
        Self::within(field, primes, wanted, limits::MAX_BOUND)
    }

    /// For the targets whose D is at most `wanted`. None may have a B above `max_bound`.
    pub(in crate::native) fn within(
        field: QuadraticField,
        primes: &[u32],
        wanted: Option<Integer>,
        max_bound: f64,
    ) -> Result<Self, OutOfReach> {
        limits::check_field(field, primes)?;
        let above: Vec<_> = primes.iter().flat_map(|&p| PrimeIdeal::above(field, p)).collect();
        let structures: Vec<_> = above.iter().map(|prime| prime.place.structures()).collect();
        let power = |(prime, all): (&PrimeIdeal, &BTreeMap<u32, _>)| {
            Integer::from(prime.place.norm).pow(all.keys().max().unwrap_or(&0))
        };
        let mut largest: Integer = above.iter().zip(&structures).map(power).product();
        if let Some(wanted) = wanted {
            largest = largest.min(wanted);
        }
        limits::check_bound(
            martinet_bound(field.discriminant() as f64, largest.to_f64()),
            max_bound,
        )?;
        Ok(Self {
            field,
            primes: primes.to_vec(),
            above,
            structures,
            largest_norm: largest.to_u128().expect("the bound keeps D under 2⁹⁵"),
        })
    }

    /// The targets whose D is wanted, void or not, in lexicographic order.
    pub(in crate::native) fn targets(&self) -> impl Iterator<Item = Vec<u32>> + Send {
        let next = |last: &Vec<u32>| {
            let mut exponents = last.clone();
            for i in (0..exponents.len()).rev() {
                if let Some((&higher, _)) = self.structures[i].range(exponents[i] + 1..).next() {
                    exponents[i] = higher;
                    if self.norm(&exponents) <= self.largest_norm {
                        return Some(exponents);
                    }
                }
                exponents[i] = 0;
            }
            None
        };
        std::iter::successors((self.largest_norm > 0).then(|| vec![0; self.above.len()]), next)
    }

    /// D, or the largest `u128` if it is larger.
    pub(in crate::native) fn norm(&self, exponents: &[u32]) -> u128 {
        let power =
            |(prime, &d): (&PrimeIdeal, &u32)| u128::from(prime.place.norm).saturating_pow(d);
        self.above.iter().zip(exponents).map(power).fold(1, u128::saturating_mul)
    }
}

/// The largest D with D·|dK|⁵ ≤ `max_disc`.
pub(in crate::native) fn largest_norm(
    field_discriminant: &Integer,
    max_disc: Option<&Integer>,
) -> Option<Integer> {
    max_disc.map(|most| most / field_discriminant.clone().abs().pow(5))
}
