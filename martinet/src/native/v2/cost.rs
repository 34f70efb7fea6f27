//! The size of a slice and its time on one core. These estimates choose the congruences, and the
//! ends and the ideals of the blocks, which a unit states. The result of a unit does not rest on them.

use super::choices::is_unlisted;
use super::targets::{Role, Target, Targets};
use crate::native::choices::Choice;
use crate::native::limits::{MAX_CONGRUENCES, MAX_FAMILY_CLASSES};
use crate::native::plan::cost::{Size, Volume, descend};
use crate::native::symmetry::Symmetry;
use crate::native::tuning::Tuning;
use crate::ramification::structure::Structure;
use crate::{Element, QuadraticField, ideal};

// Seconds on one core with AVX2. A *sheet* is the planes of a family that share their a4.
const SLICE: f64 = 3e-4;
const CLASS: f64 = 1e-7;
const A3_COSET: f64 = 1e-7;
const FAMILY: f64 = 4e-6;
const SURVIVOR: f64 = 8e-6;
// By rows, for all δ together.
const PLANE: f64 = 1e-8;
const PLANE_SIDE: f64 = 1e-8;
const CANDIDATE: f64 = 1.8e-10;

/// The seconds of a back end that searches for one δ at a time. Pairs are for an imaginary and a real
/// field.
struct Prices {
    /// What a second of the host counts for.
    host: f64,
    family: [f64; 2],
    a4_coset: f64,
    sheet: [f64; 2],
    /// Of a sheet that has planes, and of the tables of each of the first ten in a family.
    live_sheet: [f64; 2],
    tables: f64,
    /// Of listing a coset of a5, and of the wheel on a sheet, for each factor e that it saves.
    coset: f64,
    wheel: f64,
    plane: f64,
    block: f64,
    /// The columns and the rows that a block can have.
    shapes: &'static [[f64; 2]],
    /// Whether it can also take all δ together.
    has_rows: bool,
    /// A slice may have a list of so many classes for each second that it takes.
    classes_a_second: f64,
}

/// What a card and a survey repay.
const FEW_CLASSES: f64 = 2e4;

const PROCESSOR: Prices = Prices {
    host: 1.0,
    family: [FAMILY; 2],
    a4_coset: 3e-8,
    sheet: [1.5e-8, 4e-8],
    live_sheet: [4e-8, 8e-8],
    tables: 7e-7,
    coset: 5e-9,
    wheel: 3e-8,
    plane: 1e-8,
    block: 6e-9,
    shapes: &[[32.0, 8.0], [128.0, 2.0]],
    has_rows: true,
    classes_a_second: 1e5,
};

/// A card counts as 400 cores, and its host as 16.
const CARD: Prices = Prices {
    host: 25.0,
    family: [2.5e-5, 1e-5],
    a4_coset: 1.5e-8,
    sheet: [5e-8, 1e-7],
    live_sheet: [0.0; 2],
    tables: 0.0,
    coset: 0.0,
    wheel: 0.0,
    plane: 1.5e-8,
    block: 1.8e-8,
    shapes: &[[32.0, 16.0]],
    has_rows: false,
    classes_a_second: FEW_CLASSES,
};

/// The share of the values of a4 in a [`Volume`] that a close cover keeps, weighed by their planes,
/// over an imaginary and a real field.
const LIVE: [f64; 2] = [0.06, 0.2];

/// If the candidates of a family alone would take w seconds, its cover and what that holds beyond
/// the region add the smaller of `EXCESS`·w and `COVER`·√w, over an imaginary and a real field.
const EXCESS: [f64; 2] = [6.0, 32.0];
const COVER: [f64; 2] = [0.13, 0.08];

/// In a survey, over an imaginary and a real field: the factors of a slice, of its rough time, of the
/// geometric mean of its families and sheets, and of its survivors. They are fitted to 840 slices
/// of the published tables.
const SURVEY: [[f64; 4]; 2] = [[4e-4, 0.14, 1.1e-6, 2e-5], [4e-4, 0.7, 3e-6, 0.0]];

/// The cost of one slice.
pub(super) struct Model<'a> {
    targets: &'a Targets,
    target: &'a Target,
    a1: Element,
    volume: Volume,
    is_real: bool,
    /// How much longer than square a plane is, if a5 has no modulus.
    stretch: f64,
    tuning: Tuning,
    prices: &'static Prices,
}

/// What is expected of a slice before its congruences are listed.
#[derive(Clone, Copy, Default)]
pub(in crate::native) struct Rough {
    pub seconds: f64,
    /// The quintics of its region that have the target's exponents.
    pub candidates: f64,
    /// How many would be witnesses, if the sieve had no ideal.
    pub fitting: f64,
}

/// A choice at each prime, and whether to search for one δ at a time.
pub(super) struct Picks {
    pub indices: Vec<usize>,
    pub separates: bool,
    pub size: Size,
}

