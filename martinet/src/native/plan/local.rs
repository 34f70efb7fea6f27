//! How fine the congruences of a slice may be at one prime.

use crate::native::classes::Classes;
use crate::ramification::prime::PrimeIdeal;
use crate::ramification::structure::Structure;

/// The highest useful power of the prime modulo which there are about `most` classes or fewer.
pub(in crate::native) fn level(prime: &PrimeIdeal, structures: &[Structure], most: f64) -> usize {
    let place = prime.place;
    let useful = place.level(structures);
    let fits = |&m: &u32| {
        let all = libm::pow(place.norm as f64, f64::from(4 * m));
        all <= Classes::MAX_NUMBER as f64 && place.total_density(structures, m) * all <= most
    };
    let highest = (useful + u32::from(useful > 0)).min(prime.powers.len() as u32 - 1);
    (1..=highest).rev().find(fits).unwrap_or(0) as usize
}
