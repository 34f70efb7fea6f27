//! The size of a slice and its time on one core. These estimates choose the congruences and the
//! ends of the parts, and completeness never rests on them.

use crate::native::choices::Choice;
use crate::native::limits::{MAX_CONGRUENCES, MAX_FAMILY_CLASSES, MAX_MODULUS};

/// About how many candidates of a large search one core takes in a second.
pub const CANDIDATES_A_SECOND: f64 = 7e9;

// Seconds on one core with AVX-512, fitted to 3,000 slices of six searches.
const SLICE: f64 = 1e-4;
const STORED_CLASS: f64 = 1e-6;
const A3_COSET: f64 = 1e-7;
const A4_COSET: f64 = 6e-8;
const FAMILY: f64 = 3e-6;
const PLANE: f64 = 5e-9;
const CANDIDATE: f64 = 1e-10;
const WITNESS: f64 = 1.2e-5;

/// The rates that differ between imaginary and real fields. Suppose that the candidates of a family
/// alone would take w seconds. Making its cover, and searching what the cover holds beyond the
/// region, then add the smaller of `excess`·w and `cover`·√w.
#[derive(Clone, Copy, Debug)]
struct Rates {
    plane_side: f64,
    excess: f64,
    cover: f64,
}

const IMAGINARY: Rates = Rates { plane_side: 8e-9, excess: 32.0, cover: 0.13 };
const REAL: Rates = Rates { plane_side: 4e-9, excess: 40.0, cover: 0.1 };

/// The size of a slice's region before any congruence.
#[derive(Clone, Copy, Debug)]
pub(in crate::native) struct Volume {
    rates: Rates,
    /// About the number of quintics whose Δ truly has one of the classes δ. Most are reducible.
    pub squares: f64,
    pub a2_values: f64,
    pub families: f64,
    pub a4_values: f64,
    pub candidates: f64,
}

/// What a slice is expected to hold and to take.
#[derive(Clone, Copy, Debug)]
pub(in crate::native) struct Size {
    pub candidates: f64,
    pub seconds: f64,
    /// The time of a family grows about as this power of its candidates.
    pub exponent: f64,
}

impl Volume {
    /// For Martinet's bound, and the number of symmetries that fix a1.
    pub fn new(field_discriminant: f64, bound: f64, symmetries: f64) -> Self {
        let factors = if field_discriminant > 0.0 {
            [0.5, 0.0265, 2e-5, 1.17e-10]
        } else {
            [0.39, 0.0222, 5e-5, 6.3e-11]
        };
        let [a2_values, families, a4_values, candidates] = [0, 1, 2, 3].map(|k| {
            let lattices = libm::pow(field_discriminant.abs(), (k + 1) as f64 / 2.0);
            factors[k] * libm::pow(bound, [2.0, 5.0, 9.0, 14.0][k]) / (lattices * symmetries)
        });
        Self {
            rates: if field_discriminant > 0.0 { REAL } else { IMAGINARY },
            squares: 0.1 * libm::pow(bound, 3.5) / field_discriminant.abs(),
            a2_values,
            families,
            a4_values,
            candidates,
        }
    }

    /// With one choice at each prime. The time is infinite if they are beyond the limits.
    pub fn size<'a>(&self, choices: impl Iterator<Item = &'a Choice>) -> Size {
        let (mut norms, mut shares) = ([1.0; 4], [1.0; 4]);
        let (mut in_a_family, mut stored, mut primes) = (1.0, 0.0, 0);
        for choice in choices.filter(|choice| choice.classes.levels != [0; 4]) {
            (0..4).for_each(|k| norms[k] *= choice.norms[k]);
            (0..4).for_each(|k| shares[k] *= choice.shares[k]);
            in_a_family *= choice.most_in_a_family;
            stored += choice.classes.list.len() as f64;
            primes += 1;
        }
        let candidates = self.candidates * shares[3];
        let planes = self.a4_values * shares[3] * norms[3];
        let (families, rates) = (self.families * shares[1], self.rates);
        let region = PLANE * planes
            + rates.plane_side * (planes * candidates).sqrt()
            + CANDIDATE * candidates;
        let cover = (rates.excess * region).min(rates.cover * (region * families).sqrt());
        let seconds = SLICE
            + STORED_CLASS * stored
            + A3_COSET * self.a2_values * shares[1] * norms[1]
            + A4_COSET * self.families * shares[2] * norms[2]
            + FAMILY * families
            + WITNESS * (self.squares * shares[3].sqrt().sqrt()).min(0.01 * candidates)
            + region
            + cover;
        let fits = primes <= MAX_CONGRUENCES
            && in_a_family <= MAX_FAMILY_CLASSES
            && norms.iter().all(|&norm| norm <= MAX_MODULUS);
        Size {
            candidates,
            seconds: if fits { seconds } else { f64::INFINITY },
            exponent: 0.3 + 0.6 * region / seconds,
        }
    }

    /// The time if congruences left this share of the candidates, and cost nothing.
    pub fn rough_seconds(&self, share: f64) -> f64 {
        let region =
            CANDIDATE * self.candidates * share + 10.0 * PLANE * self.a4_values * share.sqrt();
        region + self.rates.cover * (region * self.families * share.sqrt()).sqrt()
    }
}

/// From the index of a choice at each prime to those that no change at one prime improves, nor at two if
/// the slice takes over `large` seconds. Pairs are worth their time only then.
pub(in crate::native) fn descend(
    choices: &[&[Choice]],
    mut picks: Vec<usize>,
    large: f64,
    size: impl Fn(&[usize]) -> Size,
) -> (Vec<usize>, Size) {
    let (mut best, mut trial) = (size(&picks), picks.clone());
    loop {
        let before = best.seconds;
        for (i, j) in (0..choices.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
            let others = if j == i { 1 } else { choices[j].len() * usize::from(before > large) };
            for (x, y) in (0..choices[i].len()).flat_map(|x| (0..others).map(move |y| (x, y))) {
                trial.copy_from_slice(&picks);
                (trial[j], trial[i]) = (y, x);
                let size = size(&trial);
                if size.seconds < best.seconds {
                    best = size;
                    picks.copy_from_slice(&trial);
                }
            }
        }
        if best.seconds == before {
            return (picks, best);
        }
    }
}