impl<'a> Model<'a> {
    pub fn new(
        field: QuadraticField,
        targets: &'a Targets,
        target: &'a Target,
        a1: Element,
        symmetries: &[Symmetry],
        tuning: Tuning,
    ) -> Self {
        let share = tuning.magnification / symmetries.len() as f64;
        let mut volume =
            Volume::new(field.discriminant() as f64, target.bound(field), share.recip());
        volume.families /= tuning.magnification;
        volume.a2_values /= tuning.magnification;
        volume.a4_values /= tuning.magnification.sqrt();
        let stretch = (0.25 * field.discriminant().abs() as f64).sqrt().sqrt();
        let prices = if tuning.is_for_card { &CARD } else { &PROCESSOR };
        Self { targets, target, a1, volume, is_real: field.is_real(), stretch, tuning, prices }
    }

    /// How many classes a list may have for each second that the slice takes.
    pub fn classes_a_second(&self) -> f64 {
        if self.target.is_surveyed() { FEW_CLASSES } else { self.prices.classes_a_second }
    }

    /// About the share of the quintics with the slice's a1 that have the exponent at a prime.
    fn density(&self, i: usize) -> f64 {
        let prime = &self.targets.primes[i];
        let (place, ideal) = (prime.ideal.place, &prime.ideal);
        let of_structure = |structure: &Structure| {
            // Total ramification above 5 is possible for few values of a1.
            let digits = match structure[..] {
                [factor] if factor.e == 5 => {
                    place.least_valuations(factor)[0].min(place.valuation(5))
                }
                _ => 0,
            };
            let power = ideal.powers[digits as usize];
            let factor = if power.reduce(self.a1) == Element::ZERO { power.norm() } else { 0 };
            place.total_density(std::slice::from_ref(structure), u32::MAX) * factor as f64
        };
        prime.ways[&self.target.exponent(i)].0.iter().map(of_structure).sum()
    }

    pub fn rough(&self) -> Rough {
        let (mut density, mut fit, mut small_fit) = (1.0, self.target.deltas.len() as f64, 1.0);
        let mut unlisted = 1.0;
        for (i, prime) in self.targets.primes.iter().enumerate() {
            let exponent = self.target.exponent(i);
            let classes = f64::from(prime.ways[&exponent].1.count_ones());
            match prime.role {
                // With too many classes to list, the congruences at a prime save nothing.
                Role::Ramified if is_unlisted(prime, exponent) => unlisted *= self.density(i),
                Role::Ramified => (density, fit) = (density * self.density(i), fit / classes),
                Role::Small => small_fit *= 0.8 / classes,
                Role::Sieve(_) => {}
            }
        }
        let Volume { families, a4_values, squares, .. } = self.volume;
        let candidates = self.volume.candidates * density;
        let families = families * libm::pow(density, 0.55);
        let sheets = a4_values * libm::pow(density, 0.85);
        let points = candidates * fit;
        // The last term is fitted to 14 searches, from {5} to {2, 3, 7}. It counts the sheets that the
        // congruences in use leave, which are more.
        // Over an imaginary field, the ellipsoid leaves few sheets of a slice with little ramification.
        let factor = if self.is_real { 3e-7 } else { (5e-8 * libm::pow(density, -0.2)).min(3e-7) };
        let region = 5e-12 * points
            + 1.5e-9 * (points * sheets).sqrt()
            + factor * a4_values * libm::pow(density, 0.8);
        let seconds = SLICE
            + FAMILY * families
            + SURVIVOR * (squares * density.sqrt().sqrt()).min(0.01 * candidates)
            + self.with_cover(region, families);
        Rough {
            seconds,
            candidates: candidates * unlisted,
            fitting: points * unlisted * small_fit * if self.is_real { 0.25 } else { 1.0 },
        }
    }

    /// The time under the small bounds of a survey, where most sheets are empty. Far more families
    /// are then walked than [`Self::rough`] counts, since an exponent up to 2 rules out none, nor
    /// does wild ramification above 3.
    pub fn survey_seconds(&self) -> f64 {
        let Volume { mut families, a4_values: mut sheets, candidates, squares, .. } = self.volume;
        let (primes, mut density) = (self.targets.primes.iter().enumerate(), 1.0);
        for (i, prime) in primes.filter(|it| it.1.role == Role::Ramified) {
            let (own, norm) = (self.density(i), prime.ideal.place.norm as f64);
            if prime.ideal.place.p != 3 {
                families *= (own * norm * norm).max(own.sqrt()).min(1.0);
            }
            sheets *= (own * norm).max(libm::pow(own, 0.8)).min(1.0);
            density *= own;
        }
        let survivors = (squares * density.sqrt().sqrt()).min(0.01 * candidates * density);
        let terms =
            [f64::from(density > 0.0), self.rough().seconds, (families * sheets).sqrt(), survivors];
        terms
            .iter()
            .zip(SURVEY[usize::from(self.is_real)])
            .map(|(term, factor)| term * factor)
            .sum()
    }

