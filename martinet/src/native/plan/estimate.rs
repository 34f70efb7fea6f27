//! The figures of a search, and their order of magnitude without a plan.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::ops::Add;

use rug::Integer;

use super::cost::{CANDIDATES_A_SECOND, Volume};
use super::{PART_SECONDS, largest_norm};
use crate::generation::Outline;
use crate::native::bounds::martinet;

/// The bytes of a part, in its unit and in its result.
pub(super) const PART_BYTES: f64 = 70.0;

/// What a search is expected to hold and to take.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    /// The number of units.
    pub units: f64,
    /// The number of parts.
    pub parts: f64,
    /// The quintics that lie in the region and meet the congruences.
    pub candidates: f64,
    /// The time on one core.
    pub seconds: f64,
    /// The space on disk of the units and their results.
    pub bytes: f64,
}

impl Add for Estimate {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            units: self.units + other.units,
            parts: self.parts + other.parts,
            candidates: self.candidates + other.candidates,
            seconds: self.seconds + other.seconds,
            bytes: self.bytes + other.bytes,
        }
    }
}

impl Sum for Estimate {
    fn sum<I: Iterator<Item = Self>>(estimates: I) -> Self {
        estimates.fold(Self::default(), Add::add)
    }
}

/// The region grows as D^(7/4), so its sum over the targets is found one prime at a time. Targets
/// whose D differ by under a tenth are kept together.
pub(super) fn outlined(outline: &Outline, max_disc: Option<&Integer>) -> Estimate {
    let most =
        largest_norm(outline.discriminant(), max_disc).map_or(f64::INFINITY, |norm| norm.to_f64());
    let mut sums = BTreeMap::from([(0, 1.0)]);
    for place in outline.places() {
        let mut longer = BTreeMap::new();
        for (exponent, structures) in place.structures() {
            let density: f64 = structures.iter().map(|s| place.density(s, u32::MAX)).sum();
            let logarithm = f64::from(exponent) * libm::log(place.norm as f64);
            for (tenths, sum) in &sums {
                let tenths = tenths + (10.0 * logarithm) as i64;
                if tenths as f64 <= 10.0 * libm::log(most) {
                    *longer.entry(tenths).or_insert(0.0) +=
                        sum * density * libm::exp(1.75 * logarithm);
                }
            }
        }
        sums = longer;
    }
    // The 25 residues of a1 fall to four symmetries, and about half the targets are void.
    let discriminant = outline.discriminant().to_f64();
    let first = Volume::new(discriminant, martinet(discriminant, 1.0), 8.0 / 25.0).candidates;
    let sum: f64 = sums.values().sum();
    // Room to add up a thousand fields, and to multiply by bytes.
    let candidates = if sum > 0.0 {
        (first * sum).min(1e290)
    } else {
        0.0
    };
    let seconds = candidates / CANDIDATES_A_SECOND;
    let parts = (seconds / PART_SECONDS).ceil();
    Estimate {
        units: (seconds / 1e3).ceil(),
        parts,
        candidates,
        seconds,
        bytes: parts * PART_BYTES,
    }
}