    fn with_cover(&self, region: f64, families: f64) -> f64 {
        let kind = usize::from(self.is_real);
        region + (EXCESS[kind] * region).min(COVER[kind] * (region * families).sqrt())
    }

    /// With one choice at each prime. The time is infinite if they are beyond the limits.
    fn size(&self, choices: &[&[Choice]], indices: &[usize], separates: bool) -> Size {
        let (mut norms, mut shares, mut by_delta) = ([1.0; 4], [1.0; 4], [1.0; 32]);
        let (mut in_a_family, mut listed, mut primes, mut wheel) = (1.0, 0.0, 0, 1.0);
        let deltas = &self.target.deltas;
        for (i, choice) in choices.iter().zip(indices).map(|(all, &k)| &all[k]).enumerate() {
            if choice.classes.levels != [0; 4] {
                (0..4).for_each(|k| norms[k] *= choice.norms[k]);
                (0..4).for_each(|k| shares[k] *= choice.shares[k]);
                for (share, delta) in by_delta.iter_mut().zip(deltas) {
                    *share *= choice.by_class[usize::from(delta.classes[i])];
                }
                in_a_family *= choice.most_in_a_family;
                listed += choice.labels.len() as f64 + choice.norms[1..].iter().sum::<f64>();
                primes += 1;
                wheel *= if choice.is_wheel { choice.by_class[0] } else { 1.0 };
            }
        }
        let volume = &self.volume;
        let each_delta: f64 = by_delta[..deltas.len()].iter().sum();
        let share = if separates { each_delta } else { each_delta.min(shares[3]) };
        let (candidates, planes) = (volume.candidates * share, volume.a4_values * share * norms[3]);
        let (families, sheets) = (volume.families * shares[1], volume.a4_values * shares[2]);
        let a4_cosets = volume.families * shares[2] * norms[2];
        let stretch = if norms[3] == 1.0 { self.stretch } else { 1.0 };
        let (prices, kind) = (self.prices, usize::from(self.is_real));
        let region = if separates {
            let [planes, sheets] = [planes, sheets].map(|it| it * LIVE[kind]);
            let side = (candidates / planes.max(f64::MIN_POSITIVE)).sqrt();
            let of_shape = |&[columns, rows]: &[f64; 2]| {
                let whole = (side * stretch / columns + 0.95) * (side / stretch / rows + 0.9);
                let in_pieces = 0.3 * (side / columns + 2.0) * (side / rows + 2.0);
                if self.is_real && self.tuning.signs { whole.min(in_pieces) } else { whole }
            };
            let blocks = prices.shapes.iter().map(of_shape).fold(f64::INFINITY, f64::min);
            let live = sheets.min(planes);
            let by_blocks = planes * (prices.plane + prices.block * blocks)
                + prices.live_sheet[kind] * live
                + prices.tables * live.min(10.0 * families);
            // With a wheel, each sheet lists its own cosets.
            let listings = if wheel < 1.0 { sheets } else { sheets.min(a4_cosets / 8.0) };
            by_blocks
                + prices.sheet[kind] * sheets
                + prices.coset * listings * (planes / sheets.max(f64::MIN_POSITIVE))
                - prices.wheel * live * libm::log(wheel)
        } else {
            let loads = if deltas.len() == 1 { 0.5 } else { 1.0 };
            let sides = (planes * candidates).sqrt() * 0.5 * (stretch + stretch.recip());
            PLANE * planes.max(0.2 * volume.a4_values * shares[3] * norms[3])
                + loads * (PLANE_SIDE * sides + CANDIDATE * candidates)
        };
        let seconds = SLICE
            + prices.host * (CLASS * listed + A3_COSET * volume.a2_values * shares[1] * norms[1])
            + prices.a4_coset * a4_cosets
            + prices.family[kind] * families
            + SURVIVOR * (volume.squares * share.sqrt().sqrt()).min(0.01 * candidates)
            + self.with_cover(region, families);
        let fits = primes <= MAX_CONGRUENCES
            && (separates || wheel == 1.0)
            && in_a_family <= MAX_FAMILY_CLASSES
            && norms.iter().all(|&norm| norm <= ideal::MAX_NORM as f64);
        let seconds = if fits { seconds } else { f64::INFINITY };
        Size { candidates, seconds, exponent: 0.3 + 0.6 * region / seconds }
    }

    /// A choice at each prime that no change at one or two primes improves.
    pub fn best(&self, choices: &[&[Choice]]) -> Picks {
        let from = |start: Vec<usize>, separates: bool| {
            let (indices, size) =
                descend(choices, start, 0.3, |it| self.size(choices, it, separates));
            Picks { indices, separates, size }
        };
        let first = from(vec![0; choices.len()], !self.prices.has_rows);
        let apart = (self.prices.has_rows && self.tuning.separates)
            .then(|| from(first.indices.clone(), true));
        apart.filter(|apart| apart.size.seconds < first.size.seconds).unwrap_or(first)
    }
}
